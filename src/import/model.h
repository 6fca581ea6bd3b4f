// What every reader of model files fills in: plain data, checked, in the file's own axes.
#pragma once

#include "anim/binding.h"
#include "anim/skeleton.h"
#include "base/text.h"

enum { MODEL_NONE = -1, MODEL_MAX_NODES = SKELETON_MAX_JOINTS - 1, MODEL_LONGEST_NAME = 120 };

typedef struct ModelImage {
    const char *name; // for messages; the path, if there are no bytes
    const void *bytes;
    size_t length;
} ModelImage;

// The properties of a material that a picture can vary.
typedef enum {
    COAT_COLOR,
    COAT_OPACITY,
    COAT_METALLIC,
    COAT_ROUGHNESS,
    COAT_EMISSION,
    COAT_NORMAL_MAP,
    COAT_BUMP,
    COAT_TRANSMISSION,
    COAT_CLEARCOAT,
    COAT_CLEARCOAT_ROUGHNESS,
    COAT_SHEEN,
    COAT_SHEEN_ROUGHNESS,
    COAT_SPECULAR,
    COAT_SPECULAR_STRENGTH,
} CoatKind;
enum { COAT_COUNT = COAT_SPECULAR_STRENGTH + 1 };

// A factor, times a picture if there is one. The words are those of the image texture's keys.
typedef struct Coat {
    Vec3 factor; // all alike for a number; the strength of a normal map or a bump
    int image;   // or MODEL_NONE
    const char *channel, *wrap_u, *wrap_v;
    bool nearest;
    int uv_set;
    Vec2 tiling, offset; // coordinates = offset + turn(tiling * uv), from the bottom left
    double turn;         // degrees, counter-clockwise
} Coat;

typedef struct ModelMaterial {
    const char *name;
    Coat coats[COAT_COUNT];
    double cutoff; // opacity below it is 0, and otherwise 1; NaN leaves opacity as it is
    double ior;
    Vec3 absorption;
    bool thin, unlit, one_sided;
} ModelMaterial;

// Displacements of each vertex. Either may be NULL.
typedef struct ModelTarget {
    Float3 *positions, *normals;
} ModelTarget;

// A piece of a mesh with one material. With no triangles, it is a cloud of points. It owns its arrays.
typedef struct Primitive {
    Mesh mesh;
    int material;
    Influence *influences; // NULL if it takes no skin
    size_t per_vertex, bones_needed;
    ModelTarget *targets;
    size_t target_count; // 0, or that of its mesh
} Primitive;

typedef struct ModelMesh {
    size_t first_primitive, primitive_count, target_count;
    const char **target_names;
} ModelMesh;

typedef struct ModelSkin {
    int *joints; // nodes
    Affine *bone_from_mesh;
    size_t count;
} ModelSkin;

// Cameras and lights face their node's -Z.
typedef struct ModelCamera {
    bool orthographic;
    double fov, height; // degrees, or the model's units
} ModelCamera;

typedef enum { MODEL_SUN, MODEL_POINT, MODEL_SPOT } ModelLightKind;

typedef struct ModelLight {
    ModelLightKind kind;
    Vec3 color;
    double intensity;
    double inner, outer; // degrees from a spot's axis
} ModelLight;

typedef struct ModelNode {
    const char *name; // unique, with no slash
    int parent;       // an earlier node, or MODEL_NONE
    int end;          // the nodes after it, up to this one, are its children and theirs
    JointPose rest;
    int mesh, skin, camera, light; // or MODEL_NONE
    size_t first_weight;           // of its mesh's targets, in the model's `weights`
    bool is_joint;
} ModelNode;

typedef enum { CHANNEL_TRANSLATION, CHANNEL_ROTATION, CHANNEL_SCALE, CHANNEL_WEIGHTS } ChannelKind;
typedef enum { CHANNEL_STEP, CHANNEL_LINEAR, CHANNEL_CUBIC } ChannelCurve;

// The keys of one property of a node. A cubic key holds its slope in, its value and its slope out.
typedef struct Channel {
    int node;
    ChannelKind kind;
    ChannelCurve curve;
    size_t count, width; // keys, of which there is at least one, and numbers in a value
    const float *times;  // never falling
    const float *values;
} Channel;

typedef struct Clip {
    const char *name;
    double duration; // the time of the last key
    Channel *channels;
    size_t channel_count;
} Clip;

// Zero is empty. Names, and arrays that nothing else owns, are in the arena.
typedef struct Model {
    ARRAY(ModelNode) nodes;
    ARRAY(ModelMesh) meshes;
    ARRAY(Primitive) primitives;
    ARRAY(ModelMaterial) materials;
    ARRAY(ModelImage) images;
    ARRAY(ModelSkin) skins;
    ARRAY(ModelCamera) cameras;
    ARRAY(ModelLight) lights;
    ARRAY(Clip) clips;
    ARRAY(double) weights; // of morph targets, at rest
    ARRAY(const char *) warnings;
    bool converted; // by another program, from a format that we do not read
    Arena arena;
} Model;

void model_free(Model *model);

// For readers.

// At rest in its parent, and holding nothing.
ModelNode model_node(const char *name, int parent);
// White, matte and opaque.
ModelMaterial model_material(const char *name);
// Each text is kept once, and only the first few.
void model_warn(Model *model, const char *format, ...) PRINTF_LIKE(2);
// Once the nodes are in order, each followed by its children: sets each `end`, and makes the names of nodes,
// materials and clips unique and fit for a scene. Those that had none are called "node3" and the like.
void model_finish(Model *model);

void primitive_free(Primitive *primitive);
// A primitive of just the listed vertices, with all that they carry, and no triangles.
Primitive primitive_gather(const Primitive *primitive, const uint32_t *vertices, size_t count);
// Numbers the vertices that the indices use from 0, in their old order, and rewrites the indices to match.
// Returns the old numbers, for the caller to free.
uint32_t *indices_compact(uint32_t *indices, size_t count, size_t *used);

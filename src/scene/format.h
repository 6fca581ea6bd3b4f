// The top of the scene format, and the keys that place objects. All other tables hang from these.
#pragma once

#include "anim/constraint.h"
#include "geom/shape.h"
#include "physics/settings.h"
#include "render/settings.h"

enum { SCENE_MAX_FRAMES = 10000000 };

typedef struct Timeline {
    double fps, duration;
} Timeline;

typedef struct Cut {
    double t, frame; // the reader turns a frame into t
    NodeRef camera;
} Cut;

typedef struct RepeatValues {
    int count;
    const char *index;
} RepeatValues;

typedef struct SceneRoot {
    int version;
    Timeline timeline;
    ImageSettings image;
    RenderSettings render;
    Fog fog;
    int camera;
    List cameras, objects, lights, simulators; // of entities
    List cuts, include;
    PhysicsSettings physics;
} SceneRoot;

typedef struct Visibility {
    bool camera, shadow;
} Visibility;

typedef struct ObjectCommon {
    const char *name, *parent;
    Vec3 position, rotation, scale, pivot;
    int material;
    Visibility visible;
    List deformers;                        // of Variants
    const struct ColliderParams *collider; // NULL if it is none
    const struct BodyParams *body;         // likewise
} ObjectCommon;

typedef struct Group {
    List children; // of entities
} Group;

typedef struct Lod {
    List children; // of entities
    List sizes;    // of doubles
} Lod;

typedef struct Reuse {
    int of;
} Reuse;

extern const ParamType SCENE_TYPE, REPEAT_TYPE, GROUP_TYPE, POINT_TYPE, INSTANCE_TYPE, LOD_TYPE;

// The families whose members are entities. Joints are nodes, but have no entities of their own.
typedef enum {
    FAMILY_OBJECT,
    FAMILY_MATERIAL,
    FAMILY_TEXTURE,
    FAMILY_LIGHT,
    FAMILY_CAMERA,
    FAMILY_SIMULATOR,
    FAMILY_JOINT
} Family;
enum { FAMILY_COUNT = FAMILY_JOINT };
extern const ParamFamily *const SCENE_FAMILIES[FAMILY_COUNT];
Family format_family(const ParamFamily *family);

// NULL for an object type that has no geometry of its own.
const ShapeType *format_shape(const ParamType *object_type);
// NULL for an object type that has no joints.
const struct Rigging *format_rigging(const ParamType *object_type);
// Whether its entities have a place in the world, and so take the keys of STEERING_TYPE.
bool format_has_nodes(const ParamFamily *family);

// How a shape is deformed, for shapes.c and deformation*.c alone. The way through is
//
//   source --(a file's morphs and skin)--> bound --(tessellation, leading morphs)--> coarse --(the rest)-->
//   fine
//
// where the fine mesh has the coarse one's long edges split. Stages that are not needed are left out.
#pragma once

#include "anim/binding.h"
#include "anim/deformer.h"
#include "anim/refine.h"
#include "shot/shapes.h"

// The object itself, or a group around it, that has deformers.
typedef struct Layer {
    int node;
    bool plain;    // between it and the shape are only positions, rotations and scales
    Bounds bounds; // of a group: of all that is in it at time 0, undeformed
    double share;  // of those, how much the shape spans
} Layer;

// A morph target's offsets, kept for as long as what they come from stays the same.
typedef struct Target {
    Float3 *offsets;
    size_t count;
    size_t version; // of the shape that it turns into
    Affine place;
} Target;

// One deformer of a layer.
typedef struct Step {
    const DeformerType *type;
    size_t layer, index;
    const void *values; // while it is applied; otherwise as at time 0

    Target *targets;       // of a morph
    Affine *rest;          // of a skin: its joints in the layer's space
    Influence *influences; // and its weights, for the positions that have this hash
    uint64_t weighed;
    ARRAY(int) textures; // of a displacement: all that it reads
    bool in_world;
} Step;

typedef struct Deformation {
    ARRAY(Layer) layers; // the innermost first
    ARRAY(Step) steps;
    const Binding *binding; // or NULL
    int rig_node;           // whose joints and weights the binding follows
    bool personal, changes; // it depends on where its node is, and on the time

    Geometry source;
    bool source_built, prepared;
    Text source_signature;
    Bounds bounds;   // of the source
    double fineness; // how many edges span the source; 0 to split none
    Mesh made, refined,
        corners; // the coarse and fine meshes where they are not the source's; those of its copies
    Refinement refinement;
    const Refinement *splitting; // that, or the model's
    Sheet bound, coarse, fine, copies;

    // A source that changes is split as it was at time 0, for as long as that will do.
    Mesh model;
    Refinement model_refinement;
    double model_fineness, model_tolerance;
} Deformation;

// One application of a deformation.
typedef struct Deforming {
    Shapes *shapes;
    Shape *shape;
    Deformation *deformation;
    double time;
    Arena scratch;
    Complaint complaint; // about the step in hand
} Deforming;

// shapes.c. These are for use during an update. `values` may be NULL for the shape's own.
bool shapes_refresh(Shapes *shapes, Shape *shape, double time, Report *report);
bool shapes_refresh_source(Shapes *shapes, Shape *shape, double time, Report *report);
bool shapes_build(const Shapes *shapes, const Shape *shape, const void *values, double time,
                  Geometry *geometry, Complaint *complaint);
// Appends bytes that differ if its geometry does.
void shape_sign(const Shape *shape, Text *signature);
bool shapes_source_changes(const Shapes *shapes, const Shape *shape);

// deformation_layers.c: which deformers reach a shape.
List deformers_of(const Entity *entity);
// Appends bytes that are equal for nodes that are deformed alike, unless their deformation is personal.
void deformation_identity(const Scene *scene, int node, Text *identity);
// NULL if nothing deforms the node.
Deformation *deformation_open(Shapes *shapes, int node);
void deformation_close(Deformation *deformation);
bool deformation_sign(Shapes *shapes, Shape *shape, double time, Text *signature, Report *report);
// Fails if the layer is scaled to nothing.
bool layer_from_shape(const Shapes *shapes, const Layer *layer, int node, double time, Affine *transform);
// Is false, and reports the complaint at the deformer.
bool deformer_fail(const Scene *scene, int node, size_t index, const Complaint *complaint, Report *report);

// deformation_bind.c: what is checked and measured at time 0.
bool deformations_bind(Shapes *shapes, Report *report);
bool deformation_measure(Shapes *shapes, Shape *shape, Report *report);
// The ShapeInput.places of a skeleton or muscle. NULL if the count is 0, or the shape is scaled to nothing.
const Affine *rig_places(const Shapes *shapes, const Shape *shape, size_t *count, Arena *arena);
// The joints of a node in its own space, or NULL if it has none.
const Affine *rig_joint_places(const Shapes *shapes, int node, double time, Arena *arena);
// How many joints follow a node.
int rig_joint_count(const Scene *scene, int node);

// deformation.c
void deformation_drop_source(Deformation *deformation);
// Fills in the shape's geometry, and the bounds of a mesh.
bool deformation_apply(Shapes *shapes, Shape *shape, double time, Report *report);

// deformation_skin.c
// Poses the sheet `bound`.
void binding_apply(Deforming *job);
bool skin_step(Deforming *job, Step *step, Sheet *sheet);

// deformation_morph.c
// Whether a target's vertices do not match the shape's, so that the step needs the fine mesh.
bool morph_step_projects(const Deforming *job, const Step *step);
bool morph_step(Deforming *job, Step *step, Sheet *sheet);
void morph_step_forget(Step *step);

// deformation_displace.c
void displace_step_open(Shapes *shapes, Step *step, bool *changes);
void displace_step_sign(const Shapes *shapes, const Step *step, double time, Text *signature);
bool displace_step(Deforming *job, const Step *step, double footprint, Sheet *sheet);
void relief_close(struct Relief *relief);

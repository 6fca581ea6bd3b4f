// The upper level of the hierarchy: parts placed in the world.
#pragma once

#include "accel/part.h"
#include "base/memory.h"
#include "math/affine.h"

enum { WORLD_MAX_INSTANCES = 1 << LEAF_FLAG_SHIFT, INSTANCE_FLAG_BITS = 32 - LEAF_FLAG_SHIFT };

typedef struct Instance {
    FloatAffine world_from_local; // invertible; of one that moves, the first of its poses that is
    const Part *part;
    // One that moves has step_count + 1 transforms in the world's `poses`, evenly spread over the shutter,
    // and is blended linearly between them. A turn needs enough steps to look round.
    uint32_t first_pose;
    uint16_t step_count;
    uint16_t flags; // the caller's own, for Rays.ignore
} Instance;

enum { LOOSE_TRIANGLES = 64 }; // in all, at most

// A mesh that is kept out of the world's tree, in the world's space.
typedef struct LooseMesh {
    int32_t instance, flags;
    int vertex_count, triangle_count;
    Float3 vertices[3 * LOOSE_TRIANGLES];
    uint16_t corners[LOOSE_TRIANGLES][3];
} LooseMesh;

// Fill in `instances` and `poses`, then call world_build. Zero is an empty world.
typedef struct World {
    ARRAY(Instance) instances;
    ARRAY(FloatAffine) poses;
    ARRAY(Lifetime) lifetimes; // of each instance, in the rays' time; empty if all are always there

    Bvh bvh;
    Float3 box[2];          // the lower and upper corner round all that is in the tree
    ARRAY(LooseMesh) loose; // in order of instance
    ARRAY(int32_t) endless; // instances that no box can hold
    bool blends;            // its tree, or that of a part, has several frames
} World;

static inline bool world_has(const World *world, size_t instance, float time) {
    return !world->lifetimes.count || lifetime_covers(world->lifetimes.items[instance], time);
}

void world_build(World *world, Accelerator accelerator, Pool *pool);
void world_free(World *world);
// Over the whole shutter. Empty for an endless one.
Bounds world_instance_bounds(const World *world, const Instance *instance);
bool instance_equals(const Instance *a, const Instance *b);

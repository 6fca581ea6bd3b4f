// The lower level of the hierarchy: one piece of geometry in its own space, shared by all its instances.
#pragma once

#include "accel/bvh.h"
#include "accel/rays.h"

typedef enum {
    PART_TRIANGLES,
    PART_SPHERES,
    PART_CURVES,
    PART_PLANE, // y = 0
    PART_CUSTOM,
} PartKind;

// The t of the first hit with 0 < t <= reach, or infinity. Fills in `hit` unless that is NULL. Thread-safe.
typedef double CustomIntersect(const void *custom, Vec3 origin, Vec3 direction, double reach, CustomHit *hit);

// A thing is there while birth <= time < death.
typedef struct Lifetime {
    float birth, death;
} Lifetime;

static inline bool lifetime_covers(Lifetime lifetime, float time) {
    return lifetime.birth <= time && time < lifetime.death;
}

// What it points to is borrowed, and must outlive it.
typedef struct Part {
    Bvh bvh;
    PartKind kind;
    bool endless; // no box holds it
    Bounds bounds;
    size_t count;            // of triangles, spheres or segments
    const Float3 *positions; // NULL for one sphere about the origin
    const uint32_t *corners; // three for each triangle, or the first of a segment's two, in ascending order
    const float *radii;      // NULL if all vertices have `radius`; not negative
    float radius;
    // One that deforms has step_count + 1 sets of `set_size` positions, evenly spread over the shutter, and
    // is blended linearly between them. So are its radii if they move.
    uint32_t step_count;
    size_t set_size;
    bool radii_move;
    const Lifetime
        *lifetimes;     // of each sphere or segment of one that deforms, in the rays' time; may be NULL
    double built_slack; // of its tree when that was new
    CustomIntersect *intersect;
    const void *custom;
} Part;

// Completes a part whose kind and contents are filled in. A custom part brings its own bounds.
void part_build(Part *part, Accelerator accelerator, Pool *pool);
// The same, but it refits the tree of `earlier` if that still suits it, and frees it if not. No hit depends
// on which. Only the tree of `earlier` need still be valid. Returns whether it was refitted.
bool part_rebuild(Part *part, Part *earlier, Accelerator accelerator, Pool *pool);
Part part_of_triangles(const Float3 *positions, const uint32_t *corners, size_t triangle_count, Pool *pool);
void part_free(Part *part);

static inline bool part_has(const Part *part, size_t primitive, float time) {
    return !part->lifetimes || lifetime_covers(part->lifetimes[primitive], time);
}

// These three are as the shutter opens.

static inline Float3 part_center(const Part *part, size_t sphere) {
    return part->positions ? part->positions[sphere] : (Float3){0, 0, 0};
}

static inline float part_radius(const Part *part, size_t sphere) {
    return part->radii ? part->radii[sphere] : part->radius;
}

static inline void part_triangle(const Part *part, size_t triangle, Float3 corners[3]) {
    for (size_t corner = 0; corner < 3; corner++)
        corners[corner] = part->positions[part->corners[3 * triangle + corner]];
}

// A ray's time, as a place between two sets of vertices.
typedef struct Phase {
    uint32_t step;
    float share;
} Phase;

static inline Phase phase_of(float time, uint32_t step_count) {
    const float place = (float)scalar_clamp(time, 0, 1 - 0x1p-23) * (float)step_count;
    return (Phase){(uint32_t)place, place - (float)(uint32_t)place};
}

// Larger ends never give a smaller blend, however it rounds, so a blended box holds its blended contents.
static inline float phase_blend(Phase phase, float early, float late) {
    return early * (1 - phase.share) + late * phase.share;
}

// From an array that is laid out like the positions.
static inline Float3 part_vector_at(const Part *part, const Float3 *sets, size_t vertex, Phase phase) {
    const Float3 *early = &sets[phase.step * part->set_size + vertex], *late = early + part->set_size;
    if (!(phase.share > 0))
        return *early;
    return (Float3){phase_blend(phase, early->x, late->x), phase_blend(phase, early->y, late->y),
                    phase_blend(phase, early->z, late->z)};
}

static inline Float3 part_position_at(const Part *part, size_t vertex, Phase phase) {
    return part->positions ? part_vector_at(part, part->positions, vertex, phase) : (Float3){0, 0, 0};
}

static inline float part_radius_at(const Part *part, size_t vertex, Phase phase) {
    const size_t stride = part->radii_move ? part->set_size : 0;
    const float *early = part->radii ? &part->radii[phase.step * stride + vertex] : &part->radius;
    return phase.share > 0 ? phase_blend(phase, *early, early[stride]) : *early;
}

static inline void part_triangle_at(const Part *part, size_t triangle, Phase phase, Float3 corners[3]) {
    for (size_t corner = 0; corner < 3; corner++)
        corners[corner] = part_vector_at(part, part->positions, part->corners[3 * triangle + corner], phase);
}

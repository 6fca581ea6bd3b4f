// The lower level of the hierarchy: one piece of geometry in its own space, shared by all its instances.
#pragma once

#include "accel/bvh.h"
#include "accel/rays.h"

typedef enum {
    PART_TRIANGLES,
    PART_SPHERES,
    PART_PLANE, // y = 0
    PART_CUSTOM,
} PartKind;

// The t of the first hit with 0 < t <= reach, or infinity. Fills in `hit` unless that is NULL. Thread-safe.
typedef double CustomIntersect(const void *custom, Vec3 origin, Vec3 direction, double reach, CustomHit *hit);

// What it points to is borrowed, and must outlive it.
typedef struct Part {
    Bvh bvh;
    PartKind kind;
    bool endless; // no box holds it
    Bounds bounds;
    size_t count;            // of triangles or spheres
    const Float3 *positions; // corners or centres; NULL for one sphere about the origin
    const uint32_t *corners; // three for each triangle
    const float *radii;      // NULL if all spheres have `radius`
    float radius;
    CustomIntersect *intersect;
    const void *custom;
} Part;

// Completes a part whose kind and contents are filled in. A custom part brings its own bounds.
void part_build(Part *part, Accelerator accelerator, Pool *pool);
Part part_of_triangles(const Float3 *positions, const uint32_t *corners, size_t triangle_count, Pool *pool);
void part_free(Part *part);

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

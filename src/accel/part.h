// The lower level of the hierarchy: one piece of geometry in its own space, shared by all its instances.
#pragma once

#include "accel/bvh.h"
#include "math/vec.h"

typedef enum {
    PART_TRIANGLES,
    PART_SPHERE, // about the origin
    PART_PLANE,  // y = 0, which has no bounds and no tree
} PartKind;

typedef struct Part {
    Bvh bvh;
    PartKind kind;
    float radius;
    // Borrowed: they must outlive the part.
    const Float3 *positions;
    const uint32_t *corners; // three for each triangle
    size_t triangle_count;
    Bounds bounds;
} Part;

Part part_of_triangles(const Float3 *positions, const uint32_t *corners, size_t triangle_count, Pool *pool);
Part part_of_sphere(float radius);
Part part_of_plane(void);
void part_free(Part *part);

static inline void part_triangle(const Part *part, size_t triangle, Float3 corners[3]) {
    for (size_t corner = 0; corner < 3; corner++)
        corners[corner] = part->positions[part->corners[3 * triangle + corner]];
}

// The vertices of a mesh while they are being deformed.
#pragma once

#include "base/pool.h"
#include "geom/mesh.h"

// Zero is empty.
typedef struct Sheet {
    Mesh rest; // borrowed; with no triangles for loose points
    Pool *pool;
    size_t count;
    Float3 *positions, *normals; // it has normals if the mesh has
    Float3 *spare;               // room for the next positions
    struct Fans *fans;
    uint32_t *twins;
} Sheet;

// Starts again with another mesh.
void sheet_open(Sheet *sheet, const Mesh *rest, Pool *pool);
void sheet_free(Sheet *sheet);
// Back to the rest.
void sheet_reset(Sheet *sheet);
void sheet_transform(Sheet *sheet, const Affine *transform);
// Takes the spare positions. Each normal turns as the faces round it do, so creases and authored normals
// last.
void sheet_commit(Sheet *sheet);
// For each vertex, the first that rests at the same point. They must move alike, or the surface will crack.
const uint32_t *sheet_twins(Sheet *sheet);
// For each vertex that is the first of its twins, the mean of their normals; zero where there is no surface.
// The caller frees it.
Float3 *sheet_mean_normals(Sheet *sheet);

// Runs a task over all the indices below `count`, a span at a time.
typedef void SpanTask(void *context, size_t first, size_t end);
void spans_for(Pool *pool, size_t count, SpanTask *task, void *context);

// Leaves the normal as it is if the direction is no use.
static inline void set_normal(Float3 *normal, Vec3 direction) {
    const double length = vec3_length(direction);
    if (length > 1e-150 && length < INFINITY)
        *normal = vec3_to_float(vec3_scale(direction, 1 / length));
}

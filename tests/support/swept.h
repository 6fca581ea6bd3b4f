// Builds tessellated shapes to a chosen tolerance. Objects are printf formats, as in studio.h.
#pragma once

#include "geom/mesh.h"

// The caller frees the mesh.
Mesh swept_mesh(double tolerance, const char *object, ...) PRINTF_LIKE(2);
// What `check` would print about the object.
const char *swept_mistakes(const char *object);
// Fails the test unless the mesh is closed, and its triangles face the way of their unit normals.
void swept_expect_solid(const Mesh *mesh);
// Of a mesh that must pass that check.
double swept_volume(double tolerance, const char *object, ...) PRINTF_LIKE(2);
Bounds swept_bounds(const char *object, ...) PRINTF_LIKE(1);

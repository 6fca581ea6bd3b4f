// The meshes of the objects that cloth and soft bodies are made from, and that hair grows on.
#pragma once

#include "physics/elastic/skin.h"
#include "physics/frame.h"

// The object's triangles in the world; a complaint about `key` if it has none, or has no end.
bool surface_of(const Prop *prop, const char *key, Mesh *mesh, Complaint *complaint);
// Whether any of it moves or deforms in this tick.
bool surface_changes(const Prop *prop);

// Halves edges until none is longer than `longest`. The new vertices follow the old, and `parents` gets the
// ends of the edge of each. Fails if that takes more than `most` triangles.
typedef ARRAY(Edge) Edges;
bool surface_refine(Mesh *mesh, double longest, size_t most, Edges *parents);

// A place on a mesh.
typedef struct Anchor {
    uint32_t triangle;
    float u, v; // the weights of corners 1 and 2
} Anchor;

Vec3 anchor_blend(const Mesh *mesh, const Float3 *values, Anchor anchor);
// A rigid frame at the place, with Y along the triangle's normal.
Affine anchor_frame(const Mesh *mesh, Anchor anchor);

// Of unit length, even where the surface is crumpled to nothing.
static inline Float3 drawn_normal(Vec3 direction) {
    return vec3_dot(direction, direction) > 0 ? vec3_to_float(vec3_normalize(direction)) : (Float3){0, 1, 0};
}

// Is false, with an error that says why things cannot follow a mesh whose triangles change.
bool surface_lost(const char *key, Error *error);

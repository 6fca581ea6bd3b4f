// Blend shapes: the mesh plus a weighted sum of offsets.
#pragma once

#include "anim/deformer.h"
#include "geom/geometry.h"

typedef struct VertexOffset {
    int index;
    Vec3 value;
} VertexOffset;

// It has one of the first four.
typedef struct MorphKey {
    List vertices; // of Vec3
    List offsets;  // of VertexOffset
    NodeRef shape;
    const char *name;
    double weight;
} MorphKey;

typedef struct Morph {
    Deformer common;
    List targets; // of MorphKey
    double amount;
} Morph;

double morph_weight(const Morph *morph, size_t target);

// Weighted offsets, one for each vertex.
typedef struct MorphTerm {
    const Float3 *offsets;
    double weight;
} MorphTerm;

// The result may be the start.
void morph_sum(const Float3 *start, const MorphTerm *terms, size_t term_count, Float3 *result, size_t count,
               Pool *pool);
// Offsets that take a mesh to a closed shape that has other vertices. Each vertex goes to where the same ray
// from the middle of the bounds last leaves that shape, both being scaled to a cube (after Kent and others,
// 1992).
bool morph_project(const Mesh *mesh, const Geometry *target, const Affine *mesh_from_target, Float3 *offsets,
                   Pool *pool, Error *error);

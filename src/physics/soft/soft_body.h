// A soft body: a lattice, with a coarse skin that collides and the shape's own mesh that is drawn.
//
// The mesh is drawn where it would be if nothing were soft, plus the nodes' offsets from their goals. For a
// free body the goals are where the nodes started. For a layer of flesh they follow the animated shape.
#pragma once

#include "physics/soft/lattice.h"

// The shape and the goals at one moment.
typedef struct Posture {
    Float3 *positions, *normals; // of the shape's vertices, before the mesh was refined
    Vec3 *goals;
} Posture;

// How a node of flesh follows the surface.
typedef struct Tendon {
    Anchor anchor;
    Vec3 offset; // in the anchor's frame
    bool deep;   // below the soft layer
} Tendon;

typedef struct SoftBody {
    Elastic elastic;
    Lattice lattice;
    Mesh mesh;
    Edges parents; // of the vertices that refining added
    size_t source_vertices, source_triangles;
    Posture posture, earlier; // at the end and the start of the last tick
    const Prop *shape;
    Tendon *tendons; // NULL for a free body
} SoftBody;

// The shape's mesh with normals, which for flat faces takes three vertices for each.
void soft_give_normals(Mesh *mesh);
// Picks the riders from the mesh's vertices, joins them into triangles, and allocates the Elastic.
void soft_make_skin(SoftBody *body);
void soft_draw(const void *simulator, const Moment *moment, Geometry *geometry);

// Ties the nodes to the unrefined mesh.
void flesh_attach(SoftBody *body, const Mesh *source, double layer, Pool *pool);
// Moves the goals and the rest shape on, and pulls the nodes after them at this angular frequency.
bool flesh_follow(SoftBody *body, const Tick *tick, double frequency, Error *error);

// How a mesh's triangles join up, by the positions of their corners.
#pragma once

#include "geom/mesh.h"

// The edges that no other triangle runs back along.
size_t topology_open_edges(const Mesh *mesh);
// These two fail the test if there are any. The first gives V - E + F.
int topology_closed_euler(const Mesh *mesh);
double topology_closed_volume(const Mesh *mesh);
// The first vertex near the position, or -1.
int topology_find_vertex(const Mesh *mesh, Vec3 position, double within);

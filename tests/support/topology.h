// How a mesh's triangles join up, by the positions of their corners.
#pragma once

#include "geom/mesh.h"

// V - E + F. Fails the test unless the mesh is watertight: each edge is run as often one way as the other.
int topology_closed_euler(const Mesh *mesh);
// The first vertex near the position, or -1.
int topology_find_vertex(const Mesh *mesh, Vec3 position, double within);

// The surface of a liquid is where the particles' density is half that at rest, which keeps its volume. Next
// to a wall the density is divided by the share of the kernel that is in the open, so the surface runs level
// up to the wall and a little way into it. All is in the liquid's own space.
#pragma once

#include "physics/liquid/liquid.h"

// The radius of the kernel (1 - r^2 / R^2)^3, its integral, and the step of the lattice that is sampled.
#define SURFACE_REACH 2.2F
#define SURFACE_INTEGRAL 6.796F
#define SURFACE_STEP 0.7F
#define NO_VERTEX UINT32_MAX

// The lattice is made of bricks with this many nodes along each axis.
enum { BRICK_SIDE = 8, BRICK_AREA = BRICK_SIDE * BRICK_SIDE, BRICK_NODES = BRICK_AREA * BRICK_SIDE };

// The particles at the moment shown, in the order of the bins.
typedef struct Cloud {
    size_t count;
    Bins bins;
    Float3 *positions, *velocities;
    float *densities; // 1 in the bulk
    WallLists walls;
    Pool *pool;
    Isa isa;
} Cloud;

// Some of the cloud's particles, by number.
typedef struct Crowd {
    uint32_t *members;
    size_t count;
} Crowd;

// What a point feels of the particles round it. The first three are means, weighted by the kernel.
typedef struct Feeling {
    Float3 velocity, outward;
    float density;
    int32_t nearest; // or -1
} Feeling;

// surface_sums.lanes.c. The first finds the densities of the particles in a run of bins.
typedef void SurfaceWeigh(Cloud *cloud, size_t first_bin, size_t end_bin);
// The density, less a half, at the nodes of the brick with this lowest corner.
typedef void SurfaceSample(const Cloud *cloud, Crowd crowd, Float3 corner, float values[BRICK_NODES]);
typedef void SurfaceFeel(const Cloud *cloud, Crowd crowd, const Float3 *points, size_t count,
                         Feeling *feelings);
ISA_DECLARE(SurfaceWeigh, surface_weigh);
ISA_DECLARE(SurfaceSample, surface_sample);
ISA_DECLARE(SurfaceFeel, surface_feel);

typedef struct NetVertex {
    Feeling feeling;
    uint32_t beside[6]; // those that it is joined to, in the next cubes; NO_VERTEX follows them
} NetVertex;

// A closed mesh with a vertex in each cube of the lattice that the surface crosses (Gibson, 1998).
typedef struct Net {
    size_t vertex_count, triangle_count;
    Float3 *positions;
    NetVertex *vertices;
    Triangle *triangles; // in pairs, one for each edge of the lattice that is crossed
} Net;

// surface_net.c
Net surface_net(const Cloud *cloud);

// What smoothing needs to know of a vertex.
typedef struct Grain {
    float bulk;  // from 0 on a drop or a thread to 1 on deep liquid
    float calm;  // from 0 in motion to 1 at rest
    bool buried; // in a wall
} Grain;

// surface_smooth.c: evens out the first `woven` vertices, which are those with neighbours and grains, and
// returns the normals of all.
Float3 *surface_smooth(Net *net, size_t woven, const Grain *grains, double amount, Pool *pool);

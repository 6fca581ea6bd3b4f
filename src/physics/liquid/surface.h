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

static inline float surface_kernel(float squared) {
    const float rest = float_max(1 - squared * (1 / (SURFACE_REACH * SURFACE_REACH)), 0);
    return rest * rest * rest;
}

// The particles at the moment shown, in the order of the bins.
typedef struct Cloud {
    size_t count;
    Bins bins;
    Float3 *positions, *velocities;
    float *densities; // 1 in the bulk
    Wall (*walls)[MOST_WALLS];
    uint8_t *wall_counts;
    Pool *pool;
} Cloud;

// A closed mesh with a vertex in each cube of the lattice that the surface crosses (Gibson, 1998).
typedef struct Net {
    size_t vertex_count;
    Float3 *positions;
    uint32_t (*beside)[6];     // in the next cubes, or NO_VERTEX
    ARRAY(Triangle) triangles; // in pairs, one for each edge of the lattice that is crossed
} Net;

// The share of the kernel round a point that lies before a wall, whose distance over SURFACE_REACH is t, from
// -1 to 1. For a number or a vector.
#define SURFACE_OPEN_SHARE(t)                                                                                \
    (0.5F +                                                                                                  \
     315.0F / 256 * (t) *                                                                                    \
         (1 +                                                                                                \
          (t) * (t) * (-4.0F / 3 + (t) * (t) * (1.2F + (t) * (t) * (-4.0F / 7 + (t) * (t) * (1.0F / 9))))))

Net surface_net(const Cloud *cloud);

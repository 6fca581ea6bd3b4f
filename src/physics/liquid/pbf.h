// The sums over neighbours of position-based fluids. The kernel is Wendland's, (1 - r / 2)^4 (1 + 2 r), over
// its sum at rest. With a sharper one, particles under pressure lock into a solid.
#pragma once

#include "physics/liquid/liquid.h"

// Particles go in groups, whose lists of neighbours are interleaved so that each has a lane.
enum { PBF_GROUP = 16, PBF_MOST_NEIGHBOURS = 48 };
#define PBF_REST_SUM 2.4746F

typedef struct PbfGroup {
    // Offsets in bytes into arrays of Point4. Short lists end in a particle that is far away.
    uint32_t neighbours[PBF_MOST_NEIGHBOURS][PBF_GROUP];
    int longest;
} PbfGroup;

// What the density constraint knows of a particle beside its neighbours.
typedef struct PbfSqueeze {
    float solid; // the density that its walls add
    float strain, crowding;
} PbfSqueeze;

// Substeps work on these in place of the drops, which take more room in the caches. The arrays run on past
// the particles, with ones that are far away.
typedef struct Pbf {
    ARRAY(PbfGroup) groups;
    ARRAY(Point4) middles; // where each is halfway through the step
    ARRAY(Point4) moved, pressed, velocities, swirls;
    ARRAY(PbfSqueeze) squeezes;
    ARRAY(double) sums;
} Pbf;

typedef enum {
    PBF_DENSITY,  // of `points`: w = the neighbours' density
    PBF_PRESSURE, // xyz = the move that the multipliers in `points` give, with `factor` of repulsion
    PBF_FLOW,     // xyz = the weighted mean of the differences in `values`
    PBF_COHESION, // xyz = the pull of neighbours that are more than a spacing away
    PBF_CURL,     // xyz = the curl of `values`
    PBF_SLOPE,    // xyz = the gradient of the w of `values`
} PbfSumKind;

typedef struct PbfSum {
    PbfSumKind kind;
    const Point4 *points, *values;
    float factor;
} PbfSum;

typedef void PbfAddUp(const PbfSum *sum, const Pbf *pbf, size_t group, Point4 results[PBF_GROUP]);
// Lists the neighbours of the groups from one particle to another.
typedef void PbfList(const Liquid *liquid, size_t first, size_t end);
ISA_DECLARE(PbfAddUp, pbf_add_up);
ISA_DECLARE(PbfList, pbf_list);

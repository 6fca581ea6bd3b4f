// The keys of the `liquid` simulator.
#pragma once

#include "physics/simulator.h"
#include "value/spot.h"

enum { LIQUID_MAX_PARTICLES = 20000000 };
// In spacings from where the liquid starts. Beyond it a float is too coarse, and particles are dropped.
enum { LIQUID_REACH = 30000 };

typedef enum { METHOD_FLIP, METHOD_PBF } LiquidMethod;
typedef enum { LIQUID_AS_SURFACE, LIQUID_AS_PARTICLES } LiquidDraw;

typedef struct FillSolids {
    List solids; // of NodeRefs
} FillSolids;

typedef struct FillLevel {
    NodeRef inside;
    double level;
} FillLevel;

extern const ParamType FILL_SOLIDS, FILL_LEVEL;

typedef struct Inflow {
    Spot position;
    Vec3 velocity;
    double radius;
    bool on;
} Inflow;

typedef struct Drain {
    NodeRef shape;
    bool on;
} Drain;

typedef struct LiquidParams {
    int method, draw;
    Variant fill;
    List inflows, drains, domain, open;
    Vec3 velocity;
    double spacing, density, viscosity, grip, surface_tension, vorticity, smoothing;
} LiquidParams;

static inline double liquid_tension(const LiquidParams *params) {
    return params->method != METHOD_PBF     ? 0
           : isnan(params->surface_tension) ? 0.072
                                            : params->surface_tension;
}

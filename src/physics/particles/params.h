// The keys of the `particles` simulator.
#pragma once

#include "physics/simulator.h"

enum { PARTICLES_MAX = 20000000, PARTICLES_MAX_CHILDREN = 16 };

// Each is the share by which a value may fall short of its mean or pass it.
typedef struct Variation {
    double rate, life, radius, mass, speed, color;
} Variation;

// Factors at evenly spaced ages, from birth to death.
typedef struct OverLife {
    List color, opacity, radius;
} OverLife;

// What the emitter's own particles and each kind of child have for themselves.
typedef struct Species {
    Vec3 velocity, color;
    double life, speed, spread, inherit, mass, radius, charge, drag, gravity, friction, restitution;
    double opacity, stretch, trail;
    List colors;
    Variation vary;
    OverLife over_life;
    bool die_on_collision, self_collision;
} Species;

typedef enum { CHILD_ON_DEATH, CHILD_ON_COLLISION, CHILD_ON_LIFE } ChildEvent;

typedef struct ChildParams {
    Species species; // first, so that one list of keys serves both
    int of, when;
    double count;
} ChildParams;

typedef struct Burst {
    double t, count, variance;
} Burst;

typedef enum { EMIT_SURFACE, EMIT_VOLUME, EMIT_VERTICES } EmitFrom;
typedef enum { DRAW_AUTO, DRAW_SPHERES, DRAW_COPIES, DRAW_BILLBOARDS, DRAW_METABALLS } DrawAs;
typedef enum { ORIENT_RANDOM, ORIENT_VELOCITY, ORIENT_FIXED } Orient;

typedef struct ParticlesParams {
    Species species;
    int preset, emit_from, integrator, draw, orient;
    NodeRef emitter, shape, sprite;
    double rate, screen_rate, spin;
    List bursts, children;
} ParticlesParams;

// Kind 0 is the emitter's own, and kind k + 1 is children[k].
static inline const ChildParams *particles_child(const ParticlesParams *params, size_t kind) {
    return (const ChildParams *)params->children.items + (kind - 1);
}

static inline const Species *particles_species(const ParticlesParams *params, size_t kind) {
    return kind ? &particles_child(params, kind)->species : &params->species;
}

static inline DrawAs particles_draw_as(const ParticlesParams *params) {
    return params->draw != DRAW_AUTO ? (DrawAs)params->draw : params->shape.name ? DRAW_COPIES : DRAW_SPHERES;
}

static inline double particles_rate(const ParticlesParams *params) {
    return !isnan(params->rate) ? params->rate : params->bursts.count || params->screen_rate > 0 ? 0 : 100;
}

#define PARTICLE_PRESET_NAMES                                                                                \
    "fireworks", "fountain", "waterfall", "sparks", "explosion", "rain", "snow", "leaves"
extern const char *const PARTICLE_PRESETS[];

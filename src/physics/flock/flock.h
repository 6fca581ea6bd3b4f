// Boids (Reynolds, "Flocks, Herds, and Schools", 1987).
#pragma once

#include "physics/bounce.h"
#include "physics/neighbours.h"
#include "physics/simulator.h"
#include "value/spot.h"

typedef struct Threat {
    Spot position;
    double radius;
} Threat;

typedef struct FlockParams {
    int count;
    Vec3 size, velocity;
    double speed, agility, climb, spacing, sight, view;
    double cohesion, separation, alignment, wander, billow;
    Spot target;
    double seek, range, foresight;
    List flee;
    double radius, mass, flap, bank;
    NodeRef shape;
} FlockParams;

typedef struct Boid {
    Float3 velocity, steering;
    Float3 lean; // its steering, smoothed
    Float3 earlier_position, earlier_velocity;
} Boid;

typedef struct Flock {
    size_t count;
    Float3 *positions;
    Boid *boids;

    uint64_t seed;
    int64_t ticks_per_decision;
    double start_radius;
    const Prop *home, *target, **threats; // the last two are NULL for points
    Bounds extent;

    Neighbours neighbours;
    Float3 *sorted_velocities;
    ARRAY(ColliderList) near;   // for each worker
    ARRAY(Reactions) reactions; // for each task
} Flock;

enum { BOIDS_PER_TASK = 512 };

// Sets each boid's `steering`, which then holds for a few ticks.
void flock_steer(Flock *flock, const Tick *tick);
void flock_draw(const void *simulator, const Moment *moment, Geometry *geometry);

static inline Vec3 flock_position(const Flock *flock, size_t boid, double share) {
    const Vec3 position = vec3_from_float(flock->positions[boid]);
    return share < 1 ? vec3_lerp(vec3_from_float(flock->boids[boid].earlier_position), position, share)
                     : position;
}

static inline Vec3 flock_velocity(const Flock *flock, size_t boid, double share) {
    return vec3_lerp(vec3_from_float(flock->boids[boid].earlier_velocity),
                     vec3_from_float(flock->boids[boid].velocity), share);
}

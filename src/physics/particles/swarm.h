// The state of a `particles` simulator, and the parts of its tick.
#pragma once

#include "math/random.h"
#include "physics/bounce.h"
#include "physics/integrator.h"
#include "physics/neighbours.h"
#include "physics/particles/params.h"

// One cache line.
typedef struct Particle {
    Float3 position, previous; // at the end of the last tick, and at its start or at birth
    Float3 velocity;
    float life;
    double birth;
    uint32_t id;
    uint32_t color; // see particle_pack_color
    float radius;
    float landed; // the age at which it first lay on something, or infinity
} Particle;

// A trail is a ring of past positions, taken every so many ticks.
enum { TRAIL_SAMPLES = 16 };

typedef struct Trail {
    Float3 samples[TRAIL_SAMPLES];
} Trail;

// The particles of one species, oldest first. The dead stay until there are enough to be worth clearing.
typedef struct Kind {
    ARRAY(Particle) particles;
    ARRAY(Trail) trails; // one for each, or none
    int64_t trail_stride;
    size_t spent; // how many have nothing left to show
} Kind;

// Something that happened to a particle, and gives rise to one kind of child.
typedef struct Event {
    Vec3 position, velocity, normal; // the normal is zero but for a collision
    double time;
    uint32_t color, kind;
} Event;

// What one task has to hand on, in order.
typedef struct Outcome {
    ARRAY(Event) events;
    Reactions reactions;
    ARRAY(uint32_t) pairs;
    size_t spent;
    bool failed;
} Outcome;

typedef struct Worker {
    ARRAY(Mote) motes;
    Worksheet worksheet;
    ColliderList near;
} Worker;

typedef struct Swarm {
    // The state.
    Kind kinds[1 + PARTICLES_MAX_CHILDREN];
    size_t kind_count;
    uint32_t next_id;
    double owed;         // the fraction of a particle that the rate has built up
    double began, ended; // the last tick, with some slack; each begins exactly where the one before ended
    int64_t ticks;       // so far

    uint64_t seed;
    double start_time;
    const Prop *emitter;
    double nominal_radius; // at which a copy has its own size
    size_t memory;
    Bounds extent;
    // Running sums of the emitter's areas, volumes or vertex counts.
    ARRAY(double) piece_sums, triangle_sums;
    ARRAY(size_t) first_triangles;
    double emitter_area;
    uint64_t summed_revision;

    ARRAY(Event) events;
    ARRAY(Outcome) outcomes;
    ARRAY(Worker) workers;
    Neighbours neighbours;
    ARRAY(Float3) points;
    ARRAY(uint32_t) living;
} Swarm;

// A few bits for each of red, green and blue, and an exponent that they share.
uint32_t particle_pack_color(Vec3 color);
Vec3 particle_unpack_color(uint32_t packed);

// Each use of a particle's random numbers has a stream of its own.
typedef enum { STREAM_BIRTH, STREAM_MASS, STREAM_TURN, STREAM_CHILDREN, STREAM_RATE, STREAM_BURST } Stream;

static inline Random swarm_random(const Swarm *swarm, Stream stream, uint64_t number) {
    return (Random){hash_combine(swarm->seed + stream, number)};
}

static inline double vary(Random *random, double mean, double share) {
    return mean * (1 + share * random_between(random, -1, 1));
}

static inline double particle_mass(const Swarm *swarm, const Species *species, const Particle *particle) {
    const double water = 1000 * 4 * PI / 3, radius = particle->radius;
    double mass = scalar_or(species->mass, water * radius * radius * radius);
    if (species->vary.mass > 0) {
        Random random = swarm_random(swarm, STREAM_MASS, particle->id);
        mass = vary(&random, mass, species->vary.mass);
    }
    return scalar_max(mass, 1e-30);
}

static inline double particle_death(const Particle *particle) {
    return particle->birth + particle->life;
}

// Times that are meant to be equal may differ by this much.
#define TIME_SLACK 1e-9

static inline bool particle_lives(const Particle *particle, double time) {
    return particle->birth <= time + TIME_SLACK && time + TIME_SLACK < particle_death(particle);
}

// The share of the tick from `start` that passes before it is born.
static inline double particle_start(const Particle *particle, double start, double step) {
    return particle->birth <= start + TIME_SLACK ? 0 : scalar_min((particle->birth - start) / step, 1);
}

// Where it is at a share of the tick from `start`, which is the last that moved it.
static inline Vec3 particle_position(const Particle *particle, double start, double step, double share) {
    const double first = particle_start(particle, start, step);
    if (share >= 1 || first >= 1)
        return vec3_from_float(particle->position);
    return vec3_lerp(vec3_from_float(particle->previous), vec3_from_float(particle->position),
                     scalar_max(share - first, 0) / (1 - first));
}

// emit.c
bool swarm_check_emitter(Swarm *swarm, const ParticlesParams *params, Complaint *complaint);
bool swarm_has_room(const Swarm *swarm, double more, Error *error);
// Those of the rate and the bursts. With a step of 0, the bursts at the start of the simulation.
bool swarm_emit(Swarm *swarm, const Tick *tick, Error *error);
// Those of this tick's events.
bool swarm_emit_children(Swarm *swarm, size_t kind, const Tick *tick, Error *error);

// move.c
bool swarm_move(Swarm *swarm, size_t kind, const Tick *tick, Error *error);
// Empties and returns the outcomes of that many tasks.
Outcome *swarm_outcomes(Swarm *swarm, size_t count);

// jostle.c: bounces particles that have moved freely off each other.
void swarm_jostle(Swarm *swarm, size_t kind, const Tick *tick);

// draw.c
void swarm_draw(const void *simulator, const Moment *moment, Geometry *geometry);

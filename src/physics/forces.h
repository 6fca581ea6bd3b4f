// The forces that act at one moment, on any kind of matter. All is in the world's space. Thread-safe.
#pragma once

#include "base/param.h"
#include "base/pool.h"
#include "math/affine.h"

#include <stdint.h>

enum { FORCES_MAX = 1000 };
// What a batch of motes is best cut into.
enum { FORCES_BATCH = 128 };

// Its members are read as variants.
extern const ParamFamily FORCE_FAMILY;

// A particle, a body, or one point of something larger.
typedef struct Mote {
    Vec3 position, velocity;
    double mass;   // above 0
    double share;  // of a force given in newtons: 1 for a particle or a body, mass / total mass for a point
    double area;   // that it shows to the wind; 0 for what works out its own with forces_air
    double volume; // for buoyancy
    double charge;
} Mote;

static inline void mote_set_radius(Mote *mote, double radius) {
    mote->area = PI * radius * radius;
    mote->volume = 4.0 / 3 * mote->area * radius;
}

// What the forces do to a mote.
typedef struct Push {
    Vec3 acceleration; // all of it, gravity included, at the mote's velocity
    double damping;    // per second: how fast the acceleration falls as the velocity rises
    Vec3 turning;      // the acceleration includes velocity x turning
} Push;

typedef struct Force {
    const struct ForceType *type;
    const void *values;
    const Affine *place;   // of the object that the values name, or NULL
    const struct Sea *sea; // that object's waves, if it is water
} Force;

typedef struct Forces {
    double time;
    Vec3 gravity;
    const Force *items; // if there are none, gravity is all there is
    size_t count;
} Forces;

void forces_evaluate(const Forces *forces, const Mote *motes, size_t count, Push *pushes);
// Writes the air's velocity at each point, and returns its density: 0, with nothing written, if no force
// brings any air. `count` may be 0.
double forces_air(const Forces *forces, const Vec3 *positions, size_t count, Vec3 *velocities);

// Whether there is buoyancy, which turns a body only if it is handed in as several motes.
bool forces_have_liquid(const Forces *forces);

// Gravitation and charge act between the points of one simulator, and forces_evaluate leaves them out.
bool forces_have_pairs(const Forces *forces);
// Adds their accelerations.
void forces_add_pairs(const Forces *forces, const Mote *motes, size_t count, Vec3 *accelerations, Pool *pool);

// The change of velocity over a span of time. It is stable however strong the drag or the magnetic field.
static inline Vec3 push_change(const Push *push, double span) {
    const double scale = span / (1 + push->damping * span);
    const Vec3 plain = vec3_scale(push->acceleration, scale), half = vec3_scale(push->turning, scale / 2);
    const double squared = vec3_dot(half, half);
    if (squared == 0)
        return plain;
    // Solves change = plain + change x half, which keeps the speed in a magnetic field.
    const Vec3 sum = vec3_add_scaled(vec3_add(plain, vec3_cross(plain, half)), half, vec3_dot(plain, half));
    return vec3_scale(sum, 1 / (1 + squared));
}

#include "physics/rigid/exposure.h"

enum { BODIES_PER_TASK = 64 };

typedef struct Blowing {
    RigidBody *bodies;
    const Mote *motes;
    size_t count;
    const Forces *forces;
    double step;
    bool wet;
} Blowing;

// It shows the wind as much area as a ball of its volume.
static Mote whole_mote(const RigidBody *body) {
    Mote mote = {body->state.pose.position, body->state.velocity, body->mass, 1};
    mote_set_radius(&mote, body->shape->ball_radius);
    return mote;
}

// Its parts are pushed one by one, which turns it too.
static void push_samples(const Blowing *blowing, RigidBody *body, const Mote *whole) {
    const RigidShape *shape = body->shape;
    Mote motes[RIGID_MAX_SAMPLES];
    Push pushes[RIGID_MAX_SAMPLES];
    Vec3 arms[RIGID_MAX_SAMPLES];
    for (size_t i = 0; i < shape->samples.count; i++) {
        const double share = shape->samples.items[i].share;
        arms[i] = quat_rotate(body->state.pose.rotation, shape->samples.items[i].point);
        motes[i] = (Mote){vec3_add(whole->position, arms[i]),
                          vec3_add(whole->velocity, vec3_cross(body->state.spin, arms[i])),
                          whole->mass * share,
                          share,
                          whole->area * share,
                          whole->volume * share};
    }
    forces_evaluate(blowing->forces, motes, shape->samples.count, pushes);
    body->acceleration = vec3_all(0);
    for (size_t i = 0; i < shape->samples.count; i++) {
        const Vec3 acceleration =
            vec3_scale(push_change(&pushes[i], blowing->step), motes[i].share / blowing->step);
        body->acceleration = vec3_add(body->acceleration, acceleration);
        body->torque = vec3_add_scaled(body->torque, vec3_cross(arms[i], acceleration), body->mass);
    }
}

static void push_bodies(void *context, size_t task, int worker) {
    (void)worker;
    const Blowing *blowing = context;
    const size_t first = task * BODIES_PER_TASK,
                 count = blowing->count - first < BODIES_PER_TASK ? blowing->count - first : BODIES_PER_TASK;
    Push pushes[BODIES_PER_TASK];
    if (!blowing->wet)
        forces_evaluate(blowing->forces, blowing->motes + first, count, pushes);
    for (size_t i = 0; i < count; i++) {
        if (blowing->wet)
            push_samples(blowing, &blowing->bodies[first + i], &blowing->motes[first + i]);
        else
            blowing->bodies[first + i].acceleration =
                vec3_scale(push_change(&pushes[i], blowing->step), 1 / blowing->step);
    }
}

void exposure_apply(Exposure *exposure, RigidBody *bodies, size_t count, const Forces *forces, double step,
                    Pool *pool) {
    for (size_t i = 0; i < count; i++) {
        bodies[i].acceleration = forces->gravity;
        bodies[i].torque = vec3_all(0);
    }
    if (!forces->count)
        return;
    Mote *motes = ARRAY_RESERVE(exposure->motes, count);
    for (size_t i = 0; i < count; i++)
        motes[i] = whole_mote(&bodies[i]);
    pool_for(pool, (count + BODIES_PER_TASK - 1) / BODIES_PER_TASK, push_bodies,
             &(Blowing){bodies, motes, count, forces, step, forces_have_liquid(forces)});
    if (!forces_have_pairs(forces))
        return;
    Vec3 *pulls = ARRAY_RESERVE(exposure->pulls, count);
    for (size_t i = 0; i < count; i++)
        pulls[i] = bodies[i].acceleration;
    forces_add_pairs(forces, motes, count, pulls, pool);
    for (size_t i = 0; i < count; i++)
        bodies[i].acceleration = pulls[i];
}

void exposure_free(Exposure *exposure) {
    free(exposure->motes.items);
    free(exposure->pulls.items);
}

// Forces that depend on where a thing is, and not on what it moves through.
#include "physics/force_type.h"
#include "value/formula.h"

static Vec3 spot_of(const Force *force, const Spot *spot) {
    return force->place ? force->place->origin : spot->point;
}

static void accelerate(const ForceBatch *batch, size_t mote, Vec3 direction, double amount) {
    batch->pushes[mote].acceleration = vec3_add_scaled(batch->pushes[mote].acceleration, direction, amount);
}

typedef struct Gravity {
    Vec3 acceleration;
} Gravity;

static const Param GRAVITY_PARAMS[] = {
    {PARAM(Gravity, acceleration, VEC3, NULL, "Added to physics.gravity"), .flags = PARAM_REQUIRED,
     .unit = "m/s^2"},
};

static void add_gravity(const Force *force, const ForceBatch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        accelerate(batch, i, ((const Gravity *)force->values)->acceleration, 1);
}

const ForceType FORCE_GRAVITY = {
    .params = {"gravity", "The same acceleration everywhere", PARAM_TABLE(Gravity, GRAVITY_PARAMS)},
    .add = add_gravity};

typedef struct Thrust {
    Vec3 force;
    double forward;
} Thrust;

static const Param THRUST_PARAMS[] = {
    {PARAM(Thrust, force, VEC3, "[0, 0, 0]", "In a fixed direction"), .unit = "N"},
    {PARAM(Thrust, forward, NUMBER, "0", "The way that each thing is going"), .unit = "N"},
};

static void add_thrust(const Force *force, const ForceBatch *batch) {
    const Thrust *thrust = force->values;
    for (size_t i = 0; i < batch->count; i++) {
        const Mote *mote = &batch->motes[i];
        accelerate(batch, i, vec3_add_scaled(thrust->force, vec3_normalize(mote->velocity), thrust->forward),
                   mote->share / mote->mass);
    }
}

const ForceType FORCE_THRUST = {
    .params = {"thrust", "A push on each thing, as from a rocket", PARAM_TABLE(Thrust, THRUST_PARAMS)},
    .add = add_thrust};

typedef struct Attractor {
    Spot position;
    double strength, falloff, radius, reach;
} Attractor;

static const Param ATTRACTOR_PARAMS[] = {
    {PARAM(Attractor, position, VEC3, "[0, 0, 0]", "A point, or the name of something"),
     .flags = PARAM_OR_NODE, .unit = "m"},
    {PARAM(Attractor, strength, NUMBER, "10", "The acceleration at 1 m"), .unit = "m/s^2"},
    {PARAM(Attractor, falloff, NUMBER, "2", "It weakens with this power of the distance; -1 is a spring"),
     RANGE(-2, 8)},
    {PARAM(Attractor, radius, NUMBER, "0.1", "Within this it fades to nothing, as inside a planet"),
     RANGE(1e-9, 1e12), .unit = "m"},
    {PARAM(Attractor, reach, NUMBER, NULL, "It has no effect beyond this; by default there is no limit"),
     POSITIVE, .unit = "m"},
};

static void add_pull(const Force *force, const ForceBatch *batch, double sign) {
    const Attractor *attractor = force->values;
    const Vec3 center = spot_of(force, &attractor->position);
    for (size_t i = 0; i < batch->count; i++) {
        const Vec3 inward = vec3_sub(center, batch->motes[i].position);
        const double distance = vec3_length(inward), outer = scalar_max(distance, attractor->radius);
        if (!(distance > attractor->reach))
            accelerate(batch, i, inward,
                       sign * attractor->strength / scalar_pow(outer, attractor->falloff + 1));
    }
}

static void add_attractor(const Force *force, const ForceBatch *batch) {
    add_pull(force, batch, 1);
}

static void add_repeller(const Force *force, const ForceBatch *batch) {
    add_pull(force, batch, -1);
}

const ForceType FORCE_ATTRACTOR = {
    .params = {"attractor", "Pulls towards a point", PARAM_TABLE(Attractor, ATTRACTOR_PARAMS)},
    .add = add_attractor};
const ForceType FORCE_REPELLER = {
    .params = {"repeller", "Pushes away from a point", PARAM_TABLE(Attractor, ATTRACTOR_PARAMS)},
    .add = add_repeller};

typedef struct Vortex {
    Spot position;
    Vec3 axis;
    double speed, radius, pull, lift, grip;
} Vortex;

static const Param VORTEX_PARAMS[] = {
    {PARAM(Vortex, position, VEC3, "[0, 0, 0]", "A point on its axis, or the name of something"),
     .flags = PARAM_OR_NODE, .unit = "m"},
    {PARAM(Vortex, axis, VEC3, "[0, 1, 0]", "It turns counter-clockwise as seen from this end"),
     .flags = PARAM_NONZERO},
    {PARAM(Vortex, speed, NUMBER, "5", "Of the flow round the axis, at `radius`"), .unit = "m/s"},
    {PARAM(Vortex, radius, NUMBER, "1", "The flow is fastest here, and fades on both sides"),
     RANGE(1e-9, 1e12), .unit = "m"},
    {PARAM(Vortex, pull, NUMBER, "0", "Of the flow towards the axis, at `radius`"), .unit = "m/s"},
    {PARAM(Vortex, lift, NUMBER, "0", "Of the flow along the axis, at its centre"), .unit = "m/s"},
    {PARAM(Vortex, grip, NUMBER, "3", "How fast things near it take on its flow"), NOT_NEGATIVE,
     .unit = "1/s"},
};

static void add_vortex(const Force *force, const ForceBatch *batch) {
    const Vortex *vortex = force->values;
    const Vec3 center = spot_of(force, &vortex->position), axis = vec3_normalize(vortex->axis);
    for (size_t i = 0; i < batch->count; i++) {
        const Mote *mote = &batch->motes[i];
        Vec3 out = vec3_scale(vec3_sub(mote->position, center), 1 / vortex->radius);
        out = vec3_across(out, axis);
        const double fade = 2 / (1 + vec3_dot(out, out)), hold = scalar_min(fade, 1);
        Vec3 flow = vec3_scale(vec3_cross(axis, out), vortex->speed * fade);
        flow =
            vec3_add_scaled(vec3_add_scaled(flow, out, -vortex->pull * fade), axis, vortex->lift * fade / 2);
        push_drag(&batch->pushes[i], vec3_sub(mote->velocity, flow), vortex->grip * hold);
        // The low pressure of the core, which keeps what goes with the flow on its circle.
        const double turning =
            vec3_dot(mote->velocity, vec3_cross(axis, out)) / scalar_max(vec3_dot(out, out), 1e-12);
        accelerate(batch, i, out, -turning * vortex->speed * fade / vortex->radius);
    }
}

const ForceType FORCE_VORTEX = {
    .params = {"vortex", "A whirlwind that carries things round an axis", PARAM_TABLE(Vortex, VORTEX_PARAMS)},
    .add = add_vortex};

typedef struct Flow {
    Field velocity, acceleration;
    double grip;
} Flow;

static const Param FLOW_PARAMS[] = {
    {PARAM(Flow, velocity, FIELD, NULL, "Of a flow that carries things along, such as [\"=-z\", 0, \"=x\"]"),
     .unit = "m/s"},
    {PARAM(Flow, grip, NUMBER, "10", "How fast things take on that velocity"), NOT_NEGATIVE, .unit = "1/s"},
    {PARAM(Flow, acceleration, FIELD, NULL, "That all things have at each place"), .unit = "m/s^2"},
};

static bool check_flow(const void *values, Complaint *complaint) {
    const Flow *flow = values;
    return flow->velocity.components[0] || flow->acceleration.components[0] ||
           param_complain(complaint, "", "does nothing; give it a \"velocity\" or an \"acceleration\"");
}

static void add_flow(const Force *force, const ForceBatch *batch) {
    const Flow *flow = force->values;
    for (size_t i = 0; i < batch->count; i++) {
        const Mote *mote = &batch->motes[i];
        if (flow->velocity.components[0])
            push_drag(
                &batch->pushes[i],
                vec3_sub(mote->velocity, field_at(&flow->velocity, mote->position, batch->forces->time)),
                flow->grip);
        if (flow->acceleration.components[0])
            accelerate(batch, i, field_at(&flow->acceleration, mote->position, batch->forces->time), 1);
    }
}

const ForceType FORCE_FIELD = {
    .params = {"field", "A flow or an acceleration, given by expressions over x, y, z and t",
               PARAM_TABLE(Flow, FLOW_PARAMS), .check = check_flow},
    .add = add_flow};

typedef struct Magnetic {
    Vec3 field, electric;
    Spot dipole;
} Magnetic;

static const Param MAGNETIC_PARAMS[] = {
    {PARAM(Magnetic, field, VEC3, "[0, 1, 0]", "B in F = q (E + v x B)"), .unit = "T"},
    {PARAM(Magnetic, electric, VEC3, "[0, 0, 0]", "E, the same everywhere"), .unit = "V/m"},
    {PARAM(Magnetic, dipole, VEC3, NULL,
           "The place or name of a bar magnet, whose field 1 m along its axis is `field`; by default B is "
           "the same everywhere"),
     .flags = PARAM_OR_NODE, .unit = "m"},
};

static Vec3 dipole_field(Vec3 on_axis, Vec3 offset) {
    const double squared = vec3_dot(offset, offset) + 1e-8;
    return vec3_scale(
        vec3_add_scaled(vec3_scale(offset, 3 * vec3_dot(on_axis, offset) / squared), on_axis, -1),
        0.5 / (squared * sqrt(squared)));
}

static void add_magnetic(const Force *force, const ForceBatch *batch) {
    const Magnetic *magnetic = force->values;
    const Vec3 magnet = spot_of(force, &magnetic->dipole);
    for (size_t i = 0; i < batch->count; i++) {
        const Mote *mote = &batch->motes[i];
        const Vec3 field = isnan(magnet.x) ? magnetic->field
                                           : dipole_field(magnetic->field, vec3_sub(mote->position, magnet));
        accelerate(batch, i, vec3_add(magnetic->electric, vec3_cross(mote->velocity, field)),
                   mote->charge / mote->mass);
        batch->pushes[i].turning =
            vec3_add_scaled(batch->pushes[i].turning, field, mote->charge / mote->mass);
    }
}

const ForceType FORCE_MAGNETIC = {.params = {"magnetic", "Turns particles and masses that have a `charge`",
                                             PARAM_TABLE(Magnetic, MAGNETIC_PARAMS)},
                                  .add = add_magnetic};

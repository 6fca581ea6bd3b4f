// The forces of air and water.
#include "anim/water/sea.h"
#include "math/noise.h"
#include "physics/force_type.h"

static const Param DRAG_PARAMS[] = {
    {PARAM(Drag, linear, NUMBER, "0", "c in F = -c v"), NOT_NEGATIVE, .unit = "N s/m"},
    {PARAM(Drag, quadratic, NUMBER, "0", "c in F = -c |v| v"), NOT_NEGATIVE, .unit = "N s^2/m^2"},
    {PARAM(Drag, rate, NUMBER, "0", "c in F = -c m v, which slows heavy and light things alike"),
     NOT_NEGATIVE, .unit = "1/s"},
};

static void add_drag(const Force *force, const ForceBatch *batch) {
    const Drag *drag = force->values;
    for (size_t i = 0; i < batch->count; i++) {
        const Mote *mote = &batch->motes[i];
        const Vec3 relative = vec3_sub(mote->velocity, batch->air[i]);
        const double resistance =
            drag->linear + (drag->quadratic > 0 ? drag->quadratic * vec3_length(relative) : 0);
        push_drag(&batch->pushes[i], relative, drag->rate + resistance * mote->share / mote->mass);
    }
}

const ForceType FORCE_DRAG = {
    .params = {"drag", "Resists motion through the air, which is still unless there is wind",
               PARAM_TABLE(Drag, DRAG_PARAMS)},
    .add = add_drag};

typedef struct Wind {
    Vec3 velocity;
    double gusts, period, randomness, size, density;
    int seed;
} Wind;

static const Param WIND_PARAMS[] = {
    {PARAM(Wind, velocity, VEC3, "[5, 0, 0]", "Of the air, on average"), .unit = "m/s"},
    {PARAM(Wind, gusts, NUMBER, "0", "The share by which a sine wave raises and lowers the speed"),
     RANGE(0, 10)},
    {PARAM(Wind, period, NUMBER, "3", "From one gust to the next"), RANGE(1e-3, 1e9), .unit = "s"},
    {PARAM(Wind, randomness, NUMBER, "0",
           "The speed of the eddies that drift with it, as a share of its own"),
     RANGE(0, 10)},
    {PARAM(Wind, size, NUMBER, "2", "Of those eddies"), RANGE(1e-6, 1e9), .unit = "m"},
    {PARAM(Wind, density, NUMBER, "1.2", "Of the air"), RANGE(1e-9, 1e6), .unit = "kg/m^3"},
    {PARAM(Wind, seed, INT, "0", "Picks other eddies"), RANGE(0, 1e9)},
};

// Swirls with no sources or sinks, so that they don't gather what they carry: the curl of a noise vector
// whose components are two noises and their difference. Its length is about 1.
static Vec3 swirl(Vec3 point, uint32_t seed) {
    Vec3 a = {0}, b = {0};
    if (vec3_is_finite(point)) {
        noise_gradient(point, 2 * seed, &a);
        noise_gradient(vec3_add(point, (Vec3){0.47, 0.53, 0.41}), 2 * seed + 1, &b);
    }
    const Vec3 c = vec3_scale(vec3_sub(a, b), 0.7);
    return vec3_scale((Vec3){c.y - b.z, a.z - c.x, b.x - a.y}, 0.74);
}

static double blow_wind(const Force *force, double time, const Vec3 *positions, size_t count,
                        Vec3 *velocities) {
    const Wind *wind = force->values;
    const Vec3 mean = vec3_scale(wind->velocity, 1 + wind->gusts * scalar_sin(2 * PI * time / wind->period));
    const double eddy_speed = wind->randomness * vec3_length(wind->velocity);
    for (size_t i = 0; i < count; i++) {
        velocities[i] = vec3_add(velocities[i], mean);
        if (eddy_speed > 0) {
            const Vec3 upwind =
                vec3_scale(vec3_add_scaled(positions[i], wind->velocity, -time), 1 / wind->size);
            velocities[i] = vec3_add_scaled(velocities[i], swirl(upwind, (uint32_t)wind->seed), eddy_speed);
        }
    }
    return wind->density;
}

const ForceType FORCE_WIND = {.params = {"wind",
                                         "Moving air, which pushes on things by their area; several add up",
                                         PARAM_TABLE(Wind, WIND_PARAMS)},
                              .blow = blow_wind};

typedef struct Turbulence {
    double strength, size, period;
    int octaves, seed;
} Turbulence;

static const Param TURBULENCE_PARAMS[] = {
    {PARAM(Turbulence, strength, NUMBER, "5", "The typical acceleration"), NOT_NEGATIVE, .unit = "m/s^2"},
    {PARAM(Turbulence, size, NUMBER, "1", "Of the largest swirls"), RANGE(1e-6, 1e9), .unit = "m"},
    {PARAM(Turbulence, period, NUMBER, "2", "The time in which the pattern changes"), RANGE(1e-6, 1e12),
     .unit = "s"},
    {PARAM(Turbulence, octaves, INT, "1", "Each adds swirls of half the size and strength"), RANGE(1, 8)},
    {PARAM(Turbulence, seed, INT, "0", "Picks another pattern"), RANGE(0, 1e9)},
};

static void add_turbulence(const Force *force, const ForceBatch *batch) {
    const Turbulence *turbulence = force->values;
    // Off the axes, so that the drift doesn't show the noise's lattice.
    const Vec3 drift = vec3_scale((Vec3){0.37, -0.71, 0.59}, batch->forces->time / turbulence->period);
    double frequency = 1 / turbulence->size, strength = turbulence->strength;
    for (int octave = 0; octave < turbulence->octaves; octave++) {
        for (size_t i = 0; i < batch->count; i++) {
            const Vec3 point = vec3_add_scaled(drift, batch->motes[i].position, frequency);
            batch->pushes[i].acceleration = vec3_add_scaled(
                batch->pushes[i].acceleration,
                swirl(point, (uint32_t)turbulence->seed * 8 + (uint32_t)octave + 1), strength);
        }
        frequency *= 2, strength /= 2;
    }
}

const ForceType FORCE_TURBULENCE = {
    .params = {"turbulence", "Smooth random swirls", PARAM_TABLE(Turbulence, TURBULENCE_PARAMS)},
    .add = add_turbulence};

typedef struct Buoyancy {
    NodeRef water;
    double level, density, drag;
} Buoyancy;

static const Param BUOYANCY_PARAMS[] = {
    {PARAM(Buoyancy, water, NODE, NULL,
           "The name of a `water` object, whose waves things then ride, or of a flat one whose y = 0 is the "
           "surface")},
    {PARAM(Buoyancy, level, NUMBER, "0",
           "The y of the surface, or its height over `water`; put it high for balloons in air"),
     .unit = "m"},
    {PARAM(Buoyancy, density, NUMBER, "1000", "Of the fluid"), NOT_NEGATIVE, .unit = "kg/m^3"},
    {PARAM(Buoyancy, drag, NUMBER, "1", "Scales the fluid's resistance, without which things bob for ever"),
     RANGE(0, 1000)},
};

// The share of a ball's volume that is under a surface `depth` above its centre.
static double submerged(double volume, double depth) {
    const double radius_cubed = volume * (3 / (4 * PI));
    if (fabs(depth * depth * depth) >= radius_cubed)
        return depth > 0;
    const double height = (1 + depth / scalar_pow(radius_cubed, 1.0 / 3)) / 2;
    return height * height * (3 - 2 * height);
}

// How far a point is under the surface, and the fluid's velocity there. Fails where there is no fluid.
static bool sound_depth(const Force *force, const Affine *water_from_world, Vec3 point, double *depth,
                        Vec3 *flow) {
    SeaProbe probe = {0};
    Vec3 surface = force->place ? affine_point(water_from_world, point) : point;
    if (force->sea && !sea_probe(force->sea, surface, &probe))
        return false;
    surface.y = probe.height;
    *depth = (force->place ? affine_point(force->place, surface) : surface).y +
             ((const Buoyancy *)force->values)->level - point.y;
    *flow = force->place ? affine_vector(force->place, probe.flow) : probe.flow;
    return true;
}

static void add_buoyancy(const Force *force, const ForceBatch *batch) {
    const double wave_damping = 2; // per second, of what floats: the energy that it loses to waves
    const Buoyancy *fluid = force->values;
    Affine water_from_world = affine_identity();
    if (force->place && !affine_invert(force->place, &water_from_world))
        return;
    for (size_t i = 0; i < batch->count; i++) {
        const Mote *mote = &batch->motes[i];
        Push *push = &batch->pushes[i];
        double depth;
        Vec3 flow;
        if (!vec3_is_finite(mote->position) ||
            !sound_depth(force, &water_from_world, mote->position, &depth, &flow))
            continue;
        const double wet = submerged(mote->volume, depth) * fluid->density / mote->mass;
        const Vec3 relative = vec3_sub(mote->velocity, flow);
        push->acceleration = vec3_add_scaled(push->acceleration, batch->forces->gravity, -wet * mote->volume);
        push_drag(push, relative,
                  fluid->drag * wet * (wave_damping * mote->volume + mote->area * vec3_length(relative) / 4));
    }
}

const ForceType FORCE_BUOYANCY = {
    .params = {"buoyancy", "A fluid that lifts what is in it by the weight that it displaces",
               PARAM_TABLE(Buoyancy, BUOYANCY_PARAMS)},
    .add = add_buoyancy};

Force force_of_water(const Affine *place, const struct Sea *sea) {
    static const Buoyancy FRESH_WATER = {.density = 1000, .drag = 1};
    return (Force){&FORCE_BUOYANCY, &FRESH_WATER, place, sea};
}

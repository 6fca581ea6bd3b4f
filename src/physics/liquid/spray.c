// The `spray` simulator: flecks that liquid throws off where it is jolted at speed near its surface. In the
// air they fly, under the surface they rise as bubbles, and on it they drift as foam (after Ihmsen and
// others, 2012). They don't act on the liquid.
#include "math/random.h"
#include "physics/grid/channels.h"
#include "physics/liquid/liquid.h"
#include "physics/liquid/simulators.h"

#include <assert.h>

enum { MOST_FLECKS = 20000000 };
// The flecks that a particle gives in a second at the most, for an amount of 1.
static const double BIRTH_RATE = 60;
// The radius, in spacings, within which a fleck feels the liquid, and the integral of its kernel.
static const float FEEL = 1.6F, FEEL_INTEGRAL = 2.614F;
// It flies where the liquid is thinner than the first, and floats where it has the second density.
static const float AIRBORNE = 0.08F, AFLOAT = 0.4F;

typedef struct SprayParams {
    NodeRef of;
    double amount, life, radius;
    int max_count;
} SprayParams;

static const Param SPRAY_PARAMS[] = {
    {PARAM(SprayParams, of, NODE, NULL, "The name of a liquid; by default the first")},
    {PARAM(SprayParams, amount, NUMBER, "1", "Scales how much is thrown off"), RANGE(0, 1000)},
    {PARAM(SprayParams, life, NUMBER, "1.2", "How long a fleck lasts on average"), RANGE(1e-3, 1e6),
     .unit = "s"},
    {PARAM(SprayParams, radius, NUMBER, NULL,
           "Of the largest flecks; by default a sixth of the liquid's spacing"),
     POSITIVE, .unit = "m"},
    {PARAM(SprayParams, max_count, INT, "500000", "No more are born while there are this many"),
     RANGE(0, MOST_FLECKS)},
};

// In the liquid's space.
typedef struct Fleck {
    Float3 position, velocity, earlier_position;
    float size, life; // a share of the radius; the seconds that it has left
    uint32_t id;
} Fleck;

typedef struct Carrier {
    Channels position, velocity; // the last of the velocity is 1, which sums the weights
} Carrier;

typedef struct Spray {
    bool is_spray;
    const Prop *source;
    uint64_t seed;
    int max_count;
    Space space;
    ARRAY(Fleck) flecks;
    uint32_t next_id;
    // Scratch: the liquid's bins, hashed since flecks come in no order, and its drops in their order.
    CellMap bins;
    ARRAY(Carrier) carriers;
} Spray;

static void *create_spray(const Setup *setup, Complaint *complaint) {
    const SprayParams *params = setup->values;
    if (!setup->names_simulator(setup, params->of, &SIMULATOR_LIQUID)) {
        param_format_complaint(complaint, "of",
                               "spray comes from a liquid; add one, and give its name as \"of\"");
        return NULL;
    }
    Spray *spray = memory_zeroed(1, sizeof *spray);
    *spray = (Spray){true, setup->watch(setup, params->of, false), setup->seed, params->max_count};
    return spray;
}

static void destroy_spray(void *simulator) {
    cell_map_free(&((Spray *)simulator)->bins);
    free(((Spray *)simulator)->carriers.items);
    free(((Spray *)simulator)->flecks.items);
    free(simulator);
}

static void archive_spray(void *simulator, Archive *archive) {
    Spray *spray = simulator;
    ARCHIVE_VALUE(archive, spray->space);
    ARCHIVE_ARRAY(archive, spray->flecks);
    ARCHIVE_VALUE(archive, spray->next_id);
}

typedef struct Drift {
    Spray *spray;
    Liquid *liquid;
    const Tick *tick;
    TankSides sides[2];
} Drift;

// The liquid's density at a point, and its velocity. It skips the bins that only the kernel's faint edge
// reaches.
static float feel(const Drift *drift, Float3 point, Float3 *velocity) {
    const Bins *bins = &drift->liquid->bins;
    const CellKey low = bins_key(bins, f3_sub(point, (Float3){1, 1, 1}));
    Channels sum = {0};
    for (int row = 0; row < 4; row++) {
        const CellKey key = cell_offset(low, 0, row & 1, row >> 1);
        const int32_t left = cell_map_find(&drift->spray->bins, key),
                      right = cell_map_find(&drift->spray->bins, cell_step(key, 0, 1));
        if (left == NO_CELL && right == NO_CELL)
            continue;
        const Carrier *carriers = drift->spray->carriers.items,
                      *end = carriers + bins->starts.items[(right == NO_CELL ? left : right) + 1];
        for (const Carrier *one = carriers + bins->starts.items[left == NO_CELL ? right : left]; one < end;
             one++) {
            const Channels away = one->position - channels_of(point),
                           rest = vmax(vsplat(1 - channels_dot(away, away) * (1 / (FEEL * FEEL))), vsplat(0));
            sum += rest * rest * rest * one->velocity;
        }
    }
    *velocity = channels_xyz(vkeep(vsplat(sum[3]) > 0, sum / sum[3]));
    return sum[3] / FEEL_INTEGRAL;
}

static bool hits_something(const Drift *drift, const Fleck *fleck, ColliderList *near) {
    const Space *space = &drift->spray->space;
    if (!(f3_squared(fleck->position) < (float)LIQUID_REACH * LIQUID_REACH) ||
        tank_excludes(&drift->sides[0], fleck->position, 0) ||
        tank_excludes(&drift->sides[1], fleck->position, 0))
        return true;
    const Sweep path = {space_to_world(space, fleck->earlier_position),
                        space_to_world(space, fleck->position), 0, 1};
    colliders_near(drift->tick->colliders,
                   (Bounds){vec3_min(path.from, path.to), vec3_max(path.from, path.to)}, near);
    Touch touch;
    return near->count && colliders_sweep(near, &path, &touch);
}

static void move_flecks(void *context, size_t task, int worker) {
    const Drift *drift = context;
    const Tick *tick = drift->tick;
    const Space *space = &drift->spray->space;
    const float step = (float)tick->step;
    const Float3 up = vec3_to_float(vec3_normalize(vec3_scale(tick->forces->gravity, -1)));
    const float rise = float_min((float)sqrt(drift->liquid->gravity), 1 / step);
    for (size_t i = task * DROPS_PER_TASK; i < liquid_task_end(task, drift->spray->flecks.count); i++) {
        Fleck *fleck = &drift->spray->flecks.items[i];
        Float3 flow;
        const float density = feel(drift, fleck->position, &flow);
        if (density < AIRBORNE) {
            Mote mote = {space_to_world(space, fleck->position),
                         vec3_scale(vec3_from_float(fleck->velocity), space->spacing),
                         .share = 1 / (double)drift->spray->flecks.count};
            mote_set_radius(&mote, fleck->size * space->spacing / 6);
            mote.mass = 1000 * mote.volume;
            Push push;
            forces_evaluate(tick->forces, &mote, 1, &push);
            fleck->velocity = f3_add(fleck->velocity, space_vector(space, push_change(&push, tick->step)));
        } else {
            flow = f3_add_scaled(flow, up, rise * float_min(density - AFLOAT, 0.6F));
            fleck->velocity = f3_lerp(fleck->velocity, flow, float_min(8 * rise * density * step, 1));
        }
        fleck->earlier_position = fleck->position;
        fleck->position = f3_add_scaled(fleck->position, fleck->velocity, step);
        fleck->life =
            hits_something(drift, fleck, &drift->liquid->near.items[worker]) ? 0 : fleck->life - step;
    }
}

// From 0 to 1.
static double breaking(const Liquid *liquid, const Drop *drop, Float3 gravity, double step) {
    if (drop->crowding >= 0.98F)
        return 0;
    const double scale = scalar_max(liquid->gravity, 1 / liquid->space.spacing);
    const Float3 jolt =
        f3_sub(f3_scale(f3_sub(drop->velocity, drop->earlier_velocity), (float)(1 / step)), gravity);
    return scalar_clamp((0.98 - drop->crowding) * 8, 0, 1) *
           scalar_clamp((sqrtf(f3_squared(jolt)) / scale - 2) / 4, 0, 1) *
           scalar_clamp((sqrt(f3_squared(drop->earlier_velocity) / scale) - 1.5) / 3, 0, 1);
}

static void give_birth(Spray *spray, const Liquid *liquid, const Tick *tick) {
    const SprayParams *params = tick->values;
    const Float3 gravity = space_vector(&liquid->space, tick->forces->gravity);
    for (const Drop *drop = liquid->drops.items; drop < liquid->drops.items + liquid->drops.count; drop++) {
        const double expected = params->amount * BIRTH_RATE * tick->step *
                                breaking(liquid, drop, gravity, tick->step * liquid->span.ticks);
        if (expected == 0)
            continue;
        Random random = {hash_combine(hash_combine(spray->seed, drop->id), (uint64_t)tick->index)};
        for (size_t left = (size_t)(expected + random_unit(&random));
             left > 0 && spray->flecks.count < (size_t)spray->max_count; left--) {
            const Float3 way = vec3_to_float(random_direction(&random));
            const Float3 position = f3_add_scaled(drop_position(drop, liquid_share(liquid, 1)), way,
                                                  (float)random_between(&random, 0.1, WALL_CLEARANCE));
            const Float3 velocity =
                f3_add_scaled(drop->velocity, way, 0.3F * sqrtf(f3_squared(drop->velocity)));
            const float size = (float)random_between(&random, 0.4, 1),
                        life = (float)(params->life * random_between(&random, 0.2, 1.8));
            ARRAY_PUSH(spray->flecks, (Fleck){position, velocity, position, size, life, spray->next_id++});
        }
    }
}

static void find_carriers(Spray *spray, Liquid *liquid) {
    const size_t count = liquid->drops.count;
    const double share = liquid_share(liquid, 1);
    Float3 *points = ARRAY_RESERVE(liquid->starts, count);
    for (size_t i = 0; i < count; i++)
        points[i] = drop_position(&liquid->drops.items[i], share);
    bins_build(&liquid->bins, points, count, 2);
    Carrier *carriers = ARRAY_RESERVE(spray->carriers, count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t drop = liquid->bins.order.items[i];
        carriers[i] = (Carrier){channels_of(points[drop]),
                                channels_of(liquid->drops.items[drop].velocity) + (Channels){0, 0, 0, 1}};
    }
    cell_map_clear(&spray->bins);
    for (size_t i = 0; i < liquid->bins.cells.count; i++)
        cell_map_add(&spray->bins, liquid->bins.cells.items[i]);
}

static void step_spray(Spray *spray, Liquid *liquid, const Tick *tick) {
    spray->space = liquid->space;
    if (spray->flecks.count)
        find_carriers(spray, liquid);
    Drift drift = {spray,
                   liquid,
                   tick,
                   {tank_sides(&liquid->tank, &liquid->space, 1, false),
                    tank_sides(&liquid->tank, &liquid->space, 1, true)}};
    pool_for(tick->pool, liquid_tasks(spray->flecks.count), move_flecks, &drift);
    size_t kept = 0;
    for (size_t i = 0; i < spray->flecks.count; i++)
        if (spray->flecks.items[i].life > 0)
            spray->flecks.items[kept++] = spray->flecks.items[i];
    spray->flecks.count = kept;
    give_birth(spray, liquid, tick);
}

bool liquids_step(void *const *simulators, const Tick *ticks, size_t count, size_t *culprit, Error *error) {
    for (*culprit = 0; *culprit < count; ++*culprit)
        if (!*(const bool *)simulators[*culprit] &&
            !liquid_tick(simulators[*culprit], &ticks[*culprit], error))
            return false;
    for (*culprit = 0; *culprit < count; ++*culprit) {
        if (!*(const bool *)simulators[*culprit])
            continue;
        Spray *spray = simulators[*culprit];
        Liquid *source = NULL;
        for (size_t i = 0; i < count && !source; i++)
            if (!*(const bool *)simulators[i] &&
                (!spray->source || ((const Liquid *)simulators[i])->place->node == spray->source->node))
                source = simulators[i];
        assert(source);
        step_spray(spray, source, &ticks[*culprit]);
    }
    return true;
}

static Vec3 fleck_position(const Spray *spray, const Fleck *fleck, const Moment *moment) {
    return space_to_world(&spray->space,
                          f3_lerp(fleck->position, fleck->earlier_position, (float)(1 - moment->share)));
}

// It shrinks away at the end of its life.
static double fleck_radius(const Spray *spray, const Fleck *fleck, const Moment *moment) {
    const SprayParams *params = moment->values;
    return (isnan(params->radius) ? spray->space.spacing / 6 : params->radius) * fleck->size *
           scalar_clamp(4 * fleck->life / params->life, 0.05, 1);
}

static void read_spray(const void *simulator, const Moment *moment, Reading *reading) {
    const Spray *spray = simulator;
    for (const Fleck *fleck = spray->flecks.items; fleck < spray->flecks.items + spray->flecks.count;
         fleck++) {
        Mote mote;
        mote_set_radius(&mote, fleck_radius(spray, fleck, moment));
        reading_add(reading, fleck_position(spray, fleck, moment),
                    vec3_scale(vec3_from_float(fleck->velocity), spray->space.spacing), 1000 * mote.volume);
    }
}

static void draw_spray(const void *simulator, const Moment *moment, Geometry *geometry) {
    const Spray *spray = simulator;
    const size_t count = spray->flecks.count;
    *geometry = (Geometry){GEOMETRY_POINTS,
                           {memory_zeroed(count, sizeof(Float3)), .vertex_count = count},
                           .radii = memory_zeroed(count, sizeof(float)),
                           .velocities = memory_zeroed(count, sizeof(Float3)),
                           .ids = memory_zeroed(count, sizeof(uint32_t))};
    for (size_t i = 0; i < count; i++) {
        const Fleck *fleck = &spray->flecks.items[i];
        geometry->mesh.positions[i] = vec3_to_float(fleck_position(spray, fleck, moment));
        geometry->radii[i] = (float)fleck_radius(spray, fleck, moment);
        geometry->velocities[i] = f3_scale(fleck->velocity, (float)spray->space.spacing);
        geometry->ids[i] = fleck->id;
    }
}

static size_t spray_memory(const void *simulator) {
    return (size_t)((const Spray *)simulator)->max_count * 4 * sizeof(Fleck);
}

const SimulatorType SIMULATOR_SPRAY = {.params = {"spray",
                                                  "The spray, bubbles and foam of a liquid where it breaks",
                                                  PARAM_TABLE(SprayParams, SPRAY_PARAMS)},
                                       .create = create_spray,
                                       .destroy = destroy_spray,
                                       .step_together = liquids_step,
                                       .archive = archive_spray,
                                       .read = read_spray,
                                       .draw = draw_spray,
                                       .memory = spray_memory,
                                       .material = "{\"type\": \"diffuse\", \"color\": 0.95}"};

// Position-based fluids (Macklin and Mueller, 2013), in many substeps of one iteration each, which is far
// stiffer than as many iterations of one step (Macklin and others, 2019). The neighbours are listed once for
// a step. What give remains acts as a speed of sound, and the substeps are chosen to keep it high enough.
#include "physics/liquid/pbf.h"

#include "math/random.h"
#include "physics/grid/channels.h"

enum { MOST_SUBSTEPS = 64, MOST_VISCOUS_ROUNDS = 32 };
// A substep moves a particle by GAIN times its excess of density times the kernel's gradient. With more, the
// Jacobi iteration overshoots. Sound then goes SOUND_STRIDE spacings in a substep.
static const float GAIN = 0.87F, SOUND_STRIDE = 0.88F, MOST_EXCESS = 0.12F, REPULSION = 0.08F;
// Compression that lasts meets this much less resistance. That damps sound, and leaves the flow alone.
static const float YIELD = 0.4F;
// The mean loss of volume to aim for, and the least speed of sound as a multiple of the flow's.
static const double COMPRESSION = 0.015, LEAST_SOUND = 3, STIFFENING_TIME = 0.08;
// Per second: how fast a particle takes on its neighbours' velocity even with no viscosity.
static const double CALMING = 12;
// Per second: the square of a random kick over the pressure, where the particles are stirred.
static const double STIRRING = 5;
// From the kernels' moments: the viscosity of a unit of blending, and the tension of a unit of cohesion.
static const double BLEND_VISCOSITY = 0.124, COHESION_TENSION = 0.299;

// Makes a wall half a spacing away as dense as a layer of particles one spacing away.
static const float SHEET = 13.2F;

typedef struct Pass Pass;
// Takes up a particle's sum, and returns its part of the pass's own total.
typedef float Visit(const Pass *pass, size_t i, Point4 sum);

struct Pass {
    const Step *step;
    Liquid *liquid;
    Pbf *pbf;
    PbfSum sum;
    float length, gain, fading, factor;
    bool last;
};

LANES_INLINE void visit_task(const Pass *shared, size_t task, Visit *visit) {
    const Pass own = *shared, *pass = &own; // a copy, which the compiler knows that no store can change
    static PbfAddUp *const VERSIONS[] = ISA_VERSIONS(pbf_add_up);
    const size_t end = liquid_task_end(task, pass->liquid->drops.count);
    double total = 0;
    for (size_t start = task * DROPS_PER_TASK; start < end; start += PBF_GROUP) {
        Point4 sums[PBF_GROUP];
        VERSIONS[pass->liquid->isa](&pass->sum, pass->pbf, start / PBF_GROUP, sums);
        for (size_t i = start; i < start + PBF_GROUP && i < end; i++)
            total += visit(pass, i, sums[i - start]);
    }
    pass->pbf->sums.items[task] = total;
}

#define TASK_OF(visit)                                                                                       \
    static void visit##_task(void *context, size_t task, int worker) {                                       \
        (void)worker;                                                                                        \
        visit_task(context, task, visit);                                                                    \
    }

static double run(Pass *pass, PoolTask *task, PbfSum sum) {
    const size_t tasks = liquid_tasks(pass->liquid->drops.count);
    pass->sum = sum;
    liquid_for_drops(pass->liquid, pass->step->tick->pool, task, pass);
    double total = 0;
    for (size_t i = 0; i < tasks; i++)
        total += pass->pbf->sums.items[i];
    return total;
}

LANES_INLINE Channels load(const Point4 *point) {
    return vload((const float *)point);
}

// At rest a wall counts as a sheet of particles half a spacing behind it. It has no pressure of its own to
// push with, so it is made twice as steep; a force that was not its gradient would keep the liquid simmering.
static inline float wall_nearness(const Wall *wall) {
    return float_clamp(1 - wall->distance, 0, 0.6F);
}

static inline float wall_density(const Wall *wall) {
    const float near = wall_nearness(wall);
    return SHEET * near * near * near * near * (0.25F - 0.2F * near);
}

static inline float wall_steepness(const Wall *wall) {
    const float near = wall_nearness(wall);
    return SHEET * near * near * near * (1 - near);
}

// Moves the walls' distances on to where the particle will be, and returns the density that they add there.
static inline float meet_walls(Wall *walls, int count, Float3 move, float length) {
    float solid = 0;
    for (Wall *wall = walls; wall < walls + count; wall++) {
        wall->distance += f3_dot(wall->normal, f3_add_scaled(move, wall->velocity, -length));
        solid += wall_density(wall) * (1 - 1.1F * solid); // sheets overlap in a corner
    }
    return solid;
}

LANES_INLINE void predict(const Pass *pass, size_t i, Channels position, Channels velocity) {
    const Liquid *liquid = pass->liquid;
    velocity += channels_of(liquid->accelerations.items[i]) * pass->length;
    const Channels move = velocity * pass->length;
    vstore((float *)&pass->pbf->moved.items[i], position + move);
    vstore((float *)&pass->pbf->velocities.items[i], velocity);
    if (liquid->walls.counts.items[i])
        pass->pbf->squeezes.items[i].solid = meet_walls(
            wall_list(&liquid->walls, i), liquid->walls.counts.items[i], channels_xyz(move), pass->length);
}

static void set_off(void *context, size_t task, int worker) {
    (void)worker;
    const Pass *pass = context;
    for (size_t i = task * DROPS_PER_TASK, end = liquid_task_end(task, pass->liquid->drops.count); i < end;
         i++)
        predict(pass, i, load(&pass->pbf->moved.items[i]), load(&pass->pbf->velocities.items[i]));
}

static inline float weigh(const Pass *pass, size_t i, Point4 sum) {
    PbfSqueeze *squeeze = &pass->pbf->squeezes.items[i];
    const Channels crowding = vsplat(1 / PBF_REST_SUM + sum.w + squeeze->solid), // a vector has no branches
        excess = vclamp(crowding - 1, 0, MOST_EXCESS);
    Channels strain = squeeze->strain + pass->fading * (excess - squeeze->strain);
    strain = vkeep(strain > 1e-12F, strain);
    const float multiplier = pass->gain * vmax(excess - YIELD * strain, vsplat(0))[0];
    squeeze->crowding = crowding[0], squeeze->strain = strain[0];
    pass->pbf->pressed.items[i] = (Point4){pass->pbf->moved.items[i].xyz, multiplier};
    return multiplier;
}
TASK_OF(weigh)

LANES_INLINE float press(const Pass *pass, size_t i, Point4 sum) {
    const int count = pass->liquid->walls.counts.items[i];
    const float rate = 1 / pass->length;
    Wall *walls = wall_list(&pass->liquid->walls, i);
    Channels move = load(&sum);
    for (Wall *wall = walls; wall < walls + count; wall++) {
        const Float3 push = f3_scale(wall->normal, pass->pbf->pressed.items[i].w * wall_steepness(wall));
        move += channels_of(push);
        wall->blow = f3_add_scaled(wall->blow, push, rate);
    }
    Channels position = load(&pass->pbf->moved.items[i]) + move,
             velocity = load(&pass->pbf->velocities.items[i]) + move * rate;
    walls_follow(walls, count, channels_xyz(move));
    if (walls_are_touched(walls, count)) {
        Float3 held = channels_xyz(position), stopped = channels_xyz(velocity);
        walls_hold(walls, count, &held, &stopped);
        position = channels_of(held), velocity = channels_of(stopped);
    }
    if (pass->last) {
        pass->pbf->moved.items[i].xyz = channels_xyz(position);
        pass->pbf->velocities.items[i].xyz = channels_xyz(velocity);
    } else {
        predict(pass, i, position, velocity);
    }
    return 0;
}
TASK_OF(press)

// Liquid clings to walls as much as its true viscosity asks.
static inline float blend(const Pass *pass, size_t i, Point4 sum) {
    Float3 velocity = f3_add_scaled(pass->pbf->velocities.items[i].xyz, sum.xyz, pass->factor);
    Wall *walls = wall_list(&pass->liquid->walls, i);
    for (Wall *wall = walls; wall < walls + pass->liquid->walls.counts.items[i]; wall++) {
        const Float3 drag = f3_scale(f3_sub(wall->velocity, velocity), 2 * pass->gain * wall_density(wall));
        velocity = f3_add(velocity, drag);
        wall->blow = f3_add(wall->blow, drag);
    }
    pass->pbf->swirls.items[i].xyz = velocity;
    return 0;
}
TASK_OF(blend)

static inline float cohere(const Pass *pass, size_t i, Point4 sum) {
    Float3 *acceleration = &pass->liquid->accelerations.items[i];
    *acceleration = f3_add_scaled(*acceleration, sum.xyz, pass->factor);
    return 0;
}
TASK_OF(cohere)

static inline float note_curl(const Pass *pass, size_t i, Point4 sum) {
    pass->pbf->swirls.items[i] = (Point4){sum.xyz, sqrtf(f3_squared(sum.xyz))};
    return 0;
}
TASK_OF(note_curl)

static inline float confine(const Pass *pass, size_t i, Point4 sum) {
    Float3 *velocity = &pass->pbf->velocities.items[i].xyz;
    const Vec3 force =
        vec3_cross(vec3_from_float(f3_normalize(sum.xyz)), vec3_from_float(pass->pbf->swirls.items[i].xyz));
    *velocity = f3_add_scaled(*velocity, vec3_to_float(force), pass->factor);
    return 0;
}
TASK_OF(confine)

static void list_task(void *context, size_t task, int worker) {
    (void)worker;
    static PbfList *const VERSIONS[] = ISA_VERSIONS(pbf_list);
    const Pass *pass = context;
    const size_t count = pass->liquid->drops.count;
    VERSIONS[pass->liquid->isa](pass->liquid, task * DROPS_PER_TASK, liquid_task_end(task, count));
}

static void copy_in(void *context, size_t task, int worker) {
    (void)worker;
    const Pass *pass = context;
    const Pbf *pbf = pass->pbf;
    for (size_t i = task * DROPS_PER_TASK, end = liquid_task_end(task, pass->liquid->drops.count); i < end;
         i++) {
        const Drop *drop = &pass->liquid->drops.items[i];
        pbf->middles.items[i] =
            (Point4){f3_add_scaled(drop->position, drop->velocity, pass->step->length / 2)};
        pbf->moved.items[i] = (Point4){drop->position};
        pbf->velocities.items[i] = (Point4){drop->velocity};
        pbf->squeezes.items[i] = (PbfSqueeze){.strain = drop->strain};
    }
}

static void copy_out(void *context, size_t task, int worker) {
    (void)worker;
    const Pass *pass = context;
    const Pbf *pbf = pass->pbf;
    for (size_t i = task * DROPS_PER_TASK, end = liquid_task_end(task, pass->liquid->drops.count); i < end;
         i++) {
        Drop *drop = &pass->liquid->drops.items[i];
        drop->position = pbf->moved.items[i].xyz, drop->velocity = pbf->velocities.items[i].xyz;
        drop->crowding = pbf->squeezes.items[i].crowding, drop->strain = pbf->squeezes.items[i].strain;
    }
}

static void prepare(Pass *pass) {
    Pbf *pbf = pass->pbf;
    const size_t count = pass->liquid->drops.count, padded = count + PBF_GROUP;
    ARRAY_RESERVE(pbf->groups, padded / PBF_GROUP + 1);
    ARRAY_RESERVE(pbf->sums, liquid_tasks(count));
    ARRAY_RESERVE(pbf->squeezes, count);
    Point4 *places[] = {ARRAY_RESERVE(pbf->middles, padded), ARRAY_RESERVE(pbf->moved, padded),
                        ARRAY_RESERVE(pbf->pressed, padded)},
           *values[] = {ARRAY_RESERVE(pbf->velocities, padded), ARRAY_RESERVE(pbf->swirls, padded)};
    for (size_t i = count; i < padded; i++) {
        places[0][i] = places[1][i] = places[2][i] = (Point4){{1e7F, 0, 0}};
        values[0][i] = values[1][i] = (Point4){{0}};
    }
    liquid_for_drops(pass->liquid, pass->step->tick->pool, copy_in, pass);
    pool_for(pass->step->tick->pool, liquid_tasks(count), list_task, pass);
}

// Particles under pressure pack like sand, which would hold a body under. So they are stirred round any that
// has liquid on top of it and is not lying where it belongs, by random kicks in proportion to the pressure.
static void stir(const Pass *pass, double sound) {
    const Step *step = pass->step;
    Liquid *liquid = pass->liquid;
    const double stiffness = (1 - YIELD) * sound * sound;
    const Float3 up = vec3_to_float(vec3_normalize(vec3_scale(step->tick->forces->gravity, -1)));
    Bounds region = bounds_empty();
    for (const BodyContact *one = liquid->contacts.items;
         one < liquid->contacts.items + liquid->contacts.count; one++) {
        const Bearing *bearing = &liquid->bearings.items[one->wall->collider];
        const Bounds box = step->tick->colliders->items[one->wall->collider].bounds;
        if (f3_dot(one->wall->normal, up) > 0.7F &&
            vec3_dot(vec3_sub(one->point, one->body->center), vec3_from_float(up)) > 0 &&
            (bearing->support <= 0 || bearing->buoyant) &&
            stiffness * liquid->drops.items[one->drop].strain > liquid->gravity)
            region = bounds_union(region, box_widen(box, vec3_largest(bounds_size(box))));
    }
    for (size_t i = 0; !bounds_is_empty(region) && i < liquid->drops.count; i++) {
        const Drop *drop = &liquid->drops.items[i];
        Float3 *velocity = &pass->pbf->velocities.items[i].xyz;
        const Vec3 point = space_to_world(&liquid->space, drop->position);
        Random random = {hash_combine(hash_combine(liquid->seed, drop->id),
                                      (uint64_t)step->tick->index * 64 + (uint64_t)(step->start * 64))};
        if (boxes_meet(&region, &(Bounds){point, point}))
            *velocity =
                f3_add(*velocity, vec3_to_float(random_in_cube(
                                      &random, sqrt(STIRRING * stiffness * drop->strain * step->length))));
    }
}

static void keep_density(Pass *pass) {
    const Step *step = pass->step;
    Liquid *liquid = pass->liquid;
    const double gravity = scalar_max(liquid->gravity, 1e-3),
                 pressure = scalar_max(liquid->pressure, 2 * gravity);
    double sound = scalar_max(sqrt(pressure / ((1 - YIELD) * COMPRESSION)),
                              LEAST_SOUND * scalar_min(step->speed, 1 / step->length));
    // Liquid that is squeezed would leap if it stiffened at once.
    if (liquid->sound > 0)
        sound = scalar_min(sound, liquid->sound * (1 + step->length / STIFFENING_TIME));
    liquid->sound = sound;
    // A light body would be thrown back harder than it came.
    double softness = 1;
    for (size_t i = 0; i < liquid->contacts.count; i++)
        softness = scalar_max(softness, 0.2 * liquid->contacts.items[i].load);
    const double strides = sound * step->length / SOUND_STRIDE;
    const int substeps = (int)scalar_clamp(ceil(strides * sqrt(softness)), 1, MOST_SUBSTEPS);
    const double strength = scalar_min(strides * strides / (substeps * substeps), 1 / softness);
    pass->length = step->length / (float)substeps;
    pass->gain = (float)(GAIN * strength);
    // About the time in which sound crosses the depth that gives this pressure.
    pass->fading =
        (float)scalar_min(pass->length / scalar_clamp(1.3 * pressure / gravity / sound, 0.002, 0.1), 0.5);

    stir(pass, sound);
    liquid_for_drops(liquid, step->tick->pool, set_off, pass);
    double multipliers = 0;
    for (int i = 1; i <= substeps; i++) {
        pass->last = i == substeps;
        multipliers += run(pass, weigh_task, (PbfSum){PBF_DENSITY, pass->pbf->moved.items});
        run(pass, press_task,
            (PbfSum){PBF_PRESSURE, pass->pbf->pressed.items, .factor = REPULSION * (float)strength});
        liquid_push_bodies(step, scalar_lerp(step->start, step->end, (double)i / substeps), false);
    }
    // The kernel's sum grows by 0.95 of the loss in volume.
    const double mean =
        0.95 * multipliers / substeps / (double)liquid->drops.count / (pass->length * pass->length);
    liquid->pressure +=
        (mean - liquid->pressure) * scalar_min(step->length / (mean > liquid->pressure ? 0.1 : 0.5), 1);
}

static void thicken(Pass *pass) {
    Pbf *pbf = pass->pbf;
    const double spacing = pass->liquid->space.spacing;
    const double own =
        pass->step->params->viscosity / (spacing * spacing * BLEND_VISCOSITY) * pass->step->length;
    const double total = scalar_max(own, CALMING * pass->step->length);
    const int rounds = (int)scalar_clamp(ceil(total), 1, MOST_VISCOUS_ROUNDS);
    pass->factor = (float)scalar_min(total / rounds, 1);
    pass->gain = (float)scalar_min(own / rounds, 1);
    for (int i = 0; i < rounds; i++) {
        run(pass, blend_task, (PbfSum){PBF_FLOW, pbf->moved.items, pbf->velocities.items});
        const __typeof__(pbf->swirls) blended = pbf->swirls;
        pbf->swirls = pbf->velocities;
        pbf->velocities = blended;
    }
}

void pbf_step(const Step *step) {
    Liquid *liquid = step->liquid;
    if (!liquid->pbf)
        liquid->pbf = memory_zeroed(1, sizeof(Pbf));
    Pbf *pbf = liquid->pbf;
    Pass pass = {step, liquid, pbf};
    prepare(&pass);
    const double tension = liquid_tension(step->params);
    pass.factor = (float)(tension / COHESION_TENSION / liquid->mass);
    if (tension > 0)
        run(&pass, cohere_task, (PbfSum){PBF_COHESION, pbf->moved.items});
    keep_density(&pass);
    thicken(&pass);
    pass.factor = (float)scalar_min(
        (isnan(step->params->vorticity) ? 1 : step->params->vorticity) * step->tick->step, 0.5);
    if (pass.factor > 0 && step->end == 1) { // once a tick is enough
        run(&pass, note_curl_task, (PbfSum){PBF_CURL, pbf->moved.items, pbf->velocities.items});
        run(&pass, confine_task, (PbfSum){PBF_SLOPE, pbf->moved.items, pbf->swirls.items});
    }
    liquid_for_drops(liquid, step->tick->pool, copy_out, &pass);
}

void pbf_free(Pbf *pbf) {
    if (!pbf)
        return;
    void *arrays[] = {pbf->groups.items, pbf->middles.items, pbf->squeezes.items,
                      pbf->moved.items,  pbf->pressed.items, pbf->velocities.items,
                      pbf->swirls.items, pbf->sums.items,    pbf};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

// A step of liquid: what the two methods do alike, before and after their own work.
#include "physics/grid/channels.h"
#include "physics/liquid/liquid.h"

// How far a particle may go before its walls can no longer be trusted, and its radius when it is swept.
static const float SAFE_STRIDE = 1.3F, SWEEP_RADIUS = 0.1F;

// pbf looks for neighbours where the particles will be halfway through the step.
static void aim(void *context, size_t task, int worker) {
    (void)worker;
    const Step *step = context;
    Liquid *liquid = step->liquid;
    const float ahead = liquid->method == METHOD_PBF ? step->length / 2 : 0;
    for (size_t i = task * DROPS_PER_TASK, end = liquid_task_end(task, liquid->drops.count); i < end; i++) {
        const Drop *drop = &liquid->drops.items[i];
        liquid->starts.items[i] =
            f3_add(drop->position, f3_limit(f3_scale(drop->velocity, ahead), LIQUID_REACH));
    }
}

// A force in newtons is shared among the particles, and only those at the surface catch the wind.
static void find_accelerations(const Step *step, size_t first, size_t count) {
    Liquid *liquid = step->liquid;
    const double spacing = liquid->space.spacing;
    Mote motes[POINTS_PER_SEARCH];
    Push pushes[POINTS_PER_SEARCH];
    Float3 *accelerations = liquid->accelerations.items + first;
    const Float3 gravity =
        space_vector(&liquid->space, vec3_scale(step->tick->forces->gravity, step->thrust));
    bool wild = simulator_is_wild(vec3_from_float(gravity));
    for (size_t i = 0; i < count; i++)
        accelerations[i] = gravity;
    if (step->tick->forces->count && count) {
        for (size_t i = 0; i < count; i++) {
            const Drop *drop = &liquid->drops.items[first + i];
            motes[i] = (Mote){space_to_world(&liquid->space, drop->position),
                              vec3_scale(vec3_from_float(drop->velocity), spacing),
                              liquid->mass,
                              1 / (double)liquid->drops.count,
                              spacing * spacing * scalar_clamp(8 * (0.97 - drop->crowding), 0, 1),
                              spacing * spacing * spacing};
        }
        forces_evaluate(step->tick->forces, motes, count, pushes);
        for (size_t i = 0; i < count; i++) {
            const Vec3 change = push_change(&pushes[i], step->length * step->thrust);
            accelerations[i] = space_vector(&liquid->space, vec3_scale(change, 1 / step->length));
            wild |= simulator_is_wild(vec3_from_float(accelerations[i]));
        }
    }
    if (wild)
        liquid->unruly = true;
}

// Fetches the drops in the order of the bins, and finds what acts on them.
static void survey(void *context, size_t task, int worker) {
    const Step *step = context;
    Liquid *liquid = step->liquid;
    const size_t first = task * DROPS_PER_TASK, end = liquid_task_end(task, liquid->drops.count);
    for (size_t i = first; i < end; i++) {
        Drop *drop = &liquid->drops.items[i];
        *drop = liquid->spare.items[liquid->bins.order.items[i]];
        liquid->starts.items[i] = drop->position;
        if (step->start == 0)
            drop->earlier_position = drop->position, drop->earlier_velocity = drop->velocity;
    }
    wall_lists_find(&liquid->walls, &step->around, liquid->starts.items, first, end,
                    &liquid->near.items[worker]);
    for (size_t i = first; i < end; i += POINTS_PER_SEARCH)
        find_accelerations(step, i, end - i < POINTS_PER_SEARCH ? end - i : POINTS_PER_SEARCH);
}

// For a particle that may have met a collider that its walls did not show.
static void sweep(const Step *step, Float3 start, Drop *drop, const ColliderList *near) {
    const Space *space = &step->liquid->space;
    const Sweep path = {space_to_world(space, start), space_to_world(space, drop->position), step->start,
                        step->end, SWEEP_RADIUS * space->spacing};
    Touch touch;
    if (!colliders_sweep(near, &path, &touch))
        return;
    const Vec3 rest = vec3_scale(touch.velocity, (step->end - touch.share) * step->tick->step);
    drop->position = space_point(space, vec3_add(touch.point, rest));
    Wall wall = {vec3_to_float(touch.normal), 0, space_vector(space, touch.velocity)};
    walls_hold(&wall, 1, &drop->position, &drop->velocity);
}

// Stops the drops that have outrun their walls. They lie near each other, and their paths within the box.
static void catch_up(const Step *step, const uint32_t *runners, size_t count, Channels low, Channels high,
                     ColliderList *near) {
    Liquid *liquid = step->liquid;
    const TankSides sides = tank_sides_near(&step->final_sides, channels_xyz(low), channels_xyz(high), 0);
    colliders_near(step->tick->colliders,
                   space_bounds(&liquid->space, channels_xyz(low), channels_xyz(high), SWEEP_RADIUS), near);
    for (size_t i = 0; i < count && (near->count || sides.count); i++) {
        Drop *drop = &liquid->drops.items[runners[i]];
        if (near->count)
            sweep(step, liquid->starts.items[runners[i]], drop, near);
        for (int k = 0; k < step->final_sides.count; k++) {
            Wall side = step->final_sides.sides[k];
            walls_follow(&side, 1, drop->position);
            if (side.distance < 0)
                walls_hold(&side, 1, &drop->position, &drop->velocity);
        }
    }
}

static void rub(const Step *step, Drop *drop, Wall *walls, int count) {
    const float rate = (float)step->params->grip * step->length;
    for (Wall *wall = walls; wall < walls + count; wall++) {
        Float3 slip = f3_sub(wall->velocity, drop->velocity);
        slip = f3_add_scaled(slip, wall->normal, -f3_dot(slip, wall->normal));
        slip = f3_scale(slip, float_clamp(1.5F - wall->distance, 0, 1) * rate / (1 + rate));
        drop->velocity = f3_add(drop->velocity, slip);
        wall->blow = f3_add(wall->blow, slip);
    }
}

static void finish_group(const Step *step, size_t first, size_t end, ColliderList *near) {
    Liquid *liquid = step->liquid;
    const float safe = float_max(SAFE_STRIDE - step->wall_speed * step->length, 0);
    uint32_t runners[POINTS_PER_SEARCH] = {0};
    size_t count = 0;
    Channels low = vsplat(INFINITY), high = vsplat(-INFINITY);
    for (size_t i = first; i < end; i++) {
        Drop *drop = &liquid->drops.items[i];
        rub(step, drop, wall_list(&liquid->walls, i), liquid->walls.counts.items[i]);
        const Channels from = channels_of(liquid->starts.items[i]), to = channels_of(drop->position);
        const float squared = channels_dot(to - from, to - from);
        if (vbits(vabs(to) < (float)LIQUID_REACH) != 15 || !(f3_squared(drop->velocity) < 1e24F))
            liquid->unruly = true;
        if (!(squared < 1e12F))
            continue;
        low = vmin(low, vmin(from, to)), high = vmax(high, vmax(from, to));
        runners[count] = (uint32_t)i;
        count += squared >= safe * safe;
    }
    if (count)
        catch_up(step, runners, count, low, high, near);
}

static void finish(void *context, size_t task, int worker) {
    const Step *step = context;
    const size_t end = liquid_task_end(task, step->liquid->drops.count);
    for (size_t i = task * DROPS_PER_TASK; i < end; i += POINTS_PER_SEARCH)
        finish_group(step, i, end - i < POINTS_PER_SEARCH ? end : i + POINTS_PER_SEARCH,
                     &step->liquid->near.items[worker]);
}

// Returns false if any has blown up.
static bool drop_the_lost(Liquid *liquid) {
    size_t kept = 0;
    for (size_t i = 0; i < liquid->drops.count; i++) {
        const Drop *drop = &liquid->drops.items[i];
        if (simulator_is_wild(vec3_from_float(drop->position)) ||
            simulator_is_wild(vec3_from_float(drop->velocity)))
            return false;
        if (vec3_largest(vec3_abs(vec3_from_float(drop->position))) < LIQUID_REACH && kept++ != i)
            liquid->drops.items[kept - 1] = *drop;
    }
    liquid->drops.count = kept;
    return true;
}

bool liquid_step(Step *step) {
    Liquid *liquid = step->liquid;
    Pool *pool = step->tick->pool;
    const size_t count = liquid->drops.count;
    const bool pbf = liquid->method == METHOD_PBF;
    ARRAY_RESERVE(liquid->starts, count);
    ARRAY_RESERVE(liquid->spare, count);
    ARRAY_RESERVE(liquid->accelerations, count);
    wall_lists_reserve(&liquid->walls, count);
    wall_memo_prepare(&liquid->memo, count);
    step->around =
        (Surroundings){liquid->space, step->tick->colliders,
                       &liquid->tank, tank_sides(&liquid->tank, &liquid->space, step->start, false),
                       step->start,   step->tick->step,
                       &liquid->memo};
    step->final_sides = tank_sides(&liquid->tank, &liquid->space, step->end, false);
    liquid->unruly = false;

    liquid_for_drops(liquid, pool, aim, step);
    bins_build(&liquid->bins, liquid->starts.items, count, pbf ? PBF_CELL : FLIP_CELL);
    const __typeof__(liquid->drops) unsorted = liquid->drops;
    liquid->drops = liquid->spare, liquid->drops.count = count;
    liquid->spare = unsorted;
    pool_for(pool, liquid_tasks(count), survey, step);
    if (liquid->unruly)
        return false;
    liquid_find_contacts(step);
    (pbf ? pbf_step : flip_step)(step);
    pool_for(pool, liquid_tasks(count), finish, step);
    liquid_push_bodies(step, step->end, true);
    return !liquid->unruly || drop_the_lost(liquid);
}

// A tick of liquid: what the two methods do alike, before and after each step.
#include "physics/liquid/liquid.h"

enum { MOST_STEPS = 32, SPEED_BINS = 256, POINTS_PER_SEARCH = 64 };
// How far a particle may go in a step: by each method, and before its walls can no longer be trusted.
static const float STRIDES[] = {[METHOD_FLIP] = 2.5F, [METHOD_PBF] = 1}, SAFE_STRIDE = 1.3F;
// The share of particles that may outrun the step.
static const double STRAGGLERS = 0.01;

static bool is_within(Bounds box, Vec3 point) {
    return boxes_meet(&box, &(Bounds){point, point});
}

// What has fallen past everything is not counted, or it would shorten the steps for ever.
static float usual_speed(const Liquid *liquid, double tick_length, Bounds *bounds) {
    size_t bins[SPEED_BINS] = {0}, counted = 0;
    const float width = (float)(2 * MOST_STEPS / tick_length / SPEED_BINS);
    *bounds = bounds_empty();
    for (const Drop *drop = liquid->drops.items; drop < liquid->drops.items + liquid->drops.count; drop++) {
        const Vec3 position = space_to_world(&liquid->space, drop->position);
        *bounds = bounds_include(*bounds, position);
        if (!is_within(liquid->arena, position))
            continue;
        bins[(int)float_clamp(sqrtf(f3_squared(drop->velocity)) / width, 0, SPEED_BINS - 1)]++;
        counted++;
    }
    int bin = SPEED_BINS - 1;
    for (size_t faster = bins[bin]; bin > 0 && (double)faster <= STRAGGLERS * (double)counted;)
        faster += bins[--bin];
    return width * (float)(bin + 1);
}

// How far the frame carries any point of a box in the world.
static double carried(const Passage *frame, Bounds box) {
    Affine local_from_world;
    double most = 0;
    for (int corner = 0; frame->moves && corner < 8 && affine_invert(&frame->after, &local_from_world);
         corner++) {
        const Vec3 point = bounds_corner(box, corner);
        most = scalar_max(
            vec3_distance(point, affine_point(&frame->before, affine_point(&local_from_world, point))), most);
    }
    return most;
}

static float fastest_wall(Liquid *liquid, const Tick *tick, Bounds bounds) {
    ColliderList *near = liquid->near.items;
    bounds = box_widen(bounds, WALL_REACH * liquid->space.spacing);
    colliders_near(tick->colliders, bounds, near);
    double most = liquid->tank.place ? carried(&liquid->place->frame, bounds) : 0;
    for (size_t i = 0; i < near->count; i++) {
        const Collider *collider = near->items[i];
        const Bounds shared = {vec3_max(bounds.min, collider->bounds.min),
                               vec3_min(bounds.max, collider->bounds.max)};
        double bent = 0;
        for (size_t k = 0;
             collider->shell && collider->shell->earlier && k < collider->shell->mesh.vertex_count; k++)
            bent = scalar_max(
                bent, f3_squared(f3_sub(collider->shell->mesh.positions[k], collider->shell->earlier[k])));
        most = scalar_max(carried(&collider->frame, shared) + sqrt(bent), most);
    }
    return (float)scalar_min(most / liquid->space.spacing / tick->step, 1e15);
}

// Into bins by where they will be after `ahead` seconds.
static void sort_drops(Liquid *liquid, float size, float ahead) {
    const size_t count = liquid->drops.count;
    Drop *drops = liquid->drops.items, *sorted = ARRAY_RESERVE(liquid->spare, count);
    Float3 *points = ARRAY_RESERVE(liquid->starts, count);
    for (size_t i = 0; i < count; i++)
        points[i] = f3_add(drops[i].position, f3_limit(f3_scale(drops[i].velocity, ahead), LIQUID_REACH));
    bins_build(&liquid->bins, points, count, size);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = drops[liquid->bins.order.items[i]];
        points[i] = sorted[i].position;
    }
    const size_t capacity = liquid->spare.capacity;
    liquid->spare.items = drops, liquid->spare.capacity = liquid->drops.capacity;
    liquid->drops.items = sorted, liquid->drops.capacity = capacity;
}

// A force in newtons is shared among the particles, and only those at the surface catch the wind.
static void find_accelerations(const Step *step, size_t first, size_t count) {
    const Liquid *liquid = step->liquid;
    const double spacing = liquid->space.spacing;
    Mote motes[POINTS_PER_SEARCH];
    Push pushes[POINTS_PER_SEARCH];
    if (!step->tick->forces->count || !count) {
        for (size_t i = 0; i < count; i++)
            liquid->accelerations.items[first + i] =
                space_vector(&liquid->space, step->tick->forces->gravity);
        return;
    }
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
    for (size_t i = 0; i < count; i++)
        liquid->accelerations.items[first + i] =
            space_vector(&liquid->space, vec3_scale(push_change(&pushes[i], step->length), 1 / step->length));
}

static void survey(void *context, size_t task, int worker) {
    const Step *step = context;
    Liquid *liquid = step->liquid;
    const size_t end = liquid_task_end(task, liquid->drops.count);
    for (size_t first = task * DROPS_PER_TASK; first < end; first += POINTS_PER_SEARCH) {
        const size_t count = end - first < POINTS_PER_SEARCH ? end - first : POINTS_PER_SEARCH;
        walls_find(&step->around, liquid->starts.items + first, count, &liquid->near.items[worker],
                   liquid->walls + first, liquid->wall_counts.items + first);
        find_accelerations(step, first, count);
    }
}

// For a particle that may have met a collider that its walls did not show.
static void sweep(const Step *step, Float3 start, Drop *drop, ColliderList *near) {
    const Space *space = &step->liquid->space;
    const Sweep path = {space_to_world(space, start), space_to_world(space, drop->position), step->start,
                        step->end, 0.1 * space->spacing};
    colliders_near(
        step->tick->colliders,
        box_widen((Bounds){vec3_min(path.from, path.to), vec3_max(path.from, path.to)}, path.radius), near);
    Touch touch;
    if (!colliders_sweep(near, &path, &touch))
        return;
    const Vec3 rest = vec3_scale(touch.velocity, (step->end - touch.share) * step->tick->step);
    drop->position = space_point(space, vec3_add(touch.point, rest));
    Wall wall = {vec3_to_float(touch.normal), 0, space_vector(space, touch.velocity)};
    walls_hold(&wall, 1, &drop->position, &drop->velocity);
}

static void rub(const Step *step, Drop *drop, Wall *walls, int count) {
    const float rate = (float)step->params->friction * step->length;
    for (Wall *wall = walls; wall < walls + count; wall++) {
        Float3 slip = f3_sub(wall->velocity, drop->velocity);
        slip = f3_add_scaled(slip, wall->normal, -f3_dot(slip, wall->normal));
        slip = f3_scale(slip, float_clamp(1.5F - wall->distance, 0, 1) * rate / (1 + rate));
        drop->velocity = f3_add(drop->velocity, slip);
        wall->blow = f3_add(wall->blow, slip);
    }
}

static void finish(void *context, size_t task, int worker) {
    const Step *step = context;
    Liquid *liquid = step->liquid;
    const float safe = float_max(SAFE_STRIDE - step->wall_speed * step->length, 0);
    for (size_t i = task * DROPS_PER_TASK; i < liquid_task_end(task, liquid->drops.count); i++) {
        Drop *drop = &liquid->drops.items[i];
        rub(step, drop, liquid->walls[i], liquid->wall_counts.items[i]);
        const float squared = f3_squared(f3_sub(drop->position, liquid->starts.items[i]));
        if (!(squared >= safe * safe && squared < 1e12F))
            continue;
        if (step->tick->colliders->count)
            sweep(step, liquid->starts.items[i], drop, &liquid->near.items[worker]);
        for (int k = 0; k < step->final_sides.count; k++) {
            Wall side = step->final_sides.sides[k];
            walls_follow(&side, 1, drop->position);
            if (side.distance < 0)
                walls_hold(&side, 1, &drop->position, &drop->velocity);
        }
    }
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

static bool take_step(Step *step) {
    Liquid *liquid = step->liquid;
    const size_t count = liquid->drops.count;
    const bool pbf = liquid->method == METHOD_PBF;
    sort_drops(liquid, pbf ? PBF_CELL : FLIP_CELL, pbf ? step->length / 2 : 0);
    ARRAY_RESERVE(liquid->accelerations, count);
    ARRAY_RESERVE(liquid->wall_counts, count);
    liquid->walls = memory_reserve(liquid->walls, &liquid->wall_room, count, sizeof *liquid->walls);
    wall_memo_prepare(&liquid->memo, count);
    step->around =
        (Surroundings){liquid->space, step->tick->colliders,
                       &liquid->tank, tank_sides(&liquid->tank, &liquid->space, step->start, false),
                       step->start,   step->tick->step,
                       &liquid->memo};
    step->final_sides = tank_sides(&liquid->tank, &liquid->space, step->end, false);
    pool_for(step->tick->pool, liquid_tasks(count), survey, step);
    for (size_t i = 0; i < count; i++)
        if (simulator_is_wild(vec3_from_float(liquid->accelerations.items[i])))
            return false;
    liquid_find_contacts(step);
    (pbf ? pbf_step : flip_step)(step);
    pool_for(step->tick->pool, liquid_tasks(count), finish, step);
    liquid_push_bodies(step, step->end, true);
    return drop_the_lost(liquid);
}

// The longest step in which the stiffest ripples and the pull of gravity stay tame.
static double calm_length(const Liquid *liquid, const Tick *tick) {
    const LiquidParams *params = tick->values;
    const double fall = sqrt(liquid->space.spacing / scalar_max(vec3_length(tick->forces->gravity), 1e-9));
    const double tension = liquid_tension(params);
    return scalar_min(0.5 * fall, 0.2 * sqrt(liquid->mass / scalar_max(tension, 1e-30)));
}

bool liquid_tick(Liquid *liquid, const Tick *tick, Error *error) {
    while (liquid->near.count < (size_t)pool_size(tick->pool))
        ARRAY_PUSH(liquid->near, (ColliderList){0});
    for (size_t i = 0; i < liquid->drops.count; i++) {
        liquid->drops.items[i].earlier_position = liquid->drops.items[i].position;
        liquid->drops.items[i].earlier_velocity = liquid->drops.items[i].velocity;
    }
    liquid_meet_bodies(liquid, tick);
    Step step = {liquid, tick, tick->values};
    // A long tick may take more steps than a short one.
    const double fewest = tick->step / calm_length(liquid, tick),
                 most = scalar_min(MOST_STEPS * ceil(fewest), 1e4);
    while (step.end < 1 && liquid->drops.count) {
        Bounds bounds;
        step.start = step.end;
        step.speed = usual_speed(liquid, tick->step / ceil(fewest), &bounds);
        step.wall_speed = fastest_wall(liquid, tick, bounds);
        const double strides = scalar_max(step.speed / STRIDES[liquid->method], step.wall_speed) * tick->step;
        const double left = ceil(scalar_min(scalar_max(strides, fewest), most) * (1 - step.start) - 1e-3);
        step.end = left <= 1 ? 1 : step.start + (1 - step.start) / left;
        step.length = (float)((step.end - step.start) * tick->step);
        if (!take_step(&step))
            return simulator_blew_up(error, "weaken the forces, or shorten physics.step");
    }
    liquid_leave_bodies(liquid, tick);
    liquid_drain(liquid, tick);
    return liquid_pour(liquid, tick, error);
}

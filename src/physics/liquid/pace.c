// A tick of liquid: how it is cut into steps, or joined with the ticks after it.
//
// Where nothing solid moves, `flip` takes one step for a span of several ticks, and is shown part of the way
// along it. If something then starts to move, the span ends where it has got to.
#include "physics/grid/channels.h"
#include "physics/liquid/liquid.h"

enum { MOST_STEPS = 32, MOST_TICKS = 4, SPEED_BINS = 256 };
// How far a particle may go in a step, by each method.
static const float STRIDES[] = {[METHOD_FLIP] = 4, [METHOD_PBF] = 1};
// The share of particles that may outrun the step.
static const double STRAGGLERS = 0.01;
static const double LONGEST_SPAN = 1.0 / 59;

typedef struct Tally {
    Channels low, high;
    uint32_t bins[SPEED_BINS];
} Tally;

typedef struct Census {
    const Liquid *liquid;
    float width;    // of a bin
    Tally *tallies; // for each worker
} Census;

// What has fallen past everything is not counted, or it would shorten the steps for ever.
static void count_speeds(void *context, size_t task, int worker) {
    const Census *census = context;
    const Liquid *liquid = census->liquid;
    const Channels least = channels_of(space_point(&liquid->space, liquid->arena.min)),
                   most = channels_of(space_point(&liquid->space, liquid->arena.max));
    const float scale = 1 / census->width;
    Tally *tally = &census->tallies[worker];
    Channels low = tally->low, high = tally->high;
    for (size_t i = task * DROPS_PER_TASK, end = liquid_task_end(task, liquid->drops.count); i < end; i++) {
        const Drop *drop = &liquid->drops.items[i];
        const Channels position = channels_of(drop->position);
        low = vmin(low, position), high = vmax(high, position);
        tally->bins[(int)float_clamp(sqrtf(f3_squared(drop->velocity)) * scale, 0, SPEED_BINS - 1)] +=
            !channels_any_xyz((position < least) | (position > most));
    }
    tally->low = low, tally->high = high;
}

// Also finds the particles' bounds in the world.
static float usual_speed(const Liquid *liquid, Pool *pool, double tick_length, Bounds *bounds) {
    const int workers = pool_size(pool);
    Census census = {liquid, (float)(2 * MOST_STEPS / tick_length / SPEED_BINS),
                     memory_zeroed((size_t)workers, sizeof(Tally))};
    Tally *total = census.tallies;
    for (Tally *tally = total; tally < total + workers; tally++)
        tally->low = vsplat(INFINITY), tally->high = vsplat(-INFINITY);
    liquid_for_drops(liquid, pool, count_speeds, &census);
    for (const Tally *tally = total + 1; tally < total + workers; tally++) {
        total->low = vmin(total->low, tally->low), total->high = vmax(total->high, tally->high);
        for (int bin = 0; bin < SPEED_BINS; bin++)
            total->bins[bin] += tally->bins[bin];
    }
    *bounds = (Bounds){space_to_world(&liquid->space, channels_xyz(total->low)),
                       space_to_world(&liquid->space, channels_xyz(total->high))};
    double counted = 0;
    for (int bin = 0; bin < SPEED_BINS; bin++)
        counted += total->bins[bin];
    int bin = SPEED_BINS - 1;
    for (size_t faster = total->bins[bin]; bin > 0 && (double)faster <= STRAGGLERS * counted;)
        faster += total->bins[--bin];
    free(total);
    return census.width * (float)(bin + 1);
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
        const Bounds shared = bounds_overlap(bounds, collider->bounds);
        const double bent = collider->shell && collider->shell->earlier ? collider->shell->travel : 0;
        most = scalar_max(carried(&collider->frame, shared) + bent, most);
    }
    return (float)scalar_min(most / liquid->space.spacing / tick->step, 1e15);
}

// Whether anything solid within the span's bounds moves, or can be pushed.
static bool is_disturbed(Liquid *liquid, const Tick *tick) {
    ColliderList *near = liquid->near.items;
    colliders_near(tick->colliders, liquid->span.bounds, near);
    bool moves = liquid->tank.place && liquid->place->frame.moves;
    for (size_t i = 0; i < near->count; i++)
        moves |= near->items[i]->frame.moves || near->items[i]->travel > 0;
    return moves;
}

// The longest step in which the stiffest ripples and the pull of gravity stay tame.
static double calm_length(const Liquid *liquid, const Tick *tick) {
    const double fall = sqrt(liquid->space.spacing / scalar_max(vec3_length(tick->forces->gravity), 1e-9));
    const double tension = liquid_tension(tick->values);
    return scalar_min(0.5 * fall, 0.2 * sqrt(liquid->mass / scalar_max(tension, 1e-30)));
}

static int span_ticks(Liquid *liquid, const Tick *tick, double speed) {
    const List *inflows = &((const LiquidParams *)tick->values)->inflows;
    for (const Inflow *one = inflows->items; one < (const Inflow *)inflows->items + inflows->count; one++)
        speed = scalar_max(speed, one->on ? vec3_length(one->velocity) / liquid->space.spacing : 0);
    const double length =
        scalar_min(scalar_min(STRIDES[METHOD_FLIP] / speed, calm_length(liquid, tick)), LONGEST_SPAN);
    return liquid->method != METHOD_FLIP || is_disturbed(liquid, tick)
               ? 1
               : (int)scalar_clamp(length / tick->step, 1, MOST_TICKS);
}

// A particle keeps one velocity through a step, which should be that of its middle. So a long step takes
// only a part of its acceleration, and leaves the rest to the next.
static void begin_span(Step *step, Bounds bounds) {
    Liquid *liquid = step->liquid;
    Span *span = &liquid->span;
    span->bounds = box_widen(bounds, (STRIDES[METHOD_FLIP] + WALL_REACH) * liquid->space.spacing);
    const int last = span->ticks;
    span->ticks = span_ticks(liquid, step->tick, step->speed);
    step->thrust = (double)(last + span->ticks) / (2 * span->ticks);
}

static bool run_span(Liquid *liquid, const Tick *tick) {
    Step step = {liquid, tick, tick->values};
    // A long tick may take more steps than a short one.
    const double fewest = tick->step / calm_length(liquid, tick),
                 most = scalar_min(MOST_STEPS * ceil(fewest), 1e4);
    liquid->span.spent = 0;
    if (!liquid->drops.count)
        liquid->span.ticks = 1;
    while (step.end < 1 && liquid->drops.count) {
        Bounds bounds;
        step.start = step.end;
        step.speed = usual_speed(liquid, tick->pool, tick->step / ceil(fewest), &bounds);
        step.wall_speed = fastest_wall(liquid, tick, bounds);
        if (step.start == 0)
            begin_span(&step, bounds);
        const double strides = scalar_max(step.speed / STRIDES[liquid->method], step.wall_speed) * tick->step;
        const double left = ceil(scalar_min(scalar_max(strides, fewest), most) * (1 - step.start) - 1e-3);
        step.end = left <= 1 ? 1 : step.start + (1 - step.start) / left;
        step.length = (float)((step.end - step.start) * tick->step * liquid->span.ticks);
        if (!liquid_step(&step))
            return false;
    }
    return true;
}

static void cut_span(Liquid *liquid) {
    const double share = liquid_share(liquid, 1);
    for (Drop *drop = liquid->drops.items; drop < liquid->drops.items + liquid->drops.count; drop++) {
        drop->position = drop_position(drop, share);
        drop->velocity = drop_velocity(drop, share);
    }
    liquid->span.ticks = liquid->span.spent;
}

bool liquid_tick(Liquid *liquid, const Tick *tick, Error *error) {
    Span *span = &liquid->span;
    while (liquid->near.count < (size_t)pool_size(tick->pool))
        ARRAY_PUSH(liquid->near, (ColliderList){0});
    liquid_meet_bodies(liquid, tick);
    if (span->spent < span->ticks && is_disturbed(liquid, tick))
        cut_span(liquid);
    if (span->spent == span->ticks && !run_span(liquid, tick))
        return simulator_blew_up(error, "weaken the forces, or shorten physics.step");
    span->spent++;
    liquid_leave_bodies(liquid, tick);
    liquid_drain(liquid, tick);
    return liquid_pour(liquid, tick, error);
}

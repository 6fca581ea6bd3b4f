// Inflows and drains.
#include "math/random.h"
#include "physics/grid/gaps.h"
#include "physics/liquid/liquid.h"

#include <stdio.h>

// Estimates take the inflows to run for this many seconds.
static const double LIKELY_POURING = 5;
// In spacings: the least radius that makes a stream.
static const double LEAST_RADIUS = 1.2;

static Vec3 nozzle_point(const Nozzle *nozzle, const Inflow *inflow, double share) {
    const Affine frame = passage_at(&nozzle->holder->frame, share);
    return inflow->position.node.name ? frame.origin : affine_point(&frame, inflow->position.point);
}

static Vec3 nozzle_velocity(const Nozzle *nozzle, const Inflow *inflow) {
    return vec3_scale(vec3_normalize(affine_vector(&nozzle->holder->frame.after, inflow->velocity)),
                      vec3_length(inflow->velocity));
}

static double layer_count(const Liquid *liquid, const Inflow *inflow) {
    return PI * inflow->radius * inflow->radius / (liquid->space.spacing * liquid->space.spacing);
}

static bool open_inflow(Liquid *liquid, const Setup *setup, size_t index, Complaint *complaint) {
    const Inflow *inflow = (const Inflow *)((const LiquidParams *)setup->values)->inflows.items + index;
    const Prop *holder = setup->watch(setup, inflow->position.node, false);
    const Nozzle nozzle = {holder ? holder : setup->place, 0.5};
    ARRAY_PUSH(liquid->nozzles, nozzle);
    const Vec3 point = nozzle_point(&nozzle, inflow, 1);
    const double spacing = liquid->space.spacing;
    const double rate =
        layer_count(liquid, inflow) * scalar_max(vec3_length(inflow->velocity), 0.1) / spacing;
    char key[32];
    snprintf(key, sizeof key, "inflows[%zu]", index);
    if (scalar_max(rate / 4, layer_count(liquid, inflow)) > LIQUID_MAX_PARTICLES)
        return param_complain(complaint, key,
                              "gives %.3g particles a second, and the limit is %d in all; raise \"spacing\"",
                              rate, LIQUID_MAX_PARTICLES);
    liquid->likely_count += LIKELY_POURING * rate;
    liquid->extent = bounds_union(liquid->extent, bounds_around(point, vec3_all(4 * inflow->radius)));
    bool outside = vec3_largest(vec3_abs(vec3_sub(point, liquid->space.origin))) > LIQUID_REACH * spacing;
    for (int open = 0; open < 2; open++) {
        const TankSides sides = tank_sides(&liquid->tank, &liquid->space, 1, open);
        outside = outside || tank_excludes(&sides, space_point(&liquid->space, point), -0.01F);
    }
    Complaint warning = {0};
    if (inflow->radius < LEAST_RADIUS * spacing)
        param_format_complaint(&warning, key,
                               "is too small for the spacing, and gives beads in place of a stream; widen "
                               "\"radius\", or lower \"spacing\" to %.2g",
                               inflow->radius / 2);
    else if (outside)
        param_format_complaint(&warning, key,
                               "is outside the liquid's domain, and gives nothing there; move it");
    if (warning.key[0])
        setup->warn(setup, &warning);
    return true;
}

bool liquid_open_sources(Liquid *liquid, const Setup *setup, Complaint *complaint) {
    const LiquidParams *params = setup->values;
    for (size_t i = 0; i < params->inflows.count; i++)
        if (!open_inflow(liquid, setup, i, complaint))
            return false;
    for (size_t i = 0; i < params->drains.count; i++) {
        const Prop *drain = setup->watch(setup, ((const Drain *)params->drains.items)[i].shape, true);
        ARRAY_PUSH(liquid->drains, drain);
        bool closed = false;
        for (size_t k = 0; k < drain->piece_count; k++)
            closed |= drain->pieces[k].kind != COLLIDER_MESH || drain->pieces[k].shell->closed ||
                      !drain->pieces[k].shell->mesh.triangle_count;
        char key[32];
        snprintf(key, sizeof key, "drains[%zu]", i);
        if (!closed)
            return param_complain(complaint, key, "has no inside; use a closed shape, or a plane");
    }
    return true;
}

// With no tank, only gaps beside where the liquid starts or below it are likely to matter.
void liquid_warn_of_gaps(const Liquid *liquid, const Setup *setup) {
    Bounds likely = liquid->extent;
    if (!liquid->tank.place) {
        likely = box_widen(likely, vec3_largest(bounds_size(likely)) / 2);
        likely.min.y = -INFINITY;
    }
    gaps_warn(setup, likely, liquid->space.spacing);
}

typedef struct Spout {
    double x, y;
} Spout;

static int compare_spouts(const void *a, const void *b) {
    const Spout *first = a, *second = b;
    const double order[] = {first->x * first->x + first->y * first->y - second->x * second->x -
                                second->y * second->y,
                            first->x - second->x, first->y - second->y};
    const double difference = order[0] != 0 ? order[0] : order[1] != 0 ? order[1] : order[2];
    return (difference > 0) - (difference < 0);
}

// Whether a particle may be born there: in the domain, and not in a collider.
static bool has_room(Liquid *liquid, const Tick *tick, const TankSides sides[2], Vec3 point) {
    const Float3 own = space_point(&liquid->space, point);
    if (!(vec3_largest(vec3_abs(vec3_from_float(own))) < LIQUID_REACH) || tank_excludes(&sides[0], own, 0) ||
        tank_excludes(&sides[1], own, 0))
        return false;
    ColliderList *near = liquid->near.items;
    colliders_near(tick->colliders, (Bounds){point, point}, near);
    Touch touch;
    for (size_t i = 0; i < near->count; i++)
        if (collider_nearest(near->items[i], point, 1, INFINITY, &touch) && touch.distance < 0)
            return false;
    return true;
}

// A particle is born some way along the stream, but not past a collider.
static Vec3 set_off(Liquid *liquid, const Tick *tick, Vec3 from, Vec3 move) {
    const Sweep path = {from, vec3_add(from, move), 1, 1};
    colliders_near(tick->colliders, (Bounds){vec3_min(path.from, path.to), vec3_max(path.from, path.to)},
                   liquid->near.items);
    Touch touch;
    if (!colliders_sweep(liquid->near.items, &path, &touch))
        return path.to;
    return touch.distance < -1e-3 * liquid->space.spacing
               ? from
               : vec3_add_scaled(touch.point, touch.normal, WALL_CLEARANCE * liquid->space.spacing);
}

// A layer is the sites of a square lattice that are nearest to the axis, as many as the nozzle's area holds.
static void pour_layer(Liquid *liquid, const Tick *tick, const Nozzle *nozzle, const Inflow *inflow,
                       double age) {
    const double spacing = liquid->space.spacing;
    const Vec3 carried = vec3_scale(
        vec3_sub(nozzle_point(nozzle, inflow, 1), nozzle_point(nozzle, inflow, 0)), 1 / tick->step);
    const Vec3 own = nozzle_velocity(nozzle, inflow), velocity = vec3_add(own, carried);
    const Vec3 across = vec3_perpendicular(own), up = vec3_cross(vec3_normalize(own), across);
    const Vec3 center = nozzle_point(nozzle, inflow, 1);
    const double rest = (liquid->span.ticks - liquid->span.spent) * tick->step; // of the span
    const double owed = (liquid->span.ticks - 1) * tick->step / 2; // of gravity, which the next step gives
    // In a trickle, gravity must not undo the nozzle's speed.
    const double longest_lead = vec3_length(own) / (2 * vec3_length(tick->forces->gravity) + 1e-30);
    Random random = {hash_combine(hash_combine(liquid->seed, liquid->next_id), (uint64_t)tick->index)};
    const size_t count = (size_t)(layer_count(liquid, inflow) + random_unit(&random));
    const int reach = (int)(inflow->radius / spacing) + 2;
    ARRAY(Spout) spouts = {0};
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++)
            ARRAY_PUSH(spouts, (Spout){x, y});
    if (spouts.count)
        qsort(spouts.items, spouts.count, sizeof(Spout), compare_spouts);
    const TankSides sides[] = {tank_sides(&liquid->tank, &liquid->space, 1, false),
                               tank_sides(&liquid->tank, &liquid->space, 1, true)};
    for (size_t i = 0; i < count && i < spouts.count; i++) {
        Vec3 point = vec3_add_scaled(center, across, spouts.items[i].x * spacing);
        point = vec3_add(vec3_add_scaled(point, up, spouts.items[i].y * spacing),
                         random_in_cube(&random, 0.03 * spacing));
        // Each site has its own lead, or a stream that speeds up would part into discs.
        const double phase = 0.7549 * spouts.items[i].x + 0.5698 * spouts.items[i].y;
        const double lead = (phase - round(phase)) * spacing / vec3_length(own);
        point = set_off(liquid, tick, point, vec3_add_scaled(vec3_scale(own, age + lead), velocity, rest));
        if (!has_room(liquid, tick, sides, point))
            continue;
        const double fall = age + rest - owed + scalar_clamp(lead, -longest_lead, longest_lead);
        liquid_add_drop(liquid, point, vec3_add_scaled(velocity, tick->forces->gravity, fall));
        Drop *drop = &liquid->drops.items[liquid->drops.count - 1];
        drop->earlier_position =
            f3_add_scaled(drop->position, drop->velocity, (float)(-tick->step * liquid->span.ticks));
    }
    free(spouts.items);
}

bool liquid_pour(Liquid *liquid, const Tick *tick, Error *error) {
    const Inflow *inflows = ((const LiquidParams *)tick->values)->inflows.items;
    for (size_t i = 0; i < liquid->nozzles.count; i++) {
        Nozzle *nozzle = &liquid->nozzles.items[i];
        const double speed = vec3_length(nozzle_velocity(nozzle, &inflows[i])) / liquid->space.spacing;
        if (!inflows[i].on || speed == 0 || inflows[i].radius == 0)
            continue;
        nozzle->flowed += speed * tick->step;
        if (!((double)liquid->drops.count + nozzle->flowed * (layer_count(liquid, &inflows[i]) + 1) <=
              LIQUID_MAX_PARTICLES))
            return error_input(error,
                               "it passed the limit of %d particles; raise \"spacing\", or add a drain",
                               LIQUID_MAX_PARTICLES);
        while (nozzle->flowed >= 1)
            pour_layer(liquid, tick, nozzle, &inflows[i], --nozzle->flowed / speed);
    }
    return true;
}

void liquid_drain(Liquid *liquid, const Tick *tick) {
    const Drain *drains = ((const LiquidParams *)tick->values)->drains.items;
    const TankSides exits = tank_sides(&liquid->tank, &liquid->space, 1, true);
    if (!exits.count && !liquid->drains.count)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < liquid->drops.count; i++) {
        const Drop *drop = &liquid->drops.items[i];
        const Float3 position = drop_position(drop, liquid_share(liquid, 1));
        bool gone = tank_excludes(&exits, position, 0);
        for (size_t k = 0; !gone && k < liquid->drains.count; k++)
            gone = drains[k].on &&
                   prop_contains(liquid->drains.items[k], space_to_world(&liquid->space, position), 1);
        if (!gone && kept++ != i)
            liquid->drops.items[kept - 1] = *drop;
    }
    liquid->drops.count = kept;
}

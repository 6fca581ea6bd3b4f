// The `liquid` simulator: its keys, its making and its state.
#include "physics/liquid/liquid.h"

#include "geom/shape.h"
#include "physics/liquid/simulators.h"

// The peak of a splashing dam break over its particles, with the checkpoints, the surface and its tree.
static const double BYTES_PER_PARTICLE[] = {[METHOD_FLIP] = 1800, [METHOD_PBF] = 2000};
// Without a `spacing`, the liquid gets about this many particles.
static const double USUAL_COUNT = 30000;

static const Param SOLIDS_PARAMS[] = {
    {PARAM(FillSolids, solids, LIST, "[]", "Closed shapes, which are not drawn, or the names of objects"),
     ITEMS(NODE, .family = &OBJECT_FAMILY), RANGE(0, 10000)},
};

static const Param LEVEL_PARAMS[] = {
    {PARAM(FillLevel, inside, NODE, NULL, "The name of a vessel, which must be a collider or a body"),
     .flags = PARAM_REQUIRED},
    {PARAM(FillLevel, level, NUMBER, "0.8", "A share of the vessel's height"), RANGE(0, 1),
     .flags = PARAM_FIXED | PARAM_ABOVE_MIN},
};

const ParamType FILL_SOLIDS = {"solids", "Liquid in the shape of solids",
                               PARAM_TABLE(FillSolids, SOLIDS_PARAMS)};
const ParamType FILL_LEVEL = {"level", "Liquid up to a level in a vessel",
                              PARAM_TABLE(FillLevel, LEVEL_PARAMS)};
static const ParamType *const FILL_TYPES[] = {&FILL_LEVEL, &FILL_SOLIDS, NULL};
static const ParamFamily FILL_FAMILY = {"fill", FILL_TYPES, "level", .list_type = &FILL_SOLIDS};

static const Param INFLOW_PARAMS[] = {
    {PARAM(Inflow, position, VEC3, "[0, 0, 0]",
           "A point, or the name of something that it moves and turns with"),
     .flags = PARAM_OR_NODE, .unit = "m"},
    {PARAM(Inflow, velocity, VEC3, "[0, -1, 0]", "Of the stream as it leaves; at 0 it stops"),
     RANGE(-1e4, 1e4), .unit = "m/s"},
    {PARAM(Inflow, radius, NUMBER, "0.05", "Of the stream"), RANGE(0, 1e6), .unit = "m"},
    {PARAM(Inflow, on, BOOL, "true", "Whether it runs"), .flags = PARAM_KEYED},
};

static const ParamType INFLOW_TYPE = {"inflow", "A round nozzle", PARAM_TABLE(Inflow, INFLOW_PARAMS)};

static const Param DRAIN_PARAMS[] = {
    {PARAM(Drain, shape, NODE, NULL,
           "A closed shape or a plane, which is not drawn, or the name of an object"),
     .family = &OBJECT_FAMILY, .flags = PARAM_REQUIRED},
    {PARAM(Drain, on, BOOL, "true", "Whether it is open"), .flags = PARAM_KEYED},
};

static const ParamType DRAIN_TYPE = {"drain", "Takes away the liquid that enters it",
                                     PARAM_TABLE(Drain, DRAIN_PARAMS)};

static const Param LIQUID_PARAMS[] = {
    {PARAM(LiquidParams, method, ENUM, "\"flip\"", "On a grid, or by position-based particles alone"),
     CHOICES("flip", "pbf")},
    {PARAM(LiquidParams, spacing, NUMBER, NULL,
           "Between particles; half of it costs 8 to 16 times as much. By default there are about 30,000"),
     RANGE(1e-6, 1e6), .flags = PARAM_FIXED, .unit = "m"},
    {PARAM(LiquidParams, fill, VARIANT, NULL,
           "The liquid at the start: a list of solids, or a level in a vessel"),
     .family = &FILL_FAMILY},
    {PARAM(LiquidParams, velocity, VEC3, "[0, 0, 0]", "Of the fill"), RANGE(-1e4, 1e4), .flags = PARAM_FIXED,
     .unit = "m/s"},
    {PARAM(LiquidParams, inflows, LIST, "[]", "Taps and hoses"), ITEMS(BLOCK, .block = &INFLOW_TYPE),
     RANGE(0, 1000)},
    {PARAM(LiquidParams, drains, LIST, "[]", "Where liquid vanishes"),
     ITEMS(BLOCK, .block = &DRAIN_TYPE, .flags = PARAM_SHORT), RANGE(0, 1000)},
    {PARAM(
         LiquidParams, domain, LIST, NULL,
         "The lowest and highest corner of an unseen tank, which moves with the simulator; by default none"),
     RANGE(2, 2), ITEMS(VEC3, .unit = "m", .flags = PARAM_FIXED)},
    {PARAM(LiquidParams, open, LIST, "[]", "The sides of the domain at which liquid leaves; the front is +Z"),
     ITEMS(ENUM, CHOICES("left", "right", "bottom", "top", "back", "front")), RANGE(0, 6)},
    {PARAM(LiquidParams, density, NUMBER, "1000", "Lighter bodies float"), RANGE(1e-3, 1e6),
     .flags = PARAM_FIXED, .unit = "kg/m^3"},
    {PARAM(LiquidParams, viscosity, NUMBER, "1e-6", "Kinematic: water 1e-6, oil 1e-4, honey 5e-3"),
     RANGE(0, 1e3), .unit = "m^2/s"},
    {PARAM(LiquidParams, grip, NUMBER, "2", "How fast the layer next to a wall takes on its velocity"),
     RANGE(0, 1e6), .unit = "1/s"},
    {PARAM(LiquidParams, surface_tension, NUMBER, NULL, "Of `pbf`; by default water's 0.072"), RANGE(0, 1e6),
     .unit = "N/m"},
    {PARAM(LiquidParams, vorticity, NUMBER, NULL, "Of `pbf`: how fast eddies are fed; 1 by default"),
     RANGE(0, 100), .unit = "1/s"},
    {PARAM(LiquidParams, draw, ENUM, "\"surface\"", "One closed mesh, or a ball for each particle"),
     CHOICES("surface", "particles")},
    {PARAM(LiquidParams, smoothing, NUMBER, "1", "Of the surface; 0 shows each particle's bump"),
     RANGE(0, 10)},
};

static bool check_liquid(const void *values, Complaint *complaint) {
    const LiquidParams *params = values;
    const Vec3 *corners = params->domain.items;
    if (params->domain.count && vec3_largest(vec3_sub(corners[0], corners[1])) >= 0)
        return param_complain(complaint, "domain",
                              "the second corner must be above the first along x, y and z");
    if (params->open.count && !params->domain.count)
        return param_complain(complaint, "open", "there is no \"domain\" to open; add one, or remove this");
    if (params->method != METHOD_PBF && !(isnan(params->surface_tension) && isnan(params->vorticity)))
        return param_complain(complaint, isnan(params->vorticity) ? "surface_tension" : "vorticity",
                              "needs \"method\": \"pbf\"; set that, or remove this");
    if (!params->fill.type && !params->inflows.count)
        return param_complain(complaint, "", "there is no liquid; add a \"fill\" or \"inflows\"");
    return true;
}

void liquid_add_drop(Liquid *liquid, Vec3 position, Vec3 velocity) {
    const Float3 at = space_point(&liquid->space, position), speed = space_vector(&liquid->space, velocity);
    ARRAY_PUSH(liquid->drops, (Drop){at, speed, at, speed, 1, 0, liquid->next_id++});
}

static void destroy_liquid(void *simulator) {
    Liquid *liquid = simulator;
    for (size_t i = 0; i < liquid->near.count; i++)
        free((void *)liquid->near.items[i].items);
    bins_free(&liquid->bins);
    wall_lists_free(&liquid->walls);
    wall_memo_free(&liquid->memo);
    pbf_free(liquid->pbf);
    flip_free(liquid->flip);
    void *arrays[] = {(void *)liquid->drains.items, liquid->drops.items,  liquid->nozzles.items,
                      liquid->spare.items,          liquid->starts.items, liquid->accelerations.items,
                      liquid->contacts.items,       liquid->loads.items,  liquid->bearings.items,
                      liquid->saved_bodies.items,   liquid->near.items,   liquid};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

// The origin is a corner of the tank or of the first fill, so that the grid's cells fit it.
static Space choose_space(const Setup *setup, const Tank *tank) {
    const LiquidParams *params = setup->values;
    const Bounds domain = tank->place ? affine_bounds(&setup->place->frame.after, tank->box)
                                      : (Bounds){vec3_all(-INFINITY), vec3_all(INFINITY)};
    const FillLevel *vessel = params->fill.type == &FILL_LEVEL ? params->fill.values : NULL;
    const FillSolids *shapes = params->fill.type == &FILL_SOLIDS ? params->fill.values : NULL;
    const List solids = vessel ? (List){&vessel->inside, 1} : shapes ? shapes->solids : (List){0};
    Space space = {setup->place->frame.after.origin, INFINITY};
    double volume = 0;
    for (size_t i = params->inflows.count; i-- > 0;) {
        const Inflow *inflow = (const Inflow *)params->inflows.items + i;
        const Prop *holder = setup->watch(setup, inflow->position.node, false);
        space.origin = holder ? holder->frame.after.origin
                              : affine_point(&setup->place->frame.after, inflow->position.point);
        space.spacing = inflow->radius > 0 ? scalar_min(space.spacing, inflow->radius / 2.5) : space.spacing;
    }
    for (size_t i = solids.count; i-- > 0;) {
        const Prop *prop = setup->watch(setup, ((const NodeRef *)solids.items)[i], true);
        Bounds box = prop->piece_count && prop->pieces->kind == COLLIDER_PLANE ? prop->pieces->bounds
                                                                               : prop_bounds(prop, 1);
        box = bounds_overlap(box, domain);
        const Vec3 size = bounds_size(box);
        if (bounds_is_empty(box) || !vec3_is_finite(size))
            continue;
        space.origin = box.min;
        volume += size.x * size.y * size.z * (vessel ? 0.7 * vessel->level : 1);
    }
    if (volume > 0)
        space.spacing = scalar_min(space.spacing, scalar_pow(volume / USUAL_COUNT, 1.0 / 3));
    space.spacing = !isnan(params->spacing) ? params->spacing
                    : isinf(space.spacing)  ? 0.02
                                            : scalar_clamp(space.spacing, 1e-6, 1e6);
    space.origin = tank->place ? domain.min : space.origin;
    return space;
}

// What follows from where the liquid starts.
static void size_up(Liquid *liquid, const Setup *setup) {
    const double spacing = liquid->space.spacing;
    const Vec3 down = vec3_normalize(setup->gravity);
    double top = INFINITY, depths = 0;
    for (size_t i = 0; i < liquid->drops.count; i++) {
        const Float3 position = liquid->drops.items[i].position;
        liquid->extent = bounds_include(liquid->extent, space_to_world(&liquid->space, position));
        top = scalar_min(top, vec3_dot(down, vec3_from_float(position)));
        depths += vec3_dot(down, vec3_from_float(position));
    }
    liquid->gravity = vec3_length(setup->gravity) / spacing;
    liquid->pressure =
        liquid->drops.count ? liquid->gravity * (depths / (double)liquid->drops.count - top) : 0;
    liquid->likely_count =
        scalar_min(liquid->likely_count + (double)liquid->drops.count, LIQUID_MAX_PARTICLES);
    if (liquid->tank.place) {
        liquid->arena = liquid->extent = affine_bounds(&liquid->place->frame.after, liquid->tank.box);
        const Vec3 size = vec3_scale(bounds_size(liquid->extent), 1 / spacing);
        liquid->likely_count = scalar_min(liquid->likely_count, size.x * size.y * size.z);
    } else {
        liquid->arena = liquid->extent;
    }
    for (const Collider *one = setup->colliders->items;
         !liquid->tank.place && one < setup->colliders->items + setup->colliders->count; one++)
        liquid->arena =
            bounds_union(liquid->arena, one->kind == COLLIDER_PLANE
                                            ? (Bounds){one->frame.after.origin, one->frame.after.origin}
                                            : one->bounds);
    liquid_warn_of_gaps(liquid, setup);
    liquid->arena = box_widen(liquid->arena, 3 * vec3_largest(bounds_size(liquid->arena)));
}

static void *create_liquid(const Setup *setup, Complaint *complaint) {
    const LiquidParams *params = setup->values;
    Tank tank = {0};
    if (params->domain.count)
        tank = (Tank){setup->place,
                      {((const Vec3 *)params->domain.items)[0], ((const Vec3 *)params->domain.items)[1]}};
    for (size_t i = 0; i < params->open.count; i++)
        tank.open[((const int *)params->open.items)[i]] = true;
    const Space space = choose_space(setup, &tank);
    const Vec3 size =
        vec3_scale(bounds_size(affine_bounds(&setup->place->frame.after, tank.box)), 1 / space.spacing);
    if (tank.place && (vec3_largest(size) > LIQUID_REACH || vec3_largest(vec3_scale(size, -1)) > -1)) {
        param_format_complaint(
            complaint, "domain",
            "is %.3g by %.3g by %.3g spacings, and each side must be from 1 to %d; change it or "
            "\"spacing\"",
            size.x, size.y, size.z, LIQUID_REACH);
        return NULL;
    }
    Liquid *liquid = memory_zeroed(1, sizeof *liquid);
    *liquid = (Liquid){.method = (LiquidMethod)params->method,
                       .space = space,
                       .mass = params->density * space.spacing * space.spacing * space.spacing,
                       .tank = tank,
                       .place = setup->place,
                       .colliders = setup->colliders,
                       .extent = bounds_empty(),
                       .seed = setup->seed,
                       .span = {1, 1},
                       .isa = setup->isa};
    if (!liquid_open_sources(liquid, setup, complaint) || !liquid_fill(liquid, setup, complaint)) {
        destroy_liquid(liquid);
        return NULL;
    }
    size_up(liquid, setup);
    return liquid;
}

static void archive_liquid(void *simulator, Archive *archive) {
    Liquid *liquid = simulator;
    ARCHIVE_ARRAY(archive, liquid->drops);
    ARCHIVE_VALUE(archive, liquid->span);
    for (size_t i = 0; i < liquid->nozzles.count; i++)
        ARCHIVE_VALUE(archive, liquid->nozzles.items[i].flowed);
    ARCHIVE_ARRAY(archive, liquid->bearings);
    ARCHIVE_VALUE(archive, liquid->next_id);
    ARCHIVE_VALUE(archive, liquid->pressure);
    ARCHIVE_VALUE(archive, liquid->sound);
}

static int compare_ids(const void *a, const void *b) {
    const uint32_t first = (*(const Drop *const *)a)->id, second = (*(const Drop *const *)b)->id;
    return (first > second) - (first < second);
}

// Points are listed in the order of their birth, so that they can be followed from frame to frame.
static void read_liquid(const void *simulator, const Moment *moment, Reading *reading) {
    const Liquid *liquid = simulator;
    const Drop **order = (const Drop **)memory_zeroed(liquid->drops.count, sizeof(Drop *));
    for (size_t i = 0; i < liquid->drops.count; i++)
        order[i] = &liquid->drops.items[i];
    qsort((void *)order, liquid->drops.count, sizeof(Drop *), compare_ids);
    const double share = liquid_share(liquid, moment->share);
    for (size_t i = 0; i < liquid->drops.count; i++)
        reading_add(reading, space_to_world(&liquid->space, drop_position(order[i], share)),
                    vec3_scale(vec3_from_float(drop_velocity(order[i], share)), liquid->space.spacing),
                    liquid->mass);
    free((void *)order);
}

static size_t liquid_memory(const void *simulator) {
    const Liquid *liquid = simulator;
    return (size_t)(liquid->likely_count * BYTES_PER_PARTICLE[liquid->method]);
}

static Bounds liquid_extent(const void *simulator) {
    return ((const Liquid *)simulator)->extent;
}

const SimulatorType SIMULATOR_LIQUID = {
    .params = {"liquid", "Water, oil or honey that pours, splashes and floats things",
               PARAM_TABLE(LiquidParams, LIQUID_PARAMS), check_liquid},
    .create = create_liquid,
    .destroy = destroy_liquid,
    .step_together = liquids_step,
    .archive = archive_liquid,
    .read = read_liquid,
    .draw = liquid_draw,
    .memory = liquid_memory,
    .extent = liquid_extent,
    .material = "{\"type\": \"water\", \"priority\": -1}"};

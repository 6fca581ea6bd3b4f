// The `smoke` simulator: its keys, and the order of its step.
#include "physics/smoke/smoke.h"

#include "geom/shape.h"
#include "physics/grid/gaps.h"
#include "physics/smoke/simulators.h"
#include "shade/material.h"

#include <stdio.h>

enum { USUAL_CELLS = 96, MOST_STEPS_IN_A_TICK = 8, MOST_CELLS_ALONG = 4096 };
// A step ends before the fastest gas has crossed this many cells, or this many seconds have passed.
static const double MOST_TRAVEL = 4, LONGEST_STEP = 1.0 / 47;

// clang-format off
#define SOURCE_PARAMS                                                                                        \
    {PARAM(SmokeSource, emitter, NODE, "{\"type\": \"sphere\", \"radius\": 0.12, \"position\": [0, 0.15, 0]}", \
           "A `point` or a shape, which is not drawn, or the name of an object"), .family = &OBJECT_FAMILY}, \
    {PARAM(SmokeSource, smoke, NUMBER, "1", "The density of the smoke there"), RANGE(0, 1e3)},               \
    {PARAM(SmokeSource, temperature, NUMBER, "400", "Of the gas there; the air is at 293"),                  \
     RANGE(SMOKE_AMBIENT, 1e4), .unit = "K"},                                                                \
    {PARAM(SmokeSource, fuel, NUMBER, "0", "How much of it is there; 1 burns for `burn_time`"), RANGE(0, 100)}, \
    {PARAM(SmokeSource, velocity, VEC3, "[0, 0, 0]",                                                         \
           "Unless 0, of the gas there; it turns with the simulator"), RANGE(-1e3, 1e3), .unit = "m/s"},     \
    {PARAM(SmokeSource, flicker, NUMBER, "0.5", "The share that changing patches take from all of these"),   \
     RANGE(0, 1)},                                                                                           \
    {PARAM(SmokeSource, reach, NUMBER, NULL, "How far outside the emitter it acts; by default one spacing"), \
     NOT_NEGATIVE, .unit = "m"}
// clang-format on

static const Param SOURCE_TABLE[] = {SOURCE_PARAMS};

static const ParamType SOURCE_TYPE = {"smoke_source", "A place that gives smoke, heat or fuel",
                                      PARAM_TABLE(SmokeSource, SOURCE_TABLE)};

static const Param SMOKE_PARAMS[] = {
    {PARAM(SmokeParams, preset, ENUM, NULL, "Fills in the keys that are left out, the material too"),
     CHOICES("plume", "campfire", "explosion")},
    SOURCE_PARAMS,
    {PARAM(SmokeParams, sources, LIST, "[]", "More sources, each with the keys from `emitter` to `reach`"),
     ITEMS(BLOCK, .block = &SOURCE_TYPE), RANGE(0, SMOKE_MOST_SOURCES)},
    {PARAM(SmokeParams, domain, LIST, "[[-1, 0, -1], [1, 3, 1]]",
           "The lowest and highest corner of the room that it has, which stays where it starts"),
     RANGE(2, 2), ITEMS(VEC3, .unit = "m", .flags = PARAM_FIXED)},
    {PARAM(SmokeParams, open, LIST, "[\"left\", \"right\", \"top\", \"back\", \"front\"]",
           "The sides of the domain through which gas passes; the front is +Z"),
     ITEMS(ENUM, CHOICES("left", "right", "bottom", "top", "back", "front")), RANGE(0, SMOKE_SIDES)},
    {PARAM(SmokeParams, spacing, NUMBER, NULL, "The size of a cell; by default 1/96 of the domain's length"),
     RANGE(1e-6, 1e6), .flags = PARAM_FIXED, .unit = "m"},
    {PARAM(SmokeParams, buoyancy, NUMBER, "1", "Multiplies the lift of hot gas"), RANGE(-100, 100)},
    {PARAM(SmokeParams, weight, NUMBER, "0", "The share by which smoke of density 1 is heavier than air"),
     RANGE(-100, 100)},
    {PARAM(SmokeParams, vorticity, NUMBER, "1", "How fast small swirls are strengthened"), RANGE(0, 100),
     .unit = "1/s"},
    {PARAM(SmokeParams, cooling, NUMBER, "0.5", "How fast heat is lost, beside what flames radiate"),
     NOT_NEGATIVE, .unit = "1/s"},
    {PARAM(SmokeParams, decay, NUMBER, "0.1", "How fast smoke thins out"), NOT_NEGATIVE, .unit = "1/s"},
    {PARAM(SmokeParams, ignition, NUMBER, "500", "The temperature from which fuel burns"), RANGE(0, 1e4),
     .unit = "K"},
    {PARAM(SmokeParams, flame_temperature, NUMBER, "2000", "Of the hottest part of a flame; sets its colour"),
     RANGE(800, 1e4), .unit = "K"},
    {PARAM(SmokeParams, burn_time, NUMBER, "0.5", "How long a fuel of 1 lasts; sets the flames' height"),
     RANGE(1e-3, 1e6), .unit = "s"},
    {PARAM(SmokeParams, soot, NUMBER, "0.3", "The smoke that a fuel of 1 leaves"), RANGE(0, 1e3)},
    {PARAM(SmokeParams, expansion, NUMBER, "0.3", "Gas that burns a fuel of 1 grows to e to this power"),
     RANGE(0, 10)},
    {PARAM(SmokeParams, brightness, NUMBER, "60", "The luminance of a metre of gas at `flame_temperature`"),
     RANGE(0, 1e9)},
    {PARAM(SmokeParams, light_strength, NUMBER, "1",
           "Multiplies the light that flames cast, but not how they look"),
     RANGE(0, 1e6)},
};

#define JSON(...) #__VA_ARGS__

// clang-format off
static const char *const PRESETS[] = {
    JSON({ // plume
        "temperature": 450, "flicker": 0.7, "cooling": 0.2, "smoke": 2,
        "forces": [{"type": "turbulence", "strength": 0.6, "size": 0.3, "period": 1}]
    }),
    JSON({ // campfire
        "material": {"type": "volume", "scattering": 5, "absorption": 4},
        "emitter": {"type": "sphere", "radius": 0.2, "scale": [1, 0.4, 1], "position": [0, 0.1, 0]},
        "domain": [[-0.6, 0, -0.6], [0.6, 1.8, 0.6]], "spacing": 0.017,
        "smoke": 0, "fuel": 1, "temperature": 1200, "flicker": 1, "burn_time": 0.6, "vorticity": 1, "brightness": 60, "light_strength": 3,
        "soot": 0.2, "cooling": 2, "decay": 1.2,
        "forces": [{"type": "turbulence", "strength": 5, "size": 0.11, "period": 0.3}]
    }),
    JSON({ // explosion
        "material": {"type": "volume", "scattering": 1.5, "absorption": 3},
        "emitter": {"type": "sphere", "radius": 0.5, "position": [0, 0.6, 0]},
        "domain": [[-3, 0, -3], [3, 8, 3]],
        "smoke": 0, "fuel": "=2 * (t < 0.15)", "temperature": "=293 + 1500 * (t < 0.15)", "flicker": 0.9,
        "burn_time": 0.35, "expansion": 2.6, "soot": 0.5, "vorticity": 1.5, "brightness": 14, "flame_temperature": 2300,
        "forces": [{"type": "turbulence", "strength": 14, "size": 0.6, "period": 0.5}]
    }),
};
// clang-format on

static bool check_smoke(const void *values, Complaint *complaint) {
    const Vec3 *corners = ((const SmokeParams *)values)->domain.items;
    return vec3_largest(vec3_sub(corners[0], corners[1])) < 0 ||
           param_complain(complaint, "domain", "the second corner must be above the first along x, y and z");
}

static size_t padded_count(const Smoke *smoke) {
    return (size_t)smoke->strides[2] * (size_t)(smoke->size[2] + 2);
}

static Bounds smoke_extent(const void *simulator) {
    const Smoke *smoke = simulator;
    return smoke_cell_bounds(smoke, (CellBox){{1, 1, 1}, {smoke->size[0], smoke->size[1], smoke->size[2]}});
}

// The grid keeps to the world's axes, stands on the domain's floor, and is centred over it.
static bool lay_out(Smoke *smoke, const Setup *setup, Complaint *complaint) {
    const SmokeParams *params = setup->values;
    const Vec3 *corners = params->domain.items;
    const Bounds domain = affine_bounds(&setup->place->frame.after, (Bounds){corners[0], corners[1]});
    const Vec3 size = bounds_size(domain);
    const double spacing = isnan(params->spacing) ? vec3_largest(size) / USUAL_CELLS : params->spacing;
    const Vec3 cells = {round(size.x / spacing), round(size.y / spacing), round(size.z / spacing)};
    if (!(scalar_min(cells.x, scalar_min(cells.y, cells.z)) >= 2))
        return param_complain(complaint, "domain",
                              "is less than 2 cells across; widen it, or lower \"spacing\"");
    if (cells.x * cells.y * cells.z > SMOKE_MOST_CELLS || vec3_largest(cells) > MOST_CELLS_ALONG)
        return param_complain(complaint, "spacing",
                              "makes %.0f by %.0f by %.0f cells, past the limit of %d in all and %d along a "
                              "side; raise it, or shrink \"domain\"",
                              cells.x, cells.y, cells.z, SMOKE_MOST_CELLS, MOST_CELLS_ALONG);
    smoke->spacing = spacing;
    smoke->origin = vec3_add_scaled(bounds_center(domain), vec3_add(cells, vec3_all(1)), -spacing / 2);
    smoke->origin.y = domain.min.y - spacing / 2;
    for (int axis = 0, stride = 1; axis < 3; stride *= smoke->size[axis++] + 2) {
        smoke->size[axis] = (int)vec3_axis(cells, axis);
        smoke->block_counts[axis] = (smoke->size[axis] + SMOKE_BLOCK - 1) / SMOKE_BLOCK;
        smoke->strides[axis] = stride;
    }
    for (size_t i = 0; i < params->open.count; i++)
        smoke->open[((const int *)params->open.items)[i]] = true;
    return true;
}

static void watch_source(Smoke *smoke, const Setup *setup, size_t index) {
    const Prop *emitter = setup->watch(setup, smoke_source(setup->values, index)->emitter, true);
    smoke->outlets[index].emitter = emitter;
    char key[48] = "emitter";
    if (index)
        snprintf(key, sizeof key, "sources[%zu].emitter", index - 1);
    const Bounds domain = smoke_extent(smoke), bounds = smoke_source_bounds(smoke, setup->values, index);
    const double width = emitter->piece_count ? vec3_largest(bounds_size(prop_bounds(emitter, 1))) : INFINITY;
    Complaint warning = {0};
    if (!bounds_is_empty(bounds) && !boxes_meet(&domain, &bounds))
        param_format_complaint(&warning, key,
                               "starts outside the domain, and gives nothing there; move either");
    else if (width > 0 && width < 2 * smoke->spacing)
        param_format_complaint(&warning, key,
                               "is less than 2 cells wide, and will give a wider stream; set \"spacing\" to "
                               "%.2g or less",
                               width / 2.1);
    if (warning.key[0])
        setup->warn(setup, &warning);
}

static void *create_smoke(const Setup *setup, Complaint *complaint) {
    if (setup->material != MATERIAL_FAMILY.types[MATERIAL_volume]) {
        param_format_complaint(complaint, "material",
                               "smoke has no surface; give its material the type \"volume\"");
        return NULL;
    }
    Smoke layout = {.seed = (uint32_t)setup->seed, .place = setup->place, .poisson.isa = setup->isa};
    if (!lay_out(&layout, setup, complaint))
        return NULL;
    Smoke *smoke = memory_copy(&layout, 1, sizeof layout);
    for (size_t i = 0; i <= ((const SmokeParams *)setup->values)->sources.count; i++)
        watch_source(smoke, setup, i);
    gaps_warn(setup, smoke_extent(smoke), smoke->spacing);
    Channels **arrays[] = {&smoke->matter, &smoke->flow, &smoke->spares[0], &smoke->spares[1]};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = memory_zeroed(padded_count(smoke), sizeof(Channels));
    smoke->cells = memory_zeroed(padded_count(smoke), 1);
    const int *counts = smoke->block_counts;
    smoke->blocks =
        memory_zeroed((size_t)counts[0] * (size_t)counts[1] * (size_t)counts[2], sizeof(SmokeBlock));
    return smoke;
}

static void destroy_smoke(void *simulator) {
    Smoke *smoke = simulator;
    for (size_t i = 0; i < COUNT_OF(smoke->outlets); i++)
        free(smoke->outlets[i].covers.items);
    poisson_free(&smoke->poisson);
    void *arrays[] = {smoke->matter, smoke->flow,        smoke->spares[0],    smoke->spares[1],  smoke->cells,
                      smoke->blocks, smoke->awake.items, smoke->fringe.items, smoke->rows.items, smoke};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

// Slow gas lets several ticks pass and takes them in one step, and fast gas cuts a tick into several.
static bool step_smoke(void *simulator, const Tick *tick, Error *error) {
    Smoke *smoke = simulator;
    const SmokeParams *params = tick->values;
    double fastest = smoke->fastest;
    for (size_t i = 0; i <= params->sources.count; i++)
        fastest = scalar_max(fastest, vec3_length(smoke_source(params, i)->velocity));
    const double allowed = MOST_TRAVEL * smoke->spacing / (fastest + 1e-9),
                 span = ++smoke->waiting * tick->step;
    if (span + tick->step <= scalar_min(allowed, LONGEST_STEP))
        return true;
    smoke->waiting = 0;
    const int count =
        (int)scalar_clamp(ceil(tick->step / scalar_min(allowed, LONGEST_STEP)), 1, MOST_STEPS_IN_A_TICK);
    for (int i = 1; i <= count; i++) {
        const SmokeStep step = {smoke, params, tick, tick->time + tick->step - span * (count - i) / count,
                                span / count};
        smoke_place_sources(&step);
        smoke_wake(&step);
        smoke->fastest = 0;
        if (!smoke->awake.count)
            break;
        smoke_mark_obstacles(&step);
        smoke_feed(&step);
        smoke_accelerate(&step);
        smoke_project(&step);
        smoke_advect(&step);
        if (!(smoke->fastest < 1e6))
            return simulator_blew_up(error, "lower \"vorticity\", \"expansion\" or the forces");
    }
    return true;
}

static void archive_smoke(void *simulator, Archive *archive) {
    Smoke *smoke = simulator;
    ARCHIVE_VALUE(archive, smoke->waiting);
    ARCHIVE_VALUE(archive, smoke->fastest);
    smoke_archive_blocks(smoke, archive);
}

// Its points are the cells that hold smoke or fuel.
static void read_smoke(const void *simulator, const Moment *moment, Reading *reading) {
    (void)moment;
    const Smoke *smoke = simulator;
    const double air_density = 1.2, mass = air_density * smoke->spacing * smoke->spacing * smoke->spacing;
    for (size_t i = 0; i < smoke->awake.count; i++) {
        const CellBox box = smoke_block_cells(smoke, smoke->awake.items[i], false);
        FOR_CELLS (smoke, box) {
            const Channels flow = smoke->flow[at];
            if (smoke->matter[at][SOOT] + smoke->matter[at][FUEL] > 0.01F)
                reading_add(reading, smoke_center(smoke, x, y, z), (Vec3){flow[0], flow[1], flow[2]}, mass);
        }
    }
}

// When the smoke fills the domain: the arrays, the pressure's, and what is drawn.
static size_t smoke_memory(const void *simulator) {
    return padded_count(simulator) * (4 * sizeof(Channels) + 1 + POISSON_BYTES_PER_CELL + 4 * sizeof(float));
}

const SimulatorType SIMULATOR_SMOKE = {
    .params = {"smoke", "Smoke and fire on a grid", PARAM_TABLE(SmokeParams, SMOKE_PARAMS),
               .check = check_smoke, .presets = PRESETS},
    .create = create_smoke,
    .destroy = destroy_smoke,
    .step = step_smoke,
    .archive = archive_smoke,
    .read = read_smoke,
    .draw = smoke_draw,
    .memory = smoke_memory,
    .extent = smoke_extent,
    .material = JSON({"type" : "volume", "scattering" : 20, "absorption" : 3, "anisotropy" : 0.2})};

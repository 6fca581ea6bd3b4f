// What happens within each cell: sources add to it, fuel burns, and gas cools.
#include "base/hash.h"
#include "math/noise.h"
#include "physics/smoke/smoke.h"

// A flame is hottest where fuel and air meet, at this share of fuel, and a little cooler in its core.
static const float BEST_MIXTURE = 0.3F, CORE_COOLNESS = 0.3F;
// Hot gas also radiates: it loses its heat at this rate times the cube of that heat.
static const float RADIATION = 4e-9F;
// Of a source's patches: their size in spacings, and how often they change in a second.
static const double PATCH_SIZE = 5, PATCH_RATE = 5;

static double reach_of(const Smoke *smoke, const SmokeSource *source) {
    return isnan(source->reach) ? smoke->spacing : source->reach;
}

Bounds smoke_source_bounds(const Smoke *smoke, const SmokeParams *params, size_t index) {
    const SmokeSource *source = smoke_source(params, index);
    const Prop *emitter = smoke->outlets[index].emitter;
    if (source->smoke == 0 && source->fuel == 0 && source->temperature == SMOKE_AMBIENT &&
        !(vec3_length(source->velocity) > 0))
        return bounds_empty();
    const Vec3 point = emitter->frame.after.origin;
    return box_widen(emitter->piece_count ? prop_bounds(emitter, 1) : (Bounds){point, point},
                     reach_of(smoke, source) + smoke->spacing / 2);
}

// Negative inside. Past `reach` it may be infinite.
static double distance_to(const Prop *emitter, Vec3 point, double reach) {
    double distance = emitter->piece_count ? INFINITY : vec3_distance(point, emitter->frame.after.origin);
    const Bounds around = bounds_around(point, vec3_all(reach));
    for (const Collider *piece = emitter->pieces; piece < emitter->pieces + emitter->piece_count; piece++) {
        Touch touch;
        if (boxes_meet(&piece->bounds, &around) && collider_nearest(piece, point, 1, INFINITY, &touch))
            distance = scalar_min(distance, touch.distance);
    }
    return distance;
}

static size_t cover_index(CellBox box, int x, int y, int z) {
    const int index = ((z - box.low[2]) * (box.high[1] + 1 - box.low[1]) + y - box.low[1]) *
                          (box.high[0] + 1 - box.low[0]) +
                      x - box.low[0];
    return (size_t)index;
}

void smoke_place_sources(const SmokeStep *step) {
    Smoke *smoke = step->smoke;
    for (size_t index = 0; index <= step->params->sources.count; index++) {
        SmokeOutlet *outlet = &smoke->outlets[index];
        const Bounds bounds = smoke_source_bounds(smoke, step->params, index);
        uint64_t signature = hash_bytes(&bounds, sizeof bounds);
        for (size_t i = 0; i < outlet->emitter->piece_count; i++)
            signature = smoke_sign(signature, &outlet->emitter->pieces[i]);
        if (signature && signature == outlet->signature)
            continue;
        outlet->signature = signature;
        const CellBox box = outlet->box = smoke_cells_within(smoke, bounds);
        const size_t count = box.high[0] ? cover_index(box, box.high[0], box.high[1], box.high[2]) + 1 : 0;
        ARRAY_RESERVE(outlet->covers, count);
        for (size_t i = 0; i < count; i++)
            outlet->covers.items[i] = NAN;
    }
}

// Sources raise what a cell holds to their own level, so that they give the same whatever the step.
static void emit(const SmokeStep *step, size_t index, CellBox box) {
    Smoke *smoke = step->smoke;
    const SmokeSource *source = smoke_source(step->params, index);
    const SmokeOutlet *outlet = &smoke->outlets[index];
    box = cell_box_overlap(box, outlet->box);
    const double edge = reach_of(smoke, source) + smoke->spacing / 2, speed = vec3_length(source->velocity);
    const Float3 jet = vec3_to_float(
        speed > 0
            ? vec3_scale(vec3_normalize(affine_vector(&smoke->place->frame.after, source->velocity)), speed)
            : vec3_all(0));
    const Channels level = {(float)source->smoke, (float)(source->temperature - SMOKE_AMBIENT),
                            (float)source->fuel, 0};
    FOR_CELLS (smoke, box) {
        if (smoke->cells[at] != CELL_FLUID)
            continue;
        float *cover = &outlet->covers.items[cover_index(outlet->box, x, y, z)];
        if (isnan(*cover))
            *cover = (float)scalar_clamp(
                (edge - distance_to(outlet->emitter, smoke_center(smoke, x, y, z), edge)) / smoke->spacing, 0,
                1);
        if (*cover == 0)
            continue;
        const Vec3 patch = {x / PATCH_SIZE, y / PATCH_SIZE - step->time * PATCH_RATE, z / PATCH_SIZE};
        const double gap = scalar_clamp(0.5 + 2.5 * noise_gradient(patch, smoke->seed, NULL), 0, 1);
        const float share = (float)(*cover * (1 - source->flicker * gap));
        smoke->matter[at] = vmax(smoke->matter[at], level * share);
        if (speed > 0)
            smoke->flow[at] += (channels_of(jet) - smoke->flow[at]) * share;
    }
}

static float flame_share(float fuel) {
    return fuel < BEST_MIXTURE ? sqrtf(sqrtf(fuel / BEST_MIXTURE))
                               : 1 - CORE_COOLNESS * ((fuel < 1 ? fuel : 1) - BEST_MIXTURE);
}

static void feed_block(const SmokeStep *step, int32_t block, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    const SmokeParams *params = step->params;
    const CellBox box = smoke_block_cells(smoke, block, false);
    for (size_t i = 0; i <= params->sources.count; i++)
        emit(step, i, box);

    const Channels kept = {(float)scalar_exp(-params->decay * step->span),
                           (float)scalar_exp(-params->cooling * step->span), 1, 1};
    const float radiation = RADIATION * (float)step->span, appetite = (float)(step->span / params->burn_time),
                ignition = (float)(params->ignition - SMOKE_AMBIENT),
                hottest = (float)(params->flame_temperature - SMOKE_AMBIENT);
    FOR_CELLS (smoke, box) {
        Channels gas = smoke->matter[at] * kept;
        const bool burns = gas[FUEL] > 0 && gas[HEAT] >= ignition;
        const float burnt = !burns ? 0 : gas[FUEL] < appetite ? gas[FUEL] : appetite;
        gas[HEAT] /= 1 + radiation * gas[HEAT] * gas[HEAT] * gas[HEAT];
        if (burns) {
            gas[FUEL] -= burnt;
            gas[SOOT] += burnt * (float)params->soot;
            const float flame = hottest * flame_share(gas[FUEL]);
            gas[HEAT] = flame > gas[HEAT] ? flame : gas[HEAT];
        }
        smoke->matter[at] = gas;
        smoke->flow[at][SWELLING] = burnt * (float)(params->expansion / step->span);
    }
}

void smoke_feed(const SmokeStep *step) {
    smoke_for_blocks(step, &step->smoke->awake, feed_block);
}

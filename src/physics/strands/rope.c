// A rope: a chain of springs so stiff that it hardly stretches, with a little resistance to bending.
#include "physics/elastic/pins.h"
#include "physics/elastic/simulators.h"
#include "physics/strands/spline.h"
#include "value/spot.h"

enum { MOST_SEGMENTS = 10000, DRAWN_PER_SEGMENT = 3 };

typedef struct RopeParams {
    LooseParams loose;
    Spot from, to;
    double length, radius, mass, stiffness, bend, drag;
    int segments;
    double restitution;
} RopeParams;

static const Param ROPE_PARAMS[] = {
    {PARAM(RopeParams, from, VEC3, "[0, 0, 0]",
           "Where its start is; or the name of something that it is tied to"),
     .flags = PARAM_FIXED | PARAM_OR_NODE, .unit = "m"},
    {PARAM(RopeParams, to, VEC3, "[1, 0, 0]", "The same for its end"), .flags = PARAM_FIXED | PARAM_OR_NODE,
     .unit = "m"},
    {PARAM(RopeParams, length, NUMBER, NULL,
           "By default from end to end. If it changes, the rope is winched"),
     RANGE(1e-4, 1e5), .unit = "m"},
    {PARAM(RopeParams, segments, INT, NULL, "By default one for every 4 radii, from 10 to 200"),
     RANGE(1, MOST_SEGMENTS)},
    {PARAM(RopeParams, radius, NUMBER, "0.01", "Half its thickness"), RANGE(1e-5, 1e3), .unit = "m"},
    {PARAM(RopeParams, mass, NUMBER, NULL, "Of all of it; by default it is as dense as water"),
     RANGE(1e-9, 1e9), .flags = PARAM_FIXED, .unit = "kg"},
    {PARAM(RopeParams, stiffness, NUMBER, "1e8",
           "The pull that would double its length: lower it for a bungee"),
     POSITIVE, .unit = "N"},
    {PARAM(RopeParams, bend, NUMBER, NULL, "Stiffness against bending; by default that of a soft rope"),
     RANGE(0, 1e9), .unit = "N m^2"},
    {PARAM(RopeParams, drag, NUMBER, "1", "Multiplies the wind's push"), RANGE(0, 100)},
    RESTITUTION_PARAM(RopeParams),
    LOOSE_PARAMS,
    ELASTIC_PARAMS("0.02", "0.5", "true"),
};

typedef struct Rope {
    Elastic elastic;
    double length; // at the start
} Rope;

static bool prepare_rope(Elastic *elastic, const Tick *tick, Error *error) {
    (void)error;
    const RopeParams *params = tick->values;
    const double length = ((Rope *)elastic)->length, stiff_length = 6 * params->radius;
    const double weight = ELASTIC_GRAVITY * elastic->mass / length;
    const double bend = scalar_or(params->bend, weight * stiff_length * stiff_length * stiff_length);
    elastic->moduli = (Moduli){.stretch = (float)params->stiffness,
                               .bend = (float)bend,
                               .lengthening = isnan(params->length) ? 1 : (float)(params->length / length)};
    elastic->skin.radius = elastic->skin.clearance = params->radius;
    elastic->air_width = 2 * params->radius;
    elastic->drag = params->drag;
    // Bending is solved well while the substep is shorter than its fastest wobble.
    const double segment = elastic->skin.spacing;
    const double wobble = segment * segment * sqrt(elastic->mass / length / (16 * bend));
    elastic->substep =
        scalar_clamp(scalar_min(elastic->bearing, wobble), 5e-8 * (double)elastic->count, 1.0 / 1920);
    elastic->restitution = params->restitution;
    pins_hold(elastic, tick);
    return true;
}

// Lays equal segments on an arc of a circle that bulges towards `side`.
static void lay(Vec3 *points, int segments, double length, Vec3 from, Vec3 to, Vec3 along, Vec3 side) {
    const double segment = length / segments, span = vec3_distance(from, to);
    double low = 0, high = 2 * PI / segments; // the turn at each joint
    for (int round = 0; round < 60 && span < length * (1 - 1e-12); round++) {
        const double turn = (low + high) / 2;
        *(segment * scalar_sin(segments * turn / 2) > span * scalar_sin(turn / 2) ? &low : &high) = turn;
    }
    points[0] = from;
    for (int i = 0; i < segments; i++) {
        const double angle = low * ((segments - 1) / 2.0 - i);
        points[i + 1] = vec3_add_scaled(vec3_add_scaled(points[i], along, segment * scalar_cos(angle)), side,
                                        segment * scalar_sin(angle));
    }
}

static size_t count_buried(const Elastic *elastic, const Colliders *colliders) {
    size_t buried = 0;
    ColliderList near = {0};
    for (size_t i = 0; i < elastic->count; i++)
        buried += colliders_deepest(colliders, elastic->positions[i], -1e-9, &near) != NULL;
    free((void *)near.items);
    return buried;
}

// Slack hangs down, or lies to one side if something is in the way.
static void lay_clear(Rope *rope, Vec3 from, Vec3 to, const Setup *setup) {
    Elastic *elastic = &rope->elastic;
    const int segments = (int)elastic->count - 1;
    const Vec3 along = vec3_distance(from, to) > 0 ? vec3_normalize(vec3_sub(to, from)) : (Vec3){1, 0, 0};
    const Vec3 down = vec3_length(setup->gravity) > 0 ? vec3_normalize(setup->gravity) : (Vec3){0, -1, 0};
    const Vec3 across = vec3_across(down, along);
    Vec3 side = vec3_length(across) > 1e-6 ? vec3_normalize(across) : vec3_perpendicular(along), best = side;
    size_t fewest = SIZE_MAX;
    for (int quarter = 0; quarter < 4; quarter++, side = vec3_cross(along, side)) {
        lay(elastic->positions, segments, rope->length, from, to, along, side);
        const size_t buried = count_buried(elastic, setup->colliders);
        if (buried < fewest && (quarter == 0 || 2 * buried < fewest))
            fewest = buried, best = side;
    }
    lay(elastic->positions, segments, rope->length, from, to, along, best);
    elastic->positions[segments] = to;
}

static void destroy_rope(void *simulator) {
    elastic_release(simulator);
    free(simulator);
}

static Rope *string_rope(const Setup *setup, Vec3 from, Vec3 to, double length, int segments) {
    const RopeParams *params = setup->values;
    Rope *rope = memory_zeroed(1, sizeof *rope);
    Elastic *elastic = &rope->elastic;
    rope->length = length;
    elastic_allocate(elastic, (size_t)segments + 1, 0);
    lay_clear(rope, from, to, setup);
    const double volume = PI * params->radius * params->radius * length, segment = length / segments;
    const double mass = scalar_or(params->mass, 1000 * volume);
    TrussDraft draft = {0};
    for (uint32_t i = 0; i < (uint32_t)segments; i++) {
        elastic->masses[i] += (float)(mass / segments / 2);
        elastic->masses[i + 1] += (float)(mass / segments / 2);
        ARRAY_PUSH(elastic->skin.edges, (Edge){{i, i + 1}});
        ARRAY_PUSH(draft.of_kind[CONSTRAINT_SPRING], (Constraint){{i, i + 1}, (float)(1 / segment)});
        if (i > 0)
            ARRAY_PUSH(draft.of_kind[CONSTRAINT_BOW],
                       (Constraint){{i - 1, i, i + 1}, (float)(1 / (segment * segment * segment))});
    }
    // Its own parts are as far apart as they are along it, however it was laid.
    elastic->starts = memory_zeroed(elastic->count, sizeof *elastic->starts);
    for (size_t i = 0; i < elastic->count; i++)
        elastic->starts[i] = (Vec3){segment * (double)i, 0, 0};
    elastic_complete(elastic, &draft, vec3_all(0), setup->isa);
    elastic->prepare = prepare_rope;
    elastic->density = mass / volume;
    elastic->skin.clearance = params->radius;
    elastic->bearing = segment * sqrt(0.001 / (ELASTIC_GRAVITY * length));
    return rope;
}

static void *create_rope(const Setup *setup, Complaint *complaint) {
    const RopeParams *params = setup->values;
    const PinLayout layout = {
        setup->place->frame.after,
        .ends = {setup->watch(setup, params->from.node, false), setup->watch(setup, params->to.node, false)}};
    const Vec3 from =
        layout.ends[0] ? layout.ends[0]->frame.after.origin : affine_point(&layout.frame, params->from.point);
    const Vec3 to =
        layout.ends[1] ? layout.ends[1]->frame.after.origin : affine_point(&layout.frame, params->to.point);
    const double span = vec3_distance(from, to), length = scalar_or(params->length, span);
    const int segments = params->segments > 0
                             ? params->segments
                             : (int)scalar_clamp(round(length / (4 * params->radius)), 10, 200);
    if (length < 1e-4) {
        param_format_complaint(complaint, "to",
                               "the two ends are at one place; move one, or give a \"length\"");
        return NULL;
    }
    if (length < 0.99 * span || (segments == 1 && length > 1.01 * span)) {
        param_format_complaint(complaint, "length", "the ends start %g m apart; %s", span,
                               length < span
                                   ? "make it at least that, and shorten it later with keys if need be"
                                   : "one segment cannot be slack, so add more");
        return NULL;
    }
    Rope *rope = string_rope(setup, from, to, segments == 1 ? span : scalar_max(length, span), segments);
    if (pins_create(&rope->elastic, &layout, setup, complaint))
        return rope;
    destroy_rope(rope);
    return NULL;
}

static void draw_rope(const void *simulator, const Moment *moment, Geometry *geometry) {
    const Elastic *elastic = simulator;
    const size_t count = (elastic->count - 1) * DRAWN_PER_SEGMENT + 1;
    Vec3 *points = memory_zeroed(count, sizeof *points);
    spline_sample(elastic, 0, elastic->count, moment->share, points, count);
    spline_allocate(geometry, 1, count);
    geometry->radius = ((const RopeParams *)moment->values)->radius;
    for (size_t i = 0; i < count; i++) {
        geometry->mesh.positions[i] = vec3_to_float(points[i]);
        geometry->mesh.uvs[i] = (Float2){(float)i / (float)(count - 1), 0.5F};
    }
    free(points);
}

// One that is held at a single point will swing below it.
static Bounds rope_extent(const void *simulator) {
    const Rope *rope = simulator;
    const Elastic *elastic = &rope->elastic;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < elastic->count; i++)
        bounds = bounds_include(bounds, elastic->positions[i]);
    if (elastic->holds.count != 1)
        return bounds;
    const Vec3 pin = elastic->positions[elastic->holds.items[0].point];
    bounds = bounds_union(
        bounds, (Bounds){vec3_sub(vec3_scale(pin, 2), bounds.max), vec3_sub(vec3_scale(pin, 2), bounds.min)});
    bounds.min.y = pin.y - rope->length;
    bounds.max.y = scalar_max(elastic->positions[0].y, elastic->positions[elastic->count - 1].y);
    return bounds;
}

const SimulatorType SIMULATOR_ROPE = {.params = {"rope",
                                                 "A rope, cable or chain that hangs, swings, drags and pulls",
                                                 PARAM_TABLE(RopeParams, ROPE_PARAMS)},
                                      .create = create_rope,
                                      .destroy = destroy_rope,
                                      .archive = elastic_archive,
                                      .read = elastic_read,
                                      .draw = draw_rope,
                                      .extent = rope_extent,
                                      ELASTIC_FUNCTIONS};

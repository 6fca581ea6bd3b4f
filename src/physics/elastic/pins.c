#include "physics/elastic/pins.h"

#include "geom/shape.h"
#include "physics/elastic/burial.h"

#include <stdio.h>

typedef struct Pin {
    int at, point;
    Vec3 near;
    double radius;
    NodeRef inside, parent;
    Vec3 move;
    double release;
} Pin;

// clang-format off
enum { AT_START, AT_END, AT_BORDER, AT_CORNERS, AT_LEFT, AT_RIGHT, AT_BOTTOM, AT_TOP, AT_BACK, AT_FRONT,
       AT_BOTTOM_LEFT, AT_BOTTOM_RIGHT, AT_TOP_LEFT, AT_TOP_RIGHT };
// clang-format on

static const Param PIN_PARAMS[] = {
    {PARAM(Pin, at, ENUM, NULL, "An end of a rope, or a part of a cloth or soft body before it is turned"),
     CHOICES("start", "end", "border", "corners", "left", "right", "bottom", "top", "back", "front",
             "bottom_left", "bottom_right", "top_left", "top_right")},
    {PARAM(Pin, point, INT, NULL, "One of the points that inspect lists, from 0"), RANGE(0, 1e9)},
    {PARAM(Pin, near, VEC3, NULL, "Holds the point that starts nearest to this, in the world"),
     .flags = PARAM_FIXED, .unit = "m"},
    {PARAM(Pin, radius, NUMBER, NULL, "With near: holds all points within this distance too"), NOT_NEGATIVE,
     .flags = PARAM_FIXED, .unit = "m"},
    {PARAM(Pin, inside, NODE, NULL, "Holds the points that start inside this object"),
     .family = &OBJECT_FAMILY},
    {PARAM(Pin, parent, NODE, NULL,
           "The object or joint that carries the points; a rigid body feels their pull")},
    {PARAM(Pin, move, VEC3, "[0, 0, 0]", "The points move as far as this changes with time, in the world"),
     .unit = "m"},
    {PARAM(Pin, release, NUMBER, NULL, "When it lets go; by default never"), .flags = PARAM_FIXED,
     .unit = "s"},
};

static bool check_pin(const void *values, Complaint *complaint) {
    const Pin *pin = values;
    if ((pin->at >= 0) + (pin->point >= 0) + !isnan(pin->near.x) + (pin->inside.name != NULL) != 1)
        return param_complain(complaint, "",
                              "say what it holds with one of \"at\", \"point\", \"near\" and \"inside\"");
    if (!isnan(pin->radius) && isnan(pin->near.x))
        return param_complain(complaint, "radius", "this goes with \"near\"; add that, or remove this");
    return true;
}

const ParamType PIN_TYPE = {"pin", "Holds points of a rope, cloth or soft body", PARAM_TABLE(Pin, PIN_PARAMS),
                            .check = check_pin};

typedef struct Chooser {
    const Elastic *elastic;
    Vec3 *locals; // in the layout's axes
    Bounds bounds;
    double tolerance;
    bool flat;    // in Y, so that its top is towards -Z, as an image's is
    bool *chosen; // of each point with mass
} Chooser;

static Vec3 in_axes(const Affine *frame, Vec3 point) {
    return (Vec3){vec3_dot(vec3_normalize(frame->x), point), vec3_dot(vec3_normalize(frame->y), point),
                  vec3_dot(vec3_normalize(frame->z), point)};
}

// How far a point is from a side, from AT_LEFT to AT_FRONT.
static double depth_from(const Chooser *chooser, size_t point, int side) {
    if (chooser->flat && (side == AT_TOP || side == AT_BOTTOM))
        side = side == AT_TOP ? AT_BACK : AT_FRONT;
    const int axis = (side - AT_LEFT) / 2;
    const Vec3 limit = (side - AT_LEFT) % 2 ? chooser->bounds.max : chooser->bounds.min;
    return fabs(vec3_axis(vec3_sub(chooser->locals[point], limit), axis));
}

// The points that are nearest to both sides.
static void choose_between(Chooser *chooser, int one, int another) {
    double least = INFINITY;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < chooser->elastic->count; i++) {
            const double depth = depth_from(chooser, i, one) + depth_from(chooser, i, another);
            least = scalar_min(least, depth);
            chooser->chosen[i] |= round == 1 && depth <= least + chooser->tolerance;
        }
    }
}

// The ends of the edges that have one triangle.
static void choose_border(Chooser *chooser) {
    Skin copy = {.triangles.items = chooser->elastic->skin.triangles.items,
                 .triangles.count =
                     chooser->elastic->skin.solid ? 0 : chooser->elastic->skin.triangles.count};
    Wings *wings = skin_add_edges(&copy);
    for (size_t i = 0; i < copy.edges.count; i++)
        if (wings[i].tips[1] == NO_TIP)
            chooser->chosen[wings[i].ends[0]] = chooser->chosen[wings[i].ends[1]] = true;
    free(wings);
    free(copy.edges.items);
}

static bool choose_part(Chooser *chooser, int at, Complaint *complaint) {
    const bool strand = chooser->elastic->skin.triangles.count == 0;
    if (strand != (at <= AT_END))
        return param_complain(complaint, "",
                              strand
                                  ? "a rope has no such part; use \"start\" or \"end\""
                                  : "only a rope has such a part; use a side or a corner, such as \"left\"");
    if (strand)
        chooser->chosen[at == AT_START ? 0 : chooser->elastic->count - 1] = true;
    else if (at == AT_BORDER)
        choose_border(chooser);
    else if (at >= AT_LEFT && at <= AT_FRONT)
        choose_between(chooser, at, at);
    for (int corner = 0; corner < 4; corner++)
        if (at == AT_CORNERS || at == AT_BOTTOM_LEFT + corner)
            choose_between(chooser, corner % 2 ? AT_RIGHT : AT_LEFT, corner / 2 ? AT_TOP : AT_BOTTOM);
    return true;
}

static void choose_near(Chooser *chooser, Vec3 center, double radius) {
    size_t nearest = 0;
    const Vec3 *positions = chooser->elastic->positions;
    for (size_t i = 0; i < chooser->elastic->count; i++) {
        const double distance = vec3_distance(positions[i], center);
        chooser->chosen[i] = distance <= radius;
        nearest = distance < vec3_distance(positions[nearest], center) ? i : nearest;
    }
    chooser->chosen[nearest] = true;
}

static bool choose(Chooser *chooser, const Pin *pin, const PinLayout *layout, const Setup *setup,
                   Complaint *complaint) {
    const Elastic *elastic = chooser->elastic;
    if (pin->at >= 0)
        return choose_part(chooser, pin->at, complaint);
    if (pin->point >= 0) {
        const size_t listed =
            layout->numbering ? layout->listed : elastic_total(elastic) - elastic->skin.first;
        if ((size_t)pin->point >= listed)
            return param_complain(complaint, "", "there is no point %d; they run from 0 to %zu", pin->point,
                                  listed - 1);
        const size_t point =
            layout->numbering ? layout->numbering[pin->point] : elastic->skin.first + pin->point;
        if (point < elastic->count)
            chooser->chosen[point] = true;
        else
            choose_near(chooser, elastic->positions[point], 0);
    } else if (pin->inside.name) {
        const Prop *region = setup->watch(setup, pin->inside, true);
        for (size_t i = 0; i < elastic->count; i++)
            chooser->chosen[i] = prop_contains(region, elastic->positions[i], 1);
    } else {
        choose_near(chooser, pin->near, pin->radius);
    }
    return true;
}

static bool add_hold(Elastic *elastic, size_t point, const Prop *parent, int pin, Vec3 move,
                     Complaint *complaint) {
    Affine local_from_world;
    if (!affine_invert(&parent->frame.after, &local_from_world))
        return param_complain(complaint, "",
                              "what carries it is scaled to nothing at the start; give that a size");
    const Vec3 local = affine_point(&local_from_world, elastic->positions[point]);
    ARRAY_PUSH(elastic->holds, (Hold){(uint32_t)point, pin, parent, local, move});
    return true;
}

static const Prop *tied_end(const Elastic *elastic, const PinLayout *layout, size_t point) {
    return point == 0 ? layout->ends[0] : point == elastic->count - 1 ? layout->ends[1] : NULL;
}

static bool add_pin(Elastic *elastic, Chooser *chooser, int number, const PinLayout *layout,
                    const Setup *setup, Complaint *complaint) {
    const Pin *pin = (const Pin *)((const LooseParams *)setup->values)->pins.items + number;
    const size_t before = elastic->holds.count;
    if (!choose(chooser, pin, layout, setup, complaint))
        return false;
    const Prop *parent = setup->watch(setup, pin->parent, false);
    for (size_t i = 0; i < elastic->count; i++) {
        const Prop *carrier = parent ? parent : tied_end(elastic, layout, i);
        if (chooser->chosen[i] &&
            !add_hold(elastic, i, carrier ? carrier : setup->place, number, pin->move, complaint))
            return false;
        chooser->chosen[i] = false;
    }
    return elastic->holds.count > before ||
           param_complain(complaint, "", "this pin holds no point; choose another part, or use \"near\"");
}

static void excuse_buried(Elastic *elastic, const Setup *setup) {
    const Pin *pins = ((const LooseParams *)setup->values)->pins.items;
    double *held_until = memory_zeroed(elastic_total(elastic), sizeof *held_until);
    for (size_t i = 0; i < elastic_total(elastic); i++)
        held_until[i] = -INFINITY;
    for (size_t i = 0; i < elastic->holds.count; i++) {
        const Hold *hold = &elastic->holds.items[i];
        const double release = hold->pin < 0 ? NAN : pins[hold->pin].release;
        held_until[hold->point] = scalar_max(held_until[hold->point], scalar_or(release, INFINITY));
    }
    burial_start(elastic, held_until, setup);
    free(held_until);
}

static void launch(Elastic *elastic, const LooseParams *params) {
    Vec3 center = {0};
    for (size_t i = 0; i < elastic->count; i++)
        center = vec3_add_scaled(center, elastic->positions[i], elastic->masses[i] / elastic->mass);
    const Vec3 spin = vec3_scale(params->angular_velocity, scalar_radians(1));
    for (size_t i = 0; i < elastic_total(elastic); i++)
        elastic->velocities[i] =
            quad_of(vec3_add(params->velocity, vec3_cross(spin, vec3_sub(elastic->positions[i], center))));
}

bool pins_create(Elastic *elastic, const PinLayout *layout, const Setup *setup, Complaint *complaint) {
    const LooseParams *params = setup->values;
    Chooser chooser = {elastic, memory_zeroed(elastic->count, sizeof(Vec3)), bounds_empty(),
                       .chosen = memory_zeroed(elastic->count, sizeof(bool))};
    for (size_t i = 0; i < elastic->count; i++) {
        chooser.locals[i] = in_axes(&layout->frame, elastic->positions[i]);
        chooser.bounds = bounds_include(chooser.bounds, chooser.locals[i]);
    }
    chooser.tolerance =
        scalar_min(0.1 * elastic->skin.spacing, 1e-3 * vec3_largest(bounds_size(chooser.bounds)));
    chooser.flat = bounds_size(chooser.bounds).y < chooser.tolerance;
    bool sound = true;
    for (size_t i = 0; i < params->pins.count && sound; i++) {
        sound = add_pin(elastic, &chooser, (int)i, layout, setup, complaint);
        if (!sound)
            snprintf(complaint->key, sizeof complaint->key, "pins[%zu]", i);
    }
    for (size_t i = 0; i < elastic->holds.count; i++)
        chooser.chosen[elastic->holds.items[i].point] = true;
    for (int end = 0; end < 2 && sound; end++) {
        const size_t point = end ? elastic->count - 1 : 0;
        if (layout->ends[end] && !chooser.chosen[point])
            sound = add_hold(elastic, point, layout->ends[end], -1, vec3_all(0), complaint);
    }
    if (sound)
        excuse_buried(elastic, setup);
    launch(elastic, params);
    free(chooser.locals);
    free(chooser.chosen);
    return sound;
}

void pins_hold(Elastic *elastic, const Tick *tick) {
    const Pin *pins = ((const LooseParams *)tick->values)->pins.items;
    burial_update(elastic, tick);
    for (size_t i = 0; i < elastic->holds.count; i++) {
        const Hold *hold = &elastic->holds.items[i];
        if (hold->pin >= 0 && tick->time + tick->step / 2 > pins[hold->pin].release)
            continue;
        const Passage *frame = &hold->parent->frame;
        const Vec3 move = hold->pin >= 0 ? vec3_sub(pins[hold->pin].move, hold->first_move) : vec3_all(0);
        const Vec3 target = vec3_add(affine_point(&frame->after, hold->local), move);
        if (frame->movable && frame->movable->inverse_mass > 0)
            ARRAY_PUSH(elastic->ties,
                       (Tie){hold->point, elastic->positions[hold->point], target, frame->movable});
        else
            elastic_drive(elastic, hold->point, target, tick->step);
    }
}

// Constraints that put a node on the surface of another.
#include "anim/constraint_type.h"

#define SURFACE(Struct)                                                                                      \
    {                                                                                                        \
        PARAM(Struct, surface, NODE, NULL, "The name of an object, whose children count too"),               \
            .flags = PARAM_REQUIRED | PARAM_POSED_FIRST | PARAM_WITH_PARTS                                   \
    }

typedef enum { RIDE_DROP, RIDE_NEAREST } RideMethod;

typedef struct Ride {
    NodeRef surface;
    int method;
    Vec3 direction;
    double reach, offset, align, footprint, weight;
} Ride;

static const Param RIDE_PARAMS[] = {
    SURFACE(Ride),
    {PARAM(Ride, method, ENUM, "\"drop\"",
           "Whether it moves straight on to the surface, or to the nearest point"),
     CHOICES("drop", "nearest")},
    {PARAM(Ride, direction, VEC3, NULL, "drop: the way that it falls; by default straight down"),
     .flags = PARAM_NONZERO},
    {PARAM(Ride, reach, NUMBER, NULL,
           "drop: how far above its own place it falls from, to pass under bridges; by default above all"),
     NOT_NEGATIVE, .unit = "m"},
    {PARAM(Ride, offset, NUMBER, "0", "The height of its origin over the surface"), .unit = "m"},
    {PARAM(Ride, align, NUMBER, "1", "How far its top turns to the surface's normal"), RANGE(0, 1)},
    {PARAM(Ride, footprint, NUMBER, "0", "The width over which bumps even out, such as a car's wheelbase"),
     NOT_NEGATIVE, .unit = "m"},
    WEIGHT_PARAM(Ride),
};

static bool check_ride(const void *values, Complaint *complaint) {
    const Ride *ride = values;
    return ride->method == RIDE_DROP || (isnan(ride->direction.x) && isnan(ride->reach)) ||
           param_complain(complaint, isnan(ride->reach) ? "direction" : "reach",
                          "is for the method \"drop\"; remove it, or \"method\"");
}

static bool touch(const Ride *ride, const Steered *node, struct Ground *ground, Vec3 from, Vec3 up,
                  GroundPoint *point) {
    if (ride->method == RIDE_NEAREST)
        return node->grounds->nearest(ground, from, point);
    return node->grounds->drop(ground, from, vec3_scale(up, -1), scalar_or(ride->reach, INFINITY), point);
}

// As on four wheels. Where one is off the edge, the point in the middle stands.
static void even_out(const Ride *ride, const Steered *node, struct Ground *ground, Vec3 up, Vec3 forward,
                     GroundPoint *point) {
    const Vec3 axis = ride->method == RIDE_DROP ? up : point->normal, side = vec3_cross(axis, forward);
    const Vec3 left = vec3_length(side) > 1e-9 ? vec3_normalize(side) : vec3_perpendicular(axis);
    const Vec3 arms[] = {vec3_cross(left, axis), left};
    const Vec3 middle = ride->method == RIDE_DROP ? node->world_from_node.origin : point->position;
    GroundPoint wheels[4];
    Vec3 sum = vec3_all(0);
    for (int i = 0; i < 4; i++) {
        if (!touch(ride, node, ground,
                   vec3_add_scaled(middle, arms[i / 2], ride->footprint * (i % 2 ? -0.5 : 0.5)), up,
                   &wheels[i]))
            return;
        sum = vec3_add(sum, wheels[i].position);
    }
    const Vec3 normal = vec3_cross(vec3_sub(wheels[0].position, wheels[1].position),
                                   vec3_sub(wheels[2].position, wheels[3].position));
    if (vec3_length(normal) > 0)
        *point = (GroundPoint){vec3_scale(sum, 0.25), vec3_normalize(normal)};
}

// Past the surface's edge, it stays where it was.
static bool ride(const void *values, Steered *node, Complaint *complaint) {
    const Ride *own = values;
    struct Ground *ground = node->grounds->open(node->context, node->links[own->surface.slot], complaint);
    if (!ground)
        return false;
    Affine *place = &node->world_from_node;
    const Vec3 forward = vec3_normalize(affine_vector(place, node->forward));
    const Vec3 up = vec3_normalize(own->method == RIDE_NEAREST ? affine_vector(place, node->up)
                                   : isnan(own->direction.x)   ? (Vec3){0, 1, 0}
                                                               : vec3_scale(own->direction, -1));
    GroundPoint point;
    if (!touch(own, node, ground, place->origin, up, &point))
        return true;
    if (own->footprint > 0)
        even_out(own, node, ground, up, forward, &point);

    // Seen from above, what is dropped keeps its heading on any slope.
    const Vec3 heading = own->method == RIDE_NEAREST
                             ? forward
                             : vec3_add_scaled(vec3_scale(forward, vec3_dot(up, point.normal)), up,
                                               -vec3_dot(forward, point.normal));
    const Quat tilt = quat_between(up, point.normal);
    const Quat turn = quat_multiply(steered_twist(point.normal, quat_rotate(tilt, forward), heading), tilt);
    const Vec3 lift =
        own->method == RIDE_NEAREST ? point.normal : vec3_normalize(vec3_lerp(up, point.normal, own->align));
    place->origin = vec3_lerp(place->origin, vec3_add_scaled(point.position, lift, own->offset), own->weight);
    steered_turn(node, quat_slerp(quat_identity(), turn, own->align * own->weight));
    return true;
}

typedef struct Scatter {
    NodeRef surface;
    Sowing sowing;
    double align, spin;
} Scatter;

#define SOWING(field, kind_, initial_, help_)                                                                \
    .name = #field, .kind = PARAM_##kind_, .offset = offsetof(Scatter, sowing.field), .initial = (initial_), \
    .help = (help_)

static const Param SCATTER_PARAMS[] = {
    SURFACE(Scatter),
    {PARAM(Scatter, align, NUMBER, "1", "How far its top turns to the surface's normal; 0 for trees"),
     RANGE(0, 1)},
    {PARAM(Scatter, spin, NUMBER, "360", "The range of its random turn about its top"), RANGE(0, 360),
     .unit = "degrees"},
    {SOWING(spacing, NUMBER, "0", "The least distance between two copies"), NOT_NEGATIVE,
     .flags = PARAM_FIXED, .unit = "m"},
    {SOWING(slopes, VEC2, "[0, 180]", "The least and the most that the surface may slope where one stands"),
     RANGE(0, 180), .flags = PARAM_FIXED, .unit = "degrees"},
    {SOWING(heights, VEC2, NULL, "The lowest and the highest that one may stand in the world"),
     .flags = PARAM_FIXED, .unit = "m"},
    {SOWING(seed, INT, "0", "Picks other places"), RANGE(0, 1e9)},
};

static bool check_scatter(const void *values, Complaint *complaint) {
    const Sowing *sowing = &((const Scatter *)values)->sowing;
    const bool slopes = sowing->slopes.x > sowing->slopes.y;
    return !(slopes || sowing->heights.x > sowing->heights.y) ||
           param_complain(complaint, slopes ? "slopes" : "heights", "is a range; put the lower end first");
}

// Its own position becomes an offset from its place, which turns with it.
static bool scatter(const void *values, Steered *node, Complaint *complaint) {
    const Scatter *own = values;
    const int surface = node->links[own->surface.slot];
    struct Ground *ground = node->grounds->open(node->context, surface, complaint);
    GroundPoint point;
    double dice;
    if (!ground ||
        !node->grounds->site(ground, &own->sowing, node->identity, node->copy, &point, &dice, complaint))
        return false;
    const Quat base = quat_from_affine(&node->transforms[surface]);
    const Vec3 up = {0, 1, 0};
    const Quat tilt = quat_multiply(base, quat_between(up, quat_rotate(quat_conjugate(base), point.normal)));
    const Quat upright = quat_multiply(quat_between(quat_rotate(base, up), up), base);
    const Quat spin = quat_from_axis_angle(up, scalar_radians(own->spin) * (dice - 0.5));
    const Quat turn = quat_multiply(quat_multiply(quat_slerp(upright, tilt, own->align), spin),
                                    quat_conjugate(quat_from_affine(&node->world_from_parent)));
    const Vec3 offset = vec3_sub(node->world_from_node.origin, node->world_from_parent.origin);
    node->world_from_node.origin = vec3_add(point.position, quat_rotate(turn, offset));
    steered_turn(node, turn);
    return true;
}

const ConstraintType CONSTRAINT_RIDE = {{"ride", "Sets it on a surface, with its top along the normal",
                                         PARAM_TABLE(Ride, RIDE_PARAMS), .check = check_ride},
                                        ride,
                                        .needs_ground = true};
const ConstraintType CONSTRAINT_SCATTER = {
    {"scatter", "Sets each copy of a repeat at a random place on a surface, evenly by area",
     PARAM_TABLE(Scatter, SCATTER_PARAMS), .check = check_scatter},
    scatter,
    .needs_ground = true};

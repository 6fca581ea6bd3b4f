#include "value/journey.h"

#include "math/curve_types.h"
#include "value/ease.h"
#include "value/keys.h"

#include <string.h>

static const Param JOURNEY_PARAMS[] = {
    {PARAM(JourneyValues, path, VARIANT, NULL, "The curve to travel along"), .family = &CURVE_FAMILY,
     .flags = PARAM_REQUIRED},
    {PARAM(JourneyValues, start, NUMBER, NULL, "When it sets out; by default 0"), .flags = PARAM_FIXED,
     .unit = "s"},
    {PARAM(JourneyValues, end, NUMBER, NULL,
           "When it arrives; by default the timeline's duration after the start, or 1 s"),
     .flags = PARAM_FIXED, .unit = "s"},
    {PARAM(JourneyValues, speed, NUMBER, NULL, "In place of end: its mean speed"), NOT_NEGATIVE,
     .flags = PARAM_FIXED | PARAM_ABOVE_MIN, .unit = "m/s"},
    {PARAM(JourneyValues, ease, VARIANT, NULL, "How it speeds up and slows down from start to end"),
     .family = &EASE_FAMILY, .flags = PARAM_FIXED},
    {PARAM(JourneyValues, loop, ENUM, "\"none\"", "What happens before the start and after the end"),
     CHOICES("none", "repeat", "ping_pong"), .flags = PARAM_SWITCH},
    {PARAM(JourneyValues, progress, NUMBER, NULL,
           "In place of start and end: the share of the length that is covered, as keys or an expression")},
    {PARAM(JourneyValues, distance, NUMBER, NULL, "The same as a length"), .unit = "m"},
    {PARAM(JourneyValues, orient, ENUM, "\"none\"",
           "Turns it along the path: kept upright, or free to loop the loop with the least twist"),
     CHOICES("none", "upright", "free"), .flags = PARAM_SWITCH},
    {PARAM(JourneyValues, up, VEC3, NULL,
           "Where its top points, or does at first if it is free; by default +Y"),
     .flags = PARAM_FIXED | PARAM_NONZERO},
    {PARAM(JourneyValues, bank, NUMBER, NULL,
           "Leans it into bends: 1 is as an aircraft at that speed would, and less than 0 leans out")},
    {PARAM(JourneyValues, roll, NUMBER, NULL, "A further turn about the path, to its right"),
     .unit = "degrees"},
    {PARAM(JourneyValues, smoothing, NUMBER, NULL, "The length of path over which it turns through a corner"),
     NOT_NEGATIVE, .unit = "m"},
};

static bool check_journey(const void *values, Complaint *complaint) {
    const JourneyValues *j = values;
    const char *direct = !isnan(j->progress) ? "progress" : !isnan(j->distance) ? "distance" : NULL;
    const char *timed = !isnan(j->start)   ? "start"
                        : !isnan(j->end)   ? "end"
                        : !isnan(j->speed) ? "speed"
                        : j->ease.type     ? "ease"
                                           : NULL;
    if (direct && (timed || (!isnan(j->progress) && !isnan(j->distance))))
        return param_complain(complaint, timed ? timed : "distance",
                              "sets the pace, and so does \"%s\"; remove one", direct);
    if (!isnan(j->end) && !isnan(j->speed))
        return param_complain(complaint, "speed", "sets when it arrives, and so does \"end\"; remove one");
    if (j->end <= scalar_or(j->start, 0))
        return param_complain(complaint, "end", "is %g s, but must come after the start", j->end);
    const char *turning = !isnan(j->bank)        ? "bank"
                          : !isnan(j->roll)      ? "roll"
                          : !isnan(j->smoothing) ? "smoothing"
                          : !isnan(j->up.x)      ? "up"
                                                 : NULL;
    if (turning && j->orient == ORIENT_NONE)
        return param_complain(complaint, turning, "acts on what turns along its path; add \"orient\": true");
    return true;
}

const ParamType JOURNEY_TYPE = {"path", "Stands for a position that travels along a curve by arc length",
                                PARAM_TABLE(JourneyValues, JOURNEY_PARAMS), .check = check_journey};

enum { STATIONS_PER_SPAN = 32, MOST_STATIONS = 65536 };

struct Road {
    Curve curve;
    Ruler ruler;
    // At even distances: the rotation that carries a frame there from the start with the least twist.
    Quat *carries;
    size_t station_count;
    double shortfall; // in radians: the turn about a closed road that takes its last frame to its first
};

static double on_road(const Road *road, double distance) {
    const double length = road->ruler.length;
    return road->curve.closed && length > 0 ? distance - floor(distance / length) * length
                                            : scalar_clamp(distance, 0, length);
}

static CurvePoint road_at(const Road *road, double distance) {
    return curve_at(&road->curve, ruler_parameter(&road->ruler, on_road(road, distance)));
}

// Of the chord that spans `width`, which also serves where the curve's derivative vanishes.
static Vec3 road_tangent(const Road *road, double distance, double width) {
    const double length = road->ruler.length;
    const Vec3 derivative = road_at(road, distance).derivative;
    if (!(width > 0) && vec3_length(derivative) > 1e-6 * length)
        return vec3_normalize(derivative);
    const double reach = scalar_clamp(width / 2, 1e-6 * length, length / 4), here = on_road(road, distance);
    const Vec3 chord = vec3_sub(road_at(road, here + reach).position, road_at(road, here - reach).position);
    return vec3_length(chord) > 0 ? vec3_normalize(chord) : (Vec3){0, 0, 1};
}

// Without its stations, which only turning needs.
static Road *road_measure(Variant curve, Complaint *complaint) {
    Road *road = memory_zeroed(1, sizeof *road);
    if (!curve_build(curve, &road->curve, complaint)) {
        free(road);
        return NULL;
    }
    road->ruler = ruler_create(&road->curve);
    return road;
}

Road *road_create(Variant curve, Complaint *complaint) {
    Road *road = road_measure(curve, complaint);
    if (!road)
        return NULL;
    const size_t steps =
        (size_t)scalar_min((double)road->curve.span_count * STATIONS_PER_SPAN, MOST_STATIONS);
    road->station_count = steps + 1;
    road->carries = memory_zeroed(steps + 1, sizeof(Quat));
    road->carries[0] = quat_identity();
    const Vec3 first = road_tangent(road, 0, 0);
    for (size_t i = 1; i <= steps; i++) {
        const Vec3 tangent = road_tangent(road, road->ruler.length * (double)i / (double)steps, 0);
        const Quat before = road->carries[i - 1];
        road->carries[i] =
            quat_normalize(quat_multiply(quat_between(quat_rotate(before, first), tangent), before));
    }
    road->shortfall = road->curve.closed ? -vec3_dot(quat_to_turn(road->carries[steps]), first) : 0;
    return road;
}

void road_free(void *road) {
    Road *own = road;
    ruler_free(&own->ruler);
    curve_free(&own->curve);
    free(own->carries);
    free(own);
}

double road_length(const Road *road) {
    return road->ruler.length;
}

// A journey as it stands at one time.
typedef struct Moment {
    Journey journey;
    const JourneyValues *values;
    Road *own_road; // if the curve changes with time
    Arena scratch;
} Moment;

static Moment moment_open(const Journey *journey, double time, bool with_stations) {
    Moment moment = {*journey};
    moment.values = animated_at(&journey->values, time, &moment.scratch);
    Complaint unheard; // the scene's checks report a curve that goes wrong
    if (moment.values->path.values != ((const JourneyValues *)journey->values.values)->path.values)
        moment.own_road = (with_stations ? road_create : road_measure)(moment.values->path, &unheard);
    if (moment.own_road)
        moment.journey.road = moment.own_road;
    return moment;
}

static void moment_close(Moment *moment) {
    if (moment->own_road)
        road_free(moment->own_road);
    arena_free(&moment->scratch);
}

// Goes on growing from lap to lap, so that its rate of change is the speed.
static double covered(const Journey *journey, const JourneyValues *values, double time) {
    const double length = journey->road->ruler.length;
    if (!isnan(values->distance) || !isnan(values->progress)) {
        double distance = scalar_or(values->distance, values->progress * length);
        if (values->loop == LOOP_PING_PONG)
            loop_fold(LOOP_PING_PONG, 0, length, &distance);
        return distance;
    }
    const double laps = loop_fold((Loop)values->loop, journey->start, journey->end, &time);
    const double share = time >= journey->end ? 1 : (time - journey->start) / (journey->end - journey->start);
    return length * (ease_at(values->ease, scalar_max(share, 0)) + (values->loop == LOOP_REPEAT ? laps : 0));
}

static double within_lap(const Journey *journey, const JourneyValues *values, double distance) {
    if (values->loop == LOOP_REPEAT)
        loop_fold(LOOP_REPEAT, 0, journey->road->ruler.length, &distance);
    return distance;
}

void journey_sample(const void *journey, double time, double *result) {
    Moment now = moment_open(journey, time, false);
    const Journey *own = &now.journey;
    const JourneyValues *values = now.values;
    const double distance = within_lap(own, values, covered(own, values, time));
    const double beyond = own->road->curve.closed ? 0 : distance - on_road(own->road, distance);
    Vec3 position = road_at(own->road, distance).position;
    if (beyond != 0 && values->ease.type) // it overshoots
        position = vec3_add_scaled(position, road_tangent(own->road, distance, 0), beyond);
    memcpy(result, &position, sizeof position);
    moment_close(&now);
}

const Journey *journey_orienting(const Animated *animated, size_t offset) {
    for (size_t i = 0; i < animated->track_count; i++) {
        const Journey *journey = animated->tracks[i].source;
        if (animated->tracks[i].offset == offset && animated->tracks[i].sample == journey_sample)
            return ((const JourneyValues *)journey->values.values)->orient == ORIENT_NONE ? NULL : journey;
    }
    return NULL;
}

// Across the tangent, on a frame that starts as near to upright as it can and then twists as little as it
// can.
static Vec3 carried_side(const Road *road, double distance, Vec3 tangent, Vec3 up) {
    const Vec3 first = road_tangent(road, 0, 0), side = vec3_cross(up, first);
    const double share = road->ruler.length > 0 ? on_road(road, distance) / road->ruler.length : 0;
    const Quat near = road->carries[(size_t)(share * (double)(road->station_count - 1))];
    const Quat carry = quat_multiply(quat_between(quat_rotate(near, first), tangent), near);
    return quat_rotate(quat_multiply(carry, quat_from_axis_angle(first, road->shortfall * share)),
                       vec3_length(side) > 1e-6 ? vec3_normalize(side) : vec3_perpendicular(first));
}

// Taken over a moment, since the curvature of most splines jumps at their points.
static Vec3 sideways_acceleration(const Journey *journey, double time, double distance, double smoothing) {
    const double moment = 0.2;
    Arena scratch = {0};
    const double before =
        covered(journey, animated_at(&journey->values, time - moment, &scratch), time - moment);
    const double after =
        covered(journey, animated_at(&journey->values, time + moment, &scratch), time + moment);
    arena_free(&scratch);
    const double reach = scalar_min(fabs(after - before) / 2, journey->road->ruler.length / 8);
    const double speed = (after - before) / (2 * moment), width = scalar_max(smoothing, reach);
    const Vec3 turn = vec3_sub(road_tangent(journey->road, distance + reach / 2, width),
                               road_tangent(journey->road, distance - reach / 2, width));
    return reach > 0 ? vec3_scale(turn, speed * speed / reach) : vec3_all(0);
}

Affine journey_frame(const Journey *journey, double time) {
    const double gravity = 9.81;
    Moment now = moment_open(journey, time, true);
    const JourneyValues *values = now.values;
    journey = &now.journey;
    const double distance = within_lap(journey, values, covered(journey, values, time));
    const Vec3 tangent = road_tangent(journey->road, distance, values->smoothing);
    const Vec3 up = isnan(values->up.x) ? (Vec3){0, 1, 0} : vec3_normalize(values->up);
    Vec3 left = vec3_cross(up, tangent);
    left = values->orient == ORIENT_UPRIGHT && vec3_length(left) > 1e-6
               ? vec3_normalize(left)
               : carried_side(journey->road, distance, tangent, up);
    double roll = scalar_radians(scalar_or(values->roll, 0));
    if (!isnan(values->bank))
        roll -= scalar_atan2(
            values->bank * vec3_dot(sideways_acceleration(journey, time, distance, values->smoothing), left),
            gravity);
    moment_close(&now);
    left = quat_rotate(quat_from_axis_angle(tangent, roll), left);
    return (Affine){left, vec3_cross(tangent, left), tangent, {0, 0, 0}};
}

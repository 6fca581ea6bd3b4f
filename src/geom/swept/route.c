#include "geom/swept/route.h"

#define SHARPEST_COSINE (-0.996) // 175 degrees, where a mitre is 23 times as long as the profile is wide

static void add_stop(const RouteRequest *request, const Stop *stop, Route *route) {
    const Curve *curve = request->ruler->curve;
    const double t = ruler_parameter(request->ruler, stop->share * request->ruler->length);
    const CurvePoint point = curve_at(curve, t);
    Vec3 tangent = vec3_normalize(point.derivative);
    if (vec3_length(tangent) == 0)
        tangent = route->stations.items[route->stations.count - 1].sample.after;
    ARRAY_PUSH(route->stations,
               (Station){{point.position, tangent, tangent, t}, stop->share, .crease = stop->crease});
}

static void merge_stops(const RouteRequest *request, const CurveSamples *samples, Route *route) {
    const double near = 1e-7;
    size_t next = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const CurveSample *sample = &samples->items[i];
        Station station = {*sample, ruler_distance(request->ruler, sample->t) / request->ruler->length,
                           .crease = sample_is_corner(sample)};
        station.share = i == 0 ? 0 : i + 1 == samples->count ? 1 : station.share;
        for (; next < request->stop_count && request->stops[next].share < station.share + near; next++) {
            if (request->stops[next].share > station.share - near)
                station.crease |= request->stops[next].crease;
            else
                add_stop(request, &request->stops[next], route);
        }
        ARRAY_PUSH(route->stations, station);
    }
}

static Vec3 reflect(Vec3 a, Vec3 normal) {
    const double square = vec3_dot(normal, normal);
    return square > 0 ? vec3_add_scaled(a, normal, -2 * vec3_dot(a, normal) / square) : a;
}

static Frame frame_of(Vec3 x, Vec3 z) {
    Vec3 y = vec3_cross(z, x);
    y = vec3_length(y) > 1e-9 ? vec3_normalize(y) : vec3_perpendicular(z);
    return (Frame){vec3_cross(y, z), y, z};
}

static Vec3 within(const Frame *frame, Vec3 a, double factor) {
    return (Vec3){vec3_dot(a, frame->x) * factor, vec3_dot(a, frame->y) * factor, 0};
}

// A path that starts straight up has its profile's top toward -Z, as an extrusion does.
static Frame first_frame(Vec3 up, Vec3 tangent) {
    Vec3 x = vec3_cross(vec3_normalize(up), tangent);
    if (vec3_length(x) < 1e-6)
        x = vec3_cross((Vec3){0, 0, -1}, tangent);
    return frame_of(vec3_normalize(x), tangent);
}

// Two reflections carry the frame from one station to the next (Wang and others, "Computation of rotation
// minimizing frames", 2008). At a corner, one in the mitre's plane does.
static void carry_frames(Route *route, Vec3 up) {
    Station *stations = route->stations.items;
    stations->before = stations->after = first_frame(up, stations->sample.after);
    for (size_t i = 1; i < route->stations.count; i++) {
        Station *last = &stations[i - 1], *station = &stations[i];
        const CurveSample *sample = &station->sample;
        const Vec3 chord = vec3_sub(sample->position, last->sample.position);
        const Vec3 gap = vec3_sub(sample->before, reflect(last->after.z, chord));
        station->before = frame_of(reflect(reflect(last->after.x, chord), gap), sample->before);
        station->after =
            frame_of(reflect(station->before.x, vec3_add(sample->before, sample->after)), sample->after);
        const Vec3 turn = vec3_sub(sample->before, last->after.z);
        const double per_length = 1 / scalar_max(vec3_length(chord), 1e-30);
        last->after.bend = within(&last->after, turn, per_length);
        station->before.bend = within(&station->before, turn, per_length);
    }
}

// Leans the cross-sections near a corner toward its mitre, so that they do not pass through it.
static void spread_mitre(const RouteRequest *request, Route *route, size_t corner, ptrdiff_t way) {
    Station *stations = route->stations.items, *origin = &stations[corner];
    Frame *frame = way > 0 ? &origin->after : &origin->before;
    const Vec3 normal = vec3_add(origin->sample.before, origin->sample.after);
    frame->shear = within(frame, normal, -1 / vec3_dot(frame->z, normal));
    const Station *limit = way > 0 ? &stations[route->stations.count - 1] : stations, *end = origin + way;
    while (end != limit && !sample_is_corner(&end->sample))
        end += way;
    const double range = scalar_min(fabs(end->share - origin->share),
                                    3 * request->reach * vec3_length(frame->shear) / request->ruler->length);
    for (Station *station = origin + way; station != end; station += way) {
        const double share = scalar_max(1 - fabs(station->share - origin->share) / range, 0);
        station->before.shear = station->after.shear =
            vec3_add_scaled(station->after.shear, frame->shear, share);
    }
}

static bool check_corners(const CurveSamples *samples, Complaint *complaint) {
    for (size_t i = 0; i < samples->count; i++) {
        const CurveSample *sample = &samples->items[i];
        if (vec3_dot(sample->before, sample->after) < SHARPEST_COSINE)
            return param_complain(
                complaint, "path",
                "the path doubles back at [%.4g, %.4g, %.4g]; open that corner to 5 degrees or more",
                sample->position.x, sample->position.y, sample->position.z);
    }
    return true;
}

bool route_create(const RouteRequest *request, Route *route, Detail *detail, Complaint *complaint) {
    CurveSamples samples = {0};
    Flattening flattening = request->flattening;
    flattening.limit = ROUTE_MAX_STATIONS;
    bool sound = curve_flatten(request->ruler->curve, &flattening, &samples) ||
                 detail_exceed(detail, "steps along the path", ROUTE_MAX_STATIONS, complaint);
    if (sound && samples.count > 1) {
        CurveSample *first = samples.items, *last = first + samples.count - 1;
        if (request->closed) {
            sample_join(last, last->before, first->after);
            first->before = sample_is_corner(last) ? last->before : first->after;
        }
        sound = check_corners(&samples, complaint);
        if (sound)
            merge_stops(request, &samples, route);
    }
    free(samples.items);
    const size_t count = route->stations.count;
    if (!count)
        return sound;
    carry_frames(route, request->up);
    for (size_t i = 0; i < count; i++) {
        if (sample_is_corner(&route->stations.items[i].sample) && i > 0)
            spread_mitre(request, route, i, -1);
        if (sample_is_corner(&route->stations.items[i].sample) && i + 1 < count)
            spread_mitre(request, route, i, 1);
    }
    const Vec3 wanted = within(&route->stations.items[count - 1].after, route->stations.items->after.x, 1);
    route->shortfall = request->closed ? scalar_degrees(scalar_atan2(wanted.y, wanted.x)) : 0;
    return true;
}

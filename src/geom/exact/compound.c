#include "geom/exact/compound.h"

#include "geom/exact/clip.h"

#define FLUSH_SHARE 0x1p-22 // of a solid's reach: four roundings of a float
#define GRAZING_GAIN 0x1p11 // the most that a low angle may stretch that along a line
#define ORIGIN_SHARE 0x1p-46

enum { FIRST_HIT_ROOM = 8 };

static bool is_after(const Event *event, Mark mark) {
    return event->crossing.t > mark.t || (event->crossing.t == mark.t && event->source > mark.source);
}

static Mark mark_of(const Event *event) {
    return (Mark){event->crossing.t, event->source};
}

static void count_event(Depth *depth, const Event *event) {
    *(event->cutter ? &depth->cut : &depth->body) += event->crossing.entering ? 1 : -1;
}

void gathering_add(Gathering *gathering, const Event *event) {
    if (!is_after(event, gathering->from)) {
        count_event(&gathering->depth, event);
        return;
    }
    if (is_after(event, gathering->until))
        return;
    // A full list ends at `until`, so its last event is the one to lose.
    Event *events = gathering->events;
    size_t place = gathering->count < gathering->room ? gathering->count++ : gathering->count - 1;
    for (; place > 0 && is_after(&events[place - 1], mark_of(event)); place--)
        events[place] = events[place - 1];
    events[place] = *event;
    if (gathering->count == gathering->room)
        gathering->until = mark_of(&events[gathering->count - 1]);
}

void gathering_stop_at(Gathering *gathering, double t) {
    if (!(t < gathering->until.t))
        return;
    gathering->until = (Mark){t, UINT32_MAX};
    while (gathering->count && gathering->events[gathering->count - 1].crossing.t > t)
        gathering->count--;
}

static double finite_reach(double low, double high) {
    return scalar_max(isfinite(low) ? fabs(low) : 0, isfinite(high) ? fabs(high) : 0);
}

static Vec3 reach_of(Bounds bounds) {
    return (Vec3){finite_reach(bounds.min.x, bounds.max.x), finite_reach(bounds.min.y, bounds.max.y),
                  finite_reach(bounds.min.z, bounds.max.z)};
}

double solid_slack(const Solid *solid, const Line *line, const Crossing *crossing) {
    const Compound *compound = solid_compound(solid);
    if (compound && compound->slack)
        return compound->slack(compound, line, crossing);
    SurfacePoint point = {.color = {1, 1, 1}};
    solid->type->describe(solid->data, line, crossing, &point);
    Vec3 normal = vec3_normalize(point.normal);
    double across = FLUSH_SHARE * vec3_dot(vec3_abs(normal), reach_of(solid->bounds)) + solid->precision +
                    ORIGIN_SHARE * vec3_largest(vec3_abs(line->origin));
    return across / scalar_max(fabs(vec3_dot(normal, line->direction)), 1e-200);
}

double solid_margin(const Solid *solid) {
    return GRAZING_GAIN * FLUSH_SHARE * vec3_largest(reach_of(solid->bounds)) + 16 * solid->precision;
}

static bool holds(const Compound *compound, Depth depth) {
    switch (compound->rule) {
    case INSIDE_NONZERO:
        return depth.body != 0;
    case INSIDE_ODD:
        return depth.body % 2 != 0;
    case INSIDE_ENOUGH:
        break;
    }
    return depth.body >= compound->needed && depth.cut >= 0;
}

// Events that count as one.
typedef struct Cluster {
    bool open;
    double first_t;
    Crossing last;
    bool has[2]; // by `entering`
    Event seen[2];
} Cluster;

typedef struct Scan {
    const Compound *compound;
    const Line *line;
    double after, before, widest_gap;
    Crossing *crossings;
    size_t room;
    Passage passage;
    bool inside; // before the cluster
    Cluster *cluster;
} Scan;

static bool joins_cluster(const Scan *scan, const Crossing *next) {
    const Crossing *last = &scan->cluster->last;
    const Solid *solid = &scan->compound->solid;
    double gap = next->t - last->t;
    return gap == 0 || (gap <= scan->widest_gap &&
                        gap <= solid_slack(solid, scan->line, last) + solid_slack(solid, scan->line, next));
}

static void extend_cluster(Cluster *cluster, const Event *event) {
    if (!cluster->open) {
        cluster->open = true;
        cluster->first_t = event->crossing.t;
        cluster->has[0] = cluster->has[1] = false;
    }
    bool side = event->crossing.entering;
    if (!cluster->has[side] || event->source > cluster->seen[side].source)
        cluster->seen[side] = *event;
    cluster->has[side] = true;
    cluster->last = event->crossing;
}

// Returns whether the passage is finished.
static bool close_cluster(Scan *scan, Depth depth) {
    Cluster *cluster = scan->cluster;
    cluster->open = false;
    if (holds(scan->compound, depth) == scan->inside)
        return false;
    bool entering = scan->inside = !scan->inside;
    Crossing crossing = cluster->seen[cluster->has[entering] ? entering : !entering].crossing;
    crossing.entering = entering;
    if (crossing.t > scan->before)
        return true;
    if (crossing.t <= scan->after) {
        scan->passage.inside = entering;
        return false;
    }
    scan->crossings[scan->passage.count++] = crossing;
    if (scan->passage.count < scan->room)
        return false;
    scan->passage.horizon = crossing.t;
    return true;
}

// Returns whether the passage is finished.
static bool scan_events(Scan *scan, const Gathering *gathering, double end) {
    Cluster *cluster = scan->cluster;
    Depth depth = gathering->depth;
    for (const Event *event = gathering->events; event < gathering->events + gathering->count; event++) {
        if (cluster->open && !joins_cluster(scan, &event->crossing) && close_cluster(scan, depth))
            return true;
        extend_cluster(cluster, event);
        count_event(&depth, event);
    }
    const Mark until = gathering->until;
    bool complete = until.t >= end && until.source == UINT32_MAX;
    if (cluster->open && (complete || until.t - cluster->last.t > scan->widest_gap) &&
        close_cluster(scan, depth))
        return true;
    if (complete)
        return true;
    double horizon = cluster->open ? nextafter(cluster->first_t, -INFINITY) : until.t;
    if (horizon <= scan->after)
        return false;
    scan->passage.horizon = scalar_min(horizon, scan->before);
    return true;
}

Passage compound_passage(const Compound *compound, const Line *line, double after, double before,
                         Crossing *crossings, size_t room) {
    // Looking a margin beyond both limits makes the clusters the same whatever the limits are.
    const double pad = compound->margin + GRAZING_GAIN * ORIGIN_SHARE * vec3_largest(vec3_abs(line->origin));
    const double margin = pad / vec3_length(line->direction);
    const Bounds box = compound->solid.bounds;
    const Clip clip =
        clip_to_box(line, (Bounds){vec3_sub(box.min, vec3_all(pad)), vec3_add(box.max, vec3_all(pad))});
    const double start = scalar_max(clip.from, after - margin), end = scalar_min(clip.to, before + margin);
    if (!(start <= end && margin < INFINITY))
        return (Passage){.horizon = before};

    Cluster cluster; // it and the gathering are too large to clear for every line
    cluster.open = false;
    Gathering gathering;
    Scan scan = {compound,           line,  after,   before, margin / 2, crossings, room,
                 {false, 0, before}, false, &cluster};
    Mark from = {start, UINT32_MAX};
    gathering.room = room == 1 ? FIRST_HIT_ROOM : GATHERING_ROOM;
    for (bool first = true;; first = false) {
        gathering.from.t = from.t, gathering.from.source = from.source;
        gathering.after = from.source == UINT32_MAX ? from.t : nextafter(from.t, -INFINITY);
        gathering.until = (Mark){end, UINT32_MAX};
        gathering.depth = (Depth){0, 0};
        gathering.count = 0;
        compound->gather(compound, line, &gathering);
        if (first)
            scan.inside = scan.passage.inside = holds(compound, gathering.depth);
        if (scan_events(&scan, &gathering, end))
            return (Passage){scan.passage.inside, scan.passage.count, scan.passage.horizon};
        gathering.room = GATHERING_ROOM;
        from = gathering.until;
    }
}

size_t compound_cross(const void *data, const Line *line, double after, double before, Crossing *crossings,
                      size_t room) {
    size_t count = 0;
    while (count < room && after < before) {
        Passage passage = compound_passage(data, line, after, before, crossings + count, room - count);
        count += passage.count;
        after = passage.horizon;
    }
    return count;
}

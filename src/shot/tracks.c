// The stage is posed at twice as many times until straight steps between them follow everything closely. A
// jump never gets shorter that way. It is taken out, so that a frame shows no trace of a step key within its
// shutter, whether that comes from keys, a loop or an expression.
#include "shot/tracks.h"

#include "physics/frame.h"
#include "shade/light.h"

#include <string.h>

enum {
    FIRST_STEPS = 4,
    JUMP_STEPS = 32,     // with fewer, a short quick motion would pass for a jump
    MOST_POSES = 1 << 20 // of all tracks together, unless FIRST_STEPS is already more
};
static const double TOLERANCE = 0.1;       // pixels
static const double COARSEST_ANGLE = 1e-3; // in radians, for what has no size
// Far from any simple fraction, so that whole turns between samples cannot pass for standing still.
static const double PROBE_TIME = 0.3819660113;

typedef struct Mover {
    int node; // or NO_NODE for the camera
    Precision precision;
    Affine probe;
} Mover;

typedef struct Tracker {
    Stage *stage;
    double start, exposure;
    ARRAY(Mover) movers;
    Affine *poses; // by mover, then step
    uint32_t step_count;
} Tracker;

Affine track_at(PoseTrack track, uint32_t step, uint32_t step_count) {
    if (!step || track.step_count % step_count == 0)
        return track.poses[step ? step * (track.step_count / step_count) : 0];
    const uint32_t stride = step_count / track.step_count;
    const Affine *before = &track.poses[step / stride];
    return step % stride ? frame_lerp(before, before + 1, (double)(step % stride) / stride) : *before;
}

static double turn_between(const Affine *a, const Affine *b) {
    return scalar_max(vec3_distance(a->x, b->x),
                      scalar_max(vec3_distance(a->y, b->y), vec3_distance(a->z, b->z)));
}

static double gap(const Affine *a, const Affine *b, Precision precision) {
    return vec3_distance(a->origin, b->origin) + precision.reach * turn_between(a, b);
}

// Whether every `stride`th pose alone would do.
static bool can_skip(const Affine *poses, uint32_t step_count, uint32_t stride, Precision precision) {
    for (uint32_t step = 1; step < step_count; step++) {
        const Affine *before = &poses[step - step % stride];
        const Affine guess = frame_lerp(before, before + stride, (double)(step % stride) / stride);
        if (gap(&guess, &poses[step], precision) > precision.distance)
            return false;
    }
    return true;
}

uint32_t track_simplify(Affine *poses, uint32_t step_count, Precision precision) {
    bool moves = false;
    for (uint32_t step = 1; step <= step_count && !moves; step++)
        moves = gap(poses, &poses[step], precision) > 0.01 * precision.distance;
    if (!moves)
        return 0;
    uint32_t stride = step_count;
    while (stride > 1 && !can_skip(poses, step_count, stride, precision))
        stride /= 2;
    for (uint32_t step = 1; step <= step_count / stride; step++)
        poses[step] = poses[step * stride];
    return step_count / stride;
}

bool track_jumps(const double *lengths, uint32_t step_count, uint32_t step) {
    return lengths[step] >
           4 * scalar_max(step ? lengths[step - 1] : 0, step + 1 < step_count ? lengths[step + 1] : 0);
}

// What moved smoothly up to a jump carries on from there; a turn or a scale that jumps is held. Marks the
// steps.
static bool remove_jumps(Affine *poses, uint32_t step_count, Precision precision,
                         bool jumped[TRACK_MOST_STEPS]) {
    double moves[TRACK_MOST_STEPS], turns[TRACK_MOST_STEPS];
    for (uint32_t step = 0; step < step_count; step++) {
        moves[step] = vec3_distance(poses[step].origin, poses[step + 1].origin);
        turns[step] = precision.reach * turn_between(&poses[step], &poses[step + 1]);
    }
    Vec3 shift = vec3_all(0);
    bool held = false, any = false;
    for (uint32_t step = 0; step < step_count; step++) {
        const bool leaps = moves[step] > precision.distance && track_jumps(moves, step_count, step),
                   snaps = turns[step] > precision.distance && track_jumps(turns, step_count, step);
        Affine *next = &poses[step + 1];
        if (leaps) {
            const Vec3 usual = step ? vec3_sub(poses[step].origin, poses[step - 1].origin)
                                    : vec3_sub(next[1].origin, next->origin);
            shift = vec3_sub(vec3_add(poses[step].origin, usual), next->origin);
        }
        const Vec3 origin = vec3_add(next->origin, shift);
        held |= snaps;
        *next = held ? poses[step] : *next;
        next->origin = origin;
        any |= jumped[step] = leaps || snaps;
    }
    return any;
}

static double sight_distance(const Stage *stage) {
    return vec3_distance(stage->camera.position, stage->camera.look_at) *
           vec3_length(stage->world_from_node[stage->camera_node].z);
}

Precision track_precision(const Stage *stage, const Affine *place, Bounds bounds) {
    const Vec3 eye = stage->world_from_node[stage->camera_node].origin;
    const double sight = sight_distance(stage), scale = turn_between(place, &(Affine){0});
    const bool bounded = !bounds_is_empty(bounds);
    const double height = camera_view_height(
        &stage->camera, eye, bounded ? affine_bounds(place, bounds) : (Bounds){eye, eye}, sight / 4);
    const double distance = TOLERANCE * height / stage->root->image.height;
    if (bounded)
        return (Precision){distance, vec3_length(vec3_max(vec3_abs(bounds.min), vec3_abs(bounds.max)))};
    return (Precision){distance, scalar_max(sight / 4, distance / COARSEST_ANGLE) / (scale > 0 ? scale : 1)};
}

// Fails for a light that has no place.
static bool pose_of(Stage *stage, int index, Affine *pose) {
    if (index == NO_NODE) {
        const Affine *place = &stage->world_from_node[stage->camera_node];
        const CameraView view = camera_view(&stage->camera, place, stage_aspect(stage));
        *pose = (Affine){vec3_from_float(view.right), vec3_from_float(view.up), vec3_from_float(view.forward),
                         place->origin};
        return true;
    }
    const Node *node = &stage->scene->nodes.items[index];
    *pose = stage->world_from_node[index];
    if (node->family != FAMILY_LIGHT)
        return true;
    const Affine parent = stage_parent_transform(stage, node);
    return light_place(node->entity->type, stage_values(stage, &node->entity->own), &parent, pose);
}

static void list_movers(Tracker *tracker) {
    Stage *stage = tracker->stage;
    const Affine identity = affine_identity();
    ARRAY_PUSH(tracker->movers, (Mover){NO_NODE, track_precision(stage, &identity, bounds_empty())});
    for (int i = 0; i < (int)stage->scene->nodes.count; i++) {
        const Node *node = &stage->scene->nodes.items[i];
        Affine pose;
        const bool light = node->family == FAMILY_LIGHT;
        if (!(node->moves || (light && animated_changes(&node->entity->own))) ||
            node->family == FAMILY_CAMERA || node->family == FAMILY_JOINT || !pose_of(stage, i, &pose))
            continue;
        const Shape *shape = stage_shape(stage, i);
        const Bounds bounds = shape && !shape->geometry.copies.count ? shape->bounds : bounds_empty();
        ARRAY_PUSH(tracker->movers, (Mover){i, track_precision(stage, &pose, bounds)});
    }
}

static bool pose_at(const Tracker *tracker, double share, Report *report) {
    return stage_pose_at(tracker->stage, tracker->start + share * tracker->exposure, tracker->start, report);
}

// Keeps the poses that it has, and fills in those between.
static bool sample_steps(Tracker *tracker, uint32_t step_count, Report *report) {
    const size_t row = step_count + 1, count = tracker->movers.count;
    Affine *poses = memory_aligned(count * row, sizeof *poses), *coarse = tracker->poses;
    bool sound = true;
    for (uint32_t step = 0; step <= step_count && sound; step++) {
        const bool known = coarse && step % 2 == 0;
        sound = known || pose_at(tracker, (double)step / step_count, report);
        for (size_t i = 0; i < count && sound; i++) {
            if (known)
                poses[i * row + step] = coarse[i * (tracker->step_count + 1) + step / 2];
            else
                pose_of(tracker->stage, tracker->movers.items[i].node, &poses[i * row + step]);
        }
    }
    free(coarse);
    tracker->poses = poses;
    tracker->step_count = step_count;
    return sound;
}

static bool is_followed(const Tracker *tracker, size_t index) {
    const Mover *mover = &tracker->movers.items[index];
    const uint32_t count = tracker->step_count, probed = (uint32_t)(PROBE_TIME * count);
    const Affine *raw = &tracker->poses[index * (count + 1)];
    Affine poses[TRACK_MOST_STEPS + 1];
    bool jumped[TRACK_MOST_STEPS];
    memcpy(poses, raw, (count + 1) * sizeof *poses);
    if (remove_jumps(poses, count, mover->precision, jumped) && count < JUMP_STEPS)
        return false;
    const Affine guess = frame_lerp(&raw[probed], &raw[probed + 1], PROBE_TIME * count - probed);
    // Steps of twice the length stray four times as far.
    return (jumped[probed] || gap(&guess, &mover->probe, mover->precision) <= mover->precision.distance) &&
           can_skip(poses, count, 2, (Precision){4 * mover->precision.distance, mover->precision.reach});
}

static bool refine(Tracker *tracker, Report *report) {
    if (!pose_at(tracker, PROBE_TIME, report))
        return false;
    for (size_t i = 0; i < tracker->movers.count; i++)
        pose_of(tracker->stage, tracker->movers.items[i].node, &tracker->movers.items[i].probe);
    for (uint32_t step_count = FIRST_STEPS;; step_count *= 2) {
        if (!sample_steps(tracker, step_count, report))
            return false;
        size_t followed = 0;
        while (followed < tracker->movers.count && is_followed(tracker, followed))
            followed++;
        if (followed == tracker->movers.count || step_count == TRACK_MOST_STEPS ||
            2 * step_count * tracker->movers.count > MOST_POSES)
            return true;
    }
}

static void keep_track(Tracks *tracks, const Tracker *tracker, size_t index) {
    const Mover *mover = &tracker->movers.items[index];
    Affine *poses = &tracker->poses[index * (tracker->step_count + 1)];
    bool jumped[TRACK_MOST_STEPS];
    remove_jumps(poses, tracker->step_count, mover->precision, jumped);
    const uint32_t step_count = track_simplify(poses, tracker->step_count, mover->precision);
    if (!step_count)
        return;
    const size_t bytes = (step_count + 1) * sizeof *poses;
    if (mover->node != NO_NODE && !tracks->of_node)
        tracks->of_node = arena_alloc(&tracks->memory, tracker->stage->scene->nodes.count, sizeof(PoseTrack));
    *(mover->node == NO_NODE ? &tracks->camera : &tracks->of_node[mover->node]) =
        (PoseTrack){arena_copy(&tracks->memory, poses, bytes), step_count};
}

bool tracks_sample(Tracks *tracks, Stage *stage, double exposure, Report *report) {
    tracks_free(tracks);
    if (exposure == 0)
        return true;
    Tracker tracker = {stage, stage->time, exposure};
    list_movers(&tracker);
    const bool sound = refine(&tracker, report) && pose_at(&tracker, 0, report);
    for (size_t i = 0; sound && i < tracker.movers.count; i++)
        keep_track(tracks, &tracker, i);
    free(tracker.movers.items);
    free(tracker.poses);
    return sound;
}

PoseTrack tracks_of_node(const Tracks *tracks, const Stage *stage, int node) {
    return tracks->of_node && tracks->of_node[node].step_count
               ? tracks->of_node[node]
               : (PoseTrack){&stage->world_from_node[node], 0};
}

void tracks_free(Tracks *tracks) {
    arena_free(&tracks->memory);
    *tracks = (Tracks){0};
}

// Each paired joint turns, in the model's space, just as its source has turned from a reference pose:
//   target(t) = facing * source(t) * reference^-1 * facing^-1 * alignment * rest
// `facing` takes the source's up and left to the target's, and `alignment` first bends the target's rest pose
// into the reference, so that an A pose can follow a T pose. Bones keep their lengths.
#include "import/retarget.h"

#include "base/table.h"
#include "import/clip.h"
#include "import/figure.h"

#include <string.h>

enum { AIM_OPEN = -2, AIM_NONE = -1 };

// For each node of the target.
typedef struct Link {
    int source; // or MODEL_NONE
    int aim;    // the node below it whose direction must match its source's
    Quat alignment;
    Quat after; // all that follows source(t) in the formula
    float *keys;
} Link;

// All nodes of a model, in its own space.
typedef struct Stance {
    Affine *places;
    Quat *turns;
} Stance;

typedef struct Transfer {
    const Model *source, *target;
    const Clip *clip;
    bool figures; // both have two arms and two legs
    Figure from, to;
    Link *links;
    Stance reference, rest;
    Quat facing;
    Vec3 up; // the target's
    double scale;
    int root; // the joint that carries the rest
} Transfer;

static Stance take_stance(const Model *model, const Clip *clip, double time) {
    JointPose *poses = model_rest_poses(model);
    if (clip)
        clip_blend(model, clip, time, 1, poses, NULL);
    Stance stance = {model_places(model, poses), memory_zeroed(model->nodes.count, sizeof(Quat))};
    for (size_t i = 0; i < model->nodes.count; i++) {
        const int parent = model->nodes.items[i].parent;
        stance.turns[i] =
            parent == MODEL_NONE ? poses[i].rotation : quat_multiply(stance.turns[parent], poses[i].rotation);
    }
    free(poses);
    return stance;
}

static void stance_free(Stance *stance) {
    free(stance->places);
    free(stance->turns);
}

static Vec3 between(const Stance *stance, int from, int to) {
    return vec3_sub(stance->places[to].origin, stance->places[from].origin);
}

static void pair(Transfer *transfer, int source, int target, int aim) {
    if (source != MODEL_NONE && target != MODEL_NONE)
        transfer->links[target] = (Link){source, aim};
}

static int chain_length(const Model *model, int top, int bottom) {
    int length = 0;
    for (; bottom != top; bottom = model->nodes.items[bottom].parent)
        length++;
    return length;
}

// A spine or a neck, below the top joints: each of the target's follows the one that is as far along.
static void pair_chains(Transfer *transfer, int source_top, int source, int target_top, int target) {
    const int64_t sources = chain_length(transfer->source, source_top, source),
                  targets = chain_length(transfer->target, target_top, target);
    for (int64_t step = 0, climbed = 0; step < targets;
         step++, target = transfer->target->nodes.items[target].parent) {
        for (; climbed < (2 * step * sources + targets) / (2 * targets); climbed++)
            source = transfer->source->nodes.items[source].parent;
        pair(transfer, source, target, AIM_NONE);
    }
}

// Only the long bones are aimed: where a collar bone or a foot points at rest is a matter of build.
static void pair_figures(Transfer *transfer) {
    const Figure *from = &transfer->from, *to = &transfer->to;
    pair_chains(transfer, from->root, from->chest, to->root, to->chest);
    if (from->head != MODEL_NONE && to->head != MODEL_NONE)
        pair_chains(transfer, from->chest, from->head, to->chest, to->head);
    pair(transfer, from->pelvis, to->root, AIM_NONE);
    pair(transfer, from->pelvis, to->pelvis, AIM_NONE);
    for (int i = 0; i < LIMB_COUNT; i++) {
        const Limb *a = &from->limbs[i], *b = &to->limbs[i];
        pair(transfer, a->collar, b->collar, AIM_NONE);
        pair(transfer, a->upper, b->upper, b->lower);
        pair(transfer, a->lower, b->lower, b->end);
        pair(transfer, a->end, b->end, AIM_NONE);
        pair(transfer, a->toes, b->toes, AIM_NONE);
    }
}

// In a figure, only what hangs from the hands and the head, as the same name may mean another joint
// elsewhere.
static bool goes_by_name(const Transfer *transfer, int node) {
    const Figure *to = &transfer->to;
    return !transfer->figures ||
           (to->head != MODEL_NONE && node_is_below(transfer->target, node, to->head)) ||
           node_is_below(transfer->target, node, to->limbs[LEFT_ARM].end) ||
           node_is_below(transfer->target, node, to->limbs[RIGHT_ARM].end);
}

static void pair_names(Transfer *transfer) {
    Table sources = {0};
    Text name = {0};
    for (size_t i = transfer->source->nodes.count; i-- > 0;) {
        text_clear(&name);
        figure_add_plain_name(&name, transfer->source->nodes.items[i].name);
        *table_slot(&sources, name.bytes, name.length) = (int)i;
    }
    for (int i = 0; i < (int)transfer->target->nodes.count; i++) {
        text_clear(&name);
        figure_add_plain_name(&name, transfer->target->nodes.items[i].name);
        if (goes_by_name(transfer, i))
            pair(transfer, table_get(&sources, name.bytes, name.length), i, AIM_OPEN);
    }
    text_free(&name);
    table_free(&sources);
}

// An open aim goes to the nearest paired joint below, if there is just one.
static void settle_aims(Transfer *transfer) {
    const ModelNode *nodes = transfer->target->nodes.items;
    for (int i = 0; i < (int)transfer->target->nodes.count; i++) {
        Link *link = &transfer->links[i];
        if (link->source == MODEL_NONE)
            continue;
        int found = 0, last = AIM_NONE;
        for (int below = i + 1; link->aim == AIM_OPEN && below < nodes[i].end;) {
            const bool paired = transfer->links[below].source != MODEL_NONE;
            found += paired;
            last = paired ? below : last;
            below = paired ? nodes[below].end : below + 1;
        }
        if (link->aim == AIM_OPEN)
            link->aim = found == 1 ? last : AIM_NONE;
        if (link->aim != AIM_NONE &&
            !node_is_below(transfer->source, transfer->links[link->aim].source, link->source))
            link->aim = AIM_NONE;
    }
}

static Vec3 hip_center(const Stance *stance, const Figure *figure) {
    return vec3_lerp(stance->places[figure->limbs[LEFT_LEG].upper].origin,
                     stance->places[figure->limbs[RIGHT_LEG].upper].origin, 0.5);
}

static Vec3 trunk_direction(const Stance *stance, const Figure *figure) {
    const Vec3 shoulders = vec3_lerp(stance->places[figure->limbs[LEFT_ARM].upper].origin,
                                     stance->places[figure->limbs[RIGHT_ARM].upper].origin, 0.5);
    return vec3_normalize(vec3_sub(shoulders, hip_center(stance, figure)));
}

// Some files keep each bone along its own X, so that their joints at rest make no figure at all.
static bool stands(const Stance *stance, const Figure *figure) {
    const Vec3 trunk = trunk_direction(stance, figure);
    for (int i = LEFT_LEG; i <= RIGHT_LEG; i++)
        if (!(vec3_dot(trunk, vec3_normalize(between(stance, figure->limbs[i].upper, figure->limbs[i].end))) <
              -0.7))
            return false;
    return true;
}

static Vec3 nearest_axis(Vec3 v) {
    const Vec3 size = vec3_abs(v);
    const int axis = size.y == vec3_largest(size) ? 1 : size.z >= size.x ? 2 : 0;
    return vec3_scale(vec3_unit_axis(axis), vec3_axis(v, axis) < 0 ? -1 : 1);
}

// Takes X to the figure's left and Y to its up. A slight lean or twist belongs to the pose, not to the axes.
static Quat body_axes(const Stance *stance, const Figure *figure) {
    const Vec3 up = nearest_axis(trunk_direction(stance, figure));
    Vec3 left = between(stance, figure->limbs[RIGHT_LEG].upper, figure->limbs[LEFT_LEG].upper);
    left = vec3_normalize(vec3_across(left, up));
    left = vec3_length(left) == 0                ? vec3_perpendicular(up)
           : vec3_largest(vec3_abs(left)) > 0.99 ? nearest_axis(left)
                                                 : left;
    return quat_from_affine(&(Affine){left, up, vec3_cross(left, up)});
}

// The ratio of the legs, or without those, of all aimed bones.
static double measure_scale(const Transfer *transfer) {
    double from = 0, to = 0;
    for (int i = 0; i < (int)transfer->target->nodes.count; i++) {
        const Link *link = &transfer->links[i];
        const Limb *leg = &transfer->to.limbs[LEFT_LEG];
        if (link->source == MODEL_NONE || link->aim == AIM_NONE ||
            (transfer->figures && i != leg->upper && i != leg->lower))
            continue;
        from += vec3_length(between(&transfer->reference, link->source, transfer->links[link->aim].source));
        to += vec3_length(between(&transfer->rest, i, link->aim));
    }
    return from > 0 && to > 0 ? to / from : 1;
}

static void align(Transfer *transfer) {
    transfer->rest = take_stance(transfer->target, NULL, 0);
    transfer->reference = take_stance(transfer->source, NULL, 0);
    transfer->facing = quat_identity();
    if (transfer->figures) {
        if (!stands(&transfer->reference, &transfer->from)) {
            stance_free(&transfer->reference);
            transfer->reference = take_stance(transfer->source, transfer->clip, 0);
        }
        const Quat axes = body_axes(&transfer->rest, &transfer->to);
        transfer->facing =
            quat_multiply(axes, quat_conjugate(body_axes(&transfer->reference, &transfer->from)));
        transfer->up = quat_rotate(axes, (Vec3){0, 1, 0});
    }
    for (int i = 0; i < (int)transfer->target->nodes.count; i++) {
        Link *link = &transfer->links[i];
        const int parent = transfer->target->nodes.items[i].parent;
        link->alignment = parent == MODEL_NONE ? quat_identity() : transfer->links[parent].alignment;
        if (link->source == MODEL_NONE)
            continue;
        if (link->aim != AIM_NONE) {
            const Vec3 own = quat_rotate(link->alignment, between(&transfer->rest, i, link->aim));
            const Vec3 wanted =
                between(&transfer->reference, link->source, transfer->links[link->aim].source);
            link->alignment =
                quat_multiply(quat_between(own, quat_rotate(transfer->facing, wanted)), link->alignment);
        }
        link->after = quat_multiply(
            quat_conjugate(quat_multiply(transfer->facing, transfer->reference.turns[link->source])),
            quat_multiply(link->alignment, transfer->rest.turns[i]));
    }
    transfer->scale = measure_scale(transfer);
}

static void bake_turns(const Transfer *transfer, const Stance *now, size_t frame, Quat *turns) {
    for (size_t i = 0; i < transfer->target->nodes.count; i++) {
        const ModelNode *node = &transfer->target->nodes.items[i];
        const Link *link = &transfer->links[i];
        const Quat parent = node->parent == MODEL_NONE ? quat_identity() : turns[node->parent];
        if (link->source == MODEL_NONE) {
            turns[i] = quat_multiply(parent, node->rest.rotation);
            continue;
        }
        turns[i] = quat_multiply(quat_multiply(transfer->facing, now->turns[link->source]), link->after);
        const Quat local = quat_multiply(quat_conjugate(parent), turns[i]);
        memcpy(link->keys + 4 * frame,
               (float[]){(float)local.x, (float)local.y, (float)local.z, (float)local.w}, 4 * sizeof(float));
    }
}

static Vec3 carried(const Transfer *transfer, Vec3 point) {
    return vec3_scale(quat_rotate(transfer->facing, point), transfer->scale);
}

static double ankle_height(const Stance *stance, const Figure *figure, Vec3 up) {
    return scalar_min(vec3_dot(stance->places[figure->limbs[LEFT_LEG].end].origin, up),
                      vec3_dot(stance->places[figure->limbs[RIGHT_LEG].end].origin, up));
}

// Where the root goes, before the path as a whole is put in place. A figure's hip joints follow the source's,
// which keeps its feet from sliding when the pelvis has another shape.
static Vec3 root_position(const Transfer *transfer, const Stance *now, const Quat *turns) {
    const int root = transfer->root;
    if (!transfer->figures)
        return carried(transfer, now->places[transfer->links[root].source].origin);
    const Vec3 offset =
        vec3_sub(transfer->rest.places[root].origin, hip_center(&transfer->rest, &transfer->to));
    return vec3_add(
        carried(transfer, hip_center(now, &transfer->from)),
        quat_rotate(quat_multiply(turns[root], quat_conjugate(transfer->rest.turns[root])), offset));
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// A figure starts where it stands at rest, on the floor that its source's lower ankle keeps returning to.
static Vec3 path_shift(const Transfer *transfer, Vec3 start, double *ankles, size_t frames) {
    const Vec3 home = transfer->rest.places[transfer->root].origin, up = transfer->up;
    if (!transfer->figures)
        return vec3_sub(
            home,
            carried(transfer, transfer->reference.places[transfer->links[transfer->root].source].origin));
    qsort(ankles, frames, sizeof *ankles, compare_doubles);
    const Vec3 shift = vec3_sub(home, start);
    return vec3_add_scaled(shift, up,
                           ankle_height(&transfer->rest, &transfer->to, up) -
                               transfer->scale * ankles[frames / 10] - vec3_dot(shift, up));
}

static void bake(const Transfer *transfer, const float *times, size_t frames, Float3 *root_keys) {
    Quat *turns = memory_zeroed(transfer->target->nodes.count, sizeof *turns);
    Vec3 *path = memory_zeroed(frames, sizeof *path);
    double *ankles = memory_zeroed(frames, sizeof *ankles);
    for (size_t frame = 0; frame < frames; frame++) {
        Stance now = take_stance(transfer->source, transfer->clip, times[frame]);
        bake_turns(transfer, &now, frame, turns);
        path[frame] = root_position(transfer, &now, turns);
        if (transfer->figures)
            ankles[frame] = ankle_height(&now, &transfer->from,
                                         quat_rotate(quat_conjugate(transfer->facing), transfer->up));
        stance_free(&now);
    }
    const Vec3 shift = path_shift(transfer, path[0], ankles, frames);
    const int parent = transfer->target->nodes.items[transfer->root].parent;
    Affine parent_from_model;
    if (parent == MODEL_NONE || !affine_invert(&transfer->rest.places[parent], &parent_from_model))
        parent_from_model = affine_identity();
    for (size_t frame = 0; frame < frames; frame++)
        root_keys[frame] = vec3_to_float(vec3_clamp(
            affine_point(&parent_from_model, vec3_add(path[frame], shift)), -PARAM_LARGEST, PARAM_LARGEST));
    free(turns);
    free(path);
    free(ankles);
}

// At the source's own keys if it was captured, and otherwise often enough to follow its curves.
static bool make_clip(Transfer *transfer, Arena *arena, Clip *result, Error *error) {
    const double least_rate = 24, rate = 60, most_poses = 1e8;
    const Clip *clip = transfer->clip;
    const size_t nodes = transfer->target->nodes.count;
    double count = 2;
    for (size_t i = 0; i < clip->channel_count; i++)
        count = scalar_max(count, (double)clip->channels[i].count);
    count = count >= clip->duration * least_rate ? count : ceil(clip->duration * rate) + 1;
    if (count * (double)(nodes + transfer->source->nodes.count) > most_poses)
        return error_input(error, "the motion's frames times the joints pass the limit of %g; shorten it",
                           most_poses);
    const size_t frames = (size_t)count;
    float *times = arena_alloc(arena, frames, sizeof *times);
    for (size_t i = 0; i < frames; i++)
        times[i] = (float)(clip->duration * (double)i / (count - 1));
    Float3 *root_keys = arena_alloc(arena, frames, sizeof *root_keys);
    *result = (Clip){clip->name, clip->duration, arena_alloc(arena, nodes + 1, sizeof(Channel))};
    result->channels[result->channel_count++] =
        (Channel){transfer->root, CHANNEL_TRANSLATION, CHANNEL_LINEAR, frames, 3, times, &root_keys->x};
    for (size_t i = 0; i < nodes; i++) {
        if (transfer->links[i].source == MODEL_NONE)
            continue;
        transfer->links[i].keys = arena_alloc(arena, frames, 4 * sizeof(float));
        result->channels[result->channel_count++] =
            (Channel){(int)i, CHANNEL_ROTATION, CHANNEL_LINEAR, frames, 4, times, transfer->links[i].keys};
    }
    align(transfer);
    bake(transfer, times, frames, root_keys);
    stance_free(&transfer->reference);
    stance_free(&transfer->rest);
    return true;
}

// Without a figure, the topmost paired joint whose source is carried about, or else just the topmost.
static int find_root(const Transfer *transfer) {
    if (transfer->figures)
        return transfer->to.root;
    const int mover = clip_stride(transfer->source, transfer->clip, (Vec3){0, 1, 0}).node;
    int root = MODEL_NONE;
    for (int i = 0; i < (int)transfer->target->nodes.count; i++) {
        const int source = transfer->links[i].source;
        if (source != MODEL_NONE && mover != MODEL_NONE &&
            (source == mover || node_is_below(transfer->source, source, mover)))
            return i;
        root = root == MODEL_NONE && source != MODEL_NONE ? i : root;
    }
    return root;
}

// Tries a skeleton's own names, and then those of its partners, so that a map of the hands and feet is
// enough.
static bool find_figure(const Model *model, const Model *other, bool is_source, const JointPair *pairs,
                        size_t pair_count, Figure *figure) {
    if (figure_find(model, figure))
        return true;
    Model renamed = *model;
    renamed.nodes.items = memory_copy(model->nodes.items, model->nodes.count, sizeof(ModelNode));
    for (const JointPair *p = pairs; p < pairs + pair_count; p++)
        renamed.nodes.items[is_source ? p->source : p->target].name =
            other->nodes.items[is_source ? p->target : p->source].name;
    const bool found = figure_find(&renamed, figure);
    free(renamed.nodes.items);
    return found;
}

bool retarget_clip(const Model *source, const Clip *clip, const Model *target, const JointPair *pairs,
                   size_t pair_count, Arena *arena, Clip *result, Error *error) {
    Transfer transfer = {source, target, clip, .links = memory_zeroed(target->nodes.count, sizeof(Link))};
    for (size_t i = 0; i < target->nodes.count; i++)
        transfer.links[i].source = MODEL_NONE;
    transfer.figures = find_figure(source, target, true, pairs, pair_count, &transfer.from) &&
                       find_figure(target, source, false, pairs, pair_count, &transfer.to);
    pair_names(&transfer);
    if (transfer.figures)
        pair_figures(&transfer);
    for (size_t i = 0; i < pair_count; i++) {
        const Link *found = &transfer.links[pairs[i].target];
        pair(&transfer, pairs[i].source, pairs[i].target,
             found->source == MODEL_NONE ? AIM_OPEN : found->aim);
    }
    settle_aims(&transfer);
    transfer.root = find_root(&transfer);
    const bool done = transfer.root == MODEL_NONE
                          ? error_input(error,
                                        "no joint of the motion matches one of the model; pair them with "
                                        "\"map\": {\"%s\": \"%s\", ...}",
                                        source->nodes.count ? source->nodes.items[0].name : "",
                                        target->nodes.count ? target->nodes.items[0].name : "")
                          : make_clip(&transfer, arena, result, error);
    free(transfer.links);
    return done;
}

#include "shot/placements.h"

#include "shot/simulation.h"

enum { MOST_COPY_POSES = 1 << 22 }; // of one shape; more copies get fewer steps

typedef struct Walk {
    const Stage *stage;
    const Motions *motions; // may be NULL
    PlacementVisitor *visitor;
    void *context;
    // The rest is of the copy that the nodes are in, if any.
    PoseTrack shift; // from where the hierarchy has the nodes to where the copy is; no poses outside copies
    uint32_t most_steps;
    Visibility visible;
    int stand_in; // an object that a simulator copies by name, and that need not show itself; or NO_NODE
    int material; // for nodes that have none
    Tint tint;
    Lifetime lifetime;
} Walk;

static Affine place_of(const Stage *stage, int node, const Affine *shift) {
    return shift ? affine_multiply(shift, &stage->world_from_node[node]) : stage->world_from_node[node];
}

static PoseTrack track_of(const Walk *walk, int node) {
    return tracks_of_node(walk->motions ? walk->motions->tracks : &(Tracks){0}, walk->stage, node);
}

static uint32_t steps_for(const Walk *walk, uint32_t a, uint32_t b) {
    const uint32_t wanted = a > b ? a : b;
    return wanted < walk->most_steps ? wanted : walk->most_steps;
}

// `poses` may be those of `outer`, if that has as many steps as the result.
static PoseTrack compose(PoseTrack outer, PoseTrack inner, uint32_t step_count, Affine *poses) {
    for (uint32_t step = 0; step <= step_count; step++) {
        const Affine a = track_at(outer, step, step_count), b = track_at(inner, step, step_count);
        poses[step] = affine_multiply(&a, &b);
    }
    return (PoseTrack){poses, step_count};
}

static Affine face_camera(const Stage *stage, const Affine *place, Facing facing) {
    const Affine *camera = &stage->world_from_node[stage->camera_node];
    const Vec3 up = vec3_normalize(facing == FACING_UPRIGHT ? place->y : camera->y);
    const Vec3 to_camera = stage->camera.projection == PROJECTION_ORTHOGRAPHIC
                               ? camera->z
                               : vec3_sub(camera->origin, place->origin);
    Vec3 right = vec3_normalize(vec3_cross(up, to_camera));
    if (vec3_length(right) == 0) // seen from straight above
        return *place;
    const Vec3 front = facing == FACING_UPRIGHT ? vec3_cross(right, up) : vec3_normalize(to_camera);
    return (Affine){vec3_scale(right, copysign(vec3_length(place->x), affine_determinant(place))),
                    vec3_scale(vec3_cross(front, right), vec3_length(place->y)),
                    vec3_scale(front, vec3_length(place->z)), place->origin};
}

// The diameter of the first child over the height of the view there. It ignores which way the child is
// turned.
static double share_of_view(const Stage *stage, int lod, const Affine *shift) {
    const Node *nodes = stage->scene->nodes.items;
    const Affine place = place_of(stage, lod, shift);
    Affine lod_from_world;
    if (!affine_invert(&stage->world_from_node[lod], &lod_from_world))
        return 0;
    Bounds bounds = bounds_empty();
    for (int i = lod + 1; i < nodes[lod + 1].end; i++) {
        const Shape *shape = shapes_of_node(&stage->shapes, &nodes[i]);
        if (!shape)
            continue;
        const Affine lod_from_shape = affine_multiply(&lod_from_world, &stage->world_from_node[i]);
        bounds = bounds_union(bounds, affine_bounds(&lod_from_shape, shape->bounds));
        i = nodes[i].end - 1;
    }
    if (bounds_is_empty(bounds))
        return INFINITY;
    const Vec3 center = affine_point(&place, bounds_center(bounds));
    const Vec3 size = vec3_mul(bounds_size(bounds),
                               (Vec3){vec3_length(place.x), vec3_length(place.y), vec3_length(place.z)});
    return vec3_largest(size) / camera_view_height(&stage->camera,
                                                   stage->world_from_node[stage->camera_node].origin,
                                                   (Bounds){center, center}, 0);
}

// The node of the child to show, or NO_NODE.
static int choose_level(const Stage *stage, int lod, const Affine *shift) {
    const Node *nodes = stage->scene->nodes.items;
    if (nodes[lod].end == lod + 1)
        return NO_NODE;
    Arena scratch = {0};
    const Lod *values = animated_at(&nodes[lod].entity->own, stage->time, &scratch);
    const double *sizes = values->sizes.items, share = share_of_view(stage, lod, shift);
    const size_t size_count = sizes ? values->sizes.count : values->children.count - 1;
    int child = lod + 1;
    for (size_t level = 0;
         level < size_count && share < (sizes ? sizes[level] : scalar_pow(0.25, (double)level + 1)); level++)
        child = nodes[child].end;
    arena_free(&scratch);
    return child < nodes[lod].end ? child : NO_NODE;
}

static bool visit(const Walk *walk, int first, int end);

static Visibility visibility_of(const Walk *walk, int node) {
    const Visibility *all = walk->stage->visible;
    const bool hidden_model =
        walk->stand_in != NO_NODE && !all[walk->stand_in].camera && !all[walk->stand_in].shadow;
    return hidden_model ? walk->visible
                        : (Visibility){all[node].camera && walk->visible.camera,
                                       all[node].shadow && walk->visible.shadow};
}

// Undoes the space that the copied nodes stand in. An object that is copied by name keeps its turn and scale.
static bool find_unplacing(const Walk *inner, int holder, Affine poses[TRACK_MOST_STEPS + 1],
                           PoseTrack *unplacing) {
    const PoseTrack base = track_of(inner, inner->stand_in == NO_NODE ? holder : inner->stand_in);
    *unplacing = (PoseTrack){poses, base.step_count};
    bool any = false;
    for (uint32_t step = 0; step <= base.step_count; step++) {
        const Affine pose =
            inner->stand_in == NO_NODE ? base.poses[step] : affine_translation(base.poses[step].origin);
        if (affine_invert(&pose, &poses[step]))
            any = true;
        else
            poses[step] = (Affine){0};
    }
    return any;
}

static void enter_copy(Walk *inner, const Walk *outer, const CopyState *state) {
    inner->tint =
        (Tint){vec3_to_float(vec3_mul(vec3_from_float(outer->tint.color), vec3_from_float(state->tint))),
               outer->tint.opacity * state->opacity};
    inner->lifetime = (Lifetime){fmaxf(outer->lifetime.birth, state->lifetime.birth),
                                 fminf(outer->lifetime.death, state->lifetime.death)};
}

static bool visit_copies(const Walk *walk, const Placement *holder, const CopyTracks *copies) {
    const Scene *scene = walk->stage->scene;
    const bool simulator = scene->nodes.items[holder->node].family == FAMILY_SIMULATOR;
    const int first = simulator ? simulation_copied(walk->stage->simulation, holder->node) : holder->node + 1;
    Walk inner = *walk;
    inner.visible = holder->visible;
    inner.stand_in = simulator && first < scene->drawn_count ? first : NO_NODE;
    inner.material = simulator ? holder->material : walk->material;
    while (inner.most_steps > 2 && inner.most_steps * copies->count > MOST_COPY_POSES)
        inner.most_steps /= 2;
    Affine inverses[TRACK_MOST_STEPS + 1], shifts[TRACK_MOST_STEPS + 1];
    PoseTrack unplacing;
    if (first == NO_NODE || !find_unplacing(&inner, holder->node, inverses, &unplacing))
        return true;
    inner.stand_in = simulator ? inner.stand_in : walk->stand_in;
    const uint32_t step_count = steps_for(
        &inner, steps_for(&inner, holder->track.step_count, copies->step_count), unplacing.step_count);
    for (size_t i = 0; i < copies->count; i++) {
        const PoseTrack copy = {&copies->poses[i * (copies->step_count + 1)], copies->step_count};
        inner.shift =
            compose(compose(holder->track, copy, step_count, shifts), unplacing, step_count, shifts);
        if (copies->states)
            enter_copy(&inner, walk, &copies->states[i]);
        if (!copies->step_count) // the lifetimes are in seconds, and all that matters is that they have begun
            inner.lifetime = walk->lifetime;
        if (!visit(&inner, first, scene->nodes.items[simulator ? first : holder->node].end))
            return false;
    }
    return true;
}

static bool visit_shape(const Walk *walk, int index, Shape *shape) {
    const Stage *stage = walk->stage;
    const Node *node = &stage->scene->nodes.items[index];
    const Geometry *geometry = &shape->geometry;
    const Affine identity = affine_identity(); // simulators draw in the world's space
    PoseTrack track = node->family == FAMILY_SIMULATOR ? (PoseTrack){&identity, 0} : track_of(walk, index);
    Affine poses[TRACK_MOST_STEPS + 1];
    if (walk->shift.poses)
        track = compose(walk->shift, track, steps_for(walk, walk->shift.step_count, track.step_count), poses);
    if (geometry->facing != FACING_NONE) {
        for (uint32_t step = 0; step <= track.step_count; step++)
            poses[step] = face_camera(stage, &track.poses[step], geometry->facing);
        track.poses = poses;
    }
    const Placement placement = {index,
                                 shape,
                                 track.poses[0],
                                 visibility_of(walk, index),
                                 node->material == stage->scene->default_material ? walk->material
                                                                                  : node->material,
                                 walk->tint,
                                 walk->lifetime,
                                 track};
    if (!walk->visitor(walk->context, &placement))
        return false;

    CopyTracks copies = {geometry->copies.count, 0, geometry->copies.items, geometry->copy_states};
    if (walk->motions && !placement.visible.camera && !placement.visible.shadow)
        return true;
    if (walk->motions)
        copies =
            figures_get(walk->motions->figures, index, stage->root->render.accelerator, walk->motions->pool)
                ->copies;
    return !copies.count || visit_copies(walk, &placement, &copies);
}

static bool visit(const Walk *walk, int first, int end) {
    const Node *nodes = walk->stage->scene->nodes.items;
    for (int i = first; i < end;) {
        Shape *shape = stage_shape(walk->stage, i);
        const bool lod = nodes[i].entity->type == &LOD_TYPE;
        const int level = lod ? choose_level(walk->stage, i, walk->shift.poses) : NO_NODE;
        if ((shape && !visit_shape(walk, i, shape)) ||
            (level != NO_NODE && !visit(walk, level, nodes[level].end)))
            return false;
        i = (shape && shape->type && shape->type->children != CHILDREN_NONE) || lod ? nodes[i].end : i + 1;
    }
    return true;
}

static Walk begin_walk(const Stage *stage, const Motions *motions, PlacementVisitor *visitor, void *context) {
    return (Walk){stage,
                  motions,
                  visitor,
                  context,
                  .most_steps = TRACK_MOST_STEPS,
                  .visible = {true, true},
                  .stand_in = NO_NODE,
                  .material = stage->scene->default_material,
                  .tint = {{1, 1, 1}, 1},
                  .lifetime = {0, INFINITY}};
}

bool placements_visit(const Stage *stage, int first, int end, PlacementVisitor *visitor, void *context) {
    if (first < stage->scene->drawn_count && end > stage->scene->drawn_count)
        end = stage->scene->drawn_count;
    const Walk walk = begin_walk(stage, NULL, visitor, context);
    return visit(&walk, first, end);
}

bool placements_visit_moving(const Stage *stage, const Motions *motions, PlacementVisitor *visitor,
                             void *context) {
    const Walk walk = begin_walk(stage, motions, visitor, context);
    return visit(&walk, 0, stage->scene->drawn_count);
}

static bool grow_bounds(void *context, const Placement *placement) {
    Bounds *bounds = context;
    *bounds =
        bounds_union(*bounds, geometry_bounds(&placement->shape->geometry, &placement->world_from_shape));
    return true;
}

Bounds placements_bounds(const Stage *stage, int node) {
    Bounds bounds = bounds_empty();
    placements_visit(stage, node, stage->scene->nodes.items[node].end, grow_bounds, &bounds);
    return bounds;
}

#include "shot/capture.h"

#include "shot/placements.h"

#include <string.h>

enum {
    MOST_INSTANCES = 2 * SCENE_MAX_NODES,
    MOST_POSES = 1 << 24,  // beyond them, things move in one straight step
    MOST_SLICES = 1 << 20, // instances of them; beyond, a shape that cannot be blended is not blurred
};
static const double SMALLEST_VOLUME = 1e-37; // that a float can divide by

// Floats are finest near zero, so the snapshot is centred near the camera. The centre keeps to a grid as
// coarse as the view is deep, which leaves most scenes unshifted and lets a moving camera reuse the world.
static Vec3 choose_center(const Stage *stage) {
    const Affine *camera = &stage->world_from_node[stage->camera_node];
    int exponent = 0;
    frexp(4 * vec3_distance(stage->camera.position, stage->camera.look_at) * vec3_length(camera->z),
          &exponent);
    const double cell = ldexp(1, exponent < -60 ? -60 : exponent);
    return vec3_scale((Vec3){round(camera->origin.x / cell), round(camera->origin.y / cell),
                             round(camera->origin.z / cell)},
                      cell);
}

static Affine centered(Affine world_from_local, Vec3 center) {
    world_from_local.origin = vec3_sub(world_from_local.origin, center);
    return world_from_local;
}

// Writes over the last frame's instances, and notes whether any differ.
static void set_instance(World *world, size_t index, const Instance *instance, bool *changed) {
    if (index == world->instances.count) {
        ARRAY_PUSH(world->instances, *instance);
        *changed = true;
    }
    *changed |= !instance_equals(&world->instances.items[index], instance);
    world->instances.items[index] = *instance;
}

typedef struct Gathering {
    Capture *capture;
    const Stage *stage;
    Pool *pool;
    Report *report;
    size_t slices;
    bool changed, moves;
} Gathering;

// Puts the track's poses into the world. Fails if all of them flatten it to nothing.
static bool place_instance(Gathering *gathering, PoseTrack track, Vec3 center, Instance *instance,
                           Affine *place) {
    World *world = &gathering->capture->snapshot.world;
    const uint32_t step_count = world->poses.count > MOST_POSES && track.step_count ? 1 : track.step_count;
    const size_t first = world->poses.count;
    bool any = false;
    for (uint32_t step = 0; step <= step_count; step++) {
        Affine pose = centered(track_at(track, step, step_count), center);
        if (affine_thicken(&pose) && fabs(affine_determinant(&pose)) >= SMALLEST_VOLUME && !any) {
            any = true;
            *place = pose;
        }
        if (step_count)
            ARRAY_PUSH(world->poses, affine_to_float(&pose));
    }
    if (!any) {
        world->poses.count = first;
        return false;
    }
    *instance = (Instance){affine_to_float(place), .first_pose = step_count ? (uint32_t)first : 0,
                           .step_count = (uint16_t)step_count};
    gathering->moves |= step_count > 0;
    return true;
}

static void add_instance(Gathering *gathering, const Slice *slice, Instance instance, Appearance appearance,
                         Lifetime lifetime) {
    Snapshot *snapshot = &gathering->capture->snapshot;
    World *world = &snapshot->world;
    const int32_t *materials = appearance.piece_count > 1
                                   ? &snapshot->piece_materials.items[appearance.first_piece]
                                   : &appearance.material;
    const Tint tint = appearance.tint;
    instance.part = &slice->part;
    instance.flags |= (uint16_t)shading_note_pieces(snapshot, materials, (size_t)appearance.piece_count,
                                                    slice->geometry.opacities || tint.opacity < 1);
    set_instance(world, snapshot->appearances.count, &instance, &gathering->changed);
    if (world->lifetimes.count || lifetime.birth > 0 || lifetime.death <= 1) {
        while (world->lifetimes.count < snapshot->appearances.count)
            ARRAY_PUSH(world->lifetimes, (Lifetime){0, INFINITY});
        ARRAY_PUSH(world->lifetimes, lifetime);
        gathering->moves = true;
    }
    gathering->moves |= slice->part.step_count > 0;
    snapshot->tinted |= tint.opacity != 1 || tint.color.x != 1 || tint.color.y != 1 || tint.color.z != 1;
    if (slice->part.count > snapshot->largest_part)
        snapshot->largest_part = slice->part.count;

    const Affine place = affine_from_float(&instance.world_from_local);
    const Vec3 size = bounds_size(slice->part.bounds);
    appearance.first_light = -1;
    appearance.kind = slice->geometry.kind;
    appearance.geometry = &slice->geometry;
    appearance.size =
        bounds_is_empty(slice->part.bounds) || slice->geometry.endless
            ? INFINITY
            : (float)scalar_min(fabs(size.x * size.y * size.z * affine_determinant(&place)), 1e38);
    ARRAY_PUSH(snapshot->appearances, appearance);
}

static bool is_empty(const Figure *figure) {
    const Part *part = &figure->slices.items[0].part;
    return figure->slices.count == 1 && !part->count && part->kind != PART_PLANE && part->kind != PART_CUSTOM;
}

static bool gather_instance(void *context, const Placement *placement) {
    Gathering *gathering = context;
    Snapshot *snapshot = &gathering->capture->snapshot;
    const Stage *stage = gathering->stage;
    const Node *node = &stage->scene->nodes.items[placement->node];
    if (!placement->visible.camera && !placement->visible.shadow)
        return true;
    const Figure *figure = figures_get(&gathering->capture->figures, placement->node,
                                       stage->root->render.accelerator, gathering->pool);
    Affine poses[TRACK_MOST_STEPS + 1], place;
    PoseTrack track = placement->track;
    if (track.step_count) {
        memcpy(poses, track.poses, (track.step_count + 1) * sizeof *poses);
        track = (PoseTrack){poses, track_simplify(poses, track.step_count,
                                                  track_precision(stage, poses, placement->shape->bounds))};
    }
    Instance instance;
    if (is_empty(figure) || !place_instance(gathering, track, snapshot->center, &instance, &place))
        return true;
    if (vec3_largest(bounds_size(affine_bounds(&place, placement->shape->bounds))) > 4 * PARAM_LARGEST)
        return report_add(gathering->report, node->entity->source,
                          "at %g s it is larger than the limit of %g m; scale it down", stage->time,
                          PARAM_LARGEST);
    if (snapshot->appearances.count >= MOST_INSTANCES)
        return report_add(gathering->report, node->entity->source,
                          "at %g s its copies bring the frame past the limit of %d objects; use fewer",
                          stage->time, MOST_INSTANCES);

    instance.flags = (placement->visible.camera ? 0 : HIDDEN_FROM_CAMERA) |
                     (placement->visible.shadow ? 0 : HIDDEN_FROM_SHADOWS);
    const bool sliced =
        figure->slices.count > 1 && (gathering->slices += figure->slices.count) <= MOST_SLICES;
    for (size_t i = 0; i < (sliced ? figure->slices.count : 1); i++) {
        const Slice *slice = &figure->slices.items[i];
        const int pieces = slice->geometry.kind == GEOMETRY_SOLID ? node->end - placement->node : 1;
        const Lifetime life = placement->lifetime;
        add_instance(gathering, slice, instance,
                     (Appearance){placement->node, placement->material, .tint = placement->tint,
                                  .piece_count = pieces},
                     sliced ? (Lifetime){fmaxf(life.birth, slice->lifetime.birth),
                                         fminf(life.death, slice->lifetime.death)}
                            : life);
    }
    return true;
}

static void build_prop(Slice *prop) {
    prop->part = geometry_part(&prop->geometry);
    part_build(&prop->part, ACCELERATOR_BVH, NULL);
}

static void make_props(Capture *capture) {
    const Vec2 size = {1, 1};
    Complaint unused;
    SHAPE_QUAD.build(&(ShapeInput){&size}, &capture->panel.geometry, &unused);
    capture->ball.geometry = (Geometry){.kind = GEOMETRY_SPHERE, .radius = 1};
    build_prop(&capture->panel);
    build_prop(&capture->ball);
}

static void add_prop(Gathering *gathering, const Slice *prop, PoseTrack track, int material, unsigned flags) {
    Instance instance;
    Affine place;
    if (!place_instance(gathering, track, vec3_all(0), &instance, &place))
        return;
    instance.flags = (uint16_t)flags;
    add_instance(gathering, prop, instance,
                 (Appearance){NO_NODE, material, .tint = {{1, 1, 1}, 1}, .piece_count = 1},
                 (Lifetime){0, INFINITY});
}

// Area lights and the fog are instances that no node stands for.
static void gather_props(Capture *capture, Gathering *gathering) {
    Snapshot *snapshot = &capture->snapshot;
    if (!capture->panel.part.count)
        make_props(capture);
    for (size_t i = 0; i < snapshot->lights.lamps.count; i++) {
        const Lamp *lamp = &snapshot->lights.lamps.items[i];
        add_prop(gathering, &capture->panel,
                 (PoseTrack){lamp->step_count ? lamp->places : &lamp->world_from_lamp, lamp->step_count},
                 material_set_add_lamp(&snapshot->materials, lamp->radiance), HIDDEN_FROM_CAMERA);
    }
    if (capture->fog.material >= 0) {
        const Affine place = affine_place(vec3_from_float(snapshot->camera.position), vec3_all(0),
                                          vec3_all(gathering->stage->root->fog.radius), vec3_all(0));
        add_prop(gathering, &capture->ball, (PoseTrack){&place, 0}, capture->fog.material, 0);
    }
}

static bool capture_camera(Snapshot *snapshot, const Stage *stage, PoseTrack track, Report *report) {
    snapshot->center = choose_center(stage);
    const Affine camera = centered(stage->world_from_node[stage->camera_node], snapshot->center);
    if (!(vec3_length(vec3_cross(camera.y, camera.z)) > 0))
        return report_add(report, stage->scene->nodes.items[stage->camera_node].entity->source,
                          "at %g s the camera's parent is scaled to nothing; give it a scale other than 0",
                          stage->time);
    snapshot->camera = camera_view(&stage->camera, &camera, stage_aspect(stage));
    snapshot->camera_path.count = 0;
    for (size_t step = 0; track.step_count && step <= track.step_count; step++) {
        const Affine pose = centered(track.poses[step], snapshot->center);
        CameraView view = snapshot->camera;
        view.position = vec3_to_float(pose.origin);
        view.right = vec3_to_float(pose.x);
        view.up = vec3_to_float(pose.y);
        view.forward = vec3_to_float(pose.z);
        view.unit_right = vec3_to_float(vec3_normalize(pose.x));
        view.unit_up = vec3_to_float(vec3_normalize(pose.y));
        ARRAY_PUSH(snapshot->camera_path, view);
    }
    return true;
}

bool capture_expose(Capture *capture, Stage *stage, double exposure, Pool *pool, Report *report) {
    Snapshot *snapshot = &capture->snapshot;
    World *world = &snapshot->world;
    if (!figures_sample(&capture->figures, stage, exposure, report) ||
        !tracks_sample(&capture->tracks, stage, exposure, report) ||
        !capture_camera(snapshot, stage, capture->tracks.camera, report) ||
        !shading_add_materials(snapshot, stage, &capture->fog, report))
        return false;
    shading_add_lights(snapshot, stage, &capture->tracks, pool);

    Gathering gathering = {capture, stage, pool, report,
                           .changed = !capture->world_builds || world->poses.count || world->lifetimes.count};
    snapshot->appearances.count = world->poses.count = world->lifetimes.count = 0;
    snapshot->tinted = false;
    snapshot->largest_part = 0;
    if (!placements_visit_moving(stage, &(Motions){&capture->tracks, &capture->figures, pool},
                                 gather_instance, &gathering))
        return false;
    gather_props(capture, &gathering);
    if (gathering.changed || gathering.moves || capture->figure_builds != capture->figures.builds ||
        world->instances.count != snapshot->appearances.count) {
        world->instances.count = snapshot->appearances.count;
        world_build(world, stage->root->render.accelerator, pool);
        capture->world_builds++;
        capture->figure_builds = capture->figures.builds;
    }
    snapshot->time = stage->time;
    snapshot->exposure =
        gathering.moves || snapshot->camera_path.count || snapshot->lights.places.count ? exposure : 0;
    shading_finish(snapshot);
    return true;
}

bool capture_update(Capture *capture, Stage *stage, Pool *pool, Report *report) {
    return capture_expose(capture, stage, stage->camera.shutter / stage->scene->fps, pool, report);
}

void capture_free(Capture *capture) {
    snapshot_free(&capture->snapshot);
    figures_free(&capture->figures);
    tracks_free(&capture->tracks);
    part_free(&capture->panel.part);
    part_free(&capture->ball.part);
    geometry_free(&capture->panel.geometry);
}

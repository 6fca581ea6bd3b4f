#include "shot/capture.h"

#include "shot/placements.h"

enum { MOST_INSTANCES = 2 * SCENE_MAX_NODES };
static const double SMALLEST_VOLUME = 1e-37; // that a float can divide by

// Floats are finest near zero, so the snapshot is centred near the camera. The centre keeps to a grid as
// coarse as the view is deep, which leaves most scenes unshifted and lets a moving camera reuse the world.
static Vec3 choose_center(const Stage *stage) {
    const Affine *camera = &stage->world_from_node[stage->scene->camera_node];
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
    Snapshot *snapshot;
    const Stage *stage;
    Pool *pool;
    Report *report;
    bool changed;
} Gathering;

static void add_instance(Gathering *gathering, Shape *shape, const Affine *place, Appearance appearance,
                         unsigned flags) {
    Snapshot *snapshot = gathering->snapshot;
    const int32_t *materials = appearance.piece_count > 1
                                   ? &snapshot->piece_materials.items[appearance.first_piece]
                                   : &appearance.material;
    const Instance instance = {
        .world_from_local = affine_to_float(place),
        .part = shape_part(shape, gathering->stage->root->render.accelerator, gathering->pool),
        .flags = (uint16_t)(flags | shading_note_pieces(snapshot, materials, (size_t)appearance.piece_count,
                                                        shape->geometry.opacities))};
    set_instance(&snapshot->world, snapshot->appearances.count, &instance, &gathering->changed);
    const Vec3 size = bounds_size(shape->bounds);
    appearance.first_light = -1;
    appearance.tint = (Tint){{1, 1, 1}, 1};
    appearance.kind = shape->geometry.kind;
    appearance.geometry = &shape->geometry;
    appearance.size =
        bounds_is_empty(shape->bounds)
            ? INFINITY
            : (float)scalar_min(fabs(size.x * size.y * size.z * affine_determinant(place)), 1e38);
    ARRAY_PUSH(snapshot->appearances, appearance);
}

static bool gather_instance(void *context, const Placement *placement) {

    Gathering *gathering = context;
    Snapshot *snapshot = gathering->snapshot;
    const Stage *stage = gathering->stage;
    const Node *node = &stage->scene->nodes.items[placement->node];
    Affine place = centered(placement->world_from_shape, snapshot->center);
    if (!(node->visible.camera || node->visible.shadow) || !affine_thicken(&place) ||
        fabs(affine_determinant(&place)) < SMALLEST_VOLUME)
        return true;
    if (vec3_largest(bounds_size(affine_bounds(&place, placement->shape->bounds))) > 4 * PARAM_LARGEST)
        return report_add(gathering->report, node->entity->source,
                          "at %g s it is larger than the limit of %g m; scale it down", stage->time,
                          PARAM_LARGEST);
    if (snapshot->appearances.count == MOST_INSTANCES)
        return report_add(gathering->report, node->entity->source,
                          "at %g s its copies bring the frame past the limit of %d objects; use fewer",
                          stage->time, MOST_INSTANCES);

    const int pieces = placement->shape->geometry.kind == GEOMETRY_SOLID ? node->end - placement->node : 1;
    add_instance(gathering, placement->shape, &place,
                 (Appearance){placement->node, node->material, .piece_count = pieces},
                 (node->visible.camera ? 0 : HIDDEN_FROM_CAMERA) |
                     (node->visible.shadow ? 0 : HIDDEN_FROM_SHADOWS));
    return true;
}

static void make_props(Capture *capture) {
    const Vec2 size = {1, 1};
    Complaint unused;
    SHAPE_QUAD.build(&(ShapeInput){&size}, &capture->panel.geometry, &unused);
    capture->panel.bounds = bounds_around(vec3_all(0), (Vec3){0.5, 0, 0.5});
    capture->ball.geometry = (Geometry){.kind = GEOMETRY_SPHERE, .radius = 1};
    capture->ball.bounds = bounds_around(vec3_all(0), vec3_all(1));
    capture->panel.built = capture->ball.built = true;
}

// Area lights and the fog are instances that no node stands for.
static void gather_props(Capture *capture, Gathering *gathering) {
    Snapshot *snapshot = &capture->snapshot;
    if (!capture->panel.built)
        make_props(capture);
    for (size_t i = 0; i < snapshot->lights.lamps.count; i++) {
        const Lamp *lamp = &snapshot->lights.lamps.items[i];
        if (fabs(affine_determinant(&lamp->world_from_lamp)) > SMALLEST_VOLUME)
            add_instance(gathering, &capture->panel, &lamp->world_from_lamp,
                         (Appearance){NO_NODE, material_set_add_lamp(&snapshot->materials, lamp->radiance),
                                      .piece_count = 1},
                         HIDDEN_FROM_CAMERA);
    }
    if (capture->fog.material >= 0) {
        const Affine place = affine_place(vec3_from_float(snapshot->camera.position), vec3_all(0),
                                          vec3_all(gathering->stage->root->render.fog.radius), vec3_all(0));
        add_instance(gathering, &capture->ball, &place,
                     (Appearance){NO_NODE, capture->fog.material, .piece_count = 1}, 0);
    }
}

bool capture_update(Capture *capture, Stage *stage, Pool *pool, Report *report) {
    Snapshot *snapshot = &capture->snapshot;
    const Vec3 center = snapshot->center = choose_center(stage);
    const Affine camera = centered(stage->world_from_node[stage->scene->camera_node], center);
    if (!(vec3_length(vec3_cross(camera.y, camera.z)) > 0))
        return report_add(report, stage->scene->nodes.items[stage->scene->camera_node].entity->source,
                          "at %g s the camera's parent is scaled to nothing; give it a scale other than 0",
                          stage->time);
    snapshot->camera = camera_view(&stage->camera, &camera, stage_aspect(stage));
    if (!shading_add_materials(snapshot, stage, &capture->fog, report))
        return false;
    shading_add_lights(snapshot, stage, pool);

    Gathering gathering = {snapshot, stage, pool, report,
                           !capture->world_builds || capture->shape_builds != stage->shapes.builds};
    snapshot->appearances.count = 0;
    if (!placements_visit(stage, 0, (int)stage->scene->nodes.count, gather_instance, &gathering))
        return false;
    gather_props(capture, &gathering);
    if (gathering.changed || snapshot->world.instances.count != snapshot->appearances.count) {
        snapshot->world.instances.count = snapshot->appearances.count;
        world_build(&snapshot->world, stage->root->render.accelerator, pool);
        capture->world_builds++;
        capture->shape_builds = stage->shapes.builds;
    }
    shading_finish(snapshot);
    return true;
}

void capture_free(Capture *capture) {
    snapshot_free(&capture->snapshot);
    part_free(&capture->panel.part);
    part_free(&capture->ball.part);
    geometry_free(&capture->panel.geometry);
}

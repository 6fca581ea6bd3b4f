#include "shot/capture.h"

#include "shot/placements.h"

enum { MOST_INSTANCES = 2 * SCENE_MAX_NODES };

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

static void capture_materials(Snapshot *snapshot, Stage *stage) {
    // A shape's pieces are its node and those below it.
    for (size_t i = snapshot->piece_materials.count; i < stage->scene->nodes.count; i++)
        ARRAY_PUSH(snapshot->piece_materials, stage->scene->nodes.items[i].material);
    snapshot->materials.count = 0;
    for (size_t i = 0; i < stage->scene->entities[FAMILY_MATERIAL].count; i++) {
        const Entity *entity = &stage->scene->entities[FAMILY_MATERIAL].items[i];
        ARRAY_PUSH(snapshot->materials, material_flatten(entity->type, stage_values(stage, &entity->common),
                                                         stage_values(stage, &entity->own)));
    }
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
    Vec3 center;
    Pool *pool;
    Report *report;
    bool changed;
} Gathering;

static bool gather_instance(void *context, const Placement *placement) {
    const double smallest_volume = 1e-37; // that a float can divide by
    Gathering *gathering = context;
    Snapshot *snapshot = gathering->snapshot;
    const Stage *stage = gathering->stage;
    const Node *node = &stage->scene->nodes.items[placement->node];
    Affine place = centered(placement->world_from_shape, gathering->center);
    if (!(node->visible.camera || node->visible.shadow) || !affine_thicken(&place) ||
        fabs(affine_determinant(&place)) < smallest_volume)
        return true;
    if (vec3_largest(bounds_size(affine_bounds(&place, placement->shape->bounds))) > 4 * PARAM_LARGEST)
        return report_add(gathering->report, node->entity->source,
                          "at %g s it is larger than the limit of %g m; scale it down", stage->time,
                          PARAM_LARGEST);
    if (snapshot->appearances.count == MOST_INSTANCES)
        return report_add(gathering->report, node->entity->source,
                          "at %g s its copies bring the frame past the limit of %d objects; use fewer",
                          stage->time, MOST_INSTANCES);

    const Instance instance = {
        .world_from_local = affine_to_float(&place),
        .part = shape_part(placement->shape, stage->root->render.accelerator, gathering->pool),
        .flags = (node->visible.camera ? 0 : HIDDEN_FROM_CAMERA) |
                 (node->visible.shadow ? 0 : HIDDEN_FROM_SHADOWS)};
    set_instance(&snapshot->world, snapshot->appearances.count, &instance, &gathering->changed);
    const Geometry *geometry = &placement->shape->geometry;
    ARRAY_PUSH(snapshot->appearances,
               (Appearance){placement->node, node->material, -1, geometry->kind, geometry});
    return true;
}

static void capture_emitters(Snapshot *snapshot, const Stage *stage) {
    ARRAY(Float3) radiances = {0};
    for (size_t i = 0; i < snapshot->appearances.count; i++) {
        Appearance *appearance = &snapshot->appearances.items[i];
        const int first = appearance->first_piece,
                  end = appearance->kind == GEOMETRY_SOLID ? stage->scene->nodes.items[first].end : first + 1;
        bool glows = false;
        radiances.count = 0;
        for (int piece = first; piece < end; piece++) {
            const Float3 emission =
                snapshot->materials.items[snapshot->piece_materials.items[piece]].emission;
            ARRAY_PUSH(radiances, emission);
            glows |= vec3_largest(vec3_from_float(emission)) > 0;
        }
        if (glows)
            appearance->first_light = light_set_add_emitter(
                &snapshot->lights, &snapshot->world, (int32_t)i, radiances.items, radiances.count,
                snapshot->world.instances.items[i].flags & HIDDEN_FROM_SHADOWS);
    }
    free(radiances.items);
}

static void capture_lights(Snapshot *snapshot, Stage *stage, Vec3 center, Pool *pool) {
    light_set_clear(&snapshot->lights);
    for (size_t i = 0; i < stage->scene->nodes.count; i++) {
        const Node *node = &stage->scene->nodes.items[i];
        if (node->family != FAMILY_LIGHT)
            continue;
        const Affine place = centered(stage_parent_transform(stage, node), center);
        light_set_add(&snapshot->lights, node->entity->type, stage_values(stage, &node->entity->common),
                      stage_values(stage, &node->entity->own), &place, pool);
    }
    capture_emitters(snapshot, stage);
    light_set_finish(&snapshot->lights);
}

bool capture_update(Capture *capture, Stage *stage, Pool *pool, Report *report) {
    Snapshot *snapshot = &capture->snapshot;
    const Vec3 center = choose_center(stage);
    const Affine camera = centered(stage->world_from_node[stage->scene->camera_node], center);
    if (!(vec3_length(vec3_cross(camera.y, camera.z)) > 0))
        return report_add(report, stage->scene->nodes.items[stage->scene->camera_node].entity->source,
                          "at %g s the camera's parent is scaled to nothing; give it a scale other than 0",
                          stage->time);
    snapshot->camera = camera_view(&stage->camera, &camera, stage_aspect(stage));
    capture_materials(snapshot, stage);

    Gathering gathering = {snapshot, stage,
                           center,   pool,
                           report,   !capture->world_builds || capture->shape_builds != stage->shapes.builds};
    snapshot->appearances.count = 0;
    if (!placements_visit(stage, 0, (int)stage->scene->nodes.count, gather_instance, &gathering))
        return false;
    if (gathering.changed || snapshot->world.instances.count != snapshot->appearances.count) {
        snapshot->world.instances.count = snapshot->appearances.count;
        world_build(&snapshot->world, stage->root->render.accelerator, pool);
        capture->world_builds++;
        capture->shape_builds = stage->shapes.builds;
    }
    capture_lights(snapshot, stage, center, pool);
    return true;
}

void capture_free(Capture *capture) {
    snapshot_free(&capture->snapshot);
}

#include "shot/inspect.h"

#include "scene/model.h"
#include "shot/inspect_text.h"
#include "shot/placements.h"
#include "shot/rig.h"
#include "shot/simulation.h"

static void add_pose(Text *text, const Affine *a) {
    const double rows[] = {a->x.x, a->y.x, a->z.x, a->origin.x, a->x.y, a->y.y, a->z.y, a->origin.y,
                           a->x.z, a->y.z, a->z.z, a->origin.z, 0,      0,      0,      1};
    inspect_add_vector(text, "{\"position\": ", a->origin);
    inspect_add_numbers(text, ", \"matrix\": ", rows, COUNT_OF(rows));
}

static void add_camera(const Stage *stage, Text *text) {
    const Affine parent = stage_parent_transform(stage, &stage->scene->nodes.items[stage->camera_node]);
    const Affine *place = &stage->world_from_node[stage->camera_node];
    const Camera *camera = &stage->camera;
    add_pose(text, place);
    const char *name = stage->scene->nodes.items[stage->camera_node].name;
    if (name) {
        text_add(text, ", \"name\": ");
        text_add_quoted(text, name);
    }
    inspect_add_vector(text, ", \"look_at\": ", affine_point(&parent, camera->look_at));
    if (camera->projection == PROJECTION_PERSPECTIVE)
        inspect_add_number(text, ", \"fov\": ", camera->fov);
    if (camera->projection == PROJECTION_ORTHOGRAPHIC)
        inspect_add_number(text, ", \"height\": ", camera->height);
    if (camera->aperture > 0) {
        inspect_add_number(text, ", \"aperture\": ", camera->aperture);
        inspect_add_number(text, ", \"focus_distance\": ", camera_focus_distance(camera, place));
    }
    text_add(text, "}");
}

typedef struct PointList {
    Text *text;
    bool any;
} PointList;

static bool list_points(void *context, const Placement *placement) {
    PointList *list = context;
    const Mesh *mesh = &placement->shape->geometry.mesh;
    for (size_t i = 0; i < (mesh->source_count ? mesh->source_count : mesh->vertex_count); i++) {
        inspect_add_vector(list->text, list->any ? ", " : ", \"points\": [",
                           affine_point(&placement->world_from_shape, vec3_from_float(mesh->positions[i])));
        list->any = true;
    }
    return true;
}

// Of the node and its children, if any of them is a mesh.
static void add_points(const Stage *stage, int node, Text *text) {
    PointList list = {text, false};
    placements_visit(stage, node, stage->scene->nodes.items[node].end, list_points, &list);
    text_add(text, list.any ? "]" : "");
}

static void add_object(const Stage *stage, int node, bool points, Text *text) {
    add_pose(text, &stage->world_from_node[node]);
    inspect_add_bounds(text, placements_bounds(stage, node));
    text_printf(text, ", \"id\": %d", node + 1);
    if (!stage->visible[node].camera && !stage->visible[node].shadow)
        text_add(text, ", \"visible\": false");
    simulation_inspect_object(stage->simulation, node, text);
    rig_describe(stage, node, text);
    model_describe(stage->scene->nodes.items[node].entity, text);
    if (points)
        add_points(stage, node, text);
    text_add(text, "}");
}

static void add_named(const Stage *stage, Family family, bool points, Text *text) {
    const char *separator = "";
    for (int i = 0; i < (int)stage->scene->nodes.count; i++) {
        const Node *node = &stage->scene->nodes.items[i];
        if (!node->name || node->family != family)
            continue;
        text_add(text, separator);
        text_add_quoted(text, node->name);
        if (family == FAMILY_OBJECT) {
            text_add(text, ": ");
            add_object(stage, i, points, text);
        } else {
            inspect_add_vector(text, ": {\"position\": ", stage->world_from_node[i].origin);
            text_add(text, "}");
        }
        separator = ", ";
    }
}

void inspect_frame(const Stage *stage, int frame, bool points, Text *text) {
    text_printf(text, "{\"frame\": %d, \"time\": ", frame);
    text_add_number(text, stage->time);
    text_add(text, ", \"camera\": ");
    add_camera(stage, text);
    text_add(text, ", \"objects\": {");
    add_named(stage, FAMILY_OBJECT, points, text);
    text_add(text, "}, \"lights\": {");
    add_named(stage, FAMILY_LIGHT, points, text);
    text_add(text, "}");
    simulation_inspect(stage->simulation, points, text);
    text_add(text, "}\n");
}

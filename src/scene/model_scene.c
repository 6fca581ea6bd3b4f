// The scene that stands for a model file given alone: framed, lit, and playing its clip or else turning.
#include "base/file.h"
#include "math/color.h"
#include "scene/fingerprint.h"
#include "scene/model.h"
#include "scene/model_object.h"

#include <strings.h>

// Blender writes a clip for each object that moves, and they are meant to play together.
static bool clips_are_apart(const Model *model) {
    Table owners = {0};
    bool apart = model->clips.count > 1;
    for (size_t i = 0; i < model->clips.count; i++) {
        for (size_t k = 0; k < model->clips.items[i].channel_count; k++) {
            const int node = model->clips.items[i].channels[k].node;
            int *owner = table_slot(&owners, &node, sizeof node);
            apart &= *owner == TABLE_ABSENT || *owner == (int)i;
            *owner = (int)i;
        }
    }
    table_free(&owners);
    return apart;
}

// Roughly, the irradiance that its own lights give its middle.
static double own_light(const Model *model, Bounds bounds) {
    Affine *places = model_places(model, NULL);
    double sum = 0;
    for (size_t i = 0; i < model->nodes.count; i++) {
        if (model->nodes.items[i].light == MODEL_NONE)
            continue;
        const ModelLight *light = &model->lights.items[model->nodes.items[i].light];
        const double distance = scalar_max(vec3_distance(places[i].origin, bounds_center(bounds)),
                                           vec3_length(bounds_size(bounds)) / 4);
        sum += light->intensity * color_luminance(light->color) /
               (light->kind == MODEL_SUN ? 1 : distance * distance);
    }
    free(places);
    return sum;
}

static void add_turning(Text *json, const Placing *placing, Bounds bounds) {
    const JointPose pose = placing_pose(placing, bounds);
    model_add_vec3(
        json, "pivot",
        vec3_clamp(quat_rotate(pose.rotation, bounds_center(bounds)), -PARAM_LARGEST, PARAM_LARGEST));
    text_add(
        json,
        ", \"rotation\": {\"keys\": [{\"t\": 0, \"value\": [0, 0, 0]}, {\"t\": 4, \"value\": [0, 360, 0]}]}");
}

// A shot that the file has set up is shown through its camera.
static void add_own_camera(Text *json, const Model *model) {
    for (const ModelNode *node = model->nodes.items; node < model->nodes.items + model->nodes.count; node++) {
        if (node->camera == MODEL_NONE || node->is_joint)
            continue;
        Text path = {0};
        text_printf(&path, "model/%s", node->name);
        text_add(json, ", \"cuts\": [{\"t\": 0, \"camera\": ");
        text_add_quoted(json, path.bytes);
        text_add(json, "}]");
        text_free(&path);
        return;
    }
}

// Exporters disagree about the units of light by a factor of 683, so only the balance of the lights is kept.
static void add_model(Text *json, const Asset *asset) {
    const double wanted_light = 2.5, longest_side = 1e9;
    const Model *model = &asset->model;
    const Bounds bounds = model_bounds(model);
    const bool plays = model->clips.count && (model->clips.items[0].duration > 0 || clips_are_apart(model));
    const bool z_up = strcasecmp(path_extension(asset->path), "stl") == 0; // as printers and CAD have it
    const Placing placing = {.up = z_up};
    const double light = own_light(model, bounds);
    text_printf(json, "\"model\", \"up\": \"%s\"", z_up ? "z" : "y");
    text_add(json, clips_are_apart(model) ? ", \"clip\": \"all\"" : "");
    if (!plays && vec3_largest(bounds_size(bounds)) < longest_side)
        add_turning(json, &placing, bounds);
    const bool lit = light > 0 && isfinite(light) && !model->converted;
    model_add_number(json, "light_strength", lit ? scalar_min(wanted_light / light, PARAM_LARGEST) : 0);
    text_add(json, lit ? "}], \"lights\": [{\"type\": \"environment\", \"intensity\": 0.35}]" : "}]");
    if (plays && !model->converted)
        add_own_camera(json, model);
}

// BVH does not say which way is up, but a figure starts taller than it is deep.
static void add_figure(Text *json, const Asset *asset) {
    const Model *model = &asset->model;
    JointPose *poses = model_rest_poses(model);
    asset->recording.sample(&asset->recording, 0, poses);
    Affine *places = model_places(model, poses);
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < model->nodes.count; i++)
        bounds = bounds_include(bounds, places[i].origin);
    const Vec3 size = bounds_size(bounds);
    text_printf(json, "\"skeleton\", \"rotation\": [%d, 0, 0]}]", size.z > 1.5 * size.y ? -90 : 0);
    free(poses);
    free(places);
}

Json *model_as_scene(Scene *scene, const char *path, Error *error) {
    Asset *asset = fingerprint_load(&MODEL_FILE, path, &scene->unnamed_files, error);
    if (!asset)
        return NULL;
    ARRAY_PUSH(scene->files, (LoadedFile){&MODEL_FILE, asset});
    Text json = {0};
    text_add(&json, "{\"timeline\": {}, \"image\": {\"background\": 0.16}, \"objects\": [{\"name\": "
                    "\"model\", \"type\": ");
    if (asset->model.primitives.count || !asset->model.nodes.count)
        add_model(&json, asset);
    else
        add_figure(&json, asset);
    text_add(&json, "}");
    Json *root = document_parse_option(&scene->document, path, json.bytes, error);
    text_free(&json);
    if (root) {
        Json *object = json_member(root, "objects")->child, *file = model_loaded_file(asset);
        document_copy_place(file, object);
        cJSON_AddItemToObject(object, "file", file);
    }
    return root;
}

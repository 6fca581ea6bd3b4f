#include "scene/model.h"

#include "render/camera.h"
#include "scene/model_object.h"
#include "shade/light.h"
#include "shade/material.h"

#include <string.h>

static const Param PARAMS[] = {
    {PARAM(ModelObject, file, FILE, NULL, "A glTF, OBJ, PLY or STL file, or any other that assimp converts"),
     .file = &MODEL_FILE, .flags = PARAM_REQUIRED},
    PLACING_PARAMS(ModelObject),
    LAYER_PARAMS(offsetof(ModelObject, own)),
    {PARAM(ModelObject, clips, LIST, NULL,
           "Clips that follow one another or play together, each laid over those before"),
     RANGE(0, 10000), ITEMS(BLOCK, .block = &LAYER_TYPE)},
    {PARAM(ModelObject, materials, LIST, NULL,
           "For the file's materials, by name, others to use in their place"),
     .flags = PARAM_NAMED, ITEMS(ENTITY, .family = &MATERIAL_FAMILY)},
    {PARAM(ModelObject, light_strength, NUMBER, "1",
           "Multiplies the strength of the file's lights; 0 leaves them out"),
     NOT_NEGATIVE, .flags = PARAM_FIXED},
    CONTROLS_PARAMS("Changes to the file's joints and nodes, by name, on top of the clips"),
};

static const Skeleton *skeleton(const void *values) {
    return &((const ModelObject *)values)->file->skeleton;
}

const Rigging MODEL_RIGGING = {skeleton, model_is_timed, model_play};

static bool check(const void *values, Complaint *complaint) {
    return rigging_check(&MODEL_RIGGING, values, complaint);
}

const ParamType MODEL_TYPE = {"model", "A whole imported scene, with its materials, skins and clips",
                              PARAM_TABLE(ModelObject, PARAMS), .check = check};

void model_add_number(Text *json, const char *key, double number) {
    text_printf(json, ", \"%s\": ", key);
    text_add_number(json, number);
}

void model_add_vec3(Text *json, const char *key, Vec3 value) {
    text_printf(json, ", \"%s\": ", key);
    for (int axis = 0; axis < 3; axis++) {
        text_add(json, axis ? ", " : "[");
        text_add_number(json, vec3_axis(value, axis));
    }
    text_add(json, "]");
}

Json *model_loaded_file(const void *content) {
    Json *node = cJSON_CreateNull();
    node->type = cJSON_Raw | cJSON_IsReference;
    node->valuestring = (char *)content;
    return node;
}

static void attach_pictures(Json *json, const Asset *asset) {
    const Json *file = json_member(json, "file");
    if (file)
        cJSON_ReplaceItemInObjectCaseSensitive(json, "file",
                                               model_loaded_file(asset->pictures[(int)file->valuedouble]));
    for (Json *child = json->child; child; child = child->next)
        attach_pictures(child, asset);
}

int model_read_entity(Reader *reader, const ParamFamily *family, const Json *source, Asset *asset,
                      Text *json) {
    const Param param = {.kind = PARAM_ENTITY, .family = family};
    Json *tree = cJSON_Parse(text_string(json));
    text_free(json);
    ARRAY_PUSH(reader->scene->defaults, tree);
    attach_pictures(tree, asset);
    document_copy_place(tree, source);
    int index = NO_ENTITY;
    return read_entity(reader, &param, tree, &index) ? index : NO_ENTITY;
}

typedef ARRAY(int) Entities;

// One object, while its entities are made.
typedef struct Expansion {
    Reader *reader;
    const Json *source;
    const ModelObject *object;
    Asset *asset;
    Entity blank;   // an object with every key at its default
    int *materials; // the scene's choice for each of the file's, or NO_ENTITY
    bool painted;   // the object has a "material" of its own, which the rest inherit
    Entities parts, lights, cameras;
} Expansion;

static Staging *open_staging(Reader *reader, const Json *source, Asset *asset) {
    const Model *model = &asset->model;
    Arena *arena = &reader->scene->arena;
    for (size_t i = 0; i < model->warnings.count; i++)
        report_warn(reader->report, json_follow(source, "file"), "%s", model->warnings.items[i]);
    Staging staging = {arena_alloc(arena, model->materials.count, sizeof(int)),
                       arena_alloc(arena, model->nodes.count, sizeof(AssetPart *)), bounds_empty()};
    for (size_t i = 0; i < model->materials.count; i++)
        staging.materials[i] = NO_ENTITY;
    for (size_t i = 0; i < model->nodes.count; i++) {
        const ModelNode *node = &model->nodes.items[i];
        const ModelMesh mesh = node->mesh == MODEL_NONE ? (ModelMesh){0} : model->meshes.items[node->mesh];
        staging.parts[i] = arena_alloc(arena, mesh.primitive_count, sizeof(AssetPart));
        for (size_t k = 0; k < mesh.primitive_count; k++)
            staging.parts[i][k] = asset_part(asset, node, &model->primitives.items[mesh.first_primitive + k]);
    }
    return arena_copy(arena, &staging, sizeof staging);
}

static bool choose_materials(Expansion *expansion) {
    const Model *model = &expansion->asset->model;
    const NamedMaterial *chosen = expansion->object->materials.items;
    const Json *written = script_substitute(expansion->reader, json_member(expansion->source, "materials"));
    bool sound = true;
    for (size_t i = 0; i < model->materials.count; i++)
        expansion->materials[i] = NO_ENTITY;
    for (size_t i = 0; i < expansion->object->materials.count; i++) {
        size_t index = 0;
        while (index < model->materials.count &&
               strcmp(model->materials.items[index].name, chosen[i].name) != 0)
            index++;
        if (index < model->materials.count) {
            expansion->materials[index] = chosen[i].material;
            continue;
        }
        Choices choices = {.guess.typed = chosen[i].name};
        for (size_t k = 0; k < model->materials.count; k++)
            choices_offer(&choices, model->materials.items[k].name);
        sound = choices_report(&choices, expansion->reader, json_member(written, chosen[i].name),
                               model->materials.count ? "choose from" : "it has none, so use \"material\"",
                               "the model has no material of this name");
    }
    return sound;
}

static bool add_part(Expansion *expansion, size_t node, const AssetPart *part) {
    Reader *reader = expansion->reader;
    if (++reader->entity_count > SCENE_MAX_ENTITIES)
        return reader_give_up(reader, expansion->source, "objects and materials that differ",
                              SCENE_MAX_ENTITIES);
    const int own = part->primitive->material;
    ObjectCommon *common = arena_copy(&reader->scene->arena, expansion->blank.common.values, sizeof *common);
    common->material = own == MODEL_NONE ? NO_ENTITY : expansion->materials[own];
    if (own != MODEL_NONE && common->material == NO_ENTITY && !expansion->painted &&
        (common->material = model_material_entity(reader, expansion->source, expansion->asset, own)) ==
            NO_ENTITY)
        return false;
    Entity entity = expansion->blank;
    entity.type = &ASSET_PART.params;
    entity.common.values = common;
    entity.own = (Animated){part, sizeof *part};
    entity.joint = (int)node + 1;
    ARRAY_PUSH(expansion->parts, (int)reader->scene->entities[FAMILY_OBJECT].count);
    ARRAY_PUSH(reader->scene->entities[FAMILY_OBJECT], entity);
    return true;
}

// A camera or a light takes the name of its node, unless that is needed for a joint.
static bool attach(Expansion *expansion, size_t node, const ParamFamily *family, Text *json, bool named) {
    const int index = model_read_entity(expansion->reader, family, expansion->source, expansion->asset, json);
    if (index == NO_ENTITY)
        return false;
    const ModelNode *holder = &expansion->asset->model.nodes.items[node];
    Entity *entity = &expansion->reader->scene->entities[format_family(family)].items[index];
    entity->joint = (int)node + 1;
    entity->name = named && !holder->is_joint ? holder->name : NULL;
    Entities *list = family == &LIGHT_FAMILY ? &expansion->lights : &expansion->cameras;
    ARRAY_PUSH(*list, index);
    return true;
}

// A fitted model keeps its look, so lights that fade with distance are scaled with it.
static bool add_light(Expansion *expansion, size_t node, const ModelLight *light, bool named) {
    static const char *const TYPES[] = {"sun", "point", "spot"};
    const double scale = light->kind == MODEL_SUN ? 1 : expansion->object->root.scale.x;
    Text json = {0};
    text_printf(&json, "{\"type\": \"%s\"", TYPES[light->kind]);
    model_add_vec3(&json, "color", light->color);
    model_add_number(
        &json, "intensity",
        scalar_min(light->intensity * expansion->object->light_strength * scale * scale, PARAM_LARGEST));
    if (light->kind != MODEL_POINT)
        model_add_vec3(&json, "direction", (Vec3){0, 0, -1});
    if (light->kind == MODEL_SPOT) {
        model_add_number(&json, "angle", light->outer);
        model_add_number(&json, "softness", 1 - light->inner / light->outer);
    }
    text_add(&json, "}");
    return attach(expansion, node, &LIGHT_FAMILY, &json, named);
}

static bool add_camera(Expansion *expansion, size_t node, const ModelCamera *camera) {
    Text json = {0};
    text_printf(&json, "{\"type\": \"%s\", \"position\": [0, 0, 0], \"look_at\": [0, 0, -1]",
                camera->orthographic ? "orthographic" : "perspective");
    model_add_number(&json, camera->orthographic ? "height" : "fov",
                     camera->orthographic ? scalar_clamp(camera->height * expansion->object->root.scale.x,
                                                         1e-12, PARAM_LARGEST)
                                          : camera->fov);
    text_add(&json, "}");
    return attach(expansion, node, &CAMERA_FAMILY, &json, true);
}

static bool add_node(Expansion *expansion, size_t index) {
    const Model *model = &expansion->asset->model;
    const ModelNode *node = &model->nodes.items[index];
    for (size_t k = 0; node->mesh != MODEL_NONE && k < model->meshes.items[node->mesh].primitive_count; k++)
        if (!add_part(expansion, index, &expansion->asset->staging->parts[index][k]))
            return false;
    return (node->camera == MODEL_NONE ||
            add_camera(expansion, index, &model->cameras.items[node->camera])) &&
           (node->light == MODEL_NONE || expansion->object->light_strength == 0 ||
            add_light(expansion, index, &model->lights.items[node->light], node->camera == MODEL_NONE));
}

static List keep(Reader *reader, Entities *entities) {
    const List list = {arena_copy(&reader->scene->arena, entities->items, entities->count * sizeof(int)),
                       entities->count};
    free(entities->items);
    return list;
}

static bool add_contents(Reader *reader, Entity *entity, const ModelObject *object) {
    const Model *model = &object->file->model;
    Text json = {0};
    text_add(&json, "{\"type\": \"group\"}");
    const int blank = model_read_entity(reader, &OBJECT_FAMILY, entity->source, object->file, &json);
    if (blank == NO_ENTITY)
        return false;
    Expansion expansion = {reader,
                           entity->source,
                           object,
                           object->file,
                           reader->scene->entities[FAMILY_OBJECT].items[blank],
                           memory_zeroed(model->materials.count, sizeof(int)),
                           ((const ObjectCommon *)entity->common.values)->material != NO_ENTITY};
    bool sound = choose_materials(&expansion);
    for (size_t i = 0; sound && i < model->nodes.count; i++)
        sound = add_node(&expansion, i);
    entity->parts = keep(reader, &expansion.parts);
    entity->lights = keep(reader, &expansion.lights);
    entity->cameras = keep(reader, &expansion.cameras);
    free(expansion.materials);
    if (sound && !entity->parts.count && !model->lights.count && !model->cameras.count)
        return report_add(
            reader->report, json_follow(entity->source, "file"), "%s has no meshes%s", object->file->path,
            model->clips.count
                ? "; show its joints with the type \"skeleton\", or give it to a model as \"motion\""
                : " to show");
    return sound;
}

bool model_expand(Reader *reader, Entity *entity) {
    ModelObject *object = (ModelObject *)entity->own.values; // the reader has only just made it
    Asset *asset = object->file;
    if (!asset->staging)
        asset->staging = open_staging(reader, entity->source, asset);
    if (placing_fits(&object->placing) && bounds_is_empty(asset->staging->bounds))
        asset->staging->bounds = model_bounds(&asset->model);
    object->root = placing_pose(&object->placing, asset->staging->bounds);
    const bool cued = model_cue_clips(reader, entity->source, object);
    if (add_contents(reader, entity, object) && cued)
        return true;
    entity->parts = entity->lights = entity->cameras = (List){0}; // it gets no joints for them to hang on
    return false;
}

static void add_name(Text *text, bool first, const char *name) {
    text_add(text, first ? "" : ", ");
    text_add_quoted(text, name);
}

void model_describe(const Entity *entity, Text *text) {
    if (entity->type != &MODEL_TYPE)
        return;
    const Asset *asset = ((const ModelObject *)entity->own.values)->file;
    const Model *model = &asset->model;
    text_add(text, ", \"clips\": {");
    for (size_t i = 0; i < model->clips.count; i++) {
        add_name(text, !i, model->clips.items[i].name);
        text_add(text, ": ");
        text_add_number(text, model->clips.items[i].duration);
    }
    text_add(text, "}, \"morph_targets\": [");
    Table seen = {0};
    for (size_t i = 0; i < asset->skeleton.weight_count; i++) {
        const char *name = asset->skeleton.weight_names[i];
        if (++*table_slot(&seen, name, strlen(name)) == 0)
            add_name(text, !i, name);
    }
    table_free(&seen);
    text_add(text, "], \"materials\": [");
    for (size_t i = 0; i < model->materials.count; i++)
        add_name(text, !i, model->materials.items[i].name);
    text_add(text, "]");
}

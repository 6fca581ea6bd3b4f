#include "scene/scene.h"

#include "base/file.h"
#include "scene/hierarchy.h"
#include "scene/reader.h"
#include "scene/texture_graph.h"
#include "shade/material.h"

#include <string.h>

static void count_frames(Scene *scene, double last_key_time, Report *report) {
    const Timeline *timeline = &((const SceneRoot *)scene->root.values)->timeline;
    const Json *source = json_member(scene->document.root, "timeline");
    scene->fps = timeline->fps;
    scene->frame_count = 1;
    scene->lacks_timeline = !source && last_key_time > 0;
    if (!source || !(timeline->fps > 0) || (json_member(source, "duration") && !(timeline->duration > 0)))
        return;

    double frames = round(timeline->duration * timeline->fps);
    if (isnan(frames))
        frames = scalar_max(round((last_key_time > 0 ? last_key_time : 1) * timeline->fps), 1);
    source = json_follow(source, "duration");
    if (frames < 1)
        report_format(report, source, "is less than one frame at %g fps; make it at least %g", timeline->fps,
                      1 / timeline->fps);
    else if (frames > SCENE_MAX_FRAMES)
        report_format(report, source, "makes %.0f frames, past the limit of %d; shorten it or lower \"fps\"",
                      frames, SCENE_MAX_FRAMES);
    else
        scene->frame_count = (int)frames;
}

typedef struct Fault {
    const Json *block;
    Complaint complaint;
} Fault;

// These two go by the JSON, since absent blocks have nothing to check.
static bool check_block(const ParamType *type, const char *values, const Json *json, Fault *fault);

static bool check_field(const Param *param, const char *field, const Json *json, Fault *fault) {
    if (param->kind == PARAM_BLOCK)
        return check_block(param->block, field, json, fault);
    if (param->kind == PARAM_VARIANT)
        return check_block(((const Variant *)field)->type, ((const Variant *)field)->values, json, fault);
    if (param->kind != PARAM_LIST || param_dimensions(param->item))
        return true;
    const char *item = ((const List *)field)->items;
    JSON_FOR_EACH (source, json) {
        if (!check_field(param->item, item, source, fault))
            return false;
        item += param_size(param->item);
    }
    return true;
}

static bool check_block(const ParamType *type, const char *values, const Json *json, Fault *fault) {
    for (const Json *member = cJSON_IsObject(json) ? json->child : NULL; member; member = member->next) {
        const Param *param = param_find(type, member->string);
        if (param && !check_field(param, values + param->offset, member, fault))
            return false;
    }
    fault->block = json;
    return !type->check || type->check(values, &fault->complaint);
}

static bool may_complain(const ParamType *type) {
    for (size_t i = 0; i < type->count; i++) {
        const Param *param = &type->params[i];
        const Param *item = param;
        while (item->item)
            item = item->item;
        if (item->kind == PARAM_VARIANT ||
            (item->kind == PARAM_BLOCK && (item != param || may_complain(item->block))))
            return true;
    }
    return type->check != NULL;
}

// Values that are right at each key can still clash in between, and that should not end a render halfway.
static void check_every_frame(const Scene *scene, const ParamType *type, const Animated *animated,
                              const Json *source, Report *report) {
    if (!animated_changes(animated) || !may_complain(type))
        return;
    bool sound = true;
    for (int frame = 1; frame < scene->frame_count && sound; frame++) {
        Arena scratch = {0};
        Fault fault;
        sound = check_block(type, animated_at(animated, scene_time(scene, frame), &scratch), source, &fault);
        if (!sound) {
            error_prefix(&fault.complaint.error, "at frame %d: ", frame);
            report_complaint(report, fault.block, &fault.complaint);
        }
        arena_free(&scratch);
    }
}

static void check_animation(const Scene *scene, Report *report) {
    for (int family = 0; family < FAMILY_COUNT; family++) {
        for (size_t i = 0; i < scene->entities[family].count; i++) {
            const Entity *entity = &scene->entities[family].items[i];
            if (!entity->sound)
                continue;
            check_every_frame(scene, SCENE_FAMILIES[family]->common, &entity->common, entity->source, report);
            check_every_frame(scene, entity->type, &entity->own, entity->source, report);
        }
    }
}

static bool load_document(Document *document, const char *path, const Override *overrides,
                          size_t override_count, Report *report) {
    Error error;
    if (strcasecmp(path_extension(path), "obj") == 0 || strcasecmp(path_extension(path), "ply") == 0)
        return report_add(
            report, NULL,
            "%s: this is a mesh; name it in a scene: {\"objects\": [{\"type\": \"mesh\", \"file\": \"%s\"}]}",
            path, path_name(path));
    document->root = document_parse_file(document, path, &error);
    if (!document->root) {
        report_error(report, &error);
        return false;
    }
    if (!cJSON_IsObject(document->root))
        return report_add(report, document->root,
                          "a scene is a block such as {\"objects\": [...]}, but this is %s",
                          json_kind_name(document->root));
    for (size_t i = 0; i < override_count; i++)
        if (!override_apply(document, &overrides[i], &error))
            report_error(report, &error);
    return true;
}

bool scene_load(Scene *scene, const char *path, const Override *overrides, size_t override_count,
                Report *report) {
    static const Param DEFAULT_MATERIAL = {.kind = PARAM_ENTITY,
                                           .family = &MATERIAL_FAMILY,
                                           .initial = "{\"type\": \"diffuse\", \"color\": 0.7}"};
    if (!load_document(&scene->document, path, overrides, override_count, report))
        return false;

    SceneRoot *root = arena_alloc(&scene->arena, 1, sizeof *root);
    Reader reader = {.scene = scene, .report = report, .fps = &root->timeline.fps};
    Target target = {.values = (char *)root, .size = sizeof *root};
    read_block(&reader, &SCENE_TYPE, scene->document.root, &target, 0);
    scene->root = target_finish(&reader, &target);
    read_default(&reader, &DEFAULT_MATERIAL, &(Target){.values = (char *)&scene->default_material}, 0);
    count_frames(scene, reader.last_key_time, report);
    reader_free(&reader);

    check_animation(scene, report);
    texture_graph_check(scene, report);
    hierarchy_build(scene, report);
    return !report->count;
}

void scene_free(Scene *scene) {
    for (int family = 0; family < FAMILY_COUNT; family++)
        free(scene->entities[family].items);
    for (size_t i = 0; i < scene->defaults.count; i++)
        cJSON_Delete(scene->defaults.items[i]);
    for (size_t i = 0; i < scene->files.count; i++)
        if (scene->files.items[i].content)
            scene->files.items[i].kind->release(scene->files.items[i].content);
    free(scene->defaults.items);
    free(scene->files.items);
    free(scene->nodes.items);
    free(scene->order);
    document_free(&scene->document);
    arena_free(&scene->arena);
    *scene = (Scene){0};
}

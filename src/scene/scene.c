#include "scene/scene.h"

#include "scene/hierarchy.h"
#include "scene/reader.h"
#include "shade/material.h"

static void count_frames(Scene *scene, double last_key_time, Report *report) {
    const Timeline *timeline = &((const SceneRoot *)scene->root.values)->timeline;
    const Json *source = json_member(scene->document.root, "timeline");
    scene->fps = timeline->fps;
    scene->frame_count = 1;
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

static bool passes_check(const ParamType *type, const Animated *animated, double time, Complaint *complaint) {
    Arena scratch = {0};
    bool passes = !type->check || !animated_changes(animated) ||
                  type->check(animated_at(animated, time, &scratch), complaint);
    arena_free(&scratch);
    return passes;
}

// Values that are right at each key can still clash in between, and that should not end a render halfway.
static void check_every_frame(const Scene *scene, const ParamType *type, const Animated *animated,
                              const Json *source, Report *report) {
    if (!type->check || !animated_changes(animated))
        return;
    for (int frame = 1; frame < scene->frame_count; frame++) {
        Complaint complaint;
        if (!passes_check(type, animated, scene_time(scene, frame), &complaint)) {
            error_prefix(&complaint.error, "at frame %d: ", frame);
            report_complaint(report, source, &complaint);
            return;
        }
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

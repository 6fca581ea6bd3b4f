#include "scene/scene.h"

#include "anim/water/shapes.h"
#include "base/file.h"
#include "import/model_read.h"
#include "render/camera.h"
#include "scene/hierarchy.h"
#include "scene/include.h"
#include "scene/material_graph.h"
#include "scene/model.h"
#include "scene/reader.h"
#include "scene/texture_graph.h"
#include "shade/material.h"
#include "value/formula.h"
#include "value/journey.h"

#include <string.h>

static void count_frames(Scene *scene, const Reader *reader, Report *report) {
    const double last_key_time = reader->last_key_time;
    const Timeline *timeline = &((const SceneRoot *)scene->root.values)->timeline;
    const Json *source = json_member(scene->document.root, "timeline");
    scene->fps = timeline->fps;
    scene->frame_count = 1;
    scene->lacks_timeline = !source && (last_key_time > 0 || reader->uses_time);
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
        report_format(report, source, "makes %.10g frames, past the limit of %d; shorten it or lower \"fps\"",
                      frames, SCENE_MAX_FRAMES);
    else
        scene->frame_count = (int)frames;
}

static bool check_watch(const Scene *scene, const Watch *watch, int frame, Report *report) {
    const double time = scene_time(scene, frame);
    Complaint complaint = {.key = ""};
    Arena scratch = {0};
    const bool sound = watch->formula
                           ? formula_check(watch->formula, time, &complaint.error)
                           : watch->type->check(animated_at(watch->block, time, &scratch), &complaint);
    arena_free(&scratch);
    if (!sound) {
        error_prefix(&complaint.error, "at frame %d: ", frame);
        report_complaint(report, watch->source, &complaint);
    }
    return sound;
}

bool scene_check_frame(const Scene *scene, int frame, Report *report) {
    for (size_t i = 0; i < scene->watches.count; i++)
        if (!check_watch(scene, &scene->watches.items[i], frame, report))
            return false;
    return true;
}

// Values that are right at each key can still clash in between, and that should not end a render halfway.
// Where checking every frame would hold up the start, the stage checks the frames that it comes to.
static void check_animation(Scene *scene, Report *report) {
    enum { MOST_CHECKS = 1000000 };
    const size_t stride = 1 + scene->watches.count * (size_t)scene->frame_count / MOST_CHECKS;
    scene->watched_throughout = stride == 1;
    const Json *faulty = NULL; // one complaint will do for all the copies of a repeat
    for (size_t i = 0; i < scene->watches.count; i++) {
        const Watch *watch = &scene->watches.items[i];
        for (size_t frame = stride; frame < (size_t)scene->frame_count && watch->source != faulty;
             frame += stride)
            if (!check_watch(scene, watch, (int)frame, report))
                faulty = watch->source;
    }
}

static void time_cuts(Reader *reader, const SceneRoot *root) {
    Cut *cuts = (Cut *)root->cuts.items; // still the reader's own
    const Json *source = json_member(reader->scene->document.root, "cuts");
    for (size_t i = 0; cuts && i < root->cuts.count; i++) {
        cuts[i].t = scalar_or(cuts[i].t, cuts[i].frame / *reader->fps);
        // The order means nothing if a cut or the frame rate could not be read.
        const bool known = i && cuts[i].camera.name && cuts[i - 1].camera.name && isfinite(cuts[i - 1].t);
        if (known && cuts[i].t <= cuts[i - 1].t)
            report_format(
                reader->report, json_item_or_list(source, i, root->cuts.count),
                "is at %g s, but the cut before it is at %g s; put cuts in order, each at its own time",
                cuts[i].t, cuts[i - 1].t);
    }
}

int scene_camera_at(const Scene *scene, double time) {
    const List *cuts = &((const SceneRoot *)scene->root.values)->cuts;
    int node = scene->camera_node;
    for (size_t i = 0; i < cuts->count && ((const Cut *)cuts->items)[i].t <= time; i++)
        node = scene_linked(scene, NO_NODE, ((const Cut *)cuts->items)[i].camera);
    return node;
}

bool scene_is_physical(const Node *node) {
    return node->simulated || node->family == FAMILY_SIMULATOR ||
           (node->family == FAMILY_OBJECT && (((const ObjectCommon *)node->entity->common.values)->collider ||
                                              node->entity->type == &SHAPE_WATER.params));
}

bool scene_aims_camera(const Entity *camera) {
    return steering_turns(camera->steering.values) ||
           journey_orienting(&camera->common, offsetof(CameraCommon, position));
}

bool scene_frames_subject(const Node *node) {
    const Entity *entity = node->entity;
    if (node->family != FAMILY_CAMERA || !entity->sound)
        return false;
    CameraCommon common = *(const CameraCommon *)entity->common.values;
    if (scene_aims_camera(entity))
        common.look_at = vec3_all(0);
    if (steering_moves(entity->steering.values))
        common.position = vec3_all(0);
    return camera_needs_subject(entity->type, &common, entity->own.values);
}

static bool load_document(Scene *scene, const char *path, Report *report) {
    Document *document = &scene->document;
    Error error;
    document->root = model_is_file(path) ? model_as_scene(scene, path, &error)
                                         : document_parse_file(document, path, &error);
    if (!document->root) {
        report_error(report, &error);
        return false;
    }
    if (!cJSON_IsObject(document->root))
        return report_add(report, document->root,
                          "a scene is a block such as {\"objects\": [...]}, but this is %s",
                          json_kind_name(document->root));
    return include_files(document, path, report);
}

// Definitions are known by their keys, and declared before they are read, so vars must be in place by then.
static void inline_definitions(Reader *reader, Json *root) {
    for (Json *map = root->child; map; map = map->next) {
        const Param *param = param_find(&SCENE_TYPE, map->string);
        if (!param || param->kind != PARAM_MAP || !param->family)
            continue;
        map = script_inline(reader, root, map);
        for (Json *member = cJSON_IsObject(map) ? map->child : NULL; member; member = member->next)
            member = is_ignored_key(member->string) ? member : script_inline(reader, map, member);
    }
}

bool scene_load(Scene *scene, const char *path, const Override *overrides, size_t override_count,
                Report *report) {
    static const Param DEFAULT_MATERIAL = {.kind = PARAM_ENTITY,
                                           .family = &MATERIAL_FAMILY,
                                           .initial = "{\"type\": \"diffuse\", \"color\": 0.7}"};
    static const Param DEFAULT_CAMERA = {.kind = PARAM_ENTITY, .family = &CAMERA_FAMILY, .initial = "{}"};
    if (!load_document(scene, path, report))
        return false;
    const size_t declared_vars = json_length(json_member(scene->document.root, "vars"));
    Error error;
    for (size_t i = 0; i < override_count; i++)
        if (!override_apply(&scene->document, &overrides[i], &error))
            report_error(report, &error);

    SceneRoot *root = arena_alloc(&scene->arena, 1, sizeof *root);
    Reader reader = {
        .scene = scene, .report = report, .fps = &root->timeline.fps, .timeline = &root->timeline};
    Target target = {.values = (char *)root, .size = sizeof *root};
    file_digest_reads(&scene->unnamed_files);
    script_open(&reader, json_member(scene->document.root, "vars"));
    inline_definitions(&reader, scene->document.root);
    read_block(&reader, &SCENE_TYPE, scene->document.root, &target, 0);
    script_check_vars(&reader, declared_vars);
    if (root->camera == NO_ENTITY && !root->cameras.count && !root->cuts.count)
        read_default(&reader, &DEFAULT_CAMERA, &target, offsetof(SceneRoot, camera));
    time_cuts(&reader, root);
    scene->references = references_finish(&reader, &reader.top_references);
    scene->root = target_finish(&reader, &target);
    read_default(&reader, &DEFAULT_MATERIAL, &(Target){.values = (char *)&scene->default_material}, 0);
    file_digest_reads(NULL);
    count_frames(scene, &reader, report);
    const bool exhausted = reader.exhausted;
    reader_free(&reader);
    if (exhausted)
        return false;

    check_animation(scene, report);
    texture_graph_check(scene, report);
    material_graph_check(scene, report);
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
    free(scene->meanings.items);
    table_free(&scene->meaning_of);
    free(scene->nodes.items);
    free(scene->order);
    free(scene->links.items);
    free(scene->watches.items);
    document_free(&scene->document);
    arena_free(&scene->arena);
    *scene = (Scene){0};
}

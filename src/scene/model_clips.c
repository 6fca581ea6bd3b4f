// Which clips a model plays, and when.
#include "import/retarget.h"
#include "scene/model_object.h"

#include <string.h>

enum { TRAVEL_RECORDED, TRAVEL_IN_PLACE, TRAVEL_ONWARD };

static const Param PARAMS[] = {
    LAYER_PARAMS(0),
    {PARAM(Layer, end, NUMBER, NULL, "When it starts to fade out again; by default never"),
     .flags = PARAM_FIXED, .unit = "s"},
    {PARAM(Layer, fade, NUMBER, "0", "How long it takes to replace the clips before it"), NOT_NEGATIVE,
     .flags = PARAM_FIXED, .unit = "s"},
    {PARAM(Layer, weight, NUMBER, "1", "How far it replaces them"), RANGE(0, 1)},
};

static bool check_layer(const void *values, Complaint *complaint) {
    const Layer *layer = values;
    return !(layer->end <= layer->start) ||
           param_complain(complaint, "end", "must be after \"start\", which is %g", layer->start);
}

const ParamType LAYER_TYPE = {"clip", "One of the clips that a model plays", PARAM_TABLE(Layer, PARAMS),
                              .check = check_layer};

// A clip of another file, fitted to this one.
typedef struct Borrowed {
    const Clip *original;
    const NamedString *map;
    Clip clip;
    struct Borrowed *next;
} Borrowed;

typedef struct Cueing {
    Reader *reader;
    const ModelObject *object;
    ARRAY(Cue) cues;
} Cueing;

static int find_joint(Reader *reader, const Json *place, const Model *model, const char *name,
                      const char *whose) {
    for (size_t i = 0; i < model->nodes.count; i++)
        if (strcmp(model->nodes.items[i].name, name) == 0)
            return (int)i;
    Choices choices = {.guess.typed = name};
    for (size_t i = 0; i < model->nodes.count; i++)
        choices_offer(&choices, model->nodes.items[i].name);
    choices_report(&choices, reader, place, "choose from", "the %s has no joint \"%.100s\"", whose, name);
    return MODEL_NONE;
}

// A crowd shares one. NULL after a mistake.
static const Clip *borrow(Reader *reader, const Json *json, Asset *asset, const Layer *layer,
                          const Clip *original) {
    const NamedString *names = layer->map.items;
    for (const Borrowed *known = asset->staging->borrowed; known; known = known->next)
        if (known->original == original && known->map == names)
            return &known->clip;
    const Json *map = json_member(json, "map");
    JointPair *pairs = memory_zeroed(layer->map.count, sizeof *pairs);
    bool sound = true;
    for (size_t i = 0; i < layer->map.count; i++) {
        const Json *member = json_member(map, names[i].name), *place = member ? member : json;
        pairs[i] = (JointPair){find_joint(reader, place, &layer->motion->model, names[i].name, "motion"),
                               find_joint(reader, place, &asset->model, names[i].value, "model")};
        sound &= pairs[i].source != MODEL_NONE && pairs[i].target != MODEL_NONE;
    }
    Borrowed fresh = {original, names, .next = asset->staging->borrowed};
    Error error;
    if (sound && !retarget_clip(&layer->motion->model, original, &asset->model, pairs, layer->map.count,
                                &asset->model.arena, &fresh.clip, &error))
        sound = report_add(reader->report, json_follow(json, "motion"), "%s", error.message);
    free(pairs);
    if (!sound)
        return NULL;
    asset->staging->borrowed = arena_copy(&reader->scene->arena, &fresh, sizeof fresh);
    return &asset->staging->borrowed->clip;
}

static double clip_offset(const Layer *layer, const Clip *clip) {
    return scalar_or(layer->offset, layer->speed < 0 ? clip->duration : 0);
}

// A timeline with no duration lasts until each clip has played to its end once.
static void note_length(Reader *reader, const Layer *layer, const Clip *clip) {
    const double offset = clip_offset(layer, clip);
    const double left = layer->loop ? clip->duration : layer->speed < 0 ? offset : clip->duration - offset;
    if (isnan(layer->time) && layer->speed != 0)
        reader->last_key_time =
            scalar_max(reader->last_key_time,
                       scalar_min(layer->end + layer->fade, layer->start + left / fabs(layer->speed)));
}

// Sets the range of the file's clips that the layer names.
static bool find_clips(Reader *reader, const Json *json, const Layer *layer, const Asset *asset,
                       size_t *first, size_t *end) {
    const Model *model = &asset->model;
    for (*first = 0; *first < model->clips.count; ++*first) {
        *end = *first + 1;
        if (!layer->clip || strcmp(model->clips.items[*first].name, layer->clip) == 0)
            return true;
    }
    *first = *end = 0;
    if (layer->clip && strcmp(layer->clip, "none") == 0)
        return true;
    if (!model->clips.count)
        return report_add(reader->report, json_follow(json, layer->motion ? "motion" : "clip"),
                          "%s has no clips to play", asset->path);
    *end = model->clips.count;
    if (!layer->clip || strcmp(layer->clip, "all") == 0)
        return true;
    Choices choices = {.guess.typed = layer->clip};
    for (size_t i = 0; i < model->clips.count; i++)
        choices_offer(&choices, model->clips.items[i].name);
    return choices_report(&choices, reader, json_follow(json, "clip"), "choose from",
                          "%s has no clip \"%.100s\"", asset->path, layer->clip);
}

// Reports the first of the keys that is given.
static bool refuse_keys(Reader *reader, const Json *json, const char *const *keys, const char *reason) {
    for (; *keys; keys++)
        if (json_member(json, *keys))
            return report_add(reader->report, json_member(json, *keys), "%s", reason);
    return true;
}

#define TIMING_KEYS STRINGS("start", "offset", "speed", "time", "loop", "travel", "map")

static bool cue_layer(Cueing *cueing, const Json *json, const Layer *layer, int index) {
    Reader *reader = cueing->reader;
    Asset *asset = cueing->object->file;
    const Asset *from = layer->motion ? layer->motion : asset;
    size_t first, end;
    if (!find_clips(reader, json, layer, from, &first, &end) ||
        (first == end &&
         !refuse_keys(reader, json, STRINGS("offset", "speed", "time", "loop", "travel", "motion"),
                      "no clip plays here; remove this key")) ||
        (!layer->motion && !refuse_keys(reader, json, STRINGS("map"),
                                        "this is for a clip from another file; add \"motion\"")) ||
        (!isnan(layer->time) && !refuse_keys(reader, json, STRINGS("offset", "speed"),
                                             "sets the time in the clip, and so does \"time\"; remove one")))
        return false;
    if (layer->travel == TRAVEL_ONWARD && !layer->loop)
        return report_add(reader->report, json_follow(json, "travel"),
                          "this is for a clip that repeats; add \"loop\": true");
    if (first == end && index >= 0)
        ARRAY_PUSH(cueing->cues, (Cue){index});
    const Vec3 up = quat_rotate(quat_conjugate(cueing->object->root.rotation), (Vec3){0, 1, 0});
    for (size_t i = first; i < end; i++) {
        const Clip *clip = !layer->motion || (from == asset && !layer->map.count)
                               ? &from->model.clips.items[i]
                               : borrow(reader, json, asset, layer, &from->model.clips.items[i]);
        if (!clip)
            return false;
        note_length(reader, layer, clip);
        ARRAY_PUSH(cueing->cues,
                   (Cue){index, clip,
                         layer->travel == TRAVEL_RECORDED ? (Stride){MODEL_NONE}
                                                          : clip_stride(&asset->model, clip, up)});
    }
    return true;
}

bool model_cue_clips(Reader *reader, const Json *source, ModelObject *object) {
    Cueing cueing = {reader, object};
    Layer *own = &object->own;
    own->end = NAN;
    own->weight = 1;
    const Json *list = script_substitute(reader, json_member(source, "clips"));
    bool sound = own->clip || own->motion || (!list && object->file->model.clips.count)
                     ? cue_layer(&cueing, source, own, -1)
                     : refuse_keys(reader, source, TIMING_KEYS,
                                   list ? "move this key into one of the \"clips\""
                                        : "the model has no clips; remove this key, or add a \"motion\"");
    const Json *json = list && cJSON_IsArray(list) ? list->child : NULL;
    const bool one_each = json && json_length(list) == object->clips.count; // not so after a "repeat"
    for (size_t i = 0; i < object->clips.count; i++, json = one_each ? json->next : json)
        sound &= cue_layer(&cueing, one_each ? script_substitute(reader, json) : list,
                           (const Layer *)object->clips.items + i, (int)i);
    object->cues =
        (List){arena_copy(&reader->scene->arena, cueing.cues.items, cueing.cues.count * sizeof(Cue)),
               cueing.cues.count};
    free(cueing.cues.items);
    return sound;
}

bool model_is_timed(const void *values) {
    return ((const ModelObject *)values)->cues.count > 0;
}

static double fade_share(double elapsed, double length) {
    return elapsed < 0 ? 0 : elapsed >= length ? 1 : scalar_smoothstep(elapsed / length);
}

// With nothing to fade from, the lowest layer shows its first pose until it starts.
static double layer_share(const Layer *layer, double time, bool lowest) {
    return layer->weight * (lowest && layer->fade == 0 ? 1 : fade_share(time - layer->start, layer->fade)) *
           (isnan(layer->end) ? 1 : 1 - fade_share(time - layer->end, layer->fade));
}

static void blend_to_rest(const Model *model, double share, JointPose *poses, double *weights) {
    for (size_t i = 0; i < model->nodes.count; i++) {
        const JointPose *rest = &model->nodes.items[i].rest;
        poses[i] = (JointPose){vec3_lerp(poses[i].translation, rest->translation, share),
                               quat_slerp(poses[i].rotation, rest->rotation, share),
                               vec3_lerp(poses[i].scale, rest->scale, share)};
    }
    for (size_t i = 0; i < model->weights.count; i++)
        weights[i] = scalar_lerp(weights[i], model->weights.items[i], share);
}

static void play_cue(const Model *model, const Cue *cue, const Layer *layer, double time, double share,
                     JointPose *poses, double *weights) {
    const Clip *clip = cue->clip;
    const double running = isnan(layer->time)
                               ? clip_offset(layer, clip) + scalar_max(time - layer->start, 0) * layer->speed
                               : layer->time;
    const double laps = layer->loop && clip->duration > 0 ? floor(running / clip->duration) : 0;
    const double within = scalar_clamp(running - laps * clip->duration, 0, clip->duration);
    clip_blend(model, clip, within, share, poses, weights);
    if (cue->stride.node == MODEL_NONE || clip->duration == 0)
        return;
    Vec3 *place = &poses[cue->stride.node].translation;
    *place = vec3_add_scaled(*place, cue->stride.offset,
                             share * (layer->travel == TRAVEL_ONWARD ? laps : -within / clip->duration));
}

void model_play(const void *values, double time, JointPose *poses, double *weights) {
    const ModelObject *object = values;
    const Model *model = &object->file->model;
    const Cue *cues = object->cues.items;
    poses[0] = object->root;
    for (size_t i = 0; i < model->weights.count; i++)
        weights[i] = model->weights.items[i];
    for (size_t i = 0; i < object->cues.count; i++) {
        const Layer *layer =
            cues[i].layer < 0 ? &object->own : (const Layer *)object->clips.items + cues[i].layer;
        const double share = layer_share(layer, time, cues[i].layer == cues[0].layer);
        if (share > 0 && cues[i].clip)
            play_cue(model, &cues[i], layer, time, share, poses + 1, weights);
        else if (share > 0)
            blend_to_rest(model, share, poses + 1, weights);
    }
}

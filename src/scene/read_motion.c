// Keys and paths, and rotations as quaternions.
#include "scene/reader.h"
#include "value/journey.h"
#include "value/keys.h"

#include <string.h>

bool takes_quaternion(const Param *param) {
    return param->kind == PARAM_VEC3 && param->unit && strcmp(param->unit, "degrees") == 0 &&
           (strcmp(param->name, "rotation") == 0 || strcmp(param->name, "value") == 0);
}

bool read_quaternion(Reader *reader, const Json *json, bool of_unit_length, double *values) {
    static const Param COMPONENT = {.kind = PARAM_NUMBER};
    double q[KEY_WIDTH] = {0};
    Target target = {.values = (char *)q, .fixed = true};
    bool sound = true;
    size_t index = 0;
    JSON_FOR_EACH (item, json)
        sound &= read_numbers(reader, &COMPONENT, item, &target, sizeof(double) * index++);
    memcpy(values, q, sizeof q);
    const Quat turn = {q[0], q[1], q[2], q[3]};
    const double length = sqrt(quat_dot(turn, turn));
    if (sound && of_unit_length && fabs(length - 1) > 0.5)
        return report_add(reader->report, json,
                          "four numbers are a quaternion [x, y, z, w], whose length is 1 but here is %.4g; "
                          "angles take three",
                          length);
    return sound;
}

bool read_key_value(Reader *reader, const Param *entry, const Json *json, Target *target, size_t offset) {
    double *values = (double *)(target->values + offset);
    Param param = *reader->keyed;
    if (param.kind == PARAM_BOOL) {
        bool value = false;
        const bool sound =
            read_bool(reader, &param, json, &(Target){.values = (char *)&value, .fixed = true}, 0);
        values[0] = value;
        return sound;
    }
    if (takes_quaternion(&param) && cJSON_IsArray(json) && json_length(json) == KEY_WIDTH)
        return read_quaternion(reader, json, !keys_is_unbounded(entry), values);
    values[KEY_WIDTH - 1] = NAN;
    if (keys_is_unbounded(entry)) {
        param.min = -PARAM_LARGEST;
        param.max = PARAM_LARGEST;
        param.flags = PARAM_UNIFORM;
    }
    return read_numbers(reader, &param, json, target, offset);
}

// Turns frames into times, and checks their order.
static bool time_keys(Reader *reader, const Keys *keys, const Json *list) {
    Key *all = (Key *)keys->keys.items;
    const Json *source = json_length(list) == keys->keys.count ? list->child : NULL;
    bool sound = true;
    for (Key *key = all; key < all + keys->keys.count && (sound || source); key++) {
        if (isnan(key->t))
            key->t = key->frame / *reader->fps;
        if (key > all && key->t <= key[-1].t && isfinite(key->t))
            sound = report_add(
                reader->report, source ? source : list,
                "is at %g s, but the key before it is at %g s; put keys in order, each at its own time",
                key->t, key[-1].t);
        reader->last_key_time = scalar_max(key->t, reader->last_key_time);
        source = source ? source->next : NULL;
    }
    return sound;
}

// One quaternion among the values makes all of them quaternions.
static bool settle_dimensions(Reader *reader, const Param *param, Keys *keys, const Json *list) {
    const Key *all = keys->keys.items;
    keys->dimensions = param->kind == PARAM_BOOL ? 1 : param_dimensions(param);
    for (size_t i = 0; takes_quaternion(param) && i < keys->keys.count; i++)
        keys->dimensions = isnan(all[i].value[KEY_WIDTH - 1]) ? keys->dimensions : KEY_WIDTH;
    for (size_t i = 0; takes_quaternion(param) && i < keys->keys.count; i++) {
        const double *const shapers[] = {all[i].in, all[i].out, all[i].handle_in, all[i].handle_out};
        for (size_t k = 0; k < COUNT_OF(shapers); k++)
            if (!isnan(shapers[k][0]) && isnan(shapers[k][KEY_WIDTH - 1]) == (keys->dimensions == KEY_WIDTH))
                return report_add(reader->report, json_item_or_list(list, i, keys->keys.count),
                                  "its slopes and handles take as many numbers as the values; give %d",
                                  keys->dimensions);
    }
    return true;
}

static bool read_keys(Reader *reader, const Param *param, const Json *json, Track *track) {
    Target target = target_create(reader, 1, sizeof(Keys), true);
    const Param *outer = reader->keyed;
    reader->keyed = param;
    const bool sound = read_block(reader, &KEYS_TYPE, json, &target, 0);
    reader->keyed = outer;
    Keys *keys = (Keys *)target_finish(reader, &target).values;
    const Json *list = json_member(json, "keys");
    if (!sound)
        return false;
    if (reader->repeat_depth) // the copies may share the list, which is about to be filled in
        keys->keys.items =
            arena_copy(&reader->scene->arena, keys->keys.items, keys->keys.count * sizeof(Key));
    if (!time_keys(reader, keys, list) || !settle_dimensions(reader, param, keys, list))
        return false;
    for (size_t i = 0; param->kind == PARAM_BOOL && i < keys->keys.count; i++) {
        const Key *key = (const Key *)keys->keys.items + i;
        if (key->interpolation > 0 || keys->interpolation > 0 || key->ease.type || keys->ease.type ||
            keys->loop > LOOP_PING_PONG)
            return report_add(reader->report, json,
                              "true and false can only step; leave out the interpolation and the ease");
    }
    keys->interpolation = param->kind == PARAM_BOOL ? INTERPOLATION_STEP : keys->interpolation;
    param_range(param, &keys->min, &keys->max);
    // A spline may overshoot to a bound that is not allowed itself.
    for (size_t i = 0; param->flags & PARAM_ABOVE_MIN && i < keys->keys.count * (size_t)keys->dimensions;
         i++) {
        const double value =
            ((const Key *)keys->keys.items)[i / (size_t)keys->dimensions].value[i % (size_t)keys->dimensions];
        keys->min = scalar_min(i ? keys->min : INFINITY, scalar_lerp(param->min, value, 1e-3));
    }
    keys_prepare(keys);
    *track = (Track){.dimensions = (size_t)param_dimensions(param), .sample = keys_sample, .source = keys};
    return true;
}

// The copies of a repeat share their curve unless it uses the index, and so share its road.
static const Road *find_road(Reader *reader, Variant curve, const Json *json) {
    static const FileKind ROAD = {NULL, road_free};
    Scene *scene = reader->scene;
    int *index = table_slot(&reader->files, (const void *)&curve.values, sizeof curve.values);
    if (*index == TABLE_ABSENT) {
        Complaint complaint;
        *index = (int)scene->files.count;
        ARRAY_PUSH(scene->files, (LoadedFile){&ROAD, road_create(curve, &complaint)});
        if (!scene->files.items[*index].content)
            report_complaint(reader->report, json, &complaint);
    }
    return scene->files.items[*index].content;
}

static bool read_journey(Reader *reader, const Param *param, const Json *json, Track *track) {
    if (param->kind != PARAM_VEC3 || param->min != 0 || param->max != 0)
        return report_add(reader->report, json, "only a point can follow a \"path\"; give \"keys\" here");
    Target target = target_create(reader, 1, sizeof(JourneyValues), false);
    const bool sound = read_block(reader, &JOURNEY_TYPE, json, &target, 0);
    Journey *journey = arena_alloc(&reader->scene->arena, 1, sizeof *journey);
    journey->values = target_finish(reader, &target);
    const JourneyValues *values = journey->values.values;
    if (!sound || !(journey->road = find_road(reader, values->path, json_member(json, "path"))))
        return false;
    if (values->orient != ORIENT_NONE &&
        (strcmp(param->name, "position") != 0 || reader->depth != reader->node_depth + 1))
        return report_add(
            reader->report, json_member(json, "orient"),
            "only the \"position\" of an object, light, camera or simulator can turn it; remove this");
    const double duration =
        reader->timeline && reader->timeline->duration > 0 ? reader->timeline->duration : 1;
    journey->start = scalar_or(values->start, 0);
    const double lasts = scalar_or(road_length(journey->road) / values->speed, duration);
    journey->end = scalar_or(values->end, journey->start + lasts);
    if (isnan(values->progress) && isnan(values->distance))
        reader->last_key_time = scalar_max(journey->end, reader->last_key_time);
    *track = (Track){.dimensions = 3, .sample = journey_sample, .source = journey};
    return true;
}

bool read_motion(Reader *reader, const Param *param, const Json *json, Track *track) {
    if (json_member(json, "points"))
        return report_add(reader->report, json, "a curve to travel along goes in a block: {\"path\": {...}}");
    return json_member(json, "path") ? read_journey(reader, param, json, track)
                                     : read_keys(reader, param, json, track);
}

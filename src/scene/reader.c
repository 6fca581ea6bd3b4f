// The reader's state, and the step from a parameter to the function that reads its kind.
#include "scene/reader.h"

#include "base/file.h"
#include "scene/fingerprint.h"
#include "shade/texture.h"
#include "value/keys.h"
#include "value/spot.h"

#include <limits.h>
#include <string.h>

void reader_free(Reader *reader) {
    table_free(&reader->entity_names);
    table_free(&reader->files);
    table_free(&reader->defaults);
    free(reader->default_values.items);
    free(reader->top_references.items);
    table_free(&reader->shared);
    free(reader->shared_values.items);
    script_close(reader);
}

size_t stored_size(const Param *param) {
    if (param->flags & PARAM_OR_NODE)
        return sizeof(Spot);
    if (!(param->flags & PARAM_TEXTURED))
        return param_size(param);
    return param->kind == PARAM_COLOR ? sizeof(Paint) : sizeof(Level);
}

Target target_create(Reader *reader, size_t count, size_t size, bool fixed) {
    return (Target){
        .values = arena_alloc(&reader->scene->arena, count, size), .size = count * size, .fixed = fixed};
}

Animated target_finish(Reader *reader, Target *target) {
    const Track *tracks =
        arena_copy(&reader->scene->arena, target->tracks.items, target->tracks.count * sizeof *tracks);
    free(target->tracks.items);
    return (Animated){target->values, target->size, tracks, target->tracks.count};
}

void target_link(Reader *reader, Target *target, size_t offset, Target *pointee) {
    Animated animated = target_finish(reader, pointee);
    memcpy(target->values + offset, &animated.values, sizeof animated.values);
    if (animated_changes(&animated))
        ARRAY_PUSH(target->tracks,
                   (Track){.offset = offset,
                           .pointee = arena_copy(&reader->scene->arena, &animated, sizeof animated)});
}

Animated target_excerpt(Reader *reader, const Target *target, size_t offset, size_t size,
                        size_t first_track) {
    const size_t count = target->tracks.count - first_track;
    Track *tracks = arena_alloc(&reader->scene->arena, count, sizeof *tracks);
    for (size_t i = 0; i < count; i++) {
        tracks[i] = target->tracks.items[first_track + i];
        tracks[i].offset -= offset;
    }
    return (Animated){target->values + offset, size, tracks, count};
}

bool reader_give_up(Reader *reader, const Json *json, const char *what, int limit) {
    if (!reader->exhausted)
        report_format(reader->report, json, "brings the scene past the limit of %d %s; use fewer", limit,
                      what);
    reader->exhausted = true;
    return false;
}

static bool read_enum(Reader *reader, const Param *param, const Json *json, int *value) {
    const char *word = cJSON_GetStringValue(json);
    if (param->flags & PARAM_SWITCH && cJSON_IsBool(json))
        word = param->choices[cJSON_IsTrue(json) ? 1 : 0];
    for (int i = 0; word && param->choices[i]; i++) {
        if (strcasecmp(word, param->choices[i]) == 0) {
            *value = i;
            return true;
        }
    }
    Choices choices = {.guess.typed = word ? word : ""};
    for (int i = 0; param->choices[i]; i++)
        choices_offer(&choices, param->choices[i]);
    if (!word)
        return choices_report(&choices, reader, json, "choose from",
                              "expected a word in quotes, but found %s", json_kind_name(json));
    return choices_report(&choices, reader, json, "choose from", "unknown value \"%.60s\"", word);
}

static bool read_string(Reader *reader, const Param *param, const Json *json, const char **value) {
    if (!cJSON_IsString(json))
        return report_wrong_kind(reader, json, "a string in quotes");
    if (is_var_name(json)) // one that holds a string would have been put in its place
        return report_add(reader->report, json,
                          "no var of this name holds a string; add it to \"vars\", or remove the =");
    *value = param->flags & PARAM_INDEXED ? script_fill_in(reader, json) : json->valuestring;
    return *value != NULL;
}

static bool read_file(Reader *reader, const FileKind *kind, const Json *json, const void **content) {
    if (cJSON_IsRaw(json)) { // content that a model holds
        *content = json->valuestring;
        return true;
    }
    if (!cJSON_IsString(json) || !*json->valuestring)
        return report_wrong_kind(reader, json, "the path of a file");
    if (strpbrk(json->valuestring, "\b\f\n\r\t"))
        return report_add(reader->report, json,
                          "a backslash in this path made a control character; write / or \\\\");
    Scene *scene = reader->scene;
    Text path = {0}, key = {0};
    char real[PATH_MAX];
    document_resolve_path(&scene->document, json, &path);
    text_printf(&key, "%p %s", (const void *)kind, realpath(path.bytes, real) ? real : path.bytes);
    int *index = table_slot(&reader->files, key.bytes, key.length);
    if (*index == TABLE_ABSENT) {
        Error error;
        LoadedFile file = {kind};
        file.content = fingerprint_load(kind, path.bytes, &file.digest, &error);
        file.problem = file.content ? NULL : arena_string(&scene->arena, error.message);
        *index = (int)scene->files.count;
        ARRAY_PUSH(scene->files, file);
    }
    text_free(&path);
    text_free(&key);
    const LoadedFile *file = &scene->files.items[*index];
    fingerprint_note(scene, json, file->digest);
    *content = file->content;
    return file->content || report_add(reader->report, json, "%s", file->problem);
}

// One value for every key of the block.
static bool read_uniform_block(Reader *reader, const ParamType *type, const Json *json, Target *target,
                               size_t offset) {
    bool sound = true;
    for (size_t i = 0; sound && i < type->count; i++)
        sound = read_param(reader, &type->params[i], json, target, offset + type->params[i].offset);
    return sound;
}

static bool read_optional_block(Reader *reader, const ParamType *type, const Json *json, Target *target,
                                size_t offset) {
    bool present = true;
    static const Param PRESENT = {.kind = PARAM_BOOL};
    if (!cJSON_IsObject(json) && !cJSON_IsBool(json) && !is_expression(json))
        return report_wrong_kind(reader, json, "true, false or a {...} block");
    if (!cJSON_IsObject(json) && !read_bool(reader, &PRESENT, json, &(Target){.values = (char *)&present}, 0))
        return false;
    if (!present)
        return true;
    Target block = target_create(reader, 1, type->size, target->fixed);
    const bool sound = read_fields(reader, type, json, &block, 0);
    target_link(reader, target, offset, &block);
    return sound;
}

static bool read_kind(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset) {
    void *field = target->values + offset;
    if (param->flags & PARAM_FIXED && !target->fixed &&
        (param->kind == PARAM_VARIANT || param->kind == PARAM_BLOCK)) {
        target->fixed = true;
        const bool sound = read_kind(reader, param, json, target, offset);
        target->fixed = false;
        return sound;
    }
    switch (param->kind) {
    case PARAM_BOOL:
        return read_bool(reader, param, json, target, offset);
    case PARAM_INT:
        return read_int(reader, param, json, field);
    case PARAM_NUMBER:
    case PARAM_VEC2:
    case PARAM_VEC3:
    case PARAM_COLOR:
        if (param->flags & PARAM_OR_NODE && is_name(json)) {
            ((Spot *)field)->point = vec3_all(NAN);
            return read_reference(reader, param, json, &((Spot *)field)->node);
        }
        if (param->flags & PARAM_TEXTURED)
            return read_textured(reader, param, json, target, offset);
        return read_numbers(reader, param, json, target, offset);
    case PARAM_ENUM:
        return read_enum(reader, param, json, field);
    case PARAM_FIELD:
        return read_field(reader, json, field);
    case PARAM_NODE:
        return read_reference(reader, param, json, field);
    case PARAM_STRING:
        return read_string(reader, param, json, field);
    case PARAM_FILE:
        return read_file(reader, param->file, json, field);
    case PARAM_BLOCK:
        if (param->flags & PARAM_SHORT && (cJSON_IsString(json) || cJSON_IsNumber(json)))
            return read_short_block(reader, param->block, json, target, offset);
        if (param->flags & PARAM_OPTIONAL)
            return read_optional_block(reader, param->block, json, target, offset);
        if (param->flags & PARAM_UNIFORM && (!cJSON_IsObject(json) || json_member(json, "keys")))
            return read_uniform_block(reader, param->block, json, target, offset);
        return read_block(reader, param->block, json, target, offset);
    case PARAM_VARIANT:
        return read_variant(reader, param->family, json, target, offset);
    case PARAM_ENTITY:
        return read_entity(reader, param, json, field);
    case PARAM_LIST:
        if (cJSON_IsObject(json))
            fingerprint_note_order(reader->scene, json);
        return read_list(reader, param, json, target, offset);
    case PARAM_MAP:
        return !param->family || define_entities(reader, param->family, json);
    }
    return false;
}

// Inside a repeat, what does not use the index is read once. Its copies then share their memory, and so
// their geometry and materials.
static bool read_once(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset) {
    const uintptr_t key[] = {(uintptr_t)json, (uintptr_t)param, target->fixed,
                             (uintptr_t)reader->repeats[reader->repeat_depth - 1].item};
    const int known = table_get(&reader->shared, key, sizeof key);
    if (known != TABLE_ABSENT) {
        const Animated *value = &reader->shared_values.items[known];
        memcpy(target->values + offset, value->values, value->size);
        for (size_t i = 0; i < value->track_count; i++) {
            ARRAY_PUSH(target->tracks, value->tracks[i]);
            target->tracks.items[target->tracks.count - 1].offset += offset;
        }
        return true;
    }
    const References *references = reader->references ? reader->references : &reader->top_references;
    const size_t first_track = target->tracks.count, first_reference = references->count;
    const unsigned outer_use = reader->indices_used;
    reader->indices_used = 0;
    const bool sound = read_kind(reader, param, json, target, offset);
    if (sound && !(reader->indices_used & ((1U << reader->repeat_depth) - 1)) &&
        references->count == first_reference) {
        const size_t size = stored_size(param);
        Animated value = target_excerpt(reader, target, offset, size, first_track);
        value.values = arena_copy(&reader->scene->arena, value.values, size);
        *table_slot(&reader->shared, key, sizeof key) = (int)reader->shared_values.count;
        ARRAY_PUSH(reader->shared_values, value);
    }
    reader->indices_used |= outer_use;
    return sound;
}

bool read_param(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset) {
    if (reader->exhausted)
        return false;
    if (reader->depth == READER_MAX_DEPTH)
        return reader_give_up(reader, json, "values inside each other", READER_MAX_DEPTH);
    json = script_substitute(reader, json);
    reader->depth++;
    const bool sound = reader->repeat_depth && !keys_is_value(param) &&
                               (json->child || cJSON_IsObject(json) || is_expression(json))
                           ? read_once(reader, param, json, target, offset)
                           : read_kind(reader, param, json, target, offset);
    reader->depth--;
    return sound;
}

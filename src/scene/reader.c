// Single values and lists.
#include "scene/reader.h"

#include "base/file.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

void reader_free(Reader *reader) {
    table_free(&reader->entity_names);
    table_free(&reader->files);
    table_free(&reader->defaults);
    free(reader->default_values.items);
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

bool report_wrong_kind(Reader *reader, const Json *json, const char *expected) {
    if (cJSON_IsString(json))
        return report_add(reader->report, json, "expected %s, but found the string \"%.60s\"", expected,
                          json->valuestring);
    return report_add(reader->report, json, "expected %s, but found %s%s", expected, json_kind_name(json),
                      cJSON_IsNull(json) ? "; leave a key out to get its default" : "");
}

void choices_offer(Choices *choices, const char *word) {
    enum { LONGEST_LIST = 600 };
    // What other programs call the same things.
    static const struct {
        const char *word, *synonym;
    } SYNONYMS[] = {{"box", "cube"},           {"position", "center"},       {"position", "location"},
                    {"position", "translate"}, {"position", "translation"},  {"look_at", "target"},
                    {"spp", "samples"},        {"max_bounces", "max_depth"}, {"t", "time"},
                    {"keys", "keyframes"},     {"color", "albedo"},          {"file", "path"},
                    {"diffuse", "lambertian"}, {"metal", "mirror"},          {"glass", "dielectric"},
                    {"sun", "directional"}};
    guess_offer(&choices->guess, word);
    for (size_t i = 0; i < COUNT_OF(SYNONYMS); i++)
        if (strcmp(word, SYNONYMS[i].word) == 0)
            guess_offer_synonym(&choices->guess, word, SYNONYMS[i].synonym);
    if (choices->all.length >= LONGEST_LIST)
        return;
    text_printf(&choices->all, "%s%.100s", choices->all.length ? ", " : "", word);
    if (choices->all.length >= LONGEST_LIST)
        text_add(&choices->all, ", ...");
}

bool choices_report(Choices *choices, Reader *reader, const Json *json, const char *lead, const char *problem,
                    ...) {
    Text message = {0};
    va_list arguments;
    va_start(arguments, problem);
    text_vprintf(&message, problem, arguments);
    va_end(arguments);
    if (choices->guess.best)
        text_printf(&message, "; did you mean \"%.100s\"?", choices->guess.best);
    else
        text_printf(&message, "; %s%s%s", lead, choices->all.length ? " " : "", text_string(&choices->all));
    report_format(reader->report, json, "%s", message.bytes);
    text_free(&message);
    text_free(&choices->all);
    return false;
}

static bool read_enum(Reader *reader, const Param *param, const Json *json, int *value) {
    const char *word = cJSON_GetStringValue(json);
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

// Relative to the file that names it. Backslashes from Windows count as slashes unless such a file exists.
static void resolve_path(const Reader *reader, const Json *json, Text *path) {
    const Source *source = document_source(&reader->scene->document, json);
    path_beside(path, source->is_file ? source->name : "", json->valuestring);
    if (access(path->bytes, F_OK) != 0)
        for (char *slash = path->bytes; (slash = strchr(slash, '\\'));)
            *slash = '/';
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
    resolve_path(reader, json, &path);
    text_printf(&key, "%p %s", (const void *)kind, realpath(path.bytes, real) ? real : path.bytes);
    int *index = table_slot(&reader->files, key.bytes, key.length);
    if (*index == TABLE_ABSENT) {
        Error error;
        LoadedFile file = {kind, kind->load(path.bytes, &error), NULL};
        file.problem = file.content ? NULL : arena_string(&scene->arena, error.message);
        *index = (int)scene->files.count;
        ARRAY_PUSH(scene->files, file);
    }
    text_free(&path);
    text_free(&key);
    const LoadedFile *file = &scene->files.items[*index];
    *content = file->content;
    return file->content || report_add(reader->report, json, "%s", file->problem);
}

static bool read_list(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset) {
    if (!cJSON_IsArray(json))
        return report_wrong_kind(reader, json, "a list in [...]");
    const size_t count = json_length(json), stride = stored_size(param->item);
    double least, most;
    param_range(param, &least, &most);
    if ((double)count < least || (double)count > most) {
        const char *bound = least == most ? "exactly" : (double)count < least ? "at least" : "at most";
        return report_add(reader->report, json, "has %zu item%s, but takes %s %.0f", count,
                          count == 1 ? "" : "s", bound, (double)count < least ? least : most);
    }
    Target items = target_create(reader, count, stride, target->fixed || param->flags & PARAM_FIXED);
    bool sound = true;
    size_t index = 0;
    JSON_FOR_EACH (item, json)
        sound &= read_param(reader, param->item, item, &items, stride * index++);
    ((List *)(target->values + offset))->count = count;
    target_link(reader, target, offset + offsetof(List, items), &items);
    return sound;
}

// One value for every key of the block.
static bool read_uniform_block(Reader *reader, const ParamType *type, const Json *json, Target *target,
                               size_t offset) {
    bool sound = true;
    for (size_t i = 0; sound && i < type->count; i++)
        sound = read_param(reader, &type->params[i], json, target, offset + type->params[i].offset);
    return sound;
}

bool read_param(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset) {
    void *field = target->values + offset;
    switch (param->kind) {
    case PARAM_BOOL:
        *(bool *)field = cJSON_IsTrue(json);
        return cJSON_IsBool(json) || report_wrong_kind(reader, json, "true or false");
    case PARAM_INT:
        return read_int(reader, param, json, field);
    case PARAM_NUMBER:
    case PARAM_VEC2:
    case PARAM_VEC3:
    case PARAM_COLOR:
        if (param->flags & PARAM_TEXTURED)
            return read_textured(reader, param, json, target, offset);
        return read_numbers(reader, param, json, target, offset);
    case PARAM_ENUM:
        return read_enum(reader, param, json, field);
    case PARAM_NODE:
    case PARAM_STRING:
        *(const char **)field = cJSON_GetStringValue(json);
        return cJSON_IsString(json) || report_wrong_kind(reader, json, "a string in quotes");
    case PARAM_FILE:
        return read_file(reader, param->file, json, field);
    case PARAM_BLOCK:
        if (param->flags & PARAM_UNIFORM && !cJSON_IsObject(json))
            return read_uniform_block(reader, param->block, json, target, offset);
        return read_block(reader, param->block, json, target, offset);
    case PARAM_VARIANT:
        return read_variant(reader, param->family, json, target, offset);
    case PARAM_ENTITY:
        return read_entity(reader, param, json, field);
    case PARAM_LIST:
        return read_list(reader, param, json, target, offset);
    case PARAM_MAP:
        return define_entities(reader, param->family, json);
    }
    return false;
}

static void mark_absent(const Param *param, void *field) {
    for (int i = 0; i < param_dimensions(param); i++)
        ((double *)field)[i] = NAN;
    if (param->kind == PARAM_INT || param->kind == PARAM_ENUM || param->kind == PARAM_ENTITY)
        *(int *)field = -1;
}

// A default is read when it is first needed, and copied after that.
void read_default(Reader *reader, const Param *param, Target *target, size_t offset) {
    if (!param->initial) {
        mark_absent(param, target->values + offset);
        return;
    }
    const uintptr_t key = (uintptr_t)param; // every entry that has a default is static
    int index = table_get(&reader->defaults, &key, sizeof key);
    if (index == TABLE_ABSENT) {
        Json *json = cJSON_Parse(param->initial);
        Target value = target_create(reader, 1, param_size(param), true);
        ARRAY_PUSH(reader->scene->defaults, json);
        if (json) {
            document_copy_place(json, reader->scene->document.root);
            read_param(reader, param, json, &value, 0);
        }
        index = *table_slot(&reader->defaults, &key, sizeof key) = (int)reader->default_values.count;
        ARRAY_PUSH(reader->default_values, target_finish(reader, &value).values);
    }
    memcpy(target->values + offset, reader->default_values.items[index], param_size(param));
}

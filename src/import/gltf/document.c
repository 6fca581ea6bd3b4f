#include "import/gltf/document.h"

#include "base/param.h"

#include <string.h>

// Appends the keys that lead from `from` to `json`. Only a mistake pays for this search.
static bool add_key_path(const cJSON *from, const cJSON *json, Text *text) {
    if (from == json)
        return true;
    const size_t length = text->length;
    size_t index = 0;
    GLTF_FOR_EACH (child, from) {
        if (child == json || child->child) {
            if (cJSON_IsArray(from))
                text_printf(text, "[%zu]", index);
            else
                text_printf(text, "%s%.60s", length ? "." : "", child->string);
            if (add_key_path(child, json, text))
                return true;
            text->bytes[text->length = length] = '\0';
        }
        index++;
    }
    return false;
}

void gltf_fail(Gltf *gltf, const cJSON *json, const char *key, const char *format, ...) {
    if (gltf->failed)
        return;
    gltf->failed = true;
    const cJSON *member = key ? gltf_member(json, key) : NULL;
    Text raw = {0}, message = {0};
    add_key_path(gltf->root, member ? member : json, &raw);
    text_add(&raw, raw.length ? ": " : "");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);
    text_add_printable(&message, raw.bytes);
    error_format(gltf->error, ERROR_INPUT, "%s: %s", gltf->path, message.bytes);
    text_free(&raw);
    text_free(&message);
}

void gltf_allow(Gltf *gltf, size_t bytes_read) {
    enum { GROWTH = 100 }; // sparse morph targets come nearest to this
    gltf->allowance += GROWTH * bytes_read;
}

bool gltf_spend(Gltf *gltf, const cJSON *json, size_t count, size_t size) {
    if (size && count > gltf->allowance / size)
        gltf_fail(gltf, json, NULL,
                  "this needs far more memory than a file of this size can fill; is a count wrong?");
    else
        gltf->allowance -= count * size;
    return !gltf->failed;
}

const cJSON *gltf_member(const cJSON *object, const char *key) {
    const cJSON *member = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(member) ? NULL : member;
}

const cJSON *gltf_require(Gltf *gltf, const cJSON *object, const char *key) {
    if (object && !gltf_member(object, key))
        gltf_fail(gltf, object, NULL, "\"%s\" is missing; export the model again", key);
    return object;
}

static const cJSON *checked(Gltf *gltf, const cJSON *json, cJSON_bool is_right(const cJSON *),
                            const char *what) {
    if (json && !is_right(json))
        gltf_fail(gltf, json, NULL, "expected %s", what);
    return gltf->failed ? NULL : json;
}

const cJSON *gltf_object(Gltf *gltf, const cJSON *object, const char *key) {
    return checked(gltf, gltf_member(object, key), cJSON_IsObject, "a {...} block");
}

const cJSON *gltf_array(Gltf *gltf, const cJSON *object, const char *key) {
    return checked(gltf, gltf_member(object, key), cJSON_IsArray, "a list");
}

const cJSON *gltf_extension(Gltf *gltf, const cJSON *object, const char *name) {
    return gltf_object(gltf, gltf_object(gltf, object, "extensions"), name);
}

GltfList gltf_list(Gltf *gltf, const cJSON *object, const char *key) {
    const cJSON *array = gltf_array(gltf, object, key);
    GltfList list = {key,
                     arena_alloc(&gltf->scratch, (size_t)cJSON_GetArraySize(array), sizeof(const cJSON *))};
    GLTF_FOR_EACH (item, array)
        list.items[list.count++] = checked(gltf, item, cJSON_IsObject, "a {...} block");
    return gltf->failed ? (GltfList){key} : list;
}

const char *gltf_string(Gltf *gltf, const cJSON *object, const char *key, const char *fallback) {
    const cJSON *member = checked(gltf, gltf_member(object, key), cJSON_IsString, "a string");
    return member ? member->valuestring : fallback;
}

int gltf_choice(Gltf *gltf, const cJSON *object, const char *key, const char *const *words) {
    const char *word = gltf_string(gltf, object, key, words[0]);
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    Text all = {0};
    for (int i = 0; words[i]; i++)
        text_printf(&all, "%s%s", i ? ", " : "", words[i]);
    gltf_fail(gltf, object, key, "unknown value \"%.40s\"; glTF has %s", word, all.bytes);
    text_free(&all);
    return 0;
}

bool gltf_bool(Gltf *gltf, const cJSON *object, const char *key) {
    return cJSON_IsTrue(checked(gltf, gltf_member(object, key), cJSON_IsBool, "true or false"));
}

static cJSON_bool is_number(const cJSON *json) {
    return cJSON_IsNumber(json) && fabs(json->valuedouble) <= PARAM_LARGEST;
}

static double number_value(Gltf *gltf, const cJSON *json, double fallback) {
    return checked(gltf, json, is_number, "a number of at most 1e12 in size") ? json->valuedouble : fallback;
}

double gltf_number(Gltf *gltf, const cJSON *object, const char *key, double fallback) {
    return number_value(gltf, gltf_member(object, key), fallback);
}

void gltf_numbers(Gltf *gltf, const cJSON *object, const char *key, double *numbers, size_t count) {
    const cJSON *array = gltf_array(gltf, object, key);
    if (array && (size_t)cJSON_GetArraySize(array) != count) {
        gltf_fail(gltf, array, NULL, "has %d numbers, but needs %zu", cJSON_GetArraySize(array), count);
        return;
    }
    size_t i = 0;
    for (const cJSON *item = array ? array->child : NULL; item && i < count; item = item->next, i++)
        numbers[i] = number_value(gltf, item, numbers[i]);
}

Vec3 gltf_vec3(Gltf *gltf, const cJSON *object, const char *key, Vec3 fallback) {
    double numbers[] = {fallback.x, fallback.y, fallback.z};
    gltf_numbers(gltf, object, key, numbers, 3);
    return (Vec3){numbers[0], numbers[1], numbers[2]};
}

static cJSON_bool is_size(const cJSON *json) {
    return is_number(json) && json->valuedouble >= 0 && json->valuedouble == floor(json->valuedouble);
}

size_t gltf_size(Gltf *gltf, const cJSON *object, const char *key, size_t fallback) {
    const cJSON *member = checked(gltf, gltf_member(object, key), is_size, "a whole number from 0 to 1e12");
    return member ? (size_t)member->valuedouble : fallback;
}

int gltf_index_value(Gltf *gltf, const cJSON *value, const GltfList *list) {
    if (!checked(gltf, value, is_size, "an index, counted from 0"))
        return MODEL_NONE;
    if (value->valuedouble < (double)list->count)
        return (int)value->valuedouble;
    gltf_fail(gltf, value, NULL, "index %.0f is out of range; there are %zu %s", value->valuedouble,
              list->count, list->name);
    return MODEL_NONE;
}

int gltf_index(Gltf *gltf, const cJSON *object, const char *key, GltfListKind list) {
    return gltf_index_value(gltf, gltf_member(object, key), &gltf->lists[list]);
}

const cJSON *gltf_follow(Gltf *gltf, const cJSON *object, const char *key, GltfListKind list) {
    const int index = gltf_index(gltf, object, key, list);
    return index == MODEL_NONE ? NULL : gltf->lists[list].items[index];
}

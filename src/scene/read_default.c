// Defaults and presets, which the tables hold as JSON.
#include "scene/reader.h"

#include <string.h>

static void mark_absent(const Param *param, void *field) {
    for (int i = 0; i < param_dimensions(param); i++)
        ((double *)field)[i] = NAN;
    if (param->kind == PARAM_INT || param->kind == PARAM_ENUM || param->kind == PARAM_ENTITY)
        *(int *)field = -1;
}

const Json *reader_parse_once(Reader *reader, const char *text, const Json *place) {
    const uintptr_t key[] = {(uintptr_t)text, (uintptr_t)place};
    int *index = table_slot(&reader->defaults, key, sizeof key);
    if (*index == TABLE_ABSENT) {
        Json *json = cJSON_Parse(text);
        if (json)
            document_copy_place(json, place);
        *index = (int)reader->scene->defaults.count;
        ARRAY_PUSH(reader->scene->defaults, json);
    }
    return reader->scene->defaults.items[*index];
}

static void read_initial(Reader *reader, const Param *param, Target *target, size_t offset) {
    const Json *json = reader_parse_once(reader, param->initial, reader->scene->document.root);
    if (json)
        read_param(reader, param, json, target, offset);
}

// A default that may change with time, or names a node, must be read each time.
static bool is_live(const Param *param) {
    bool live = param->initial && (param->kind == PARAM_NODE || strncmp(param->initial, "\"=", 2) == 0);
    for (size_t i = 0; param->initial && param->block && i < param->block->count; i++)
        live |= is_live(&param->block->params[i]);
    return live;
}

void read_default(Reader *reader, const Param *param, Target *target, size_t offset) {
    if (!param->initial)
        mark_absent(param, target->values + offset);
    else if (is_live(param))
        read_initial(reader, param, target, offset);
    else
        read_default_as(reader, param, param, target, offset);
}

// A default is read when it is first needed, and copied after that.
void read_default_as(Reader *reader, const void *identity, const Param *param, Target *target,
                     size_t offset) {
    const uintptr_t key = (uintptr_t)identity;
    int index = table_get(&reader->defaults, &key, sizeof key);
    if (index == TABLE_ABSENT) {
        Target value = target_create(reader, 1, stored_size(param), true);
        read_initial(reader, param, &value, 0);
        index = *table_slot(&reader->defaults, &key, sizeof key) = (int)reader->default_values.count;
        ARRAY_PUSH(reader->default_values, target_finish(reader, &value).values);
    }
    memcpy(target->values + offset, reader->default_values.items[index], param_size(param));
}

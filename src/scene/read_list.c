// Lists, and the items in them that `repeat` stands for.
#include "render/camera.h"
#include "scene/reader.h"

#include <string.h>

enum { MOST_COPIES = 2 * SCENE_MAX_NODES };

// An item as written.
typedef struct Item {
    const Json *json; // of the value
    const char *name;
    Repeat repeat; // without an item if it has none
} Item;

typedef ARRAY(Item) Items;

static bool is_block(const Param *param) {
    return param->kind == PARAM_BLOCK || param->kind == PARAM_VARIANT || param->kind == PARAM_ENTITY ||
           (param->kind == PARAM_NODE && param->family);
}

// A type that has a "repeat" of its own keeps it.
static const Json *find_repeat(const Param *param, const Json *json) {
    const Json *repeat = json_member(json, "repeat");
    if (!repeat || !is_block(param))
        return json_member(json, "value") ? repeat : NULL;
    const char *name = cJSON_GetStringValue(json_member(json, "type"));
    const ParamFamily *family = param->family;
    const ParamType *type = family && name ? param_find_type(family, name) : param->block;
    return param_find(type, "repeat") || (family && param_find(family->common, "repeat")) ? NULL : repeat;
}

static bool read_repeat(Reader *reader, const Json *json, Repeat *repeat) {
    RepeatValues values = {0};
    Target target = {.values = (char *)&values, .fixed = true};
    json = script_substitute(reader, json);
    if (cJSON_IsObject(json) ? !read_block(reader, &REPEAT_TYPE, json, &target, 0)
                             : !read_int(reader, &REPEAT_TYPE.params[0], json, &values.count))
        return false;
    if (values.index && !script_check_name(reader, json_member(json, "index"), values.index))
        return false;
    if (reader->repeat_depth == REPEAT_MAX_DEPTH)
        return reader_give_up(reader, json, "repeats inside each other", REPEAT_MAX_DEPTH);
    *repeat = (Repeat){.index_name = "i", .count_name = "n", .count = values.count};
    if (values.index && strcmp(values.index, "i") != 0) {
        repeat->index_name = values.index;
        repeat->count_name = arena_printf(&reader->scene->arena, "%s_count", values.index);
    }
    return true;
}

// A plain value is repeated as {"repeat": 5, "value": ...}.
static bool unwrap(Reader *reader, Item *item) {
    bool sound = true;
    JSON_FOR_EACH (member, item->json)
        if (strcmp(member->string, "repeat") != 0 && strcmp(member->string, "value") != 0 &&
            !is_ignored_key(member->string))
            sound = report_add(reader->report, member, "unknown key; a repeated value takes repeat, value");
    item->json = json_member(item->json, "value");
    return sound;
}

static bool list_items(Reader *reader, const Param *param, const Json *json, Items *items, size_t *count) {
    bool sound = true;
    Table names = {0};
    JSON_FOR_EACH (written, json) {
        const char *name = cJSON_IsObject(json) ? written->string : NULL;
        if (name && is_ignored_key(name))
            continue;
        if (name && ++*table_slot(&names, name, strlen(name)) > 0)
            sound = report_add(reader->report, written, "this name is given twice; remove one");
        Item item = {script_substitute(reader, written), name, {.count = 1}};
        const Json *repeat = name ? NULL : find_repeat(param->item, item.json);
        if (repeat && !read_repeat(reader, repeat, &item.repeat)) {
            sound = false;
            continue;
        }
        if (repeat) {
            item.repeat.item = item.json;
            reader->copies += (size_t)item.repeat.count;
            sound &= reader->copies <= MOST_COPIES || reader_give_up(reader, repeat, "copies", MOST_COPIES);
            sound &= is_block(param->item) || unwrap(reader, &item);
        }
        *count += (size_t)item.repeat.count;
        ARRAY_PUSH(*items, item);
    }
    table_free(&names);
    return sound;
}

// It stops at the first copy with a mistake, which the rest most likely have too.
static bool read_copies(Reader *reader, const Param *param, const Item *item, Target *target, size_t offset,
                        size_t stride) {
    const int level = reader->repeat_depth++;
    reader->repeats[level] = item->repeat;
    bool sound = true;
    for (int i = 0; sound && i < item->repeat.count; i++) {
        const size_t entities = reader->entity_count, copies = reader->copies;
        reader->repeats[level].index = i;
        sound = read_param(reader, param, item->json, target, offset + (size_t)i * stride);
        // The second copy shows what each further one will cost.
        const size_t left = i == 1 ? (size_t)item->repeat.count - 2 : 0;
        const Json *repeat = json_member(item->repeat.item, "repeat");
        if ((reader->entity_count - entities) * left > SCENE_MAX_ENTITIES)
            sound = reader_give_up(reader, repeat, "objects and materials that differ", SCENE_MAX_ENTITIES);
        if ((reader->copies - copies) * left > MOST_COPIES)
            sound = reader_give_up(reader, repeat, "copies", MOST_COPIES);
    }
    reader->indices_used &= ~(1U << level);
    reader->repeat_depth--;
    return sound;
}

static bool check_length(Reader *reader, const Param *param, const Json *json, size_t count) {
    double least, most;
    param_range(param, &least, &most);
    if ((double)count >= least && (double)count <= most)
        return true;
    const char *bound = least == most ? "exactly" : (double)count < least ? "at least" : "at most";
    return report_add(reader->report, json, "has %zu item%s, but takes %s %.0f", count, count == 1 ? "" : "s",
                      bound, (double)count < least ? least : most);
}

static bool read_items(Reader *reader, const Param *param, const Items *items, Target *target,
                       size_t stride) {
    const size_t lead = param->flags & PARAM_NAMED ? sizeof(const char *) : 0;
    bool sound = true;
    size_t offset = 0;
    for (size_t i = 0; i < items->count; i++) {
        const Item *item = &items->items[i];
        for (int k = 0; param->item->kind == PARAM_ENTITY && k < item->repeat.count; k++)
            *(int *)(target->values + offset + lead + (size_t)k * stride) = NO_ENTITY;
        sound &= item->repeat.item ? read_copies(reader, param->item, item, target, offset, stride)
                                   : read_param(reader, param->item, item->json, target, offset + lead);
        if (!lead && item->name && json_member(item->json, "name"))
            sound = report_add(reader->report, json_member(item->json, "name"),
                               "its key already names it; remove this");
        if (lead)
            memcpy(target->values + offset, &item->name, lead);
        else if (item->name && *(int *)(target->values + offset) != NO_ENTITY)
            reader->scene->entities[FAMILY_CAMERA].items[*(int *)(target->values + offset)].name = item->name;
        offset += stride * (size_t)item->repeat.count;
    }
    return sound;
}

bool read_list(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset) {
    const bool named = param->flags & PARAM_NAMED;
    // Cameras may be listed by name, as materials are.
    if (named ? !cJSON_IsObject(json)
              : !cJSON_IsArray(json) && !(param->item->family == &CAMERA_FAMILY && cJSON_IsObject(json)))
        return report_wrong_kind(reader, json,
                                 named ? "a block of names, {\"name\": ...}" : "a list in [...]");
    const size_t word = sizeof(const char *), size = stored_size(param->item);
    const size_t stride = named ? word + (size + word - 1) / word * word : size;
    Items items = {0};
    size_t count = 0;
    bool sound = list_items(reader, param, json, &items, &count);
    if (reader->exhausted || (sound && !check_length(reader, param, json, count))) {
        free(items.items);
        return false;
    }
    Target values = target_create(reader, count, stride, target->fixed || param->flags & PARAM_FIXED);
    sound &= read_items(reader, param, &items, &values, stride);
    ((List *)(target->values + offset))->count = count;
    target_link(reader, target, offset + offsetof(List, items), &values);
    free(items.items);
    return sound;
}

// Entities: defined in place, or in a map and referred to by name.
#include "math/color.h"
#include "scene/reader.h"

#include <string.h>

enum { MOST_NAMES_SEARCHED = 500000 };

static int *name_slot(Reader *reader, const ParamFamily *family, const char *name) {
    Text key = {0};
    text_printf(&key, "%s:%s", family->name, name);
    int *slot = table_slot(&reader->entity_names, key.bytes, key.length);
    text_free(&key);
    return slot;
}

static int add_entity(Reader *reader, const ParamFamily *family, const Json *json) {
    const Family list = format_family(family);
    ARRAY_PUSH(reader->scene->entities[list], (Entity){.source = json});
    return (int)reader->scene->entities[list].count - 1;
}

static bool define(Reader *reader, const ParamFamily *family, const Json *json, int index) {
    if (!cJSON_IsObject(json))
        return report_wrong_kind(reader, json, "a {...} block");
    Entity entity = {.source = json};
    Target common = target_create(reader, 1, family->common->size, false), own = {0};
    entity.sound = read_typed(reader, family, json, &entity.type, &common, &own);
    entity.common = target_finish(reader, &common);
    entity.own = target_finish(reader, &own);
    reader->scene->entities[format_family(family)].items[index] = entity;
    return entity.sound;
}

void declare_entities(Reader *reader, const ParamFamily *family, const Json *map) {
    if (!cJSON_IsObject(map))
        return;
    JSON_FOR_EACH (member, map) {
        if (is_ignored_key(member->string))
            continue;
        int *slot = name_slot(reader, family, member->string);
        if (*slot == TABLE_ABSENT)
            *slot = add_entity(reader, family, member);
    }
}

bool define_entities(Reader *reader, const ParamFamily *family, const Json *map) {
    if (!cJSON_IsObject(map))
        return report_wrong_kind(reader, map, "a block of named definitions, {\"name\": {...}}");
    bool sound = true;
    JSON_FOR_EACH (member, map) {
        if (is_ignored_key(member->string))
            continue;
        int index = *name_slot(reader, family, member->string);
        if (reader->scene->entities[format_family(family)].items[index].source == member)
            sound &= define(reader, family, member, index);
        else
            sound = report_add(reader->report, member, "this name is defined twice; rename or remove one");
    }
    return sound;
}

static bool report_unknown_name(Reader *reader, const Param *param, const Json *json) {
    const ParamFamily *family = param->family;
    const char *name = json->valuestring;
    if (!(param->flags & PARAM_BY_NAME) && param_find_type(family, name))
        return report_add(reader->report, json,
                          "\"%s\" has no \"%s\"; for that type of %s, write {\"type\": \"%s\"}", family->map,
                          name, family->name, name);
    Vec3 color;
    if (format_family(family) == FAMILY_MATERIAL && color_parse(name, &color))
        return report_add(reader->report, json,
                          "\"%s\" has no \"%s\"; for that colour, write {\"color\": \"%s\"}", family->map,
                          name, name);
    Choices choices = {.guess.typed = name};
    const Json *map = json_member(reader->scene->document.root, family->map);
    for (const Json *member = cJSON_IsObject(map) ? map->child : NULL;
         member && reader->names_searched++ < MOST_NAMES_SEARCHED; member = member->next)
        if (!is_ignored_key(member->string))
            choices_offer(&choices, member->string);
    return choices_report(&choices, reader, json,
                          choices.all.length ? "define it there, or choose from" : "define it there",
                          "\"%s\" has no \"%.100s\"", family->map, name);
}

bool read_entity(Reader *reader, const Param *param, const Json *json, int *index) {
    *index = NO_ENTITY;
    if (cJSON_IsString(json) && !(param->flags & PARAM_INLINE)) {
        *index = *name_slot(reader, param->family, json->valuestring);
        return *index != NO_ENTITY || report_unknown_name(reader, param, json);
    }
    if (param->flags & PARAM_BY_NAME)
        return report_wrong_kind(reader, json, "a name in quotes");
    if (!cJSON_IsObject(json))
        return report_wrong_kind(reader, json,
                                 param->flags & PARAM_INLINE ? "a {...} block" : "a name or a {...} block");
    *index = add_entity(reader, param->family, json);
    return define(reader, param->family, json, *index);
}

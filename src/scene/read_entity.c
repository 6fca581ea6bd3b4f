// Entities: defined in place, or in a map and referred to by name.
#include "math/color.h"
#include "physics/simulator.h"
#include "scene/model.h"
#include "scene/reader.h"

#include <string.h>

static int *name_slot(Reader *reader, const ParamFamily *family, const char *name) {
    Text key = {0};
    text_printf(&key, "%s:%s", family->name, name);
    int *slot = table_slot(&reader->entity_names, key.bytes, key.length);
    text_free(&key);
    return slot;
}

bool is_declared(Reader *reader, const ParamFamily *family, const char *name) {
    return *name_slot(reader, family, name) != TABLE_ABSENT;
}

static int add_entity(Reader *reader, const ParamFamily *family, const Json *json) {
    const Family list = format_family(family);
    ARRAY_PUSH(reader->scene->entities[list], (Entity){.source = json, .material = NO_ENTITY});
    return (int)reader->scene->entities[list].count - 1;
}

List references_finish(Reader *reader, References *references) {
    const List list = {
        arena_copy(&reader->scene->arena, references->items, references->count * sizeof(Reference)),
        references->count};
    free(references->items);
    *references = (References){0};
    return list;
}

bool read_reference(Reader *reader, const Param *param, const Json *json, NodeRef *reference) {
    Reference entry = {"",
                       json,
                       NO_ENTITY,
                       param->flags & PARAM_POSED_FIRST,
                       param->flags & PARAM_WITH_PARTS,
                       reader->steering};
    if (param->family && cJSON_IsObject(json)) {
        if (!read_entity(reader, param, json, &entry.object))
            return false;
    } else if (!cJSON_IsString(json) || !*json->valuestring) {
        return report_wrong_kind(reader, json,
                                 param->family ? "a name or a {...} block" : "a name in quotes");
    } else if (!(entry.name = script_fill_in(reader, json))) {
        return false;
    }
    References *references = reader->references ? reader->references : &reader->top_references;
    *reference = (NodeRef){entry.name, (int)references->count};
    ARRAY_PUSH(*references, entry);
    return true;
}

// The keys that the hierarchy works from, which each family has in a struct of its own.
static bool read_relations(Reader *reader, Entity *entity) {
    static const Param FOCUS = {.kind = PARAM_NODE};
    const Json *name = json_member(entity->source, "name"), *parent = json_member(entity->source, "parent");
    const Json *focus = json_member(entity->source, "focus");
    if (cJSON_IsString(name))
        entity->name = script_fill_in(reader, script_substitute(reader, name));
    if (cJSON_IsString(parent))
        entity->parent = script_fill_in(reader, script_substitute(reader, parent));
    return !cJSON_IsString(focus) || !entity->sound ||
           read_reference(reader, &FOCUS, script_substitute(reader, focus), &entity->focus);
}

// What its type is made of unless it is told. Each is read once, when it is first needed.
static int read_usual_material(Reader *reader, const Entity *entity, Family family) {
    const ShapeType *shape = family == FAMILY_OBJECT && entity->type ? format_shape(entity->type) : NULL;
    const SimulatorType *simulator = family == FAMILY_SIMULATOR ? (const SimulatorType *)entity->type : NULL;
    const char *usual = shape ? shape->material : simulator ? simulator->material : NULL;
    if (!usual || json_member(entity->source, "material"))
        return NO_ENTITY;
    const Param param = {.kind = PARAM_ENTITY, .family = SCENE_FAMILIES[FAMILY_MATERIAL], .initial = usual};
    int material;
    read_default_as(reader, entity->type, &param, &(Target){.values = (char *)&material}, 0);
    return material;
}

static bool define(Reader *reader, const ParamFamily *family, const Json *json, int index) {
    if (!cJSON_IsObject(json))
        return report_wrong_kind(reader, json, "a {...} block");
    if (++reader->entity_count > SCENE_MAX_ENTITIES)
        return reader_give_up(reader, json, "objects and materials that differ", SCENE_MAX_ENTITIES);
    const Family list = format_family(family);
    const bool is_node = format_has_nodes(family);
    Entity entity = {.source = json,
                     .repeated =
                         reader->repeat_depth && reader->repeats[reader->repeat_depth - 1].item == json};
    References references = {0}, *outer = reader->references;
    const int outer_depth = reader->node_depth;
    reader->node_depth = is_node ? reader->depth : outer_depth;
    reader->references = is_node ? &references : NULL;
    Target steering = target_create(reader, is_node, sizeof(Steering), false);
    Target common = target_create(reader, 1, family->common->size, false), own = {0};
    entity.sound = read_typed(reader, family, json, &entity.type, is_node ? &steering : NULL, &common, &own);
    entity.steering = target_finish(reader, &steering);
    entity.common = target_finish(reader, &common);
    entity.own = target_finish(reader, &own);
    if (is_node)
        entity.sound &= read_relations(reader, &entity);
    reader->references = outer;
    reader->node_depth = outer_depth;
    entity.material = read_usual_material(reader, &entity, list);
    entity.references = references_finish(reader, &references);
    if (entity.sound && entity.type == &MODEL_TYPE)
        entity.sound = model_expand(reader, &entity);
    reader->scene->entities[list].items[index] = entity;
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
    choices_offer_definitions(&choices, reader, family);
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

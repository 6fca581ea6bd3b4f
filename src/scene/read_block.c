// Blocks of keys, with and without a "type".
#include "scene/reader.h"

#include "value/keys.h"

#include <assert.h>
#include <string.h>

enum { MOST_KEYS = 64 }; // in one table

// One table's share of a block's members.
typedef struct Section {
    const ParamType *type;
    Target *target;
    size_t offset;
    const Json *members[MOST_KEYS];
} Section;

bool is_ignored_key(const char *key) {
    return key[0] == '_' || strcmp(key, "comment") == 0 || strcmp(key, "$schema") == 0;
}

// The key whose block takes `name`, as an object's "material" takes "color". NULL unless there is just one.
static const char *find_holder(const Section *sections, size_t count, const char *name) {
    const char *holder = NULL;
    int found = 0;
    for (size_t s = 0; s < count; s++) {
        for (size_t i = 0; i < sections[s].type->count; i++) {
            const Param *param = &sections[s].type->params[i];
            const ParamFamily *family =
                param->kind == PARAM_ENTITY && param->family->default_type ? param->family : NULL;
            // Only the usual type counts: a box's "radius" is not meant for a subsurface material.
            const bool takes = param_find(param->block, name) ||
                               (family && (param_find(family->common, name) ||
                                           param_find(param_find_type(family, family->default_type), name)));
            holder = takes ? param->name : holder;
            found += takes;
        }
    }
    return found == 1 ? holder : NULL;
}

static bool report_unknown_key(Reader *reader, const Json *member, const Section *sections, size_t count,
                               bool typed) {
    if (reader->report->overflowed) // advice would be thrown away
        return report_add(reader->report, member, "unknown key");
    if (sections[count - 1].type == &POINT_TYPE &&
        param_find(SCENE_FAMILIES[FAMILY_LIGHT]->common, member->string))
        return report_add(reader->report, member,
                          "this is a key of lights; move a point light into \"lights\"");
    const char *holder = find_holder(sections, count, member->string);
    if (holder)
        return report_add(reader->report, member, "unknown key here; move it into \"%s\": {...}", holder);
    Choices choices = {.guess.typed = member->string};
    for (size_t s = count; s-- > 0;)
        for (size_t i = 0; i < sections[s].type->count; i++)
            choices_offer(&choices, sections[s].type->params[i].name);
    if (typed)
        choices_offer(&choices, "type");
    guess_offer(&choices.guess, "repeat");
    if (sections->type == &KEYS_TYPE)
        guess_offer(&choices.guess, "path");
    Text lead = {0};
    text_printf(&lead, "\"%s\" takes", sections[count - 1].type->name);
    choices_report(&choices, reader, member, lead.bytes, "unknown key");
    text_free(&lead);
    return false;
}

// A camera's own "look_at" takes a point, and leaves a name to the keys that steer nodes.
static const Json **find_place(Reader *reader, Section *sections, size_t count, const Json *member) {
    const Json **place = NULL;
    for (size_t s = count; s-- > 0;) {
        const Param *param = param_find(sections[s].type, member->string);
        if (param && (!place || (param->flags & PARAM_OR_NODE && is_name(script_substitute(reader, member)))))
            place = &sections[s].members[param - sections[s].type->params];
    }
    return place;
}

static bool sort_members(Reader *reader, const Json *json, Section *sections, size_t count, bool typed) {
    const Json *type_member = NULL, *repeat_member = NULL;
    const bool repeated = reader->repeat_depth && reader->repeats[reader->repeat_depth - 1].item == json;
    bool sound = true;
    JSON_FOR_EACH (member, json) {
        const Json **place = typed && strcmp(member->string, "type") == 0
                                 ? &type_member
                                 : find_place(reader, sections, count, member);
        const bool repeat = !place && strcmp(member->string, "repeat") == 0;
        place = repeat && repeated ? &repeat_member : place;
        if (place && *place)
            sound = report_add(reader->report, member, "this key is given twice; remove one");
        else if (place)
            *place = member;
        else if (repeat)
            sound =
                report_add(reader->report, member,
                           "only an item of a list can be repeated, such as one of a group's \"children\"");
        else if (!is_ignored_key(member->string))
            sound = report_unknown_key(reader, member, sections, count, typed);
    }
    return sound;
}

static bool read_section(Reader *reader, const Json *json, const Section *section, bool keys_known) {
    const ParamType *type = section->type;
    for (size_t i = 0; i < type->count; i++)
        if (type->params[i].kind == PARAM_MAP && type->params[i].family && section->members[i])
            declare_entities(reader, type->params[i].family, section->members[i]);

    bool sound = keys_known;
    const size_t first_track = section->target->tracks.count;
    for (size_t i = 0; i < type->count; i++) {
        const Param *param = &type->params[i];
        const size_t offset = section->offset + param->offset;
        if (section->members[i]) {
            sound &= read_param(reader, param, section->members[i], section->target, offset);
            continue;
        }
        read_default(reader, param, section->target, offset);
        if (param->flags & PARAM_REQUIRED && keys_known) // or else it is most likely the mistyped key
            sound = report_add(reader->report, json, "add the key \"%s\" (%s)", param->name, param->help);
    }
    Complaint complaint;
    if (sound && type->check && !type->check(section->target->values + section->offset, &complaint)) {
        report_complaint(reader->report, json, &complaint);
        return false;
    }
    if (sound && type->check && section->target->tracks.count > first_track) {
        const Animated block =
            target_excerpt(reader, section->target, section->offset, type->size, first_track);
        ARRAY_PUSH(reader->scene->watches,
                   (Watch){json, NULL, type, arena_copy(&reader->scene->arena, &block, sizeof block)});
    }
    return sound;
}

// An unknown preset is reported when its key is read.
static void apply_preset(Reader *reader, const Json *json, Section *sections, size_t count) {
    const ParamType *type = sections[count - 1].type;
    const Param *param = type->presets ? param_find(type, "preset") : NULL;
    const Json *member = param ? json_member(json, "preset") : NULL;
    const char *name = member ? cJSON_GetStringValue(script_substitute(reader, member)) : NULL;
    for (size_t i = 0; name && param->choices[i]; i++) {
        const Json *preset = strcasecmp(name, param->choices[i]) == 0 && type->presets[i]
                                 ? reader_parse_once(reader, type->presets[i], member)
                                 : NULL;
        for (const Json *key = preset ? preset->child : NULL; key; key = key->next) {
            const Json **place = find_place(reader, sections, count, key);
            if (place && !*place)
                *place = key;
        }
    }
}

static bool read_sections(Reader *reader, const Json *json, Section *sections, size_t count, bool typed) {
    for (size_t s = 0; s < count; s++)
        assert(sections[s].type->count <= MOST_KEYS);
    const bool keys_known = sort_members(reader, json, sections, count, typed);
    apply_preset(reader, json, sections, count);
    bool sound = true;
    const bool steering = reader->steering;
    for (size_t s = 0; s < count; s++) {
        reader->steering = steering || sections[s].type == &STEERING_TYPE;
        sound &= read_section(reader, json, &sections[s], keys_known);
    }
    reader->steering = steering;
    return sound;
}

bool read_fields(Reader *reader, const ParamType *type, const Json *json, Target *target, size_t offset) {
    return read_sections(reader, json, &(Section){type, target, offset}, 1, false);
}

bool read_block(Reader *reader, const ParamType *type, const Json *json, Target *target, size_t offset) {
    if (!cJSON_IsObject(json))
        return report_wrong_kind(reader, json, "a {...} block");
    return read_fields(reader, type, json, target, offset);
}

bool read_short_block(Reader *reader, const ParamType *type, const Json *json, Target *target,
                      size_t offset) {
    Section section = {type, target, offset};
    for (size_t i = 0; i < type->count; i++) {
        const ParamKind kind = type->params[i].kind;
        if (is_name(json) ? kind == PARAM_ENUM || kind == PARAM_STRING || kind == PARAM_NODE
                          : kind == PARAM_INT || kind == PARAM_NUMBER) {
            section.members[i] = json;
            return read_section(reader, json, &section, true);
        }
    }
    return report_wrong_kind(reader, json, "a {...} block");
}

static const ParamType *find_type(Reader *reader, const ParamFamily *family, const Json *json) {
    const Json *member = cJSON_IsString(json) ? json : json_member(json, "type");
    member = member ? script_substitute(reader, member) : NULL;
    const char *name = member ? cJSON_GetStringValue(member) : family->default_type;
    const ParamType *type = name ? param_find_type(family, name) : NULL;
    if (type)
        return type;
    if (name && family == &OBJECT_FAMILY && param_find_type(SCENE_FAMILIES[FAMILY_LIGHT], name)) {
        report_format(reader->report, member, "\"%s\" is a type of light; move it into \"lights\"", name);
        return NULL;
    }
    const ParamFamily *listed = family->list_type ? family->list_type->params[0].item->family : NULL;
    if (name && listed && (cJSON_IsString(json) || param_find_type(listed, name))) {
        report_format(reader->report, member, "a %s takes \"%.60s\" only in a list; put it in [...]",
                      family->name, name);
        return NULL;
    }
    Choices choices = {.guess.typed = name ? name : ""};
    for (const ParamType *const *other = family->types; *other; other++)
        choices_offer(&choices, (*other)->name);
    if (name)
        choices_report(&choices, reader, member, "choose from", "unknown %s type \"%.60s\"", family->name,
                       name);
    else if (member)
        choices_report(&choices, reader, member, "choose from", "expected a word in quotes, but found %s",
                       json_kind_name(member));
    else
        choices_report(&choices, reader, json, "choose from", "this %s needs a \"type\"", family->name);
    return NULL;
}

// With the type unknown, the shared keys still give the name that others refer to, and their own mistakes.
static void read_common_alone(Reader *reader, const ParamType *type, const Json *json, Target *common) {
    Section section = {type, common, 0};
    for (size_t i = 0; i < type->count; i++)
        section.members[i] = json_member(json, type->params[i].name);
    read_section(reader, json, &section, false);
}

bool read_typed(Reader *reader, const ParamFamily *family, const Json *json, const ParamType **type,
                Target *steering, Target *common, Target *own) {
    *type = find_type(reader, family, json);
    if (!*type) {
        if (steering)
            read_common_alone(reader, &STEERING_TYPE, json, steering);
        if (common)
            read_common_alone(reader, family->common, json, common);
        return false;
    }
    *own = target_create(reader, 1, (*type)->size, own->fixed);
    Section sections[] = {{&STEERING_TYPE, steering, 0}, {family->common, common, 0}, {*type, own, 0}};
    const size_t skipped = steering ? 0 : common ? 1 : 2;
    return read_sections(reader, json, sections + skipped, COUNT_OF(sections) - skipped, true);
}

static bool read_plain_list(Reader *reader, const ParamType *type, const Json *json, Target *own) {
    *own = target_create(reader, 1, type->size, own->fixed);
    for (size_t i = 1; i < type->count; i++)
        read_default(reader, &type->params[i], own, type->params[i].offset);
    if (!read_param(reader, &type->params[0], json, own, type->params[0].offset))
        return false;
    Complaint complaint;
    if (!type->check || type->check(own->values, &complaint))
        return true;
    const char *item = strchr(complaint.key, '['); // the key itself was never written
    return report_add(reader->report, item ? json_follow(json, item) : json, "%s", complaint.error.message);
}

// The type's name alone stands for a block with all its defaults.
bool read_variant(Reader *reader, const ParamFamily *family, const Json *json, Target *target,
                  size_t offset) {
    const bool plain_list = family->list_type && cJSON_IsArray(json);
    if (!plain_list && !cJSON_IsObject(json) && !cJSON_IsString(json))
        return report_wrong_kind(reader, json,
                                 family->list_type ? "a list in [...] or a {...} block with a \"type\""
                                                   : "a {...} block with a \"type\"");
    Target own = {.fixed = target->fixed};
    const ParamType **type = &((Variant *)(target->values + offset))->type;
    *type = family->list_type;
    bool sound = plain_list ? read_plain_list(reader, *type, json, &own)
                            : read_typed(reader, family, json, type, NULL, NULL, &own);
    target_link(reader, target, offset + offsetof(Variant, values), &own);
    return sound;
}

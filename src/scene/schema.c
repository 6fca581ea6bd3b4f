#include "scene/schema.h"

#include "scene/reader.h"
#include "scene/topics.h"
#include "shade/texture.h"
#include "value/journey.h"
#include "value/keys.h"

#include <string.h>

static const char EXPRESSION[] = "{\"type\": \"string\", \"pattern\": \"^=\"}, ";

static void add_label(Topic topic, Text *text) {
    text_printf(text, "%s%s%s", topic.family ? topic.family->name : "block", topic.type ? "." : "",
                topic.type ? topic.type->name : "");
}

static void add_reference(const ParamFamily *family, const ParamType *type, Text *text) {
    text_add(text, "{\"$ref\": \"#/definitions/");
    add_label((Topic){family, type}, text);
    text_add(text, "\"}");
}

static void add_limits(const Param *param, const char *low, const char *high, Text *text) {
    double min, max;
    param_range(param, &min, &max);
    text_printf(text, ", \"%s\": %.15g, \"%s\": %.15g}", low, min, high, max);
}

// The next functions write the forms that a value may take, with commas between them.

static void add_number_forms(const Param *param, bool fixed, Text *text) {
    text_printf(text, "{\"type\": \"%s\"", param->kind == PARAM_INT ? "integer" : "number");
    add_limits(param, param->flags & PARAM_ABOVE_MIN ? "exclusiveMinimum" : "minimum", "maximum", text);
    if (!fixed && param_can_animate(param)) {
        text_add(text, ", ");
        add_reference(NULL, &KEYS_TYPE, text);
    }
}

static void add_vector_forms(const Param *param, bool fixed, Text *text) {
    text_printf(text, "{\"type\": \"array\", \"minItems\": %d, \"maxItems\": %d, \"items\": {\"anyOf\": [",
                param_dimensions(param), param_dimensions(param) + takes_quaternion(param));
    text_add(text, EXPRESSION);
    add_number_forms(param, fixed, text);
    text_add(text, param->kind == PARAM_COLOR ? "]}}, {\"type\": \"string\"}" : "]}}");
    if (param->kind == PARAM_COLOR || param->flags & PARAM_UNIFORM) {
        text_add(text, ", ");
        add_number_forms(param, fixed, text);
    } else if (!fixed && param_can_animate(param)) {
        text_add(text, ", ");
        add_reference(NULL, &KEYS_TYPE, text);
    }
    if (param->kind == PARAM_VEC3 && !fixed && param_can_animate(param)) {
        text_add(text, ", ");
        add_reference(NULL, &JOURNEY_TYPE, text);
    }
}

static void add_forms(const Param *param, bool fixed, Text *text);

static void add_map_of(const Param *item, bool fixed, Text *text) {
    text_add(text, "{\"type\": \"object\", \"patternProperties\": {\"^(_|comment$)\": {}}, "
                   "\"additionalProperties\": {\"anyOf\": [");
    add_forms(item, fixed, text);
    text_add(text, "]}}");
}

// With `repeat`, a list may have fewer items written than it takes.
static void add_list_forms(const Param *param, bool fixed, Text *text) {
    fixed |= param->flags & PARAM_FIXED;
    if (param->flags & PARAM_NAMED || param->item->family == SCENE_FAMILIES[FAMILY_CAMERA])
        add_map_of(param->item, fixed, text);
    if (param->flags & PARAM_NAMED)
        return;
    text_add(text, param->item->family == SCENE_FAMILIES[FAMILY_CAMERA] ? ", " : "");
    text_add(text, param == param_find(&SCENE_TYPE, "include") ? "{\"type\": \"string\"}, " : "");
    text_add(text, "{\"type\": \"array\", \"items\": {\"anyOf\": [");
    if (!param->item->block && !param->item->family)
        text_add(text, "{\"type\": \"object\", \"required\": [\"repeat\", \"value\"]}, ");
    add_forms(param->item, fixed, text);
    text_add(text, "]}, \"if\": {\"contains\": {\"type\": \"object\", \"required\": [\"repeat\"]}}, "
                   "\"else\": {\"type\": \"array\"");
    add_limits(param, "minItems", "maxItems", text);
    text_add(text, "}");
}

// An expression may stand for anything, since a var may hold anything.
static void add_forms(const Param *param, bool fixed, Text *text) {
    text_add(text, EXPRESSION);
    text_add(text, param->flags & PARAM_OR_NODE ? "{\"type\": \"string\"}, " : "");
    text_add(text, param->flags & PARAM_SHORT ? "{\"type\": [\"string\", \"number\"]}, " : "");
    text_add(text, param->flags & (PARAM_SWITCH | PARAM_OPTIONAL) ? "{\"type\": \"boolean\"}, " : "");
    if (param->flags & PARAM_KEYED || (param->kind == PARAM_NODE && param->family)) {
        add_reference(param->family, param->family ? NULL : &KEYS_TYPE, text);
        text_add(text, ", ");
    }
    if (param->flags & PARAM_TEXTURED) {
        text_add(text, "{\"type\": \"string\"}, ");
        add_reference(&TEXTURE_FAMILY, NULL, text);
        text_add(text, ", ");
    }
    switch (param->kind) {
    case PARAM_BOOL:
        text_add(text, "{\"type\": \"boolean\"}");
        break;
    case PARAM_INT:
    case PARAM_NUMBER:
        add_number_forms(param, fixed, text);
        break;
    case PARAM_VEC2:
    case PARAM_VEC3:
    case PARAM_COLOR:
        if (keys_is_value(param))
            text_add(text, "{\"type\": [\"number\", \"array\", \"string\", \"boolean\"], \"minItems\": 2, "
                           "\"maxItems\": 4, "
                           "\"items\": {\"type\": [\"number\", \"string\"]}}");
        else
            add_vector_forms(param, fixed, text);
        break;
    case PARAM_ENUM:
        text_add(text, "{\"enum\": [");
        for (size_t i = 0; param->choices[i]; i++)
            text_printf(text, "%s\"%s\"", i ? ", " : "", param->choices[i]);
        text_add(text, "]}");
        break;
    case PARAM_FIELD:
        text_printf(text,
                    "{\"type\": \"array\", \"minItems\": 3, \"maxItems\": 3, \"items\": {\"anyOf\": "
                    "[%s{\"type\": \"number\"}]}}",
                    EXPRESSION);
        break;
    case PARAM_NODE:
    case PARAM_STRING:
    case PARAM_FILE:
        text_add(text, "{\"type\": \"string\"}");
        break;
    case PARAM_BLOCK:
        add_reference(NULL, param->block, text);
        if (param->flags & PARAM_UNIFORM) {
            text_add(text, ", ");
            add_forms(&param->block->params[0], fixed, text);
        }
        break;
    case PARAM_VARIANT:
    case PARAM_ENTITY:
        if (!(param->flags & PARAM_INLINE))
            text_add(text,
                     param->flags & PARAM_BY_NAME ? "{\"type\": \"string\"}" : "{\"type\": \"string\"}, ");
        if (!(param->flags & PARAM_BY_NAME))
            add_reference(param->family, NULL, text);
        if (param->family && param->family->list_type) {
            text_add(text, ", ");
            add_forms(&param->family->list_type->params[0], fixed, text);
        }
        break;
    case PARAM_LIST:
        add_list_forms(param, fixed, text);
        break;
    case PARAM_MAP:
        if (param->family)
            add_map_of(&(Param){.kind = PARAM_ENTITY, .family = param->family, .flags = PARAM_INLINE}, fixed,
                       text);
        else
            text_add(text, "{\"type\": \"object\"}");
        break;
    }
}

static void add_properties(const ParamType *type, Text *text, Text *required) {
    for (size_t i = 0; type && i < type->count; i++) {
        const Param *param = &type->params[i];
        Text description = {0};
        text_add(&description, param->help);
        if (param->unit)
            text_printf(&description, " (%s)", param->unit);
        text_printf(text, ",\n    \"%s\": {\"description\": ", param->name);
        text_add_quoted(text, description.bytes);
        text_free(&description);
        if (param->initial)
            text_printf(text, ", \"default\": %s", param->initial);
        text_add(text, ", \"anyOf\": [");
        text_add(text, strcmp(param->name, "look_at") == 0 ? "{\"type\": \"string\"}, " : "");
        add_forms(param, false, text);
        text_add(text, "]}");
        if (param->flags & PARAM_REQUIRED)
            text_printf(required, "%s\"%s\"", required->length ? ", " : "", param->name);
    }
}

static void add_block(Topic topic, Text *text) {
    Text required = {0};
    text_add(text, "\"type\": \"object\", \"description\": ");
    text_add_quoted(text, topic.type->help);
    text_add(text, ", \"additionalProperties\": false, \"patternProperties\": {\"^_\": {}}, \"properties\": "
                   "{\n    \"$schema\": {}, \"comment\": {}");
    if (topic.family)
        text_add(text, ", \"type\": {}");
    if (!param_find(topic.type, "repeat") && !(topic.family && param_find(topic.family->common, "repeat"))) {
        text_printf(text, ",\n    \"repeat\": {\"anyOf\": [%s{\"type\": \"integer\"}, ", EXPRESSION);
        add_reference(NULL, &REPEAT_TYPE, text);
        text_add(text, "]}");
    }
    for (size_t i = 0; format_has_nodes(topic.family) && i < STEERING_TYPE.count; i++) {
        const Param *param = &STEERING_TYPE.params[i];
        if (!param_find(topic.type, param->name) && !param_find(topic.family->common, param->name))
            add_properties(&(ParamType){.params = param, .count = 1}, text, &required);
    }
    add_properties(topic.type, text, &required);
    add_properties(topic.family ? topic.family->common : NULL, text, &required);
    text_printf(text, "}, \"required\": [%s]", text_string(&required));
    text_free(&required);
}

static void add_family(const ParamFamily *family, Text *text) {
    text_printf(text, "\"type\": \"object\", \"required\": [%s], \"properties\": {\"type\": {\"enum\": [",
                family->default_type ? "" : "\"type\"");
    for (size_t i = 0; family->types[i]; i++)
        text_printf(text, "%s\"%s\"", i ? ", " : "", family->types[i]->name);
    text_add(text, "]}}, \"allOf\": [");
    for (size_t i = 0; family->types[i]; i++) {
        const char *name = family->types[i]->name;
        bool is_default = family->default_type && strcmp(name, family->default_type) == 0;
        text_printf(text, "%s\n    {\"if\": {\"properties\": {\"type\": {\"const\": \"%s\"}}%s}, \"then\": ",
                    i ? "," : "", name, is_default ? "" : ", \"required\": [\"type\"]");
        add_reference(family, family->types[i], text);
        text_add(text, "}");
    }
    text_add(text, "]");
}

void schema_write(Text *text) {
    Topics topics = topics_collect();
    text_add(text,
             "{\"$schema\": \"http://json-schema.org/draft-07/schema#\", \"title\": \"animrender scene\", "
             "\"allowComments\": true, \"allowTrailingCommas\": true,\n\"allOf\": [");
    add_reference(NULL, &SCENE_TYPE, text);
    text_add(text, "],\n\"definitions\": {");
    for (size_t i = 0; i < topics.count; i++) {
        text_add(text, i ? ",\n  \"" : "\n  \"");
        add_label(topics.items[i], text);
        text_add(text, "\": {");
        if (topics.items[i].type)
            add_block(topics.items[i], text);
        else
            add_family(topics.items[i].family, text);
        text_add(text, "}");
    }
    text_add(text, "\n}}\n");
    free(topics.items);
}

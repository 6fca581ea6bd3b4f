#include "scene/describe.h"

#include "scene/format.h"
#include "scene/topics.h"
#include "value/keys.h"

#include <assert.h>
#include <string.h>

static const char ANIMATION_NOTE[] = "Values marked ~ can be animated; see \"keys\" and \"path\". Any number "
                                     "may be an expression, such as \"=2 * sin(t)\".";

static const char *topic_name(Topic topic) {
    assert(topic.type || topic.family);
    return topic.type ? topic.type->name : topic.family->name;
}

static void add_range(const Param *param, Text *text) {
    double min, max;
    param_range(param, &min, &max);
    const bool list = param->kind == PARAM_LIST;
    const bool low = (param->min != 0 || param->max != 0) && min > -1e9 && !(list && min == 0),
               high = max < 1e9;
    if (low && min == max)
        text_printf(text, ", %g", min);
    else if (low && high)
        text_printf(text, ", %s%.10g to %.10g", param->flags & PARAM_ABOVE_MIN ? "above " : "", min, max);
    else if (low)
        text_printf(text, param->flags & PARAM_ABOVE_MIN ? ", above %.10g" : ", %.10g or more", min);
    else if (high)
        text_printf(text, ", up to %.10g", max);
    if (list && (low || high))
        text_add(text, " of them");
}

static void add_kind(const Param *param, Text *text) {
    const char *uniform = param->flags & PARAM_UNIFORM ? " or one for all" : "";
    switch (param->kind) {
    case PARAM_BOOL:
        text_add(text, "true or false");
        break;
    case PARAM_INT:
        text_add(text, "whole number");
        break;
    case PARAM_NUMBER:
        text_add(text, "number");
        break;
    case PARAM_VEC2:
    case PARAM_VEC3:
        text_printf(text, "%d numbers%s", param_dimensions(param), uniform);
        break;
    case PARAM_COLOR:
        text_add(text, "colour");
        break;
    case PARAM_ENUM:
        for (size_t i = 0; param->choices[i]; i++)
            text_printf(text, "%s%s", i ? ", " : "", param->choices[i]);
        break;
    case PARAM_FIELD:
        text_add(text, "3 numbers or expressions over x, y, z and t");
        break;
    case PARAM_NODE:
        text_add(text, param->family ? "name or {object}" : "name");
        break;
    case PARAM_STRING:
        text_add(text, "string");
        break;
    case PARAM_FILE:
        text_add(text, "file");
        break;
    case PARAM_BLOCK:
        text_printf(text, "{%s}%s", param->block->name,
                    param->flags & PARAM_OPTIONAL ? ", true or false" : uniform);
        break;
    case PARAM_VARIANT:
    case PARAM_ENTITY:
        if (param->flags & PARAM_BY_NAME)
            text_add(text, "name");
        else
            text_printf(text, "{%s}%s", param->family->name,
                        param->kind == PARAM_ENTITY && !(param->flags & PARAM_INLINE) ? " or name" : "");
        if (param->family->list_type)
            text_printf(text, " or a list of %s", param->family->list_type->params[0].name);
        break;
    case PARAM_LIST:
        text_add(text, param->flags & PARAM_NAMED ? "names to (" : "list of (");
        add_kind(param->item, text);
        text_add(text, ")");
        break;
    case PARAM_MAP:
        text_printf(text, "names to {%s}", param->family ? param->family->name : "anything");
        break;
    }
    add_range(param, text);
    if (param->flags & PARAM_SWITCH)
        text_printf(text, "; true is %s", param->choices[1]);
    if (param->flags & PARAM_SHORT)
        text_add(text, ", or its first word or number alone");
    if (param->flags & PARAM_OR_NODE)
        text_add(text, " or a name");
    if (param->flags & PARAM_TEXTURED)
        text_add(text, ", or {texture} or name");
}

static void add_form(const Param *param, Text *text) {
    if (keys_is_value(param)) {
        text_add(text, "as the parameter");
        return;
    }
    add_kind(param, text);
    if (param->unit)
        text_printf(text, ", in %s", param->unit);
    const Param *inner = param;
    while (inner->item && !(inner->flags & PARAM_FIXED))
        inner = inner->item;
    text_add(text, param_can_animate(inner) ? " ~" : "");
}

static void add_plain_table(const ParamType *type, Text *text) {
    for (const Param *param = type->params; type->count && param < type->params + type->count; param++) {
        text_printf(text, "  %-18s ", param->name);
        add_form(param, text);
        if (param->flags & PARAM_REQUIRED)
            text_add(text, "; required");
        else if (param->initial)
            text_printf(text, "; default %s", param->initial);
        text_printf(text, "\n  %-18s   %s\n", "", param->help);
    }
}

static void add_plain_topic(Topic topic, Text *text) {
    const ParamFamily *family = topic.family;
    if (topic.type) {
        text_printf(text, "%s%s%s: %s\n", topic.type->name, family ? ", a type of " : "",
                    family ? family->name : "", topic.type->help);
        add_plain_table(topic.type, text);
    } else {
        text_printf(text, "Types of %s:\n", family->name);
        for (const ParamType *const *type = family->types; *type; type++)
            text_printf(text, "  %-18s %s\n", (*type)->name, (*type)->help);
    }
    if (family && family->common) {
        text_printf(text, "\nEvery %s also takes:\n", family->name);
        add_plain_table(family->common, text);
    }
    if (format_has_nodes(family))
        text_add(text, "  and look_at, constraints and repeat: see \"steering\" and \"repeat\"\n");
    text_add(text, "\n");
}

void describe_index(Text *text) {
    Topics topics = topics_collect();
    text_add(text, "Run \"animrender describe NAME\" with any of these.\n\nblocks:");
    for (size_t i = 0; i < topics.count; i++)
        if (!topics.items[i].family)
            text_printf(text, " %s", topic_name(topics.items[i]));
    for (size_t i = 0; i < topics.count; i++)
        if (topics.items[i].family)
            text_printf(text, topics.items[i].type ? " %s" : "\n%s:", topic_name(topics.items[i]));
    text_add(text, "\n");
    free(topics.items);
}

static bool add_owners(const Topics *topics, const char *key, Text *text) {
    bool any = false;
    for (size_t i = 0; i < topics->count; i++) {
        const Topic topic = topics->items[i];
        const Param *param = param_find(topic.type ? topic.type : topic.family->common, key);
        if (!param)
            continue;
        if (!any)
            text_printf(text, "%s is a key of:\n", key);
        text_printf(text, "  %-18s %s\n", topic_name(topic), param->help);
        any = true;
    }
    return any;
}

bool describe_topic(const char *name, Text *text, Error *error) {
    Topics topics = topics_collect();
    Guess guess = {.typed = name};
    bool found = false;
    for (size_t i = 0; i < topics.count; i++) {
        guess_offer(&guess, topic_name(topics.items[i]));
        if (strcasecmp(name, topic_name(topics.items[i])) == 0) {
            add_plain_topic(topics.items[i], text);
            found = true;
        }
    }
    const bool is_key = !found && add_owners(&topics, name, text);
    free(topics.items);
    if (is_key)
        return true;
    if (!found && guess.best)
        return error_input(error, "nothing is called \"%s\"; did you mean \"%s\"?", name, guess.best);
    if (!found)
        return error_input(error, "nothing is called \"%s\"; \"animrender describe\" lists what is", name);
    text_printf(text, "%s\n", ANIMATION_NOTE);
    return true;
}

static void add_markdown_table(const ParamType *type, Text *text) {
    text_printf(text, "\n%s.\n", type->help);
    if (type->count)
        text_add(text, "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n");
    for (size_t i = 0; i < type->count; i++) {
        const Param *param = &type->params[i];
        text_printf(text, "| `%s` | ", param->name);
        add_form(param, text);
        if (param->initial)
            text_printf(text, " | `%s`", param->initial);
        else
            text_add(text, param->flags & PARAM_REQUIRED ? " | required" : " |");
        text_printf(text, " | %s |\n", param->help);
    }
}

void describe_markdown(Text *text) {
    text_printf(
        text,
        "# Scene reference\n\n`make reference` writes this page from the program's parameter tables.\n"
        "[The scene format](scenes.md) has the conventions. %s\n",
        ANIMATION_NOTE);
    Topics topics = topics_collect();
    for (size_t i = 0; i < topics.count; i++) {
        const Topic topic = topics.items[i];
        text_printf(text, "\n%s %s\n", topic.family && topic.type ? "###" : "##", topic_name(topic));
        if (topic.type || topic.family->common)
            add_markdown_table(topic.type ? topic.type : topic.family->common, text);
        if (!topic.type && topic.family->default_type)
            text_printf(text, "\nThe default `type` is `%s`.\n", topic.family->default_type);
    }
    free(topics.items);
}

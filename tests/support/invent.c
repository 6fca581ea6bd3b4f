#include "invent.h"

#include "shade/texture.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

enum { DEEPEST = 3, SMALL_COUNT = 6 };

static bool chance(Inventor *inventor, double share) {
    return random_unit(&inventor->random) < share;
}

static bool is(const Param *param, const char *name) {
    return param->name && strcmp(param->name, name) == 0;
}

// Keys that set how much work there is. They are always given, and coarse.
static bool sets_detail(const Param *param) {
    return is(param, "spacing") || is(param, "detail") || is(param, "resolution") || is(param, "count") ||
           is(param, "rate");
}

static double invent_number(Inventor *inventor, const Param *param) {
    double low, high;
    param_range(param, &low, &high);
    const double usual = param->initial ? fabs(strtod(param->initial + (param->initial[0] == '['), NULL)) : 0;
    double value = usual > 0 ? usual * random_between(&inventor->random, 0.5, 1.5)
                             : random_between(&inventor->random, low < 0 ? -1 : 0.05, 1);
    if (param->unit && strcmp(param->unit, "degrees") == 0 && usual == 0)
        value *= 90;
    if (is(param, "spacing") || is(param, "detail"))
        return scalar_clamp(random_between(&inventor->random, 0.15, 0.3), low, high);
    if (is(param, "rate") || is(param, "count") || is(param, "resolution"))
        return scalar_clamp(round(random_between(&inventor->random, 4, 12)), low, high);
    if (!inventor->plain && !(param->flags & PARAM_ABOVE_MIN) && chance(inventor, 0.1))
        value = 0;
    return scalar_clamp(value, low, high);
}

static void invent_numbers(Inventor *inventor, const Param *param) {
    const int count = param_dimensions(param);
    for (int i = 0; i < count; i++)
        text_printf(&inventor->json, "%s%.6g%s", i || count == 1 ? "" : "[", invent_number(inventor, param),
                    i + 1 < count ? ", "
                    : count > 1   ? "]"
                                  : "");
}

static void invent_animated(Inventor *inventor, const Param *param) {
    if (!inventor->plain && param->flags & PARAM_TEXTURED && inventor->depth < DEEPEST &&
        chance(inventor, 0.3)) {
        invent_member(inventor, &TEXTURE_FAMILY, "");
    } else if (!inventor->plain && param_can_animate(param) && inventor->depth < 2 &&
               chance(inventor, 0.15)) {
        text_add(&inventor->json, "{'keys': [{'t': 0, 'value': ");
        invent_numbers(inventor, param);
        text_add(&inventor->json, "}, {'t': 0.1, 'value': ");
        invent_numbers(inventor, param);
        text_add(&inventor->json, "}]}");
    } else {
        invent_numbers(inventor, param);
    }
}

static void invent_int(Inventor *inventor, const Param *param) {
    double low, high;
    param_range(param, &low, &high);
    const double least = scalar_clamp(sets_detail(param) ? 4 : 0, low, high),
                 span = is(param, "subdivide") || is(param, "level") || is(param, "iterations") ? 3
                                                                                                : SMALL_COUNT;
    text_printf(&inventor->json, "%.0f",
                scalar_min(least + floor(random_unit(&inventor->random) * span), high));
}

static void invent_list(Inventor *inventor, const Param *param) {
    const bool points = param->item->kind == PARAM_VEC2 || param->item->kind == PARAM_VEC3;
    double count = points ? 4 : 1 + random_below(&inventor->random, 2);
    count = param->max > 0 ? scalar_clamp(count, param->min, param->max) : count;
    text_add(&inventor->json, "[");
    for (int i = 0; i < (int)count; i++) {
        Param item = *param->item;
        item.name = param->name;
        invent_value(inventor, &item);
        text_add(&inventor->json, ", ");
    }
    text_add(&inventor->json, "]");
}

bool invent_can(const Param *param) {
    if (param->kind == PARAM_LIST)
        return !(param->flags & PARAM_NAMED) && invent_can(param->item);
    return param->kind != PARAM_STRING && param->kind != PARAM_FILE && param->kind != PARAM_MAP &&
           !(param->flags & PARAM_BY_NAME);
}

void invent_value(Inventor *inventor, const Param *param) {
    Text *json = &inventor->json;
    uint32_t choices = 0;
    switch (param->kind) {
    case PARAM_BOOL:
        text_add(json, chance(inventor, 0.5) ? "true" : "false");
        break;
    case PARAM_INT:
        invent_int(inventor, param);
        break;
    case PARAM_NUMBER:
    case PARAM_VEC2:
    case PARAM_VEC3:
    case PARAM_COLOR:
        invent_animated(inventor, param);
        break;
    case PARAM_ENUM:
        while (param->choices[choices])
            choices++;
        text_printf(json, "'%s'", param->choices[random_below(&inventor->random, choices)]);
        break;
    case PARAM_BLOCK:
        text_add(json, "{");
        inventor->depth++;
        invent_keys(inventor, param->block, NULL);
        inventor->depth--;
        text_add(json, "}");
        break;
    case PARAM_VARIANT:
    case PARAM_ENTITY:
        invent_member(inventor, param->family, "");
        break;
    case PARAM_NODE:
        text_add(json, "'anchor'");
        break;
    case PARAM_FIELD:
        text_printf(json, "['=sin(y + t)', %.3f, '=x * z']", random_unit(&inventor->random));
        break;
    case PARAM_LIST:
        invent_list(inventor, param);
        break;
    case PARAM_STRING:
    case PARAM_FILE:
    case PARAM_MAP:
        text_add(json, "null");
        break;
    }
}

static bool is_given(const Inventor *inventor, const Param *param) {
    char key[64];
    snprintf(key, sizeof key, "'%s':", param->name);
    return inventor->given && strstr(inventor->given, key);
}

void invent_keys(Inventor *inventor, const ParamType *type, const Param *skipped) {
    for (const Param *param = type->params; param != type->params + type->count; param++) {
        const bool needed = param->flags & PARAM_REQUIRED || sets_detail(param) ||
                            (is(param, "children") && inventor->depth < DEEPEST);
        if (param == skipped || is_given(inventor, param) || !invent_can(param) ||
            !(needed || (inventor->depth < DEEPEST && chance(inventor, inventor->eagerness))))
            continue;
        text_printf(&inventor->json, "'%s': ", param->name);
        invent_value(inventor, param);
        text_add(&inventor->json, ", ");
    }
}

void invent_member(Inventor *inventor, const ParamFamily *family, const char *more) {
    uint32_t count = 0;
    while (family->types[count])
        count++;
    const ParamType *type = family->types[random_below(&inventor->random, count)];
    assert(type);
    text_printf(&inventor->json, "{'type': '%s', %s", type->name, more);
    inventor->depth++;
    invent_keys(inventor, type, NULL);
    if (family->common)
        invent_keys(inventor, family->common, NULL);
    inventor->depth--;
    text_add(&inventor->json, "}");
}

// Colours and numbers that a texture may stand for.
#include "math/color.h"
#include "scene/reader.h"
#include "shade/texture.h"
#include "value/spot.h"

enum { MOST_NAMES_SEARCHED = 500000 };

static const Param TEXTURE = {.kind = PARAM_ENTITY, .family = &TEXTURE_FAMILY};

size_t stored_size(const Param *param) {
    if (param->flags & PARAM_OR_NODE)
        return sizeof(Spot);
    if (!(param->flags & PARAM_TEXTURED))
        return param_size(param);
    return param->kind == PARAM_COLOR ? sizeof(Paint) : sizeof(Level);
}

static bool is_texture_name(const Reader *reader, const char *name) {
    Text key = {0};
    text_printf(&key, "%s:%s", TEXTURE_FAMILY.name, name);
    const bool found = table_get(&reader->entity_names, key.bytes, key.length) != TABLE_ABSENT;
    text_free(&key);
    return found;
}

// Whether a string that names no texture is meant as a value, right or wrong.
static bool looks_like_value(const Param *param, const char *word) {
    Vec3 color;
    char *end = NULL;
    const bool number = isfinite(strtod(word, &end)) && !*end;
    return number || word[0] == '#' || word[0] == '=' ||
           (param->kind == PARAM_COLOR && color_parse(word, &color));
}

static bool report_unknown_word(Reader *reader, const Param *param, const Json *json) {
    const char *word = json->valuestring;
    const bool color = param->kind == PARAM_COLOR;
    Choices choices = {.guess.typed = word};
    const Json *map = json_member(reader->scene->document.root, TEXTURE_FAMILY.map);
    for (const Json *member = cJSON_IsObject(map) ? map->child : NULL;
         member && reader->names_searched++ < MOST_NAMES_SEARCHED; member = member->next)
        if (!is_ignored_key(member->string))
            choices_offer(&choices, member->string);
    const char *color_name = color ? color_guess_name(word) : NULL;
    if (color_name)
        guess_offer(&choices.guess, color_name);

    Text lead = {0};
    text_printf(&lead, "write %s or a texture%s",
                color ? "\"#rrggbb\", a CSS name, [r, g, b], one number" : "a number",
                choices.all.length ? ", such as" : "");
    if (color)
        choices_report(&choices, reader, json, lead.bytes, "unknown colour \"%.60s\"%s", word,
                       choices.all.length ? ", and no texture has that name" : "");
    else
        choices_report(&choices, reader, json, lead.bytes,
                       "expected a number, but found the string \"%.60s\", and no texture has that name",
                       word);
    text_free(&lead);
    return false;
}

// A block that is not keyframes is taken for a texture, so that a missing "type" is reported as that.
static bool is_texture_block(const Json *json) {
    return json_member(json, "type") || json_member(json, "file") || json_member(json, "colors");
}

bool read_textured(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset) {
    const char *word = cJSON_GetStringValue(json);
    // Defaults are fixed, and must not be captured by a texture that is named after a colour.
    if (target->fixed || !(word || is_texture_block(json)))
        return read_numbers(reader, param, json, target, offset);
    if (word && !is_texture_name(reader, word)) {
        if (looks_like_value(param, word))
            return read_numbers(reader, param, json, target, offset);
        if (!param_find_type(&TEXTURE_FAMILY, word)) // for which read_entity has advice
            return report_unknown_word(reader, param, json);
    }
    int index = NO_ENTITY;
    const bool sound = read_entity(reader, &TEXTURE, json, &index);
    void *field = target->values + offset;
    *(param->kind == PARAM_COLOR ? &((Paint *)field)->texture : &((Level *)field)->texture) = index + 1;
    return sound;
}

// Colours and numbers that a texture may stand for.
#include "math/color.h"
#include "scene/reader.h"
#include "shade/texture.h"

static const Param TEXTURE = {.kind = PARAM_ENTITY, .family = &TEXTURE_FAMILY};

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
    choices_offer_definitions(&choices, reader, &TEXTURE_FAMILY);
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
    if (word && !is_declared(reader, &TEXTURE_FAMILY, word)) {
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

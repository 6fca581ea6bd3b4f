// Numbers, vectors and colours, and the forms in which they change with time.
#include "math/color.h"
#include "scene/reader.h"

#include <string.h>

static bool check_range(Reader *reader, const Param *param, const Json *json, double value) {
    double min, max;
    param_range(param, &min, &max);
    if (!isfinite(value))
        return report_add(reader->report, json, "is too large to be a number; keep it from %.10g to %.10g",
                          min, max);
    if (min == max && value != min)
        return report_add(reader->report, json, "is %.10g, but must be %.10g", value, min);
    if (param->flags & PARAM_ABOVE_MIN && value <= min)
        return report_add(reader->report, json, "is %.10g, but must be more than %.10g", value, min);
    if (value < min)
        return report_add(reader->report, json, "is %.10g, but must be at least %.10g", value, min);
    if (value > max)
        return report_add(reader->report, json, "is %.10g, but must be at most %.10g%s", value, max,
                          param->kind == PARAM_COLOR && max == 1 ? "; for 0 to 255, write \"#rrggbb\"" : "");
    return true;
}

// Where the text shows what was meant, says how to write that.
static bool report_not_number(Reader *reader, const Json *json, const char *expected) {
    const char *text = cJSON_GetStringValue(json);
    char *end = NULL;
    const double number = text ? strtod(text, &end) : NAN;
    if (isfinite(number) && end != text && !*end)
        return report_add(reader->report, json,
                          "expected %s, but found the string \"%.60s\"; write %.15g, with no quotes",
                          expected, text, number);
    return report_wrong_kind(reader, json, expected);
}

bool read_int(Reader *reader, const Param *param, const Json *json, int *value) {
    if (!cJSON_IsNumber(json))
        return report_not_number(reader, json, "a whole number");
    if (json->valuedouble != floor(json->valuedouble))
        return report_add(reader->report, json, "is %.10g, but must be a whole number", json->valuedouble);
    if (!check_range(reader, param, json, json->valuedouble))
        return false;
    *value = (int)json->valuedouble;
    return true;
}

// Turns frames into times, and checks their order.
static bool time_keys(Reader *reader, const Keys *keys, const Json *list) {
    Key *key = (Key *)keys->keys.items; // still the reader's own
    bool sound = true;
    JSON_FOR_EACH (source, list) {
        if (isnan(key->t))
            key->t = key->frame / *reader->fps;
        if (source != list->child && key->t <= key[-1].t && isfinite(key->t))
            sound = report_add(
                reader->report, source,
                "is at %g s, but the key before it is at %g s; put keys in order, each at its own time",
                key->t, key[-1].t);
        reader->last_key_time = scalar_max(key->t, reader->last_key_time);
        key++;
    }
    return sound;
}

static bool read_keys(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset) {
    Target keys = target_create(reader, 1, sizeof(Keys), true);
    const Param *outer = reader->keyed;
    reader->keyed = param;
    bool sound = read_block(reader, &KEYS_TYPE, json, &keys, 0);
    reader->keyed = outer;
    Track track = {offset, param_dimensions(param), target_finish(reader, &keys).values, NULL};
    if (!sound || !time_keys(reader, track.keys, json_member(json, "keys")))
        return false;
    keys_at(track.keys, track.dimensions, 0, (double *)(target->values + offset));
    ARRAY_PUSH(target->tracks, track);
    return true;
}

static bool read_color_name(Reader *reader, const Param *param, const Json *json, double *values) {
    Vec3 color;
    if (color_parse(json->valuestring, &color)) {
        memcpy(values, &color, sizeof color);
        return check_range(reader, param, json, vec3_largest(color));
    }
    const char *guess = color_guess_name(json->valuestring);
    if (guess)
        return report_add(reader->report, json, "unknown colour \"%.60s\"; did you mean \"%s\"?",
                          json->valuestring, guess);
    return report_add(reader->report, json,
                      "unknown colour \"%.60s\"; write \"#rrggbb\", a CSS name, [r, g, b] or one number",
                      json->valuestring);
}

static const char *expected_form(const Param *param) {
    const bool uniform = param->flags & PARAM_UNIFORM;
    if (param->kind == PARAM_COLOR)
        return "a colour: [r, g, b], one number, \"#rrggbb\" or a CSS name";
    if (param->kind == PARAM_VEC3)
        return uniform ? "one number or a list of 3" : "a list of 3 numbers";
    if (param->kind == PARAM_VEC2)
        return uniform ? "one number or a list of 2" : "a list of 2 numbers";
    return "a number";
}

static bool read_components(Reader *reader, const Param *param, const Json *json, Target *target,
                            size_t offset) {
    const size_t count = json_length(json);
    if (count != (size_t)param_dimensions(param))
        return report_add(reader->report, json, "expected %s, but this list has %zu", expected_form(param),
                          count);
    Param component = *param;
    component.kind = PARAM_NUMBER;
    component.flags &= ~(unsigned)PARAM_NONZERO;
    param_range(param, &component.min, &component.max);
    bool sound = true;
    JSON_FOR_EACH (item, json) {
        if (cJSON_IsNumber(item)) {
            *(double *)(target->values + offset) = item->valuedouble;
            sound &= check_range(reader, param, item, item->valuedouble);
        } else {
            sound &= read_numbers(reader, &component, item, target, offset);
        }
        offset += sizeof(double);
    }
    return sound;
}

static bool read_any_form(Reader *reader, const Param *param, const Json *json, Target *target,
                          size_t offset) {
    double *values = (double *)(target->values + offset);
    const int dimensions = param_dimensions(param);
    if (cJSON_IsNumber(json) &&
        (dimensions == 1 || param->kind == PARAM_COLOR || param->flags & PARAM_UNIFORM)) {
        for (int i = 0; i < dimensions; i++)
            values[i] = json->valuedouble;
        return check_range(reader, param, json, json->valuedouble);
    }
    if (cJSON_IsArray(json) && json_member(json->child, "value"))
        return report_add(reader->report, json, "a list of keys goes in a block: {\"keys\": [...]}");
    if (dimensions > 1 && (json_member(json, "x") || json_member(json, "r")))
        return report_wrong_kind(reader, json, expected_form(param));
    if (cJSON_IsArray(json) && dimensions > 1)
        return read_components(reader, param, json, target, offset);
    if (cJSON_IsString(json) && param->kind == PARAM_COLOR)
        return read_color_name(reader, param, json, values);
    if (!cJSON_IsObject(json))
        return report_not_number(reader, json, expected_form(param));
    if (target->fixed || !param_can_animate(param))
        return report_add(reader->report, json, "cannot change with time; give %s", expected_form(param));
    return read_keys(reader, param, json, target, offset);
}

bool read_numbers(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset) {
    if (param == KEY_VALUE)
        param = reader->keyed;
    if (!read_any_form(reader, param, json, target, offset))
        return false;
    const double *values = (const double *)(target->values + offset);
    bool zero = param->flags & PARAM_NONZERO;
    for (int i = 0; i < param_dimensions(param); i++)
        zero &= values[i] == 0;
    return !zero ||
           report_add(reader->report, json, "points nowhere; make at least one component other than 0");
}

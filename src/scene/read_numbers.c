// Numbers, vectors and colours, and the forms in which they change with time.
#include "math/color.h"
#include "scene/reader.h"
#include "value/keys.h"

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
    if (text && strpbrk(text, "(*/+"))
        return report_add(
            reader->report, json,
            "expected %s, but found the string \"%.60s\"; an expression starts with =", expected, text);
    return report_wrong_kind(reader, json, expected);
}

// Gives the value at time 0, and a track if it changes. `dimensions` is 0 for a bool.
static bool read_expression(Reader *reader, const Param *param, const Json *json, double *values,
                            Track *track) {
    Formula formula = {.above_min = param->flags & PARAM_ABOVE_MIN,
                       .dimensions = param_dimensions(param) ? param_dimensions(param) : 1};
    bool changes;
    if (!script_bind(reader, json, json->valuestring, &formula, &changes))
        return false;
    if (changes && !track)
        return report_add(reader->report, json,
                          "cannot change with time; leave out t, frame and the vars that depend on them");
    param_range(param, &formula.min, &formula.max);
    Error error;
    if (!formula_check(&formula, 0, &error)) {
        Text indices = {0};
        script_add_indices(reader, &indices);
        report_format(reader->report, json, "%s%s%s", changes ? "at frame 0: " : "", error.message,
                      text_string(&indices));
        text_free(&indices);
        return false;
    }
    formula_sample(&formula, 0, values);
    if (changes) {
        const Formula *kept = formula_keep(&formula, &reader->scene->arena);
        *track =
            (Track){.dimensions = (size_t)param_dimensions(param), .sample = formula_sample, .source = kept};
        ARRAY_PUSH(reader->scene->watches, (Watch){json, kept});
    }
    return true;
}

bool read_int(Reader *reader, const Param *param, const Json *json, int *value) {
    double number = json->valuedouble;
    if (is_expression(json)) {
        if (!read_expression(reader, param, json, &number, NULL))
            return false;
        number = fabs(number - round(number)) < 1e-9 ? round(number) : number;
    } else if (!cJSON_IsNumber(json)) {
        return report_not_number(reader, json, "a whole number");
    }
    if (number != floor(number))
        return report_add(reader->report, json, "is %.10g, but must be a whole number%s", number,
                          is_expression(json) ? "; use round() or floor()" : "");
    if (!check_range(reader, param, json, number))
        return false;
    *value = (int)number;
    return true;
}

bool read_field(Reader *reader, const Json *json, Field *field) {
    static const Param COMPONENT = {.kind = PARAM_NUMBER};
    if (!cJSON_IsArray(json) || json_length(json) != COUNT_OF(field->components))
        return report_wrong_kind(reader, json,
                                 "a list of 3 numbers or expressions, such as [\"=-z\", 0, \"=x\"]");
    bool sound = true, changes;
    const Formula **component = field->components;
    JSON_FOR_EACH (item, json) {
        Formula formula = {.min = -PARAM_LARGEST, .max = PARAM_LARGEST};
        reader->spatial = true;
        if (is_expression(item))
            sound &= script_bind(reader, item, item->valuestring, &formula, &changes);
        else
            sound &= read_numbers(reader, &COMPONENT, item,
                                  &(Target){.values = (char *)&formula.min, .fixed = true}, 0);
        reader->spatial = false;
        formula.max = is_expression(item) ? formula.max : formula.min; // which holds it at that number
        *component++ = formula_keep(&formula, &reader->scene->arena);
    }
    return sound;
}

static bool read_changing(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset,
                          double *values) {
    const bool may_change = !target->fixed && param_can_animate(param);
    Track track = {0};
    if (is_expression(json) ? !read_expression(reader, param, json, values, may_change ? &track : NULL)
                            : !read_motion(reader, param, json, &track))
        return false;
    if (track.sample) {
        track.offset = offset;
        track.sample(track.source, 0, values);
        ARRAY_PUSH(target->tracks, track);
    }
    return true;
}

bool read_bool(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset) {
    double number = cJSON_IsTrue(json);
    const bool keyed = json_member(json, "keys");
    if (keyed && (target->fixed || !param_can_animate(param)))
        return report_add(reader->report, json, "cannot change with time; give true or false");
    if (!keyed && !is_expression(json) && !cJSON_IsBool(json))
        return report_wrong_kind(reader, json, "true or false");
    const bool sound = cJSON_IsBool(json) || read_changing(reader, param, json, target, offset, &number);
    *(bool *)(target->values + offset) = number != 0;
    return sound;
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
    if (count == KEY_WIDTH && takes_quaternion(param)) {
        double q[KEY_WIDTH] = {0};
        if (!read_quaternion(reader, json, true, q))
            return false;
        *(Vec3 *)(target->values + offset) = quat_to_degrees(quat_from_numbers(q));
        return true;
    }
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
    if (is_expression(json) && dimensions > 1 && param->kind != PARAM_COLOR &&
        !(param->flags & PARAM_UNIFORM))
        return report_add(
            reader->report, json,
            "an expression gives one number; write one for each component, as in [\"=...\", 0%s]",
            dimensions == 3 ? ", 0" : "");
    if (is_expression(json))
        return read_changing(reader, param, json, target, offset, values);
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
    return read_changing(reader, param, json, target, offset, values);
}

bool read_numbers(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset) {
    if (keys_is_value(param))
        return read_key_value(reader, param, json, target, offset);
    if (!read_any_form(reader, param, json, target, offset))
        return false;
    const double *values = (const double *)(target->values + offset);
    bool zero = param->flags & PARAM_NONZERO;
    for (int i = 0; i < param_dimensions(param); i++)
        zero &= values[i] == 0;
    return !zero ||
           report_add(reader->report, json, "points nowhere; make at least one component other than 0");
}

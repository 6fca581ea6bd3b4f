#include "value/keys.h"

#include "base/memory.h"
#include "value/ease.h"

#include <stdio.h>
#include <string.h>

#define INTERPOLATIONS                                                                                       \
    CHOICES("step", "linear", "catmull_rom", "tcb", "hermite", "bezier", "natural", "bspline")

enum { VALUE_PARAMS = 5 }; // the first in the table

static const Param KEY_PARAMS[] = {
    {PARAM(Key, value, VEC3, NULL, "The value, in any form that the parameter takes"),
     .flags = PARAM_REQUIRED | PARAM_FIXED},
    {PARAM(Key, in, VEC3, NULL, "hermite: the change per second on arriving; by default as on leaving"),
     .flags = PARAM_FIXED},
    {PARAM(Key, out, VEC3, NULL, "hermite: the change per second on leaving; by default as on arriving"),
     .flags = PARAM_FIXED},
    {PARAM(Key, handle_in, VEC3, NULL, "bezier: the value of the handle before it; by default in line"),
     .flags = PARAM_FIXED},
    {PARAM(Key, handle_out, VEC3, NULL, "bezier: the value of the handle after it; by default in line"),
     .flags = PARAM_FIXED},
    {PARAM(Key, t, NUMBER, NULL, "When the key applies"), .flags = PARAM_FIXED, .unit = "s"},
    {PARAM(Key, frame, NUMBER, NULL, "The same as a frame number, in place of t"), .flags = PARAM_FIXED},
    {PARAM(Key, interpolation, ENUM, NULL, "Overrides the interpolation up to the next key"), INTERPOLATIONS},
    {PARAM(Key, ease, VARIANT, NULL, "Overrides the ease up to the next key"), .family = &EASE_FAMILY},
    {PARAM(Key, handle_in_time, NUMBER, NULL,
           "bezier: how long before the key its handle is; by default a third of the span"),
     NOT_NEGATIVE, .flags = PARAM_FIXED | PARAM_ABOVE_MIN, .unit = "s"},
    {PARAM(Key, handle_out_time, NUMBER, NULL, "bezier: the same for the handle after it"), NOT_NEGATIVE,
     .flags = PARAM_FIXED | PARAM_ABOVE_MIN, .unit = "s"},
    {PARAM(Key, tension, NUMBER, NULL, "tcb: overrides the tension"), RANGE(-1, 1), .flags = PARAM_FIXED},
    {PARAM(Key, continuity, NUMBER, NULL, "tcb: overrides the continuity"), RANGE(-1, 1),
     .flags = PARAM_FIXED},
    {PARAM(Key, bias, NUMBER, NULL, "tcb: overrides the bias"), RANGE(-1, 1), .flags = PARAM_FIXED},
};

static bool check_key(const void *values, Complaint *complaint) {
    const Key *key = values;
    if (isnan(key->t) && isnan(key->frame))
        return param_complain(complaint, "", "a key needs its time; add \"t\" in seconds, or \"frame\"");
    if (!isnan(key->t) && !isnan(key->frame))
        return param_complain(complaint, "frame", "a key has one time; remove \"t\" or \"frame\"");
    return true;
}

bool keys_is_unbounded(const Param *param) {
    bool found = false;
    for (int i = 1; i < VALUE_PARAMS; i++)
        found |= param == &KEY_PARAMS[i];
    return found;
}

bool keys_is_value(const Param *param) {
    return param == KEY_PARAMS || keys_is_unbounded(param);
}

static const ParamType KEY_TYPE = {"key", "A value at one time", PARAM_TABLE(Key, KEY_PARAMS),
                                   .check = check_key};

static const Param KEYS_PARAMS[] = {
    {PARAM(Keys, keys, LIST, NULL, "The keys, in order of time"), ITEMS(BLOCK, .block = &KEY_TYPE),
     RANGE(1, 10000000), .flags = PARAM_REQUIRED | PARAM_FIXED},
    {PARAM(Keys, interpolation, ENUM, NULL, "How the value gets from key to key; by default linear"),
     INTERPOLATIONS},
    {PARAM(Keys, ease, VARIANT, NULL, "How it speeds up and slows down from each key to the next"),
     .family = &EASE_FAMILY},
    {PARAM(Keys, loop, ENUM, "\"none\"", "What happens before the first key and after the last"),
     CHOICES("none", "repeat", "ping_pong", "offset", "extend"), .flags = PARAM_SWITCH},
    {PARAM(Keys, tension, NUMBER, NULL, "tcb: 1 stops at each key, and -1 swings wide"), RANGE(-1, 1),
     .flags = PARAM_FIXED},
    {PARAM(Keys, continuity, NUMBER, NULL, "tcb: other than 0 makes corners; -1 gives straight lines"),
     RANGE(-1, 1), .flags = PARAM_FIXED},
    {PARAM(Keys, bias, NUMBER, NULL, "tcb: 1 carries on past each key, and -1 turns before it"), RANGE(-1, 1),
     .flags = PARAM_FIXED},
};

// Of the span that a key starts; the last key speaks for the span that it ends.
static int span_interpolation(const Keys *keys, size_t index) {
    const Key *key =
        (const Key *)keys->keys.items + (index && index + 1 == keys->keys.count ? index - 1 : index);
    return key->interpolation < 0 ? keys->interpolation : key->interpolation;
}

static bool check_keys(const void *values, Complaint *complaint) {
    const Keys *keys = values;
    const char *shared = !isnan(keys->tension) ? "tension" : !isnan(keys->bias) ? "bias" : "continuity";
    bool needs_tcb = !isnan(keys->tension) || !isnan(keys->continuity) || !isnan(keys->bias);
    for (size_t i = 0; i < keys->keys.count; i++) {
        const Key *key = (const Key *)keys->keys.items + i;
        const int before = span_interpolation(keys, i ? i - 1 : 0), after = span_interpolation(keys, i);
        const struct {
            bool given;
            int interpolation;
            const char *what;
        } uses[] = {
            {!isnan(key->tension) || !isnan(key->continuity) || !isnan(key->bias), INTERPOLATION_TCB,
             "tension, continuity and bias"},
            {!isnan(key->in[0]) || !isnan(key->out[0]), INTERPOLATION_HERMITE, "slopes"},
            {!isnan(key->handle_in[0]) || !isnan(key->handle_out[0]) || !isnan(key->handle_in_time) ||
                 !isnan(key->handle_out_time),
             INTERPOLATION_BEZIER, "handles"},
        };
        char place[sizeof complaint->key];
        for (size_t k = 0; k < COUNT_OF(uses); k++)
            if (uses[k].given && before != uses[k].interpolation && after != uses[k].interpolation &&
                snprintf(place, sizeof place, "keys[%zu]", i))
                return param_complain(complaint, place, "its %s need \"interpolation\": \"%s\"", uses[k].what,
                                      KEYS_PARAMS[1].choices[uses[k].interpolation]);
        needs_tcb &= after != INTERPOLATION_TCB;
    }
    return !needs_tcb || param_complain(complaint, shared, "needs \"interpolation\": \"tcb\"");
}

const ParamType KEYS_TYPE = {"keys", "Stands for any number, vector or colour that can be animated",
                             PARAM_TABLE(Keys, KEYS_PARAMS), .check = check_keys};

// Rounding must not leave a frame that falls on a key just short of it.
static const double HAIR = 1e-10;

double loop_fold(Loop loop, double start, double end, double *time) {
    if (loop == LOOP_NONE || loop == LOOP_EXTEND || !(end > start))
        return 0;
    const double laps = floor((*time - start + HAIR) / (end - start));
    const double into = scalar_clamp(*time - start - laps * (end - start), 0, end - start);
    if (laps != 0)
        *time = loop == LOOP_PING_PONG && fmod(laps, 2) != 0 ? end - into : start + into;
    return laps;
}

// The last key at or before the time, or else the first.
static size_t find_span(const Key *keys, size_t count, double time) {
    size_t low = 0, high = count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (keys[middle].t <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void blend(const Key *from, int dimensions, double share, double *value) {
    const Key *to = from + 1;
    if (from->interpolation == INTERPOLATION_LINEAR && dimensions == KEY_WIDTH) {
        const Quat turned = quat_slerp(quat_from_numbers(from->value), quat_from_numbers(to->value), share);
        memcpy(value, &turned, sizeof turned);
        return;
    }
    const double span = to->t - from->t;
    if (from->interpolation == INTERPOLATION_BEZIER && share > 0 && share < 1)
        share = ease_solve_bezier(from->handle_out_time / span, 1 - to->handle_in_time / span, share);
    for (int i = 0; i < dimensions; i++) {
        const double rise = to->value[i] - from->value[i], rest = 1 - share;
        const double first = from->out[i] * from->handle_out_time,
                     second = rise - to->in[i] * to->handle_in_time;
        value[i] = from->value[i] +
                   share * (from->interpolation == INTERPOLATION_LINEAR
                                ? rise
                                : 3 * rest * (rest * first + share * second) + share * share * rise);
    }
}

static void interpolate(const Keys *keys, double time, bool folded, double *value) {
    const Key *all = keys->keys.items, *last = all + keys->keys.count - 1;
    const Key *from = &all[find_span(all, keys->keys.count, folded ? time + HAIR : time)];
    if (keys->loop == LOOP_EXTEND && last != all && (time < all->t || time > last->t)) {
        const Key *span = time < all->t ? all : last - 1;
        const bool straight = span->interpolation == INTERPOLATION_LINEAR;
        if (straight)
            blend(span, keys->dimensions, (time - span->t) / (span[1].t - span->t), value);
        for (int i = 0; !straight && i < keys->dimensions; i++)
            value[i] = from->value[i] + (time - from->t) * (from == all ? all->out[i] : last->in[i]);
    } else if (from == last || time <= from->t || from->interpolation == INTERPOLATION_STEP) {
        memcpy(value, from->value, sizeof from->value);
    } else {
        blend(from, keys->dimensions, ease_at(from->ease, (time - from->t) / (from[1].t - from->t)), value);
    }
}

void keys_sample(const void *keys, double time, double *result) {
    const Keys *own = keys;
    const Key *first = own->keys.items, *last = first + own->keys.count - 1;
    double laps = loop_fold((Loop)own->loop, first->t, last->t, &time), value[KEY_WIDTH] = {0};
    interpolate(own, time, laps != 0, value);
    laps = own->loop == LOOP_OFFSET ? laps : 0;
    if (own->dimensions == KEY_WIDTH) {
        const Vec3 lap = quat_to_turn(
            quat_multiply(quat_from_numbers(last->value), quat_conjugate(quat_from_numbers(first->value))));
        const Vec3 degrees =
            quat_to_degrees(quat_multiply(quat_from_turn(vec3_scale(lap, laps)), quat_from_numbers(value)));
        memcpy(result, &degrees, sizeof degrees);
        return;
    }
    for (int i = 0; i < own->dimensions; i++)
        result[i] = scalar_clamp(value[i] + laps * (last->value[i] - first->value[i]), own->min, own->max);
}

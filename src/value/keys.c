#include "value/keys.h"

#include "math/scalar.h"

#define INTERPOLATIONS CHOICES("step", "linear")

static const Param KEY_PARAMS[] = {
    {PARAM(Key, t, NUMBER, NULL, "When the key applies"), .flags = PARAM_FIXED, .unit = "s"},
    {PARAM(Key, frame, NUMBER, NULL, "The same as a frame number, in place of t"), .flags = PARAM_FIXED},
    {PARAM(Key, value, VEC3, NULL, "The value, in any form that the parameter takes"),
     .flags = PARAM_REQUIRED | PARAM_FIXED},
    {PARAM(Key, interpolation, ENUM, NULL, "Overrides the interpolation up to the next key"), INTERPOLATIONS},
};

static bool check_key(const void *values, Complaint *complaint) {
    const Key *key = values;
    if (isnan(key->t) && isnan(key->frame))
        return param_complain(complaint, "", "a key needs its time; add \"t\" in seconds, or \"frame\"");
    if (!isnan(key->t) && !isnan(key->frame))
        return param_complain(complaint, "frame", "a key has one time; remove \"t\" or \"frame\"");
    return true;
}

const Param *const KEY_VALUE = &KEY_PARAMS[2];

static const ParamType KEY_TYPE = {"key", "A value at one time", PARAM_TABLE(Key, KEY_PARAMS),
                                   .check = check_key};

static const Param KEYS_PARAMS[] = {
    {PARAM(Keys, keys, LIST, NULL, "The keys, in order of time"), ITEMS(BLOCK, .block = &KEY_TYPE),
     RANGE(1, 10000000), .flags = PARAM_REQUIRED},
    {PARAM(Keys, interpolation, ENUM, "\"linear\"", "How the value gets from key to key"), INTERPOLATIONS},
};

const ParamType KEYS_TYPE = {"keys", "Stands for any number, vector or colour that can be animated",
                             PARAM_TABLE(Keys, KEYS_PARAMS)};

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

void keys_at(const Keys *keys, int dimensions, double time, double *result) {
    const Key *all = keys->keys.items;
    const size_t span = find_span(all, keys->keys.count, time);
    const Key *from = &all[span];
    const int interpolation = from->interpolation < 0 ? keys->interpolation : from->interpolation;
    const bool held = span + 1 == keys->keys.count || time <= from->t || interpolation == INTERPOLATION_STEP;
    for (int i = 0; i < dimensions; i++)
        result[i] =
            held ? from->value[i]
                 : scalar_lerp(from->value[i], from[1].value[i], (time - from->t) / (from[1].t - from->t));
}

#include "geom/fields/ramp.h"

#include "base/memory.h"

#include <stdio.h>

static const Param PARAMS[] = {
    {PARAM(RampStop, value, NUMBER, NULL, "Where on the scale this colour is reached"),
     .flags = PARAM_REQUIRED},
    {PARAM(RampStop, color, COLOR, "1", "Multiplies the material's colour")},
};

const ParamType RAMP_STOP = {"color_stop", "One colour of a ramp", PARAM_TABLE(RampStop, PARAMS)};

bool ramp_check(List stops, const char *key, Complaint *complaint) {
    const RampStop *items = stops.items;
    for (size_t i = 1; i < stops.count; i++) {
        if (items[i].value >= items[i - 1].value)
            continue;
        char path[sizeof complaint->key];
        snprintf(path, sizeof path, "%s[%zu].value", key, i);
        return param_complain(complaint, path, "%g comes after %g; list the colours from low to high",
                              items[i].value, items[i - 1].value);
    }
    return true;
}

Vec3 ramp_color(List stops, double value) {
    const RampStop *items = stops.items;
    if (!stops.count)
        return vec3_all(1);
    size_t above = 0;
    while (above < stops.count && items[above].value <= value)
        above++;
    if (above == 0 || above == stops.count)
        return items[above ? above - 1 : 0].color;
    const RampStop *low = &items[above - 1], *high = &items[above];
    return vec3_lerp(low->color, high->color, (value - low->value) / (high->value - low->value));
}

List ramp_copy(List stops) {
    return (List){memory_copy(stops.items, stops.count, sizeof(RampStop)), stops.count};
}

// The keys that point a spot or a panel.
#pragma once

#include "shade/light.h"

// It must come first in the light's struct.
typedef struct Aim {
    Vec3 position, direction, look_at;
} Aim;

#define AIM_PARAMS                                                                                           \
    {PARAM(Aim, position, VEC3, "[0, 0, 0]", "Where it is"), .unit = "m"},                                   \
        {PARAM(Aim, direction, VEC3, NULL, "The way that it shines; by default straight down")}, {           \
        PARAM(Aim, look_at, VEC3, NULL, "A point to shine at, in place of the direction"), .unit = "m"       \
    }

// Of unit length, or zero if it points nowhere.
static inline Vec3 aim_direction(const Aim *aim) {
    if (!isnan(aim->look_at.x))
        return vec3_normalize(vec3_sub(aim->look_at, aim->position));
    return isnan(aim->direction.x) ? (Vec3){0, -1, 0} : vec3_normalize(aim->direction);
}

static inline bool aim_check(const void *values, Complaint *complaint) {
    const Aim *aim = values;
    if (!isnan(aim->look_at.x) && !isnan(aim->direction.x))
        return param_complain(complaint, "look_at", "and \"direction\" both aim the light; remove one");
    if (vec3_length(aim_direction(aim)) > 0)
        return true;
    return isnan(aim->look_at.x)
               ? param_complain(complaint, "direction", "points nowhere; [0, -1, 0] shines straight down")
               : param_complain(complaint, "look_at", "is where the light stands; move one of the two");
}

// Random JSON from the parameter tables, with ' for ". Each value is within its range, but they may clash.
#pragma once

#include "base/param.h"
#include "base/text.h"
#include "math/random.h"

typedef struct Inventor {
    Random random;
    double eagerness; // the chance that an optional key is given
    bool plain;       // no keys, expressions, textures or extreme values
    int depth;
    const char *given; // members that the caller adds, whose keys are left out; may be NULL
    Text json;
} Inventor;

// Names of nodes are always "anchor", and files are never named.
void invent_value(Inventor *inventor, const Param *param);
// Adds "'key': value, " for some of the type's keys, but not for `skipped`, which may be NULL.
void invent_keys(Inventor *inventor, const ParamType *type, const Param *skipped);
// A block of a random type, with the members in `more`.
void invent_member(Inventor *inventor, const ParamFamily *family, const char *more);
// Whether invent_value can give one.
bool invent_can(const Param *param);

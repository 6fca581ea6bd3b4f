// Every table of the scene format, found by walking down from the top. Private to scene/.
#pragma once

#include "base/memory.h"
#include "base/param.h"

// A plain block (no family), a family as a whole (no type), or one type of a family.
typedef struct Topic {
    const ParamFamily *family;
    const ParamType *type;
} Topic;

typedef ARRAY(Topic) Topics;

// Each family is followed by its types. The caller frees the items.
Topics topics_collect(void);

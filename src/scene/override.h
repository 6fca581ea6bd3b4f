// Changes to a scene from the command line. They edit the JSON before it is read, so they reach any key
// and get the same checks.
#pragma once

#include "scene/document.h"

typedef struct Override {
    const char *option; // as typed, for messages
    const char *path;   // such as "objects[2].radius"; a list's item may also be given by its name
    const char *value;  // JSON, or a string without its quotes
} Override;

bool override_apply(Document *document, const Override *override, Error *error);

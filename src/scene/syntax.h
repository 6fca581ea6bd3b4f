// Prepares JSON as people write it for cJSON, which takes no comments, keeps no positions and explains no
// errors.
#pragma once

#include "base/memory.h"
#include "base/text.h"

#include <stdint.h>

enum { SYNTAX_MAX_DEPTH = 200 };

typedef struct Syntax {
    // Where each value starts, or its key if it has one, in the order that the values begin.
    ARRAY(uint32_t) starts;
    size_t error_offset;
    Error error;
} Syntax;

// Checks the text, and overwrites comments and trailing commas with spaces so that no offset moves.
bool syntax_check(Text *text, Syntax *syntax);

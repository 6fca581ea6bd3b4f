// The command line.
#pragma once

#include "base/arena.h"
#include "scene/override.h"

typedef enum {
    COMMAND_RENDER,
    COMMAND_CHECK,
    COMMAND_INSPECT,
    COMMAND_DESCRIBE,
    COMMAND_SCHEMA,
    COMMAND_HELP,
    COMMAND_VERSION
} Command;

typedef struct Options {
    Command command;
    const char *subject; // the scene's path, or what to describe
    const char *output, *frames;
    int threads; // 0 for all that there are
    bool quiet, points, markdown;
    ARRAY(Override) overrides;
    Arena strings;
} Options;

// Fills in zeroed options, which must be freed even if this fails.
bool options_parse(Options *options, int count, char *const *arguments, Error *error);
void options_free(Options *options);
void options_help(Text *text);

// The commands and options, declared once for the parser, the help, the manual page and the completion.
#pragma once

#include "base/text.h"

typedef enum {
    COMMAND_RENDER,
    COMMAND_CHECK,
    COMMAND_INSPECT,
    COMMAND_BAKE,
    COMMAND_ENCODE,
    COMMAND_SUBMIT,
    COMMAND_INIT,
    COMMAND_DESCRIBE,
    COMMAND_SCHEMA,
    COMMAND_MANUAL,
    COMMAND_COMPLETION,
    COMMAND_HELP,
    COMMAND_VERSION
} Command;
enum { COMMAND_COUNT = COMMAND_VERSION + 1 };

typedef enum {
    FLAG_OUTPUT,
    FLAG_FRAMES,
    FLAG_QUALITY, // from here to FLAG_SET, they change the scene
    FLAG_SPP,
    FLAG_SIZE,
    FLAG_CROP,
    FLAG_PREVIEW,
    FLAG_SEED,
    FLAG_TIME_LIMIT,
    FLAG_SET,
    FLAG_SHEET,
    FLAG_SHARD,
    FLAG_RESUME,
    FLAG_CHECKPOINT,
    FLAG_CACHE,
    FLAG_THREADS,
    FLAG_QUIET,
    FLAG_PROGRESS,
    FLAG_STATS,
    FLAG_ESTIMATE,
    FLAG_POINTS,
    FLAG_MARKDOWN,
    FLAG_VIDEO,
    FLAG_TASKS,
    FLAG_DRY_RUN,
    FLAG_PARTITION, // from here to FLAG_MEM, they are sbatch's own
    FLAG_TIME,
    FLAG_ACCOUNT,
    FLAG_CPUS_PER_TASK,
    FLAG_MEM,
    FLAG_SBATCH
} Flag;
enum { FLAG_COUNT = FLAG_SBATCH + 1 };

#define ON(command) (1U << COMMAND_##command)
#define ON_SCENES (ON(RENDER) | ON(CHECK) | ON(INSPECT) | ON(BAKE) | ON(SUBMIT))

typedef struct CommandUsage {
    const char *name, *usage, *help;
} CommandUsage;

typedef struct FlagUsage {
    const char *name, *letter, *value;
    unsigned commands;
    const char *help;
    const char *choices; // for completion, with spaces between them
} FlagUsage;

extern const CommandUsage COMMANDS[COMMAND_COUNT];
extern const FlagUsage FLAGS[FLAG_COUNT];

void usage_help(Text *text);
// In roff.
void usage_manual(Text *text);
// For bash.
void usage_completion(Text *text);

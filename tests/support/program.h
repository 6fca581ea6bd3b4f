// Runs the program that the environment variable ANIMRENDER names, in the scratch folder.
// Commands are printf formats for the shell, in which $ANIMRENDER and $PROJECT are absolute paths.
// Tests start in the project's top folder.
#pragma once

#include "base/text.h"

#include <sys/types.h>

// The texts last as long as the test program.
typedef struct Outcome {
    int status; // 128 + n after signal n, as in a shell
    const char *out, *err;
} Outcome;

Outcome program_run(const char *arguments, ...) PRINTF_LIKE(1);
Outcome shell_run(const char *command, ...) PRINTF_LIKE(1);

// One command at a time may run in the background. Start it with `exec` to signal it.
pid_t shell_start(const char *command, ...) PRINTF_LIKE(1);
Outcome shell_wait(pid_t child);

// These return the outcome, and fail unless it has the status and its standard error holds the text.
#define expect_outcome(outcome, status, part) expect_outcome_at(outcome, status, part, __FILE__, __LINE__)
#define expect_success(outcome) expect_outcome(outcome, 0, "")
Outcome expect_outcome_at(Outcome outcome, int status, const char *part, const char *file, int line);

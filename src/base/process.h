// Runs other programs, with no shell, and gives them a folder to work in.
#pragma once

#include "base/arena.h"
#include "base/text.h"

#include <signal.h>
#include <stdint.h>

typedef enum { PROCESS_SUCCEEDED, PROCESS_MISSING, PROCESS_FAILED } ProcessEnd;

// Finds arguments[0] on the PATH and waits for it. The list ends with NULL. The program reads nothing, and
// the first megabyte that it prints, on either stream, is appended to `output`. It is killed after `seconds`
// (0: never), or when a signal to stop us is being held. Unless it succeeds, `error` names it and says why.
ProcessEnd process_run(const char *const arguments[], double seconds, Text *output, Error *error);

// A private folder for temporary files, under TMPDIR. A signal to stop waits until it is gone.
typedef struct Workspace {
    const char *folder;
    Arena paths;
    sigset_t previous_mask;
    uint64_t *digest_of_reads; // is set aside, since what other programs write may hold a date or a path
} Workspace;

bool workspace_open(Workspace *workspace, Error *error);
// An absolute path, so that no program takes it for an option. It lasts until the workspace is closed.
const char *workspace_path(Workspace *workspace, const char *name);
// Removes the folder with all that is in it. Call it on the thread that opened it.
void workspace_close(Workspace *workspace);

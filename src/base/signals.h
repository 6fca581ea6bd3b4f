// The signals by which a person or a scheduler stops the program.
#pragma once

#include <signal.h>
#include <stdbool.h>

#define STOP_SIGNALS SIGHUP, SIGINT, SIGTERM

// Keeps them from the calling thread, and from threads that it starts meanwhile. Returns the mask to restore.
sigset_t signals_hold(void);
void signals_release(const sigset_t *previous);
// Whether one is being held that will stop the program.
bool signals_pending(void);

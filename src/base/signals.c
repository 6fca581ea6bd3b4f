#include "base/signals.h"

#include "base/memory.h"

static const int STOPS[] = {STOP_SIGNALS};

sigset_t signals_hold(void) {
    sigset_t held, previous;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(STOPS); i++)
        sigaddset(&held, STOPS[i]);
    pthread_sigmask(SIG_BLOCK, &held, &previous);
    return previous;
}

void signals_release(const sigset_t *previous) {
    pthread_sigmask(SIG_SETMASK, previous, NULL);
}

// A signal that is held stays pending even if it is to be ignored, as under nohup.
bool signals_pending(void) {
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(STOPS); i++) {
        struct sigaction action;
        if (sigismember(&pending, STOPS[i]) && sigaction(STOPS[i], NULL, &action) == 0 &&
            action.sa_handler != SIG_IGN)
            return true;
    }
    return false;
}

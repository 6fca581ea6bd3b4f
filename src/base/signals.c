#include "base/signals.h"

#include "base/memory.h"

sigset_t signals_hold(void) {
    static const int STOPS[] = {STOP_SIGNALS};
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

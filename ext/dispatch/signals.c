#include "dispatch/signals.h"

#include <pthread.h>
#include <unistd.h>

static void sleep_for_ever(void *Py_UNUSED(nothing))
{
    for (;;)
        pause();
}

/* Before 3.14, an interpreter that is exiting ends a daemon thread that asks for the GIL. This one
 * must stay, because frit's other threads are still reading its stack. */
void frit_take_gil(void *released)
{
    if (!released)
        return;
    pthread_cleanup_push(sleep_for_ever, NULL);
    PyEval_RestoreThread(released);
    pthread_cleanup_pop(0);
}

void frit_return_gil(const void *released)
{
    if (released)
        PyEval_SaveThread();
}

bool frit_signal_arrived(void *released)
{
    frit_take_gil(released);
    bool raised = PyErr_Occurred() || PyErr_CheckSignals() < 0;
    frit_return_gil(released);
    return raised;
}

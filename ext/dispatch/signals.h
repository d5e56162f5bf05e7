/* signals.h: how C that runs for long hears of Ctrl-C. */
#ifndef FRIT_DISPATCH_SIGNALS_H
#define FRIT_DISPATCH_SIGNALS_H

#include "python.h"

/* `released` is the thread's state if it has released the GIL, and otherwise null. */
void frit_take_gil(void *released);
void frit_return_gil(const void *released);

/* Runs Python's signal handlers. True if an exception is set. */
bool frit_signal_arrived(void *released);

#endif

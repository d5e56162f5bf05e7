/* draws.h: the generators that a launch is drawing from.
 *
 * Taking a generator's lock needs the GIL and costs more than ten draws, so the launch keeps it
 * from the first draw until Python next runs: in a callback, at a poll for signals, or at the end.
 */
#ifndef FRIT_DISPATCH_DRAWS_H
#define FRIT_DISPATCH_DRAWS_H

#include "boundary/state.h"
#include "random/routines.h"

enum { FRIT_MAX_HELD = 8 };

typedef struct {
    PyObject *source;
    PyObject *bit_generator, *lock; /* References. */
    bitgen_t *bits;
} frit_hold_on;

typedef struct {
    int count;
    frit_hold_on items[FRIT_MAX_HELD];
} frit_held;

/* Null if the source is not held. */
static inline bitgen_t *frit_held_bits(const frit_held *held, const PyObject *source)
{
    for (int k = 0; k < held->count; k++)
        if (held->items[k].source == source)
            return held->items[k].bits;
    return NULL;
}

/* These two need the GIL. The first gives null if it raised; the second keeps any exception. */
bitgen_t *frit_hold(frit_held *held, PyObject *source);
void frit_let_go(frit_held *held);

/* Runs a callee that is a routine. */
void frit_run_draw(const frit_callback *callee, const frit_slot *slots, PyObject *source,
                   bitgen_t *bits);

#endif

/* flow.h: paths that fork, wait, meet, and are tried again. */
#ifndef FRIT_CAPTURE_FLOW_H
#define FRIT_CAPTURE_FLOW_H

#include "capture/machine.h"

/* A point to which evaluation can return, as if nothing had happened since. */
typedef struct {
    frit_builder cursor;
    const frit_node *last; /* The statement before the cursor. */
    const frit_moment *moment;
    size_t pending;
    frit_open_loop *loop;
} frit_checkpoint;

frit_checkpoint frit_checkpoint_here(const frit_eval *ev);
/* Also forgets why evaluation stopped. */
void frit_roll_back(frit_eval *ev, const frit_checkpoint *checkpoint);
/* The first statement that was placed since. */
frit_node *frit_first_since(const frit_checkpoint *checkpoint);

/* Ends the current path with an edge. */
frit_edge frit_pause(frit_eval *ev, const frit_value *value);

/* Goes on from where the edges meet, and gives their merged value. Null if there are none. */
const frit_value *frit_merge(frit_eval *ev, const frit_edges *edges);

/* Runs `work` on a branch for each of the conditions, and merges the results. The first that holds
 * is taken, and the last is taken to hold. Null ones are skipped. */
const frit_value *frit_switch(frit_eval *ev, int count, frit_node *const conditions[],
                              const frit_value *(*work)(frit_eval *ev, int k, void *data),
                              void *data);

/* Makes it a precondition that a condition on sizes and int arguments is as in the captured call.
 */
void frit_specialise_on(frit_eval *ev, frit_node *condition, bool holds);

/* Raises IndexError or ValueError unless `condition` holds. Inside an `each` it is trusted. */
bool frit_ensure(frit_eval *ev, frit_node *condition, PyObject *type, const char *message);

#endif

/* loop.h: one of Python's loops, while it is being rolled, peeled or unrolled. */
#ifndef FRIT_CAPTURE_LOOP_H
#define FRIT_CAPTURE_LOOP_H

#include "capture/frame.h"
#include "capture/pattern.h"

typedef struct {
    frit_member *member;
    const frit_pattern *pattern;
} frit_carried;

typedef struct {
    frit_eval *ev;
    frit_frame *frame;
    const frit_code_loop *code;
    const frit_code_block *header;
    frit_site *site;
    bool is_for;
    int peels;
    const frit_value *stack;
    const frit_origin *outer; /* The context before the loop. */

    /* While it is being rolled. */
    FRIT_VECTOR(frit_carried) variables;
    bool aliased, first_attempt;
    int64_t trips;
    const frit_value *counted; /* The iterator, if the loop is a `for` of the IR. */
    frit_node *begin, *end;
} frit_loop_run;

typedef enum { FRIT_LOOP_DONE, FRIT_LOOP_RETRY, FRIT_LOOP_PEEL, FRIT_LOOP_UNROLL } frit_outcome;

/* Rolling: capture/roll.c */

/* Puts the frame back as it is at the header. */
void frit_go_to_header(frit_loop_run *run);
const frit_value *frit_loop_iterator(const frit_loop_run *run);
/* True if a path comes round again. `specialise` is as for `frit_run_block`. */
bool frit_iterate_once(frit_loop_run *run, frit_step step, bool specialise);

/* Builds all of the loop as one of the IR's, or asks for peeling or unrolling and leaves no trace.
 */
frit_outcome frit_roll(frit_loop_run *run);

/* Python ints: capture/growth.c */

/* Breaks if the finished loop both writes and may multiply a Python int past 64 bits. */
void frit_refuse_growth(frit_loop_run *run, const frit_node *loop);

#endif

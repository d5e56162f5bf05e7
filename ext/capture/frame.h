/* frame.h: running a function's blocks.
 *
 * A block ends by leaving edges pending. Blocks run in reverse postorder, each from where its edges
 * meet, so control flow that is known at capture leaves no trace in the IR, and the rest comes out
 * structured.
 */
#ifndef FRIT_CAPTURE_FRAME_H
#define FRIT_CAPTURE_FRAME_H

#include "capture/flow.h"

/* Frames: capture/frame.c */

const frit_code *frit_code_of(frit_eval *ev, PyCodeObject *code);

/* Runs a function from `locals`, one for each slot. A generator needs a `consumer`. */
const frit_value *frit_run_frame(frit_eval *ev, const frit_value *function, PyCodeObject *code,
                                 const frit_value *const locals[], const frit_consumer *consumer);

/* Makes `instruction` the current one, and gives the builder its origin. */
void frit_begin_instruction(frit_eval *ev, frit_frame *frame, const frit_instruction *instruction);
/* What follows derives from `parent` by `step`. */
void frit_set_context(frit_eval *ev, frit_frame *frame, const frit_origin *parent, frit_step step);
const frit_origin *frit_phi_origin(frit_eval *ev, const frit_member *member);

const frit_value *frit_save_stack(frit_eval *ev, const frit_frame *frame);
void frit_restore_stack(frit_frame *frame, const frit_value *stack);

/* Ends the path with an edge to `block`. */
void frit_go_to(frit_eval *ev, frit_frame *frame, int block);
/* Goes on from the edges to `block`. False if there are none. */
bool frit_arrive(frit_eval *ev, frit_frame *frame, int block);
/* Runs the blocks between `after` and `end` that edges lead to. */
void frit_run_pending(frit_eval *ev, frit_frame *frame, int after, int end);

/* Blocks: capture/block.c */

/* Each ends the path. With `specialise`, a test of sizes and int arguments is a precondition. */
void frit_run_block(frit_eval *ev, frit_frame *frame, int index, bool specialise);
/* Runs a `for` over a generator, whose FOR_ITER is in `block`. */
void frit_consume_generator(frit_eval *ev, frit_frame *frame, int block);

/* Between these two, code that can raise is a break if a handler would see the exception. */
typedef struct {
    bool covered;
    frit_checkpoint start;
} frit_cover_check;

frit_cover_check frit_begin_cover(frit_eval *ev, const frit_instruction *instruction);
void frit_end_cover(frit_eval *ev, const frit_cover_check *check);

/* Instructions that do not end a block: capture/step.c */

bool frit_step_instruction(frit_eval *ev, frit_frame *frame);

/* Loops: capture/loop.c */

/* Runs all of a loop from its header, and ends the path. */
void frit_run_loop(frit_eval *ev, frit_frame *frame, const frit_code_loop *loop);

#endif

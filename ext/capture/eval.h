/* eval.h: the partial evaluator's state, and its services.
 *
 * A function here that returns null or false has stopped the current path: the graph broke, the
 * path raised an exception, or the instruction must run again (as it does for each alternative of
 * a union). Return at once in the same way, even with constructs left open. So that an instruction
 * can run again, cache no statement's value across instructions.
 */
#ifndef FRIT_CAPTURE_EVAL_H
#define FRIT_CAPTURE_EVAL_H

#include "capture/value.h"

#include "base/settings.h"
#include "boundary/result.h"
#include "capture/breaks.h"

struct frit_eval {
    frit_ctx *ctx;
    frit_graph *graph;
    frit_builder *b; /* Its origin is that of the current instruction. */
    frit_boundary *boundary;
    const frit_settings *settings;
    bool fullgraph;
    /* The array of a list that may be empty has another type then. That case can bail out. */
    bool forked_on_empty_list, bails_on_empty_list;
    struct frit_numeric *numeric; /* Null until ext/numeric sets it. */
    struct frit_machine *machine; /* The evaluator's own: see capture/machine.h. */
};

/* Consumes `fresh`, which is null if the call that made it raised: that is a break. The result
 * stays valid until capture ends. */
PyObject *frit_keep(frit_eval *ev, PyObject *fresh);

/* Stopping. All return null. */

/* Takes the strings that the row's reason asks for. */
void *frit_break(frit_eval *ev, frit_break_kind kind, ...);
void *frit_break_limit(frit_eval *ev, const char *what, int limit);

/* A value that breaks so only once it is used. */
const frit_value *frit_lost(frit_eval *ev, frit_break_kind kind, const char *why);

/* Compiles an exception that Python is certain to raise here. */
FRIT_PRINTF(3) void *frit_raise(frit_eval *ev, PyObject *type, const char *format, ...);

/* The same for the pending Python exception, which it clears: for an operation on constants that
 * raises just what the program's would. */
void *frit_raise_pending(frit_eval *ev);

/* For an operator that applies to neither forced operand. */
void *frit_refuse_operands(frit_eval *ev, const char *symbol, const frit_value *x,
                           const frit_value *y);

/* Looking at values. Each takes any value, and null for null. */

/* The value as one of the plain kinds: it guards what comes from outside and resolves unions. */
const frit_value *frit_force(frit_eval *ev, const frit_value *value);

/* The Python object that a value is known to be, if it is a constant, a scalar with a constant
 * node, or a tuple, slice, range or list (a copy) of such. Otherwise `*object` is null. */
bool frit_try_constant(frit_eval *ev, const frit_value *value, PyObject **object);

/* The same, but it specialises the graph on symbolic ints and unrolls loops as needed, or breaks.
 * `what` names the value, as in "the axis". */
PyObject *frit_demand(frit_eval *ev, const frit_value *value, const char *what);
/* For an integer or bool node. */
bool frit_demand_int(frit_eval *ev, frit_node *node, const char *what, int64_t *number);

/* A bool node for `bool(value)`. */
frit_node *frit_truth_of(frit_eval *ev, const frit_value *value);

/* An i64 node for `len(value)`. */
frit_node *frit_length_of(frit_eval *ev, const frit_value *value);

/* Item `position` of a forced tuple, list, range or array. The position is in range and not
 * negative. For a run-time list this emits statements that may not be in an `each`, and gives a new
 * value each time: pick an item once, before working on its alternatives. */
const frit_value *frit_pick_item(frit_eval *ev, const frit_value *sequence, frit_node *position);

/* All that iterating gives, forced. Their number is demanded as a constant. */
bool frit_items_of(frit_eval *ev, const frit_value *iterable, frit_values *items);

/* Whether a forced value is a list that is held at run time. Its length may vary, and so may the
 * lengths of the arrays in it. Use `frit_length_of` and `frit_pick_item`, in a `for`. */
bool frit_is_run_time_list(const frit_value *value);

/* An item to read types from, with no statement emitted: each node that is not the same for all
 * items of the run-time list is an `undef`. Items of several types make it a union, not forced. */
const frit_value *frit_typical_item(frit_eval *ev, const frit_value *list);

/* Running code. Results are not forced. */

/* Consumes the result of a pure operation on constants. If it is null, the program raises too. */
const frit_value *frit_folded(frit_eval *ev, PyObject *result);
/* Has Python call a pure function now. Its arguments are demanded, as `what`. */
const frit_value *frit_fold_call(frit_eval *ev, PyObject *function, const frit_args *args,
                                 const char *what);

const frit_value *frit_invoke(frit_eval *ev, const frit_value *callee, const frit_args *args);
/* One of the class's own, with no arguments. */
const frit_value *frit_call_method(frit_eval *ev, const frit_value *self, const char *name);

/* The definition that is registered for a callable, ready to invoke; else null, which stops
 * nothing. */
const frit_value *frit_definition_of(frit_eval *ev, PyObject *callable);

/* Runs `work` once for each alternative of the unions that it forces, on branches of their own,
 * and merges the results. Every instruction runs so; use it for a union met inside a construct. */
const frit_value *frit_for_alternatives(frit_eval *ev,
                                        const frit_value *(*work)(frit_eval *ev, void *data),
                                        void *data);

/* Whether the cursor is inside an `each`, where nothing may fail. */
bool frit_in_each(const frit_eval *ev);

/* Whether the current instruction is in one of frit's own definitions. */
bool frit_in_library(const frit_eval *ev);

/* A template that rebuilds the value in Python, for `frit_begin_callback` and for results. */
frit_result *frit_export_value(frit_eval *ev, const frit_handover *e, const frit_value *value);

#endif

/* host.h: what a kernel has NumPy or Python do for it, through the IR's `call`. */
#ifndef FRIT_BOUNDARY_HOST_H
#define FRIT_BOUNDARY_HOST_H

#include "boundary/result.h"
#include "random/routines.h"

/* Runs the inner loop of a ufunc or gufunc over whole arrays, without the GIL.
 *
 * There is a view for each of its inputs and outputs. Each has the same leading dimensions, then
 * its own core dimensions, all of them and already checked; no output overlaps an input. If the
 * loop signals an invalid operation and `linalg_error` is not null, that is the message of a
 * `LinAlgError`. False, with nothing emitted, if no loop takes exactly these dtypes. */
bool frit_call_loop(frit_boundary *bd, frit_builder *b, PyObject *ufunc,
                    const frit_view *const inputs[], const frit_view *const outputs[],
                    const char *linalg_error);

/* Fills `out`, which is in C order, without the GIL. The generator is the route or constant
 * `source`, or with none, the held object whose handle follows the parameters. Each parameter is a
 * scalar, or a vector with an element for each of `out`. */
void frit_call_routine(frit_boundary *bd, frit_builder *b, const frit_routine *routine,
                       const frit_result *source, const frit_view *out, int count,
                       frit_node *const parameters[]);

/* Starts a call back into Python, whose value is ignored: it is to fill `outputs`. Describe the
 * call with templates, passing nodes through the handover. It must write no other array. */
frit_handover frit_begin_callback(frit_boundary *bd, frit_builder *b, int count,
                                  const frit_view *const outputs[]);

/* Output `k`, as an `ndarray`. */
frit_result *frit_callback_output(const frit_handover *e, int k);

/* Emits it. `call` comes from `frit_result_call`; `visible` is as in `frit_callee`. An exception
 * that it raises stops the launch and reaches the caller. */
void frit_end_callback(const frit_handover *e, const char *name, frit_result *call, bool visible);

/* The same, but the launch keeps the call's value, and writes its handle to the only output, an
 * i64 of rank 0. */
void frit_end_holding_callback(const frit_handover *e, const char *name, frit_result *call);

#endif

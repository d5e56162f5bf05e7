/* wide_ints.h: Python ints that outgrow an i64 on their way to a mask.
 *
 * In `(h * 0x85EBCA6B + k) & 0xFFFFFFFF` the product may outgrow 64 bits, yet the result is the
 * same if it wraps. Hashes and random number generators are written so.
 *
 * An int remembers the operations behind it that were checked for overflow. A mask marks their
 * sites, and on the next attempt they wrap and give a value of kind WIDE, whose only item is a
 * uint64. That holds the int's low bits or, once a mask of 64 bits has been applied, all of it. Any
 * use of a WIDE that is not here is a break, and the remedy is to check those operations after all.
 */
#ifndef FRIT_CAPTURE_WIDE_INTS_H
#define FRIT_CAPTURE_WIDE_INTS_H

#include "capture/machine.h"

/* `left op right` for settled operands, or UNBOUND if it is ordinary arithmetic. */
const frit_value *frit_wide_binary(frit_eval *ev, frit_operator op, const frit_value *left,
                                   const frit_value *right);

/* The `result` of ordinary arithmetic, remembering the checks behind its operands and its own. */
const frit_value *frit_trace_checks(frit_eval *ev, frit_operator op, const frit_value *x,
                                    const frit_value *y, const frit_value *result, bool checked);

/* The uint64 that a value equals, if it is a WIDE that holds all of its int. Otherwise null. */
const frit_value *frit_as_uint64(frit_eval *ev, const frit_value *value);

void *frit_refuse_wide(frit_eval *ev, const frit_value *value);

#endif

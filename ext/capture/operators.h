/* operators.h: Python's operators on any values. Numbers and arrays are passed to ext/numeric. */
#ifndef FRIT_CAPTURE_OPERATORS_H
#define FRIT_CAPTURE_OPERATORS_H

#include "capture/machine.h"

/* Arithmetic: capture/operators.c */

const frit_value *frit_unary_operator(frit_eval *ev, frit_opcode op, const frit_value *x);
const frit_value *frit_binary_operator(frit_eval *ev, frit_operator op, bool in_place,
                                       const frit_value *x, const frit_value *y);

/* Tries the special method `forward` of `x`, then `reflected` of `y`, where they are written in
 * Python. UNBOUND if neither is, or both decline. */
const frit_value *frit_try_special(frit_eval *ev, const char *forward, const char *reflected,
                                   const frit_value *x, const frit_value *y);
bool frit_is_tuple_or_list(const frit_value *value);

/* Tests: capture/compare.c */

const frit_value *frit_compare(frit_eval *ev, int op, const frit_value *x, const frit_value *y);
frit_node *frit_identical(frit_eval *ev, const frit_value *x, const frit_value *y);
frit_node *frit_contains(frit_eval *ev, const frit_value *container, const frit_value *item);

#endif

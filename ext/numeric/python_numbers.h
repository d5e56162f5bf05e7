/* python_numbers.h: operators on Python's own bool, int, float and complex.
 *
 * An int is an i64, and a result that would not fit bails out to Python.
 */
#ifndef FRIT_NUMERIC_PYTHON_NUMBERS_H
#define FRIT_NUMERIC_PYTHON_NUMBERS_H

#include "numeric/convert.h"

const frit_value *frit_python_unary(frit_eval *ev, frit_opcode op, const frit_value *value);
const frit_value *frit_python_abs(frit_eval *ev, const frit_value *value);
const frit_value *frit_python_binary(frit_eval *ev, frit_operator op, const frit_value *x,
                                     const frit_value *y);
const frit_value *frit_python_compare(frit_eval *ev, int comparison, const frit_value *x,
                                      const frit_value *y);

/* `pow(x, y, modulus)`, for ints. */
const frit_value *frit_python_modular_power(frit_eval *ev, const frit_value *const operands[3]);

#endif

/* numeric.h: what Python and NumPy do with numbers and arrays, as IR.
 *
 * Operands and arguments are forced. Null or false stops the path, as in capture/eval.h.
 */
#ifndef FRIT_NUMERIC_NUMERIC_H
#define FRIT_NUMERIC_NUMERIC_H

#include "bytecode/instructions.h"
#include "capture/eval.h"

/* A Python number, a NumPy scalar or an array. */
static inline bool frit_is_numeric(const frit_value *value)
{
    return value->kind == FRIT_VALUE_SCALAR || value->kind == FRIT_VALUE_ARRAY ||
           frit_is_python_number(value);
}

/* A NumPy scalar or an array. */
static inline bool frit_is_numpys(const frit_value *value)
{
    return frit_is_numeric(value) && !frit_is_python_number(value);
}

const char *frit_operator_symbol(frit_operator op);

/* Operators, of which at least one operand is numeric. `@`, and repeating a sequence by an integer
 * scalar, are not among them. */

/* `op` is FRIT_PY_NEGATIVE, FRIT_PY_POSITIVE or FRIT_PY_INVERT. */
const frit_value *frit_numeric_unary(frit_eval *ev, frit_opcode op, const frit_value *x);
const frit_value *frit_numeric_binary(frit_eval *ev, frit_operator op, bool in_place,
                                      const frit_value *x, const frit_value *y);
/* `op` is Py_LT or one of its like. */
const frit_value *frit_numeric_compare(frit_eval *ev, int op, const frit_value *x,
                                       const frit_value *y);

/* A bool node for `bool(x)`, and an i64 node for `operator.index(x)`. */
frit_node *frit_numeric_truth(frit_eval *ev, const frit_value *x);
frit_node *frit_numeric_index(frit_eval *ev, const frit_value *x);

/* Subscripts of a numeric `owner`. */

const frit_value *frit_numeric_get_item(frit_eval *ev, const frit_value *owner,
                                        const frit_value *key);
bool frit_numeric_set_item(frit_eval *ev, const frit_value *owner, const frit_value *key,
                           const frit_value *item);
/* What iterating over an array gives at `position`, which is in range. */
const frit_value *frit_numeric_row(frit_eval *ev, const frit_value *array, frit_node *position);

/* Where `start:stop:step` falls in a sequence of `length`, as `slice.indices` has it. */
typedef struct {
    frit_node *start, *step, *length;
} frit_span;

bool frit_numeric_span(frit_eval *ev, const frit_value *slice, frit_node *length, frit_span *span);

/* These two say whether the matter is theirs, and only then set `*result`, perhaps to null. */

/* Ask about any owner: dtypes and an array's `flags` have attributes here too. Methods do not. */
bool frit_numeric_attribute(frit_eval *ev, const frit_value *owner, PyObject *name,
                            const frit_value **result);
/* Primitives, ufuncs, number types, `abs`, `divmod`, `pow` and a few of NumPy's functions and
 * method descriptors. Ask about callables that have no registered definition. */
bool frit_numeric_call(frit_eval *ev, PyObject *callee, const frit_args *args,
                       const frit_value **result);

/* For a numeric `owner`. */
bool frit_numeric_set_attribute(frit_eval *ev, const frit_value *owner, PyObject *name,
                                const frit_value *value);

#endif

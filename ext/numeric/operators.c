/* operators.c: which of Python's arithmetic and NumPy's ufuncs an operator means. */
#include "boundary/inputs.h"
#include "numeric/asarray.h"
#include "numeric/python_numbers.h"
#include "numeric/ufunc.h"

static const char *const binary_ufuncs[] = {
    [FRIT_OPERATOR_ADD] = "add",
    [FRIT_OPERATOR_SUB] = "subtract",
    [FRIT_OPERATOR_MUL] = "multiply",
    [FRIT_OPERATOR_TRUEDIV] = "divide",
    [FRIT_OPERATOR_FLOORDIV] = "floor_divide",
    [FRIT_OPERATOR_MOD] = "remainder",
    [FRIT_OPERATOR_POW] = "power",
    [FRIT_OPERATOR_LSHIFT] = "left_shift",
    [FRIT_OPERATOR_RSHIFT] = "right_shift",
    [FRIT_OPERATOR_AND] = "bitwise_and",
    [FRIT_OPERATOR_OR] = "bitwise_or",
    [FRIT_OPERATOR_XOR] = "bitwise_xor",
};

static const char *const comparison_ufuncs[] = {
    [Py_LT] = "less",      [Py_LE] = "less_equal", [Py_EQ] = "equal",
    [Py_NE] = "not_equal", [Py_GT] = "greater",    [Py_GE] = "greater_equal",
};

static const frit_value *apply(frit_eval *ev, const char *name, const frit_value *first,
                               const frit_value *second, const frit_value *third)
{
    frit_ufunc_call call = {frit_ufunc_named(name), {first, second, third}, .is_operator = true};
    return frit_apply_ufunc(ev, call);
}

/* `np.float64` is a `float`, so a Python complex on the left does not defer to it. */
static bool is_pythons(const frit_value *x, const frit_value *y)
{
    return frit_is_python_number(x) &&
           (frit_is_python_number(y) ||
            (frit_type_of(x) == &PyComplex_Type && frit_type_of(y) == &PyDoubleArrType_Type));
}

/* Whether NumPy takes the operation, making an array of a sequence if need be. */
static bool numpy_takes(const frit_value *x, const frit_value *y)
{
    return (frit_is_numpys(x) && (frit_is_numeric(y) || frit_is_sequence(y))) ||
           (frit_is_numpys(y) && (frit_is_numeric(x) || frit_is_sequence(x)));
}

const frit_value *frit_numeric_unary(frit_eval *ev, frit_opcode op, const frit_value *x)
{
    if (frit_is_python_number(x))
        return frit_python_unary(ev, op, x);
    const char *sign = op == FRIT_PY_NEGATIVE ? "negative" : "positive";
    return apply(ev, op == FRIT_PY_INVERT ? "invert" : sign, x, NULL, NULL);
}

/* The ufunc that an array's `**` takes for some Python exponents, if any. */
static const char *power_shortcut(frit_eval *ev, const frit_value *array, const frit_value *y)
{
    frit_builder *b = ev->b;
    frit_node *exponent = frit_is_python_number(y) ? frit_node_of(ev, y) : NULL;
    bool inexact = frit_dtype_in(frit_dtype_of(array), FRIT_FC);

    if (exponent && exponent->type.dtype == FRIT_I64) {
        if (frit_speculate(b, OP(EQ, exponent, INT(2))))
            return "square";
        return inexact && frit_is_int(exponent, -1) ? "reciprocal" : NULL;
    }
    return inexact && exponent == frit_number(b, FRIT_F64, 0.5) ? "sqrt" : NULL;
}

/* A float argument is a parameter, but NumPy is many times faster for these exponents than `pow`
 * is. So one of them in the captured call gets a variant of its own. */
static const frit_value *specialise_exponent(frit_eval *ev, const frit_value *y)
{
    frit_builder *b = ev->b;
    static const double special[] = {-1, 0.5, 1, 2};
    PyObject *sample =
        y->kind == FRIT_VALUE_SCALAR && y->python ? frit_input_sample(ev->boundary, y->node) : NULL;
    for (size_t k = 0; sample && PyFloat_CheckExact(sample) && k < FRIT_COUNT(special); k++) {
        if (PyFloat_AS_DOUBLE(sample) == special[k]) {
            frit_require(b, OP(EQ, y->node, LIKE(y->node, special[k])));
            return frit_scalar_value(ev, LIKE(y->node, special[k]), true);
        }
    }
    return y;
}

static const frit_value *array_power(frit_eval *ev, const frit_value *x, const frit_value *y,
                                     const frit_value *out)
{
    frit_builder *b = ev->b;
    y = specialise_exponent(ev, y);
    const char *shortcut = power_shortcut(ev, x, y);
    if (shortcut)
        return apply(ev, shortcut, x, out, NULL);
    /* The square of bools has another dtype than their other powers. */
    if (frit_dtype_of(x) == FRIT_BOOL && y->kind == FRIT_VALUE_SCALAR &&
        frit_type_of(y) == &PyLong_Type &&
        !frit_expect(ev, OP(NE, y->node, INT(2)), FRIT_FAILURE_BAIL, "bools were squared"))
        return NULL;
    return apply(ev, "power", x, y, out);
}

const frit_value *frit_numeric_binary(frit_eval *ev, frit_operator op, bool in_place,
                                      const frit_value *x, const frit_value *y)
{
    if (is_pythons(x, y))
        return frit_python_binary(ev, op, x, y);

    /* A sequence's own `*` and `+=` come before a scalar's. */
    bool sequence_decides =
        (frit_is_sequence(x) || frit_is_sequence(y)) &&
        ((op == FRIT_OPERATOR_MUL && !x->view && !y->view) || (in_place && frit_is_list(x)));
    if (!numpy_takes(x, y) || sequence_decides || op == FRIT_OPERATOR_MATMUL)
        return frit_refuse_operands(ev, frit_operator_symbol(op), x, y);

    const frit_value *out = in_place && x->view ? x : NULL;
    if (op == FRIT_OPERATOR_POW && x->view)
        return array_power(ev, x, y, out);
    return apply(ev, binary_ufuncs[op], x, y, out);
}

const frit_value *frit_numeric_compare(frit_eval *ev, int op, const frit_value *x,
                                       const frit_value *y)
{
    bool equality = op == Py_EQ || op == Py_NE;
    if (is_pythons(x, y) && (equality || frit_is_python_number(y)))
        return frit_python_compare(ev, op, x, y);
    if (numpy_takes(x, y))
        return apply(ev, comparison_ufuncs[op], x, y, NULL);
    if (!equality)
        return frit_refuse_operands(ev, comparison_ufuncs[op], x, y);

    const frit_value *number = frit_is_numeric(x) ? x : y, *other = number == x ? y : x;
    bool unlike = frit_is_constant(other, Py_None) ||
                  (frit_is_python_number(number) &&
                   (frit_is_sequence(other) || frit_type_of(other) == &PyUnicode_Type));
    if (unlike && !number->view)
        return frit_bool_value(ev, op == Py_NE);
    return frit_break(ev, FRIT_BREAK_OPERANDS, comparison_ufuncs[op], frit_type_name(other));
}

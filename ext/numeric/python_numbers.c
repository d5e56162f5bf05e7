#include "numeric/python_numbers.h"

#include <math.h>

#include "numeric/powers.h"

/* Ints up to this size are exact as floats. */
#define EXACT_LIMIT (INT64_C(1) << 53)

const char *frit_operator_symbol(frit_operator op)
{
    static const char *const symbols[] = {
#define X(id, symbol) symbol,
        FRIT_OPERATORS(X)
#undef X
    };
    return symbols[op];
}

static const frit_value *python(frit_eval *ev, frit_node *node)
{
    return frit_scalar_value(ev, node, true);
}

/* Bool, i64, f64 or c128, which are numbered in the order of Python's promotion. */
static frit_dtype width_of(frit_eval *ev, const frit_value *x)
{
    frit_node *node = frit_node_of(ev, x);
    return node ? node->type.dtype : FRIT_I64;
}

static frit_node *widened(frit_eval *ev, const frit_value *x, frit_dtype dtype)
{
    if (dtype == FRIT_I64 && !frit_node_of(ev, x))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "an int of more than 64 bits");
    return frit_convert(ev, x, dtype);
}

static void *bad_operands(frit_eval *ev, const char *symbol)
{
    return frit_raise(ev, PyExc_TypeError, "unsupported operand type(s) for %s", symbol);
}

static bool ensure_divisor(frit_eval *ev, frit_node *y)
{
    return frit_expect(ev, frit_cast(ev->b, FRIT_BOOL, y), FRIT_FAILURE_ZERO_DIVISION,
                       "division by zero");
}

/* Ints */

static bool ensure_small(frit_eval *ev, frit_node *overflows)
{
    return frit_expect(ev, frit_unary(ev->b, FRIT_OP_NOT, overflows), FRIT_FAILURE_BAIL,
                       "a Python int outgrew 64 bits");
}

static frit_node *checked(frit_eval *ev, frit_op op, frit_op overflows, frit_node *x, frit_node *y)
{
    frit_builder *b = ev->b;
    return ensure_small(ev, frit_binary(b, overflows, x, y)) ? frit_binary(b, op, x, y) : NULL;
}

#define CHECKED(id, x, y) checked(ev, FRIT_OP_##id, FRIT_OP_##id##_OVERFLOWS, x, y)

static bool ensure_shift(frit_eval *ev, frit_node *count)
{
    frit_builder *b = ev->b;
    return frit_expect(ev, OP(LE, INT(0), count), FRIT_FAILURE_VALUE, "negative shift count");
}

static frit_node *int_binary(frit_eval *ev, frit_operator op, frit_node *x, frit_node *y)
{
    frit_builder *b = ev->b;
    switch (op) {
    case FRIT_OPERATOR_ADD:
        return CHECKED(ADD, x, y);
    case FRIT_OPERATOR_SUB:
        return CHECKED(SUB, x, y);
    case FRIT_OPERATOR_MUL:
        return CHECKED(MUL, x, y);
    case FRIT_OPERATOR_FLOORDIV:
        if (!ensure_divisor(ev, y) ||
            !ensure_small(ev, OP(AND, OP(EQ, x, INT(INT64_MIN)), OP(EQ, y, INT(-1)))))
            return NULL;
        return OP(FLOORDIV, x, y);
    case FRIT_OPERATOR_MOD:
        return ensure_divisor(ev, y) ? OP(MOD, x, y) : NULL;
    case FRIT_OPERATOR_LSHIFT:
        return ensure_shift(ev, y) ? CHECKED(SHL, x, y) : NULL;
    case FRIT_OPERATOR_RSHIFT:
        return ensure_shift(ev, y) ? OP(SHR, x, y) : NULL;
    case FRIT_OPERATOR_AND:
        return OP(AND, x, y);
    case FRIT_OPERATOR_OR:
        return OP(OR, x, y);
    case FRIT_OPERATOR_XOR:
        return OP(XOR, x, y);
    default:
        return bad_operands(ev, frit_operator_symbol(op));
    }
}

static bool is_power_of_two(frit_eval *ev, const frit_value *x)
{
    if (x->kind != FRIT_VALUE_CONSTANT)
        return false;
    int exponent;
    PyObject *rounded = frit_keep(ev, PyFloat_FromDouble(PyLong_AsDouble(x->constant)));
    return rounded && frexp(PyFloat_AS_DOUBLE(rounded), &exponent) == 0.5 &&
           PyObject_RichCompareBool(rounded, x->constant, Py_EQ) == 1;
}

/* Python rounds the exact quotient of two ints, and so does a float division of exact operands. */
static bool ensure_exact_quotient(frit_eval *ev, const frit_value *x, const frit_value *y)
{
    const frit_value *operands[] = {x, y};
    if (is_power_of_two(ev, y))
        return true;
    for (int i = 0; i < 2; i++) {
        frit_node *n = widened(ev, operands[i], FRIT_I64);
        if (!n || !frit_expect(ev, frit_between(ev->b, -EXACT_LIMIT, n, EXACT_LIMIT),
                               FRIT_FAILURE_BAIL, "a divided Python int outgrew 53 bits"))
            return false;
    }
    return true;
}

/* Floats */

static bool ensure_no_overflow(frit_eval *ev, frit_node *result, frit_node *finite_operands)
{
    frit_builder *b = ev->b;
    return frit_expect(ev, OP(NOT, OP(AND, OP(ISINF, result), finite_operands)),
                       FRIT_FAILURE_OVERFLOW, "numerical result out of range");
}

static frit_node *float_power(frit_eval *ev, frit_node *x, frit_node *y, bool integral)
{
    frit_builder *b = ev->b;
    frit_node *zero = LIKE(x, 0);
    frit_node *negative = OP(AND, OP(LT, y, zero), OP(ISFINITE, y));
    frit_node *finite = OP(AND, OP(ISFINITE, x), OP(ISFINITE, y));
    frit_node *fractional = integral ? frit_truth(b, false) : OP(NE, y, OP(FLOOR, y));
    frit_node *complex_result = OP(AND, OP(AND, OP(LT, x, zero), fractional), finite);
    frit_node *result = frit_power(b, x, y);

    if (!frit_expect(ev, OP(NOT, OP(AND, OP(EQ, x, zero), negative)), FRIT_FAILURE_ZERO_DIVISION,
                     "zero cannot be raised to a negative power") ||
        !frit_expect(ev, OP(NOT, complex_result), FRIT_FAILURE_BAIL,
                     "a power of a negative Python float is complex"))
        return NULL;
    return ensure_no_overflow(ev, result, finite) ? result : NULL;
}

static const frit_value *int_power(frit_eval *ev, bool stays_int, void *data)
{
    frit_builder *b = ev->b;
    frit_node *x = ((frit_node **)data)[0], *y = ((frit_node **)data)[1];
    if (!stays_int)
        return python(ev,
                      float_power(ev, frit_cast(b, FRIT_F64, x), frit_cast(b, FRIT_F64, y), true));
    if (frit_is_int(y, 2))
        return python(ev, CHECKED(MUL, x, x));
    return ensure_small(ev, OP(POW_OVERFLOWS, x, y)) ? python(ev, frit_power(b, x, y)) : NULL;
}

/* Complex numbers */

/* Smith's method, dividing where NumPy multiplies by a reciprocal. */
static frit_node *complex_quotient(frit_builder *b, frit_node *x, frit_node *y)
{
    frit_node *xr = OP(REAL, x), *xi = OP(IMAG, x), *yr = OP(REAL, y), *yi = OP(IMAG, y);
    frit_node *wide = OP(LE, OP(ABS, yi), OP(ABS, yr));
    frit_node *large = frit_select(b, wide, yr, yi), *small = frit_select(b, wide, yi, yr);
    frit_node *ratio = OP(DIV, small, large);
    frit_node *scale = OP(ADD, large, OP(MUL, small, ratio));
    frit_node *xr_scaled = OP(MUL, xr, ratio), *xi_scaled = OP(MUL, xi, ratio);
    frit_node *real = frit_select(b, wide, OP(ADD, xr, xi_scaled), OP(ADD, xr_scaled, xi));
    frit_node *imag = frit_select(b, wide, OP(SUB, xi, xr_scaled), OP(SUB, xi_scaled, xr));
    return OP(COMPLEX, OP(DIV, real, scale), OP(DIV, imag, scale));
}

static frit_node *complex_power(frit_eval *ev, frit_node *x, frit_node *y)
{
    frit_builder *b = ev->b;
    frit_node *real = OP(REAL, y), *zero = LIKE(real, 0);
    frit_node *tame = OP(AND, OP(EQ, OP(IMAG, y), zero), OP(NOT, OP(LT, real, zero)));
    if (!frit_expect(ev, OP(OR, frit_cast(b, FRIT_BOOL, x), tame), FRIT_FAILURE_ZERO_DIVISION,
                     "zero cannot be raised to a negative or complex power"))
        return NULL;
    frit_node *result = frit_power(b, x, y);
    return ensure_no_overflow(ev, result, frit_truth(b, true)) ? result : NULL;
}

/* Since Python 3.14, a real operand has no imaginary part, rather than one of zero. */
static frit_node *mixed_binary(frit_builder *b, frit_op op, frit_node *x, frit_node *y,
                               bool real_first)
{
    frit_node *real = OP(REAL, real_first ? x : y), *imag = OP(IMAG, real_first ? y : x);
    if (op == FRIT_OP_MUL || op == FRIT_OP_DIV)
        imag = frit_binary(b, op, imag, real);
    else if (op == FRIT_OP_SUB && real_first)
        imag = OP(NEG, imag);
    return OP(COMPLEX, frit_binary(b, op, OP(REAL, x), OP(REAL, y)), imag);
}

static frit_node *inexact_binary(frit_eval *ev, frit_operator op, frit_node *x, frit_node *y,
                                 const frit_dtype widths[2])
{
    static const frit_op scalar_ops[] = {
        [FRIT_OPERATOR_ADD] = FRIT_OP_ADD,           [FRIT_OPERATOR_SUB] = FRIT_OP_SUB,
        [FRIT_OPERATOR_MUL] = FRIT_OP_MUL,           [FRIT_OPERATOR_TRUEDIV] = FRIT_OP_DIV,
        [FRIT_OPERATOR_FLOORDIV] = FRIT_OP_FLOORDIV, [FRIT_OPERATOR_MOD] = FRIT_OP_MOD,
    };
    frit_builder *b = ev->b;
    bool is_complex = frit_node_in(x, FRIT_C), real_first = widths[0] != FRIT_C128;
    bool adds_or_multiplies =
        op == FRIT_OPERATOR_ADD || op == FRIT_OPERATOR_SUB || op == FRIT_OPERATOR_MUL;
    bool divides = op == FRIT_OPERATOR_TRUEDIV;
    bool floors = op == FRIT_OPERATOR_FLOORDIV || op == FRIT_OPERATOR_MOD;

    if (op == FRIT_OPERATOR_POW)
        return is_complex ? complex_power(ev, x, y) : float_power(ev, x, y, widths[1] != FRIT_F64);
    if (!adds_or_multiplies && !divides && (!floors || is_complex))
        return bad_operands(ev, frit_operator_symbol(op));
    if (!adds_or_multiplies && !ensure_divisor(ev, y))
        return NULL;
    if (is_complex && Py_Version >= 0x030E0000 && widths[0] != widths[1] &&
        !(divides && real_first))
        return mixed_binary(b, scalar_ops[op], x, y, real_first);
    return is_complex && divides ? complex_quotient(b, x, y) : frit_binary(b, scalar_ops[op], x, y);
}

const frit_value *frit_python_binary(frit_eval *ev, frit_operator op, const frit_value *x,
                                     const frit_value *y)
{
    frit_builder *b = ev->b;
    frit_dtype widths[] = {width_of(ev, x), width_of(ev, y)};
    frit_dtype dtype = FRIT_MAX(widths[0], widths[1]);
    bool divides_ints = op == FRIT_OPERATOR_TRUEDIV && dtype <= FRIT_I64;

    if (divides_ints)
        dtype = FRIT_F64;
    if (op != FRIT_OPERATOR_AND && op != FRIT_OPERATOR_OR && op != FRIT_OPERATOR_XOR)
        dtype = FRIT_MAX(dtype, FRIT_I64);
    frit_node *nodes[] = {widened(ev, x, dtype), NULL};
    if (!nodes[0] || !(nodes[1] = widened(ev, y, dtype)))
        return NULL;

    if (divides_ints) {
        frit_node *divisor = frit_node_of(ev, y);
        if ((divisor && !ensure_divisor(ev, divisor)) || !ensure_exact_quotient(ev, x, y))
            return NULL;
        return python(ev, OP(DIV, nodes[0], nodes[1]));
    }
    if (dtype > FRIT_I64)
        return python(ev, inexact_binary(ev, op, nodes[0], nodes[1], widths));
    if (op == FRIT_OPERATOR_POW)
        return frit_fork(ev, OP(LE, INT(0), nodes[1]), int_power, nodes);
    return python(ev, int_binary(ev, op, nodes[0], nodes[1]));
}

const frit_value *frit_python_modular_power(frit_eval *ev, const frit_value *const operands[3])
{
    frit_builder *b = ev->b;
    frit_node *x[3];
    for (int i = 0; i < 3; i++) {
        if (!frit_is_python_number(operands[i]) || width_of(ev, operands[i]) > FRIT_I64)
            return frit_break(ev, FRIT_BREAK_OPERANDS, "pow", "a modulus without Python ints");
        if (!(x[i] = widened(ev, operands[i], FRIT_I64)))
            return NULL;
    }
    frit_node *modulus = x[2];
    if (!frit_expect(ev, OP(NE, modulus, INT(0)), FRIT_FAILURE_VALUE, "the modulus cannot be 0") ||
        !frit_expect(ev, OP(LE, INT(0), x[1]), FRIT_FAILURE_BAIL, "a modular inverse is needed") ||
        !ensure_small(ev, OP(MUL_OVERFLOWS, modulus, modulus)))
        return NULL;

    frit_node *base = OP(MOD, x[0], modulus), *one = OP(MOD, INT(1), modulus);
    frit_node *loop = frit_begin_for(b, INT(0), INT(63));
    frit_node *product = frit_add_variable(b, loop, one, FRIT_ANY_INT);
    frit_node *square = frit_add_variable(b, loop, base, FRIT_ANY_INT);
    frit_node *bit = frit_cast(b, FRIT_BOOL, OP(AND, OP(SHR, x[1], loop->index), INT(1)));
    product = frit_select(b, bit, OP(MOD, OP(MUL, product, square), modulus), product);
    frit_jump(b, loop, 2, (frit_node *[]){product, OP(MOD, OP(MUL, square, square), modulus)});
    frit_end(b, loop);
    return python(ev, loop->results.items[0]);
}

const frit_value *frit_python_unary(frit_eval *ev, frit_opcode op, const frit_value *value)
{
    frit_builder *b = ev->b;
    frit_node *x = widened(ev, value, FRIT_MAX(width_of(ev, value), FRIT_I64));
    if (!x || op == FRIT_PY_POSITIVE)
        return python(ev, x);
    if (frit_node_in(x, FRIT_FC))
        return op == FRIT_PY_INVERT ? bad_operands(ev, "~") : python(ev, OP(NEG, x));
    return python(ev, op == FRIT_PY_INVERT ? OP(SUB, INT(-1), x) : CHECKED(SUB, INT(0), x));
}

const frit_value *frit_python_abs(frit_eval *ev, const frit_value *value)
{
    frit_builder *b = ev->b;
    frit_node *x = widened(ev, value, FRIT_MAX(width_of(ev, value), FRIT_I64));
    if (!x)
        return NULL;
    if (frit_node_in(x, FRIT_C)) {
        frit_node *length = OP(HYPOT, OP(REAL, x), OP(IMAG, x));
        return ensure_no_overflow(ev, length, OP(ISFINITE, x)) ? python(ev, length) : NULL;
    }
    if (frit_node_in(x, FRIT_F))
        return python(ev, OP(ABS, x));
    frit_node *negated = CHECKED(SUB, INT(0), x);
    return negated ? python(ev, OP(MAX, x, negated)) : NULL;
}

/* Comparisons */

/* What rounding the i64 `n` to a float lost, as a float. It breaks ties in a comparison. */
static frit_node *rounding_error(frit_builder *b, frit_node *n)
{
    if (frit_speculate(b, frit_between(b, -EXACT_LIMIT, n, EXACT_LIMIT)))
        return frit_number(b, FRIT_F64, 0);
    frit_node *low = OP(AND, n, INT(UINT32_MAX));
    frit_node *high = frit_cast(b, FRIT_F64, OP(SUB, n, low));
    return OP(ADD, OP(SUB, high, frit_cast(b, FRIT_F64, n)), frit_cast(b, FRIT_F64, low));
}

/* A real number as the nearest float and the remainder. */
static bool split_number(frit_eval *ev, const frit_value *x, frit_node **nearest, frit_node **rest)
{
    frit_builder *b = ev->b;
    frit_node *node = frit_node_of(ev, x);
    if (node) {
        *nearest = frit_cast(b, FRIT_F64, node);
        *rest = node->type.dtype == FRIT_I64 ? rounding_error(b, node) : LIKE(*nearest, 0);
        return true;
    }
    PyObject *rounded = frit_keep(ev, PyNumber_Float(x->constant));
    if (!rounded)
        return false;
    int above = PyObject_RichCompareBool(x->constant, rounded, Py_GT);
    int below = PyObject_RichCompareBool(x->constant, rounded, Py_LT);
    *nearest = frit_number(b, FRIT_F64, PyFloat_AS_DOUBLE(rounded));
    *rest = LIKE(*nearest, 0.5 * (above - below));
    return true;
}

/* Python compares an int with a float exactly. */
static frit_node *compare_mixed(frit_eval *ev, frit_op op, const frit_value *x, const frit_value *y)
{
    frit_builder *b = ev->b;
    frit_node *near[2], *rest[2];
    if (!split_number(ev, x, &near[0], &rest[0]) || !split_number(ev, y, &near[1], &rest[1]))
        return NULL;
    frit_node *coarse = frit_binary(b, op, near[0], near[1]);
    if (rest[0] == rest[1] && rest[0]->op == FRIT_OP_CONST)
        return coarse;
    return frit_select(b, OP(EQ, near[0], near[1]), frit_binary(b, op, rest[0], rest[1]), coarse);
}

const frit_value *frit_python_compare(frit_eval *ev, int comparison, const frit_value *x,
                                      const frit_value *y)
{
    frit_builder *b = ev->b;
    if (comparison == Py_GT || comparison == Py_GE)
        return frit_python_compare(ev, comparison == Py_GT ? Py_LT : Py_LE, y, x);
    frit_op op = (frit_op[]){[Py_LT] = FRIT_OP_LT, FRIT_OP_LE, FRIT_OP_EQ, FRIT_OP_NE}[comparison];
    frit_node *left = frit_node_of(ev, x), *right = frit_node_of(ev, y);
    frit_dtype dtype = FRIT_MAX(width_of(ev, x), width_of(ev, y));

    if (dtype == FRIT_C128 && (op == FRIT_OP_LT || op == FRIT_OP_LE))
        return bad_operands(ev, "an ordering of complex numbers");
    if (dtype == FRIT_C128 || (dtype != FRIT_F64 && left && right)) {
        if (!(left = widened(ev, x, dtype)) || !(right = widened(ev, y, dtype)))
            return NULL;
        return python(ev, frit_binary(b, op, left, right));
    }
    if (dtype == FRIT_F64)
        return python(ev, compare_mixed(ev, op, x, y));

    /* One is a constant beyond the range of the other. */
    bool less = left ? !frit_is_negative_big_int(y) : frit_is_negative_big_int(x);
    return frit_bool_value(ev, op == FRIT_OP_NE || (op != FRIT_OP_EQ && less));
}

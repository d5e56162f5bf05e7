/* rewrite.c: algebra on scalar ops. A constant operand of a commutative op comes second.
 *
 * Float rules hold for every input, NaN and signed zeros included.
 */
#include "ir/intern.h"
#include "ir/linear.h"

#include <math.h>

static frit_node *integer(frit_builder *b, frit_dtype dtype, int64_t value)
{
    return frit_cast(b, dtype, frit_int(b, value));
}

static bool ordered(frit_builder *b, frit_node *x, int64_t gap, frit_node *y)
{
    if (x->type.dtype == FRIT_I64)
        return frit_prove_order(b, x, gap, y);
    return (x == y && !gap) || (frit_has_range(x) && x->range.high + gap <= y->range.low);
}

static frit_node *compare(frit_builder *b, frit_op op, frit_node *x, frit_node *y)
{
    if (op == FRIT_OP_LT || op == FRIT_OP_LE) {
        if (ordered(b, x, op == FRIT_OP_LT, y))
            return frit_truth(b, true);
        return ordered(b, y, op == FRIT_OP_LE, x) ? frit_truth(b, false) : NULL;
    }
    if (x == y || (ordered(b, x, 0, y) && ordered(b, y, 0, x)))
        return frit_truth(b, op == FRIT_OP_EQ);
    if (ordered(b, x, 1, y) || ordered(b, y, 1, x))
        return frit_truth(b, op == FRIT_OP_NE);

    /* A bool that was widened only to be tested. */
    if (x->op == FRIT_OP_CAST && x->args[0]->type.dtype == FRIT_BOOL && y->op == FRIT_OP_CONST) {
        bool same = frit_is_int(y, 1) == (op == FRIT_OP_EQ);
        if (frit_is_int(y, 0) || frit_is_int(y, 1))
            return same ? x->args[0] : frit_unary(b, FRIT_OP_NOT, x->args[0]);
    }
    return NULL;
}

static frit_node *negate(frit_builder *b, frit_node *x)
{
    if (x->op == FRIT_OP_NOT)
        return x->args[0];
    if (x->op == FRIT_OP_EQ || x->op == FRIT_OP_NE)
        return frit_apply(b, x->op == FRIT_OP_EQ ? FRIT_OP_NE : FRIT_OP_EQ, x->args);
    if ((x->op == FRIT_OP_LT || x->op == FRIT_OP_LE) &&
        frit_dtype_in(x->args[0]->type.dtype, FRIT_BI))
        return frit_binary(b, x->op == FRIT_OP_LT ? FRIT_OP_LE : FRIT_OP_LT, x->args[1],
                           x->args[0]);
    return frit_is_fact(b, x) ? frit_truth(b, false) : NULL;
}

static frit_node *rewrite_bool(frit_builder *b, frit_op op, frit_node *x, frit_node *y)
{
    switch (op) {
    case FRIT_OP_ADD:
    case FRIT_OP_MAX:
        return frit_binary(b, FRIT_OP_OR, x, y);
    case FRIT_OP_MUL:
    case FRIT_OP_MIN:
        return frit_binary(b, FRIT_OP_AND, x, y);
    case FRIT_OP_ABS:
        return x;
    case FRIT_OP_NOT:
        return negate(b, x);
    case FRIT_OP_AND:
    case FRIT_OP_OR:
        if (x == y || frit_is_int(y, op == FRIT_OP_AND))
            return x;
        return y->op == FRIT_OP_CONST ? y : NULL;
    case FRIT_OP_EQ:
    case FRIT_OP_NE:
    case FRIT_OP_XOR:
        if (y->op != FRIT_OP_CONST)
            return NULL;
        return frit_is_int(y, op == FRIT_OP_EQ) ? x : frit_unary(b, FRIT_OP_NOT, x);
    default:
        return NULL;
    }
}

static bool is_power_of_two(const frit_node *x, int *log)
{
    int64_t value;
    if (!frit_as_int(x, &value) || value <= 0 || (value & (value - 1)))
        return false;
    *log = __builtin_ctzll((uint64_t)value);
    return true;
}

/* x / y for an exact sum that is a multiple of y term by term, or null. */
static frit_node *exact_quotient(frit_builder *b, frit_node *x, frit_node *y)
{
    int64_t divisor;
    if (x->type.dtype != FRIT_I64 || y->range.low <= 0 || !frit_is_bounded(x->range))
        return NULL;
    if (x == y)
        return frit_int(b, 1);
    if (!frit_as_int(y, &divisor))
        return NULL;

    frit_linear sum = frit_linear_of(x);
    bool multiple = sum.constant % divisor == 0;
    sum.constant /= divisor;
    for (int i = 0; i < sum.count; i++) {
        multiple &= sum.factors[i] % divisor == 0;
        sum.factors[i] /= divisor;
    }
    return multiple ? frit_linear_node(b, &sum) : NULL;
}

static frit_node *divide(frit_builder *b, frit_op op, frit_node *x, frit_node *y)
{
    frit_dtype dtype = x->type.dtype;
    frit_node *zero = integer(b, dtype, 0), *quotient = exact_quotient(b, x, y);
    int log;

    if (quotient)
        return op == FRIT_OP_MOD ? zero : quotient;
    if (ordered(b, zero, 0, x) && ordered(b, x, 1, y))
        return op == FRIT_OP_MOD ? x : zero;
    if (is_power_of_two(y, &log))
        return op == FRIT_OP_MOD
                   ? frit_binary(b, FRIT_OP_AND, x, integer(b, dtype, (INT64_C(1) << log) - 1))
                   : frit_binary(b, FRIT_OP_SHR, x, integer(b, dtype, log));
    if (op != FRIT_OP_MOD || dtype != FRIT_I64 || y->range.low <= 0 ||
        y->range.high > FRIT_MAX_SIZE)
        return NULL;

    /* A periodic neighbour wraps once at most. */
    if (ordered(b, zero, 0, x) && ordered(b, x, 1, frit_add(b, y, y)))
        return frit_select(b, frit_binary(b, FRIT_OP_LT, x, y), x, frit_sub(b, x, y));
    if (ordered(b, frit_sub(b, zero, y), 0, x) && ordered(b, x, 1, y))
        return frit_select(b, frit_binary(b, FRIT_OP_LT, x, zero), frit_add(b, x, y), x);
    return NULL;
}

/* Doubles divide 32-bit integers exactly, and unlike integers they do so in vectors. */
static frit_node *divide_in_doubles(frit_builder *b, frit_op op, frit_node *x, frit_node *y)
{
    frit_dtype dtype = x->type.dtype;
    if (frit_dtypes[dtype].bytes > 4 || y->op == FRIT_OP_CONST || !b->region || !b->region->owner ||
        b->region->owner->op != FRIT_OP_EACH)
        return NULL;
    frit_node *zero = integer(b, dtype, 0), *dividend = frit_cast(b, FRIT_F64, x);
    frit_node *ratio = frit_binary(b, FRIT_OP_DIV, dividend, frit_cast(b, FRIT_F64, y));
    frit_node *quotient = frit_cast(b, dtype, frit_unary(b, FRIT_OP_FLOOR, ratio));
    frit_node *result = op == FRIT_OP_MOD ? frit_sub(b, x, frit_mul(b, quotient, y)) : quotient;
    return frit_select(b, frit_binary(b, FRIT_OP_EQ, y, zero), zero, result);
}

static frit_node *never_overflows(frit_builder *b, frit_op op, frit_node *x, frit_node *y)
{
    frit_node *args[] = {x, y};
    frit_range range =
        frit_infer_range(&(frit_node){.op = op, .type = x->type, .nargs = 2, .args = args});
    frit_range whole = frit_dtype_range(x->type.dtype);
    bool exact =
        range.low != whole.low || range.high != whole.high || frit_is_int(y, op == FRIT_OP_MUL);
    return exact ? frit_truth(b, false) : NULL;
}

static frit_node *rewrite_integer(frit_builder *b, frit_op op, frit_node *x, frit_node *y)
{
    bool canonical = x->type.dtype == FRIT_I64;
    switch (op) {
    case FRIT_OP_ADD:
    case FRIT_OP_SUB:
        if (canonical)
            return frit_add_scaled(b, x, op == FRIT_OP_ADD ? 1 : -1, y);
        return frit_is_int(y, 0) ? x : NULL;
    case FRIT_OP_MUL:
        return canonical ? frit_product(b, x, y) : frit_is_int(y, 1) ? x : NULL;
    case FRIT_OP_NEG:
        return canonical ? frit_add_scaled(b, frit_int(b, 0), -1, x) : NULL;
    case FRIT_OP_ABS:
        return ordered(b, integer(b, x->type.dtype, 0), 0, x) ? x : NULL;
    case FRIT_OP_FLOORDIV:
    case FRIT_OP_MOD: {
        frit_node *simpler = divide(b, op, x, y);
        return simpler ? simpler : divide_in_doubles(b, op, x, y);
    }
    case FRIT_OP_SHL:
    case FRIT_OP_SHR:
    case FRIT_OP_OR:
    case FRIT_OP_XOR:
        return frit_is_int(y, 0) ? x : NULL;
    case FRIT_OP_AND:
        return frit_is_int(y, 0) ? y : NULL;
    case FRIT_OP_MIN:
    case FRIT_OP_MAX:
        if (ordered(b, x, 0, y))
            return op == FRIT_OP_MIN ? x : y;
        return !ordered(b, y, 0, x) ? NULL : op == FRIT_OP_MIN ? y : x;
    case FRIT_OP_EQ:
    case FRIT_OP_NE:
    case FRIT_OP_LT:
    case FRIT_OP_LE:
        return compare(b, op, x, y);
    case FRIT_OP_ADD_OVERFLOWS:
        return never_overflows(b, FRIT_OP_ADD, x, y);
    case FRIT_OP_SUB_OVERFLOWS:
        return never_overflows(b, FRIT_OP_SUB, x, y);
    case FRIT_OP_MUL_OVERFLOWS:
        return never_overflows(b, FRIT_OP_MUL, x, y);
    default:
        return NULL;
    }
}

static double float_value(const frit_node *x)
{
    if (x->op != FRIT_OP_CONST)
        return NAN;
    return x->type.dtype == FRIT_F32 ? frit_const_value(x).f32 : frit_const_value(x).f64;
}

static frit_node *rewrite_float(frit_builder *b, frit_op op, frit_node *x, frit_node *y)
{
    int exponent;
    switch (op) {
    case FRIT_OP_MUL:
        return float_value(y) == 1 ? x : NULL;
    case FRIT_OP_DIV:
        if (fabs(frexp(float_value(y), &exponent)) != 0.5 || exponent < -100 || exponent > 100)
            return NULL;
        return frit_mul(b, x, frit_number(b, x->type.dtype, 1 / float_value(y)));
    case FRIT_OP_NEG:
        return x->op == FRIT_OP_NEG ? x->args[0] : NULL;
    case FRIT_OP_ABS:
        return x->op == FRIT_OP_NEG || x->op == FRIT_OP_ABS ? frit_unary(b, op, x->args[0]) : NULL;
    default:
        return NULL;
    }
}

/* In real ops, so that it vectorises. A modulus that would overflow is applied in two halves. */
static frit_node *complex_exp(frit_builder *b, frit_node *z)
{
    frit_node *x = frit_unary(b, FRIT_OP_REAL, z), *y = frit_unary(b, FRIT_OP_IMAG, z);
    frit_dtype dtype = x->type.dtype;
    frit_node *zero = frit_number(b, dtype, 0);
    frit_node *large =
        frit_binary(b, FRIT_OP_LT, frit_number(b, dtype, dtype == FRIT_F32 ? 88 : 709), x);
    frit_node *first = frit_unary(
        b, FRIT_OP_EXP, frit_select(b, large, frit_mul(b, x, frit_number(b, dtype, 0.5)), x));
    frit_node *second = frit_select(b, large, first, frit_number(b, dtype, 1));
    frit_node *real = frit_mul(b, frit_mul(b, first, frit_unary(b, FRIT_OP_COS, y)), second);
    frit_node *imag = frit_mul(b, frit_mul(b, first, frit_unary(b, FRIT_OP_SIN, y)), second);

    /* An infinite real part settles the modulus even if there is no angle. */
    frit_node *angleless = frit_unary(b, FRIT_OP_NOT, frit_unary(b, FRIT_OP_ISFINITE, y));
    frit_node *settled = frit_binary(b, FRIT_OP_AND, frit_unary(b, FRIT_OP_ISINF, x), angleless);
    frit_node *vanishes = frit_binary(b, FRIT_OP_AND, settled, frit_binary(b, FRIT_OP_LT, x, zero));
    imag = frit_select(b, vanishes, frit_binary(b, FRIT_OP_COPYSIGN, zero, y), imag);
    imag = frit_select(b, frit_binary(b, FRIT_OP_EQ, y, zero), y, imag);
    return frit_binary(b, FRIT_OP_COMPLEX, frit_select(b, settled, first, real), imag);
}

frit_node *frit_rewrite(frit_builder *b, frit_op op, frit_node *const operands[])
{
    frit_node *x = operands[0], *y = operands[1];
    switch (frit_dtypes[x->type.dtype].family) {
    case FRIT_B:
        return rewrite_bool(b, op, x, y);
    case FRIT_F:
        return rewrite_float(b, op, x, y);
    case FRIT_C:
        if (x->op == FRIT_OP_COMPLEX && (op == FRIT_OP_REAL || op == FRIT_OP_IMAG))
            return x->args[op == FRIT_OP_IMAG];
        return op == FRIT_OP_EXP ? complex_exp(b, x) : NULL;
    default:
        return rewrite_integer(b, op, x, y);
    }
}

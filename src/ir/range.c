/* range.c: interval bounds on integer values.
 *
 * An op that may wrap has its dtype's whole range, so a narrower one also says that it is exact.
 */
#include "ir/intern.h"

__extension__ typedef __int128 wide;

typedef struct {
    wide low, high;
} interval;

static const interval UNBOUNDED = {(wide)INT64_MIN * 2, (wide)INT64_MAX * 2};

static interval of(const frit_node *node)
{
    return frit_has_range(node) ? (interval){node->range.low, node->range.high} : UNBOUNDED;
}

static interval hull(interval a, interval b)
{
    return (interval){FRIT_MIN(a.low, b.low), FRIT_MAX(a.high, b.high)};
}

static interval scaled(interval a, wide factor)
{
    return factor < 0 ? (interval){a.high * factor, a.low * factor}
                      : (interval){a.low * factor, a.high * factor};
}

static interval affine(const frit_node *node)
{
    interval sum = {node->attrs[node->nargs], node->attrs[node->nargs]};
    for (int i = 0; i < node->nargs; i++) {
        interval term = scaled(of(node->args[i]), node->attrs[i]);
        if (term.low < INT64_MIN || term.high > INT64_MAX)
            return UNBOUNDED;
        sum = (interval){sum.low + term.low, sum.high + term.high};
    }
    return sum;
}

static wide floor_divide(wide x, wide divisor)
{
    return x / divisor - (x % divisor < 0);
}

static interval binary(frit_op op, interval x, interval y)
{
    switch (op) {
    case FRIT_OP_ADD:
        return (interval){x.low + y.low, x.high + y.high};
    case FRIT_OP_SUB:
        return (interval){x.low - y.high, x.high - y.low};
    case FRIT_OP_MUL:
        return hull(scaled(x, y.low), scaled(x, y.high));
    case FRIT_OP_MIN:
        return (interval){FRIT_MIN(x.low, y.low), FRIT_MIN(x.high, y.high)};
    case FRIT_OP_MAX:
        return (interval){FRIT_MAX(x.low, y.low), FRIT_MAX(x.high, y.high)};
    case FRIT_OP_FLOORDIV:
        if (y.low <= 0)
            return y.low == 0 ? hull(x, (interval){0, 0}) : UNBOUNDED;
        return (interval){floor_divide(x.low, x.low < 0 ? y.low : y.high),
                          floor_divide(x.high, x.high < 0 ? y.high : y.low)};
    case FRIT_OP_MOD:
        return (interval){FRIT_MIN(y.low + 1, 0), FRIT_MAX(y.high - 1, 0)};
    case FRIT_OP_AND:
        if (x.low < 0 && y.low < 0)
            return UNBOUNDED;
        return (interval){0, x.low < 0 ? y.high : y.low < 0 ? x.high : FRIT_MIN(x.high, y.high)};
    case FRIT_OP_SHR:
        if (y.low != y.high || y.low < 0 || y.low > 63)
            return hull(x, (interval){0, 0});
        return (interval){x.low >> y.low, x.high >> y.low};
    default:
        return UNBOUNDED;
    }
}

static interval exact_interval(const frit_node *node)
{
    int64_t value;
    switch (node->op) {
    case FRIT_OP_CONST:
        return frit_as_int(node, &value) ? (interval){value, value} : UNBOUNDED;
    case FRIT_OP_AFFINE:
        return affine(node);
    case FRIT_OP_CAST:
        return of(node->args[0]);
    case FRIT_OP_SELECT:
        return hull(of(node->args[1]), of(node->args[2]));
    case FRIT_OP_ABS: {
        interval x = of(node->args[0]);
        return (interval){0, FRIT_MAX(-x.low, x.high)};
    }
    default:
        if (node->nargs != 2 || node->type.dtype == FRIT_BOOL)
            return UNBOUNDED;
        return binary(node->op, of(node->args[0]), of(node->args[1]));
    }
}

frit_range frit_infer_range(const frit_node *value)
{
    frit_range whole = frit_dtype_range(value->type.dtype);
    if (!frit_has_range(value))
        return whole;
    interval exact = exact_interval(value);
    if (exact.low < whole.low || exact.high > whole.high)
        return whole;
    return (frit_range){(int64_t)exact.low, (int64_t)exact.high};
}

bool frit_has_range(const frit_node *value)
{
    return value->type.kind == FRIT_KIND_SCALAR && frit_dtype_in(value->type.dtype, FRIT_BI) &&
           value->type.dtype != FRIT_U64;
}

void frit_narrow(frit_node *value, frit_range range)
{
    frit_range both = {FRIT_MAX(value->range.low, range.low),
                       FRIT_MIN(value->range.high, range.high)};
    if (frit_has_range(value) && both.low <= both.high)
        value->range = both;
}

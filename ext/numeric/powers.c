#include "numeric/powers.h"

#include <math.h>

/* Up to PLAIN_LIMIT, the roundings of a plain product add up to at most 4 ULP. */
enum { PLAIN_LIMIT = 5, EXPONENT_LIMIT = 32 };

static frit_node *product_power(frit_builder *b, frit_node *x, int n)
{
    if (n <= 1)
        return n ? x : LIKE(x, 1);
    frit_node *root = product_power(b, x, n / 2);
    frit_node *square = OP(MUL, root, root);
    return n % 2 ? OP(MUL, square, x) : square;
}

/* A float, and the error that rounding has left in it. */
typedef struct {
    frit_node *value, *error;
} compensated;

static compensated compensated_product(frit_builder *b, compensated x, compensated y)
{
    frit_node *value = OP(MUL, x.value, y.value);
    frit_node *error = OP(FMA, x.value, y.value, OP(NEG, value));
    if (y.error)
        error = OP(FMA, x.value, y.error, error);
    if (x.error)
        error = OP(FMA, x.error, y.value, error);
    return (compensated){value, error};
}

static compensated compensated_power(frit_builder *b, compensated x, int n)
{
    if (n == 1)
        return x;
    compensated root = compensated_power(b, x, n / 2);
    compensated square = compensated_product(b, root, root);
    return n % 2 ? compensated_product(b, square, x) : square;
}

static frit_node *float_power(frit_builder *b, frit_node *x, int n)
{
    if (n == -1)
        return OP(DIV, LIKE(x, 1), x);
    if (n >= 0 && n <= PLAIN_LIMIT)
        return product_power(b, x, n);
    if (x->type.dtype == FRIT_F32) {
        frit_node *wide = product_power(b, frit_cast(b, FRIT_F64, x), n < 0 ? -n : n);
        return frit_cast(b, FRIT_F32, n < 0 ? OP(DIV, LIKE(wide, 1), wide) : wide);
    }

    /* The reciprocal comes first, since the positive power may overflow where this does not. */
    compensated base = {x, NULL};
    if (n < 0) {
        base.value = OP(DIV, LIKE(x, 1), x);
        base.error = OP(MUL, OP(FMA, OP(NEG, base.value), x, LIKE(x, 1)), base.value);
    }
    compensated power = compensated_power(b, base, n < 0 ? -n : n);
    frit_node *corrects = OP(AND, OP(ISFINITE, power.error), OP(NE, power.error, LIKE(x, 0)));
    return frit_select(b, corrects, OP(ADD, power.value, power.error), power.value);
}

/* x ** (n + 0.5), for n from -2 to 2. */
static frit_node *half_power(frit_builder *b, frit_node *x, int n)
{
    /* Unlike `sqrt`, `pow` ignores the signs of zero and of infinity. */
    frit_node *signless = OP(OR, OP(EQ, x, LIKE(x, 0)), OP(ISINF, x));
    x = frit_select(b, signless, OP(ABS, x), x);
    frit_node *root = OP(SQRT, x);
    if (n < 0)
        return OP(DIV, float_power(b, x, n + 1), root);
    return n ? OP(MUL, product_power(b, x, n), root) : root;
}

/* NaN unless the node is a real constant. */
static double constant_exponent(frit_builder *b, frit_node *y)
{
    frit_node *wide = frit_cast(b, FRIT_C128, y);
    if (wide->op != FRIT_OP_CONST || frit_const_value(wide).c128.im != 0)
        return NAN;
    return frit_const_value(wide).c128.re;
}

frit_node *frit_power(frit_builder *b, frit_node *x, frit_node *y)
{
    double exponent = constant_exponent(b, y);
    int n = fabs(exponent) <= EXPONENT_LIMIT ? (int)floor(exponent) : 0;

    if (frit_node_in(x, FRIT_F) && exponent == n)
        return float_power(b, x, n);
    if (frit_node_in(x, FRIT_F) && exponent == n + 0.5 && n >= -2 && n <= 2)
        return half_power(b, x, n);
    if (exponent == n && (frit_node_in(x, FRIT_C) ? n == 2 : n >= 0))
        return product_power(b, x, n);
    return OP(POW, x, y);
}

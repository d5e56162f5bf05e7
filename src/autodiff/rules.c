/* rules.c: the derivative of each scalar op. An op without a rule fails the build. */
#include "autodiff/reverser.h"

#include <math.h>

/* A value's use of its operand `k`. */
typedef struct {
    frit_reverser *r;
    frit_builder *b;
    frit_node *value;
    int k;
    frit_node *adjoint;
} use;

/* The adjoint, the operands, this operand and the other one, and the result. */
#define G (u->adjoint)
#define A frit_recall_value(u->r, u->value->args[0])
#define B frit_recall_value(u->r, u->value->args[1])
#define THIS frit_recall_value(u->r, u->value->args[u->k])
#define OTHER frit_recall_value(u->r, u->value->args[!u->k])
#define Z frit_recall_value(u->r, u->value)

#define N(number) frit_number(u->b, G->type.dtype, number)
#define OP(op, ...) frit_apply(u->b, FRIT_OP_##op, (frit_node *[3]){__VA_ARGS__})
#define IF(condition, yes, no) frit_select(u->b, condition, yes, no)
#define SQUARE(x) OP(MUL, x, x)
#define TIMES(slope) guarded(u->r, G, FRIT_OP_MUL, slope)
#define OVER(run) guarded(u->r, G, FRIT_OP_DIV, run)

/* An unused value may have no slope, as `sqrt(x)` has none where `where(x > 0, ...)` drops it. */
static frit_node *guarded(frit_reverser *r, frit_node *adjoint, frit_op op, frit_node *slope)
{
    frit_builder *b = &r->copier.b;
    frit_node *zero = frit_number(b, adjoint->type.dtype, 0);
    frit_node *scaled = frit_binary(b, op, adjoint, slope);
    if (slope->op == FRIT_OP_CONST)
        return scaled;
    frit_node *unused = frit_binary(b, FRIT_OP_EQ, adjoint, zero);
    /* A zero adjoint still has a derivative, which the plain choice would lose. */
    if (r->trace->nested)
        unused = frit_binary(b, FRIT_OP_AND, unused, frit_unary(b, FRIT_OP_ISNAN, scaled));
    return frit_select(b, unused, zero, scaled);
}

frit_node *frit_scale(frit_reverser *r, frit_node *adjoint, frit_node *slope)
{
    return guarded(r, adjoint, FRIT_OP_MUL, slope);
}

/* Products are most of the work, so they are guarded only where something is left unused. */
static frit_node *product(const use *u)
{
    return u->r->trace->masks ? TIMES(OTHER) : OP(MUL, G, OTHER);
}

/* A tie is shared equally. */
static frit_node *extreme(const use *u, bool greatest, bool skips_nan)
{
    frit_node *loses = greatest ? OP(LT, THIS, OTHER) : OP(LT, OTHER, THIS);
    if (skips_nan)
        loses = OP(OR, loses, OP(ISNAN, THIS));
    frit_node *share = IF(OP(EQ, A, B), OP(MUL, G, N(0.5)), G);
    return IF(loses, N(0), share);
}

static frit_node *remainder_(const use *u)
{
    return u->k ? TIMES(OP(RINT, OP(DIV, OP(SUB, Z, A), B))) : G;
}

static frit_node *power(const use *u)
{
    if (u->k)
        return TIMES(IF(OP(EQ, Z, N(0)), N(0), OP(MUL, Z, OP(LOG, A))));
    return TIMES(IF(OP(EQ, B, N(0)), N(0), OP(MUL, B, OP(POW, A, OP(SUB, B, N(1))))));
}

/* Reflects to x >= 1/2, steps up by the recurrence, and sums the series in Bernoulli numbers. */
static frit_node *trigamma(const use *u)
{
    static const double bernoulli[] = {1. / 6, -1. / 30, 1. / 42, -1. / 30, 5. / 66, -691. / 2730};
    enum { STEPS = 12 };
    frit_node *reflected = OP(LT, A, N(0.5));
    frit_node *x = IF(reflected, OP(SUB, N(1), A), A), *sum = N(0), *series = N(0);
    for (int k = 0; k < STEPS; k++, x = OP(ADD, x, N(1)))
        sum = OP(ADD, sum, OP(DIV, N(1), SQUARE(x)));

    frit_node *w = OP(DIV, N(1), x);
    for (size_t k = FRIT_COUNT(bernoulli); k--;)
        series = OP(MUL, OP(ADD, series, N(bernoulli[k])), SQUARE(w));
    sum = OP(FMA, w, OP(ADD, OP(FMA, w, N(0.5), series), N(1)), sum);

    frit_node *pole = OP(DIV, N(M_PI), OP(SIN, OP(MUL, N(M_PI), OP(SUB, A, OP(RINT, A)))));
    return IF(reflected, OP(SUB, SQUARE(pole), sum), sum);
}

#define ONE_LESS_SQUARE OP(MUL, OP(SUB, N(1), A), OP(ADD, N(1), A))
#define BELL OP(EXP, OP(NEG, SQUARE(A)))

/* Steps have no slope. Nor does an adjoint ever reach an op on, or to, other types than floats. */
#define FLAT NULL

/* clang-format off */
#define RULE_ADD           G
#define RULE_SUB           u->k ? OP(NEG, G) : G
#define RULE_MUL           product(u)
#define RULE_DIV           u->k ? TIMES(OP(NEG, OP(DIV, Z, B))) : OVER(B)
#define RULE_FLOORDIV      FLAT
#define RULE_MOD           remainder_(u)
#define RULE_FMOD          remainder_(u)
#define RULE_POW           power(u)
#define RULE_FMA           u->k == 2 ? G : product(u)
#define RULE_NEG           OP(NEG, G)
#define RULE_ABS           TIMES(OP(SIGN, A))
#define RULE_SIGN          FLAT
#define RULE_MIN           extreme(u, false, false)
#define RULE_MAX           extreme(u, true, false)
#define RULE_FMIN          extreme(u, false, true)
#define RULE_FMAX          extreme(u, true, true)
#define RULE_AND           FLAT
#define RULE_OR            FLAT
#define RULE_XOR           FLAT
#define RULE_NOT           FLAT
#define RULE_SHL           FLAT
#define RULE_SHR           FLAT
#define RULE_EQ            FLAT
#define RULE_NE            FLAT
#define RULE_LT            FLAT
#define RULE_LE            FLAT
#define RULE_ISNAN         FLAT
#define RULE_ISINF         FLAT
#define RULE_ISFINITE      FLAT
#define RULE_SIGNBIT       FLAT
#define RULE_COPYSIGN      u->k ? FLAT : TIMES(OP(MUL, OP(SIGN, A), OP(SIGN, Z)))
#define RULE_FLOOR         FLAT
#define RULE_CEIL          FLAT
#define RULE_TRUNC         FLAT
#define RULE_RINT          FLAT
#define RULE_SQRT          OVER(OP(ADD, Z, Z))
#define RULE_CBRT          OVER(OP(MUL, N(3), SQUARE(Z)))
#define RULE_HYPOT         TIMES(OP(DIV, THIS, Z))
#define RULE_EXP           TIMES(Z)
#define RULE_EXP2          TIMES(OP(MUL, Z, N(M_LN2)))
#define RULE_EXPM1         TIMES(OP(EXP, A))
#define RULE_LOG           OVER(A)
#define RULE_LOG2          OVER(OP(MUL, A, N(M_LN2)))
#define RULE_LOG10         OVER(OP(MUL, A, N(M_LN10)))
#define RULE_LOG1P         OVER(OP(ADD, A, N(1)))
#define RULE_LOGADDEXP     OVER(OP(ADD, N(1), OP(EXP, OP(SUB, OTHER, THIS))))
#define RULE_SIN           TIMES(OP(COS, A))
#define RULE_COS           TIMES(OP(NEG, OP(SIN, A)))
#define RULE_TAN           TIMES(OP(FMA, Z, Z, N(1)))
#define RULE_ASIN          OVER(OP(SQRT, ONE_LESS_SQUARE))
#define RULE_ACOS          OVER(OP(NEG, OP(SQRT, ONE_LESS_SQUARE)))
#define RULE_ATAN          OVER(OP(FMA, A, A, N(1)))
#define RULE_ATAN2         TIMES(OP(DIV, u->k ? OP(NEG, A) : B, OP(FMA, A, A, SQUARE(B))))
#define RULE_SINH          TIMES(OP(COSH, A))
#define RULE_COSH          TIMES(OP(SINH, A))
#define RULE_TANH          TIMES(OP(FMA, OP(NEG, Z), Z, N(1)))
#define RULE_ASINH         OVER(OP(HYPOT, A, N(1)))
#define RULE_ACOSH         OVER(OP(SQRT, OP(NEG, ONE_LESS_SQUARE)))
#define RULE_ATANH         OVER(ONE_LESS_SQUARE)
#define RULE_ERF           TIMES(OP(MUL, BELL, N(M_2_SQRTPI)))
#define RULE_ERFC          TIMES(OP(MUL, BELL, N(-M_2_SQRTPI)))
#define RULE_GAMMA         TIMES(OP(MUL, Z, OP(DIGAMMA, A)))
#define RULE_LGAMMA        TIMES(OP(DIGAMMA, A))
#define RULE_DIGAMMA       TIMES(trigamma(u))
#define RULE_COMPLEX       FLAT
#define RULE_REAL          FLAT
#define RULE_IMAG          FLAT
#define RULE_ADD_OVERFLOWS FLAT
#define RULE_SUB_OVERFLOWS FLAT
#define RULE_MUL_OVERFLOWS FLAT
#define RULE_POW_OVERFLOWS FLAT
#define RULE_SHL_OVERFLOWS FLAT
/* clang-format on */

#define X(id, name, ...)                        \
    static frit_node *rule_##name(const use *u) \
    {                                           \
        (void)u;                                \
        return RULE_##id;                       \
    }
FRIT_SCALAR_OPS(X)
#undef X

static frit_node *(*const RULES[])(const use *u) = {
#define X(id, name, ...) [FRIT_OP_##id] = rule_##name,
    FRIT_SCALAR_OPS(X)
#undef X
};

frit_node *frit_chain(frit_reverser *r, frit_node *value, int k, frit_node *adjoint)
{
    const use *u = &(use){r, &r->copier.b, value, k, adjoint};
    if (value->op == FRIT_OP_CAST)
        return frit_cast(u->b, value->args[0]->type.dtype, G);
    if (value->op == FRIT_OP_SELECT)
        return k == 1 ? IF(A, G, N(0)) : IF(A, N(0), G);
    return RULES[value->op](u);
}

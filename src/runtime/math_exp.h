/* math_exp.h: the strip ops that are built on the exponential. See math_strips.h. */

FRIT_INLINE REAL FN(usual_exp2)(REAL x)
{
    REAL rounded = x + EXP_ROUNDER;
    REAL power = FN(exp_near_zero)((x - (rounded - EXP_ROUNDER)) * LN2);
    return FN(saturate)(FN(scale)(power, FN(to_bits)(rounded)), x);
}

FRIT_INLINE REAL FN(usual_expm1)(REAL x)
{
    return FN(copysign)(FN(choose)(x < -64, 1, FN(expm1_in_range)(x)), x);
}

FRIT_INLINE REAL FN(usual_sinh)(REAL x)
{
    REAL e = FN(expm1_in_range)(FN(abs)(x));
    return FN(copysign)((REAL)0.5, x) * (e + e / (e + 1));
}

FRIT_INLINE REAL FN(usual_cosh)(REAL x)
{
    REAL e = FN(exp_unsaturated)(FN(abs)(x));
    return FMA(e, (REAL)0.5, (REAL)0.5 / e);
}

FRIT_INLINE REAL FN(usual_erf)(REAL x)
{
    REAL a = FN(abs)(x);
    REAL negated = FN(expm1_in_range)(-FMA(a, FN(erf_polynomial)(a), a));
    return FN(copysign)(FN(choose)(a > PICK(3.92f, 5.93), 1, negated), x);
}

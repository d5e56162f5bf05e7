/* math_log.h: the strip ops that are built on the logarithm. See math_strips.h. */

FRIT_INLINE REAL FN(usual_log2)(REAL x)
{
    FN(log_parts) parts = FN(split_log)(x);
    return FMA(FN(log1p_near_zero)(parts.fraction), LOG2_E, parts.exponent);
}

/* The constant's second part makes powers of ten exact. Both parts are positive, so that an
 * infinite exponent stays so. */
FRIT_INLINE REAL FN(usual_log10)(REAL x)
{
    const REAL log10_2 = PICK(0x1.344134p-2f, 0x1.34413509f79fep-2);
    const REAL log10_2_low = PICK(0x1.09f79fp-26f, 0x1.e623e2566b02ep-55);
    FN(log_parts) parts = FN(split_log)(x);
    REAL rest = FMA(FN(log1p_near_zero)(parts.fraction), LOG10_E, parts.exponent * log10_2_low);
    return FMA(parts.exponent, log10_2, rest);
}

/* The fraction comes from x itself, because 1 + x has lost its low bits. */
FRIT_INLINE REAL FN(log1p_in_range)(REAL x)
{
    BITS bits = FN(round_exponent)(1 + x);
    REAL shrink = FN(from_bits)(2 * FN(to_bits)(1) - (bits & ~FRACTION_MASK));
    return FN(log_of_parts)((FN(log_parts)){FN(exponent_of)(bits), FMA(x, shrink, shrink - 1)});
}

FRIT_INLINE REAL FN(usual_log1p)(REAL x)
{
    return FN(copysign)(FN(log1p_in_range)(x), x);
}

/* Just below zero the two terms cancel, and only the same roundings stay close to NumPy's result.
 */
FRIT_INLINE frit_bool FN(is_usual_logaddexp)(REAL x, REAL y)
{
    REAL larger = FN(greater)(x, y);
    return !((larger > (REAL)-1.4) & (larger < 0));
}

FRIT_INLINE FN(pair) FN(begin_logaddexp)(REAL x, REAL y)
{
    return (FN(pair)){FN(exp)(-FN(choose)(x == y, 0, FN(abs)(x - y))), 0};
}

FRIT_INLINE REAL FN(end_logaddexp)(REAL x, REAL y, FN(pair) ratio)
{
    return FN(greater)(x, y) + FN(log1p_in_range)(ratio.high);
}

FRIT_INLINE REAL FN(usual_asinh)(REAL x)
{
    REAL a = FN(abs)(x);
    return FN(copysign)(FN(log1p_in_range)(FMA(a, a / (1 + FN(sqrt)(FMA(a, a, 1))), a)), x);
}

FRIT_INLINE REAL FN(usual_acosh)(REAL x)
{
    REAL t = x - 1;
    return FN(log1p_in_range)(t + FN(sqrt)(FMA(t, t, t + t)));
}

FRIT_INLINE REAL FN(usual_atanh)(REAL x)
{
    REAL a = FN(abs)(x);
    return FN(copysign)((REAL)0.5, x) * FN(log1p_in_range)(2 * FMA(a, a / (1 - a), a));
}

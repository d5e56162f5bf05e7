/* math_inline.h: exp, log and tanh, without branches or tables, so that they vectorise inside any
 * loop. See precision.h.
 *
 * They rest on fused multiply-add. A target without it gets libm's.
 */
#include "math_polynomials.h"

#if FRIT_HAS_FMA

/* x = n log(2) + rest. The low bits of `biased` hold n plus twice the exponent's bias. */
typedef struct {
    BITS biased;
    REAL rest;
} FN(exp_parts);

FRIT_INLINE FN(exp_parts) FN(split_exp)(REAL x)
{
    REAL rounded = FMA(x, LOG2_E, EXP_ROUNDER);
    REAL n = rounded - EXP_ROUNDER;
    return (FN(exp_parts)){FN(to_bits)(rounded), FMA(n, -LN2_LOW, FMA(n, -LN2, x))};
}

/* 2^n, if that is a normal number. */
FRIT_INLINE REAL FN(power_of_two)(BITS biased)
{
    return FN(from_bits)((biased - EXPONENT_BIAS) << FRACTION_BITS);
}

/* x 2^n in two steps, so that it overflows and underflows as the exact product would. */
FRIT_INLINE REAL FN(scale)(REAL x, BITS biased)
{
    BITS half = biased >> 1 << FRACTION_BITS;
    return x * FN(from_bits)(half) * FN(from_bits)((biased << FRACTION_BITS) - half);
}

/* `result`, unless the exponent is so far from zero that `scale` went wrong. */
FRIT_INLINE REAL FN(saturate)(REAL result, REAL exponent)
{
    REAL limit = FN(choose)(exponent > 0, INF, 0);
    return FN(choose)(FN(abs)(exponent) > PICK(170, 1400), limit, result);
}

FRIT_INLINE REAL FN(expm1_near_zero)(REAL x)
{
    return FMA(x * x, FN(exp_polynomial)(x), x);
}

FRIT_INLINE REAL FN(exp_near_zero)(REAL x)
{
    return FMA(x, FMA(x, FN(exp_polynomial)(x), 1), 1);
}

FRIT_INLINE REAL FN(exp_unsaturated)(REAL x)
{
    FN(exp_parts) parts = FN(split_exp)(x);
    return FN(scale)(FN(exp_near_zero)(parts.rest), parts.biased);
}

FRIT_INLINE REAL FN(exp)(REAL x)
{
    return FN(saturate)(FN(exp_unsaturated)(x), x);
}

/* For |x| < LARGEST_EXP. */
FRIT_INLINE REAL FN(expm1_in_range)(REAL x)
{
    FN(exp_parts) parts = FN(split_exp)(x);
    REAL power = FN(power_of_two)(parts.biased);
    return FMA(power, FN(expm1_near_zero)(parts.rest), power - 1);
}

FRIT_INLINE REAL FN(tanh)(REAL x)
{
    REAL a = FN(abs)(x);
    REAL e = FN(expm1_in_range)(a + a);
    return FN(copysign)(FN(choose)(a > 20, 1, e / (e + 2)), x);
}

/* x = 2^exponent (1 + fraction), where 1 + fraction is within a factor of sqrt(2) of one. */
typedef struct {
    REAL exponent, fraction;
} FN(log_parts);

/* For a positive, normal x: its bits, with the exponent rounded to the nearest. */
FRIT_INLINE BITS FN(round_exponent)(REAL x)
{
    return FN(to_bits)(x) + (FN(to_bits)(1) - FN(to_bits)(SQRT_HALF));
}

FRIT_INLINE REAL FN(exponent_of)(BITS bits)
{
    return FN(from_bits)(bits >> FRACTION_BITS | FN(to_bits)(ROUNDER)) - (ROUNDER + EXPONENT_BIAS);
}

FRIT_INLINE FN(log_parts) FN(split_normal)(REAL x)
{
    BITS bits = FN(round_exponent)(x);
    REAL significand = FN(from_bits)((bits & FRACTION_MASK) + FN(to_bits)(SQRT_HALF));
    return (FN(log_parts)){FN(exponent_of)(bits), significand - 1};
}

/* For any x. Where the logarithm is not finite, the exponent is that logarithm. */
FRIT_INLINE FN(log_parts) FN(split_log)(REAL x)
{
    frit_bool is_tiny = x < SMALLEST_NORMAL;
    FN(log_parts) parts = FN(split_normal)(FN(choose)(is_tiny, x * (REAL)0x1p60, x));

    REAL if_tiny = FN(choose)(x > 0, -60, FN(choose)(x == 0, -INF, NOT_A_NUMBER));
    REAL otherwise = FN(choose)(x < INF, 0, x);
    parts.exponent += FN(choose)(is_tiny, if_tiny, otherwise);
    return parts;
}

/* log(1 + f) = 2 atanh(s), where s = f / (2 + f). Writing 2 s as f - s f keeps the rounding of s
 * out of the leading term. */
FRIT_INLINE REAL FN(log1p_near_zero)(REAL f)
{
    REAL s = f / (2 + f), z = s * s;
    return FMA(s, FMA(z, FN(log_polynomial)(z), -f), f);
}

FRIT_INLINE REAL FN(log_of_parts)(FN(log_parts) parts)
{
    return FMA(parts.exponent, LN2, FN(log1p_near_zero)(parts.fraction));
}

FRIT_INLINE REAL FN(log)(REAL x)
{
    return FN(log_of_parts)(FN(split_log)(x));
}

#else

/* clang-format off */
FRIT_INLINE REAL FN(exp)(REAL x)  { return LIBM(exp)(x); }
FRIT_INLINE REAL FN(log)(REAL x)  { return LIBM(log)(x); }
FRIT_INLINE REAL FN(tanh)(REAL x) { return LIBM(tanh)(x); }
/* clang-format on */

#endif

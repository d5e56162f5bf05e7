/* math_power.h: powers, roots, remainders and the rest that need exact products. See math_strips.h.
 */

/* a + b, exactly. Unless a is zero, b must not be larger. */
FRIT_INLINE FN(pair) FN(exact_sum)(REAL a, REAL b)
{
    REAL sum = a + b;
    return (FN(pair)){sum, (a - sum) + b};
}

FRIT_INLINE FN(pair) FN(exact_product)(REAL a, REAL b)
{
    REAL product = a * b;
    return (FN(pair)){product, FMA(a, b, -product)};
}

/* log(x) to about six extra bits, for a positive, normal x. The series is that of the plain
 * logarithm, with the rounding errors of its first terms carried along. */
FRIT_INLINE FN(pair) FN(precise_log)(REAL x)
{
    FN(log_parts) parts = FN(split_normal)(x);
    REAL f = parts.fraction, inverse = 1 / (2 + f);
    REAL s = f * inverse, z = s * s;
    REAL s_low = FMA(-s, f, FMA(s, -2, f)) * inverse;
    REAL tail = s * z * FMA(z, FN(pow_polynomial)(z), (REAL)2 / 3);

    FN(pair) whole = FN(exact_product)(parts.exponent, LN2);
    FN(pair) first = FN(exact_sum)(whole.high, s + s);
    FN(pair) second = FN(exact_sum)(first.high, tail);
    REAL low = FMA(s_low, FMA(z, 2, 2), FMA(parts.exponent, LN2_LOW, whole.low));
    return (FN(pair)){second.high, (low + first.low) + second.low};
}

/* Off by less than half an ULP before its last rounding, so a result that is representable is
 * exact. */
FRIT_INLINE REAL FN(precise_exp)(FN(pair) x)
{
    REAL rounded = FMA(x.high, LOG2_E, EXP_ROUNDER);
    REAL n = rounded - EXP_ROUNDER;
    REAL rest = FMA(n, -LN2, x.high), rest_low = FMA(n, -LN2_LOW, x.low);

    FN(pair) linear = FN(exact_sum)(1, rest);
    REAL tail = FMA(rest * rest, FN(exp_polynomial)(rest), linear.low);
    REAL power = linear.high + FMA(rest_low, linear.high + tail, tail);
    return FN(saturate)(FN(scale)(power, FN(to_bits)(rounded)), x.high);
}

/* A larger exponent would magnify the error of the logarithm too much. */
FRIT_INLINE frit_bool FN(is_usual_pow)(REAL x, REAL y)
{
    REAL a = FN(abs)(x), b = FN(abs)(y);
    frit_bool is_normal = (a >= SMALLEST_NORMAL) & (a < INF);
    frit_bool is_real = (x >= 0) | (y == (y + ROUNDER) - ROUNDER);
    return (b <= 64) & is_real & (is_normal | ((x == 0) & (y > 0)));
}

FRIT_INLINE FN(pair) FN(begin_pow)(REAL x, REAL y)
{
    FN(pair) log = FN(precise_log)(FN(abs)(x));
    FN(pair) product = FN(exact_product)(y, log.high);
    return (FN(pair)){product.high, FMA(y, log.low, product.low)};
}

FRIT_INLINE REAL FN(end_pow)(REAL x, REAL y, FN(pair) exponent)
{
    REAL power = FN(choose)(x == 0, 0, FN(precise_exp)(exponent));
    REAL rounded = y + ROUNDER;
    REAL sign_if_whole = FN(from_bits)(FN(to_bits)(x) & FN(to_bits)(rounded) << SIGN_SHIFT);
    return FN(flip_sign)(power, FN(choose)(y == rounded - ROUNDER, sign_if_whole, 0));
}

/* One step of Newton's method on an exact residual makes the roots of cubes exact. */
FRIT_INLINE REAL FN(usual_cbrt)(REAL x)
{
    REAL a = FN(abs)(x);
    REAL root = FN(exp_unsaturated)(FN(log_of_parts)(FN(split_normal)(a)) * ((REAL)1 / 3));
    FN(pair) square = FN(exact_product)(root, root);
    REAL excess = FMA(square.low, root, FMA(square.high, root, -a));
    return FN(copysign)(root - excess / (3 * square.high), x);
}

/* The exponential would magnify any rounding of x^2, so that is kept exact. Each of the two
 * quotients is refined once with its residual. */
FRIT_INLINE REAL FN(usual_erfc)(REAL x)
{
    const REAL centre = PICK(2, 4);
    REAL a = FN(abs)(x), inverse = 1 / (a + centre);
    REAL q = (a - centre) * inverse;
    q = FMA(FMA(-q, a, FMA(q + 1, -centre, a)), inverse, q);

    REAL p = FN(erfc_polynomial)(q), shrink = 1 / FMA(a, 2, 1);
    REAL scaled = FMA(p, shrink, shrink);
    scaled = FMA((p - scaled) + FMA(scaled, -2 * a, 1), shrink, scaled);

    REAL tail = scaled * FN(precise_exp)(FN(exact_product)(a, -a));
    return FN(choose)(x < 0, 2 - tail, tail);
}

/* Whether x is so far from both ends of the range that its products keep their low bits. */
FRIT_INLINE frit_bool FN(is_moderate)(REAL x)
{
    REAL a = FN(abs)(x);
    return (a > PICK(0x1p-100f, 0x1p-960)) & (a < PICK(0x1p126f, 0x1p1022));
}

FRIT_INLINE REAL FN(sum_of_squares)(REAL x, REAL y)
{
    REAL a = FN(abs)(x), b = FN(abs)(y);
    REAL larger = FN(greater)(a, b), smaller = FN(lesser)(b, a);
    return FMA(larger, larger, smaller * smaller);
}

FRIT_INLINE frit_bool FN(is_usual_hypot)(REAL x, REAL y)
{
    return FN(is_moderate)(FN(sum_of_squares)(x, y)) | ((x == 0) & (y == 0));
}

FRIT_INLINE REAL FN(usual_hypot)(REAL x, REAL y)
{
    return FN(sqrt)(FN(sum_of_squares)(x, y));
}

FRIT_INLINE frit_bool FN(is_usual_division)(REAL x, REAL y)
{
    REAL quotient = FN(abs)(x) / FN(abs)(y), b = FN(abs)(y);
    return (quotient < ROUNDER) & (b < INF);
}

/* The rounded quotient is right or one too large, and either way its remainder is exact. */
FRIT_INLINE REAL FN(usual_fmod)(REAL x, REAL y)
{
    REAL a = FN(abs)(x), b = FN(abs)(y);
    REAL remainder = FMA(-FN(trunc)(a / b), b, a);
    return FN(copysign)(remainder + FN(choose)(remainder < 0, b, 0), x);
}

FRIT_INLINE REAL FN(usual_mod)(REAL x, REAL y)
{
    return FN(mod_from_remainder)(FN(usual_fmod)(x, y), y);
}

FRIT_INLINE REAL FN(usual_floordiv)(REAL x, REAL y)
{
    return FN(floordiv_from_remainder)(FN(usual_fmod)(x, y), x, y);
}

/* math_trig.h: the circular functions and their inverses. See math_strips.h. */

/* Of an angle less `quarters` quarter turns, so within an eighth of a turn of zero. Only the two
 * low bits of `quarters` count. */
typedef struct {
    BITS quarters;
    REAL sin, cos;
} FN(turn);

/* For an angle below LARGEST_ANGLE, up to which three parts of pi / 2 are enough. */
FRIT_INLINE FN(turn) FN(split_angle)(REAL angle)
{
    const REAL half_pi_lowest = PICK(-0x1.ee59dap-50f, -0x1.f1976b7ed8fbcp-110);
    REAL rounded = FMA(angle, 1 / HALF_PI, ROUNDER);
    REAL n = rounded - ROUNDER;
    REAL r = FMA(n, -half_pi_lowest, FMA(n, -HALF_PI_LOW, FMA(n, -HALF_PI, angle)));
    REAL z = r * r;
    return (FN(turn)){
        .quarters = FN(to_bits)(rounded),
        .sin = FMA(r * z, FN(sin_polynomial)(z), r),
        .cos = FMA(z, FMA(z, FN(cos_polynomial)(z), (REAL)-0.5), 1),
    };
}

FRIT_INLINE frit_bool FN(is_odd)(BITS n)
{
    return (SIGNED_BITS)(n << SIGN_SHIFT) < 0;
}

FRIT_INLINE REAL FN(sin_of_turn)(FN(turn) turn)
{
    REAL value = FN(choose)(FN(is_odd)(turn.quarters), turn.cos, turn.sin);
    return FN(flip_sign)(value, FN(from_bits)(turn.quarters << (SIGN_SHIFT - 1)));
}

FRIT_INLINE REAL FN(usual_sin)(REAL x)
{
    return FN(flip_sign)(FN(sin_of_turn)(FN(split_angle)(FN(abs)(x))), x);
}

FRIT_INLINE REAL FN(usual_cos)(REAL x)
{
    FN(turn) turn = FN(split_angle)(FN(abs)(x));
    turn.quarters++;
    return FN(sin_of_turn)(turn);
}

FRIT_INLINE REAL FN(usual_tan)(REAL x)
{
    FN(turn) turn = FN(split_angle)(FN(abs)(x));
    frit_bool is_odd = FN(is_odd)(turn.quarters);
    REAL ratio = FN(choose)(is_odd, -turn.cos, turn.sin) / FN(choose)(is_odd, turn.sin, turn.cos);
    return FN(flip_sign)(ratio, x);
}

/* asin(a) up to a half. Beyond, acos(a) / 2, which is asin(sqrt((1 - a) / 2)). */
FRIT_INLINE REAL FN(small_arc)(REAL a)
{
    REAL complement = FMA(a, (REAL)-0.5, (REAL)0.5);
    REAL z = FN(choose)(a > (REAL)0.5, complement, a * a);
    REAL s = FN(choose)(a > (REAL)0.5, FN(sqrt)(complement), a);
    return FMA(s * z, FN(asin_polynomial)(z), s);
}

FRIT_INLINE REAL FN(usual_asin)(REAL x)
{
    REAL a = FN(abs)(x), arc = FN(small_arc)(a);
    return FN(copysign)(FN(choose)(a > (REAL)0.5, FMA(arc, -2, HALF_PI) + HALF_PI_LOW, arc), x);
}

FRIT_INLINE REAL FN(usual_acos)(REAL x)
{
    REAL a = FN(abs)(x), arc = FN(copysign)(FN(small_arc)(a), x);
    REAL near_ends = FMA(arc, 2, FN(choose)(x < 0, 2 * HALF_PI, 0));
    return FN(choose)(a > (REAL)0.5, near_ends, HALF_PI - (arc - HALF_PI_LOW));
}

/* atan2(y, x) in the first quadrant. Near the diagonal the angle is measured from there, which
 * keeps the polynomial short and makes atan(1) exact. */
FRIT_INLINE REAL FN(acute_angle)(REAL y, REAL x)
{
    REAL larger = FN(greater)(x, y), smaller = FN(lesser)(y, x);
    frit_bool is_diagonal = smaller + smaller > larger;
    REAL t = (smaller - FN(choose)(is_diagonal, larger, 0)) /
             (larger + FN(choose)(is_diagonal, smaller, 0));
    REAL z = t * t;
    REAL angle = FMA(t * z, FN(atan_polynomial)(z), t) + FN(choose)(is_diagonal, HALF_PI / 2, 0);
    return FN(choose)(y > x, HALF_PI - angle, angle);
}

FRIT_INLINE REAL FN(usual_atan)(REAL x)
{
    return FN(copysign)(FN(acute_angle)(FN(abs)(x), 1), x);
}

FRIT_INLINE frit_bool FN(is_usual_atan2)(REAL y, REAL x)
{
    return FN(is_moderate)(FN(abs)(x) + FN(abs)(y));
}

FRIT_INLINE REAL FN(usual_atan2)(REAL y, REAL x)
{
    REAL angle = FN(acute_angle)(FN(abs)(y), FN(abs)(x));
    return FN(copysign)(FN(choose)(x < 0, 2 * HALF_PI - angle, angle), y);
}

/* scalar_real.h: the ops on floats whose results are exact or rounded once. See precision.h. */

FRIT_INLINE BITS FN(to_bits)(REAL x)
{
    BITS bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    return bits;
}

FRIT_INLINE REAL FN(from_bits)(BITS bits)
{
    REAL x;
    __builtin_memcpy(&x, &bits, sizeof x);
    return x;
}

/* gcc 12.2 fuses a product into neighbouring sums and differences despite -ffp-contract=off. */
FRIT_INLINE REAL FN(mul)(REAL a, REAL b)
{
#if __GNUC__ == 12
    return __builtin_assoc_barrier(a * b);
#else
    return a * b;
#endif
}

/* clang-format off */
FRIT_INLINE REAL FN(add)(REAL a, REAL b)         { return a + b; }
FRIT_INLINE REAL FN(sub)(REAL a, REAL b)         { return a - b; }
FRIT_INLINE REAL FN(div)(REAL a, REAL b)         { return a / b; }
FRIT_INLINE REAL FN(fma)(REAL a, REAL b, REAL c) { return LIBM(fma)(a, b, c); }
FRIT_INLINE REAL FN(copysign)(REAL a, REAL b)    { return LIBM(copysign)(a, b); }
FRIT_INLINE REAL FN(neg)(REAL a)                 { return -a; }
FRIT_INLINE REAL FN(abs)(REAL a)                 { return LIBM(fabs)(a); }
FRIT_INLINE REAL FN(floor)(REAL a)               { return LIBM(floor)(a); }
FRIT_INLINE REAL FN(ceil)(REAL a)                { return LIBM(ceil)(a); }
FRIT_INLINE REAL FN(trunc)(REAL a)               { return LIBM(trunc)(a); }
FRIT_INLINE REAL FN(rint)(REAL a)                { return LIBM(rint)(a); }
FRIT_INLINE REAL FN(sqrt)(REAL a)                { return LIBM(sqrt)(a); }

FRIT_INLINE frit_bool FN(eq)(REAL a, REAL b) { return a == b; }
FRIT_INLINE frit_bool FN(ne)(REAL a, REAL b) { return a != b; }
FRIT_INLINE frit_bool FN(lt)(REAL a, REAL b) { return a < b; }
FRIT_INLINE frit_bool FN(le)(REAL a, REAL b) { return a <= b; }
FRIT_INLINE frit_bool FN(isnan)(REAL a)      { return a != a; }
FRIT_INLINE frit_bool FN(isinf)(REAL a)      { return FN(abs)(a) == INF; }
FRIT_INLINE frit_bool FN(isfinite)(REAL a)   { return FN(abs)(a) < INF; }
FRIT_INLINE frit_bool FN(signbit)(REAL a)    { return (SIGNED_BITS)FN(to_bits)(a) < 0; }

/* These give b if either is NaN, as x86's instructions do. */
FRIT_INLINE REAL FN(lesser)(REAL a, REAL b)  { return a < b ? a : b; }
FRIT_INLINE REAL FN(greater)(REAL a, REAL b) { return a > b ? a : b; }
/* clang-format on */

/* -a if the sign bit of b is set, else a. */
FRIT_INLINE REAL FN(flip_sign)(REAL a, REAL b)
{
    return FN(from_bits)(FN(to_bits)(a) ^ (FN(to_bits)(b) & (BITS)1 << SIGN_SHIFT));
}

/* A choice between values that are both computed, so that no compiler needs a branch. */
FRIT_INLINE REAL FN(choose)(frit_bool condition, REAL a, REAL b)
{
    return condition ? a : b;
}

/* Only b is tested for NaN, so a running `min(least, x)` or `min(x, 0)` has the shortest path. */
FRIT_INLINE REAL FN(min)(REAL a, REAL b)
{
    return FN(choose)(b != b, b, FN(lesser)(b, a));
}

FRIT_INLINE REAL FN(max)(REAL a, REAL b)
{
    return FN(choose)(b != b, b, FN(greater)(b, a));
}

FRIT_INLINE REAL FN(fmin)(REAL a, REAL b)
{
    return FN(choose)(b != b, a, FN(lesser)(a, b));
}

FRIT_INLINE REAL FN(fmax)(REAL a, REAL b)
{
    return FN(choose)(b != b, a, FN(greater)(a, b));
}

FRIT_INLINE REAL FN(sign)(REAL a)
{
    /* Adding zero keeps a NaN and turns -0 into +0. */
    return FN(choose)(FN(abs)(a) > 0, FN(copysign)(1, a), a + 0);
}

/* Python's a % b, given C's. */
FRIT_INLINE REAL FN(mod_from_remainder)(REAL remainder, REAL b)
{
    REAL moved = FN(choose)((b < 0) != (remainder < 0), remainder + b, remainder);
    return FN(choose)(remainder == 0, FN(copysign)(0, b), moved);
}

/* Python's a // b, given C's a % b. */
FRIT_INLINE REAL FN(floordiv_from_remainder)(REAL remainder, REAL a, REAL b)
{
    frit_bool rounded_up = (remainder != 0) & ((b < 0) != (remainder < 0));
    REAL nearly_whole = (a - remainder) / b - FN(choose)(rounded_up, 1, 0);
    REAL whole = FN(floor)(nearly_whole);
    whole += FN(choose)(nearly_whole - whole > (REAL)0.5, 1, 0);
    return FN(choose)(b == 0, a / b, FN(copysign)(whole, a / b));
}

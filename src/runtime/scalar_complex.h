/* scalar_complex.h: the ops on complex numbers. See precision.h. */

FRIT_INLINE COMPLEX FN(make_complex)(REAL re, REAL im)
{
    return (COMPLEX){re, im};
}

/* clang-format off */
FRIT_INLINE REAL COMPLEX_FN(real)(COMPLEX a)              { return a.re; }
FRIT_INLINE REAL COMPLEX_FN(imag)(COMPLEX a)              { return a.im; }
FRIT_INLINE COMPLEX COMPLEX_FN(neg)(COMPLEX a)            { return (COMPLEX){-a.re, -a.im}; }
FRIT_INLINE COMPLEX COMPLEX_FN(add)(COMPLEX a, COMPLEX b) { return (COMPLEX){a.re + b.re, a.im + b.im}; }
FRIT_INLINE COMPLEX COMPLEX_FN(sub)(COMPLEX a, COMPLEX b) { return (COMPLEX){a.re - b.re, a.im - b.im}; }

FRIT_INLINE frit_bool COMPLEX_FN(eq)(COMPLEX a, COMPLEX b) { return (a.re == b.re) & (a.im == b.im); }
FRIT_INLINE frit_bool COMPLEX_FN(ne)(COMPLEX a, COMPLEX b) { return (a.re != b.re) | (a.im != b.im); }
/* clang-format on */

FRIT_INLINE frit_bool COMPLEX_FN(isnan)(COMPLEX a)
{
    return __builtin_isunordered(a.re, a.im);
}

FRIT_INLINE frit_bool COMPLEX_FN(isinf)(COMPLEX a)
{
    return (int)FN(isinf)(a.re) | (int)FN(isinf)(a.im);
}

FRIT_INLINE frit_bool COMPLEX_FN(isfinite)(COMPLEX a)
{
    return (int)FN(isfinite)(a.re) & (int)FN(isfinite)(a.im);
}

/* The order is lexicographic, and a NaN in any part makes a comparison false. */
FRIT_INLINE frit_bool COMPLEX_FN(lt)(COMPLEX a, COMPLEX b)
{
    return ((a.re < b.re) & (a.im == a.im) & (b.im == b.im)) | ((a.re == b.re) & (a.im < b.im));
}

FRIT_INLINE frit_bool COMPLEX_FN(le)(COMPLEX a, COMPLEX b)
{
    return ((a.re < b.re) & (a.im == a.im) & (b.im == b.im)) | ((a.re == b.re) & (a.im <= b.im));
}

/* Every product is rounded, as for Python's and NumPy's scalars. */
FRIT_INLINE COMPLEX COMPLEX_FN(mul)(COMPLEX a, COMPLEX b)
{
    return (COMPLEX){FN(mul)(a.re, b.re) - FN(mul)(a.im, b.im),
                     FN(mul)(a.re, b.im) + FN(mul)(a.im, b.re)};
}

/* Smith's method: dividing through by the divisor's larger part avoids overflow. */
FRIT_INLINE COMPLEX COMPLEX_FN(div)(COMPLEX a, COMPLEX b)
{
    frit_bool mostly_real = FN(abs)(b.re) >= FN(abs)(b.im);
    REAL larger = FN(choose)(mostly_real, b.re, b.im);
    REAL smaller = FN(choose)(mostly_real, b.im, b.re);
    REAL ratio = smaller / larger;
    REAL scale = 1 / (larger + smaller * ratio);
    COMPLEX scaled = {FN(mul)(a.re, ratio), FN(mul)(a.im, ratio)};
    REAL re = FN(choose)(mostly_real, a.re + scaled.im, scaled.re + a.im) * scale;
    REAL im = FN(choose)(mostly_real, a.im - scaled.re, scaled.im - a.re) * scale;

    frit_bool by_zero = (b.re == 0) & (b.im == 0);
    return (COMPLEX){FN(choose)(by_zero, a.re * INF, re), FN(choose)(by_zero, a.im * INF, im)};
}

/* By bits: stored over one of its sides, a `?:` becomes a masked store, and gcc cannot interleave
 * those. */
FRIT_INLINE COMPLEX COMPLEX_FN(choose)(frit_bool condition, COMPLEX a, COMPLEX b)
{
    BITS mask = condition ? ~(BITS)0 : 0;
    BITS re = (FN(to_bits)(a.re) & mask) | (FN(to_bits)(b.re) & ~mask);
    BITS im = (FN(to_bits)(a.im) & mask) | (FN(to_bits)(b.im) & ~mask);
    return (COMPLEX){FN(from_bits)(re), FN(from_bits)(im)};
}

FRIT_INLINE REAL COMPLEX_FN(abs)(COMPLEX a)
{
    REAL re = FN(abs)(a.re), im = FN(abs)(a.im);
    REAL larger = FN(greater)(re, im), smaller = FN(lesser)(im, re);
    REAL ratio = FN(choose)(larger == 0, smaller, smaller / larger);
    REAL square = FRIT_HAS_FMA ? FN(fma)(ratio, ratio, 1) : ratio * ratio + 1;
    return FN(choose)(COMPLEX_FN(isinf)(a), INF, FN(sqrt)(square) * larger);
}

FRIT_INLINE __typeof__(LIBM(conj)(0)) COMPLEX_FN(to_native)(COMPLEX a)
{
    return __builtin_complex(a.re, a.im);
}

FRIT_INLINE COMPLEX COMPLEX_FN(from_native)(__typeof__(LIBM(conj)(0)) a)
{
    return (COMPLEX){LIBM(creal)(a), LIBM(cimag)(a)};
}

FRIT_INLINE COMPLEX COMPLEX_FN(sqrt)(COMPLEX a)
{
    return COMPLEX_FN(from_native)(LIBM(csqrt)(COMPLEX_FN(to_native)(a)));
}

FRIT_INLINE COMPLEX COMPLEX_FN(exp)(COMPLEX a)
{
    return COMPLEX_FN(from_native)(LIBM(cexp)(COMPLEX_FN(to_native)(a)));
}

FRIT_INLINE COMPLEX COMPLEX_FN(log)(COMPLEX a)
{
    return COMPLEX_FN(from_native)(LIBM(clog)(COMPLEX_FN(to_native)(a)));
}

/* The first three powers skip the product with one, which would turn an infinity into NaN. */
FRIT_INLINE COMPLEX COMPLEX_FN(whole_power)(COMPLEX a, int exponent)
{
    if (exponent == 1)
        return a;
    if (exponent == 2)
        return COMPLEX_FN(mul)(a, a);
    if (exponent == 3)
        return COMPLEX_FN(mul)(a, COMPLEX_FN(mul)(a, a));

    const COMPLEX one = {1, 0};
    COMPLEX power = one;
    for (int left = __builtin_abs(exponent); left; left >>= 1, a = COMPLEX_FN(mul)(a, a))
        if (left & 1)
            power = COMPLEX_FN(mul)(power, a);
    return exponent < 0 ? COMPLEX_FN(div)(one, power) : power;
}

FRIT_INLINE COMPLEX COMPLEX_FN(pow)(COMPLEX a, COMPLEX b)
{
    if (b.re == 0 && b.im == 0)
        return (COMPLEX){1, 0};
    if (a.re == 0 && a.im == 0)
        return b.re > 0 ? (COMPLEX){0, 0} : (COMPLEX){NOT_A_NUMBER, NOT_A_NUMBER};
    if (b.im == 0 && FN(abs)(b.re) < 100 && b.re == FN(trunc)(b.re))
        return COMPLEX_FN(whole_power)(a, (int)b.re);
    return COMPLEX_FN(from_native)(LIBM(cpow)(COMPLEX_FN(to_native)(a), COMPLEX_FN(to_native)(b)));
}

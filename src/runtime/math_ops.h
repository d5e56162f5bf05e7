/* math_ops.h: the transcendental ops and their strips. See precision.h. */

/* clang-format off */
#define INLINE(name) FRIT_INLINE REAL FN(name)(REAL x) { return LIBM(name)(x); }
#define UNARY(name, reference)                                                  \
    FRIT_INLINE REAL FN(name)(REAL x) { return (REAL)reference(x); }            \
    static __attribute__((noinline, unused)) void                               \
    STRIP_FN(name)(REAL *restrict out, const REAL *x, int64_t count)            \
    {                                                                           \
        for (int64_t i = 0; i < count; i++)                                     \
            out[i] = FN(name)(x[i]);                                            \
    }
#define BINARY(name, reference)                                                 \
    FRIT_INLINE REAL FN(name)(REAL x, REAL y) { return reference(x, y); }       \
    static __attribute__((noinline, unused)) void                               \
    STRIP_FN(name)(REAL *restrict out, const REAL *x, const REAL *y, int64_t count) \
    {                                                                           \
        for (int64_t i = 0; i < count; i++)                                     \
            out[i] = FN(name)(x[i], y[i]);                                      \
    }

INLINE(exp)
INLINE(log)
INLINE(tanh)
UNARY(cbrt, LIBM(cbrt))
UNARY(exp2, LIBM(exp2))
UNARY(expm1, LIBM(expm1))
UNARY(log2, LIBM(log2))
UNARY(log10, LIBM(log10))
UNARY(log1p, LIBM(log1p))
UNARY(sin, LIBM(sin))
UNARY(cos, LIBM(cos))
UNARY(tan, LIBM(tan))
UNARY(asin, LIBM(asin))
UNARY(acos, LIBM(acos))
UNARY(atan, LIBM(atan))
UNARY(sinh, LIBM(sinh))
UNARY(cosh, LIBM(cosh))
UNARY(asinh, LIBM(asinh))
UNARY(acosh, LIBM(acosh))
UNARY(atanh, LIBM(atanh))
UNARY(erf, LIBM(erf))
UNARY(erfc, LIBM(erfc))
UNARY(gamma, LIBM(tgamma))
UNARY(lgamma, frit_reference_lgamma)
UNARY(digamma, frit_reference_digamma)
BINARY(fmod, LIBM(fmod))
BINARY(pow, LIBM(pow))
BINARY(hypot, LIBM(hypot))
BINARY(atan2, LIBM(atan2))
BINARY(mod, FN(reference_mod))
BINARY(floordiv, FN(reference_floordiv))
BINARY(logaddexp, FN(reference_logaddexp))
/* clang-format on */

#undef INLINE
#undef UNARY
#undef BINARY

/* math_strips.h: the ops that have strips, in both their forms. See precision.h.
 *
 * Each has a branch-free `usual` form, the range in which that holds, and a reference form for the
 * rest. A strip runs the usual form on every element, in vectors, and then redoes the rare ones.
 * The usual forms rest on fused multiply-add; a target without it gets the reference throughout.
 */
#include "math_reference.h"

/* A number with about twice the usual precision. */
typedef struct {
    REAL high, low;
} FN(pair);

#if FRIT_HAS_FMA
#include "math_exp.h"
#include "math_log.h"
#include "math_power.h"
#include "math_trig.h"
#endif

/* clang-format off */
#define PARAMETERS_1       REAL x
#define PARAMETERS_2       REAL x, REAL y
#define STRIP_PARAMETERS_1 const REAL *xs
#define STRIP_PARAMETERS_2 const REAL *xs, const REAL *ys
#define ELEMENTS_1         REAL x = xs[i]
#define ELEMENTS_2         REAL x = xs[i], y = ys[i]
#define ARGUMENTS_1        (x)
#define ARGUMENTS_2        (x, y)

#define STRIP(name, arity)                         \
    static __attribute__((noinline, unused)) void  \
    STRIP_FN(name)(REAL *restrict out, STRIP_PARAMETERS_##arity, int64_t count)

#define SCALAR_OP(name, arity, reference)                                    \
    static inline __attribute__((unused)) REAL FN(name)(PARAMETERS_##arity)  \
    {                                                                        \
        return (REAL)reference ARGUMENTS_##arity;                            \
    }                                                                        \
    STRIP(name, arity)                                                       \
    {                                                                        \
        for (int64_t i = 0; i < count; i++) {                                \
            ELEMENTS_##arity;                                                \
            out[i] = FN(name) ARGUMENTS_##arity;                             \
        }                                                                    \
    }

#define USUAL_OR_NOT(name, arity, reference, is_usual, usual)                \
    static inline __attribute__((unused)) REAL FN(name)(PARAMETERS_##arity)  \
    {                                                                        \
        if (__builtin_expect(is_usual, 1))                                   \
            return usual;                                                    \
        return reference ARGUMENTS_##arity;                                  \
    }

#define RUN_STRIP(arity, reference, is_usual, usual)                         \
    BITS rare = 0;                                                           \
    _Pragma("omp simd reduction(+: rare)")                                   \
    for (int64_t i = 0; i < count; i++) {                                    \
        ELEMENTS_##arity;                                                    \
        out[i] = usual;                                                      \
        rare += (is_usual) ? 0 : 1;                                          \
    }                                                                        \
    for (int64_t i = 0; rare && i < count; i++) {                            \
        ELEMENTS_##arity;                                                    \
        if (!(is_usual))                                                     \
            out[i] = reference ARGUMENTS_##arity;                            \
    }

#if FRIT_HAS_FMA
#define VECTOR_OP(name, arity, reference, is_usual)                                     \
    USUAL_OR_NOT(name, arity, reference, is_usual, FN(usual_##name) ARGUMENTS_##arity)  \
    STRIP(name, arity)                                                                  \
    {                                                                                   \
        RUN_STRIP(arity, reference, is_usual, FN(usual_##name) ARGUMENTS_##arity)       \
    }

/* In one loop, the two halves would be too long a chain for the processor to overlap iterations. */
#define STAGED_OP(name, arity, reference, is_usual)                                              \
    USUAL_OR_NOT(name, 2, reference, is_usual, FN(end_##name)(x, y, FN(begin_##name)(x, y)))     \
    STRIP(name, 2)                                                                               \
    {                                                                                            \
        REAL lows[STAGE];                                                                        \
        for (; count > STAGE; count -= STAGE, out += STAGE, xs += STAGE, ys += STAGE)            \
            STRIP_FN(name)(out, xs, ys, STAGE);                                                  \
        _Pragma("omp simd")                                                                      \
        for (int64_t i = 0; i < count; i++) {                                                    \
            FN(pair) half = FN(begin_##name)(xs[i], ys[i]);                                      \
            out[i] = half.high;                                                                  \
            lows[i] = half.low;                                                                  \
        }                                                                                        \
        RUN_STRIP(2, reference, is_usual, FN(end_##name)(x, y, ((FN(pair)){out[i], lows[i]})))   \
    }
#else
#define VECTOR_OP(name, arity, reference, is_usual) SCALAR_OP(name, arity, reference)
#define STAGED_OP VECTOR_OP
#endif

#define STAGE 256
#define ALWAYS 1
#define BELOW(limit) (!(FN(abs)(x) >= (limit))) /* A NaN passes through these. */

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunknown-pragmas"

/*        name       arity reference                usual range */
VECTOR_OP(exp2,      1,    LIBM(exp2),              ALWAYS)
VECTOR_OP(expm1,     1,    LIBM(expm1),             x < LARGEST_EXP)
VECTOR_OP(sinh,      1,    LIBM(sinh),              BELOW(LARGEST_EXP))
VECTOR_OP(cosh,      1,    LIBM(cosh),              BELOW(LARGEST_EXP))
VECTOR_OP(erf,       1,    LIBM(erf),               ALWAYS)
VECTOR_OP(erfc,      1,    LIBM(erfc),              BELOW(0x1p60f))
VECTOR_OP(log2,      1,    LIBM(log2),              ALWAYS)
VECTOR_OP(log10,     1,    LIBM(log10),             ALWAYS)
VECTOR_OP(log1p,     1,    LIBM(log1p),             (x > -1) & (x < 0x1p120f))
STAGED_OP(logaddexp, 2,    FN(reference_logaddexp), FN(is_usual_logaddexp)(x, y))
VECTOR_OP(asinh,     1,    LIBM(asinh),             BELOW(0x1p60f))
VECTOR_OP(acosh,     1,    LIBM(acosh),             (x >= 1) & (x < 0x1p60f))
VECTOR_OP(atanh,     1,    LIBM(atanh),             BELOW(1))
STAGED_OP(pow,       2,    LIBM(pow),               FN(is_usual_pow)(x, y))
VECTOR_OP(cbrt,      1,    LIBM(cbrt),              FN(is_moderate)(x))
VECTOR_OP(hypot,     2,    LIBM(hypot),             FN(is_usual_hypot)(x, y))
VECTOR_OP(fmod,      2,    LIBM(fmod),              FN(is_usual_division)(x, y))
VECTOR_OP(mod,       2,    FN(reference_mod),       FN(is_usual_division)(x, y))
VECTOR_OP(floordiv,  2,    FN(reference_floordiv),  FN(is_usual_division)(x, y))
VECTOR_OP(sin,       1,    LIBM(sin),               BELOW(LARGEST_ANGLE))
VECTOR_OP(cos,       1,    LIBM(cos),               BELOW(LARGEST_ANGLE))
VECTOR_OP(tan,       1,    LIBM(tan),               BELOW(LARGEST_ANGLE))
VECTOR_OP(asin,      1,    LIBM(asin),              ALWAYS)
VECTOR_OP(acos,      1,    LIBM(acos),              ALWAYS)
VECTOR_OP(atan,      1,    LIBM(atan),              ALWAYS)
VECTOR_OP(atan2,     2,    LIBM(atan2),             FN(is_usual_atan2)(x, y))
SCALAR_OP(gamma,     1,    __builtin_tgamma)
SCALAR_OP(lgamma,    1,    frit_reference_lgamma)
SCALAR_OP(digamma,   1,    frit_reference_digamma)
/* clang-format on */

#pragma GCC diagnostic pop

#undef VECTOR_OP
#undef STAGED_OP
#undef STAGE
#undef RUN_STRIP
#undef USUAL_OR_NOT
#undef SCALAR_OP
#undef STRIP
#undef PARAMETERS_1
#undef PARAMETERS_2
#undef STRIP_PARAMETERS_1
#undef STRIP_PARAMETERS_2
#undef ELEMENTS_1
#undef ELEMENTS_2
#undef ARGUMENTS_1
#undef ARGUMENTS_2
#undef ALWAYS
#undef BELOW

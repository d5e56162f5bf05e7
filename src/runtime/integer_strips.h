/* integer_strips.h: floor division and remainder of i64, for a strip. Part of scalar.h.
 *
 * No vector unit divides integers. Below 2^50, a quotient of doubles is too close to the true one
 * to cross an integer, so its floor is exact.
 */
#ifndef FRIT_RUNTIME_INTEGER_STRIPS_H
#define FRIT_RUNTIME_INTEGER_STRIPS_H

/* Small integers are the low bits of doubles near this one. */
#define ROUNDER 0x1.8p52
#define AS_DOUBLE(n) (frit_from_bits_f64((frit_u64)(n) + frit_to_bits_f64(ROUNDER)) - ROUNDER)
#define AS_INTEGER(x) (frit_i64)(frit_to_bits_f64((x) + ROUNDER) - frit_to_bits_f64(ROUNDER))

#define STRIP(name, result)                                                               \
    static __attribute__((noinline, unused)) void frit_##name##_i64_strip(                \
        frit_i64 *restrict out, const frit_i64 *xs, const frit_i64 *ys, int64_t count)    \
    {                                                                                     \
        frit_u64 high_bits = 0;                                                           \
        _Pragma("omp simd reduction(|: high_bits)") for (int64_t i = 0; i < count; i++)   \
        {                                                                                 \
            frit_f64 x = AS_DOUBLE(xs[i]), y = AS_DOUBLE(ys[i]);                          \
            frit_f64 quotient = frit_floor_f64(x / y);                                    \
            out[i] = AS_INTEGER(result);                                                  \
            high_bits |= ((frit_u64)xs[i] + (UINT64_C(1) << 49)) | ((frit_u64)ys[i] - 1); \
        }                                                                                 \
        for (int64_t i = 0; high_bits >> 50 && i < count; i++)                            \
            out[i] = frit_##name##_i64(xs[i], ys[i]);                                     \
    }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
STRIP(floordiv, quotient)
STRIP(mod, x - frit_mul_f64(quotient, y))
#pragma GCC diagnostic pop

#undef STRIP
#undef AS_INTEGER
#undef AS_DOUBLE
#undef ROUNDER

#endif

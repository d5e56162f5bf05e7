/* scalar_cast.h: the casts that C leaves undefined, or that compilers do slowly or wrongly, as
 * `frit_DST_from_SRC`. Part of scalar.h.
 *
 * A float that does not fit gives what NumPy gives on x86-64: the most negative i32 or i64, cut
 * down to the narrower types.
 */
#ifndef FRIT_RUNTIME_SCALAR_CAST_H
#define FRIT_RUNTIME_SCALAR_CAST_H

#if defined(__AVX2__) && !defined(__AVX512DQ__)

/* AVX2 cannot convert 64-bit integers. Adding a large enough constant to a float leaves a small
 * integer in the low bits of the sum, so each half is converted that way. */
FRIT_INLINE frit_i64 frit_truncate_f64(frit_f64 x)
{
    frit_f64 whole = frit_trunc_f64(x);
    frit_f64 high = whole + 0x1.8p84;
    frit_f64 low = (whole - (high - 0x1.8p84)) + 0x1.8p52;
    return (frit_i64)((frit_to_bits_f64(high) << 32) + frit_to_bits_f64(low) -
                      frit_to_bits_f64(0x1.8p52));
}

FRIT_INLINE frit_f64 frit_f64_from_i64(frit_i64 n)
{
    frit_f64 high = frit_from_bits_f64(((frit_u64)n >> 32) ^ frit_to_bits_f64(0x1p84 + 0x1p63));
    frit_f64 low = frit_from_bits_f64(((frit_u64)n & UINT32_MAX) | frit_to_bits_f64(0x1p52));
    return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
}

#else

FRIT_INLINE frit_i64 frit_truncate_f64(frit_f64 x)
{
    return (frit_i64)x;
}

FRIT_INLINE frit_f64 frit_f64_from_i64(frit_i64 n)
{
    return (frit_f64)n;
}

#endif

#ifdef __clang__
#define OPAQUE(n) (n)
#else
/* gcc takes a float to an integer and straight back for `trunc`, which keeps the sign of a zero. */
static frit_i32 frit_opaque_zero __attribute__((used));
#define OPAQUE(n) ((n) ^ frit_opaque_zero)
#endif

/* clang-format off */
#define CAST(to, from, value) \
    FRIT_INLINE frit_##to frit_##to##_from_##from(frit_##from x) { return (frit_##to)(value); }
#define OR_MOST_NEGATIVE(t, limit) frit_choose_##t(frit_abs_##t(x) < (limit), x, -(limit))
#define UNSIGNED(to, by_way_of, t, limit)                                                 \
    ((frit_##to)frit_##by_way_of##_from_##t(x - frit_choose_##t(x >= (limit), limit, 0)) ^ \
     (x >= (limit) ? (frit_##to)(limit) : 0))

#define CASTS_FROM(t)                                                     \
    CAST(i32, t, OPAQUE((frit_i32)OR_MOST_NEGATIVE(t, 0x1p31f)))          \
    CAST(i64, t, OPAQUE(frit_truncate_f64(OR_MOST_NEGATIVE(t, 0x1p63f)))) \
    CAST(i8,  t, frit_i32_from_##t(x))                                    \
    CAST(i16, t, frit_i32_from_##t(x))                                    \
    CAST(u8,  t, frit_i32_from_##t(x))                                    \
    CAST(u16, t, frit_i32_from_##t(x))                                    \
    CAST(u32, t, UNSIGNED(u32, i32, t, 0x1p31f))                          \
    CAST(u64, t, UNSIGNED(u64, i64, t, 0x1p63f))
/* clang-format on */

CASTS_FROM(f64)
#ifndef FRIT_OMIT_F32
CASTS_FROM(f32)

#if !defined(__clang__) && __GNUC__ < 14
/* These take a vector of doubles to floats and straight back for no change at all. So a sum that
 * changes nothing, but that they cannot see through, comes between. */
static frit_f32 frit_negative_zero __attribute__((used)) = -0.0F;
CAST(f32, f64, (frit_f32)x + frit_negative_zero)
#else
CAST(f32, f64, x)
#endif
#endif

#undef CAST
#undef OPAQUE
#undef OR_MOST_NEGATIVE
#undef UNSIGNED
#undef CASTS_FROM

#endif

/* precision.h: the real and complex ops of one precision. scalar.h includes it once for each.
 *
 * The headers that it includes are written once for both, in the vocabulary below.
 */
#if FRIT_PRECISION == 64
#define REAL frit_f64
#define BITS frit_u64
#define SIGNED_BITS frit_i64
#define COMPLEX frit_c128
#define FN(name) frit_##name##_f64
#define STRIP_FN(name) frit_##name##_f64_strip
#define COMPLEX_FN(name) frit_##name##_c128
#define LIBM(name) __builtin_##name
#define PICK(for_f32, for_f64) (for_f64)
#else
#define REAL frit_f32
#define BITS frit_u32
#define SIGNED_BITS frit_i32
#define COMPLEX frit_c64
#define FN(name) frit_##name##_f32
#define STRIP_FN(name) frit_##name##_f32_strip
#define COMPLEX_FN(name) frit_##name##_c64
#define LIBM(name) __builtin_##name##f
#define PICK(for_f32, for_f64) (for_f32)
#endif

#define FMA LIBM(fma)
#define INF LIBM(inf)()
#define NOT_A_NUMBER LIBM(nan)("")

#define SIGN_SHIFT (FRIT_PRECISION - 1)
#define FRACTION_BITS PICK(23, 52)
#define FRACTION_MASK (((BITS)1 << FRACTION_BITS) - 1)
#define EXPONENT_BIAS PICK(127, 1023)
#define SMALLEST_NORMAL PICK(0x1p-126f, 0x1p-1022)
#define LARGEST_EXP PICK(87, 708)
#define LARGEST_ANGLE PICK(0x1p17f, 0x1p40)
/* Adding this rounds a number to an integer, and leaves that in the low bits of the sum. */
#define ROUNDER PICK(0x1.8p23f, 0x1.8p52)
#define EXP_ROUNDER (ROUNDER + 2 * EXPONENT_BIAS)

/* Each _LOW is what rounding took from the constant before it. */
#define LN2 ((REAL)0.693147180559945309417)
#define LN2_LOW PICK(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56)
#define HALF_PI ((REAL)1.57079632679489661923)
#define HALF_PI_LOW PICK(-0x1.777a5cp-25f, 0x1.1a62633145c07p-54)
#define LOG2_E ((REAL)1.44269504088896340736)
#define LOG10_E ((REAL)0.434294481903251827651)
#define SQRT_HALF ((REAL)0.707106781186547524401)

#include "scalar_real.h"

#include "math_inline.h"

#ifndef FRIT_OMIT_STRIP_OPS
#include "math_strips.h"
#endif

#ifndef FRIT_OMIT_COMPLEX
#include "scalar_complex.h"
#endif

#undef REAL
#undef BITS
#undef SIGNED_BITS
#undef COMPLEX
#undef FN
#undef STRIP_FN
#undef COMPLEX_FN
#undef LIBM
#undef PICK
#undef FMA
#undef INF
#undef NOT_A_NUMBER
#undef SIGN_SHIFT
#undef FRACTION_BITS
#undef FRACTION_MASK
#undef EXPONENT_BIAS
#undef SMALLEST_NORMAL
#undef LARGEST_EXP
#undef LARGEST_ANGLE
#undef ROUNDER
#undef EXP_ROUNDER
#undef LN2
#undef LN2_LOW
#undef HALF_PI
#undef HALF_PI_LOW
#undef LOG2_E
#undef LOG10_E
#undef SQRT_HALF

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

#define INF LIBM(inf)()
#define NOT_A_NUMBER LIBM(nan)("")

#include "scalar_real.h"

#include "math_reference.h"

#include "math_ops.h"

#include "scalar_complex.h"

#undef REAL
#undef BITS
#undef SIGNED_BITS
#undef COMPLEX
#undef FN
#undef STRIP_FN
#undef COMPLEX_FN
#undef LIBM
#undef PICK
#undef INF
#undef NOT_A_NUMBER

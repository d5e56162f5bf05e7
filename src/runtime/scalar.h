/* scalar.h: the arithmetic of every scalar op, as `frit_NAME_DTYPE`.
 *
 * The constant folder calls these functions and the emitter prints calls to them. They behave as
 * NumPy's ufuncs do and never trap. Every kernel parses them, so they use builtins, not <math.h>,
 * and a kernel may first define these to skip what it does not use:
 *
 *     FRIT_OMIT_STRIP_OPS   the ops that have strips, on floats, in both their forms
 *     FRIT_OMIT_COMPLEX     c64 and c128
 *     FRIT_OMIT_F32         f32 and c64
 *     FRIT_OMIT_NARROW      every integer but i64
 */
#ifndef FRIT_RUNTIME_SCALAR_H
#define FRIT_RUNTIME_SCALAR_H

#include "types.h"

/* One call left in a loop would keep all of it from vectorising. */
#define FRIT_INLINE static inline __attribute__((always_inline, unused))

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define FRIT_HAS_FMA 1
#else
#define FRIT_HAS_FMA 0
#endif

#include "scalar_integer.h"

#define FRIT_PRECISION 64
#include "precision.h"
#undef FRIT_PRECISION

#ifndef FRIT_OMIT_F32
#define FRIT_PRECISION 32
#include "precision.h"
#undef FRIT_PRECISION
#endif

#ifndef FRIT_OMIT_STRIP_OPS
#include "integer_strips.h"
#endif

#include "scalar_cast.h"

#endif

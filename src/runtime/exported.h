/* exported.h: what an exported kernel includes. It asks the compiler for what the JIT's flags do.
 */
#ifndef FRIT_RUNTIME_EXPORTED_H
#define FRIT_RUNTIME_EXPORTED_H

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__
#error "frit's kernels need IEEE arithmetic: build them without -ffast-math"
#endif

/* A fused a*b - c is not NumPy's. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off", "no-strict-aliasing")
#endif

/* `omp simd` only adds speed, and generated code may name a value that it does not go on to use. */
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-parameter"

#include "kernel.h"
#include "unhosted.h"

/* The memory of an output that has a buffer to itself. Null if the run did not set it. */
static inline void *frit_take(frit_ref output)
{
    return output.buffer ? frit_detach(output.buffer) : NULL;
}

#endif

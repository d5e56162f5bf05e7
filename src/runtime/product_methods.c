/* product_methods.c: the inner loops of matrix products, for each processor that has them. */
#include "product.h"

#ifdef __x86_64__

FRIT_INLINED void prefetch_some(lookahead *ahead)
{
    const char *run = ahead->run;
    int64_t done = ahead->done;
    for (int64_t lines = ahead->lines; lines; lines--) {
        __builtin_prefetch(run + done, 0, 2);
        if ((done += CACHE_LINE) < ahead->length)
            continue;
        if (!--ahead->runs)
            break;
        run += ahead->stride;
        done = 0;
    }
    ahead->run = run;
    ahead->done = done;
}

#define TARGET "avx2,fma"
#define SUFFIX avx2
#define VECTOR_BYTES 32
#define ROWS 6
#define BITS 32
#include "product_loops.h"
#define BITS 64
#include "product_loops.h"
#undef TARGET
#undef SUFFIX
#undef VECTOR_BYTES
#undef ROWS

#define TARGET "avx512f"
#define SUFFIX avx512
#define VECTOR_BYTES 64
#define ROWS 8
#define BITS 32
#include "product_loops.h"
#define BITS 64
#include "product_loops.h"

const product_method *frit_product_method(int bytes, int64_t columns)
{
    const product_method *wide = bytes == 4 ? &method_f32_avx512 : &method_f64_avx512;
    if (__builtin_cpu_supports("avx512f") && columns >= wide->lanes)
        return wide;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return bytes == 4 ? &method_f32_avx2 : &method_f64_avx2;
    return NULL;
}

#else

const product_method *frit_product_method(int bytes, int64_t columns)
{
    (void)bytes, (void)columns;
    return NULL;
}

#endif

/* product.h: what the plan of a matrix product (product.c) asks of its inner loops. */
#ifndef FRIT_RUNTIME_PRODUCT_H
#define FRIT_RUNTIME_PRODUCT_H

#include "types.h"

/* Without this, gcc will not inline into a function that is optimised differently. */
#define FRIT_INLINED static inline __attribute__((always_inline))

enum { CACHE_LINE = 64, WIDEST_PANEL_BYTES = 3 * 64 };

/* Its strides are in bytes. */
typedef struct {
    char *data;
    int64_t down, across;
} matrix;

/* out = a @ b, or out += a @ b. No size is zero. */
typedef struct {
    matrix out, a, b;
    int64_t rows, columns, depth;
    frit_bool adds;
} block;

/* Memory to prefetch during arithmetic: `runs` of `length` bytes, a few `lines` at each step. */
typedef struct {
    const char *run;
    int64_t runs, length, stride, lines, done;
} lookahead;

/* The inner loops for one dtype and one width of vector. */
typedef struct {
    /* For at most three vectors of columns. The rows of `b` and `out` must be contiguous, and
     * have room for one vector. */
    void (*multiply)(const block *x, lookahead *ahead);
    /* The rows of `to` must be contiguous. */
    void (*copy)(const matrix *to, const matrix *source, int64_t rows, int64_t columns);
    void (*add)(void *total, const void *term, int64_t count);
    int64_t lanes, rows_per_step;
} product_method;

/* Null if the processor has none. */
const product_method *frit_product_method(int bytes, int64_t columns);

FRIT_INLINED int64_t fewer(int64_t x, int64_t y)
{
    return x < y ? x : y;
}

FRIT_INLINED matrix from(matrix x, int64_t row, int64_t column)
{
    return (matrix){x.data + row * x.down + column * x.across, x.down, x.across};
}

#endif

/* cblas_host.h: matrix products through CBLAS, for an exported kernel. The including file defines
 * the numbers of the four dtypes. */
#ifndef FRIT_RUNTIME_CBLAS_HOST_H
#define FRIT_RUNTIME_CBLAS_HOST_H

#include "kernel.h"
#include "runtime.h"

#include <cblas.h>
#include <limits.h>

typedef struct {
    char *data;
    int64_t rows, columns, row_stride, column_stride;
} frit_matrix;

static inline frit_matrix frit_transposed(frit_matrix m)
{
    return (frit_matrix){m.data, m.columns, m.rows, m.column_stride, m.row_stride};
}

/* The leading dimension of a matrix that is in row-major order, or zero. */
static inline int frit_leading(frit_matrix m)
{
    int64_t least = m.columns ? m.columns : 1;
    int64_t leading = m.rows > 1 ? m.row_stride : least;
    frit_bool fits = leading >= least && leading <= INT_MAX;
    return fits && (m.columns <= 1 || m.column_stride == 1) ? (int)leading : 0;
}

static inline void frit_copy_matrix(frit_matrix to, frit_matrix from, int64_t bytes)
{
    for (int64_t i = 0; i < to.rows; i++)
        for (int64_t j = 0; j < to.columns; j++)
            __builtin_memcpy(to.data + (i * to.row_stride + j * to.column_stride) * bytes,
                             from.data + (i * from.row_stride + j * from.column_stride) * bytes,
                             (size_t)bytes);
}

/* The first matrix is the product. All are in row-major order, but the others may be transposed. */
static inline void frit_gemm(int dtype, const frit_matrix m[3])
{
    static const float single[] = {1, 0, 0};
    static const double twice[] = {1, 0, 0};
    frit_bool flip_a = !frit_leading(m[1]);
    frit_bool flip_b = !frit_leading(m[2]);
#define FRIT_GEMM(function, one, zero)                                                     \
    function(CblasRowMajor, flip_a ? CblasTrans : CblasNoTrans,                            \
             flip_b ? CblasTrans : CblasNoTrans, (int)m[0].rows, (int)m[0].columns,        \
             (int)m[1].columns, one, (void *)m[1].data,                                    \
             frit_leading(flip_a ? frit_transposed(m[1]) : m[1]), (void *)m[2].data,       \
             frit_leading(flip_b ? frit_transposed(m[2]) : m[2]), zero, (void *)m[0].data, \
             frit_leading(m[0]))
    if (dtype == FRIT_F32)
        FRIT_GEMM(cblas_sgemm, 1, 0);
    else if (dtype == FRIT_F64)
        FRIT_GEMM(cblas_dgemm, 1, 0);
    else if (dtype == FRIT_C64)
        FRIT_GEMM(cblas_cgemm, single, single + 1);
    else
        FRIT_GEMM(cblas_zgemm, twice, twice + 1);
#undef FRIT_GEMM
}

/* Goes through a copy of each matrix whose strides CBLAS cannot express. Nonzero on failure. */
static inline int frit_multiply(int dtype, int64_t bytes, const frit_matrix given[3])
{
    frit_matrix m[3];
    void *copies[3] = {0};
    frit_bool ok = 1;
    for (int k = 0; ok && k < 3; k++) {
        m[k] = given[k];
        ok = m[k].rows <= INT_MAX && m[k].columns <= INT_MAX;
        if (!ok || frit_leading(m[k]) || (k && frit_leading(frit_transposed(m[k]))))
            continue;
        copies[k] = frit_allocate_memory(frit_bytes((size_t)(bytes * m[k].rows), m[k].columns));
        m[k] =
            (frit_matrix){copies[k], m[k].rows, m[k].columns, m[k].columns ? m[k].columns : 1, 1};
        ok = copies[k];
        if (ok && k)
            frit_copy_matrix(m[k], given[k], bytes);
    }
    if (ok)
        frit_gemm(dtype, m);
    if (ok && copies[0])
        frit_copy_matrix(given[0], m[0], bytes);
    for (int k = 0; k < 3; k++)
        frit_free_memory(copies[k]);
    return !ok;
}

/* Matrix number `item` of an array that is passed as a ref, dimensions and strides. */
static inline frit_matrix frit_matrix_at(const frit_slot *array, int rank, int64_t bytes,
                                         int64_t item)
{
    const frit_slot *dims = array + 1;
    const frit_slot *strides = dims + rank;
    char *data = array->ref.data;
    for (int axis = rank - 2; axis--; item /= dims[axis].i64)
        data += item % dims[axis].i64 * strides[axis].i64 * bytes;
    return (frit_matrix){data, dims[rank - 2].i64, dims[rank - 1].i64, strides[rank - 2].i64,
                         strides[rank - 1].i64};
}

static inline int frit_cblas_matmul(frit_launch *launch, int dtype, int rank,
                                    const frit_slot *operands)
{
    int64_t bytes = dtype == FRIT_F32 ? 4 : dtype == FRIT_C128 ? 16 : 8;
    int64_t count = 1;
    for (int axis = 0; axis < rank - 2; axis++)
        count *= operands[1 + axis].i64;
    for (int64_t item = 0; item < count; item++) {
        frit_matrix m[3];
        for (int k = 0; k < 3; k++)
            m[k] = frit_matrix_at(operands + k * (1 + 2 * rank), rank, bytes, item);
        if (frit_multiply(dtype, bytes, m))
            return 1;
    }
    return 0;
}

static const frit_host frit_cblas_host = {.matmul = frit_cblas_matmul};

#endif

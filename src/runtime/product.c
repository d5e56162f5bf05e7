/* product.c: matrix products of modest size, on frit's own threads.
 *
 * BLAS has threads of its own, which spin after each call and take the cores from the sub-kernels
 * around it. Only for a larger product does its finer tuning make up for that.
 */
#include "services.h"

enum { ROWS = 6, DEPTH = 256, TILE_ROWS = 120, FAR_APART = 32, TILES_PER_THREAD = 2 };
#define MOST_MULTIPLIES 2e6

typedef struct {
    const frit_slot *start, *dims, *strides;
} operand;

typedef struct {
    operand out, a, b;
    int rank;
    int64_t m, n, k;
    int64_t tile_rows, tile_columns, row_tiles, column_tiles;
} product;

/* A tile of one matrix of the stack: where its operands start, in elements, and its size. */
typedef struct {
    int64_t out, a, b;
    int64_t rows, columns;
} tile;

static int64_t stride(const product *p, operand x, int from_end)
{
    return x.strides[p->rank - from_end].i64;
}

static int64_t fewer(int64_t x, int64_t y)
{
    return x < y ? x : y;
}

static int64_t pieces(int64_t whole, int64_t piece)
{
    return (whole + piece - 1) / piece;
}

static tile find_tile(const product *p, int64_t number)
{
    int64_t column = number % p->column_tiles * p->tile_columns;
    int64_t row = number / p->column_tiles % p->row_tiles * p->tile_rows;
    tile t = {row * stride(p, p->out, 2) + column, row * stride(p, p->a, 2),
              column * stride(p, p->b, 1), fewer(p->m - row, p->tile_rows),
              fewer(p->n - column, p->tile_columns)};

    number /= p->column_tiles * p->row_tiles;
    for (int axis = p->rank - 3; axis >= 0; axis--) {
        int64_t index = number % p->out.dims[axis].i64;
        number /= p->out.dims[axis].i64;
        t.out += index * p->out.strides[axis].i64;
        t.a += index * p->a.strides[axis].i64;
        t.b += index * p->b.strides[axis].i64;
    }
    return t;
}

typedef struct {
    frit_chunk *run;
    int columns; /* That one pass of its registers covers. */
} method;

#ifdef __x86_64__

#define TARGET "avx2,fma"
#define VECTOR_BYTES 32
#define VECTORS 2
#define REAL float
#define NAMED(name) name##_avx2_f32
#include "product_tile.h"
#define REAL double
#define NAMED(name) name##_avx2_f64
#include "product_tile.h"
#undef TARGET
#undef VECTOR_BYTES
#undef VECTORS

#define TARGET "avx512f"
#define VECTOR_BYTES 64
#define VECTORS 4
#define REAL float
#define NAMED(name) name##_avx512_f32
#include "product_tile.h"
#define REAL double
#define NAMED(name) name##_avx512_f64
#include "product_tile.h"

static const method *choose(int bytes, int64_t columns)
{
    const method *wide = bytes == 4 ? &method_avx512_f32 : &method_avx512_f64;
    if (__builtin_cpu_supports("avx512f") && columns >= wide->columns)
        return wide;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return bytes == 4 ? &method_avx2_f32 : &method_avx2_f64;
    return NULL;
}

#else

static const method *choose(int bytes, int64_t columns)
{
    (void)bytes, (void)columns;
    return NULL;
}

#endif

static operand operand_at(const frit_slot *slots, int rank, int position)
{
    const frit_slot *start = slots + (ptrdiff_t)position * (1 + 2 * rank);
    return (operand){start, start + 1, start + 1 + rank};
}

int frit_multiply(frit_launch *launch, int bytes, int rank, const frit_slot *operands, int kernel)
{
    product p = {operand_at(operands, rank, 0), operand_at(operands, rank, 1),
                 operand_at(operands, rank, 2), rank,
                 .m = operands[rank - 1].i64,   .n = operands[rank].i64};
    p.k = p.a.dims[rank - 1].i64;

    const method *how = choose(bytes, p.n);
    double multiplies = (double)p.m * (double)p.n * (double)p.k;
    if (!how || !p.m || !p.n || !p.k || multiplies > MOST_MULTIPLIES || stride(&p, p.out, 1) != 1)
        return FRIT_DECLINED;

    int64_t matrices = 1;
    for (int axis = 0; axis < rank - 2; axis++)
        matrices *= p.out.dims[axis].i64;
    if (!matrices)
        return 0;

    /* Rows are cut as little as can be, since each tile packs the columns of `b` that it needs. */
    int64_t panels = pieces(p.n, how->columns);
    p.row_tiles = pieces(p.m, TILE_ROWS);
    p.tile_rows = pieces(pieces(p.m, p.row_tiles), ROWS) * ROWS;
    p.row_tiles = pieces(p.m, p.tile_rows);
    p.tile_columns =
        pieces(panels, fewer(panels, pieces((int64_t)TILES_PER_THREAD * launch->threads,
                                            p.row_tiles * matrices))) *
        how->columns;
    p.column_tiles = pieces(p.n, p.tile_columns);

    double cycles = (double)matrices * (double)p.m * (double)panels * (double)p.k;
    return frit_parallel(
        launch,
        &(frit_task){how->run, &p, 0, matrices * p.row_tiles * p.column_tiles, 1, cycles, kernel});
}

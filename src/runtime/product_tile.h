/* product_tile.h: product.c's inner loops, for one REAL and one TARGET.
 *
 * ROWS rows of VECTORS vectors are summed in registers. The columns of `b` are copied into a panel
 * that stays in the first-level cache; `a` is read where it lies if it can be.
 */

#define VECTOR NAMED(vector)
#define LANES (VECTOR_BYTES / (int)sizeof(REAL))
#define COLUMNS (VECTORS * LANES)

/* Products may be fused with sums here, as they are in BLAS. */
#ifdef __clang__
#define ATTRIBUTES __attribute__((target(TARGET)))
#define CONTRACT _Pragma("clang fp contract(on)")
#else
#define ATTRIBUTES __attribute__((target(TARGET), optimize("O2", "fp-contract=fast")))
#define CONTRACT
#endif

typedef REAL VECTOR __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(REAL)), may_alias));

ATTRIBUTES static void NAMED(pack)(REAL *panel, const REAL *b, int64_t down, int64_t across,
                                   int64_t depth, int64_t columns)
{
    if (across == 1 && columns == COLUMNS) {
        for (int64_t k = 0; k < depth; k++)
#pragma GCC unroll 4
            for (int64_t v = 0; v < VECTORS; v++)
                ((VECTOR *)panel)[k * VECTORS + v] = ((const VECTOR *)(b + k * down))[v];
        return;
    }
    for (int64_t j = 0; j < COLUMNS; j++) {
        /* Columns past the edge repeat the last, and their sums are dropped. */
        const REAL *column = b + (j < columns ? j : columns - 1) * across;
#pragma GCC unroll 4
        for (int64_t k = 0; k < depth; k++)
            panel[k * COLUMNS + j] = column[k * down];
    }
}

typedef struct {
    const REAL *a, *panel;
    REAL *out;
    int64_t a_down, a_across, out_down;
    int64_t rows, columns, depth;
    frit_bool first;
} NAMED(block);

ATTRIBUTES static void NAMED(store_edge)(const NAMED(block) * x, const REAL *sums)
{
    for (int64_t i = 0; i < x->rows && i < ROWS; i++)
        for (int64_t j = 0; j < x->columns; j++) {
            REAL *out = x->out + i * x->out_down + j;
            *out = x->first ? sums[i * COLUMNS + j] : *out + sums[i * COLUMNS + j];
        }
}

ATTRIBUTES static void NAMED(multiply)(const NAMED(block) * x)
{
    CONTRACT
    VECTOR sums[ROWS][VECTORS], edge[ROWS][VECTORS];
    const REAL *rows[ROWS];
    const VECTOR *panel = (const VECTOR *)x->panel;
    const int64_t step = x->a_across, end = x->depth * VECTORS;

#pragma GCC unroll 6
    for (int64_t i = 0; i < ROWS; i++) {
        rows[i] = x->a + (i < x->rows ? i : x->rows - 1) * x->a_down;
#pragma GCC unroll 4
        for (int v = 0; v < VECTORS; v++)
            sums[i][v] = (VECTOR){0};
    }
    for (int64_t k = 0, at = 0; k < end; k += VECTORS, at += step)
#pragma GCC unroll 6
        for (int i = 0; i < ROWS; i++)
#pragma GCC unroll 4
            for (int v = 0; v < VECTORS; v++)
                sums[i][v] += rows[i][at] * panel[k + v];

    const frit_bool whole = x->rows >= ROWS && x->columns == COLUMNS;
    const frit_bool adds = whole && !x->first;
#pragma GCC unroll 6
    for (int64_t i = 0; i < ROWS; i++) {
        VECTOR *out = whole ? (VECTOR *)(x->out + i * x->out_down) : edge[i];
#pragma GCC unroll 4
        for (int v = 0; v < VECTORS; v++) {
            if (adds)
                sums[i][v] += out[v];
            out[v] = sums[i][v];
        }
    }
    if (!whole)
        NAMED(store_edge)(x, (const REAL *)edge);
}

/* Copies a block of `a` that lies by columns, so that each group of ROWS rows is one run. */
ATTRIBUTES static void NAMED(pack_rows)(REAL *packed, const REAL *a, int64_t across, int64_t rows,
                                        int64_t depth)
{
    for (int64_t k = 0; k < depth; k++) {
        int64_t i = 0;
        for (; i + ROWS <= rows; i += ROWS)
            __builtin_memcpy(packed + i * depth + k * ROWS, a + k * across + i,
                             ROWS * sizeof(REAL));
        for (int64_t j = i; j < rows; j++)
            packed[i * depth + k * ROWS + j - i] = a[k * across + j];
    }
}

/* `packed` may be null. */
static void NAMED(run_tile)(const product *p, tile t, REAL *panel, REAL *packed)
{
    const int64_t down = stride(p, p->b, 2), across = stride(p, p->b, 1);
    NAMED(block)
    x = {.panel = panel,
         .a_down = stride(p, p->a, 2),
         .a_across = packed ? ROWS : stride(p, p->a, 1),
         .out_down = stride(p, p->out, 2)};

    for (int64_t k = 0; k < p->k; k += DEPTH) {
        const REAL *a = (const REAL *)p->a.start->ref.data + t.a + k * stride(p, p->a, 1);
        const REAL *b = (const REAL *)p->b.start->ref.data + t.b + k * down;
        x.first = !k;
        x.depth = fewer(p->k - k, DEPTH);
        if (packed)
            NAMED(pack_rows)(packed, a, stride(p, p->a, 1), t.rows, x.depth);

        for (int64_t j = 0; j < t.columns; j += COLUMNS) {
            x.columns = fewer(t.columns - j, COLUMNS);
            NAMED(pack)(panel, b + j * across, down, across, x.depth, x.columns);
            for (int64_t i = 0; i < t.rows; i += ROWS) {
                x.rows = t.rows - i;
                x.a = packed ? packed + i * x.depth : a + i * x.a_down;
                x.out = (REAL *)p->out.start->ref.data + t.out + i * x.out_down + j;
                NAMED(multiply)(&x);
            }
        }
    }
}

static void NAMED(run_tiles)(const void *environment, int64_t begin, int64_t end, int thread)
{
    const product *p = environment;
    _Alignas(64) REAL panel[DEPTH * COLUMNS];
    frit_bool by_columns =
        stride(p, p->a, 2) == 1 && stride(p, p->a, 1) >= FAR_APART && p->tile_columns > COLUMNS;
    REAL *packed =
        by_columns ? frit_allocate_memory((size_t)p->tile_rows * DEPTH * sizeof(REAL)) : NULL;

    (void)thread;
    for (int64_t number = begin; number < end; number++)
        NAMED(run_tile)(p, find_tile(p, number), panel, packed);
    frit_free_memory(packed);
}

static const method NAMED(method) = {NAMED(run_tiles), COLUMNS};

#undef VECTOR
#undef LANES
#undef COLUMNS
#undef ATTRIBUTES
#undef CONTRACT
#undef REAL
#undef NAMED

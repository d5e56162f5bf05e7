/* product.c: matrix products on frit's own threads.
 *
 * Threads share the tiles of the result. A tile is summed in layers of the inner dimension. A
 * layer of `b` is packed into panels two vectors wide, which together stay in the second-level
 * cache, and each band of rows of `a` meets each panel in turn.
 *
 * Shapes and strides alone set the panels, the layers and the pieces of a long inner dimension. The
 * number of threads sets only the tiles, which do not change the order of any sum.
 */
#include "product.h"
#include "services.h"

#include <stdlib.h>
#include <string.h>

enum {
    LAYER_BYTES = 1024,       /* Along a row of `a`. */
    PACKED_BYTES = 160 << 10, /* A tile's layer of `b`. */
    BAND_ROWS = 48,
    TILE_ROWS = 512,
    TILE_CYCLES = 100000,  /* A thread has several tiles only if they are this long. */
    SHARED_CYCLES = 16000, /* A smaller matrix would be slower on two threads. */

    /* Packing does not pay for a layer this small, nor for so few rows, whose layers are shallow so
     * that `b` is read nearly in order. */
    COMPACT_BYTES = 16 << 10,
    FEW_ROWS = 8,
    SHALLOW = 32,

    /* A larger operand is prefetched. That is `b` if it serves few rows, and otherwise `a`. */
    CACHED_BYTES = 1000000,
    MANY_ROWS = 128,

    /* A small result is summed in pieces of the inner dimension, which threads can share. */
    LEAST_PIECE = 256,
    MOST_PIECES = 16,
    PIECES_BYTES = 2 << 20,

    SHORT_SIDE = 128,
};

/* What a thread keeps from one layer to the next. */
typedef struct {
    _Alignas(CACHE_LINE) char staged[BAND_ROWS * WIDEST_PANEL_BYTES];
    const char *packed_corner; /* These say which part of `b` is in `packed`. */
    int64_t packed_panel, packed_depth;
    _Alignas(CACHE_LINE) char packed[]; /* A band of `a`, then the panels. */
} workspace;

typedef struct {
    frit_launch *launch;
    int64_t bytes; /* Of an element. */
    block first;   /* Of the stack. */
    int stack_rank;
    const frit_slot *stack_dims, *out_strides, *a_strides, *b_strides;
    int64_t matrices;

    const product_method *how;
    int64_t pieces, piece_depth, layer_depth, vectors, panels;
    int64_t tiles, tile_rows, row_tiles, column_tiles;
    frit_bool packs_a, packs_b, stages_out, prefetches_a, prefetches_b;

    char *workspaces, *later_pieces;
    int64_t workspace_bytes;
} product;

/* Some panels of a block that has all the columns. */
typedef struct {
    block x;
    int64_t begin, end;
} tile;

static int64_t parts(int64_t whole, int64_t part)
{
    return whole <= part ? 1 : (whole + part - 1) / part;
}

static matrix transposed(matrix x)
{
    return (matrix){x.data, x.across, x.down};
}

/* Finding things */

/* Removes the last digit of a number in mixed bases. */
static int64_t take_digit(int64_t *number, int64_t base)
{
    if (base == 1)
        return 0;
    int64_t digit = *number % base;
    *number /= base;
    return digit;
}

static block stack_item(const product *p, int64_t item)
{
    block x = p->first;
    for (int axis = p->stack_rank - 1; axis >= 0; axis--) {
        int64_t index = take_digit(&item, p->stack_dims[axis].i64);
        x.out.data += index * p->out_strides[axis].i64 * p->bytes;
        x.a.data += index * p->a_strides[axis].i64 * p->bytes;
        x.b.data += index * p->b_strides[axis].i64 * p->bytes;
    }
    return x;
}

/* The first piece is summed in the result itself. */
static matrix later_piece(const product *p, int64_t piece, int64_t item)
{
    matrix all = {p->later_pieces, p->first.columns * p->bytes, p->bytes};
    return from(all, ((piece - 1) * p->matrices + item) * p->first.rows, 0);
}

static tile find_tile(const product *p, int64_t number)
{
    int64_t column_tile = take_digit(&number, p->column_tiles);
    int64_t row = take_digit(&number, p->row_tiles) * p->tile_rows;
    int64_t piece = take_digit(&number, p->pieces), k = piece * p->piece_depth;
    block x = stack_item(p, number);
    x.out = from(piece ? later_piece(p, piece, number) : x.out, row, 0);
    x.a = from(x.a, row, k);
    x.b = from(x.b, k, 0);
    x.rows = fewer(x.rows - row, p->tile_rows);
    x.depth = fewer(x.depth - k, p->piece_depth);
    return (tile){x, column_tile * p->panels / p->column_tiles,
                  (column_tile + 1) * p->panels / p->column_tiles};
}

/* The last panel takes the odd vector, if there is one. */
static int64_t panel_start(const product *p, int64_t panel)
{
    return panel < p->panels ? panel * 2 * p->how->lanes : p->first.columns;
}

static int64_t panel_columns(const product *p, int64_t panel)
{
    return panel_start(p, panel + 1) - panel_start(p, panel);
}

/* The spare line keeps the panels from competing for the same cache sets. */
static int64_t panel_bytes(const product *p)
{
    return p->layer_depth * 2 * p->how->lanes * p->bytes + CACHE_LINE;
}

static int64_t band_bytes(const product *p)
{
    return p->packs_a ? p->layer_depth * BAND_ROWS * p->bytes : 0;
}

static matrix packed_panel(const product *p, workspace *space, const tile *t, int64_t panel)
{
    int64_t vectors = panel < p->panels - 1 ? 2 : p->vectors - 2 * panel;
    return (matrix){space->packed + band_bytes(p) + (panel - t->begin) * panel_bytes(p),
                    vectors * p->how->lanes * p->bytes, p->bytes};
}

/* Running a tile */

/* Spreads the prefetches of a part of `x` over the arithmetic for `busy_rows` of `t`. */
static lookahead look_ahead(const product *p, matrix x, int64_t rows, int64_t columns,
                            const tile *t, int64_t busy_rows)
{
    if (x.across != p->bytes)
        return x.down == p->bytes ? look_ahead(p, transposed(x), columns, rows, t, busy_rows)
                                  : (lookahead){0};
    frit_bool is_one_run = x.down == columns * p->bytes;
    int64_t runs = is_one_run ? 1 : rows;
    int64_t length = (is_one_run ? rows : 1) * columns * p->bytes + CACHE_LINE - 1;
    int64_t steps = parts(busy_rows, p->how->rows_per_step) * (t->end - t->begin);
    return (lookahead){
        x.data, runs, length, x.down, parts(runs * parts(length, CACHE_LINE), steps), .done = 0};
}

static void pack_panels(const product *p, workspace *space, const tile *t)
{
    const block *x = &t->x;
    if (space->packed_corner == x->b.data && space->packed_panel == t->begin &&
        space->packed_depth == x->depth)
        return;
    space->packed_corner = x->b.data;
    space->packed_panel = t->begin;
    space->packed_depth = x->depth;

    /* Idle lanes could hold subnormal numbers, which are slow. */
    if (x->columns < p->how->lanes)
        memset(space->packed, 0, (size_t)(x->depth * p->how->lanes * p->bytes));

    /* A few rows at a time read memory in order. */
    int64_t slab = x->b.across == p->bytes && t->end - t->begin > 1 ? FEW_ROWS : x->depth;
    for (int64_t k = 0; k < x->depth; k += slab) {
        for (int64_t panel = t->begin; panel < t->end; panel++) {
            matrix to = from(packed_panel(p, space, t, panel), k, 0);
            matrix source = from(x->b, k, panel_start(p, panel));
            p->how->copy(&to, &source, fewer(x->depth - k, slab), panel_columns(p, panel));
        }
    }
}

/* For a band that lies by columns, each of which might be in a page of its own. */
static matrix pack_band(const product *p, workspace *space, const block *x)
{
    matrix to = {space->packed, BAND_ROWS * p->bytes, p->bytes}, source = transposed(x->a);
    p->how->copy(&to, &source, x->depth, x->rows);
    return transposed(to);
}

/* For a result that lies by columns, or is narrower than a vector. */
static void multiply_staged(const product *p, workspace *space, block x, lookahead *ahead)
{
    matrix out = x.out;
    x.out = (matrix){space->staged, WIDEST_PANEL_BYTES, p->bytes};
    if (x.adds)
        p->how->copy(&x.out, &out, x.rows, x.columns);
    p->how->multiply(&x, ahead);
    if (out.across == p->bytes) {
        p->how->copy(&out, &x.out, x.rows, x.columns);
    } else {
        matrix to = transposed(out), source = transposed(x.out);
        p->how->copy(&to, &source, x.columns, x.rows);
    }
}

static void run_layer(const product *p, workspace *space, const tile *t, lookahead ahead)
{
    if (p->packs_b)
        pack_panels(p, space, t);
    block x = t->x;
    for (int64_t row = 0; row < t->x.rows; row += BAND_ROWS) {
        int64_t rows_after = t->x.rows - row - BAND_ROWS;
        x.rows = fewer(t->x.rows - row, BAND_ROWS);
        x.a = from(t->x.a, row, 0);
        if (p->prefetches_a && rows_after > 0)
            ahead = look_ahead(p, from(x.a, BAND_ROWS, 0), fewer(rows_after, BAND_ROWS), x.depth, t,
                               x.rows);
        if (p->packs_a)
            x.a = pack_band(p, space, &x);

        for (int64_t panel = t->begin; panel < t->end; panel++) {
            int64_t column = panel_start(p, panel);
            x.columns = panel_columns(p, panel);
            x.out = from(t->x.out, row, column);
            x.b = p->packs_b ? packed_panel(p, space, t, panel) : from(t->x.b, 0, column);
            if (p->stages_out)
                multiply_staged(p, space, x, &ahead);
            else
                p->how->multiply(&x, &ahead);
        }
    }
}

/* Takes the next layer off the front of `rest`. */
static tile take_layer(const product *p, tile *rest)
{
    tile layer = *rest;
    layer.x.depth = fewer(rest->x.depth, p->layer_depth);
    if (rest->x.depth -= layer.x.depth) {
        rest->x.a = from(rest->x.a, 0, layer.x.depth);
        rest->x.b = from(rest->x.b, layer.x.depth, 0);
        rest->x.adds = 1;
    }
    return layer;
}

static lookahead look_at_next_layer(const product *p, const tile *layer, const tile *rest)
{
    int64_t column = panel_start(p, rest->begin);
    return look_ahead(p, from(rest->x.b, 0, column), fewer(rest->x.depth, p->layer_depth),
                      panel_start(p, rest->end) - column, layer, layer->x.rows);
}

static frit_bool is_interrupted(frit_launch *launch, int thread)
{
    return (thread ? __atomic_load_n(&launch->interruption, __ATOMIC_RELAXED)
                   : frit_poll(launch)) != 0;
}

static workspace *workspace_of(const product *p, int thread)
{
    return (workspace *)(p->workspaces + thread * p->workspace_bytes);
}

static void run_tiles(const void *environment, int64_t begin, int64_t end, int thread)
{
    const product *p = environment;
    tile rest = find_tile(p, begin);
    for (int64_t number = begin; number < end;) {
        tile layer = take_layer(p, &rest);
        /* The tile after `end` is likely to be this thread's too. */
        if (!rest.x.depth && ++number < (p->prefetches_b ? p->tiles : end))
            rest = find_tile(p, number);
        if (layer.x.adds && is_interrupted(p->launch, thread))
            return;
        frit_bool looks = p->prefetches_b && rest.x.depth;
        run_layer(p, workspace_of(p, thread), &layer,
                  looks ? look_at_next_layer(p, &layer, &rest) : (lookahead){0});
    }
}

static void add_pieces(const void *environment, int64_t begin, int64_t end, int thread)
{
    const product *p = environment;
    (void)thread;
    for (int64_t number = begin; number < end; number++) {
        int64_t item = number, row = take_digit(&item, p->first.rows);
        char *total = from(stack_item(p, item).out, row, 0).data;
        for (int64_t piece = 1; piece < p->pieces; piece++)
            p->how->add(total, from(later_piece(p, piece, item), row, 0).data, p->first.columns);
    }
}

/* Planning */

static matrix first_matrix(const frit_slot *array, int rank, int64_t bytes)
{
    const frit_slot *end = array + 1 + 2 * rank;
    return (matrix){array->ref.data, end[-2].i64 * bytes, end[-1].i64 * bytes};
}

static void read_operands(product *p, int rank, const frit_slot *out)
{
    const frit_slot *a = out + 1 + 2 * rank, *b = a + 1 + 2 * rank;
    p->first = (block){first_matrix(out, rank, p->bytes), first_matrix(a, rank, p->bytes),
                       first_matrix(b, rank, p->bytes),   .rows = out[rank - 1].i64,
                       .columns = out[rank].i64,          .depth = a[rank].i64};
    p->stack_rank = rank - 2;
    p->stack_dims = out + 1;
    p->out_strides = out + 1 + rank;
    p->a_strides = a + 1 + rank;
    p->b_strides = b + 1 + rank;
    p->matrices = 1;
    for (int axis = 0; axis < p->stack_rank; axis++)
        p->matrices *= p->stack_dims[axis].i64;
}

/* Matrices that share `b`, and whose rows follow one another, are one taller matrix. */
static void merge_stack(product *p)
{
    block *x = &p->first;
    for (int axis = p->stack_rank - 1; axis >= 0; p->stack_rank = axis--) {
        int64_t count = p->stack_dims[axis].i64;
        int64_t out_step = p->out_strides[axis].i64 * p->bytes;
        int64_t a_step = p->a_strides[axis].i64 * p->bytes;
        if (count == 1)
            continue;
        if (p->b_strides[axis].i64)
            return;
        if (x->rows == 1) {
            x->out.down = out_step;
            x->a.down = a_step;
        }
        if (out_step != x->rows * x->out.down || a_step != x->rows * x->a.down)
            return;
        x->rows *= count;
        p->matrices /= count;
    }
}

static int64_t result_bytes(const product *p)
{
    return p->matrices * p->first.rows * p->first.columns * p->bytes;
}

static void cut_into_pieces(product *p)
{
    const block *x = &p->first;
    p->pieces = 1;
    if (x->depth >= x->rows && x->depth >= 2 * x->columns)
        while (2 * p->pieces <= fewer(MOST_PIECES, x->depth / LEAST_PIECE) &&
               2 * p->pieces * result_bytes(p) <= PIECES_BYTES)
            p->pieces *= 2;
    p->piece_depth = parts(x->depth, p->pieces);
}

/* For `x @ w.T` with few rows, transposing `x` and the result costs less than transposing `w`. */
static void orient(product *p)
{
    const block x = p->first;
    const frit_slot *a_strides = p->a_strides;
    if (x.b.across == p->bytes || p->pieces > 1 || 2 * x.rows > fewer(x.depth, x.columns))
        return;
    p->first = (block){transposed(x.out), transposed(x.b), transposed(x.a), x.columns, x.rows,
                       x.depth,           x.adds};
    p->a_strides = p->b_strides;
    p->b_strides = a_strides;
}

static void choose_layout(product *p)
{
    const block *x = &p->first;
    p->vectors = parts(x->columns, p->how->lanes);
    p->panels = p->vectors > 1 ? p->vectors / 2 : 1;

    int64_t deepest = LAYER_BYTES / p->bytes;
    frit_bool is_narrow = x->columns < p->how->lanes;
    frit_bool is_compact = llabs(x->b.down) <= COMPACT_BYTES / fewer(x->depth, deepest);
    p->packs_a = x->a.down == p->bytes && llabs(x->a.across) > CACHE_LINE && p->panels > 1;
    p->packs_b = is_narrow || x->b.across != p->bytes || (x->rows > FEW_ROWS && !is_compact);
    p->stages_out = is_narrow || x->out.across != p->bytes;
    if (!p->packs_b && !is_compact)
        deepest = SHALLOW;
    p->layer_depth = parts(p->piece_depth, parts(p->piece_depth, deepest));

    /* The processor keeps up by itself when there is little arithmetic between loads. */
    double line_bytes = (double)p->matrices * (double)(x->depth * p->bytes);
    if (x->rows <= MANY_ROWS)
        p->prefetches_b = p->panels > 1 && line_bytes * (double)x->columns > CACHED_BYTES;
    else
        p->prefetches_a = p->panels > 2 && line_bytes * (double)x->rows > CACHED_BYTES;
}

static double count_vectors(const product *p)
{
    return (double)(p->matrices * p->first.rows * p->vectors);
}

static double estimate_cycles(const product *p)
{
    return count_vectors(p) * (4 + 0.6 * (double)p->first.depth);
}

static int64_t tiles_wanted(const product *p)
{
    double cycles = estimate_cycles(p);
    int64_t threads = cycles < SHARED_CYCLES ? 1 : frit_threads_that_pay(p->launch, cycles),
            each = 1;
    while (threads > 1 && each < p->launch->chunks_per_thread &&
           (double)(2 * each * threads * TILE_CYCLES) <= cycles)
        each *= 2;
    return threads * each;
}

/* Cutting the rows repeats the packing of `b`, but leaves each thread with the rows that it has in
 * the sub-kernels around the product. */
static void cut_into_tiles(product *p)
{
    const block *x = &p->first;
    int64_t wanted = parts(tiles_wanted(p), p->matrices * p->pieces);
    p->column_tiles = parts(p->panels * panel_bytes(p), PACKED_BYTES);
    p->row_tiles = parts(x->rows, TILE_ROWS);
    while (p->row_tiles * p->column_tiles < wanted) {
        int64_t rows = x->rows / p->row_tiles, columns = x->columns / p->column_tiles;
        frit_bool repacks = p->column_tiles > 1 || p->piece_depth > p->layer_depth;
        if ((2 * rows < columns || (repacks && rows <= MANY_ROWS)) && p->column_tiles < p->panels)
            p->column_tiles = fewer(2 * p->column_tiles, p->panels);
        else
            p->row_tiles *= 2;
    }
    p->tile_rows = 4 * parts(x->rows, 4 * p->row_tiles);
    p->row_tiles = parts(x->rows, p->tile_rows);
    p->tiles = p->matrices * p->pieces * p->row_tiles * p->column_tiles;

    int64_t panels = p->packs_b ? parts(p->panels, p->column_tiles) + 1 : 0;
    int64_t bytes = (int64_t)sizeof(workspace) + band_bytes(p) + panels * panel_bytes(p);
    p->workspace_bytes = parts(bytes, CACHE_LINE) * CACHE_LINE;
}

static int run(product *p, int kernel)
{
    frit_launch *launch = p->launch;
    int64_t workspaces_bytes = launch->threads * p->workspace_bytes;
    frit_buffer *memory =
        frit_acquire(launch, (size_t)(workspaces_bytes + (p->pieces - 1) * result_bytes(p)));
    if (!memory)
        return FRIT_STATUS_MEMORY;
    p->workspaces = memory->data;
    p->later_pieces = p->workspaces + workspaces_bytes;
    for (int thread = 0; thread < launch->threads; thread++)
        workspace_of(p, thread)->packed_corner = NULL;

    frit_task tiles = {run_tiles, p, 0, p->tiles, 1, estimate_cycles(p), kernel};
    frit_task sums = {add_pieces,
                      p,
                      0,
                      p->matrices * p->first.rows,
                      1,
                      2 * count_vectors(p) * (double)p->pieces,
                      FRIT_NO_KERNEL};
    frit_parallel(launch, &tiles);
    if (p->pieces > 1 && !launch->interruption)
        frit_parallel(launch, &sums);
    frit_recycle(launch, memory);
    return launch->interruption;
}

/* BLAS's threads spin long after each call, and take the cores from frit's. That counts against
 * BLAS if tasks and products alternate, but in its favour if the caller has just used it. Its inner
 * loops are also a little faster when no side is short. The least limit is where it starts its
 * threads. */
static frit_bool is_for_blas(const block *x, frit_product_mix mix)
{
    double multiplies = (double)x->rows * (double)x->columns * (double)x->depth;
    if (mix == FRIT_MANY_PRODUCTS && fewer(x->rows, fewer(x->columns, x->depth)) <= SHORT_SIDE)
        return 0;
    return multiplies > (mix == FRIT_ONLY_PRODUCTS ? 2.5e5 : 2e6);
}

int frit_multiply(frit_launch *launch, int bytes, int rank, const frit_slot *operands,
                  frit_product_mix mix, int kernel)
{
    product p = {.launch = launch, .bytes = bytes};
    const block *x = &p.first;
    read_operands(&p, rank, operands);
    if (!result_bytes(&p) || !x->depth || x->out.across != bytes || is_for_blas(x, mix))
        return FRIT_DECLINED;

    merge_stack(&p);
    cut_into_pieces(&p);
    orient(&p);
    if (!(p.how = frit_product_method(bytes, x->columns)))
        return FRIT_DECLINED;
    choose_layout(&p);
    cut_into_tiles(&p);
    return run(&p, kernel);
}

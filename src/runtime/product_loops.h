/* product_loops.h: a `product_method` for floats of BITS, in vectors of VECTOR_BYTES, on a TARGET
 * whose registers hold ROWS pairs of them. Its names end in SUFFIX.
 *
 * There are no loops for remainders. A vector or a row that would pass an edge moves back to
 * overlap its neighbour, and both write the same values there.
 */

#define JOINED(name, bits, suffix) name##_f##bits##_##suffix
#define EXPANDED(name, bits, suffix) JOINED(name, bits, suffix)
#define NAMED(name) EXPANDED(name, BITS, SUFFIX)

#if BITS == 32
#define REAL float
#define INDEX int32_t
#else
#define REAL double
#define INDEX int64_t
#endif
#define VECTOR NAMED(vector)
#define QUAD NAMED(quad)
#define SIZE ((int64_t)sizeof(REAL))
#define LANES (VECTOR_BYTES / SIZE)
#define AT(type, x, row, column) (*(type *)from(x, row, column).data)

typedef REAL VECTOR __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
typedef REAL QUAD __attribute__((vector_size(4 * SIZE), aligned(1), may_alias));

/* Products may be fused with sums here, as they are in BLAS. */
#ifdef __clang__
#define CONTRACT _Pragma("clang fp contract(on)")
#define SHUFFLE __builtin_shufflevector
#else
#define CONTRACT
#define SHUFFLE(x, y, ...) __builtin_shuffle(x, y, (NAMED(order)){__VA_ARGS__})
typedef INDEX NAMED(order) __attribute__((vector_size(4 * SIZE)));
#endif

/* FOR unrolls, but not under gcc's sanitizer, which would then take a minute to compile it. */
#if defined(__clang__)
#define TUNED __attribute__((target(TARGET)))
#define FOR(i, count) _Pragma("clang loop unroll(full)") for (int i = 0; i < (count); i++)
#elif defined(__SANITIZE_ADDRESS__)
#define TUNED __attribute__((target(TARGET)))
#define FOR(i, count) for (int i = 0; i < (count); i++)
#else
#define TUNED __attribute__((target(TARGET), optimize("O2", "fp-contract=fast")))
#define FOR(i, count) _Pragma("GCC unroll 8") for (int i = 0; i < (count); i++)
#endif

/* Copies four columns of four, which are contiguous, into rows. */
TUNED FRIT_INLINED void NAMED(transpose)(matrix to, matrix source)
{
    QUAD a = AT(QUAD, source, 0, 0), b = AT(QUAD, source, 0, 1);
    QUAD c = AT(QUAD, source, 0, 2), d = AT(QUAD, source, 0, 3);
    QUAD even_ab = SHUFFLE(a, b, 0, 4, 2, 6), odd_ab = SHUFFLE(a, b, 1, 5, 3, 7);
    QUAD even_cd = SHUFFLE(c, d, 0, 4, 2, 6), odd_cd = SHUFFLE(c, d, 1, 5, 3, 7);
    AT(QUAD, to, 0, 0) = SHUFFLE(even_ab, even_cd, 0, 1, 4, 5);
    AT(QUAD, to, 1, 0) = SHUFFLE(odd_ab, odd_cd, 0, 1, 4, 5);
    AT(QUAD, to, 2, 0) = SHUFFLE(even_ab, even_cd, 2, 3, 6, 7);
    AT(QUAD, to, 3, 0) = SHUFFLE(odd_ab, odd_cd, 2, 3, 6, 7);
}

TUNED static void NAMED(copy)(const matrix *target, const matrix *origin, int64_t rows,
                              int64_t columns)
{
    const matrix to = {target->data, target->down, SIZE}, source = *origin;
    if (source.across == SIZE && columns >= LANES) {
        for (int64_t i = 0; i < rows; i++) {
            for (int64_t j = 0; j < columns - LANES; j += LANES)
                AT(VECTOR, to, i, j) = AT(VECTOR, source, i, j);
            AT(VECTOR, to, i, columns - LANES) = AT(VECTOR, source, i, columns - LANES);
        }
    } else if (source.down == SIZE && rows >= 4 && columns >= 4) {
        for (int64_t next = 0; next < columns; next += 4) {
            int64_t j = fewer(next, columns - 4);
            for (int64_t i = 0; i < rows - 4; i += 4)
                NAMED(transpose)(from(to, i, j), from(source, i, j));
            NAMED(transpose)(from(to, rows - 4, j), from(source, rows - 4, j));
        }
    } else {
        for (int64_t j = 0; j < columns; j++)
            for (int64_t i = 0; i < rows; i++)
                AT(REAL, to, i, j) = AT(REAL, source, i, j);
    }
}

TUNED static void NAMED(add)(void *total, const void *term, int64_t count)
{
    REAL *to = total;
    const REAL *source = term;
    for (; count >= LANES; count -= LANES, to += LANES, source += LANES)
        *(VECTOR *)to += *(const VECTOR *)source;
    while (count--)
        *to++ += *source++;
}

/* Sums `rows` by `vectors` in registers, starting at row `first`. Gives `rows`. */
TUNED FRIT_INLINED int NAMED(step)(const block *x, int64_t first, const int rows, const int vectors)
{
    CONTRACT
    VECTOR sums[8][3];
    char *out[8];
    int64_t a_offsets[8], offsets[3];
    FOR (v, vectors)
        offsets[v] = (v && v == vectors - 1 ? x->columns - LANES : v * LANES) * SIZE;
    FOR (i, rows) {
        int64_t row = i ? fewer(i, x->rows - 1 - first) : 0;
        a_offsets[i] = row * x->a.down;
        out[i] = from(x->out, first + row, 0).data;
        __builtin_prefetch(out[i] + vectors * VECTOR_BYTES - 1, 1);
        FOR (v, vectors)
            sums[i][v] = (VECTOR){0};
    }

    const char *a = from(x->a, first, 0).data, *b = x->b.data;
    int64_t left = x->depth;
    do {
        FOR (i, rows)
            FOR (v, vectors)
                sums[i][v] += *(const REAL *)(a + a_offsets[i]) * *(const VECTOR *)(b + offsets[v]);
        a += x->a.across;
        b += x->b.down;
    } while (--left);

    if (x->adds)
        FOR (i, rows)
            FOR (v, vectors)
                sums[i][v] += *(VECTOR *)(out[i] + offsets[v]);
    FOR (i, rows)
        FOR (v, vectors)
            *(VECTOR *)(out[i] + offsets[v]) = sums[i][v];
    return rows;
}

/* Each shape keeps eight sums or more in flight, which hides their latency. */
TUNED static void NAMED(multiply)(const block *x, lookahead *ahead)
{
    for (int64_t row = 0; row < x->rows;) {
        int64_t left = x->rows - row;
        if (ahead->runs)
            prefetch_some(ahead);
        if (x->columns <= LANES)
            row += NAMED(step)(x, row, 8, 1);
        else if (x->columns > 2 * LANES)
            row += NAMED(step)(x, row, 4, 3);
        else if (left <= 4 || (left > ROWS && left <= 8))
            row += NAMED(step)(x, row, 4, 2);
        else
            row += NAMED(step)(x, row, ROWS, 2);
    }
}

static const product_method NAMED(method) = {NAMED(multiply), NAMED(copy), NAMED(add), LANES, ROWS};

#undef BITS
#undef REAL
#undef INDEX

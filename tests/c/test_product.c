/* Matrix products: odd shapes and strides, any number of threads, interrupts and memory. */
#include "check.h"
#include "random.h"
#include "runtime/services.h"

#include <math.h>

/* The loops for AVX-512 are also built from pairs of narrower vectors, to run anywhere. */
#define frit_product_method native_method
#include "runtime/product_methods.c" /* NOLINT(bugprone-suspicious-include) */
#undef frit_product_method

static bool is_wide;

#ifdef __x86_64__
#undef TARGET
#undef SUFFIX
#define TARGET "avx2,fma"
#define SUFFIX paired
#define BITS 32
#include "runtime/product_loops.h"
#define BITS 64
#include "runtime/product_loops.h"
#endif

const product_method *frit_product_method(int bytes, int64_t columns)
{
#ifdef __x86_64__
    if (is_wide)
        return bytes == 4 ? &method_f32_paired : &method_f64_paired;
#endif
    return native_method(bytes, columns);
}

enum { RANK = 4, OUT = 0, A, B };

/* Each has exactly the memory that its elements span, so that a sanitizer sees any overrun. */
typedef struct {
    frit_slot start, dims[RANK], strides[RANK];
} array;

typedef struct {
    int bytes;
    int64_t stack[2], rows, depth, columns;
} shape;

static int64_t below(int64_t limit)
{
    return (int64_t)(random_bits() % (uint64_t)limit);
}

static void *element(const array *x, int bytes, int64_t item, int64_t row, int64_t column)
{
    int64_t index[] = {item / x->dims[1].i64, item % x->dims[1].i64, row, column}, offset = 0;
    for (int axis = 0; axis < RANK; axis++)
        offset += index[axis] * x->strides[axis].i64;
    return (char *)x->start.ref.data + offset * bytes;
}

static double load(const array *x, int bytes, int64_t item, int64_t row, int64_t column)
{
    const void *place = element(x, bytes, item, row, column);
    return bytes == 4 ? *(const float *)place : *(const double *)place;
}

/* An operand may be transposed, padded, stepped, reversed or broadcast. Gives its memory. */
static void *lay_out(array *x, shape s, int64_t rows, int64_t columns, bool is_operand,
                     size_t *size)
{
    static const int steps[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, -1, 2, 0};
    const int64_t dims[] = {s.stack[0], s.stack[1], rows, columns};
    bool is_transposed = is_operand && !below(3), is_shared = is_operand && !below(3);
    int64_t span = 1, start = 0;
    for (int turn = RANK - 1; turn >= 0; turn--) {
        int axis = is_transposed && turn >= 2 ? 5 - turn : turn;
        int64_t step = !is_operand ? 1 : is_shared && axis < 2 ? 0 : steps[below(12)];
        int64_t stride = step * (turn < RANK - 1 && !below(6) ? span + 3 : span);
        x->dims[axis].i64 = dims[axis];
        x->strides[axis].i64 = stride;
        span += llabs(stride) * (dims[axis] - 1);
        start -= stride < 0 ? stride * (dims[axis] - 1) : 0;
    }

    char *memory = malloc(*size = (size_t)(span * s.bytes));
    for (int64_t i = 0; i < span; i++)
        if (s.bytes == 4)
            ((float *)memory)[i] = (float)(random_fraction() - 0.5);
        else
            ((double *)memory)[i] = random_fraction() - 0.5;
    x->start.ref.data = memory + start * s.bytes;
    return memory;
}

static int multiply(const array x[3], int bytes, int threads, const frit_host *host)
{
    frit_launch launch;
    frit_begin_launch(&launch, host, NULL, NULL, threads);
    launch.task_threads = threads;
    launch.last_poll_ns = 1;
    int status = frit_multiply(&launch, bytes, RANK, &x->start, FRIT_MANY_PRODUCTS, 0);
    CHECK_INT(launch.pool.live_bytes, 0);
    CHECK(launch.pool.peak_live_bytes < (size_t)(2 << 20) + (size_t)threads * (300 << 10));
    frit_end_launch(&launch);
    return status;
}

/* With random weights on the columns, which shows any wrong element without the cubic cost. */
static void check_values(const array x[3], shape s, int64_t item)
{
    double *weights = malloc((size_t)(s.columns + s.depth) * sizeof(double));
    double *b_sums = weights + s.columns;
    for (int64_t j = 0; j < s.columns; j++)
        weights[j] = 1 + random_fraction();
    for (int64_t k = 0; k < s.depth; k++) {
        b_sums[k] = 0;
        for (int64_t j = 0; j < s.columns; j++)
            b_sums[k] += load(&x[B], s.bytes, item, k, j) * weights[j];
    }
    for (int64_t i = 0; i < s.rows; i++) {
        double error = 0;
        for (int64_t j = 0; j < s.columns; j++)
            error += load(&x[OUT], s.bytes, item, i, j) * weights[j];
        for (int64_t k = 0; k < s.depth; k++)
            error -= load(&x[A], s.bytes, item, i, k) * b_sums[k];
        CHECK(fabs(error) < (s.bytes == 4 ? 1e-6 : 1e-12) * (double)(s.depth * s.columns));
    }
    free(weights);
}

static void check_shape(shape s)
{
    array x[3];
    size_t size;
    void *a = lay_out(&x[A], s, s.rows, s.depth, true, &size);
    void *b = lay_out(&x[B], s, s.depth, s.columns, true, &size);
    void *out = lay_out(&x[OUT], s, s.rows, s.columns, false, &size);
    char *before = memcpy(malloc(size), out, size);

    CHECK_INT(multiply(x, s.bytes, 1, NULL), 0);
    for (int64_t item = 0; item < s.stack[0] * s.stack[1]; item++)
        check_values(x, s, item);

    char *alone = memcpy(malloc(size), out, size);
    memcpy(out, before, size);
    CHECK_INT(multiply(x, s.bytes, 2 + (int)below(7), NULL), 0);
    CHECK(!memcmp(out, alone, size));
    free(a), free(b), free(out), free(before), free(alone);
}

static void test_random_shapes(void)
{
    static const int64_t limits[][3] = {
        {20, 20, 70},  {3, 40, 40},    {70, 70, 70},   {8, 300, 500},
        {30, 600, 90}, {1200, 20, 40}, {16, 5000, 16}, {150, 300, 128},
    };
    for (int round = 0; round < 320; round++) {
        const int64_t *most = limits[round % 8];
        bool is_stack = round % 8 < 2 || !below(8);
        is_wide = round / 8 % 2;
        check_shape((shape){round / 16 % 2 ? 4 : 8,
                            {is_stack ? 1 + below(2) : 1, is_stack ? 1 + below(3) : 1},
                            1 + below(most[0]),
                            1 + below(most[1]),
                            1 + below(most[2])});
    }
}

static void test_operands_larger_than_the_cache(void)
{
    for (int round = 0; round < 4; round++) {
        is_wide = round % 2;
        check_shape((shape){8, {1, 1}, 5 + 4 * round, 201, 703});
        check_shape((shape){8, {1, 1}, 701, 203, 51});
    }
}

static int always(frit_launch *launch)
{
    (void)launch;
    return 1;
}

/* Every element of each operand is the same one. */
static void describe_constants(array x[3], shape s, double *out)
{
    static double one = 1;
    const int64_t sides[3][2] = {{s.rows, s.columns}, {s.rows, s.depth}, {s.depth, s.columns}};
    for (int k = 0; k < 3; k++)
        x[k] = (array){{.ref.data = k == OUT ? out : &one},
                       {{.i64 = 1}, {.i64 = 1}, {.i64 = sides[k][0]}, {.i64 = sides[k][1]}}};
    x[OUT].strides[2].i64 = s.columns;
    x[OUT].strides[3].i64 = 1;
}

static void test_an_interrupt_stops_a_tile(void)
{
    array x[3];
    double out[4] = {0};
    describe_constants(x, (shape){.rows = 2, .depth = 10000000, .columns = 2}, out);
    CHECK_INT(multiply(x, 8, 1, &(frit_host){.interrupted = always}), FRIT_STATUS_HOST);
    CHECK(out[0] < 1000);
}

static void test_empty_and_huge_products_are_left_to_the_host(void)
{
    static const int64_t sizes[][3] = {{0, 5, 5}, {5, 0, 5}, {5, 5, 0}, {100000, 100000, 100000}};
    for (int k = 0; k < 4; k++) {
        array x[3];
        describe_constants(x, (shape){8, {1, 1}, sizes[k][0], sizes[k][1], sizes[k][2]}, NULL);
        CHECK_INT(multiply(x, 8, 2, NULL), FRIT_DECLINED);
    }
}

int main(void)
{
    if (!native_method(8, 1))
        return 0;
    test_an_interrupt_stops_a_tile();
    test_empty_and_huge_products_are_left_to_the_host();
    test_random_shapes();
    test_operands_larger_than_the_cache();
    return 0;
}

/* Integer ops, casts and products at their edges, against wide arithmetic and what NumPy gives. */
#include "check.h"
#include "random.h"
#include "runtime/scalar.h"

#include <math.h>

typedef __int128 wide;

static const int64_t edges[] = {
    0,  1,  2,  3,   7,   8,   15,        16,      31,        32,        63,
    64, 65, 11, 127, 128, 255, INT16_MAX, 1 << 15, INT32_MAX, 1LL << 31, INT64_MAX,
};
enum { EDGES = 2 * sizeof edges / sizeof *edges };

static int64_t edge(int i)
{
    return i % 2 ? ~edges[i / 2] : edges[i / 2];
}

static wide floor_quotient(wide a, wide b)
{
    return b ? a / b - (a % b != 0 && (a < 0) != (b < 0)) : 0;
}

/* Stops once the power is past 64 bits. */
static wide bounded_power(wide base, wide exponent)
{
    wide power = 1;
    for (wide i = exponent > 70 ? 70 + exponent % 2 : exponent; i > 0; i--)
        if (power >= INT64_MIN && power <= -(wide)INT64_MIN)
            power *= base;
    return power;
}

#define FOR_EDGE_PAIRS(t, checks)                                              \
    for (int i = 0; i < EDGES * EDGES; i++) {                                  \
        frit_##t a = (frit_##t)edge(i / EDGES), b = (frit_##t)edge(i % EDGES); \
        wide x = a, y = b;                                                     \
        bool shift_fits = y >= 0 && y < 8 * (int)sizeof a;                     \
        checks(t)                                                              \
    }

#define INTEGER_CHECKS(t)                                                          \
    CHECK(frit_add_##t(a, b) == (frit_##t)(x + y));                                \
    CHECK(frit_mul_##t(a, b) == (frit_##t)((uint64_t)a * (uint64_t)b));            \
    CHECK(frit_abs_##t(a) == (frit_##t)(x < 0 ? -x : x));                          \
    CHECK(frit_sign_##t(a) == (frit_##t)((x > 0) - (x < 0)));                      \
    CHECK(frit_floordiv_##t(a, b) == (frit_##t)floor_quotient(x, y));              \
    CHECK(frit_mod_##t(a, b) == (frit_##t)(y ? x - floor_quotient(x, y) * y : 0)); \
    CHECK(frit_fmod_##t(a, b) == (frit_##t)(y ? x % y : 0));                       \
    CHECK(frit_floordiv_##t(a, 8) == x >> 3 && frit_mod_##t(a, 8) == (x & 7));     \
    CHECK(frit_shl_##t(a, b) == (frit_##t)(shift_fits ? (uint64_t)a << y : 0));    \
    CHECK(frit_shr_##t(a, b) == (frit_##t)(x >> (shift_fits ? y : 100)));

#define SIGNED_CHECKS(t)                                                                \
    INTEGER_CHECKS(t)                                                                   \
    wide power = bounded_power(x, y), shifted = x * ((wide)1 << (shift_fits ? y : 64)); \
    CHECK(frit_mul_overflows_##t(a, b) == (x * y != (frit_##t)(x * y)));                \
    CHECK(frit_shl_overflows_##t(a, b) == (shifted != (frit_##t)shifted));              \
    CHECK(frit_pow_overflows_##t(a, b) == (power != (frit_##t)power));                  \
    CHECK(y < 0 || power != (frit_##t)power || frit_pow_##t(a, b) == power);

static void test_integers(void)
{
    FOR_EDGE_PAIRS(i8, SIGNED_CHECKS)
    FOR_EDGE_PAIRS(i16, SIGNED_CHECKS)
    FOR_EDGE_PAIRS(i32, SIGNED_CHECKS)
    FOR_EDGE_PAIRS(i64, SIGNED_CHECKS)
    FOR_EDGE_PAIRS(u8, INTEGER_CHECKS)
    FOR_EDGE_PAIRS(u16, INTEGER_CHECKS)
    FOR_EDGE_PAIRS(u32, INTEGER_CHECKS)
    FOR_EDGE_PAIRS(u64, INTEGER_CHECKS)
}

static void test_casts_in_range(void)
{
    for (int i = 0; i < 100000; i++) {
        int64_t n = (int64_t)random_bits() >> random_bits() % 64;
        double x = (double)n * random_fraction();
        CHECK(frit_f64_from_i64(n) == (double)n);
        CHECK(frit_i64_from_f64(x) == (int64_t)x);
        CHECK(frit_u64_from_f64(2 * fabs(x)) == (uint64_t)(2 * fabs(x)));
    }
}

static void test_casts_out_of_range(void)
{
    CHECK_INT(frit_i64_from_f64(NAN), INT64_MIN);
    CHECK_INT(frit_i64_from_f32(0x1p63f), INT64_MIN);
    CHECK_INT(frit_i32_from_f64(3e9), INT32_MIN);
    CHECK_INT(frit_i16_from_f32(7e4f), 4464);
    CHECK_INT(frit_u8_from_f64(-300), 212);
    CHECK_INT(frit_u8_from_f64(INFINITY), 0);
    CHECK_INT(frit_u32_from_f32(3e9f), 3000000000);
    CHECK_INT(frit_u32_from_f64(-1.5), UINT32_MAX);
    CHECK(frit_u64_from_f64(-1.5) == UINT64_MAX && frit_u64_from_f64(1e20) == 0);
}

/* The shape that gcc 12.2 turns into one fused instruction. */
__attribute__((noinline)) static void multiply(frit_c128 *restrict out, const frit_c128 *z, int n)
{
#pragma omp simd
    for (int i = 0; i < n; i++)
        out[i] = frit_mul_c128(z[i], z[n + i]);
}

static void test_products_are_rounded(void)
{
    enum { LENGTH = 16 };
    frit_c128 z[2 * LENGTH], products[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
        double x = random_fraction();
        z[i] = z[LENGTH + i] = (frit_c128){x, x};
    }
    multiply(products, z, LENGTH);
    for (int i = 0; i < LENGTH; i++)
        CHECK(products[i].re == 0);
}

int main(void)
{
    test_integers();
    test_products_are_rounded();
    test_casts_in_range();
    test_casts_out_of_range();
}

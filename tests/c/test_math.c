/* The math functions against long double libm, and their strips against their scalar forms.
 *
 * Built with the flags of a kernel. With a number of rounds as its argument, it prints the worst
 * error of each function.
 */
#include "check.h"
#include "random.h"
#include "runtime/scalar.h"

#include <float.h>
#include <math.h>

/* The promise is four from NumPy, whose own error adds to this. */
#define MOST_ULPS 3.75

enum { STRIP_LENGTH = 509 };

static long double exact_logaddexp(long double x, long double y)
{
    return (x > y ? x : y) + log1pl(expl(x == y ? 0 : -fabsl(x - y)));
}

/* clang-format off */
#define INLINE_OPS(X) X(exp) X(log) X(tanh)
#define UNARY_OPS(X)                                                                        \
    X(exp2) X(expm1) X(sinh) X(cosh) X(erf) X(log2) X(log10) X(log1p) X(asinh) X(acosh)     \
    X(atanh) X(cbrt) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(erfc)
#define BINARY_OPS(X) X(pow, powl) X(hypot, hypotl) X(atan2, atan2l) X(fmod, fmodl)         \
    X(logaddexp, exact_logaddexp)
#define DIVISIONS(X) X(mod) X(floordiv)
/* clang-format on */

typedef void evaluator(double *out, const double *x, const double *y, bool as_strip);

typedef struct {
    const char *name;
    long double (*exact)(long double x, long double y);
    evaluator *f32, *f64;
} function;

#define EVALUATOR(name, t, strip, ...)                                                   \
    static void name##_##t(double *out, const double *x, const double *y, bool as_strip) \
    {                                                                                    \
        frit_##t results[STRIP_LENGTH], xs[STRIP_LENGTH], ys[STRIP_LENGTH];              \
        for (int i = 0; i < STRIP_LENGTH; i++)                                           \
            xs[i] = (frit_##t)x[i], ys[i] = (frit_##t)y[i];                              \
        (void)ys;                                                                        \
        strip;                                                                           \
        for (int i = 0; i < STRIP_LENGTH; i++)                                           \
            out[i] = as_strip ? results[i] : frit_##name##_##t(__VA_ARGS__);             \
    }
#define SIMD_LOOP(name, t) \
    _Pragma("omp simd") for (int i = 0; i < STRIP_LENGTH; i++) results[i] = frit_##name##_##t(xs[i])
#define STRIP_1(name, t) frit_##name##_##t##_strip(results, xs, STRIP_LENGTH)
#define STRIP_2(name, t) frit_##name##_##t##_strip(results, xs, ys, STRIP_LENGTH)
#define EVALUATORS(name, strip, ...)                    \
    EVALUATOR(name, f32, strip(name, f32), __VA_ARGS__) \
    EVALUATOR(name, f64, strip(name, f64), __VA_ARGS__)
#define EXACT(name)                                               \
    static long double exact_##name(long double x, long double y) \
    {                                                             \
        (void)y;                                                  \
        return name##l(x);                                        \
    }

#define DEFINE_INLINE(name) EXACT(name) EVALUATORS(name, SIMD_LOOP, xs[i])
#define DEFINE_UNARY(name) EXACT(name) EVALUATORS(name, STRIP_1, xs[i])
#define DEFINE_BINARY(name, exact) EVALUATORS(name, STRIP_2, xs[i], ys[i])
#define DEFINE_DIVISION(name) EVALUATORS(name, STRIP_2, xs[i], ys[i])
INLINE_OPS(DEFINE_INLINE)
UNARY_OPS(DEFINE_UNARY)
BINARY_OPS(DEFINE_BINARY)
DIVISIONS(DEFINE_DIVISION)

#define ROW(name, exact) {#name, exact, name##_f32, name##_f64},
#define UNARY_ROW(name) ROW(name, exact_##name)
static const function functions[] = {INLINE_OPS(UNARY_ROW) UNARY_OPS(UNARY_ROW) BINARY_OPS(ROW)};

/* Samples */

static double random_special(void)
{
    static const double values[] = {
        0,       INFINITY, NAN,     1,       0.5,       2,     3,      64,     M_PI,   M_PI_2,
        DBL_MIN, DBL_MAX,  FLT_MIN, FLT_MAX, 0x1p-1074, 1e-45, 88.722, 103.97, 709.78, 745.13,
    };
    return values[random_bits() % (sizeof values / sizeof *values)];
}

static double random_magnitude(int kind, bool single)
{
    double u = random_fraction();
    switch (kind) {
    case 0:
        return random_special();
    case 1:
        return single ? exp2(u * 278 - 150) : ldexp(1 + u, (int)(random_bits() % 2099) - 1075);
    case 2:
        return exp2(u * 50 - 8);
    case 3:
        return u * (single ? 110 : 760);
    case 4:
        return u * 7;
    case 5:
        return u * 1.5;
    case 6:
        return 1 + (u - 0.5) * exp2(-50 * random_fraction());
    case 7:
        return M_PI_2 * floor(exp2(u * (single ? 18 : 41)));
    default:
        return floor(u * 70);
    }
}

static void fill(double *samples, bool single)
{
    int kind = (int)(random_bits() % 10);
    for (int i = 0; i < STRIP_LENGTH; i++) {
        double value = random_magnitude(kind ? kind - 1 : (int)(random_bits() % 9), single);
        value = random_bits() % 3 ? value : -value;
        samples[i] = single ? (float)value : value;
    }
}

/* Accuracy */

static bool identical(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static double ulps_off(double actual, long double exact, long double scale, bool single)
{
    double rounded = single ? (float)exact : (double)exact;
    if (!isfinite(rounded) || !isfinite(actual) || exact == 0)
        return identical(actual, rounded) ? 0 : INFINITY;
    int exponent = ilogbl(fmaxl(scale, single ? FLT_MIN : DBL_MIN));
    return (double)ldexpl(fabsl(actual - exact), (single ? 23 : 52) - exponent);
}

static double worst_error(const function *f, bool single, int rounds)
{
    double x[STRIP_LENGTH], y[STRIP_LENGTH], strip[STRIP_LENGTH], scalar[STRIP_LENGTH];
    double worst = 0;
    while (rounds--) {
        fill(x, single);
        fill(y, single);
        (single ? f->f32 : f->f64)(strip, x, y, true);
        (single ? f->f32 : f->f64)(scalar, x, y, false);
        for (int i = 0; i < STRIP_LENGTH; i++) {
            long double exact = f->exact(x[i], y[i]), scale = fabsl(exact);
            /* Its rounded difference and its final sum lose the same bits as NumPy's. */
            if (f->exact == exact_logaddexp)
                scale = fmaxl(scale, 1);
            double error = ulps_off(scalar[i], exact, scale, single);
            if (error > MOST_ULPS || !identical(strip[i], scalar[i])) {
                fprintf(stderr, "%s(%a, %a) in f%d is %a, or %a in a strip: %.2f ULP from %La\n",
                        f->name, x[i], y[i], single ? 32 : 64, scalar[i], strip[i], error, exact);
                return INFINITY;
            }
            worst = fmax(worst, error);
        }
    }
    return worst;
}

static void test_accuracy(int rounds, bool prints)
{
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        double f32 = worst_error(&functions[i], true, rounds);
        double f64 = worst_error(&functions[i], false, rounds);
        if (prints)
            printf("| `%s` | %.1f | %.1f |\n", functions[i].name, f32, f64);
        else
            CHECK(f32 <= MOST_ULPS && f64 <= MOST_ULPS);
    }
}

/* Exactness */

#define CHECK_DIVISION(name, t)            \
    name##_##t(out, x, y, true);           \
    for (int i = 0; i < STRIP_LENGTH; i++) \
        CHECK(identical(out[i], frit_reference_##name##_##t((frit_##t)x[i], (frit_##t)y[i])));
#define CHECK_DIVISIONS(name) CHECK_DIVISION(name, f32) CHECK_DIVISION(name, f64)

static void test_division_is_exact(int rounds)
{
    double x[STRIP_LENGTH], y[STRIP_LENGTH], out[STRIP_LENGTH];
    while (rounds--) {
        fill(x, rounds % 2);
        fill(y, rounds % 2);
        DIVISIONS(CHECK_DIVISIONS)
    }
}

static void test_whole_powers_are_exact(void)
{
    for (int base = 2; base < 20000; base++) {
        double power = 1;
        for (int n = 0; power < 0x1p53; n++, power *= base) {
            CHECK(frit_pow_f64(-base, n) == (n % 2 ? -power : power));
            CHECK(power > 0x1p24 || frit_pow_f32((float)base, (float)n) == power);
        }
        CHECK(frit_pow_f64((double)base * base, 0.5) == base);
        CHECK(frit_cbrt_f64((double)base * base * base) == base);
        CHECK(base > 256 || frit_cbrt_f32((float)(base * base * base)) == (float)base);
    }
}

static void test_logarithms_of_powers_are_exact(void)
{
    for (int n = -1074; n < 1024; n++)
        CHECK(frit_exp2_f64(n) == ldexp(1, n) && frit_log2_f64(ldexp(1, n)) == n);
    for (int n = -149; n < 128; n++)
        CHECK(frit_exp2_f32((float)n) == ldexpf(1, n) && frit_log2_f32(ldexpf(1, n)) == (float)n);
    for (int n = -300; n <= 300; n++)
        CHECK(frit_log10_f64(pow(10, n)) == n);
    for (int n = -37; n <= 38; n++)
        CHECK(frit_log10_f32((float)pow(10, n)) == (float)n);
}

#define CHECK_BOTH(name, expected, ...)                         \
    CHECK(frit_##name##_f32(__VA_ARGS__) == (float)(expected)); \
    CHECK(frit_##name##_f64(__VA_ARGS__) == (expected))

static void test_familiar_values_are_exact(void)
{
    CHECK_BOTH(exp, 1, 0);
    CHECK_BOTH(exp, M_E, 1);
    CHECK_BOTH(log, 0, 1);
    CHECK_BOTH(log, 1, M_E);
    CHECK_BOTH(log, M_LN2, 2);
    CHECK_BOTH(cos, 1, 0);
    CHECK_BOTH(cos, -1, M_PI);
    CHECK_BOTH(sin, 1, M_PI_2);
    CHECK_BOTH(erfc, 1, 0);
    CHECK_BOTH(cosh, 1, 0);
    CHECK_BOTH(tanh, 1, 19.5);
    CHECK_BOTH(atan, M_PI_4, 1);
    CHECK_BOTH(asin, M_PI_2, 1);
    CHECK_BOTH(acos, M_PI_2, 0);
    CHECK_BOTH(acos, M_PI, -1);
    CHECK_BOTH(atan2, M_PI, 0, -1);
    CHECK_BOTH(atan2, M_PI_2, 1, 0);
    CHECK_BOTH(hypot, 13, 5, 12);
    CHECK_BOTH(logaddexp, M_LN2, 0, 0);
}

static void test_digamma(void)
{
    const double euler = 0.577215664901532860607;
    long double at_whole = -euler, at_half = -euler - 2 * M_LN2;
    for (int n = 1; n < 100; at_whole += 1.0L / n, at_half += 1 / (n - 0.5L), n++) {
        CHECK(fabsl(frit_digamma_f64(n) / at_whole - 1) < 1e-15);
        CHECK(fabsl(frit_digamma_f64(n - 0.5) - at_half) < 2e-15);
        CHECK(fabsl(frit_digamma_f64(1.5 - n) - at_half) < 2e-15);
    }
    CHECK(frit_digamma_f64(0) == -INFINITY && frit_digamma_f64(-0.0) == INFINITY);
    CHECK(isnan(frit_digamma_f64(-2)) && isnan(frit_digamma_f64(-INFINITY)));
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 100;
    test_accuracy(rounds, argc > 1);
    test_division_is_exact(rounds);
    test_whole_powers_are_exact();
    test_logarithms_of_powers_are_exact();
    test_familiar_values_are_exact();
    test_digamma();
}

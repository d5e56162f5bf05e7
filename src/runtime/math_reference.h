/* math_reference.h: plain, scalar forms of the ops that libm lacks. See precision.h. */

static inline REAL FN(reference_mod)(REAL x, REAL y)
{
    return FN(mod_from_remainder)(LIBM(fmod)(x, y), y);
}

static inline REAL FN(reference_floordiv)(REAL x, REAL y)
{
    return FN(floordiv_from_remainder)(LIBM(fmod)(x, y), x, y);
}

static inline REAL FN(reference_logaddexp)(REAL x, REAL y)
{
    /* Equal infinities have no difference. */
    REAL distance = x == y ? 0 : FN(abs)(x - y);
    return FN(greater)(x, y) + LIBM(log1p)(LIBM(exp)(-distance));
}

#if FRIT_PRECISION == 64

/* lgamma() itself writes a global. */
double lgamma_r(double, int *); /* NOLINT(readability-redundant-declaration) */

static inline double frit_reference_lgamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

static inline double frit_positive_digamma(double x)
{
    if (!(x < 16)) {
        /* The asymptotic series, whose coefficients are Bernoulli numbers B(2k) / 2k. */
        double z = 1 / (x * x);
        double series = 1. / 12 - z * (1. / 120 - z * (1. / 252 - z * (1. / 240 - z / 132)));
        return __builtin_log(x) - 0.5 / x - z * series;
    }

    /* digamma(x + 1) = digamma(x) + 1 / x moves x into [1, 2]. */
    double sum = 0;
    if (x < 1)
        sum -= 1 / x++;
    while (x > 2)
        sum += 1 / --x;
    double past_root = (x - 0x1.762d86356be3fp+0) - 0x1.b86a722197829p-54;
    return sum + past_root * frit_digamma_polynomial_f64(x - 1.5);
}

static inline double frit_reference_digamma(double x)
{
    if (!(x < 0))
        return frit_positive_digamma(x);
    double fraction = x - __builtin_rint(x);
    if (fraction == 0)
        return NOT_A_NUMBER;
    return frit_positive_digamma(1 - x) - 2 * HALF_PI / __builtin_tan(2 * HALF_PI * fraction);
}

#endif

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

static inline double frit_reference_digamma(double x)
{
    const double pi = 3.14159265358979323846;
    double sum = 0;
    if (x == 0)
        return -1 / x;
    if (x < 0) {
        double fraction = x - __builtin_rint(x);
        if (fraction == 0)
            return NOT_A_NUMBER;
        sum = -pi / __builtin_tan(pi * fraction);
        x = 1 - x;
    }
    for (; x < 16; x += 1)
        sum -= 1 / x;
    double z = 1 / (x * x);
    double series = 1. / 12 - z * (1. / 120 - z * (1. / 252 - z * (1. / 240 - z / 132)));
    return sum + (__builtin_log(x) - 0.5 / x - z * series);
}

#endif

#include "numeric/inline_ufuncs.h"

#include <math.h>

#include "numeric/powers.h"

#define FORMULA(name) \
    static frit_node *name(frit_builder *b, const void *use __attribute__((unused)), frit_node *x[])
#define USE ((const frit_ufunc_use *)use)

FORMULA(plain)
{
    return frit_apply(b, USE->op, x);
}

FORMULA(same)
{
    (void)b;
    return x[0];
}

FORMULA(logical)
{
    for (int i = 0; i < frit_ops[USE->op].arity; i++)
        x[i] = frit_cast(b, FRIT_BOOL, x[i]);
    return plain(b, use, x);
}

/* NumPy has loops that compare an i64 with a u64 by value. */
FORMULA(compare)
{
    if (x[0]->type.dtype == x[1]->type.dtype)
        return plain(b, use, x);
    bool signed_first = frit_node_in(x[0], FRIT_S);
    frit_node *negative = OP(LT, x[!signed_first], INT(0));
    bool if_negative = USE->op == FRIT_OP_NE || (signed_first && USE->op != FRIT_OP_EQ);
    x[!signed_first] = frit_cast(b, FRIT_U64, x[!signed_first]);
    return frit_select(b, negative, frit_truth(b, if_negative), plain(b, use, x));
}

FORMULA(compare_swapped)
{
    return compare(b, use, (frit_node *[]){x[1], x[0]});
}

FORMULA(classify)
{
    return frit_node_in(x[0], FRIT_FC) ? plain(b, use, x)
                                       : frit_truth(b, USE->op == FRIT_OP_ISFINITE);
}

FORMULA(rounding)
{
    return frit_node_in(x[0], FRIT_F) ? plain(b, use, x) : x[0];
}

FORMULA(skipping_nan)
{
    if (frit_node_in(x[0], FRIT_F))
        return plain(b, use, x);
    return frit_apply(b, USE->op == FRIT_OP_FMIN ? FRIT_OP_MIN : FRIT_OP_MAX, x);
}

static bool numpy_fuses_products(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return true;
#endif
}

/* Iterating a complex product magnifies its last bit, so round as NumPy's vector loop does. */
FORMULA(multiply)
{
    if (!frit_node_in(x[0], FRIT_C) || USE->on_scalars || !numpy_fuses_products())
        return OP(MUL, x[0], x[1]);
    frit_node *xr = OP(REAL, x[0]), *xi = OP(IMAG, x[0]);
    frit_node *yr = OP(REAL, x[1]), *yi = OP(IMAG, x[1]);
    frit_node *real = OP(FMA, xr, yr, OP(NEG, OP(MUL, xi, yi)));
    return OP(COMPLEX, real, OP(FMA, xr, yi, OP(MUL, xi, yr)));
}

FORMULA(square)
{
    return multiply(b, use, (frit_node *[]){x[0], x[0]});
}

FORMULA(reciprocal)
{
    return OP(DIV, LIKE(x[0], 1), x[0]);
}

FORMULA(exact_power)
{
    return frit_power(b, x[0], x[1]);
}

/* Only recent versions of NumPy do. */
static bool loop_takes_roots(void)
{
    static int answer = -1;
    if (answer < 0) {
        PyObject *power = PyObject_CallFunction(frit_ufunc_named("power"), "dd", -0.0, 0.5);
        answer = power && signbit(PyFloat_AsDouble(power));
        Py_XDECREF(power);
        PyErr_Clear();
    }
    return answer;
}

/* For a lone exponent of a half, NumPy takes the root, which differs at -0 and -inf. Elsewhere
 * the power stays, since the root has no slope in the exponent. */
FORMULA(power)
{
    frit_node *result = frit_power(b, x[0], x[1]);
    if (!frit_node_in(x[0], FRIT_F) || !USE->last_is_scalar || USE->on_scalars ||
        !(USE->is_operator || loop_takes_roots()))
        return result;
    frit_node *takes_root = OP(EQ, x[1], LIKE(x[1], 0.5));
    if (takes_root->op != FRIT_OP_CONST)
        takes_root = OP(AND, takes_root, OP(OR, OP(EQ, x[0], LIKE(x[0], 0)), OP(ISINF, x[0])));
    return frit_select(b, takes_root, OP(SQRT, x[0]), result);
}

FORMULA(absolute)
{
    if (frit_node_in(x[0], FRIT_C) && USE->on_scalars)
        return OP(HYPOT, OP(REAL, x[0]), OP(IMAG, x[0]));
    return OP(ABS, x[0]);
}

FORMULA(conjugate)
{
    return frit_node_in(x[0], FRIT_C) ? OP(COMPLEX, OP(REAL, x[0]), OP(NEG, OP(IMAG, x[0]))) : x[0];
}

FORMULA(radians)
{
    return OP(MUL, x[0], OP(DIV, LIKE(x[0], M_PI), LIKE(x[0], 180)));
}

FORMULA(degrees)
{
    return OP(MUL, x[0], OP(DIV, LIKE(x[0], 180), LIKE(x[0], M_PI)));
}

FORMULA(heaviside)
{
    frit_node *zero = LIKE(x[0], 0);
    frit_node *step = frit_select(b, OP(LT, x[0], zero), zero, OP(SIGN, x[0]));
    return frit_select(b, OP(EQ, x[0], zero), x[1], step);
}

/* A row whose formula needs no op names the nearest. */
/* clang-format off */
/*    name           inlined  op         formula */
#define UFUNCS(X)                                     \
    X(add,           ANY,     ADD,       plain)       \
    X(subtract,      IFC,     SUB,       plain)       \
    X(multiply,      ANY,     MUL,       multiply)    \
    X(divide,        FC,      DIV,       plain)       \
    X(floor_divide,  IF,      FLOORDIV,  plain)       \
    X(remainder,     IF,      MOD,       plain)       \
    X(fmod,          IF,      FMOD,      plain)       \
    X(power,         IFC,     POW,       power)       \
    X(float_power,   FC,      POW,       exact_power) \
    X(square,        IFC,     MUL,       square)      \
    X(reciprocal,    F,       DIV,       reciprocal)  \
    X(negative,      IFC,     NEG,       plain)       \
    X(positive,      IFC,     CAST,      same)        \
    X(conjugate,     IFC,     CAST,      conjugate)   \
    X(absolute,      ANY,     ABS,       absolute)    \
    X(fabs,          F,       ABS,       plain)       \
    X(sign,          IF,      SIGN,      plain)       \
    X(heaviside,     F,       SIGN,      heaviside)   \
    X(minimum,       BIF,     MIN,       plain)       \
    X(maximum,       BIF,     MAX,       plain)       \
    X(fmin,          BIF,     FMIN,      skipping_nan)\
    X(fmax,          BIF,     FMAX,      skipping_nan)\
    X(bitwise_and,   BI,      AND,       plain)       \
    X(bitwise_or,    BI,      OR,        plain)       \
    X(bitwise_xor,   BI,      XOR,       plain)       \
    X(invert,        BI,      NOT,       plain)       \
    X(left_shift,    I,       SHL,       plain)       \
    X(right_shift,   I,       SHR,       plain)       \
    X(logical_and,   ANY,     AND,       logical)     \
    X(logical_or,    ANY,     OR,        logical)     \
    X(logical_xor,   ANY,     XOR,       logical)     \
    X(logical_not,   ANY,     NOT,       logical)     \
    X(equal,         ANY,     EQ,        compare)     \
    X(not_equal,     ANY,     NE,        compare)     \
    X(less,          ANY,     LT,        compare)     \
    X(less_equal,    ANY,     LE,        compare)     \
    X(greater,       ANY,     LT,        compare_swapped) \
    X(greater_equal, ANY,     LE,        compare_swapped) \
    X(isnan,         ANY,     ISNAN,     classify)    \
    X(isinf,         ANY,     ISINF,     classify)    \
    X(isfinite,      ANY,     ISFINITE,  classify)    \
    X(signbit,       F,       SIGNBIT,   plain)       \
    X(copysign,      F,       COPYSIGN,  plain)       \
    X(floor,         BIF,     FLOOR,     rounding)    \
    X(ceil,          BIF,     CEIL,      rounding)    \
    X(trunc,         BIF,     TRUNC,     rounding)    \
    X(rint,          F,       RINT,      plain)       \
    X(sqrt,          FC,      SQRT,      plain)       \
    X(cbrt,          F,       CBRT,      plain)       \
    X(hypot,         F,       HYPOT,     plain)       \
    X(exp,           FC,      EXP,       plain)       \
    X(exp2,          F,       EXP2,      plain)       \
    X(expm1,         F,       EXPM1,     plain)       \
    X(log,           FC,      LOG,       plain)       \
    X(log2,          F,       LOG2,      plain)       \
    X(log10,         F,       LOG10,     plain)       \
    X(log1p,         F,       LOG1P,     plain)       \
    X(logaddexp,     F,       LOGADDEXP, plain)       \
    X(sin,           F,       SIN,       plain)       \
    X(cos,           F,       COS,       plain)       \
    X(tan,           F,       TAN,       plain)       \
    X(arcsin,        F,       ASIN,      plain)       \
    X(arccos,        F,       ACOS,      plain)       \
    X(arctan,        F,       ATAN,      plain)       \
    X(arctan2,       F,       ATAN2,     plain)       \
    X(sinh,          F,       SINH,      plain)       \
    X(cosh,          F,       COSH,      plain)       \
    X(tanh,          F,       TANH,      plain)       \
    X(arcsinh,       F,       ASINH,     plain)       \
    X(arccosh,       F,       ACOSH,     plain)       \
    X(arctanh,       F,       ATANH,     plain)       \
    X(radians,       F,       MUL,       radians)     \
    X(deg2rad,       F,       MUL,       radians)     \
    X(degrees,       F,       MUL,       degrees)     \
    X(rad2deg,       F,       MUL,       degrees)
/* clang-format on */

static const frit_inline_ufunc forms[] = {
#define X(name, families, op, formula) {#name, FRIT_##families, FRIT_OP_##op, formula},
    UFUNCS(X)
#undef X
};

static PyObject *ufuncs[FRIT_COUNT(forms)];

/* They come from the module that defines them, where a program does not replace them. */
bool frit_add_ufuncs(PyObject *module)
{
    (void)module;
    PyObject *umath = PyImport_ImportModule("numpy._core.umath");
    bool found = umath;
    for (size_t k = 0; found && k < FRIT_COUNT(forms); k++)
        found = (ufuncs[k] = PyObject_GetAttrString(umath, forms[k].name));
    Py_XDECREF(umath);
    return found;
}

const frit_inline_ufunc *frit_inline_form(PyObject *ufunc)
{
    for (size_t k = 0; k < FRIT_COUNT(forms); k++)
        if (ufuncs[k] == ufunc)
            return &forms[k];
    return NULL;
}

PyObject *frit_ufunc_named(const char *name)
{
    for (size_t k = 0; k < FRIT_COUNT(forms); k++)
        if (!strcmp(forms[k].name, name))
            return ufuncs[k];
    FRIT_UNREACHABLE();
}

bool frit_is_comparison(const frit_inline_ufunc *form)
{
    return form && (form->formula == compare || form->formula == compare_swapped);
}

bool frit_is_logical(const frit_inline_ufunc *form)
{
    return form && form->formula == logical;
}

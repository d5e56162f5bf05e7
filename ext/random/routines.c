#include "random/routines.h"

#include "base/context.h"
#include "random/legacy.h"
#include "random/pcg.h"
#include "random/ziggurat.h"

#include <dlfcn.h>

static int64_t integer_parameter(const frit_draw *draw, int k, int64_t i)
{
    return ((const int64_t *)draw->parameters[k].data)[i * draw->parameters[k].step];
}

void frit_locate(const frit_draw *draw)
{
    double *out = draw->out;
    if (!draw->arity)
        return;
    if (draw->parameters[0].step || draw->parameters[1].step) {
        for (int64_t i = 0; i < draw->count; i++)
            out[i] = frit_real_parameter(draw, 0, i) + frit_real_parameter(draw, 1, i) * out[i];
    } else if (draw->count) {
        double shift = frit_real_parameter(draw, 0, 0), scale = frit_real_parameter(draw, 1, 0);
        for (int64_t i = 0; i < draw->count; i++)
            out[i] = shift + scale * out[i];
    }
}

/* Each of these calls the functions of one signature in numpy/random/distributions.h. */

static void fill(const frit_draw *draw, void *function)
{
    ((void (*)(bitgen_t *, npy_intp, void *))function)(draw->bits, draw->count, draw->out);
}

static double real(const frit_draw *draw, void *function, int64_t i)
{
#define X(k) frit_real_parameter(draw, k, i)
    bitgen_t *bits = draw->bits;
    switch (draw->arity) {
    case 0:
        return ((double (*)(bitgen_t *))function)(bits);
    case 1:
        return ((double (*)(bitgen_t *, double))function)(bits, X(0));
    case 2:
        return ((double (*)(bitgen_t *, double, double))function)(bits, X(0), X(1));
    default:
        return ((double (*)(bitgen_t *, double, double, double))function)(bits, X(0), X(1), X(2));
    }
#undef X
}

static void reals(const frit_draw *draw, void *function)
{
    double *out = draw->out;
    for (int64_t i = 0; i < draw->count; i++)
        out[i] = real(draw, function, i);
}

static void counts(const frit_draw *draw, void *function)
{
    int64_t (*count)(bitgen_t *, double) = function;
    int64_t *out = draw->out;
    for (int64_t i = 0; i < draw->count; i++)
        out[i] = count(draw->bits, frit_real_parameter(draw, 0, i));
}

static void binomials(const frit_draw *draw, void *function)
{
    /* What NumPy has worked out for the last parameters: a `binomial_t`, with room to grow. */
    static _Thread_local double memo[64];
    int64_t (*binomial)(bitgen_t *, double, int64_t, void *) = function;
    int64_t *out = draw->out;
    for (int64_t i = 0; i < draw->count; i++)
        out[i] = binomial(draw->bits, frit_real_parameter(draw, 1, i),
                          integer_parameter(draw, 0, i), memo);
}

/* Given the first, the last, and whether to reject by a mask as `RandomState` does. */
#define INTEGERS(type)                                                                            \
    static void type##s(const frit_draw *draw, void *function)                                    \
    {                                                                                             \
        void (*bounded)(bitgen_t *, type##_t, type##_t, npy_intp, bool, void *) = function;       \
        type##_t first = (type##_t)integer_parameter(draw, 0, 0);                                 \
        type##_t range = (type##_t)((type##_t)integer_parameter(draw, 1, 0) - first);             \
        bounded(draw->bits, first, range, draw->count, integer_parameter(draw, 2, 0), draw->out); \
    }
INTEGERS(uint8)
INTEGERS(uint16)
INTEGERS(uint32)
INTEGERS(uint64)

/* These are NumPy's ways to choose, over its function for one integer from zero to `last`. */

static int64_t up_to(const frit_draw *draw, void *function, int64_t last)
{
    uint64_t (*bounded)(bitgen_t *, uint64_t, uint64_t, uint64_t, bool) = function;
    return (int64_t)bounded(draw->bits, 0, (uint64_t)last, 0, false);
}

static void exchange(int64_t items[], int64_t i, int64_t j)
{
    int64_t item = items[i];
    items[i] = items[j];
    items[j] = item;
}

static void permutation(const frit_draw *draw, void *function)
{
    uint64_t (*interval)(bitgen_t *, uint64_t) = function;
    int64_t *out = draw->out;
    for (int64_t i = 0; i < draw->count; i++)
        out[i] = i;
    for (int64_t i = draw->count - 1; i > 0; i--)
        exchange(out, i, (int64_t)interval(draw->bits, (uint64_t)i));
}

/* Floyd's algorithm, then a shuffle. Given the population, for counts whose square is small. */
static void distinct(const frit_draw *draw, void *function)
{
    int64_t *out = draw->out;
    for (int64_t i = 0; i < draw->count; i++) {
        int64_t last = integer_parameter(draw, 0, 0) - draw->count + i;
        int64_t candidate = up_to(draw, function, last);
        bool taken = false;
        for (int64_t j = 0; j < i; j++)
            taken |= out[j] == candidate;
        out[i] = taken ? last : candidate;
    }
    for (int64_t i = draw->count - 1; i > 0; i--)
        exchange(out, i, up_to(draw, function, i));
}

static frit_routine routines[] = {
    {"legacy_exponential", frit_legacy_exponentials, "random_standard_uniform"},
    {"legacy_normal", frit_legacy_normals, "random_standard_uniform", frit_find_spare_normal},
    {"random_beta", reals},
    {"random_binomial", binomials},
    {"random_bounded_uint8_fill", uint8s},
    {"random_bounded_uint16_fill", uint16s},
    {"random_bounded_uint32_fill", uint32s},
    {"random_bounded_uint64_fill", uint64s},
    {"random_chisquare", reals},
    {"random_distinct", distinct, "random_bounded_uint64"},
    {"random_exponential", reals},
    {"random_gamma", reals},
    {"random_geometric", counts},
    {"random_gumbel", reals},
    {"random_laplace", reals},
    {"random_logistic", reals},
    {"random_lognormal", reals},
    {"random_normal", frit_normals, "random_standard_normal", frit_learn_normals},
    {"random_normal_f", frit_single_normals, "random_standard_normal_f", frit_learn_single_normals},
    {"random_permutation", permutation, "random_interval"},
    {"random_poisson", counts},
    {"random_rayleigh", reals},
    {"random_standard_cauchy", reals},
    {"random_standard_exponential_fill", fill},
    {"random_standard_exponential_fill_f", fill},
    {"random_standard_t", reals},
    {"random_triangular", reals},
    {"random_uniform", frit_uniforms, "random_standard_uniform_fill", frit_learn_pcg},
    {"random_uniform_f", fill, "random_standard_uniform_fill_f"},
    {"random_weibull", reals},
};

static void *exported_by_numpy(const char *symbol)
{
    PyObject *module = PyImport_ImportModule("numpy.random._generator");
    PyObject *name = module ? PyModule_GetFilenameObject(module) : NULL;
    PyObject *path = name ? PyUnicode_EncodeFSDefault(name) : NULL;
    void *library = path ? dlopen(PyBytes_AS_STRING(path), RTLD_LAZY | RTLD_NOLOAD) : NULL;
    Py_XDECREF(path);
    Py_XDECREF(name);
    Py_XDECREF(module);
    return library ? dlsym(library, symbol) : NULL;
}

static bool bind(frit_routine *routine)
{
    void *function = exported_by_numpy(routine->symbol ? routine->symbol : routine->name);
    /* The import may have let another thread bind it, and draw from it. */
    if (function && !routine->function && (!routine->prepare || routine->prepare(function)))
        routine->function = function;
    return routine->function;
}

const frit_routine *frit_find_routine(const char *name)
{
    for (frit_routine *routine = routines; routine < routines + FRIT_COUNT(routines); routine++)
        if (!strcmp(routine->name, name) && (routine->function || bind(routine)))
            return routine;
    if (!PyErr_Occurred())
        PyErr_Format(PyExc_LookupError, "this NumPy does not allow for %s", name);
    return NULL;
}

PyObject *frit_bit_generator(PyObject *source, bitgen_t **bits)
{
    PyObject *owner = PyObject_GetAttrString(source, "_bit_generator");
    PyObject *capsule = owner ? PyObject_GetAttrString(owner, "capsule") : NULL;
    *bits = capsule ? PyCapsule_GetPointer(capsule, "BitGenerator") : NULL;
    Py_XDECREF(capsule);
    if (!*bits)
        Py_CLEAR(owner);
    return owner;
}

PyObject *frit_scratch_source(void)
{
    PyObject *random = PyImport_ImportModule("numpy.random");
    PyObject *bits = random ? PyObject_CallMethod(random, "PCG64", "i", 1) : NULL;
    PyObject *source = bits ? PyObject_CallMethod(random, "RandomState", "O", bits) : NULL;
    Py_XDECREF(bits);
    Py_XDECREF(random);
    return source;
}

/* For a source that no other thread knows of, and scalars that are `np.float64` or `np.int64`. */
static PyObject *draw_now(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *name;
    PyArrayObject *out;
    PyObject *scalars[FRIT_MAX_PARAMETERS] = {0};
    frit_draw draw = {0};
    if (!PyArg_ParseTuple(args, "sOO!|OOO", &name, &draw.source, &PyArray_Type, &out, &scalars[0],
                          &scalars[1], &scalars[2]))
        return NULL;
    const frit_routine *routine = frit_find_routine(name);
    PyObject *owner = routine ? frit_bit_generator(draw.source, &draw.bits) : NULL;
    if (!owner)
        return NULL;

    int64_t values[FRIT_MAX_PARAMETERS];
    for (int k = 0; k < FRIT_MAX_PARAMETERS && scalars[k]; k++) {
        PyArray_ScalarAsCtype(scalars[k], &values[k]);
        draw.parameters[draw.arity++].data = &values[k];
    }
    draw.out = PyArray_DATA(out);
    draw.count = PyArray_SIZE(out);
    routine->run(&draw, routine->function);
    Py_DECREF(owner);
    Py_RETURN_NONE;
}

bool frit_add_random(PyObject *module)
{
    static PyMethodDef functions[] = {{"draw", draw_now, METH_VARARGS, NULL}, {0}};
    return PyModule_AddFunctions(module, functions) == 0;
}

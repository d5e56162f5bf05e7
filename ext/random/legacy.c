#include "random/legacy.h"

#include <math.h>

typedef double uniform_function(bitgen_t *);

void frit_legacy_exponentials(const frit_draw *draw, void *function)
{
    uniform_function *uniform = function;
    double *out = draw->out;
    for (int64_t i = 0; i < draw->count; i++)
        out[i] = frit_real_parameter(draw, 0, i) * -log(1 - uniform(draw->bits));
}

/* Normals come in pairs, and a `RandomState` keeps the second for its next draw. `set_state` takes
 * as long as a thousand draws, so we find by experiment where in the object that is. */
typedef struct {
    int present;
    double value;
} spare_normal;

static size_t spare_offset;

static spare_normal *spare_at(PyObject *source, size_t offset)
{
    return (spare_normal *)((char *)source + offset);
}

/* Whether the spare is now `expected` at the offset, which is sought if it is still zero. */
static bool keeps(PyObject *source, PyObject *state, spare_normal expected, size_t *offset)
{
    PyObject *changes =
        Py_BuildValue("{sisd}", "has_gauss", expected.present, "gauss", expected.value);
    bool changed = changes && PyDict_Update(state, changes) == 0;
    PyObject *done = changed ? PyObject_CallMethod(source, "set_state", "(O)", state) : NULL;
    size_t last = *offset ? *offset : (size_t)Py_TYPE(source)->tp_basicsize - sizeof expected;
    bool found = false;
    for (size_t at = *offset; done && !found && at <= last; at += sizeof(double)) {
        const spare_normal *spare = spare_at(source, at);
        if ((found = spare->present == expected.present && spare->value == expected.value))
            *offset = at;
    }
    Py_XDECREF(done);
    Py_XDECREF(changes);
    return found;
}

bool frit_find_spare_normal(void *Py_UNUSED(function))
{
    PyObject *source = frit_scratch_source();
    PyObject *state = source ? PyObject_CallMethod(source, "get_state", "O", Py_False) : NULL;
    size_t offset = 0;
    bool found = state && keeps(source, state, (spare_normal){1, M_PI}, &offset) &&
                 keeps(source, state, (spare_normal){0, M_E}, &offset);
    if (found)
        spare_offset = offset;
    Py_XDECREF(state);
    Py_XDECREF(source);
    return found;
}

/* Marsaglia's polar method. */
static double normal(bitgen_t *bits, uniform_function *uniform, spare_normal *spare)
{
    if (spare->present) {
        double value = spare->value;
        *spare = (spare_normal){0};
        return value;
    }
    double x, y, square;
    do {
        x = 2 * uniform(bits) - 1;
        y = 2 * uniform(bits) - 1;
        square = x * x + y * y;
    } while (square >= 1 || square == 0);
    double stretch = sqrt(-2 * log(square) / square);
    *spare = (spare_normal){1, stretch * x};
    return stretch * y;
}

void frit_legacy_normals(const frit_draw *draw, void *function)
{
    double *out = draw->out;
    for (int64_t i = 0; i < draw->count; i++)
        out[i] = normal(draw->bits, function, spare_at(draw->source, spare_offset));
    frit_locate(draw);
}

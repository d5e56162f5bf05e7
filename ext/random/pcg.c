#include "random/pcg.h"

/* The function by which a `PCG64` is known. */
static uint64_t (*next_of_pcg)(void *state);

static double next_double(frit_pcg *pcg)
{
    return (double)(int64_t)(frit_next_word(pcg) >> 11) * 0x1p-53;
}

static bool lies_in(PyObject *object, const void *address, size_t bytes)
{
    return (uintptr_t)address - (uintptr_t)object <= (size_t)Py_TYPE(object)->tp_basicsize - bytes;
}

static bool is_as_expected(PyObject *bit_generator, const bitgen_t *bits)
{
    const frit_pcg *theirs = *(frit_pcg **)bits->state;
    if (!lies_in(bit_generator, theirs, sizeof *theirs))
        return false;
    frit_pcg ours = *theirs;
    return frit_next_word(&ours) == bits->next_uint64(bits->state) &&
           next_double(&ours) == bits->next_double(bits->state) && ours.state == theirs->state;
}

bool frit_learn_pcg(void *Py_UNUSED(unused))
{
    bitgen_t *bits;
    PyObject *source = frit_scratch_source();
    PyObject *bit_generator = source ? frit_bit_generator(source, &bits) : NULL;
    if (bit_generator && is_as_expected(bit_generator, bits))
        __atomic_store_n(&next_of_pcg, bits->next_uint64, __ATOMIC_RELAXED);
    Py_XDECREF(bit_generator);
    Py_XDECREF(source);
    return !PyErr_Occurred();
}

frit_pcg *frit_as_pcg(const bitgen_t *bits)
{
    bool known = bits->next_uint64 == __atomic_load_n(&next_of_pcg, __ATOMIC_RELAXED);
    return known ? *(frit_pcg **)bits->state : NULL;
}

void frit_uniforms(const frit_draw *draw, void *function)
{
    double *out = draw->out;
    frit_pcg *kept = frit_as_pcg(draw->bits);
    if (kept) {
        frit_pcg pcg = *kept;
        for (int64_t i = 0; i < draw->count; i++)
            out[i] = next_double(&pcg);
        kept->state = pcg.state;
    } else {
        ((void (*)(bitgen_t *, npy_intp, double *))function)(draw->bits, draw->count, out);
    }
    frit_locate(draw);
}

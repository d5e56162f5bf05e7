/* host.c: what a kernel asks of Python. All of it runs on the launching thread. */
#include "boundary/dtypes.h"
#include "boundary/template.h"
#include "dispatch/inner_loop.h"
#include "dispatch/launch.h"
#include "dispatch/scratch.h"
#include "dispatch/signals.h"

#include <fenv.h>
#include <unistd.h>

enum { WAKING_US = 50 };

static PyUFuncObject *matmul;
static int matmul_loops[FRIT_DTYPE_COUNT];

bool frit_prepare_host(void)
{
    PyObject *numpy = PyImport_ImportModule("numpy._core.umath");
    matmul = numpy ? (PyUFuncObject *)PyObject_GetAttrString(numpy, "matmul") : NULL;
    Py_XDECREF(numpy);
    frit_dtype dtype;
    for (int loop = 0; matmul && loop < matmul->ntypes; loop++)
        if (frit_dtype_of_number(matmul->types[(ptrdiff_t)loop * matmul->nargs], &dtype))
            matmul_loops[dtype] = loop;
    return matmul;
}

static int multiply(frit_launch *Py_UNUSED(launch), int dtype, int rank, const frit_slot *slots)
{
    frit_type type = FRIT_ARRAY((frit_dtype)dtype, rank);
    int width = 1 + 2 * rank;
    frit_operand operands[] = {{type, 0}, {type, width}, {type, 2 * width}};
    frit_run_inner_loop(matmul, matmul_loops[dtype], operands, slots);
    return 0;
}

static bool call_loop(const frit_callback *callee, const frit_slot *slots)
{
    if (callee->linalg_error && fetestexcept(FE_INVALID))
        feclearexcept(FE_INVALID);
    frit_run_inner_loop(callee->ufunc, callee->loop, callee->operands.items, slots);
    return !callee->linalg_error || !fetestexcept(FE_INVALID);
}

static bool keep(frit_run *run, PyObject *value, int64_t *handle)
{
    if (!run->owners && !(run->owners = PyList_New(0)))
        return false;
    *handle = PyList_GET_SIZE(run->owners);
    return PyList_Append(run->owners, value) == 0;
}

static bool call_python(frit_run *run, const frit_callback *callee, const frit_slot *slots)
{
    frit_scratch scratch;
    frit_unpacker u = {run->call, &run->launch, slots, .owners = &run->owners, .lending = true};
    u.built = frit_open_scratch(&scratch, run->boundary->results.count * sizeof(PyObject *));
    PyObject *value = u.built && !PyErr_Occurred() ? frit_build(&u, callee->call) : NULL;
    bool returned = value && (!callee->holds || keep(run, value, slots[0].ref.data));
    Py_XDECREF(value);
    if (u.built)
        frit_unpacker_finish(&u, run->boundary);
    frit_close_scratch(&scratch);
    return returned;
}

/* A route's, a constant or a held object, which is borrowed and found without the GIL. */
static PyObject *object_of(const frit_run *run, const frit_result *result, const frit_slot *slots)
{
    if (result->kind == FRIT_TEMPLATE_HELD)
        return PyList_GET_ITEM(run->owners, slots[result->datum.index].i64);
    return result->route ? frit_follow(run->call, result->route) : result->object;
}

static bool draw(frit_run *run, const frit_callback *callee, const frit_slot *slots)
{
    PyObject *source = object_of(run, callee->source, slots);
    bitgen_t *bits = frit_held_bits(&run->generators, source);
    if (!bits) {
        frit_take_gil(run->released);
        bits = frit_hold(&run->generators, source);
        frit_return_gil(run->released);
    }
    if (bits)
        frit_run_draw(callee, slots, source, bits);
    return bits;
}

static int call(frit_launch *launch, int number, const frit_slot *slots)
{
    frit_run *run = (frit_run *)launch;
    const frit_callback *callee = run->boundary->callbacks.items[number];
    bool succeeded;
    if (callee->routine) {
        succeeded = draw(run, callee, slots);
    } else if (callee->call) {
        frit_take_gil(run->released);
        frit_let_go(&run->generators);
        succeeded = call_python(run, callee, slots);
        frit_return_gil(run->released);
    } else {
        succeeded = call_loop(callee, slots);
    }
    if (!succeeded)
        run->failed = callee;
    return succeeded ? 0 : FRIT_STATUS_HOST;
}

static int interrupted(frit_launch *launch)
{
    frit_run *run = (frit_run *)launch;
    if (run->generators.count) {
        frit_take_gil(run->released);
        frit_let_go(&run->generators);
        frit_return_gil(run->released);
        usleep(WAKING_US); /* Locks are not fair: the next draw would beat a thread that waits. */
    }
    return frit_signal_arrived(run->released);
}

const frit_host frit_python_host = {call, multiply, interrupted};

#include "dispatch/draws.h"
#include "boundary/template.h"

/* One if the lock was taken, zero if it is busy, or -1 with an exception set. */
static int acquire(PyObject *lock, bool wait)
{
    PyObject *taken = PyObject_CallMethod(lock, "acquire", "i", wait);
    int outcome = taken ? taken == Py_True : -1;
    Py_XDECREF(taken);
    return outcome;
}

static bool take_lock(frit_held *held, PyObject *lock)
{
    int taken = held->count < FRIT_MAX_HELD ? acquire(lock, false) : 0;
    if (!taken) {
        frit_let_go(held); /* Whoever has this lock may be waiting for one of ours. */
        taken = acquire(lock, true);
    }
    return taken > 0;
}

bitgen_t *frit_hold(frit_held *held, PyObject *source)
{
    frit_hold_on hold = {source};
    hold.bit_generator = PyErr_Occurred() ? NULL : frit_bit_generator(source, &hold.bits);
    hold.lock = hold.bit_generator ? PyObject_GetAttrString(hold.bit_generator, "lock") : NULL;
    if (hold.lock && take_lock(held, hold.lock)) {
        held->items[held->count++] = hold;
        return hold.bits;
    }
    Py_XDECREF(hold.lock);
    Py_XDECREF(hold.bit_generator);
    return NULL;
}

void frit_let_go(frit_held *held)
{
    while (held->count) {
        const frit_hold_on *hold = &held->items[--held->count];
        PyObject *type, *value, *traceback;
        PyErr_Fetch(&type, &value, &traceback);
        Py_XDECREF(PyObject_CallMethod(hold->lock, "release", NULL));
        Py_DECREF(hold->lock);
        Py_DECREF(hold->bit_generator);
        PyErr_Restore(type, value, traceback);
    }
}

void frit_run_draw(const frit_callback *callee, const frit_slot *slots, PyObject *source,
                   bitgen_t *bits)
{
    const frit_operand *operands = callee->operands.items;
    frit_draw draw;
    draw.source = source;
    draw.bits = bits;
    draw.out = slots[0].ref.data;
    draw.count = 1;
    for (int axis = 0; axis < operands[0].type.rank; axis++)
        draw.count *= slots[1 + axis].i64;

    draw.arity = (int)callee->operands.count - 1 - (callee->source->kind == FRIT_TEMPLATE_HELD);
    for (int k = 0; k < draw.arity; k++) {
        const frit_slot *given = slots + operands[1 + k].slot;
        draw.parameters[k] = operands[1 + k].type.rank
                                 ? (frit_parameter){given->ref.data, given[2].i64}
                                 : (frit_parameter){given, 0};
    }
    callee->routine->run(&draw, callee->routine->function);
}

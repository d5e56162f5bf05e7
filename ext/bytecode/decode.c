/* decode.c: list a code object's instructions, translate them, and arrange the blocks. */
#include "bytecode/draft.h"

static bool has_slot(const frit_draft *d, PyObject *name)
{
    FRIT_FOR_EACH (known, d->slot_names)
        if (PyUnicode_Compare(*known, name) == 0)
            return true;
    return false;
}

/* In CPython's order. A cell that is also a local has the one slot. */
static bool name_slots(frit_draft *d)
{
    PyObject *locals = frit_draft_keep(d, PyCode_GetVarnames(d->code));
    PyObject *cells = frit_draft_keep(d, PyCode_GetCellvars(d->code));
    PyObject *free_names = frit_draft_keep(d, PyCode_GetFreevars(d->code));
    if (PyErr_Occurred())
        return false;
    for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(locals); k++)
        FRIT_PUSH(d->ctx, d->slot_names, PyTuple_GET_ITEM(locals, k));
    for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(cells); k++)
        if (!has_slot(d, PyTuple_GET_ITEM(cells, k)))
            FRIT_PUSH(d->ctx, d->slot_names, PyTuple_GET_ITEM(cells, k));
    d->first_free = (int)d->slot_names.count;
    for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(free_names); k++)
        FRIT_PUSH(d->ctx, d->slot_names, PyTuple_GET_ITEM(free_names, k));
    return true;
}

/* Starts the draft again, as one block that says what cannot be decoded. */
static frit_draft_block *refuse(frit_draft *d, const char *what)
{
    d->block_count = 0;
    d->place = (frit_instruction){.line = d->code->co_firstlineno};
    d->block = frit_new_block(d, 0);
    frit_write_instruction(d, FRIT_PY_UNSUPPORTED, 0,
                           frit_draft_keep(d, PyUnicode_FromString(what)));
    return d->block;
}

frit_code *frit_decode(frit_ctx *ctx, PyCodeObject *code, PyObject *kept)
{
    frit_draft d = {ctx, code, kept};
    frit_draft_keep(&d, Py_NewRef(code));
    PyObject *bytecode = frit_draft_keep(&d, PyCode_GetCode(code));
    if (!name_slots(&d) ||
        (FRIT_KNOWS_BYTECODE && !frit_list_code(ctx, code, bytecode, &d.listing)))
        return NULL;
    frit_draft_block *entry = FRIT_KNOWS_BYTECODE
                                  ? frit_write_blocks(&d)
                                  : refuse(&d, "this version of CPython's bytecode");

    PyObject *names = FRIT_TUPLE_OF(k, d.slot_names.count, Py_NewRef(d.slot_names.items[k]));
    names = frit_draft_keep(&d, names);
    frit_code *result = FRIT_NEW(ctx, frit_code, 1);
    *result = (frit_code){(int)d.slot_names.count, d.first_free, names, d.stack_size};
    if (!frit_arrange(&d, entry, result))
        frit_arrange(&d, refuse(&d, "a loop with two entries"), result);
    return PyErr_Occurred() ? NULL : result;
}

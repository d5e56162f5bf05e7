/* binding.c: the decoder as Python sees it, which is for its tests. */
#include "bytecode/cpython.h"
#include "bytecode/instructions.h"

static const char *const opcode_names[] = {
#define X(id, ...) #id,
    FRIT_INSTRUCTIONS(X)
#undef X
};

static PyObject *instruction_as_tuple(const frit_instruction *i)
{
    return Py_BuildValue("siOiii", opcode_names[i->op], i->n, i->k, i->offset, i->line, i->cover);
}

static PyObject *loop_as_tuple(const frit_code_loop *loop, Py_ssize_t slots)
{
    if (!loop)
        Py_RETURN_NONE;
    return Py_BuildValue("iiy#N", loop->header, loop->end, loop->assigned, slots,
                         loop_as_tuple(loop->parent, slots));
}

static PyObject *block_as_tuple(const frit_code_block *b, Py_ssize_t slots)
{
    PyObject *instructions = FRIT_TUPLE_OF(k, b->count, instruction_as_tuple(&b->instructions[k]));
    return Py_BuildValue("N(ii)Ny#", instructions, b->next[0], b->next[1],
                         loop_as_tuple(b->loop, slots), b->live, slots);
}

static PyObject *code_as_tuple(const frit_code *code)
{
    PyObject *blocks =
        FRIT_TUPLE_OF(k, code->block_count, block_as_tuple(&code->blocks[k], code->slot_count));
    return Py_BuildValue("OiiN", code->names, code->first_free, code->stack_size, blocks);
}

typedef struct {
    frit_ctx ctx;
    PyCodeObject *code;
    PyObject *kept, *result;
} request;

static bool decode_request(void *data)
{
    request *r = data;
    const frit_code *code = frit_decode(&r->ctx, r->code, r->kept);
    r->result = code ? code_as_tuple(code) : NULL;
    return true;
}

static PyObject *decode(PyObject *Py_UNUSED(module), PyObject *args)
{
    request r = {0};
    if (!PyArg_ParseTuple(args, "O!", &PyCode_Type, &r.code) || !(r.kept = PyList_New(0)))
        return NULL;
    if (!frit_protect(&r.ctx, decode_request, &r))
        PyErr_NoMemory();
    frit_ctx_release(&r.ctx);
    Py_DECREF(r.kept);
    return r.result;
}

static PyMethodDef functions[] = {{"decode", decode, METH_VARARGS}, {0}};

bool frit_add_bytecode(PyObject *module)
{
    PyObject *known = FRIT_KNOWS_BYTECODE ? Py_True : Py_False;
    return frit_learn_opcodes() && PyModule_AddFunctions(module, functions) == 0 &&
           PyModule_AddObjectRef(module, "knows_bytecode", known) == 0;
}

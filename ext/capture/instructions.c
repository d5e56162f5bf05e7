/* instructions.c: copy what `frit._bytecode.decode` returns into the arena. */
#include "capture/instructions.h"

#include <string.h>

static const char *const opcode_names[] = {
#define X(id, ...) #id,
    FRIT_INSTRUCTIONS(X)
#undef X
};

const char *frit_opcode_name(frit_opcode op)
{
    return opcode_names[op];
}

static int int_at(PyObject *row, int position)
{
    return (int)PyLong_AsLong(PyTuple_GET_ITEM(row, position));
}

static const bool *slots_at(frit_ctx *ctx, PyObject *row, int position, int slot_count)
{
    const char *bits = PyBytes_AS_STRING(PyTuple_GET_ITEM(row, position));
    bool *slots = FRIT_NEW(ctx, bool, slot_count);
    for (int slot = 0; slot < slot_count; slot++)
        slots[slot] = (unsigned char)bits[slot / 8] >> slot % 8 & 1;
    return slots;
}

static frit_opcode opcode_named(PyObject *name)
{
    const char *text = PyUnicode_AsUTF8(name);
    for (size_t op = 0; op < FRIT_COUNT(opcode_names); op++)
        if (strcmp(opcode_names[op], text) == 0)
            return (frit_opcode)op;
    FRIT_UNREACHABLE();
}

static const frit_instruction *copy_instructions(frit_ctx *ctx, PyObject *rows)
{
    frit_instruction *instructions = FRIT_NEW(ctx, frit_instruction, PyList_GET_SIZE(rows));
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(rows); i++) {
        PyObject *row = PyList_GET_ITEM(rows, i);
        instructions[i] = (frit_instruction){
            .op = opcode_named(PyTuple_GET_ITEM(row, 0)),
            .n = int_at(row, 1),
            .k = PyTuple_GET_ITEM(row, 2),
            .offset = int_at(row, 3),
            .line = int_at(row, 4),
            .cover = int_at(row, 5),
        };
    }
    return instructions;
}

static const frit_code_loop *copy_loops(frit_ctx *ctx, PyObject *rows, int slot_count)
{
    frit_code_loop *loops = FRIT_NEW(ctx, frit_code_loop, PyList_GET_SIZE(rows));
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(rows); i++) {
        PyObject *row = PyList_GET_ITEM(rows, i);
        int parent = int_at(row, 2);
        loops[i] = (frit_code_loop){
            .header = int_at(row, 0),
            .end = int_at(row, 1),
            .parent = parent < 0 ? NULL : &loops[parent],
            .assigned = slots_at(ctx, row, 3, slot_count),
        };
    }
    return loops;
}

static const frit_code_block *copy_blocks(frit_ctx *ctx, PyObject *rows,
                                          const frit_code_loop loops[], int slot_count)
{
    frit_code_block *blocks = FRIT_NEW(ctx, frit_code_block, PyList_GET_SIZE(rows));
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(rows); i++) {
        PyObject *row = PyList_GET_ITEM(rows, i);
        PyObject *instructions = PyTuple_GET_ITEM(row, 0);
        int loop = int_at(row, 3);
        blocks[i] = (frit_code_block){
            .count = (int)PyList_GET_SIZE(instructions),
            .instructions = copy_instructions(ctx, instructions),
            .next = {int_at(row, 1), int_at(row, 2)},
            .loop = loop < 0 ? NULL : &loops[loop],
            .live = slots_at(ctx, row, 4, slot_count),
        };
    }
    return blocks;
}

/* Borrowed from `kept`, so that nothing leaks if the arena runs out. */
static PyObject *decode_in_python(PyObject *code, PyObject *kept)
{
    PyObject *module = PyImport_ImportModule("frit._bytecode");
    PyObject *decoded = module ? PyObject_CallMethod(module, "decode", "O", code) : NULL;
    bool is_kept = decoded && PyList_Append(kept, decoded) == 0;
    Py_XDECREF(module);
    Py_XDECREF(decoded);
    return is_kept ? decoded : NULL;
}

const frit_code *frit_decode(frit_ctx *ctx, PyObject *code, PyObject *kept)
{
    PyObject *decoded = decode_in_python(code, kept);
    if (!decoded || decoded == Py_None)
        return NULL;

    PyObject *names = PyTuple_GET_ITEM(decoded, 0);
    PyObject *blocks = PyTuple_GET_ITEM(decoded, 3);
    int slot_count = (int)PyTuple_GET_SIZE(names);
    const frit_code_loop *loops = copy_loops(ctx, PyTuple_GET_ITEM(decoded, 4), slot_count);
    frit_code *result = FRIT_NEW(ctx, frit_code, 1);
    *result = (frit_code){
        .slot_count = slot_count,
        .first_free = int_at(decoded, 1),
        .names = names,
        .stack_size = int_at(decoded, 2),
        .block_count = (int)PyList_GET_SIZE(blocks),
        .blocks = copy_blocks(ctx, blocks, loops, slot_count),
    };
    return result;
}

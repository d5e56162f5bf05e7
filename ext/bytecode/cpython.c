#include "bytecode/cpython.h"

#include "base/context.h"

#include <string.h>

frit_meaning frit_meanings[FRIT_OPCODE_COUNT];

static PyObject *opcode_names; /* A list. */

static const struct {
    const char *name;
    frit_cpython_op op;
} spellings[] = {
#define X(id, ...) {#id, FRIT_CPYTHON_##id},
    FRIT_CPYTHON_OPS(X)
#undef X
    /* These differ from those only in the way that they jump, or in what makes CPython quick. */
    {"CACHE", FRIT_CPYTHON_NOP},
    {"NOT_TAKEN", FRIT_CPYTHON_NOP},
    {"PRECALL", FRIT_CPYTHON_NOP},
    {"COPY_FREE_VARS", FRIT_CPYTHON_NOP},
    {"RESUME", FRIT_CPYTHON_NOP},
    {"END_SEND", FRIT_CPYTHON_NOP},
    {"POP_ITER", FRIT_CPYTHON_POP_TOP},
    {"LOAD_CLOSURE", FRIT_CPYTHON_LOAD_FAST},
    {"LOAD_FAST_CHECK", FRIT_CPYTHON_LOAD_FAST},
    {"LOAD_FAST_BORROW", FRIT_CPYTHON_LOAD_FAST},
    {"LOAD_FAST_BORROW_LOAD_FAST_BORROW", FRIT_CPYTHON_LOAD_FAST_LOAD_FAST},
    {"CONVERT_VALUE", FRIT_CPYTHON_FORMAT_VALUE},
    {"JUMP_FORWARD", FRIT_CPYTHON_JUMP},
    {"JUMP_BACKWARD", FRIT_CPYTHON_JUMP},
    {"JUMP_BACKWARD_NO_INTERRUPT", FRIT_CPYTHON_JUMP},
    {"POP_JUMP_FORWARD_IF_TRUE", FRIT_CPYTHON_POP_JUMP_IF_TRUE},
    {"POP_JUMP_BACKWARD_IF_TRUE", FRIT_CPYTHON_POP_JUMP_IF_TRUE},
    {"POP_JUMP_FORWARD_IF_FALSE", FRIT_CPYTHON_POP_JUMP_IF_FALSE},
    {"POP_JUMP_BACKWARD_IF_FALSE", FRIT_CPYTHON_POP_JUMP_IF_FALSE},
    {"POP_JUMP_FORWARD_IF_NONE", FRIT_CPYTHON_POP_JUMP_IF_NONE},
    {"POP_JUMP_BACKWARD_IF_NONE", FRIT_CPYTHON_POP_JUMP_IF_NONE},
    {"POP_JUMP_FORWARD_IF_NOT_NONE", FRIT_CPYTHON_POP_JUMP_IF_NOT_NONE},
    {"POP_JUMP_BACKWARD_IF_NOT_NONE", FRIT_CPYTHON_POP_JUMP_IF_NOT_NONE},
};

static const frit_control controls[] = {
#define X(id, control, ...) FRIT_##control,
    FRIT_CPYTHON_OPS(X)
#undef X
};

static const struct {
    const char *name, *source;
} descriptions[] = {
    {"GET_AWAITABLE", "`await`"},
    {"GET_AITER", "`async for`"},
    {"LOAD_BUILD_CLASS", "a class definition"},
    {"DELETE_ATTR", "`del` of an attribute"},
    {"DELETE_GLOBAL", "`del` of a global"},
    {"DELETE_DEREF", "`del` of a variable that a closure uses"},
    {"MATCH_CLASS", "a class pattern"},
    {"MATCH_MAPPING", "a mapping pattern"},
    {"MATCH_SEQUENCE", "a sequence pattern"},
};

static frit_meaning meaning_of(const char *name)
{
    frit_cpython_op op = FRIT_CPYTHON_UNKNOWN;
    for (size_t k = 0; k < FRIT_COUNT(spellings); k++)
        if (*spellings[k].name == *name && strcmp(spellings[k].name, name) == 0)
            op = spellings[k].op;
    return (frit_meaning){op, controls[op], strstr(name, "BACKWARD") != NULL};
}

bool frit_learn_opcodes(void)
{
    PyObject *module = PyImport_ImportModule("opcode");
    opcode_names = module ? PyObject_GetAttrString(module, "opname") : NULL;
    Py_XDECREF(module);
    for (int opcode = 0; opcode < FRIT_OPCODE_COUNT; opcode++) {
        PyObject *name = opcode_names ? PyList_GetItem(opcode_names, opcode) : NULL;
        const char *text = name ? PyUnicode_AsUTF8(name) : NULL;
        if (!text)
            return false;
        frit_meanings[opcode] = meaning_of(text);
    }
    return true;
}

PyObject *frit_describe_opcode(int opcode)
{
    PyObject *name = PyList_GET_ITEM(opcode_names, opcode);
    for (size_t k = 0; k < FRIT_COUNT(descriptions); k++)
        if (PyUnicode_CompareWithASCIIString(name, descriptions[k].name) == 0)
            return PyUnicode_FromString(descriptions[k].source);
    return PyUnicode_FromFormat("the bytecode %U", name);
}

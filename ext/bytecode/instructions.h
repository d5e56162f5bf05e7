/* instructions.h: the one stack machine that every CPython version's bytecode is decoded into.
 *
 * Nothing outside this folder knows one version from another. Only the paths that run without an
 * exception are decoded, never a handler.
 */
#ifndef FRIT_BYTECODE_INSTRUCTIONS_H
#define FRIT_BYTECODE_INSTRUCTIONS_H

#include "python.h"

#include "base/context.h"

/* `n` is the instruction's number and `k` its object. The stack's top is on the right, and
 * `stack[-1]` is the top. `pops` and `pushes` are expressions in `n`.
 *
 * The last six rows end a block, and every block ends with one of them. */
/* clang-format off */
/*    id              pops        pushes */
#define FRIT_INSTRUCTIONS(X)                                                                       \
    X(POP,            1,          0)                                                               \
    X(COPY,           0,          1) /* Pushes stack[-n]. */                                       \
    X(SWAP,           0,          0) /* Exchanges stack[-1] and stack[-n]. */                      \
    X(LOAD_CONST,     0,          1) /* Pushes k, which holds no slice. */                         \
    X(LOAD_LOCAL,     0,          1) /* Slot n, named k; from a cell's slot, the cell itself. */   \
    X(STORE_LOCAL,    1,          0)                                                               \
    X(DELETE_LOCAL,   0,          0) /* An error if the slot is unbound. */                        \
    X(CLEAR_LOCAL,    0,          0) /* Unbinds the slot, bound or not. */                         \
    X(MAKE_CELL,      0,          0) /* Wraps slot n, bound or not, in a new cell. */              \
    X(LOAD_CELL,      0,          1) /* The contents of the cell in slot n, named k. */            \
    X(STORE_CELL,     1,          0)                                                               \
    X(LOAD_GLOBAL,    0,          1) /* The global or builtin named k. */                          \
    X(STORE_GLOBAL,   1,          0)                                                               \
    X(LOAD_ATTR,      1,          1) /* owner -> owner.k; methods come bound. */                   \
    X(STORE_ATTR,     2,          0) /* value owner -> */                                          \
    X(LOAD_ITEM,      2,          1) /* owner key -> owner[key] */                                 \
    X(STORE_ITEM,     3,          0) /* value owner key -> */                                      \
    X(DELETE_ITEM,    2,          0) /* owner key -> */                                            \
    X(NEGATIVE,       1,          1)                                                               \
    X(POSITIVE,       1,          1)                                                               \
    X(INVERT,         1,          1)                                                               \
    X(NOT,            1,          1) /* Of any value. */                                           \
    X(BINARY,         2,          1) /* left right -> result; n is a frit_operator. */             \
    X(INPLACE,        2,          1) /* The same for `+=` and its like. */                         \
    X(COMPARE,        2,          1) /* n is Py_LT, Py_LE, Py_EQ, Py_NE, Py_GT or Py_GE. */        \
    X(IS,             2,          1) /* `is not` is IS, NOT. */                                    \
    X(CONTAINS,       2,          1) /* item container -> bool; `not in` is CONTAINS, NOT. */      \
    X(BUILD_TUPLE,    n,          1)                                                               \
    X(BUILD_LIST,     n,          1)                                                               \
    X(BUILD_SET,      n,          1)                                                               \
    X(BUILD_DICT,     2 * n,      1) /* key value key value ... -> dict */                         \
    X(BUILD_SLICE,    3,          1) /* start stop step -> slice */                                \
    X(BUILD_STRING,   n,          1)                                                               \
    X(FORMAT,         2,          1) /* value spec -> str; n is 0, 's', 'r' or 'a'. */             \
    X(LIST_APPEND,    1,          0) /* These seven pop, then add to the container at stack[-n]. */\
    X(LIST_EXTEND,    1,          0)                                                               \
    X(SET_ADD,        1,          0)                                                               \
    X(SET_UPDATE,     1,          0)                                                               \
    X(DICT_ADD,       2,          0) /* key value -> */                                            \
    X(DICT_UPDATE,    1,          0)                                                               \
    X(DICT_MERGE,     1,          0) /* For `**`: a repeated key is a TypeError. */                \
    X(LIST_TO_TUPLE,  1,          1)                                                               \
    X(UNPACK,         1,          n) /* The first item ends on top. */                             \
    X(UNPACK_STARRED, 1,          n % 256 + 1 + n / 256) /* n % 256 items, a list, the rest. */    \
    X(GET_ITER,       1,          1) /* May be given an iterator. */                               \
    X(CALL,           n + 1,      1) /* callee, n arguments; the tuple k names the last few. */    \
    X(CALL_UNPACKED,  n + 2,      1) /* callee iterable, then a dict of keywords if n is 1. */     \
    X(SUPER,          3,          1) /* `super` class self -> what a bare `super()` gives. */      \
    X(MAKE_FUNCTION,  __builtin_popcount(n), 1) /* Of code k; n holds frit_function_parts. */      \
    X(IMPORT,         2,          1) /* level from_list -> the module named k */                   \
    X(IMPORT_FROM,    0,          1) /* module -> module module.k */                               \
    X(ENTER_WITH,     1,          2) /* manager -> manager manager.__enter__() */                  \
    X(EXIT_WITH,      1,          1) /* manager -> manager.__exit__(None, None, None) */           \
    X(YIELD,          1,          1) /* yielded -> sent */                                         \
    X(YIELD_FROM,     1,          1) /* iterable -> what it returns */                             \
    X(JUMP,           0,          0) /* To next[0]. */                                             \
    X(BRANCH,         1,          0) /* On any value: to next[0] if true, else next[1]. */         \
    X(FOR_ITER,       1,          2) /* iterator -> iterator item, to next[0]; when exhausted, */  \
                                     /* pushes nothing, to next[1]. Alone in its block. */         \
    X(RETURN,         1,          0)                                                               \
    X(RAISE,          n,          0) /* Nothing, the exception, or the exception and its cause. */ \
    X(UNSUPPORTED,    0,          0) /* k is a str that says what. */

/*    id        symbol */
#define FRIT_OPERATORS(X)                                                    \
    X(ADD,      "+")  X(AND,      "&")  X(FLOORDIV, "//") X(LSHIFT,   "<<")  \
    X(MATMUL,   "@")  X(MUL,      "*")  X(MOD,      "%")  X(OR,       "|")   \
    X(POW,      "**") X(RSHIFT,   ">>") X(SUB,      "-")  X(TRUEDIV,  "/")   \
    X(XOR,      "^")
/* clang-format on */

typedef enum {
#define X(id, ...) FRIT_PY_##id,
    FRIT_INSTRUCTIONS(X)
#undef X
} frit_opcode;

/* In the order of CPython's own numbers. */
typedef enum {
#define X(id, ...) FRIT_OPERATOR_##id,
    FRIT_OPERATORS(X)
#undef X
} frit_operator;

/* Those that are present lie on the stack in this order. */
typedef enum {
    FRIT_FUNCTION_DEFAULTS = 1,    /* A tuple. */
    FRIT_FUNCTION_KWDEFAULTS = 2,  /* A dict. */
    FRIT_FUNCTION_ANNOTATIONS = 4, /* In a form that depends on the version. */
    FRIT_FUNCTION_CLOSURE = 8,     /* A tuple of cells. */
} frit_function_parts;

/* What, in this code object, would see an exception that an instruction raises. */
typedef enum {
    FRIT_COVER_WITH = 1,
    FRIT_COVER_TRY = 2, /* An `except` or a `finally`. */
} frit_cover;

typedef struct {
    frit_opcode op;
    int n;
    PyObject *k; /* None if the instruction has no object. */
    int offset;  /* In bytes, of the CPython instruction that this came from. */
    int line;
    int cover; /* frit_cover bits. */
} frit_instruction;

typedef struct frit_code_loop frit_code_loop;

typedef struct {
    int count;
    const frit_instruction *instructions;
    int next[2];                /* Block indices, or -1. Only an edge to a header goes backwards. */
    const frit_code_loop *loop; /* The innermost that holds the block, or null. */
    int depth;                  /* Of the stack, on entry. */
    const bool *live;           /* By slot: whether its value on entry may be read. */
} frit_code_block;

/* Blocks `header` up to but not including `end`, entered at the header alone. They include the
 * code that leads only to a `break`, `return` or `raise`, where the bytecode shows that it was
 * written inside. A `for` has FOR_ITER as its header; a `while` starts with the only copy of its
 * test. A `for` whose body never comes round again is a FOR_ITER with no loop. */
struct frit_code_loop {
    int header, end;
    const frit_code_loop *parent;
    const bool *assigned; /* By slot: whether the loop rebinds it. A store into a cell does not. */
};

/* Slots start with the parameters, as `co_varnames` orders them. The caller puts the closure's
 * cells in the slots from `first_free` on, and leaves the others unbound. A comprehension that
 * CPython inlines has slots of its own. A generator's code is its body: see `co_flags`. */
typedef struct {
    int slot_count, first_free;
    PyObject *names; /* A tuple, by slot. */
    int stack_size;
    int block_count;
    const frit_code_block *blocks; /* In reverse postorder, so the entry is first. */
    const char *file, *name;       /* For the caller to fill in. */
} frit_code;

/* The result lives in `ctx` and borrows its objects from new items of the list `kept`. Null if
 * Python raised. */
frit_code *frit_decode(frit_ctx *ctx, PyCodeObject *code, PyObject *kept);

typedef struct {
    int pops, pushes;
} frit_stack_effect;

frit_stack_effect frit_stack_effect_of(frit_opcode op, int n);

static inline bool frit_ends_block(frit_opcode op)
{
    return op >= FRIT_PY_JUMP;
}

#endif

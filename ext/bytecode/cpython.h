/* cpython.h: the instructions of CPython 3.11 to 3.14 that the decoder knows.
 *
 * They are known by name. The running interpreter's `opcode` module supplies the numbers.
 */
#ifndef FRIT_BYTECODE_CPYTHON_H
#define FRIT_BYTECODE_CPYTHON_H

#include "python.h"

#define FRIT_KNOWS_BYTECODE (PY_MAJOR_VERSION == 3 && PY_MINOR_VERSION <= 14)

typedef enum {
    FRIT_GOES_ON,
    FRIT_IDLE,  /* It is left out of listings. */
    FRIT_JUMPS, /* Always. */
    FRIT_FORKS, /* It jumps or goes on. */
    FRIT_ENDS,
} frit_control;

/* The translator is a function in translate.c. Some serve several rows, which then say which of
 * frit's instructions to write. */
/* clang-format off */
/*    id                      control  translator        instruction */
#define FRIT_CPYTHON_OPS(X)                                                     \
    X(UNKNOWN,                ENDS,    unsupported)                             \
    X(NOP,                    IDLE,    unsupported)                             \
    X(EXTENDED_ARG,           IDLE,    unsupported)                             \
    X(PUSH_EXC_INFO,          ENDS,    unsupported)                             \
    X(WITH_EXCEPT_START,      ENDS,    unsupported)                             \
                                                                                \
    X(POP_TOP,                GOES_ON, pop_top)                                 \
    X(PUSH_NULL,              GOES_ON, push_null)                               \
    X(COPY,                   GOES_ON, copy)                                    \
    X(SWAP,                   GOES_ON, swap)                                    \
                                                                                \
    X(LOAD_CONST,             GOES_ON, load_const)                              \
    X(LOAD_SMALL_INT,         GOES_ON, load_small_int)                          \
    X(LOAD_ASSERTION_ERROR,   GOES_ON, load_assertion_error)                    \
    X(LOAD_COMMON_CONSTANT,   GOES_ON, load_common_constant)                    \
    X(LOAD_FAST,              GOES_ON, variable,         FRIT_PY_LOAD_LOCAL)    \
    X(STORE_FAST,             GOES_ON, store_fast)                              \
    X(DELETE_FAST,            GOES_ON, variable,         FRIT_PY_DELETE_LOCAL)  \
    X(LOAD_FAST_LOAD_FAST,    GOES_ON, load_and_load)                           \
    X(STORE_FAST_LOAD_FAST,   GOES_ON, store_and_load)                          \
    X(STORE_FAST_STORE_FAST,  GOES_ON, store_and_store)                         \
    X(LOAD_FAST_AND_CLEAR,    GOES_ON, load_fast_and_clear)                     \
    X(MAKE_CELL,              GOES_ON, variable,         FRIT_PY_MAKE_CELL)     \
    X(LOAD_DEREF,             GOES_ON, variable,         FRIT_PY_LOAD_CELL)     \
    X(STORE_DEREF,            GOES_ON, variable,         FRIT_PY_STORE_CELL)    \
    X(LOAD_GLOBAL,            GOES_ON, load_global)                             \
    X(STORE_GLOBAL,           GOES_ON, named,            FRIT_PY_STORE_GLOBAL)  \
    X(IMPORT_NAME,            GOES_ON, named,            FRIT_PY_IMPORT)        \
    X(IMPORT_FROM,            GOES_ON, named,            FRIT_PY_IMPORT_FROM)   \
                                                                                \
    X(LOAD_ATTR,              GOES_ON, load_attr)                               \
    X(LOAD_METHOD,            GOES_ON, load_method)                             \
    X(LOAD_SUPER_ATTR,        GOES_ON, load_super_attr)                         \
    X(STORE_ATTR,             GOES_ON, named,            FRIT_PY_STORE_ATTR)    \
    X(BINARY_SUBSCR,          GOES_ON, plain,            FRIT_PY_LOAD_ITEM)     \
    X(STORE_SUBSCR,           GOES_ON, plain,            FRIT_PY_STORE_ITEM)    \
    X(DELETE_SUBSCR,          GOES_ON, plain,            FRIT_PY_DELETE_ITEM)   \
    X(BINARY_SLICE,           GOES_ON, sliced,           FRIT_PY_LOAD_ITEM)     \
    X(STORE_SLICE,            GOES_ON, sliced,           FRIT_PY_STORE_ITEM)    \
    X(BUILD_SLICE,            GOES_ON, build_slice)                             \
                                                                                \
    X(UNARY_NEGATIVE,         GOES_ON, plain,            FRIT_PY_NEGATIVE)      \
    X(UNARY_POSITIVE,         GOES_ON, plain,            FRIT_PY_POSITIVE)      \
    X(UNARY_INVERT,           GOES_ON, plain,            FRIT_PY_INVERT)        \
    X(UNARY_NOT,              GOES_ON, plain,            FRIT_PY_NOT)           \
    X(TO_BOOL,                GOES_ON, to_bool)                                 \
    X(BINARY_OP,              GOES_ON, binary_op)                               \
    X(COMPARE_OP,             GOES_ON, compare_op)                              \
    X(IS_OP,                  GOES_ON, negatable,        FRIT_PY_IS)            \
    X(CONTAINS_OP,            GOES_ON, negatable,        FRIT_PY_CONTAINS)      \
    X(CALL_INTRINSIC_1,       GOES_ON, call_intrinsic)                          \
                                                                                \
    X(BUILD_TUPLE,            GOES_ON, counted,          FRIT_PY_BUILD_TUPLE)   \
    X(BUILD_LIST,             GOES_ON, counted,          FRIT_PY_BUILD_LIST)    \
    X(BUILD_SET,              GOES_ON, counted,          FRIT_PY_BUILD_SET)     \
    X(BUILD_MAP,              GOES_ON, counted,          FRIT_PY_BUILD_DICT)    \
    X(BUILD_CONST_KEY_MAP,    GOES_ON, build_const_key_map)                     \
    X(BUILD_STRING,           GOES_ON, counted,          FRIT_PY_BUILD_STRING)  \
    X(LIST_APPEND,            GOES_ON, add_to_container, FRIT_PY_LIST_APPEND)   \
    X(LIST_EXTEND,            GOES_ON, add_to_container, FRIT_PY_LIST_EXTEND)   \
    X(SET_ADD,                GOES_ON, add_to_container, FRIT_PY_SET_ADD)       \
    X(SET_UPDATE,             GOES_ON, add_to_container, FRIT_PY_SET_UPDATE)    \
    X(MAP_ADD,                GOES_ON, add_to_container, FRIT_PY_DICT_ADD)      \
    X(DICT_UPDATE,            GOES_ON, add_to_container, FRIT_PY_DICT_UPDATE)   \
    X(DICT_MERGE,             GOES_ON, add_to_container, FRIT_PY_DICT_MERGE)    \
    X(LIST_TO_TUPLE,          GOES_ON, plain,            FRIT_PY_LIST_TO_TUPLE) \
    X(UNPACK_SEQUENCE,        GOES_ON, counted,          FRIT_PY_UNPACK)        \
    X(UNPACK_EX,              GOES_ON, counted,          FRIT_PY_UNPACK_STARRED)\
    X(FORMAT_VALUE,           GOES_ON, format_value)                            \
    X(FORMAT_SIMPLE,          GOES_ON, format_simple)                           \
    X(FORMAT_WITH_SPEC,       GOES_ON, plain,            FRIT_PY_FORMAT)        \
                                                                                \
    X(KW_NAMES,               GOES_ON, kw_names)                                \
    X(CALL,                   GOES_ON, call)                                    \
    X(CALL_KW,                GOES_ON, call_kw)                                 \
    X(CALL_FUNCTION_EX,       GOES_ON, call_function_ex)                        \
    X(MAKE_FUNCTION,          GOES_ON, make_function)                           \
    X(SET_FUNCTION_ATTRIBUTE, GOES_ON, unsupported)                             \
    X(BEFORE_WITH,            GOES_ON, before_with)                             \
    X(LOAD_SPECIAL,           GOES_ON, load_special)                            \
    X(RETURN_GENERATOR,       GOES_ON, push_null)                               \
    X(YIELD_VALUE,            GOES_ON, plain,            FRIT_PY_YIELD)         \
    X(GET_YIELD_FROM_ITER,    GOES_ON, yield_from)                              \
    X(SEND,                   FORKS,   unsupported)                             \
                                                                                \
    X(JUMP,                   JUMPS,   jump)                                    \
    X(POP_JUMP_IF_TRUE,       FORKS,   branch)                                  \
    X(POP_JUMP_IF_FALSE,      FORKS,   branch)                                  \
    X(POP_JUMP_IF_NONE,       FORKS,   branch)                                  \
    X(POP_JUMP_IF_NOT_NONE,   FORKS,   branch)                                  \
    X(JUMP_IF_TRUE_OR_POP,    FORKS,   branch_or_pop)                           \
    X(JUMP_IF_FALSE_OR_POP,   FORKS,   branch_or_pop)                           \
    X(GET_ITER,               GOES_ON, plain,            FRIT_PY_GET_ITER)      \
    X(FOR_ITER,               FORKS,   for_iter)                                \
    X(END_FOR,                GOES_ON, end_for)                                 \
    X(RETURN_VALUE,           ENDS,    plain,            FRIT_PY_RETURN)        \
    X(RETURN_CONST,           ENDS,    return_const)                            \
    X(RAISE_VARARGS,          ENDS,    counted,          FRIT_PY_RAISE)
/* clang-format on */

typedef enum {
#define X(id, ...) FRIT_CPYTHON_##id,
    FRIT_CPYTHON_OPS(X)
#undef X
} frit_cpython_op;

/* What one of this interpreter's opcodes means. */
typedef struct {
    frit_cpython_op op;
    frit_control control;
    bool jumps_back;
} frit_meaning;

enum { FRIT_OPCODE_COUNT = 256, FRIT_CACHE_OPCODE = 0 };

/* By opcode, once `frit_learn_opcodes` has returned true. */
extern frit_meaning frit_meanings[FRIT_OPCODE_COUNT];

bool frit_learn_opcodes(void);

/* A new str that says what source the opcode comes from, such as "`await`". */
PyObject *frit_describe_opcode(int opcode);

#endif

/* ops.h: every operation of the IR. */
#ifndef FRIT_IR_OPS_H
#define FRIT_IR_OPS_H

#include "ir/type.h"

/* Scalar ops take operands of one dtype, behave as NumPy's ufuncs do and never trap. The name
 * selects the arithmetic in runtime/scalar.h: `add` on f32 is `frit_add_f32`.
 *
 * `cost` is a rough count of cycles per vector. `strip` ops do not vectorise inline; for floats,
 * and i64 division, they also come as `frit_sin_f32_strip(out, x, count)`, which gives the same
 * bits. */
/* clang-format off */
/*    id             name           arity dtypes result   cost strip */
#define FRIT_SCALAR_OPS(X)                                          \
    X(ADD,           add,           2,    ANY,   SAME,    1,   0)   \
    X(SUB,           sub,           2,    IFC,   SAME,    1,   0)   \
    X(MUL,           mul,           2,    ANY,   SAME,    1,   0)   \
    X(DIV,           div,           2,    FC,    SAME,    5,   0)   \
    X(FLOORDIV,      floordiv,      2,    IF,    SAME,    20,  1)   \
    X(MOD,           mod,           2,    IF,    SAME,    20,  1)   \
    X(FMOD,          fmod,          2,    IF,    SAME,    20,  1)   \
    X(POW,           pow,           2,    IFC,   SAME,    60,  1)   \
    X(FMA,           fma,           3,    F,     SAME,    1,   0)   \
    X(NEG,           neg,           1,    IFC,   SAME,    1,   0)   \
    X(ABS,           abs,           1,    ANY,   REAL,    1,   0)   \
    X(SIGN,          sign,          1,    IF,    SAME,    2,   0)   \
    X(MIN,           min,           2,    BIF,   SAME,    1,   0)   \
    X(MAX,           max,           2,    BIF,   SAME,    1,   0)   \
    X(FMIN,          fmin,          2,    F,     SAME,    1,   0)   \
    X(FMAX,          fmax,          2,    F,     SAME,    1,   0)   \
    X(AND,           and,           2,    BI,    SAME,    1,   0)   \
    X(OR,            or,            2,    BI,    SAME,    1,   0)   \
    X(XOR,           xor,           2,    BI,    SAME,    1,   0)   \
    X(NOT,           not,           1,    BI,    SAME,    1,   0)   \
    X(SHL,           shl,           2,    I,     SAME,    1,   0)   \
    X(SHR,           shr,           2,    I,     SAME,    1,   0)   \
    X(EQ,            eq,            2,    ANY,   BOOL,    1,   0)   \
    X(NE,            ne,            2,    ANY,   BOOL,    1,   0)   \
    X(LT,            lt,            2,    ANY,   BOOL,    1,   0)   \
    X(LE,            le,            2,    ANY,   BOOL,    1,   0)   \
    X(ISNAN,         isnan,         1,    FC,    BOOL,    1,   0)   \
    X(ISINF,         isinf,         1,    FC,    BOOL,    1,   0)   \
    X(ISFINITE,      isfinite,      1,    FC,    BOOL,    1,   0)   \
    X(SIGNBIT,       signbit,       1,    F,     BOOL,    1,   0)   \
    X(COPYSIGN,      copysign,      2,    F,     SAME,    1,   0)   \
    X(FLOOR,         floor,         1,    F,     SAME,    1,   0)   \
    X(CEIL,          ceil,          1,    F,     SAME,    1,   0)   \
    X(TRUNC,         trunc,         1,    F,     SAME,    1,   0)   \
    X(RINT,          rint,          1,    F,     SAME,    1,   0)   \
    X(SQRT,          sqrt,          1,    FC,    SAME,    8,   0)   \
    X(CBRT,          cbrt,          1,    F,     SAME,    40,  1)   \
    X(HYPOT,         hypot,         2,    F,     SAME,    20,  1)   \
    X(EXP,           exp,           1,    FC,    SAME,    12,  0)   \
    X(EXP2,          exp2,          1,    F,     SAME,    12,  1)   \
    X(EXPM1,         expm1,         1,    F,     SAME,    16,  1)   \
    X(LOG,           log,           1,    FC,    SAME,    16,  0)   \
    X(LOG2,          log2,          1,    F,     SAME,    18,  1)   \
    X(LOG10,         log10,         1,    F,     SAME,    18,  1)   \
    X(LOG1P,         log1p,         1,    F,     SAME,    20,  1)   \
    X(LOGADDEXP,     logaddexp,     2,    F,     SAME,    35,  1)   \
    X(SIN,           sin,           1,    F,     SAME,    16,  1)   \
    X(COS,           cos,           1,    F,     SAME,    16,  1)   \
    X(TAN,           tan,           1,    F,     SAME,    25,  1)   \
    X(ASIN,          asin,          1,    F,     SAME,    25,  1)   \
    X(ACOS,          acos,          1,    F,     SAME,    25,  1)   \
    X(ATAN,          atan,          1,    F,     SAME,    25,  1)   \
    X(ATAN2,         atan2,         2,    F,     SAME,    30,  1)   \
    X(SINH,          sinh,          1,    F,     SAME,    25,  1)   \
    X(COSH,          cosh,          1,    F,     SAME,    20,  1)   \
    X(TANH,          tanh,          1,    F,     SAME,    18,  0)   \
    X(ASINH,         asinh,         1,    F,     SAME,    40,  1)   \
    X(ACOSH,         acosh,         1,    F,     SAME,    40,  1)   \
    X(ATANH,         atanh,         1,    F,     SAME,    30,  1)   \
    X(ERF,           erf,           1,    F,     SAME,    40,  1)   \
    X(ERFC,          erfc,          1,    F,     SAME,    60,  1)   \
    X(GAMMA,         gamma,         1,    F,     SAME,    300, 1)   \
    X(LGAMMA,        lgamma,        1,    F,     SAME,    200, 1)   \
    X(DIGAMMA,       digamma,       1,    F,     SAME,    200, 1)   \
    X(COMPLEX,       make_complex,  2,    F,     COMPLEX, 1,   0)   \
    X(REAL,          real,          1,    C,     REAL,    0,   0)   \
    X(IMAG,          imag,          1,    C,     REAL,    0,   0)   \
    X(ADD_OVERFLOWS, add_overflows, 2,    S,     BOOL,    1,   0)   \
    X(SUB_OVERFLOWS, sub_overflows, 2,    S,     BOOL,    1,   0)   \
    X(MUL_OVERFLOWS, mul_overflows, 2,    S,     BOOL,    4,   0)   \
    X(POW_OVERFLOWS, pow_overflows, 2,    S,     BOOL,    60,  0)   \
    X(SHL_OVERFLOWS, shl_overflows, 2,    S,     BOOL,    2,   0)

/* Values, like scalar ops, are pure and belong to no region: equal ones are one node, usable
 * wherever the statements that they depend on are in scope. */
/*    id       name       operands; attributes */
#define FRIT_VALUE_OPS(X)                                                                         \
    X(CONST,   const)   /* none; the bytes of a slot, as two words                             */ \
    X(UNDEF,   undef)   /* none: a scalar, ref or list for a path on which nothing reads it    */ \
    X(PARAM,   param)   /* none; its position                                                  */ \
    X(INDEX,   index)   /* none: the counter of `target`                                       */ \
    X(CARRIED, carried) /* none; its position among the variables of `target`                  */ \
    X(RESULT,  result)  /* none; its position among the results of `target`                    */ \
    X(AFFINE,  affine)  /* i64 terms; a factor for each, then a constant. Wraps.               */ \
    X(CAST,    cast)    /* a real or bool scalar, to a real dtype                              */ \
    X(SELECT,  select)  /* condition, two scalars                                              */ \
    X(ARRAY,   array)   /* ref, dimensions, strides in elements                                */ \
    X(PART,    part)    /* a complex array; 1 for its imaginary parts. Never loaded or stored. */ \
    X(ADDRESS, address) /* array, indices: a ref, which may read the memory as another dtype   */

/* Statements run in the order of their region. */
#define FRIT_STATEMENT_OPS(X)                                                                     \
    X(ALLOC,   alloc)   /* dimensions; the axes from outermost to innermost. Uninitialised.    */ \
    X(LOAD,    load)    /* array, indices that are known to be in range                        */ \
    X(STORE,   store)   /* array, indices that are known to be in range, value                 */ \
    X(MATMUL,  matmul)  /* out, a, b: equal dtype, rank and leading dimensions; out is apart   */ \
    X(CALL,    call)    /* arrays and scalars; the callee's number                             */ \
    X(STRIP,   strip)   /* out, inputs, all 1-d with unit stride, a count; a scalar op         */ \
    X(LIST,    list)    /* none; the fields in a record, a bit for each counted one            */ \
    X(PUSH,    push)    /* list, fields                                                        */ \
    X(PUT,     put)     /* list, position, value; the field                                    */ \
    X(GET,     get)     /* list, position; the field                                           */ \
    X(LENGTH,  length)  /* list                                                                */ \
    X(POP,     pop)     /* list: drops its last record                                         */ \
    X(RELEASE, release) /* a statement's array, ref or list, after its last use                */ \
    X(OUTPUT,  output)  /* a scalar, ref or list; the output slot                              */ \
    X(CHECK,   check)   /* condition, i64 details; the failure's number                        */ \
    X(EACH,    each)    /* begin, end; the op that combines each result. See ir/graph.h.       */ \
    X(FOR,     for)     /* begin, end, the variables' first values                             */ \
    X(LOOP,    loop)    /* the variables' first values                                         */ \
    X(IF,      if)      /* condition                                                           */ \
    X(BLOCK,   block)   /* none                                                                */ \
    X(JUMP,    jump)    /* the values for `target`                                             */ \
    X(RETURN,  return)  /* none; the status                                                    */

typedef enum {
#define X(id, ...) FRIT_OP_##id,
    FRIT_SCALAR_OPS(X)
    FRIT_VALUE_OPS(X)
    FRIT_STATEMENT_OPS(X)
#undef X
    FRIT_OP_COUNT
} frit_op;
/* clang-format on */

typedef enum {
    FRIT_RESULT_SAME,
    FRIT_RESULT_BOOL,
    FRIT_RESULT_REAL,
    FRIT_RESULT_COMPLEX,
} frit_result_rule;

/* All but the name are for scalar ops. */
typedef struct {
    const char *name;
    int arity;
    int families;
    frit_result_rule result;
    int cost;
    bool strip;
} frit_op_info;

extern const frit_op_info frit_ops[FRIT_OP_COUNT];

static inline bool frit_is_scalar_op(frit_op op)
{
    return op < FRIT_OP_CONST;
}

static inline bool frit_is_statement(frit_op op)
{
    return op >= FRIT_OP_ALLOC;
}

static inline bool frit_is_construct(frit_op op)
{
    return op >= FRIT_OP_EACH && op <= FRIT_OP_BLOCK;
}

bool frit_has_strip(frit_op op, frit_dtype dtype);
frit_dtype frit_result_dtype(frit_op op, frit_dtype operands);

#endif

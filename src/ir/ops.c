#include "ir/ops.h"

const frit_dtype_info frit_dtypes[FRIT_DTYPE_COUNT] = {
#define X(id, name, slot, family, bytes) [FRIT_##id] = {name, #slot, family, bytes},
    FRIT_DTYPES(X)
#undef X
};

/* clang-format off */
const frit_op_info frit_ops[FRIT_OP_COUNT] = {
#define X(id, name, arity, families, result, cost, strip) \
    [FRIT_OP_##id] = {#name, arity, FRIT_##families, FRIT_RESULT_##result, cost, strip},
    FRIT_SCALAR_OPS(X)
#undef X
#define X(id, spelling) [FRIT_OP_##id] = {.name = #spelling},
    FRIT_VALUE_OPS(X)
    FRIT_STATEMENT_OPS(X)
#undef X
};
/* clang-format on */

bool frit_has_strip(frit_op op, frit_dtype dtype)
{
    if (dtype == FRIT_I64)
        return op == FRIT_OP_FLOORDIV || op == FRIT_OP_MOD;
    return frit_ops[op].strip && frit_dtype_in(dtype, FRIT_F);
}

frit_dtype frit_result_dtype(frit_op op, frit_dtype operands)
{
    switch (frit_ops[op].result) {
    case FRIT_RESULT_SAME:
        return operands;
    case FRIT_RESULT_BOOL:
        return FRIT_BOOL;
    case FRIT_RESULT_REAL:
        return frit_real_dtype(operands);
    case FRIT_RESULT_COMPLEX:
        return operands == FRIT_F32 ? FRIT_C64 : FRIT_C128;
    }
    FRIT_UNREACHABLE();
}

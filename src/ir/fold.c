/* fold.c: constant evaluation, through the functions that kernels call.
 *
 * Transcendental ops are left to the kernel: it may use FMA where this build does not, and a
 * constant should give the same bits as the same value read from an array.
 */
#include "ir/fold.h"

#include "runtime/scalar.h"

/* clang-format off */
#define IN_B(F, ...) F(BOOL, bool, boolean, __VA_ARGS__)
#define IN_S(F, ...) F(I8, i8, i8, __VA_ARGS__) F(I16, i16, i16, __VA_ARGS__) \
                     F(I32, i32, i32, __VA_ARGS__) F(I64, i64, i64, __VA_ARGS__)
#define IN_U(F, ...) F(U8, u8, u8, __VA_ARGS__) F(U16, u16, u16, __VA_ARGS__) \
                     F(U32, u32, u32, __VA_ARGS__) F(U64, u64, u64, __VA_ARGS__)
#define IN_F(F, ...) F(F32, f32, f32, __VA_ARGS__) F(F64, f64, f64, __VA_ARGS__)
#define IN_C(F, ...) F(C64, c64, c64, __VA_ARGS__) F(C128, c128, c128, __VA_ARGS__)
#define IN_I(...)   IN_S(__VA_ARGS__) IN_U(__VA_ARGS__)
#define IN_BI(...)  IN_B(__VA_ARGS__) IN_I(__VA_ARGS__)
#define IN_IF(...)  IN_I(__VA_ARGS__) IN_F(__VA_ARGS__)
#define IN_FC(...)  IN_F(__VA_ARGS__) IN_C(__VA_ARGS__)
#define IN_BIF(...) IN_BI(__VA_ARGS__) IN_F(__VA_ARGS__)
#define IN_IFC(...) IN_I(__VA_ARGS__) IN_FC(__VA_ARGS__)
#define IN_ANY(...) IN_BI(__VA_ARGS__) IN_FC(__VA_ARGS__)

#define ARGS1(slot) x[0].slot
#define ARGS2(slot) x[0].slot, x[1].slot
#define ARGS3(slot) x[0].slot, x[1].slot, x[2].slot
/* clang-format on */

/* Whatever its type, a result belongs at the start of the slot. */
#define STORE(expression)                                 \
    do {                                                  \
        __typeof__(expression) stored = (expression);     \
        __builtin_memcpy(result, &stored, sizeof stored); \
    } while (0)

enum { DEAREST_FOLDED = 8 };

static bool is_exact(frit_op op, frit_dtype dtype)
{
    return frit_dtype_in(dtype, FRIT_BI) || frit_ops[op].cost <= DEAREST_FOLDED ||
           op == FRIT_OP_FLOORDIV || op == FRIT_OP_MOD || op == FRIT_OP_FMOD;
}

bool frit_fold(frit_op op, frit_dtype dtype, const frit_slot x[], frit_slot *result)
{
    *result = (frit_slot){.c128 = {0, 0}};
    if (!is_exact(op, dtype))
        return false;
    switch ((int)op * FRIT_DTYPE_COUNT + (int)dtype) {
#define CASE(dtype_id, suffix, slot, code, function, arity) \
    case (code)*FRIT_DTYPE_COUNT + FRIT_##dtype_id:         \
        STORE(function##suffix(ARGS##arity(slot)));         \
        return true;
#define X(id, name, arity, families, ...) IN_##families(CASE, FRIT_OP_##id, frit_##name##_, arity)
        FRIT_SCALAR_OPS(X)
#undef X
#undef CASE
    default:
        FRIT_UNREACHABLE();
    }
}

/* Every real dtype fits one of three wide ones, from which a C conversion rounds once. */
#define CONVERT(id, suffix, slot, wide)      \
    case FRIT_##id:                          \
        result.slot = (frit_##suffix)(wide); \
        return result;
#define TRUNCATE(id, suffix, slot, from)                       \
    case FRIT_##id:                                            \
        result.slot = frit_##suffix##_from_##from(value.from); \
        return result;
#define WIDEN(id, suffix, slot, wide) \
    case FRIT_##id:                   \
        (wide) = value.slot;          \
        break;

static frit_slot cast_float(frit_dtype to, frit_dtype from, frit_slot value)
{
    frit_slot result = {.c128 = {0, 0}};
    if (from == FRIT_F32)
        switch (to) {
            IN_I(TRUNCATE, f32)
            IN_F(CONVERT, value.f32)
        default:
            FRIT_UNREACHABLE();
        }
    switch (to) {
        IN_I(TRUNCATE, f64)
        IN_F(CONVERT, value.f64)
    default:
        FRIT_UNREACHABLE();
    }
}

frit_slot frit_fold_cast(frit_dtype to, frit_dtype from, frit_slot value)
{
    __extension__ __int128 integer = 0;
    switch (from) {
        IN_BI(WIDEN, integer) /* NOLINT(bugprone-signed-char-misuse): i8 is a number. */
    default:
        return cast_float(to, from, value);
    }

    frit_slot result = {.c128 = {0, 0}};
    switch (to) {
        IN_BIF(CONVERT, integer)
    default:
        FRIT_UNREACHABLE();
    }
}

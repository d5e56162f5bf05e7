/* type.h: the types of IR values. NumPy chooses them; the IR only records them. */
#ifndef FRIT_IR_TYPE_H
#define FRIT_IR_TYPE_H

#include "base/context.h"

enum {
    FRIT_MAX_RANK = 16,
    FRIT_MAX_FIELDS = 64, /* In a record of a list. */
};

/* No dimension, stride or element count is larger, so sums of a few of them cannot overflow. */
#define FRIT_MAX_SIZE (INT64_C(1) << 48)

/* Sets of dtypes. */
enum {
    FRIT_B = 1,  /* bool */
    FRIT_S = 2,  /* signed integers */
    FRIT_U = 4,  /* unsigned integers */
    FRIT_F = 8,  /* floats */
    FRIT_C = 16, /* complex */
    FRIT_I = FRIT_S | FRIT_U,
    FRIT_BI = FRIT_B | FRIT_I,
    FRIT_IF = FRIT_I | FRIT_F,
    FRIT_FC = FRIT_F | FRIT_C,
    FRIT_BIF = FRIT_BI | FRIT_F,
    FRIT_IFC = FRIT_I | FRIT_FC,
    FRIT_ANY = FRIT_BI | FRIT_FC,
};

/* clang-format off */
/*    id    name    slot     family  bytes */
#define FRIT_DTYPES(X)                    \
    X(BOOL, "bool", boolean, FRIT_B, 1)   \
    X(I8,   "i8",   i8,      FRIT_S, 1)   \
    X(I16,  "i16",  i16,     FRIT_S, 2)   \
    X(I32,  "i32",  i32,     FRIT_S, 4)   \
    X(I64,  "i64",  i64,     FRIT_S, 8)   \
    X(U8,   "u8",   u8,      FRIT_U, 1)   \
    X(U16,  "u16",  u16,     FRIT_U, 2)   \
    X(U32,  "u32",  u32,     FRIT_U, 4)   \
    X(U64,  "u64",  u64,     FRIT_U, 8)   \
    X(F32,  "f32",  f32,     FRIT_F, 4)   \
    X(F64,  "f64",  f64,     FRIT_F, 8)   \
    X(C64,  "c64",  c64,     FRIT_C, 8)   \
    X(C128, "c128", c128,    FRIT_C, 16)
/* clang-format on */

typedef enum {
#define X(id, ...) FRIT_##id,
    FRIT_DTYPES(X)
#undef X
        FRIT_DTYPE_COUNT
} frit_dtype;

typedef struct {
    const char *name;
    const char *slot; /* The member of `frit_slot` that holds it. */
    int family;
    int bytes;
} frit_dtype_info;

extern const frit_dtype_info frit_dtypes[FRIT_DTYPE_COUNT];

typedef enum {
    FRIT_KIND_NONE,
    FRIT_KIND_SCALAR,
    FRIT_KIND_REF,   /* A counted position in a buffer: how arrays cross jumps and launches. */
    FRIT_KIND_ARRAY, /* What loads and stores index. Never passed along a jump. */
    FRIT_KIND_LIST,  /* A counted, growable list of records of scalars, refs and lists. */
} frit_kind;

typedef struct {
    frit_kind kind;
    frit_dtype dtype; /* Zero for lists. */
    int rank;         /* Zero except for arrays. */
} frit_type;

#define FRIT_NO_TYPE ((frit_type){FRIT_KIND_NONE, 0, 0})
#define FRIT_SCALAR(dtype) ((frit_type){FRIT_KIND_SCALAR, dtype, 0})
#define FRIT_REF(dtype) ((frit_type){FRIT_KIND_REF, dtype, 0})
#define FRIT_ARRAY(dtype, rank) ((frit_type){FRIT_KIND_ARRAY, dtype, rank})
#define FRIT_LIST ((frit_type){FRIT_KIND_LIST, 0, 0})

static inline bool frit_same_type(frit_type a, frit_type b)
{
    return a.kind == b.kind && a.dtype == b.dtype && a.rank == b.rank;
}

static inline bool frit_is_counted(frit_type type)
{
    return type.kind == FRIT_KIND_REF || type.kind == FRIT_KIND_LIST;
}

static inline bool frit_dtype_in(frit_dtype dtype, int families)
{
    return frit_dtypes[dtype].family & families;
}

/* The dtype of a complex number's parts; any other dtype is its own. */
static inline frit_dtype frit_real_dtype(frit_dtype dtype)
{
    return dtype == FRIT_C64 ? FRIT_F32 : dtype == FRIT_C128 ? FRIT_F64 : dtype;
}

#endif

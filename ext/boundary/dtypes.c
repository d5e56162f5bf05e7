#include "boundary/dtypes.h"

static const int type_numbers[FRIT_DTYPE_COUNT] = {
    [FRIT_BOOL] = NPY_BOOL,       [FRIT_I8] = NPY_INT8,     [FRIT_I16] = NPY_INT16,
    [FRIT_I32] = NPY_INT32,       [FRIT_I64] = NPY_INT64,   [FRIT_U8] = NPY_UINT8,
    [FRIT_U16] = NPY_UINT16,      [FRIT_U32] = NPY_UINT32,  [FRIT_U64] = NPY_UINT64,
    [FRIT_F32] = NPY_FLOAT32,     [FRIT_F64] = NPY_FLOAT64, [FRIT_C64] = NPY_COMPLEX64,
    [FRIT_C128] = NPY_COMPLEX128,
};

int frit_type_number(frit_dtype dtype)
{
    return type_numbers[dtype];
}

bool frit_dtype_of_number(int type_number, frit_dtype *dtype)
{
    for (frit_dtype candidate = 0; candidate < FRIT_DTYPE_COUNT; candidate++) {
        if (type_numbers[candidate] == type_number) {
            *dtype = candidate;
            return true;
        }
    }
    return false;
}

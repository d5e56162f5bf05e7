/* dtypes.h: the IR's dtypes as NumPy numbers them. */
#ifndef FRIT_BOUNDARY_DTYPES_H
#define FRIT_BOUNDARY_DTYPES_H

#include "python.h"

#include "ir/type.h"

int frit_type_number(frit_dtype dtype);

/* False for all but the one number that `frit_type_number` gives: `np.longlong` is not i64. */
bool frit_dtype_of_number(int type_number, frit_dtype *dtype);

#endif

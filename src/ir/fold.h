/* fold.h: scalar arithmetic at compile time, with the bits that a kernel would give. */
#ifndef FRIT_IR_FOLD_H
#define FRIT_IR_FOLD_H

#include "ir/ops.h"
#include "runtime/launch.h"

/* False for an op that is left to the kernel. */
bool frit_fold(frit_op op, frit_dtype dtype, const frit_slot operands[], frit_slot *result);

/* Between dtypes that are not complex. A float cannot become a bool. */
frit_slot frit_fold_cast(frit_dtype to, frit_dtype from, frit_slot value);

#endif

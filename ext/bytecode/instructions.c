#include "bytecode/instructions.h"

frit_stack_effect frit_stack_effect_of(frit_opcode op, int n)
{
    switch (op) {
#define X(id, pops, pushes) \
    case FRIT_PY_##id:      \
        return (frit_stack_effect){pops, pushes};
        FRIT_INSTRUCTIONS(X)
#undef X
    }
    FRIT_UNREACHABLE();
}

/* low_bits.c: Python ints of which only the low bits are wanted.
 *
 * In `(h * 0x85EBCA6B + k) & 0xFFFFFFFF` the product may outgrow 64 bits, yet the result is the
 * same if it wraps. Hashes and random number generators are written so.
 */
#include "capture/attribute.h"

static bool is_load(const frit_instruction *i)
{
    return i->op == FRIT_PY_LOAD_CONST || i->op == FRIT_PY_LOAD_LOCAL ||
           i->op == FRIT_PY_LOAD_GLOBAL;
}

/* Whether the low bits of the result follow from those of the left operand, or of the right. */
static bool keeps_low_bits(int op, bool left)
{
    return op == FRIT_OPERATOR_ADD || op == FRIT_OPERATOR_SUB || op == FRIT_OPERATOR_MUL ||
           op == FRIT_OPERATOR_OR || op == FRIT_OPERATOR_XOR ||
           (left && op == FRIT_OPERATOR_LSHIFT);
}

/* The `&` or `%` that the result of `start` is bound for, or null. Counts in `below` the operands
 * that the way there takes from the stack. */
static const frit_instruction *find_mask(const frit_instruction *start, int *below)
{
    int above = 0;
    for (const frit_instruction *i = start + 1;; i++) {
        if (is_load(i)) {
            above++;
            continue;
        }
        if (i->op != FRIT_PY_BINARY)
            return NULL;
        if (above == 1 && is_load(i - 1) &&
            (i->n == FRIT_OPERATOR_AND || i->n == FRIT_OPERATOR_MOD))
            return i;
        if (!keeps_low_bits(i->n, above > 0))
            return NULL;
        if (above)
            above--;
        else
            ++*below;
    }
}

static const frit_value *loaded(frit_eval *ev, const frit_frame *frame, const frit_instruction *i)
{
    if (i->op == FRIT_PY_LOAD_LOCAL)
        return frame->object->locals[i->n].value;
    return i->op == FRIT_PY_LOAD_CONST ? frit_constant_value(ev, i->k) : frit_load_global(ev, i->k);
}

/* `*node` is null unless the value is a Python int that fits. */
static bool read_int(frit_eval *ev, const frit_value *value, frit_node **node)
{
    if (!(value = frit_settle(ev, value)))
        return false;
    frit_node *number = frit_is_python_number(value) ? frit_node_of(ev, value) : NULL;
    *node = number && number->type.dtype == FRIT_I64 ? number : NULL;
    return true;
}

static bool drops_high_bits(frit_builder *b, int op, frit_node *operand)
{
    frit_node *zero = frit_int(b, 0);
    if (!frit_speculate(b, frit_binary(b, FRIT_OP_LT, zero, operand)))
        return false;
    frit_node *other_bits = frit_binary(b, FRIT_OP_AND, operand, frit_offset(b, operand, -1));
    return op == FRIT_OPERATOR_AND ||
           frit_speculate(b, frit_binary(b, FRIT_OP_EQ, other_bits, zero));
}

bool frit_wants_low_bits(frit_eval *ev, bool *wants)
{
    const frit_frame *frame = ev->machine->frame;
    const frit_instruction *start = frame->instruction;
    int below = 0;
    const frit_instruction *mask = start->op == FRIT_PY_BINARY ? find_mask(start, &below) : NULL;
    frit_node *operand = NULL;
    *wants = mask != NULL;
    for (int k = 1; *wants && k <= 2 + below; k++) {
        if (!read_int(ev, frame->stack[frame->depth - k], &operand))
            return false;
        *wants = operand != NULL;
    }
    for (const frit_instruction *i = start + 1; *wants && i < mask; i++) {
        if (is_load(i) && !read_int(ev, loaded(ev, frame, i), &operand))
            return false;
        *wants = operand != NULL;
    }
    *wants = *wants && drops_high_bits(ev->b, mask->n, operand);
    return true;
}

/* slice.c: the bounds of a slice.
 *
 * Speculation usually shows that no bound needs clamping, which keeps indices affine.
 */
#include "numeric/convert.h"

static frit_node *at_least(frit_builder *b, frit_node *x, frit_node *low)
{
    return frit_speculate(b, OP(LE, low, x)) ? x : OP(MAX, x, low);
}

static frit_node *at_most(frit_builder *b, frit_node *x, frit_node *high)
{
    return frit_speculate(b, OP(LE, x, high)) ? x : OP(MIN, x, high);
}

/* `*node` is null for None. An int that is too big for an i64 saturates. */
static bool read_part(frit_eval *ev, const frit_value *part, frit_node **node)
{
    frit_builder *b = ev->b;
    *node = NULL;
    if (!(part = frit_force(ev, part)))
        return false;
    if (frit_is_constant(part, Py_None))
        return true;
    if (frit_is_python_number(part) && !frit_node_of(ev, part))
        *node = INT(frit_is_negative_big_int(part) ? INT64_MIN : INT64_MAX);
    else
        *node = frit_numeric_index(ev, part);
    return *node;
}

/* The position that a bound means, from `low` to `length + low`. */
static frit_node *clamp(frit_builder *b, frit_node *bound, frit_node *length, frit_node *low)
{
    frit_node *high = frit_add(b, length, low);
    frit_node *from_start = frit_decide(b, OP(LE, INT(0), bound));
    if (frit_is_int(from_start, 1))
        return at_most(b, bound, high);
    if (frit_is_int(from_start, 0))
        return at_least(b, frit_add(b, bound, length), low);
    frit_node *wrapped = frit_add(b, OP(MIN, bound, INT(0)), length);
    frit_node *position = frit_select(b, from_start, bound, wrapped);
    return OP(MIN, OP(MAX, position, low), high);
}

bool frit_numeric_span(frit_eval *ev, const frit_value *slice, frit_node *length, frit_span *span)
{
    frit_builder *b = ev->b;
    frit_node *start, *stop, *step;
    if (!read_part(ev, slice->items[2], &step))
        return false;
    step = step ? step : INT(1);
    if (!frit_expect(ev, OP(NE, step, INT(0)), FRIT_FAILURE_VALUE, "slice step cannot be zero") ||
        !read_part(ev, slice->items[0], &start) || !read_part(ev, slice->items[1], &stop))
        return false;

    step = at_least(b, at_most(b, step, INT(FRIT_MAX_SIZE)), INT(-FRIT_MAX_SIZE));
    frit_node *forwards = frit_decide(b, OP(LT, INT(0), step));
    frit_node *low = frit_select(b, forwards, INT(0), INT(-1)), *high = frit_add(b, length, low);
    start = start ? clamp(b, start, length, low) : frit_select(b, forwards, low, high);
    stop = stop ? clamp(b, stop, length, low) : frit_select(b, forwards, high, low);

    frit_node *ahead = frit_sub(b, stop, start);
    frit_node *distance = frit_select(b, forwards, ahead, frit_sub(b, INT(0), ahead));
    frit_node *stride = frit_select(b, forwards, step, frit_sub(b, INT(0), step));
    frit_node *rounded_up = frit_offset(b, frit_add(b, at_least(b, distance, INT(0)), stride), -1);
    *span = (frit_span){start, step, OP(FLOORDIV, rounded_up, stride)};
    return true;
}

/* asarray.c: three walks of a nested sequence find its dtype, find its shape, and fill the array.
 *
 * A sequence that is held at run time shows a typical item to the first walk, its first item to the
 * second, and all of them, in a loop, to the third.
 */
#include "numeric/asarray.h"

bool frit_is_sequence(const frit_value *value)
{
    return value->kind == FRIT_VALUE_TUPLE || value->kind == FRIT_VALUE_RANGE ||
           frit_is_list(value);
}

static bool needs_loop(const frit_value *sequence)
{
    return sequence->kind == FRIT_VALUE_RANGE || frit_is_run_time_list(sequence);
}

typedef struct {
    const frit_value *sequence;
    const frit_dtype *requested;
    frit_dtype if_empty;
    bool may_fork;
    bool forces_numbers; /* Whether each choice among types of number is converted apart. */

    int rank;
    frit_dtype dtype;
    unsigned possible, certain; /* The elements' dtypes, as bits. */
    const frit_view *witness;   /* Of rank 0. It records whether some element has `dtype`. */
} conversion;

/* Whether `dtype` is right only if some element turns out to have it. */
static bool dtype_varies(const conversion *c)
{
    unsigned own = 1U << c->dtype;
    return c->possible != own && c->possible != c->certain && !(c->certain & own);
}

/* Whether the result can have just one other dtype, and is allowed to. */
static bool can_fork_on_dtype(const conversion *c)
{
    return c->may_fork && __builtin_popcount(c->possible) == 2 && c->possible & 1U << c->dtype;
}

static bool promote(frit_eval *ev, conversion *c, const frit_value *element, bool optional)
{
    frit_dtype dtype;
    if (!frit_strong_dtype(ev, element, &dtype))
        return false;
    bool has_elements = c->possible;
    c->possible |= 1U << dtype;
    c->certain |= optional ? 0 : 1U << dtype;
    if (has_elements) {
        PyObject *common = (PyObject *)PyArray_PromoteTypes(
            (PyArray_Descr *)frit_descriptor(c->dtype), (PyArray_Descr *)frit_descriptor(dtype));
        return frit_keep(ev, common) && frit_read_descriptor(ev, common, &c->dtype);
    }
    c->dtype = dtype;
    return true;
}

static bool is_choice_of_numbers(const frit_value *value)
{
    bool all = value->kind == FRIT_VALUE_UNION;
    for (int i = 0; all && i < value->count; i++)
        all = frit_is_numeric(value->items[i]) && !value->items[i]->view;
    return all;
}

/* `typical` says that the value stands for the items of a run-time list. */
static bool find_dtype(frit_eval *ev, conversion *c, const frit_value *value, bool typical,
                       int depth)
{
    if (!value || !frit_allow_rank(ev, (size_t)depth))
        return false;
    typical = typical || (!c->forces_numbers && is_choice_of_numbers(value));
    if (typical && (value->kind == FRIT_VALUE_UNION || value->kind == FRIT_VALUE_TUPLE)) {
        for (int i = 0; i < value->count; i++)
            if (!find_dtype(ev, c, value->items[i], true,
                            depth + (value->kind == FRIT_VALUE_TUPLE)))
                return false;
        return true;
    }

    if (!(value = frit_force(ev, value)))
        return false;
    c->rank =
        FRIT_MAX(c->rank, depth + (frit_is_numeric(value) ? frit_dims_of(value->view).rank : 1));
    if (frit_is_numeric(value))
        return c->requested || promote(ev, c, value, typical);
    if (!frit_is_sequence(value))
        return frit_break(ev, FRIT_BREAK_OPERANDS, "asarray", frit_type_name(value));
    if (value->kind == FRIT_VALUE_RANGE)
        return find_dtype(ev, c, frit_int_value(ev, 0), typical, depth + 1);
    if (frit_is_run_time_list(value))
        return find_dtype(ev, c, frit_typical_item(ev, value), true, depth + 1);

    int64_t count;
    frit_node *length = frit_length_of(ev, value);
    if (!length || !frit_demand_int(ev, length, "the number of items", &count))
        return false;
    for (int64_t i = 0; i < count; i++)
        if (!find_dtype(ev, c, frit_pick_item(ev, value, frit_int(ev->b, i)), typical, depth + 1))
            return false;
    return true;
}

static const frit_value *find_shape(frit_eval *ev, const frit_value *value);

static const frit_value *find_item_shape(frit_eval *ev, void *item)
{
    return find_shape(ev, frit_force(ev, item));
}

/* The shape, as a tuple, going by first items. */
static const frit_value *find_shape(frit_eval *ev, const frit_value *value)
{
    frit_builder *b = ev->b;
    if (!value)
        return NULL;
    frit_dims shape = frit_dims_of(value->view);
    if (frit_is_numeric(value))
        return frit_shape_value(ev, &shape);

    frit_node *length = frit_length_of(ev, value);
    if (!length)
        return NULL;
    if (!frit_is_int(length, 0)) {
        if (!frit_expect(ev, OP(LT, INT(0), length), FRIT_FAILURE_BAIL, "a list is empty"))
            return NULL;
        const frit_value *first = frit_pick_item(ev, value, INT(0));
        const frit_value *inner =
            first ? frit_for_alternatives(ev, find_item_shape, (void *)first) : NULL;
        if (!(inner = frit_force(ev, inner)) || !frit_read_integers(ev, inner, &shape) ||
            !frit_allow_rank(ev, (size_t)shape.rank + 1))
            return NULL;
    }
    memmove(shape.dims + 1, shape.dims, (size_t)shape.rank++ * sizeof length);
    shape.dims[0] = length;
    return frit_shape_value(ev, &shape);
}

static bool ensure_length(frit_eval *ev, frit_node *length, const frit_view *target, int axis)
{
    frit_builder *b = ev->b;
    frit_node *same = axis < target->rank && length
                          ? OP(EQ, length, target->axes[axis].length)
                          : frit_truth(b, axis >= target->rank && !length);
    return frit_expect(ev, same, FRIT_FAILURE_VALUE,
                       "setting an array element with a sequence: the shape is inhomogeneous");
}

static bool fill_from_numeric(frit_eval *ev, const conversion *c, const frit_view *target,
                              const frit_value *value)
{
    frit_builder *b = ev->b;
    frit_dims shape = frit_dims_of(value->view), wanted = frit_dims_of(target);
    frit_operand source = {.dtype = c->dtype};
    frit_dtype own;

    for (int axis = 0; axis <= shape.rank; axis++)
        if (!ensure_length(ev, axis < shape.rank ? shape.dims[axis] : NULL, target, axis))
            return false;
    if (value->view)
        source.view = frit_stretch(b, value->view, &wanted);
    else if (!(source.node = frit_pack(ev, value, c->dtype)))
        return false;
    frit_fill_view(b, target, &source, NULL);

    if (c->witness && frit_strong_dtype(ev, value, &own) && own == c->dtype)
        frit_view_store(b, c->witness, NULL, frit_truth(b, true));
    return true;
}

typedef struct {
    const conversion *conversion;
    const frit_view *target;
    const frit_value *item;
} row;

static bool fill(frit_eval *ev, const conversion *c, const frit_view *target,
                 const frit_value *value);

static const frit_value *fill_row(frit_eval *ev, void *data)
{
    const row *r = data;
    const frit_value *item = frit_force(ev, r->item);
    return item && fill(ev, r->conversion, r->target, item) ? frit_none_value(ev) : NULL;
}

static bool fill_position(frit_eval *ev, const conversion *c, const frit_view *target,
                          const frit_value *sequence, frit_node *position)
{
    const frit_value *item = frit_pick_item(ev, sequence, position);
    row r = {c, frit_view_at(ev->b, target, 0, position), item};
    return item && frit_for_alternatives(ev, fill_row, &r);
}

static bool fill(frit_eval *ev, const conversion *c, const frit_view *target,
                 const frit_value *value)
{
    frit_builder *b = ev->b;
    if (frit_is_numeric(value))
        return fill_from_numeric(ev, c, target, value);
    frit_node *length = frit_length_of(ev, value);
    if (!length || !ensure_length(ev, length, target, 0))
        return false;

    int64_t count;
    if (!needs_loop(value) && frit_as_int(length, &count)) {
        for (int64_t i = 0; i < count; i++)
            if (!fill_position(ev, c, target, value, INT(i)))
                return false;
        return true;
    }
    frit_node *loop = frit_begin_for(b, INT(0), length);
    if (!fill_position(ev, c, target, value, loop->index))
        return false;
    frit_jump(b, loop, 0, NULL);
    frit_end(b, loop);
    return true;
}

static const frit_value *make_array(frit_eval *ev, conversion c, const frit_dims *shape);

typedef struct {
    conversion conversion;
    const frit_dims *shape;
    const frit_view *result;
} attempt;

static const frit_value *keep_or_narrow(frit_eval *ev, bool witnessed, void *data)
{
    const attempt *made = data;
    if (witnessed)
        return frit_array_value(ev, made->result, 0);
    conversion c = made->conversion;
    c.possible &= ~(1U << c.dtype);
    c.dtype = (frit_dtype)__builtin_ctz(c.possible);
    c.witness = NULL;
    return make_array(ev, c, made->shape);
}

static const frit_value *make_array(frit_eval *ev, conversion c, const frit_dims *shape)
{
    frit_builder *b = ev->b;
    const frit_view *result = frit_new_array(b, c.dtype, shape, NULL);
    if (dtype_varies(&c)) {
        frit_operand is_empty = {OP(EQ, shape->dims[0], INT(0)), NULL, FRIT_BOOL};
        c.witness = frit_operand_array(b, &is_empty);
    }
    if (!fill(ev, &c, result, c.sequence))
        return NULL;
    frit_node *witnessed = c.witness ? frit_view_load(b, c.witness, NULL) : NULL;
    if (witnessed && can_fork_on_dtype(&c))
        return frit_fork(ev, witnessed, keep_or_narrow, &(attempt){c, shape, result});
    if (witnessed && !frit_expect(ev, witnessed, FRIT_FAILURE_BAIL,
                                  "the items of a list do not have the expected dtype"))
        return NULL;
    return frit_array_value(ev, result, 0);
}

static const frit_value *convert_items(frit_eval *ev, bool has_items, void *data)
{
    const conversion *c = data;
    frit_dims shape = {1, {frit_int(ev->b, 0)}};
    if (!has_items)
        return frit_array_value(ev, frit_new_array(ev->b, c->if_empty, &shape, NULL), 0);
    const frit_value *lengths = find_shape(ev, c->sequence);
    return lengths && frit_read_shape(ev, lengths, &shape) ? make_array(ev, *c, &shape) : NULL;
}

/* An empty sequence shows no rank or dtype, so it may make an array of another type. */
static const frit_value *convert_sequence(frit_eval *ev, conversion c)
{
    frit_builder *b = ev->b;
    frit_node *length = frit_length_of(ev, c.sequence);
    if (!length)
        return NULL;
    if (frit_is_int(length, 0))
        return convert_items(ev, false, &c);
    conversion start = c;
    if (!find_dtype(ev, &c, c.sequence, false, 0))
        return NULL;
    if (!c.forces_numbers && dtype_varies(&c) && !can_fork_on_dtype(&c)) {
        start.forces_numbers = true;
        return convert_sequence(ev, start);
    }

    c.dtype = c.possible ? c.dtype : c.if_empty;
    if (c.rank == 1 && c.dtype == c.if_empty)
        return make_array(ev, c, &(frit_dims){1, {length}});
    frit_node *has_items = frit_decide(b, OP(LT, INT(0), length));
    if (!c.may_fork || ev->bails_on_empty_list)
        return convert_items(ev, !frit_is_int(has_items, 0), &c);
    ev->forked_on_empty_list |= has_items->op != FRIT_OP_CONST;
    return frit_fork(ev, has_items, convert_items, &c);
}

static const frit_value *convert(frit_eval *ev, const frit_value *value, const frit_dtype *dtype,
                                 frit_dtype if_empty, bool may_fork)
{
    frit_builder *b = ev->b;
    value = frit_force(ev, value);
    if (value && frit_stands_for(ev, value))
        value = frit_force(ev, frit_call_method(ev, value, "_as_sequence"));
    if (!value)
        return NULL;
    if (value->view) {
        if (!dtype || *dtype == frit_dtype_of(value))
            return value;
        frit_order order = frit_order_like(b, value->view);
        return frit_array_value(ev, frit_copy(b, value->view, *dtype, &order), 0);
    }
    if (frit_is_numeric(value)) {
        frit_operand number = {.dtype = dtype ? *dtype : if_empty};
        if ((!dtype && !frit_strong_dtype(ev, value, &number.dtype)) ||
            !frit_read_operand(ev, value, number.dtype, &number))
            return NULL;
        return frit_array_value(ev, frit_operand_array(b, &number), 0);
    }
    if (!frit_is_sequence(value))
        return frit_break(ev, FRIT_BREAK_OPERANDS, "asarray", frit_type_name(value));

    return convert_sequence(ev, (conversion){value, dtype, dtype ? *dtype : if_empty, may_fork});
}

const frit_value *frit_as_array(frit_eval *ev, const frit_value *value, const frit_dtype *dtype)
{
    return convert(ev, value, dtype, FRIT_F64, false);
}

const frit_value *frit_as_any_array(frit_eval *ev, const frit_value *value, const frit_dtype *dtype)
{
    return convert(ev, value, dtype, FRIT_F64, true);
}

const frit_value *frit_as_index_array(frit_eval *ev, const frit_value *value)
{
    return convert(ev, value, NULL, FRIT_I64, false);
}

const frit_value *frit_as_numeric(frit_eval *ev, const frit_value *value)
{
    return frit_is_numeric(value) ? value : frit_as_array(ev, value, NULL);
}

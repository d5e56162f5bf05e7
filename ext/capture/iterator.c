#include "capture/iterator.h"

#include "boundary/plain.h"
#include "capture/attribute.h"
#include "capture/call.h"
#include "capture/dict.h"
#include "capture/flow.h"
#include "capture/list.h"
#include "capture/outside.h"
#include "capture/stores.h"
#include "numeric/numeric.h"

enum { POSITION, SOURCE, EXTRA };

const frit_value *frit_cell_value(frit_eval *ev, const frit_value *contents)
{
    return frit_object_new(&ev->machine->heap, FRIT_OBJECT_CELL, &PyCell_Type, NULL, contents)
        ->self;
}

const frit_value *frit_iterator_value(frit_eval *ev, frit_iterator_kind kind, int count,
                                      const frit_value *const items[])
{
    frit_value like = {.kind = FRIT_VALUE_ITERATOR, .flags = (int)kind};
    return frit_compound(ev, like, count, items);
}

static bool is_zip(const frit_value *iterator)
{
    return iterator->flags == FRIT_ITERATOR_ZIP || iterator->flags == FRIT_ITERATOR_STRICT_ZIP;
}

PyTypeObject *frit_iterator_type(const frit_value *iterator)
{
    return is_zip(iterator)                             ? &PyZip_Type
           : iterator->flags == FRIT_ITERATOR_ENUMERATE ? &PyEnum_Type
           : iterator->flags == FRIT_ITERATOR_GENERATOR ? &PyGen_Type
                                                        : &PySeqIter_Type;
}

/* Ranges */

frit_node *frit_range_extent(frit_eval *ev, const frit_value *range)
{
    frit_builder *b = ev->b;
    frit_node *parts[3];
    for (int k = 0; k < 3; k++)
        if (!(parts[k] = frit_index_of(ev, range->items[k])))
            return NULL;
    frit_node *start = parts[0], *stop = parts[1], *step = parts[2], *zero = frit_int(b, 0);
    frit_node *rises = frit_binary(b, FRIT_OP_LT, zero, step);
    if (frit_speculate(b, rises))
        rises = frit_truth(b, true);
    else if (frit_speculate(b, frit_binary(b, FRIT_OP_LT, step, zero)))
        rises = frit_truth(b, false);

    frit_node *low = frit_select(b, rises, start, stop), *high = frit_select(b, rises, stop, start);
    frit_node *fits = frit_unary(b, FRIT_OP_NOT, frit_binary(b, FRIT_OP_SUB_OVERFLOWS, high, low));
    if (!frit_in_each(ev))
        frit_check(b, fits, FRIT_FAILURE_BAIL, "a range is too long for 64 bits", 0, NULL);
    frit_node *span = frit_sub(b, high, low);
    frit_node *stride = frit_select(b, rises, step, frit_sub(b, zero, step));
    if (frit_is_int(stride, 1))
        return span;
    return frit_offset(b, frit_binary(b, FRIT_OP_FLOORDIV, frit_offset(b, span, -1), stride), 1);
}

const frit_value *frit_range_item(frit_eval *ev, const frit_value *range, frit_node *position)
{
    frit_node *start = frit_index_of(ev, range->items[0]);
    frit_node *step = start ? frit_index_of(ev, range->items[2]) : NULL;
    if (!step)
        return NULL;
    return frit_scalar_value(ev, frit_add(ev->b, start, frit_mul(ev->b, position, step)), true);
}

/* Making iterators */

/* The set cannot change, but a member that is an object can. */
static const frit_value *frozen_members(frit_eval *ev, PyObject *set)
{
    PyObject *members = frit_keep(ev, PySequence_Tuple(set));
    if (!members || frit_is_plain_value(members))
        return frit_constant_value(ev, members);
    return frit_force(
        ev, frit_outside_value(ev, frit_route_to(ev->boundary, FRIT_ROUTE_FIXED, NULL, members)));
}

static const frit_value *as_sequence(frit_eval *ev, const frit_value *value)
{
    PyObject *constant = value->kind == FRIT_VALUE_CONSTANT ? value->constant : NULL;
    if (constant && (PyUnicode_Check(constant) || PyBytes_Check(constant)))
        return frit_new_constant(ev, PySequence_Tuple(constant));
    if (constant && PyFrozenSet_Check(constant))
        return frozen_members(ev, constant);
    if (value->kind == FRIT_VALUE_OBJECT && value->object->type == &PySet_Type)
        return frit_set_items(ev, value->object);
    if (frit_is_dict(value))
        return frit_dict_view(ev, value, FRIT_DICT_KEYS);
    if (value->kind == FRIT_VALUE_ARRAY && value->view->rank == 0)
        return frit_raise(ev, PyExc_TypeError, "iteration over a 0-d array");
    if (value->kind == FRIT_VALUE_ARRAY || value->kind == FRIT_VALUE_TUPLE || frit_is_list(value) ||
        value->kind == FRIT_VALUE_RANGE || value->kind == FRIT_VALUE_DICT_VIEW)
        return value;
    if (frit_is_numeric(value) || frit_is_constant(value, Py_None))
        return frit_raise(ev, PyExc_TypeError, "'%s' object is not iterable",
                          frit_type_name(value));
    return frit_break(ev, FRIT_BREAK_OPERANDS, "iter", frit_type_name(value));
}

static const frit_value *keys_now(frit_eval *ev, const frit_value *sequence)
{
    if (sequence->kind != FRIT_VALUE_DICT_VIEW)
        return frit_none_value(ev);
    const frit_value *dict = frit_force(ev, sequence->items[0]);
    return dict ? dict->object->contents.value : NULL;
}

const frit_value *frit_iterate(frit_eval *ev, const frit_value *value)
{
    if (!(value = frit_force(ev, value)) || value->kind == FRIT_VALUE_ITERATOR)
        return value;
    if (frit_has_python_method(ev, value, "__iter__"))
        return frit_iterate(ev, frit_call_method(ev, value, "__iter__"));
    const frit_value *sequence = as_sequence(ev, value);
    const frit_value *keys = sequence ? keys_now(ev, sequence) : NULL;
    if (!keys)
        return NULL;
    const frit_value *position = frit_cell_value(ev, frit_int_value(ev, 0));
    return frit_iterator_value(ev, FRIT_ITERATOR_SEQUENCE, FRIT_ITEMS(position, sequence, keys));
}

static frit_node *extent_of(frit_eval *ev, const frit_value *sequence)
{
    return (sequence->kind == FRIT_VALUE_RANGE ? frit_range_extent : frit_length_of)(ev, sequence);
}

const frit_value *frit_reverse(frit_eval *ev, const frit_value *value)
{
    const frit_value *sequence = frit_force(ev, value);
    if (sequence && frit_has_python_method(ev, sequence, "__reversed__"))
        return frit_call_method(ev, sequence, "__reversed__");
    if (!sequence || !(sequence = as_sequence(ev, sequence)))
        return NULL;
    const frit_value *extent = frit_scalar_value(ev, extent_of(ev, sequence), true);
    if (!extent)
        return NULL;
    const frit_value *position = frit_cell_value(ev, frit_int_value(ev, 0));
    return frit_iterator_value(ev, FRIT_ITERATOR_REVERSED, FRIT_ITEMS(position, sequence, extent));
}

/* Looking ahead */

int frit_iterator_traits(frit_eval *ev, const frit_value *iterator)
{
    if (!iterator || iterator->kind != FRIT_VALUE_ITERATOR)
        return FRIT_ITERATOR_STEPWISE | FRIT_ITERATOR_VARIES;
    int traits = 0;
    for (int k = 0; k < (is_zip(iterator) ? iterator->count : EXTRA); k++) {
        const frit_value *item = iterator->items[k];
        if (item->kind == FRIT_VALUE_ITERATOR || item->kind == FRIT_VALUE_UNION)
            traits |= frit_iterator_traits(ev, item);
    }
    if (is_zip(iterator) || iterator->flags == FRIT_ITERATOR_ENUMERATE ||
        traits & FRIT_ITERATOR_VARIES)
        return traits;

    const frit_value *source = iterator->items[SOURCE];
    if (frit_is_list(source) || iterator->flags == FRIT_ITERATOR_NAMED_SEQUENCE)
        traits |= FRIT_ITERATOR_STEPWISE;
    bool container = source->kind != FRIT_VALUE_ARRAY && source->kind != FRIT_VALUE_RANGE;
    bool placed = iterator->items[POSITION]->object->contents.value->kind == FRIT_VALUE_CONSTANT;
    if (container && placed && !frit_is_run_time_list(source) &&
        (frit_in_library(ev) || !frit_is_long_table(ev, source)))
        traits |= FRIT_ITERATOR_FIXED;
    return traits;
}

static const frit_value *force_iterator(frit_eval *ev, const frit_value *iterator)
{
    iterator = frit_force(ev, iterator);
    if (frit_is_generator(iterator))
        return frit_break(ev, FRIT_BREAK_GENERATOR, "advanced one item at a time");
    return iterator;
}

/* In the copy that `frit_count_off` gives, a position is a plain int. */
static frit_node *position_of(frit_eval *ev, const frit_value *iterator)
{
    const frit_value *held = frit_force(ev, iterator->items[POSITION]);
    return held ? frit_index_of(ev, held->object ? held->object->contents.value : held) : NULL;
}

static frit_node *end_of(frit_eval *ev, const frit_value *iterator)
{
    const frit_value *source = frit_force(ev, iterator->items[SOURCE]);
    if (!source)
        return NULL;
    if (iterator->flags == FRIT_ITERATOR_REVERSED)
        return frit_index_of(ev, iterator->items[EXTRA]);
    const frit_value *keys = keys_now(ev, source);
    if (!keys)
        return NULL;
    if (source->kind == FRIT_VALUE_DICT_VIEW && keys != iterator->items[EXTRA])
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED,
                          "changing the keys of a dict in a loop over it");
    return extent_of(ev, source);
}

static frit_node *shorter(frit_builder *b, frit_node *x, frit_node *y)
{
    return frit_speculate(b, frit_binary(b, FRIT_OP_LE, x, y)) ? x
                                                               : frit_binary(b, FRIT_OP_MIN, x, y);
}

frit_node *frit_remaining(frit_eval *ev, const frit_value *iterator)
{
    if (!(iterator = force_iterator(ev, iterator)))
        return NULL;
    if (iterator->flags == FRIT_ITERATOR_ENUMERATE)
        return frit_remaining(ev, iterator->items[SOURCE]);
    if (!is_zip(iterator)) {
        frit_node *position = position_of(ev, iterator);
        frit_node *end = position ? end_of(ev, iterator) : NULL;
        return end ? frit_sub(ev->b, end, position) : NULL;
    }
    frit_node *least = iterator->count ? NULL : frit_int(ev->b, 0);
    for (int k = 0; k < iterator->count; k++) {
        frit_node *own = frit_remaining(ev, iterator->items[k]);
        if (!own)
            return NULL;
        least = least ? shorter(ev->b, least, own) : own;
    }
    return least;
}

/* A reversed list also ends once it has shrunk past the next item. */
static frit_node *is_within(frit_eval *ev, const frit_value *iterator)
{
    frit_builder *b = ev->b;
    frit_node *position = position_of(ev, iterator);
    frit_node *end = position ? end_of(ev, iterator) : NULL;
    if (!end)
        return NULL;
    frit_node *within = frit_binary(b, FRIT_OP_LT, position, end);
    const frit_value *source = frit_force(ev, iterator->items[SOURCE]);
    if (iterator->flags != FRIT_ITERATOR_REVERSED || !frit_is_list(source))
        return within;
    frit_node *length = frit_length_of(ev, source), *left = frit_sub(b, end, position);
    return length ? frit_binary(b, FRIT_OP_AND, within, frit_binary(b, FRIT_OP_LE, left, length))
                  : NULL;
}

frit_node *frit_has_next(frit_eval *ev, const frit_value *iterator)
{
    if (!(iterator = force_iterator(ev, iterator)))
        return NULL;
    if (iterator->flags == FRIT_ITERATOR_ENUMERATE)
        return frit_has_next(ev, iterator->items[SOURCE]);
    if (!is_zip(iterator))
        return is_within(ev, iterator);
    frit_node *all = frit_truth(ev->b, iterator->count > 0);
    for (int k = 0; k < iterator->count; k++) {
        frit_node *own = frit_has_next(ev, iterator->items[k]);
        if (!own)
            return NULL;
        if (frit_speculate(ev->b, own))
            continue;
        all = frit_binary(ev->b, FRIT_OP_AND, all, own);
    }
    return all;
}

static const frit_value *peek_backwards(frit_eval *ev, const frit_value *iterator,
                                        const frit_value *source, frit_node *position)
{
    frit_node *end = end_of(ev, iterator);
    if (!end)
        return NULL;
    position = frit_sub(ev->b, frit_offset(ev->b, end, -1), position);
    if (frit_is_list(source)) {
        frit_node *length = frit_length_of(ev, source);
        if (!length || !frit_ensure(ev, frit_binary(ev->b, FRIT_OP_LT, position, length),
                                    PyExc_IndexError, "a list shrank in a reversed loop over it"))
            return NULL;
    }
    return frit_pick_item(ev, source, position);
}

const frit_value *frit_peek(frit_eval *ev, const frit_value *iterator, frit_node *offset)
{
    if (!(iterator = force_iterator(ev, iterator)))
        return NULL;
    if (is_zip(iterator)) {
        const frit_value **items = FRIT_NEW(ev->ctx, const frit_value *, iterator->count);
        for (int k = 0; k < iterator->count; k++)
            if (!(items[k] = frit_peek(ev, iterator->items[k], offset)))
                return NULL;
        return frit_tuple_value(ev, iterator->count, items);
    }

    frit_node *position = position_of(ev, iterator);
    const frit_value *source = position ? frit_force(ev, iterator->items[SOURCE]) : NULL;
    if (!source)
        return NULL;
    position = frit_add(ev->b, position, offset);
    if (iterator->flags == FRIT_ITERATOR_REVERSED)
        return peek_backwards(ev, iterator, source, position);
    if (iterator->flags != FRIT_ITERATOR_ENUMERATE)
        return frit_pick_item(ev, source, position);
    const frit_value *item = frit_peek(ev, source, offset);
    const frit_value *count = item ? frit_scalar_value(ev, position, true) : NULL;
    return count ? frit_tuple_value(ev, FRIT_ITEMS(count, item)) : NULL;
}

/* Moving on */

/* Moves each position by one or, given `lost`, replaces it. Gives a copy as it was before. */
static const frit_value *move(frit_eval *ev, const frit_value *iterator, const frit_value *lost)
{
    if (!(iterator = force_iterator(ev, iterator)))
        return NULL;
    const frit_value **items =
        FRIT_COPY(ev->ctx, const frit_value *, iterator->items, iterator->count);
    for (int k = 0; k < iterator->count; k++) {
        bool inner =
            is_zip(iterator) || (iterator->flags == FRIT_ITERATOR_ENUMERATE && k == SOURCE);
        if (inner && !(items[k] = move(ev, items[k], lost)))
            return NULL;
    }
    if (!is_zip(iterator)) {
        frit_node *position = position_of(ev, iterator);
        if (!position)
            return NULL;
        frit_object *cell = frit_force(ev, items[POSITION])->object;
        if (cell && !frit_may_change(ev, cell))
            return NULL;
        items[POSITION] = frit_scalar_value(ev, position, true);
        if (cell)
            frit_heap_write(&ev->machine->heap, &cell->contents,
                            lost ? lost
                                 : frit_scalar_value(ev, frit_offset(ev->b, position, 1), true));
    }
    return frit_compound(ev, *iterator, iterator->count, items);
}

static const frit_value *use_up(frit_eval *ev, const frit_value *iterator)
{
    const char *what = "using an iterator again after a loop over it";
    return move(ev, iterator, frit_lost(ev, FRIT_BREAK_UNSUPPORTED, what));
}

const frit_value *frit_take_next(frit_eval *ev, const frit_value *iterator)
{
    const frit_value *item = frit_peek(ev, iterator, frit_int(ev->b, 0));
    return item && move(ev, iterator, NULL) ? item : NULL;
}

static bool lengths_agree(frit_eval *ev, const frit_value *zip)
{
    frit_node *first = NULL, *zero = frit_int(ev->b, 0);
    for (int k = 0; k < zip->count; k++) {
        frit_node *own = frit_remaining(ev, zip->items[k]);
        if (!own)
            return false;
        own = frit_binary(ev->b, FRIT_OP_MAX, own, zero);
        first = first ? first : own;
        if (!frit_ensure(ev, frit_binary(ev->b, FRIT_OP_EQ, first, own), PyExc_ValueError,
                         "the arguments of a strict zip() have different lengths"))
            return false;
    }
    return true;
}

bool frit_finish_iteration(frit_eval *ev, const frit_value *iterator)
{
    if (!(iterator = force_iterator(ev, iterator)))
        return false;
    if (iterator->flags == FRIT_ITERATOR_ENUMERATE)
        return frit_finish_iteration(ev, iterator->items[SOURCE]);
    if (iterator->flags == FRIT_ITERATOR_STRICT_ZIP && !lengths_agree(ev, iterator))
        return false;
    /* The last round of a zip takes items from some of its iterators and drops them. */
    return !is_zip(iterator) || use_up(ev, iterator);
}

/* A range of step one keeps its own numbers, which tells the prover most. */
static bool find_bounds(frit_eval *ev, const frit_value *iterator, frit_node **begin,
                        frit_node **end)
{
    if (iterator->flags == FRIT_ITERATOR_ENUMERATE)
        return find_bounds(ev, iterator->items[SOURCE], begin, end);
    if (iterator->flags != FRIT_ITERATOR_SEQUENCE) {
        *begin = frit_int(ev->b, 0);
        return (*end = frit_remaining(ev, iterator));
    }
    const frit_value *source = iterator->items[SOURCE];
    if (!(*begin = position_of(ev, iterator)))
        return false;
    if (source->kind != FRIT_VALUE_RANGE || !frit_is_int(frit_index_of(ev, source->items[2]), 1))
        return (*end = end_of(ev, iterator));
    *begin = frit_add(ev->b, frit_index_of(ev, source->items[0]), *begin);
    return (*end = frit_index_of(ev, source->items[1]));
}

const frit_value *frit_count_off(frit_eval *ev, const frit_value *iterator, frit_node **begin,
                                 frit_node **end)
{
    return find_bounds(ev, iterator, begin, end) ? use_up(ev, iterator) : NULL;
}

bool frit_items_of(frit_eval *ev, const frit_value *iterable, frit_values *items)
{
    *items = (frit_values){0};
    const frit_value *fixed = frit_unpack(ev, iterable);
    for (int k = 0; fixed && k < fixed->count; k++) {
        const frit_value *item = frit_force(ev, fixed->items[k]);
        if (!item)
            return false;
        FRIT_PUSH(ev->ctx, *items, item);
    }
    return fixed;
}

const frit_value *frit_unpack(frit_eval *ev, const frit_value *iterable)
{
    if (!(iterable = frit_force(ev, iterable)) || iterable->kind == FRIT_VALUE_TUPLE)
        return iterable;
    if (frit_is_list(iterable))
        return frit_fixed_contents(ev, iterable->object);
    const frit_value *iterator = frit_iterate(ev, iterable);
    if (frit_is_generator(iterator))
        return frit_unpack(ev, frit_call_helper(ev, "collect", FRIT_ARGS(iterator)));

    int64_t count;
    frit_node *remaining = iterator ? frit_remaining(ev, iterator) : NULL;
    if (!remaining || !frit_demand_int(ev, remaining, "the number of items", &count))
        return NULL;
    if (count > FRIT_MAX_ITEMS)
        return frit_break_limit(ev, "the length of a container", FRIT_MAX_ITEMS);
    count = FRIT_MAX(count, 0);
    const frit_value **items = FRIT_NEW(ev->ctx, const frit_value *, count);
    for (int k = 0; k < count; k++)
        if (!(items[k] = frit_take_next(ev, iterator)))
            return NULL;
    return frit_finish_iteration(ev, iterator) ? frit_tuple_value(ev, (int)count, items) : NULL;
}

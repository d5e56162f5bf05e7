/* sequence.c: lengths and subscripts. */
#include "boundary/guard.h"
#include "capture/attribute.h"
#include "capture/call.h"
#include "capture/dict.h"
#include "capture/flow.h"
#include "capture/iterator.h"
#include "capture/list.h"
#include "capture/records.h"
#include "capture/wide_ints.h"
#include "numeric/numeric.h"

enum {
    MAX_SELECTS = 4, /* More numbers than this are looked up in memory. */
    MAX_SHORT_TABLE = 32,
};

const frit_value *frit_join_tuples(frit_eval *ev, const frit_value *first, const frit_value *second)
{
    frit_value joined = {.kind = FRIT_VALUE_TUPLE, .count = first->count + second->count};
    if (joined.count > FRIT_MAX_ITEMS)
        return frit_break_limit(ev, "the length of a container", FRIT_MAX_ITEMS);
    const frit_value **items = FRIT_NEW(ev->ctx, const frit_value *, joined.count);
    for (int k = 0; k < joined.count; k++)
        items[k] = k < first->count ? first->items[k] : second->items[k - first->count];
    joined.items = items;
    return FRIT_COPY(ev->ctx, frit_value, &joined, 1);
}

static frit_node *count_of(frit_eval *ev, const frit_value *contents)
{
    if (!contents)
        return NULL;
    if (contents->kind == FRIT_VALUE_TUPLE)
        return frit_int(ev->b, contents->count);
    if (frit_in_each(ev))
        return frit_break(ev, FRIT_BREAK_NEEDS_CONSTANT,
                          "the length of a list in an array operation");
    return contents->element ? frit_length(ev->b, contents->node) : frit_int(ev->b, 0);
}

frit_node *frit_length_of(frit_eval *ev, const frit_value *value)
{
    if (!(value = frit_force(ev, value)))
        return NULL;
    if (frit_has_python_method(ev, value, "__len__")) {
        frit_node *length = frit_index_of(ev, frit_call_method(ev, value, "__len__"));
        return length && frit_ensure(ev, frit_binary(ev->b, FRIT_OP_LE, frit_int(ev->b, 0), length),
                                     PyExc_ValueError, "__len__() should return >= 0")
                   ? length
                   : NULL;
    }
    if (value->kind == FRIT_VALUE_ARRAY && value->view->rank > 0)
        return value->view->axes[0].length;
    if (value->kind == FRIT_VALUE_TUPLE)
        return count_of(ev, value);
    if (frit_is_list(value))
        return count_of(ev, frit_list_contents(ev, value->object));
    if (value->kind == FRIT_VALUE_DICT_VIEW)
        return frit_length_of(ev, value->items[0]);
    if (value->object && value->object->kind == FRIT_OBJECT_DICT)
        return count_of(ev, frit_dict_keys(ev, value->object));
    if (value->route && frit_type_of(value) == &PySet_Type) {
        frit_guard_length(ev->boundary, value->route);
        return frit_int(ev->b, PySet_GET_SIZE(frit_route_value(ev->boundary, value->route)));
    }
    if (value->kind == FRIT_VALUE_RANGE) {
        frit_node *extent = frit_range_extent(ev, value);
        return extent ? frit_binary(ev->b, FRIT_OP_MAX, extent, frit_int(ev->b, 0)) : NULL;
    }
    if (value->kind == FRIT_VALUE_CONSTANT && !frit_is_numeric(value)) {
        Py_ssize_t length = PyObject_Length(value->constant);
        return length < 0 ? frit_raise_pending(ev) : frit_int(ev->b, length);
    }
    if (frit_is_numeric(value) || value->kind == FRIT_VALUE_ITERATOR)
        return frit_raise(ev, PyExc_TypeError, "object of type '%s' has no len()",
                          frit_type_name(value));
    return frit_break(ev, FRIT_BREAK_OPERANDS, "len", frit_type_name(value));
}

/* Choosing among known items by a position that is not known */

/* The items' nodes, if all are numbers of one type. */
static frit_node **numbers_in(frit_eval *ev, const frit_value *items, bool *python)
{
    frit_node **nodes = FRIT_NEW(ev->ctx, frit_node *, items->count);
    for (int k = 0; k < items->count; k++) {
        const frit_value *item = frit_settle(ev, items->items[k]);
        if (!item || !(nodes[k] = frit_node_of(ev, item)) ||
            (k && (nodes[k]->type.dtype != nodes[0]->type.dtype ||
                   frit_is_python_number(item) != *python)))
            return NULL;
        *python = frit_is_python_number(item);
    }
    return nodes;
}

bool frit_is_long_table(frit_eval *ev, const frit_value *sequence)
{
    bool python = false;
    const frit_value *items = frit_contents_of(ev, sequence);
    return items && items->count > MAX_SHORT_TABLE && numbers_in(ev, items, &python);
}

/* A cursor before the outermost loop that none of the nodes depends on. */
static frit_builder hoisted(const frit_builder *b, int count, frit_node *const nodes[])
{
    frit_builder best = *b;
    for (frit_node *s = b->region->owner; s; s = s->region->owner) {
        for (int k = 0; k < count; k++) {
            const frit_node *definer = frit_definer(nodes[k]);
            if (definer && (definer == s || frit_encloses(s, definer)))
                return best;
        }
        if (frit_is_loop(s))
            best = frit_builder_before(b->graph, s);
    }
    return best;
}

static frit_node *pick_number(frit_builder *b, int count, frit_node *const numbers[],
                              frit_node *position)
{
    if (count <= MAX_SELECTS) {
        frit_node *chosen = numbers[0];
        for (int k = 1; k < count; k++)
            chosen = frit_select(b, frit_binary(b, FRIT_OP_EQ, position, frit_int(b, k)),
                                 numbers[k], chosen);
        return chosen;
    }
    frit_builder early = hoisted(b, count, numbers);
    frit_node *table =
        frit_alloc(&early, numbers[0]->type.dtype, 1, (frit_node *[]){frit_int(b, count)}, NULL);
    for (int k = 0; k < count; k++)
        frit_store(&early, table, (frit_node *[]){frit_int(b, k)}, numbers[k]);
    return frit_load(b, table, &position);
}

/* Whether the position comes from a loop that is no longer than the sequence, more or less. */
static bool is_worth_unrolling(const frit_eval *ev, const frit_node *position, int count)
{
    for (const frit_open_loop *loop = ev->machine->loop; loop; loop = loop->parent)
        if (position->anchor && position->anchor == loop->construct->index)
            return loop->trips >= 0 && loop->trips <= 2 * (int64_t)count;
    return !position->anchor && !ev->settings->break_graph_on_get_symbolic_value;
}

static const frit_value *pick_constant(frit_eval *ev, int k, void *items)
{
    (void)ev;
    return ((const frit_value *)items)->items[k];
}

static const frit_value *pick_among(frit_eval *ev, const frit_value *items, frit_node *position)
{
    frit_builder *b = ev->b;
    int64_t at;
    if (frit_as_int(position, &at) || items->count == 0)
        return items->count && at >= 0 && at < items->count ? items->items[at] : frit_dead_end(ev);

    bool python = false;
    frit_node **numbers = numbers_in(ev, items, &python);
    if (numbers)
        return frit_scalar_value(ev, pick_number(b, items->count, numbers, position), python);
    if (is_worth_unrolling(ev, position, items->count))
        return frit_demand_int(ev, position, "the index", &at)
                   ? pick_among(ev, items, frit_int(b, at))
                   : NULL;

    frit_node **tests = FRIT_NEW(ev->ctx, frit_node *, items->count);
    for (int k = 0; k < items->count; k++)
        tests[k] = frit_binary(b, FRIT_OP_EQ, position, frit_int(b, k));
    return frit_switch(ev, items->count, tests, pick_constant, (void *)items);
}

const frit_value *frit_pick_item(frit_eval *ev, const frit_value *sequence, frit_node *position)
{
    int64_t at;
    if (sequence->kind == FRIT_VALUE_ARRAY)
        return frit_numeric_row(ev, sequence, position);
    if (sequence->kind == FRIT_VALUE_RANGE)
        return frit_range_item(ev, sequence, position);
    if (sequence->kind == FRIT_VALUE_DICT_VIEW)
        return frit_demand_int(ev, position, "the position in a dict", &at)
                   ? frit_dict_view_item(ev, sequence, (int)at)
                   : NULL;
    const frit_value *items = frit_contents_of(ev, sequence);
    if (!items)
        return NULL;
    return (items->kind == FRIT_VALUE_RECORDS ? frit_records_get : pick_among)(ev, items, position);
}

/* Subscripts */

static frit_node *checked_position(frit_eval *ev, const frit_value *sequence, const frit_value *key)
{
    frit_builder *b = ev->b;
    frit_node *index = frit_index_of(ev, key);
    frit_node *length = index ? frit_length_of(ev, sequence) : NULL;
    if (!length)
        return NULL;
    frit_node *zero = frit_int(b, 0), *forwards = frit_binary(b, FRIT_OP_LE, zero, index);
    if (!frit_speculate(b, forwards))
        index = frit_select(b, forwards, index, frit_add(b, index, length));
    const char *message = frit_format(ev->ctx, "%s index out of range", frit_type_name(sequence));
    return frit_ensure(ev, frit_binary(b, FRIT_OP_LE, zero, index), PyExc_IndexError, message) &&
                   frit_ensure(ev, frit_binary(b, FRIT_OP_LT, index, length), PyExc_IndexError,
                               message)
               ? index
               : NULL;
}

static const frit_value *slice_tuple(frit_eval *ev, const frit_value *tuple, const frit_value *key)
{
    PyObject *slice = frit_demand(ev, key, "the slice of a tuple or list");
    Py_ssize_t start, stop, step;
    if (!slice || PySlice_Unpack(slice, &start, &stop, &step) < 0)
        return slice ? frit_raise_pending(ev) : NULL;
    Py_ssize_t count = PySlice_AdjustIndices(tuple->count, &start, &stop, step);
    const frit_value **items = FRIT_NEW(ev->ctx, const frit_value *, count);
    for (Py_ssize_t k = 0; k < count; k++)
        items[k] = tuple->items[start + k * step];
    return frit_tuple_value(ev, (int)count, items);
}

static bool has_known_bounds(frit_eval *ev, const frit_value *slice)
{
    int64_t sample;
    for (int k = 0; k < slice->count; k++) {
        const frit_value *bound = frit_settle(ev, slice->items[k]);
        if (bound && bound->node && !frit_sample(ev->graph, bound->node, &sample))
            return false;
    }
    return true;
}

static const frit_value *get_slice(frit_eval *ev, const frit_value *sequence, const frit_value *key)
{
    if (sequence->kind == FRIT_VALUE_TUPLE)
        return slice_tuple(ev, sequence, key);
    if (frit_type_of(sequence) == &PyList_Type && !frit_is_run_time_list(sequence) &&
        has_known_bounds(ev, key)) {
        const frit_value *items = frit_list_contents(ev, sequence->object);
        items = items ? slice_tuple(ev, items, key) : NULL;
        return items ? frit_new_list(ev, items->count, items->items) : NULL;
    }
    frit_span span;
    frit_node *length = frit_length_of(ev, sequence);
    if (!length || !frit_numeric_span(ev, key, length, &span))
        return NULL;
    const frit_value *start = frit_scalar_value(ev, span.start, true);
    const frit_value *step = frit_scalar_value(ev, span.step, true);
    const frit_value *count = frit_scalar_value(ev, span.length, true);
    return frit_call_helper(ev, "take_slice", FRIT_ARGS(sequence, start, step, count));
}

static void *raise_key_error(frit_eval *ev, const frit_value *key)
{
    const frit_value *class = frit_constant_value(ev, PyExc_KeyError);
    return frit_raise_value(ev, frit_deferred(ev, class, FRIT_ARGS(key)));
}

static void *refuse(frit_eval *ev, const frit_value *owner)
{
    if (frit_is_constant(owner, Py_None))
        return frit_raise(ev, PyExc_TypeError, "'NoneType' object is not subscriptable");
    return frit_break(ev, FRIT_BREAK_OPERANDS, "[]", frit_type_name(owner));
}

static const frit_value *fold_item(frit_eval *ev, const frit_value *owner, const frit_value *key)
{
    /* Subscripting the user's class runs its `__class_getitem__`. */
    PyObject *x = owner->constant;
    if (!((PyType_Check(x) ? (PyTypeObject *)x : Py_TYPE(x))->tp_flags & Py_TPFLAGS_IMMUTABLETYPE))
        return refuse(ev, owner);
    PyObject *constant = frit_demand(ev, key, "the index");
    return constant ? frit_folded(ev, PyObject_GetItem(x, constant)) : NULL;
}

static const frit_value *force_key(frit_eval *ev, const frit_value *key)
{
    key = frit_force(ev, key);
    if (key && frit_is_run_time_tuple(key))
        return frit_break(ev, FRIT_BREAK_NEEDS_CONSTANT, "the number of indices");
    return key;
}

const frit_value *frit_get_item(frit_eval *ev, const frit_value *owner, const frit_value *key)
{
    if (!(owner = frit_force(ev, owner)))
        return NULL;
    if (frit_has_python_method(ev, owner, "__getitem__"))
        return frit_call_special(ev, "__getitem__", FRIT_ARGS(owner, key));
    if (!(key = force_key(ev, key)))
        return NULL;
    if (frit_is_numeric(owner))
        return frit_numeric_get_item(ev, owner, key);
    if (frit_is_dict(owner) && frit_must_search(ev, owner->object))
        return frit_call_helper(ev, "search", FRIT_ARGS(owner, key));
    if (frit_is_dict(owner)) {
        const frit_value *item = frit_dict_lookup(ev, owner->object, key);
        return item == &frit_unbound ? raise_key_error(ev, key) : item;
    }
    if (owner->kind == FRIT_VALUE_CONSTANT)
        return fold_item(ev, owner, key);
    if (owner->kind != FRIT_VALUE_TUPLE && owner->kind != FRIT_VALUE_RANGE && !frit_is_list(owner))
        return refuse(ev, owner);
    if (key->kind == FRIT_VALUE_SLICE)
        return get_slice(ev, owner, key);
    frit_node *position = checked_position(ev, owner, key);
    return position ? frit_pick_item(ev, owner, position) : NULL;
}

static bool set_list_item(frit_eval *ev, const frit_value *list, const frit_value *key,
                          const frit_value *item)
{
    if (key->kind == FRIT_VALUE_SLICE)
        return item == &frit_unbound
                   ? frit_call_helper(ev, "delete_slice", FRIT_ARGS(list, key))
                   : frit_call_helper(ev, "assign_slice", FRIT_ARGS(list, key, item));
    frit_node *position = checked_position(ev, list, key);
    if (!position || item != &frit_unbound)
        return position && frit_list_put(ev, list->object, position, item);
    return frit_call_helper(ev, "pop_at", FRIT_ARGS(list, frit_scalar_value(ev, position, true)));
}

bool frit_set_item(frit_eval *ev, const frit_value *owner, const frit_value *key,
                   const frit_value *item)
{
    bool deletes = item == &frit_unbound;
    const char *special = deletes ? "__delitem__" : "__setitem__";
    if (!(owner = frit_force(ev, owner)))
        return false;
    if (frit_has_python_method(ev, owner, special))
        return frit_call_special(
            ev, special, &(frit_args){3 - deletes, (const frit_value *[]){owner, key, item}, NULL});
    if (!(key = force_key(ev, key)))
        return false;
    if (owner->view && frit_dtype_of(owner) == FRIT_U64 && frit_as_uint64(ev, item))
        item = frit_as_uint64(ev, item);
    if (frit_is_numeric(owner) && !deletes)
        return (item = frit_force(ev, item)) && frit_numeric_set_item(ev, owner, key, item);
    if (frit_is_list(owner))
        return set_list_item(ev, owner, key, item);
    if (owner->kind == FRIT_VALUE_TUPLE)
        return frit_raise(ev, PyExc_TypeError, "'tuple' object does not support item assignment");
    if (!frit_is_dict(owner))
        return refuse(ev, owner);

    PyObject *constant = frit_key_of(ev, owner->object, key);
    const frit_value *old = frit_dict_get(ev, owner->object, constant);
    if (old == &frit_unbound && deletes)
        return raise_key_error(ev, key);
    return old && frit_dict_set(ev, owner->object, constant, item);
}

/* subscript.c: reading a subscript, and basic indexing. */
#include "numeric/subscript.h"

#include "numeric/asarray.h"
#include "numeric/masks.h"

typedef enum { INTEGER, SLICE, NEW_AXIS, ELLIPSIS, INDEX_ARRAY, MASK } item_kind;

typedef struct {
    item_kind kind;
    const frit_value *value;
    int axes; /* How many of the array's it uses. */
} item;

static bool classify(frit_eval *ev, const frit_value *value, item *it)
{
    if (value && frit_is_sequence(value))
        value = frit_as_index_array(ev, value);
    if (!value)
        return false;
    if (!frit_is_numeric(value)) {
        bool is_slice = value->kind == FRIT_VALUE_SLICE, is_none = frit_is_constant(value, Py_None);
        *it = (item){is_slice ? SLICE : is_none ? NEW_AXIS : ELLIPSIS, value, is_slice};
        return is_slice || is_none || frit_is_constant(value, Py_Ellipsis) ||
               frit_break(ev, FRIT_BREAK_OPERANDS, "index", frit_type_name(value));
    }

    frit_dtype dtype;
    int rank = value->view ? value->view->rank : 0;
    if (!frit_strong_dtype(ev, value, &dtype))
        return false;
    if (!frit_dtype_in(dtype, FRIT_BI))
        return frit_raise(ev, PyExc_IndexError, "only integers and bools are valid indices");
    if (dtype == FRIT_BOOL)
        *it = (item){MASK, frit_as_array(ev, value, NULL), rank};
    else
        *it = (item){rank ? INDEX_ARRAY : INTEGER, value, 1};
    return it->value;
}

/* Classifies the items, and gives the ellipsis its axes. */
static bool read_items(frit_eval *ev, const frit_view *view, int count,
                       const frit_value *const values[], item items[])
{
    int used = 0, added = 0;
    item *ellipsis = NULL;

    for (item *it = items; it < items + count; it++) {
        if (!classify(ev, frit_force(ev, values[it - items]), it))
            return false;
        if (it->kind == ELLIPSIS && ellipsis)
            return frit_raise(ev, PyExc_IndexError, "an index can only have a single ellipsis");
        ellipsis = it->kind == ELLIPSIS ? it : ellipsis;
        used += it->axes;
        added += it->kind != ELLIPSIS && !it->axes;
    }
    if (used > view->rank)
        return frit_raise(ev, PyExc_IndexError, "too many indices for array: it is %d-dimensional",
                          view->rank);
    if (ellipsis)
        ellipsis->axes = view->rank - used;
    return frit_allow_rank(ev, (size_t)view->rank + (size_t)added);
}

static frit_node *checked_index(frit_eval *ev, const frit_value *value, frit_node *length, int axis)
{
    frit_builder *b = ev->b;
    frit_node *index = frit_element_of(ev, value);
    if (!index)
        return frit_raise(ev, PyExc_OverflowError, "Python int too large to convert to C long");
    if (!frit_expect(ev, frit_fits(b, index, FRIT_I64), FRIT_FAILURE_OVERFLOW,
                     "an index is too large for an int64"))
        return NULL;
    index = frit_cast(b, FRIT_I64, index);
    if (frit_in_each(ev) && index->op != FRIT_OP_CONST)
        return index;

    frit_node *from_start = frit_decide(b, OP(LE, INT(0), index));
    frit_node *position = frit_select(b, from_start, index, frit_add(b, index, length));
    frit_node *above = frit_is_int(from_start, 1) ? from_start : OP(LE, INT(0), position);
    frit_node *below = frit_is_int(from_start, 0) ? frit_truth(b, true) : OP(LT, position, length);
    if (!frit_expect(ev, OP(AND, above, below), FRIT_FAILURE_INDEX,
                     "index {} is out of bounds for axis {} with size {}", index, INT(axis),
                     length))
        return NULL;
    return position;
}

/* A mask of rank 0 selects from a new axis of length one. */
static bool add_mask(frit_eval *ev, frit_subscript *s, const frit_view *mask, int axis)
{
    frit_builder *b = ev->b;
    if (!mask->rank) {
        s->view = frit_view_insert(b, s->view, axis, INT(1));
        mask = frit_view_insert(b, mask, 0, INT(1));
    }
    for (int k = 0; k < mask->rank; k++) {
        frit_node *own = mask->axes[k].length, *length = s->view->axes[axis + k].length;
        if (frit_speculate(b, OP(EQ, own, length)))
            continue;
        /* NumPy lets an empty mask select nothing from an axis of any length. */
        if (!frit_expect(ev, OP(OR, OP(EQ, own, length), OP(EQ, own, INT(0))), FRIT_FAILURE_INDEX,
                         "boolean index of size {} did not match an axis of size {}", own, length))
            return false;
        if (!frit_speculate(b, OP(EQ, own, length)))
            s->view = frit_view_slice(b, s->view, axis + k, INT(0), INT(1), own);
    }
    s->arrays[s->count++] = (frit_index_array){mask, axis};
    return true;
}

/* Applies the item at `*axis` of the view, which was axis `original` of the array. */
static bool apply(frit_eval *ev, frit_subscript *s, const item *it, int *axis, int original)
{
    frit_builder *b = ev->b;
    frit_node *index;
    frit_span span;

    switch (it->kind) {
    case INTEGER:
        if (!(index = checked_index(ev, it->value, s->view->axes[*axis].length, original)))
            return false;
        s->view = frit_view_at(b, s->view, *axis, index);
        return true;
    case SLICE:
        if (!frit_numeric_span(ev, it->value, s->view->axes[*axis].length, &span))
            return false;
        s->view = frit_view_slice(b, s->view, (*axis)++, span.start, span.step, span.length);
        return true;
    case NEW_AXIS:
        s->view = frit_view_insert(b, s->view, (*axis)++, INT(1));
        return true;
    case ELLIPSIS:
        *axis += it->axes;
        return true;
    case INDEX_ARRAY:
        s->arrays[s->count++] = (frit_index_array){it->value->view, (*axis)++};
        return true;
    case MASK:
        *axis += FRIT_MAX(it->axes, 1);
        return add_mask(ev, s, frit_first_mask(ev, it->value->view), *axis - FRIT_MAX(it->axes, 1));
    }
    FRIT_UNREACHABLE();
}

bool frit_read_subscript(frit_eval *ev, const frit_view *view, const frit_value *key,
                         frit_subscript *s)
{
    bool is_tuple = key->kind == FRIT_VALUE_TUPLE;
    int count = is_tuple ? key->count : 1, runs = 0;
    item *items = FRIT_NEW(ev->ctx, item, (size_t)count);
    if (!read_items(ev, view, count, is_tuple ? key->items : &key, items))
        return false;

    *s = (frit_subscript){.view = view, .is_element = count == view->rank};
    bool in_run = false;
    for (int i = 0, axis = 0, original = 0; i < count; original += items[i++].axes) {
        item_kind kind = items[i].kind;
        bool picks = kind == INTEGER || kind == INDEX_ARRAY || kind == MASK;
        /* The index arrays' axes take the place of one run of such items, or else come first. */
        if (picks && !in_run)
            s->position = runs++ ? 0 : axis;
        in_run = picks;
        s->is_element &= kind == INTEGER;
        s->is_advanced |= items[i].value->view != NULL;
        if (!apply(ev, s, &items[i], &axis, original))
            return false;
    }
    return true;
}

static bool ensure_subscriptable(frit_eval *ev, const frit_value *owner, const char *what)
{
    return owner->view || frit_raise(ev, PyExc_TypeError, "'%s' object does not support %s",
                                     frit_type_name(owner), what);
}

static const frit_value *item_value(frit_eval *ev, const frit_value *owner, const frit_view *view,
                                    bool is_element)
{
    return is_element ? frit_scalar_value(ev, frit_view_load(ev->b, view, NULL), false)
                      : frit_view_value(ev, owner, view);
}

const frit_value *frit_numeric_get_item(frit_eval *ev, const frit_value *owner,
                                        const frit_value *key)
{
    frit_subscript s;
    if (owner->kind == FRIT_VALUE_SCALAR && !owner->python)
        owner = frit_as_array(ev, owner, NULL);
    if (!owner || !ensure_subscriptable(ev, owner, "indexing") ||
        !frit_read_subscript(ev, owner->view, key, &s))
        return NULL;
    if (s.is_element || !s.is_advanced)
        return item_value(ev, owner, s.view, s.is_element);
    return frit_array_value(ev, frit_gather(ev, &s), 0);
}

const frit_value *frit_numeric_row(frit_eval *ev, const frit_value *array, frit_node *position)
{
    const frit_view *row = frit_view_at(ev->b, array->view, 0, position);
    return item_value(ev, array, row, !row->rank);
}

static bool read_source(frit_eval *ev, const frit_subscript *s, const frit_value *item,
                        frit_operand *source)
{
    frit_builder *b = ev->b;
    frit_dtype dtype = s->view->array->type.dtype;
    if (!item->view && frit_is_numeric(item) && !s->count) {
        *source = (frit_operand){.node = frit_pack(ev, item, dtype), .dtype = dtype};
        return source->node;
    }

    bool is_sequence = !frit_is_numeric(item);
    if (is_sequence && !(item = frit_as_array(ev, item, &dtype)))
        return false;
    frit_dims shape = frit_dims_of(item->view);
    if (s->is_element && shape.rank && !is_sequence) { /* Versions differ on a size of one. */
        if (frit_expect(ev, OP(EQ, frit_element_count(b, &shape), INT(1)), FRIT_FAILURE_VALUE,
                        "setting an array element with a sequence"))
            frit_break(ev, FRIT_BREAK_UNSUPPORTED, "storing an array in one element");
        return false;
    }
    if (is_sequence && !s->count && shape.rank > s->view->rank)
        return s->is_element
                   ? frit_break(ev, FRIT_BREAK_UNSUPPORTED, "storing a sequence in one element")
                   : frit_raise(ev, PyExc_ValueError, "setting an array element with a sequence");
    return frit_read_operand(ev, item, dtype, source);
}

bool frit_numeric_set_item(frit_eval *ev, const frit_value *owner, const frit_value *key,
                           const frit_value *item)
{
    frit_subscript s;
    frit_operand source;
    if (!ensure_subscriptable(ev, owner, "item assignment") || !frit_allow_write(ev, owner))
        return false;
    if (!frit_read_subscript(ev, owner->view, key, &s) || !read_source(ev, &s, item, &source))
        return false;

    if (s.count)
        return frit_scatter(ev, &s, source);
    /* `a[i:j] += x` ends by assigning a view to itself. */
    return (source.view && frit_is_same_view(source.view, s.view)) ||
           frit_assign_view(ev, s.view, source, NULL);
}

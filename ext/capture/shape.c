/* shape.c: how each kind of value comes apart into nodes and other values. */
#include "capture/call.h"
#include "capture/pattern.h"

static const frit_range any_dimension = {0, FRIT_MAX_SIZE};
static const frit_range any_stride = {-FRIT_MAX_SIZE, FRIT_MAX_SIZE};

frit_merger frit_merger_new(frit_eval *ev, frit_merge_mode mode)
{
    uint32_t mark = ++ev->machine->heap.marks;
    return (frit_merger){.ev = ev, .mode = mode, .scope = *ev->b, .fresh = mark, .visit = mark};
}

bool frit_is_copied(const frit_merger *m, const frit_object *object)
{
    return m->mode == FRIT_MERGE_RECORD ? !object->route
                                        : m->mode == FRIT_MERGE_LOOP && object->fresh == m->fresh;
}

const frit_site *frit_sharer(const frit_object *object)
{
    return object->kind == FRIT_OBJECT_LIST && object->maker && object->maker->shares_list
               ? object->maker
               : NULL;
}

bool frit_is_contents(const frit_shape *shape, int k)
{
    return k == 0 && shape->copied && frit_is_list(shape->like);
}

frit_node *frit_dense_stride(frit_builder *b, int rank, frit_node *const dims[], int axis)
{
    frit_node *stride = frit_int(b, 1);
    for (int k = rank - 1; k > axis; k--)
        stride = frit_mul(b, stride, dims[k]);
    return stride;
}

static frit_shape *new_shape(frit_eval *ev, const frit_value *like, int leaf_count, int part_count)
{
    frit_shape *shape = FRIT_NEW(ev->ctx, frit_shape, 1);
    *shape = (frit_shape){
        .like = like,
        .exact = true,
        .leaf_count = leaf_count,
        .part_count = part_count,
        .leaves = FRIT_NEW(ev->ctx, frit_leaf, leaf_count),
        .parts = FRIT_NEW(ev->ctx, const frit_pattern *, part_count),
    };
    return shape;
}

static frit_leaf leaf(frit_node *node, frit_range range)
{
    return (frit_leaf){.node = node, .type = node->type, .range = range};
}

static bool at_most(frit_builder *b, frit_node *x, frit_node *y)
{
    return frit_prove(b, frit_binary(b, FRIT_OP_LE, x, y));
}

/* The node's range, narrowed to that of a size or an offset where the facts at the cursor allow. */
static frit_range range_here(frit_builder *b, frit_node *node)
{
    frit_range range = node->range;
    if (range.high > FRIT_MAX_SIZE && at_most(b, node, frit_int(b, FRIT_MAX_SIZE)))
        range.high = FRIT_MAX_SIZE;
    if (range.low < 0 && range.high >= 0 && at_most(b, frit_int(b, 0), node))
        range.low = 0;
    else if (range.low < -FRIT_MAX_SIZE && at_most(b, frit_int(b, -FRIT_MAX_SIZE), node))
        range.low = -FRIT_MAX_SIZE;
    /* Facts that contradict each other are those of a path that is never taken. */
    return range.low <= range.high ? range : node->range;
}

/* A loop tells only three ranges apart, so that they settle quickly. */
static frit_range rounded(frit_range range)
{
    if (range.low < -FRIT_MAX_SIZE || range.high > FRIT_MAX_SIZE)
        return FRIT_ANY_INT;
    return range.low < 0 ? any_stride : any_dimension;
}

static const frit_shape *number_shape(frit_merger *m, const frit_value *value, frit_node *node)
{
    frit_range range = FRIT_ANY_INT;
    if (node->type.dtype == FRIT_I64 && m->mode != FRIT_MERGE_RECORD)
        range = range_here(m->ev->b, node);
    if (m->mode == FRIT_MERGE_LOOP)
        range = rounded(range);
    frit_shape *shape = new_shape(m->ev, value, 1, 0);
    shape->leaves[0] = leaf(node, range);
    shape->leaves[0].python_int = node->type.dtype == FRIT_I64 && frit_is_python_number(value);
    return shape;
}

static const frit_shape *array_shape(frit_merger *m, const frit_value *value)
{
    frit_builder *b = m->ev->b;
    const frit_view *view = value->view;
    int rank = view->rank;
    frit_shape *shape = new_shape(m->ev, value, 1 + 2 * rank, 0);
    shape->flags = value->flags;
    shape->leaves[0] = leaf(frit_view_address(b, view), FRIT_ANY_INT);

    frit_node *dims[FRIT_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        dims[axis] = view->axes[axis].length;
    /* A record holds its strides, because Python reads them from it. */
    shape->dense = m->mode != FRIT_MERGE_RECORD;
    for (int axis = 0; axis < rank; axis++) {
        frit_node *stride = frit_view_stride(b, view, axis);
        shape->leaves[1 + axis] = leaf(dims[axis], any_dimension);
        shape->leaves[1 + rank + axis] = leaf(stride, any_stride);
        shape->dense = shape->dense && stride == frit_dense_stride(b, rank, dims, axis);
    }
    return shape;
}

static const frit_shape *object_shape(frit_merger *m, const frit_value *value)
{
    frit_eval *ev = m->ev;
    frit_object *object = value->object;
    frit_shape *shape = new_shape(ev, value, 0, 1 + (int)object->members.count);
    shape->exact = false;
    shape->copied = true;
    shape->frozen = object->frozen || m->mode == FRIT_MERGE_RECORD;
    shape->keys = FRIT_NEW(ev->ctx, PyObject *, shape->part_count);
    shape->parts[0] = frit_exactly(ev, object->contents.value);
    shape->part_count = 1;
    FRIT_FOR_EACH (member, object->members) {
        if ((*member)->value != &frit_unbound) {
            shape->keys[shape->part_count] = (*member)->key;
            shape->parts[shape->part_count++] = frit_exactly(ev, (*member)->value);
        }
    }
    return shape;
}

const frit_shape *frit_records_shape(frit_eval *ev, frit_node *list, const frit_pattern *element)
{
    static const frit_value like = {.kind = FRIT_VALUE_RECORDS};
    frit_shape *shape = new_shape(ev, &like, 1, 0);
    shape->exact = false;
    shape->leaves[0] = (frit_leaf){list, FRIT_LIST, FRIT_ANY_INT, element, false};
    return shape;
}

const frit_shape *frit_shape_of(frit_merger *m, const frit_value *value)
{
    frit_node *number = frit_node_of(m->ev, value);
    if (number)
        return number_shape(m, value, number);
    if (value->kind == FRIT_VALUE_ARRAY)
        return array_shape(m, value);
    if (value->kind == FRIT_VALUE_RECORDS)
        return frit_records_shape(m->ev, value->node, value->element);
    if (value->kind == FRIT_VALUE_OBJECT && frit_is_copied(m, value->object))
        return object_shape(m, value);

    frit_shape *shape = new_shape(m->ev, value, 0, value->count);
    for (int k = 0; k < value->count; k++)
        shape->parts[k] = frit_exactly(m->ev, value->items[k]);
    return shape;
}

static bool same_keys(const frit_shape *a, const frit_shape *b)
{
    for (int k = 1; k < a->part_count; k++)
        if (!frit_same_constant(a->keys[k], b->keys[k]))
            return false;
    return true;
}

static bool is_number(const frit_shape *shape)
{
    return shape->leaf_count && shape->leaves[0].type.kind == FRIT_KIND_SCALAR;
}

/* The parts that are read without being forced, and so must never become unions. */
static bool same_fixed_parts(const frit_value *x, const frit_value *y)
{
    if (x->kind == FRIT_VALUE_DEFERRED)
        return x->items[0]->constant == y->items[0]->constant &&
               x->items[1]->count == y->items[1]->count;
    if (x->kind != FRIT_VALUE_FUNCTION)
        return true;
    const frit_value *one = frit_defining_function(x), *other = frit_defining_function(y);
    return one->object == other->object && one->constant == other->constant;
}

bool frit_same_class(const frit_shape *a, const frit_shape *b)
{
    const frit_value *x = a->like, *y = b->like;
    if (a->leaf_count != b->leaf_count || a->part_count != b->part_count ||
        (a->leaf_count && !frit_same_type(a->leaves[0].type, b->leaves[0].type)))
        return false;
    if (is_number(a))
        return frit_is_python_number(x) == frit_is_python_number(y);
    if (x->kind != y->kind || a->copied != b->copied)
        return false;
    if (x->kind == FRIT_VALUE_ARRAY)
        return !((x->flags ^ y->flags) & (FRIT_IS_READ_ONLY | FRIT_IS_TWIN | FRIT_IS_TANGLED));
    if (a->copied)
        return x->object->type == y->object->type && same_keys(a, b) &&
               frit_sharer(x->object) == frit_sharer(y->object);
    return x->object == y->object && x->flags == y->flags && same_fixed_parts(x, y) &&
           frit_same_constant(x->constant, y->constant);
}

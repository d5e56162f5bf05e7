/* fill.c: values to the nodes for a pattern's holes, and back. */
#include "capture/records.h"

static bool is_hole(const frit_shape *shape, int k)
{
    bool stride = k > shape->leaf_count / 2;
    return !shape->exact && !shape->leaves[k].node && !(shape->dense && stride);
}

static void find_shape_holes(frit_ctx *ctx, const frit_shape *shape, frit_leaves *holes)
{
    for (int k = 0; k < shape->leaf_count; k++)
        if (is_hole(shape, k))
            FRIT_PUSH(ctx, *holes, shape->leaves[k]);
    for (int k = 0; !shape->exact && k < shape->part_count; k++)
        frit_find_holes(ctx, shape->parts[k], holes);
}

void frit_find_holes(frit_ctx *ctx, const frit_pattern *pattern, frit_leaves *holes)
{
    if (pattern->count > 1)
        FRIT_PUSH(ctx, *holes,
                  (frit_leaf){.type = FRIT_SCALAR(FRIT_I64), .range = {0, pattern->count - 1}});
    for (int k = 0; k < pattern->count; k++)
        find_shape_holes(ctx, pattern->shapes[k], holes);
}

/* Flattening */

/* An integer keeps to its range, and a list exists, because a later merge may copy it unasked. */
static bool pad(frit_eval *ev, const frit_leaves *holes, frit_nodes *nodes)
{
    FRIT_FOR_EACH (hole, *holes) {
        frit_node *node;
        if (hole->type.kind == FRIT_KIND_LIST)
            node = frit_records_list(ev, hole->element);
        else if (frit_same_type(hole->type, FRIT_SCALAR(FRIT_I64)))
            node = frit_int(ev->b, FRIT_MIN(FRIT_MAX(0, hole->range.low), hole->range.high));
        else
            node = frit_undef(ev->b, hole->type);
        if (!node)
            return false;
        FRIT_PUSH(ev->ctx, *nodes, node);
    }
    return true;
}

static bool flatten_records(frit_merger *m, const frit_shape *shape, const frit_value *contents,
                            frit_nodes *nodes)
{
    if (!is_hole(shape, 0))
        return true;
    const frit_value *records = frit_as_records(m->ev, contents, shape->leaves[0].element);
    if (records)
        FRIT_PUSH(m->ev->ctx, *nodes, records->node);
    return records;
}

/* Whether a copied list goes into the pattern without being moved to other records. */
static bool keeps_records(const frit_shape *shape, const frit_shape *own)
{
    const frit_pattern *contents = shape->parts[0];
    return contents->same || contents->shapes[0]->leaves[0].element == own->parts[0]->same->element;
}

static void freeze(frit_eval *ev, frit_object *object)
{
    if (!object->frozen)
        object->frozen_at = ++ev->machine->heap.marks;
    object->frozen = true;
    for (frit_open_loop *loop = ev->machine->loop; loop; loop = loop->parent)
        if (object->birth < loop->entry->depth && object->frozen_at > loop->opened)
            FRIT_PUSH(ev->ctx, loop->freezes, ev->b->region);
}

static bool flatten_shape(frit_merger *m, const frit_shape *shape, const frit_shape *own,
                          frit_nodes *nodes)
{
    if (!own) {
        frit_leaves holes = {0};
        find_shape_holes(m->ev->ctx, shape, &holes);
        return pad(m->ev, &holes, nodes);
    }
    if (shape->copied && frit_sharer(own->like->object) && !keeps_records(shape, own))
        return frit_break(m->ev, FRIT_BREAK_VARIES, "the items of a list in a list change type");
    if (shape->copied) {
        frit_object *object = own->like->object;
        m->aliased |= object->visited == m->visit;
        object->visited = m->visit;
        if (m->mode == FRIT_MERGE_RECORD)
            freeze(m->ev, object);
    }
    for (int k = 0; k < shape->leaf_count; k++)
        if (is_hole(shape, k))
            FRIT_PUSH(m->ev->ctx, *nodes, own->leaves[k].node);
    for (int k = 0; !shape->exact && k < shape->part_count; k++)
        if (!frit_flatten(m, shape->parts[k], own->parts[k]->same, nodes))
            return false;
    return true;
}

/* The shapes that a value may have, each in the place of its class in the pattern. */
typedef struct {
    const frit_shape *shapes[FRIT_MAX_ALTERNATIVES];
    frit_node *tag;
    int clash; /* An alternative whose place another has taken, or -1. */
} placement;

static placement place(frit_merger *m, const frit_pattern *pattern, const frit_value *value)
{
    frit_builder *b = m->ev->b;
    placement p = {.clash = -1};
    bool several = value->kind == FRIT_VALUE_UNION, in_order = several;
    for (int k = 0; k < (several ? value->count : 1); k++) {
        frit_node *test = several ? frit_alternative_test(b, value, k) : NULL;
        if (several && !test && (p.tag || k + 1 < value->count))
            continue;
        const frit_value *settled = frit_settle(m->ev, several ? value->items[k] : value);
        const frit_shape *own = frit_shape_of(m, settled ? settled : &frit_unbound);
        int at = 0;
        while (at < pattern->count && !frit_same_class(pattern->shapes[at], own))
            at++;
        if (at == pattern->count)
            continue; /* Facts had ruled it out when the pattern was found. */
        if (p.shapes[at])
            p.clash = k;
        p.shapes[at] = own;
        p.tag = p.tag ? frit_select(b, test, frit_int(b, at), p.tag) : frit_int(b, at);
        in_order = in_order && at == k;
    }
    if (p.tag && in_order && value->count <= pattern->count)
        p.tag = value->node;
    return p;
}

/* No op selects between refs, so two alternatives of one class take a branch. */
static bool flatten_by_branch(frit_merger *m, const frit_pattern *pattern, const frit_value *value,
                              int k, frit_nodes *nodes)
{
    frit_eval *ev = m->ev;
    frit_leaves holes = {0};
    frit_find_holes(ev->ctx, pattern, &holes);
    frit_node *branch = frit_begin_if(ev->b, frit_alternative_test(ev->b, value, k));
    FRIT_FOR_EACH (hole, holes) {
        frit_node *result = frit_add_result(ev->b, branch, hole->type, hole->range);
        FRIT_PUSH(ev->ctx, *nodes, result);
    }

    /* The other arm sees a copy of the union in which this alternative fits no class. */
    const frit_value **items = FRIT_COPY(ev->ctx, const frit_value *, value->items, value->count);
    items[k] = frit_lost(ev, FRIT_BREAK_VARIES, "");
    const frit_value *arms[] = {value->items[k], frit_compound(ev, *value, value->count, items)};
    for (int arm = 0; arm < 2; arm++) {
        frit_nodes own = {0};
        if (arm)
            frit_begin_else(ev->b, branch);
        if (!frit_flatten(m, pattern, arms[arm], &own))
            return false;
        frit_jump(ev->b, branch, (int)own.count, own.items);
    }
    frit_end(ev->b, branch);
    return true;
}

bool frit_flatten(frit_merger *m, const frit_pattern *pattern, const frit_value *value,
                  frit_nodes *nodes)
{
    if (pattern->same)
        return true;
    if (!value) {
        frit_leaves holes = {0};
        frit_find_holes(m->ev->ctx, pattern, &holes);
        return pad(m->ev, &holes, nodes);
    }
    if (pattern->shapes[0]->like->kind == FRIT_VALUE_RECORDS)
        return flatten_records(m, pattern->shapes[0], value, nodes);

    placement p = place(m, pattern, value);
    if (!p.tag)
        return frit_break(m->ev, FRIT_BREAK_VARIES, "an object changes after a list has taken it");
    if (p.clash >= 0)
        return flatten_by_branch(m, pattern, value, p.clash, nodes);
    if (pattern->count > 1)
        FRIT_PUSH(m->ev->ctx, *nodes, p.tag);
    for (int k = 0; k < pattern->count; k++)
        if (!flatten_shape(m, pattern->shapes[k], p.shapes[k], nodes))
            return false;
    return true;
}

/* Filling */

static frit_node *fill_leaf(const frit_shape *shape, int k, frit_node ***nodes)
{
    return is_hole(shape, k) ? *(*nodes)++ : shape->leaves[k].node;
}

static const frit_value *fill_array(frit_eval *ev, const frit_shape *shape, frit_node ***nodes)
{
    int rank = shape->leaf_count / 2;
    frit_node *leaves[1 + 2 * FRIT_MAX_RANK] = {0};
    frit_node **dims = leaves + 1, **strides = dims + rank;
    for (int k = 0; k < shape->leaf_count; k++)
        leaves[k] = fill_leaf(shape, k, nodes);
    for (int axis = 0; shape->dense && axis < rank; axis++)
        strides[axis] = frit_dense_stride(ev->b, rank, dims, axis);
    frit_node *array = frit_array(ev->b, leaves[0], rank, dims, strides);
    return frit_array_value(ev, frit_view_of(ev->b, array), shape->flags | FRIT_IS_MERGED);
}

static const frit_value *fill_object(frit_merger *m, const frit_shape *shape,
                                     const frit_value *const parts[])
{
    frit_heap *heap = &m->ev->machine->heap;
    const frit_object *like = shape->like->object;
    frit_object *object = frit_object_new(heap, like->kind, like->type, NULL, parts[0]);
    object->frozen = shape->frozen || m->aliased;
    object->published = true;
    object->maker = like->maker;
    for (int k = 1; k < shape->part_count; k++)
        frit_add_member(heap, object, shape->keys[k], parts[k]);
    return object->self;
}

static const frit_value *fill_shape(frit_merger *m, const frit_shape *shape, frit_node ***nodes)
{
    frit_eval *ev = m->ev;
    const frit_value *like = shape->like;
    if (shape->exact)
        return like;
    if (like->kind == FRIT_VALUE_ARRAY)
        return fill_array(ev, shape, nodes);
    if (like->kind == FRIT_VALUE_RECORDS)
        return frit_records_value(ev, fill_leaf(shape, 0, nodes), shape->leaves[0].element);
    if (shape->leaf_count)
        return frit_scalar_value(ev, fill_leaf(shape, 0, nodes), frit_is_python_number(like));

    const frit_value **parts = FRIT_NEW(ev->ctx, const frit_value *, shape->part_count);
    for (int k = 0; k < shape->part_count; k++)
        if (!(parts[k] = frit_fill(m, shape->parts[k], nodes)))
            return NULL;
    if (shape->copied)
        return fill_object(m, shape, parts);
    frit_value whole = {.kind = like->kind, .flags = like->flags, .constant = like->constant};
    return shape->part_count ? frit_compound(ev, whole, shape->part_count, parts) : like;
}

const frit_value *frit_fill(frit_merger *m, const frit_pattern *pattern, frit_node ***nodes)
{
    if (pattern->same)
        return pattern->same;
    if (pattern->count == 1)
        return fill_shape(m, pattern->shapes[0], nodes);

    frit_value tagged = {.kind = FRIT_VALUE_UNION, .node = *(*nodes)++};
    const frit_value *alternatives[FRIT_MAX_ALTERNATIVES];
    for (int k = 0; k < pattern->count; k++)
        if (!(alternatives[k] = fill_shape(m, pattern->shapes[k], nodes)))
            return NULL;
    return frit_compound(m->ev, tagged, pattern->count, alternatives);
}

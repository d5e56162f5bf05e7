/* widen.c: the least pattern that covers two others. */
#include "capture/pattern.h"

typedef FRIT_VECTOR(const frit_shape *) shape_list;

const frit_pattern *frit_exactly(frit_eval *ev, const frit_value *value)
{
    frit_pattern pattern = {.same = value};
    return FRIT_COPY(ev->ctx, frit_pattern, &pattern, 1);
}

static const frit_pattern *pattern_of(frit_eval *ev, int count, const frit_shape *const shapes[])
{
    frit_pattern pattern = {NULL, count, FRIT_COPY(ev->ctx, const frit_shape *, shapes, count)};
    return FRIT_COPY(ev->ctx, frit_pattern, &pattern, 1);
}

static const frit_pattern *lost(frit_merger *m, const char *why)
{
    return frit_exactly(m->ev, frit_lost(m->ev, FRIT_BREAK_VARIES, why));
}

static bool is_lost(const frit_pattern *pattern)
{
    return pattern && pattern->same && pattern->same->kind == FRIT_VALUE_LOST;
}

static void reach(frit_merger *m, frit_object *object)
{
    if (object->fresh == m->fresh && object->reached != m->fresh) {
        object->reached = m->fresh;
        FRIT_PUSH(m->ev->ctx, m->reached, object);
    }
}

static bool view_survives(const frit_builder *scope, const frit_view *view)
{
    bool all = frit_in_scope(scope, view->array);
    for (int k = 0; k < view->array->type.rank; k++) {
        all = all && frit_in_scope(scope, view->start[k]);
        for (int axis = 0; axis < view->rank; axis++)
            all = all && frit_in_scope(scope, view->axes[axis].steps[k]);
    }
    for (int axis = 0; axis < view->rank; axis++)
        all = all && frit_in_scope(scope, view->axes[axis].length);
    return all;
}

static bool pattern_survives(frit_merger *m, const frit_pattern *pattern);

/* Whether the very value can be used after the merge. */
static bool survives(frit_merger *m, const frit_value *value)
{
    if (value->kind == FRIT_VALUE_OBJECT) {
        if (frit_is_copied(m, value->object))
            return false;
        reach(m, value->object);
    }
    if (m->depth > FRIT_MAX_VALUE_DEPTH ||
        (value->node && !frit_in_scope(&m->scope, value->node)) ||
        (value->view && !view_survives(&m->scope, value->view)))
        return false;

    m->depth++;
    bool all = pattern_survives(m, value->element);
    for (int k = 0; all && k < value->count; k++)
        all = survives(m, value->items[k]);
    m->depth--;
    return all;
}

static bool pattern_survives(frit_merger *m, const frit_pattern *pattern)
{
    return !pattern || frit_widen(m, NULL, pattern, false) == pattern;
}

static bool same_value(frit_eval *ev, const frit_value *a, const frit_value *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind)
        return false;
    if (a->kind == FRIT_VALUE_OUTSIDE)
        return a->route == b->route;
    frit_node *number = frit_node_of(ev, a);
    if (number)
        return number == frit_node_of(ev, b) && a->python == b->python;
    return a->kind == FRIT_VALUE_CONSTANT && frit_same_constant(a->constant, b->constant);
}

/* Facts narrow a value, and those at the cursor hold only for one that is `here`, on this path. */
static shape_list shapes_of(frit_merger *m, const frit_pattern *pattern, bool here)
{
    frit_eval *ev = m->ev;
    shape_list shapes = {0};
    const frit_value *value = pattern ? pattern->same : NULL;
    for (int k = 0; pattern && k < pattern->count; k++)
        FRIT_PUSH(ev->ctx, shapes, pattern->shapes[k]);
    if (!value)
        return shapes;

    frit_builder cursor = *ev->b;
    if (!here)
        *ev->b = m->scope;
    bool several = value->kind == FRIT_VALUE_UNION;
    for (int k = 0; k < (several ? value->count : 1); k++) {
        bool only_hope = k + 1 == value->count && !shapes.count;
        if (several && !only_hope && !frit_alternative_test(ev->b, value, k))
            continue;
        const frit_value *settled = frit_settle(ev, several ? value->items[k] : value);
        const frit_shape *shape = frit_shape_of(m, settled ? settled : &frit_unbound);
        FRIT_PUSH(ev->ctx, shapes, shape);
    }
    *ev->b = cursor;
    return shapes;
}

/* Sizes that are equal in the captured call are taken to be so always, which keeps them fixed. */
static bool sizes_agree(frit_merger *m, frit_node *a, frit_node *b)
{
    int64_t x, y;
    const frit_graph *g = m->ev->graph;
    return frit_sample(g, a, &x) && frit_sample(g, b, &y) && x == y &&
           frit_speculate(&m->scope, frit_binary(&m->scope, FRIT_OP_EQ, a, b));
}

static bool widen_leaf(frit_merger *m, frit_leaf *leaf, const frit_leaf *other, bool size)
{
    frit_leaf old = *leaf;
    bool usable = other->node && frit_in_scope(&m->scope, other->node);
    if (leaf->node && !(usable && (leaf->node == other->node ||
                                   (size && sizes_agree(m, leaf->node, other->node)))))
        leaf->node = NULL;
    leaf->range.low = FRIT_MIN(leaf->range.low, other->range.low);
    leaf->range.high = FRIT_MAX(leaf->range.high, other->range.high);
    return leaf->node != old.node || leaf->range.low != old.range.low ||
           leaf->range.high != old.range.high;
}

/* `old` is of the same class as `other`, or null. */
static const frit_shape *widen_shape(frit_merger *m, const frit_shape *old, const frit_shape *other)
{
    frit_ctx *ctx = m->ev->ctx;
    const frit_shape *base = old ? old : other;
    frit_shape shape = *base;
    shape.leaves = FRIT_COPY(ctx, frit_leaf, base->leaves, base->leaf_count);
    shape.parts = FRIT_COPY(ctx, const frit_pattern *, base->parts, base->part_count);
    if (other->like->object && !other->copied)
        reach(m, other->like->object);

    shape.exact = base->exact && other->exact && same_value(m->ev, base->like, other->like) &&
                  survives(m, other->like);
    shape.flags &= other->flags;
    shape.dense &= other->dense;
    shape.frozen |= other->frozen;
    bool changed = shape.exact != base->exact || shape.flags != base->flags ||
                   shape.dense != base->dense || shape.frozen != base->frozen;
    for (int k = 0; k < shape.leaf_count; k++)
        changed |= widen_leaf(m, &shape.leaves[k], &other->leaves[k], k > 0);
    for (int k = 0; k < shape.part_count; k++) {
        shape.parts[k] =
            frit_widen(m, old ? old->parts[k] : NULL, other->parts[k], frit_is_contents(&shape, k));
        changed |= shape.parts[k] != base->parts[k];
    }
    return changed ? FRIT_COPY(ctx, frit_shape, &shape, 1) : base;
}

static const frit_pattern *widen_items(frit_merger *m, const frit_pattern *element,
                                       const frit_shape *contents)
{
    frit_merge_mode mode = m->mode;
    m->mode = FRIT_MERGE_RECORD;
    if (contents->leaf_count)
        element = frit_widen(m, element, contents->leaves[0].element, false);
    for (int k = 0; k < contents->part_count; k++)
        element = frit_widen(m, element, contents->parts[k], false);
    m->mode = mode;
    return element;
}

const frit_pattern *frit_widen_element(frit_merger *m, const frit_pattern *element,
                                       const frit_value *contents)
{
    return widen_items(m, element, frit_shape_of(m, contents));
}

/* Either shape may be of a fixed list's contents or of a run-time list's. */
static const frit_shape *widen_records(frit_merger *m, const frit_shape *old,
                                       const frit_shape *other)
{
    const frit_leaf *had = old && old->leaf_count ? old->leaves : NULL;
    const frit_pattern *element = had ? had->element : old ? widen_items(m, NULL, old) : NULL;
    element = widen_items(m, element, other);

    /* A list stays the one that it was only while its records do. */
    const frit_leaf *has = other->leaf_count ? other->leaves : NULL;
    bool kept = has && has->node && element == has->element &&
                frit_in_scope(&m->scope, has->node) && (!old || (had && had->node == has->node));
    frit_node *list = kept ? has->node : NULL;
    if (had && had->element == element && had->node == list)
        return old;
    if (!old && has && has->element == element && has->node == list)
        return other;
    return frit_records_shape(m->ev, list, element);
}

static bool add_shape(frit_merger *m, shape_list *shapes, const frit_shape *other, bool contents)
{
    size_t k = 0;
    while (k < shapes->count && !frit_same_class(shapes->items[k], other))
        k++;
    bool lengths_differ = contents && shapes->count && k == shapes->count;
    if (lengths_differ)
        k = 0;
    if (k == shapes->count)
        FRIT_PUSH(m->ev->ctx, *shapes, NULL);

    const frit_shape *old = shapes->items[k];
    bool records = lengths_differ || other->like->kind == FRIT_VALUE_RECORDS;
    shapes->items[k] = (records ? widen_records : widen_shape)(m, old, other);
    return shapes->items[k] != old;
}

static const frit_pattern *widen_shapes(frit_merger *m, const frit_pattern *pattern,
                                        const frit_pattern *other, bool contents)
{
    /* Two of a union's objects may fall in one class, so its shapes are added one by one too. */
    shape_list shapes = pattern && !pattern->same ? shapes_of(m, pattern, false) : (shape_list){0};
    shape_list earlier = pattern && pattern->same ? shapes_of(m, pattern, false) : (shape_list){0};
    shape_list later = shapes_of(m, other, true);
    bool changed = false;
    FRIT_FOR_EACH (shape, earlier)
        changed |= add_shape(m, &shapes, *shape, contents);
    FRIT_FOR_EACH (shape, later)
        changed |= add_shape(m, &shapes, *shape, contents);

    FRIT_FOR_EACH (shape, shapes) {
        if ((*shape)->like->kind == FRIT_VALUE_LOST)
            return frit_exactly(m->ev, (*shape)->like);
        if ((*shape)->leaf_count && is_lost((*shape)->leaves[0].element))
            return (*shape)->leaves[0].element;
    }
    if (shapes.count > FRIT_MAX_ALTERNATIVES)
        return lost(m, "a variable holds values of too many different types or lengths");
    if (!changed)
        return pattern;
    bool untouched = !pattern && !other->same && (int)shapes.count == other->count &&
                     !memcmp(shapes.items, other->shapes, shapes.count * sizeof *shapes.items);
    return untouched ? other : pattern_of(m->ev, (int)shapes.count, shapes.items);
}

const frit_pattern *frit_widen(frit_merger *m, const frit_pattern *pattern,
                               const frit_pattern *other, bool contents)
{
    if (!other || pattern == other || is_lost(pattern))
        return pattern;
    if (pattern && pattern->same && other->same && same_value(m->ev, pattern->same, other->same))
        return pattern;
    if (!pattern && other->same && survives(m, other->same))
        return other;
    if (m->depth > FRIT_MAX_VALUE_DEPTH)
        return lost(m, "a container holds itself, or nests more deeply on each iteration");

    m->depth++;
    pattern = widen_shapes(m, pattern, other, contents);
    m->depth--;
    return pattern;
}

const frit_pattern *frit_widen_member(frit_merger *m, const frit_pattern *pattern,
                                      const frit_member *member)
{
    return frit_widen(m, pattern, frit_exactly(m->ev, member->value), frit_holds_items(member));
}

const frit_pattern *frit_loosen(frit_merger *m, const frit_pattern *pattern)
{
    frit_ctx *ctx = m->ev->ctx;
    shape_list shapes = shapes_of(m, pattern, true);
    FRIT_FOR_EACH (tight, shapes) {
        frit_shape *shape = FRIT_COPY(ctx, frit_shape, *tight, 1);
        shape->leaves = FRIT_COPY(ctx, frit_leaf, shape->leaves, shape->leaf_count);
        shape->parts = FRIT_COPY(ctx, const frit_pattern *, shape->parts, shape->part_count);
        shape->exact &= !shape->leaf_count && !shape->part_count;
        for (int k = 0; k < shape->leaf_count; k++)
            shape->leaves[k].node = NULL;
        for (int k = 0; k < shape->part_count; k++)
            shape->parts[k] = frit_loosen(m, shape->parts[k]);
        *tight = shape;
    }
    return pattern_of(m->ev, (int)shapes.count, shapes.items);
}

bool frit_has_other_type(frit_merger *m, const frit_pattern *pattern, const frit_value *value)
{
    if (is_lost(pattern) || (pattern->same && same_value(m->ev, pattern->same, value)))
        return false;
    shape_list known = shapes_of(m, pattern, false);
    shape_list own = shapes_of(m, frit_exactly(m->ev, value), false);
    FRIT_FOR_EACH (shape, own) {
        const frit_shape *match = NULL;
        FRIT_FOR_EACH (other, known)
            if (frit_same_class(*shape, *other) ||
                ((*shape)->like->object && (*other)->like->object))
                match = *other;
        if (!match)
            return true;
        for (int k = 0; match->like->kind == FRIT_VALUE_TUPLE && k < match->part_count; k++)
            if (frit_has_other_type(m, match->parts[k], (*shape)->like->items[k]))
                return true;
    }
    return false;
}

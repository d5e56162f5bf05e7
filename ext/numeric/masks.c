#include "numeric/masks.h"

/* Older records are forgotten, so that capture stays linear. */
enum { KEPT = 32 };

typedef struct {
    const frit_view *mask, *first;
    const void *key;
    frit_operand operands[2];
    const frit_node *made;
} mask_record;

struct frit_numeric {
    size_t selection_count, mask_count;
    frit_selection selections[KEPT];
    mask_record masks[KEPT];
};

static struct frit_numeric *records(frit_eval *ev)
{
    if (!ev->numeric)
        ev->numeric = FRIT_NEW(ev->ctx, struct frit_numeric, 1);
    return ev->numeric;
}

static const frit_node *previous_statement(const frit_builder *b)
{
    return b->before ? b->before->prev : b->region->last;
}

void frit_note_selection(frit_eval *ev, const frit_view *compact, const frit_view *whole,
                         const frit_view *mask)
{
    struct frit_numeric *all = records(ev);
    all->selections[all->selection_count++ % KEPT] =
        (frit_selection){compact, whole, mask, previous_statement(ev->b)};
}

static bool may_write(const frit_node *statement, const frit_node *array)
{
    frit_op op = statement->op;
    if (op == FRIT_OP_CALL)
        return true;
    if (op == FRIT_OP_STORE || op == FRIT_OP_MATMUL)
        return frit_may_overlap(statement->args[0], array);

    const frit_region *regions[] = {statement->body, statement->orelse};
    for (size_t k = 0; k < FRIT_COUNT(regions); k++)
        for (const frit_node *s = regions[k] ? regions[k]->first : NULL; s; s = s->next)
            if (may_write(s, array))
                return true;
    return false;
}

/* Inside a loop that began after `since`, what is not yet built may write too. */
static bool is_unchanged(const frit_builder *b, const frit_view *view, const frit_node *since)
{
    const frit_region *region = b->region;
    for (const frit_node *s = previous_statement(b);; region = region->owner->region) {
        for (; s; s = s->prev) {
            if (s == since)
                return true;
            if (may_write(s, view->array))
                return false;
        }
        if (!region->owner || frit_is_loop(region->owner))
            return false;
        s = region->owner->prev;
    }
}

/* The newest selection whose compact array or mask is `view`. */
static const frit_selection *find(frit_eval *ev, const frit_view *view, bool as_mask)
{
    const struct frit_numeric *all = records(ev);
    for (size_t age = 1; age <= FRIT_MIN(all->selection_count, KEPT); age++) {
        const frit_selection *s = &all->selections[(all->selection_count - age) % KEPT];
        if ((as_mask ? s->mask : s->compact) == view)
            return is_unchanged(ev->b, s->mask, s->made) ? s : NULL;
    }
    return NULL;
}

const frit_selection *frit_selection_of(frit_eval *ev, const frit_view *view)
{
    const frit_selection *s = find(ev, view, false);
    return s && is_unchanged(ev->b, s->compact, s->made) && is_unchanged(ev->b, s->whole, s->made)
               ? s
               : NULL;
}

static bool repeats(const frit_builder *b, const mask_record *now, const mask_record *earlier)
{
    bool same = now->key == earlier->key;
    for (size_t i = 0; same && i < FRIT_COUNT(now->operands); i++) {
        frit_operand x = now->operands[i], y = earlier->operands[i];
        same = x.node == y.node && x.dtype == y.dtype &&
               (!x.view ||
                (frit_is_same_view(x.view, y.view) && is_unchanged(b, x.view, earlier->made)));
    }
    return same && is_unchanged(b, earlier->mask, earlier->made);
}

void frit_note_mask(frit_eval *ev, const frit_view *mask, const void *key,
                    const frit_mapping *mapping)
{
    struct frit_numeric *all = records(ev);
    mask_record now = {
        mask, mask, key, {mapping->operands[0], mapping->operands[1]}, previous_statement(ev->b)};
    for (size_t k = 0; now.first == mask && k < FRIT_MIN(all->mask_count, KEPT); k++)
        if (all->masks[k].first == all->masks[k].mask && repeats(ev->b, &now, &all->masks[k]))
            now.first = all->masks[k].mask;
    all->masks[all->mask_count++ % KEPT] = now;
}

const frit_view *frit_first_mask(frit_eval *ev, const frit_view *mask)
{
    const struct frit_numeric *all = records(ev);
    for (const mask_record *r = all->masks; r < all->masks + KEPT; r++)
        if (r->mask == mask && r->first != mask && is_unchanged(ev->b, mask, r->made) &&
            is_unchanged(ev->b, r->first, r->made))
            return r->first;
    return mask;
}

/* One mask gives one node, so that what it selects is known to have one length. */
static frit_node *count_nonzero(frit_eval *ev, const frit_view *view)
{
    frit_builder *b = ev->b;
    const frit_selection *earlier = find(ev, view, true);
    if (earlier)
        return earlier->compact->axes[0].length;

    frit_dims shape = frit_dims_of(view);
    frit_order order = frit_common_order(b, view->rank, 1, &view);
    frit_nest nest = frit_begin_nest(b, shape.rank, shape.dims, order.axes);
    frit_node *holds = frit_cast(b, FRIT_BOOL, frit_view_load(b, view, nest.indices));
    frit_node *count = frit_reduce_nest(b, &nest, FRIT_OP_ADD, frit_cast(b, FRIT_I64, holds));
    frit_narrow(count, (frit_range){0, FRIT_MAX_SIZE});
    return count;
}

/* Fills the outputs in C order: one from `source` or, without that, one for each axis's indices.
 * Every element is stored and only the position depends on the mask, so no branch mispredicts. */
static void compact(frit_builder *b, const frit_view *mask, const frit_view *source,
                    const frit_view *const outputs[])
{
    frit_node *loops[FRIT_MAX_RANK], *indices[FRIT_MAX_RANK], *position = INT(0);
    for (int axis = 0; axis < mask->rank; axis++) {
        loops[axis] = frit_begin_for(b, INT(0), mask->axes[axis].length);
        indices[axis] = loops[axis]->index;
        position = frit_add_variable(b, loops[axis], position, (frit_range){0, FRIT_MAX_SIZE});
    }

    frit_node *holds = frit_cast(b, FRIT_BOOL, frit_view_load(b, mask, indices));
    frit_node *room = frit_begin_if(b, OP(LT, position, outputs[0]->axes[0].length));
    for (int k = 0; k < (source ? 1 : mask->rank); k++)
        frit_view_store(b, outputs[k], &position,
                        source ? frit_view_load(b, source, indices) : indices[k]);
    frit_end_without_else(b, room);
    position = frit_add(b, position, frit_cast(b, FRIT_I64, holds));

    for (int axis = mask->rank - 1; axis >= 0; axis--) {
        frit_jump(b, loops[axis], 1, &position);
        frit_end(b, loops[axis]);
        position = loops[axis]->results.items[0];
    }
}

const frit_view *frit_compress(frit_eval *ev, const frit_view *whole, const frit_view *mask)
{
    frit_dims shape = {1, {count_nonzero(ev, mask)}};
    const frit_view *result = frit_new_array(ev->b, whole->array->type.dtype, &shape, NULL);
    compact(ev->b, mask, whole, &result);
    frit_note_selection(ev, result, whole, mask);
    return result;
}

void frit_nonzero(frit_eval *ev, const frit_view *view, const frit_view *indices[])
{
    frit_dims shape = {1, {count_nonzero(ev, view)}};
    for (int axis = 0; axis < view->rank; axis++)
        indices[axis] = frit_new_array(ev->b, FRIT_I64, &shape, NULL);
    compact(ev->b, view, NULL, indices);
}

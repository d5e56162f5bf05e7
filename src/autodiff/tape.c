/* tape.c: keep a value from each time that its region runs.
 *
 * An outermost `for` knows how often that is, and keeps a history: an array with a leading axis for
 * its iterations. Any other region pushes a record to a list, and its backward code pops one.
 */
#include "autodiff/reverser.h"
#include "passes/loops.h"

/* Past a few streams of scalars, one of records is faster. */
enum { SCALAR_HISTORIES = 12 };

static frit_builder start_of(const frit_reverser *r, const frit_stage *stage)
{
    frit_region *region = stage->backward;
    return (frit_builder){r->trace->graph, region, region->first, region->owner->facts,
                          region->owner->origin};
}

/* Lists */

static void start_list(frit_reverser *r, frit_stage *stage)
{
    frit_builder b = frit_forward_cursor(r, r->trace->begin, FRIT_STEP_GRAD_FPROP);
    frit_node *list = frit_list(&b, 0, NULL);
    b = frit_forward_cursor(r, stage->tail, FRIT_STEP_GRAD_FPROP);
    frit_push(&b, list, 0, NULL);
    stage->push = stage->tail->prev;

    b = start_of(r, stage);
    stage->position = frit_offset(&b, frit_length(&b, list), -1);
    frit_pop(&b, list);
    stage->pop = b.before ? b.before->prev : b.region->last;
}

static frit_node *from_list(frit_reverser *r, frit_stage *stage, frit_node *value)
{
    if (!stage->push || stage->push->nargs > FRIT_MAX_FIELDS)
        start_list(r, stage);
    frit_node *list = stage->push->args[0];
    int field = (int)list->attrs[0]++;
    list->attrs[1] |= (int64_t)((uint64_t)frit_is_counted(value->type) << field);
    frit_add_arg(r->trace->graph, stage->push, value);

    frit_builder b = frit_builder_before(r->trace->graph, stage->pop);
    return frit_get(&b, list, stage->position, field, value->type);
}

/* Histories */

static frit_node *counted_loop(const frit_stage *stage)
{
    frit_node *loop = frit_parent(stage->tail);
    return loop->op == FRIT_OP_FOR && !stage->outer->outer ? loop : NULL;
}

/* `like` is a scalar or an alloc. */
static frit_node *new_history(frit_reverser *r, frit_node *loop, const frit_node *like)
{
    frit_builder b = frit_forward_cursor(r, loop, FRIT_STEP_GRAD_FPROP);
    frit_node *dims[FRIT_MAX_RANK];
    int order[FRIT_MAX_RANK] = {0};
    dims[0] = frit_binary(&b, FRIT_OP_MAX, frit_trips(b.graph, loop), frit_int(&b, 0));
    for (int axis = 0; axis < like->type.rank; axis++) {
        dims[axis + 1] = frit_binary(&b, FRIT_OP_MAX, frit_dim(like, axis), frit_int(&b, 0));
        order[axis + 1] = (int)like->attrs[axis] + 1;
    }
    return frit_alloc(&b, like->type.dtype, like->type.rank + 1, dims, order);
}

static const frit_view *entry(frit_builder *b, frit_node *history, const frit_node *loop,
                              frit_node *counter)
{
    return frit_view_at(b, frit_view_of(b, history), 0, frit_sub(b, counter, loop->args[0]));
}

/* The statement of the alloc's region after which it has its final contents. */
static frit_node *last_writer(frit_graph *g, frit_node *alloc)
{
    for (frit_node *s = alloc->region->last; s != alloc; s = s->prev)
        FRIT_WITH_NESTED (inner, s)
            if (frit_written_operands(g, inner) && inner->args[0] == alloc)
                return s;
    return alloc;
}

static frit_node *from_history(frit_reverser *r, frit_stage *stage, frit_node *value)
{
    frit_node *loop = counted_loop(stage), *history = new_history(r, loop, value);
    frit_builder b = frit_forward_cursor(r, stage->tail, FRIT_STEP_GRAD_FPROP);
    if (value->type.kind == FRIT_KIND_SCALAR) {
        frit_view_store(&b, entry(&b, history, loop, loop->index), NULL, value);
        b = start_of(r, stage);
        return frit_view_load(&b, entry(&b, history, loop, stage->index), NULL);
    }
    b = frit_forward_cursor(r, last_writer(b.graph, value)->next, FRIT_STEP_GRAD_FPROP);
    frit_nest nest = frit_begin_elements(&b, value, false);
    frit_node *element = frit_load(&b, value, nest.indices);
    frit_view_store(&b, entry(&b, history, loop, loop->index), nest.indices, element);
    frit_end_elements(&b, &nest);
    b = start_of(r, stage);
    return frit_view_array(&b, entry(&b, history, loop, stage->index));
}

static bool suits_history(frit_trace *t, const frit_stage *stage, const frit_node *value)
{
    const frit_node *loop = counted_loop(stage);
    if (!loop || frit_is_counted(value->type))
        return false;
    if (value->type.kind == FRIT_KIND_SCALAR)
        return stage->saved.count < SCALAR_HISTORIES;
    for (int axis = 0; axis < value->type.rank; axis++)
        if (frit_varies(loop, frit_dim(value, axis)))
            return false;
    /* A twin must stay itself, and another buffer that is passed on is likely kept anyway. */
    bool is_twin = value->origin->step == FRIT_STEP_GRAD_SENS;
    return value->type.rank < FRIT_MAX_RANK &&
           (frit_is_original(t, value) ? frit_usage_of(&t->memory, value)->indexed_only : !is_twin);
}

static frit_node *array_from_list(frit_reverser *r, frit_stage *stage, frit_node *alloc)
{
    frit_builder b = frit_forward_cursor(r, stage->tail, FRIT_STEP_GRAD_FPROP);
    frit_node *ref = frit_saved(r, stage, frit_view_address(&b, frit_view_of(&b, alloc)));
    frit_node **dims = frit_copy_values(&r->copier, alloc->nargs, alloc->args);
    frit_node *strides[FRIT_MAX_RANK];
    for (int axis = 0; axis < alloc->nargs; axis++)
        strides[axis] = frit_recall_value(r, frit_stride(&b, alloc, axis));
    return frit_array(&r->copier.b, ref, alloc->nargs, dims, strides);
}

frit_node *frit_saved(frit_reverser *r, frit_stage *stage, frit_node *value)
{
    for (size_t k = 0; k < stage->saved.count; k++)
        if (stage->saved.items[k] == value)
            return stage->fetched.items[k];
    bool has_history = suits_history(r->trace, stage, value);
    if (!has_history && value->op == FRIT_OP_ALLOC)
        return array_from_list(r, stage, value);

    frit_node *fetched = (has_history ? from_history : from_list)(r, stage, value);
    frit_narrow(fetched, value->range);
    FRIT_PUSH(r->trace->graph->ctx, stage->saved, value);
    FRIT_PUSH(r->trace->graph->ctx, stage->fetched, fetched);
    return fetched;
}

/* recall.c: forward values, for the backward code.
 *
 * Arithmetic and elementwise temporaries are computed again, and memory that does not change is
 * read again. The rest is saved, and an array that will be overwritten is copied first.
 */
#include "autodiff/reverser.h"
#include "passes/loops.h"

/* A nest that reads less of an array than this saves only what it reads. */
#define SNAPSHOT_SHARE 0.5

frit_builder frit_forward_cursor(frit_reverser *r, frit_node *before, frit_step step)
{
    frit_builder b = frit_builder_before(r->trace->graph, before);
    b.origin = frit_origin_derive(b.graph, b.origin, step);
    return b;
}

/* The stage in whose region a leaf is defined, or else that of the steps. */
static frit_stage *stage_of(const frit_reverser *r, const frit_node *leaf)
{
    const frit_region *home = frit_home_region(leaf);
    frit_stage *stage = r->stage;
    while (stage->outer && stage->tail->region != home)
        stage = stage->outer;
    return stage;
}

/* Temporaries */

/* The nest that alone fills the alloc, if it does so without reducing. */
static frit_node *elementwise_producer(frit_trace *t, const frit_node *alloc)
{
    if (!frit_is_original(t, alloc) || frit_precedes_trace(t, alloc) ||
        !frit_usage_of(&t->memory, alloc)->indexed_only)
        return NULL;
    frit_accesses writes = frit_family_of(t, alloc)->writes;
    if (writes.count != 1)
        return NULL;
    frit_node *nest = frit_ancestor_in(alloc->region, writes.items->statement);
    if (nest->op != FRIT_OP_EACH || !frit_is_regular(t, nest))
        return NULL;
    FRIT_WITH_NESTED (s, nest)
        if (frit_is_original(t, s) && ((s->op == FRIT_OP_EACH && s->results.count) ||
                                       (s->op == FRIT_OP_LOAD && s->args[0] == alloc) ||
                                       (s->op == FRIT_OP_STORE && s->args[0] != alloc)))
            return NULL;
    return nest;
}

/* Computes the alloc again, just before the statement of its stage that is being written. What has
 * been recalled since that began is not in scope there, so all bindings are set aside. */
static void replay(frit_reverser *r, const frit_stage *stage, frit_node *alloc, frit_node *nest)
{
    frit_copier *c = &r->copier;
    frit_builder cursor = c->b;
    size_t count = c->trail.count;
    frit_binding *bindings = FRIT_COPY(c->b.graph->ctx, frit_binding, c->trail.items, count);
    for (size_t k = 0; k < count; k++)
        bindings[k].previous = c->copies[bindings[k].original->id];
    frit_close_scope(c, 0);

    if (cursor.region != stage->backward)
        c->b = frit_builder_before(c->b.graph,
                                   frit_ancestor_in(stage->backward, cursor.region->owner));
    frit_record_step(c, alloc, FRIT_STEP_GRAD_FPROP);
    frit_copy_plainly(c, alloc);
    r->replays[alloc->id] = c->copies[alloc->id];
    frit_copy_plainly(c, nest);

    frit_close_scope(c, 0);
    for (size_t k = 0; k < count; k++)
        frit_bind(c, bindings[k].original, bindings[k].previous);
    c->b = cursor;
}

static frit_node *recall_alloc(frit_reverser *r, frit_stage *stage, frit_node *alloc)
{
    frit_node *nest = elementwise_producer(r->trace, alloc);
    if (!nest)
        return stage->outer ? frit_saved(r, stage, alloc) : alloc;
    if (!r->replays[alloc->id])
        replay(r, stage, alloc, nest);
    return r->replays[alloc->id];
}

/* Arrays that are overwritten */

/* A view may be of real memory only once a check has passed. */
static bool may_change(frit_trace *t, const frit_node *statement, const frit_node *array)
{
    if (!frit_is_original(t, statement))
        return false;
    if (statement->id <= t->begin->id ||
        (array->anchor && frit_definer(array)->id >= statement->id) ||
        (array != frit_whole_array(t->graph, frit_base(array)) && frit_may_stop(statement)))
        return true;
    FRIT_FOR_EACH (write, frit_family_of(t, array)->writes)
        if (write->statement == statement || frit_encloses(statement, write->statement))
            return true;
    return false;
}

/* A copy is made as early as it can be, so that it serves all who read that version. */
static frit_node *snapshot(frit_reverser *r, frit_node *array, frit_node *statement)
{
    frit_node *before = statement;
    for (frit_node *s = statement->prev; s && !may_change(r->trace, s, array); s = s->prev)
        before = frit_is_original(r->trace, s) ? s : before;
    FRIT_FOR_EACH (known, r->snapshots)
        if (known->array == array && known->before == before)
            return known->copy;

    frit_builder b = frit_forward_cursor(r, before, FRIT_STEP_GRAD_FPROP);
    frit_node *copy = frit_duplicate_array(&b, array);
    FRIT_PUSH(b.graph->ctx, r->snapshots, (frit_snapshot){array, before, copy});
    return copy;
}

frit_node *frit_recall_array(frit_reverser *r, frit_node *array, frit_node *statement)
{
    bool overwritten = frit_is_overwritten(r->trace, array, statement);
    return frit_recall_value(r, overwritten ? snapshot(r, array, statement) : array);
}

/* Tables */

frit_nodes frit_loops_around(frit_graph *g, const frit_node *statement)
{
    frit_node *each = frit_enclosing_each(statement);
    if (!each)
        return (frit_nodes){0};
    frit_nodes loops = frit_loops_around(g, each);
    FRIT_PUSH(g->ctx, loops, each);
    return loops;
}

static frit_node *difference(frit_reverser *r, frit_builder *b, frit_node *x, frit_node *y)
{
    if (b)
        return frit_sub(b, x, y);
    x = frit_recall_value(r, x);
    return frit_sub(&r->copier.b, x, frit_recall_value(r, y));
}

frit_node *frit_new_table(frit_reverser *r, frit_builder *b, frit_nodes loops, frit_dtype dtype)
{
    frit_builder *cursor = b ? b : &r->copier.b;
    frit_node *dims[FRIT_MAX_RANK];
    for (size_t k = 0; k < loops.count; k++) {
        frit_node *trips = difference(r, b, loops.items[k]->args[1], loops.items[k]->args[0]);
        dims[k] = frit_binary(cursor, FRIT_OP_MAX, trips, frit_int(cursor, 0));
    }
    return frit_alloc(cursor, dtype, (int)loops.count, dims, NULL);
}

frit_node **frit_table_indices(frit_reverser *r, frit_builder *b, frit_nodes loops)
{
    frit_node **indices = FRIT_NEW(r->trace->graph->ctx, frit_node *, loops.count);
    for (size_t k = 0; k < loops.count; k++)
        indices[k] = difference(r, b, loops.items[k]->index, loops.items[k]->args[0]);
    return indices;
}

/* Has the forward nest keep a load or result from every iteration. */
static frit_node *tabulated(frit_reverser *r, frit_node *leaf, frit_nodes loops)
{
    frit_node **table = &r->tables[leaf->id].values;
    if (!*table) {
        frit_builder b = frit_forward_cursor(r, loops.items[0], FRIT_STEP_GRAD_FPROP);
        *table = frit_new_table(r, &b, loops, leaf->type.dtype);
        b = frit_forward_cursor(r, frit_definer(leaf)->next, FRIT_STEP_GRAD_FPROP);
        frit_store(&b, *table, frit_table_indices(r, &b, loops), leaf);
    }
    frit_node *array = frit_recall_value(r, *table);
    return frit_load(&r->copier.b, array, frit_table_indices(r, NULL, loops));
}

/* Loads */

static frit_node *load_from(frit_reverser *r, frit_node *array, const frit_node *load)
{
    return frit_load(&r->copier.b, array, frit_recall_indices(r, load));
}

static frit_node *reload_in_nest(frit_reverser *r, frit_node *load)
{
    frit_graph *g = r->trace->graph;
    frit_nodes loops = frit_loops_around(g, load);
    double reads = 1;
    FRIT_FOR_EACH (loop, loops)
        reads *= (double)frit_estimated_trips(g, *loop);
    if (reads < SNAPSHOT_SHARE * frit_estimated_size(g, load->args[0]) &&
        frit_is_overwritten(r->trace, load->args[0], loops.items[0]))
        return tabulated(r, load, loops);
    return load_from(r, frit_recall_array(r, load->args[0], loops.items[0]), load);
}

static bool can_reload(frit_reverser *r, const frit_node *load)
{
    const frit_node *base = frit_base(load->args[0]);
    return (!base->anchor || !stage_of(r, base)->outer) &&
           !frit_is_overwritten(r->trace, load->args[0], load);
}

/* Chooses again, without the branch's stores. */
static frit_node *chosen(frit_reverser *r, frit_node *branch, const frit_node *result)
{
    frit_builder *b = &r->copier.b;
    frit_node *copy = frit_begin_if(b, frit_recall_value(r, branch->args[0]));
    const frit_region *arms[] = {branch->body, branch->orelse};
    for (int side = 0; side < 2; side++) {
        size_t scope = frit_open_scope(&r->copier);
        if (side)
            frit_begin_else(b, copy);
        frit_node *value = frit_recall_value(r, arms[side]->last->args[result->attrs[0]]);
        frit_jump(b, copy, 1, &value);
        frit_close_scope(&r->copier, scope);
    }
    frit_end(b, copy);
    return frit_add_result(b, copy, result->type, result->range);
}

static frit_node *recall_in_nest(frit_reverser *r, frit_node *leaf)
{
    frit_node *definer = frit_definer(leaf);
    if (leaf->op == FRIT_OP_LOAD)
        return reload_in_nest(r, leaf);
    if (definer->op == FRIT_OP_IF)
        return chosen(r, definer, leaf);
    return tabulated(r, leaf, frit_loops_around(r->trace->graph, definer));
}

static frit_node *on_value(frit_copier *c, frit_node *value)
{
    frit_reverser *r = (frit_reverser *)c;
    if (value->anchor != value)
        return NULL;
    if (frit_enclosing_each(frit_definer(value)))
        return recall_in_nest(r, value);

    frit_stage *stage = stage_of(r, value);
    if (value->op == FRIT_OP_ALLOC)
        return recall_alloc(r, stage, value);
    if (!stage->outer)
        return value;
    if (value->op == FRIT_OP_INDEX)
        return stage->index;
    if (value->op == FRIT_OP_LOAD && can_reload(r, value))
        return load_from(r, frit_recall_value(r, value->args[0]), value);
    return frit_saved(r, stage, value);
}

/* A replay leaves out what has been added to its nest. */
static bool on_statement(frit_copier *c, frit_node *original)
{
    frit_reverser *r = (frit_reverser *)c;
    if (!frit_is_original(r->trace, original))
        return true;
    if (original->op == FRIT_OP_LOAD)
        frit_recall_value(r, original);
    return original->op == FRIT_OP_LOAD;
}

void frit_start_recall(frit_reverser *r)
{
    frit_trace *t = r->trace;
    r->copier = (frit_copier){
        .on_statement = on_statement,
        .on_value = on_value,
        .b = frit_builder_before(t->graph, t->end),
        .copies = FRIT_NEW(t->graph->ctx, frit_node *, t->node_count),
        .original_count = t->node_count,
        .jumps = t->memory.jumps,
        .edges = FRIT_NEW(t->graph->ctx, frit_nodes, t->node_count),
    };
}

#include "passes/memory.h"

#include "ir/builder.h"
#include "passes/pipeline.h"

/* Past this many pairs of refs, a query answers that they may alias. */
enum { MAX_PAIRS = 128 };

int frit_written_operands(const frit_graph *g, const frit_node *statement)
{
    if (statement->op == FRIT_OP_CALL)
        return g->callees.items[statement->attrs[0]].written;
    return statement->op == FRIT_OP_STORE || statement->op == FRIT_OP_MATMUL ||
           statement->op == FRIT_OP_STRIP;
}

bool frit_writes_to(const frit_graph *g, const frit_node *statement, const frit_node *alloc)
{
    for (int i = 0; i < frit_written_operands(g, statement); i++)
        if (frit_base(statement->args[i]) == alloc)
            return true;
    return false;
}

bool frit_in_other_columns(const frit_node *x, const frit_node *y)
{
    for (int axis = 0; axis < x->args[0]->type.rank; axis++) {
        const frit_node *p = frit_indices(x)[axis], *q = frit_indices(y)[axis];
        if (p != q && p->op == FRIT_OP_CONST && q->op == FRIT_OP_CONST)
            return true;
    }
    return false;
}

frit_accesses frit_accesses_of(frit_graph *g, frit_node *statement)
{
    frit_accesses found = {0};
    FRIT_WITH_NESTED (s, statement) {
        bool indexed = frit_is_access(s);
        for (int i = 0; i < s->nargs; i++)
            if (s->args[i]->type.kind == FRIT_KIND_ARRAY)
                FRIT_PUSH(g->ctx, found,
                          (frit_access){s->args[i], indexed ? frit_indices(s) : NULL,
                                        i < frit_written_operands(g, s), s});
    }
    return found;
}

double frit_estimated_bytes(const frit_graph *g, const frit_node *array)
{
    double bytes = frit_dtypes[array->type.dtype].bytes;
    for (int axis = 0; axis < array->type.rank; axis++)
        bytes *= (double)frit_estimate(g, frit_dim(array, axis));
    return bytes;
}

frit_node *frit_base(const frit_node *array)
{
    while (array->op == FRIT_OP_ARRAY || array->op == FRIT_OP_ADDRESS || array->op == FRIT_OP_PART)
        array = array->args[0];
    return (frit_node *)array;
}

frit_node *frit_whole_array(const frit_graph *g, frit_node *base)
{
    if (base->op == FRIT_OP_PARAM)
        return g->params.items[base->attrs[0]].array;
    return base->op == FRIT_OP_ALLOC ? base : NULL;
}

frit_nodes *frit_find_jumps(frit_graph *g)
{
    frit_nodes *jumps = FRIT_NEW(g->ctx, frit_nodes, g->node_count);
    FRIT_WALK (s, g->body)
        if (s->op == FRIT_OP_JUMP)
            FRIT_PUSH(g->ctx, jumps[s->target->id], s);
    return jumps;
}

static void note_use(frit_memory *m, frit_node *user, const frit_node *operand)
{
    const frit_node *base = frit_base(operand);
    if (base->op != FRIT_OP_ALLOC)
        return;
    frit_usage *usage = m->usages[base->id];
    FRIT_PUSH(m->graph->ctx, usage->users, user);
    usage->indexed_only &= operand == base && frit_is_access(user);
    if (operand->type.kind == FRIT_KIND_REF && !usage->escape)
        usage->escape = frit_ancestor_in(base->region, user);
}

frit_memory frit_study_memory(frit_graph *g)
{
    frit_memory m = {g, frit_find_jumps(g), FRIT_NEW(g->ctx, frit_usage *, g->node_count)};
    FRIT_WALK (s, g->body) {
        if (s->op == FRIT_OP_ALLOC) {
            m.usages[s->id] = FRIT_NEW(g->ctx, frit_usage, 1);
            m.usages[s->id]->indexed_only = true;
        }
        for (int i = 0; i < s->nargs; i++)
            note_use(&m, s, s->args[i]);
    }
    return m;
}

typedef struct {
    const frit_memory *memory;
    int count;
    const frit_node *pairs[MAX_PAIRS][2];
} query;

static bool is_merge(const frit_node *ref)
{
    return ref->op == FRIT_OP_CARRIED || ref->op == FRIT_OP_RESULT;
}

size_t frit_incoming_count(const frit_memory *m, const frit_node *merge)
{
    return m->jumps[merge->target->id].count + frit_is_loop(merge->target);
}

frit_node *frit_incoming(const frit_memory *m, const frit_node *merge, size_t edge)
{
    frit_nodes jumps = m->jumps[merge->target->id];
    size_t k = (size_t)merge->attrs[0];
    return edge < jumps.count ? jumps.items[edge]->args[k] : frit_first_value(merge->target, k);
}

static bool overlap(query *q, const frit_node *x, const frit_node *y);

/* Two refs that merge at one place are compared edge by edge, so swapped buffers stay apart. A
 * pair met again adds nothing: only an edge from outside the cycle can bring them together. */
static bool merges_overlap(query *q, const frit_node *merge, const frit_node *other)
{
    for (int i = 0; i < q->count; i++)
        if (q->pairs[i][0] == merge && q->pairs[i][1] == other)
            return false;
    if (q->count == MAX_PAIRS)
        return true;
    q->pairs[q->count][0] = merge;
    q->pairs[q->count++][1] = other;

    bool together = other->op == merge->op && other->target == merge->target;
    for (size_t edge = 0; edge < frit_incoming_count(q->memory, merge); edge++)
        if (overlap(q, frit_incoming(q->memory, merge, edge),
                    together ? frit_incoming(q->memory, other, edge) : other))
            return true;
    return false;
}

static bool overlap(query *q, const frit_node *x, const frit_node *y)
{
    const frit_param *params = q->memory->graph->params.items;
    x = frit_base(x);
    y = frit_base(y);
    if (x->op == FRIT_OP_UNDEF || y->op == FRIT_OP_UNDEF)
        return false;
    if (x == y)
        return true;
    if (x->op == FRIT_OP_PARAM && y->op == FRIT_OP_PARAM)
        return params[x->attrs[0]].group == params[y->attrs[0]].group;

    bool x_is_newer = y->op == FRIT_OP_PARAM || (x->op != FRIT_OP_PARAM && x->id > y->id);
    const frit_node *newer = x_is_newer ? x : y, *older = x_is_newer ? y : x;
    if (newer->op == FRIT_OP_ALLOC)
        return false;
    if (older->op == FRIT_OP_ALLOC && !frit_usage_of(q->memory, older)->escape)
        return false;
    return !is_merge(newer) || merges_overlap(q, newer, older);
}

bool frit_may_alias(const frit_memory *m, const frit_node *array, const frit_node *other)
{
    query q;
    q.memory = m;
    q.count = 0;
    return overlap(&q, array, other);
}

bool frit_may_write(const frit_memory *m, frit_accesses accesses, const frit_node *array)
{
    FRIT_FOR_EACH (access, accesses)
        if (access->write && frit_may_alias(m, access->array, array))
            return true;
    return false;
}

bool frit_is_exposed(const frit_memory *m, const frit_node *array, const frit_node *statement)
{
    const frit_node *base = frit_base(array);
    if (base->op != FRIT_OP_ALLOC)
        return true;
    const frit_node *escape = frit_usage_of(m, base)->escape;
    return escape && escape->id <= statement->id;
}

bool frit_may_be_param(const frit_memory *m, const frit_node *array)
{
    if (frit_base(array)->op == FRIT_OP_ALLOC)
        return false;
    FRIT_FOR_EACH (param, m->graph->params)
        if (param->node->type.kind == FRIT_KIND_REF && frit_may_alias(m, array, param->node))
            return true;
    return false;
}

bool *frit_written_params(frit_graph *g)
{
    frit_memory m = frit_study_memory(g);
    bool *written = FRIT_NEW(g->ctx, bool, g->params.count);
    g->visit_count++;
    FRIT_WALK (s, g->body)
        for (int i = 0; i < frit_written_operands(g, s); i++) {
            frit_node *base = frit_base(s->args[i]);
            if (base->op == FRIT_OP_ALLOC || base->visit == g->visit_count)
                continue;
            base->visit = g->visit_count;
            for (size_t k = 0; k < g->params.count; k++) {
                const frit_node *param = g->params.items[k].node;
                if (param->type.kind == FRIT_KIND_REF)
                    written[k] |=
                        base->op == FRIT_OP_PARAM ? base == param : frit_may_alias(&m, base, param);
            }
        }
    return written;
}

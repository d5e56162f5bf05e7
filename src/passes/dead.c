/* dead.c: remove what nothing observable depends on.
 *
 * Input:     any verified graph.
 * Output:    its effects and all that they use. A write is an effect only if its memory is read or
 *            reaches the caller. Unused variables and results are fed undef, for a copy to drop.
 * Invariant: survivors keep their order and their identity.
 */
#include "ir/builder.h"
#include "passes/memory.h"
#include "passes/passes.h"

typedef struct {
    frit_graph *graph;
    frit_memory memory;
    bool *live;
    frit_nodes pending;
} marker;

static void mark(marker *m, frit_node *node)
{
    if (node && !m->live[node->id]) {
        m->live[node->id] = true;
        FRIT_PUSH(m->graph->ctx, m->pending, node);
    }
}

static bool is_effect(const frit_graph *g, const frit_node *s)
{
    if (s->op == FRIT_OP_CALL) {
        const frit_callee *callee = &g->callees.items[s->attrs[0]];
        if (callee->visible || !callee->total)
            return true;
    }
    for (int i = 0; i < frit_written_operands(g, s); i++)
        if (frit_base(s->args[i])->op != FRIT_OP_ALLOC)
            return true;
    return s->op == FRIT_OP_CHECK || s->op == FRIT_OP_OUTPUT || s->op == FRIT_OP_RETURN ||
           s->op == FRIT_OP_PUSH || s->op == FRIT_OP_PUT || s->op == FRIT_OP_POP ||
           s->op == FRIT_OP_LOOP;
}

static void mark_incoming(marker *m, const frit_node *merge)
{
    frit_node *construct = merge->target;
    size_t k = (size_t)merge->attrs[0];
    FRIT_FOR_EACH (jump, m->memory.jumps[construct->id])
        mark(m, (*jump)->args[k]);
    if (k < construct->variables.count) {
        mark(m, construct->variables.items[k]);
        mark(m, frit_first_value(construct, k));
    }
}

static void mark_writers(marker *m, const frit_node *alloc)
{
    FRIT_FOR_EACH (user, frit_usage_of(&m->memory, alloc)->users)
        if (frit_writes_to(m->graph, *user, alloc))
            mark(m, *user);
}

/* The operands that a node needs whichever of its variables are used. */
static int fixed_operands(const frit_node *node)
{
    if (node->op == FRIT_OP_JUMP || node->op == FRIT_OP_LOOP)
        return 0;
    return node->op == FRIT_OP_FOR ? 2 : node->nargs;
}

static void trace(marker *m, frit_node *node)
{
    for (int i = 0; i < fixed_operands(node); i++)
        mark(m, node->args[i]);
    mark(m, node->target);
    if (frit_is_statement(node->op))
        mark(m, frit_parent(node));
    FRIT_FOR_EACH (jump, m->memory.jumps[node->id])
        mark(m, *jump);

    if (node->op == FRIT_OP_CARRIED || node->op == FRIT_OP_RESULT)
        mark_incoming(m, node);
    else if (node->op == FRIT_OP_ALLOC)
        mark_writers(m, node);
}

static bool blank_unused(const marker *m, frit_node *s)
{
    const frit_node *construct = s->op == FRIT_OP_JUMP ? s->target : s;
    frit_nodes merges = construct->variables.count ? construct->variables : construct->results;
    frit_builder b = frit_builder_before(m->graph, s);
    bool changed = false;

    for (int i = fixed_operands(s), k = 0; i < s->nargs; i++, k++)
        if (!m->live[merges.items[k]->id] && s->args[i]->op != FRIT_OP_UNDEF) {
            s->args[i] = frit_undef(&b, s->args[i]->type);
            changed = true;
        }
    return changed;
}

static bool sweep(const marker *m, frit_region *region)
{
    bool changed = false;
    FRIT_STATEMENTS (s, region) {
        if (!m->live[s->id]) {
            frit_remove(s);
            changed = true;
            continue;
        }
        changed |= blank_unused(m, s);
        changed |= s->body && sweep(m, s->body);
        changed |= s->orelse && sweep(m, s->orelse);
    }
    return changed;
}

bool frit_remove_dead(frit_graph *g)
{
    marker m = {g, frit_study_memory(g), FRIT_NEW(g->ctx, bool, g->node_count)};
    FRIT_WALK (s, g->body)
        if (is_effect(g, s))
            mark(&m, s);
    while (m.pending.count)
        trace(&m, m.pending.items[--m.pending.count]);
    return sweep(&m, g->body);
}

/* focus.c: which adjoints the focus needs, and going back to a place in its nest. */
#include "autodiff/focus.h"
#include "passes/loops.h"

static bool leads_to_focus(frit_reverser *r, frit_node *value)
{
    const frit_focus *focus = r->focus;
    if (!frit_varies(focus->nest, value))
        return !focus->load;
    if (value->op == FRIT_OP_LOAD)
        return value == focus->load;
    if (value->op == FRIT_OP_RESULT) {
        const frit_region *orelse = value->target->orelse;
        return frit_is_wanted(r, value->target->body->last->args[value->attrs[0]]) ||
               (orelse && frit_is_wanted(r, orelse->last->args[value->attrs[0]]));
    }
    for (int i = 0; i < value->nargs; i++)
        if (frit_is_wanted(r, value->args[i]) || (frit_is_varied(r->trace, value->args[i]) &&
                                                  !frit_has_adjoint(r->trace, value->args[i])))
            return true;
    return false;
}

/* A value's verdict is the focus's if it is not wanted, and one more if it is. */
bool frit_is_wanted(frit_reverser *r, frit_node *value)
{
    if (value->type.kind != FRIT_KIND_SCALAR || !frit_has_adjoint(r->trace, value))
        return false;
    if (r->focus && r->verdicts[value->id] < r->focus->verdict)
        r->verdicts[value->id] = r->focus->verdict + leads_to_focus(r, value);
    return !r->focus || r->verdicts[value->id] > r->focus->verdict;
}

bool frit_focus_on(frit_reverser *r, frit_node *load)
{
    frit_focus *focus = r->focus;
    focus->load = load;
    focus->shadow = NULL;
    focus->verdict = r->verdict_count += 2;
    for (size_t k = 0; k < focus->nest->results.count; k++)
        if (focus->adjoints[k] && frit_is_wanted(r, frit_yielded(focus->nest, k)))
            return true;
    FRIT_WITHIN (s, focus->nest)
        if (frit_has_wanted_seed(r, s))
            return true;
    return false;
}

frit_node *frit_begin_like(frit_reverser *r, const frit_node *loop, bool sequential)
{
    frit_node **bounds = frit_copy_values(&r->copier, 2, loop->args);
    frit_node *copy =
        (sequential ? frit_begin_for : frit_begin_each)(&r->copier.b, bounds[0], bounds[1]);
    frit_bind(&r->copier, loop->index, copy->index);
    return copy;
}

static frit_nodes enter_place(frit_reverser *r, const frit_node *s)
{
    if (s == r->focus->nest)
        return (frit_nodes){0};
    frit_builder *b = &r->copier.b;
    frit_node *owner = frit_parent(s), *copy;
    frit_nodes open = enter_place(r, owner);
    if (owner->op == FRIT_OP_EACH) {
        copy = frit_begin_like(r, owner, false);
    } else {
        frit_node *condition = frit_recall_value(r, owner->args[0]);
        copy = frit_begin_if(b, s->region == owner->body ? condition
                                                         : frit_unary(b, FRIT_OP_NOT, condition));
    }
    FRIT_PUSH(b->graph->ctx, open, copy);
    return open;
}

frit_visit frit_begin_visit(frit_reverser *r, const frit_node *s)
{
    size_t scope = frit_open_scope(&r->copier);
    return (frit_visit){enter_place(r, s), scope};
}

void frit_end_visit(frit_reverser *r, frit_visit visit)
{
    frit_builder *b = &r->copier.b;
    while (visit.open.count) {
        frit_node *construct = visit.open.items[--visit.open.count];
        if (construct->op == FRIT_OP_IF)
            frit_end_without_else(b, construct);
        else
            frit_end_loop(b, construct);
    }
    frit_close_scope(&r->copier, visit.scope);
}

frit_node *frit_table_entry(frit_reverser *r, frit_node *table, const frit_node *s)
{
    frit_nodes loops = frit_loops_around(r->trace->graph, s);
    return frit_load(&r->copier.b, table, frit_table_indices(r, NULL, loops));
}

bool frit_is_conditional(const frit_node *nest, const frit_node *s)
{
    while (s != nest && s->op != FRIT_OP_IF)
        s = frit_parent(s);
    return s != nest;
}

#include "autodiff/trace.h"

#include "ir/unseen.h"
#include "passes/loops.h"

void frit_obstruct(frit_trace *t, const frit_node *at, const char *format, ...)
{
    if (t->obstacle.reason)
        return;
    va_list args;
    va_start(args, format);
    t->obstacle = (frit_obstacle){at->origin, frit_vformat(t->graph->ctx, format, args)};
    va_end(args);
}

/* Families */

frit_family *frit_family_of(frit_trace *t, const frit_node *memory)
{
    frit_node *base = frit_base(memory);
    frit_family **family = &t->families[base->id];
    if (!*family) {
        *family = FRIT_NEW(t->graph->ctx, frit_family, 1);
        FRIT_PUSH(t->graph->ctx, (*family)->members, base);
    }
    while ((*family)->merged_into)
        *family = (*family)->merged_into;
    return *family;
}

static bool unite(frit_trace *t, const frit_node *x, const frit_node *y)
{
    if (frit_base(x)->op == FRIT_OP_UNDEF || frit_base(y)->op == FRIT_OP_UNDEF)
        return false;
    frit_family *one = frit_family_of(t, x), *other = frit_family_of(t, y);
    if (one == other)
        return false;
    bool swap = one->members.count < other->members.count;
    frit_family *kept = swap ? other : one, *merged = swap ? one : other;
    merged->merged_into = kept;
    kept->varied |= merged->varied;
    kept->used |= merged->used;
    kept->tangled |= merged->tangled;
    FRIT_FOR_EACH (member, merged->members)
        FRIT_PUSH(t->graph->ctx, kept->members, *member);
    return true;
}

static bool is_memory(const frit_node *value)
{
    return value->type.kind == FRIT_KIND_ARRAY || frit_is_counted(value->type);
}

/* Memory from before the trace is taken to be written if it is passed on as a ref. Gives all that
 * the trace names. */
static frit_nodes unite_earlier_memory(frit_trace *t)
{
    frit_graph *g = t->graph;
    frit_nodes earlier = {0};
    bool *seen = FRIT_NEW(g->ctx, bool, t->node_count);
    bool *written = FRIT_NEW(g->ctx, bool, t->node_count);
    FRIT_FOR_EACH (s, t->statements)
        for (int i = 0; i < (*s)->nargs; i++) {
            frit_node *operand = (*s)->args[i], *base = frit_base(operand);
            if (!is_memory(operand) || !frit_precedes_trace(t, base))
                continue;
            if (!seen[base->id])
                FRIT_PUSH(g->ctx, earlier, base);
            seen[base->id] = true;
            written[base->id] |=
                i < frit_written_operands(g, *s) || operand->type.kind == FRIT_KIND_REF;
        }
    FRIT_FOR_EACH (x, earlier)
        if (written[(*x)->id])
            FRIT_FOR_EACH (y, earlier)
                if (*x != *y && (*y)->type.kind != FRIT_KIND_LIST &&
                    frit_may_alias(&t->memory, *x, *y)) {
                    unite(t, *x, *y);
                    frit_family_of(t, *x)->tangled = true;
                }
    return earlier;
}

static bool is_written(frit_trace *t, const frit_node *memory)
{
    FRIT_FOR_EACH (s, t->statements)
        for (int i = 0; i < frit_written_operands(t->graph, *s); i++)
            if (frit_family_of(t, (*s)->args[i]) == frit_family_of(t, memory))
                return true;
    return false;
}

static bool gives_arrays(frit_trace *t, const frit_node *list)
{
    if (list->type.kind == FRIT_KIND_LIST)
        FRIT_FOR_EACH (member, frit_family_of(t, list)->members)
            if ((*member)->type.kind == FRIT_KIND_REF)
                return true;
    return false;
}

/* An array in an earlier list may be any memory that had been passed on by then. */
static bool unite_earlier_lists(frit_trace *t, frit_nodes earlier)
{
    bool changed = false;
    FRIT_FOR_EACH (list, earlier)
        FRIT_FOR_EACH (other, earlier) {
            bool may_meet = (*other)->type.kind == FRIT_KIND_LIST
                                ? gives_arrays(t, *other)
                                : frit_is_exposed(&t->memory, *other, t->begin);
            if (gives_arrays(t, *list) && may_meet &&
                (is_written(t, *list) || is_written(t, *other)) && unite(t, *list, *other))
                changed = frit_family_of(t, *list)->tangled = true;
        }
    return changed;
}

/* Dependence on the inputs */

static bool may_vary(const frit_node *value)
{
    return value->type.kind == FRIT_KIND_LIST || frit_dtype_in(value->type.dtype, FRIT_FC);
}

static bool *flag_of(frit_trace *t, const frit_node *value)
{
    return is_memory(value) ? &frit_family_of(t, value)->varied : &t->varied[value->id];
}

bool frit_is_varied(frit_trace *t, const frit_node *value)
{
    return may_vary(value) && frit_is_original(t, frit_base(value)) && *flag_of(t, value);
}

bool frit_has_adjoint(frit_trace *t, const frit_node *value)
{
    return !frit_dtype_in(value->type.dtype, FRIT_C) && frit_is_varied(t, value);
}

static bool raise_flag(bool *flag)
{
    bool changed = !*flag;
    *flag = true;
    return changed;
}

/* These return whether they have found something new. */

static bool feed(frit_trace *t, const frit_node *to, const frit_node *from)
{
    return may_vary(to) && frit_is_varied(t, from) && raise_flag(flag_of(t, to));
}

static bool pass_on(frit_trace *t, const frit_node *to, const frit_node *from)
{
    if (!is_memory(to) || !is_memory(from))
        return feed(t, to, from);
    bool matters = to->type.kind == FRIT_KIND_LIST || frit_family_of(t, to)->used;
    return (matters || to->op == FRIT_OP_GET) && unite(t, to, from);
}

static bool pass_to_target(frit_trace *t, const frit_node *target, frit_node *const values[])
{
    bool changed = false;
    for (size_t k = 0; k < target->variables.count; k++)
        changed |= pass_on(t, target->variables.items[k], values[k]);
    for (size_t k = 0; k < target->results.count; k++)
        changed |= pass_on(t, target->results.items[k],
                           target->op == FRIT_OP_FOR ? target->variables.items[k] : values[k]);
    for (size_t k = 0; target->op == FRIT_OP_FOR && k < target->results.count; k++)
        changed |= pass_on(t, target->variables.items[k], target->results.items[k]);
    return changed;
}

static bool follow(frit_trace *t, frit_node *node)
{
    bool changed = false;
    switch (node->op) {
    case FRIT_OP_JUMP:
        return pass_to_target(t, node->target, node->args);
    case FRIT_OP_FOR:
    case FRIT_OP_LOOP:
        return pass_to_target(t, node, frit_first_values(node));
    case FRIT_OP_GET:
        changed = raise_flag(&frit_family_of(t, node->args[0])->used);
        return pass_on(t, node, node->args[0]) || changed;
    case FRIT_OP_PUSH:
    case FRIT_OP_PUT:
        for (int i = 1; i < node->nargs && frit_family_of(t, node->args[0])->used; i++)
            changed |= pass_on(t, node->args[0], node->args[i]);
        return changed;
    default:
        break;
    }
    for (int i = 0; frit_is_statement(node->op) && i < node->nargs; i++)
        if (node->args[i]->type.kind == FRIT_KIND_ARRAY)
            changed |= raise_flag(&frit_family_of(t, node->args[i])->used);
    int written = frit_written_operands(t->graph, node);
    for (int i = written; i < node->nargs; i++) {
        if (node->type.kind == FRIT_KIND_SCALAR)
            changed |= feed(t, node, node->args[i]);
        for (int k = 0; k < written; k++)
            changed |= feed(t, node->args[k], node->args[i]);
    }
    return changed;
}

/* The statements, each after the floating values that it is the first to use. */
static frit_nodes in_order_of_use(const frit_trace *t)
{
    frit_nodes all = {0};
    frit_unseen walk = frit_unseen_new(t->graph);
    for (size_t k = 0; k <= t->statements.count; k++) {
        frit_node *s = k < t->statements.count ? t->statements.items[k] : t->end;
        for (int i = 0; i < s->nargs; i++) {
            frit_nodes values = frit_unseen_values(&walk, s->args[i]);
            FRIT_FOR_EACH (value, values)
                FRIT_PUSH(t->graph->ctx, all, *value);
        }
        if (s != t->end)
            FRIT_PUSH(t->graph->ctx, all, s);
    }
    return all;
}

static void find_varied(frit_trace *t)
{
    int count = frit_written_operands(t->graph, t->end);
    for (int k = 0; k < count; k++)
        *flag_of(t, t->end->args[count + k]) = true;

    frit_nodes all = in_order_of_use(t);
    for (bool changed = true; changed;) {
        changed = false;
        FRIT_FOR_EACH (node, all)
            changed |= follow(t, *node);
    }
    FRIT_FOR_EACH (node, all) {
        bool branches = (*node)->op == FRIT_OP_IF || (*node)->op == FRIT_OP_BLOCK;
        t->masks |= branches ? frit_is_active(t, *node)
                             : (*node)->op == FRIT_OP_SELECT && frit_is_varied(t, *node);
    }
}

static bool any_varied(frit_trace *t, frit_nodes values)
{
    FRIT_FOR_EACH (value, values)
        if (frit_is_varied(t, *value))
            return true;
    return false;
}

bool frit_is_active(frit_trace *t, frit_node *statement)
{
    FRIT_WITH_NESTED (s, statement) {
        if (!frit_is_original(t, s))
            continue;
        bool edits_list = s->op == FRIT_OP_PUSH || s->op == FRIT_OP_PUT || s->op == FRIT_OP_POP;
        size_t changed = edits_list ? 1 : (size_t)frit_written_operands(t->graph, s);
        if (any_varied(t, (frit_nodes){s->args, changed}) || any_varied(t, s->results) ||
            any_varied(t, s->variables))
            return true;
    }
    return false;
}

/* Memory */

bool frit_stands_alone(frit_trace *t, const frit_node *memory)
{
    return frit_base(memory)->op == FRIT_OP_ALLOC && frit_family_of(t, memory)->members.count == 1;
}

/* Whether a loop of the trace that starts after `since` holds both. */
static bool share_loop(const frit_trace *t, const frit_node *x, const frit_node *y, uint32_t since)
{
    for (const frit_node *loop = frit_enclosing_loop(x);
         loop && loop->id > FRIT_MAX(since, t->begin->id); loop = frit_enclosing_loop(loop))
        if (frit_encloses(loop, y))
            return true;
    return false;
}

bool frit_is_overwritten(frit_trace *t, const frit_node *array, const frit_node *statement)
{
    const frit_node *base = frit_base(array);
    FRIT_FOR_EACH (write, frit_family_of(t, array)->writes) {
        const frit_node *written = frit_base(write->array);
        bool fresh = written->op == FRIT_OP_ALLOC;
        if (fresh && written != base && (base->op == FRIT_OP_ALLOC || written->id > statement->id))
            continue;
        if (write->statement->id >= statement->id ||
            share_loop(t, write->statement, statement, fresh ? written->id : 0))
            return true;
    }
    return false;
}

static bool may_share(frit_trace *t, const frit_node *x, const frit_node *y)
{
    bool two_allocs = x != y && x->op == FRIT_OP_ALLOC && y->op == FRIT_OP_ALLOC;
    return !two_allocs && frit_family_of(t, x) == frit_family_of(t, y);
}

static int depth_in(const frit_node *nest, const frit_node *each)
{
    return each == nest ? 1 : 1 + depth_in(nest, frit_enclosing_each(each));
}

bool frit_is_regular(frit_trace *t, frit_node *nest)
{
    frit_nodes stored = {0};
    FRIT_WITHIN (s, nest) {
        if (!frit_is_original(t, s))
            continue;
        if (s->op == FRIT_OP_ALLOC || s->op == FRIT_OP_FOR || s->op == FRIT_OP_LOOP)
            return false;
        if (s->op == FRIT_OP_EACH &&
            (frit_varies(nest, s->args[0]) || frit_varies(nest, s->args[1]) ||
             depth_in(nest, s) > FRIT_MAX_RANK))
            return false;
        if (frit_is_access(s) && frit_varies(nest, s->args[0]))
            return false;
        if (s->op == FRIT_OP_STORE)
            FRIT_PUSH(t->graph->ctx, stored, s->args[0]);
        if (s->op == FRIT_OP_LOAD)
            FRIT_FOR_EACH (array, stored)
                if (may_share(t, *array, s->args[0]))
                    return false;
    }
    return true;
}

/* The trace */

/* The end may lie in an arm of a branch that follows the beginning, if the other arm raises. */
static void find_steps(frit_trace *t)
{
    frit_node *s = t->end;
    do {
        while (!s->prev) {
            s = frit_parent(s);
            if (frit_is_loop(s))
                frit_obstruct(t, s, "the function returns from a loop that it never leaves");
        }
        s = s->prev;
        FRIT_PUSH(t->graph->ctx, t->steps, s);
    } while (frit_mark_of(t->graph, s) != FRIT_MARK_INPUTS);
    t->begin = t->steps.items[--t->steps.count];

    for (size_t k = t->steps.count; k--;)
        FRIT_WITH_NESTED (inner, t->steps.items[k])
            FRIT_PUSH(t->graph->ctx, t->statements, inner);
}

frit_trace *frit_study_trace(frit_graph *g)
{
    frit_trace *t = FRIT_NEW(g->ctx, frit_trace, 1);
    int open = 0;
    for (frit_node *s = g->body->first; s && !t->end; s = frit_walk_next(NULL, s)) {
        open += frit_mark_of(g, s) == FRIT_MARK_INPUTS;
        t->end = frit_mark_of(g, s) == FRIT_MARK_GRADIENT ? s : NULL;
    }
    if (!t->end)
        return NULL;

    t->graph = g;
    t->nested = open > 1;
    t->memory = frit_study_memory(g);
    t->node_count = g->node_count;
    t->families = FRIT_NEW(g->ctx, frit_family *, g->node_count);
    t->varied = FRIT_NEW(g->ctx, bool, g->node_count);
    find_steps(t);
    frit_nodes earlier = unite_earlier_memory(t);
    do
        find_varied(t);
    while (unite_earlier_lists(t, earlier));
    FRIT_FOR_EACH (s, t->statements)
        for (int i = 0; i < frit_written_operands(g, *s); i++)
            FRIT_PUSH(g->ctx, frit_family_of(t, (*s)->args[i])->writes,
                      (frit_access){(*s)->args[i], NULL, true, *s});
    return t;
}

/* overwrite.c: write an array's successor over it, where nothing needs the old elements.
 *
 * Input:  `y = f(x)` after which `x` is dead, or a loop that rebinds `x = f(x)` at every step.
 * Output: one buffer for both. Less memory is touched, and the loop no longer carries the array.
 */
#include "ir/view.h"
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/memory.h"
#include "passes/passes.h"

enum { MAX_PAIRS = 1 << 14, MAX_MERGES = 8, FEWEST_STEPS = 4 };

typedef struct {
    frit_node *predecessor; /* The alloc whose memory it takes, or... */
    frit_node *variable;    /* ...the loop's variable that it replaces. */
    bool involved;          /* One run makes no chains. */
} succession;

typedef struct {
    frit_copier copier;
    frit_memory memory;
    succession *successions; /* By alloc. */
} overwriter;

static bool has_same_layout(frit_graph *g, frit_node *x, frit_node *y)
{
    frit_builder b = frit_builder_at_end(g, y->origin);
    if (!frit_same_type(x->type, y->type))
        return false;
    for (int axis = 0; axis < x->type.rank; axis++)
        if (frit_dim(x, axis) != frit_dim(y, axis) ||
            frit_stride(&b, x, axis) != frit_stride(&b, y, axis))
            return false;
    return true;
}

/* Whether two accesses can reach one position only in the same iteration of `loop`. */
static bool keep_step(const frit_node *loop, const frit_node *x, const frit_node *y)
{
    for (int axis = 0; axis < x->args[0]->type.rank; axis++)
        if (frit_indices(x)[axis] == frit_indices(y)[axis] &&
            frit_moves_with(loop, frit_indices(x)[axis]))
            return true;
    return false;
}

static bool passes_ref(const frit_node *statement, const frit_node *base)
{
    for (int i = 0; i < statement->nargs; i++)
        if (frit_is_counted(statement->args[i]->type) && frit_base(statement->args[i]) == base)
            return true;
    return false;
}

/* Whether `use` of the old array never needs what `write` to `alloc` would replace. */
static bool is_spared(frit_graph *g, const frit_node *use, const frit_node *write, frit_node *alloc)
{
    bool comparable =
        frit_is_access(use) && write->op == FRIT_OP_STORE && write->args[0] == alloc &&
        has_same_layout(g, use->args[0], alloc) &&
        (use->args[0]->op == FRIT_OP_ALLOC || use->args[0]->args[0] == frit_base(use->args[0]));
    for (const frit_node *s = frit_parent(write); s != frit_parent(alloc); s = frit_parent(s))
        if (frit_is_loop(s) && frit_encloses(s, use) && !(comparable && keep_step(s, use, write)))
            return false;
    return use->id < write->id || (comparable && frit_in_other_columns(use, write));
}

/* Whoever is given a ref may read or write through it at any later time. */
static bool are_spared(const frit_memory *m, const frit_node *old, frit_nodes uses,
                       frit_node *alloc)
{
    frit_nodes users = frit_usage_of(m, alloc)->users;
    if (uses.count * users.count > MAX_PAIRS)
        return false;
    FRIT_FOR_EACH (user, users)
        if (frit_writes_to(m->graph, *user, alloc) || passes_ref(*user, alloc))
            FRIT_FOR_EACH (use, uses)
                if (!is_spared(m->graph, *use, *user, alloc) ||
                    (passes_ref(*use, old) && frit_ancestor_in((*use)->region, *user)))
                    return false;
    return true;
}

static bool can_succeed(const overwriter *o, frit_node *old, frit_node *alloc)
{
    const frit_memory *m = &o->memory;
    return old->op == FRIT_OP_ALLOC && old->region == alloc->region && old->id < alloc->id &&
           !o->successions[old->id].involved && !frit_usage_of(m, old)->escape &&
           has_same_layout(m->graph, old, alloc) &&
           are_spared(m, old, frit_usage_of(m, old)->users, alloc);
}

/* Later passes can do less for a reduction whose operand is written in the same nest. */
static bool plan_successor(overwriter *o, frit_node *alloc)
{
    frit_nodes users = frit_usage_of(&o->memory, alloc)->users;
    if (!users.count || frit_enclosing_each(alloc) || o->successions[alloc->id].involved)
        return false;
    frit_node *nest = frit_ancestor_in(alloc->region, users.items[0]);
    FRIT_WITHIN (s, nest)
        if (s->results.count && frit_is_loop(s) && !frit_perfect_inner(frit_parent(s)))
            return false;
    FRIT_WITHIN (s, nest)
        if (s->op == FRIT_OP_LOAD && can_succeed(o, s->args[0], alloc)) {
            o->successions[s->args[0]->id].involved = true;
            o->successions[alloc->id] = (succession){.predecessor = s->args[0], .involved = true};
            return true;
        }
    return false;
}

/* Whether no iteration of `loop` follows the statement. */
static bool is_on_way_out(const frit_node *loop, const frit_node *statement)
{
    const frit_node *last = statement->region->last;
    FRIT_STATEMENTS (s, statement->region)
        if (s->id > statement->id && s != last && frit_leaves(s))
            return false;
    return last->op == FRIT_OP_RETURN ||
           (last->op == FRIT_OP_JUMP && frit_encloses(last->target, loop));
}

/* Whether only the loop has a ref to the memory that it starts with. */
static bool is_handed_over(const frit_memory *m, const frit_node *loop, const frit_node *first)
{
    const frit_node *base = frit_base(first);
    if (base->op != FRIT_OP_ALLOC || base->region != loop->region)
        return false;
    const frit_usage *usage = frit_usage_of(m, base);
    return usage->escape == loop && usage->users.items[usage->users.count - 1] == loop &&
           (usage->users.count == 1 || usage->users.items[usage->users.count - 2] != loop);
}

/* Gathers the statements that use the variable. False if one writes through it or keeps it. */
static bool find_uses(frit_graph *g, const frit_node *variable, bool may_leave, frit_nodes *uses)
{
    FRIT_WITHIN (s, variable->target)
        for (int i = 0; i < s->nargs; i++) {
            if (frit_base(s->args[i]) != variable)
                continue;
            if (frit_is_counted(s->args[i]->type)
                    ? !may_leave || !is_on_way_out(variable->target, s)
                    : i < frit_written_operands(g, s))
                return false;
            FRIT_PUSH(g->ctx, *uses, s);
        }
    return true;
}

static bool has_varying_size(const frit_node *construct, const frit_node *alloc)
{
    for (int axis = 0; axis < alloc->nargs; axis++)
        if (frit_varies(construct, alloc->args[axis]))
            return true;
    return false;
}

/* Whether `ref` is sure to point at all of an array like `alloc`. A merge met again adds nothing.
 */
static bool points_at_like(const frit_memory *m, frit_node *ref, frit_node *alloc,
                           frit_node *merges[], int depth)
{
    frit_builder b = frit_builder_at_end(m->graph, alloc->origin);
    frit_node *whole = frit_whole_array(m->graph, frit_base(ref));
    if (whole)
        return has_same_layout(m->graph, whole, alloc) &&
               ref == frit_view_address(&b, frit_view_of(&b, whole));
    for (int k = 0; k < depth; k++)
        if (merges[k] == ref)
            return true;
    if ((ref->op != FRIT_OP_CARRIED && ref->op != FRIT_OP_RESULT) || depth == MAX_MERGES ||
        has_varying_size(ref->target, alloc) || frit_incoming_count(m, ref) > 2)
        return false;

    merges[depth] = ref;
    for (size_t edge = 0; edge < frit_incoming_count(m, ref); edge++)
        if (!points_at_like(m, frit_incoming(m, ref, edge), alloc, merges, depth + 1))
            return false;
    return true;
}

/* The alloc that each iteration hands on, whole, as variable `k` and to nothing else that lasts. */
static frit_node *next_alloc(const frit_memory *m, frit_node *loop, size_t k)
{
    frit_builder b = frit_builder_before(m->graph, loop);
    frit_node *alloc = frit_base(frit_yielded(loop, k));
    if (alloc->op != FRIT_OP_ALLOC || alloc->region != loop->body ||
        frit_yielded(loop, k) != frit_view_address(&b, frit_view_of(&b, alloc)) ||
        has_varying_size(loop, alloc))
        return NULL;

    int kept = 0;
    FRIT_FOR_EACH (user, frit_usage_of(m, alloc)->users)
        for (int i = 0; i < (*user)->nargs; i++)
            kept += frit_is_counted((*user)->args[i]->type) &&
                    frit_base((*user)->args[i]) == alloc && !is_on_way_out(loop, *user);
    return kept == 1 ? alloc : NULL;
}

/* The loop will work on a copy of what it starts with, and nobody must be able to tell. */
static bool plan_variable(overwriter *o, frit_node *loop, size_t k)
{
    const frit_memory *m = &o->memory;
    frit_graph *g = m->graph;
    frit_node *variable = loop->variables.items[k], *first = frit_first_value(loop, k);
    frit_node *alloc = variable->type.kind == FRIT_KIND_REF ? next_alloc(m, loop, k) : NULL;
    frit_node *merges[MAX_MERGES];
    bool alone = is_handed_over(m, loop, first);
    frit_nodes uses = {0};

    if (!alloc || o->successions[alloc->id].involved ||
        !points_at_like(m, first, alloc, merges, 0) || !find_uses(g, variable, alone, &uses) ||
        !are_spared(m, variable, uses, alloc) || (!alone && frit_calls_out(g, loop)) ||
        frit_may_write(m, frit_accesses_of(g, loop), variable) || !frit_speculate_runs(g, loop))
        return false;
    o->successions[alloc->id] = (succession){.variable = variable, .involved = true};
    return true;
}

static bool plan(overwriter *o, frit_node *s)
{
    bool any = s->op == FRIT_OP_ALLOC && plan_successor(o, s);
    if (s->variables.count && s->body->last->target == s && !frit_enclosing_each(s) &&
        frit_estimated_trips(o->memory.graph, s) >= FEWEST_STEPS)
        for (size_t k = 0; k < s->variables.count; k++)
            any |= plan_variable(o, s, k);
    return any;
}

/* Places the alloc before its loop, filled from the variable's first value. The loop then starts
 * with the same ref that it hands on, so its copy has no such variable. */
static void place_early(frit_copier *c, frit_node *alloc, const frit_node *variable)
{
    frit_node *loop = variable->target;
    size_t k = (size_t)variable->attrs[0];
    frit_node **first = &loop->args[(size_t)loop->nargs - loop->variables.count + k];

    frit_copy_plainly(c, alloc);
    frit_node *array = frit_copy_value(c, alloc);
    frit_node *source = frit_array_like(&c->b, frit_copy_value(c, *first), array);
    frit_nest nest = frit_begin_nest_over(&c->b, array);
    frit_store(&c->b, array, nest.indices, frit_load(&c->b, source, nest.indices));
    frit_end_nest(&c->b, &nest);
    *first = frit_yielded(loop, k);
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    const succession *successions = ((overwriter *)c)->successions,
                     *own = &successions[original->id];
    if (own->predecessor)
        frit_bind(c, original, frit_copy_value(c, own->predecessor));
    if (original->variables.count)
        FRIT_STATEMENTS (s, original->body)
            if (successions[s->id].variable)
                place_early(c, s, successions[s->id].variable);
    return own->predecessor || own->variable;
}

bool frit_overwrite_arrays(frit_graph *g)
{
    overwriter o = {{.on_statement = on_statement},
                    frit_study_memory(g),
                    FRIT_NEW(g->ctx, succession, g->node_count)};
    bool any = false;
    FRIT_WALK (s, g->body)
        any |= plan(&o, s);
    if (any)
        frit_copy_body(g, &o.copier);
    return any;
}

#include "ir/verify.h"

#include "ir/label.h"
#include "ir/signature.h"
#include "ir/unseen.h"

typedef struct {
    const frit_node *needs; /* Of a floating value: its operand that came into scope last. */
    size_t height;          /* Of anything else: its place in `scope` from 1, or 0 when outside. */
    int depth;              /* Of a construct whose regions are being checked; otherwise 0. */
    bool completes;         /* Of an `if` or `block`: something jumps to it. */
} node_state;

typedef struct {
    const frit_graph *g;
    frit_unseen walk;
    node_state *states;
    FRIT_VECTOR(const frit_node *) scope;
    int depth;
    const frit_node *each; /* The innermost one around the current statement. */
    frit_fault fault;
} verifier;

static bool blame(verifier *v, const frit_node *node, const char *problem)
{
    const char *subject = node ? frit_ops[node->op].name : "graph";
    v->fault = (frit_fault){frit_format(v->g->ctx, "`%s` %s", subject, problem), node};
    return false;
}

static node_state *state_of(const verifier *v, const frit_node *node)
{
    return &v->states[node->id];
}

static bool check_node(verifier *v, const frit_node *node)
{
    if (!node->origin)
        return blame(v, node, "has no origin");
    const char *misfit = frit_misfit(v->g, node);
    return !misfit || blame(v, node, misfit);
}

/* Scopes nest, so a value is in scope wherever the last of its operands to come into scope is. */
static const frit_node *needs(const verifier *v, const frit_node *value)
{
    if (value->op == FRIT_OP_PARAM)
        return NULL;
    return frit_floats(value) ? state_of(v, value)->needs : value;
}

static bool check_operands(verifier *v, const frit_node *user)
{
    const frit_node *last = NULL;
    for (int k = 0; k < user->nargs; k++) {
        const frit_node *needed = needs(v, user->args[k]);
        if (needed && !state_of(v, needed)->height)
            return blame(v, user,
                         frit_format(v->g->ctx, "has operand %d from a `%s` that is not in scope",
                                     k, frit_ops[needed->op].name));
        if (needed && (!last || state_of(v, needed)->height > state_of(v, last)->height))
            last = needed;
    }
    state_of(v, user)->needs = last;
    return true;
}

static bool check_values(verifier *v, frit_node *root)
{
    frit_nodes values = frit_unseen_values(&v->walk, root);
    FRIT_FOR_EACH (item, values) {
        const frit_node *value = *item;
        if (!check_node(v, value) || !check_operands(v, value))
            return false;
        if (value->anchor ? !state_of(v, value->anchor)->height : needs(v, value) != NULL)
            return blame(v, value, "has an anchor that does not match its operands");
    }
    return true;
}

static bool define(verifier *v, const frit_node *node)
{
    if (state_of(v, node)->height)
        return blame(v, node, "is defined twice");
    FRIT_PUSH(v->g->ctx, v->scope, node);
    state_of(v, node)->height = v->scope.count;
    return true;
}

static void leave_scope(verifier *v, size_t height)
{
    while (v->scope.count > height)
        state_of(v, v->scope.items[--v->scope.count])->height = 0;
}

static bool define_members(verifier *v, const frit_node *construct, frit_nodes members, frit_op op)
{
    for (size_t k = 0; k < members.count; k++) {
        const frit_node *member = members.items[k];
        if (!check_node(v, member) || !define(v, member))
            return false;
        if (member->op != op || member->target != construct || member->attrs[0] != (int64_t)k)
            return blame(v, construct, "has a variable or result that is not its own");
    }
    return true;
}

static bool types_match(frit_nodes wanted, frit_node *const values[], size_t count)
{
    if (wanted.count != count)
        return false;
    for (size_t k = 0; k < count; k++)
        if (!frit_same_type(wanted.items[k]->type, values[k]->type))
            return false;
    return true;
}

static bool check_jump(verifier *v, const frit_node *jump)
{
    const frit_node *target = jump->target;
    if (!target)
        return blame(v, jump, "is an edge that was never given a target");
    if (!state_of(v, target)->depth)
        return blame(v, jump, "is not inside its target");
    if (v->each && state_of(v, target)->depth < state_of(v, v->each)->depth)
        return blame(v, jump, "leaves an `each`");
    if (target->op == FRIT_OP_EACH && jump != target->body->last)
        return blame(v, jump, "to an `each` does not end its body");

    bool iterates = target->op == FRIT_OP_FOR || target->op == FRIT_OP_LOOP;
    state_of(v, target)->completes = true;
    return types_match(iterates ? target->variables : target->results, jump->args,
                       (size_t)jump->nargs) ||
           blame(v, jump, "does not pass the number and types of values that its target takes");
}

static bool combines(int64_t op, frit_type type)
{
    return frit_combines((frit_op)op) && type.kind == FRIT_KIND_SCALAR &&
           frit_dtype_in(type.dtype, frit_ops[op].families);
}

static bool check_each(verifier *v, const frit_node *each)
{
    bool combined = (size_t)each->nattrs == each->results.count;
    for (int k = 0; combined && k < each->nattrs; k++)
        combined = combines(each->attrs[k], each->results.items[k]->type);
    if (!combined)
        return blame(v, each, "needs an op that can combine each of its results");
    const frit_node *last = each->body->last;
    return (last && last->op == FRIT_OP_JUMP && last->target == each) ||
           blame(v, each, "does not end in a jump to itself");
}

static bool check_shape(verifier *v, const frit_node *s)
{
    bool counted = s->op == FRIT_OP_EACH || s->op == FRIT_OP_FOR;
    if (!s->body || (s->op == FRIT_OP_IF) != (s->orelse != NULL))
        return blame(v, s, "has the wrong number of regions");
    if (counted ? !s->index || s->index->op != FRIT_OP_INDEX || s->index->target != s : !!s->index)
        return blame(v, s, "has the wrong counter");

    int skipped = s->op == FRIT_OP_FOR ? 2 : s->op == FRIT_OP_LOOP ? 0 : s->nargs;
    size_t count = (size_t)(s->nargs - skipped);
    if (!types_match(s->variables, count ? s->args + skipped : NULL, count))
        return blame(v, s, "needs a first value of the right type for each variable");
    if (s->op == FRIT_OP_FOR && !types_match(s->variables, s->results.items, s->results.count))
        return blame(v, s, "needs a result like each variable");
    if (s->op == FRIT_OP_LOOP && s->results.count)
        return blame(v, s, "never completes, so it has no results");
    return s->op != FRIT_OP_EACH || check_each(v, s);
}

static bool check_region(verifier *v, const frit_region *region, const frit_node *owner);

static bool check_construct(verifier *v, const frit_node *s)
{
    if (!check_shape(v, s))
        return false;

    size_t height = v->scope.count;
    const frit_node *outer_each = v->each;
    if (s->op == FRIT_OP_EACH)
        v->each = s;
    state_of(v, s)->depth = ++v->depth;

    bool ok = (!s->index || (check_node(v, s->index) && define(v, s->index))) &&
              define_members(v, s, s->variables, FRIT_OP_CARRIED) && check_region(v, s->body, s) &&
              (!s->orelse || check_region(v, s->orelse, s));

    state_of(v, s)->depth = 0;
    v->depth--;
    v->each = outer_each;
    leave_scope(v, height);
    return ok && define_members(v, s, s->results, FRIT_OP_RESULT);
}

static bool check_statement(verifier *v, const frit_node *s)
{
    if (!frit_is_statement(s->op))
        return blame(v, s, "is a value, but lies in a region");
    if (v->each && !frit_is_computation(s))
        return blame(v, s, "lies inside an `each`");
    if (s->next && (s->op == FRIT_OP_JUMP || s->op == FRIT_OP_RETURN))
        return blame(v, s, "does not end its region");
    for (int k = 0; k < s->nargs; k++)
        if (!check_values(v, s->args[k]))
            return false;
    if (!check_node(v, s) || !check_operands(v, s))
        return false;
    if (s->op == FRIT_OP_JUMP)
        return check_jump(v, s);
    return (!frit_is_construct(s->op) || check_construct(v, s)) && define(v, s);
}

static bool ends_region(const verifier *v, const frit_node *s)
{
    if (s->op == FRIT_OP_IF || s->op == FRIT_OP_BLOCK)
        return !state_of(v, s)->completes;
    return s->op == FRIT_OP_JUMP || s->op == FRIT_OP_RETURN || s->op == FRIT_OP_LOOP;
}

static bool check_region(verifier *v, const frit_region *region, const frit_node *owner)
{
    size_t height = v->scope.count;
    const frit_node *previous = NULL;
    for (const frit_node *s = region->first; s; previous = s, s = s->next) {
        if (s->region != region || s->prev != previous)
            return blame(v, s, "is wrongly linked into its region");
        if (!check_statement(v, s))
            return false;
    }
    leave_scope(v, height);

    if (region->owner != owner || region->last != previous)
        return blame(v, owner, "has a wrongly linked region");
    if (!previous)
        return blame(v, owner, "has an empty region");
    return ends_region(v, previous) ||
           blame(v, previous, "is last, so control runs off the end of its region");
}

static bool check_interface(verifier *v)
{
    const frit_graph *g = v->g;
    for (size_t k = 0; k < g->params.count; k++) {
        const frit_node *param = g->params.items[k].node;
        if (!check_node(v, param))
            return false;
        if (param->op != FRIT_OP_PARAM || param->attrs[0] != (int64_t)k)
            return blame(v, param, "is listed as a param at another position");
    }
    FRIT_FOR_EACH (type, g->outputs)
        if (!frit_fits_slot(*type))
            return blame(v, NULL, "has an output that is no scalar, ref or list");

    /* Nothing is in scope yet, so a precondition that needs more than the params is refused. */
    FRIT_FOR_EACH (condition, g->preconditions) {
        if (!check_values(v, *condition))
            return false;
        if (needs(v, *condition) || !frit_same_type((*condition)->type, FRIT_SCALAR(FRIT_BOOL)))
            return blame(v, *condition, "is a precondition, but no bool over the params");
    }
    return true;
}

frit_fault frit_find_fault(const frit_graph *g)
{
    verifier v = {
        .g = g,
        .walk = frit_unseen_new(g),
        .states = FRIT_NEW(g->ctx, node_state, g->node_count + 1),
    };
    if (check_interface(&v))
        check_region(&v, g->body, NULL);
    return v.fault;
}

bool frit_verify(frit_graph *g)
{
    frit_fault fault = frit_find_fault(g);
    return !fault.message ||
           frit_fail(g->ctx, FRIT_ERR_INTERNAL, "invalid IR from %s: %s",
                     frit_where(g->ctx, fault.node ? fault.node->origin : NULL), fault.message);
}

/* calls.c: the backward code for matrix products, and for the calls that have a derivative. */
#include "autodiff/reverser.h"

#include <string.h>

static frit_node *transposed(frit_builder *b, frit_node *matrices)
{
    int rank = matrices->type.rank, axes[FRIT_MAX_RANK];
    for (int k = 0; k < rank; k++)
        axes[k] = k < rank - 2 ? k : 2 * rank - 3 - k;
    return frit_view_array(b, frit_view_permute(b, frit_view_of(b, matrices), axes));
}

static frit_node *new_matrices(frit_builder *b, const frit_node *like, frit_node *columns)
{
    frit_node *dims[FRIT_MAX_RANK];
    for (int axis = 0; axis < like->type.rank; axis++)
        dims[axis] = axis + 1 < like->type.rank ? frit_dim(like, axis) : columns;
    return frit_alloc(b, like->type.dtype, like->type.rank, dims, NULL);
}

static frit_node *times(frit_builder *b, frit_node *x, frit_node *y)
{
    frit_node *product = new_matrices(b, x, frit_dim(y, y->type.rank - 1));
    frit_matmul(b, product, x, y);
    return product;
}

/* `op` adds or subtracts. */
static void accumulate(frit_reverser *r, frit_node *array, frit_op op, frit_node *addend)
{
    frit_builder *b = &r->copier.b;
    frit_update update = frit_begin_update(r, array);
    frit_node *term = frit_load(b, addend, update.nest.indices);
    term = op == FRIT_OP_SUB ? frit_unary(b, FRIT_OP_NEG, term) : term;
    frit_end_update(r, &update, frit_sum_of(b, update.old, term));
}

static frit_node *operand_transposed(frit_reverser *r, frit_node *s, int k)
{
    frit_node *after = s->next;
    while (!frit_is_original(r->trace, after))
        after = after->next;
    return transposed(&r->copier.b, frit_recall_array(r, s->args[k], k ? s : after));
}

static void reverse_matmul(frit_reverser *r, frit_node *s, frit_node *adjoint)
{
    frit_builder *b = &r->copier.b;
    if (frit_has_adjoint(r->trace, s->args[1]))
        accumulate(r, s->args[1], FRIT_OP_ADD, times(b, adjoint, operand_transposed(r, s, 2)));
    if (frit_has_adjoint(r->trace, s->args[2]))
        accumulate(r, s->args[2], FRIT_OP_ADD, times(b, operand_transposed(r, s, 1), adjoint));
}

/* For A X = B, the adjoint of B solves the transposed system. */
static void reverse_solve(frit_reverser *r, frit_node *s, frit_node *adjoint)
{
    frit_builder *b = &r->copier.b;
    frit_node *matrix = operand_transposed(r, s, 1), *solved = frit_alloc_like(b, adjoint);
    frit_call(b, (int)s->attrs[0], 3, (frit_node *[]){solved, matrix, adjoint});
    if (frit_has_adjoint(r->trace, s->args[1]))
        accumulate(r, s->args[1], FRIT_OP_SUB, times(b, solved, operand_transposed(r, s, 0)));
    if (frit_has_adjoint(r->trace, s->args[2]))
        accumulate(r, s->args[2], FRIT_OP_ADD, solved);
}

static void reverse_inverse(frit_reverser *r, frit_node *s, frit_node *adjoint)
{
    frit_builder *b = &r->copier.b;
    frit_node *inverse = operand_transposed(r, s, 0);
    accumulate(r, s->args[1], FRIT_OP_SUB, times(b, times(b, inverse, adjoint), inverse));
}

static void reverse_slopes(frit_reverser *r, frit_node *s, frit_node *adjoint)
{
    frit_builder *b = &r->copier.b;
    for (int count = s->nargs / 2, k = 1; k <= count; k++) {
        if (!frit_has_adjoint(r->trace, s->args[k]))
            continue;
        frit_node *slopes = frit_recall_array(r, s->args[count + k], s);
        frit_update update = frit_begin_update(r, s->args[k]);
        frit_node *outer = frit_load(b, adjoint, update.nest.indices);
        frit_node *term = frit_scale(r, outer, frit_load(b, slopes, update.nest.indices));
        frit_end_update(r, &update, frit_sum_of(b, update.old, term));
    }
}

typedef void rule(frit_reverser *r, frit_node *s, frit_node *adjoint);

static rule *rule_for(const frit_graph *g, const frit_node *s)
{
    for (int i = 0; i < s->nargs; i++)
        if (!frit_dtype_in(s->args[i]->type.dtype, FRIT_F))
            return NULL;
    if (s->op == FRIT_OP_MATMUL)
        return reverse_matmul;
    if (frit_mark_of(g, s) == FRIT_MARK_SLOPES)
        return reverse_slopes;
    /* The names of NumPy's LAPACK loops. */
    const char *name = g->callees.items[s->attrs[0]].name;
    return !strcmp(name, "solve") ? reverse_solve : !strcmp(name, "inv") ? reverse_inverse : NULL;
}

/* The function that the user's line calls, which may be several definitions above the host's. */
static const char *called_name(const frit_graph *g, const frit_node *call)
{
    const char *name = g->callees.items[call->attrs[0]].name;
    for (const frit_position *p = call->origin->position; p && p->internal; p = p->caller)
        name = p->function;
    return frit_format(g->ctx, "'%s'", name);
}

void frit_reverse_call(frit_reverser *r, frit_node *s)
{
    frit_trace *t = r->trace;
    int written = frit_written_operands(t->graph, s);
    bool varied = false;
    for (int i = written; i < s->nargs; i++)
        varied |= frit_is_varied(t, s->args[i]);

    for (int k = 0; k < written; k++) {
        frit_node *adjoint = frit_take_shadow(r, s->args[k]);
        rule *reverse = rule_for(t->graph, s);
        if (adjoint && varied && reverse)
            reverse(r, s, adjoint);
        else if (adjoint && varied)
            frit_obstruct(t, s, "%s has no derivative rule", called_name(t->graph, s));
    }
}

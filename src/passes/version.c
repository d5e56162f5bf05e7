/* version.c: give a nest whose operands might broadcast a version in which none does.
 *
 * Input:  nests in which an index is a counter times a step of zero or one, because a length that
 *         depends on data may be one. The step does not vary in the nest.
 * Output: a branch on all the steps being one, with unit strides on that side.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/passes.h"

enum { SEARCH_DEPTH = 6 };

static bool is_step(const frit_node *nest, const frit_node *factor)
{
    return factor->op == FRIT_OP_CAST && factor->args[0]->op == FRIT_OP_NE &&
           factor->args[0]->args[0]->type.dtype == FRIT_I64 && !frit_varies(nest, factor);
}

static void find_steps(frit_graph *g, const frit_node *nest, frit_node *index, int depth,
                       frit_nodes *steps)
{
    if (is_step(nest, index)) {
        FRIT_FOR_EACH (known, *steps)
            if (*known == index)
                return;
        FRIT_PUSH(g->ctx, *steps, index);
    } else if (depth && (index->op == FRIT_OP_AFFINE || index->op == FRIT_OP_MUL)) {
        for (int i = 0; i < index->nargs; i++)
            find_steps(g, nest, index->args[i], depth - 1, steps);
    }
}

static frit_nodes steps_in(frit_graph *g, const frit_node *nest)
{
    frit_nodes steps = {0};
    if (nest->op != FRIT_OP_EACH || frit_enclosing_each(nest))
        return steps;
    FRIT_WITHIN (s, nest)
        for (int axis = 0; s->op == FRIT_OP_LOAD && axis < s->args[0]->type.rank; axis++)
            if (frit_varies(nest, frit_indices(s)[axis]))
                find_steps(g, nest, frit_indices(s)[axis], SEARCH_DEPTH, &steps);
    return steps;
}

static void copy_arm(frit_copier *c, frit_node *nest, frit_node *branch, frit_nodes unit_steps)
{
    size_t scope = frit_open_scope(c);
    FRIT_FOR_EACH (step, unit_steps)
        frit_bind(c, *step, frit_int(&c->b, 1));
    frit_node **bounds = frit_copy_values(c, 2, nest->args);
    frit_node **results = frit_copy_range(c, nest, bounds[0], bounds[1]);
    frit_jump(&c->b, branch, (int)nest->results.count, results);
    frit_close_scope(c, scope);
}

static bool version_statement(frit_copier *c, frit_node *nest)
{
    frit_builder *b = &c->b;
    frit_nodes steps = steps_in(b->graph, nest);
    frit_node *usual = frit_truth(b, true);
    FRIT_FOR_EACH (step, steps)
        usual = frit_binary(b, FRIT_OP_AND, usual, frit_copy_value(c, (*step)->args[0]));
    if (usual->op == FRIT_OP_CONST)
        return false;

    frit_record_step(c, nest, FRIT_STEP_PEEL);
    frit_node *branch = frit_begin_if(b, usual);
    copy_arm(c, nest, branch, steps);
    frit_begin_else(b, branch);
    copy_arm(c, nest, branch, (frit_nodes){0});
    frit_end_versions(c, branch, nest);
    return true;
}

static bool might_broadcast(frit_graph *g, const frit_node *nest)
{
    return steps_in(g, nest).count;
}

bool frit_version_broadcasts(frit_graph *g)
{
    return frit_copy_if_any(g, &(frit_copier){.on_statement = version_statement}, might_broadcast);
}

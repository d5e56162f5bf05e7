/* brief.c: give a vector loop that is usually short a version that is known to be.
 *
 * Input:  a dot or update of slices within a sequential loop, whose length has no small bound.
 * Output: a branch on its length. The short side needs no sub-kernel, pieces or blocks, which would
 *         cost more than its arithmetic.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/passes.h"
#include "passes/work.h"
#include "runtime/tasks.h"

/* Past so many in one loop, their second copies would slow the compile too much. */
enum { MOST_SIBLINGS = 6, LONGEST = 1024 };

static int64_t brief_limit(frit_graph *g, const frit_node *each)
{
    return (int64_t)FRIT_MIN(FRIT_TINY_TASK / frit_iteration_cycles(g, each), LONGEST);
}

static bool is_usually_brief(frit_graph *g, const frit_node *each)
{
    const frit_node *loop = frit_enclosing_loop(each);
    int siblings = 0;
    if (each->op != FRIT_OP_EACH || !loop || frit_enclosing_each(each) ||
        !frit_holds_flat_body(each) || frit_trips(g, each)->range.high <= brief_limit(g, each) ||
        frit_estimated_trips(g, each) > brief_limit(g, each))
        return false;
    for (frit_node *s = loop->body->first; s && siblings <= MOST_SIBLINGS;
         s = frit_walk_next(loop, s))
        siblings += frit_is_child_loop(loop, s);
    return siblings <= MOST_SIBLINGS;
}

static bool on_statement(frit_copier *c, frit_node *each)
{
    frit_builder *b = &c->b;
    if (!is_usually_brief(b->graph, each))
        return false;

    frit_node **bounds = frit_copy_values(c, 2, each->args);
    frit_node *limit = frit_int(b, brief_limit(b->graph, each));
    frit_node *trips = frit_sub(b, bounds[1], bounds[0]);
    /* Made before the test is known, so that the bound stays in the loop's range. */
    frit_node *few = frit_binary(b, FRIT_OP_MIN, trips, limit);

    frit_record_step(c, each, FRIT_STEP_PEEL);
    frit_node *branch = frit_begin_if(b, frit_binary(b, FRIT_OP_EQ, few, trips));
    frit_node *brief = frit_begin_each(b, frit_int(b, 0), few);
    frit_node **values = frit_copy_iteration(c, each, frit_add(b, bounds[0], brief->index), NULL);
    frit_jump(b, branch, (int)each->results.count, frit_end_like(c, brief, each, values));
    frit_begin_else(b, branch);
    frit_jump(b, branch, (int)each->results.count, frit_copy_range(c, each, bounds[0], bounds[1]));
    frit_end_versions(c, branch, each);
    return true;
}

bool frit_version_brief_loops(frit_graph *g)
{
    return frit_copy_if_any(g, &(frit_copier){.on_statement = on_statement}, is_usually_brief);
}

/* parallelise.c: let the user's own loops be vectorised and threaded.
 *
 * Output: an `each` for every `for` that carries nothing, cannot fail, and whose iterations are
 *         proved not to meet in memory.
 */
#include "passes/dependence.h"
#include "passes/lanes.h"
#include "passes/loops.h"
#include "passes/passes.h"

enum { FEWEST_OUTER_TRIPS = 8, FEWEST_LONG_TRIPS = 32, LONG_CYCLES = 30000, MAX_TOUCHES = 256 };

/* Whether the threads are better spent on the loops within. */
static bool is_too_short(const frit_memory *m, const frit_node *loop)
{
    int64_t trips = frit_estimated_trips(m->graph, loop);
    return frit_holds(loop, FRIT_OP_EACH) &&
           (trips < FEWEST_OUTER_TRIPS ||
            (trips < FEWEST_LONG_TRIPS && frit_best_cycles(m, loop) > LONG_CYCLES * (double)trips));
}

static bool is_independent(const frit_memory *m, frit_node *loop)
{
    frit_graph *g = m->graph;
    if (loop->op != FRIT_OP_FOR || loop->variables.count || !frit_only_computes(loop) ||
        is_too_short(m, loop))
        return false;

    frit_touches touches = frit_touches_of(g, loop);
    if (touches.count > MAX_TOUCHES)
        return false;
    FRIT_FOR_EACH (x, touches)
        FRIT_FOR_EACH (y, touches)
            if (x->access.write && !frit_in_step(x, y) && frit_conflict(m, x, y))
                return false;
    return true;
}

bool frit_parallelise(frit_graph *g)
{
    frit_memory memory = frit_study_memory(g);
    bool changed = false;
    FRIT_WALK (s, g->body)
        if (is_independent(&memory, s)) {
            s->op = FRIT_OP_EACH;
            changed = true;
        }
    return changed;
}

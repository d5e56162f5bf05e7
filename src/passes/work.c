#include "passes/work.h"

#include "passes/lanes.h"
#include "passes/loops.h"

enum { LOOP_CYCLES = 8 };

static double strip_cycles(const frit_node *strip)
{
    const frit_node *out = strip->args[0];
    return (double)frit_dim(out, 0)->range.high * frit_dtypes[out->type.dtype].bytes /
           FRIT_VECTOR_BYTES * frit_ops[strip->attrs[0]].cost;
}

double frit_iteration_cycles(frit_graph *g, const frit_node *loop)
{
    double cycles = (double)frit_body_cost(g, loop);
    if (loop->op == FRIT_OP_EACH && frit_holds_flat_body(loop))
        return cycles * frit_widest_scalar(g, loop) / FRIT_VECTOR_BYTES;
    FRIT_STATEMENTS (s, loop->body)
        cycles += s->op == FRIT_OP_STRIP ? strip_cycles(s) : 0;
    return cycles + LOOP_CYCLES;
}

double frit_most_cycles(frit_graph *g, const frit_node *loop)
{
    double cycles = frit_iteration_cycles(g, loop);
    FRIT_WITHIN (s, loop)
        if (frit_is_child_loop(loop, s))
            cycles += frit_most_cycles(g, s);
    return cycles * (loop->op == FRIT_OP_LOOP ? 1e18 : (double)frit_trips(g, loop)->range.high);
}

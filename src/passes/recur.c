/* recur.c: keep a recurrence in registers.
 *
 * Output: where each iteration of a `for` loads what the one before it stored, as in
 *         `x[i] = f(x[i - 1])`, the value is carried as a variable. That takes a trip through
 *         memory off the chain that sets the loop's speed.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/memory.h"
#include "passes/passes.h"

static bool is_one_behind(frit_graph *g, const frit_node *loop, const frit_node *load,
                          const frit_node *store)
{
    frit_builder b = frit_builder_at_end(g, loop->origin);
    if (load->args[0] != store->args[0] || frit_varies(loop, load->args[0]))
        return false;
    for (int axis = 0; axis < load->args[0]->type.rank; axis++) {
        frit_node *index = frit_indices(load)[axis];
        frit_linear rest;
        int64_t factor;
        if (!frit_affine_in(loop, index, &factor, &rest) ||
            frit_offset(&b, index, factor) != frit_indices(store)[axis])
            return false;
    }
    return true;
}

/* The one statement in the loop that may write what `load` reads, if it is an unconditional store.
 */
static frit_node *only_writer(const frit_memory *m, frit_accesses accesses, const frit_node *load)
{
    frit_node *writer = NULL;
    FRIT_FOR_EACH (access, accesses)
        if (access->write && frit_may_alias(m, access->array, load->args[0]) &&
            !(access->array == load->args[0] && access->indices &&
              frit_in_other_columns(access->statement, load))) {
            if (writer)
                return NULL;
            writer = access->statement;
        }
    return writer && writer->op == FRIT_OP_STORE && writer->region == load->region &&
                   writer->id > load->id
               ? writer
               : NULL;
}

/* The first iteration's load, made before the loop if the loop runs. */
static frit_node *load_first(frit_graph *g, frit_node *loop, const frit_node *load)
{
    frit_builder b = frit_builder_before(g, loop);
    frit_node *indices[FRIT_MAX_RANK];
    for (int axis = 0; axis < load->args[0]->type.rank; axis++) {
        frit_linear rest;
        int64_t factor;
        frit_affine_in(loop, frit_indices(load)[axis], &factor, &rest);
        indices[axis] = frit_add_scaled(&b, frit_linear_node(&b, &rest), factor, loop->args[0]);
    }
    frit_node *runs = frit_begin_if(&b, frit_binary(&b, FRIT_OP_LT, loop->args[0], loop->args[1]));
    frit_jump(&b, runs, 1, (frit_node *[]){frit_load(&b, load->args[0], indices)});
    frit_begin_else(&b, runs);
    frit_jump(&b, runs, 1, (frit_node *[]){frit_number(&b, load->type.dtype, 0)});
    return frit_add_result(&b, runs, load->type, FRIT_ANY_INT);
}

typedef struct {
    frit_copier copier;
    frit_node **variables; /* By load. */
    uint32_t load_count;
} carrier;

static bool carry(carrier *c, const frit_memory *m, frit_node *loop)
{
    frit_graph *g = m->graph;
    frit_node *jump = loop->body->last;
    if (jump->target != loop || frit_holds_loop(loop) || frit_calls_out(g, loop))
        return false;

    /* Past a check or an exit, the first iteration might not have made the load. */
    frit_accesses accesses = frit_accesses_of(g, loop);
    bool any = false;
    for (frit_node *s = loop->body->first; s != jump && !frit_may_stop(s); s = s->next) {
        frit_node *store = s->op == FRIT_OP_LOAD ? only_writer(m, accesses, s) : NULL;
        if (!store || !is_one_behind(g, loop, s, store))
            continue;
        frit_builder b = frit_builder_before(g, s);
        c->variables[s->id] = frit_add_variable(&b, loop, load_first(g, loop, s), FRIT_ANY_INT);
        frit_add_arg(g, jump, frit_stored(store));
        any = true;
    }
    return any;
}

static bool on_statement(frit_copier *copier, frit_node *original)
{
    const carrier *c = (carrier *)copier;
    frit_node *variable = original->id < c->load_count ? c->variables[original->id] : NULL;
    if (variable)
        frit_bind(copier, original, frit_copy_value(copier, variable));
    return variable;
}

bool frit_carry_recurrences(frit_graph *g)
{
    frit_memory memory = frit_study_memory(g);
    carrier c = {{.on_statement = on_statement},
                 FRIT_NEW(g->ctx, frit_node *, g->node_count),
                 g->node_count};
    bool any = false;
    FRIT_WALK (s, g->body)
        any |= s->op == FRIT_OP_FOR && carry(&c, &memory, s);
    if (any)
        frit_copy_body(g, &c.copier);
    return any;
}

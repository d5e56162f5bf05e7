/* hoist.c: compute once, before a sequential loop, what every iteration would compute alike.
 *
 * Input:  a graph in which each array operation still fills a temporary of its own.
 * Output: reductions, and temporaries that cost more to make than to read, stand before the loop.
 *         Cheaper ones stay, to be inlined.
 */
#include "passes/copy.h"
#include "passes/early.h"
#include "passes/loops.h"
#include "passes/memory.h"
#include "passes/passes.h"

enum { FEWEST_TRIPS = 2, MOST_SWEEPS = 8 };

typedef struct {
    frit_copier copier;
    frit_memory memory;
    /* By statement. */
    bool *invariant, *hoisted;
    int64_t *cost; /* Of an element of an alloc, with all that it is made from. */
} hoister;

static bool is_local(const frit_node *loop, const frit_node *array)
{
    return frit_varies(loop, frit_base(array));
}

static bool uses_only_invariants(const hoister *h, const frit_node *loop, frit_node *s)
{
    frit_nodes used = frit_used_statements(h->memory.graph, s, loop->id);
    FRIT_FOR_EACH (definer, used)
        if (!h->invariant[(*definer)->id])
            return false;
    return true;
}

/* It writes only the loop's own temporaries, and reads nothing else that the loop may write. */
static bool is_candidate(const hoister *h, frit_node *loop, frit_accesses outer_writes,
                         bool calls_out, frit_node *s)
{
    frit_graph *g = h->memory.graph;
    if (s->op == FRIT_OP_ALLOC && frit_usage_of(&h->memory, s)->escape)
        return false;
    if (!frit_only_computes(s) || s->op == FRIT_OP_IF || s->op == FRIT_OP_BLOCK ||
        !uses_only_invariants(h, loop, s))
        return false;

    frit_accesses accesses = frit_accesses_of(g, s);
    FRIT_FOR_EACH (access, accesses)
        if (!is_local(loop, access->array) &&
            (frit_may_write(&h->memory, outer_writes, access->array) ||
             (calls_out && frit_is_exposed(&h->memory, access->array, loop->body->last))))
            return false;
    return true;
}

/* Whether all that writes the alloc is invariant, and comes before any other use. */
static bool is_settled(const hoister *h, const frit_node *alloc)
{
    bool used = false;
    FRIT_FOR_EACH (user, frit_usage_of(&h->memory, alloc)->users) {
        used |= !h->invariant[frit_ancestor_in(alloc->region, *user)->id];
        if (used && frit_writes_to(h->memory.graph, *user, alloc))
            return false;
    }
    return true;
}

/* Starts from hope, and withdraws it until all that is left holds together. */
static bool find_invariants(hoister *h, frit_node *loop, bool runs)
{
    frit_graph *g = h->memory.graph;
    frit_accesses accesses = frit_accesses_of(g, loop), outer_writes = {0};
    bool calls_out = frit_calls_out(g, loop), changed = true;

    FRIT_FOR_EACH (access, accesses)
        if (access->write &&
            !(is_local(loop, access->array) && frit_base(access->array)->op == FRIT_OP_ALLOC))
            FRIT_PUSH(g->ctx, outer_writes, *access);
    bool reached = runs;
    FRIT_STATEMENTS (s, loop->body) {
        h->invariant[s->id] = is_candidate(h, loop, outer_writes, calls_out, s) &&
                              (reached || frit_is_harmless_before(g, s, loop));
        reached = reached && !frit_may_stop(s);
    }

    for (int sweep = 0; changed && sweep < MOST_SWEEPS; sweep++) {
        changed = false;
        FRIT_STATEMENTS (s, loop->body)
            if (h->invariant[s->id] && (!uses_only_invariants(h, loop, s) ||
                                        (s->op == FRIT_OP_ALLOC && !is_settled(h, s)))) {
                h->invariant[s->id] = false;
                changed = true;
            }
    }
    return !changed;
}

/* Takes the statement out, with what it uses and what fills the temporaries among that. */
static void hoist(hoister *h, const frit_node *loop, frit_node *s)
{
    if (h->hoisted[s->id] || !h->invariant[s->id])
        return;
    h->hoisted[s->id] = true;
    frit_nodes used = frit_used_statements(h->memory.graph, s, loop->id);
    FRIT_FOR_EACH (definer, used)
        hoist(h, loop, *definer);
    if (s->op == FRIT_OP_ALLOC)
        FRIT_FOR_EACH (user, frit_usage_of(&h->memory, s)->users)
            hoist(h, loop, frit_ancestor_in(loop->body, *user));
}

static bool pays(hoister *h, frit_node *nest)
{
    frit_graph *g = h->memory.graph;
    frit_accesses accesses = frit_accesses_of(g, nest);
    int64_t cost = frit_arithmetic_cost(g, nest);

    FRIT_FOR_EACH (access, accesses)
        cost += access->write ? 0 : h->cost[frit_base(access->array)->id];
    FRIT_WITH_NESTED (s, nest)
        cost += s->results.count ? FRIT_CHEAP + 1 : 0;
    FRIT_FOR_EACH (access, accesses)
        if (access->write)
            h->cost[frit_base(access->array)->id] = FRIT_MIN(cost, FRIT_CHEAP + 1);
    return cost > FRIT_CHEAP;
}

static frit_nodes find_worthwhile(hoister *h, frit_node *loop, bool runs)
{
    frit_nodes nests = {0};
    if (find_invariants(h, loop, runs))
        FRIT_STATEMENTS (s, loop->body)
            if (h->invariant[s->id] && frit_is_loop(s) && pays(h, s))
                FRIT_PUSH(h->memory.graph->ctx, nests, s);
    return nests;
}

static bool plan(hoister *h, frit_node *loop)
{
    frit_graph *g = h->memory.graph;
    if (!frit_is_loop(loop) || loop->op == FRIT_OP_EACH || !frit_holds_loop(loop) ||
        frit_estimated_trips(g, loop) < FEWEST_TRIPS)
        return false;

    frit_nodes nests = find_worthwhile(h, loop, true);
    if (nests.count && !frit_speculate_runs(g, loop))
        nests = find_worthwhile(h, loop, false);
    FRIT_FOR_EACH (nest, nests)
        hoist(h, loop, *nest);
    return nests.count;
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    const hoister *h = (hoister *)c;
    if (h->hoisted[original->id])
        return true;
    if (frit_is_loop(original))
        FRIT_STATEMENTS (s, original->body)
            if (h->hoisted[s->id]) {
                c->b.origin = s->origin;
                frit_copy_plainly(c, s);
            }
    c->b.origin = original->origin;
    return false;
}

bool frit_hoist_invariants(frit_graph *g)
{
    hoister h = {
        .copier.on_statement = on_statement,
        .memory = frit_study_memory(g),
        .invariant = FRIT_NEW(g->ctx, bool, g->node_count),
        .hoisted = FRIT_NEW(g->ctx, bool, g->node_count),
        .cost = FRIT_NEW(g->ctx, int64_t, g->node_count),
    };
    bool any = false;
    FRIT_WALK (s, g->body)
        any |= !h.invariant[s->id] && plan(&h, s);
    if (any)
        frit_copy_body(g, &h.copier);
    return any;
}

/* inline.c: compute the elements of a temporary where they are read.
 *
 * Input:     a graph in which each array operation fills a temporary of its own.
 * Output:    the same without those temporaries whose elements are read about once, or are so
 *            cheap that computing them again costs less than keeping them.
 * Invariant: no load moves past a write that may alias it.
 *
 * Consumers are decided before their producers, so that a producer knows where it would finally
 * be evaluated, and how often.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/memory.h"
#include "passes/passes.h"

enum {
    MAX_CHAIN = 256,     /* Producers inlined into one another. */
    MAX_DISTANCE = 4096, /* Statements between a producer and its last use. */
    MAX_COPIES = 3,
    MAX_FREE_COPIES = 32,
    FEW = 6,
};

/* Evaluations per element up to which inlining pays. */
#define MAX_REPEATS 1.4
#define MAX_FREE_REPEATS 30.0

/* A nest that sets each element of an alloc, which nothing else writes. */
typedef struct {
    frit_node *nest, *innermost, *store;
    double size;
    bool inlined;

    /* What inlining it would come to. */
    double repeats;
    int copies, chain;
    bool serial; /* It would be evaluated in a loop that cannot be vectorised. */
    const frit_node *last_use;
} producer;

typedef struct {
    frit_copier copier;
    frit_memory memory;
    producer **producers;   /* By the id of the alloc, and of the nest. */
    frit_accesses **writes; /* By statement, once asked for. */
} inliner;

static bool fills_axis(const frit_node *store, const frit_node *loop)
{
    const frit_node *alloc = store->args[0];
    for (int axis = 0; axis < alloc->type.rank; axis++)
        if (frit_indices(store)[axis] == loop->index)
            return frit_is_int(loop->args[0], 0) && loop->args[1] == frit_dim(alloc, axis);
    return false;
}

static bool has_one_write(const frit_node *nest)
{
    int writes = 0;
    FRIT_WITHIN (s, nest)
        writes += s->op == FRIT_OP_STORE || s->op == FRIT_OP_ALLOC || s->op == FRIT_OP_LOOP;
    return writes == 1;
}

static producer *find_producer(frit_graph *g, const frit_usage *usage, const frit_node *alloc)
{
    if (!usage->indexed_only || usage->users.count < 2 || !alloc->type.rank)
        return NULL;
    frit_node *store = usage->users.items[0];
    producer p = {.nest = frit_ancestor_in(alloc->region, store), .store = store, .size = 1};
    if (store->op != FRIT_OP_STORE || p.nest->op != FRIT_OP_EACH || p.nest->results.count ||
        !has_one_write(p.nest))
        return NULL;

    for (int level = 0; level < alloc->type.rank; level++) {
        p.innermost = level ? frit_perfect_inner(p.innermost) : p.nest;
        if (!p.innermost || !fills_axis(store, p.innermost))
            return NULL;
        p.size *= (double)frit_estimated_trips(g, p.innermost);
    }
    for (size_t i = 1; i < usage->users.count; i++)
        if (usage->users.items[i]->op != FRIT_OP_LOAD ||
            frit_encloses(p.nest, usage->users.items[i]))
            return NULL;
    return store->region == p.innermost->body ? FRIT_COPY(g->ctx, producer, &p, 1) : NULL;
}

/* Adds what one load of the temporary would cost if it were inlined. */
static void add_use(const inliner *in, frit_graph *g, producer *p, const frit_node *load)
{
    const frit_node *last = load, *innermost = NULL;
    double evaluations = 1;
    int copies = 1;

    for (const frit_node *s = load; s != frit_parent(p->nest); s = frit_parent(s)) {
        const producer *consumer = s->op == FRIT_OP_EACH ? in->producers[s->id] : NULL;
        if (frit_is_loop(s)) {
            evaluations *= (double)frit_estimated_trips(g, s);
            innermost = innermost ? innermost : s;
        }
        if (consumer && consumer->inlined) {
            evaluations *= consumer->repeats;
            copies *= consumer->copies;
            p->chain = FRIT_MAX(p->chain, consumer->chain + 1);
            p->serial |= consumer->serial;
            last = consumer->last_use;
        }
    }
    p->serial |= innermost && innermost->op != FRIT_OP_EACH;
    p->repeats += evaluations / p->size;
    p->copies += copies;
    if (!p->last_use || last->id > p->last_use->id)
        p->last_use = last;
}

static bool is_broadcast(frit_graph *g, const producer *p, frit_node *load)
{
    for (const frit_node *loop = p->innermost; loop != frit_parent(p->nest);
         loop = frit_parent(loop))
        if (frit_estimated_trips(g, loop) > 1 && !frit_depends_on(g, load, loop->index))
            return true;
    return false;
}

static bool pays(frit_graph *g, const producer *p)
{
    int64_t arithmetic = frit_arithmetic_cost(g, p->nest);
    int streams = 0;
    bool from_caller = true;
    FRIT_WITHIN (s, p->innermost)
        if (s->op == FRIT_OP_LOAD && !is_broadcast(g, p, s)) {
            streams++;
            from_caller &= frit_base(s->args[0])->op != FRIT_OP_ALLOC;
        }
    if (p->chain > MAX_CHAIN)
        return false;

    if (!frit_holds_loop(p->innermost)) {
        /* It only moves data about, or makes a large array from small ones in a step or two. */
        if (arithmetic <= (streams ? 0 : FRIT_CHEAP))
            return p->copies <= MAX_FREE_COPIES &&
                   p->repeats <= MAX_FREE_REPEATS * (streams ? 1 : 2);

        /* As `x - mean`: reading `x` again is no dearer than reading a temporary. */
        if (streams == 1 && from_caller && arithmetic <= 2 && p->copies <= FEW &&
            p->repeats <= FEW && !p->serial)
            return true;
    }
    return p->copies <= MAX_COPIES && p->repeats <= MAX_REPEATS && !p->serial;
}

static frit_accesses writes_of(inliner *in, frit_graph *g, frit_node *s)
{
    if (!in->writes[s->id]) {
        frit_accesses all = frit_accesses_of(g, s), writes = {0};
        FRIT_FOR_EACH (access, all)
            if (access->write)
                FRIT_PUSH(g->ctx, writes, *access);
        in->writes[s->id] = FRIT_COPY(g->ctx, frit_accesses, &writes, 1);
    }
    return *in->writes[s->id];
}

static bool inputs_survive(inliner *in, frit_graph *g, const producer *p)
{
    frit_accesses inputs = frit_accesses_of(g, p->nest);
    const frit_node *end = frit_ancestor_in(p->nest->region, p->last_use)->next;
    int distance = 0;

    for (frit_node *s = p->nest->next; s != end; s = s->next) {
        if (++distance > MAX_DISTANCE || frit_calls_out(g, s))
            return false;
        FRIT_FOR_EACH (input, inputs)
            if (!input->write && frit_may_write(&in->memory, writes_of(in, g, s), input->array))
                return false;
    }
    return true;
}

static bool decide(inliner *in, frit_graph *g)
{
    frit_nodes nests = {0};
    FRIT_WALK (s, g->body) {
        if (s->op == FRIT_OP_EACH && in->producers[s->id])
            FRIT_PUSH(g->ctx, nests, s);
        producer *p =
            s->op == FRIT_OP_ALLOC ? find_producer(g, frit_usage_of(&in->memory, s), s) : NULL;
        if (p)
            in->producers[s->id] = in->producers[p->nest->id] = p;
    }

    bool any = false;
    while (nests.count) {
        producer *p = in->producers[nests.items[--nests.count]->id];
        frit_nodes users = frit_usage_of(&in->memory, p->store->args[0])->users;
        for (size_t i = 1; i < users.count; i++)
            add_use(in, g, p, users.items[i]);
        p->inlined = pays(g, p) && inputs_survive(in, g, p);
        any |= p->inlined;
    }
    return any;
}

static void note_member(frit_builder *b, const frit_origin *member)
{
    frit_node *kernel = NULL;
    for (frit_node *s = b->region->owner; s; s = frit_parent(s))
        kernel = s->op == FRIT_OP_EACH ? s : kernel;
    if (kernel)
        kernel->origin = frit_origin_fuse(b->graph, kernel->origin, member);
}

static void evaluate(frit_copier *c, const producer *p, frit_node *load)
{
    frit_node **indices = frit_copy_values(c, load->nargs - 1, frit_indices(load));
    size_t scope = frit_open_scope(c);

    note_member(&c->b, p->nest->origin);
    for (int axis = 0; axis < load->nargs - 1; axis++)
        frit_bind(c, frit_indices(p->store)[axis], indices[axis]);
    for (frit_node *s = p->innermost->body->first; s != p->store; s = s->next)
        frit_copy_statement(c, s);
    frit_node *element = frit_copy_value(c, frit_stored(p->store));
    frit_close_scope(c, scope);
    frit_bind(c, load, element);
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    const inliner *in = (inliner *)c;
    const frit_node *subject = original->op == FRIT_OP_LOAD ? original->args[0] : original;
    const producer *p = in->producers[subject->id];
    if (p && p->inlined && original->op == FRIT_OP_LOAD)
        evaluate(c, p, original);
    return p && p->inlined;
}

bool frit_inline_producers(frit_graph *g)
{
    inliner in = {
        .copier.on_statement = on_statement,
        .memory = frit_study_memory(g),
        .producers = FRIT_NEW(g->ctx, producer *, g->node_count),
        .writes = FRIT_NEW(g->ctx, frit_accesses *, g->node_count),
    };
    if (!decide(&in, g))
        return false;
    frit_copy_body(g, &in.copier);
    return true;
}

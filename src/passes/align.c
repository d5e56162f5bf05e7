/* align.c: let an update of some rows of an array fuse with loops over all of them.
 *
 * Input:  `a[1:-1] = ...`, or `a[i, j] += x`, beside a loop over the rows of `a`.
 * Output: the update as a loop over every row of `a` that skips those it does not concern.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/memory.h"
#include "passes/passes.h"

enum { REACH = 64, SMALLEST_ROW = 32 };
#define SMALLEST_SHARE 0.8

/* The rows [first, first + count) of `array`. */
typedef struct {
    frit_node *array, *first, *count;
    frit_node *load; /* Of the element that a single store updates, if it has one. */
} update;

typedef struct {
    frit_copier copier;
    update **updates; /* By the loop, the store or its load. */
} aligner;

static bool runs_over_rows(frit_graph *g, frit_node *s, const frit_node *array)
{
    if (s->op != FRIT_OP_EACH || !frit_is_int(s->args[0], 0) || s->args[1] != frit_dim(array, 0))
        return false;
    bool touches = false;
    frit_accesses accesses = frit_accesses_of(g, s);
    FRIT_FOR_EACH (access, accesses)
        if (access->array == array) {
            if (!access->indices || access->indices[0] != s->index)
                return false;
            touches = true;
        }
    return touches;
}

static bool has_partner(frit_graph *g, const frit_node *s, const frit_node *array)
{
    frit_node *before = s->prev, *after = s->next;
    if (array->type.rank < 2 ||
        frit_estimate(g, frit_dim(array, array->type.rank - 1)) < SMALLEST_ROW)
        return false;
    for (int distance = 0; distance < REACH; distance++) {
        if ((before && runs_over_rows(g, before, array)) ||
            (after && runs_over_rows(g, after, array)))
            return true;
        before = before ? before->prev : NULL;
        after = after ? after->next : NULL;
    }
    return false;
}

static bool updates_rows(frit_graph *g, frit_node *each, update *u)
{
    frit_builder b = frit_builder_before(g, each);
    frit_node *store = NULL;
    frit_linear offset;
    int64_t factor;

    FRIT_WITHIN (s, each)
        store = s->op == FRIT_OP_STORE ? s : store;
    if (!store || each->results.count || store->args[0]->type.rank < 2 ||
        frit_varies(each, store->args[0]) ||
        !frit_affine_in(each, frit_indices(store)[0], &factor, &offset) || factor != 1)
        return false;

    *u = (update){store->args[0], frit_add(&b, frit_linear_node(&b, &offset), each->args[0]),
                  frit_trips(g, each)};
    frit_node *rows = frit_dim(u->array, 0);
    return u->count != rows &&
           (double)frit_estimate(g, u->count) >= SMALLEST_SHARE * (double)frit_estimate(g, rows) &&
           frit_prove(&b, frit_binary(&b, FRIT_OP_LE, frit_int(&b, 0), u->first)) &&
           frit_prove(&b, frit_binary(&b, FRIT_OP_LE, frit_add(&b, u->first, u->count), rows));
}

static bool is_used_after(frit_graph *g, const frit_node *load, const frit_node *store)
{
    for (frit_node *s = store->next; s; s = s->next) {
        frit_nodes used = frit_used_statements(g, s, load->id);
        FRIT_FOR_EACH (statement, used)
            if (*statement == load)
                return true;
    }
    return false;
}

static bool updates_element(frit_graph *g, frit_node *store, update *u)
{
    frit_builder b = frit_builder_before(g, store);
    frit_node *load = store->prev;
    if (!has_partner(g, store, store->args[0]))
        return false;
    *u = (update){store->args[0], frit_indices(store)[0], frit_int(&b, 1)};
    if (load && load->op == FRIT_OP_LOAD && load->args[0] == u->array) {
        u->load = load;
        for (int i = 0; i < store->nargs - 1; i++)
            if (load->args[i] != store->args[i])
                return false;
    }
    return !u->load || !is_used_after(g, load, store);
}

static void copy_element_update(frit_copier *c, const update *u, frit_node *store, frit_node *row)
{
    frit_node **place = frit_copy_values(c, store->nargs - 1, store->args);
    place[1] = row;
    if (u->load)
        frit_copy_access(c, u->load, place[0], place + 1);
    frit_copy_access(c, store, place[0], place + 1);
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    const update *u = ((aligner *)c)->updates[original->id];
    frit_builder *b = &c->b;
    if (!u || original == u->load)
        return u;

    frit_node *first = frit_copy_value(c, u->first),
              *end = frit_add(b, first, frit_copy_value(c, u->count));
    frit_node *rows = frit_begin_each(b, frit_int(b, 0), frit_copy_value(c, frit_dim(u->array, 0)));
    frit_node *row = rows->index;
    frit_node *concerned =
        frit_begin_if(b, frit_binary(b, FRIT_OP_AND, frit_binary(b, FRIT_OP_LE, first, row),
                                     frit_binary(b, FRIT_OP_LT, row, end)));
    size_t scope = frit_open_scope(c);

    if (original->op == FRIT_OP_STORE)
        copy_element_update(c, u, original, row);
    else
        frit_copy_iteration(
            c, original,
            frit_add(b, frit_sub(b, row, first), frit_copy_value(c, original->args[0])), NULL);
    frit_close_scope(c, scope);
    frit_end_without_else(b, concerned);
    frit_end_each(b, rows, 0, NULL, NULL);
    return true;
}

bool frit_align_updates(frit_graph *g)
{
    aligner a = {{.on_statement = on_statement}, FRIT_NEW(g->ctx, update *, g->node_count)};
    bool any = false;
    FRIT_WALK (s, g->body) {
        update u;
        if (frit_enclosing_each(s) ||
            !(s->op == FRIT_OP_STORE
                  ? updates_element(g, s, &u)
                  : s->op == FRIT_OP_EACH && updates_rows(g, s, &u) && has_partner(g, s, u.array)))
            continue;
        a.updates[s->id] = FRIT_COPY(g->ctx, update, &u, 1);
        if (u.load)
            a.updates[u.load->id] = a.updates[s->id];
        any = true;
    }
    if (any)
        frit_copy_body(g, &a.copier);
    return any;
}

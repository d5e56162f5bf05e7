/* swap.c: turn the copy that ends a time step into an exchange of buffers.
 *
 * Input:     a loop that computes an array's next contents, or those of its interior, in a
 *            temporary and copies them back, because the computation reads neighbours.
 * Output:    the temporary takes the array's whole shape and becomes the array for what follows.
 *            The contents are copied home on each way out of the loop.
 * Invariant: the loop has no check, so only an interrupt or a lack of memory can leave the array
 *            with the contents of an earlier step.
 */
#include "ir/view.h"
#include "passes/loops.h"
#include "passes/memory.h"
#include "passes/passes.h"

#include <string.h>

enum { FEWEST_STEPS = 4, SMALLEST = 256 };
#define SMALLEST_SHARE 0.8

/* array[offsets + i] = temporary[i], over all of the temporary. */
typedef struct {
    frit_node *loop, *nest, *store;
    frit_node *array, *temporary;
    frit_node *offsets[FRIT_MAX_RANK], *dims[FRIT_MAX_RANK];
    int order[FRIT_MAX_RANK];
} copy_back;

static bool covers_axis(frit_graph *g, copy_back *c, const frit_node *load, int axis)
{
    frit_builder b = frit_builder_before(g, c->loop);
    const frit_node *counter = frit_indices(load)[axis], *each = counter->target;
    frit_linear offset;
    int64_t factor;
    if (counter->op != FRIT_OP_INDEX || each->op != FRIT_OP_EACH ||
        !frit_is_int(each->args[0], 0) || each->args[1] != frit_dim(c->temporary, axis) ||
        frit_varies(c->loop, each->args[1]) ||
        !frit_affine_in(each, frit_indices(c->store)[axis], &factor, &offset) || factor != 1)
        return false;
    c->offsets[axis] = frit_linear_node(&b, &offset);
    c->dims[axis] = frit_dim(c->array, axis);
    c->order[axis] = (int)c->temporary->attrs[axis];

    frit_node *end = frit_add(&b, c->offsets[axis], each->args[1]);
    return !frit_varies(c->loop, end) &&
           frit_prove(&b, frit_binary(&b, FRIT_OP_LE, end, c->dims[axis])) &&
           frit_prove(&b, frit_binary(&b, FRIT_OP_LE, frit_int(&b, 0), c->offsets[axis]));
}

/* The array must be laid out as the temporary will be, and be mostly covered by it. */
static bool is_interchangeable(frit_graph *g, const copy_back *c)
{
    frit_builder b = frit_builder_before(g, c->loop);
    frit_node *stride = frit_int(&b, 1);
    double covered = 1;
    for (int level = c->array->type.rank - 1; level >= 0; level--) {
        int axis = c->order[level];
        if (frit_stride(&b, c->array, axis) != stride)
            return false;
        stride = frit_product(&b, stride, c->dims[axis]);
        covered *= (double)frit_estimate(g, frit_dim(c->temporary, axis));
    }
    return covered >= SMALLEST && covered >= SMALLEST_SHARE * (double)frit_estimate(g, stride);
}

static bool is_unconditional(const copy_back *c)
{
    int depth = 0;
    for (const frit_node *s = frit_parent(c->store); s != c->loop; s = frit_parent(s), depth++)
        if (s->op != FRIT_OP_EACH)
            return false;
    return depth == c->array->type.rank;
}

static bool is_only_route(const frit_memory *m, const copy_back *c)
{
    frit_accesses accesses = frit_accesses_of(m->graph, c->loop);
    FRIT_FOR_EACH (access, accesses) {
        const frit_node *top = frit_ancestor_in(c->loop->body, access->statement);
        if (access->array == c->temporary && top->id >= c->nest->id &&
            access->statement != frit_stored(c->store))
            return false;
        if (frit_may_alias(m, access->array, c->array) &&
            (access->array != c->array || !access->indices ||
             (top == c->nest && access->statement != c->store)))
            return false;
    }
    FRIT_WITH_NESTED (s, c->loop)
        for (int i = 0; i < s->nargs; i++)
            if (s->args[i]->type.kind == FRIT_KIND_REF && s->op != FRIT_OP_OUTPUT &&
                frit_may_alias(m, s->args[i], c->array))
                return false;
    return true;
}

static bool find_copy_back(const frit_memory *m, frit_node *store, copy_back *c)
{
    frit_graph *g = m->graph;
    const frit_node *load = frit_stored(store);
    if (load->op != FRIT_OP_LOAD || load->args[0]->op != FRIT_OP_ALLOC ||
        load->region != store->region)
        return false;
    *c = (copy_back){.loop = frit_parent(load->args[0]),
                     .store = store,
                     .array = store->args[0],
                     .temporary = load->args[0]};
    if (!c->loop || (c->loop->op != FRIT_OP_FOR && c->loop->op != FRIT_OP_LOOP) ||
        frit_enclosing_each(c->loop) || !frit_same_type(c->array->type, c->temporary->type) ||
        frit_varies(c->loop, c->array) || !frit_usage_of(m, c->temporary)->indexed_only ||
        c->loop->body->last->target != c->loop || frit_holds(c->loop, FRIT_OP_CHECK) ||
        frit_holds(c->loop, FRIT_OP_CALL) || frit_estimated_trips(g, c->loop) < FEWEST_STEPS ||
        !is_unconditional(c))
        return false;

    c->nest = frit_ancestor_in(c->loop->body, store);
    for (int axis = 0; axis < c->array->type.rank; axis++)
        if (!covers_axis(g, c, load, axis))
            return false;
    return is_interchangeable(g, c) && is_only_route(m, c);
}

static void copy_box(frit_builder *b, const copy_back *c, frit_node *to, frit_node *from,
                     frit_node *const start[], frit_node *const lengths[])
{
    frit_nest nest = frit_begin_nest(b, to->type.rank, lengths, c->order);
    frit_node *indices[FRIT_MAX_RANK];
    for (int axis = 0; axis < nest.rank; axis++)
        indices[axis] = start ? frit_add(b, start[axis], nest.indices[axis]) : nest.indices[axis];
    frit_store(b, to, indices, frit_load(b, from, indices));
    frit_end_nest(b, &nest);
}

/* Copies what the temporary does not cover, as two slabs for each axis. */
static void copy_border(frit_builder *b, const copy_back *c, frit_node *to, frit_node *from)
{
    frit_node *start[FRIT_MAX_RANK], *lengths[FRIT_MAX_RANK];
    memcpy(lengths, c->dims, sizeof lengths);
    for (int axis = 0; axis < to->type.rank; axis++)
        start[axis] = frit_int(b, 0);
    for (int level = 0; level < to->type.rank; level++) {
        int axis = c->order[level];
        lengths[axis] = c->offsets[axis];
        copy_box(b, c, to, from, start, lengths);
        start[axis] = frit_add(b, c->offsets[axis], frit_dim(c->temporary, axis));
        lengths[axis] = frit_sub(b, c->dims[axis], start[axis]);
        copy_box(b, c, to, from, start, lengths);
        start[axis] = c->offsets[axis];
        lengths[axis] = frit_dim(c->temporary, axis);
    }
}

/* Makes the statement use `holder` for the array and `next` for the temporary. */
static void redirect(frit_graph *g, const copy_back *c, frit_node *statement, frit_node *holder,
                     frit_node *next)
{
    FRIT_WITH_NESTED (s, statement) {
        frit_builder b = frit_builder_before(g, s);
        if (frit_is_access(s) && s->args[0] == c->array) {
            s->args[0] = holder;
        } else if (frit_is_access(s) && s->args[0] == c->temporary) {
            s->args[0] = next;
            for (int axis = 0; axis < next->type.rank; axis++)
                frit_indices(s)[axis] = frit_add(&b, frit_indices(s)[axis], c->offsets[axis]);
        } else if (s->op == FRIT_OP_RETURN ||
                   (s->op == FRIT_OP_JUMP && frit_encloses(s->target, c->loop))) {
            copy_box(&b, c, c->array, holder, NULL, c->dims);
        }
    }
}

static void swap(frit_graph *g, const copy_back *c)
{
    frit_builder b = frit_builder_before(g, c->temporary);
    frit_node *loop = c->loop, *first = frit_view_address(&b, frit_view_of(&b, c->array));
    frit_node *current =
        frit_array_like(&b, frit_add_variable(&b, loop, first, FRIT_ANY_INT), c->array);
    frit_node *next = frit_alloc(&b, c->array->type.dtype, c->array->type.rank, c->dims, c->order);
    frit_node *holder = current;

    frit_remove(c->store);
    FRIT_STATEMENTS (s, loop->body) {
        redirect(g, c, s, holder, next);
        if (s == c->nest) {
            b = frit_builder_before(g, s);
            copy_border(&b, c, next, current);
            holder = next;
        }
    }
    frit_add_arg(g, loop->body->last, frit_view_address(&b, frit_view_of(&b, next)));
    if (loop->op == FRIT_OP_FOR) {
        b = frit_builder_before(g, loop->next);
        b.origin = c->nest->origin;
        copy_box(&b, c, c->array,
                 frit_array_like(&b, loop->results.items[loop->results.count - 1], c->array), NULL,
                 c->dims);
    }
}

bool frit_swap_buffers(frit_graph *g)
{
    frit_memory memory = frit_study_memory(g);
    copy_back c;
    FRIT_WALK (s, g->body)
        if (s->op == FRIT_OP_STORE && find_copy_back(&memory, s, &c)) {
            swap(g, &c);
            return true;
        }
    return false;
}

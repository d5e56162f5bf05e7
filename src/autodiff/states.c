/* states.c: read the arrays that a loop rebinds from one buffer each.
 *
 * Input:     a loop that carries a ref to an array of fixed shape, which nothing writes once it has
 *            been handed on, as in `u = step(u)`.
 * Output:    each iteration copies the new array into a buffer from before the loop, and loads come
 *            from there. The ref is usually left dead. So the state has one shadow, where carried
 *            refs would need a twin for every step.
 */
#include "autodiff/arrays.h"
#include "autodiff/trace.h"
#include "passes/copy.h"
#include "passes/loops.h"

typedef struct {
    frit_node *carried, *result; /* The arrays that are read in the loop and after it. */
    frit_node *first, *next;
    frit_node *buffer;
} state;

typedef FRIT_VECTOR(state) states;

static frit_node *laid_out_like(frit_builder *b, frit_node *ref, const frit_node *array)
{
    return frit_array(b, ref, array->type.rank, frit_array_dims(array), frit_array_strides(array));
}

/* The one array through which the loop loads from the variable, if it has only one. */
static frit_node *only_array(frit_node *loop, const frit_node *variable)
{
    frit_node *array = NULL;
    FRIT_WITHIN (s, loop)
        for (int i = 0; i < s->nargs; i++) {
            frit_node *operand = s->args[i];
            if (operand->type.kind != FRIT_KIND_ARRAY || frit_base(operand) != variable)
                continue;
            if (operand->args[0] != variable || (array && operand != array))
                return NULL;
            array = operand;
        }
    for (int i = 1; array && i < array->nargs; i++)
        if (frit_varies(loop, array->args[i]))
            return NULL;
    return array;
}

static bool find_state(frit_trace *t, frit_node *loop, size_t k, state *s)
{
    frit_node *variable = loop->variables.items[k];
    if (variable->type.kind != FRIT_KIND_REF || !frit_has_adjoint(t, variable))
        return false;
    s->carried = only_array(loop, variable);
    if (!s->carried || frit_is_overwritten(t, s->carried, loop->body->first))
        return false;

    frit_builder b = frit_builder_before(t->graph, loop);
    s->first = laid_out_like(&b, frit_first_value(loop, k), s->carried);
    s->next = laid_out_like(&b, frit_yielded(loop, k), s->carried);
    s->result = loop->index ? laid_out_like(&b, loop->results.items[k], s->carried) : NULL;
    return s->first->op == FRIT_OP_ALLOC || frit_precedes_trace(t, s->first);
}

/* Only an alloc, or another state, shows that the array is all that its ref points to. */
static bool is_whole(states found, const frit_node *next)
{
    FRIT_FOR_EACH (s, found)
        if (s->carried == next)
            return true;
    return next->op == FRIT_OP_ALLOC;
}

static states find_states(frit_trace *t, frit_node *loop)
{
    states found = {0};
    for (size_t k = 0; loop->body->last->target == loop && k < loop->variables.count; k++) {
        state s = {0};
        if (find_state(t, loop, k, &s))
            FRIT_PUSH(t->graph->ctx, found, s);
    }
    for (size_t k = 0; k < found.count;)
        if (is_whole(found, found.items[k].next)) {
            k++;
        } else {
            found.items[k] = found.items[--found.count];
            k = 0;
        }
    return found;
}

static void hold(frit_trace *t, frit_node *loop, states found)
{
    frit_graph *g = t->graph;
    frit_builder before = frit_builder_before(g, loop);
    frit_builder last = frit_builder_before(g, loop->body->last);
    FRIT_FOR_EACH (s, found)
        s->buffer = frit_duplicate_array(&before, s->first);
    FRIT_FOR_EACH (s, found)
        FRIT_FOR_EACH (other, found)
            if (s->next == other->carried)
                s->next = frit_duplicate_array(&last, other->buffer);
    FRIT_FOR_EACH (s, found)
        frit_copy_array(&last, s->buffer, s->next);

    FRIT_FOR_EACH (load, t->statements)
        FRIT_FOR_EACH (s, found)
            if ((*load)->op == FRIT_OP_LOAD &&
                ((*load)->args[0] == s->carried || (*load)->args[0] == s->result))
                (*load)->args[0] = s->buffer;
}

bool frit_hold_states(frit_trace *t)
{
    /* A loop's arrays are found before those of a loop around it have been redirected. */
    bool changed = false;
    for (size_t k = t->statements.count; k--;) {
        frit_node *loop = t->statements.items[k];
        states found = loop->variables.count ? find_states(t, loop) : (states){0};
        if (found.count)
            hold(t, loop, found);
        changed |= found.count > 0;
    }
    if (changed)
        frit_copy_body(t->graph, &(frit_copier){0});
    return changed;
}

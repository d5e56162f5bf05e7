#include "capture/gradient.h"

#include "autodiff/autodiff.h"
#include "base/stack.h"
#include "capture/builtins.h"
#include "ir/label.h"
#include "passes/memory.h"

/* The arrays of a sequence, with null for anything else. */
static bool read_arrays(frit_eval *ev, const frit_value *sequence, frit_nodes *arrays)
{
    frit_values items = {0};
    if (!frit_items_of(ev, sequence, &items))
        return false;
    FRIT_FOR_EACH (item, items)
        FRIT_PUSH(ev->ctx, *arrays, (*item)->view ? (*item)->view->array : NULL);
    return true;
}

static const frit_value *call_track(frit_eval *ev, const frit_args *args)
{
    frit_nodes inputs = {0};
    if (!read_arrays(ev, args->values[0], &inputs))
        return NULL;
    frit_mark_inputs(ev->b, (int)inputs.count, inputs.items);
    ev->machine->differentiates = true;
    return frit_none_value(ev);
}

static const frit_value *call_differentiably(frit_eval *ev, const frit_args *args)
{
    frit_machine *m = ev->machine;
    PyObject *rules = frit_keep(ev, PyImport_ImportModule("frit._library.derivatives"));
    PyObject *lookup = rules ? frit_keep(ev, PyObject_GetAttrString(rules, "definition_of")) : NULL;
    PyObject *cache = lookup ? frit_keep(ev, PyDict_New()) : NULL;
    if (!cache || !frit_items_of(ev, args->values[1], &(frit_values){0}))
        return NULL;

    PyObject *usual_lookup = m->definition_of, *usual_cache = m->definitions;
    const frit_origin *origin = ev->b->origin;
    m->definition_of = lookup;
    m->definitions = cache;
    ev->b->origin = frit_gradient_origin(ev->graph, origin);
    const frit_value *result = frit_invoke(ev, args->values[0], &(frit_args){0});
    m->definition_of = usual_lookup;
    m->definitions = usual_cache;
    ev->b->origin = origin;
    return result;
}

/* The function works on copies of its inputs. That is only the same as working on the originals
 * if, for each that is written, nothing else reaches it meanwhile. */

/* What the statements since the inputs were marked do with memory. */
typedef struct {
    const frit_node *mark;
    frit_accesses accesses; /* Passing a ref on is a write if any ref made since is written. */
} history;

static bool reads_earlier_list(const history *h, const frit_graph *g)
{
    bool names_one = false, gets_array = false;
    FRIT_WALK (s, g->body)
        for (int i = 0; s->id > h->mark->id && i < s->nargs; i++) {
            names_one |= s->args[i]->type.kind == FRIT_KIND_LIST && s->args[i]->id < h->mark->id;
            gets_array |= s->op == FRIT_OP_GET && s->type.kind == FRIT_KIND_REF;
        }
    return names_one && gets_array;
}

/* Through such a list, the function may reach whatever had been passed on before. */
static void add_listed_memory(history *h, frit_graph *g)
{
    FRIT_WALK (s, g->body)
        for (int i = 0; s->id < h->mark->id && s->op != FRIT_OP_OUTPUT && i < s->nargs; i++)
            if (s->args[i]->type.kind == FRIT_KIND_REF)
                FRIT_PUSH(g->ctx, h->accesses, (frit_access){s->args[i], NULL, false, s});
}

static history recent_history(frit_graph *g, const frit_node *first_input)
{
    history h = {0};
    bool writes_unknown = false;
    FRIT_WALK (s, g->body) {
        for (int i = 0; h.mark && s->id > h.mark->id && i < s->nargs; i++) {
            frit_node *base = frit_base(s->args[i]);
            bool write = i < frit_written_operands(g, s);
            if (base->type.kind == FRIT_KIND_ARRAY || base->type.kind == FRIT_KIND_REF)
                FRIT_PUSH(g->ctx, h.accesses, (frit_access){s->args[i], NULL, write, s});
            writes_unknown |=
                write && base->op != FRIT_OP_ALLOC && base->anchor && base->id > h.mark->id;
        }
        if (!h.mark && s->op == FRIT_OP_CALL && s->nargs && s->args[0] == first_input)
            h.mark = s;
    }
    if (h.mark && reads_earlier_list(&h, g))
        add_listed_memory(&h, g);
    FRIT_FOR_EACH (access, h.accesses)
        access->write |= writes_unknown && access->array->type.kind == FRIT_KIND_REF;
    return h;
}

static bool may_share(const frit_graph *g, const history *h, const frit_node *x, const frit_node *y)
{
    x = frit_base(x);
    y = frit_base(y);
    if (x == y || x->op == FRIT_OP_UNDEF || (x->anchor && x->id > h->mark->id))
        return x == y;
    if (x->op == FRIT_OP_PARAM && y->op == FRIT_OP_PARAM)
        return g->params.items[x->attrs[0]].group == g->params.items[y->attrs[0]].group;
    const frit_node *newer = !y->anchor || (x->anchor && x->id > y->id) ? x : y;
    return newer->op != FRIT_OP_ALLOC;
}

static bool is_written(const history *h, const frit_node *copy)
{
    FRIT_FOR_EACH (access, h->accesses)
        if (access->write && frit_base(access->array) == copy)
            return true;
    return false;
}

static bool is_entangled(const frit_graph *g, const history *h, frit_nodes copies,
                         frit_nodes originals, size_t k)
{
    bool written = is_written(h, copies.items[k]);
    for (size_t other = 0; written && other < originals.count; other++)
        if (other != k && originals.items[other] &&
            may_share(g, h, originals.items[other], originals.items[k]))
            return true;
    FRIT_FOR_EACH (access, h->accesses) {
        bool is_copy = false;
        FRIT_FOR_EACH (copy, copies)
            is_copy |= frit_base(access->array) == *copy;
        if ((written || access->write) && !is_copy &&
            may_share(g, h, access->array, originals.items[k]))
            return true;
    }
    return false;
}

static const frit_value *call_gradient(frit_eval *ev, const frit_args *args)
{
    frit_nodes copies = {0}, originals = {0};
    const frit_value *value = frit_force(ev, args->values[0]);
    if (!value || !read_arrays(ev, args->values[1], &copies) ||
        !read_arrays(ev, args->values[2], &originals))
        return NULL;
    history h = recent_history(ev->graph, copies.items[0]);
    for (size_t k = 0; k < copies.count; k++)
        if (originals.items[k] && is_entangled(ev->graph, &h, copies, originals, k))
            return frit_break(ev, FRIT_BREAK_GRADIENT,
                              "it writes to an array that may overlap a differentiated argument");

    int count = (int)copies.count;
    frit_node **gradients = FRIT_NEW(ev->ctx, frit_node *, copies.count);
    const frit_value **pairs = FRIT_NEW(ev->ctx, const frit_value *, copies.count);
    frit_mark_gradient(ev->b, value->node, count, copies.items, gradients);
    for (int k = 0; k < count; k++) {
        const frit_value *gradient = frit_array_value(ev, frit_view_of(ev->b, gradients[k]), 0);
        const frit_value *written = frit_bool_value(ev, is_written(&h, copies.items[k]));
        pairs[k] = frit_tuple_value(ev, FRIT_ITEMS(gradient, written));
    }
    return frit_tuple_value(ev, count, pairs);
}

static const frit_value *call_is_same(frit_eval *ev, const frit_args *args)
{
    const frit_value *x = args->values[0], *y = args->values[1];
    bool scalars = x->kind == FRIT_VALUE_SCALAR && y->kind == FRIT_VALUE_SCALAR;
    return frit_bool_value(ev, x == y || (scalars && x->node == y->node) ||
                                   (frit_is_constant(x, Py_None) && frit_is_constant(y, Py_None)));
}

static const frit_value *call_set_slopes(frit_eval *ev, const frit_args *args)
{
    frit_nodes operands = {0}, slopes = {0};
    const frit_value *result = frit_force(ev, args->values[0]);
    if (!result || !read_arrays(ev, args->values[1], &operands) ||
        !read_arrays(ev, args->values[2], &slopes))
        return NULL;
    frit_mark_slopes(ev->b, result->view->array, (int)operands.count, operands.items, slopes.items);
    return frit_none_value(ev);
}

const frit_builtin frit_gradient_builtins[] = {
    {"prim.track", call_track, 1, 1},           {"prim.differentiably", call_differentiably, 2, 2},
    {"prim.gradient", call_gradient, 3, 3},     {"prim.is_same", call_is_same, 2, 2},
    {"prim.set_slopes", call_set_slopes, 3, 3}, {0},
};

typedef struct {
    frit_graph *graph;
    frit_obstacle obstacle;
} expansion;

static bool expand(void *data)
{
    expansion *e = data;
    return frit_expand_gradients(e->graph, &e->obstacle);
}

/* No frame is running now, so the break gets one that only says where the obstacle is. */
static void blame(frit_eval *ev, frit_obstacle obstacle)
{
    const frit_position *at = frit_user_position(obstacle.origin);
    PyObject *code =
        at && ev->fullgraph
            ? frit_keep(ev, (PyObject *)PyCode_NewEmpty(at->file, at->function, at->line))
            : NULL;
    frit_break(ev, FRIT_BREAK_GRADIENT, obstacle.reason);
    if (code) {
        ev->machine->why.frame_count = 1;
        ev->machine->why.frames =
            FRIT_COPY(ev->ctx, frit_break_frame, (&(frit_break_frame){code, 0, at->line}), 1);
    }
}

void frit_finish_gradients(frit_eval *ev)
{
    expansion e = {ev->graph};
    if (!ev->machine->differentiates || frit_unwinding(ev) ||
        frit_protect_on_large_stack(ev->ctx, expand, &e))
        return;
    if (e.obstacle.reason && !PyErr_Occurred()) {
        blame(ev, e.obstacle);
        return;
    }
    if (!PyErr_Occurred())
        PyErr_NoMemory();
    ev->machine->stop = FRIT_STOP_ERROR;
}

#include "boundary/guard.h"
#include "capture/builtins.h"
#include "capture/call.h"
#include "capture/flow.h"
#include "capture/gradient.h"
#include "capture/outside.h"
#include "capture/stores.h"

enum { MAX_RESTARTS = 256 };

static const frit_value *evaluate_call(frit_eval *ev, void *unused)
{
    (void)unused;
    frit_boundary *bd = ev->boundary;
    PyObject *keywords = frit_keyword_names(bd);
    int count = (int)(frit_positional_count(bd) + PyTuple_GET_SIZE(keywords));
    const frit_value **values = FRIT_NEW(ev->ctx, const frit_value *, count);
    for (int k = 0; k < count; k++)
        values[k] = frit_outside_value(ev, frit_route_at(bd, FRIT_ROUTE_ARGUMENT, NULL, k));

    const frit_route *route = frit_route_to(bd, FRIT_ROUTE_CALLABLE, NULL, NULL);
    frit_args args = {count, values, PyTuple_GET_SIZE(keywords) ? keywords : NULL};
    ev->machine->tail_call = PyFunction_Check(frit_route_value(bd, route));
    const frit_value *result = frit_invoke(ev, frit_outside_value(ev, route), &args);
    if (result)
        frit_exit_with(ev, result);
    return NULL;
}

/* Loops may have been unrolled in a vain attempt to avoid a break. */
static void roll_again(frit_site *site)
{
    if (!site)
        return;
    site->unroll = false;
    roll_again(site->children);
    roll_again(site->siblings[0]);
    roll_again(site->siblings[1]);
}

/* Sets a flag under which capture may not break. False if there is none left to try. */
static bool apply_remedy(frit_eval *ev)
{
    frit_machine *m = ev->machine;
    if (m->stop != FRIT_STOP_BREAK || m->steps >= FRIT_MAX_STEPS / 2)
        return false;
    if (m->remedy) {
        roll_again(&m->root);
        return *m->remedy = true;
    }
    /* The path that broke may be one that sizes and int arguments like these never take. */
    if (m->met_symbolic_branch && !m->specialise_branches &&
        !ev->settings->break_graph_on_get_symbolic_value)
        return m->specialise_branches = true;
    /* It may be the array of an empty list that broke. Where there can be a break, that is safer
     * than bailing out, which fails after a write. */
    if (ev->fullgraph && ev->forked_on_empty_list && !ev->bails_on_empty_list)
        return ev->bails_on_empty_list = true;
    return false;
}

static void evaluate(frit_eval *ev)
{
    frit_machine *m = ev->machine;
    frit_checkpoint start = frit_checkpoint_here(ev);
    for (int restarts = 0; restarts < MAX_RESTARTS; restarts++) {
        frit_for_alternatives(ev, evaluate_call, NULL);
        bool again = m->stop == FRIT_STOP_RESTART || (m->has_learnt && m->stop != FRIT_STOP_ERROR);
        if (!again && !apply_remedy(ev))
            return;
        m->has_learnt = false;
        m->recursive_calls = 0;
        frit_roll_back(ev, &start);
    }
    frit_break_limit(ev, "the number of attempts at capture", MAX_RESTARTS);
}

static bool set_up(frit_eval *ev)
{
    frit_machine *m = ev->machine;
    PyObject *language = frit_keep(ev, PyImport_ImportModule("frit._library.language"));
    m->language = language ? PyModule_GetDict(language) : NULL;
    PyObject *registry = language ? frit_keep(ev, PyImport_ImportModule("frit._registry")) : NULL;
    return registry && frit_load_builtins(ev) &&
           (m->definition_of = frit_keep(ev, PyObject_GetAttrString(registry, "definition_of"))) &&
           (m->definitions = frit_keep(ev, PyDict_New())) &&
           (m->decoded = frit_keep(ev, PyDict_New())) &&
           (m->settled = frit_keep(ev, PyDict_New())) && (m->outside = frit_keep(ev, PyDict_New()));
}

frit_capture_status frit_capture(const frit_capture_request *request, frit_graph_break *why)
{
    frit_graph *g = request->graph;
    frit_position *nowhere = FRIT_NEW(g->ctx, frit_position, 1);
    *nowhere = (frit_position){.file = "<call>", .function = g->name, .line = 1};
    frit_builder builder = frit_builder_at_end(g, frit_origin_new(g, g->name, nowhere));
    frit_machine machine = {.kept = request->kept, .heap = frit_heap_new(g->ctx), .copies = 1};
    frit_eval ev = {
        .ctx = g->ctx,
        .graph = g,
        .b = &builder,
        .boundary = request->boundary,
        .settings = request->settings,
        .fullgraph = request->fullgraph,
        .machine = &machine,
    };
    if (set_up(&ev))
        evaluate(&ev);
    frit_finish_gradients(&ev);

    if (machine.fatal)
        PyErr_SetObject((PyObject *)Py_TYPE(machine.fatal), machine.fatal);
    if (machine.stop == FRIT_STOP_ERROR || PyErr_Occurred())
        return FRIT_CAPTURE_FAILED;
    if (machine.stop == FRIT_STOP_BREAK) {
        if (machine.growing_list)
            frit_allow_longer(ev.boundary, machine.growing_list);
        *why = machine.why;
        return FRIT_CAPTURE_BROKE;
    }
    frit_guard_separation(&ev);
    frit_register_stores(&ev);
    return FRIT_CAPTURED;
}

#include "boundary/named_results.h"

#include "boundary/template.h"
#include "ir/label.h"
#include "ir/names.h"

#include <string.h>

enum { MAX_DEPTH = 32, MAX_PARTS = 4096 };

typedef struct {
    frit_boundary *bd;
    frit_python_call *call;
    frit_refusal *refusal;
    frit_ctx *ctx;
    frit_node **values; /* By former output. */
    frit_builder b;
    int depth, parts;
} namer;

static bool refuse(namer *n, const char *reason, const char *hint)
{
    *n->refusal = (frit_refusal){reason, hint, n->b.origin};
    return false;
}

static frit_node *node_of(namer *n, frit_datum datum, frit_dtype dtype)
{
    if (datum.kind == FRIT_DATUM_CONSTANT)
        return frit_const(&n->b, dtype, datum.constant);
    if (datum.kind == FRIT_DATUM_PARAM)
        return n->b.graph->params.items[datum.index].node;
    return n->values[datum.index];
}

static frit_node *array_of(namer *n, const frit_result *array)
{
    frit_node *dims[FRIT_MAX_RANK];
    frit_node *strides[FRIT_MAX_RANK];
    for (int axis = 0; axis < array->rank; axis++) {
        dims[axis] = node_of(n, array->dims[axis], FRIT_I64);
        strides[axis] = node_of(n, array->strides[axis], FRIT_I64);
    }
    return frit_array(&n->b, node_of(n, array->datum, array->dtype), array->rank, dims, strides);
}

/* What a template builds, if that is known now. */
static PyObject *object_of(const namer *n, const frit_result *result)
{
    if (result->kind == FRIT_TEMPLATE_ROUTE)
        return frit_follow(n->call, result->route);
    return result->kind == FRIT_TEMPLATE_CONSTANT ? result->object : NULL;
}

static const char *text_of(const namer *n, const frit_result *result)
{
    PyObject *object = object_of(n, result);
    const char *text = object && PyUnicode_Check(object) ? PyUnicode_AsUTF8(object) : NULL;
    PyErr_Clear();
    return text;
}

/* Null for what the graph has not read, which the caller has already. */
static frit_node *input_of(namer *n, const frit_route *route)
{
    const frit_route_notes *notes = frit_notes_on(n->bd, route);
    return notes->array ? notes->array->view->array : notes->scalar;
}

static bool hand_over(namer *n, const char *name, frit_node *value)
{
    return !value || frit_output_named(&n->b, name, value) ||
           refuse(n, frit_format(n->ctx, "%s differs in dtype or rank between returns", name),
                  "Make every return give the same types.");
}

static bool name_result(namer *n, const char *name, const frit_result *result);

static bool name_items(namer *n, const char *name, const frit_result *container)
{
    frit_container kind = container->container;
    size_t first = kind == FRIT_CONTAINER_NAMED_TUPLE || kind == FRIT_CONTAINER_INSTANCE;
    size_t width = kind == FRIT_CONTAINER_DICT || kind == FRIT_CONTAINER_INSTANCE ? 2 : 1;
    for (size_t k = first; k < container->parts.count; k += width) {
        const char *key = width == 2 ? text_of(n, container->parts.items[k]) : NULL;
        const char *item = key ? frit_format(n->ctx, "%s.%s", name, key)
                               : frit_format(n->ctx, "%s[%zu]", name, (k - first) / width);
        if (!name_result(n, item, container->parts.items[k + width - 1]))
            return false;
    }
    return true;
}

static bool name_options(namer *n, const char *name, const frit_result *choice)
{
    frit_builder *b = &n->b;
    frit_node *tag = node_of(n, choice->datum, FRIT_I64);
    bool ok = hand_over(n, frit_format(n->ctx, "%s.option", name), tag);
    for (size_t k = 0; ok && k < choice->parts.count; k++) {
        if (!choice->parts.items[k])
            continue;
        frit_node *chosen = frit_binary(b, FRIT_OP_EQ, tag, frit_int(b, (int64_t)k));
        frit_node *branch = frit_begin_if(b, chosen);
        ok = name_result(n, frit_format(n->ctx, "%s.option%zu", name, k), choice->parts.items[k]);
        frit_end_without_else(b, branch);
    }
    return ok;
}

static bool name_by_kind(namer *n, const char *name, const frit_result *result)
{
    switch (result->kind) {
    case FRIT_TEMPLATE_CONSTANT:
        return hand_over(n, name, frit_constant_of(n->bd, &n->b, result->object));
    case FRIT_TEMPLATE_ROUTE:
        return hand_over(n, name, input_of(n, result->route));
    case FRIT_TEMPLATE_SCALAR:
        return hand_over(n, name, node_of(n, result->datum, result->dtype));
    case FRIT_TEMPLATE_ARRAY:
        return hand_over(n, name, array_of(n, result));
    case FRIT_TEMPLATE_CONTAINER:
        return name_items(n, name, result);
    case FRIT_TEMPLATE_CHOICE:
        return name_options(n, name, result);
    case FRIT_TEMPLATE_RECORDS:
        return refuse(n, frit_format(n->ctx, "%s is a list that grows in a loop", name),
                      "Return np.array() of it.");
    default:
        return refuse(n, frit_format(n->ctx, "%s is built by a call to Python", name),
                      "Return arrays and numbers, in tuples, lists or dicts.");
    }
}

static bool name_result(namer *n, const char *name, const frit_result *result)
{
    if (++n->parts > MAX_PARTS || n->depth == MAX_DEPTH)
        return refuse(n, "the result has too many parts, or holds itself",
                      "Return arrays instead.");
    n->depth++;
    bool ok = name_by_kind(n, name, result);
    n->depth--;
    return ok;
}

/* "ValueError: text", as far as that is known before the run. */
static const char *describe_exception(const namer *n, const frit_result *exception)
{
    bool called = exception->kind == FRIT_TEMPLATE_CALL;
    PyObject *raised = object_of(n, called ? exception->parts.items[0] : exception);
    const char *text =
        called && exception->parts.count > 1 ? text_of(n, exception->parts.items[1]) : NULL;
    const char *type = "an exception";
    if (raised)
        type = (PyType_Check(raised) ? (PyTypeObject *)raised : Py_TYPE(raised))->tp_name;
    if (!text || strstr(text, "{}"))
        return type;
    return frit_format(n->ctx, "%s: %s", type, text);
}

static bool refuse_to_only_raise(namer *n, const frit_node *end)
{
    const char *raised = describe_exception(n, n->bd->exits.items[end->attrs[0]].value);
    n->b.origin = end->origin;
    return refuse(n, frit_format(n->ctx, "a call like the sample can only raise %s", raised),
                  "Give arguments for which the function returns.");
}

static bool name_exit(namer *n, frit_node *end, bool is_one_of_several)
{
    const frit_exit *exit = &n->bd->exits.items[end->attrs[0]];
    frit_builder *b = &n->b;
    *b = frit_builder_before(b->graph, end);
    if (exit->raises) {
        frit_check(b, frit_truth(b, false), FRIT_FAILURE_RAISED, describe_exception(n, exit->value),
                   0, NULL);
        return true;
    }
    const frit_position *position = frit_user_position(end->origin);
    if (is_one_of_several)
        hand_over(n, "return_line", frit_int(b, position ? position->line : 0));
    return name_result(n, "result", exit->value);
}

static bool needs_no_python(namer *n, const frit_node *s)
{
    n->b.origin = s->origin;
    if (s->op == FRIT_OP_CALL)
        return refuse(n,
                      frit_format(n->ctx, "%s runs in Python or NumPy, which exported code lacks",
                                  n->b.graph->callees.items[s->attrs[0]].name),
                      "Do this step outside the exported function.");
    FRIT_FOR_EACH (store, n->bd->replays) {
        bool marks = s->op == FRIT_OP_OUTPUT && store->reached.kind == FRIT_DATUM_OUTPUT &&
                     store->reached.index == s->attrs[0];
        if (marks || s->op == FRIT_OP_RETURN)
            return refuse(n, "the function stores into a Python object of its caller's",
                          "Return the value, or write it into an array.");
    }
    return true;
}

bool frit_name_results(frit_boundary *bd, frit_python_call *call, frit_refusal *refusal)
{
    frit_graph *g = bd->graph;
    namer n = {bd, call, refusal, g->ctx, FRIT_NEW(g->ctx, frit_node *, g->outputs.count), {g}};
    frit_nodes outputs = {0};
    frit_nodes ends = {0};
    int returning = 0;
    FRIT_WALK (s, g->body) {
        if (!needs_no_python(&n, s))
            return false;
        if (s->op == FRIT_OP_OUTPUT)
            FRIT_PUSH(g->ctx, outputs, s);
        if (s->op == FRIT_OP_RETURN) {
            FRIT_PUSH(g->ctx, ends, s);
            returning += !bd->exits.items[s->attrs[0]].raises;
        }
    }

    /* Without stores to replay, each output is written once, on the way to its own return. */
    FRIT_FOR_EACH (output, outputs) {
        n.values[(*output)->attrs[0]] = (*output)->args[0];
        frit_remove(*output);
    }
    g->outputs.count = 0;
    if (ends.count && !returning)
        return refuse_to_only_raise(&n, ends.items[0]);
    FRIT_FOR_EACH (end, ends)
        if (!name_exit(&n, *end, returning > 1))
            return false;
    return true;
}

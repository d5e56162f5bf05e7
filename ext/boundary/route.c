#include "boundary/plain.h"
#include "boundary/state.h"

/* An object that is not a plain value is known by its address, so that no user code hashes it. */
static PyObject *interning_key(frit_route_kind kind, const frit_route *from, PyObject *key)
{
    Py_ssize_t start = from ? (Py_ssize_t)from->number : -1;
    bool by_value =
        key && kind != FRIT_ROUTE_FIXED && (PyUnicode_CheckExact(key) || PyLong_CheckExact(key));
    if (by_value)
        return Py_BuildValue("inO", kind, start, key);
    if (key && kind == FRIT_ROUTE_ITEM && frit_is_plain_value(key))
        return Py_BuildValue("in(N)", kind, start, PyObject_Repr(key));
    return Py_BuildValue("in(N)", kind, start, PyLong_FromVoidPtr(key));
}

static Py_ssize_t position_of(PyObject *key)
{
    int overflow;
    return key && PyLong_Check(key) ? PyLong_AsLongAndOverflow(key, &overflow) : -1;
}

static bool make_room(frit_routes *routes)
{
    if (routes->count < routes->capacity)
        return true;
    size_t capacity = 2 * routes->capacity + 8;
    frit_route **items = PyMem_Realloc(routes->items, capacity * sizeof(frit_route *));
    if (items) {
        routes->items = items;
        routes->capacity = capacity;
    }
    return items;
}

static frit_route *add_route(frit_routes *routes, frit_route_kind kind, const frit_route *from,
                             PyObject *key)
{
    frit_route *route = make_room(routes) ? PyMem_Malloc(sizeof *route) : NULL;
    if (!route)
        return NULL;
    *route = (frit_route){.kind = kind,
                          .from_argument = from ? from->from_argument : kind == FRIT_ROUTE_ARGUMENT,
                          .number = routes->count,
                          .from = from,
                          .key = Py_XNewRef(key),
                          .position = position_of(key)};
    return routes->items[routes->count++] = route;
}

static const frit_route *intern(frit_routes *routes, PyObject *identity, frit_route_kind kind,
                                const frit_route *from, PyObject *key)
{
    if (!routes->numbers && !(routes->numbers = PyDict_New()))
        return NULL;
    PyObject *number = PyDict_GetItemWithError(routes->numbers, identity);
    if (number)
        return routes->items[PyLong_AsSize_t(number)];

    const frit_route *route = add_route(routes, kind, from, key);
    number = route ? PyLong_FromSize_t(route->number) : NULL;
    bool added = number && PyDict_SetItem(routes->numbers, identity, number) == 0;
    Py_XDECREF(number);
    return added ? route : NULL;
}

/* Takes `key`, which is null if making it failed. */
static const frit_route *route_by(frit_boundary *bd, frit_route_kind kind, const frit_route *from,
                                  PyObject *key)
{
    return frit_route_to(bd, kind, from, frit_boundary_keep(bd, key));
}

const frit_route *frit_route_to(frit_boundary *bd, frit_route_kind kind, const frit_route *from,
                                PyObject *key)
{
    if (kind == FRIT_ROUTE_FIXED && PyType_Check(key)) {
        kind = FRIT_ROUTE_CLASS;
        key = frit_boundary_keep(bd, PyWeakref_NewRef(key, NULL));
    }
    PyObject *identity = interning_key(kind, from, key);
    const frit_route *route = identity ? intern(bd->routes, identity, kind, from, key) : NULL;
    Py_XDECREF(identity);
    frit_insist(bd, route);

    frit_python_call *call = bd->call;
    if (call->capacity < bd->routes->count) {
        size_t capacity = 2 * bd->routes->count;
        PyObject **reached = FRIT_NEW(bd->graph->ctx, PyObject *, capacity);
        if (call->capacity)
            memcpy(reached, call->reached, call->capacity * sizeof(PyObject *));
        call->reached = reached;
        call->capacity = capacity;
    }
    return route;
}

const frit_route *frit_route_named(frit_boundary *bd, frit_route_kind kind, const frit_route *from,
                                   const char *name)
{
    return route_by(bd, kind, from, PyUnicode_InternFromString(name));
}

const frit_route *frit_route_at(frit_boundary *bd, frit_route_kind kind, const frit_route *from,
                                Py_ssize_t position)
{
    return route_by(bd, kind, from, PyLong_FromSsize_t(position));
}

PyObject *frit_route_value(frit_boundary *bd, const frit_route *route)
{
    return frit_follow(bd->call, route);
}

Py_ssize_t frit_positional_count(const frit_boundary *bd)
{
    return bd->call->positional;
}

PyObject *frit_keyword_names(const frit_boundary *bd)
{
    static PyObject *none; /* Python has the empty tuple ready, so making it cannot fail. */
    if (!none)
        none = PyTuple_New(0);
    return bd->call->keywords ? bd->call->keywords : none;
}

frit_route_notes *frit_notes_on(frit_boundary *bd, const frit_route *route)
{
    while (bd->notes.count <= route->number)
        FRIT_PUSH(bd->graph->ctx, bd->notes, (frit_route_notes){0});
    return &bd->notes.items[route->number];
}

/* Borrowed, or null. */
static PyObject *name_at(PyObject *names, Py_ssize_t position)
{
    return position < PyTuple_GET_SIZE(names) ? PyTuple_GET_ITEM(names, position) : NULL;
}

static PyCodeObject *code_of(PyObject *function)
{
    return function && PyFunction_Check(function) ? (PyCodeObject *)PyFunction_GET_CODE(function)
                                                  : NULL;
}

static PyObject *argument_name(frit_boundary *bd, Py_ssize_t position)
{
    const frit_python_call *call = bd->call;
    if (position >= call->positional)
        return name_at(call->keywords, position - call->positional);
    PyCodeObject *code = code_of(call->callable);
    if (code && position < code->co_argcount)
        return name_at(frit_boundary_keep(bd, PyCode_GetVarnames(code)), position);

    /* A gradient is a partial that has the names of the differentiated function's arguments. */
    if (strcmp(Py_TYPE(call->callable)->tp_name, "functools.partial") != 0)
        return NULL;
    PyObject *names = PyObject_GetAttrString(call->callable, "_argument_names");
    PyErr_Clear();
    return names && PyTuple_Check(frit_boundary_keep(bd, names)) ? name_at(names, position) : NULL;
}

static PyObject *cell_name(frit_boundary *bd, const frit_route *cell)
{
    PyCodeObject *code = code_of(frit_route_value(bd, cell->from));
    return code ? name_at(frit_boundary_keep(bd, PyCode_GetFreevars(code)), cell->position) : NULL;
}

const char *frit_route_name(frit_boundary *bd, const frit_route *route)
{
    frit_ctx *ctx = bd->graph->ctx;
    PyObject *name = route->key;
    if (route->kind == FRIT_ROUTE_ARGUMENT)
        name = argument_name(bd, route->position);
    else if (route->kind == FRIT_ROUTE_CELL)
        name = cell_name(bd, route);

    const char *text = name && PyUnicode_Check(name) ? PyUnicode_AsUTF8(name) : NULL;
    PyErr_Clear();
    if (text && (route->kind == FRIT_ROUTE_ARGUMENT || route->kind == FRIT_ROUTE_GLOBAL ||
                 route->kind == FRIT_ROUTE_CELL))
        return frit_format(ctx, "%s", text);

    const char *outer = route->from                          ? frit_route_name(bd, route->from)
                        : route->kind == FRIT_ROUTE_ARGUMENT ? "args"
                                                             : bd->graph->name;
    if (text)
        return frit_format(ctx, route->kind == FRIT_ROUTE_ITEM ? "%s['%s']" : "%s.%s", outer, text);
    return route->position < 0 ? outer : frit_format(ctx, "%s[%zd]", outer, route->position);
}

PyObject *frit_route_as_tuple(const frit_route *route)
{
    static const char *const names[] = {
#define X(id, name) name,
        FRIT_ROUTE_KINDS(X)
#undef X
    };
    if (!route)
        Py_RETURN_NONE;
    return Py_BuildValue("sNO", names[route->kind], frit_route_as_tuple(route->from),
                         route->key ? route->key : Py_None);
}

int frit_routes_traverse(const frit_routes *routes, visitproc visit, void *arg)
{
    for (size_t k = 0; k < routes->count; k++)
        Py_VISIT(routes->items[k]->key);
    return 0;
}

void frit_routes_clear(frit_routes *routes)
{
    frit_routes old = *routes;
    *routes = (frit_routes){0};
    for (size_t k = 0; k < old.count; k++) {
        Py_XDECREF(old.items[k]->key);
        PyMem_Free(old.items[k]->history);
        PyMem_Free(old.items[k]);
    }
    PyMem_Free(old.items);
    Py_XDECREF(old.numbers);
}

/* function.c: bind arguments to a Python function's parameters, and inline it. */
#include "boundary/guard.h"
#include "capture/call.h"
#include "capture/dict.h"
#include "capture/frame.h"
#include "capture/iterator.h"
#include "capture/outside.h"
#include "capture/stores.h"

enum { GENERATOR_STATE, GENERATOR_FUNCTION, GENERATOR_LOCALS };

typedef struct {
    frit_eval *ev;
    const frit_value *function;
    PyCodeObject *python_code;
    const frit_code *code;
    const frit_value **locals; /* Null where nothing is bound yet. */
    const char *mismatch;
} binding;

const frit_value *frit_defining_function(const frit_value *function)
{
    return function->kind == FRIT_VALUE_FUNCTION ? function->items[FRIT_FUNCTION_MAKER] : function;
}

static PyCodeObject *code_of(frit_eval *ev, const frit_value *function)
{
    if (function->kind == FRIT_VALUE_FUNCTION)
        return (PyCodeObject *)function->constant;
    if (function->kind == FRIT_VALUE_CONSTANT)
        return (PyCodeObject *)PyFunction_GetCode(function->constant);
    const frit_route *route = frit_route_to(ev->boundary, FRIT_ROUTE_CODE, function->route, NULL);
    frit_guard_identity(ev->boundary, route);
    return (PyCodeObject *)frit_keep(ev, Py_NewRef(frit_route_value(ev->boundary, route)));
}

static const frit_value *defaults_of(binding *call, int item, const char *name)
{
    const frit_value *function = call->function;
    if (function->kind == FRIT_VALUE_FUNCTION)
        return frit_force(call->ev, function->items[item]);
    if (function->kind == FRIT_VALUE_CONSTANT)
        return frit_new_constant(call->ev, PyObject_GetAttrString(function->constant, name));
    return frit_force(call->ev, frit_builtin_member(call->ev, function, name));
}

static const frit_value *cell_of(frit_eval *ev, const frit_value *function, int k)
{
    if (function->kind == FRIT_VALUE_FUNCTION)
        return function->items[FRIT_FUNCTION_CELLS]->items[k];
    if (function->kind == FRIT_VALUE_OBJECT)
        return frit_outside_value(ev,
                                  frit_route_at(ev->boundary, FRIT_ROUTE_CELL, function->route, k));
    PyObject *cell = PyTuple_GET_ITEM(PyFunction_GetClosure(function->constant), k);
    const frit_value *contents =
        PyCell_GET(cell) ? frit_constant_value(ev, PyCell_GET(cell)) : &frit_unbound;
    return contents ? frit_cell_value(ev, contents) : NULL;
}

static bool mismatch(binding *call, const char *format, PyObject *name)
{
    const char *text = name ? frit_format(call->ev->ctx, " '%s'", frit_text(call->ev, name)) : "";
    call->mismatch = frit_format(call->ev->ctx, "%s%s", format, text);
    return false;
}

static bool bind_keyword(binding *call, PyObject *name, const frit_value *value,
                         const frit_value *extra)
{
    const PyCodeObject *code = call->python_code;
    for (int k = code->co_posonlyargcount; k < code->co_argcount + code->co_kwonlyargcount; k++) {
        if (PyUnicode_Compare(name, PyTuple_GET_ITEM(call->code->names, k)) != 0)
            continue;
        if (call->locals[k])
            return mismatch(call, "got multiple values for argument", name);
        call->locals[k] = value;
        return true;
    }
    return extra ? frit_dict_set(call->ev, extra->object, name, value)
                 : mismatch(call, "got an unexpected keyword argument", name);
}

static bool bind_given(binding *call, const frit_args *args)
{
    const PyCodeObject *code = call->python_code;
    int positional = frit_positional(args), named = FRIT_MIN(positional, code->co_argcount);
    int slot = code->co_argcount + code->co_kwonlyargcount;
    for (int k = 0; k < named; k++)
        call->locals[k] = args->values[k];
    if (code->co_flags & CO_VARARGS)
        call->locals[slot++] = frit_tuple_value(call->ev, positional - named, args->values + named);
    else if (positional > named)
        return mismatch(call, "got too many positional arguments", NULL);

    const frit_value *extra = NULL;
    if (code->co_flags & CO_VARKEYWORDS)
        extra = call->locals[slot] = frit_dict_value(call->ev, &PyDict_Type);
    for (int k = positional; k < args->count; k++)
        if (!bind_keyword(call, PyTuple_GET_ITEM(args->keywords, k - positional), args->values[k],
                          extra))
            return false;
    return true;
}

static bool bind_defaults(binding *call)
{
    const PyCodeObject *code = call->python_code;
    const frit_value *tuple = NULL, *dict = NULL;
    for (int k = 0; k < code->co_argcount + code->co_kwonlyargcount; k++) {
        if (call->locals[k])
            continue;
        PyObject *name = PyTuple_GET_ITEM(call->code->names, k);
        const frit_value *value = &frit_unbound;
        if (k < code->co_argcount) {
            if (!tuple &&
                !(tuple = defaults_of(call, FRIT_FUNCTION_DEFAULT_VALUES, "__defaults__")))
                return false;
            int at = k - (code->co_argcount - tuple->count);
            value = at >= 0 ? tuple->items[at] : value;
        } else {
            if (!dict &&
                !(dict = defaults_of(call, FRIT_FUNCTION_KEYWORD_VALUES, "__kwdefaults__")))
                return false;
            if (frit_is_dict(dict) && !(value = frit_dict_get(call->ev, dict->object, name)))
                return false;
        }
        if (value == &frit_unbound)
            return mismatch(call, "is missing the required argument", name);
        call->locals[k] = value;
    }
    return true;
}

static bool bind(binding *call, const frit_args *args)
{
    const frit_code *code = call->code;
    call->locals = FRIT_NEW(call->ev->ctx, const frit_value *, code->slot_count);
    if (!bind_given(call, args) || !bind_defaults(call))
        return false;
    for (int k = 0; k < call->python_code->co_nfreevars; k++)
        if (!(call->locals[code->first_free + k] = cell_of(call->ev, call->function, k)))
            return false;
    for (int k = 0; k < code->slot_count; k++)
        call->locals[k] = call->locals[k] ? call->locals[k] : &frit_unbound;
    return true;
}

static void *refuse(const binding *call, const char *replaced)
{
    frit_eval *ev = call->ev;
    const char *name = frit_text(ev, call->python_code->co_qualname);
    if (!replaced && (ev->machine->frame || ev->fullgraph))
        return frit_raise(ev, PyExc_TypeError, "%s() %s", name, call->mismatch);
    return frit_break(ev, FRIT_BREAK_ARGUMENTS, replaced ? replaced : name,
                      frit_format(ev->ctx, "it %s", call->mismatch));
}

const frit_value *frit_inline(frit_eval *ev, const frit_value *function, const frit_args *args,
                              const char *replaced)
{
    binding call = {.ev = ev, .function = function, .python_code = code_of(ev, function)};
    if (!call.python_code)
        return NULL;
    int flags = call.python_code->co_flags;
    if (flags & (CO_COROUTINE | CO_ASYNC_GENERATOR | CO_ITERABLE_COROUTINE))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "a coroutine");
    if (!(call.code = frit_code_of(ev, call.python_code)))
        return NULL;
    if (!bind(&call, args))
        return call.mismatch ? refuse(&call, replaced) : NULL;
    if (!(flags & CO_GENERATOR))
        return frit_run_frame(ev, function, call.python_code, call.locals, NULL);

    ev->machine->tail_call = false;
    const frit_value *state = frit_cell_value(ev, frit_bool_value(ev, false));
    const frit_value *locals = frit_tuple_value(ev, call.code->slot_count, call.locals);
    return frit_iterator_value(ev, FRIT_ITERATOR_GENERATOR, FRIT_ITEMS(state, function, locals));
}

const frit_value *frit_generator_function(const frit_value *generator)
{
    return generator->items[GENERATOR_FUNCTION];
}

const frit_value *frit_run_generator(frit_eval *ev, const frit_value *generator,
                                     const frit_consumer *consumer)
{
    const frit_value *const *items = generator->items;
    if (items[GENERATOR_STATE]->kind != FRIT_VALUE_OBJECT ||
        items[GENERATOR_FUNCTION]->kind == FRIT_VALUE_UNION)
        return frit_break(ev, FRIT_BREAK_GENERATOR, "chosen at run time");
    frit_member *state = &items[GENERATOR_STATE]->object->contents;
    if (!frit_is_constant(state->value, Py_False))
        return frit_break(ev, FRIT_BREAK_GENERATOR, "used a second time");
    if (!frit_may_change(ev, state->owner))
        return NULL;
    frit_heap_write(&ev->machine->heap, state, frit_bool_value(ev, true));

    const frit_value *function = items[GENERATOR_FUNCTION];
    PyCodeObject *code = code_of(ev, function);
    return code ? frit_run_frame(ev, function, code, items[GENERATOR_LOCALS]->items, consumer)
                : NULL;
}

#include "capture/call.h"

#include "capture/attribute.h"
#include "capture/builtins.h"
#include "capture/dict.h"
#include "capture/iterator.h"
#include "capture/list.h"
#include "capture/outside.h"
#include "capture/wide_ints.h"
#include "numeric/numeric.h"

/* Whose a callable is */

static bool is_within(const char *module, const char *package)
{
    size_t length = strlen(package);
    return !strncmp(module, package, length) && (!module[length] || module[length] == '.');
}

static const char *utf8_or_empty(PyObject *name)
{
    const char *text = name && PyUnicode_Check(name) ? PyUnicode_AsUTF8(name) : NULL;
    PyErr_Clear();
    return text ? text : "";
}

/* Unlike `__module__`, this is not copied by `functools.wraps`. */
static const char *module_of_function(PyObject *function)
{
    return utf8_or_empty(PyDict_GetItemString(PyFunction_GetGlobals(function), "__name__"));
}

static bool is_frits(PyObject *function)
{
    const char *module = PyFunction_Check(function) ? module_of_function(function) : "";
    return is_within(module, "frit._library") || is_within(module, "frit._primitives");
}

static bool is_dispatcher(PyObject *callable)
{
    return !strcmp(Py_TYPE(callable)->tp_name, "numpy._ArrayFunctionDispatcher");
}

static const char *module_of_builtin(PyObject *function)
{
    PyObject *self = PyCFunction_Check(function) ? PyCFunction_GET_SELF(function) : NULL;
    const char *name = self && PyModule_Check(self) ? PyModule_GetName(self) : NULL;
    PyErr_Clear();
    return name ? name : "";
}

static bool is_numpys(PyObject *callable)
{
    if (PyFunction_Check(callable)) {
        const char *module = module_of_function(callable);
        return is_within(module, "numpy") && !strstr(module, ".tests.");
    }
    if (PyType_Check(callable))
        return is_within(((PyTypeObject *)callable)->tp_name, "numpy");
    return is_within(module_of_builtin(callable), "numpy") || is_dispatcher(callable) ||
           Py_IS_TYPE(callable, &PyUFunc_Type);
}

static PyObject *definition_of(frit_eval *ev, PyObject *callable)
{
    frit_machine *m = ev->machine;
    PyObject *definition = frit_recall(m->definitions, callable);
    if (!definition && PyCallable_Check(callable) && frit_keep(ev, Py_NewRef(callable)) &&
        (definition = frit_keep(ev, PyObject_CallOneArg(m->definition_of, callable))))
        frit_remember(m->definitions, callable, definition);
    return definition == Py_None ? NULL : definition;
}

bool frit_is_known_callable(frit_eval *ev, PyObject *callable)
{
    return is_frits(callable) || is_numpys(callable) || definition_of(ev, callable);
}

const frit_value *frit_definition_of(frit_eval *ev, PyObject *callable)
{
    PyObject *definition = definition_of(ev, callable);
    if (!definition || is_frits(definition))
        return frit_constant_value(ev, definition);
    return frit_look_outside(ev, frit_route_to(ev->boundary, FRIT_ROUTE_FIXED, NULL, definition));
}

/* Only a callable that is written in C is asked, so that no user code runs. */
static const char *name_of(frit_eval *ev, PyObject *callable)
{
    if (PyType_Check(callable))
        return ((PyTypeObject *)callable)->tp_name;
    bool has_name =
        PyFunction_Check(callable) || Py_TYPE(callable)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE;
    static const char *const attributes[] = {"__qualname__", "__name__"};
    for (size_t k = 0; has_name && k < FRIT_COUNT(attributes); k++) {
        PyObject *name = PyObject_GetAttrString(callable, attributes[k]);
        const char *text = frit_format(ev->ctx, "%s", utf8_or_empty(name));
        Py_XDECREF(name);
        if (*text)
            return text;
    }
    return Py_TYPE(callable)->tp_name;
}

/* Folding */

static const frit_value *call_now(frit_eval *ev, PyObject *function, PyObject *const objects[],
                                  const frit_args *args)
{
    size_t positional = (size_t)frit_positional(args);
    return frit_folded(ev, PyObject_Vectorcall(function, objects, positional, args->keywords));
}

bool frit_try_fold(frit_eval *ev, PyObject *function, const frit_args *args,
                   const frit_value **result)
{
    PyObject **objects = FRIT_NEW(ev->ctx, PyObject *, args->count + 1);
    *result = NULL;
    for (int k = 0; k < args->count; k++) {
        if (!frit_try_constant(ev, args->values[k], &objects[k]))
            return true;
        if (!objects[k])
            return false;
    }
    *result = call_now(ev, function, objects, args);
    return true;
}

const frit_value *frit_fold_call(frit_eval *ev, PyObject *function, const frit_args *args,
                                 const char *what)
{
    PyObject **objects = FRIT_NEW(ev->ctx, PyObject *, args->count + 1);
    for (int k = 0; k < args->count; k++)
        if (!(objects[k] = frit_demand(ev, args->values[k], what)))
            return NULL;
    return call_now(ev, function, objects, args);
}

static bool is_pure(PyObject *callable)
{
    PyTypeObject *owner = NULL;
    if (Py_IS_TYPE(callable, &PyMethodDescr_Type) || Py_IS_TYPE(callable, &PyWrapperDescr_Type))
        owner = PyDescr_TYPE(callable);
    PyTypeObject *const immutable[] = {&PyUnicode_Type, &PyBytes_Type,     &PyLong_Type,
                                       &PyFloat_Type,   &PyFrozenSet_Type, &PyArrayDescr_Type};
    for (size_t k = 0; k < FRIT_COUNT(immutable); k++)
        if (owner == immutable[k])
            return true;
    const char *module = module_of_builtin(callable);
    return !strcmp(module, "math") || !strcmp(module, "cmath");
}

/* Python's own arithmetic is exact where a definition may be a few ULP out. */
static bool has_only_python_values(const frit_args *args)
{
    for (int k = 0; k < args->count; k++)
        if (args->values[k]->kind == FRIT_VALUE_SCALAR)
            return false;
    return true;
}

/* Constants */

/* A definition must see one rank and dtype throughout, also of the arrays in a sequence. Whatever
 * is forced here stays chosen for the whole call. */
static bool force_arrays_in(frit_eval *ev, const frit_value *value)
{
    const frit_value *items = frit_is_list(value) ? value->object->contents.value : value;
    for (int k = 0; items->kind == FRIT_VALUE_TUPLE && k < items->count; k++) {
        const frit_value *item = items->items[k];
        for (int j = 0; item->kind == FRIT_VALUE_UNION && j < item->count; j++)
            if (item->items[j]->kind == FRIT_VALUE_ARRAY && !frit_force(ev, item))
                return false;
    }
    return true;
}

static const frit_args *force_args(frit_eval *ev, const frit_args *args)
{
    const frit_value **values = FRIT_NEW(ev->ctx, const frit_value *, args->count);
    for (int k = 0; k < args->count; k++)
        if (!(values[k] = frit_force(ev, args->values[k])) || !force_arrays_in(ev, values[k]))
            return NULL;
    frit_args forced = {args->count, values, args->keywords};
    return FRIT_COPY(ev->ctx, frit_args, &forced, 1);
}

/* NumPy writes many of its functions over its others. If one of those that frit has no definition
 * of does not compile, it is the call that is to blame. */
static const frit_value *inline_numpy(frit_eval *ev, PyObject *callee, const frit_args *args)
{
    PyObject *function = is_dispatcher(callee)
                             ? frit_keep(ev, PyObject_GetAttrString(callee, "_implementation"))
                             : callee;
    for (int k = 0; function && k < args->count; k++)
        if (frit_is_instance(args->values[k]) &&
            frit_has_python_method(ev, args->values[k], "__array_function__"))
            function = NULL;

    const char *name = name_of(ev, callee);
    if (function && PyFunction_Check(function)) {
        const frit_value *result = frit_inline(ev, frit_constant_value(ev, function), args, name);
        if (ev->machine->stop != FRIT_STOP_BREAK)
            return result;
        ev->machine->stop = FRIT_STOP_PATH;
    }
    return frit_break(ev, FRIT_BREAK_UNSUPPORTED, frit_format(ev->ctx, "NumPy's '%s'", name));
}

static const frit_value *call_constant(frit_eval *ev, const frit_value *value,
                                       const frit_args *args)
{
    PyObject *callee = value->constant;
    const frit_value *result, *definition = frit_definition_of(ev, callee);
    if (frit_unwinding(ev))
        return NULL;
    if (!ev->settings->trace_numpy && !frit_in_library(ev) && is_numpys(callee))
        return frit_break(ev, FRIT_BREAK_TRACE_NUMPY, name_of(ev, callee));
    if (definition && definition->kind != FRIT_VALUE_CONSTANT)
        return frit_inline(ev, definition, args, name_of(ev, callee));
    if (frit_builtin_call(ev, callee, args, &result))
        return result;
    if (!definition && PyFunction_Check(callee) &&
        is_within(module_of_function(callee), "frit._library"))
        return frit_inline(ev, value, args, name_of(ev, callee));

    bool takes_64_bits =
        callee == (PyObject *)&PyFloat_Type || callee == (PyObject *)&PyULongArrType_Type;
    const frit_value *bits =
        takes_64_bits && args->count == 1 ? frit_as_uint64(ev, args->values[0]) : NULL;
    if (!(args = force_args(ev, bits ? &(frit_args){1, &bits, args->keywords} : args)))
        return NULL;
    if (is_pure(callee) && (!definition || has_only_python_values(args)) &&
        frit_try_fold(ev, callee, args, &result))
        return result;
    if (definition)
        return frit_inline(ev, definition, args, name_of(ev, callee));
    if (frit_numeric_call(ev, callee, args, &result))
        return result;
    if (PyType_Check(callee))
        return frit_construct(ev, value, args);
    if (is_numpys(callee))
        return inline_numpy(ev, callee, args);
    if (PyFunction_Check(callee))
        return frit_inline(ev, value, args, NULL);
    if (!PyCallable_Check(callee))
        return frit_raise(ev, PyExc_TypeError, "'%s' object is not callable",
                          frit_type_name(value));
    return frit_break(ev, FRIT_BREAK_OPAQUE_CALL, name_of(ev, callee));
}

/* The caller's objects */

/* What `contextlib.contextmanager` makes of a generator function, or wraps round another. */
static bool is_from_contextlib(PyObject *function)
{
    return !strcmp(module_of_function(function), "contextlib");
}

static const frit_value *call_bound_builtin(frit_eval *ev, const frit_value *callee,
                                            PyObject *method, const frit_args *args)
{
    const frit_value *name = frit_force(ev, frit_builtin_member(ev, callee, "__name__"));
    const frit_value *self = frit_force(ev, frit_builtin_member(ev, callee, "__self__"));
    if (!name || !self)
        return NULL;
    PyObject *unbound = frit_static_attribute(frit_type_of(self), name->constant);
    if (!unbound || !Py_IS_TYPE(unbound, &PyMethodDescr_Type) ||
        ((PyMethodDescrObject *)unbound)->d_method != ((PyCFunctionObject *)method)->m_ml)
        return frit_break(ev, FRIT_BREAK_OPAQUE_CALL, name_of(ev, method));
    return frit_invoke_with_self(ev, frit_constant_value(ev, unbound), self, args);
}

static const frit_value *call_object(frit_eval *ev, const frit_value *callee, const frit_args *args)
{
    PyObject *x = frit_object_behind(ev, callee);
    if (x && PyFunction_Check(x) && is_from_contextlib(x))
        return frit_break(ev, FRIT_BREAK_CONTEXT_MANAGER, "contextlib.contextmanager");
    if (x && PyFunction_Check(x))
        return frit_inline(ev, callee, args, NULL);
    if (x && frit_jitted_function(x))
        return frit_invoke(ev, frit_builtin_member(ev, callee, "_function"), args);
    if (x && PyMethod_Check(x))
        return frit_invoke_with_self(ev, frit_builtin_member(ev, callee, "__func__"),
                                     frit_builtin_member(ev, callee, "__self__"), args);
    if (x && Py_IS_TYPE(x, &PyStaticMethod_Type))
        return frit_invoke(ev, frit_builtin_member(ev, callee, "__func__"), args);
    if (x && PyCFunction_Check(x))
        return call_bound_builtin(ev, callee, x, args);

    const frit_value *method = frit_class_attribute(ev, frit_type_of(callee), "__call__");
    if (method == &frit_unbound)
        return frit_raise(ev, PyExc_TypeError, "'%s' object is not callable",
                          frit_type_name(callee));
    if (method && method->kind == FRIT_VALUE_CONSTANT && !definition_of(ev, method->constant))
        return frit_break(ev, FRIT_BREAK_OPAQUE_CALL, x ? name_of(ev, x) : frit_type_name(callee));
    return frit_invoke(ev, frit_bind_attribute(ev, method, callee, frit_type_of(callee)), args);
}

const frit_value *frit_invoke(frit_eval *ev, const frit_value *callee, const frit_args *args)
{
    frit_machine *m = ev->machine;
    if (!(callee = frit_force(ev, callee)))
        return NULL;
    /* Wrappers with no frame of their own can wrap each other for ever. */
    if (m->wrapper_depth >= 4 * FRIT_MAX_CALL_DEPTH)
        return frit_break_limit(ev, "the depth of calls", FRIT_MAX_CALL_DEPTH);

    const frit_value *result;
    m->wrapper_depth++;
    if (callee->kind == FRIT_VALUE_METHOD)
        result = frit_invoke_with_self(ev, callee->items[0], callee->items[1], args);
    else if (callee->kind == FRIT_VALUE_FUNCTION)
        result = frit_inline(ev, callee, args, NULL);
    else if (callee->kind == FRIT_VALUE_CONSTANT)
        result = call_constant(ev, callee, args);
    else
        result = call_object(ev, callee, args);
    m->wrapper_depth--;
    return result;
}

const frit_value *frit_invoke_with_self(frit_eval *ev, const frit_value *callee,
                                        const frit_value *self, const frit_args *args)
{
    const frit_value **values = FRIT_NEW(ev->ctx, const frit_value *, args->count + 1);
    values[0] = self;
    for (int k = 0; k < args->count; k++)
        values[k + 1] = args->values[k];
    return self ? frit_invoke(ev, callee, &(frit_args){args->count + 1, values, args->keywords})
                : NULL;
}

const frit_value *frit_invoke_unpacked(frit_eval *ev, const frit_value *callee,
                                       const frit_value *positional, const frit_value *keywords)
{
    if (!(callee = frit_force(ev, callee)) || !(positional = frit_force(ev, positional)))
        return NULL;
    if (frit_is_constant(callee, (PyObject *)&PyZip_Type) && !keywords &&
        frit_stays_run_time(positional))
        return frit_call_helper(ev, "columns", FRIT_ARGS(positional));
    if (!(positional = frit_unpack(ev, positional)))
        return NULL;
    frit_values values = {0};
    for (int k = 0; k < positional->count; k++)
        FRIT_PUSH(ev->ctx, values, positional->items[k]);
    if (keywords && !(keywords = frit_force(ev, keywords)))
        return NULL;
    if (keywords && !frit_is_dict(keywords))
        return frit_break(ev, FRIT_BREAK_OPERANDS, "**", frit_type_name(keywords));

    PyObject *names = NULL;
    if (keywords && !(names = frit_demand(ev, frit_dict_keys(ev, keywords->object), "a keyword")))
        return NULL;
    Py_ssize_t count = names ? PyTuple_GET_SIZE(names) : 0;
    for (Py_ssize_t k = 0; k < count; k++) {
        PyObject *name = PyTuple_GET_ITEM(names, k);
        if (!PyUnicode_Check(name))
            return frit_raise(ev, PyExc_TypeError, "keywords must be strings");
        const frit_value *value =
            frit_dict_listed(ev, keywords->object, frit_constant_value(ev, name));
        if (!value)
            return NULL;
        FRIT_PUSH(ev->ctx, values, value);
    }
    return frit_invoke(ev, callee,
                       &(frit_args){(int)values.count, values.items, count ? names : NULL});
}

const frit_value *frit_helper(frit_eval *ev, const char *name)
{
    return frit_new_constant(ev, PyMapping_GetItemString(ev->machine->language, name));
}

const frit_value *frit_call_helper(frit_eval *ev, const char *name, const frit_args *args)
{
    for (int k = 0; k < args->count; k++)
        if (!args->values[k])
            return NULL;
    const frit_value *helper = frit_helper(ev, name);
    return helper ? frit_inline(ev, helper, args, name) : NULL;
}

/* calls.c: the callables that are compiled here, rather than through a definition in Python. */
#include "boundary/dtypes.h"
#include "numeric/asarray.h"
#include "numeric/primitives.h"
#include "numeric/python_numbers.h"
#include "numeric/ufunc.h"

/* The element of a scalar, or of an array that may stand for one. */
static frit_node *lone_element(frit_eval *ev, const frit_value *x)
{
    frit_builder *b = ev->b;
    frit_dims shape = frit_dims_of(x->view);
    if (!shape.rank) {
        frit_node *node = frit_element_of(ev, x);
        return node ? node : frit_convert(ev, x, FRIT_F64);
    }
    /* Versions of NumPy differ on arrays of one element. */
    if (frit_expect(ev, OP(EQ, frit_element_count(b, &shape), INT(1)), FRIT_FAILURE_TYPE,
                    "only 0-dimensional arrays can be converted to Python scalars"))
        frit_break(ev, FRIT_BREAK_UNSUPPORTED, "converting an array with axes to a number");
    return NULL;
}

static const frit_value *to_python_number(frit_eval *ev, PyTypeObject *type, const frit_value *x)
{
    if (frit_type_of(x) == type)
        return x;
    frit_node *node = type == &PyBool_Type ? frit_numeric_truth(ev, x) : lone_element(ev, x);
    if (!node)
        return NULL;
    if (type != &PyComplex_Type && frit_node_in(node, FRIT_C))
        return frit_is_python_number(x) || x->view
                   ? frit_raise(ev, PyExc_TypeError, "cannot convert complex to %s", type->tp_name)
                   : frit_break(ev, FRIT_BREAK_OPERANDS, type->tp_name, "a complex number");
    if (type == &PyLong_Type)
        node = frit_python_int(ev, node);
    else if (type != &PyBool_Type)
        node = frit_cast(ev->b, type == &PyFloat_Type ? FRIT_F64 : FRIT_C128, node);
    return frit_scalar_value(ev, node, true);
}

static const frit_value *make_complex(frit_eval *ev, const frit_value *const values[2])
{
    frit_builder *b = ev->b;
    frit_node *parts[2];
    for (int i = 0; i < 2; i++) {
        if (!(parts[i] = lone_element(ev, values[i])))
            return NULL;
        if (frit_node_in(parts[i], FRIT_C))
            return frit_break(ev, FRIT_BREAK_OPERANDS, "complex", "complex parts");
        parts[i] = frit_cast(b, FRIT_F64, parts[i]);
    }
    return frit_scalar_value(ev, OP(COMPLEX, parts[0], parts[1]), true);
}

static const frit_value *to_numpy_scalar(frit_eval *ev, frit_dtype dtype, const frit_value *x)
{
    if (!frit_is_numeric(x) || (x->view && x->view->rank))
        return frit_as_any_array(ev, x, &dtype);
    return frit_scalar_value(ev, frit_convert(ev, x, dtype), false);
}

static bool are_numeric(const frit_args *args, int count)
{
    bool numeric = args->count == count && !args->keywords;
    for (int i = 0; numeric && i < count; i++)
        numeric = frit_is_numeric(args->values[i]);
    return numeric;
}

static bool are_text(const frit_args *args)
{
    return !args->count || frit_type_of(args->values[0]) == &PyUnicode_Type;
}

static bool is_scalar_type(PyObject *callee, frit_dtype *dtype)
{
    for (*dtype = 0; *dtype < FRIT_DTYPE_COUNT; ++*dtype)
        if (callee == (PyObject *)((PyArray_Descr *)frit_descriptor(*dtype))->typeobj)
            return true;
    return false;
}

static bool call_type(frit_eval *ev, PyTypeObject *type, const frit_args *args,
                      const frit_value **result)
{
    frit_dtype dtype;
    bool is_pythons = type == &PyBool_Type || type == &PyLong_Type || type == &PyFloat_Type ||
                      type == &PyComplex_Type;
    bool is_numpys = is_scalar_type((PyObject *)type, &dtype);

    if (type == &PyArrayDescr_Type || ((is_pythons || is_numpys) && are_text(args)))
        *result = frit_fold_call(ev, (PyObject *)type, args, "the argument");
    else if (is_pythons && are_numeric(args, 1))
        *result = to_python_number(ev, type, args->values[0]);
    else if (type == &PyComplex_Type && are_numeric(args, 2))
        *result = make_complex(ev, args->values);
    else if (is_numpys && args->count == 1 && !args->keywords)
        *result = to_numpy_scalar(ev, dtype, args->values[0]);
    else
        return false;
    return true;
}

static const frit_value *call_abs(frit_eval *ev, const frit_value *x)
{
    if (frit_is_python_number(x))
        return frit_python_abs(ev, x);
    frit_ufunc_call call = {frit_ufunc_named("absolute"), {x}, .is_operator = true};
    return frit_apply_ufunc(ev, call);
}

static const frit_value *call_divmod(frit_eval *ev, const frit_value *x, const frit_value *y)
{
    const frit_value *pair[] = {frit_numeric_binary(ev, FRIT_OPERATOR_FLOORDIV, false, x, y), NULL};
    if (!pair[0] || !(pair[1] = frit_numeric_binary(ev, FRIT_OPERATOR_MOD, false, x, y)))
        return NULL;
    return frit_tuple_value(ev, 2, pair);
}

static bool call_builtin(frit_eval *ev, const char *name, const frit_args *args,
                         const frit_value **result)
{
    const frit_value *const *x = args->values;
    if (!strcmp(name, "abs") && are_numeric(args, 1))
        *result = call_abs(ev, x[0]);
    else if (!strcmp(name, "divmod") && are_numeric(args, 2))
        *result = call_divmod(ev, x[0], x[1]);
    else if (!strcmp(name, "pow") && are_numeric(args, 2))
        *result = frit_numeric_binary(ev, FRIT_OPERATOR_POW, false, x[0], x[1]);
    else if (!strcmp(name, "pow") && are_numeric(args, 3))
        *result = frit_python_modular_power(ev, x);
    else
        return false;
    return true;
}

/* `a.item()`, or with an index for every axis. */
static const frit_value *call_item(frit_eval *ev, const frit_args *args)
{
    frit_builder *b = ev->b;
    const frit_value *x = args->values[0];
    frit_dims shape = frit_dims_of(x->view);
    if (args->count == 1) {
        if (!frit_expect(ev, OP(EQ, frit_element_count(b, &shape), INT(1)), FRIT_FAILURE_VALUE,
                         "can only convert an array of size 1 to a Python scalar"))
            return NULL;
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] = INT(0);
        return frit_python_number(ev, x->view ? frit_view_load(b, x->view, shape.dims) : x->node);
    }

    const frit_value *key = args->values[1];
    frit_dims index;
    if (args->count > 2 || key->kind != FRIT_VALUE_TUPLE)
        key = frit_tuple_value(ev, args->count - 1, args->values + 1);
    if (key->count != shape.rank)
        return frit_break(ev, FRIT_BREAK_ARGUMENTS, "item", "it takes an index for every axis");
    if (!frit_read_integers(ev, key, &index) ||
        !(x = frit_numeric_get_item(ev, x, frit_shape_value(ev, &index))))
        return NULL;
    return frit_python_number(ev, x->node);
}

static bool call_descriptor(frit_eval *ev, PyObject *descriptor, const frit_args *args,
                            const frit_value **result)
{
    PyTypeObject *owner = PyDescr_TYPE(descriptor);
    PyObject *name = PyDescr_NAME(descriptor);
    if (owner == &PyUFunc_Type && frit_is_named(name, "at"))
        *result = frit_ufunc_at(ev, args);
    else if ((owner == &PyArray_Type || owner == &PyGenericArrType_Type) && args->count &&
             !args->keywords && frit_is_named(name, "item") &&
             PyType_IsSubtype(frit_type_of(args->values[0]), owner))
        *result = call_item(ev, args);
    else
        return false;
    return true;
}

static const frit_value *call_can_cast(frit_eval *ev, PyObject *callee, frit_args args)
{
    const frit_value **values =
        FRIT_COPY(ev->ctx, const frit_value *, args.values, (size_t)args.count);
    if (frit_positional(&args) && frit_is_numpys(values[0]))
        values[0] = frit_constant_value(ev, frit_descriptor(frit_dtype_of(values[0])));
    args.values = values;
    return frit_fold_call(ev, callee, &args, "the argument");
}

bool frit_numeric_call(frit_eval *ev, PyObject *callee, const frit_args *args,
                       const frit_value **result)
{
    if (PyFunction_Check(callee))
        return frit_call_primitive(ev, callee, args, result);
    if (PyType_Check(callee))
        return call_type(ev, (PyTypeObject *)callee, args, result);
    if (Py_IS_TYPE(callee, &PyMethodDescr_Type))
        return call_descriptor(ev, callee, args, result);
    if (PyCFunction_Check(callee)) {
        PyObject *module = PyCFunction_GetSelf(callee);
        return module && PyModule_Check(module) &&
               PyModule_GetDict(module) == PyEval_GetBuiltins() &&
               call_builtin(ev, ((PyCFunctionObject *)callee)->m_ml->ml_name, args, result);
    }

    if (PyObject_TypeCheck(callee, &PyUFunc_Type))
        *result = frit_call_ufunc(ev, callee, args);
    else if (!args->keywords && callee == frit_numpy_attribute(ev, "result_type"))
        *result = frit_constant_value(ev, frit_result_type(ev, args->count, args->values));
    else if (callee == frit_numpy_attribute(ev, "can_cast"))
        *result = call_can_cast(ev, callee, *args);
    else
        return false;
    return true;
}

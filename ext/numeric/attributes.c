/* attributes.c: the attributes of numbers, arrays and NumPy's descriptions of types. */
#include "numeric/asarray.h"
#include "numeric/python_numbers.h"
#include "passes/memory.h"

typedef const frit_value *attribute_reader(frit_eval *ev, const frit_value *owner);

static const frit_value *python_int(frit_eval *ev, frit_node *node)
{
    return frit_scalar_value(ev, node, true);
}

static const frit_value *get_shape(frit_eval *ev, const frit_value *owner)
{
    frit_dims shape = frit_dims_of(owner->view);
    return frit_shape_value(ev, &shape);
}

static const frit_value *get_ndim(frit_eval *ev, const frit_value *owner)
{
    return frit_int_value(ev, frit_dims_of(owner->view).rank);
}

static frit_node *size_of(frit_eval *ev, const frit_value *owner)
{
    frit_dims shape = frit_dims_of(owner->view);
    return frit_element_count(ev->b, &shape);
}

static frit_node *in_bytes(frit_builder *b, const frit_value *owner, frit_node *elements)
{
    return frit_mul(b, elements, INT(frit_dtypes[frit_dtype_of(owner)].bytes));
}

static const frit_value *get_size(frit_eval *ev, const frit_value *owner)
{
    return python_int(ev, size_of(ev, owner));
}

static const frit_value *get_itemsize(frit_eval *ev, const frit_value *owner)
{
    return python_int(ev, in_bytes(ev->b, owner, frit_int(ev->b, 1)));
}

static const frit_value *get_nbytes(frit_eval *ev, const frit_value *owner)
{
    return python_int(ev, in_bytes(ev->b, owner, size_of(ev, owner)));
}

static const frit_value *get_strides(frit_eval *ev, const frit_value *owner)
{
    frit_builder *b = ev->b;
    frit_dims shape = frit_dims_of(owner->view);
    const frit_value *strides[FRIT_MAX_RANK];
    for (int axis = 0; axis < shape.rank; axis++)
        strides[axis] =
            frit_speculate(b, OP(LT, INT(1), shape.dims[axis]))
                ? python_int(ev, in_bytes(b, owner, frit_view_stride(b, owner->view, axis)))
                : frit_lost(ev, FRIT_BREAK_UNSUPPORTED, "the stride of an axis of length 0 or 1");
    return frit_tuple_value(ev, shape.rank, strides);
}

static const frit_value *get_dtype(frit_eval *ev, const frit_value *owner)
{
    return frit_constant_value(ev, frit_descriptor(frit_dtype_of(owner)));
}

static const frit_value *get_transpose(frit_eval *ev, const frit_value *owner)
{
    return owner->view ? frit_view_value(ev, owner, frit_reversed_axes(ev->b, owner->view)) : owner;
}

static const frit_value *get_matrix_transpose(frit_eval *ev, const frit_value *owner)
{
    if (!owner->view)
        return frit_break(ev, FRIT_BREAK_ATTRIBUTE, "mT", "a scalar");
    int last = owner->view->rank - 1;
    frit_order order = frit_c_order();
    if (last < 1)
        return frit_raise(ev, PyExc_ValueError, "matrix transpose with ndim < 2 is undefined");
    order.axes[last] = last - 1;
    order.axes[last - 1] = last;
    return frit_view_value(ev, owner, frit_view_permute(ev->b, owner->view, order.axes));
}

static const frit_value *get_part(frit_eval *ev, const frit_value *owner, bool imaginary)
{
    frit_builder *b = ev->b;
    bool python = frit_is_python_number(owner);
    if (python && !(owner = frit_python_unary(ev, FRIT_PY_POSITIVE, owner)))
        return NULL;
    frit_node *x = owner->view ? NULL : frit_node_of(ev, owner);
    frit_dtype dtype = x ? x->type.dtype : frit_dtype_of(owner);

    if (frit_dtype_in(dtype, FRIT_C))
        return x ? frit_scalar_value(ev, imaginary ? OP(IMAG, x) : OP(REAL, x), python)
                 : frit_view_value(ev, owner, frit_view_part(b, owner->view, imaginary));
    if (!imaginary)
        return owner;
    frit_operand zero = {frit_number(b, dtype, 0), NULL, dtype};
    if (x)
        return frit_scalar_value(ev, zero.node, python);

    frit_dims shape = frit_dims_of(owner->view);
    frit_order order = frit_order_like(b, owner->view);
    const frit_view *zeros = frit_new_array(b, dtype, &shape, &order);
    frit_fill_view(b, zeros, &zero, NULL);
    return frit_array_value(ev, zeros, FRIT_IS_READ_ONLY);
}

static const frit_value *get_real(frit_eval *ev, const frit_value *owner)
{
    return get_part(ev, owner, false);
}

static const frit_value *get_imag(frit_eval *ev, const frit_value *owner)
{
    return get_part(ev, owner, true);
}

/* An object that NumPy makes to look at an array through. */
static const frit_value *proxy(frit_eval *ev, const frit_value *owner, const char *class_name)
{
    PyObject *module = frit_keep(ev, PyImport_ImportModule("numpy._core.multiarray"));
    PyObject *type = module ? frit_keep(ev, PyObject_GetAttrString(module, class_name)) : NULL;
    if (!type || !(owner = frit_as_array(ev, owner, NULL)))
        return NULL;
    const frit_value *bound = frit_method_value(ev, frit_constant_value(ev, type), owner);
    frit_value *result = FRIT_COPY(ev->ctx, frit_value, bound, 1);
    result->constant = type;
    return result;
}

static const frit_value *get_flags(frit_eval *ev, const frit_value *owner)
{
    return proxy(ev, owner, "flagsobj");
}

static const frit_value *get_flat(frit_eval *ev, const frit_value *owner)
{
    return proxy(ev, owner, "flatiter");
}

static const frit_value *get_through_proxy(frit_eval *ev, const frit_value *owner, PyObject *name)
{
    const frit_value *array = frit_force(ev, owner->items[1]);
    bool fortran = frit_is_named(name, "f_contiguous") || frit_is_named(name, "fortran");
    if (!array)
        return NULL;
    if (frit_type_of(owner) == &PyArrayIter_Type) {
        if (frit_is_named(name, "base"))
            return array;
    } else if (fortran || frit_is_named(name, "c_contiguous") ||
               frit_is_named(name, "contiguous")) {
        return frit_scalar_value(ev, frit_is_contiguous(ev->b, array->view, fortran), true);
    } else if (frit_is_named(name, "writeable")) {
        return frit_bool_value(ev, !(array->flags & FRIT_IS_READ_ONLY));
    }
    return frit_break(ev, FRIT_BREAK_ATTRIBUTE, PyUnicode_AsUTF8(name), frit_type_name(owner));
}

static const struct {
    const char *name;
    attribute_reader *get;
} getters[] = {
    {"real", get_real},       {"imag", get_imag},     {"shape", get_shape},
    {"ndim", get_ndim},       {"size", get_size},     {"dtype", get_dtype},
    {"T", get_transpose},     {"flags", get_flags},   {"mT", get_matrix_transpose},
    {"strides", get_strides}, {"nbytes", get_nbytes}, {"itemsize", get_itemsize},
    {"flat", get_flat},
};

/* Python's numbers have only the first two. */
enum { PYTHON_GETTERS = 2 };

/* Whether the attributes of `object`, other than its methods, never change. */
static bool is_description(PyObject *object)
{
    const char *type = Py_TYPE(object)->tp_name;
    return PyArray_DescrCheck(object) || PyObject_TypeCheck(object, &PyUFunc_Type) ||
           !strcmp(type, "finfo") || !strcmp(type, "iinfo");
}

static bool get_description(frit_eval *ev, PyObject *object, PyObject *name,
                            const frit_value **result)
{
    PyObject *attribute = PyObject_GetAttr(object, name);
    if (!attribute || (PyCallable_Check(attribute) && !PyType_Check(attribute)) ||
        PyList_Check(attribute) || PyDict_Check(attribute)) {
        PyErr_Clear();
        Py_XDECREF(attribute);
        return false;
    }
    *result = frit_constant_value(ev, frit_keep(ev, attribute));
    return true;
}

bool frit_numeric_attribute(frit_eval *ev, const frit_value *owner, PyObject *name,
                            const frit_value **result)
{
    if (owner->kind == FRIT_VALUE_METHOD && owner->constant) {
        *result = get_through_proxy(ev, owner, name);
        return true;
    }
    if (!frit_is_numeric(owner))
        return owner->kind == FRIT_VALUE_CONSTANT && is_description(owner->constant) &&
               get_description(ev, owner->constant, name, result);

    size_t count = frit_is_python_number(owner) ? PYTHON_GETTERS : FRIT_COUNT(getters);
    for (size_t k = 0; k < count; k++) {
        if (frit_is_named(name, getters[k].name)) {
            *result = getters[k].get(ev, owner);
            return true;
        }
    }
    return false;
}

/* Whether every path that can see the array's object runs through the cursor, and no run-time list,
 * output or merge has taken a copy of its shape. */
static bool is_local(frit_eval *ev, const frit_value *array)
{
    if (array->route || array->flags & FRIT_IS_MERGED || array->region != ev->b->region)
        return false;
    FRIT_WALK (s, ev->b->region)
        for (int i = 0; s->id >= array->age && i < s->nargs; i++)
            if (s->args[i]->type.kind == FRIT_KIND_REF &&
                frit_base(s->args[i]) == frit_base(array->view->array))
                return false;
    return true;
}

/* The one change to a value: every name for the array must see it. */
static bool set_shape(frit_eval *ev, const frit_value *array, const frit_value *shape)
{
    frit_node *is_view;
    const frit_view *view = frit_reshape(ev, array->view, shape, &is_view);
    if (!view)
        return false;
    if (frit_is_int(is_view, 0))
        return frit_raise(ev, PyExc_AttributeError, "incompatible shape for in-place modification");
    if (!frit_is_int(is_view, 1) || !is_local(ev, array))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED,
                          "assigning the shape of an array that was made elsewhere");
    ((frit_value *)array)->view = view;
    return true;
}

bool frit_numeric_set_attribute(frit_eval *ev, const frit_value *owner, PyObject *name,
                                const frit_value *value)
{
    if (owner->view && frit_is_named(name, "shape"))
        return set_shape(ev, owner, value);
    bool imaginary = frit_is_named(name, "imag");
    if (!owner->view ||
        !(imaginary ? frit_dtype_in(frit_dtype_of(owner), FRIT_C) : frit_is_named(name, "real")))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "assigning this attribute");
    const frit_value *part = get_part(ev, owner, imaginary);
    return part && frit_numeric_set_item(ev, part, frit_constant_value(ev, Py_Ellipsis), value);
}

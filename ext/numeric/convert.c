#include "numeric/convert.h"

#include <math.h>

static int value_bits(frit_dtype dtype)
{
    return 8 * frit_dtypes[dtype].bytes - frit_dtype_in(dtype, FRIT_S);
}

frit_node *frit_fits(frit_builder *b, frit_node *x, frit_dtype dtype)
{
    int bits = value_bits(dtype);
    bool is_signed = frit_dtype_in(dtype, FRIT_S);

    if (frit_node_in(x, FRIT_F)) {
        double limit = ldexp(1, bits);
        frit_node *above = OP(LE, LIKE(x, is_signed ? -limit : 0), OP(TRUNC, x));
        return OP(AND, above, OP(LT, x, LIKE(x, limit)));
    }
    if (x->type.dtype == dtype || x->type.dtype == FRIT_BOOL)
        return frit_truth(b, true);
    int64_t high = bits >= 63 ? INT64_MAX : (INT64_C(1) << bits) - 1;
    if (x->type.dtype == FRIT_U64)
        return OP(LE, x, frit_const(b, FRIT_U64, (frit_slot){.u64 = (uint64_t)high}));
    return frit_between(b, is_signed ? -high - 1 : 0, frit_cast(b, FRIT_I64, x), high);
}

frit_node *frit_element_of(frit_eval *ev, const frit_value *number)
{
    return number->view ? frit_view_load(ev->b, number->view, NULL) : frit_node_of(ev, number);
}

bool frit_is_negative_big_int(const frit_value *number)
{
    int overflow;
    PyLong_AsLongLongAndOverflow(number->constant, &overflow);
    return overflow < 0;
}

static bool ensure_not_nan(frit_eval *ev, frit_node *x)
{
    frit_builder *b = ev->b;
    return frit_expect(ev, OP(NOT, OP(ISNAN, x)), FRIT_FAILURE_VALUE,
                       "cannot convert float NaN to integer");
}

static bool ensure_fits(frit_eval *ev, frit_node *x, frit_dtype dtype)
{
    if (frit_node_in(x, FRIT_C) && frit_dtype_in(dtype, FRIT_IF))
        return frit_raise(ev, PyExc_TypeError, "cannot convert a complex number to a real one");
    if (!frit_dtype_in(dtype, FRIT_I))
        return true;
    if (frit_node_in(x, FRIT_F) && !ensure_not_nan(ev, x))
        return false;
    const char *message =
        frit_format(ev->ctx, "a number is out of bounds for %sint%d",
                    frit_dtype_in(dtype, FRIT_U) ? "u" : "", 8 * frit_dtypes[dtype].bytes);
    return frit_expect(ev, frit_fits(ev->b, x, dtype), FRIT_FAILURE_OVERFLOW, message);
}

static frit_node *convert_big_int(frit_eval *ev, PyObject *number, frit_dtype dtype)
{
    frit_slot slot = {0};
    frit_dtype held = dtype == FRIT_U64 ? FRIT_U64 : FRIT_F64;

    if (dtype == FRIT_BOOL)
        return frit_truth(ev->b, true);
    if (dtype == FRIT_U64)
        slot.u64 = PyLong_AsUnsignedLongLong(number);
    else if (frit_dtype_in(dtype, FRIT_FC))
        slot.f64 = PyLong_AsDouble(number);
    else
        return frit_raise(ev, PyExc_OverflowError, "Python int too large to convert to C long");
    if (PyErr_Occurred())
        return frit_raise_pending(ev);
    return frit_cast(ev->b, dtype, frit_const(ev->b, held, slot));
}

frit_node *frit_convert(frit_eval *ev, const frit_value *number, frit_dtype dtype)
{
    frit_node *x = frit_element_of(ev, number);
    if (!x)
        return convert_big_int(ev, number->constant, dtype);
    if (frit_is_python_number(number)) {
        if (!ensure_fits(ev, x, dtype))
            return NULL;
        /* NumPy reads a Python int as a double first, and so rounds twice. */
        if (frit_dtype_in(dtype, FRIT_FC) && !frit_node_in(x, FRIT_C))
            x = frit_cast(ev->b, FRIT_F64, x);
    }
    return frit_cast(ev->b, dtype, x);
}

frit_node *frit_pack(frit_eval *ev, const frit_value *number, frit_dtype dtype)
{
    if (number->kind == FRIT_VALUE_SCALAR && !number->python && frit_dtype_in(dtype, FRIT_S)) {
        frit_node *real = frit_cast(ev->b, frit_real_dtype(frit_dtype_of(number)), number->node);
        if (!ensure_fits(ev, real, dtype))
            return NULL;
    }
    return frit_convert(ev, number, dtype);
}

frit_node *frit_python_int(frit_eval *ev, frit_node *x)
{
    frit_builder *b = ev->b;
    if (frit_node_in(x, FRIT_F) &&
        !(ensure_not_nan(ev, x) && frit_expect(ev, OP(NOT, OP(ISINF, x)), FRIT_FAILURE_OVERFLOW,
                                               "cannot convert float infinity to integer")))
        return NULL;
    frit_node *fits =
        frit_node_in(x, FRIT_F) ? OP(LT, OP(ABS, x), LIKE(x, 0x1p63)) : frit_fits(b, x, FRIT_I64);
    if (!frit_expect(ev, fits, FRIT_FAILURE_BAIL, "a Python int outgrew 64 bits"))
        return NULL;
    return frit_cast(b, FRIT_I64, x);
}

const frit_value *frit_python_number(frit_eval *ev, frit_node *x)
{
    if (frit_node_in(x, FRIT_I))
        x = frit_python_int(ev, x);
    else if (frit_node_in(x, FRIT_FC))
        x = frit_cast(ev->b, frit_node_in(x, FRIT_F) ? FRIT_F64 : FRIT_C128, x);
    return frit_scalar_value(ev, x, true);
}

frit_node *frit_numeric_truth(frit_eval *ev, const frit_value *x)
{
    frit_builder *b = ev->b;
    if (!x->view)
        return frit_convert(ev, x, FRIT_BOOL);

    const frit_view *view = x->view;
    while (view->rank) {
        if (!frit_expect(ev, OP(EQ, view->axes[0].length, INT(1)), FRIT_FAILURE_VALUE,
                         "the truth value of an array whose size is not one is ambiguous"))
            return NULL;
        view = frit_view_at(b, view, 0, INT(0));
    }
    return frit_cast(b, FRIT_BOOL, frit_view_load(b, view, NULL));
}

frit_node *frit_numeric_index(frit_eval *ev, const frit_value *x)
{
    if (!frit_is_numeric(x))
        return frit_break(ev, FRIT_BREAK_OPERANDS, "index", frit_type_name(x));
    bool integer = frit_is_python_number(x)
                       ? PyType_IsSubtype(frit_type_of(x), &PyLong_Type)
                       : frit_dtype_in(frit_dtype_of(x), FRIT_I) && !(x->view && x->view->rank);
    if (!integer)
        return frit_raise(ev, PyExc_TypeError, "'%s' object cannot be interpreted as an integer",
                          frit_type_name(x));
    frit_node *node = frit_element_of(ev, x);
    return node ? frit_python_int(ev, node)
                : frit_break(ev, FRIT_BREAK_UNSUPPORTED, "an int of more than 64 bits");
}

#include "numeric/ufunc.h"

#include <math.h>

#include "boundary/host.h"
#include "numeric/asarray.h"
#include "numeric/masks.h"
#include "numeric/subscript.h"

static const PyUFuncObject *details_of(const frit_ufunc_call *call)
{
    return (const PyUFuncObject *)call->ufunc;
}

/* Choosing the loop */

/* The keywords of `resolve_dtypes`. */
static PyObject *resolution_options(frit_eval *ev, const frit_ufunc_call *call)
{
    const PyUFuncObject *ufunc = details_of(call);
    PyObject *options = frit_keep(ev, PyDict_New());
    PyObject *signature = options ? frit_keep(ev, PyTuple_New(ufunc->nargs)) : NULL;
    if (!signature)
        return NULL;
    for (int i = 0; i < ufunc->nargs; i++)
        PyTuple_SET_ITEM(signature, i,
                         Py_NewRef(i >= ufunc->nin && call->dtype ? call->dtype : Py_None));
    if ((call->dtype && PyDict_SetItemString(options, "signature", signature) < 0) ||
        (call->casting && PyDict_SetItemString(options, "casting", call->casting) < 0))
        return frit_keep(ev, NULL);
    return options;
}

static bool ask_numpy(frit_eval *ev, const frit_ufunc_call *call, frit_dtype dtypes[])
{
    const PyUFuncObject *ufunc = details_of(call);
    PyObject *given = frit_keep(ev, PyTuple_New(ufunc->nargs));
    if (!given)
        return false;
    for (int i = 0; i < ufunc->nargs; i++) {
        const frit_value *operand = call->operands[i];
        PyObject *kind = operand ? frit_promoted_as(operand) : Py_None;
        if (operand && ufunc->nin == 1) { /* A lone Python number is not weak. */
            if (!frit_strong_dtype(ev, operand, &dtypes[i]))
                return false;
            kind = frit_descriptor(dtypes[i]);
        }
        PyTuple_SET_ITEM(given, i, Py_NewRef(kind));
    }

    PyObject *method = frit_keep(ev, PyObject_GetAttrString(call->ufunc, "resolve_dtypes"));
    PyObject *options = method ? resolution_options(ev, call) : NULL;
    if (!options)
        return false;
    PyObject *chosen = PyObject_VectorcallDict(method, &given, 1, options);
    if (!chosen)
        return frit_raise_pending(ev);
    if (!frit_keep(ev, chosen))
        return false;
    for (int i = 0; i < ufunc->nargs; i++) {
        PyObject *descriptor = PyTuple_GET_ITEM(chosen, i);
        /* Some loops take `longlong`, which differs from int64 only in the type of its scalars. */
        int number = ((PyArray_Descr *)descriptor)->type_num;
        if (i < ufunc->nin && (number == NPY_LONGLONG || number == NPY_ULONGLONG))
            dtypes[i] = number == NPY_LONGLONG ? FRIT_I64 : FRIT_U64;
        else if (!frit_read_descriptor(ev, descriptor, &dtypes[i]))
            return false;
    }
    return true;
}

static bool is_python_int(const frit_value *x)
{
    return frit_promoted_as(x) == (PyObject *)&PyLong_Type;
}

/* NumPy compares integers with the Python int that is operand `k` by value, whatever its size. */
static bool resolve_comparison(frit_eval *ev, frit_ufunc_call *call, int k, frit_dtype dtypes[])
{
    frit_builder *b = ev->b;
    const frit_value *number = call->operands[k];
    frit_node *node = frit_node_of(ev, number);
    if (!frit_strong_dtype(ev, call->operands[!k], &dtypes[!k]))
        return false;

    dtypes[k] = dtypes[!k];
    dtypes[2] = FRIT_BOOL;
    if (node && !frit_speculate(b, frit_fits(b, node, dtypes[k]))) {
        dtypes[!k] = dtypes[!k] == FRIT_U64 ? FRIT_U64 : FRIT_I64;
        dtypes[k] = FRIT_I64;
    } else if (!node && (dtypes[k] != FRIT_U64 ||
                         (PyLong_AsUnsignedLongLong(number->constant), PyErr_Occurred()))) {
        PyErr_Clear();
        double beyond = frit_is_negative_big_int(number) ? -INFINITY : INFINITY;
        call->operands[k] = frit_scalar_value(ev, frit_number(b, FRIT_F64, beyond), false);
        dtypes[0] = dtypes[1] = FRIT_F64;
    }
    return true;
}

static bool resolve(frit_eval *ev, frit_ufunc_call *call, frit_dtype dtypes[])
{
    if (frit_is_comparison(frit_inline_form(call->ufunc)) && !call->dtype && !call->casting) {
        for (int k = 1; k >= 0; k--) {
            const frit_value *other = call->operands[!k];
            if (is_python_int(call->operands[k]) &&
                (frit_is_python_number(other) ? is_python_int(other)
                                              : frit_dtype_in(frit_dtype_of(other), FRIT_I)))
                return resolve_comparison(ev, call, k, dtypes);
        }
    }
    return ask_numpy(ev, call, dtypes);
}

/* Computing */

static frit_node *is_natural(frit_builder *b, const void *data, frit_node *x[])
{
    (void)data;
    return OP(LE, LIKE(x[0], 0), x[0]);
}

static bool ensure_natural_exponent(frit_eval *ev, const frit_mapping *mapping,
                                    const frit_view *where)
{
    frit_builder *b = ev->b;
    frit_operand exponent = mapping->operands[1];
    frit_dims shape;
    frit_order order;
    if (!frit_plan_mapping(ev, mapping, &shape, &order))
        return false;

    frit_node *natural = exponent.view ? frit_all(b, exponent.view, is_natural, NULL)
                                       : is_natural(b, NULL, &exponent.node);
    return frit_speculate(b, natural) ||
           frit_expect(ev, OP(OR, natural, OP(EQ, frit_element_count(b, &shape), INT(0))),
                       where ? FRIT_FAILURE_BAIL : FRIT_FAILURE_VALUE,
                       "integers to negative integer powers are not allowed");
}

static const frit_value *compute_inline(frit_eval *ev, const frit_ufunc_call *call,
                                        const frit_inline_ufunc *form, frit_mapping *mapping)
{
    frit_ufunc_use use = {form->op, call->is_operator, call->is_operator,
                          mapping->operands[mapping->count - 1].node};
    for (int i = 0; i < mapping->count; i++)
        use.on_scalars &= !call->operands[i]->view;
    if (form->op == FRIT_OP_POW && frit_dtype_in(mapping->result, FRIT_S) &&
        !ensure_natural_exponent(ev, mapping, call->where))
        return NULL;

    frit_mapping complete = *mapping;
    complete.formula = form->formula;
    complete.data = &use;
    const frit_value *result = frit_map(ev, &complete);
    if (result && result->view && mapping->result == FRIT_BOOL)
        frit_note_mask(ev, result->view, form, mapping);
    return result;
}

static bool compute_by_loop(frit_eval *ev, const frit_ufunc_call *call, const frit_mapping *mapping,
                            const frit_dtype dtypes[], const frit_value *results[])
{
    frit_builder *b = ev->b;
    const PyUFuncObject *ufunc = details_of(call);
    const frit_view *views[FRIT_MAX_OPERANDS];
    frit_dims shape;
    frit_order order;
    if (!frit_plan_mapping(ev, mapping, &shape, &order))
        return false;

    for (int i = 0; i < ufunc->nargs; i++)
        views[i] = i < ufunc->nin
                       ? frit_stretch(b, frit_operand_array(b, &mapping->operands[i]), &shape)
                       : frit_new_array(b, dtypes[i], &shape, &order);
    if (frit_in_each(ev) ||
        !frit_call_loop(ev->boundary, b, call->ufunc, views, views + ufunc->nin, NULL))
        return frit_break(ev, FRIT_BREAK_OPERANDS, ufunc->name, frit_dtypes[dtypes[0]].name);

    for (int k = 0; k < ufunc->nout; k++) {
        const frit_view *view = views[ufunc->nin + k];
        results[k] = shape.rank ? frit_array_value(ev, view, 0)
                                : frit_scalar_value(ev, frit_view_load(b, view, NULL), false);
    }
    return true;
}

/* Copies a result into the array given for it. */
static bool deliver(frit_eval *ev, const frit_value *result, const frit_value *out,
                    const frit_view *where)
{
    frit_builder *b = ev->b;
    frit_operand source = {result->node, result->view, frit_dtype_of(result)};
    if (result->view && result->view->rank > out->view->rank)
        return frit_raise(ev, PyExc_ValueError, "non-broadcastable output operand");

    /* So that `a[m] += x` stays a masked loop. */
    const frit_selection *found = result->view ? frit_selection_of(ev, result->view) : NULL;
    bool selects = found && !where && out->view->rank == 1 &&
                   out->view->axes[0].length == result->view->axes[0].length;
    frit_selection selection = selects ? *found : (frit_selection){0};
    if (!frit_assign_view(ev, out->view, source, where))
        return false;
    if (selects && out->view->array->op == FRIT_OP_ALLOC &&
        !frit_may_overlap(out->view->array, selection.mask->array)) {
        frit_operand whole = {.view = selection.whole, .dtype = frit_dtype_of(out)};
        frit_note_selection(ev, out->view, frit_operand_array(b, &whole), selection.mask);
    }
    return true;
}

const frit_value *frit_apply_ufunc(frit_eval *ev, frit_ufunc_call call)
{
    const PyUFuncObject *ufunc = details_of(&call);
    const frit_value *const *outs = call.operands + ufunc->nin, *results[FRIT_MAX_OPERANDS];
    frit_dtype dtypes[FRIT_MAX_OPERANDS];

    for (int k = 0; k < ufunc->nout; k++)
        if (outs[k] && !frit_allow_write(ev, outs[k]))
            return NULL;
    for (int i = 0; i < ufunc->nin; i++)
        if (!(call.operands[i] = frit_as_numeric(ev, call.operands[i])))
            return NULL;
    if (!resolve(ev, &call, dtypes))
        return NULL;

    frit_mapping mapping = {.result = dtypes[ufunc->nin],
                            .destination = outs[0] ? outs[0]->view : NULL,
                            .count = ufunc->nin};
    for (int i = 0; i < ufunc->nin; i++)
        if (!frit_read_operand(ev, call.operands[i], dtypes[i], &mapping.operands[i]))
            return NULL;
    const frit_inline_ufunc *form = frit_inline_form(call.ufunc);
    if (form && frit_dtype_in(dtypes[0], form->families)
            ? !(results[0] = compute_inline(ev, &call, form, &mapping))
            : !compute_by_loop(ev, &call, &mapping, dtypes, results))
        return NULL;

    for (int k = 0; k < ufunc->nout; k++) {
        if (outs[k] && !deliver(ev, results[k], outs[k], call.where))
            return NULL;
        results[k] = outs[k] ? outs[k] : results[k];
    }
    return ufunc->nout == 1 ? results[0] : frit_tuple_value(ev, ufunc->nout, results);
}

/* Reading arguments */

static bool refuse(frit_eval *ev, const frit_ufunc_call *call, const char *why)
{
    return frit_break(ev, FRIT_BREAK_ARGUMENTS, details_of(call)->name, why);
}

static bool read_output(frit_eval *ev, frit_ufunc_call *call, int k, const frit_value *value)
{
    const frit_value **out = &call->operands[details_of(call)->nin + k];
    if (!(value = frit_force(ev, value)))
        return false;
    if (*out || (!value->view && !frit_is_constant(value, Py_None)))
        return refuse(ev, call, "an output is repeated, or not an array");
    *out = value->view ? value : NULL;
    return true;
}

static bool read_outputs(frit_eval *ev, frit_ufunc_call *call, const frit_value *value)
{
    bool is_tuple = value->kind == FRIT_VALUE_TUPLE;
    if ((is_tuple ? value->count : 1) != details_of(call)->nout)
        return refuse(ev, call, "the number of outputs is wrong");
    for (int k = 0; k < details_of(call)->nout; k++)
        if (!read_output(ev, call, k, is_tuple ? value->items[k] : value))
            return false;
    return true;
}

static bool read_where(frit_eval *ev, frit_ufunc_call *call, const frit_value *value)
{
    if (frit_is_constant(value, Py_True))
        return true;
    if (value->view && frit_dtype_of(value) != FRIT_BOOL)
        return frit_raise(ev, PyExc_TypeError, "'where' must be an array of bools");
    value = frit_as_array(ev, value, &(frit_dtype){FRIT_BOOL});
    call->where = value ? value->view : NULL;
    return value;
}

static bool read_keyword(frit_eval *ev, frit_ufunc_call *call, PyObject *name,
                         const frit_value *value)
{
    frit_dtype dtype;
    if (frit_is_named(name, "out"))
        return read_outputs(ev, call, value);
    if (frit_is_named(name, "where"))
        return read_where(ev, call, value);
    if (frit_is_named(name, "casting"))
        return (call->casting = frit_demand(ev, value, "the casting rule"));
    if (!frit_is_named(name, "dtype"))
        return refuse(ev, call, "only out, where, dtype and casting may be named");
    if (frit_is_constant(value, Py_None))
        return true;
    return frit_read_dtype(ev, value, &dtype) && (call->dtype = frit_descriptor(dtype));
}

static bool is_elementwise(frit_eval *ev, const frit_ufunc_call *call)
{
    const PyUFuncObject *ufunc = details_of(call);
    return (!ufunc->core_enabled && ufunc->nargs <= FRIT_MAX_OPERANDS && ufunc->nin) ||
           frit_break(ev, FRIT_BREAK_OPAQUE_CALL, ufunc->name);
}

const frit_value *frit_call_ufunc(frit_eval *ev, PyObject *ufunc_object, const frit_args *args)
{
    frit_ufunc_call call = {.ufunc = ufunc_object};
    const PyUFuncObject *ufunc = details_of(&call);
    int positional = frit_positional(args);
    if (!is_elementwise(ev, &call))
        return NULL;
    if (positional < ufunc->nin || positional > ufunc->nargs)
        return frit_raise(ev, PyExc_TypeError, "%s() takes from %d to %d positional arguments",
                          ufunc->name, ufunc->nin, ufunc->nargs);

    for (int i = 0; i < args->count; i++) {
        const frit_value *value = args->values[i];
        if (i < ufunc->nin)
            call.operands[i] = value;
        else if (i < positional
                     ? !read_output(ev, &call, i - ufunc->nin, value)
                     : !read_keyword(ev, &call, PyTuple_GET_ITEM(args->keywords, i - positional),
                                     value))
            return NULL;
    }

    int given = 0;
    for (int i = ufunc->nin; i < ufunc->nargs; i++)
        given += call.operands[i] != NULL;
    if (given < ufunc->nout && (given || call.where))
        return refuse(ev, &call, "it needs an array for every output"), NULL;
    return frit_apply_ufunc(ev, call);
}

static bool update_in_place(frit_eval *ev, const frit_view *target, const frit_operand *source,
                            const void *data)
{
    frit_ufunc_call call = *(const frit_ufunc_call *)data;
    call.operands[0] = call.operands[details_of(&call)->nin] = frit_array_value(ev, target, 0);
    if (source)
        call.operands[1] = source->view ? frit_array_value(ev, source->view, 0)
                                        : frit_scalar_value(ev, source->node, false);
    return frit_apply_ufunc(ev, call);
}

const frit_value *frit_ufunc_at(frit_eval *ev, const frit_args *args)
{
    const frit_value *const *values = args->values;
    if (args->keywords || args->count < 3 || values[0]->kind != FRIT_VALUE_CONSTANT ||
        !PyObject_TypeCheck(values[0]->constant, &PyUFunc_Type) || !values[1]->view)
        return frit_break(ev, FRIT_BREAK_ARGUMENTS, "at", "it takes an array, indices and values");
    frit_ufunc_call call = {.ufunc = values[0]->constant};
    const PyUFuncObject *ufunc = details_of(&call);
    if (!is_elementwise(ev, &call))
        return NULL;
    if (ufunc->nout != 1 || ufunc->nin > 2 || args->count != 2 + ufunc->nin ||
        values[1]->flags & (FRIT_IS_READ_ONLY | FRIT_IS_TANGLED))
        return refuse(ev, &call, "`at` needs a writeable array and the ufunc's operands"), NULL;

    const frit_value *source = NULL;
    if (!(call.casting = frit_keep(ev, PyUnicode_FromString("unsafe"))) ||
        (ufunc->nin == 2 && !(source = frit_as_array(ev, values[3], NULL))) ||
        !frit_update_items(ev, values[1]->view, values[2], source, update_in_place, &call))
        return NULL;
    return frit_none_value(ev);
}

/* inputs.c: params, their guards, and the choice between constant and symbolic.
 *
 * A constant makes better code, and a symbol serves more calls. So what is small starts constant,
 * and turns symbolic for good once a capture sees a second value.
 */
#include "boundary/dtypes.h"
#include "boundary/guard.h"
#include "boundary/layout.h"
#include "boundary/state.h"
#include "ir/names.h"
#include "passes/pipeline.h"

enum { SMALL = 32 };

/* Sums of such ints, and their products with small ones, need no check for overflow. */
#define MODEST (INT64_C(1) << 40)

typedef struct {
    frit_boundary *bd;
    frit_builder b;
    const frit_route *route;
    const char *name;
} input;

static input input_at(frit_boundary *bd, const frit_route *route)
{
    const char *name = frit_route_name(bd, route);
    frit_origin *origin = frit_origin_new(bd->graph, name, NULL);
    return (input){bd, frit_builder_at_end(bd->graph, origin), route, name};
}

static frit_node *add_param(input *in, frit_feed feed, const char *name, frit_type type,
                            frit_range range, int64_t sample)
{
    assert(in->bd->feeds.count == in->bd->graph->params.count);
    feed.route = in->route;
    feed.is_i64 = frit_same_type(type, FRIT_SCALAR(FRIT_I64));
    FRIT_PUSH(frit_lasting(in->bd), in->bd->feeds, feed);
    return frit_add_param(&in->b, name, type, range, sample);
}

/* An i64 that is the probe's measure, within `range`. */
static frit_node *bounded(input *in, frit_probe probe, frit_feed feed, const char *name,
                          frit_range range)
{
    int64_t sample = frit_measure(in->bd->call, &probe);
    bool constant = range.low == range.high;
    frit_add_guard(in->bd,
                   (frit_guard){probe, range, .vital = !constant || feed.kind != FRIT_FEED_INT});
    if (constant)
        return frit_int(&in->b, sample);
    return add_param(in, feed, name, FRIT_SCALAR(FRIT_I64), range, sample);
}

static const frit_history *observe(input *in, int axis, int64_t value)
{
    frit_route *route = in->bd->routes->items[in->route->number];
    if (!route->history)
        route->history = PyMem_Calloc(FRIT_MAX_RANK, sizeof *route->history);
    frit_insist(in->bd, route->history);

    frit_history *history = &route->history[axis];
    if (!history->seen)
        *history = (frit_history){.first = value, .seen = true};
    history->varied |= value != history->first;
    history->negative |= value < 0;
    history->huge |= value > MODEST || value < -MODEST;
    in->bd->routes->varied |= history->varied;
    return history;
}

/* Scalars */

static frit_range int_range(input *in, int64_t value)
{
    const frit_history *history = observe(in, 0, value);
    bool small = value >= -SMALL && value <= SMALL;

    /* A global, cell or default is likely to stay. Once one size has moved, the ints that are
     * passed beside it are likely to follow, and each would cost a compile. */
    bool settled = !in->route->from_argument ||
                   (small && !(in->route->kind == FRIT_ROUTE_ARGUMENT && in->bd->routes->varied));
    if (in->bd->exporting)
        settled = false;
    if (!in->bd->settings->allow_dynamic_shape || (settled && !history->varied))
        return (frit_range){value, value};
    if (history->huge)
        return (frit_range){FRIT_NO_MEASURE + 1, INT64_MAX};
    return (frit_range){history->negative ? -MODEST : 0, MODEST};
}

static frit_node *python_int(input *in)
{
    frit_probe probe = {FRIT_PROBE_INT, .route = in->route};
    int64_t value = frit_measure(in->bd->call, &probe);
    if (value == FRIT_NO_MEASURE)
        return NULL;
    return bounded(in, probe, (frit_feed){FRIT_FEED_INT}, in->name, int_range(in, value));
}

static frit_node *typed_param(input *in, frit_feed feed, frit_dtype dtype, frit_range range,
                              int64_t sample)
{
    frit_guard_vital_type(in->bd, in->route);
    return add_param(in, feed, in->name, FRIT_SCALAR(dtype), range, sample);
}

frit_node *frit_constant_of(frit_boundary *bd, frit_builder *b, PyObject *number)
{
    if (PyBool_Check(number))
        return frit_truth(b, number == Py_True);
    if (PyLong_CheckExact(number)) {
        int overflow = 0;
        int64_t value = PyLong_AsLongLongAndOverflow(number, &overflow);
        return overflow ? NULL : frit_int(b, value);
    }
    if (PyFloat_CheckExact(number))
        return frit_number(b, FRIT_F64, PyFloat_AS_DOUBLE(number));
    if (PyComplex_CheckExact(number)) {
        frit_c128 value = {PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number)};
        return frit_const(b, FRIT_C128, (frit_slot){.c128 = value});
    }
    if (!frit_is_numpy_number(number))
        return NULL;

    PyArray_Descr *descr = PyArray_DescrFromScalar(number);
    frit_boundary_keep(bd, (PyObject *)descr);
    frit_dtype dtype;
    if (!frit_dtype_of_number(descr->type_num, &dtype))
        return NULL;
    frit_slot value = {0};
    PyArray_ScalarAsCtype(number, &value);
    return frit_const(b, dtype, value);
}

static frit_node *pinned(input *in, PyObject *number)
{
    frit_guard_value(in->bd, in->route);
    return frit_constant_of(in->bd, &in->b, number);
}

static frit_node *numpy_number(input *in, PyObject *number)
{
    const frit_node *constant = frit_constant_of(in->bd, &in->b, number);
    if (!constant)
        return NULL;

    frit_dtype dtype = constant->type.dtype;
    int64_t sample = 0;
    if (frit_dtype_in(dtype, FRIT_BI)) {
        if (!in->bd->settings->allow_dynamic_shape)
            return pinned(in, number);
        if (!frit_as_int(constant, &sample))
            sample = frit_const_value(constant).i64;
    }
    return typed_param(in, (frit_feed){FRIT_FEED_NUMPY}, dtype, frit_dtype_range(dtype), sample);
}

static frit_node *scalar(input *in, PyObject *value)
{
    if (PyBool_Check(value) || (in->bd->exporting && !in->route->from_argument))
        return pinned(in, value);
    if (PyLong_CheckExact(value))
        return python_int(in);
    if (PyFloat_CheckExact(value))
        return typed_param(in, (frit_feed){FRIT_FEED_FLOAT}, FRIT_F64, FRIT_ANY_INT, 0);
    if (PyComplex_CheckExact(value))
        return typed_param(in, (frit_feed){FRIT_FEED_COMPLEX}, FRIT_C128, FRIT_ANY_INT, 0);
    return frit_is_numpy_number(value) ? numpy_number(in, value) : NULL;
}

frit_node *frit_input_scalar(frit_boundary *bd, const frit_route *route)
{
    frit_node *node = frit_notes_on(bd, route)->scalar;
    if (node)
        return node;
    input in = input_at(bd, route);
    node = scalar(&in, frit_route_value(bd, route));
    if (!node)
        frit_guard_value(bd, route);
    return frit_notes_on(bd, route)->scalar = node;
}

PyObject *frit_input_sample(frit_boundary *bd, const frit_node *node)
{
    if (node->op != FRIT_OP_PARAM)
        return NULL;
    const frit_route *route = bd->feeds.items[node->attrs[0]].route;
    return frit_notes_on(bd, route)->scalar == node ? frit_route_value(bd, route) : NULL;
}

/* Arrays */

static PyArrayObject *array_of(frit_boundary *bd, const frit_route *route)
{
    return (PyArrayObject *)frit_route_value(bd, route);
}

static frit_node *equal_dim(input *in, int axis, int64_t length)
{
    frit_boundary *bd = in->bd;
    for (size_t k = 0; k < bd->feeds.count; k++) {
        frit_feed feed = bd->feeds.items[k];
        if (feed.kind == FRIT_FEED_DIM && bd->graph->params.items[k].sample == length) {
            frit_probe same = {FRIT_PROBE_SAME_DIM, axis, feed.axis, in->route, feed.route};
            frit_guard_measure(bd, same, true);
            return bd->graph->params.items[k].node;
        }
    }
    return NULL;
}

static frit_node *dim(input *in, int axis)
{
    const frit_settings *settings = in->bd->settings;
    int64_t length = PyArray_DIM(array_of(in->bd, in->route), axis);
    bool varied = observe(in, axis, length)->varied;

    frit_range range = {length, length};
    if (settings->allow_dynamic_shape && length >= settings->specialized_dim_numbers &&
        (varied || length > SMALL || in->bd->exporting)) {
        frit_node *shared = equal_dim(in, axis, length);
        if (shared)
            return shared;
        range = (frit_range){settings->specialized_dim_numbers, FRIT_MAX_SIZE};
    }
    return bounded(in, (frit_probe){FRIT_PROBE_DIM, axis, .route = in->route},
                   (frit_feed){FRIT_FEED_DIM, axis},
                   frit_size_name(in->bd->graph->ctx, in->name, axis), range);
}

static frit_node *loose_stride(input *in, int axis)
{
    frit_probe probe = {FRIT_PROBE_STRIDE, axis, .route = in->route};
    int64_t stride = frit_measure(in->bd->call, &probe);
    frit_range range = {stride, stride};
    if (in->bd->settings->allow_dynamic_shape && stride > 1)
        range = (frit_range){2, FRIT_MAX_SIZE};
    else if (in->bd->settings->allow_dynamic_shape && stride < -1)
        range = (frit_range){-FRIT_MAX_SIZE, -2};
    return bounded(in, probe, (frit_feed){FRIT_FEED_STRIDE, axis},
                   frit_format(in->bd->graph->ctx, "%s.strides[%d]", in->name, axis), range);
}

static void dense_strides(input *in, int rank, bool fortran, frit_node *const dims[], int order[],
                          frit_node *strides[])
{
    frit_node *stride = frit_int(&in->b, 1);
    for (int k = rank; k--;) {
        order[k] = fortran ? rank - 1 - k : k;
        strides[order[k]] = stride;
        stride = frit_mul(&in->b, stride, dims[order[k]]);
    }
}

/* Groups are numbered by their first param. */
static frit_node *grouped_ref(input *in, frit_dtype dtype)
{
    frit_boundary *bd = in->bd;
    frit_node *ref =
        add_param(in, (frit_feed){FRIT_FEED_REF}, in->name, FRIT_REF(dtype), FRIT_ANY_INT, 0);
    bd->ref_count++;

    frit_param *params = bd->graph->params.items;
    size_t last = bd->feeds.count - 1;
    params[last].group = (int)last;
    for (size_t k = 0; k < last; k++) {
        if (bd->feeds.items[k].kind != FRIT_FEED_REF ||
            frit_arrays_are_apart(array_of(bd, bd->feeds.items[k].route), array_of(bd, in->route)))
            continue;
        int kept = FRIT_MIN(params[k].group, params[last].group);
        int dropped = FRIT_MAX(params[k].group, params[last].group);
        for (size_t member = 0; member <= last; member++)
            if (params[member].group == dropped)
                params[member].group = kept;
    }
    return ref;
}

static bool fits(int64_t size)
{
    return size >= -FRIT_MAX_SIZE && size <= FRIT_MAX_SIZE;
}

static const char *fault_of_geometry(frit_boundary *bd, const frit_route *route, bool dense)
{
    for (int axis = 0; axis < PyArray_NDIM(array_of(bd, route)); axis++) {
        frit_probe probe = {FRIT_PROBE_DIM, axis, .route = route};
        if (!dense && fits(frit_measure(bd->call, &probe)))
            probe.kind = FRIT_PROBE_STRIDE;
        if (!fits(frit_measure(bd->call, &probe))) {
            frit_guard_measure(bd, probe, true);
            return "has a length or a stride that frit does not compile";
        }
    }
    if (!dense && frit_guard_measure(bd, (frit_probe){FRIT_PROBE_ORDER, .route = route}, true) < 0)
        return "has more elements than frit compiles";
    return NULL;
}

static const char *fault_of_array(frit_boundary *bd, const frit_route *route, frit_dtype *dtype)
{
    PyArrayObject *array = array_of(bd, route);
    if (!PyArray_CheckExact(array)) {
        frit_guard_vital_type(bd, route);
        return "is of a subclass of ndarray";
    }
    int64_t layout = frit_guard_measure(bd, (frit_probe){FRIT_PROBE_LAYOUT, .route = route}, true);
    if (layout & FRIT_LAYOUT_ODD_DTYPE || !frit_dtype_of_number(PyArray_TYPE(array), dtype))
        return "has a dtype that frit does not compile";
    if (layout & FRIT_LAYOUT_UNALIGNED)
        return "is not aligned";
    if (PyArray_NDIM(array) > FRIT_MAX_RANK)
        return "has more dimensions than frit compiles";
    return fault_of_geometry(bd, route, PyArray_ISONESEGMENT(array));
}

const frit_array_input *frit_input_array(frit_boundary *bd, const frit_route *route,
                                         const char **why)
{
    if (frit_notes_on(bd, route)->array)
        return frit_notes_on(bd, route)->array;
    frit_dtype dtype;
    *why = fault_of_array(bd, route, &dtype);
    if (*why)
        return NULL;

    input in = input_at(bd, route);
    PyArrayObject *array = array_of(bd, route);
    int rank = PyArray_NDIM(array);
    frit_array_input *made = FRIT_NEW(bd->graph->ctx, frit_array_input, 1);
    frit_node *ref = grouped_ref(&in, dtype), *dims[FRIT_MAX_RANK], *strides[FRIT_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        dims[axis] = dim(&in, axis);

    if (PyArray_ISONESEGMENT(array)) {
        dense_strides(&in, rank, !PyArray_IS_C_CONTIGUOUS(array), dims, made->order, strides);
    } else {
        frit_memory_order(array, made->order);
        for (int axis = 0; axis < rank; axis++)
            strides[axis] = loose_stride(&in, axis);
    }
    made->view = frit_view_of(&in.b, frit_array(&in.b, ref, rank, dims, strides));
    bd->graph->params.items[ref->attrs[0]].array = made->view->array;
    made->writable = PyArray_ISWRITEABLE(array);
    bd->has_empty_input |= PyArray_SIZE(array) == 0;
    return frit_notes_on(bd, route)->array = made;
}

const frit_route *frit_guard_aliasing(frit_boundary *bd)
{
    const bool *written = frit_written_params(bd->graph);
    const frit_feed *feeds = bd->feeds.items;
    for (size_t k = 0; k < bd->feeds.count; k++) {
        if (feeds[k].kind != FRIT_FEED_REF || !written[k])
            continue;
        frit_probe probe = {FRIT_PROBE_DISTINCT, .route = feeds[k].route};
        if (!PyArray_ISONESEGMENT(array_of(bd, probe.route)) &&
            !frit_guard_measure(bd, probe, true))
            return probe.route;

        /* Code for arrays that overlap is right for any, so only their being apart is guarded. */
        probe.kind = FRIT_PROBE_APART;
        for (size_t j = 0; j < bd->feeds.count; j++) {
            probe.other = feeds[j].route;
            if (feeds[j].kind == FRIT_FEED_REF && (j < k || !written[j]) &&
                frit_measure(bd->call, &probe))
                FRIT_PUSH(frit_lasting(bd), bd->guards, (frit_guard){probe, {1, 1}, .vital = true});
        }
    }
    return NULL;
}

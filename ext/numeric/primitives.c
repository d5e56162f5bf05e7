#include "numeric/primitives.h"

#include "boundary/host.h"
#include "numeric/arguments.h"
#include "numeric/asarray.h"
#include "numeric/inline_ufuncs.h"
#include "numeric/masks.h"

/* Arguments are forced, and `x` has nulls for optional ones that were left out. */
#define PRIMITIVE(name)                                                       \
    static const frit_value *name(frit_eval *ev, const frit_value *const x[], \
                                  int count __attribute__((unused)))

static const frit_value *ints_value(frit_eval *ev, int count, const int numbers[])
{
    frit_dims shape = {count, {0}};
    for (int k = 0; k < count; k++)
        shape.dims[k] = frit_int(ev->b, numbers[k]);
    return frit_shape_value(ev, &shape);
}

static const frit_value *new_value(frit_eval *ev, const frit_view *view)
{
    return view ? frit_array_value(ev, view, 0) : NULL;
}

/* What capture knows */

PRIMITIVE(is_constant)
{
    return frit_bool_value(
        ev, x[0]->kind == FRIT_VALUE_CONSTANT ||
                (x[0]->kind == FRIT_VALUE_SCALAR && x[0]->node->op == FRIT_OP_CONST));
}

PRIMITIVE(constant)
{
    return frit_constant_value(ev, frit_demand(ev, x[0], "an argument that decides a type"));
}

PRIMITIVE(likely)
{
    frit_node *condition = frit_truth_of(ev, x[0]);
    return condition ? frit_bool_value(ev, frit_speculate(ev->b, condition)) : NULL;
}

PRIMITIVE(estimate)
{
    frit_node *n = frit_numeric_index(ev, x[0]);
    return n ? frit_int_value(ev, frit_estimate(ev->graph, n)) : NULL;
}

PRIMITIVE(evaluate)
{
    PyObject **objects = FRIT_NEW(ev->ctx, PyObject *, (size_t)count);
    for (int i = 0; i < count; i++)
        if (!(objects[i] = frit_demand(ev, x[i], "an argument that decides a type")))
            return NULL;
    PyObject *result = PyObject_Vectorcall(objects[0], objects + 1, (size_t)count - 1, NULL);
    return result ? frit_constant_value(ev, frit_keep(ev, result)) : frit_raise_pending(ev);
}

static frit_failure_kind failure_kind(const frit_value *error)
{
    static const char *const names[] = {
#define X(id, name) name,
        FRIT_FAILURE_KINDS(X)
#undef X
    };
    assert(error->kind == FRIT_VALUE_CONSTANT && PyType_Check(error->constant));
    for (size_t kind = 0; kind < FRIT_COUNT(names); kind++)
        if (!strcmp(((PyTypeObject *)error->constant)->tp_name, names[kind]))
            return (frit_failure_kind)kind;
    return FRIT_FAILURE_BAIL;
}

PRIMITIVE(require)
{
    frit_node *condition = frit_truth_of(ev, x[0]), *details[FRIT_MAX_DETAILS];
    const char *message = condition ? frit_read_message(ev, x[2]) : NULL;
    if (!message)
        return NULL;
    for (int k = 0; k < FRIT_MAX_DETAILS; k++)
        if (!(details[k] = 3 + k < count ? frit_numeric_index(ev, x[3 + k]) : frit_int(ev->b, 0)))
            return NULL;
    frit_failure_kind kind = failure_kind(x[1]);
    if (kind == FRIT_FAILURE_BAIL && frit_is_int(condition, 0))
        return frit_break(ev, FRIT_BREAK_LIBRARY, message);
    return frit_expect(ev, condition, kind, message, details[0], details[1], details[2], details[3])
               ? frit_none_value(ev)
               : NULL;
}

PRIMITIVE(unsupported)
{
    const char *reason = frit_read_message(ev, x[0]);
    return reason ? frit_break(ev, FRIT_BREAK_LIBRARY, reason) : NULL;
}

/* Making arrays */

static const frit_view *allocate(frit_eval *ev, const frit_value *lengths, const frit_value *type,
                                 const frit_value *axes, frit_order *order)
{
    frit_dims shape;
    frit_dtype dtype;
    if (!frit_read_dtype(ev, type, &dtype) || !frit_read_axes(ev, axes, order, NULL) ||
        !frit_read_shape(ev, lengths, &shape))
        return NULL;
    return frit_new_array(ev->b, dtype, &shape, order);
}

PRIMITIVE(empty)
{
    frit_order order;
    return new_value(ev, allocate(ev, x[0], x[1], x[2], &order));
}

PRIMITIVE(tabulate)
{
    frit_order order;
    const frit_view *result = allocate(ev, x[0], x[1], x[3], &order);
    if (!result)
        return NULL;
    frit_dims shape = frit_dims_of(result);
    frit_nest nest = frit_begin_nest(ev->b, shape.rank, shape.dims, order.axes);
    const frit_value *element = frit_inline_callback(ev, x[2], &nest, &result->array->type.dtype);
    if (!element)
        return NULL;
    frit_view_store(ev->b, result, nest.indices, element->node);
    frit_end_nest(ev->b, &nest);
    return new_value(ev, result);
}

PRIMITIVE(memory_order)
{
    const frit_view **views = FRIT_NEW(ev->ctx, const frit_view *, (size_t)count);
    int rank = 0;
    for (int i = 0; i < count; i++)
        if ((views[i] = x[i]->view))
            rank = FRIT_MAX(rank, views[i]->rank);
    frit_order order = count == 1 && rank ? frit_order_like(ev->b, views[0])
                                          : frit_common_order(ev->b, rank, count, views);
    return ints_value(ev, rank, order.axes);
}

PRIMITIVE(asarray)
{
    frit_dtype dtype;
    if (frit_is_given(x[1]) && !frit_read_dtype(ev, x[1], &dtype))
        return NULL;
    return frit_as_any_array(ev, x[0], frit_is_given(x[1]) ? &dtype : NULL);
}

PRIMITIVE(astype)
{
    frit_dtype dtype;
    frit_order order;
    const frit_view *view = frit_read_view(ev, x[0]);
    if (!view || !frit_read_dtype(ev, x[1], &dtype) || !frit_read_axes(ev, x[2], &order, NULL))
        return NULL;
    return new_value(ev, frit_copy(ev->b, view, dtype, &order));
}

PRIMITIVE(nonzero)
{
    const frit_view *view = frit_read_view(ev, x[0]), *indices[FRIT_MAX_RANK];
    const frit_value *arrays[FRIT_MAX_RANK];
    if (!view)
        return NULL;
    frit_nonzero(ev, view, indices);
    for (int axis = 0; axis < view->rank; axis++)
        arrays[axis] = new_value(ev, indices[axis]);
    return frit_tuple_value(ev, view->rank, arrays);
}

/* Elements */

PRIMITIVE(load)
{
    frit_dims index;
    const frit_view *view = frit_read_view(ev, x[0]);
    if (!view || !frit_read_integers(ev, x[1], &index))
        return NULL;
    assert(index.rank == view->rank);
    return frit_scalar_value(ev, frit_view_load(ev->b, view, index.dims), false);
}

PRIMITIVE(store)
{
    frit_dims index;
    frit_node *element = frit_cast_number(ev, x[2], frit_dtype_of(x[0]));
    if (!element || !frit_read_integers(ev, x[1], &index))
        return NULL;
    assert(index.rank == x[0]->view->rank);
    frit_view_store(ev->b, x[0]->view, index.dims, element);
    return frit_none_value(ev);
}

PRIMITIVE(each)
{
    frit_dims shape;
    if (!frit_read_integers(ev, x[0], &shape))
        return NULL;
    frit_nest nest = frit_begin_nest(ev->b, shape.rank, shape.dims, NULL);
    if (!frit_inline_callback(ev, x[1], &nest, NULL))
        return NULL;
    frit_end_nest(ev->b, &nest);
    return frit_none_value(ev);
}

/* Reads numeric operands as their common dtype, made inexact if that is asked for. */
static bool read_promoted(frit_eval *ev, const frit_value *const x[], int count, bool inexact,
                          frit_mapping *mapping)
{
    const frit_value *operands[4];
    for (int i = 0; i < count; i++)
        if (!(operands[i] = frit_as_numeric(ev, x[i])))
            return false;
    operands[count] = frit_scalar_value(ev, frit_number(ev->b, FRIT_F64, 0), true);
    PyObject *descriptor = frit_result_type(ev, count + inexact, operands);
    if (!descriptor || !frit_read_descriptor(ev, descriptor, &mapping->result))
        return false;

    for (int i = 0; i < count; i++) {
        frit_operand *operand = &mapping->operands[mapping->count++];
        *operand = (frit_operand){.view = operands[i]->view, .dtype = mapping->result};
        if (!operand->view || !operand->view->rank) {
            operand->view = NULL;
            if (!(operand->node = frit_cast_number(ev, operands[i], mapping->result)))
                return false;
        }
    }
    return true;
}

static frit_node *choose(frit_builder *b, const void *data, frit_node *x[])
{
    (void)data;
    return frit_select(b, x[0], x[1], x[2]);
}

PRIMITIVE(select_)
{
    frit_mapping mapping = {choose, .count = 1};
    const frit_value *condition = frit_as_numeric(ev, x[0]);
    if (!condition || !frit_read_operand(ev, condition, FRIT_BOOL, &mapping.operands[0]) ||
        !read_promoted(ev, x + 1, 2, false, &mapping))
        return NULL;
    const frit_value *result = frit_map(ev, &mapping);
    if (result && !result->view && frit_is_python_number(x[1]) && frit_is_python_number(x[2]))
        return frit_python_number(ev, result->node);
    return result;
}

static frit_node *apply_op(frit_builder *b, const void *data, frit_node *x[])
{
    frit_op op = *(const frit_op *)data;
    if (op == FRIT_OP_FMA && !frit_node_in(x[0], FRIT_F))
        return OP(ADD, OP(MUL, x[0], x[1]), x[2]);
    return frit_apply(b, op, x);
}

static const frit_value *map_op(frit_eval *ev, frit_op op, const frit_value *const x[])
{
    frit_mapping mapping = {apply_op, .data = &op};
    if (!read_promoted(ev, x, frit_ops[op].arity, op != FRIT_OP_FMA, &mapping))
        return NULL;
    if (op != FRIT_OP_FMA && !frit_dtype_in(mapping.result, frit_ops[op].families))
        return frit_break(ev, FRIT_BREAK_OPERANDS, frit_ops[op].name, "complex numbers");
    mapping.result = frit_result_dtype(op, mapping.result);
    return frit_map(ev, &mapping);
}

/* Reductions */

static bool read_reduction(frit_eval *ev, const frit_value *ufunc, const frit_value *type,
                           frit_op *op, frit_dtype *dtype)
{
    const frit_inline_ufunc *form = frit_inline_form(ufunc->constant);
    assert(form);
    *op = form->op;
    if (!frit_read_dtype(ev, type, dtype))
        return false;
    return frit_dtype_in(*dtype, frit_is_logical(form) ? FRIT_B : form->families) ||
           frit_break(ev, FRIT_BREAK_OPERANDS, form->name, frit_dtypes[*dtype].name);
}

PRIMITIVE(fold)
{
    frit_op op;
    frit_dtype dtype;
    frit_dims shape;
    if (!read_reduction(ev, x[0], x[2], &op, &dtype) || !frit_read_integers(ev, x[1], &shape))
        return NULL;
    frit_nest nest = frit_begin_nest(ev->b, shape.rank, shape.dims, NULL);
    const frit_value *element = frit_inline_callback(ev, x[3], &nest, &dtype);
    if (!element)
        return NULL;
    return frit_scalar_value(ev, frit_reduce_nest(ev->b, &nest, op, element->node), false);
}

PRIMITIVE(reduce)
{
    frit_op op;
    frit_dtype dtype;
    frit_order axes;
    int reduced;
    const frit_view *view = frit_read_view(ev, x[1]);
    PyObject *keep = view ? frit_demand(ev, x[4], "keepdims") : NULL;
    if (!keep || !read_reduction(ev, x[0], x[3], &op, &dtype) ||
        !frit_read_axes(ev, x[2], &axes, &reduced))
        return NULL;
    unsigned set = 0;
    for (int k = 0; k < reduced; k++)
        set |= 1U << axes.axes[k];
    return frit_reduce(ev, op, view, set, dtype, PyObject_IsTrue(keep) == 1);
}

PRIMITIVE(matmul)
{
    frit_builder *b = ev->b;
    const frit_view *left = x[0]->view, *right = x[1]->view;
    frit_dims shape = frit_dims_of(left);
    shape.dims[shape.rank - 1] = right->axes[shape.rank - 1].length;
    const frit_view *result = frit_new_array(b, frit_dtype_of(x[0]), &shape, NULL);
    frit_node *left_array = frit_view_array(b, left);
    frit_matmul(b, result->array, left_array, frit_view_array(b, right));
    return new_value(ev, result);
}

/* Views */

PRIMITIVE(transpose)
{
    frit_order axes;
    if (!frit_read_axes(ev, x[1], &axes, NULL))
        return NULL;
    return frit_view_value(ev, x[0], frit_view_permute(ev->b, x[0]->view, axes.axes));
}

PRIMITIVE(reshape)
{
    frit_node *is_view;
    const frit_value *array = frit_as_array(ev, x[0], NULL);
    const frit_view *view = array ? frit_reshape(ev, array->view, x[1], &is_view) : NULL;
    if (!view)
        return NULL;
    return frit_is_int(is_view, 0) ? new_value(ev, view) : frit_view_value(ev, array, view);
}

PRIMITIVE(broadcast_shapes)
{
    frit_dims shape = {0}, other;
    for (int i = 0; i < count; i++)
        if (!frit_read_shape(ev, x[i], &other) ||
            !frit_broadcast(ev, &shape, &other, FRIT_FAILURE_VALUE))
            return NULL;
    return frit_shape_value(ev, &shape);
}

static const frit_value *read_only_value(frit_eval *ev, const frit_view *view)
{
    return view ? frit_array_value(ev, view, FRIT_IS_VIEW | FRIT_IS_READ_ONLY) : NULL;
}

PRIMITIVE(broadcast_to)
{
    frit_dims shape;
    const frit_view *view = frit_read_view(ev, x[0]);
    if (!view || !frit_read_shape(ev, x[1], &shape))
        return NULL;
    return read_only_value(ev, frit_broadcast_to(ev, view, &shape));
}

PRIMITIVE(read_only)
{
    return read_only_value(ev, x[0]->view);
}

static const frit_view *moved_last(frit_builder *b, const frit_view *view, int axis)
{
    frit_order order = frit_c_order();
    for (int k = axis; k < view->rank; k++)
        order.axes[k] = k + 1 < view->rank ? k + 1 : axis;
    return frit_view_permute(b, view, order.axes);
}

PRIMITIVE(diagonal)
{
    frit_builder *b = ev->b;
    const frit_view *view = x[0]->view;
    int first, second;
    if (!frit_read_axis(ev, x[1], &first) || !frit_read_axis(ev, x[2], &second))
        return NULL;
    frit_node *m = view->axes[first].length, *n = view->axes[second].length;
    frit_node *length = frit_speculate(b, OP(LE, m, n)) ? m : OP(MIN, m, n);
    view = frit_view_diagonal(b, view, first, second, length);
    return frit_view_value(ev, x[0], moved_last(b, view, first - (first > second)));
}

PRIMITIVE(windows)
{
    frit_builder *b = ev->b;
    const frit_view *view = x[0]->view;
    frit_node *length = frit_numeric_index(ev, x[2]);
    int axis;
    if (!length || !frit_read_axis(ev, x[1], &axis) || !frit_allow_rank(ev, (size_t)view->rank + 1))
        return NULL;
    frit_node *starts = frit_offset(b, frit_sub(b, view->axes[axis].length, length), 1);
    view = frit_view_windows(b, view, axis, starts, INT(1), length);
    return frit_view_value(ev, x[0], moved_last(b, view, axis + 1));
}

/* Calling out */

PRIMITIVE(call_loop)
{
    int ignored;
    const char *error = NULL;
    const frit_view **outputs = frit_read_views(ev, x[1], &ignored);
    const frit_view **inputs = outputs ? frit_read_views(ev, x[2], &ignored) : NULL;
    PyObject *gufunc = inputs ? frit_demand(ev, x[0], "the gufunc") : NULL;
    if (!gufunc || (frit_is_given(x[3]) && !(error = frit_read_message(ev, x[3]))))
        return NULL;
    if (!frit_call_loop(ev->boundary, ev->b, gufunc, inputs, outputs, error))
        return frit_break(ev, FRIT_BREAK_OPERANDS, ((PyUFuncObject *)gufunc)->name, "these dtypes");
    return frit_none_value(ev);
}

PRIMITIVE(call_python)
{
    int written;
    frit_values given = {0};
    const frit_view **outputs = frit_read_views(ev, x[1], &written);
    if (!outputs || !frit_items_of(ev, x[2], &given))
        return NULL;

    int total = written + (int)given.count;
    frit_result **arguments = FRIT_NEW(ev->ctx, frit_result *, (size_t)total);
    frit_exporter e = frit_begin_callback(ev->boundary, ev->b, written, outputs);
    frit_result *function = frit_export_value(ev, &e, x[0]);
    for (int i = 0; function && i < total; i++)
        if (!(arguments[i] = i < written ? frit_callback_output(&e, i)
                                         : frit_export_value(ev, &e, given.items[i - written])))
            return NULL;
    if (!function)
        return NULL;
    frit_result *call = frit_result_call(ev->boundary, function, total, arguments, NULL);
    frit_end_callback(&e, "python", call, x[3] && frit_is_constant(x[3], Py_True));
    return frit_none_value(ev);
}

enum { ANY_NUMBER = INT_MAX, LONGEST_SIGNATURE = 5 };

static const struct {
    const char *name;
    int fewest, most;
    const frit_value *(*call)(frit_eval *ev, const frit_value *const x[], int count);
    frit_op op; /* For those without a function. */
} primitives[] = {
    {"is_constant", 1, 1, is_constant, 0},
    {"constant", 1, 1, constant, 0},
    {"likely", 1, 1, likely, 0},
    {"estimate", 1, 1, estimate, 0},
    {"evaluate", 1, ANY_NUMBER, evaluate, 0},
    {"require", 3, 3 + FRIT_MAX_DETAILS, require, 0},
    {"unsupported", 1, 1, unsupported, 0},
    {"empty", 2, 3, empty, 0},
    {"memory_order", 0, ANY_NUMBER, memory_order, 0},
    {"asarray", 1, 2, asarray, 0},
    {"astype", 2, 3, astype, 0},
    {"tabulate", 3, 4, tabulate, 0},
    {"nonzero", 1, 1, nonzero, 0},
    {"load", 2, 2, load, 0},
    {"store", 3, 3, store, 0},
    {"each", 2, 2, each, 0},
    {"select", 3, 3, select_, 0},
    {"fold", 4, 4, fold, 0},
    {"reduce", 5, 5, reduce, 0},
    {"matmul", 2, 2, matmul, 0},
    {"transpose", 2, 2, transpose, 0},
    {"reshape", 2, 2, reshape, 0},
    {"broadcast_shapes", 0, ANY_NUMBER, broadcast_shapes, 0},
    {"broadcast_to", 2, 2, broadcast_to, 0},
    {"diagonal", 3, 3, diagonal, 0},
    {"windows", 3, 3, windows, 0},
    {"read_only", 1, 1, read_only, 0},
    {"fma", 3, 3, NULL, FRIT_OP_FMA},
    {"make_complex", 2, 2, NULL, FRIT_OP_COMPLEX},
    {"erf", 1, 1, NULL, FRIT_OP_ERF},
    {"erfc", 1, 1, NULL, FRIT_OP_ERFC},
    {"gamma", 1, 1, NULL, FRIT_OP_GAMMA},
    {"lgamma", 1, 1, NULL, FRIT_OP_LGAMMA},
    {"digamma", 1, 1, NULL, FRIT_OP_DIGAMMA},
    {"call_loop", 3, 4, call_loop, 0},
    {"call_python", 3, 4, call_python, 0},
};

static const frit_value *call_named(frit_eval *ev, const char *name, const frit_args *args)
{
    size_t k = 0;
    while (k < FRIT_COUNT(primitives) && strcmp(primitives[k].name, name) != 0)
        k++;
    if (k == FRIT_COUNT(primitives) || args->keywords || args->count < primitives[k].fewest ||
        args->count > primitives[k].most)
        return frit_break(ev, FRIT_BREAK_ARGUMENTS, name, "they do not match its declaration");

    size_t room = (size_t)args->count + LONGEST_SIGNATURE;
    const frit_value **x = FRIT_NEW(ev->ctx, const frit_value *, room);
    for (int i = 0; i < args->count; i++)
        x[i] = args->values[i];
    return primitives[k].call ? primitives[k].call(ev, x, args->count)
                              : map_op(ev, primitives[k].op, x);
}

bool frit_call_primitive(frit_eval *ev, PyObject *callee, const frit_args *args,
                         const frit_value **result)
{
    PyObject *module = PyFunction_Check(callee) ? PyFunction_GetModule(callee) : NULL;
    if (!module || !PyUnicode_Check(module) ||
        PyUnicode_CompareWithASCIIString(module, "frit._primitives"))
        return false;
    PyObject *name = frit_keep(ev, PyObject_GetAttrString(callee, "__name__"));
    *result = name ? call_named(ev, PyUnicode_AsUTF8(name), args) : NULL;
    return true;
}

/* array_primitives.c: the primitives that make, read and reduce arrays. */
#include "numeric/arguments.h"
#include "numeric/asarray.h"
#include "numeric/inline_ufuncs.h"
#include "numeric/masks.h"
#include "numeric/primitives.h"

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
    return frit_array_value(ev, allocate(ev, x[0], x[1], x[2], &order), 0);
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
    return frit_array_value(ev, result, 0);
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
    frit_dims axes = {rank, {0}};
    for (int level = 0; level < rank; level++)
        axes.dims[level] = frit_int(ev->b, order.axes[level]);
    return frit_shape_value(ev, &axes);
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
    return frit_array_value(ev, frit_copy(ev->b, view, dtype, &order), 0);
}

PRIMITIVE(nonzero)
{
    const frit_view *view = frit_read_view(ev, x[0]), *indices[FRIT_MAX_RANK];
    const frit_value *arrays[FRIT_MAX_RANK];
    if (!view)
        return NULL;
    frit_nonzero(ev, view, indices);
    for (int axis = 0; axis < view->rank; axis++)
        arrays[axis] = frit_array_value(ev, indices[axis], 0);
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

#define OP_PRIMITIVE(name, id)              \
    PRIMITIVE(name##_op)                    \
    {                                       \
        return map_op(ev, FRIT_OP_##id, x); \
    }

OP_PRIMITIVE(fma, FMA)
OP_PRIMITIVE(make_complex, COMPLEX)
OP_PRIMITIVE(erf, ERF)
OP_PRIMITIVE(erfc, ERFC)
OP_PRIMITIVE(gamma, GAMMA)
OP_PRIMITIVE(lgamma, LGAMMA)
OP_PRIMITIVE(digamma, DIGAMMA)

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
    return frit_array_value(ev, result, 0);
}

const frit_primitive frit_array_primitives[] = {
    {"empty", 2, 3, empty},
    {"memory_order", 0, INT_MAX, memory_order},
    {"asarray", 1, 2, asarray},
    {"astype", 2, 3, astype},
    {"tabulate", 3, 4, tabulate},
    {"nonzero", 1, 1, nonzero},
    {"load", 2, 2, load},
    {"store", 3, 3, store},
    {"each", 2, 2, each},
    {"select", 3, 3, select_},
    {"fold", 4, 4, fold},
    {"reduce", 5, 5, reduce},
    {"matmul", 2, 2, matmul},
    {"fma", 3, 3, fma_op},
    {"make_complex", 2, 2, make_complex_op},
    {"erf", 1, 1, erf_op},
    {"erfc", 1, 1, erfc_op},
    {"gamma", 1, 1, gamma_op},
    {"lgamma", 1, 1, lgamma_op},
    {"digamma", 1, 1, digamma_op},
    {0},
};

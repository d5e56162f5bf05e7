/* value.c: constants, params and the other pure values. */
#include "ir/fold.h"
#include "ir/intern.h"
#include "ir/linear.h"

#include <string.h>

frit_builder frit_builder_at_end(frit_graph *g, const frit_origin *origin)
{
    return (frit_builder){.graph = g, .region = g->body, .origin = origin};
}

frit_builder frit_builder_before(frit_graph *g, frit_node *statement)
{
    return (frit_builder){g, statement->region, statement, statement->facts, statement->origin};
}

frit_node *frit_const(frit_builder *b, frit_dtype dtype, frit_slot value)
{
    int64_t words[2] = {0};
    memcpy(words, &value, (size_t)frit_dtypes[dtype].bytes);
    return frit_intern(
        b,
        &(frit_node){.op = FRIT_OP_CONST, .type = FRIT_SCALAR(dtype), .nattrs = 2, .attrs = words});
}

frit_node *frit_int(frit_builder *b, int64_t value)
{
    return frit_const(b, FRIT_I64, (frit_slot){.i64 = value});
}

frit_node *frit_truth(frit_builder *b, bool value)
{
    return frit_const(b, FRIT_BOOL, (frit_slot){.boolean = value});
}

frit_node *frit_number(frit_builder *b, frit_dtype dtype, double value)
{
    return frit_cast(b, dtype, frit_const(b, FRIT_F64, (frit_slot){.f64 = value}));
}

frit_node *frit_undef(frit_builder *b, frit_type type)
{
    return frit_intern(b, &(frit_node){.op = FRIT_OP_UNDEF, .type = type});
}

frit_slot frit_const_value(const frit_node *constant)
{
    frit_slot value;
    memcpy(&value, constant->attrs, sizeof value);
    return value;
}

bool frit_as_int(const frit_node *node, int64_t *value)
{
    frit_dtype dtype = node->type.dtype;
    if (node->op != FRIT_OP_CONST || !frit_dtype_in(dtype, FRIT_BI))
        return false;
    frit_slot slot = frit_const_value(node);
    *value = dtype == FRIT_I64 ? slot.i64 : frit_fold_cast(FRIT_I64, dtype, slot).i64;
    return dtype != FRIT_U64 || *value >= 0;
}

bool frit_is_int(const frit_node *node, int64_t value)
{
    int64_t actual;
    return frit_as_int(node, &actual) && actual == value;
}

frit_node *frit_add_param(frit_builder *b, const char *name, frit_type type, frit_range range,
                          int64_t sample)
{
    frit_graph *g = b->graph;
    int64_t position = (int64_t)g->params.count;
    frit_node *node = frit_intern(
        b, &(frit_node){.op = FRIT_OP_PARAM, .type = type, .nattrs = 1, .attrs = &position});
    frit_narrow(node, range);
    FRIT_PUSH(g->ctx, g->params, (frit_param){.node = node, .name = name, .sample = sample});
    return node;
}

static bool commutes(frit_op op)
{
    return op == FRIT_OP_ADD || op == FRIT_OP_MUL || op == FRIT_OP_AND || op == FRIT_OP_OR ||
           op == FRIT_OP_XOR || op == FRIT_OP_EQ || op == FRIT_OP_NE;
}

static bool goes_second(const frit_node *x, const frit_node *y)
{
    bool x_constant = x->op == FRIT_OP_CONST, y_constant = y->op == FRIT_OP_CONST;
    return x_constant != y_constant ? x_constant : x->id > y->id;
}

static frit_node *known_truth(frit_builder *b, frit_node *value)
{
    bool is_bool = value->type.dtype == FRIT_BOOL && value->op != FRIT_OP_CONST;
    return is_bool && frit_is_fact(b, value) ? frit_truth(b, true) : value;
}

frit_node *frit_apply(frit_builder *b, frit_op op, frit_node *const operands[])
{
    frit_dtype dtype = operands[0]->type.dtype;
    frit_node *x[3] = {0};
    frit_slot values[3], folded;
    int constants = 0;

    assert(frit_is_scalar_op(op) && frit_dtype_in(dtype, frit_ops[op].families));
    for (int i = 0; i < frit_ops[op].arity; i++) {
        assert(frit_same_type(operands[i]->type, FRIT_SCALAR(dtype)));
        x[i] = operands[i];
        if (x[i]->op == FRIT_OP_CONST)
            values[constants++] = frit_const_value(x[i]);
    }
    if (constants == frit_ops[op].arity && frit_fold(op, dtype, values, &folded))
        return frit_const(b, frit_result_dtype(op, dtype), folded);

    if (commutes(op) && goes_second(x[0], x[1])) {
        x[0] = operands[1];
        x[1] = operands[0];
    }
    frit_node *simpler = frit_rewrite(b, op, x);
    return simpler ? simpler : known_truth(b, frit_intern_op(b, op, x));
}

frit_node *frit_unary(frit_builder *b, frit_op op, frit_node *x)
{
    assert(frit_ops[op].arity == 1);
    return frit_apply(b, op, (frit_node *[3]){x});
}

frit_node *frit_binary(frit_builder *b, frit_op op, frit_node *x, frit_node *y)
{
    assert(frit_ops[op].arity == 2);
    return frit_apply(b, op, (frit_node *[3]){x, y});
}

frit_node *frit_select(frit_builder *b, frit_node *condition, frit_node *yes, frit_node *no)
{
    assert(condition->type.dtype == FRIT_BOOL && frit_same_type(yes->type, no->type));
    condition = known_truth(b, condition);
    if (condition->op == FRIT_OP_CONST)
        return frit_is_int(condition, 1) ? yes : no;
    if (yes == no || no->op == FRIT_OP_UNDEF)
        return yes;
    if (yes->op == FRIT_OP_UNDEF)
        return no;
    if (condition->op == FRIT_OP_NOT)
        return frit_select(b, condition->args[0], no, yes);
    if (yes->op == FRIT_OP_SELECT && yes->args[0] == condition)
        return frit_select(b, condition, yes->args[1], no);
    if (no->op == FRIT_OP_SELECT && no->args[0] == condition)
        return frit_select(b, condition, yes, no->args[2]);

    if (yes->type.dtype == FRIT_BOOL) {
        frit_node *unless = frit_unary(b, FRIT_OP_NOT, condition);
        if (frit_is_int(yes, 1) || yes == condition)
            return frit_binary(b, FRIT_OP_OR, condition, no);
        if (frit_is_int(no, 0) || no == condition)
            return frit_binary(b, FRIT_OP_AND, condition, yes);
        if (frit_is_int(yes, 0))
            return frit_binary(b, FRIT_OP_AND, unless, no);
        if (frit_is_int(no, 1))
            return frit_binary(b, FRIT_OP_OR, unless, yes);
    }
    return frit_intern(b, &(frit_node){.op = FRIT_OP_SELECT,
                                       .type = yes->type,
                                       .nargs = 3,
                                       .args = (frit_node *[]){condition, yes, no}});
}

static bool keeps_value(frit_dtype to, const frit_node *x)
{
    if (!frit_has_range(x))
        return x->type.dtype == FRIT_F32 && to == FRIT_F64;
    frit_range room = frit_dtype_range(to);
    return to != FRIT_U64 && frit_dtype_in(to, FRIT_I) && room.low <= x->range.low &&
           x->range.high <= room.high;
}

frit_node *frit_cast(frit_builder *b, frit_dtype dtype, frit_node *x)
{
    frit_dtype from = x->type.dtype;
    assert(x->type.kind == FRIT_KIND_SCALAR);
    if (from == dtype)
        return x;
    if (dtype == FRIT_BOOL)
        return frit_binary(b, FRIT_OP_NE, x, frit_const(b, from, (frit_slot){.c128 = {0, 0}}));
    if (frit_dtype_in(dtype, FRIT_C)) {
        frit_dtype part = frit_real_dtype(dtype);
        frit_node *real = frit_cast(b, part, x);
        frit_node *imag = frit_dtype_in(from, FRIT_C)
                              ? frit_cast(b, part, frit_unary(b, FRIT_OP_IMAG, x))
                              : frit_number(b, part, 0);
        return frit_binary(b, FRIT_OP_COMPLEX, real, imag);
    }
    if (frit_dtype_in(from, FRIT_C))
        return frit_cast(b, dtype, frit_unary(b, FRIT_OP_REAL, x));
    if (x->op == FRIT_OP_CONST)
        return frit_const(b, dtype, frit_fold_cast(dtype, from, frit_const_value(x)));
    if (x->op == FRIT_OP_CAST && keeps_value(from, x->args[0]))
        return frit_cast(b, dtype, x->args[0]);
    return frit_intern(
        b, &(frit_node){.op = FRIT_OP_CAST, .type = FRIT_SCALAR(dtype), .nargs = 1, .args = &x});
}

/* Whether the operands of an `array` describe the whole of the array that their ref points at. */
static bool describes_whole(frit_builder *b, frit_node *const args[], int rank)
{
    frit_node *address = args[0];
    if (address->op != FRIT_OP_ADDRESS ||
        !frit_same_type(address->args[0]->type, FRIT_ARRAY(address->type.dtype, rank)))
        return false;
    frit_node *array = address->args[0];
    for (int axis = 0; axis < rank; axis++)
        if (!frit_is_int(frit_indices(address)[axis], 0) ||
            frit_dim(array, axis) != args[1 + axis] ||
            frit_stride(b, array, axis) != args[1 + rank + axis])
            return false;
    return true;
}

frit_node *frit_array(frit_builder *b, frit_node *ref, int rank, frit_node *const dims[],
                      frit_node *const strides[])
{
    frit_node *args[1 + 2 * FRIT_MAX_RANK] = {ref};
    assert(ref->type.kind == FRIT_KIND_REF && rank <= FRIT_MAX_RANK);
    for (int axis = 0; axis < rank; axis++) {
        args[1 + axis] = dims[axis];
        args[1 + rank + axis] = strides[axis];
    }
    if (describes_whole(b, args, rank))
        return ref->args[0];
    return frit_intern(b, &(frit_node){.op = FRIT_OP_ARRAY,
                                       .type = FRIT_ARRAY(ref->type.dtype, rank),
                                       .nargs = 1 + 2 * rank,
                                       .args = args});
}

frit_node *frit_array_like(frit_builder *b, frit_node *ref, frit_node *model)
{
    frit_node *dims[FRIT_MAX_RANK], *strides[FRIT_MAX_RANK];
    for (int axis = 0; axis < model->type.rank; axis++) {
        dims[axis] = frit_dim(model, axis);
        strides[axis] = frit_stride(b, model, axis);
    }
    return frit_array(b, ref, model->type.rank, dims, strides);
}

frit_node *frit_part(frit_builder *b, frit_node *array, bool imaginary)
{
    frit_type type = FRIT_ARRAY(frit_real_dtype(array->type.dtype), array->type.rank);
    return frit_intern(b, &(frit_node){.op = FRIT_OP_PART,
                                       .type = type,
                                       .nargs = 1,
                                       .args = &array,
                                       .nattrs = 1,
                                       .attrs = (int64_t[]){imaginary}});
}

frit_node *frit_address(frit_builder *b, frit_node *array, frit_node *const indices[])
{
    return frit_address_as(b, array->type.dtype, array, indices);
}

frit_node *frit_address_as(frit_builder *b, frit_dtype dtype, frit_node *array,
                           frit_node *const indices[])
{
    frit_node *args[1 + FRIT_MAX_RANK] = {array};
    bool at_start = true;
    for (int axis = 0; axis < array->type.rank; axis++) {
        args[1 + axis] = indices[axis];
        at_start &= frit_is_int(indices[axis], 0);
    }
    if (at_start && array->op == FRIT_OP_ARRAY && array->type.dtype == dtype)
        return array->args[0];
    return frit_intern(b, &(frit_node){.op = FRIT_OP_ADDRESS,
                                       .type = FRIT_REF(dtype),
                                       .nargs = 1 + array->type.rank,
                                       .args = args});
}

frit_node *frit_stride(frit_builder *b, frit_node *array, int axis)
{
    int rank = array->type.rank;
    if (array->op == FRIT_OP_PART)
        return frit_product(b, frit_stride(b, array->args[0], axis), frit_int(b, 2));
    if (array->op == FRIT_OP_ARRAY)
        return frit_array_strides(array)[axis];

    frit_node *stride = frit_int(b, 1);
    for (int level = rank - 1; array->attrs[level] != axis; level--)
        stride = frit_product(b, stride, array->args[array->attrs[level]]);
    return stride;
}

frit_node *frit_rebuild(frit_builder *b, const frit_node *pattern, frit_node *const args[])
{
    switch (pattern->op) {
    case FRIT_OP_AFFINE: {
        frit_node *sum = frit_int(b, pattern->attrs[pattern->nargs]);
        for (int i = 0; i < pattern->nargs; i++)
            sum = frit_add_scaled(b, sum, pattern->attrs[i], args[i]);
        return sum;
    }
    case FRIT_OP_CAST:
        return frit_cast(b, pattern->type.dtype, args[0]);
    case FRIT_OP_SELECT:
        return frit_select(b, args[0], args[1], args[2]);
    case FRIT_OP_ARRAY:
        return frit_array(b, args[0], pattern->type.rank, args + 1, args + 1 + pattern->type.rank);
    case FRIT_OP_PART:
        return frit_part(b, args[0], pattern->attrs[0]);
    case FRIT_OP_ADDRESS:
        return frit_address_as(b, pattern->type.dtype, args[0], args + 1);
    default:
        return frit_apply(b, pattern->op, args);
    }
}

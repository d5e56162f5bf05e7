/* expr.c: array expressions, each one loop nest and one temporary for the passes to fuse. */
#include "api/objects.h"
#include "ir/linear.h"
#include "ir/names.h"
#include "ir/signature.h"
#include "ir/view.h"

#include <string.h>

struct frit_expr {
    const frit_program *program;
    frit_node *node; /* A scalar, or an array of rank 1 or more. */
};

typedef struct request request;
struct request {
    frit_node *(*build)(frit_builder *b, const request *r);
    frit_program *program;
    const char *name; /* Of an input, an output or an op. */
    const char *dtype;
    int count;
    const frit_expr *const *operands;
    int number; /* A rank or an axis. */
    double value;
    frit_expr *result;
};

#define REFUSE(b, ...) (frit_fail((b)->graph->ctx, FRIT_ERR_INPUT, __VA_ARGS__), NULL)

static bool build(void *data)
{
    request *r = data;
    frit_program *program = r->program;
    frit_builder b = program->builder;
    const char *label = r->name ? frit_format(&program->ctx, "%s", r->name) : program->graph->name;
    b.origin = frit_origin_new(b.graph, label, NULL);

    frit_node *node = r->build(&b, r);
    if (node)
        r->result = FRIT_COPY(&program->ctx, frit_expr, (&(frit_expr){program, node}), 1);
    return node;
}

static const frit_expr *attempt(request r)
{
    frit_engine *engine = r.program->engine;
    for (int k = 0; k < r.count; k++) {
        if (!r.operands[k])
            return NULL;
        if (r.operands[k]->program != r.program) {
            frit_refuse(engine, "operand %d belongs to another program", k);
            return NULL;
        }
    }
    if (r.program->builder.region)
        frit_attempt(engine, &r.program->ctx, build, &r);
    else
        frit_refuse(engine, "only a program from frit_program_new can be added to");
    return r.result;
}

static bool find_dtype(frit_builder *b, const char *name, frit_dtype *dtype)
{
    for (*dtype = 0; *dtype < FRIT_DTYPE_COUNT; ++*dtype)
        if (strcmp(frit_dtypes[*dtype].name, name) == 0)
            return true;
    return frit_fail(b->graph->ctx, FRIT_ERR_INPUT,
                     "'%s' is no dtype: expected bool, i8 to i64, u8 to u64, f32, f64, c64 or c128",
                     name);
}

static bool find_op(frit_builder *b, const char *name, frit_dtype dtype, frit_op *op)
{
    frit_ctx *ctx = b->graph->ctx;
    frit_texts names = {0};
    for (*op = 0; frit_is_scalar_op(*op); ++*op) {
        if (strcmp(frit_ops[*op].name, name) == 0)
            return frit_dtype_in(dtype, frit_ops[*op].families) ||
                   frit_fail(ctx, FRIT_ERR_INPUT, "'%s' takes no %s", name,
                             frit_dtypes[dtype].name);
        FRIT_PUSH(ctx, names, frit_ops[*op].name);
    }
    return frit_fail(ctx, FRIT_ERR_INPUT, "there is no op '%s'; did you mean '%s'?", name,
                     frit_nearest(name, names));
}

/* Sizes have this sample, which steers only choices of speed. */
enum { TYPICAL_SIZE = 1024 };

static frit_node *build_input(frit_builder *b, const request *r)
{
    frit_graph *g = b->graph;
    const char *name = b->origin->name;
    frit_dtype dtype;
    if (!find_dtype(b, r->dtype, &dtype))
        return NULL;
    if (r->number < 0 || r->number > FRIT_MAX_RANK)
        return REFUSE(b, "the rank of '%s' is not from 0 to %d", name, FRIT_MAX_RANK);
    if (frit_param_named(g, name))
        return REFUSE(b, "there is already an input '%s'", name);
    if (!r->number)
        return frit_add_param(b, name, FRIT_SCALAR(dtype), FRIT_ANY_INT, 0);

    frit_node *ref = frit_add_param(b, name, FRIT_REF(dtype), FRIT_ANY_INT, 0);
    g->params.items[g->params.count - 1].group = (int)g->params.count;
    frit_node *dims[FRIT_MAX_RANK];
    frit_node *strides[FRIT_MAX_RANK];
    for (int axis = 0; axis < r->number; axis++)
        dims[axis] = frit_add_param(b, frit_size_name(g->ctx, name, axis), FRIT_SCALAR(FRIT_I64),
                                    (frit_range){0, FRIT_MAX_SIZE}, TYPICAL_SIZE);
    for (int axis = r->number; axis--;)
        strides[axis] = axis + 1 == r->number ? frit_int(b, 1)
                                              : frit_product(b, strides[axis + 1], dims[axis + 1]);
    return frit_array(b, ref, r->number, dims, strides);
}

const frit_expr *frit_expr_input(frit_program *program, const char *name, const char *dtype,
                                 int rank)
{
    return attempt((request){build_input, program, name, dtype, .number = rank});
}

static frit_node *build_constant(frit_builder *b, const request *r)
{
    frit_dtype dtype;
    return find_dtype(b, r->dtype, &dtype) ? frit_number(b, dtype, r->value) : NULL;
}

const frit_expr *frit_expr_constant(frit_program *program, const char *dtype, double value)
{
    return attempt((request){build_constant, program, .dtype = dtype, .value = value});
}

/* A new array, or a scalar, that is being filled. */
typedef struct {
    frit_node *array;
    frit_nest nest;
} filling;

static filling begin_filling(frit_builder *b, frit_dtype dtype, int rank, frit_node *const dims[])
{
    frit_node *array = rank ? frit_alloc(b, dtype, rank, dims, NULL) : NULL;
    return (filling){array, frit_begin_nest(b, rank, dims, NULL)};
}

static frit_node *end_filling(frit_builder *b, const filling *f, frit_node *element)
{
    if (f->array)
        frit_store(b, f->array, f->nest.indices, element);
    frit_end_nest(b, &f->nest);
    return f->array ? f->array : element;
}

static frit_node *element_of(frit_builder *b, frit_node *x, const frit_nest *nest)
{
    return x->type.rank ? frit_load(b, x, nest->indices + nest->rank - x->type.rank) : x;
}

/* Fills in the sizes of the operand of highest rank, which the others must have too. */
static int line_up(frit_builder *b, const request *r, frit_node *dims[])
{
    const frit_node *widest = r->operands[0]->node;
    for (int k = 1; k < r->count; k++)
        if (r->operands[k]->node->type.rank > widest->type.rank)
            widest = r->operands[k]->node;
    int rank = widest->type.rank;
    for (int axis = 0; axis < rank; axis++)
        dims[axis] = frit_dim(widest, axis);

    for (int k = 0; k < r->count; k++) {
        const frit_node *x = r->operands[k]->node;
        for (int axis = 0; axis < x->type.rank; axis++)
            frit_require(
                b, frit_binary(b, FRIT_OP_EQ, dims[rank - x->type.rank + axis], frit_dim(x, axis)));
    }
    return rank;
}

static frit_node *build_cast(frit_builder *b, const request *r)
{
    frit_dtype dtype;
    if (!find_dtype(b, r->dtype, &dtype))
        return NULL;
    frit_node *dims[FRIT_MAX_RANK];
    filling f = begin_filling(b, dtype, line_up(b, r, dims), dims);
    return end_filling(b, &f, frit_cast(b, dtype, element_of(b, r->operands[0]->node, &f.nest)));
}

const frit_expr *frit_expr_cast(frit_program *program, const char *dtype, const frit_expr *x)
{
    return attempt((request){build_cast, program, .dtype = dtype, .count = 1, .operands = &x});
}

static frit_node *build_map(frit_builder *b, const request *r)
{
    if (r->count < 1)
        return REFUSE(b, "'%s' was given no operands", r->name);
    frit_dtype dtype = r->operands[0]->node->type.dtype;
    frit_op op;
    if (!find_op(b, r->name, dtype, &op))
        return NULL;
    if (r->count != frit_ops[op].arity)
        return REFUSE(b, "'%s' takes %d operands, not %d", r->name, frit_ops[op].arity, r->count);
    for (int k = 1; k < r->count; k++)
        if (r->operands[k]->node->type.dtype != dtype)
            return REFUSE(b, "the operands of '%s' differ in dtype: cast one", r->name);

    frit_node *dims[FRIT_MAX_RANK];
    filling f = begin_filling(b, frit_result_dtype(op, dtype), line_up(b, r, dims), dims);
    frit_node *elements[3] = {0};
    for (int k = 0; k < r->count; k++)
        elements[k] = element_of(b, r->operands[k]->node, &f.nest);
    return end_filling(b, &f, frit_apply(b, op, elements));
}

const frit_expr *frit_expr_map(frit_program *program, const char *op, int count,
                               const frit_expr *const operands[])
{
    return attempt((request){build_map, program, op, .count = count, .operands = operands});
}

static frit_node *build_reduce(frit_builder *b, const request *r)
{
    frit_node *x = r->operands[0]->node;
    int rank = x->type.rank;
    int dropped = r->number;
    frit_op op;
    if (!find_op(b, r->name, x->type.dtype, &op))
        return NULL;
    if (!frit_combines(op))
        return REFUSE(b, "cannot reduce by '%s': expected add, mul, min, max, and, or or xor",
                      r->name);
    if (dropped < 0 || dropped >= rank)
        return REFUSE(b, "there is no axis %d in an expression of rank %d", dropped, rank);

    frit_node *dims[FRIT_MAX_RANK];
    for (int axis = 0; axis < rank - 1; axis++)
        dims[axis] = frit_dim(x, axis + (axis >= dropped));
    filling f = begin_filling(b, x->type.dtype, rank - 1, dims);
    frit_nest along = frit_begin_nest(b, 1, (frit_node *[]){frit_dim(x, dropped)}, NULL);
    frit_node *indices[FRIT_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        indices[axis] =
            axis == dropped ? along.indices[0] : f.nest.indices[axis - (axis > dropped)];
    return end_filling(b, &f, frit_reduce_nest(b, &along, op, frit_load(b, x, indices)));
}

const frit_expr *frit_expr_reduce(frit_program *program, const char *op, const frit_expr *x,
                                  int axis)
{
    return attempt(
        (request){build_reduce, program, op, .count = 1, .operands = &x, .number = axis});
}

static frit_node *build_output(frit_builder *b, const request *r)
{
    if (frit_find_output(b->graph, r->name) >= 0)
        return REFUSE(b, "there is already an output '%s'", r->name);
    frit_output_named(b, b->origin->name, r->operands[0]->node);
    return r->operands[0]->node;
}

bool frit_program_output(frit_program *program, const char *name, const frit_expr *x)
{
    return attempt((request){build_output, program, name, .count = 1, .operands = &x});
}

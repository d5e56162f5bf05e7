/* sample.c: the values that integers took in the call that was captured. */
#include "ir/builder.h"
#include "ir/fold.h"

/* Shared operands are evaluated again at each use, so the work is capped. */
enum { BUDGET = 2000, UNKNOWN_SIZE = 100 };

typedef struct {
    const frit_graph *graph;
    bool guessing;
    int budget;
} sampler;

static bool evaluate(sampler *s, const frit_node *node, frit_slot *value);

static bool guess(sampler *s, const frit_node *node, frit_slot *value)
{
    frit_slot begin, end;
    int64_t typical = FRIT_MAX(FRIT_MIN(UNKNOWN_SIZE, node->range.high), node->range.low);
    if (!s->guessing || !frit_dtype_in(node->type.dtype, FRIT_BI))
        return false;
    if (node->op == FRIT_OP_INDEX && evaluate(s, node->target->args[0], &begin) &&
        evaluate(s, node->target->args[1], &end))
        typical = begin.i64 / 2 + end.i64 / 2;
    if (node->op == FRIT_OP_CARRIED) {
        const frit_node *first = frit_first_value(node->target, (size_t)node->attrs[0]);
        /* A size that starts from a small constant is one that grows. */
        bool grows = first->op == FRIT_OP_CONST && first->range.high < typical;
        if (!grows && evaluate(s, first, value))
            return true;
    }
    *value = frit_fold_cast(node->type.dtype, FRIT_I64, (frit_slot){.i64 = typical});
    return true;
}

static bool evaluate_affine(sampler *s, const frit_node *node, frit_slot *value)
{
    uint64_t sum = (uint64_t)node->attrs[node->nargs];
    for (int i = 0; i < node->nargs; i++) {
        if (!evaluate(s, node->args[i], value))
            return false;
        sum += (uint64_t)node->attrs[i] * value->u64;
    }
    value->u64 = sum;
    return true;
}

static bool evaluate(sampler *s, const frit_node *node, frit_slot *value)
{
    frit_dtype dtype = node->type.dtype;
    frit_slot x[3];

    if (--s->budget < 0 || node->type.kind != FRIT_KIND_SCALAR)
        return false;
    if (node->op == FRIT_OP_CONST) {
        *value = frit_const_value(node);
        return true;
    }
    if (node->op == FRIT_OP_PARAM && frit_dtype_in(dtype, FRIT_BI)) {
        int64_t sample = s->graph->params.items[node->attrs[0]].sample;
        *value = frit_fold_cast(dtype, FRIT_I64, (frit_slot){.i64 = sample});
        return true;
    }
    if (node->op == FRIT_OP_AFFINE)
        return evaluate_affine(s, node, value);
    if (!node->nargs || frit_is_statement(node->op))
        return guess(s, node, value);

    for (int i = 0; i < node->nargs; i++)
        if (!evaluate(s, node->args[i], &x[i]))
            return guess(s, node, value);
    if (node->op == FRIT_OP_CAST)
        *value = frit_fold_cast(dtype, node->args[0]->type.dtype, x[0]);
    else if (node->op == FRIT_OP_SELECT)
        *value = x[0].boolean ? x[1] : x[2]; /* NOLINT(clang-analyzer-core.*): three operands. */
    else
        return frit_fold(node->op, node->args[0]->type.dtype, x, value);
    return true;
}

bool frit_sample(const frit_graph *g, const frit_node *node, int64_t *value)
{
    frit_slot slot;
    if (node->anchor || !frit_dtype_in(node->type.dtype, FRIT_BI) ||
        !evaluate(&(sampler){g, false, BUDGET}, node, &slot))
        return false;
    *value = frit_fold_cast(FRIT_I64, node->type.dtype, slot).i64;
    return true;
}

int64_t frit_estimate(const frit_graph *g, const frit_node *node)
{
    frit_slot slot;
    if (!evaluate(&(sampler){g, true, BUDGET}, node, &slot))
        return UNKNOWN_SIZE;
    return frit_fold_cast(FRIT_I64, node->type.dtype, slot).i64;
}

/* linear.c: the canonical form of i64 arithmetic.
 *
 * Wrapping integers form a ring, so any sum or product may be rearranged. A value is a constant,
 * a term, or an affine node over terms; a product of terms nests to the left in order of id.
 */
#include "ir/linear.h"

#include "ir/intern.h"

enum { MAX_DEGREE = 8 };

static frit_linear one_term(frit_node *node)
{
    return (frit_linear){.count = 1, .terms = {node}, .factors = {1}};
}

frit_linear frit_linear_of(frit_node *node)
{
    frit_linear sum = {0};
    if (frit_as_int(node, &sum.constant))
        return sum;
    if (node->op != FRIT_OP_AFFINE || node->nargs > FRIT_MAX_TERMS)
        return one_term(node);
    for (; sum.count < node->nargs; sum.count++) {
        sum.terms[sum.count] = node->args[sum.count];
        sum.factors[sum.count] = node->attrs[sum.count];
    }
    sum.constant = node->attrs[node->nargs];
    return sum;
}

frit_linear frit_linear_exact(frit_node *node)
{
    return frit_is_bounded(node->range) ? frit_linear_of(node) : one_term(node);
}

static int64_t multiply_add(int64_t x, int64_t factor, int64_t y, bool *inexact)
{
    int64_t product, sum;
    *inexact |= __builtin_mul_overflow(factor, y, &product);
    *inexact |= __builtin_add_overflow(x, product, &sum);
    return sum;
}

bool frit_linear_add(frit_linear *sum, int64_t factor, const frit_linear *addend)
{
    frit_linear merged = {.inexact = sum->inexact || addend->inexact};
    merged.constant = multiply_add(sum->constant, factor, addend->constant, &merged.inexact);

    for (int i = 0, j = 0; i < sum->count || j < addend->count;) {
        uint32_t left = i < sum->count ? sum->terms[i]->id : UINT32_MAX;
        uint32_t right = j < addend->count ? addend->terms[j]->id : UINT32_MAX;
        frit_node *term = left <= right ? sum->terms[i] : addend->terms[j];
        int64_t total = left <= right ? sum->factors[i++] : 0;
        if (right <= left)
            total = multiply_add(total, factor, addend->factors[j++], &merged.inexact);
        if (!total)
            continue;
        if (merged.count == FRIT_MAX_TERMS)
            return false;
        merged.terms[merged.count] = term;
        merged.factors[merged.count++] = total;
    }
    *sum = merged;
    return true;
}

int64_t frit_linear_factor(const frit_linear *sum, const frit_node *term)
{
    for (int i = 0; i < sum->count; i++)
        if (sum->terms[i] == term)
            return sum->factors[i];
    return 0;
}

int64_t frit_linear_take(frit_linear *sum, const frit_node *term)
{
    int64_t factor = frit_linear_factor(sum, term);
    int kept = 0;
    for (int i = 0; i < sum->count; i++)
        if (sum->terms[i] != term) {
            sum->terms[kept] = sum->terms[i];
            sum->factors[kept++] = sum->factors[i];
        }
    sum->count = kept;
    return factor;
}

frit_node *frit_linear_node(frit_builder *b, const frit_linear *sum)
{
    if (!sum->count)
        return frit_int(b, sum->constant);
    if (sum->count == 1 && sum->factors[0] == 1 && !sum->constant)
        return sum->terms[0];

    int64_t attrs[FRIT_MAX_TERMS + 1];
    for (int i = 0; i < sum->count; i++)
        attrs[i] = sum->factors[i];
    attrs[sum->count] = sum->constant;
    return frit_intern(b, &(frit_node){
                              .op = FRIT_OP_AFFINE,
                              .type = FRIT_SCALAR(FRIT_I64),
                              .nargs = sum->count,
                              .args = (frit_node **)sum->terms,
                              .nattrs = sum->count + 1,
                              .attrs = attrs,
                          });
}

frit_node *frit_add_scaled(frit_builder *b, frit_node *x, int64_t factor, frit_node *y)
{
    frit_linear sum = frit_linear_of(x), addend = frit_linear_of(y);
    if (!frit_linear_add(&sum, factor, &addend)) {
        sum = one_term(x);
        addend = one_term(y);
        frit_linear_add(&sum, factor, &addend);
    }
    return frit_linear_node(b, &sum);
}

frit_node *frit_add(frit_builder *b, frit_node *x, frit_node *y)
{
    return frit_binary(b, FRIT_OP_ADD, x, y);
}

frit_node *frit_sub(frit_builder *b, frit_node *x, frit_node *y)
{
    return frit_binary(b, FRIT_OP_SUB, x, y);
}

frit_node *frit_offset(frit_builder *b, frit_node *x, int64_t amount)
{
    return frit_add_scaled(b, x, amount, frit_int(b, 1));
}

/* Adds the factors of a product to a list in order of id. */
static bool gather_factors(frit_node *term, frit_node *factors[], int *count)
{
    if (term->op == FRIT_OP_MUL && *count < MAX_DEGREE)
        return gather_factors(term->args[1], factors, count) &&
               gather_factors(term->args[0], factors, count);
    if (*count == MAX_DEGREE)
        return false;
    int at = (*count)++;
    for (; at && factors[at - 1]->id > term->id; at--)
        factors[at] = factors[at - 1];
    factors[at] = term;
    return true;
}

static frit_node *plain_product(frit_builder *b, frit_node *x, frit_node *y)
{
    return frit_intern_op(b, FRIT_OP_MUL, (frit_node *[]){x, y});
}

/* A product of sizes is one too, unless the call is absurd: say so, or nothing about it could be
 * proved. */
static void bound_size(frit_builder *b, frit_node *product)
{
    int64_t sample;
    if (product->anchor || product->range.high <= FRIT_MAX_SIZE ||
        !frit_sample(b->graph, product, &sample) || sample < 0 || sample > FRIT_MAX_SIZE)
        return;
    frit_range x = product->args[0]->range, y = product->args[1]->range;
    if (x.low < 0 || y.low < 0 || x.high > FRIT_MAX_SIZE || y.high > FRIT_MAX_SIZE)
        return;
    frit_node *least = frit_int(b, FRIT_MIN(FRIT_MIN(x.low, y.low), sample));
    frit_require(b, frit_binary(b, FRIT_OP_LE, least, product));
    frit_require(b, frit_binary(b, FRIT_OP_LE, product, frit_int(b, FRIT_MAX_SIZE)));
}

static frit_node *multiply_terms(frit_builder *b, frit_node *x, frit_node *y, bool bound)
{
    frit_node *factors[MAX_DEGREE];
    int count = 0;
    if (!gather_factors(x, factors, &count) || !gather_factors(y, factors, &count))
        return plain_product(b, x, y);

    frit_node *product = factors[0];
    for (int i = 1; i < count; i++) {
        product = plain_product(b, product, factors[i]);
        if (bound)
            bound_size(b, product);
    }
    return product;
}

/* Multiplying out pays for sizes and indices, where terms cancel, but not for data. */
static bool is_index_like(const frit_linear *sum)
{
    for (int i = 0; i < sum->count; i++)
        if (sum->terms[i]->anchor && sum->terms[i]->anchor->op == FRIT_OP_LOAD)
            return false;
    return sum->count <= 3;
}

static frit_node *multiply(frit_builder *b, frit_node *x, frit_node *y, bool bound)
{
    frit_linear left = frit_linear_of(x), right = frit_linear_of(y);
    frit_node *total = frit_int(b, 0);
    if (!left.count || !right.count)
        return left.count ? frit_add_scaled(b, total, right.constant, x)
                          : frit_add_scaled(b, total, left.constant, y);
    if (!is_index_like(&left) || !is_index_like(&right))
        return x->id < y->id ? plain_product(b, x, y) : plain_product(b, y, x);

    total = frit_add_scaled(b, total, left.constant, y);
    for (int i = 0; i < left.count; i++) {
        frit_node *row = frit_add_scaled(b, frit_int(b, 0), right.constant, left.terms[i]);
        for (int j = 0; j < right.count; j++) {
            frit_node *term = multiply_terms(b, left.terms[i], right.terms[j], bound);
            row = frit_add_scaled(b, row, right.factors[j], term);
        }
        total = frit_add_scaled(b, total, left.factors[i], row);
    }
    return total;
}

frit_node *frit_product(frit_builder *b, frit_node *x, frit_node *y)
{
    return multiply(b, x, y, false);
}

frit_node *frit_mul(frit_builder *b, frit_node *x, frit_node *y)
{
    return x->type.dtype == FRIT_I64 ? multiply(b, x, y, true) : frit_binary(b, FRIT_OP_MUL, x, y);
}

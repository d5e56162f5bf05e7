/* reductions.c: from the adjoint of a sum, product or extreme to those of its terms. */
#include "autodiff/focus.h"
#include "passes/loops.h"

/* For an extreme, whether the term is it. For a product, whether the term is zero. */
static frit_node *is_special(frit_reverser *r, const frit_node *each, size_t k)
{
    frit_builder *b = &r->copier.b;
    frit_node *term = frit_recall_value(r, frit_yielded(each, k));
    if (each->attrs[k] == FRIT_OP_MUL)
        return frit_binary(b, FRIT_OP_EQ, term, frit_number(b, term->type.dtype, 0));
    frit_node *ties =
        frit_binary(b, FRIT_OP_EQ, term, frit_recall_value(r, each->results.items[k]));
    return frit_binary(b, FRIT_OP_OR, ties, frit_unary(b, FRIT_OP_ISNAN, term));
}

/* Counts and adds the special terms, and multiplies the others. What is not needed is dead code. */
void frit_survey_terms(frit_reverser *r, const frit_node *each, size_t k)
{
    frit_builder *b = &r->copier.b;
    frit_node *result = each->results.items[k];
    frit_dtype dtype = result->type.dtype;
    frit_tables *tables = &r->tables[result->id];
    frit_nodes loops = frit_loops_around(b->graph, each);
    tables->count = frit_new_table(r, NULL, loops, dtype);
    tables->product = frit_new_table(r, NULL, loops, dtype);
    tables->zeros = frit_new_table(r, NULL, loops, dtype);

    frit_visit visit = frit_begin_visit(r, each);
    frit_node **indices = frit_table_indices(r, NULL, loops),
              *loop = frit_begin_like(r, each, false);
    frit_node *special = is_special(r, each, k),
              *term = frit_recall_value(r, frit_yielded(each, k));
    frit_node *values[] = {frit_cast(b, dtype, special), NULL, NULL};
    values[1] = frit_select(b, special, frit_number(b, dtype, 1), term);
    values[2] = frit_select(b, special, term, frit_number(b, dtype, 0));
    frit_end_each(b, loop, 3, (frit_op[]){FRIT_OP_ADD, FRIT_OP_MUL, FRIT_OP_ADD}, values);
    frit_store(b, tables->count, indices, loop->results.items[0]);
    frit_store(b, tables->product, indices, loop->results.items[1]);
    frit_store(b, tables->zeros, indices, loop->results.items[2]);
    frit_end_visit(r, visit);
}

frit_node *frit_term_adjoint(frit_reverser *r, const frit_node *each, size_t k, frit_node *adjoint)
{
    frit_builder *b = &r->copier.b;
    if (!adjoint || each->attrs[k] == FRIT_OP_ADD)
        return adjoint;
    const frit_tables *tables = &r->tables[each->results.items[k]->id];
    frit_node *zero = frit_number(b, adjoint->type.dtype, 0), *special = is_special(r, each, k);
    frit_node *count = frit_table_entry(r, tables->count, each);
    if (each->attrs[k] != FRIT_OP_MUL)
        return frit_select(b, special, frit_binary(b, FRIT_OP_DIV, adjoint, count), zero);

    frit_node *product = frit_table_entry(r, tables->product, each);
    frit_node *term = frit_recall_value(r, frit_yielded(each, k));
    frit_node *others =
        frit_select(b, special, product, frit_binary(b, FRIT_OP_DIV, product, term));
    frit_node *other_zeros = frit_sub(b, count, frit_cast(b, zero->type.dtype, special));
    frit_node *vanished = zero;
    if (r->trace->nested) { /* One other zero stays a factor, for the next derivative. */
        frit_node *factor = frit_sub(b, frit_table_entry(r, tables->zeros, each),
                                     frit_select(b, special, term, zero));
        frit_node *is_one =
            frit_binary(b, FRIT_OP_EQ, other_zeros, frit_number(b, zero->type.dtype, 1));
        vanished = frit_select(b, is_one, frit_mul(b, others, factor), zero);
    }
    frit_node *is_whole = frit_binary(b, FRIT_OP_EQ, other_zeros, zero);
    return frit_scale(r, adjoint, frit_select(b, is_whole, others, vanished));
}

/* products.c: spell out matrix products, for kernels that have no host to ask.
 *
 * Output: the same graph, with a nest of loops for each `matmul`.
 */
#include "ir/view.h"
#include "passes/copy.h"
#include "passes/passes.h"

#include <string.h>

static frit_node *load_with(frit_builder *b, frit_node *array, const frit_nest *nest, int axis,
                            frit_node *index)
{
    frit_node *indices[FRIT_MAX_RANK];
    memcpy(indices, nest->indices, sizeof indices);
    indices[axis] = index;
    return frit_load(b, array, indices);
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    if (original->op != FRIT_OP_MATMUL)
        return false;
    frit_builder *b = &c->b;
    frit_node **args = frit_copy_values(c, 3, original->args), *dims[FRIT_MAX_RANK];
    int rank = args[0]->type.rank;
    for (int axis = 0; axis < rank; axis++)
        dims[axis] = frit_dim(args[0], axis);

    frit_record_step(c, original, FRIT_STEP_LOWER);
    frit_nest outer = frit_begin_nest(b, rank, dims, NULL);
    frit_nest inner = frit_begin_nest(b, 1, (frit_node *[]){frit_dim(args[1], rank - 1)}, NULL);
    frit_node *x = load_with(b, args[1], &outer, rank - 1, inner.indices[0]);
    frit_node *y = load_with(b, args[2], &outer, rank - 2, inner.indices[0]);
    frit_node *sum = frit_reduce_nest(b, &inner, FRIT_OP_ADD, frit_mul(b, x, y));
    frit_store(b, args[0], outer.indices, sum);
    frit_end_nest(b, &outer);
    return true;
}

bool frit_lower_products(frit_graph *g)
{
    frit_copy_body(g, &(frit_copier){.on_statement = on_statement});
    return true;
}

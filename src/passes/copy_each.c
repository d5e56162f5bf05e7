/* copy_each.c: copy an `each` in another shape: over other bounds, in tiles, parts or versions. */
#include "ir/linear.h"
#include "passes/copy.h"

/* Whether the result is the value itself, however many iterations there are. */
static bool is_neutral(frit_copier *c, frit_op op, const frit_node *value)
{
    return value->op == FRIT_OP_UNDEF ||
           (value->op == FRIT_OP_CONST && value == frit_identity(&c->b, op, value->type.dtype));
}

frit_node **frit_end_like(frit_copier *c, frit_node *copy, const frit_node *original,
                          frit_node *const values[])
{
    size_t count = original->results.count, kept = 0;
    frit_op *ops = FRIT_NEW(c->b.graph->ctx, frit_op, count);
    frit_node **yields = FRIT_NEW(c->b.graph->ctx, frit_node *, count),
              **results = FRIT_NEW(c->b.graph->ctx, frit_node *, count);
    size_t *place = FRIT_NEW(c->b.graph->ctx, size_t, count);

    for (size_t k = 0; k < count; k++) {
        ops[kept] = (frit_op)original->attrs[k];
        yields[kept] = values[k];
        while (yields[place[k]] != values[k] || ops[place[k]] != ops[kept])
            place[k]++;
        if (is_neutral(c, ops[kept], values[k]))
            results[k] = values[k];
        else
            kept += place[k] == kept;
    }
    frit_end_each(&c->b, copy, (int)kept, ops, yields);
    for (size_t k = 0; k < count; k++)
        results[k] = results[k] ? results[k] : copy->results.items[place[k]];
    return results;
}

frit_node **frit_copy_range(frit_copier *c, frit_node *each, frit_node *begin, frit_node *end)
{
    frit_node *copy = frit_begin_each(&c->b, begin, end);
    return frit_end_like(c, copy, each, frit_copy_iteration(c, each, copy->index, NULL));
}

frit_tiles frit_begin_tiles(frit_copier *c, const frit_node *original, int64_t width)
{
    frit_builder *b = &c->b;
    frit_node **bounds = frit_copy_values(c, 2, original->args), *size = frit_int(b, width);
    frit_node *trips = frit_sub(b, bounds[1], bounds[0]);
    frit_node *loop =
        frit_begin_each(b, frit_int(b, 0),
                        frit_binary(b, FRIT_OP_FLOORDIV, frit_offset(b, trips, width - 1), size));
    frit_node *left = frit_add_scaled(b, trips, -width, loop->index);
    return (frit_tiles){loop, frit_add_scaled(b, bounds[0], width, loop->index),
                        frit_binary(b, FRIT_OP_MIN, left, size)};
}

frit_node **frit_combine(frit_copier *c, const frit_node *each, frit_node *const first[],
                         frit_node *const second[])
{
    frit_node **both = FRIT_NEW(c->b.graph->ctx, frit_node *, each->results.count);
    for (size_t k = 0; k < each->results.count; k++)
        both[k] = first && second[k]->op != FRIT_OP_UNDEF
                      ? frit_binary(&c->b, (frit_op)each->attrs[k], first[k], second[k])
                      : second[k];
    return both;
}

void frit_end_versions(frit_copier *c, frit_node *branch, const frit_node *original)
{
    frit_end(&c->b, branch);
    FRIT_FOR_EACH (result, original->results)
        frit_add_result(&c->b, branch, (*result)->type, (*result)->range);
    frit_bind_results(c, original, branch->results.items);
}

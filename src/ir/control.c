/* control.c: loops, branches and the jumps between them. */
#include "ir/intern.h"

#include <math.h>

static void enter(frit_builder *b, frit_region *region)
{
    b->region = region;
    b->before = NULL;
    b->facts = region->owner->facts;
}

static frit_node *begin(frit_builder *b, frit_op op, int count, frit_node *args[])
{
    frit_node *construct = frit_place(b, &(frit_node){.op = op, .nargs = count, .args = args});
    enter(b, construct->body);
    return construct;
}

static frit_node *begin_counted(frit_builder *b, frit_op op, frit_node *first, frit_node *end)
{
    assert(first->type.dtype == FRIT_I64 && end->type.dtype == FRIT_I64);
    frit_node *loop = begin(b, op, 2, (frit_node *[]){first, end});
    int64_t low = first->range.low, high = end->range.high > low ? end->range.high - 1 : low;
    loop->index = frit_new_leaf(b, FRIT_OP_INDEX, loop, first->type, (frit_range){low, high});
    return loop;
}

frit_node *frit_begin_each(frit_builder *b, frit_node *begin, frit_node *end)
{
    return begin_counted(b, FRIT_OP_EACH, begin, end);
}

frit_node *frit_begin_for(frit_builder *b, frit_node *begin, frit_node *end)
{
    return begin_counted(b, FRIT_OP_FOR, begin, end);
}

frit_node *frit_begin_loop(frit_builder *b)
{
    return begin(b, FRIT_OP_LOOP, 0, NULL);
}

frit_node *frit_begin_block(frit_builder *b)
{
    return begin(b, FRIT_OP_BLOCK, 0, NULL);
}

frit_node *frit_begin_if(frit_builder *b, frit_node *condition)
{
    assert(frit_same_type(condition->type, FRIT_SCALAR(FRIT_BOOL)));
    frit_node *branch = begin(b, FRIT_OP_IF, 1, &condition);
    frit_assume(b, condition);
    return branch;
}

void frit_begin_else(frit_builder *b, frit_node *branch)
{
    enter(b, branch->orelse);
    frit_assume(b, frit_unary(b, FRIT_OP_NOT, branch->args[0]));
}

void frit_end(frit_builder *b, frit_node *construct)
{
    b->region = construct->region;
    b->before = construct->next;
    b->facts = construct->facts;
}

void frit_end_without_else(frit_builder *b, frit_node *branch)
{
    frit_jump(b, branch, 0, NULL);
    frit_begin_else(b, branch);
    frit_jump(b, branch, 0, NULL);
    frit_end(b, branch);
}

frit_node *frit_add_variable(frit_builder *b, frit_node *loop, frit_node *first, frit_range range)
{
    frit_add_arg(b->graph, loop, first);
    if (loop->op == FRIT_OP_FOR)
        frit_add_result(b, loop, first->type, range);
    return frit_new_leaf(b, FRIT_OP_CARRIED, loop, first->type, range);
}

frit_node *frit_add_result(frit_builder *b, frit_node *construct, frit_type type, frit_range range)
{
    assert(type.kind != FRIT_KIND_ARRAY);
    return frit_new_leaf(b, FRIT_OP_RESULT, construct, type, range);
}

frit_node *frit_jump(frit_builder *b, frit_node *target, int count, frit_node *const values[])
{
    return frit_place(
        b, &(frit_node){
               .op = FRIT_OP_JUMP, .target = target, .nargs = count, .args = (frit_node **)values});
}

/* A count of the iterations that meet a condition can serve as a dimension. */
static frit_range combined_range(const frit_node *each, frit_op op, const frit_node *value)
{
    frit_range range = value->range, first = each->args[0]->range, end = each->args[1]->range;
    if (op != FRIT_OP_ADD || range.low < 0 || range.high > FRIT_MAX_SIZE || first.low < 0)
        return FRIT_ANY_INT;
    int64_t most;
    if (end.high < 0 || __builtin_mul_overflow(range.high, end.high, &most))
        return FRIT_ANY_INT;
    return most <= frit_dtype_range(value->type.dtype).high ? (frit_range){0, most} : FRIT_ANY_INT;
}

void frit_end_each(frit_builder *b, frit_node *each, int count, const frit_op ops[],
                   frit_node *const values[])
{
    frit_jump(b, each, count, values);
    each->nattrs = count;
    each->attrs = FRIT_NEW(b->graph->ctx, int64_t, (size_t)count);
    for (int k = 0; k < count; k++) {
        each->attrs[k] = ops[k];
        frit_add_result(b, each, values[k]->type, combined_range(each, ops[k], values[k]));
    }
    frit_end(b, each);
}

frit_node *frit_identity(frit_builder *b, frit_op op, frit_dtype dtype)
{
    if (op != FRIT_OP_MIN && op != FRIT_OP_MAX)
        return frit_cast(b, dtype, frit_int(b, op == FRIT_OP_MUL ? 1 : op == FRIT_OP_AND ? -1 : 0));
    if (frit_dtype_in(dtype, FRIT_F))
        return frit_number(b, dtype, op == FRIT_OP_MIN ? INFINITY : -INFINITY);
    frit_range range = dtype == FRIT_U64 ? (frit_range){0, -1} : frit_dtype_range(dtype);
    return frit_cast(b, dtype, frit_int(b, op == FRIT_OP_MIN ? range.high : range.low));
}

frit_node *frit_suspend(frit_builder *b)
{
    return frit_jump(b, NULL, 0, NULL);
}

void frit_resume(frit_builder *b, frit_node *edge)
{
    frit_end(b, edge);
    frit_remove(edge);
}

frit_node *frit_suspend_again(frit_builder *b, frit_node *edge)
{
    if (edge->id + 1 != b->graph->node_count)
        edge->id = b->graph->node_count++;
    edge->origin = b->origin;
    edge->facts = b->facts;
    frit_insert(b->region, b->before, edge);
    b->region = NULL;
    return edge;
}

static bool precedes(const frit_node *statement, const frit_node *other)
{
    while (statement && statement != other)
        statement = statement->next;
    return statement;
}

/* The first of the shortest run of sibling statements that holds both. */
static frit_node *start_of_both(frit_node *one, frit_node *other)
{
    while (!frit_ancestor_in(one->region, other))
        one = frit_parent(one);
    other = frit_ancestor_in(one->region, other);
    return precedes(one, other) ? one : other;
}

frit_node *frit_join(frit_builder *b, int count, frit_node *const edges[], frit_node *leaving)
{
    frit_node *start = leaving ? leaving : edges[0];
    for (int i = 0; i < count; i++)
        start = start_of_both(start, edges[i]);

    frit_node *target = start;
    if (start->op != FRIT_OP_IF || start->next) {
        b->region = start->region;
        b->before = start;
        b->facts = start->facts;
        target = frit_place(b, &(frit_node){.op = FRIT_OP_BLOCK});
        while (target->next)
            frit_move(target->body, NULL, target->next);
    }
    for (int i = 0; i < count; i++)
        edges[i]->target = target;
    frit_end(b, target);
    return target;
}

bool frit_in_scope(const frit_builder *b, const frit_node *value)
{
    if (!value->anchor)
        return true;
    const frit_region *home = frit_home_region(value->anchor);
    const frit_region *region = b->region;
    while (region && region != home)
        region = region->owner ? region->owner->region : NULL;
    return region;
}

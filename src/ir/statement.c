/* statement.c: statements other than control flow. */
#include "ir/builder.h"

static frit_region *new_region(frit_builder *b, frit_node *owner)
{
    frit_region *region = FRIT_NEW(b->graph->ctx, frit_region, 1);
    region->owner = owner;
    return region;
}

frit_node *frit_place(frit_builder *b, const frit_node *pattern)
{
    assert(b->region && frit_is_statement(pattern->op));
    frit_node *statement = frit_node_new(b->graph, pattern);
    statement->origin = b->origin;
    statement->anchor = statement;
    statement->facts = b->facts;
    frit_insert(b->region, b->before, statement);

    if (frit_is_construct(statement->op))
        statement->body = new_region(b, statement);
    if (statement->op == FRIT_OP_IF)
        statement->orelse = new_region(b, statement);
    if (statement->op == FRIT_OP_LENGTH)
        frit_narrow(statement, (frit_range){0, FRIT_MAX_SIZE});
    if (statement->op == FRIT_OP_JUMP || statement->op == FRIT_OP_RETURN)
        b->region = NULL;
    return statement;
}

/* Places `pattern` with the operands `head`, then `rest`, then `tail`; either end may be null. */
static frit_node *place_with(frit_builder *b, frit_node pattern, frit_node *head, int count,
                             frit_node *const rest[], frit_node *tail)
{
    pattern.args = FRIT_NEW(b->graph->ctx, frit_node *, (size_t)count + 2);
    if (head)
        pattern.args[pattern.nargs++] = head;
    for (int i = 0; i < count; i++)
        pattern.args[pattern.nargs++] = rest[i];
    if (tail)
        pattern.args[pattern.nargs++] = tail;
    return frit_place(b, &pattern);
}

#define NUMBERED(op_id, number) \
    ((frit_node){.op = FRIT_OP_##op_id, .nattrs = 1, .attrs = (int64_t[]){number}})

frit_node *frit_alloc(frit_builder *b, frit_dtype dtype, int rank, frit_node *const dims[],
                      const int order[])
{
    int64_t axes[FRIT_MAX_RANK];
    assert(rank <= FRIT_MAX_RANK);
    for (int level = 0; level < rank; level++)
        axes[level] = order ? order[level] : level;
    frit_node pattern = {
        .op = FRIT_OP_ALLOC, .type = FRIT_ARRAY(dtype, rank), .nattrs = rank, .attrs = axes};
    return place_with(b, pattern, NULL, rank, dims, NULL);
}

frit_node *frit_load(frit_builder *b, frit_node *array, frit_node *const indices[])
{
    if (array->op == FRIT_OP_PART)
        return frit_unary(b, array->attrs[0] ? FRIT_OP_IMAG : FRIT_OP_REAL,
                          frit_load(b, array->args[0], indices));
    frit_node pattern = {.op = FRIT_OP_LOAD, .type = FRIT_SCALAR(array->type.dtype)};
    return place_with(b, pattern, array, array->type.rank, indices, NULL);
}

void frit_store(frit_builder *b, frit_node *array, frit_node *const indices[], frit_node *value)
{
    assert(frit_same_type(value->type, FRIT_SCALAR(array->type.dtype)));
    if (array->op == FRIT_OP_PART) {
        bool imaginary = array->attrs[0];
        array = array->args[0];
        frit_node *other = frit_load(b, frit_part(b, array, !imaginary), indices);
        value =
            frit_binary(b, FRIT_OP_COMPLEX, imaginary ? other : value, imaginary ? value : other);
    }
    place_with(b, (frit_node){.op = FRIT_OP_STORE}, array, array->type.rank, indices, value);
}

void frit_matmul(frit_builder *b, frit_node *out, frit_node *x, frit_node *y)
{
    place_with(b, (frit_node){.op = FRIT_OP_MATMUL}, out, 1, &x, y);
}

int frit_add_callee(frit_builder *b, frit_callee callee)
{
    frit_graph *g = b->graph;
    callee.origin = callee.origin ? callee.origin : b->origin;
    FRIT_PUSH(g->ctx, g->callees, callee);
    return (int)g->callees.count - 1;
}

void frit_call(frit_builder *b, int callee, int count, frit_node *const operands[])
{
    place_with(b, NUMBERED(CALL, callee), NULL, count, operands, NULL);
}

frit_node *frit_list(frit_builder *b, int width, const frit_type fields[])
{
    uint64_t counted = 0;
    assert(width <= FRIT_MAX_FIELDS);
    for (int i = 0; i < width; i++)
        counted |= (uint64_t)frit_is_counted(fields[i]) << i;
    return frit_place(b, &(frit_node){.op = FRIT_OP_LIST,
                                      .type = FRIT_LIST,
                                      .nattrs = 2,
                                      .attrs = (int64_t[]){width, (int64_t)counted}});
}

void frit_push(frit_builder *b, frit_node *list, int width, frit_node *const fields[])
{
    place_with(b, (frit_node){.op = FRIT_OP_PUSH}, list, width, fields, NULL);
}

void frit_put(frit_builder *b, frit_node *list, frit_node *position, int field, frit_node *value)
{
    place_with(b, NUMBERED(PUT, field), list, 1, &position, value);
}

frit_node *frit_get(frit_builder *b, frit_node *list, frit_node *position, int field,
                    frit_type type)
{
    frit_node pattern = NUMBERED(GET, field);
    pattern.type = type;
    return place_with(b, pattern, list, 0, NULL, position);
}

frit_node *frit_length(frit_builder *b, frit_node *list)
{
    frit_node pattern = {.op = FRIT_OP_LENGTH, .type = FRIT_SCALAR(FRIT_I64)};
    return place_with(b, pattern, list, 0, NULL, NULL);
}

void frit_pop(frit_builder *b, frit_node *list)
{
    place_with(b, (frit_node){.op = FRIT_OP_POP}, list, 0, NULL, NULL);
}

int frit_add_output(frit_builder *b, frit_type type)
{
    FRIT_PUSH(b->graph->ctx, b->graph->outputs, type);
    return (int)b->graph->outputs.count - 1;
}

void frit_output(frit_builder *b, int slot, frit_node *value)
{
    assert(frit_same_type(value->type, b->graph->outputs.items[slot]));
    place_with(b, NUMBERED(OUTPUT, slot), value, 0, NULL, NULL);
}

void frit_return(frit_builder *b, int status)
{
    frit_place(b, &NUMBERED(RETURN, status));
}

void frit_check(frit_builder *b, frit_node *condition, frit_failure_kind kind, const char *message,
                int count, frit_node *const details[])
{
    frit_graph *g = b->graph;
    assert(condition->type.dtype == FRIT_BOOL && count <= FRIT_MAX_DETAILS);
    if (frit_speculate(b, condition))
        return;
    place_with(b, NUMBERED(CHECK, (int64_t)g->failures.count), condition, count, details, NULL);
    FRIT_PUSH(g->ctx, g->failures, (frit_failure){kind, message, b->origin});
    frit_assume(b, condition);
}

#include "autodiff/marks.h"

/* Told apart by address, so that no host's function is taken for one. */
static const char *const NAMES[FRIT_MARK_NONE] = {"grad inputs", "grad", "grad slopes"};

frit_mark frit_mark_of(const frit_graph *g, const frit_node *statement)
{
    if (statement->op == FRIT_OP_CALL)
        for (frit_mark mark = 0; mark < FRIT_MARK_NONE; mark++)
            if (g->callees.items[statement->attrs[0]].name == NAMES[mark])
                return mark;
    return FRIT_MARK_NONE;
}

const frit_origin *frit_gradient_origin(frit_graph *g, const frit_origin *request)
{
    frit_origin *root = frit_origin_derive(g, request, FRIT_STEP_EXPAND_J);
    root->name = "grad";
    return root;
}

static void append(frit_builder *b, frit_nodes *operands, int count, frit_node *const more[])
{
    for (int k = 0; k < count; k++)
        FRIT_PUSH(b->graph->ctx, *operands, more[k]);
}

static void place(frit_builder *b, frit_mark mark, int written, frit_nodes operands)
{
    /* Nothing uses the first mark, so it must seem to have an effect. */
    frit_callee callee = {NAMES[mark], written, .total = mark != FRIT_MARK_INPUTS};
    frit_call(b, frit_add_callee(b, callee), (int)operands.count, operands.items);
}

void frit_mark_inputs(frit_builder *b, int count, frit_node *const inputs[])
{
    frit_nodes arrays = {0};
    for (int k = 0; k < count; k++)
        append(b, &arrays, inputs[k]->type.kind == FRIT_KIND_ARRAY, &inputs[k]);
    place(b, FRIT_MARK_INPUTS, (int)arrays.count, arrays);
}

void frit_mark_gradient(frit_builder *b, frit_node *value, int count, frit_node *const inputs[],
                        frit_node *gradients[])
{
    for (int k = 0; k < count; k++) {
        const frit_node *input = inputs[k];
        int order[FRIT_MAX_RANK];
        for (int axis = 0; axis < input->type.rank; axis++)
            order[axis] = input->op == FRIT_OP_ALLOC ? (int)input->attrs[axis] : axis;
        gradients[k] =
            frit_alloc(b, input->type.dtype, input->type.rank, frit_array_dims(input), order);
    }
    frit_nodes operands = {0};
    append(b, &operands, count, gradients);
    append(b, &operands, count, inputs);
    append(b, &operands, 1, &value);
    place(b, FRIT_MARK_GRADIENT, count, operands);
}

void frit_mark_slopes(frit_builder *b, frit_node *result, int count, frit_node *const operands[],
                      frit_node *const slopes[])
{
    frit_nodes all = {0};
    append(b, &all, 1, &result);
    append(b, &all, count, operands);
    append(b, &all, count, slopes);
    place(b, FRIT_MARK_SLOPES, 1, all);
}

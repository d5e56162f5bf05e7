#include "boundary/host.h"

#include "boundary/dtypes.h"
#include "boundary/template.h"

int frit_add_operand(frit_boundary *bd, frit_callback *callback, frit_node *node)
{
    int slot = callback->slot_count;
    callback->slot_count += 1 + 2 * node->type.rank;
    FRIT_PUSH(frit_lasting(bd), callback->operands, (frit_operand){node->type, slot});
    FRIT_PUSH(bd->graph->ctx, callback->nodes, node);
    return slot;
}

frit_array_fields frit_operand_fields(const frit_operand *operand)
{
    int rank = operand->type.rank;
    frit_array_fields fields = {operand->type.dtype, rank, FRIT_LOCAL_DATUM(operand->slot)};
    for (int axis = 0; axis < rank; axis++) {
        fields.dims[axis] = FRIT_LOCAL_DATUM(operand->slot + 1 + axis);
        fields.strides[axis] = FRIT_LOCAL_DATUM(operand->slot + 1 + rank + axis);
    }
    return fields;
}

frit_handover frit_begin_callback(frit_boundary *bd, frit_builder *b, int count,
                                  const frit_view *const outputs[])
{
    frit_callback *callback = FRIT_NEW(frit_lasting(bd), frit_callback, 1);
    callback->written = count;
    for (int k = 0; k < count; k++)
        frit_add_operand(bd, callback, frit_view_array(b, outputs[k]));
    return (frit_handover){bd, b, callback};
}

frit_result *frit_callback_output(const frit_handover *e, int k)
{
    frit_array_fields fields = frit_operand_fields(&e->callback->operands.items[k]);
    return frit_result_array(e->boundary, &fields, FRIT_ARRAY_IS_VIEW);
}

static void emit_call(const frit_handover *e, frit_callee callee)
{
    frit_boundary *bd = e->boundary;
    frit_callback *callback = e->callback;
    callee.name = frit_format(bd->graph->ctx, "%s", callee.name);
    callee.written = callback->written;
    callee.origin = e->builder->origin;
    callback->position = frit_lasting_position(bd, callee.origin);

    int number = frit_add_callee(e->builder, callee);
    while (bd->callbacks.count <= (size_t)number)
        FRIT_PUSH(frit_lasting(bd), bd->callbacks, NULL);
    bd->callbacks.items[number] = callback;
    frit_call(e->builder, number, (int)callback->nodes.count, callback->nodes.items);
}

void frit_end_callback(const frit_handover *e, const char *name, frit_result *call, bool visible)
{
    e->callback->call = call;
    emit_call(e, (frit_callee){name, .visible = visible});
}

void frit_end_holding_callback(const frit_handover *e, const char *name, frit_result *call)
{
    e->callback->holds = true;
    frit_end_callback(e, name, call, false);
}

void frit_call_routine(frit_boundary *bd, frit_builder *b, const frit_routine *routine,
                       const frit_result *source, const frit_view *out, int count,
                       frit_node *const parameters[])
{
    frit_handover e = frit_begin_callback(bd, b, 1, &out);
    for (int k = 0; k < count; k++)
        frit_add_operand(bd, e.callback, parameters[k]);
    e.callback->routine = routine;
    e.callback->source =
        source ? source : frit_result_held(bd, frit_hand_over_node(&e, parameters[count]));
    emit_call(&e, (frit_callee){routine->name, .visible = true});
}

static bool takes(const char types[], int count, const frit_view *const views[])
{
    for (int k = 0; k < count; k++)
        if (types[k] != frit_type_number(views[k]->array->type.dtype))
            return false;
    return true;
}

static int find_loop(const PyUFuncObject *ufunc, const frit_view *const inputs[],
                     const frit_view *const outputs[])
{
    for (int loop = 0; loop < ufunc->ntypes; loop++) {
        const char *types = ufunc->types + (ptrdiff_t)loop * ufunc->nargs;
        if (ufunc->functions[loop] && takes(types, ufunc->nin, inputs) &&
            takes(types + ufunc->nin, ufunc->nout, outputs))
            return loop;
    }
    return -1;
}

bool frit_call_loop(frit_boundary *bd, frit_builder *b, PyObject *ufunc,
                    const frit_view *const inputs[], const frit_view *const outputs[],
                    const char *linalg_error)
{
    PyUFuncObject *function = (PyUFuncObject *)ufunc;
    int loop = find_loop(function, inputs, outputs);
    if (loop < 0 || function->nargs > FRIT_MAX_LOOP_OPERANDS ||
        function->core_num_dim_ix > FRIT_MAX_RANK)
        return false;

    frit_handover e = frit_begin_callback(bd, b, function->nout, outputs);
    for (int k = 0; k < function->nin; k++)
        frit_add_operand(bd, e.callback, frit_view_array(b, inputs[k]));
    frit_boundary_keep(bd, Py_NewRef(ufunc));
    e.callback->ufunc = function;
    e.callback->loop = loop;
    if (linalg_error)
        e.callback->linalg_error = frit_format(frit_lasting(bd), "%s", linalg_error);
    emit_call(&e, (frit_callee){function->name, .total = !linalg_error});
    return true;
}

#include "boundary/template.h"

frit_datum frit_hand_over_node(const frit_handover *e, frit_node *value)
{
    if (value->op == FRIT_OP_CONST)
        return (frit_datum){FRIT_DATUM_CONSTANT, 0, frit_const_value(value)};
    if (value->op == FRIT_OP_PARAM)
        return (frit_datum){FRIT_DATUM_PARAM, (int)value->attrs[0], {0}};
    if (e->callback)
        return FRIT_LOCAL_DATUM(frit_add_operand(e->boundary, e->callback, value));

    int slot = frit_add_output(e->builder, value->type);
    frit_output(e->builder, slot, value);
    return FRIT_OUTPUT_DATUM(slot);
}

frit_array_fields frit_hand_over_view(const frit_handover *e, const frit_view *view)
{
    if (e->callback) {
        frit_add_operand(e->boundary, e->callback, frit_view_array(e->builder, view));
        return frit_operand_fields(&e->callback->operands.items[e->callback->operands.count - 1]);
    }
    frit_array_fields fields = {view->array->type.dtype, view->rank};
    fields.ref = frit_hand_over_node(e, frit_view_address(e->builder, view));
    for (int axis = 0; axis < view->rank; axis++) {
        fields.dims[axis] = frit_hand_over_node(e, view->axes[axis].length);
        fields.strides[axis] = frit_hand_over_node(e, frit_view_stride(e->builder, view, axis));
    }
    return fields;
}

static frit_result *add_result(frit_boundary *bd, frit_result pattern)
{
    frit_result *result = FRIT_COPY(frit_lasting(bd), frit_result, &pattern, 1);
    result->number = bd->results.count;
    result->local = pattern.datum.kind == FRIT_DATUM_LOCAL;
    FRIT_PUSH(frit_lasting(bd), bd->results, result);
    return result;
}

frit_result *frit_result_constant(frit_boundary *bd, PyObject *object)
{
    frit_boundary_keep(bd, Py_NewRef(object));
    return add_result(bd, (frit_result){FRIT_TEMPLATE_CONSTANT, .object = object});
}

frit_result *frit_result_route(frit_boundary *bd, const frit_route *route)
{
    FRIT_PUSH(frit_lasting(bd), bd->result_routes, route);
    return add_result(bd, (frit_result){FRIT_TEMPLATE_ROUTE, .route = route});
}

frit_result *frit_result_held(frit_boundary *bd, frit_datum handle)
{
    return add_result(bd, (frit_result){FRIT_TEMPLATE_HELD, .datum = handle});
}

frit_result *frit_result_scalar(frit_boundary *bd, frit_dtype dtype, bool python, frit_datum datum)
{
    return add_result(
        bd, (frit_result){FRIT_TEMPLATE_SCALAR, .datum = datum, .dtype = dtype, .python = python});
}

frit_result *frit_result_array(frit_boundary *bd, const frit_array_fields *fields, int flags)
{
    size_t rank = (size_t)fields->rank;
    frit_result *array = add_result(bd, (frit_result){FRIT_TEMPLATE_ARRAY, .datum = fields->ref,
                                                      .dtype = fields->dtype, .flags = flags});
    array->rank = fields->rank;
    array->dims = FRIT_COPY(frit_lasting(bd), frit_datum, fields->dims, rank);
    array->strides = FRIT_COPY(frit_lasting(bd), frit_datum, fields->strides, rank);
    for (size_t axis = 0; axis < rank; axis++)
        array->local |= fields->dims[axis].kind == FRIT_DATUM_LOCAL ||
                        fields->strides[axis].kind == FRIT_DATUM_LOCAL;
    return array;
}

frit_result *frit_result_container(frit_boundary *bd, frit_container kind)
{
    return add_result(bd, (frit_result){FRIT_TEMPLATE_CONTAINER, .container = kind});
}

void frit_result_add(frit_boundary *bd, frit_result *container, frit_result *item)
{
    FRIT_PUSH(frit_lasting(bd), container->parts, item);
}

frit_result *frit_result_records(frit_boundary *bd, frit_datum list, frit_result *item, bool shared)
{
    frit_result *records =
        add_result(bd, (frit_result){FRIT_TEMPLATE_RECORDS, .datum = list, .shared = shared});
    frit_result_add(bd, records, item);
    return records;
}

frit_result *frit_result_choice(frit_boundary *bd, frit_datum tag, int count,
                                frit_result *const options[])
{
    frit_result *choice = add_result(bd, (frit_result){FRIT_TEMPLATE_CHOICE, .datum = tag});
    for (int k = 0; k < count; k++)
        frit_result_add(bd, choice, options[k]);
    return choice;
}

frit_result *frit_result_call(frit_boundary *bd, frit_result *function, int count,
                              frit_result *const arguments[], PyObject *keywords)
{
    frit_result *call = add_result(bd, (frit_result){FRIT_TEMPLATE_CALL});
    if (keywords && PyTuple_GET_SIZE(keywords))
        call->object = frit_boundary_keep(bd, Py_NewRef(keywords));
    frit_result_add(bd, call, function);
    for (int k = 0; k < count; k++)
        frit_result_add(bd, call, arguments[k]);
    return call;
}

static void add_exit(frit_boundary *bd, frit_builder *b, frit_exit exit)
{
    frit_return(b, (int)bd->exits.count);
    FRIT_PUSH(frit_lasting(bd), bd->exits, exit);
}

void frit_exit_returning(frit_boundary *bd, frit_builder *b, frit_result *value)
{
    add_exit(bd, b, (frit_exit){value});
}

void frit_exit_raising(frit_boundary *bd, frit_builder *b, frit_result *exception)
{
    add_exit(bd, b, (frit_exit){exception, true, frit_lasting_position(bd, b->origin)});
}

void frit_replay(frit_boundary *bd, frit_datum reached, frit_replay_kind kind, frit_result *target,
                 frit_result *key, frit_result *value)
{
    FRIT_PUSH(frit_lasting(bd), bd->replays,
              (frit_replayed_store){kind, reached, target, key, value});
}

static bool has_local_part(const frit_result *result)
{
    FRIT_FOR_EACH (part, result->parts)
        if (*part && (*part)->local)
            return true;
    return false;
}

void frit_find_local_results(frit_boundary *bd)
{
    /* Containers are filled late and may hold themselves, so sweep until nothing changes. The
     * fields of a list's item are those of its own records. */
    for (bool changed = true; changed;) {
        changed = false;
        FRIT_FOR_EACH (result, bd->results) {
            if (!(*result)->local && (*result)->kind != FRIT_TEMPLATE_RECORDS &&
                has_local_part(*result))
                changed = (*result)->local = true;
        }
    }
}

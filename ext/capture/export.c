/* export.c: from values to the templates that rebuild them in Python. */
#include "capture/attribute.h"
#include "capture/dict.h"
#include "capture/list.h"
#include "capture/records.h"
#include "capture/stores.h"
#include "capture/wide_ints.h"

static frit_datum export_node(frit_export *x, frit_node *node)
{
    if (node->op == FRIT_OP_GET && node->region == x->record)
        return FRIT_LOCAL_DATUM((int)node->attrs[0]);
    return frit_hand_over_node(&x->handover, node);
}

static frit_result *export_array(frit_export *x, const frit_value *value)
{
    const frit_view *view = value->view;
    frit_array_fields fields = {.dtype = frit_dtype_of(value), .rank = view->rank};
    if (x->record && value->flags & FRIT_IS_MERGED && !frit_in_scope(x->ev->b, view->array)) {
        frit_node **parts = view->array->args;
        fields.ref = export_node(x, parts[0]);
        for (int axis = 0; axis < view->rank; axis++) {
            fields.dims[axis] = export_node(x, parts[1 + axis]);
            fields.strides[axis] = export_node(x, parts[1 + view->rank + axis]);
        }
    } else {
        fields = frit_hand_over_view(&x->handover, view);
    }
    int flags = (value->flags & FRIT_IS_VIEW ? FRIT_ARRAY_IS_VIEW : 0) |
                (value->flags & FRIT_IS_READ_ONLY ? FRIT_ARRAY_READ_ONLY : 0);
    return frit_result_array(x->ev->boundary, &fields, flags);
}

static frit_result *remember(frit_export *x, const frit_value *value, frit_result *result)
{
    if (result)
        FRIT_PUSH(x->ev->ctx, x->done, (frit_exported){value, result});
    return result;
}

static bool add(frit_export *x, frit_result *container, const frit_value *value)
{
    frit_result *item = frit_export_with(x, value);
    if (item)
        frit_result_add(x->ev->boundary, container, item);
    return item;
}

static frit_result *add_items(frit_export *x, frit_result *container, const frit_value *value)
{
    for (int k = 0; k < value->count; k++)
        if (!add(x, container, value->items[k]))
            return NULL;
    return container;
}

static frit_result *new_container(frit_export *x, frit_container kind, PyObject *class)
{
    frit_boundary *bd = x->ev->boundary;
    frit_result *container = frit_result_container(bd, kind);
    if (class)
        frit_result_add(bd, container, frit_result_constant(bd, class));
    return container;
}

/* An item is read in a region that belongs to no graph, and each `get` there names a field. */
static frit_result *export_records(frit_export *x, const frit_value *records, bool shared)
{
    frit_eval *ev = x->ev;
    if (!records->element && !shared)
        return new_container(x, FRIT_CONTAINER_LIST, NULL);
    frit_datum list = export_node(x, records->node);
    frit_builder cursor = *ev->b;
    const frit_region *outer = x->record;
    x->record = ev->b->region = FRIT_NEW(ev->ctx, frit_region, 1);
    ev->b->before = NULL;
    const frit_value *item =
        records->element ? frit_records_get(ev, records, frit_int(ev->b, 0)) : frit_none_value(ev);
    *ev->b = cursor;

    frit_result *result = item ? frit_export_with(x, item) : NULL;
    frit_machine *m = ev->machine;
    /* No branch here can decide what differs from one item to the next. */
    if (m->stop == FRIT_STOP_SPLIT && m->wanted->node->region == x->record) {
        m->stop = FRIT_STOP_PATH;
        frit_break(ev, FRIT_BREAK_ESCAPES, "a list of objects whose keys or attributes vary");
    }
    x->record = outer;
    return result ? frit_result_records(ev->boundary, list, result, shared) : NULL;
}

frit_result *frit_export_contents(frit_export *x, const frit_value *contents)
{
    if (!(contents = frit_force(x->ev, contents)))
        return NULL;
    if (contents->kind == FRIT_VALUE_RECORDS)
        return export_records(x, contents, false);
    return add_items(x, new_container(x, FRIT_CONTAINER_LIST, NULL), contents);
}

static frit_result *export_dict(frit_export *x, frit_object *dict)
{
    frit_eval *ev = x->ev;
    bool set = dict->type == &PySet_Type;
    frit_result *result = new_container(x, set ? FRIT_CONTAINER_SET : FRIT_CONTAINER_DICT, NULL);
    const frit_value *keys = frit_dict_keys(ev, dict);
    remember(x, dict->self, result);
    for (int k = 0; keys && k < keys->count; k++) {
        const frit_value *key = frit_force(ev, keys->items[k]);
        if (!key || !add(x, result, key) ||
            !(set || add(x, result, frit_dict_listed(ev, dict, key))))
            return NULL;
    }
    return keys ? result : NULL;
}

static frit_result *export_instance(frit_export *x, frit_object *instance)
{
    frit_result *result = new_container(x, FRIT_CONTAINER_INSTANCE, (PyObject *)instance->type);
    frit_result *whole = result;
    if (frit_stands_for(x->ev, instance->self)) {
        const frit_value *convert = frit_class_attribute(x->ev, instance->type, "_as_real");
        if (convert == &frit_unbound)
            return frit_break(x->ev, FRIT_BREAK_ESCAPES, "a view of a dict");
        frit_result *function = frit_export_with(x, convert);
        if (!function)
            return NULL;
        whole = frit_result_call(x->ev->boundary, function, 1, &result, NULL);
    }
    remember(x, instance->self, whole);
    for (size_t k = 0; k < instance->members.count; k++) {
        const frit_member *member = instance->members.items[k];
        const frit_value *value = frit_settle_binding(x->ev, member->value);
        if (value != &frit_unbound &&
            !(add(x, result, frit_constant_value(x->ev, member->key)) && add(x, result, value)))
            return NULL;
    }
    return whole;
}

/* An object of which Python would get two where the program has one; or null. */
static const frit_object *split_identity(frit_export *x, const frit_object *object)
{
    if (object->repeated || !object->frozen || object->type == &PyTuple_Type || frit_sharer(object))
        return object->repeated;
    FRIT_FOR_EACH (other, x->copies)
        if (other->object->type == object->type && !(x->record && other->in_record))
            return object;
    FRIT_PUSH(x->ev->ctx, x->copies, (frit_exported_copy){object, x->record});
    return NULL;
}

static frit_result *export_object(frit_export *x, frit_object *object)
{
    const frit_value *contents = object->contents.value;
    if (object->kind == FRIT_OBJECT_INSTANCE && contents->kind == FRIT_VALUE_SCALAR)
        return frit_result_held(x->ev->boundary, export_node(x, contents->node));
    const frit_object *split = split_identity(x, object);
    if (split) {
        frit_break(x->ev, FRIT_BREAK_ESCAPES, "an object that a loop has put in two places");
        return frit_suggest_sharing(x->ev, split);
    }
    object->published = x->has_object = true;
    if (object->kind == FRIT_OBJECT_DICT)
        return export_dict(x, object);
    if (object->kind == FRIT_OBJECT_INSTANCE)
        return export_instance(x, object);
    if (object->type == &PyTuple_Type) {
        frit_boundary *bd = x->ev->boundary;
        frit_result *items = frit_export_contents(x, contents);
        frit_result *class = frit_result_constant(bd, (PyObject *)&PyTuple_Type);
        return items ? frit_result_call(bd, class, 1, &items, NULL) : NULL;
    }
    if (frit_sharer(object))
        return export_records(x, contents, true);
    if (contents->kind != FRIT_VALUE_TUPLE)
        return remember(x, object->self, frit_export_contents(x, contents));
    frit_result *list = remember(x, object->self, new_container(x, FRIT_CONTAINER_LIST, NULL));
    return add_items(x, list, contents);
}

static frit_result **export_each(frit_export *x, const frit_value *value)
{
    frit_result **results = FRIT_NEW(x->ev->ctx, frit_result *, value->count);
    for (int k = 0; k < value->count; k++)
        if (value->items[k] != &frit_unbound &&
            !(results[k] = frit_export_with(x, value->items[k])))
            return NULL;
    return results;
}

static frit_result *export_call(frit_export *x, const frit_value *callee,
                                const frit_value *arguments, PyObject *keywords)
{
    frit_result *function = frit_export_with(x, callee);
    frit_result **results = function ? export_each(x, arguments) : NULL;
    return results
               ? frit_result_call(x->ev->boundary, function, arguments->count, results, keywords)
               : NULL;
}

static frit_result *export_new(frit_export *x, const frit_value *value)
{
    frit_eval *ev = x->ev;
    frit_boundary *bd = ev->boundary;
    frit_result **options;
    switch (value->kind) {
    case FRIT_VALUE_CONSTANT:
        return frit_result_constant(bd, value->constant);
    case FRIT_VALUE_SCALAR:
        return frit_result_scalar(bd, frit_dtype_of(value), value->python,
                                  export_node(x, value->node));
    case FRIT_VALUE_WIDE:
        if (!frit_as_uint64(ev, value))
            return frit_refuse_wide(ev, value);
        return export_call(x, frit_constant_value(ev, (PyObject *)&PyLong_Type), value, NULL);
    case FRIT_VALUE_ARRAY:
        return remember(x, value, export_array(x, value));
    case FRIT_VALUE_TUPLE: {
        frit_container kind = value->constant ? FRIT_CONTAINER_NAMED_TUPLE : FRIT_CONTAINER_TUPLE;
        return add_items(x, new_container(x, kind, value->constant), value);
    }
    case FRIT_VALUE_SLICE:
        return add_items(x, new_container(x, FRIT_CONTAINER_SLICE, NULL), value);
    case FRIT_VALUE_RANGE:
        return export_call(x, frit_constant_value(ev, (PyObject *)&PyRange_Type), value, NULL);
    case FRIT_VALUE_DEFERRED:
        return export_call(x, value->items[0], value->items[1], value->constant);
    case FRIT_VALUE_OBJECT:
        return export_object(x, value->object);
    case FRIT_VALUE_UNION:
        options = export_each(x, value);
        return options ? frit_result_choice(bd, export_node(x, value->node), value->count, options)
                       : NULL;
    default:
        if (!frit_force(ev, value))
            return NULL;
        return frit_break(ev, FRIT_BREAK_ESCAPES,
                          frit_format(ev->ctx, "a '%s' that is made here", frit_type_name(value)));
    }
}

frit_result *frit_export_with(frit_export *x, const frit_value *value)
{
    if (!value)
        return NULL;
    if (value->route) {
        if (value->object && value->object->written && x->handover.callback)
            return frit_break(x->ev, FRIT_BREAK_ESCAPES, "an object with stores yet to be made");
        return frit_result_route(x->ev->boundary, value->route);
    }
    if (value->kind == FRIT_VALUE_ARRAY || value->kind == FRIT_VALUE_OBJECT) {
        x->has_identity = true;
        x->has_object |= value->kind == FRIT_VALUE_OBJECT;
        FRIT_FOR_EACH (done, x->done)
            if (done->value == value)
                return done->result;
    }
    if (x->depth > FRIT_MAX_VALUE_DEPTH)
        return frit_break_limit(x->ev, "the depth of containers", FRIT_MAX_VALUE_DEPTH);
    x->depth++;
    frit_result *result = export_new(x, value);
    x->depth--;
    return result;
}

frit_result *frit_export_value(frit_eval *ev, const frit_handover *e, const frit_value *value)
{
    frit_export x = {.ev = ev, .handover = *e};
    return frit_export_with(&x, value);
}

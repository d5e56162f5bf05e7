#include "capture/records.h"

const frit_value *frit_records_value(frit_eval *ev, frit_node *list, const frit_pattern *element)
{
    frit_value records = {.kind = FRIT_VALUE_RECORDS, .node = list, .element = element};
    return list ? frit_compound(ev, records, 0, NULL) : NULL;
}

static frit_leaves fields_of(frit_eval *ev, const frit_pattern *element)
{
    frit_leaves fields = {0};
    if (element)
        frit_find_holes(ev->ctx, element, &fields);
    return fields;
}

static bool may_use_lists(frit_eval *ev)
{
    return !frit_in_each(ev) ||
           frit_break(ev, FRIT_BREAK_NEEDS_CONSTANT, "the length of a list in an array operation");
}

frit_node *frit_records_list(frit_eval *ev, const frit_pattern *element)
{
    frit_leaves fields = fields_of(ev, element);
    if (fields.count > FRIT_MAX_FIELDS)
        return frit_break(ev, FRIT_BREAK_VARIES, "a list grows by items of more than 64 numbers");
    if (!may_use_lists(ev))
        return NULL;

    /* A record has at least one field, even if the items are all alike. */
    frit_type types[FRIT_MAX_FIELDS] = {FRIT_SCALAR(FRIT_BOOL)};
    for (size_t k = 0; k < fields.count; k++)
        types[k] = fields.items[k].type;
    return frit_list(ev->b, FRIT_MAX((int)fields.count, 1), types);
}

static bool flatten(frit_eval *ev, const frit_value *records, const frit_value *item,
                    frit_nodes *fields)
{
    frit_merger m = frit_merger_new(ev, FRIT_MERGE_RECORD);
    if (!may_use_lists(ev) || !frit_flatten(&m, records->element, item, fields))
        return false;
    if (!fields->count)
        FRIT_PUSH(ev->ctx, *fields, frit_truth(ev->b, false));
    return true;
}

bool frit_records_push(frit_eval *ev, const frit_value *records, const frit_value *item)
{
    frit_nodes fields = {0};
    if (!item || !flatten(ev, records, item, &fields))
        return false;
    frit_push(ev->b, records->node, (int)fields.count, fields.items);
    return true;
}

bool frit_records_put(frit_eval *ev, const frit_value *records, frit_node *position,
                      const frit_value *item)
{
    frit_nodes fields = {0};
    if (!flatten(ev, records, item, &fields))
        return false;
    for (size_t k = 0; k < fields.count; k++)
        frit_put(ev->b, records->node, position, (int)k, fields.items[k]);
    return true;
}

static frit_node *get_field(frit_builder *b, frit_node *list, frit_node *position, int k,
                            const frit_leaf *field)
{
    if (!position)
        return frit_undef(b, field->type);
    frit_node *node = frit_get(b, list, position, k, field->type);
    if (frit_same_type(field->type, FRIT_SCALAR(FRIT_I64)))
        node->range = field->range;
    return node;
}

const frit_value *frit_records_get(frit_eval *ev, const frit_value *records, frit_node *position)
{
    if (!records->element)
        return frit_dead_end(ev);
    if (position && !may_use_lists(ev))
        return NULL;

    frit_leaves fields = fields_of(ev, records->element);
    frit_node **nodes = FRIT_NEW(ev->ctx, frit_node *, fields.count);
    for (size_t k = 0; k < fields.count; k++)
        nodes[k] = get_field(ev->b, records->node, position, (int)k, &fields.items[k]);
    frit_merger m = frit_merger_new(ev, FRIT_MERGE_RECORD);
    return frit_fill(&m, records->element, &nodes);
}

static bool copy_records(frit_eval *ev, const frit_value *to, const frit_value *from)
{
    frit_node *length = frit_length(ev->b, from->node);
    frit_node *loop = frit_begin_for(ev->b, frit_int(ev->b, 0), length);
    if (!frit_records_push(ev, to, frit_records_get(ev, from, loop->index)))
        return false;
    frit_jump(ev->b, loop, 0, NULL);
    frit_end(ev->b, loop);
    return true;
}

const frit_value *frit_as_records(frit_eval *ev, const frit_value *contents,
                                  const frit_pattern *element)
{
    if (contents->kind == FRIT_VALUE_RECORDS && contents->element == element)
        return contents;
    const frit_value *records = frit_records_value(ev, frit_records_list(ev, element), element);
    if (!records || (contents->element && !copy_records(ev, records, contents)))
        return NULL;
    for (int k = 0; k < contents->count; k++)
        if (!frit_records_push(ev, records, contents->items[k]))
            return NULL;
    return records;
}

const frit_pattern *frit_element_for(frit_eval *ev, const frit_value *contents,
                                     const frit_value *item)
{
    frit_merger m = frit_merger_new(ev, FRIT_MERGE_RECORD);
    const frit_pattern *element = contents->element;
    if (contents->kind == FRIT_VALUE_TUPLE)
        element = frit_widen_element(&m, NULL, contents);
    element = frit_widen(&m, element, frit_exactly(ev, item), false);
    bool lost = element->same && element->same->kind == FRIT_VALUE_LOST;
    return lost && !frit_force(ev, element->same) ? NULL : element;
}

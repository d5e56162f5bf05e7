#include "capture/list.h"

#include "boundary/guard.h"
#include "capture/call.h"
#include "capture/flow.h"
#include "capture/iterator.h"
#include "capture/outside.h"
#include "capture/records.h"
#include "capture/stores.h"

const frit_value *frit_new_list(frit_eval *ev, int count, const frit_value *const items[])
{
    frit_site *site = frit_current_site(ev);
    const frit_value *list = frit_list_value(ev, site->shares_list ? 0 : count, items);
    list->object->maker = site;
    if (!site->shares_list)
        return list;
    frit_member *contents = &list->object->contents;
    if (!(contents->value = frit_as_records(ev, contents->value, site->element)))
        return NULL;
    for (int k = 0; k < count; k++)
        if (!frit_list_append(ev, list->object, items[k]))
            return NULL;
    return list;
}

void *frit_suggest_sharing(frit_eval *ev, const frit_object *object)
{
    bool can_share = object->kind == FRIT_OBJECT_LIST && object->maker;
    return can_share ? frit_suggest(ev, &object->maker->shares_list) : NULL;
}

/* Gives the caller's list a member for each item that it came with. */
static bool load_items(frit_eval *ev, frit_object *list)
{
    Py_ssize_t length = PyList_GET_SIZE(frit_route_value(ev->boundary, list->route));
    frit_guard_length(ev->boundary, list->route);
    if (length > FRIT_MAX_ITEMS)
        return frit_break_limit(ev, "the length of a container", FRIT_MAX_ITEMS);
    for (Py_ssize_t k = (Py_ssize_t)list->members.count; k < length; k++) {
        PyObject *key = frit_keep(ev, PyLong_FromSsize_t(k));
        if (!key)
            return false;
        const frit_route *route = frit_route_at(ev->boundary, FRIT_ROUTE_ITEM, list->route, k);
        frit_add_member(&ev->machine->heap, list, key, frit_outside_value(ev, route));
    }
    return true;
}

/* Unrolling the loop would serve, but only until the list's next length, so it is a last resort. */
static void *refuse_growing(frit_eval *ev, const frit_object *list)
{
    ev->machine->growing_list = list->route;
    if (ev->fullgraph)
        return frit_break(ev, FRIT_BREAK_VARIES, "a loop both grows and reads the caller's list");
    return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "reading the caller's list as a loop grows it");
}

const frit_value *frit_list_contents(frit_eval *ev, frit_object *list)
{
    const frit_value *own = frit_force(ev, list->contents.value);
    if (!own || !list->route)
        return own;
    if (!load_items(ev, list))
        return NULL;
    if (!list->members.count)
        return own;
    if (own->kind == FRIT_VALUE_RECORDS)
        return refuse_growing(ev, list);

    const frit_value **items = FRIT_NEW(ev->ctx, const frit_value *, list->members.count);
    for (size_t k = 0; k < list->members.count; k++)
        items[k] = list->members.items[k]->value;
    frit_value earlier = {.count = (int)list->members.count, .items = items};
    return frit_join_tuples(ev, &earlier, own);
}

const frit_value *frit_contents_of(frit_eval *ev, const frit_value *sequence)
{
    return frit_is_list(sequence) ? frit_list_contents(ev, sequence->object) : sequence;
}

const frit_value *frit_fixed_contents(frit_eval *ev, frit_object *list)
{
    const frit_value *contents = frit_list_contents(ev, list);
    if (!contents || contents->kind == FRIT_VALUE_TUPLE)
        return contents;
    if (frit_stays_run_time(list->self))
        return frit_break(ev, FRIT_BREAK_NEEDS_CONSTANT, "the length of a list");
    list->grown_by->unroll = true;
    ev->machine->stop = FRIT_STOP_RESTART;
    return NULL;
}

bool frit_stays_run_time(const frit_value *value)
{
    return frit_is_run_time_list(value) &&
           (!value->object->grown_by || value->object->grown_by->unroll);
}

const frit_value *frit_tuple_of(frit_eval *ev, const frit_value *iterable)
{
    iterable = frit_force(ev, iterable);
    if (frit_is_generator(iterable))
        iterable = frit_force(ev, frit_call_helper(ev, "collect", FRIT_ARGS(iterable)));
    if (!iterable || !frit_stays_run_time(iterable)) {
        const frit_value *items = frit_unpack(ev, iterable);
        return items && items->constant ? frit_tuple_value(ev, items->count, items->items) : items;
    }
    const frit_value *tuple = frit_list_value(ev, 0, NULL);
    if (!frit_list_extend(ev, tuple->object, iterable))
        return NULL;
    tuple->object->type = &PyTuple_Type;
    tuple->object->frozen = true;
    return tuple;
}

bool frit_is_run_time_tuple(const frit_value *value)
{
    return frit_is_list(value) && value->object->type == &PyTuple_Type;
}

bool frit_is_run_time_list(const frit_value *value)
{
    return frit_is_list(value) && value->object->contents.value->kind == FRIT_VALUE_RECORDS;
}

const frit_value *frit_typical_item(frit_eval *ev, const frit_value *list)
{
    const frit_value *records = frit_list_contents(ev, list->object);
    return records ? frit_records_get(ev, records, NULL) : NULL;
}

static const frit_value *contents_to_change(frit_eval *ev, frit_object *list)
{
    if (frit_sharer(list) || frit_may_change(ev, list))
        return frit_force(ev, list->contents.value);
    return frit_suggest_sharing(ev, list);
}

static bool set_contents(frit_eval *ev, frit_object *list, const frit_value *contents)
{
    return frit_sharer(list) || frit_assign_member(ev, &list->contents, contents);
}

/* The list's contents in records that `item` fits too. */
static const frit_value *make_room(frit_eval *ev, frit_object *list, const frit_value *contents,
                                   const frit_value *item)
{
    const frit_pattern *element = frit_element_for(ev, contents, item);
    if (!element || !frit_sharer(list) || element == contents->element)
        return element ? frit_as_records(ev, contents, element) : NULL;
    frit_merger m = frit_merger_new(ev, FRIT_MERGE_RECORD);
    list->maker->element = frit_loosen(&m, element);
    ev->machine->stop = FRIT_STOP_RESTART;
    return NULL;
}

/* Notes an object among `item` that the list may hold already, or be given again. */
static void note_repeats(frit_eval *ev, frit_object *list, const frit_value *item, int depth)
{
    const frit_open_loop *loop = ev->machine->loop;
    const frit_object *object = item->object;
    if (object && !object->route && !frit_sharer(object) && object->type != &PyTuple_Type &&
        (object->frozen || (loop && object->birth < loop->entry->depth)))
        list->repeated = object;
    bool has_parts = item->kind == FRIT_VALUE_TUPLE || item->kind == FRIT_VALUE_UNION;
    for (int k = 0; has_parts && depth < FRIT_MAX_VALUE_DEPTH && k < item->count; k++)
        note_repeats(ev, list, item->items[k], depth + 1);
}

bool frit_list_append(frit_eval *ev, frit_object *list, const frit_value *item)
{
    const frit_value *contents = item ? contents_to_change(ev, list) : NULL;
    if (!contents)
        return false;
    if (contents->kind == FRIT_VALUE_TUPLE)
        return frit_assign_member(
            ev, &list->contents,
            frit_join_tuples(ev, contents, &(frit_value){.count = 1, .items = &item}));
    note_repeats(ev, list, item, 0);
    contents = make_room(ev, list, contents, item);
    return contents && frit_records_push(ev, contents, item) && set_contents(ev, list, contents);
}

bool frit_list_extend(frit_eval *ev, frit_object *list, const frit_value *iterable)
{
    const frit_value *contents = contents_to_change(ev, list);
    if (!contents || !(iterable = frit_force(ev, iterable)))
        return false;
    const frit_value *items = frit_contents_of(ev, iterable);
    if (!items)
        return false;
    if (items->kind == FRIT_VALUE_TUPLE && contents->kind == FRIT_VALUE_TUPLE)
        return frit_assign_member(ev, &list->contents, frit_join_tuples(ev, contents, items));
    const char *helper = frit_is_list(iterable) ? "extend_by_position" : "extend";
    return frit_call_helper(ev, helper, FRIT_ARGS(list->self, iterable));
}

bool frit_list_put(frit_eval *ev, frit_object *list, frit_node *position, const frit_value *item)
{
    const frit_value *contents = contents_to_change(ev, list);
    if (!contents)
        return false;
    int64_t at;
    bool known = frit_as_int(position, &at);
    if (contents->kind == FRIT_VALUE_RECORDS || (!known && !list->route)) {
        if (!frit_in_library(ev)) /* A definition only moves items about. */
            note_repeats(ev, list, item, 0);
        contents = make_room(ev, list, contents, item);
        return contents && frit_records_put(ev, contents, position, item) &&
               set_contents(ev, list, contents);
    }

    if (!frit_demand_int(ev, position, "the index of a store into the caller's list", &at))
        return false;
    int64_t earlier = (int64_t)list->members.count;
    if (at < earlier)
        return frit_assign_member(ev, list->members.items[at], item);
    const frit_value **items =
        FRIT_COPY(ev->ctx, const frit_value *, contents->items, contents->count);
    items[at - earlier] = item;
    return frit_assign_member(ev, &list->contents, frit_tuple_value(ev, contents->count, items));
}

const frit_value *frit_list_pop_last(frit_eval *ev, frit_object *list)
{
    const frit_value *contents = contents_to_change(ev, list);
    if (!contents)
        return NULL;
    if (list->route && !contents->count)
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "removing an item from the caller's list");
    frit_node *length = frit_length_of(ev, list->self);
    if (!length || !frit_ensure(ev, frit_binary(ev->b, FRIT_OP_LT, frit_int(ev->b, 0), length),
                                PyExc_IndexError, "pop from empty list"))
        return NULL;

    const frit_value *item = frit_pick_item(ev, list->self, frit_offset(ev->b, length, -1));
    if (!item)
        return NULL;
    if (contents->kind == FRIT_VALUE_RECORDS)
        frit_pop(ev->b, contents->node);
    else
        contents = frit_tuple_value(ev, contents->count - 1, contents->items);
    return set_contents(ev, list, contents) ? item : NULL;
}

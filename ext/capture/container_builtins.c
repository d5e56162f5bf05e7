/* container_builtins.c: making containers, and their most basic methods. */
#include "capture/builtins.h"
#include "capture/call.h"
#include "capture/dict.h"
#include "capture/flow.h"
#include "capture/list.h"

/* Sequences */

static const frit_value *call_len(frit_eval *ev, const frit_args *args)
{
    return frit_scalar_value(ev, frit_length_of(ev, args->values[0]), true);
}

static const frit_value *call_slice(frit_eval *ev, const frit_args *args)
{
    const frit_value *none = frit_none_value(ev), *items[] = {none, none, none};
    for (int k = 0; k < args->count; k++)
        items[args->count == 1 ? 1 : k] = args->values[k];
    return frit_compound(ev, (frit_value){.kind = FRIT_VALUE_SLICE}, 3, items);
}

static const frit_value *call_range(frit_eval *ev, const frit_args *args)
{
    frit_builder *b = ev->b;
    frit_node *nodes[] = {frit_int(b, 0), NULL, frit_int(b, 1)};
    for (int k = 0; k < args->count; k++)
        if (!(nodes[args->count == 1 ? 1 : k] = frit_index_of(ev, args->values[k])))
            return NULL;
    frit_node *moves = frit_binary(b, FRIT_OP_NE, nodes[2], frit_int(b, 0));
    if (!frit_ensure(ev, moves, PyExc_ValueError, "range() arg 3 must not be zero"))
        return NULL;
    const frit_value *items[3];
    for (int k = 0; k < 3; k++)
        items[k] = frit_scalar_value(ev, nodes[k], true);
    return frit_compound(ev, (frit_value){.kind = FRIT_VALUE_RANGE}, 3, items);
}

static const frit_value *call_tuple(frit_eval *ev, const frit_args *args)
{
    return args->count ? frit_tuple_of(ev, args->values[0]) : frit_tuple_value(ev, 0, NULL);
}

static const frit_value *call_list(frit_eval *ev, const frit_args *args)
{
    const frit_value *list = frit_new_list(ev, 0, NULL);
    return !list || !args->count || frit_list_extend(ev, list->object, args->values[0]) ? list
                                                                                        : NULL;
}

static frit_object *self_of(frit_eval *ev, const frit_args *args, PyTypeObject *type)
{
    const frit_value *self = frit_force(ev, args->values[0]);
    if (self &&
        !(self->object && self->object->type == type && self->object->kind != FRIT_OBJECT_INSTANCE))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED,
                          frit_format(ev->ctx, "this method of a '%s'", frit_type_name(self)));
    return self ? self->object : NULL;
}

static const frit_value *list_append(frit_eval *ev, const frit_args *args)
{
    frit_object *list = self_of(ev, args, &PyList_Type);
    return frit_none_if(ev, list && frit_list_append(ev, list, args->values[1]));
}

static const frit_value *list_extend(frit_eval *ev, const frit_args *args)
{
    frit_object *list = self_of(ev, args, &PyList_Type);
    return frit_none_if(ev, list && frit_list_extend(ev, list, args->values[1]));
}

static const frit_value *list_pop(frit_eval *ev, const frit_args *args)
{
    frit_object *list = self_of(ev, args, &PyList_Type);
    return !list              ? NULL
           : args->count == 1 ? frit_list_pop_last(ev, list)
                              : frit_call_helper(ev, "pop_at", args);
}

/* Dicts and sets */

static const frit_value *view_of(frit_eval *ev, const frit_args *args, frit_dict_part part)
{
    frit_object *dict = self_of(ev, args, &PyDict_Type);
    return dict ? frit_dict_view(ev, dict->self, part) : NULL;
}

static const frit_value *dict_keys(frit_eval *ev, const frit_args *args)
{
    return view_of(ev, args, FRIT_DICT_KEYS);
}

static const frit_value *dict_values(frit_eval *ev, const frit_args *args)
{
    return view_of(ev, args, FRIT_DICT_VALUES);
}

static const frit_value *dict_items(frit_eval *ev, const frit_args *args)
{
    return view_of(ev, args, FRIT_DICT_ITEMS);
}

static const frit_value *dict_get(frit_eval *ev, const frit_args *args)
{
    frit_object *dict = self_of(ev, args, &PyDict_Type);
    const frit_value *otherwise = args->count == 3 ? args->values[2] : frit_none_value(ev);
    if (dict && frit_must_search(ev, dict))
        return frit_call_helper(ev, "search", FRIT_ARGS(dict->self, args->values[1], otherwise));
    const frit_value *value = dict ? frit_dict_lookup(ev, dict, args->values[1]) : NULL;
    return value == &frit_unbound ? otherwise : value;
}

static const frit_value *call_set(frit_eval *ev, const frit_args *args)
{
    const frit_value *set = frit_new_dict(ev, &PySet_Type);
    bool filled = !args->count || frit_call_helper(ev, "add_all", FRIT_ARGS(set, args->values[0]));
    return filled ? set : NULL;
}

static const frit_value *set_add(frit_eval *ev, const frit_args *args)
{
    frit_object *set = self_of(ev, args, &PySet_Type);
    return frit_none_if(ev, set && frit_add_to_set(ev, set->self, args->values[1]));
}

/* Removals change the order of a set in ways that its keys do not tell. A hash table has none. */
static const frit_value *set_remove(frit_eval *ev, const frit_args *args)
{
    frit_object *set = self_of(ev, args, &PySet_Type);
    frit_break(ev, FRIT_BREAK_UNSUPPORTED, "removing an item from this set");
    return set && set->maker ? frit_suggest(ev, &set->maker->run_time_keys) : NULL;
}

const frit_builtin frit_container_builtins[] = {
    {"len", call_len, 1, 1},
    {"slice", call_slice, 1, 3},
    {"range", call_range, 1, 3},
    {"tuple", call_tuple, 0, 1},
    {"list", call_list, 0, 1},
    {"list.append", list_append, 2, 2},
    {"list.extend", list_extend, 2, 2},
    {"list.pop", list_pop, 1, 2},
    {"dict.keys", dict_keys, 1, 1},
    {"dict.values", dict_values, 1, 1},
    {"dict.items", dict_items, 1, 1},
    {"dict.get", dict_get, 2, 3},
    {"set", call_set, 0, 1},
    {"set.add", set_add, 2, 2},
    {"set.remove", set_remove, 2, 2},
    {"set.discard", set_remove, 2, 2},
    {0},
};

#include "capture/dict.h"

#include "boundary/guard.h"
#include "capture/attribute.h"
#include "capture/call.h"
#include "capture/list.h"
#include "capture/outside.h"
#include "capture/stores.h"

const frit_value *frit_dict_value(frit_eval *ev, PyTypeObject *type)
{
    const frit_value *keys = frit_tuple_value(ev, 0, NULL);
    return frit_object_new(&ev->machine->heap, FRIT_OBJECT_DICT, type, NULL, keys)->self;
}

const frit_value *frit_new_dict(frit_eval *ev, PyTypeObject *type)
{
    frit_site *site = frit_current_site(ev);
    if (site->run_time_keys)
        return frit_call_helper(ev, "new_table",
                                FRIT_ARGS(frit_constant_value(ev, (PyObject *)type)));
    const frit_value *dict = frit_dict_value(ev, type);
    dict->object->maker = site;
    return dict;
}

/* Whether hashing and comparing it run no user code. */
static bool is_inert(PyObject *key)
{
    if (PyTuple_CheckExact(key)) {
        for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(key); k++)
            if (!is_inert(PyTuple_GET_ITEM(key, k)))
                return false;
        return true;
    }
    /* A NaN is found only by identity. */
    if (PyFloat_Check(key) && isnan(PyFloat_AS_DOUBLE(key)))
        return false;
    return Py_TYPE(key)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE;
}

PyObject *frit_key_of(frit_eval *ev, const frit_object *dict, const frit_value *key)
{
    PyObject *object = frit_demand(ev, key, "the key");
    if (!object && dict->maker)
        frit_suggest(ev, &dict->maker->run_time_keys);
    if (object && !is_inert(object))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "a key that is not a plain value");
    return object && PyObject_Hash(object) == -1 ? frit_raise_pending(ev) : object;
}

static frit_member *member_of(frit_eval *ev, frit_object *dict, PyObject *key)
{
    frit_member *member = key ? frit_find_member(dict, key) : NULL;
    if (member || !key)
        return member;
    if (dict->members.count >= FRIT_MAX_ITEMS)
        return frit_break_limit(ev, "the length of a container", FRIT_MAX_ITEMS);
    const frit_value *initial = &frit_unbound;
    if (dict->route)
        initial =
            frit_outside_value(ev, frit_route_to(ev->boundary, FRIT_ROUTE_ITEM, dict->route, key));
    return frit_add_member(&ev->machine->heap, dict, key, initial);
}

const frit_value *frit_dict_get(frit_eval *ev, frit_object *dict, PyObject *key)
{
    const frit_member *member = member_of(ev, dict, key);
    return member ? frit_settle_binding(ev, member->value) : NULL;
}

const frit_value *frit_dict_lookup(frit_eval *ev, frit_object *dict, const frit_value *key)
{
    PyObject *constant = frit_key_of(ev, dict, key);
    if (!constant && !dict->maker)
        frit_suggest(ev, &frit_current_site(ev)->run_time_keys);
    return frit_dict_get(ev, dict, constant);
}

bool frit_must_search(frit_eval *ev, const frit_object *dict)
{
    return !dict->maker && frit_current_site(ev)->run_time_keys;
}

const frit_value *frit_dict_listed(frit_eval *ev, frit_object *dict, const frit_value *key)
{
    const frit_value *value = frit_dict_lookup(ev, dict, key);
    return value == &frit_unbound ? frit_dead_end(ev) : value;
}

static bool change_keys(frit_eval *ev, frit_object *dict, const frit_member *member,
                        PyObject *added)
{
    const frit_value *keys = frit_force(ev, dict->contents.value);
    frit_values changed = {0};
    for (int k = 0; keys && k < keys->count; k++) {
        PyObject *key = frit_key_of(ev, dict, keys->items[k]);
        if (!key)
            return false;
        if (added && frit_replayed_before(member, frit_find_member(dict, key)))
            return frit_break(
                ev, FRIT_BREAK_UNSUPPORTED,
                "adding keys to one of the caller's dicts in an order that data decides");
        if (added || frit_find_member(dict, key) != member)
            FRIT_PUSH(ev->ctx, changed, keys->items[k]);
    }
    const frit_value *last = frit_constant_value(ev, added);
    if (last)
        FRIT_PUSH(ev->ctx, changed, last);
    return keys && frit_assign_member(ev, &dict->contents,
                                      frit_tuple_value(ev, (int)changed.count, changed.items));
}

bool frit_dict_set(frit_eval *ev, frit_object *dict, PyObject *key, const frit_value *value)
{
    frit_member *member = member_of(ev, dict, key);
    const frit_value *old = member && value ? frit_settle_binding(ev, member->value) : NULL;
    if (!old)
        return false;
    bool moves = old == &frit_unbound || value == &frit_unbound;
    return (!moves || change_keys(ev, dict, member, old == &frit_unbound ? key : NULL)) &&
           frit_assign_member(ev, member, value);
}

bool frit_add_to_set(frit_eval *ev, const frit_value *set, const frit_value *item)
{
    if (frit_is_instance(set))
        return frit_call_special(ev, "add", FRIT_ARGS(set, item));
    return frit_dict_set(ev, set->object, frit_key_of(ev, set->object, item), frit_none_value(ev));
}

/* Those that the caller's dict or set came with. */
static const frit_value *original_keys(frit_eval *ev, const frit_route *route)
{
    PyObject *original = frit_route_value(ev->boundary, route);
    if (PyObject_Length(original) > FRIT_MAX_ITEMS)
        return frit_break_limit(ev, "the length of a container", FRIT_MAX_ITEMS);
    frit_guard_keys(ev->boundary, route);
    PyObject *keys = frit_keep(ev, PySequence_Tuple(original));
    if (keys && !is_inert(keys))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "a key that is not a plain value");
    return frit_constant_value(ev, keys);
}

const frit_value *frit_dict_keys(frit_eval *ev, frit_object *dict)
{
    const frit_value *added = frit_force(ev, dict->contents.value);
    if (!added || !dict->route)
        return added;
    const frit_value *original = original_keys(ev, dict->route);
    return original ? frit_join_tuples(ev, original, added) : NULL;
}

const frit_value *frit_set_items(frit_eval *ev, frit_object *set)
{
    if (set->route)
        return original_keys(ev, set->route);
    const frit_value *keys = frit_dict_keys(ev, set);
    PyObject *tuple = frit_demand(ev, keys, "the key");
    PyObject *real = tuple ? frit_keep(ev, PySet_New(tuple)) : NULL;
    return real ? frit_new_constant(ev, PySequence_Tuple(real)) : NULL;
}

const frit_value *frit_dict_view(frit_eval *ev, const frit_value *dict, frit_dict_part part)
{
    frit_value like = {.kind = FRIT_VALUE_DICT_VIEW, .flags = (int)part};
    return frit_compound(ev, like, FRIT_ITEMS(dict));
}

PyTypeObject *frit_dict_view_type(const frit_value *view)
{
    return view->flags == FRIT_DICT_KEYS     ? &PyDictKeys_Type
           : view->flags == FRIT_DICT_VALUES ? &PyDictValues_Type
                                             : &PyDictItems_Type;
}

const frit_value *frit_dict_view_item(frit_eval *ev, const frit_value *view, int position)
{
    const frit_value *dict = frit_force(ev, view->items[0]);
    const frit_value *keys = dict ? frit_dict_keys(ev, dict->object) : NULL;

    if (keys && position >= keys->count)
        return frit_dead_end(ev);
    if (!keys || view->flags == FRIT_DICT_KEYS)
        return keys ? keys->items[position] : NULL;
    const frit_value *value = frit_dict_listed(ev, dict->object, keys->items[position]);
    if (!value || view->flags == FRIT_DICT_VALUES)
        return value;
    return frit_tuple_value(ev, FRIT_ITEMS(keys->items[position], value));
}

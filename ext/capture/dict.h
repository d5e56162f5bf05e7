/* dict.h: dicts and sets, whose keys are known at capture.
 *
 * Each key is a member, which is UNBOUND on paths where it is absent. The caller's dict is guarded
 * one key at a time, and on all of its keys only when they are listed.
 *
 * Keys that are known only at run time are a break, with a remedy: on the next attempt, the
 * program's own dict is a hash table from frit._library.tables, and the caller's is searched.
 */
#ifndef FRIT_CAPTURE_DICT_H
#define FRIT_CAPTURE_DICT_H

#include "capture/machine.h"

/* The `flags` of a view. */
typedef enum { FRIT_DICT_KEYS, FRIT_DICT_VALUES, FRIT_DICT_ITEMS } frit_dict_part;

/* An empty dict or set. */
const frit_value *frit_dict_value(frit_eval *ev, PyTypeObject *type);

/* The same for one that the program asks for, which may be a stand-in. */
const frit_value *frit_new_dict(frit_eval *ev, PyTypeObject *type);

/* The object that a value is as a key of `dict`. */
PyObject *frit_key_of(frit_eval *ev, const frit_object *dict, const frit_value *key);
bool frit_add_to_set(frit_eval *ev, const frit_value *set, const frit_value *item);

/* UNBOUND if the key is absent. Null for a null key. */
const frit_value *frit_dict_get(frit_eval *ev, frit_object *dict, PyObject *key);
const frit_value *frit_dict_lookup(frit_eval *ev, frit_object *dict, const frit_value *key);
/* Whether the current instruction must compare its key with each of the dict's instead. */
bool frit_must_search(frit_eval *ev, const frit_object *dict);
/* For a key that `frit_dict_keys` has given. */
const frit_value *frit_dict_listed(frit_eval *ev, frit_object *dict, const frit_value *key);
/* UNBOUND deletes a key that is there. */
bool frit_dict_set(frit_eval *ev, frit_object *dict, PyObject *key, const frit_value *value);

/* A tuple, in the order of insertion. */
const frit_value *frit_dict_keys(frit_eval *ev, frit_object *dict);
/* A tuple, in the order that Python's own set would have. */
const frit_value *frit_set_items(frit_eval *ev, frit_object *set);

const frit_value *frit_dict_view(frit_eval *ev, const frit_value *dict, frit_dict_part part);
PyTypeObject *frit_dict_view_type(const frit_value *view);
const frit_value *frit_dict_view_item(frit_eval *ev, const frit_value *view, int position);

#endif

/* list.h: lists, and what all sequences share.
 *
 * A list's contents are a tuple while its length is known, and records once it is not. Of the
 * caller's list they are only what has been appended, so appending assumes nothing about it.
 *
 * A run-time list holds copies of the lists in it, so changing one of those is a break. The remedy
 * is to make it *shared*: records from the start, of a pattern that its site keeps. All of its
 * copies then hold one list of the IR, and an item that does not fit starts capture again.
 */
#ifndef FRIT_CAPTURE_LIST_H
#define FRIT_CAPTURE_LIST_H

#include "capture/machine.h"

/* Lists: capture/list.c */

/* One that the program asks for, which may be shared. */
const frit_value *frit_new_list(frit_eval *ev, int count, const frit_value *const items[]);

/* Offers that as the remedy for the break just made, if the object is such a list. */
void *frit_suggest_sharing(frit_eval *ev, const frit_object *object);

/* All of the list's items: a TUPLE or RECORDS. */
const frit_value *frit_list_contents(frit_eval *ev, frit_object *list);
/* The same for a forced list, and any other value as it is. */
const frit_value *frit_contents_of(frit_eval *ev, const frit_value *sequence);
/* The list's items as a TUPLE, unrolling the loop that built the list if that is what it takes. */
const frit_value *frit_fixed_contents(frit_eval *ev, frit_object *list);

/* `tuple(iterable)`. If its length is known only at run time, it is a frozen list of type tuple,
 * which is good for little more than reading. */
const frit_value *frit_tuple_of(frit_eval *ev, const frit_value *iterable);
bool frit_is_run_time_tuple(const frit_value *value);
/* Whether a forced value is a run-time list that unrolling would not help. */
bool frit_stays_run_time(const frit_value *value);

bool frit_list_append(frit_eval *ev, frit_object *list, const frit_value *item);
bool frit_list_extend(frit_eval *ev, frit_object *list, const frit_value *iterable);
/* The position is in range. */
bool frit_list_put(frit_eval *ev, frit_object *list, frit_node *position, const frit_value *item);
const frit_value *frit_list_pop_last(frit_eval *ev, frit_object *list);

/* Sequences: capture/sequence.c */

/* Whether it holds so many numbers of one type that a loop over it should stay a loop. */
bool frit_is_long_table(frit_eval *ev, const frit_value *sequence);
const frit_value *frit_join_tuples(frit_eval *ev, const frit_value *first,
                                   const frit_value *second);

const frit_value *frit_get_item(frit_eval *ev, const frit_value *owner, const frit_value *key);
/* UNBOUND deletes. */
bool frit_set_item(frit_eval *ev, const frit_value *owner, const frit_value *key,
                   const frit_value *item);

#endif

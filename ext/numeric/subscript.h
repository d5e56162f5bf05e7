/* subscript.h: an array's subscript, with its integers, slices and new axes already applied. */
#ifndef FRIT_NUMERIC_SUBSCRIPT_H
#define FRIT_NUMERIC_SUBSCRIPT_H

#include "numeric/nests.h"

/* Integers for one axis of the subscript's view, or bools for as many as it has. */
typedef struct {
    const frit_view *view;
    int axis;
} frit_index_array;

typedef struct {
    const frit_view *view;
    bool is_element;  /* An integer for every axis, and nothing else. */
    bool is_advanced; /* The result is a copy. */
    int count;
    frit_index_array arrays[FRIT_MAX_RANK];
    int position; /* Of the index arrays' axes in the result. */
} frit_subscript;

bool frit_read_subscript(frit_eval *ev, const frit_view *view, const frit_value *key,
                         frit_subscript *subscript);

/* Advanced indexing: numeric/advanced.c */

const frit_view *frit_gather(frit_eval *ev, frit_subscript *subscript);
bool frit_scatter(frit_eval *ev, frit_subscript *subscript, frit_operand source);

/* Runs `update` on what each index selects, in turn, with the matching part of `source`. That is an
 * array, or null. */
typedef bool frit_update(frit_eval *ev, const frit_view *target, const frit_operand *source,
                         const void *data);
bool frit_update_items(frit_eval *ev, const frit_view *view, const frit_value *key,
                       const frit_value *source, frit_update *update, const void *data);

#endif

/* iterator.h: iterators over sequences, and their combinations.
 *
 * An iterator's `flags` hold its kind, and its `items` are:
 *
 *   SEQUENCE   position, the sequence, and for a dict the keys that it had
 *   REVERSED   position, the sequence, its length
 *   ENUMERATE  count, an iterator
 *   ZIP        iterators
 *   GENERATOR  whether it has run, the function, its locals (see capture/call.h)
 *
 * A position or count is a cell, so that it follows each path.
 */
#ifndef FRIT_CAPTURE_ITERATOR_H
#define FRIT_CAPTURE_ITERATOR_H

#include "capture/machine.h"

typedef enum {
    FRIT_ITERATOR_SEQUENCE,
    FRIT_ITERATOR_NAMED_SEQUENCE, /* From `iter`, and so likely to be used again. */
    FRIT_ITERATOR_REVERSED,
    FRIT_ITERATOR_ENUMERATE,
    FRIT_ITERATOR_ZIP,
    FRIT_ITERATOR_STRICT_ZIP,
    FRIT_ITERATOR_GENERATOR,
} frit_iterator_kind;

const frit_value *frit_cell_value(frit_eval *ev, const frit_value *contents);
const frit_value *frit_iterator_value(frit_eval *ev, frit_iterator_kind kind, int count,
                                      const frit_value *const items[]);
PyTypeObject *frit_iterator_type(const frit_value *iterator);

static inline bool frit_is_generator(const frit_value *value)
{
    return value && value->kind == FRIT_VALUE_ITERATOR && value->flags == FRIT_ITERATOR_GENERATOR;
}

/* `iter(value)` and `reversed(value)`. */
const frit_value *frit_iterate(frit_eval *ev, const frit_value *value);
const frit_value *frit_reverse(frit_eval *ev, const frit_value *value);

/* A tuple of all that iterating gives, not forced. Their number is demanded as a constant. */
const frit_value *frit_unpack(frit_eval *ev, const frit_value *iterable);

/* The number of items of a range, which may be negative if it has none. */
frit_node *frit_range_extent(frit_eval *ev, const frit_value *range);
const frit_value *frit_range_item(frit_eval *ev, const frit_value *range, frit_node *position);

/* None of the rest takes a generator. */

enum {
    FRIT_ITERATOR_FIXED = 1,    /* It ends with a container whose items are all known. */
    FRIT_ITERATOR_STEPWISE = 2, /* A loop must ask before each item whether there is one. */
    FRIT_ITERATOR_VARIES = 4,   /* It holds a union. */
};

int frit_iterator_traits(frit_eval *ev, const frit_value *iterator);

/* May be negative if nothing remains. */
frit_node *frit_remaining(frit_eval *ev, const frit_value *iterator);
frit_node *frit_has_next(frit_eval *ev, const frit_value *iterator);
/* These two take an item that is there. */
const frit_value *frit_peek(frit_eval *ev, const frit_value *iterator, frit_node *offset);
const frit_value *frit_take_next(frit_eval *ev, const frit_value *iterator);
/* Raises what a strict `zip` does once its shortest iterator has ended. */
bool frit_finish_iteration(frit_eval *ev, const frit_value *iterator);

/* Uses the iterator up for a counted loop from `*begin` to `*end`. Gives a copy to peek at. */
const frit_value *frit_count_off(frit_eval *ev, const frit_value *iterator, frit_node **begin,
                                 frit_node **end);

#endif

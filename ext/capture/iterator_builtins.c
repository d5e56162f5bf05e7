/* iterator_builtins.c: the builtins that make and advance iterators. */
#include "capture/builtins.h"
#include "capture/call.h"
#include "capture/flow.h"
#include "capture/iterator.h"

static const frit_value *call_iter(frit_eval *ev, const frit_args *args)
{
    const frit_value *x = frit_force(ev, args->values[0]), *iterator = frit_iterate(ev, x);
    if (!iterator || iterator == x || iterator->flags != FRIT_ITERATOR_SEQUENCE)
        return iterator;
    return frit_iterator_value(ev, FRIT_ITERATOR_NAMED_SEQUENCE, iterator->count, iterator->items);
}

static const frit_value *next_or_default(frit_eval *ev, int k, void *data)
{
    const frit_args *args = data;
    if (k == 0)
        return frit_take_next(ev, args->values[0]);
    if (!frit_finish_iteration(ev, args->values[0]))
        return NULL;
    return args->count == 2 ? args->values[1]
                            : frit_raise_value(ev, frit_constant_value(ev, PyExc_StopIteration));
}

static const frit_value *call_next(frit_eval *ev, const frit_args *args)
{
    const frit_value *iterator = frit_force(ev, args->values[0]);
    if (!iterator || frit_is_generator(iterator))
        return iterator ? frit_call_helper(ev, "first", args) : NULL;
    if (iterator->kind != FRIT_VALUE_ITERATOR)
        return frit_break(ev, FRIT_BREAK_OPERANDS, "next", frit_type_name(iterator));
    frit_node *more = frit_has_next(ev, iterator);
    if (!more)
        return NULL;
    frit_node *tests[] = {frit_is_int(more, 0) ? NULL : more, frit_truth(ev->b, true)};
    return frit_switch(ev, 2, tests, next_or_default, (void *)args);
}

static const frit_value *call_reversed(frit_eval *ev, const frit_args *args)
{
    return frit_reverse(ev, args->values[0]);
}

static const frit_value *call_enumerate(frit_eval *ev, const frit_args *args)
{
    const frit_value *inner = frit_iterate(ev, args->values[0]);
    frit_node *node =
        args->count == 2 && inner ? frit_index_of(ev, args->values[1]) : frit_int(ev->b, 0);
    const frit_value *start = inner ? frit_scalar_value(ev, node, true) : NULL;
    if (!start || frit_is_generator(inner))
        return start ? frit_call_helper(ev, "numbered", FRIT_ARGS(inner, start)) : NULL;
    return frit_iterator_value(ev, FRIT_ITERATOR_ENUMERATE,
                               FRIT_ITEMS(frit_cell_value(ev, start), inner));
}

static const frit_value *call_zip(frit_eval *ev, const frit_args *args)
{
    int count = frit_positional(args);
    int64_t strict = 0;
    if (count < args->count) {
        frit_node *truth = frit_truth_of(ev, args->values[count]);
        if (!truth || !frit_demand_int(ev, truth, "'strict'", &strict))
            return NULL;
    }
    const frit_value **inner = FRIT_NEW(ev->ctx, const frit_value *, count);
    for (int k = 0; k < count; k++) {
        if (!(inner[k] = frit_iterate(ev, args->values[k])))
            return NULL;
        for (int j = 0; j < k; j++)
            if (inner[j] == inner[k])
                return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "zipping an iterator with itself");
    }
    for (int k = 0; k < count && !strict; k++) {
        if (frit_is_generator(inner[k])) {
            const frit_value *before = frit_tuple_value(ev, k, inner);
            const frit_value *after = frit_tuple_value(ev, count - k - 1, inner + k + 1);
            return frit_call_helper(ev, "zip_generator", FRIT_ARGS(before, inner[k], after));
        }
    }
    return frit_iterator_value(ev, strict ? FRIT_ITERATOR_STRICT_ZIP : FRIT_ITERATOR_ZIP, count,
                               inner);
}

const frit_builtin frit_iterator_builtins[] = {
    {"iter", call_iter, 1, 1},
    {"next", call_next, 1, 2},
    {"reversed", call_reversed, 1, 1},
    {"enumerate", call_enumerate, 1, 2, "start"},
    {"zip", call_zip, 0, INT_MAX, "strict"},
    {0},
};

/* simplify.c: copy the graph, reusing what is known to be in memory.
 *
 * Input:     any verified graph.
 * Output:    what copy.h leaves, without loads of a value that was just loaded or stored, and
 *            without stores that are overwritten at once.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/memory.h"
#include "passes/passes.h"

#include <string.h>

enum { REMEMBERED = 384 };

typedef struct {
    const frit_node *original; /* The array before copying: what alias queries know about. */
    frit_node **place;         /* The array and the indices. */
    frit_node *value;
    const frit_region *region; /* Where the original access is. */
    frit_node *unread_store;   /* The store that made it, while nothing can have seen that. */
    bool stale;
} content;

typedef struct {
    frit_copier copier;
    frit_memory memory;
    FRIT_VECTOR(content) known;
} simplifier;

static size_t oldest(const simplifier *s)
{
    return s->known.count > REMEMBERED ? s->known.count - REMEMBERED : 0;
}

static bool same_place(frit_node *const place[], frit_node *const other[])
{
    return place[0] == other[0] &&
           !memcmp(place + 1, other + 1, (size_t)place[0]->type.rank * sizeof(frit_node *));
}

/* Whether two indices differ by a constant other than zero. */
static bool differ(frit_builder *b, frit_node *x, frit_node *y)
{
    if (x == y || x->anchor != y->anchor)
        return false;
    return (x->op == FRIT_OP_CONST && y->op == FRIT_OP_CONST) ||
           frit_sub(b, x, y)->op == FRIT_OP_CONST;
}

static bool apart(frit_builder *b, frit_node *const place[], frit_node *const other[])
{
    if (place[0] == other[0])
        for (int axis = 1; axis <= place[0]->type.rank; axis++)
            if (differ(b, place[axis], other[axis]))
                return true;
    return false;
}

/* A null `place` is anywhere in the array. */
static void forget(simplifier *s, const frit_node *original, frit_node *const place[])
{
    for (size_t i = oldest(s); i < s->known.count; i++) {
        content *entry = &s->known.items[i];
        entry->stale = entry->stale || (frit_may_alias(&s->memory, original, entry->original) &&
                                        !(place && apart(&s->copier.b, place, entry->place)));
    }
}

static void forget_writes(simplifier *s, frit_node *statement)
{
    frit_graph *g = s->copier.b.graph;
    frit_accesses accesses = frit_accesses_of(g, statement);
    const frit_node *previous = NULL;
    FRIT_FOR_EACH (access, accesses)
        if (access->write && access->array != previous)
            forget(s, previous = access->array, NULL);

    if (frit_calls_out(g, statement))
        for (size_t i = oldest(s); i < s->known.count; i++)
            s->known.items[i].stale = true;
}

static content *recall(simplifier *s, frit_node *const place[])
{
    for (size_t i = s->known.count; i-- > oldest(s);) {
        content *entry = &s->known.items[i];
        if (!entry->stale && same_place(place, entry->place))
            return entry;
    }
    return NULL;
}

/* A null array is all memory. */
static void observe(simplifier *s, const frit_node *original)
{
    for (size_t i = oldest(s); i < s->known.count; i++) {
        content *entry = &s->known.items[i];
        if (entry->unread_store &&
            (!original || frit_may_alias(&s->memory, original, entry->original)))
            entry->unread_store = NULL;
    }
}

static void copy_access(simplifier *s, frit_node *original)
{
    frit_copier *c = &s->copier;
    frit_node **place = frit_copy_values(c, original->nargs, original->args);
    const content *known = recall(s, place);
    content entry = {original->args[0], place, .region = original->region};

    if (original->op == FRIT_OP_STORE) {
        entry.value = place[original->nargs - 1];
        if (known && known->value == entry.value)
            return;
        if (known && known->unread_store && known->unread_store->region == c->b.region)
            frit_remove(known->unread_store);
        frit_store(&c->b, place[0], place + 1, entry.value);
        entry.unread_store = c->b.region->last;
        forget(s, original->args[0], place);
    } else if (known) {
        frit_bind(c, original, known->value);
        return;
    } else {
        entry.value = frit_load(&c->b, place[0], place + 1);
        frit_bind(c, original, entry.value);
        observe(s, original->args[0]);
    }
    FRIT_PUSH(c->b.graph->ctx, s->known, entry);
}

/* An entry that has slipped out of the window may have been overwritten unnoticed. */
static void drop_since(simplifier *s, size_t count)
{
    size_t unchecked = FRIT_MIN(oldest(s), count);
    s->known.count = count;
    for (size_t i = oldest(s); i < unchecked; i++)
        s->known.items[i].stale = true;
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    simplifier *s = (simplifier *)c;
    size_t count = s->known.count;

    if (frit_is_access(original)) {
        copy_access(s, original);
    } else {
        observe(s, NULL);
        if (frit_is_loop(original) || !original->body)
            forget_writes(s, original);
        frit_copy_plainly(c, original);
        drop_since(s, count);
    }

    /* What one arm has learnt does not hold in the other. */
    if (!original->next || !c->b.region)
        for (size_t i = oldest(s); i < s->known.count; i++)
            s->known.items[i].stale |= s->known.items[i].region == original->region;
    return true;
}

bool frit_simplify(frit_graph *g)
{
    simplifier s = {.copier.on_statement = on_statement, .memory = frit_study_memory(g)};
    frit_copy_body(g, &s.copier);
    return true;
}

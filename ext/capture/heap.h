/* heap.h: all that a program can change, at any moment of any path.
 *
 * A member holds its value at the current moment. Each write starts a new moment that remembers
 * what it replaced, so moments form a tree, and travelling to another path costs only the writes
 * on which the two differ.
 */
#ifndef FRIT_CAPTURE_HEAP_H
#define FRIT_CAPTURE_HEAP_H

#include "capture/value.h"

typedef struct {
    frit_object *owner;
    PyObject *key; /* An attribute's or local's name, a dict's key or a list's index. */
    const frit_value *value;
    uint32_t mark;
    struct frit_replayed *store; /* See capture/stores.h. */
} frit_member;

typedef FRIT_VECTOR(frit_member *) frit_member_list;

/* What `contents` holds, and what `members` are. */
typedef enum {
    FRIT_OBJECT_LIST,     /* Its items. For the caller's list: those appended; the earlier ones. */
    FRIT_OBJECT_DICT,     /* The keys that were added, in order; the values. Also a set. */
    FRIT_OBJECT_CELL,     /* The variable's value. */
    FRIT_OBJECT_INSTANCE, /* Its handle, if the launch holds it; the attributes. */
    FRIT_OBJECT_FRAME,    /* Nothing; the locals. */
} frit_object_kind;

struct frit_object {
    frit_object_kind kind;
    PyTypeObject *type;
    const frit_value *self;
    const frit_route *route; /* Null unless it is the caller's. */
    frit_member born;        /* Holds a value on the paths that made the object. */
    size_t birth;            /* The depth of the moment before it was made. */
    frit_member contents;
    frit_member_list members;

    frit_member *locals; /* A frame's, by slot, and which of them may yet be read. */
    const bool *live;

    /* These hold for all paths. */
    bool frozen;        /* It has been copied, so a change would reach only one of its names. */
    uint32_t frozen_at; /* A mark of the heap, if it began unfrozen. */
    bool published;     /* One of the caller's objects may refer to it. */
    bool written;
    const frit_object *repeated;      /* One that this run-time list may hold twice. */
    struct frit_site *maker;          /* Of a list, dict or set that the program asked for. */
    struct frit_site *grown_by;       /* A loop that made the list one of run time. */
    uint32_t fresh, visited, reached; /* Marks: see capture/pattern.h. */
};

/* Whether the member is the contents of a list. */
static inline bool frit_holds_items(const frit_member *member)
{
    return member->owner->kind == FRIT_OBJECT_LIST && member == &member->owner->contents;
}

typedef struct frit_moment {
    const struct frit_moment *parent;
    size_t depth;
    frit_member *member;
    const frit_value *before, *after;
} frit_moment;

typedef struct {
    frit_ctx *ctx;
    const frit_moment *now;
    uint32_t marks;
} frit_heap;

extern const frit_value frit_unbound;

frit_heap frit_heap_new(frit_ctx *ctx);

/* With a route, the object has existed at every moment. */
frit_object *frit_object_new(frit_heap *heap, frit_object_kind kind, PyTypeObject *type,
                             const frit_route *route, const frit_value *contents);

/* Keys are plain values, and are compared as a dict does. */
frit_member *frit_find_member(const frit_object *object, PyObject *key);
/* The member has held `initial` at every moment. */
frit_member *frit_add_member(frit_heap *heap, frit_object *object, PyObject *key,
                             const frit_value *initial);

void frit_heap_write(frit_heap *heap, frit_member *member, const frit_value *value);
void frit_travel(frit_heap *heap, const frit_moment *to);
const frit_moment *frit_common_past(const frit_moment *a, const frit_moment *b);

/* Gives `mark`, as `fresh`, to the objects that were made between `base` and `tip`. Then adds to
 * `changed` each member of an older object that was written meanwhile, may yet be read, and does
 * not have the mark already. */
void frit_changes(frit_heap *heap, const frit_moment *base, const frit_moment *tip, uint32_t mark,
                  frit_member_list *changed);

#endif

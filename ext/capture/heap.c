#include "capture/heap.h"

const frit_value frit_unbound = {.kind = FRIT_VALUE_UNBOUND};

frit_heap frit_heap_new(frit_ctx *ctx)
{
    return (frit_heap){.ctx = ctx, .now = FRIT_NEW(ctx, frit_moment, 1)};
}

frit_object *frit_object_new(frit_heap *heap, frit_object_kind kind, PyTypeObject *type,
                             const frit_route *route, const frit_value *contents)
{
    frit_object *object = FRIT_NEW(heap->ctx, frit_object, 1);
    frit_value self = {.kind = FRIT_VALUE_OBJECT, .object = object, .route = route};
    *object = (frit_object){
        .kind = kind,
        .type = type,
        .self = FRIT_COPY(heap->ctx, frit_value, &self, 1),
        .route = route,
        .born = {.owner = object},
        .birth = heap->now->depth,
        .contents = {.owner = object, .value = contents},
    };
    if (route)
        object->born.value = object->self;
    else
        frit_heap_write(heap, &object->born, object->self);
    return object;
}

frit_member *frit_find_member(const frit_object *object, PyObject *key)
{
    Py_hash_t hash = PyObject_Hash(key);
    FRIT_FOR_EACH (member, object->members) {
        PyObject *other = (*member)->key;
        if (PyObject_Hash(other) == hash && PyObject_RichCompareBool(other, key, Py_EQ) == 1)
            return *member;
    }
    return NULL;
}

frit_member *frit_add_member(frit_heap *heap, frit_object *object, PyObject *key,
                             const frit_value *initial)
{
    frit_member *member = FRIT_NEW(heap->ctx, frit_member, 1);
    *member = (frit_member){.owner = object, .key = key, .value = initial};
    FRIT_PUSH(heap->ctx, object->members, member);
    return member;
}

void frit_heap_write(frit_heap *heap, frit_member *member, const frit_value *value)
{
    if (member->value == value)
        return;
    frit_moment next = {heap->now, heap->now->depth + 1, member, member->value, value};
    heap->now = FRIT_COPY(heap->ctx, frit_moment, &next, 1);
    member->value = value;
}

const frit_moment *frit_common_past(const frit_moment *a, const frit_moment *b)
{
    while (a != b) {
        if (a->depth > b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}

void frit_travel(frit_heap *heap, const frit_moment *to)
{
    const frit_moment *fork = frit_common_past(heap->now, to);
    for (const frit_moment *m = heap->now; m != fork; m = m->parent)
        m->member->value = m->before;

    size_t count = to->depth - fork->depth;
    const frit_moment **path = count ? FRIT_NEW(heap->ctx, const frit_moment *, count) : NULL;
    const frit_moment *m = to;
    for (size_t k = count; k-- > 0; m = m->parent)
        path[k] = m;
    for (size_t k = 0; k < count; k++)
        path[k]->member->value = path[k]->after;
    heap->now = to;
}

static bool is_dead(const frit_member *member)
{
    const frit_object *owner = member->owner;
    return owner->locals && !(owner->live && owner->live[member - owner->locals]);
}

void frit_changes(frit_heap *heap, const frit_moment *base, const frit_moment *tip, uint32_t mark,
                  frit_member_list *changed)
{
    for (const frit_moment *m = tip; m != base; m = m->parent)
        if (m->member == &m->member->owner->born)
            m->member->owner->fresh = mark;

    for (const frit_moment *m = tip; m != base; m = m->parent) {
        frit_member *member = m->member;
        if (member->mark != mark && member->owner->fresh != mark && !is_dead(member)) {
            member->mark = mark;
            FRIT_PUSH(heap->ctx, *changed, member);
        }
    }
}

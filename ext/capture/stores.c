#include "capture/stores.h"

#include "capture/flow.h"

/* All the stores into one member. */
typedef struct frit_replayed {
    frit_member *member;
    const frit_value *original;
    int selector; /* The output that numbers the last option written, from one. */
    FRIT_VECTOR(frit_result *) options;
    bool has_identity, has_object;
} frit_replayed;

static frit_export new_export(frit_eval *ev)
{
    return (frit_export){.ev = ev, .handover = {ev->boundary, ev->b, NULL}};
}

static frit_node *is_present(frit_builder *b, const frit_value *value)
{
    frit_node *present = frit_truth(b, true);
    for (int k = 0; value->kind == FRIT_VALUE_UNION && k < value->count; k++)
        if (value->items[k] == &frit_unbound)
            present = frit_binary(b, FRIT_OP_AND, present,
                                  frit_binary(b, FRIT_OP_NE, value->node, frit_int(b, k)));
    return present;
}

/* A member that is absent has had no store, since deleting one is a break. */
static bool publish(frit_export *x, frit_replayed *store)
{
    frit_eval *ev = x->ev;
    const frit_value *value = store->member->value;
    x->has_identity = x->has_object = false;
    frit_result *result =
        (frit_holds_items(store->member) ? frit_export_contents : frit_export_with)(x, value);
    if (!result)
        return false;
    store->has_identity |= x->has_identity;
    store->has_object |= x->has_object;
    frit_node *option = frit_int(ev->b, (int64_t)store->options.count);
    frit_output(ev->b, store->selector,
                frit_select(ev->b, is_present(ev->b, value), option, frit_int(ev->b, 0)));
    FRIT_PUSH(ev->ctx, store->options, result);
    return true;
}

/* A value that is lost cannot be published again, which is a break only if an object needs it. */
static bool is_stale(const frit_replayed *store, bool at_exit)
{
    const frit_value *value = store->member->value;
    if (value == store->original || value == &frit_unbound)
        return false;
    return at_exit ? store->has_identity && value->kind != FRIT_VALUE_LOST : store->has_object;
}

/* An object that the caller can reach has changed, so whatever holds it is handed over again. */
static bool republish(frit_export *x, bool at_exit)
{
    FRIT_FOR_EACH (store, x->ev->machine->stores)
        if (is_stale(*store, at_exit) && !publish(x, *store))
            return false;
    return true;
}

static frit_replayed *store_for(frit_eval *ev, frit_member *member)
{
    if (!member->store) {
        frit_replayed *store = member->store = FRIT_NEW(ev->ctx, frit_replayed, 1);
        *store = (frit_replayed){.member = member, .original = member->value};
        store->selector = frit_add_output(ev->b, FRIT_SCALAR(FRIT_I64));
        FRIT_PUSH(ev->ctx, store->options, NULL);
        FRIT_PUSH(ev->ctx, ev->machine->stores, store);
    }
    return member->store;
}

bool frit_replayed_before(const frit_member *member, const frit_member *other)
{
    return member->store && other->store && member->store->selector < other->store->selector;
}

bool frit_may_change(frit_eval *ev, const frit_object *object)
{
    if (object->frozen)
        return frit_break(ev, FRIT_BREAK_VARIES,
                          frit_format(ev->ctx,
                                      "a %s is changed after a loop or a list has shared it",
                                      object->type->tp_name));
    if (object->route && frit_in_each(ev))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "a store inside an array operation");
    return true;
}

bool frit_assign_member(frit_eval *ev, frit_member *member, const frit_value *value)
{
    frit_object *owner = member->owner;
    if (!value || !frit_may_change(ev, owner))
        return false;
    if (owner->route && value == &frit_unbound)
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "deleting from one of the caller's objects");

    bool keys = owner->kind == FRIT_OBJECT_DICT && member == &owner->contents;
    frit_replayed *store = owner->route && !keys ? store_for(ev, member) : NULL;
    owner->written = true;
    frit_heap_write(&ev->machine->heap, member, value);

    frit_export x = new_export(ev);
    if (store)
        return publish(&x, store);
    return !owner->published || keys || frit_in_each(ev) || republish(&x, false);
}

frit_result *frit_export_final(frit_eval *ev, const frit_value *value)
{
    frit_export x = new_export(ev);
    return republish(&x, true) ? frit_export_with(&x, value) : NULL;
}

void frit_exit_with(frit_eval *ev, const frit_value *value)
{
    frit_result *result = frit_export_final(ev, value);
    if (result)
        frit_exit_returning(ev->boundary, ev->b, result);
}

static frit_replay_kind replay_kind(const frit_member *member)
{
    frit_object_kind kind = member->owner->kind;
    return frit_holds_items(member)       ? FRIT_REPLAY_EXTEND
           : kind == FRIT_OBJECT_CELL     ? FRIT_REPLAY_CONTENTS
           : kind == FRIT_OBJECT_INSTANCE ? FRIT_REPLAY_ATTRIBUTE
                                          : FRIT_REPLAY_ITEM;
}

void frit_register_stores(frit_eval *ev)
{
    frit_boundary *bd = ev->boundary;
    FRIT_FOR_EACH (entry, ev->machine->stores) {
        const frit_replayed *store = *entry;
        const frit_member *member = store->member;
        frit_datum selector = FRIT_OUTPUT_DATUM(store->selector);
        frit_result *target = frit_result_route(bd, member->owner->route);
        frit_result *key = member->key ? frit_result_constant(bd, member->key) : NULL;
        frit_result *value =
            frit_result_choice(bd, selector, (int)store->options.count, store->options.items);
        frit_replay(bd, selector, replay_kind(member), target, key, value);
    }
}

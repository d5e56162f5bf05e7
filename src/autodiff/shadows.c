/* shadows.c: where the adjoints of an array's elements are. */
#include "autodiff/reverser.h"
#include "passes/loops.h"

static bool is_replaceable(frit_reverser *r, const frit_node *array)
{
    return array->op == FRIT_OP_ALLOC && frit_stands_alone(r->trace, array);
}

bool frit_has_shadow(frit_reverser *r, const frit_node *array)
{
    return frit_has_adjoint(r->trace, array) &&
           (!frit_stands_alone(r->trace, array) || r->shadows[frit_base(array)->id]);
}

static frit_node *new_shadow(frit_reverser *r, const frit_node *alloc)
{
    frit_node pattern = *alloc;
    pattern.args = frit_copy_values(&r->copier, alloc->nargs, alloc->args);
    frit_builder b = r->copier.b;
    b.origin = frit_origin_derive(b.graph, alloc->origin, FRIT_STEP_GRAD_SENS);
    return frit_place(&b, &pattern);
}

/* The same part of its alloc's shadow as `memory` is of the alloc. */
static frit_node *part_of_shadow(frit_reverser *r, frit_node *memory)
{
    frit_copier *c = &r->copier;
    if (memory->op == FRIT_OP_ALLOC) {
        if (!r->shadows[memory->id]) {
            r->shadows[memory->id] = new_shadow(r, memory);
            frit_copy_array(&c->b, r->shadows[memory->id], NULL);
        }
        return r->shadows[memory->id];
    }
    if (memory->op == FRIT_OP_PART)
        frit_obstruct(r->trace, memory, FRIT_NO_COMPLEX_RULES);
    frit_node **args = FRIT_COPY(c->b.graph->ctx, frit_node *, memory->args, (size_t)memory->nargs);
    for (int i = 0; i < memory->nargs; i++)
        args[i] = i ? frit_recall_value(r, args[i]) : part_of_shadow(r, args[i]);
    return frit_rebuild(&c->b, memory, args);
}

frit_node *frit_shadow(frit_reverser *r, frit_node *array)
{
    if (frit_stands_alone(r->trace, array))
        return part_of_shadow(r, array);
    frit_builder anywhere = frit_builder_at_end(r->trace->graph, array->origin);
    return frit_recall_value(r, frit_twin_of(r, &anywhere, array));
}

frit_node *frit_take_shadow(frit_reverser *r, frit_node *array)
{
    if (!frit_has_shadow(r, array))
        return NULL;
    frit_node *shadow = frit_shadow(r, array);
    if (is_replaceable(r, array)) {
        r->shadows[array->id] = NULL;
        return shadow;
    }
    frit_node *copy = frit_duplicate_array(&r->copier.b, shadow);
    frit_copy_array(&r->copier.b, shadow, NULL);
    return copy;
}

frit_update frit_begin_update(frit_reverser *r, frit_node *array)
{
    frit_builder *b = &r->copier.b;
    bool replaced = is_replaceable(r, array);
    frit_node *old = replaced ? r->shadows[array->id] : frit_shadow(r, array);
    frit_update update = {.array = array, .destination = replaced ? new_shadow(r, array) : old};
    update.nest = frit_begin_elements(b, update.destination, true);
    update.old = old ? frit_load(b, old, update.nest.indices) : NULL;
    return update;
}

void frit_end_update(frit_reverser *r, const frit_update *update, frit_node *adjoint)
{
    frit_builder *b = &r->copier.b;
    frit_store(b, update->destination, update->nest.indices,
               frit_or_zero(b, adjoint, update->array->type.dtype));
    frit_end_elements(b, &update->nest);
    if (is_replaceable(r, update->array))
        r->shadows[update->array->id] = update->destination;
}

frit_shares frit_pin_shadows(frit_reverser *r, frit_node *construct)
{
    frit_trace *t = r->trace;
    frit_accesses accesses = frit_accesses_of(t->graph, construct);
    frit_shares pinned = {0};
    FRIT_FOR_EACH (access, accesses) {
        frit_node *alloc = frit_base(access->array);
        if (!frit_is_original(t, access->statement) || !frit_has_adjoint(t, alloc) ||
            !frit_stands_alone(t, alloc) || frit_varies(construct, alloc) ||
            (access->write && !r->shadows[alloc->id]))
            continue;
        bool known = false;
        FRIT_FOR_EACH (other, pinned)
            known |= other->value == alloc;
        frit_node *shadow = part_of_shadow(r, alloc);
        if (!known)
            FRIT_PUSH(t->graph->ctx, pinned, (frit_share){alloc, shadow});
    }
    return pinned;
}

void frit_return_shadows(frit_reverser *r, frit_shares pinned)
{
    FRIT_FOR_EACH (home, pinned) {
        frit_node **current = &r->shadows[home->value->id];
        if (*current != home->adjoint)
            frit_copy_array(&r->copier.b, home->adjoint, *current);
        *current = home->adjoint;
    }
}

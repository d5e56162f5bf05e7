/* seeds.c: the adjoints of what a nest's stores wrote.
 *
 * A store overwrites, so its elements' adjoints leave the array's shadow and become its seeds.
 */
#include "autodiff/focus.h"

/* Whether nothing was in the array before, so that nothing needs the adjoint that is left there. */
static bool is_first_write(frit_reverser *r, const frit_node *store)
{
    const frit_node *array = store->args[0], *nest = r->focus->nest;
    if (array->op != FRIT_OP_ALLOC || array->region != nest->region ||
        frit_precedes_trace(r->trace, array))
        return false;
    frit_nodes users = frit_usage_of(&r->trace->memory, array)->users;
    return users.items[0] == store && (users.count == 1 || !frit_encloses(nest, users.items[1]));
}

/* Leaves the old shadow whole, for the loads' nests to read. */
static void replace_shadow(frit_reverser *r, const frit_inverse *inverse)
{
    frit_builder *b = &r->copier.b;
    const frit_node *array = inverse->access->args[0];
    frit_inversion at = frit_begin_inversion(r, inverse);
    frit_node *zero = frit_number(b, array->type.dtype, 0);
    frit_end_inversion(r, &at, frit_select(b, at.touched, zero, at.update.old));
    if (frit_is_int(at.touched, 1))
        r->shadows[array->id] = NULL;
}

static frit_node *move_to_table(frit_reverser *r, const frit_node *store, frit_node *shadow)
{
    frit_builder *b = &r->copier.b;
    frit_nodes loops = frit_loops_around(b->graph, store);
    frit_node *table = frit_new_table(r, NULL, loops, shadow->type.dtype);
    frit_visit visit = frit_begin_visit(r, store);
    frit_node **indices = frit_recall_indices(r, store), *adjoint = frit_load(b, shadow, indices);
    frit_store(b, table, frit_table_indices(r, NULL, loops), adjoint);
    frit_store(b, shadow, indices, frit_number(b, shadow->type.dtype, 0));
    frit_end_visit(r, visit);
    return table;
}

/* Whether every element that the inverse finds is certain to be stored. */
static bool always_stores(const frit_reverser *r, const frit_node *store,
                          const frit_inverse *inverse)
{
    size_t solved = 0;
    for (int axis = 0; axis < store->args[0]->type.rank; axis++)
        solved += inverse->axes[axis].loop != NULL;
    return !frit_is_conditional(r->focus->nest, store) &&
           solved == frit_loops_around(r->trace->graph, store).count;
}

void frit_seed_store(frit_reverser *r, const frit_node *store)
{
    frit_node *array = store->args[0], *shadow = frit_shadow(r, array);
    frit_tables *tables = &r->tables[store->id];
    frit_inverse inverse;
    if (is_first_write(r, store)) {
        tables->source = shadow;
    } else if (r->shadows[array->id] &&
               frit_invert(r->trace->graph, r->focus->nest, store, &inverse) &&
               inverse.coverage > FRIT_MOST_OF_ARRAY && always_stores(r, store, &inverse)) {
        tables->source = shadow;
        replace_shadow(r, &inverse);
    } else {
        tables->seeds = move_to_table(r, store, shadow);
    }
}

bool frit_has_wanted_seed(frit_reverser *r, const frit_node *s)
{
    return s->op == FRIT_OP_STORE && frit_is_original(r->trace, s) &&
           (r->tables[s->id].seeds || r->tables[s->id].source) && frit_is_wanted(r, frit_stored(s));
}

frit_node *frit_seed_of(frit_reverser *r, const frit_node *store)
{
    const frit_tables *tables = &r->tables[store->id];
    if (tables->seeds)
        return frit_table_entry(r, tables->seeds, store);
    return frit_load(&r->copier.b, tables->source, frit_recall_indices(r, store));
}

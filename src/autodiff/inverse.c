#include "autodiff/inverse.h"

#include "passes/loops.h"

static bool map_affine(frit_builder *b, const frit_node *nest, frit_node *index, frit_axis_map *map)
{
    frit_linear rest = frit_linear_of(index);
    *map = (frit_axis_map){0};
    for (int i = 0; i < rest.count; i++) {
        if (!frit_varies(nest, rest.terms[i]))
            continue;
        if (map->loop || rest.terms[i]->op != FRIT_OP_INDEX)
            return false;
        map->loop = rest.terms[i]->target;
    }
    map->factor = map->loop ? frit_linear_take(&rest, map->loop->index) : 1;
    map->rest = frit_linear_node(b, &rest);
    return map->factor == 1 || map->factor == -1;
}

/* Two choices that differ by the axis's length cannot both be in range, so the test is implied. */
static bool map_rotation(frit_builder *b, const frit_node *nest, const frit_node *index,
                         frit_node *length, frit_axis_map *map)
{
    if (index->op != FRIT_OP_SELECT)
        return false;
    bool first_is_high = frit_sub(b, index->args[1], index->args[2]) == length;
    if ((!first_is_high && frit_sub(b, index->args[2], index->args[1]) != length) ||
        !map_affine(b, nest, index->args[first_is_high ? 1 : 2], map) || !map->loop)
        return false;
    map->wraps = true;
    return map->factor == 1 && frit_is_int(map->loop->args[0], 0) && map->loop->args[1] == length;
}

bool frit_invert(frit_graph *g, const frit_node *nest, const frit_node *access,
                 frit_inverse *inverse)
{
    frit_builder b = frit_builder_before(g, (frit_node *)nest);
    const frit_node *array = access->args[0];
    inverse->access = access;
    inverse->coverage = 1;
    for (int axis = 0; axis < array->type.rank; axis++) {
        frit_node *index = frit_indices(access)[axis], *length = frit_dim(array, axis);
        frit_axis_map *map = &inverse->axes[axis];
        if (!map_affine(&b, nest, index, map) && !map_rotation(&b, nest, index, length, map))
            return false;
        for (int other = 0; other < axis; other++)
            if (map->loop && inverse->axes[other].loop == map->loop)
                return false;
        double touched = map->loop ? (double)frit_estimated_trips(g, map->loop) : 1;
        inverse->coverage *= FRIT_MIN(touched / (double)FRIT_MAX(frit_estimate(g, length), 1), 1);
    }
    return true;
}

/* Sets `counters`, by axis, to those that give `indices`, and returns whether there are any. */
static frit_node *solve(frit_reverser *r, const frit_inverse *inverse, frit_node *const indices[],
                        frit_node *counters[])
{
    frit_builder *b = &r->copier.b;
    frit_node *zero = frit_int(b, 0), *found = frit_truth(b, true);
    for (int axis = 0; axis < inverse->access->args[0]->type.rank; axis++) {
        const frit_axis_map *map = &inverse->axes[axis];
        frit_node *moved = frit_sub(b, indices[axis], frit_recall_value(r, map->rest));
        frit_node *counter = frit_add_scaled(b, zero, map->factor, moved);
        frit_node *begin = map->loop ? frit_recall_value(r, map->loop->args[0]) : zero;
        frit_node *end = map->loop ? frit_recall_value(r, map->loop->args[1]) : frit_int(b, 1);
        if (map->wraps) {
            frit_node *negative = frit_binary(b, FRIT_OP_LT, counter, zero);
            counter = frit_select(b, negative, frit_add(b, counter, end), counter);
        } else {
            found = frit_binary(b, FRIT_OP_AND, found, frit_binary(b, FRIT_OP_LE, begin, counter));
            found = frit_binary(b, FRIT_OP_AND, found, frit_binary(b, FRIT_OP_LT, counter, end));
        }
        counters[axis] = counter;
    }
    return found;
}

frit_inversion frit_begin_inversion(frit_reverser *r, const frit_inverse *inverse)
{
    frit_inversion inversion = {.scope = frit_open_scope(&r->copier)};
    inversion.update = frit_begin_update(r, inverse->access->args[0]);
    inversion.touched = solve(r, inverse, inversion.update.nest.indices, inversion.counters);
    return inversion;
}

void frit_end_inversion(frit_reverser *r, const frit_inversion *inversion, frit_node *adjoint)
{
    frit_end_update(r, &inversion->update, adjoint);
    frit_close_scope(&r->copier, inversion->scope);
}

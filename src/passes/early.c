#include "passes/early.h"

#include "passes/loops.h"
#include "passes/memory.h"

enum { FEW_ELEMENTS = 1024 };

/* Whether the alloc's dimensions are some of the array's, but for a few that are small. */
static bool fits_within(const frit_node *alloc, const frit_node *array)
{
    uint32_t matched = 0;
    double others = 1;
    for (int axis = 0; axis < alloc->nargs; axis++) {
        const frit_node *dim = alloc->args[axis];
        int twin = 0;
        while (twin < array->type.rank && (matched >> twin & 1 || frit_dim(array, twin) != dim))
            twin++;
        if (twin < array->type.rank)
            matched |= 1U << twin;
        else if (dim->op == FRIT_OP_CONST)
            others *= (double)dim->range.high;
        else
            return false;
    }
    return others <= FEW_ELEMENTS;
}

static bool is_modest(const frit_graph *g, const frit_node *alloc)
{
    FRIT_FOR_EACH (param, g->params)
        if (param->array && fits_within(alloc, param->array))
            return true;
    return false;
}

static bool keeps_within(frit_builder *b, const frit_node *access)
{
    const frit_node *array = access->args[0];
    for (int axis = 0; axis < array->type.rank; axis++) {
        frit_node *index = frit_indices(access)[axis];
        if (!frit_prove(b, frit_binary(b, FRIT_OP_LE, frit_int(b, 0), index)) ||
            !frit_prove(b, frit_binary(b, FRIT_OP_LT, index, frit_dim(array, axis))))
            return false;
    }
    return array == frit_whole_array(b->graph, frit_base(array));
}

static bool is_harmless(frit_builder *b, const frit_node *s)
{
    if (s->op == FRIT_OP_ALLOC)
        return is_modest(b->graph, s);
    if (frit_is_access(s))
        return keeps_within(b, s);
    return s->op != FRIT_OP_LOOP && s->op != FRIT_OP_STRIP;
}

bool frit_is_harmless_before(frit_graph *g, frit_node *statement, frit_node *place)
{
    frit_builder b = frit_builder_before(g, place);
    FRIT_WITH_NESTED (s, statement)
        if (!is_harmless(&b, s))
            return false;
    return frit_only_computes(statement);
}

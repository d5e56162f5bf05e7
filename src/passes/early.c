#include "passes/early.h"

#include "ir/builder.h"

static bool is_in_range(frit_builder *b, frit_node *index, frit_node *length)
{
    return frit_prove(b, frit_binary(b, FRIT_OP_LE, frit_int(b, 0), index)) &&
           frit_prove(b, frit_binary(b, FRIT_OP_LT, index, length));
}

/* A size or a view may be sound only because of a test on what it is made from. */
static bool is_harmless(frit_builder *b, const frit_node *statement, const frit_node *s)
{
    for (int i = 0; i < s->nargs; i++)
        if (frit_is_counted(s->args[i]->type))
            return false;
    if (s->op == FRIT_OP_ALLOC || s->index)
        for (int i = 0; i < (s->index ? 2 : s->nargs); i++)
            if (frit_may_rest_on_tests(b, statement, s->args[i]))
                return false;
    if (!frit_is_access(s))
        return frit_is_computation(s) && s->op != FRIT_OP_LOOP && s->op != FRIT_OP_STRIP;

    const frit_node *array = s->args[0];
    for (int axis = 0; axis < array->type.rank; axis++)
        if (!is_in_range(b, frit_indices(s)[axis], frit_dim(array, axis)))
            return false;
    return array->op == FRIT_OP_ALLOC || !frit_may_rest_on_tests(b, statement, array);
}

bool frit_is_harmless_before(frit_graph *g, frit_node *statement, frit_node *place)
{
    frit_builder b = frit_builder_before(g, place);
    FRIT_WITH_NESTED (s, statement)
        if (!is_harmless(&b, statement, s))
            return false;
    return true;
}

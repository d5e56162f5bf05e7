/* lists.c: the backward code for lists. It undoes each change to the length of the twin list. */
#include "autodiff/reverser.h"

/* Adds a record of zeros. The width comes from the pushes to the list, which must all agree. */
static void unpop(frit_reverser *r, frit_node *pop, frit_node *twin)
{
    frit_trace *t = r->trace;
    frit_builder *b = &r->copier.b;
    const frit_node *like = NULL;
    FRIT_FOR_EACH (s, t->statements) {
        if ((*s)->op != FRIT_OP_PUSH ||
            frit_family_of(t, (*s)->args[0]) != frit_family_of(t, pop->args[0]))
            continue;
        bool other_list = (*s)->args[0]->op == FRIT_OP_LIST && pop->args[0]->op == FRIT_OP_LIST &&
                          (*s)->args[0] != pop->args[0];
        if (other_list)
            continue;
        for (int i = 0; like && i < FRIT_MAX(like->nargs, (*s)->nargs); i++)
            if (like->nargs != (*s)->nargs ||
                !frit_same_type(like->args[i]->type, (*s)->args[i]->type))
                frit_obstruct(t, pop, "it pops from nested lists");
        like = *s;
    }
    if (!like)
        return;
    frit_node **fields = FRIT_NEW(b->graph->ctx, frit_node *, (size_t)like->nargs);
    for (int i = 1; i < like->nargs; i++) {
        frit_type type = like->args[i]->type;
        fields[i - 1] = frit_is_counted(type) ? frit_undef(b, type) : frit_number(b, type.dtype, 0);
    }
    frit_push(b, twin, like->nargs - 1, fields);
}

static bool is_float(frit_reverser *r, const frit_node *value)
{
    return value->type.kind == FRIT_KIND_SCALAR && frit_has_adjoint(r->trace, value);
}

static void unpush(frit_reverser *r, const frit_node *push, frit_node *twin)
{
    frit_builder *b = &r->copier.b;
    frit_node *last = frit_offset(b, frit_length(b, twin), -1);
    for (int i = 1; i < push->nargs; i++)
        if (is_float(r, push->args[i]))
            frit_add_adjoint(r, push->args[i], frit_get(b, twin, last, i - 1, push->args[i]->type));
    frit_pop(b, twin);
}

static void reverse_field_access(frit_reverser *r, frit_node *s)
{
    frit_builder *b = &r->copier.b;
    frit_node *adjoint = frit_take_adjoint(r, s), *value = s->op == FRIT_OP_PUT ? s->args[2] : s;
    bool overwrites = s->op == FRIT_OP_PUT && value->type.kind == FRIT_KIND_SCALAR &&
                      frit_dtype_in(value->type.dtype, FRIT_F);
    if (!adjoint && !overwrites)
        return;
    frit_node *twin = frit_shadow(r, s->args[0]), *position = frit_recall_value(r, s->args[1]);
    frit_node *old = frit_get(b, twin, position, (int)s->attrs[0], value->type);
    frit_put(b, twin, position, (int)s->attrs[0],
             overwrites ? frit_number(b, value->type.dtype, 0) : frit_sum_of(b, old, adjoint));
    if (overwrites)
        frit_add_adjoint(r, value, old);
}

void frit_reverse_list_op(frit_reverser *r, frit_node *s)
{
    if (!frit_has_adjoint(r->trace, s->args[0]))
        return;
    if (s->op == FRIT_OP_PUSH)
        unpush(r, s, frit_shadow(r, s->args[0]));
    else if (s->op == FRIT_OP_POP)
        unpop(r, s, frit_shadow(r, s->args[0]));
    else
        reverse_field_access(r, s);
}

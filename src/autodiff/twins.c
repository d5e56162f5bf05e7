/* twins.c: adjoint memory for what passes through jumps and lists, or comes from outside.
 *
 * Output: the forward code makes a zeroed buffer with each such buffer, and a list with each such
 *         list, and does to the twin's refs all that it does to the original's. So twins alias
 *         exactly as their originals do.
 */
#include "autodiff/reverser.h"
#include "ir/linear.h"

static bool needs_twin(frit_trace *t, const frit_node *value)
{
    return value->type.kind != FRIT_KIND_SCALAR && value->type.kind != FRIT_KIND_NONE &&
           frit_has_adjoint(t, value) && !frit_stands_alone(t, value);
}

/* The arrays that show how far a ref from before the trace reaches. A param has one for all of it,
 * whether the trace uses that or not. */
static frit_nodes spanning_arrays(const frit_graph *g, const frit_node *ref)
{
    frit_nodes all = frit_arrays_on(g, ref), arrays = {0};
    FRIT_FOR_EACH (array, all) {
        if ((*array)->anchor == ref->anchor)
            FRIT_PUSH(g->ctx, arrays, *array);
        else if (ref->op != FRIT_OP_PARAM)
            return (frit_nodes){0};
    }
    return arrays;
}

/* Then it may be used, under another name, beyond what `spanning_arrays` finds. */
static bool is_passed_on(const frit_trace *t, const frit_node *ref)
{
    FRIT_FOR_EACH (s, t->statements)
        for (int i = 0; i < (*s)->nargs; i++)
            if ((*s)->args[i] == ref)
                return true;
    return false;
}

static frit_node *spanning_twin(frit_builder *b, frit_nodes arrays)
{
    frit_node *zero = frit_int(b, 0), *lowest = zero, *highest = zero;
    FRIT_FOR_EACH (array, arrays) {
        frit_node *low = zero, *high = zero;
        for (int axis = 0; axis < (*array)->type.rank; axis++) {
            frit_node *last =
                frit_binary(b, FRIT_OP_MAX, frit_offset(b, frit_dim(*array, axis), -1), zero);
            frit_node *reach = frit_product(b, last, frit_stride(b, *array, axis));
            low = frit_add(b, low, frit_binary(b, FRIT_OP_MIN, reach, zero));
            high = frit_add(b, high, frit_binary(b, FRIT_OP_MAX, reach, zero));
        }
        lowest = frit_binary(b, FRIT_OP_MIN, lowest, low);
        highest = frit_binary(b, FRIT_OP_MAX, highest, high);
    }
    frit_node *length = frit_offset(b, frit_sub(b, highest, lowest), 1);
    frit_node *buffer = frit_alloc(b, arrays.items[0]->type.dtype, 1, &length, NULL);
    frit_copy_array(b, buffer, NULL);
    return frit_address(b, buffer, (frit_node *[]){frit_sub(b, zero, lowest)});
}

static frit_node *earlier_twin(frit_reverser *r, frit_node *base, const frit_node *user)
{
    frit_trace *t = r->trace;
    frit_builder b = frit_forward_cursor(r, t->begin, FRIT_STEP_GRAD_SENS);
    if (frit_family_of(t, base)->tangled) {
        frit_obstruct(t, user, "it writes to an array that may overlap another that it was given");
        return base;
    }
    if (base->op == FRIT_OP_ALLOC)
        return frit_zeros_like(&b, base);
    frit_nodes arrays = spanning_arrays(t->graph, base);
    if (arrays.count && (base->op == FRIT_OP_PARAM || !is_passed_on(t, base)))
        return spanning_twin(&b, arrays);
    frit_obstruct(t, user, "it updates a list or array that a loop or branch outside it has made");
    return base;
}

frit_node *frit_twin_of(frit_reverser *r, frit_builder *b, frit_node *memory)
{
    if (memory->op == FRIT_OP_PART)
        frit_obstruct(r->trace, memory, FRIT_NO_COMPLEX_RULES);
    if (!needs_twin(r->trace, memory) || memory->op == FRIT_OP_UNDEF)
        return memory;
    if (memory == frit_base(memory))
        return r->twins[memory->id] ? r->twins[memory->id] : memory;
    frit_node **args = FRIT_COPY(b->graph->ctx, frit_node *, memory->args, (size_t)memory->nargs);
    args[0] = frit_twin_of(r, b, args[0]);
    return frit_rebuild(b, memory, args);
}

static void twin_earlier_operands(frit_reverser *r, const frit_node *s)
{
    frit_trace *t = r->trace;
    for (int i = 0; i < s->nargs; i++) {
        frit_node *base = frit_base(s->args[i]);
        if (needs_twin(t, base) && frit_precedes_trace(t, base) && !r->twins[base->id])
            r->twins[base->id] = earlier_twin(r, base, s);
    }
}

/* A twin list holds twins for refs and lists, and adjoints for floats. */
static void twin_list_op(frit_reverser *r, frit_builder *b, const frit_node *s)
{
    frit_node pattern = *s;
    pattern.args = FRIT_COPY(b->graph->ctx, frit_node *, s->args, (size_t)s->nargs);
    for (int i = 0; i < s->nargs; i++)
        if (frit_is_counted(s->args[i]->type))
            pattern.args[i] = frit_twin_of(r, b, s->args[i]);
        else if (frit_dtype_in(s->args[i]->type.dtype, FRIT_F))
            pattern.args[i] = frit_number(b, s->args[i]->type.dtype, 0);
    r->twins[s->id] = frit_place(b, &pattern);
}

static void twin_merges(frit_reverser *r, frit_builder *b, frit_node *construct)
{
    bool is_loop = construct->variables.count;
    frit_nodes merges = is_loop ? construct->variables : construct->results;
    for (size_t k = 0; k < merges.count; k++) {
        frit_node *merge = merges.items[k];
        if (!needs_twin(r->trace, merge))
            continue;
        if (!is_loop) {
            r->twins[merge->id] = frit_add_result(b, construct, merge->type, FRIT_ANY_INT);
            continue;
        }
        frit_node *first = frit_twin_of(r, b, frit_first_value(construct, k));
        r->twins[merge->id] = frit_add_variable(b, construct, first, FRIT_ANY_INT);
        if (construct->op == FRIT_OP_FOR)
            r->twins[construct->results.items[k]->id] =
                construct->results.items[construct->results.count - 1];
    }
}

static void twin_jump(frit_reverser *r, frit_builder *b, frit_node *jump)
{
    const frit_node *target = jump->target;
    frit_nodes merges = target->variables.count ? target->variables : target->results;
    for (int k = 0, count = jump->nargs; k < count; k++)
        if (r->twins[merges.items[k]->id])
            frit_add_arg(b->graph, jump, frit_twin_of(r, b, jump->args[k]));
}

static void twin_statement(frit_reverser *r, frit_node *s)
{
    frit_trace *t = r->trace;
    bool edits_list = s->op == FRIT_OP_PUSH || s->op == FRIT_OP_POP ||
                      (s->op == FRIT_OP_PUT && frit_is_counted(s->args[2]->type));
    frit_builder b = frit_builder_before(t->graph, s);

    if (s->body) {
        twin_merges(r, &b, s);
    } else if (s->op == FRIT_OP_JUMP) {
        twin_jump(r, &b, s);
    } else if (needs_twin(t, edits_list ? s->args[0] : s)) {
        b = frit_forward_cursor(r, s, FRIT_STEP_GRAD_SENS);
        if (s->op == FRIT_OP_ALLOC)
            r->twins[s->id] = frit_zeros_like(&b, s);
        else
            twin_list_op(r, &b, s);
    }
}

void frit_make_twins(frit_reverser *r)
{
    FRIT_FOR_EACH (s, r->trace->statements) {
        twin_earlier_operands(r, *s);
        twin_statement(r, *s);
    }
    twin_earlier_operands(r, r->trace->end);
}

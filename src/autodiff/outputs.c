#include "autodiff/outputs.h"

#include "autodiff/autodiff.h"
#include "ir/label.h"
#include "ir/names.h"
#include "ir/unseen.h"

#define REFUSE(g, ...) (frit_fail((g)->ctx, FRIT_ERR_INPUT, __VA_ARGS__), NULL)

static bool has_declared_shape(const frit_graph *g, const frit_node *array, const char *name)
{
    for (int axis = 0; axis < array->type.rank; axis++) {
        const frit_node *size = frit_param_named(g, frit_size_name(g->ctx, name, axis));
        if (size ? frit_dim(array, axis) != size : frit_dim(array, axis)->anchor != NULL)
            return false;
    }
    return !frit_param_named(g, frit_size_name(g->ctx, name, array->type.rank));
}

/* A ref has no shape of its own, so it takes that of the array through which it is used. */
static frit_node *array_of(frit_graph *g, const frit_node *ref, const char *name)
{
    frit_nodes arrays = {0};
    frit_unseen walk = frit_unseen_new(g);
    FRIT_WALK (s, g->body)
        for (int i = 0; i < s->nargs; i++) {
            frit_nodes values = frit_unseen_values(&walk, s->args[i]);
            FRIT_FOR_EACH (value, values)
                if ((*value)->op == FRIT_OP_ARRAY && (*value)->args[0] == ref &&
                    has_declared_shape(g, *value, name))
                    FRIT_PUSH(g->ctx, arrays, *value);
        }
    return arrays.count == 1
               ? arrays.items[0]
               : REFUSE(g, "the input '%s' is not used as exactly one array of its shape", name);
}

static frit_node *find_input(frit_graph *g, const char *name)
{
    frit_node *param = frit_param_named(g, name);
    if (!param)
        return REFUSE(g, "there is no input '%s'", name);
    if (param->type.kind == FRIT_KIND_LIST || !frit_dtype_in(param->type.dtype, FRIT_F))
        return REFUSE(g, "a gradient needs f32 or f64 inputs, and '%s' is %s", name,
                      frit_dtypes[param->type.dtype].name);
    return param->type.kind == FRIT_KIND_REF ? array_of(g, param, name) : param;
}

static frit_node *find_output(frit_graph *g, const char *name)
{
    frit_nodes found = {0};
    int slot = frit_find_output(g, name);
    FRIT_WALK (s, g->body)
        if (s->op == FRIT_OP_OUTPUT && s->attrs[0] == slot)
            FRIT_PUSH(g->ctx, found, s);
    if (!found.count)
        return REFUSE(g, "there is no output '%s'", name);
    if (found.count > 1)
        return REFUSE(g, "a gradient needs an output that is set in one place, unlike '%s'", name);
    frit_type type = found.items[0]->args[0]->type;
    if (type.kind != FRIT_KIND_SCALAR || !frit_dtype_in(type.dtype, FRIT_F))
        return REFUSE(g, "a gradient needs an output that is one f32 or f64, unlike '%s'", name);
    return found.items[0];
}

static bool add_outputs(frit_builder *b, int count, const char *const names[],
                        frit_node *const gradients[])
{
    frit_graph *g = b->graph;
    while (g->output_names.count < g->outputs.count)
        FRIT_PUSH(g->ctx, g->output_names, frit_format(g->ctx, "%zu", g->output_names.count));
    for (int k = 0; k < count; k++) {
        const char *name = frit_format(g->ctx, "grad.%s", names[k]);
        if (frit_find_output(g, name) >= 0)
            return frit_fail(g->ctx, FRIT_ERR_INPUT, "there is already an output '%s'", name);
        frit_output_named(
            b, name, gradients[k]->type.rank ? gradients[k] : frit_load(b, gradients[k], NULL));
    }
    return true;
}

bool frit_output_gradients(frit_graph *g, const char *output, int count, const char *const names[])
{
    if (count < 1)
        return frit_fail(g->ctx, FRIT_ERR_INPUT, "a gradient needs at least one input");
    frit_node *set = find_output(g, output);
    frit_node **inputs = FRIT_NEW(g->ctx, frit_node *, (size_t)count);
    frit_node **gradients = FRIT_NEW(g->ctx, frit_node *, (size_t)count);
    for (int k = 0; k < count; k++)
        if (!set || !(inputs[k] = find_input(g, names[k])))
            return false;

    frit_builder b = frit_builder_before(g, g->body->first);
    b.origin = frit_gradient_origin(g, set->origin);
    frit_mark_inputs(&b, count, inputs);
    b = (frit_builder){g, set->region, set, set->facts, b.origin};
    frit_mark_gradient(&b, set->args[0], count, inputs, gradients);
    if (!add_outputs(&b, count, names, gradients))
        return false;

    frit_obstacle obstacle;
    return frit_expand_gradients(g, &obstacle) ||
           frit_fail(g->ctx, FRIT_ERR_UNSUPPORTED, "%s: the graph cannot be differentiated: %s",
                     frit_where(g->ctx, obstacle.origin), obstacle.reason);
}

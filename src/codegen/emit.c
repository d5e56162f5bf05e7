/* emit.c: the C file of a super kernel: its sub-kernels, its preconditions and its main function.
 *
 * Decisions belong to the passes; the emitter spells them out.
 */
#include "codegen/emitter.h"
#include "ir/unseen.h"

static void start_function(frit_emitter *e, frit_function *f)
{
    frit_writer block = {.ctx = e->ctx, .depth = 1};
    *f = (frit_function){.locals = block, .body = block};
    e->f = f;
}

static void write_function(frit_emitter *e, const char *signature)
{
    frit_write(&e->definitions, "%s\n{\n%s\n%s}\n\n", signature, frit_written(&e->f->locals),
               frit_written(&e->f->body));
}

static void emit_preconditions(frit_emitter *e)
{
    frit_function f;
    start_function(e, &f);
    frit_line(&f.locals, "(void)params;");
    for (size_t k = 0; k < e->graph->preconditions.count; k++) {
        const char *met = frit_c_value(e, e->graph->preconditions.items[k]);
        frit_line(&f.body, "if (!%s) return %zu;", met, k);
    }
    frit_line(&f.body, "return -1;");
    write_function(e, "int frit_unmet(const frit_slot *params)");
    e->f = NULL;
}

static const char *product_mix(frit_emitter *e)
{
    enum { MANY = 4 };
    bool has_tasks = false;
    int products = 0;
    FRIT_WALK (s, e->graph->body) {
        has_tasks = has_tasks || frit_is_task(e, s);
        products += s->op == FRIT_OP_MATMUL;
        if (frit_is_loop(s))
            FRIT_WITHIN (inner, s)
                products = inner->op == FRIT_OP_MATMUL ? MANY : products;
    }
    if (!has_tasks)
        return "FRIT_ONLY_PRODUCTS";
    return products < MANY ? "FRIT_FEW_PRODUCTS" : "FRIT_MANY_PRODUCTS";
}

static bool may_bail(const frit_graph *g)
{
    FRIT_WALK (s, g->body)
        if (s->op == FRIT_OP_CHECK && g->failures.items[s->attrs[0]].kind == FRIT_FAILURE_BAIL)
            return true;
    return false;
}

static void emit_main(frit_emitter *e)
{
    frit_function f;
    start_function(e, &f);
    frit_line(&f.locals, "const frit_slot *params = launch->params;");
    frit_line(&f.locals, "int64_t fuel = FRIT_FUEL;");
    frit_line(&f.locals, "(void)params, (void)fuel;");
    if (e->may_bail)
        frit_line(&f.locals, "frit_bool wrote = 0;");
    frit_emit_launch_options(e);
    frit_emit_region(e, e->graph->body);
    frit_emit_preloader(e);
    write_function(e, "int frit_main(frit_launch *launch)");
    e->f = NULL;
}

typedef struct {
    bool strip_ops, complex, f32, narrow;
} prelude_needs;

static void note_needs(prelude_needs *needs, const frit_node *node)
{
    frit_dtype dtype = node->type.dtype;
    needs->strip_ops |=
        node->op == FRIT_OP_STRIP || (frit_ops[node->op].strip && frit_dtype_in(dtype, FRIT_F));
    needs->complex |= frit_dtype_in(dtype, FRIT_C);
    needs->f32 |= frit_real_dtype(dtype) == FRIT_F32;
    needs->narrow |= frit_dtype_in(dtype, FRIT_I) && dtype != FRIT_I64;
}

static void note_operand(prelude_needs *needs, frit_unseen *walk, frit_node *operand)
{
    frit_nodes values = frit_unseen_values(walk, operand);
    note_needs(needs, operand);
    FRIT_FOR_EACH (value, values) {
        note_needs(needs, *value);
        for (int i = 0; i < (*value)->nargs; i++)
            note_needs(needs, (*value)->args[i]);
    }
}

/* Parsing the whole prelude would be much of a small kernel's compile time. */
static void emit_prelude(frit_emitter *e)
{
    frit_unseen walk = frit_unseen_new(e->graph);
    prelude_needs needs = {0};
    FRIT_FOR_EACH (condition, e->graph->preconditions)
        note_operand(&needs, &walk, *condition);
    FRIT_WALK (s, e->graph->body) {
        note_needs(&needs, s);
        for (int i = 0; i < s->nargs; i++)
            note_operand(&needs, &walk, s->args[i]);
    }
    frit_line(&e->definitions, "%s%s%s%s#include \"kernel.h\"\n",
              needs.strip_ops ? "" : "#define FRIT_OMIT_STRIP_OPS\n",
              needs.complex ? "" : "#define FRIT_OMIT_COMPLEX\n",
              needs.f32 ? "" : "#define FRIT_OMIT_F32\n",
              needs.narrow ? "" : "#define FRIT_OMIT_NARROW\n");
}

frit_source frit_emit(frit_graph *g, const frit_options *options, frit_label_mode label_mode)
{
    frit_emitter e = {
        .graph = g,
        .ctx = g->ctx,
        .b = frit_builder_at_end(g, g->body->first->origin),
        .memory = frit_study_memory(g),
        .options = options,
        .label_mode = label_mode,
        .may_bail = may_bail(g),
        .definitions = {g->ctx},
    };
    e.product_mix = product_mix(&e);
    frit_emit_option_macros(&e);
    emit_prelude(&e);
    emit_main(&e);
    emit_preconditions(&e);
    e.source.text = frit_written(&e.definitions);
    return e.source;
}

/* emit.c: the C file of a super kernel: its sub-kernels, its preconditions and its main function.
 *
 * Decisions belong to the passes; the emitter spells them out.
 */
#include "codegen/emitter.h"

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
    FRIT_STATEMENTS (s, e->graph->body)
        frit_emit_statement(e, s);
    write_function(e, "int frit_main(frit_launch *launch)");
    e->f = NULL;
}

frit_source frit_emit(frit_graph *g, frit_label_mode label_mode)
{
    frit_emitter e = {
        .graph = g,
        .ctx = g->ctx,
        .b = frit_builder_at_end(g, g->body->first->origin),
        .memory = frit_study_memory(g),
        .label_mode = label_mode,
        .may_bail = may_bail(g),
        .definitions = {g->ctx},
    };
    frit_line(&e.definitions, "#include \"kernel.h\"\n");
    emit_main(&e);
    emit_preconditions(&e);
    e.source.text = frit_written(&e.definitions);
    return e.source;
}

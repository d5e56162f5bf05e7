/* source.c: NAME.c, which is the super kernel between the header's structs and the runtime. */
#include "codegen/c_text.h"
#include "export/parts.h"

#include <inttypes.h>
#include <string.h>

/* The runtime is in a folder of its own, and the kernel's #include could even name NAME.h. */
static void write_relocated(frit_writer *w, const char *kernel)
{
    static const char include[] = "#include \"kernel.h\"";
    const char *place = strstr(kernel, include);
    frit_write(w, "%.*s#include \"frit/exported.h\"%s", (int)(place - kernel), kernel,
               place + strlen(include));
}

static void write_messages(const frit_interface *f, frit_writer *w, const frit_graph *g)
{
    frit_unhosted messages = frit_unhosted_messages(g);
    frit_open(w, "static const char *const conditions[] =");
    for (size_t k = 0; k < g->preconditions.count; k++)
        frit_line(w, "%s,", frit_c_string(f->ctx, messages.conditions[k]));
    frit_line(w, "NULL,");
    frit_close_with(w, ";\n");

    frit_open(w, "static const frit_failure_text failures[] =");
    for (size_t k = 0; k < g->failures.count; k++)
        frit_line(w, "{%d, %s},", messages.failures[k].kind,
                  frit_c_string(f->ctx, messages.failures[k].message));
    frit_line(w, "{0, NULL},");
    frit_close_with(w, ";\n");
}

static void write_bound(frit_writer *w, const char *name, const char *sign, int64_t bound)
{
    frit_line(w, "if (in->%s %s %" PRId64 ")", name, sign, bound);
    frit_line(w,
              "    return frit_report(FRIT_RUN_BAD_INPUT, out->message, \"%s must be at %s %" PRId64
              "\", NULL);",
              name, *sign == '<' ? "least" : "most", bound);
}

static void write_bounds(frit_writer *w, const frit_graph *g)
{
    FRIT_FOR_EACH (param, g->params) {
        frit_range range = param->node->range;
        frit_range whole = frit_dtype_range(param->node->type.dtype);
        if (range.low > whole.low)
            write_bound(w, param->name, "<", range.low);
        if (range.high < whole.high)
            write_bound(w, param->name, ">", range.high);
    }
}

static void write_params(frit_writer *w, const frit_graph *g)
{
    size_t arrays = 0;
    FRIT_FOR_EACH (param, g->params)
        arrays += param->node->type.kind == FRIT_KIND_REF;
    if (arrays) {
        frit_line(w, "frit_buffer arrays[%zu];", arrays);
        frit_line(w, "for (int k = 0; k < %zu; k++)", arrays);
        frit_line(w, "    arrays[k] = (frit_buffer){.count = 1};");
    }

    arrays = 0;
    frit_open(w, "const frit_slot params[] =");
    FRIT_FOR_EACH (param, g->params) {
        frit_type type = param->node->type;
        const char *slot = frit_dtypes[type.dtype].slot;
        if (type.kind == FRIT_KIND_REF)
            frit_line(w, "{.ref = {&arrays[%zu], (void *)in->%s}},", arrays++, param->name);
        else if (frit_dtype_in(type.dtype, FRIT_C))
            frit_line(w, "{.%s = {in->%s.re, in->%s.im}},", slot, param->name, param->name);
        else
            frit_line(w, "{.%s = in->%s},", slot, param->name);
    }
    if (!g->params.count)
        frit_line(w, "{0},");
    frit_close_with(w, ";");
}

static void write_results(const frit_interface *f, frit_writer *w)
{
    for (size_t k = 0; k < f->graph->outputs.count; k++) {
        frit_type type = f->graph->outputs.items[k];
        const char *member = f->members[k];
        const char *value = frit_format(f->ctx, "results[%zu].%s", k, frit_dtypes[type.dtype].slot);
        if (type.kind == FRIT_KIND_REF)
            frit_line(w, "out->%s = frit_take(results[%zu].ref);", member, k);
        else if (frit_dtype_in(type.dtype, FRIT_C))
            frit_line(w, "out->%s = (%s){%s.re, %s.im};", member, frit_member_type(f, type.dtype),
                      value, value);
        else
            frit_line(w, "out->%s = %s;", member, value);
    }
}

static void write_kernel(const frit_interface *f, frit_writer *w, const frit_translation *t,
                         bool cblas)
{
    write_relocated(w, t->source.text);
    if (cblas) {
        frit_line(w, "enum { FRIT_F32 = %d, FRIT_F64 = %d, FRIT_C64 = %d, FRIT_C128 = %d };",
                  FRIT_F32, FRIT_F64, FRIT_C64, FRIT_C128);
        frit_line(w, "#include \"frit/cblas_host.h\"\n");
    }
    write_messages(f, w, t->graph);

    frit_line(w, "int %s_run(const %s_inputs *in, %s_outputs *out)", f->name, f->name, f->name);
    frit_open(w, "%s", "");
    frit_line(w,
              "static const frit_unhosted kernel = {frit_unmet, frit_main, conditions, failures};");
    frit_line(w, "*out = (%s_outputs){.message = \"\"};", f->name);
    write_bounds(w, t->graph);
    frit_write(w, "\n");
    write_params(w, t->graph);
    frit_line(w, "frit_slot results[%zu];", FRIT_MAX(f->graph->outputs.count, 1));
    frit_line(w, "__builtin_memset(results, 0, sizeof results);\n");

    frit_line(w, "frit_launch launch;");
    frit_line(w, "frit_begin_launch(&launch, %s, params, results, in->max_threads);",
              cblas ? "&frit_cblas_host" : "NULL");
    frit_line(w, "int code = frit_run_unhosted(&kernel, &launch, out->message);");
    if (f->graph->outputs.count) {
        frit_open(w, "if (code == FRIT_RUN_OK)");
        write_results(f, w);
        frit_close(w);
    }
    frit_line(w, "frit_end_launch(&launch);");
    frit_line(w, "return code;");
    frit_close(w);
}

static void write_free(const frit_interface *f, frit_writer *w)
{
    frit_line(w, "\nvoid %s_free(%s_outputs *out)", f->name, f->name);
    frit_open(w, "%s", "");
    for (size_t k = 0; k < f->graph->outputs.count; k++)
        if (f->graph->outputs.items[k].kind == FRIT_KIND_REF)
            frit_line(w, "frit_free_memory(out->%s);", f->members[k]);
    frit_line(w, "*out = (%s_outputs){.message = \"\"};", f->name);
    frit_close(w);
}

const char *frit_export_source(const frit_interface *f, const frit_translation *plain,
                               const frit_translation *with_cblas)
{
    frit_writer w = {f->ctx};
    frit_line(&w, "/* %s.c: see %s.h. Comments give the lines that each part came from. */",
              f->name, f->name);
    frit_line(&w, "#include \"%s.h\"\n", f->name);
    frit_line(&w, "#define frit_unmet %s_kernel_unmet", f->name);
    frit_line(&w, "#define frit_main %s_kernel_main\n", f->name);
    if (f->has_cblas) {
        frit_line(&w, "#ifndef FRIT_USE_CBLAS\n");
        write_kernel(f, &w, plain, false);
        frit_line(&w, "\n#else /* The same, but for matrix products. */\n");
        write_kernel(f, &w, with_cblas, true);
        frit_line(&w, "\n#endif");
    } else {
        write_kernel(f, &w, plain, false);
    }
    write_free(f, &w);
    return w.text;
}

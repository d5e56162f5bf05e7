/* header.c: NAME.h, which is also the exported function's manual. */
#include "codegen/c_text.h"
#include "export/parts.h"
#include "ir/linear.h"
#include "ir/names.h"
#include "ir/print.h"

#include <inttypes.h>

static const char *describe(const frit_interface *f, const frit_node *value)
{
    return frit_c_comment(f->ctx, frit_describe(f->graph, value));
}

static void write_introduction(const frit_interface *f, frit_writer *w)
{
    frit_line(w, "/* %s.h: the function %s, exported by frit " FRIT_VERSION ".", f->name,
              frit_c_comment(f->ctx, f->graph->name));
    frit_line(w, " *");
    frit_line(w, " * Build the self-check:   cc *.c -lm -pthread");
    frit_line(w, " * Use it in a program:    add %s.c and frit_*.c", f->name);
    frit_line(w, " * For speed:              -O2 -march=native -fopenmp-simd -fno-math-errno");
    frit_line(w, " *                         -fno-trapping-math");
    if (f->has_cblas)
        frit_line(w,
                  " * Products through BLAS:  -DFRIT_USE_CBLAS, and a library such as -lopenblas");
    frit_line(w, " */");
}

static bool can_fail_with(const frit_graph *g, int kind)
{
    FRIT_WALK (s, g->body)
        if (s->op == FRIT_OP_CHECK && (int)g->failures.items[s->attrs[0]].kind == kind)
            return true;
    return false;
}

static void write_code(const frit_interface *f, frit_writer *w, int code, const char *meaning)
{
    frit_line(w, "%s = %d, /* %s */", frit_code_name(f, code), code, meaning);
}

static void write_codes(const frit_interface *f, frit_writer *w)
{
    frit_open(w, "enum");
    write_code(f, w, FRIT_RUN_OK, "The outputs hold the results.");
    write_code(f, w, FRIT_RUN_BAD_INPUT, "An input breaks a condition below. Nothing has run.");
    write_code(f, w, FRIT_RUN_NO_MEMORY, "An allocation failed.");
    if (f->has_cblas)
        write_code(f, w, FRIT_RUN_STOPPED, "A product is too large for CBLAS or for memory.");
    for (int kind = 0; kind < FRIT_FAILURE_KIND_COUNT; kind++) {
        const char *meaning =
            frit_format(f->ctx, "Python would raise %s.", frit_failure_names[kind]);
        if (kind == FRIT_FAILURE_BAIL)
            meaning = "Only Python could go on, as when an int outgrows 64 bits.";
        if (kind == FRIT_FAILURE_RAISED)
            meaning = "The function reached a `raise`, or an `assert` failed.";
        if (can_fail_with(f->graph, kind))
            write_code(f, w, FRIT_RUN_FAILED + kind, meaning);
    }
    frit_close_with(w, ";\n");
}

static void write_complex_type(const frit_interface *f, frit_writer *w, frit_dtype dtype)
{
    bool used = false;
    FRIT_FOR_EACH (param, f->graph->params)
        used |= param->node->type.dtype == dtype;
    FRIT_FOR_EACH (type, f->graph->outputs)
        used |= type->dtype == dtype;
    if (used)
        frit_line(w, "typedef struct {\n    %s re, im;\n} %s;\n",
                  frit_member_type(f, frit_real_dtype(dtype)), frit_member_type(f, dtype));
}

static bool in_c_order(const frit_interface *f, frit_node *array)
{
    frit_builder b = frit_builder_at_end(f->graph, array->origin);
    frit_node *stride = frit_int(&b, 1);
    for (int axis = array->type.rank; axis--;) {
        if (frit_stride(&b, array, axis) != stride && !frit_is_int(frit_dim(array, axis), 1))
            return false;
        stride = frit_product(&b, stride, frit_dim(array, axis));
    }
    return true;
}

static void write_array_input(const frit_interface *f, frit_writer *w, size_t k)
{
    const frit_param *params = f->graph->params.items;
    frit_node *array = f->arrays[k];
    int rank = array->type.rank;
    frit_write(w, "%s%s *%s; /* %s", f->written[k] ? "" : "const ",
               frit_member_type(f, array->type.dtype), params[k].name, rank ? "" : "One element");
    for (int axis = 0; axis < rank; axis++)
        frit_write(w, "[%s]", describe(f, frit_dim(array, axis)));
    for (int axis = 0; axis < rank && !in_c_order(f, array); axis++)
        frit_write(w, "%s%s", axis ? ", " : ", with strides in elements of ",
                   describe(f, frit_array_strides(array)[axis]));
    frit_write(w, "%s", f->written[k] ? "; updated in place" : "");

    for (size_t other = 0; other < f->graph->params.count; other++)
        if (other != k && f->arrays[other] && params[other].group == params[k].group)
            frit_write(w, "; may overlap %s", params[other].name);
    frit_line(w, ". */");
}

static void write_scalar_input(const frit_interface *f, frit_writer *w, size_t k)
{
    const frit_param *param = &f->graph->params.items[k];
    frit_dtype dtype = param->node->type.dtype;
    frit_range range = param->node->range;
    frit_range whole = frit_dtype_range(dtype);

    frit_write(w, "%s %s; /* ", frit_member_type(f, dtype), param->name);
    if (range.low == range.high)
        frit_write(w, "Must be %" PRId64 ". ", range.low);
    else if (range.high == FRIT_MAX_SIZE)
        frit_write(w, "From %" PRId64 " up. ", range.low);
    else if (range.low != whole.low || range.high != whole.high)
        frit_write(w, "From %" PRId64 " to %" PRId64 ". ", range.low, range.high);
    frit_line(w, "The sample has %s. */", frit_initialiser(f->ctx, dtype, f->sample[k]));
}

static void write_inputs(const frit_interface *f, frit_writer *w)
{
    const frit_graph *g = f->graph;
    frit_line(w, "/* Set every member. An array is a pointer to its first element, and is in C "
                 "order unless");
    frit_line(w, " * strides are given. One that is updated overlaps no other, except as noted.");
    if (g->preconditions.count)
        frit_line(w, " *\n * The sizes must also meet these conditions, which are checked:");
    FRIT_FOR_EACH (condition, g->preconditions)
        frit_line(w, " *     %s", describe(f, *condition));
    frit_line(w, " */");

    frit_open(w, "typedef struct");
    for (size_t k = 0; k < g->params.count; k++)
        (f->arrays[k] ? write_array_input : write_scalar_input)(f, w, k);
    frit_line(w, "int max_threads; /* 0 for as many as the process may run. */");
    frit_close_with(w, " %s_inputs;\n", f->name);
}

static void write_outputs(const frit_interface *f, frit_writer *w)
{
    const frit_graph *g = f->graph;
    frit_line(
        w, "/* Each array is new, and in C order. What a run does not return is zero or null. */");
    frit_open(w, "typedef struct");
    for (size_t slot = 0; slot < g->outputs.count; slot++) {
        frit_type type = g->outputs.items[slot];
        int rank = frit_output_rank(g, slot);
        frit_write(w, "%s %s%s;%s", frit_member_type(f, type.dtype),
                   type.kind == FRIT_KIND_REF ? "*" : "", f->members[slot], rank ? " /* " : "");
        for (int axis = 0; axis < rank; axis++)
            frit_write(w, "[%s]", f->members[slot + 1 + (size_t)axis]);
        frit_line(w, "%s", rank ? " */" : "");
    }
    frit_line(w, "char message[%d]; /* What went wrong, if anything did. */", FRIT_MESSAGE_BYTES);
    frit_close_with(w, " %s_outputs;\n", f->name);
}

const char *frit_export_header(const frit_interface *f)
{
    const char *name = f->name;
    frit_writer w = {f->ctx};
    write_introduction(f, &w);
    frit_line(&w, "#ifndef %s_EXPORTED_H\n#define %s_EXPORTED_H\n", name, name);
    frit_line(&w, "#include <stdbool.h>\n#include <stdint.h>\n");
    frit_line(&w, "#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    write_codes(f, &w);
    write_complex_type(f, &w, FRIT_C64);
    write_complex_type(f, &w, FRIT_C128);
    write_inputs(f, &w);
    write_outputs(f, &w);
    frit_line(&w, "/* Overwrites `*out`, and gives one of the codes above. A run that fails may "
                  "have updated");
    frit_line(&w, " * its inputs in part, and returns no arrays. Any number of threads may call it "
                  "at once. */");
    frit_line(&w, "int %s_run(const %s_inputs *in, %s_outputs *out);\n", name, name, name);
    frit_line(&w, "/* Frees the arrays in `*out`, which free() must not be given. */");
    frit_line(&w, "void %s_free(%s_outputs *out);\n", name, name);
    frit_line(&w, "#ifdef __cplusplus\n}\n#endif\n\n#endif");
    return w.text;
}

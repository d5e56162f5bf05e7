/* self_check.c: main.c, and the sample that it runs the exported function on. */
#include "export/parts.h"
#include "ir/builder.h"
#include "ir/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Of a larger array, the check keeps about this many values, evenly spaced. */
enum { KEPT_VALUES = 4096 };

/* The bytes from an array's lowest element to its highest. Arrays that overlap share a block. */
typedef struct {
    const char *begin, *end;
} span;

typedef struct {
    span original;
    char *copy;
} block;

typedef struct {
    const frit_interface *f;
    frit_writer main, sample;
    FRIT_VECTOR(block) blocks;
    int data_count;

    frit_slot *params, *outputs;
    int code;
} checker;

static span span_of(const frit_interface *f, size_t param)
{
    const frit_node *array = f->arrays[param];
    int64_t bytes = frit_dtypes[array->type.dtype].bytes;
    int64_t low = 0;
    int64_t high = 0;
    const char *first = f->sample[param].ref.data;
    for (int axis = 0; axis < array->type.rank; axis++) {
        int64_t length = 0;
        int64_t stride = 0;
        frit_sample(f->graph, frit_dim(array, axis), &length);
        frit_sample(f->graph, frit_array_strides(array)[axis], &stride);
        if (!length)
            return (span){first, first};
        *(stride < 0 ? &low : &high) += (length - 1) * stride;
    }
    return (span){first + low * bytes, first + (high + 1) * bytes};
}

static int by_address(const void *x, const void *y)
{
    uintptr_t first = (uintptr_t)((const span *)x)->begin;
    uintptr_t second = (uintptr_t)((const span *)y)->begin;
    return (first > second) - (first < second);
}

static void find_blocks(checker *c)
{
    const frit_interface *f = c->f;
    FRIT_VECTOR(span) spans = {0};
    for (size_t k = 0; k < f->graph->params.count; k++)
        if (f->arrays[k])
            FRIT_PUSH(f->ctx, spans, span_of(f, k));
    if (spans.count)
        qsort(spans.items, spans.count, sizeof(span), by_address);

    FRIT_FOR_EACH (next, spans) {
        span *last = c->blocks.count ? &c->blocks.items[c->blocks.count - 1].original : NULL;
        if (last && (next->begin < last->end || next->begin == last->begin))
            last->end = FRIT_MAX(last->end, next->end);
        else
            FRIT_PUSH(f->ctx, c->blocks, (block){*next});
    }
}

/* Adds the bytes to the sample in base64, and gives their name. */
static const char *write_data(checker *c, const void *data, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { LINE = 96, ROW = 40 * LINE }; /* ISO C promises literals of 4095 characters. */
    const unsigned char *bytes = data;
    size_t length = (8 * size + 5) / 6;

    const char *name = frit_format(c->f->ctx, "sample_%d", c->data_count++);
    frit_write(&c->sample, "\nstatic const char *const %s[] = {", name);
    for (size_t start = 0; start < length; start += LINE) {
        char line[LINE + 1] = {0};
        for (size_t k = start; k < FRIT_MIN(start + LINE, length); k++) {
            size_t at = 6 * k / 8;
            unsigned pair = (unsigned)bytes[at] << 8 | (at + 1 < size ? bytes[at + 1] : 0);
            line[k - start] = digits[pair >> (10 - 6 * k % 8) & 63];
        }
        frit_write(&c->sample, "%s\n\"%s\"", start && start % ROW == 0 ? "," : "", line);
    }
    frit_line(&c->sample, "%s};", length ? "" : "\"\"");
    return name;
}

static void write_memory(checker *c)
{
    FRIT_FOR_EACH (b, c->blocks) {
        /* The copy keeps the original's offset from the widest alignment. */
        size_t shift = (uintptr_t)b->original.begin % sizeof(frit_c128);
        size_t size = (size_t)(b->original.end - b->original.begin);
        b->copy = memcpy(FRIT_NEW(c->f->ctx, char, shift + size) + shift, b->original.begin, size);

        const char *data = write_data(c, b->copy - shift, shift + size);
        frit_line(&c->main, "char *memory_%td = frit_decode(%s, %zu);", b - c->blocks.items, data,
                  shift + size);
    }
}

static const block *block_of(const checker *c, span s)
{
    const block *b = c->blocks.items;
    while (s.end > b->original.end)
        b++;
    return b;
}

static char *in_copy(const block *b, const char *original)
{
    return b->copy + (original - b->original.begin);
}

static const char *in_main(const checker *c, const block *b, const char *original)
{
    size_t shift = (uintptr_t)b->original.begin % sizeof(frit_c128);
    return frit_format(c->f->ctx, "memory_%td + %zu", b - c->blocks.items,
                       shift + (size_t)(original - b->original.begin));
}

static void write_inputs(checker *c)
{
    const frit_interface *f = c->f;
    frit_open(&c->main, "%s_inputs in =", f->name);
    for (size_t k = 0; k < f->graph->params.count; k++) {
        const frit_param *param = &f->graph->params.items[k];
        frit_dtype dtype = param->node->type.dtype;
        if (!f->arrays[k]) {
            frit_line(&c->main, ".%s = %s,", param->name,
                      frit_initialiser(f->ctx, dtype, f->sample[k]));
            continue;
        }
        const block *b = block_of(c, span_of(f, k));
        const char *first = f->sample[k].ref.data;
        frit_buffer *buffer = FRIT_COPY(f->ctx, frit_buffer, &(frit_buffer){.count = 1}, 1);
        c->params[k].ref = (frit_ref){buffer, in_copy(b, first)};
        frit_line(&c->main, ".%s = (%s *)(%s),", param->name, frit_member_type(f, dtype),
                  in_main(c, b, first));
    }
    frit_line(&c->main, ".max_threads = 0,");
    frit_close_with(&c->main, ";");
}

/* `place` is the C for where main.c finds the values that are at `expected` here. */
static void write_comparison(checker *c, const char *name, const char *place, frit_dtype dtype,
                             const char *expected, size_t count)
{
    size_t width = (size_t)frit_dtypes[frit_real_dtype(dtype)].bytes;
    count *= frit_dtype_in(dtype, FRIT_C) ? 2 : 1;
    size_t step = count / KEPT_VALUES | 1;
    size_t kept = (count + step - 1) / step;
    char *values = FRIT_NEW(c->f->ctx, char, kept *width);
    for (size_t k = 0; k < kept; k++)
        memcpy(values + k * width, expected + k * step * width, width);

    const char *data = write_data(c, values, kept * width);
    frit_line(&c->main, "ok = ok && frit_%s_agree(\"%s\", %s, %s, %zu, %zu, %zu);",
              frit_dtype_in(dtype, FRIT_FC) ? "floats" : "integers", name, place, data, width, kept,
              step);
}

static void compare_output(checker *c, size_t slot)
{
    const frit_interface *f = c->f;
    frit_type type = f->graph->outputs.items[slot];
    bool array = type.kind == FRIT_KIND_REF;
    const void *expected = array ? c->outputs[slot].ref.data : &c->outputs[slot];
    size_t count = expected != NULL;
    for (int axis = frit_output_rank(f->graph, slot); axis--;)
        count *= (size_t)c->outputs[slot + 1 + (size_t)axis].i64;
    const char *place = frit_format(f->ctx, "%sout.%s", array ? "" : "&", f->members[slot]);
    write_comparison(c, f->members[slot], place, type.dtype, expected, count);
}

static void compare_input(checker *c, size_t k)
{
    const frit_param *param = &c->f->graph->params.items[k];
    frit_dtype dtype = param->node->type.dtype;
    span s = span_of(c->f, k);
    const block *b = block_of(c, s);
    write_comparison(c, param->name, in_main(c, b, s.begin), dtype, in_copy(b, s.begin),
                     (size_t)(s.end - s.begin) / (size_t)frit_dtypes[dtype].bytes);
}

static bool write_comparisons(void *data)
{
    checker *c = data;
    const frit_interface *f = c->f;
    frit_line(&c->main, "bool ok = frit_code_agrees(code, %s, out.message);",
              frit_code_name(f, c->code));

    /* Sizes follow their array, and must be right before it is read. */
    for (size_t slot = f->graph->outputs.count; c->code == FRIT_RUN_OK && slot--;)
        compare_output(c, slot);
    for (size_t k = 0; k < f->graph->params.count; k++)
        if (f->arrays[k] && f->written[k])
            compare_input(c, k);
    return true;
}

typedef struct {
    frit_host host;
    const frit_ctx *ctx;
} watchful_host;

static int interrupted(frit_launch *launch)
{
    return frit_is_interrupted(((const watchful_host *)launch->host)->ctx);
}

static bool run_and_compare(checker *c, const frit_compile_request *request)
{
    frit_ctx *ctx = c->f->ctx;
    frit_unhosted kernel = frit_unhosted_messages(c->f->graph);
    frit_library library = {0};
    if (!frit_compile(ctx, request, &library))
        return false;
    kernel.unmet = library.unmet;
    kernel.main = library.main;

    watchful_host host = {{.interrupted = interrupted}, ctx};
    char message[FRIT_MESSAGE_BYTES];
    frit_launch launch;
    frit_begin_launch(&launch, &host.host, c->params, c->outputs, request->settings->num_threads);
    c->code = frit_run_unhosted(&kernel, &launch, message);

    bool ok = false;
    if (c->code == FRIT_RUN_OK || c->code >= FRIT_RUN_FAILED)
        ok = frit_protect(ctx, write_comparisons, c);
    else
        frit_fail(ctx, c->code == FRIT_RUN_NO_MEMORY ? FRIT_ERR_MEMORY : FRIT_ERR_INTERRUPTED,
                  "the sample did not run: %s", message);
    frit_end_launch(&launch);
    frit_unload(&library);
    return ok;
}

bool frit_export_self_check(const frit_interface *f, const frit_compile_request *kernel,
                            frit_self_check *check)
{
    const frit_graph *g = f->graph;
    checker c = {f, .main = {f->ctx}, .sample = {f->ctx}};
    c.params = FRIT_COPY(f->ctx, frit_slot, f->sample, g->params.count);
    c.outputs = FRIT_NEW(f->ctx, frit_slot, g->outputs.count);
    frit_writer *w = &c.main;

    frit_line(&c.sample,
              "/* The sample's memory, and what %s gave for it under frit, in base64. */", f->name);
    frit_line(
        w, "/* main.c: runs %s on the sample that it was exported with, and checks the results. */",
        f->name);
    frit_line(w, "#include \"%s.h\"\n#include \"%s_sample.h\"\n", f->name, f->name);
    frit_line(w, "#include \"frit/self_check.h\"\n\nint main(void)");
    frit_open(w, "%s", "");
    find_blocks(&c);
    write_memory(&c);
    write_inputs(&c);
    frit_line(w, "%s_outputs out;", f->name);
    frit_line(w, "int code = %s_run(&in, &out);\n", f->name);
    if (!run_and_compare(&c, kernel))
        return false;

    frit_write(w, "\n");
    frit_line(w, "%s_free(&out);", f->name);
    for (size_t k = 0; k < c.blocks.count; k++)
        frit_line(w, "free(memory_%zu);", k);
    frit_line(w, "printf(\"%s: self-check %%s\\n\", ok ? \"passed\" : \"FAILED\");", f->name);
    frit_line(w, "return !ok;");
    frit_close(w);
    *check = (frit_self_check){c.main.text, c.sample.text};
    return true;
}

#include "base/string_map.h"
#include "codegen/c_text.h"
#include "export/parts.h"
#include "ir/fold.h"
#include "ir/literal.h"
#include "passes/pipeline.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Capture describes an argument before it takes any view, so the oldest array is the whole. */
static frit_node **find_arrays(const frit_graph *g)
{
    frit_node **oldest = FRIT_NEW(g->ctx, frit_node *, g->params.count);
    for (size_t k = 0; k < g->params.count; k++) {
        frit_nodes arrays = frit_arrays_on(g, g->params.items[k].node);
        FRIT_FOR_EACH (array, arrays)
            if (!oldest[k] || (*array)->id < oldest[k]->id)
                oldest[k] = *array;
    }
    return oldest;
}

static const char *claim(frit_ctx *ctx, frit_string_map *taken, const char *text)
{
    const char *stem = frit_c_identifier(ctx, text);
    for (int attempt = 1;; attempt++) {
        char *name =
            attempt == 1 ? frit_format(ctx, "%s", stem) : frit_format(ctx, "%s_%d", stem, attempt);
        void **holder = frit_string_map_at(ctx, taken, name);
        if (!*holder)
            return *holder = name;
    }
}

frit_interface frit_interface_of(frit_graph *g, const char *name, const frit_slot *sample)
{
    frit_ctx *ctx = g->ctx;
    frit_interface f = {ctx, name, g, sample, find_arrays(g), frit_written_params(g)};

    frit_string_map inputs = {0};
    claim(ctx, &inputs, "max_threads");
    FRIT_FOR_EACH (param, g->params)
        param->name = claim(ctx, &inputs, param->name);

    frit_string_map outputs = {0};
    claim(ctx, &outputs, "message");
    f.members = FRIT_NEW(ctx, const char *, g->outputs.count);
    for (size_t slot = 0; slot < g->outputs.count; slot++)
        f.members[slot] = claim(ctx, &outputs, frit_output_name(g, slot));
    return f;
}

const char *frit_member_type(const frit_interface *f, frit_dtype dtype)
{
    const frit_dtype_info *info = &frit_dtypes[dtype];
    switch (info->family) {
    case FRIT_B:
        return "bool";
    case FRIT_F:
        return dtype == FRIT_F32 ? "float" : "double";
    case FRIT_C:
        return frit_format(f->ctx, "%s_%s", f->name, info->name);
    default:
        return frit_format(f->ctx, "%sint%d_t", info->family == FRIT_U ? "u" : "", 8 * info->bytes);
    }
}

const char *frit_code_name(const frit_interface *f, int code)
{
    static const char *const names[] = {[FRIT_RUN_OK] = "OK",
                                        [FRIT_RUN_BAD_INPUT] = "BAD_INPUT",
                                        [FRIT_RUN_NO_MEMORY] = "NO_MEMORY",
                                        [FRIT_RUN_STOPPED] = "CBLAS_ERROR",
#define X(id, name) [FRIT_RUN_FAILED + FRIT_FAILURE_##id] = #id "_ERROR",
                                        FRIT_FAILURE_KINDS(X)
#undef X
    };
    return frit_format(f->ctx, "%s_%s", f->name, names[code]);
}

static void write_real(frit_writer *w, double value, bool single)
{
    if (isfinite(value))
        frit_write_digits(w, value, single);
    else
        frit_write(w, "%s%s", signbit(value) ? "-" : "", isnan(value) ? "NAN" : "INFINITY");
    frit_write(w, "%s", single && isfinite(value) ? "f" : "");
}

const char *frit_initialiser(frit_ctx *ctx, frit_dtype dtype, frit_slot value)
{
    frit_writer w = {ctx};
    bool single = frit_real_dtype(dtype) == FRIT_F32;
    if (dtype == FRIT_U64)
        return frit_format(ctx, "%" PRIu64 "u", value.u64);
    if (frit_dtype_in(dtype, FRIT_BI)) {
        int64_t integer = frit_fold_cast(FRIT_I64, dtype, value).i64;
        return integer == INT64_MIN ? "INT64_MIN" : frit_format(ctx, "%" PRId64, integer);
    }
    write_real(&w, single ? value.f32 : value.f64, single);
    if (frit_dtype_in(dtype, FRIT_F))
        return w.text;
    frit_write(&w, ", ");
    write_real(&w, single ? value.c64.im : value.c128.im, single);
    return frit_format(ctx, "{%s}", w.text);
}

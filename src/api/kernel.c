#include "api/objects.h"
#include "base/options.h"
#include "base/writer.h"
#include "codegen/compile.h"
#include "codegen/op_names.h"
#include "codegen/standalone.h"
#include "ir/fold.h"
#include "ir/label.h"
#include "ir/names.h"
#include "ir/parse.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct frit_kernel {
    frit_ctx ctx, answer;
    frit_engine *engine;
    frit_settings settings;
    frit_options options;
    frit_graph *graph;
    frit_source source;
    frit_library library;
    frit_unhosted unhosted;

    frit_slot *params, *outputs;
    frit_buffer *arrays; /* By param. */
    bool *is_set;
    const char **output_names;

    /* The latest is left open if it succeeded, because it owns the outputs. */
    frit_launch launches[2];
    bool latest, has_run;
};

typedef struct {
    frit_kernel *kernel;
    const frit_program *program;
    const char *options;
} request;

static bool read_options(frit_kernel *k, const char *text)
{
    frit_texts warnings = {0};
    k->options = frit_default_options(&k->ctx);
    if (!frit_apply_options(&k->ctx, k->settings.options, &k->options, &(frit_texts){0}) ||
        !frit_apply_options(&k->ctx, text ? text : "", &k->options, &warnings))
        return false;
    frit_check_op_names(&k->ctx, &k->options, &warnings);
    FRIT_FOR_EACH (warning, warnings)
        frit_engine_warn(k->engine, *warning);

    const char *scope_check = k->options.strict_scope_check;
    if (*scope_check && strcmp(scope_check, "abort") != 0)
        return frit_fail(&k->ctx, FRIT_ERR_INPUT,
                         "strict-scope-check must be abort: there is no Python to fall back on");
    return !k->options.profiling ||
           frit_fail(&k->ctx, FRIT_ERR_INPUT,
                     "profiling needs Python: from C, the timer 'run' has the time of all runs");
}

static void allocate_slots(frit_kernel *k)
{
    const frit_graph *g = k->graph;
    k->params = FRIT_NEW(&k->ctx, frit_slot, g->params.count);
    k->arrays = FRIT_NEW(&k->ctx, frit_buffer, g->params.count);
    k->is_set = FRIT_NEW(&k->ctx, bool, g->params.count);
    k->outputs = FRIT_NEW(&k->ctx, frit_slot, g->outputs.count);
    k->output_names = FRIT_NEW(&k->ctx, const char *, g->outputs.count);
    for (size_t slot = 0; slot < g->outputs.count; slot++) {
        const char *name = frit_output_name(g, slot);
        k->output_names[slot] = name ? name : frit_format(&k->ctx, "#%zu", slot);
    }
}

static bool compile(void *data)
{
    const request *r = data;
    frit_kernel *k = r->kernel;
    k->graph = frit_reread_graph(&k->ctx, r->program->graph);
    if (!k->graph || !read_options(k, r->options) ||
        !frit_translate(k->graph, FRIT_NO_HOST, &k->options, k->settings.label_mode, &k->source))
        return false;

    frit_compile_request job = {k->source.text, &k->settings, k->options.compile_options};
    if (!frit_compile(&k->ctx, &job, &k->library))
        return false;
    if (k->library.warning)
        frit_engine_warn(k->engine, k->library.warning);
    k->unhosted = frit_unhosted_messages(k->graph);
    k->unhosted.unmet = k->library.unmet;
    k->unhosted.main = k->library.main;
    allocate_slots(k);
    return true;
}

frit_kernel *frit_kernel_new(frit_program *program, const char *options)
{
    frit_engine *engine = program->engine;
    frit_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        frit_refuse(engine, "out of memory");
        return NULL;
    }
    kernel->engine = engine;
    kernel->settings = engine->settings;

    double start = frit_monotonic_seconds();
    bool ok = frit_attempt(engine, &kernel->ctx, compile, &(request){kernel, program, options});
    frit_timers_charge(engine->timers, "compile", start);
    if (ok)
        return kernel;
    frit_kernel_free(kernel);
    return NULL;
}

static void drop_outputs(frit_kernel *k)
{
    if (k->has_run)
        frit_end_launch(&k->launches[k->latest]);
    k->has_run = false;
}

void frit_kernel_free(frit_kernel *kernel)
{
    if (!kernel)
        return;
    drop_outputs(kernel);
    frit_unload(&kernel->library);
    frit_ctx_release(&kernel->ctx);
    frit_ctx_release(&kernel->answer);
    free(kernel);
}

const char *frit_kernel_input_name(const frit_kernel *kernel, size_t position)
{
    const frit_graph *g = kernel->graph;
    return position < g->params.count ? g->params.items[position].name : NULL;
}

const char *frit_kernel_output_name(const frit_kernel *kernel, size_t position)
{
    return position < kernel->graph->outputs.count ? kernel->output_names[position] : NULL;
}

typedef struct {
    const frit_origin *origin;
    frit_label_mode mode;
} labelling;

static const char *list_members(frit_ctx *ctx, const void *data)
{
    const labelling *l = data;
    frit_writer w = {.ctx = ctx};
    frit_origins members = frit_members(ctx, l->origin);
    FRIT_FOR_EACH (member, members)
        frit_write(&w, "%s%s", w.length ? ", " : "", frit_label_and_line(ctx, *member, l->mode));
    return frit_written(&w);
}

const char *frit_kernel_label(frit_kernel *kernel, size_t position)
{
    if (position >= kernel->source.kernels.count)
        return NULL;
    labelling l = {kernel->source.kernels.items[position].statement->origin,
                   kernel->settings.label_mode};
    return frit_answer(kernel->engine, &kernel->answer, list_members, &l);
}

/* What a caller takes an input or output to be: an array of `dtype`, or a scalar in `families`. */
typedef struct {
    const char *dtype;
    int families;
} expectation;

static bool meets(frit_kernel *k, const char *name, frit_type type, expectation e)
{
    const char *dtype = frit_dtypes[type.dtype].name;
    if (type.kind == FRIT_KIND_LIST)
        return frit_refuse(k->engine, "'%s' is a list, which this API cannot pass", name);
    if (type.kind == FRIT_KIND_REF)
        return (e.dtype && strcmp(e.dtype, dtype) == 0) ||
               frit_refuse(k->engine, "'%s' is an array of %s", name, dtype);
    return frit_dtype_in(type.dtype, e.families) ||
           frit_refuse(k->engine, "'%s' is a scalar of %s", name, dtype);
}

static const frit_node *find_input(frit_kernel *k, const char *name, expectation e)
{
    const frit_node *param = frit_param_named(k->graph, name);
    if (!param)
        frit_refuse(k->engine, "there is no input '%s'", name);
    return param && meets(k, name, param->type, e) ? param : NULL;
}

static bool set(frit_kernel *k, const frit_node *param, frit_slot value)
{
    k->params[param->attrs[0]] = value;
    k->is_set[param->attrs[0]] = true;
    return true;
}

bool frit_kernel_set_array(frit_kernel *kernel, const char *name, const char *dtype,
                           const void *data)
{
    const frit_node *param = find_input(kernel, name, (expectation){.dtype = dtype});
    if (!param)
        return false;
    return set(kernel, param, (frit_slot){.ref = {&kernel->arrays[param->attrs[0]], (void *)data}});
}

bool frit_kernel_set_int(frit_kernel *kernel, const char *name, int64_t value)
{
    const frit_node *param = find_input(kernel, name, (expectation){.families = FRIT_BI});
    if (!param)
        return false;
    if (value < param->range.low || value > param->range.high)
        return frit_refuse(kernel->engine,
                           "'%s' must be from %" PRId64 " to %" PRId64 ", not %" PRId64, name,
                           param->range.low, param->range.high, value);
    return set(kernel, param,
               frit_fold_cast(param->type.dtype, FRIT_I64, (frit_slot){.i64 = value}));
}

bool frit_kernel_set_real(frit_kernel *kernel, const char *name, double value)
{
    const frit_node *param = find_input(kernel, name, (expectation){.families = FRIT_F});
    return param && set(kernel, param,
                        frit_fold_cast(param->type.dtype, FRIT_F64, (frit_slot){.f64 = value}));
}

bool frit_kernel_set_complex(frit_kernel *kernel, const char *name, double re, double im)
{
    const frit_node *param = find_input(kernel, name, (expectation){.families = FRIT_C});
    return param && set(kernel, param,
                        param->type.dtype == FRIT_C64 ? (frit_slot){.c64 = {(float)re, (float)im}}
                                                      : (frit_slot){.c128 = {re, im}});
}

bool frit_kernel_run(frit_kernel *kernel)
{
    const frit_graph *g = kernel->graph;
    for (size_t k = 0; k < g->params.count; k++) {
        if (!kernel->is_set[k])
            return frit_refuse(kernel->engine, "the input '%s' is not set",
                               g->params.items[k].name);
        kernel->arrays[k] = (frit_buffer){.count = 1};
    }
    memset(kernel->outputs, 0, g->outputs.count * sizeof(frit_slot));

    double start = frit_monotonic_seconds();
    char message[FRIT_MESSAGE_BYTES];
    frit_launch *launch = &kernel->launches[!kernel->latest];
    frit_begin_launch(launch, NULL, kernel->params, kernel->outputs, kernel->settings.num_threads);
    launch->chunks_per_thread = kernel->options.split_mode;
    bool ok = frit_run_unhosted(&kernel->unhosted, launch, message) == FRIT_RUN_OK;

    /* Only now, because an output of the last run may have been an input of this one. */
    drop_outputs(kernel);
    kernel->latest = !kernel->latest;
    kernel->has_run = true;
    if (!ok)
        drop_outputs(kernel);
    frit_timers_charge(kernel->engine->timers, "run", start);
    return ok || frit_refuse(kernel->engine, "%s", message);
}

static const frit_slot *find_output(frit_kernel *k, const char *name, expectation e,
                                    frit_dtype *dtype)
{
    size_t slot = 0;
    while (slot < k->graph->outputs.count && strcmp(k->output_names[slot], name) != 0)
        slot++;
    bool found =
        (slot < k->graph->outputs.count ||
         frit_refuse(k->engine, "there is no output '%s'", name)) &&
        meets(k, name, k->graph->outputs.items[slot], e) &&
        (k->has_run || frit_refuse(k->engine, "'%s' comes from a run that succeeds", name));
    if (!found)
        return NULL;
    *dtype = k->graph->outputs.items[slot].dtype;
    return &k->outputs[slot];
}

void *frit_kernel_get_array(frit_kernel *kernel, const char *name, const char *dtype)
{
    frit_dtype actual;
    const frit_slot *slot = find_output(kernel, name, (expectation){.dtype = dtype}, &actual);
    if (slot && !slot->ref.data)
        frit_refuse(kernel->engine, "'%s' holds nothing after this run", name);
    return slot ? slot->ref.data : NULL;
}

bool frit_kernel_get_int(frit_kernel *kernel, const char *name, int64_t *value)
{
    frit_dtype dtype;
    const frit_slot *slot = find_output(kernel, name, (expectation){.families = FRIT_BI}, &dtype);
    if (slot)
        *value = frit_fold_cast(FRIT_I64, dtype, *slot).i64;
    return slot;
}

bool frit_kernel_get_real(frit_kernel *kernel, const char *name, double *value)
{
    frit_dtype dtype;
    const frit_slot *slot = find_output(kernel, name, (expectation){.families = FRIT_F}, &dtype);
    if (slot)
        *value = dtype == FRIT_F32 ? slot->f32 : slot->f64;
    return slot;
}

bool frit_kernel_get_complex(frit_kernel *kernel, const char *name, double *re, double *im)
{
    frit_dtype dtype;
    const frit_slot *slot = find_output(kernel, name, (expectation){.families = FRIT_C}, &dtype);
    if (slot) {
        *re = dtype == FRIT_C64 ? slot->c64.re : slot->c128.re;
        *im = dtype == FRIT_C64 ? slot->c64.im : slot->c128.im;
    }
    return slot;
}

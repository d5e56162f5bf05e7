#include "api/objects.h"
#include "autodiff/outputs.h"
#include "base/files.h"
#include "base/stack.h"
#include "base/writer.h"
#include "codegen/emit.h"
#include "codegen/standalone.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "passes/pipeline.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    frit_program *program;
    const char *name;
    frit_blob text;
    const frit_program *primal; /* For a gradient, with the names of its inputs. */
    int count;
    const char *const *inputs;
} request;

static frit_program *make(frit_engine *engine, bool (*fill)(void *data), request r)
{
    r.program = calloc(1, sizeof *r.program);
    if (!r.program) {
        frit_refuse(engine, "out of memory");
        return NULL;
    }
    r.program->engine = engine;
    if (frit_attempt(engine, &r.program->ctx, fill, &r))
        return r.program;
    frit_program_free(r.program);
    return NULL;
}

void frit_program_free(frit_program *program)
{
    if (!program)
        return;
    frit_ctx_release(&program->ctx);
    frit_ctx_release(&program->answer);
    free(program);
}

static bool parse(void *data)
{
    const request *r = data;
    double start = frit_monotonic_seconds();
    r->program->graph = frit_parse(&r->program->ctx, r->name, r->text.data, r->text.size);
    frit_timers_charge(r->program->engine->timers, "parse", start);
    return r->program->graph;
}

frit_program *frit_program_parse(frit_engine *engine, const char *source, const char *text,
                                 size_t length)
{
    return make(engine, parse, (request){.name = source, .text = {text, length}});
}

static bool load(void *data)
{
    request *r = data;
    frit_ctx *ctx = &r->program->ctx;
    struct stat status;
    if (!frit_read_file(ctx, r->name, &r->text, &status))
        return frit_fail(ctx, FRIT_ERR_SYSTEM, "cannot read %s: %s", r->name, strerror(errno));
    return parse(r);
}

frit_program *frit_program_load(frit_engine *engine, const char *path)
{
    return make(engine, load, (request){.name = path});
}

static bool start_empty(void *data)
{
    const request *r = data;
    frit_ctx *ctx = &r->program->ctx;
    frit_graph *g = frit_graph_new(ctx, frit_format(ctx, "%s", r->name));
    frit_builder b = frit_builder_at_end(g, frit_origin_new(g, g->name, NULL));
    frit_return(&b, 0);
    r->program->graph = g;
    r->program->builder = frit_builder_before(g, g->body->last);
    return true;
}

frit_program *frit_program_new(frit_engine *engine, const char *name)
{
    return make(engine, start_empty, (request){.name = name});
}

static bool add_gradients(void *data)
{
    const request *r = data;
    return frit_output_gradients(r->program->graph, r->name, r->count, r->inputs);
}

static bool differentiate(void *data)
{
    const request *r = data;
    frit_ctx *ctx = &r->program->ctx;
    r->program->graph = frit_reread_graph(ctx, r->primal->graph);
    return r->program->graph && frit_protect_on_large_stack(ctx, add_gradients, data);
}

frit_program *frit_program_differentiate(const frit_program *program, const char *output, int count,
                                         const char *const inputs[])
{
    return make(program->engine, differentiate,
                (request){.name = output, .primal = program, .count = count, .inputs = inputs});
}

typedef struct {
    frit_graph *graph;
    const char *last;
} partial_run;

static bool optimise(void *data)
{
    const partial_run *run = data;
    return frit_optimise(run->graph,
                         &(frit_pipeline){.standalone = true, .verify = true, .last = run->last});
}

static bool check_pass_name(frit_ctx *ctx, const char *name)
{
    frit_texts names = {0};
    for (size_t k = 0; frit_pass_name(k); k++) {
        if (strcmp(frit_pass_name(k), name) == 0)
            return true;
        FRIT_PUSH(ctx, names, frit_pass_name(k));
    }
    return frit_fail(ctx, FRIT_ERR_INPUT, "there is no pass '%s'; did you mean '%s'?", name,
                     frit_nearest(name, names));
}

static const char *text_after(frit_ctx *ctx, const void *data)
{
    const request *r = data;
    partial_run run = {frit_reread_graph(ctx, r->program->graph), r->name};
    if (!run.graph || (run.last && !(check_pass_name(ctx, run.last) &&
                                     frit_protect_on_large_stack(ctx, optimise, &run))))
        return NULL;
    return frit_print(run.graph, r->program->engine->settings.label_mode);
}

const char *frit_program_text(frit_program *program, const char *pass)
{
    return frit_answer(program->engine, &program->answer, text_after, &(request){program, pass});
}

static const char *list_passes(frit_ctx *ctx, const void *unused)
{
    frit_writer names = {ctx};
    (void)unused;
    for (size_t k = 0; frit_pass_name(k); k++)
        frit_line(&names, "%s", frit_pass_name(k));
    return frit_written(&names);
}

const char *frit_program_passes(frit_program *program)
{
    return frit_answer(program->engine, &program->answer, list_passes, NULL);
}

static const char *emit(frit_ctx *ctx, const void *data)
{
    const frit_program *program = data;
    frit_graph *g = frit_reread_graph(ctx, program->graph);
    frit_source source = {0};
    frit_label_mode mode = program->engine->settings.label_mode;
    return g && frit_translate(g, FRIT_NO_HOST, NULL, mode, &source) ? source.text : NULL;
}

const char *frit_program_c(frit_program *program)
{
    return frit_answer(program->engine, &program->answer, emit, program);
}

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
    frit_engine_time(r->program->engine, "parse", start);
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

/* Watches the passes go by. */
typedef struct {
    frit_graph *graph;
    const char *wanted;
    frit_label_mode mode;
    const char *text;
    frit_writer names;
} watcher;

static void watch(void *data, const char *pass, const frit_graph *g)
{
    watcher *w = data;
    frit_line(&w->names, "%s", pass);
    if (!w->text && w->wanted && strcmp(pass, w->wanted) == 0)
        w->text = frit_print(g, w->mode);
}

static bool optimise(void *data)
{
    watcher *w = data;
    frit_pipeline pipeline = {.standalone = true, .verify = true, .observe = watch, .data = w};
    return frit_optimise(w->graph, &pipeline);
}

static bool run_passes(frit_ctx *ctx, const frit_program *program, watcher *w)
{
    w->names.ctx = ctx;
    w->graph = frit_reread_graph(ctx, program->graph);
    return w->graph && frit_protect_on_large_stack(ctx, optimise, w);
}

static const char *text_after(frit_ctx *ctx, const void *data)
{
    const request *r = data;
    watcher w = {.wanted = r->name, .mode = r->program->engine->settings.label_mode};
    if (!r->name) {
        const frit_graph *g = frit_reread_graph(ctx, r->program->graph);
        return g ? frit_print(g, w.mode) : NULL;
    }
    if (run_passes(ctx, r->program, &w) && !w.text)
        frit_fail(ctx, FRIT_ERR_INPUT, "there is no pass '%s'; did you mean '%s'?", r->name,
                  frit_nearest(r->name, frit_split(ctx, frit_written(&w.names), '\n')));
    if (w.text)
        ctx->error = FRIT_OK; /* A later pass may be the very one that is being debugged. */
    return w.text;
}

const char *frit_program_text(frit_program *program, const char *pass)
{
    return frit_answer(program->engine, &program->answer, text_after, &(request){program, pass});
}

static const char *list_passes(frit_ctx *ctx, const void *program)
{
    watcher w = {0};
    return run_passes(ctx, program, &w) ? frit_written(&w.names) : NULL;
}

const char *frit_program_passes(frit_program *program)
{
    return frit_answer(program->engine, &program->answer, list_passes, program);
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

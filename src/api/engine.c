#include "api/objects.h"

#include <stdio.h>
#include <stdlib.h>

extern char **environ;

const char *frit_version(void)
{
    return FRIT_VERSION;
}

bool frit_refuse(frit_engine *engine, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(engine->error, sizeof engine->error, format, args);
    va_end(args);
    return false;
}

bool frit_attempt(frit_engine *engine, frit_ctx *ctx, bool (*work)(void *data), void *data)
{
    bool ok = frit_protect(ctx, work, data);
    if (ctx->error)
        frit_refuse(engine, "%s", ctx->message);
    ctx->error = FRIT_OK;
    return ok;
}

typedef struct {
    frit_ctx *ctx;
    const char *(*work)(frit_ctx *ctx, const void *data);
    const void *data;
    const char *text;
} question;

static bool ask(void *data)
{
    question *q = data;
    q->text = q->work(q->ctx, q->data);
    return q->text;
}

const char *frit_answer(frit_engine *engine, frit_ctx *ctx,
                        const char *(*work)(frit_ctx *ctx, const void *data), const void *data)
{
    /* The previous answer may be an argument of this question, so it goes last. */
    frit_ctx previous = *ctx;
    *ctx = (frit_ctx){0};
    question q = {ctx, work, data, NULL};
    frit_attempt(engine, ctx, ask, &q);
    frit_ctx_release(&previous);
    return q.text;
}

static bool set_defaults(void *data)
{
    frit_engine *engine = data;
    engine->settings = frit_default_settings(&engine->ctx);
    return true;
}

frit_engine *frit_engine_new(void)
{
    frit_engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return NULL;
    engine->timers = frit_timers_new();
    if (engine->timers && frit_attempt(engine, &engine->ctx, set_defaults, engine))
        return engine;
    frit_engine_free(engine);
    return NULL;
}

void frit_engine_free(frit_engine *engine)
{
    if (!engine)
        return;
    frit_timers_free(engine->timers);
    frit_ctx_release(&engine->ctx);
    frit_ctx_release(&engine->answer);
    free(engine);
}

const char *frit_engine_error(const frit_engine *engine)
{
    return engine->error;
}

typedef struct {
    frit_engine *engine;
    const char *name, *value;
    bool reset;
} request;

static bool keep_warning(void *data)
{
    const request *r = data;
    frit_ctx *ctx = &r->engine->ctx;
    const char *copy = frit_format(ctx, "%s", r->value);
    FRIT_PUSH(ctx, r->engine->warnings, copy);
    return true;
}

void frit_engine_warn(frit_engine *engine, const char *warning)
{
    frit_attempt(engine, &engine->ctx, keep_warning, &(request){engine, .value = warning});
}

const char *frit_engine_next_warning(frit_engine *engine)
{
    bool any = engine->warnings_taken < engine->warnings.count;
    return any ? engine->warnings.items[engine->warnings_taken++] : NULL;
}

/* The other settings steer capture and dispatch, which need Python. */
static frit_setting find_setting(frit_ctx *ctx, const char *name)
{
    frit_setting setting = frit_find_setting(ctx, name);
    switch (setting) {
    case FRIT_SETTING_cache_dir:
    case FRIT_SETTING_cache_size_mb:
    case FRIT_SETTING_cc:
    case FRIT_SETTING_cc_timeout:
    case FRIT_SETTING_num_threads:
    case FRIT_SETTING_options:
    case FRIT_SETTING_label_mode:
    case FRIT_SETTING_COUNT:
        return setting;
    default:
        frit_fail(ctx, FRIT_ERR_INPUT, "the setting '%s' has an effect only in Python", name);
        return FRIT_SETTING_COUNT;
    }
}

static bool set(void *data)
{
    const request *r = data;
    frit_engine *e = r->engine;
    frit_setting setting = find_setting(&e->ctx, r->name);
    return setting != FRIT_SETTING_COUNT &&
           frit_parse_setting(&e->ctx, &e->settings, setting, r->value, &e->warnings);
}

bool frit_engine_set(frit_engine *engine, const char *name, const char *value)
{
    return frit_attempt(engine, &engine->ctx, set, &(request){engine, name, value});
}

static const char *get(frit_ctx *ctx, const void *data)
{
    const request *r = data;
    frit_setting setting = find_setting(ctx, r->name);
    if (setting == FRIT_SETTING_COUNT)
        return NULL;
    return frit_field_text(ctx, &r->engine->settings, &frit_setting_table[setting].field);
}

const char *frit_engine_get(frit_engine *engine, const char *name)
{
    return frit_answer(engine, &engine->answer, get, &(request){engine, name});
}

static bool read_environment(void *data)
{
    frit_engine *e = data;
    return frit_read_environment(&e->ctx, &e->settings, environ, &e->warnings);
}

bool frit_engine_read_environment(frit_engine *engine)
{
    return frit_attempt(engine, &engine->ctx, read_environment, engine);
}

static frit_timer *find_timer(frit_engine *engine, const char *label)
{
    frit_timer *timer = frit_timers_get(engine->timers, label);
    if (!timer)
        frit_refuse(engine, "out of memory");
    return timer;
}

bool frit_engine_start_timer(frit_engine *engine, const char *label)
{
    frit_timer *timer = find_timer(engine, label);
    return timer &&
           (frit_timer_start(timer) || frit_refuse(engine, "timer '%s' is already running", label));
}

bool frit_engine_stop_timer(frit_engine *engine, const char *label)
{
    frit_timer *timer = find_timer(engine, label);
    return timer &&
           (frit_timer_stop(timer) || frit_refuse(engine, "timer '%s' is not running", label));
}

double frit_engine_seconds(frit_engine *engine, const char *label, bool reset)
{
    frit_timer *timer = find_timer(engine, label);
    return timer ? frit_timer_elapsed(timer, reset) : -1;
}

static const char *log_timers(frit_ctx *ctx, const void *data)
{
    const request *r = data;
    FRIT_VECTOR(frit_timer *) all = {0};
    for (frit_timer *timer = NULL; (timer = frit_timers_next(r->engine->timers, timer));)
        FRIT_PUSH(ctx, all, timer);
    return frit_timers_log(ctx, all.items, all.count, 1, r->reset);
}

const char *frit_engine_timer_log(frit_engine *engine, bool reset)
{
    return frit_answer(engine, &engine->answer, log_timers, &(request){engine, .reset = reset});
}

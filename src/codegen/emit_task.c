/* emit_task.c: an outermost `each` as a sub-kernel: a function that any thread can run a range of.
 *
 * One with results is cut into pieces that depend on its length alone, each leaving a partial
 * result, so that the total has the same bits on any number of threads.
 */
#include "codegen/emitter.h"
#include "passes/work.h"
#include "runtime/tasks.h"

#include <inttypes.h>
#include <string.h>

/* Chunks of an innermost loop start at multiples of this, clear of each other's cache lines. */
enum { VECTOR_GRAIN = 64, CYCLES_PER_PIECE = 2000 };

bool frit_is_task(frit_emitter *e, const frit_node *statement)
{
    return statement->op == FRIT_OP_EACH && !frit_enclosing_each(statement) &&
           frit_most_cycles(e->graph, statement) > FRIT_TINY_TASK;
}

/* A C expression for the loop's cycles in this launch, in sixteenths. */
static const char *cycles_text(frit_emitter *e, const frit_node *task, const frit_node *loop)
{
    frit_writer w = {e->ctx};
    frit_node *trips = loop->op == FRIT_OP_LOOP ? NULL : frit_trips(e->graph, loop);
    if (!trips || frit_varies(task, trips))
        trips = frit_int(&e->b, frit_estimated_trips(e->graph, loop));

    double sixteenths = 16 * frit_iteration_cycles(e->graph, loop);
    frit_write(&w, "(double)%s * (%.0f", frit_c_value(e, trips), sixteenths);
    FRIT_WITHIN (s, loop)
        if (frit_is_child_loop(loop, s))
            frit_write(&w, " + %s", cycles_text(e, task, s));
    frit_write(&w, ")");
    return frit_written(&w);
}

static void enter_kernel(frit_emitter *e, const frit_node *each)
{
    frit_function *kernel = &e->kernel;
    frit_writer block = {.ctx = e->ctx, .depth = 1};
    FRIT_FOR_EACH (value, kernel->captured)
        kernel->names.items[(*value)->id] = NULL;
    *kernel = (frit_function){.locals = block,
                              .body = block,
                              .names = kernel->names,
                              .caller = e->f,
                              .loop = each,
                              .fields = block,
                              .initialisers = {e->ctx},
                              .cleanup = block};
    e->f = kernel;
}

/* A piece of a very long loop is taken in stints, with a poll between them. */
static void emit_pieces(frit_emitter *e, frit_node *each)
{
    frit_writer *w = &e->f->body;
    const char *first = frit_c_value(e, each->args[0]), *last = frit_c_value(e, each->args[1]);

    frit_open(w, "for (frit_i64 piece = begin; piece < end; piece++)");
    frit_line(w, "frit_i64 start = %s + piece * shared->piece_size;", first);
    frit_line(w, "frit_i64 stop = frit_min_i64(start + shared->piece_size, %s);", last);
    frit_open(w, "for (frit_i64 from = start;; from += shared->stint)");
    frit_line(w, "frit_i64 to = frit_min_i64(from + shared->stint, stop);");
    frit_emit_each(e, each, "from", "to");
    for (size_t k = 0; k < each->results.count; k++) {
        frit_node *result = each->results.items[k];
        const char *value = frit_c_value(e, result);
        const char *partial = FRIT_TEXT(e, "shared->partial%zu[piece]", k);
        frit_line(w, "%s = from == start ? %s : %s;", partial, value,
                  frit_c_apply(e, (frit_op)each->attrs[k], result->type.dtype, partial, value));
    }
    frit_line(w, "if (to == stop) break;");
    frit_emit_burn(e, "FRIT_STINT");
    frit_close(w);
    frit_close(w);
}

static bool can_stop(const frit_function *kernel)
{
    return kernel->polls || kernel->cleanup.length;
}

/* The kernel's text, with `@` for its name, so that equal ones can be told. */
static const char *kernel_text(frit_emitter *e)
{
    const frit_function *kernel = &e->kernel;
    frit_writer w = {e->ctx};

    frit_write(&w, "struct @ {\n%s};\n\n", frit_written(&kernel->fields));
    frit_line(
        &w,
        "FRIT_SUB_KERNEL void @(const void *environment, int64_t begin, int64_t end, int thread)");
    frit_line(&w, "{\n    const struct @ *shared = environment;");
    frit_line(&w, kernel->polls ? "    int64_t fuel = FRIT_FUEL;" : "    (void)thread;");
    frit_write(&w, "%s\n%s", frit_written(&kernel->locals), frit_written(&kernel->body));
    if (kernel->cleanup.length)
        frit_line(
            &w,
            "    goto out;\nout_of_memory:\n    frit_stop(shared->progress, FRIT_STATUS_MEMORY);");
    if (can_stop(kernel))
        frit_write(&w, "out:;\n%s", frit_written(&kernel->cleanup));
    frit_line(&w, "}\n");
    return frit_written(&w);
}

static int define_kernel(frit_emitter *e, const frit_node *each)
{
    const char *text = kernel_text(e);
    size_t number = 0;
    while (number < e->kernel_texts.count && strcmp(e->kernel_texts.items[number], text) != 0)
        number++;
    const char *name = FRIT_TEXT(e, "kernel%zu", number);
    if (number < e->kernel_texts.count)
        return (int)number;

    FRIT_PUSH(e->ctx, e->kernel_texts, text);
    frit_origins members = frit_members(e->ctx, each->origin);
    FRIT_FOR_EACH (member, members)
        frit_emit_position(e, &e->definitions, *member);
    for (const char *at; (at = strchr(text, '@')); text = at + 1)
        frit_write(&e->definitions, "%.*s%s", (int)(at - text), text, name);
    frit_write(&e->definitions, "%s", text);
    return (int)number;
}

static void add_field(frit_emitter *e, const char *declaration, const char *value)
{
    frit_line(&e->kernel.fields, "%s;", declaration);
    frit_write(&e->kernel.initialisers, "%s, ", value);
}

/* Declares the partial results, and returns the number of pieces. */
static const char *declare_pieces(frit_emitter *e, frit_node *each, const char *task,
                                  const char *partials[])
{
    frit_writer *w = &e->f->body;
    const char *trips = frit_c_value(e, frit_trips(e->graph, each));
    int64_t grain = 1;
    if (frit_holds_flat_body(each))
        grain =
            VECTOR_GRAIN * (1 + (int64_t)(CYCLES_PER_PIECE / frit_iteration_cycles(e->graph, each) /
                                          VECTOR_GRAIN));

    frit_line(w, "frit_i64 %s_size = frit_piece_size(%s, %" PRId64 ");", task, trips, grain);
    frit_line(w, "frit_i64 %s_pieces = frit_piece_count(%s, %s_size);", task, trips, task);
    add_field(e, "frit_i64 piece_size", FRIT_TEXT(e, "%s_size", task));
    add_field(e, "frit_i64 stint",
              FRIT_TEXT(e, "frit_stint(%s, %" PRId64 ", %s / 16)", trips, grain,
                        cycles_text(e, each, each)));
    for (size_t k = 0; k < each->results.count; k++) {
        const char *type = frit_c_type(e, each->results.items[k]->type);
        partials[k] = frit_new_name(e, "partial");
        frit_line(w, "%s%s[FRIT_PIECES];", type, partials[k]);
        add_field(e, FRIT_TEXT(e, "%s*partial%zu", type, k), partials[k]);
    }
    return FRIT_TEXT(e, "%s_pieces", task);
}

frit_prepared_task frit_prepare_task(frit_emitter *e, frit_node *each)
{
    frit_function *caller = e->f;
    frit_writer *w = &caller->body;
    bool reduces = each->results.count;

    frit_emit_position(e, w, each->origin);
    frit_emit_wrote(e, each);
    enter_kernel(e, each);
    if (reduces)
        emit_pieces(e, each);
    else
        frit_emit_each(e, each, "begin", "end");
    frit_forget_names(e, 0);
    e->f = caller;

    const char *task = frit_new_name(e, "task");
    const char **partials = FRIT_NEW(e->ctx, const char *, each->results.count);
    const char *begin = reduces ? "0" : frit_c_value(e, each->args[0]);
    const char *end =
        reduces ? declare_pieces(e, each, task, partials) : frit_c_value(e, each->args[1]);
    const char *cycles = cycles_text(e, each, each);
    int grain = !reduces && frit_holds_flat_body(each) ? VECTOR_GRAIN : 1;

    if (can_stop(&e->kernel)) {
        frit_line(w, "frit_progress %s_progress = {launch, 0};", task);
        add_field(e, "frit_progress *progress", FRIT_TEXT(e, "&%s_progress", task));
    }
    int function = define_kernel(e, each);
    frit_line(w, "struct kernel%d %s = {%s};", function, task,
              frit_written(&e->kernel.initialisers));
    FRIT_PUSH(e->ctx, e->source.kernels, (frit_kernel_info){each, function});
    return (frit_prepared_task){
        .fields = FRIT_TEXT(e, "kernel%d, &%s, %s, %s, %d, %s / 16, %zu", function, task, begin,
                            end, grain, cycles, e->source.kernels.count - 1),
        .progress = can_stop(&e->kernel) ? FRIT_TEXT(e, "%s_progress", task) : NULL,
        .pieces = end,
        .partials = partials,
    };
}

void frit_finish_task(frit_emitter *e, frit_node *each, const frit_prepared_task *task)
{
    if (task->progress)
        frit_line(&e->f->body, "FRIT_TRY(%s.status);", task->progress);
    frit_emit_totals(e, each, task->partials, task->pieces);
}

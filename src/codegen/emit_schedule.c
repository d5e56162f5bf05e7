/* emit_schedule.c: C that starts sub-kernels, alone or in batches, as the options direct. */
#include "codegen/emitter.h"
#include "passes/batch.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* A guess at the bytes of machine code per byte of a sub-kernel's C. */
enum { TEXT_PER_CODE = 2 };

static bool is_named(frit_texts names, frit_op op)
{
    FRIT_FOR_EACH (name, names)
        if (!strcasecmp(*name, frit_ops[op].name))
            return true;
    return false;
}

static bool holds_named_op(frit_emitter *e, frit_node *kernel, const char *list)
{
    frit_texts names = frit_split(e->ctx, list, ',');
    frit_nodes values = names.count ? frit_varying_values(e->graph, kernel) : (frit_nodes){0};
    FRIT_FOR_EACH (value, values)
        if (is_named(names, (*value)->op))
            return true;
    FRIT_WITH_NESTED (s, kernel) {
        if (is_named(names, s->op))
            return true;
        for (int k = 0; (s->op == FRIT_OP_STRIP || s->op == FRIT_OP_EACH) && k < s->nattrs; k++)
            if (is_named(names, (frit_op)s->attrs[k]))
                return true;
    }
    return false;
}

static bool flushes(frit_emitter *e, frit_node *kernel, bool after)
{
    const frit_options *o = e->options;
    return ((after && o->debug_dcci_all) ||
            holds_named_op(e, kernel,
                           after ? o->dcci_after_kernel_end : o->dcci_before_kernel_start)) &&
           !holds_named_op(e, kernel, o->dcci_disable_on_kernel);
}

static void flush_array(frit_emitter *e, frit_node *array)
{
    frit_builder *b = &e->b;
    frit_node *low = frit_int(b, 0), *high = low, *zero = low, *least = frit_int(b, 1);
    for (int axis = 0; axis < array->type.rank; axis++) {
        frit_node *last =
            frit_product(b, frit_offset(b, frit_dim(array, axis), -1), frit_stride(b, array, axis));
        low = frit_add(b, low, frit_binary(b, FRIT_OP_MIN, last, zero));
        high = frit_add(b, high, frit_binary(b, FRIT_OP_MAX, last, zero));
        least = frit_binary(b, FRIT_OP_MIN, least, frit_dim(array, axis));
    }
    const char *start = frit_c_value(e, array), *filled = frit_c_value(e, least);
    const char *first = frit_c_value(e, low), *last = frit_c_value(e, high);
    frit_line(&e->f->body, "if (%s > 0) frit_evict(%s + %s, %s + %s);", filled, start, first, start,
              last);
}

void frit_emit_flush(frit_emitter *e, frit_node *kernel, bool after)
{
    if (!flushes(e, kernel, after))
        return;
    frit_accesses accesses = frit_accesses_of(e->graph, kernel);
    e->graph->visit_count++;
    FRIT_FOR_EACH (access, accesses)
        if (!frit_varies(kernel, access->array) && access->array->visit != e->graph->visit_count) {
            access->array->visit = e->graph->visit_count;
            flush_array(e, access->array);
        }
}

/* A product that is summed in a loop within the kernel's own. */
static bool is_matrix_kernel(frit_emitter *e, const frit_node *kernel)
{
    if (kernel->op == FRIT_OP_MATMUL)
        return true;
    frit_nodes values = frit_varying_values(e->graph, kernel);
    FRIT_FOR_EACH (value, values)
        if ((*value)->op == FRIT_OP_FMA)
            return true;
    FRIT_WITHIN (s, kernel)
        for (size_t k = 0; s->op == FRIT_OP_EACH && k < s->results.count; k++)
            if (s->attrs[k] == FRIT_OP_ADD && frit_yielded(s, k)->op == FRIT_OP_MUL)
                return true;
    return false;
}

static bool limits_threads(const frit_options *options)
{
    return options->debug_aic_num || options->debug_aiv_num;
}

void frit_emit_thread_limit(frit_emitter *e, const frit_node *kernel)
{
    if (limits_threads(e->options))
        frit_line(&e->f->body, "launch->task_threads = %d;",
                  is_matrix_kernel(e, kernel) ? e->options->debug_aic_num
                                              : e->options->debug_aiv_num);
}

/* What must happen between two sub-kernels keeps them out of one batch. So does scratch memory,
 * which may run out and leave the next one nothing to read. */
static bool runs_alone(frit_emitter *e, frit_node *each)
{
    FRIT_WITHIN (s, each)
        for (int axis = 0; s->op == FRIT_OP_ALLOC && axis < s->nargs; axis++)
            if (s->args[axis]->op != FRIT_OP_CONST)
                return true;
    return limits_threads(e->options) || flushes(e, each, false) || flushes(e, each, true);
}

/* Finds the batch that starts at `first`, and returns its last loop. */
static frit_node *gather_batch(frit_emitter *e, frit_node *first, frit_batch *batch)
{
    frit_extend_batch(&e->memory, e->options, batch, first);
    for (frit_node *s = first->next; !runs_alone(e, first); s = s->next) {
        if (s->op == FRIT_OP_RELEASE ||
            (s->op == FRIT_OP_ALLOC && !frit_uses_batch(e->graph, batch, s)))
            continue;
        if (!frit_is_task(e, s) || runs_alone(e, s) ||
            !frit_extend_batch(&e->memory, e->options, batch, s))
            break;
    }
    return batch->items[batch->count - 1].each;
}

static void emit_batch(frit_emitter *e, const frit_batch *batch, const frit_prepared_task tasks[])
{
    frit_writer *w = &e->f->body;
    const char *name = frit_new_name(e, "batch");
    frit_open(w, "const frit_batch_item %s[] =", name);
    for (int k = 0; k < batch->count; k++) {
        const frit_batched *item = &batch->items[k];
        frit_line(w, "{{%s}, %#x, %#x, %" PRId64 "},", tasks[k].fields, item->follows, item->trails,
                  item->reach);
    }
    frit_close_with(w, ";");
    frit_line(w, "FRIT_TRY(launch->services->batch(launch, %s, %d));", name, batch->count);
    frit_line(w, "FRIT_TRY(frit_burn(launch, &fuel, FRIT_FUEL / 16));");
}

frit_node *frit_emit_tasks(frit_emitter *e, frit_node *first)
{
    frit_prepared_task tasks[FRIT_LONGEST_BATCH];
    frit_batch batch = {0};
    frit_node *last = gather_batch(e, first, &batch);
    int count = 0;

    for (frit_node *s = first; s != last->next; s = s->next) {
        if (s->op == FRIT_OP_EACH)
            tasks[count++] = frit_prepare_task(e, s);
        else if (s->op == FRIT_OP_ALLOC)
            frit_emit_statement(e, s);
    }
    size_t next_kernel = e->source.kernels.count;
    frit_emit_flush(e, first, false);
    frit_emit_thread_limit(e, first);
    if (e->options->preload_code == FRIT_PRELOAD_PER_FUNC)
        frit_line(&e->f->body, "frit_preload(%zu, %zu);", next_kernel, next_kernel + 1);
    if (count == 1)
        frit_line(&e->f->body, "FRIT_TRY(frit_run(launch, %s));", tasks[0].fields);
    else
        emit_batch(e, &batch, tasks);
    frit_emit_flush(e, first, true);

    for (int k = 0; k < count; k++)
        frit_finish_task(e, batch.items[k].each, &tasks[k]);
    for (frit_node *s = first; s != last; s = s->next)
        if (s->op == FRIT_OP_RELEASE)
            frit_emit_statement(e, s);
    return last;
}

void frit_emit_option_macros(frit_emitter *e)
{
    const frit_options *o = e->options;
    if (o->func_align)
        frit_line(&e->definitions, "#define FRIT_FUNCTION_ALIGNMENT %d", o->func_align);
    if (o->profiling || o->feed_sync_all || limits_threads(o))
        frit_line(&e->definitions, "#define FRIT_TINY_TASK 0");
}

void frit_emit_launch_options(frit_emitter *e)
{
    if (e->options->feed_sync_all)
        frit_line(&e->f->body, "launch->all_take_part = 1;");
    if (e->options->preload_code == FRIT_PRELOAD_MAX)
        frit_line(&e->f->body, "frit_preload(0, SIZE_MAX);");
}

void frit_emit_preloader(frit_emitter *e)
{
    frit_writer *w = &e->definitions;
    if (e->options->preload_code == FRIT_PRELOAD_NONE)
        return;
    frit_line(w, "/* Fetches the code of sub-kernels [first, end). */");
    frit_open(w, "static inline void frit_preload(size_t first, size_t end)");
    frit_line(w, "(void)first, (void)end;");
    for (size_t k = 0; k < e->source.kernels.count; k++) {
        int function = e->source.kernels.items[k].function;
        if (function >= 0)
            frit_line(w, "if (first <= %zu && %zu < end) frit_prefetch_code(kernel%d, %zu);", k, k,
                      function, strlen(e->kernel_texts.items[function]) / TEXT_PER_CODE);
    }
    frit_close(w);
}

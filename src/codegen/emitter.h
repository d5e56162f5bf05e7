/* emitter.h: what the parts of the C emitter share. */
#ifndef FRIT_CODEGEN_EMITTER_H
#define FRIT_CODEGEN_EMITTER_H

#include "base/writer.h"
#include "codegen/emit.h"
#include "passes/lanes.h"
#include "passes/loops.h"
#include "passes/memory.h"

/* The C function being written: the main one, or a sub-kernel of it. */
typedef struct frit_function {
    frit_writer locals, body;
    FRIT_VECTOR(const char *) names; /* By id: the C expression for each value that has one. */
    frit_nodes trail;                /* The values named so far, for ending scopes. */
    int name_count;
    size_t stack_bytes;
    const frit_position *last_position;
    const frit_node *simd;               /* The vector loop being written. */
    bool hiding_strides, has_opaque_one; /* See `frit_opaque_one`. */

    /* A sub-kernel takes the values that do not vary in its loop from its caller. */
    struct frit_function *caller;
    const frit_node *loop;
    frit_nodes captured;
    bool polls;
    frit_writer fields, initialisers, cleanup;
} frit_function;

typedef struct {
    frit_graph *graph;
    frit_ctx *ctx;
    frit_builder b; /* For the strides and offsets that the IR leaves implicit. */
    frit_memory memory;
    const frit_options *options;
    frit_label_mode label_mode;
    bool may_bail;
    const char *product_mix; /* The name of a `frit_product_mix`. */
    frit_function *f;
    frit_function kernel; /* Reused by each sub-kernel. */
    frit_writer definitions;
    FRIT_VECTOR(const char *) kernel_texts;
    frit_source source;
} frit_emitter;

#define FRIT_TEXT(e, ...) frit_format((e)->ctx, __VA_ARGS__)

/* Expressions: emit_value.c. Asking for one writes whatever definitions it needs first, so ask in
 * separate statements, and before starting a line. */

const char *frit_c_type(frit_emitter *e, frit_type type);
const char *frit_c_element(frit_emitter *e, frit_dtype dtype);
const char *frit_c_slot(frit_type type);
const char *frit_new_name(frit_emitter *e, const char *prefix);
void frit_name(frit_emitter *e, const frit_node *value, const char *name);
const char *frit_name_of(const frit_function *f, const frit_node *value);
void frit_forget_names(frit_emitter *e, size_t count);

/* A scalar, the pointer to an array's first element, or a `frit_ref`. */
const char *frit_c_value(frit_emitter *e, frit_node *value);
/* The element that a load, store or address names. */
const char *frit_c_place(frit_emitter *e, const frit_node *access);
const char *frit_c_apply(frit_emitter *e, frit_op op, frit_dtype dtype, const char *x,
                         const char *y);

/* Defines the values that a loop uses but that do not vary in it. */
void frit_hoist(frit_emitter *e, const frit_node *loop);

/* The same for a branch, but only the long ones, which each of many arms might spell out anew. */
void frit_hoist_long_values(frit_emitter *e, const frit_node *branch);

/* Statements: emit_statement.c and emit_control.c. */

void frit_emit_region(frit_emitter *e, const frit_region *region);
void frit_emit_statement(frit_emitter *e, frit_node *s);
void frit_emit_construct(frit_emitter *e, frit_node *s);
void frit_emit_jump(frit_emitter *e, frit_node *jump);

/* Counts off that much work, and stops if a poll that this brings about says so. */
void frit_emit_burn(frit_emitter *e, const char *cycles);

/* Notes that the caller may now see a difference, if `s` writes the caller's memory. */
void frit_emit_wrote(frit_emitter *e, frit_node *s);

/* A comment with the user's line. */
void frit_emit_position(frit_emitter *e, frit_writer *w, const frit_origin *origin);

/* `each` loops: emit_each.c and emit_task.c. */

/* Writes the loop over the given bounds, and names its results. */
void frit_emit_each(frit_emitter *e, frit_node *each, const char *begin, const char *end);

/* Combines `count` partial results, `partials[k][0]` onwards, and names them as the loop's. */
void frit_emit_totals(frit_emitter *e, frit_node *each, const char *const partials[],
                      const char *count);

bool frit_is_task(frit_emitter *e, const frit_node *statement);

/* A sub-kernel that has been defined and given its environment, but has not run. */
typedef struct {
    const char *fields; /* Of its `frit_task`. */
    const char *progress, *pieces, **partials;
} frit_prepared_task;

frit_prepared_task frit_prepare_task(frit_emitter *e, frit_node *each);
void frit_finish_task(frit_emitter *e, frit_node *each, const frit_prepared_task *task);

/* Starting sub-kernels, and the options' effects: emit_schedule.c. */

/* Writes the task and any that may overlap it. Returns the last statement that it has dealt with.
 */
frit_node *frit_emit_tasks(frit_emitter *e, frit_node *first);

void frit_emit_flush(frit_emitter *e, frit_node *kernel, bool after);
void frit_emit_thread_limit(frit_emitter *e, const frit_node *kernel);
void frit_emit_option_macros(frit_emitter *e);
void frit_emit_launch_options(frit_emitter *e);
void frit_emit_preloader(frit_emitter *e);

#endif

/* emit_control.c: C for branches, blocks, sequential loops and jumps. */
#include "codegen/emitter.h"
#include "runtime/tasks.h"

#include <inttypes.h>

/* A loop with at most this many iterations leaves polling to those around it. */
enum { BRIEF_TRIPS = 64 };

static bool is_counted_here(const frit_emitter *e, const frit_node *value)
{
    return frit_is_counted(value->type) && !e->f->caller;
}

static void declare(frit_emitter *e, const frit_node *merge)
{
    const char *name = frit_new_name(e, "v");
    frit_line(is_counted_here(e, merge) ? &e->f->locals : &e->f->body, "%s%s = {0};",
              frit_c_type(e, merge->type), name);
    frit_name(e, merge, name);
}

/* Assigns all at once: a value may be, or point into, another of the variables. */
static void assign(frit_emitter *e, frit_nodes merges, frit_node *const values[])
{
    frit_writer *w = &e->f->body;
    const char **texts = FRIT_NEW(e->ctx, const char *, merges.count);

    for (size_t k = 0; k < merges.count; k++) {
        texts[k] = frit_c_value(e, values[k]);
        bool counted = is_counted_here(e, values[k]);
        if (!counted && (merges.count == 1 || merges.items[k]->op == FRIT_OP_RESULT))
            continue;
        const char *copy = frit_new_name(e, "next");
        frit_line(w, "%s%s = %s;", frit_c_type(e, values[k]->type), copy, texts[k]);
        if (counted)
            frit_line(w, "frit_retain(%s);", copy);
        texts[k] = copy;
    }
    for (size_t k = 0; k < merges.count; k++) {
        const char *name = frit_c_value(e, merges.items[k]);
        if (is_counted_here(e, values[k]))
            frit_line(w, "frit_drop(launch, %s);", name);
        frit_line(w, "%s = %s;", name, texts[k]);
    }
}

/* Whether running off the end of the jump's region gets to the same place. */
static bool falls_through(const frit_node *jump)
{
    const frit_node *owner = frit_parent(jump);
    while (owner != jump->target && !frit_is_loop(owner) && !owner->next)
        owner = frit_parent(owner);
    return owner == jump->target;
}

void frit_emit_jump(frit_emitter *e, frit_node *jump)
{
    frit_node *target = jump->target;
    assign(e, frit_is_loop(target) ? target->variables : target->results, jump->args);
    if (falls_through(jump))
        return;
    assert(!frit_is_loop(target));
    frit_line(&e->f->body, "goto %s;", frit_name_of(e->f, target));
}

void frit_emit_region(frit_emitter *e, const frit_region *region)
{
    size_t named = e->f->trail.count;
    for (frit_node *s = region->first; s; s = s->next) {
        if (frit_is_task(e, s))
            s = frit_emit_tasks(e, s);
        else
            frit_emit_statement(e, s);
    }
    frit_forget_names(e, named);
}

static bool is_empty(const frit_region *region)
{
    const frit_node *s = region->first;
    return s->op == FRIT_OP_JUMP && !s->nargs && falls_through(s);
}

static void emit_branching(frit_emitter *e, frit_node *s)
{
    frit_writer *w = &e->f->body;
    const char *condition = s->op == FRIT_OP_IF ? frit_c_value(e, s->args[0]) : NULL;
    bool labelled = false;
    if (!e->f->caller)
        frit_hoist_long_values(e, s);
    FRIT_FOR_EACH (jump, e->memory.jumps[s->id])
        labelled |= !falls_through(*jump);
    if (labelled)
        frit_name(e, s, frit_new_name(e, "done"));
    FRIT_FOR_EACH (result, s->results)
        declare(e, *result);

    frit_open(w, "%s", condition ? FRIT_TEXT(e, "if (%s)", condition) : "");
    frit_emit_region(e, s->body);
    if (condition && !is_empty(s->orelse)) {
        w->depth--;
        frit_open(w, "} else");
        frit_emit_region(e, s->orelse);
    }
    frit_close(w);
    if (labelled)
        frit_line(w, "%s:;", frit_name_of(e->f, s));
}

void frit_emit_burn(frit_emitter *e, const char *cycles)
{
    if (e->f->caller) {
        e->f->polls = true;
        frit_line(&e->f->body, "if (frit_stopped(shared->progress, thread, &fuel, %s)) goto out;",
                  cycles);
    } else {
        frit_line(&e->f->body, "FRIT_TRY(frit_burn(launch, &fuel, %s));", cycles);
    }
}

static bool needs_polling(frit_emitter *e, const frit_node *loop)
{
    if (loop->op == FRIT_OP_LOOP)
        return true;
    if (e->f->caller)
        return frit_trips(e->graph, loop)->range.high > FRIT_LAP;
    return frit_trips(e->graph, loop)->range.high > BRIEF_TRIPS || frit_holds_loop(loop) ||
           frit_holds(loop, FRIT_OP_CALL) || frit_holds(loop, FRIT_OP_MATMUL);
}

static bool is_tight(const frit_node *loop)
{
    return loop->op == FRIT_OP_FOR && !frit_holds_loop(loop) && !frit_holds(loop, FRIT_OP_CALL) &&
           !frit_holds(loop, FRIT_OP_MATMUL);
}

/* A tight loop runs in laps, so that no call spoils its registers. */
static void emit_loop_body(frit_emitter *e, frit_node *loop, const char *begin, const char *end)
{
    frit_writer *w = &e->f->body;
    bool polls = needs_polling(e, loop), laps = polls && is_tight(loop);
    int64_t cost = frit_body_cost(e->graph, loop);
    const char *i = begin ? frit_new_name(e, "i") : NULL;

    if (laps) {
        frit_open(w, "for (frit_i64 %s = %s; %s < %s;)", i, begin, i, end);
        frit_line(w, "frit_i64 %s_end = frit_lap_end(%s, %s);", i, i, end);
        frit_emit_burn(e, FRIT_TEXT(e, "(%s_end - %s) * %" PRId64, i, i, cost));
        frit_open(w, "for (; %s < %s_end; %s++)", i, i, i);
    } else if (begin) {
        frit_open(w, "for (frit_i64 %s = %s; %s < %s; %s++)", i, begin, i, end, i);
    } else {
        frit_open(w, "for (;;)");
    }
    if (polls && !laps)
        frit_emit_burn(e, FRIT_TEXT(e, "%" PRId64, cost));
    if (begin)
        frit_name(e, loop->index, i);
    frit_emit_region(e, loop->body);
    frit_close(w);
    if (laps)
        frit_close(w);
}

static void emit_sequential(frit_emitter *e, frit_node *loop)
{
    bool counted = loop->op == FRIT_OP_FOR;
    const char *begin = counted ? frit_c_value(e, loop->args[0]) : NULL;
    const char *end = counted ? frit_c_value(e, loop->args[1]) : NULL;

    frit_hoist(e, loop);
    for (size_t k = 0; k < loop->variables.count; k++) {
        frit_node *variable = loop->variables.items[k], *first = frit_first_value(loop, k);
        declare(e, variable);
        assign(e, (frit_nodes){&variable, 1, 1}, &first);
        if (counted)
            frit_name(e, loop->results.items[k], frit_c_value(e, variable));
    }
    emit_loop_body(e, loop, begin, end);
}

void frit_emit_construct(frit_emitter *e, frit_node *s)
{
    if (s->op == FRIT_OP_IF || s->op == FRIT_OP_BLOCK) {
        emit_branching(e, s);
    } else if (s->op != FRIT_OP_EACH) {
        emit_sequential(e, s);
    } else {
        const char *begin = frit_c_value(e, s->args[0]), *end = frit_c_value(e, s->args[1]);
        frit_emit_wrote(e, s);
        frit_emit_each(e, s, begin, end);
    }
}

#include "codegen/outline.h"

#include "ir/unseen.h"
#include "passes/loops.h"
#include "passes/memory.h"

/* The tables hold a part's number plus one, so that zero means none. */
typedef struct {
    frit_graph *graph;
    frit_outline parts;
    size_t *part_of, *maker, *met_by; /* By node. */
    size_t *noted_by;                 /* By origin. */
    frit_nodes pending;
} survey;

static void note_line(survey *s, size_t part, const frit_origin *origin)
{
    const frit_position *position = frit_user_position(origin);
    if (!position || s->noted_by[origin->id] == part)
        return;
    s->noted_by[origin->id] = part;
    FRIT_PUSH(s->graph->ctx, s->parts.items[part - 1].lines, position);
}

/* Equal values are one node with the first line that made it, and index arithmetic is often
 * equal by chance. */
static bool tells_its_line(const frit_node *value)
{
    return (frit_is_scalar_op(value->op) || value->op == FRIT_OP_SELECT ||
            value->op == FRIT_OP_CAST) &&
           !frit_dtype_in(value->type.dtype, FRIT_BI);
}

static void note_source(survey *s, size_t part, const frit_node *value)
{
    frit_outline_part *p = &s->parts.items[part - 1];
    size_t maker = s->maker[value->id];
    if (maker && maker != part)
        FRIT_PUSH(s->graph->ctx, p->sources, maker - 1);
    else if (value->op == FRIT_OP_PARAM && value->type.kind == FRIT_KIND_REF)
        FRIT_PUSH(s->graph->ctx, p->inputs, s->graph->params.items[value->attrs[0]].name);
}

/* What does not vary in `kernel` is computed by the serial code before it. */
static void note_operands(survey *s, size_t part, const frit_node *kernel, frit_node *statement)
{
    for (const frit_node *node = statement; node;
         node = s->pending.count ? s->pending.items[--s->pending.count] : NULL) {
        if (tells_its_line(node))
            note_line(s, kernel && frit_varies(kernel, node) ? part : s->parts.count, node->origin);
        for (int k = 0; k < node->nargs; k++) {
            frit_node *arg = node->args[k];
            if (s->met_by[arg->id] == part)
                continue;
            s->met_by[arg->id] = part;
            if (frit_floats(arg))
                FRIT_PUSH(s->graph->ctx, s->pending, arg);
            else if (kernel)
                note_source(s, part, arg);
        }
    }
}

static void note_members(survey *s, size_t part, const frit_node *statement)
{
    frit_origins members = frit_members(s->graph->ctx, statement->origin);
    FRIT_FOR_EACH (member, members)
        note_line(s, part, *member);
}

static void survey_part(survey *s, size_t part, frit_node *kernel)
{
    note_members(s, part, kernel);
    FRIT_WITH_NESTED (inner, kernel) {
        s->part_of[inner->id] = part;
        if (inner->op == FRIT_OP_STORE || inner->op == FRIT_OP_STRIP)
            note_line(s, part, inner->origin);
        note_operands(s, part, kernel, inner);
    }
    frit_accesses accesses = frit_accesses_of(s->graph, kernel);
    FRIT_FOR_EACH (access, accesses)
        if (access->write)
            s->maker[frit_base(access->array)->id] = part;
    FRIT_FOR_EACH (result, kernel->results)
        s->maker[(*result)->id] = part;
}

static void pass_on(survey *s, const frit_node *from, const frit_node *to)
{
    if (from->type.kind == FRIT_KIND_REF && s->maker[frit_base(from)->id])
        s->maker[to->id] = s->maker[frit_base(from)->id];
}

static void survey_serial(survey *s, frit_node *statement)
{
    size_t serial = s->parts.count;
    if (statement->op == FRIT_OP_EACH && !frit_enclosing_each(statement))
        note_members(s, serial, statement);
    else if (frit_is_loop(statement) || statement->op == FRIT_OP_STORE ||
             statement->op == FRIT_OP_STRIP || statement->op == FRIT_OP_IF)
        note_line(s, serial, statement->origin);
    note_operands(s, serial, NULL, statement);

    for (size_t k = 0; k < statement->variables.count; k++)
        pass_on(s, frit_first_value(statement, k), statement->variables.items[k]);
    const frit_node *target = statement->target;
    for (size_t k = 0; target && k < target->results.count && k < (size_t)statement->nargs; k++)
        pass_on(s, statement->args[k], target->results.items[k]);
}

frit_outline frit_outline_of(frit_graph *g, const frit_source *source, frit_label_mode mode)
{
    frit_ctx *ctx = g->ctx;
    survey s = {g, .part_of = FRIT_NEW(ctx, size_t, g->node_count),
                .maker = FRIT_NEW(ctx, size_t, g->node_count),
                .met_by = FRIT_NEW(ctx, size_t, g->node_count),
                .noted_by = FRIT_NEW(ctx, size_t, g->origin_count + 1)};
    FRIT_FOR_EACH (kernel, source->kernels) {
        FRIT_PUSH(ctx, s.parts,
                  (frit_outline_part){kernel->function < 0 ? "product" : "loop",
                                      frit_brief_label(ctx, kernel->statement->origin, mode)});
        s.part_of[kernel->statement->id] = s.parts.count;
    }
    FRIT_FOR_EACH (callee, g->callees)
        FRIT_PUSH(ctx, s.parts, (frit_outline_part){"call", callee->name});
    FRIT_PUSH(ctx, s.parts, (frit_outline_part){"serial", g->name});

    FRIT_WALK (statement, g->body) {
        size_t part = s.part_of[statement->id];
        if (statement->op == FRIT_OP_CALL)
            survey_part(&s, source->kernels.count + (size_t)statement->attrs[0] + 1, statement);
        else if (!part)
            survey_serial(&s, statement);
        else if (!frit_enclosing_each(statement))
            survey_part(&s, part, statement);
    }
    return s.parts;
}

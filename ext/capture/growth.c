/* growth.c: find the loops in which a Python int may outgrow 64 bits after a visible write. */
#include "capture/loop.h"

static bool writes(const frit_graph *g, const frit_node *loop)
{
    FRIT_WITHIN (s, loop) {
        if (s->op == FRIT_OP_STORE && s->args[0]->op != FRIT_OP_ALLOC)
            return true;
        if (s->op == FRIT_OP_CALL && g->callees.items[s->attrs[0]].visible)
            return true;
    }
    return false;
}

/* A walk backwards along the flow of data. `product` is one that it has passed, if any. */
typedef struct {
    const frit_node *node;
    const frit_node *product;
} visit;

typedef struct {
    frit_ctx *ctx;
    const frit_node *loop;
    bool *seen; /* By node id, then by whether a product was passed. */
    FRIT_VECTOR(visit) queue;
} search;

static void follow(search *s, const frit_node *node, const frit_node *product)
{
    bool bounded = node->range.low > INT64_MIN / 2 && node->range.high < INT64_MAX / 2;
    bool *seen = &s->seen[2 * (size_t)node->id + (product != NULL)];
    if (*seen || bounded || !frit_same_type(node->type, FRIT_SCALAR(FRIT_I64)))
        return;
    *seen = true;
    FRIT_PUSH(s->ctx, s->queue, (visit){node, product});
}

static void follow_jumps(search *s, const frit_node *phi, const frit_node *product)
{
    const frit_node *construct = phi->target;
    size_t k = (size_t)phi->attrs[0];
    if (construct->op == FRIT_OP_EACH ||
        (construct != s->loop && !frit_encloses(s->loop, construct)))
        return;
    if (frit_is_loop(construct) && construct != s->loop)
        follow(s, frit_first_value(construct, k), product);
    FRIT_WITHIN (jump, construct)
        if (jump->op == FRIT_OP_JUMP && jump->target == construct)
            follow(s, jump->args[k], product);
}

static void follow_operands(search *s, visit v)
{
    const frit_node *node = v.node;
    switch (node->op) {
    case FRIT_OP_CARRIED:
    case FRIT_OP_RESULT:
        follow_jumps(s, node, v.product);
        break;
    case FRIT_OP_AFFINE:
        for (int k = 0; k < node->nargs; k++)
            follow(s, node->args[k], node->attrs[k] > 1 || node->attrs[k] < -1 ? node : v.product);
        break;
    case FRIT_OP_MUL:
    case FRIT_OP_POW:
    case FRIT_OP_SHL:
        follow(s, node->args[0], node);
        follow(s, node->args[1], node);
        break;
    case FRIT_OP_MOD: /* No larger than its divisor. */
        follow(s, node->args[1], v.product);
        break;
    case FRIT_OP_AND:
    case FRIT_OP_MIN:
        break;
    default:
        for (int k = 0; !frit_is_statement(node->op) && k < node->nargs; k++)
            follow(s, node->args[k], v.product);
    }
}

/* A product by which an iteration may grow the loop's variable with no bound; or null. */
static const frit_node *find_growth(const frit_graph *g, const frit_node *variable)
{
    search s = {g->ctx, variable->target, FRIT_NEW(g->ctx, bool, 2 * (size_t)g->node_count), {0}};
    follow_jumps(&s, variable, NULL);
    while (s.queue.count) {
        visit v = s.queue.items[--s.queue.count];
        if (v.node == variable && v.product)
            return v.product;
        if (v.node != variable)
            follow_operands(&s, v);
    }
    return NULL;
}

/* One on the loop's line that led to the node, or else the header's. */
static const frit_instruction *instruction_behind(const frit_loop_run *run, const frit_node *node)
{
    const frit_position *position = node->origin->position;
    while (position && position->function != run->frame->position.function)
        position = position->caller;
    for (int k = run->code->header; position && k < run->code->end; k++) {
        const frit_code_block *block = &run->frame->code->blocks[k];
        for (int j = 0; j < block->count; j++)
            if (block->instructions[j].line == position->line)
                return &block->instructions[j];
    }
    return run->header->instructions;
}

/* Once such a loop has written, an overflow can no longer be put right by a rerun in Python. */
void frit_refuse_growth(frit_loop_run *run, const frit_node *loop)
{
    frit_eval *ev = run->ev;
    if (ev->fullgraph || run->frame->internal)
        return;
    frit_leaves holes = {0};
    FRIT_FOR_EACH (v, run->variables) {
        size_t k = holes.count;
        frit_find_holes(ev->ctx, v->pattern, &holes);
        for (; k < holes.count; k++) {
            const frit_node *carried = loop->variables.items[k];
            const frit_node *product =
                holes.items[k].python_int ? find_growth(ev->graph, carried) : NULL;
            if (product && writes(ev->graph, loop)) {
                const char *name = carried->origin->name;
                run->frame->instruction = instruction_behind(run, product);
                frit_break(ev, FRIT_BREAK_BIG_INT, name ? name : "?");
                return;
            }
        }
    }
}

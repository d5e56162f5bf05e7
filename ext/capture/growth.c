/* growth.c: find the loops in which a Python int may outgrow 64 bits after a visible write. */
#include "capture/frame.h"

bool frit_loop_writes(const frit_graph *g, const frit_node *loop)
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

const frit_node *frit_find_growth(const frit_graph *g, const frit_node *variable)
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

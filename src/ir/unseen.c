#include "ir/unseen.h"

frit_unseen frit_unseen_new(const frit_graph *g)
{
    return (frit_unseen){.ctx = g->ctx, .seen = FRIT_NEW(g->ctx, bool, g->node_count + 1)};
}

static void enter(frit_unseen *walk, frit_node *node)
{
    if (!node || !frit_floats(node) || walk->seen[node->id])
        return;
    walk->seen[node->id] = true;
    FRIT_PUSH(walk->ctx, walk->path, (frit_unseen_frame){node, 0});
}

frit_nodes frit_unseen_values(frit_unseen *walk, frit_node *root)
{
    walk->found.count = 0;
    enter(walk, root);
    while (walk->path.count) {
        frit_unseen_frame *top = &walk->path.items[walk->path.count - 1];
        if (top->next_arg < top->node->nargs) {
            enter(walk, top->node->args[top->next_arg++]);
        } else {
            FRIT_PUSH(walk->ctx, walk->found, top->node);
            walk->path.count--;
        }
    }
    return walk->found;
}

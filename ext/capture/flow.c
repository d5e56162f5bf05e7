#include "capture/flow.h"

#include "capture/frame.h"
#include "capture/pattern.h"

/* Each may double the number of variants. */
enum { MAX_SPECIALISED_JOINS = 3 };

void frit_specialise_on(frit_eval *ev, frit_node *condition, bool holds)
{
    frit_builder anywhere = frit_builder_at_end(ev->graph, ev->b->origin);
    frit_require(&anywhere, holds ? condition : frit_unary(&anywhere, FRIT_OP_NOT, condition));
}

frit_checkpoint frit_checkpoint_here(const frit_eval *ev)
{
    const frit_machine *m = ev->machine;
    const frit_builder *b = ev->b;
    const frit_node *last = b->before ? b->before->prev : b->region->last;
    return (frit_checkpoint){*b, last, m->heap.now, m->pending.count, m->loop};
}

frit_node *frit_first_since(const frit_checkpoint *checkpoint)
{
    return checkpoint->last ? checkpoint->last->next : checkpoint->cursor.region->first;
}

void frit_roll_back(frit_eval *ev, const frit_checkpoint *checkpoint)
{
    frit_machine *m = ev->machine;
    for (frit_node *s; (s = frit_first_since(checkpoint)) != checkpoint->cursor.before;)
        frit_remove(s);
    *ev->b = checkpoint->cursor;
    frit_travel(&m->heap, checkpoint->moment);
    m->pending.count = checkpoint->pending;
    m->loop = checkpoint->loop;
    m->stop = FRIT_STOP_PATH;
}

frit_edge frit_pause(frit_eval *ev, const frit_value *value)
{
    frit_machine *m = ev->machine;
    frit_node *jump =
        m->spare_jump ? frit_suspend_again(ev->b, m->spare_jump) : frit_suspend(ev->b);
    m->spare_jump = NULL;
    return (frit_edge){.jump = jump, .moment = m->heap.now, .loop = m->loop, .value = value};
}

/* Merging */

/* Something whose value depends on the edge: a member or, with none, the edges' own value. */
typedef struct {
    frit_member *member;
    const frit_pattern *pattern;
} root;

typedef struct {
    frit_merger merger;
    const frit_edges *edges;
    FRIT_VECTOR(root) roots;
    size_t objects_added;
} meeting;

/* The outermost loop that the edge is in and the evaluator no longer is. */
static const frit_open_loop *loop_left(const frit_eval *ev, const frit_edge *edge)
{
    const frit_open_loop *left = NULL;
    for (const frit_open_loop *loop = edge->loop; loop != ev->machine->loop; loop = loop->parent)
        left = loop;
    return left;
}

static void stand_on(frit_eval *ev, const frit_edge *edge)
{
    *ev->b = frit_builder_before(ev->graph, edge->jump);
    frit_travel(&ev->machine->heap, edge->moment);
}

/* Null on an edge that never made the member's object. */
static const frit_value *value_on(const frit_edge *edge, const root *r)
{
    return !r->member ? edge->value : r->member->owner->born.value ? r->member->value : NULL;
}

/* An object that was made since the fork lives on if a merged value refers to it. */
static bool add_reached_objects(meeting *mt)
{
    frit_ctx *ctx = mt->merger.ev->ctx;
    size_t before = mt->objects_added;
    for (; mt->objects_added < mt->merger.reached.count; mt->objects_added++) {
        frit_object *object = mt->merger.reached.items[mt->objects_added];
        FRIT_PUSH(ctx, mt->roots, (root){&object->contents, NULL});
        FRIT_FOR_EACH (member, object->members)
            FRIT_PUSH(ctx, mt->roots, (root){*member, NULL});
    }
    return mt->objects_added > before;
}

static bool holds_list(const root *r)
{
    return r->member && r->member->owner->kind == FRIT_OBJECT_LIST;
}

static void find_patterns(meeting *mt)
{
    frit_merger *m = &mt->merger;
    /* A list that becomes records takes copies of its objects as they are on each edge, so the
     * edges before the one that changed it are read again. */
    for (bool again = true; again;) {
        again = false;
        FRIT_FOR_EACH (edge, *mt->edges) {
            stand_on(m->ev, edge);
            FRIT_FOR_EACH (r, mt->roots) {
                const frit_pattern *old = r->pattern;
                if (!r->member)
                    r->pattern = frit_widen(m, old, frit_exactly(m->ev, edge->value), false);
                else if (value_on(edge, r))
                    r->pattern = frit_widen_member(m, old, r->member);
                again |= holds_list(r) && r->pattern != old;
            }
        }
        again |= add_reached_objects(mt);
    }
}

static bool send_values(meeting *mt)
{
    frit_eval *ev = mt->merger.ev;
    FRIT_FOR_EACH (edge, *mt->edges) {
        frit_nodes nodes = {0};
        stand_on(ev, edge);
        FRIT_FOR_EACH (r, mt->roots)
            if (r->pattern && !frit_flatten(&mt->merger, r->pattern, value_on(edge, r), &nodes))
                return false;
        FRIT_FOR_EACH (node, nodes)
            frit_add_arg(ev->graph, edge->jump, *node);
    }
    return true;
}

static const frit_value *receive_value(meeting *mt, frit_node *construct, const root *r)
{
    frit_eval *ev = mt->merger.ev;
    frit_leaves holes = {0};
    frit_find_holes(ev->ctx, r->pattern, &holes);
    frit_node **nodes = FRIT_NEW(ev->ctx, frit_node *, holes.count);
    frit_builder named = *ev->b;
    if (holes.count)
        named.origin = frit_phi_origin(ev, r->member);
    for (size_t k = 0; k < holes.count; k++)
        nodes[k] = frit_add_result(&named, construct, holes.items[k].type, holes.items[k].range);
    return frit_fill(&mt->merger, r->pattern, &nodes);
}

static const frit_value *receive_values(meeting *mt, frit_node *construct)
{
    frit_heap *heap = &mt->merger.ev->machine->heap;
    const frit_value *result = NULL;
    FRIT_FOR_EACH (object, mt->merger.reached)
        frit_heap_write(heap, &(*object)->born, (*object)->self);
    FRIT_FOR_EACH (r, mt->roots) {
        if (!r->pattern)
            continue;
        const frit_value *value = receive_value(mt, construct, r);
        if (!value)
            return NULL;
        if (r->member)
            frit_heap_write(heap, r->member, value);
        else
            result = value;
    }
    return result;
}

/* Nothing fuses across a join of arrays. So if sizes and int arguments alone decide the branch,
 * the graph is specialised on it, and capture starts again. */
static bool specialise_instead(const meeting *mt, const frit_node *construct)
{
    frit_eval *ev = mt->merger.ev;
    frit_machine *m = ev->machine;
    int64_t holds;
    if (construct->op != FRIT_OP_IF || m->specialised_joins >= MAX_SPECIALISED_JOINS ||
        !frit_sample(ev->graph, construct->args[0], &holds))
        return false;

    frit_leaves holes = {0};
    FRIT_FOR_EACH (r, mt->roots)
        if (r->pattern)
            frit_find_holes(ev->ctx, r->pattern, &holes);
    FRIT_FOR_EACH (hole, holes) {
        if (hole->type.kind == FRIT_KIND_REF) {
            frit_specialise_on(ev, construct->args[0], holds);
            m->specialised_joins++;
            m->stop = FRIT_STOP_RESTART;
            return true;
        }
    }
    return false;
}

static const frit_value *join(frit_eval *ev, const frit_edges *edges)
{
    frit_heap *heap = &ev->machine->heap;
    const frit_open_loop *left = NULL;
    const frit_moment *base = edges->items[0].moment;
    frit_nodes jumps = {0};
    FRIT_FOR_EACH (edge, *edges) {
        base = frit_common_past(base, edge->moment);
        const frit_open_loop *loop = loop_left(ev, edge);
        if (loop) {
            left = left ? left : loop;
            base = frit_common_past(base, loop->entry);
        }
        FRIT_PUSH(ev->ctx, jumps, edge->jump);
    }
    frit_node *construct =
        frit_join(ev->b, (int)jumps.count, jumps.items, left ? left->construct : NULL);

    meeting mt = {.merger = frit_merger_new(ev, FRIT_MERGE_JOIN), .edges = edges};
    frit_member_list changed = {0};
    FRIT_FOR_EACH (edge, *edges)
        frit_changes(heap, base, edge->moment, mt.merger.fresh, &changed);
    FRIT_PUSH(ev->ctx, mt.roots, (root){0});
    for (size_t k = changed.count; k-- > 0;)
        FRIT_PUSH(ev->ctx, mt.roots, (root){changed.items[k], NULL});

    frit_builder after = *ev->b;
    find_patterns(&mt);
    bool sent = !specialise_instead(&mt, construct) && send_values(&mt);
    *ev->b = after;
    frit_travel(heap, base);
    return sent ? receive_values(&mt, construct) : NULL;
}

/* Once the other arm has left the launch, the path goes on after the `if` rather than inside it,
 * so that a run of checks does not nest. */
static void resume(frit_eval *ev, const frit_edge *edge)
{
    frit_builder *b = ev->b;
    frit_node *jump = edge->jump;
    const frit_region *arm = jump->region;
    frit_node *branch = arm->owner;
    bool alone =
        edge->starts_arm && branch->op == FRIT_OP_IF && !branch->next && arm->first == jump;
    const frit_region *other = !alone ? NULL : arm == branch->body ? branch->orelse : branch->body;
    if (!other || other->last->op != FRIT_OP_RETURN) {
        frit_resume(b, jump);
        ev->machine->spare_jump = jump;
        return;
    }
    jump->target = branch;
    frit_end(b, branch);
    b->facts = jump->facts;
}

const frit_value *frit_merge(frit_eval *ev, const frit_edges *edges)
{
    if (!edges->count)
        return NULL;
    const frit_edge *edge = edges->items;
    if (edges->count > 1 || loop_left(ev, edge))
        return join(ev, edges);
    resume(ev, edge);
    frit_travel(&ev->machine->heap, edge->moment);
    return edge->value;
}

/* Forking within one instruction */

const frit_value *frit_switch(frit_eval *ev, int count, frit_node *const conditions[],
                              const frit_value *(*work)(frit_eval *ev, int k, void *data),
                              void *data)
{
    const frit_moment *fork = ev->machine->heap.now;
    const frit_origin *origin = ev->b->origin;
    while (count > 1 && !conditions[count - 1])
        count--;

    frit_edges edges = {0};
    for (int k = 0; k < count; k++) {
        if (!conditions[k])
            continue;
        bool last = k + 1 == count || frit_is_int(conditions[k], 1);
        frit_node *branch = last ? NULL : frit_begin_if(ev->b, conditions[k]);
        const frit_value *value = work(ev, k, data);
        if (frit_unwinding(ev))
            return NULL;
        ev->b->origin = origin;
        if (value)
            FRIT_PUSH(ev->ctx, edges, frit_pause(ev, value));
        if (last)
            break;
        frit_begin_else(ev->b, branch);
        frit_travel(&ev->machine->heap, fork);
    }
    return frit_merge(ev, &edges);
}

typedef struct {
    const frit_value *value;
    const frit_value *(*work)(frit_eval *ev, void *data);
    void *data;
} split_work;

static const frit_value *work_on_alternative(frit_eval *ev, int k, void *data)
{
    const split_work *split = data;
    frit_machine *m = ev->machine;
    frit_choice choice = {split->value, split->value->items[k], m->choices};
    m->choices = &choice;
    const frit_value *result =
        frit_take_step(ev) ? frit_for_alternatives(ev, split->work, split->data) : NULL;
    m->choices = choice.next;
    return result;
}

const frit_value *frit_for_alternatives(frit_eval *ev,
                                        const frit_value *(*work)(frit_eval *ev, void *data),
                                        void *data)
{
    frit_checkpoint start = frit_checkpoint_here(ev);
    const frit_value *result = work(ev, data);
    if (ev->machine->stop != FRIT_STOP_SPLIT)
        return result;

    frit_roll_back(ev, &start);
    split_work split = {ev->machine->wanted, work, data};
    frit_node *tests[FRIT_MAX_ALTERNATIVES];
    for (int k = 0; k < split.value->count; k++)
        tests[k] = frit_alternative_test(ev->b, split.value, k);
    return frit_switch(ev, split.value->count, tests, work_on_alternative, &split);
}

bool frit_ensure(frit_eval *ev, frit_node *condition, PyObject *type, const char *message)
{
    if (frit_is_int(condition, 0))
        return frit_raise(ev, type, "%s", message);
    frit_failure_kind kind = type == PyExc_IndexError ? FRIT_FAILURE_INDEX : FRIT_FAILURE_VALUE;
    if (!frit_in_each(ev))
        frit_check(ev->b, condition, kind, message, 0, NULL);
    return true;
}

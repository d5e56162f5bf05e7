/* roll.c: one of Python's loops as one of the IR's.
 *
 * To roll a loop is to find a pattern for everything that it changes. The body is built on the
 * patterns found so far; if the back edge brings something that they do not cover, the attempt is
 * removed and made again on wider ones.
 */
#include "capture/iterator.h"
#include "capture/loop.h"

enum {
    MAX_PEELS = 2,
    MAX_ATTEMPTS = 64,
    SHORT_COMPREHENSION = 16,
    MAX_TRIPS_FOR_A_LENGTH = 64, /* A longer loop is not unrolled to know the length of its list. */
};

void frit_go_to_header(frit_loop_run *run)
{
    frit_frame *frame = run->frame;
    frit_restore_stack(frame, run->stack);
    frame->object->live = run->header->live;
    frit_set_context(run->ev, frame, run->outer,
                     run->is_for ? FRIT_STEP_FOR_HEADER : FRIT_STEP_WHILE_HEADER);
    frit_begin_instruction(run->ev, frame, run->header->instructions);
}

static void begin_body(frit_loop_run *run, frit_step step)
{
    frit_set_context(run->ev, run->frame, run->outer, step);
    run->frame->scope = run->frame->context;
}

const frit_value *frit_loop_iterator(const frit_loop_run *run)
{
    return frit_settle(run->ev, run->stack->items[run->stack->count - 1]);
}

/* Runs the blocks after the header. True if a path comes round again. */
static bool finish_iteration(frit_loop_run *run)
{
    frit_run_pending(run->ev, run->frame, run->code->header, run->code->end);
    return !frit_unwinding(run->ev) && frit_arrive(run->ev, run->frame, run->code->header);
}

bool frit_iterate_once(frit_loop_run *run, frit_step step, bool specialise)
{
    frit_restore_stack(run->frame, run->stack);
    begin_body(run, step);
    frit_run_block(run->ev, run->frame, run->code->header, specialise);
    return finish_iteration(run);
}

/* Variables */

static int slot_of(const frit_loop_run *run, const frit_member *member)
{
    const frit_object *own = run->frame->object;
    return member->owner == own ? (int)(member - own->locals) : -1;
}

static bool holds_only_numbers(const frit_pattern *pattern)
{
    bool only = !pattern->same;
    for (int k = 0; k < pattern->count; k++) {
        const frit_shape *shape = pattern->shapes[k];
        frit_value_kind kind = shape->like->kind;
        only = only && (kind == FRIT_VALUE_CONSTANT || kind == FRIT_VALUE_UNBOUND ||
                        (kind == FRIT_VALUE_SCALAR && !shape->leaves[0].node));
    }
    return only;
}

/* An inner loop is rolled again for each attempt at an outer one. Starting from what it carried
 * last time keeps the cost of a deep nest from doubling with each level. */
static void keep_hints(const frit_loop_run *run)
{
    frit_site *site = run->site;
    site->nest = run->ev->machine->nests;
    site->hints = FRIT_NEW(run->ev->ctx, const frit_pattern *, run->frame->code->slot_count);
    FRIT_FOR_EACH (v, run->variables)
        if (slot_of(run, v->member) >= 0 && holds_only_numbers(v->pattern))
            site->hints[slot_of(run, v->member)] = v->pattern;
}

static void take_hints(frit_loop_run *run)
{
    const frit_site *site = run->site;
    if (!site->hints || site->nest != run->ev->machine->nests)
        return;
    frit_merger m = frit_merger_new(run->ev, FRIT_MERGE_LOOP);
    for (int k = 0; k < run->frame->code->slot_count; k++) {
        frit_member *local = &run->frame->object->locals[k];
        if (site->hints[k] && !frit_has_other_type(&m, site->hints[k], local->value))
            FRIT_PUSH(run->ev->ctx, run->variables, (frit_carried){local, site->hints[k]});
    }
}

static bool flatten_variables(frit_loop_run *run, frit_merger *m, frit_nodes *nodes)
{
    FRIT_FOR_EACH (v, run->variables)
        if (!frit_flatten(m, v->pattern, v->member->value, nodes))
            return false;
    return true;
}

static bool fill_variables(frit_loop_run *run, frit_node **nodes)
{
    frit_merger m = frit_merger_new(run->ev, FRIT_MERGE_LOOP);
    m.aliased = run->aliased;
    FRIT_FOR_EACH (v, run->variables) {
        const frit_value *value = frit_fill(&m, v->pattern, &nodes);
        if (!value)
            return false;
        frit_heap_write(&run->ev->machine->heap, v->member, value);
    }
    return true;
}

static frit_node *begin_loop(frit_loop_run *run)
{
    frit_eval *ev = run->ev;
    frit_merger m = frit_merger_new(ev, FRIT_MERGE_LOOP);
    frit_nodes firsts = {0};
    FRIT_FOR_EACH (v, run->variables)
        v->pattern = frit_widen_member(&m, v->pattern, v->member);
    if (!flatten_variables(run, &m, &firsts))
        return NULL;

    frit_node *loop =
        run->counted ? frit_begin_for(ev->b, run->begin, run->end) : frit_begin_loop(ev->b);
    frit_leaves holes = {0};
    FRIT_FOR_EACH (v, run->variables) {
        size_t k = holes.count;
        frit_find_holes(ev->ctx, v->pattern, &holes);
        frit_builder named = *ev->b;
        named.origin = k < holes.count ? frit_phi_origin(ev, v->member) : named.origin;
        for (; k < holes.count; k++)
            frit_add_variable(&named, loop, firsts.items[k], holes.items[k].range);
    }
    return loop;
}

/* The back edge */

static bool body_reads(const frit_loop_run *run, const frit_member *member)
{
    int slot = slot_of(run, member);
    bool reads = slot < 0;
    for (int k = 0; k < 2; k++) {
        int next = run->header->next[k];
        if (next >= run->code->header && next < run->code->end)
            reads = reads || run->frame->code->blocks[next].live[slot];
    }
    return reads;
}

/* Peeling pays when only the first iteration sees one of a variable's types. */
static bool should_peel(frit_loop_run *run, frit_merger *m, const frit_member *member,
                        const frit_value *first)
{
    if (!run->first_attempt || run->peels >= MAX_PEELS || member->value == first ||
        frit_holds_items(member) || !body_reads(run, member))
        return false;
    return frit_has_other_type(m, frit_widen_member(m, NULL, member), first);
}

/* A short comprehension is better unrolled, so that its list has a known length. */
static bool is_short_comprehension(const frit_loop_run *run, const frit_object *list)
{
    bool building = run->frame->consumer;
    for (int k = 0; k < run->stack->count; k++)
        building = building || run->stack->items[k] == list->self;
    return building && run->trips >= 0 && run->trips <= SHORT_COMPREHENSION && run->counted &&
           run->end->op == FRIT_OP_CONST;
}

static frit_carried *variable_for(frit_loop_run *run, frit_member *member, const frit_value *first)
{
    FRIT_FOR_EACH (v, run->variables)
        if (v->member == member)
            return v;
    FRIT_PUSH(run->ev->ctx, run->variables, (frit_carried){member, frit_exactly(run->ev, first)});
    return &run->variables.items[run->variables.count - 1];
}

static frit_outcome widen_variables(frit_loop_run *run, frit_merger *m, const frit_moment *entry)
{
    frit_heap *heap = &run->ev->machine->heap;
    const frit_moment *back = heap->now;
    frit_member_list changed = {0};
    frit_changes(heap, entry, back, m->fresh, &changed);
    const frit_value **firsts = FRIT_NEW(heap->ctx, const frit_value *, changed.count);
    frit_travel(heap, entry);
    for (size_t k = 0; k < changed.count; k++)
        firsts[k] = changed.items[k]->value;
    frit_travel(heap, back);

    frit_outcome result = FRIT_LOOP_DONE;
    for (size_t k = changed.count; k-- > 0;) {
        frit_member *member = changed.items[k];
        if (should_peel(run, m, member, firsts[k]))
            return FRIT_LOOP_PEEL;
        frit_carried *v = variable_for(run, member, firsts[k]);
        const frit_pattern *wider = frit_widen_member(m, v->pattern, member);
        if (wider != v->pattern)
            result = FRIT_LOOP_RETRY;
        v->pattern = wider;

        bool grows = frit_holds_items(member) && wider->count && wider->shapes[0]->leaf_count;
        if (grows && run->trips >= 0 && run->trips <= MAX_TRIPS_FOR_A_LENGTH)
            member->owner->grown_by = run->site;
        if (grows && is_short_comprehension(run, member->owner))
            return FRIT_LOOP_UNROLL;
    }
    return result;
}

/* A jump that still has no target when the loop closes is one out of it. */
static bool only_leaves(const frit_region *region)
{
    if (!region->last || (region->last->op != FRIT_OP_JUMP && region->last->op != FRIT_OP_RETURN))
        return false;
    FRIT_WALK (s, region)
        if (s->op == FRIT_OP_JUMP && s->target && !frit_ancestor_in(region, s->target))
            return false;
    return true;
}

/* If so, the body's earlier stores to that object have yet to be refused. */
static bool repeats_after_freezing(const frit_open_loop *open)
{
    FRIT_FOR_EACH (region, open->freezes)
        if (!only_leaves(*region))
            return true;
    return false;
}

static frit_outcome close_loop(frit_loop_run *run, const frit_open_loop *open,
                               const frit_builder *entry)
{
    frit_merger m = frit_merger_new(run->ev, FRIT_MERGE_LOOP);
    m.scope = *entry;
    frit_outcome result = widen_variables(run, &m, open->entry);
    frit_nodes nodes = {0};
    if (result != FRIT_LOOP_DONE || !flatten_variables(run, &m, &nodes))
        return result;
    if ((m.aliased && !run->aliased) || repeats_after_freezing(open)) {
        run->aliased |= m.aliased;
        return FRIT_LOOP_RETRY;
    }
    frit_jump(run->ev->b, open->construct, (int)nodes.count, nodes.items);
    return FRIT_LOOP_DONE;
}

/* Rolling */

static const frit_value *current_item(frit_eval *ev, void *data)
{
    const frit_loop_run *run = data;
    frit_node *index = ev->machine->loop->construct->index;
    return frit_peek(ev, run->counted, frit_sub(ev->b, index, run->begin));
}

static bool run_rolled_body(frit_loop_run *run)
{
    frit_step step = run->is_for ? FRIT_STEP_FOR_BODY : FRIT_STEP_WHILE_BODY;
    if (!run->counted)
        return frit_iterate_once(run, step, false);
    frit_set_context(run->ev, run->frame, run->outer, FRIT_STEP_ITERATOR);
    frit_begin_instruction(run->ev, run->frame, run->header->instructions);
    const frit_value *item = frit_for_alternatives(run->ev, current_item, run);
    if (!item)
        return false;
    begin_body(run, step);
    run->frame->stack[run->frame->depth++] = item;
    frit_go_to(run->ev, run->frame, run->header->next[0]);
    return finish_iteration(run);
}

static void complete_for(frit_loop_run *run, const frit_open_loop *open)
{
    frit_eval *ev = run->ev;
    frit_end(ev->b, open->construct);
    frit_travel(&ev->machine->heap, open->entry);
    frit_go_to_header(run);
    if (!fill_variables(run, open->construct->results.items) ||
        !frit_finish_iteration(ev, run->counted))
        return;
    run->frame->depth--;
    frit_set_context(ev, run->frame, run->outer, FRIT_STEP_FOR_AFTER);
    frit_go_to(ev, run->frame, run->header->next[1]);
}

/* Whether the break came from not knowing something that changes with the iteration. */
static bool unrolling_may_help(const frit_loop_run *run, const frit_builder *entry)
{
    const frit_machine *m = run->ev->machine;
    if (m->stop != FRIT_STOP_BREAK || run->site->unroll || (run->is_for && run->trips < 0))
        return false;
    return m->break_kind == FRIT_BREAK_VARIES || (m->break_kind == FRIT_BREAK_NEEDS_CONSTANT &&
                                                  !(m->needed && frit_in_scope(entry, m->needed)));
}

/* Its test has folded away, on a flag that a launch would never read again. */
static bool is_endless(const frit_loop_run *run, const frit_node *loop, size_t edges_before)
{
    FRIT_WITHIN (s, loop)
        if (s->op == FRIT_OP_RETURN)
            return false;
    return !run->is_for && run->ev->machine->pending.count == edges_before;
}

static frit_outcome attempt(frit_loop_run *run)
{
    frit_eval *ev = run->ev;
    frit_machine *m = ev->machine;
    frit_go_to_header(run);
    frit_builder entry = *ev->b;
    size_t edges_before = m->pending.count;
    frit_node *loop = begin_loop(run);
    if (!loop)
        return unrolling_may_help(run, &entry) ? FRIT_LOOP_UNROLL : FRIT_LOOP_DONE;

    frit_open_loop *open = FRIT_NEW(ev->ctx, frit_open_loop, 1);
    *open = (frit_open_loop){loop,
                             m->heap.now,
                             m->loop,
                             m->loop ? m->loop->depth + 1 : 1,
                             run->site->unroll ? -1 : run->trips,
                             m->heap.marks};
    m->loop = open;
    bool repeats = fill_variables(run, loop->variables.items) && run_rolled_body(run);
    frit_outcome result = repeats ? close_loop(run, open, &entry) : FRIT_LOOP_DONE;
    m->loop = open->parent;
    if (frit_unwinding(ev))
        return unrolling_may_help(run, &entry) ? FRIT_LOOP_UNROLL : FRIT_LOOP_DONE;
    if (result != FRIT_LOOP_DONE)
        return result;

    keep_hints(run);
    if (!ev->fullgraph && is_endless(run, loop, edges_before)) {
        frit_go_to_header(run);
        frit_break(ev, FRIT_BREAK_UNSUPPORTED, "a loop that only a signal or a thread can end");
        return FRIT_LOOP_DONE;
    }
    frit_refuse_growth(run, loop);
    if (run->counted && !frit_unwinding(ev))
        complete_for(run, open);
    return FRIT_LOOP_DONE;
}

static bool may_roll(frit_loop_run *run)
{
    frit_eval *ev = run->ev;
    const frit_open_loop *outer = ev->machine->loop;
    if (outer && outer->depth >= FRIT_MAX_LOOP_DEPTH)
        return frit_break_limit(ev, "the depth of loops", FRIT_MAX_LOOP_DEPTH);
    bool fixed = run->counted && run->begin->op == FRIT_OP_CONST && run->end->op == FRIT_OP_CONST;
    if (!ev->settings->with_control_flow && !run->frame->internal && !fixed)
        return frit_break(ev, FRIT_BREAK_CONTROL_FLOW, "loop");
    return true;
}

frit_outcome frit_roll(frit_loop_run *run)
{
    frit_eval *ev = run->ev;
    frit_checkpoint start = frit_checkpoint_here(ev);
    run->counted = NULL;
    if (run->is_for &&
        !(frit_iterator_traits(ev, frit_loop_iterator(run)) & FRIT_ITERATOR_STEPWISE) &&
        !(run->counted = frit_count_off(ev, frit_loop_iterator(run), &run->begin, &run->end)))
        return FRIT_LOOP_DONE;
    if (!may_roll(run))
        return FRIT_LOOP_DONE;

    ev->machine->nests += !ev->machine->loop;
    run->variables.count = 0;
    run->aliased = false;
    take_hints(run);
    frit_checkpoint before = frit_checkpoint_here(ev);
    for (int attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
        run->first_attempt = attempts == 0;
        frit_outcome result = attempt(run);
        if (result != FRIT_LOOP_DONE)
            frit_roll_back(ev, result == FRIT_LOOP_RETRY ? &before : &start);
        if (result != FRIT_LOOP_RETRY)
            return result;
    }
    frit_go_to_header(run);
    frit_break(ev, FRIT_BREAK_VARIES, "the types in a loop do not settle");
    return FRIT_LOOP_DONE;
}

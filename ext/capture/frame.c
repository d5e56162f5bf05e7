#include "capture/frame.h"

#include "capture/call.h"

const frit_code *frit_code_of(frit_eval *ev, PyCodeObject *code)
{
    frit_machine *m = ev->machine;
    frit_code *decoded = frit_recall(m->decoded, code);
    if (decoded)
        return decoded;
    if (!(decoded = frit_decode(ev->ctx, code, m->kept)))
        return (void *)frit_keep(ev, NULL);
    decoded->file = frit_text(ev, code->co_filename);
    decoded->name = frit_text(ev, code->co_name);
    frit_remember(m->decoded, code, decoded);
    return decoded;
}

/* Origins */

void frit_begin_instruction(frit_eval *ev, frit_frame *frame, const frit_instruction *instruction)
{
    frame->instruction = instruction;
    if (!frame->origin || frame->position.line != instruction->line) {
        frame->position.line = instruction->line;
        frame->origin = frit_origin_derive(ev->graph, frame->context, FRIT_STEP_COPY);
        frame->origin->position = FRIT_COPY(ev->ctx, frit_position, &frame->position, 1);
    }
    ev->b->origin = frame->origin;
}

void frit_set_context(frit_eval *ev, frit_frame *frame, const frit_origin *parent, frit_step step)
{
    frame->context = frit_origin_derive(ev->graph, parent, step);
    frame->origin = NULL;
}

const frit_origin *frit_phi_origin(frit_eval *ev, const frit_member *member)
{
    frit_origin *origin = frit_origin_derive(ev->graph, ev->b->origin, FRIT_STEP_PHI);
    if (member && member->key && PyUnicode_Check(member->key))
        origin->name = frit_text(ev, member->key);
    return origin;
}

/* A site's children form a trie on the bits of their offsets. */
static frit_site *child_site(frit_eval *ev, frit_site *parent, const frit_instruction *instruction)
{
    frit_site **link = &parent->children;
    for (int bits = instruction->offset / 2; *link && (*link)->instruction != instruction;
         bits /= 2)
        link = &(*link)->siblings[bits % 2];
    if (!*link) {
        *link = FRIT_NEW(ev->ctx, frit_site, 1);
        (*link)->instruction = instruction;
    }
    return *link;
}

static frit_site *site_in(frit_eval *ev, frit_frame *frame)
{
    if (!frame)
        return &ev->machine->root;
    if (!frame->site)
        frame->site = site_in(ev, frame->caller);
    return child_site(ev, frame->site, frame->instruction);
}

frit_site *frit_current_site(frit_eval *ev)
{
    return site_in(ev, ev->machine->frame);
}

/* Edges */

const frit_value *frit_save_stack(frit_eval *ev, const frit_frame *frame)
{
    static const frit_value *const no_items[1];
    static const frit_value empty = {.kind = FRIT_VALUE_TUPLE, .items = no_items};
    return frame->depth ? frit_tuple_value(ev, frame->depth, frame->stack) : &empty;
}

void frit_restore_stack(frit_frame *frame, const frit_value *stack)
{
    frame->depth = stack->count;
    memcpy(frame->stack, stack->items, (size_t)stack->count * sizeof *stack->items);
}

void frit_go_to(frit_eval *ev, frit_frame *frame, int block)
{
    frit_edge edge = frit_pause(ev, frit_save_stack(ev, frame));
    edge.frame = frame;
    edge.block = block;
    edge.context = frame->context;
    FRIT_PUSH(ev->ctx, ev->machine->pending, edge);
}

static void take_edges(frit_eval *ev, const frit_frame *frame, int block, frit_edges *taken)
{
    frit_edges *pending = &ev->machine->pending;
    size_t left = 0;
    FRIT_FOR_EACH (edge, *pending) {
        if (edge->frame == frame && edge->block == block)
            FRIT_PUSH(ev->ctx, *taken, *edge);
        else
            pending->items[left++] = *edge;
    }
    pending->count = left;
}

bool frit_arrive(frit_eval *ev, frit_frame *frame, int block)
{
    frame->object->live = block < frame->code->block_count ? frame->code->blocks[block].live : NULL;
    frit_edges edges = {&(frit_edge){0}, .capacity = 1}; /* One is the rule. */
    take_edges(ev, frame, block, &edges);
    const frit_value *stack = frit_merge(ev, &edges);
    if (!stack)
        return false;
    frit_restore_stack(frame, stack);
    const frit_open_loop *left = edges.items->loop;
    if (left != ev->machine->loop) {
        bool counted = left->construct->op == FRIT_OP_FOR;
        frit_set_context(ev, frame, frame->scope,
                         counted ? FRIT_STEP_FOR_AFTER : FRIT_STEP_WHILE_AFTER);
    } else if (edges.count > 1) {
        frit_set_context(ev, frame, frame->scope, FRIT_STEP_IF_AFTER);
    } else if (frame->context != edges.items->context) {
        frame->context = edges.items->context;
        frame->origin = NULL;
    }
    return true;
}

static void enter_block(frit_eval *ev, frit_frame *frame, int block)
{
    const frit_code_loop *loop = frame->code->blocks[block].loop;
    if (loop && loop->header == block)
        frit_run_loop(ev, frame, loop);
    else
        frit_run_block(ev, frame, block, false);
}

void frit_run_pending(frit_eval *ev, frit_frame *frame, int after, int end)
{
    while (!frit_unwinding(ev)) {
        int next = end;
        FRIT_FOR_EACH (edge, ev->machine->pending)
            if (edge->frame == frame && edge->block > after && edge->block < next)
                next = edge->block;
        if (next == end)
            return;
        if (frit_arrive(ev, frame, next))
            enter_block(ev, frame, next);
    }
}

/* Frames */

static bool may_enter(frit_eval *ev, frit_frame *frame)
{
    frit_machine *m = ev->machine;
    if (m->call_depth >= FRIT_MAX_CALL_DEPTH)
        return frit_break_limit(ev, "the depth of calls", FRIT_MAX_CALL_DEPTH);
    const frit_frame *outer = frame->caller;
    while (outer && outer->python_code != frame->python_code)
        outer = outer->caller;
    frame->recursive = outer && !frame->internal;
    if (frame->recursive && ++m->recursive_calls > FRIT_MAX_RECURSIVE_CALLS)
        return frit_break_limit(ev, "the number of recursive calls", FRIT_MAX_RECURSIVE_CALLS);
    return true;
}

static void set_up_locals(frit_eval *ev, frit_frame *frame, const frit_value *const values[])
{
    const frit_code *code = frame->code;
    frit_object *object = frit_object_new(&ev->machine->heap, FRIT_OBJECT_FRAME, NULL, NULL, NULL);
    object->locals = FRIT_NEW(ev->ctx, frit_member, code->slot_count + 1);
    object->live = code->blocks[0].live;
    for (int k = 0; k < code->slot_count; k++)
        object->locals[k] =
            (frit_member){object, PyTuple_GET_ITEM(code->names, k), values[k], 0, 0};
    frame->object = object;
    frame->stack = FRIT_NEW(ev->ctx, const frit_value *, code->stack_size + 1);
}

/* Labels start again from the callee's name, unless it only serves another of frit's own. */
static frit_origin *inlined_origin(frit_eval *ev, const frit_frame *frame)
{
    const frit_origin *call = ev->b->origin;
    if (!frame->internal || !frame->caller->internal) {
        frit_step step = frame->internal ? FRIT_STEP_GEN_META_FUNC_GRAPH : FRIT_STEP_RESOLVE;
        frit_origin *callee = frit_origin_derive(ev->graph, call, step);
        callee->name = frame->position.function;
        call = callee;
    }
    return frit_origin_derive(ev->graph, call, FRIT_STEP_INLINE);
}

static void set_up_origins(frit_eval *ev, frit_frame *frame)
{
    frame->position = (frit_position){
        .file = frame->code->file,
        .function = frame->code->name,
        .line = frame->python_code->co_firstlineno,
        .internal = frame->internal,
        .caller = frame->caller ? ev->b->origin->position : NULL,
    };
    frit_origin *origin =
        frame->caller ? inlined_origin(ev, frame) : frit_origin_new(ev->graph, NULL, NULL);
    origin->name = frame->position.function;
    origin->position = FRIT_COPY(ev->ctx, frit_position, &frame->position, 1);
    frame->scope = frame->context = origin;
}

const frit_value *frit_run_frame(frit_eval *ev, const frit_value *function, PyCodeObject *code,
                                 const frit_value *const locals[], const frit_consumer *consumer)
{
    frit_machine *m = ev->machine;
    frit_frame *frame = FRIT_NEW(ev->ctx, frit_frame, 1);
    *frame = (frit_frame){
        .caller = m->frame,
        .function = frit_defining_function(function),
        .python_code = code,
        .code = frit_code_of(ev, code),
        .consumer = consumer,
        .leaves_graph = m->tail_call,
    };
    frame->internal = frame->function->kind == FRIT_VALUE_CONSTANT;
    m->tail_call = false;
    if (!frame->code || !may_enter(ev, frame))
        return NULL;
    set_up_locals(ev, frame, locals);
    set_up_origins(ev, frame);

    const frit_origin *origin = ev->b->origin;
    int end = frame->code->block_count;
    m->frame = frame;
    m->call_depth++;
    enter_block(ev, frame, 0);
    frit_run_pending(ev, frame, 0, end);
    bool returned = !frit_unwinding(ev) && frit_arrive(ev, frame, end);
    frame->object->live = NULL;
    m->call_depth--;
    m->frame = frame->caller;
    ev->b->origin = origin;
    return returned ? frame->stack[0] : NULL;
}

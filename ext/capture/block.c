/* block.c: a basic block, and the instructions that end one. */
#include "capture/call.h"
#include "capture/frame.h"
#include "capture/iterator.h"
#include "capture/stores.h"

frit_cover_check frit_begin_cover(frit_eval *ev, const frit_instruction *instruction)
{
    if (!(instruction->cover & FRIT_COVER_TRY))
        return (frit_cover_check){0};
    ev->machine->handlers++;
    return (frit_cover_check){true, frit_checkpoint_here(ev)};
}

static bool can_raise(const frit_graph *g, const frit_node *s)
{
    if (s->op == FRIT_OP_CHECK)
        return g->failures.items[s->attrs[0]].kind != FRIT_FAILURE_BAIL;
    return s->op == FRIT_OP_CALL && !g->callees.items[s->attrs[0]].total;
}

void frit_end_cover(frit_eval *ev, const frit_cover_check *check)
{
    if (!check->covered)
        return;
    ev->machine->handlers--;
    if (frit_unwinding(ev))
        return;
    const frit_node *end = check->start.cursor.before;
    for (frit_node *outer = frit_first_since(&check->start); outer != end; outer = outer->next)
        FRIT_WITH_NESTED (s, outer)
            if (can_raise(ev->graph, s))
                frit_break(ev, FRIT_BREAK_HANDLER, "try");
}

/* Branches */

/* Gives the condition as a constant if it is certain, or can be made so. */
static frit_node *decide(frit_eval *ev, frit_node *condition, bool specialise)
{
    frit_machine *m = ev->machine;
    frit_node *opposite = frit_unary(ev->b, FRIT_OP_NOT, condition);
    if (condition->op == FRIT_OP_CONST)
        return condition;
    if (frit_prove(ev->b, condition))
        return frit_truth(ev->b, true);
    if (frit_prove(ev->b, opposite))
        return frit_truth(ev->b, false);

    int64_t holds;
    if (!frit_sample(ev->graph, condition, &holds))
        return condition;
    m->met_symbolic_branch = true;
    /* Recursion that sizes end would otherwise go on to the limit before they were tried. */
    if (!specialise && !m->specialise_branches && !m->frame->recursive)
        return condition;
    frit_specialise_on(ev, condition, holds);
    return frit_truth(ev->b, holds);
}

/* Whether the arms of the block's branch each compute a value and meet, as in `a if c else b`. */
static bool chooses_a_value(const frit_code *code, const frit_code_block *block)
{
    const frit_code_block *yes = &code->blocks[block->next[0]], *no = &code->blocks[block->next[1]];
    return yes->next[0] >= 0 && yes->next[0] == no->next[0] && yes->depth == no->depth &&
           code->blocks[yes->next[0]].depth > yes->depth;
}

typedef void arm_function(frit_eval *ev, frit_frame *frame, const frit_code_block *block,
                          bool taken);

static void branch(frit_eval *ev, frit_frame *frame, const frit_code_block *block,
                   frit_node *condition, arm_function *arm)
{
    int64_t known;
    if (frit_as_int(condition, &known)) {
        arm(ev, frame, block, known);
        return;
    }
    if (!ev->settings->with_control_flow && !frame->internal) {
        frit_break(ev, FRIT_BREAK_CONTROL_FLOW, "branch");
        return;
    }

    const frit_moment *fork = ev->machine->heap.now;
    const frit_origin *context = frame->context;
    int depth = frame->depth;
    size_t earlier = ev->machine->pending.count;
    bool is_expression = chooses_a_value(frame->code, block);
    frit_node *construct = frit_begin_if(ev->b, condition);
    frit_set_context(ev, frame, context, is_expression ? FRIT_STEP_IFEXP_TRUE : FRIT_STEP_IF_TRUE);
    arm(ev, frame, block, true);
    if (frit_unwinding(ev))
        return;
    frit_begin_else(ev->b, construct);
    frit_travel(&ev->machine->heap, fork);
    frame->depth = depth;
    frit_set_context(ev, frame, context,
                     is_expression ? FRIT_STEP_IFEXP_FALSE : FRIT_STEP_IF_FALSE);
    arm(ev, frame, block, false);
    for (size_t k = earlier; k < ev->machine->pending.count; k++)
        ev->machine->pending.items[k].starts_arm = true;
}

static void take_branch(frit_eval *ev, frit_frame *frame, const frit_code_block *block, bool taken)
{
    frit_go_to(ev, frame, block->next[!taken]);
}

static const frit_value *test_truth(frit_eval *ev, void *value)
{
    return frit_scalar_value(ev, frit_truth_of(ev, value), true);
}

static const frit_value *test_for_next(frit_eval *ev, void *iterator)
{
    return frit_scalar_value(ev, frit_has_next(ev, iterator), true);
}

static const frit_value *take_next(frit_eval *ev, void *iterator)
{
    return frit_take_next(ev, iterator);
}

static const frit_value *finish_iteration(frit_eval *ev, void *iterator)
{
    return frit_finish_iteration(ev, iterator) ? frit_none_value(ev) : NULL;
}

static void take_item(frit_eval *ev, frit_frame *frame, const frit_code_block *block, bool taken)
{
    void *iterator = (void *)frame->stack[frame->depth - 1];
    const frit_value *item =
        frit_for_alternatives(ev, taken ? take_next : finish_iteration, iterator);
    if (!item)
        return;
    if (taken)
        frame->stack[frame->depth++] = item;
    else
        frame->depth--;
    take_branch(ev, frame, block, taken);
}

/* Generators */

typedef struct {
    frit_frame *frame;
    int block;
    const frit_value *stack;
} generator_loop;

static bool run_body(frit_eval *ev, const frit_value *item, void *data)
{
    const generator_loop *loop = data;
    frit_frame *frame = loop->frame, *generator = ev->machine->frame;
    const frit_code_block *header = &frame->code->blocks[loop->block];
    bool repeats = header->loop && header->loop->header == loop->block;

    ev->machine->frame = frame;
    frit_restore_stack(frame, loop->stack);
    frame->stack[frame->depth++] = item;
    frit_go_to(ev, frame, header->next[0]);
    if (repeats)
        frit_run_pending(ev, frame, loop->block, header->loop->end);
    bool goes_on = !frit_unwinding(ev) && frit_arrive(ev, frame, loop->block);
    frame->instruction = header->instructions;
    ev->machine->frame = generator;
    return goes_on;
}

/* The generator runs as a call, and each `yield` runs the body of the loop. So its own loops stay
 * loops, and it never has to be suspended. */
void frit_consume_generator(frit_eval *ev, frit_frame *frame, int block)
{
    generator_loop loop = {frame, block, frit_save_stack(ev, frame)};
    const frit_value *generator = frit_settle(ev, frame->stack[frame->depth - 1]);
    if (!frit_run_generator(ev, generator, &(frit_consumer){run_body, &loop}))
        return;
    frit_restore_stack(frame, loop.stack);
    frame->depth--;
    frit_go_to(ev, frame, frame->code->blocks[block].next[1]);
}

/* Leaving */

static const frit_value *leave_graph(frit_eval *ev, void *value)
{
    frit_exit_with(ev, value);
    return NULL;
}

static const frit_value *raise_exception(frit_eval *ev, void *value)
{
    const frit_value *exception = frit_force(ev, value);
    if (!exception)
        return NULL;
    PyObject *type = exception->kind == FRIT_VALUE_CONSTANT ? exception->constant
                                                            : (PyObject *)frit_type_of(exception);
    if (!PyExceptionClass_Check(type))
        return frit_raise(ev, PyExc_TypeError, "exceptions must derive from BaseException");
    return frit_raise_value(ev, exception);
}

static void end_block(frit_eval *ev, frit_frame *frame, int index, bool specialise)
{
    const frit_code_block *block = &frame->code->blocks[index];
    const frit_instruction *instruction = frame->instruction;
    void *top = frame->depth ? (void *)frame->stack[frame->depth - 1] : NULL;
    const frit_value *test;
    switch (instruction->op) {
    case FRIT_PY_JUMP:
        frit_go_to(ev, frame, block->next[0]);
        break;
    case FRIT_PY_BRANCH:
        frame->depth--;
        if ((test = frit_for_alternatives(ev, test_truth, top)))
            branch(ev, frame, block, decide(ev, frit_node_of(ev, test), specialise), take_branch);
        break;
    case FRIT_PY_FOR_ITER:
        if (frit_is_generator(frit_settle(ev, top)))
            frit_consume_generator(ev, frame, index);
        else if ((test = frit_for_alternatives(ev, test_for_next, top)))
            branch(ev, frame, block, decide(ev, frit_node_of(ev, test), specialise), take_item);
        break;
    case FRIT_PY_RETURN:
        frame->stack[0] = top;
        frame->depth = 1;
        if (frame->leaves_graph)
            frit_for_alternatives(ev, leave_graph, top);
        else
            frit_go_to(ev, frame, frame->code->block_count);
        break;
    case FRIT_PY_RAISE:
        if (instruction->n == 1)
            frit_for_alternatives(ev, raise_exception, top);
        else
            frit_break(ev, FRIT_BREAK_UNSUPPORTED,
                       instruction->n ? "'raise from'" : "a bare 'raise'");
        break;
    default:
        frit_break(ev, FRIT_BREAK_UNSUPPORTED, frit_text(ev, instruction->k));
    }
}

void frit_run_block(frit_eval *ev, frit_frame *frame, int index, bool specialise)
{
    const frit_code_block *block = &frame->code->blocks[index];
    bool going = true;
    for (int k = 0; going && k < block->count; k++) {
        frit_begin_instruction(ev, frame, &block->instructions[k]);
        if (!frit_take_step(ev))
            return;
        frit_cover_check check = frit_begin_cover(ev, frame->instruction);
        if (k + 1 < block->count)
            going = frit_step_instruction(ev, frame);
        else
            end_block(ev, frame, index, specialise);
        frit_end_cover(ev, &check);
        going = going && !frit_unwinding(ev);
    }
}

/* loop.c: choose whether to roll a loop or to unroll it. */
#include "capture/loop.h"

#include "capture/iterator.h"

enum {
    /* A loop this short is unrolled unasked, as is a definition's loop over axes... */
    SHORT_TRIPS = 4,
    SHORT_LIBRARY_TRIPS = FRIT_MAX_RANK,
    /* ...unless such loops nest to more copies of the body than this. */
    MAX_COPIES = 32,
    MAX_LIBRARY_COPIES = 1024,
    /* Past this, a graph is not specialised on a count in order to unroll it. */
    MAX_SYMBOLIC_TRIPS = 64,
};

/* Breaks if the iterations so far, since the graph had `nodes`, are too many or too large. */
static bool is_too_long(frit_loop_run *run, int iterations, uint32_t nodes)
{
    frit_eval *ev = run->ev;
    bool large =
        iterations > SHORT_LIBRARY_TRIPS && ev->graph->node_count - nodes > FRIT_MAX_UNROLLED_NODES;
    if (iterations <= FRIT_MAX_UNROLL && !large)
        return false;
    frit_go_to_header(run);
    frit_break_limit(ev,
                     large ? "the size of a loop that must be unrolled"
                           : "the length of a loop that must be unrolled",
                     large ? FRIT_MAX_UNROLLED_NODES : FRIT_MAX_UNROLL);
    return true;
}

/* Unrolls a `while` if all of its tests turn out to be known. Otherwise leaves no trace. */
static bool unroll_while(frit_loop_run *run, int limit)
{
    frit_eval *ev = run->ev;
    frit_checkpoint start = frit_checkpoint_here(ev);
    uint32_t nodes = ev->graph->node_count;
    for (int k = 0; k < limit && ev->machine->pending.count == start.pending; k++)
        if (is_too_long(run, k, nodes) || !frit_iterate_once(run, FRIT_STEP_UNROLL, false))
            return true;
    frit_roll_back(ev, &start);
    return false;
}

static void run_while(frit_loop_run *run)
{
    frit_site *site = run->site;
    int most = run->frame->internal ? MAX_SYMBOLIC_TRIPS : SHORT_TRIPS;
    if (!site->stay_rolled && unroll_while(run, most + 1))
        return;
    site->stay_rolled = true;
    run->trips = 0; /* Unknown, but worth a try. */
    for (;;) {
        if (site->unroll && unroll_while(run, FRIT_MAX_UNROLL))
            return;
        frit_outcome result = frit_roll(run);
        site->unroll |= result == FRIT_LOOP_UNROLL;
        run->peels += result == FRIT_LOOP_PEEL;
        if (result == FRIT_LOOP_DONE ||
            (result == FRIT_LOOP_PEEL && !frit_iterate_once(run, FRIT_STEP_PEEL, false)))
            return;
    }
}

/* Sets `trips`, and gives the count of iterations to come if that is a constant; else -1. */
static int64_t count_trips(frit_loop_run *run, int traits)
{
    frit_eval *ev = run->ev;
    run->trips = -1;
    if (traits & FRIT_ITERATOR_VARIES)
        return -1;
    frit_checkpoint start = frit_checkpoint_here(ev);
    frit_node *remaining = frit_remaining(ev, frit_loop_iterator(run));
    frit_roll_back(ev, &start);

    int64_t count;
    if (!remaining || !frit_sample(ev->graph, remaining, &count))
        return -1;
    count = FRIT_MAX(count, 0);
    bool constant = remaining->op == FRIT_OP_CONST;
    bool specialisable = !ev->settings->break_graph_on_get_symbolic_value;
    if (constant ? count <= FRIT_MAX_UNROLL : specialisable && count <= MAX_SYMBOLIC_TRIPS)
        run->trips = count;
    return constant ? count : -1;
}

static bool is_short(const frit_loop_run *run, int64_t count)
{
    bool internal = run->frame->internal;
    return count >= 0 && count <= (internal ? SHORT_LIBRARY_TRIPS : SHORT_TRIPS) &&
           (count <= 1 ||
            count * run->ev->machine->copies <= (internal ? MAX_LIBRARY_COPIES : MAX_COPIES));
}

static void run_for(frit_loop_run *run)
{
    frit_machine *m = run->ev->machine;
    int64_t copies = m->copies;
    bool brief = false;
    uint32_t nodes = run->ev->graph->node_count;
    for (int k = 0; !is_too_long(run, k, nodes); k++) {
        frit_go_to_header(run);
        int traits = frit_iterator_traits(run->ev, frit_loop_iterator(run));
        if (frit_unwinding(run->ev))
            break;
        int64_t count = count_trips(run, traits);
        if (k == 0 && (brief = is_short(run, count)))
            m->copies *= FRIT_MAX(count, 1);
        bool fixed = traits & FRIT_ITERATOR_FIXED;
        bool asked = run->site->unroll && run->trips >= 0;

        frit_outcome result = fixed || asked || (brief && count >= 0) || count == 0
                                  ? FRIT_LOOP_UNROLL
                                  : frit_roll(run);
        run->site->unroll |= result == FRIT_LOOP_UNROLL && !fixed && !brief && count != 0;
        run->peels += result == FRIT_LOOP_PEEL;
        /* Taking a peeled loop to run at all spares what follows the types from before it. */
        frit_step step = result == FRIT_LOOP_PEEL ? FRIT_STEP_PEEL : FRIT_STEP_UNROLL;
        if (result == FRIT_LOOP_DONE || !frit_iterate_once(run, step, !fixed))
            break;
    }
    m->copies = copies;
}

void frit_run_loop(frit_eval *ev, frit_frame *frame, const frit_code_loop *loop)
{
    const frit_code_block *header = &frame->code->blocks[loop->header];
    const frit_origin *scope = frame->scope;
    frit_begin_instruction(ev, frame, header->instructions);
    frit_loop_run run = {
        .ev = ev,
        .frame = frame,
        .code = loop,
        .header = header,
        .site = frit_current_site(ev),
        .is_for = header->instructions->op == FRIT_PY_FOR_ITER,
        .stack = frit_save_stack(ev, frame),
        .outer = frame->context,
    };
    frit_cover_check check =
        run.is_for ? frit_begin_cover(ev, header->instructions) : (frit_cover_check){0};
    if (!run.is_for)
        run_while(&run);
    else if (frit_is_generator(frit_loop_iterator(&run)))
        frit_consume_generator(ev, frame, loop->header);
    else
        run_for(&run);
    frit_end_cover(ev, &check);
    frame->scope = scope;
}

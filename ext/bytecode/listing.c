#include "bytecode/listing.h"

#include "bytecode/instructions.h"

enum { UNIT = 2 }; /* Bytes of an opcode and its argument. */

typedef struct {
    frit_ctx *ctx;
    frit_listing *listing;
    frit_listed *items;
    int count;
    int *index_at; /* By code unit: the first instruction at or after it. */
    int cold;      /* Where the handlers start, if CPython has moved them to the end. */
} reader;

int frit_past_jumps(const frit_listing *listing, int index)
{
    for (size_t hops = 0; listing->items[index].op == FRIT_CPYTHON_JUMP && hops < listing->count;
         hops++)
        index = listing->items[index].target;
    return index;
}

/* Reading */

static void read_instructions(reader *r, const uint8_t bytes[], int size)
{
    unsigned high = 0;
    for (int offset = 0; offset < size; offset += UNIT) {
        frit_meaning meaning = frit_meanings[bytes[offset]];
        unsigned argument = high | bytes[offset + 1];
        high = meaning.op == FRIT_CPYTHON_EXTENDED_ARG ? argument << 8 : 0;
        r->index_at[offset / UNIT] = (int)r->listing->count;
        if (meaning.control != FRIT_IDLE)
            FRIT_PUSH(
                r->ctx, *r->listing,
                (frit_listed){meaning.op, bytes[offset], (int)argument, offset, .target = -1});
    }
    r->index_at[size / UNIT] = r->cold = r->count = (int)r->listing->count;
    FRIT_PUSH(r->ctx, *r->listing, (frit_listed){FRIT_CPYTHON_UNKNOWN, .target = -1});
    r->items = r->listing->items;
}

static void read_targets(reader *r, const uint8_t bytes[], int size)
{
    FRIT_FOR_EACH (item, *r->listing) {
        frit_meaning meaning = frit_meanings[item->opcode];
        if (meaning.control != FRIT_JUMPS && meaning.control != FRIT_FORKS)
            continue;
        int after = item->offset + UNIT;
        while (after < size && bytes[after] == FRIT_CACHE_OPCODE)
            after += UNIT;
        int distance = meaning.jumps_back ? -item->argument : item->argument;
        item->target = r->index_at[after / UNIT + distance];
    }
}

static void read_bytecode(reader *r, PyObject *bytecode)
{
    const uint8_t *bytes = (const uint8_t *)PyBytes_AS_STRING(bytecode);
    int size = (int)PyBytes_GET_SIZE(bytecode);
    size_t room = 1;
    for (int offset = 0; offset < size; offset += UNIT)
        room += frit_meanings[bytes[offset]].control != FRIT_IDLE;
    *r->listing = (frit_listing){FRIT_NEW(r->ctx, frit_listed, room), .capacity = room};
    r->index_at = FRIT_NEW(r->ctx, int, size / UNIT + 1);
    read_instructions(r, bytes, size);
    read_targets(r, bytes, size);
}

static bool read_lines(reader *r, PyCodeObject *code)
{
    PyObject *ranges = PyObject_CallMethod((PyObject *)code, "co_lines", NULL);
    int index = 0;
    for (PyObject *range; ranges && (range = PyIter_Next(ranges)); Py_DECREF(range)) {
        long end = PyLong_AsLong(PyTuple_GET_ITEM(range, 1));
        PyObject *line = PyTuple_GET_ITEM(range, 2);
        for (; index < r->count && r->items[index].offset < end; index++)
            r->items[index].line = line == Py_None ? 0 : (int)PyLong_AsLong(line);
    }
    Py_XDECREF(ranges);
    return !PyErr_Occurred();
}

/* Handlers */

/* Six bits a byte, the highest first; bit 6 says that more follow. */
static int read_number(const uint8_t **at)
{
    int number = 0;
    do
        number = number << 6 | (**at & 63);
    while (*(*at)++ & 64);
    return number;
}

/* By instruction, or zero, since no handler comes first. */
static int *read_handlers(reader *r, PyObject *table)
{
    int *handlers = FRIT_NEW(r->ctx, int, r->count + 1);
    const uint8_t *at = (const uint8_t *)PyBytes_AS_STRING(table);
    for (const uint8_t *end = at + PyBytes_GET_SIZE(table); at < end;) {
        int start = read_number(&at);
        int length = read_number(&at);
        int handler = r->index_at[read_number(&at)];
        read_number(&at); /* The depth of the stack. */
        for (int index = r->index_at[start]; index < r->index_at[start + length]; index++)
            handlers[index] = handler;
        if (PY_MINOR_VERSION >= 12)
            r->cold = FRIT_MIN(r->cold, handler);
    }
    return handlers;
}

/* Sums up a handler and those round it. One that takes no exception only tidies up. */
static int cover_of(const reader *r, const int handlers[], int handler)
{
    int cover = 0;
    for (int hops = 0; handler && hops < r->count; hops++, handler = handlers[handler])
        if (r->items[handler].op == FRIT_CPYTHON_PUSH_EXC_INFO)
            cover |= r->items[handler + 1].op == FRIT_CPYTHON_WITH_EXCEPT_START ? FRIT_COVER_WITH
                                                                                : FRIT_COVER_TRY;
    return cover;
}

static void mark_covers(reader *r, PyCodeObject *code)
{
    const int *handlers = read_handlers(r, code->co_exceptiontable);
    for (int index = 0; index < r->count; index++)
        r->items[index].cover = cover_of(r, handlers, handlers[index]);
}

/* Loops */

typedef struct {
    int one, other;
} pair;

typedef FRIT_VECTOR(pair) pairs;

/* What an instruction does and where it may go, whichever way a test is spelt. */
typedef struct {
    frit_cpython_op op;
    int argument, cover;
    int next[2]; /* Or -1. */
} step;

static step step_at(const reader *r, int index)
{
    const frit_listed *item = &r->items[index];
    if (item->op == FRIT_CPYTHON_POP_JUMP_IF_FALSE)
        return (step){FRIT_CPYTHON_POP_JUMP_IF_TRUE, 0, item->cover, {index + 1, item->target}};
    if (item->op == FRIT_CPYTHON_POP_JUMP_IF_NOT_NONE)
        return (step){FRIT_CPYTHON_POP_JUMP_IF_NONE, 0, item->cover, {index + 1, item->target}};
    bool stops = item->op == FRIT_CPYTHON_JUMP || index == r->count ||
                 frit_meanings[item->opcode].control == FRIT_ENDS;
    int argument = item->target < 0 ? item->argument : 0;
    return (step){item->op, argument, item->cover, {item->target, stops ? -1 : index + 1}};
}

static bool is_among(const pairs *assumed, pair p)
{
    FRIT_FOR_EACH (known, *assumed)
        if (known->one == p.one && known->other == p.other)
            return true;
    return false;
}

/* Whether running from either instruction does the same for ever. */
static bool run_alike(const reader *r, int first, int second)
{
    pairs assumed = {0};
    FRIT_PUSH(r->ctx, assumed, (pair){first, second});
    for (size_t k = 0; k < assumed.count; k++) {
        step one = step_at(r, assumed.items[k].one), other = step_at(r, assumed.items[k].other);
        if (one.op != other.op || one.argument != other.argument || one.cover != other.cover)
            return false;
        for (int way = 0; way < 2; way++) {
            if (one.next[way] < 0)
                continue;
            pair next = {frit_past_jumps(r->listing, one.next[way]),
                         frit_past_jumps(r->listing, other.next[way])};
            if (next.one != next.other && !is_among(&assumed, next))
                FRIT_PUSH(r->ctx, assumed, next);
        }
    }
    return true;
}

static bool is_copy(const reader *r, int first, int second)
{
    const frit_listed *one = &r->items[first], *other = &r->items[second];
    return one->line == other->line && one->op != FRIT_CPYTHON_JUMP &&
           other->op != FRIT_CPYTHON_JUMP && run_alike(r, first, second);
}

/* Undoes `if test: do body while test`, if that is what this is. Returns the loop's start.
 *
 * With the test at the header, what it proves is known in the body, and `continue` goes to the
 * same place as the body's end. */
static int remove_second_test(reader *r, int body, int end)
{
    int last_line = 0;
    for (int first = 0; first < body; first++)
        last_line = FRIT_MAX(last_line, r->items[first].line);
    for (int second = body; second <= end; second++) {
        for (int first = 0; r->items[second].line <= last_line && first < body; first++) {
            if (is_copy(r, first, second)) {
                r->items[second].op = FRIT_CPYTHON_JUMP;
                return r->items[second].target = first;
            }
        }
    }
    return body;
}

static void find_while_loops(reader *r)
{
    for (int jump = 0; jump < r->cold; jump++) {
        int target = r->items[jump].target;
        if (target >= 0 && target <= jump && r->items[target].op != FRIT_CPYTHON_FOR_ITER &&
            r->items[target].op != FRIT_CPYTHON_SEND)
            r->items[remove_second_test(r, target, jump)].loop_end = jump;
    }
}

static void mark_block_starts(frit_listing *listing)
{
    FRIT_FOR_EACH (item, *listing) {
        if (item->target < 0)
            continue;
        item->target = frit_past_jumps(listing, item->target);
        listing->items[item->target].starts_block = true;
        item->starts_block |= item->op == FRIT_CPYTHON_FOR_ITER;
    }
}

bool frit_list_code(frit_ctx *ctx, PyCodeObject *code, PyObject *bytecode, frit_listing *listing)
{
    reader r = {ctx, listing};
    read_bytecode(&r, bytecode);
    if (!read_lines(&r, code))
        return false;
    mark_covers(&r, code);
    find_while_loops(&r);
    mark_block_starts(listing);
    return true;
}

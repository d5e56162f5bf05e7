/* translate.c: what each of CPython's instructions becomes, found by following the jumps. */
#include "bytecode/draft.h"

typedef struct {
    void (*translate)(frit_draft *d, int argument);
    frit_opcode instruction;
} rule;

static frit_opcode own_instruction(const frit_draft *d);

static const frit_listed *current(const frit_draft *d)
{
    return &d->listing.items[d->next - 1];
}

/* Whether these instructions come next, with no jump into them. */
static bool follows(const frit_draft *d, size_t count, const frit_cpython_op ops[])
{
    const frit_listed *item = current(d) + 1;
    for (size_t k = 0; k < count; k++)
        if (item[k].op != ops[k] || item[k].starts_block)
            return false;
    return true;
}

#define FOLLOWS(d, ...) \
    follows(d, FRIT_COUNT(((frit_cpython_op[]){__VA_ARGS__})), (frit_cpython_op[]){__VA_ARGS__})

static void emit(frit_draft *d, frit_opcode op, int n)
{
    frit_write_instruction(d, op, n, Py_None);
}

static void emit_named(frit_draft *d, frit_opcode op, int name)
{
    frit_write_instruction(d, op, 0, PyTuple_GET_ITEM(d->code->co_names, name));
}

static void plain(frit_draft *d, int Py_UNUSED(argument))
{
    emit(d, own_instruction(d), 0);
}

static void counted(frit_draft *d, int count)
{
    emit(d, own_instruction(d), count);
}

static void named(frit_draft *d, int name)
{
    emit_named(d, own_instruction(d), name);
}

static void unsupported(frit_draft *d, int Py_UNUSED(argument))
{
    PyObject *what = frit_draft_keep(d, frit_describe_opcode(current(d)->opcode));
    frit_write_instruction(d, FRIT_PY_UNSUPPORTED, 0, what);
}

/* The stack */

static void pop_top(frit_draft *d, int Py_UNUSED(argument))
{
    if (frit_drop_absent(d, 1))
        emit(d, FRIT_PY_POP, 0);
}

static void push_null(frit_draft *d, int Py_UNUSED(argument))
{
    frit_push_entry(d, FRIT_ENTRY_ABSENT);
}

static void copy(frit_draft *d, int depth)
{
    emit(d, FRIT_PY_COPY, frit_count_values(d, depth));
}

/* A value that changes places with an absent entry moves past the values between them. */
static void swap(frit_draft *d, int depth)
{
    frit_entry low = *frit_entry_at(d, depth), top = *frit_entry_at(d, 1);
    *frit_entry_at(d, depth) = top;
    *frit_entry_at(d, 1) = low;

    int values = frit_count_values(d, depth);
    if (frit_is_present(&low))
        for (int n = frit_is_present(&top) ? values : 2; n <= values; n++)
            emit(d, FRIT_PY_SWAP, n);
    else if (frit_is_present(&top))
        for (int n = values; n >= 2; n--)
            emit(d, FRIT_PY_SWAP, n);
}

/* Constants */

static bool holds_slice(PyObject *value)
{
    for (Py_ssize_t k = 0; PyTuple_CheckExact(value) && k < PyTuple_GET_SIZE(value); k++)
        if (holds_slice(PyTuple_GET_ITEM(value, k)))
            return true;
    return PySlice_Check(value);
}

static void constant(frit_draft *d, PyObject *value)
{
    if (!holds_slice(value)) {
        frit_write_instruction(d, FRIT_PY_LOAD_CONST, 0, value);
    } else if (PySlice_Check(value)) {
        constant(d, ((PySliceObject *)value)->start);
        constant(d, ((PySliceObject *)value)->stop);
        constant(d, ((PySliceObject *)value)->step);
        emit(d, FRIT_PY_BUILD_SLICE, 0);
    } else {
        for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(value); k++)
            constant(d, PyTuple_GET_ITEM(value, k));
        emit(d, FRIT_PY_BUILD_TUPLE, (int)PyTuple_GET_SIZE(value));
    }
}

static void none(frit_draft *d)
{
    frit_write_instruction(d, FRIT_PY_LOAD_CONST, 0, Py_None);
}

static void load_const(frit_draft *d, int index)
{
    constant(d, PyTuple_GET_ITEM(d->code->co_consts, index));
}

static void load_small_int(frit_draft *d, int value)
{
    constant(d, frit_draft_keep(d, PyLong_FromLong(value)));
}

static void load_assertion_error(frit_draft *d, int Py_UNUSED(argument))
{
    frit_write_instruction(d, FRIT_PY_LOAD_CONST, 0, PyExc_AssertionError);
}

static void load_common_constant(frit_draft *d, int index)
{
    if (FOLLOWS(d, FRIT_CPYTHON_IS_OP, FRIT_CPYTHON_POP_JUMP_IF_FALSE)) {
        /* The test for an inline copy of `any`, `all` or `tuple`. Take the ordinary call. */
        d->next += 2;
        pop_top(d, 0);
        frit_write_jump(d, current(d)->target);
    } else {
        (index == 0 ? load_assertion_error : unsupported)(d, index);
    }
}

/* Variables */

/* A comprehension keeps its result above what it saved. With that gone it has ended, though
 * CPython may store the result before it drops the saved variables. */
static int slot_for(const frit_draft *d, frit_opcode op, int slot)
{
    bool is_open = op == FRIT_PY_MAKE_CELL;
    for (int depth = frit_stack_effect_of(op, 0).pops + 1; depth <= (int)d->stack.count; depth++) {
        const frit_entry *entry = frit_entry_at(d, depth);
        if (is_open && entry->kind == FRIT_ENTRY_SAVED && entry->hidden == slot)
            return entry->slot;
        is_open |= entry->kind == FRIT_ENTRY_VALUE;
    }
    return slot;
}

static void emit_access(frit_draft *d, frit_opcode op, int slot)
{
    frit_write_instruction(d, op, slot_for(d, op, slot), d->slot_names.items[slot]);
}

static void variable(frit_draft *d, int slot)
{
    emit_access(d, own_instruction(d), slot);
}

static void store_fast(frit_draft *d, int slot)
{
    if (frit_drop_absent(d, 1))
        emit_access(d, FRIT_PY_STORE_LOCAL, slot);
}

static void load_and_load(frit_draft *d, int slots)
{
    emit_access(d, FRIT_PY_LOAD_LOCAL, slots >> 4);
    emit_access(d, FRIT_PY_LOAD_LOCAL, slots & 15);
}

static void store_and_load(frit_draft *d, int slots)
{
    store_fast(d, slots >> 4);
    emit_access(d, FRIT_PY_LOAD_LOCAL, slots & 15);
}

static void store_and_store(frit_draft *d, int slots)
{
    store_fast(d, slots >> 4);
    store_fast(d, slots & 15);
}

/* Gives a comprehension's variable a slot of its own, so that nothing needs saving. */
static void load_fast_and_clear(frit_draft *d, int hidden)
{
    int slot = (int)d->slot_names.count;
    FRIT_PUSH(d->ctx, d->slot_names, d->slot_names.items[hidden]);
    emit_access(d, FRIT_PY_CLEAR_LOCAL, slot);
    FRIT_PUSH(d->ctx, d->stack, (frit_entry){FRIT_ENTRY_SAVED, hidden, slot});
}

/* Puts the empty half of a call on the side of the callee where this version has it. */
static void prepare_call(frit_draft *d)
{
    push_null(d, 0);
    if (PY_MINOR_VERSION < 13)
        swap(d, 2);
}

static void load_global(frit_draft *d, int argument)
{
    emit_named(d, FRIT_PY_LOAD_GLOBAL, argument >> 1);
    if (argument & 1)
        prepare_call(d);
}

/* Attributes, items and operators */

static void attribute(frit_draft *d, int name, bool for_call)
{
    emit_named(d, FRIT_PY_LOAD_ATTR, name);
    if (for_call)
        prepare_call(d);
}

static void load_attr(frit_draft *d, int argument)
{
    if (PY_MINOR_VERSION >= 12)
        attribute(d, argument >> 1, argument & 1);
    else
        attribute(d, argument, false);
}

static void load_method(frit_draft *d, int name)
{
    attribute(d, name, true);
}

static void emit_call(frit_draft *d, int count)
{
    PyObject *keywords = d->keywords ? d->keywords : frit_draft_keep(d, PyTuple_New(0));
    frit_write_instruction(d, FRIT_PY_CALL, count, keywords);
    d->keywords = NULL;
}

static void load_super_attr(frit_draft *d, int argument)
{
    if (argument & 2)
        emit_call(d, 2);
    else
        emit(d, FRIT_PY_SUPER, 0);
    attribute(d, argument >> 2, argument & 1);
}

static void build_slice(frit_draft *d, int count)
{
    if (count == 2)
        none(d);
    emit(d, FRIT_PY_BUILD_SLICE, 0);
}

static void sliced(frit_draft *d, int argument)
{
    build_slice(d, 2);
    plain(d, argument);
}

static void binary_op(frit_draft *d, int number)
{
    enum { OPERATORS = FRIT_OPERATOR_XOR + 1 };
    if (number == 2 * OPERATORS)
        emit(d, FRIT_PY_LOAD_ITEM, 0);
    else
        emit(d, number < OPERATORS ? FRIT_PY_BINARY : FRIT_PY_INPLACE, number % OPERATORS);
}

static void to_bool(frit_draft *d, int Py_UNUSED(argument))
{
    frit_cpython_op user = current(d)[1].op;
    if (user != FRIT_CPYTHON_POP_JUMP_IF_TRUE && user != FRIT_CPYTHON_POP_JUMP_IF_FALSE &&
        user != FRIT_CPYTHON_UNARY_NOT) {
        emit(d, FRIT_PY_NOT, 0);
        emit(d, FRIT_PY_NOT, 0);
    }
}

static void compare_op(frit_draft *d, int argument)
{
    int flag_bits = PY_MINOR_VERSION >= 13 ? 5 : PY_MINOR_VERSION == 12 ? 4 : 0;
    emit(d, FRIT_PY_COMPARE, argument >> flag_bits);
    if (PY_MINOR_VERSION >= 13 && argument & 16)
        to_bool(d, 0);
}

static void negatable(frit_draft *d, int negated)
{
    plain(d, 0);
    if (negated)
        emit(d, FRIT_PY_NOT, 0);
}

static void call_intrinsic(frit_draft *d, int number)
{
    enum { UNARY_POSITIVE = 5, LIST_TO_TUPLE = 6 };
    if (number == UNARY_POSITIVE || number == LIST_TO_TUPLE)
        emit(d, number == UNARY_POSITIVE ? FRIT_PY_POSITIVE : FRIT_PY_LIST_TO_TUPLE, 0);
    else
        unsupported(d, number);
}

/* Containers and strings */

static void add_to_container(frit_draft *d, int depth)
{
    int pops = frit_stack_effect_of(own_instruction(d), 0).pops;
    counted(d, frit_count_values(d, pops + depth) - pops);
}

/* Moves each of the top values, of which the lowest is first, to its place in `places`. */
static void permute(frit_draft *d, int places[], int count)
{
    int top = count - 1;
    for (int unsettled = 0; unsettled < top;) {
        if (places[top] == top && places[unsettled] == unsettled) {
            unsettled++;
            continue;
        }
        int place = places[top], other = place == top ? unsettled : place;
        emit(d, FRIT_PY_SWAP, count - other);
        places[top] = places[other];
        places[other] = place;
    }
}

static void build_const_key_map(frit_draft *d, int count)
{
    int *places = FRIT_NEW(d->ctx, int, 2 * count);
    for (int item = 0; item < count; item++) {
        places[item] = 2 * item + 1;
        places[2 * count - 1 - item] = 2 * item;
    }
    emit(d, FRIT_PY_UNPACK, count);
    permute(d, places, 2 * count);
    emit(d, FRIT_PY_BUILD_DICT, count);
}

static void format_value(frit_draft *d, int flags)
{
    static const char conversions[] = {0, 's', 'r', 'a'};
    if (!(flags & 4))
        constant(d, frit_draft_keep(d, PyUnicode_FromString("")));
    emit(d, FRIT_PY_FORMAT, conversions[flags & 3]);
}

static void format_simple(frit_draft *d, int Py_UNUSED(argument))
{
    format_value(d, 0);
}

/* Calls and functions */

static int class_slot(const frit_draft *d)
{
    for (int slot = d->first_free; slot < (int)d->slot_names.count; slot++)
        if (PyUnicode_CompareWithASCIIString(d->slot_names.items[slot], "__class__") == 0)
            return slot;
    return -1;
}

static bool calls_bare_super(const frit_draft *d)
{
    size_t count = d->block->instructions.count;
    const frit_instruction *last = count ? &d->block->instructions.items[count - 1] : NULL;
    return last && last->op == FRIT_PY_LOAD_GLOBAL && d->code->co_argcount && class_slot(d) >= 0 &&
           PyUnicode_CompareWithASCIIString(last->k, "super") == 0;
}

static bool first_parameter_is_cell(const frit_draft *d)
{
    for (const frit_listed *item = d->listing.items; item->op == FRIT_CPYTHON_MAKE_CELL; item++)
        if (item->argument == 0)
            return true;
    return false;
}

static void exit_with(frit_draft *d, int entries)
{
    enum { NONES = 3 };
    int retracted = 0;
    for (int k = 0; k < NONES; k++)
        retracted += frit_retract_constant(d) == Py_None;
    if (retracted < NONES) {
        unsupported(d, 0);
        return;
    }
    frit_drop_absent(d, entries - NONES);
    emit(d, FRIT_PY_EXIT_WITH, 0);
}

static void bare_super(frit_draft *d)
{
    emit_access(d, FRIT_PY_LOAD_CELL, class_slot(d));
    emit_access(d, first_parameter_is_cell(d) ? FRIT_PY_LOAD_CELL : FRIT_PY_LOAD_LOCAL, 0);
    emit(d, FRIT_PY_SUPER, 0);
}

static void call(frit_draft *d, int count)
{
    if (frit_entry_at(d, count + 2)->kind == FRIT_ENTRY_MANAGER) {
        exit_with(d, count + 2);
        return;
    }
    int arguments = frit_drop_absent(d, count + 2) - 1;
    if (!arguments && calls_bare_super(d))
        bare_super(d);
    else
        emit_call(d, arguments);
}

static void kw_names(frit_draft *d, int index)
{
    d->keywords = PyTuple_GET_ITEM(d->code->co_consts, index);
}

static void call_kw(frit_draft *d, int count)
{
    d->keywords = frit_retract_constant(d);
    (d->keywords ? call : unsupported)(d, count);
}

static void call_function_ex(frit_draft *d, int flags)
{
    int entries = PY_MINOR_VERSION >= 14 ? 4 : 3 + (flags & 1);
    emit(d, FRIT_PY_CALL_UNPACKED, frit_drop_absent(d, entries) - 2);
}

static void make_function(frit_draft *d, int flags)
{
    enum { ANNOTATE = 16 };
    PyObject *code = frit_retract_constant(d);
    int parts = PY_MINOR_VERSION < 13 ? flags : 0;
    while (FOLLOWS(d, FRIT_CPYTHON_SET_FUNCTION_ATTRIBUTE)) {
        int part = d->listing.items[d->next++].argument;
        parts |= part == ANNOTATE ? FRIT_FUNCTION_ANNOTATIONS : part;
    }
    if (code)
        frit_write_instruction(d, FRIT_PY_MAKE_FUNCTION, parts, code);
    else
        unsupported(d, flags);
}

static void before_with(frit_draft *d, int Py_UNUSED(argument))
{
    emit(d, FRIT_PY_ENTER_WITH, 0);
    frit_entry_at(d, 2)->kind = FRIT_ENTRY_MANAGER;
    if (PY_MINOR_VERSION >= 14) {
        push_null(d, 0);
        swap(d, 2);
    }
}

static void load_special(frit_draft *d, int method)
{
    enum { EXIT = 1 };
    if (method == EXIT && FOLLOWS(d, FRIT_CPYTHON_SWAP, FRIT_CPYTHON_SWAP,
                                  FRIT_CPYTHON_LOAD_SPECIAL, FRIT_CPYTHON_CALL)) {
        d->next += 4;
        pop_top(d, 0);
        before_with(d, 0);
    } else {
        unsupported(d, method);
    }
}

/* Control */

static void return_const(frit_draft *d, int index)
{
    load_const(d, index);
    emit(d, FRIT_PY_RETURN, 0);
}

static void jump(frit_draft *d, int Py_UNUSED(distance))
{
    frit_write_jump(d, current(d)->target);
}

static void branch(frit_draft *d, int Py_UNUSED(distance))
{
    frit_cpython_op op = current(d)->op;
    if (op == FRIT_CPYTHON_POP_JUMP_IF_NONE || op == FRIT_CPYTHON_POP_JUMP_IF_NOT_NONE) {
        none(d);
        emit(d, FRIT_PY_IS, 0);
    }
    bool jumps_if = op == FRIT_CPYTHON_POP_JUMP_IF_TRUE || op == FRIT_CPYTHON_POP_JUMP_IF_NONE;
    emit(d, FRIT_PY_BRANCH, 0);
    d->block->next[!jumps_if] = frit_reach(d, current(d)->target);
    d->block->next[jumps_if] = frit_reach(d, d->next);
}

/* Leaves the tested value only on the way that jumps. */
static void branch_or_pop(frit_draft *d, int Py_UNUSED(distance))
{
    bool jumps_if = current(d)->op == FRIT_CPYTHON_JUMP_IF_TRUE_OR_POP;
    emit(d, FRIT_PY_COPY, 1);
    emit(d, FRIT_PY_BRANCH, 0);
    d->block->next[!jumps_if] = frit_reach(d, current(d)->target);
    d->block->next[jumps_if] = frit_new_block(d, d->next - 1);
    frit_enter_block(d, d->block->next[jumps_if]);
    emit(d, FRIT_PY_POP, 0);
    frit_write_jump(d, d->next);
}

/* From 3.12 on, CPython jumps out with the iterator and one more entry, for END_FOR to drop. */
static void for_iter(frit_draft *d, int Py_UNUSED(distance))
{
    emit(d, FRIT_PY_FOR_ITER, 0);
    d->block->next[0] = frit_reach(d, d->next);
    d->stack.count -= 2;
    for (int k = 0; PY_MINOR_VERSION >= 12 && k < 2; k++)
        push_null(d, 0);
    d->block->next[1] = frit_reach(d, current(d)->target);
}

static void end_for(frit_draft *d, int Py_UNUSED(argument))
{
    d->stack.count -= PY_MINOR_VERSION == 12 ? 2 : 1;
}

/* Skips the loop that CPython makes of it. */
static void yield_from(frit_draft *d, int argument)
{
    if (FOLLOWS(d, FRIT_CPYTHON_LOAD_CONST) && current(d)[2].op == FRIT_CPYTHON_SEND) {
        emit(d, FRIT_PY_YIELD_FROM, 0);
        frit_write_jump(d, current(d)[2].target);
    } else {
        unsupported(d, argument);
    }
}

/* The walk */

static const rule rules[] = {
#define X(id, control, ...) {__VA_ARGS__},
    FRIT_CPYTHON_OPS(X)
#undef X
};

static frit_opcode own_instruction(const frit_draft *d)
{
    return rules[current(d)->op].instruction;
}

static bool has_ended(const frit_draft_block *block)
{
    size_t count = block->instructions.count;
    return count && frit_ends_block(block->instructions.items[count - 1].op);
}

static void fill_block(frit_draft *d, frit_draft_block *block)
{
    frit_enter_block(d, block);
    for (d->next = block->start; !has_ended(d->block);) {
        const frit_listed *item = &d->listing.items[d->next++];
        d->place.offset = item->offset;
        d->place.line = item->line ? item->line : d->place.line;
        d->place.cover = item->cover;
        rules[item->op].translate(d, item->argument);
        if (!has_ended(d->block) && d->listing.items[d->next].starts_block)
            frit_write_jump(d, d->next);
    }
}

frit_draft_block *frit_write_blocks(frit_draft *d)
{
    d->block_at = FRIT_NEW(d->ctx, frit_draft_block *, d->listing.count);
    d->place.line = d->code->co_firstlineno;
    frit_draft_block *entry = d->block = frit_new_block(d, 0);
    if (d->listing.items[0].starts_block)
        frit_write_jump(d, 0);
    fill_block(d, entry);
    while (d->pending.count)
        fill_block(d, d->pending.items[--d->pending.count]);
    return entry;
}

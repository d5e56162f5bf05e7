/* step.c: the instructions that do not end a block. */
#include "capture/attribute.h"
#include "capture/call.h"
#include "capture/dict.h"
#include "capture/frame.h"
#include "capture/iterator.h"
#include "capture/list.h"
#include "capture/operators.h"
#include "capture/outside.h"
#include "capture/stores.h"

static const frit_value *truth_value(frit_eval *ev, frit_node *truth)
{
    return frit_scalar_value(ev, truth, true);
}

/* Variables */

static const frit_value *bound(frit_eval *ev, const frit_frame *frame, const frit_value *value)
{
    if ((value = frit_settle_binding(ev, value)) != &frit_unbound)
        return value;
    int slot = frame->instruction->n;
    bool free = slot >= frame->code->first_free &&
                slot < frame->code->first_free + frame->python_code->co_nfreevars;
    return frit_raise(ev, free ? PyExc_NameError : PyExc_UnboundLocalError,
                      "cannot access %s variable '%s' where it is not associated with a value",
                      free ? "free" : "local",
                      frit_text(ev, PyTuple_GET_ITEM(frame->code->names, slot)));
}

static frit_member *cell_in(frit_eval *ev, const frit_frame *frame)
{
    const frit_value *cell = frit_force(ev, frame->object->locals[frame->instruction->n].value);
    return cell ? &cell->object->contents : NULL;
}

static void store_local(frit_eval *ev, frit_frame *frame, const frit_value *value)
{
    frit_member *local = &frame->object->locals[frame->instruction->n];
    frit_heap_write(&ev->machine->heap, local, value);
    /* What the line has computed so far takes the variable's name. */
    if (!frame->internal && value != &frit_unbound) {
        frame->origin->name = frit_text(ev, local->key);
        frame->origin = NULL;
    }
}

/* Containers */

static const frit_value *build_dict(frit_eval *ev, bool set, int count,
                                    const frit_value *const in[])
{
    const frit_value *dict = frit_new_dict(ev, set ? &PySet_Type : &PyDict_Type);
    for (int k = 0; dict && k < count; k++, in += set ? 1 : 2)
        if (!(set ? frit_add_to_set(ev, dict, in[0]) : frit_set_item(ev, dict, in[0], in[1])))
            return NULL;
    return dict;
}

static const frit_value *unpack(frit_eval *ev, const frit_value *iterable, int count)
{
    static const char *const message = "the wrong number of values to unpack";
    if (!(iterable = frit_force(ev, iterable)))
        return NULL;
    bool sized = iterable->kind == FRIT_VALUE_ARRAY || frit_is_run_time_list(iterable);
    if (!sized) {
        const frit_value *items = frit_unpack(ev, iterable);
        if (items && items->count != count)
            return frit_raise(ev, PyExc_ValueError, "%s (expected %d, got %d)", message, count,
                              items->count);
        return items ? frit_tuple_value(ev, count, items->items) : NULL;
    }

    frit_node *length = frit_length_of(ev, iterable);
    if (!length || !frit_ensure(ev, frit_binary(ev->b, FRIT_OP_EQ, length, frit_int(ev->b, count)),
                                PyExc_ValueError, message))
        return NULL;
    const frit_value **items = FRIT_NEW(ev->ctx, const frit_value *, count);
    for (int k = 0; k < count; k++)
        if (!(items[k] = frit_pick_item(ev, iterable, frit_int(ev->b, k))))
            return NULL;
    return frit_tuple_value(ev, count, items);
}

static const frit_value *unpack_starred(frit_eval *ev, const frit_value *iterable, int before,
                                        int after)
{
    const frit_value *all = frit_unpack(ev, iterable);
    if (!all)
        return NULL;
    int rest = all->count - before - after;
    if (rest < 0)
        return frit_raise(ev, PyExc_ValueError, "not enough values to unpack");
    const frit_value **items = FRIT_NEW(ev->ctx, const frit_value *, before + 1 + after);
    for (int k = 0; k <= before + after; k++)
        items[k] = k == before ? frit_list_value(ev, rest, all->items + before)
                               : all->items[k < before ? k : k - 1 + rest];
    return frit_tuple_value(ev, before + 1 + after, items);
}

/* Functions, modules and managers */

static const frit_value *make_function(frit_eval *ev, const frit_frame *frame,
                                       const frit_value *const in[])
{
    const frit_value *none = frit_none_value(ev);
    const frit_value *items[FRIT_FUNCTION_ITEM_COUNT] = {frame->function, none, none, none};
    int parts = frame->instruction->n;
    if (parts & FRIT_FUNCTION_DEFAULTS)
        items[FRIT_FUNCTION_DEFAULT_VALUES] = *in++;
    if (parts & FRIT_FUNCTION_KWDEFAULTS)
        items[FRIT_FUNCTION_KEYWORD_VALUES] = *in++;
    if (parts & FRIT_FUNCTION_ANNOTATIONS)
        in++;
    if (parts & FRIT_FUNCTION_CLOSURE)
        items[FRIT_FUNCTION_CELLS] = *in;
    frit_value like = {.kind = FRIT_VALUE_FUNCTION, .constant = frame->instruction->k};
    return frit_compound(ev, like, FRIT_FUNCTION_ITEM_COUNT, items);
}

/* Only a module that has been imported before, because importing runs its code. */
static const frit_value *import(frit_eval *ev, PyObject *name, const frit_value *const in[])
{
    const char *text = frit_text(ev, name);
    PyObject *modules = PyImport_GetModuleDict(), *module = PyDict_GetItem(modules, name);
    if (module && frit_is_constant(in[1], Py_None))
        module = PyDict_GetItemString(modules,
                                      frit_format(ev->ctx, "%.*s", (int)strcspn(text, "."), text));
    if (!module || !PyModule_Check(module) || !frit_is_int(frit_node_of(ev, in[0]), 0))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, frit_format(ev->ctx, "importing '%s'", text));
    return frit_look_outside(ev, frit_route_to(ev->boundary, FRIT_ROUTE_FIXED, NULL, module));
}

static const frit_value *import_from(frit_eval *ev, const frit_value *module, PyObject *name)
{
    const frit_value *value = frit_find_attribute(ev, module, name);
    if (value != &frit_unbound)
        return value;
    return frit_break(ev, FRIT_BREAK_UNSUPPORTED,
                      frit_format(ev->ctx, "importing '%s'", frit_text(ev, name)));
}

/* An `np.errstate` that capture has accepted changes nothing, and lets exceptions through. */
static const frit_value *enter_with(frit_eval *ev, const frit_value *manager)
{
    if (!(manager = frit_force(ev, manager)))
        return NULL;
    if (manager->kind != FRIT_VALUE_DEFERRED || strcmp(frit_type_name(manager), "errstate") != 0)
        return frit_break(ev, FRIT_BREAK_CONTEXT_MANAGER, frit_type_name(manager));
    return frit_tuple_value(ev, FRIT_ITEMS(frit_none_value(ev), manager));
}

static const frit_value *yield(frit_eval *ev, const frit_frame *frame, const frit_value *item)
{
    if (frame->instruction->cover & FRIT_COVER_TRY)
        return frit_break(ev, FRIT_BREAK_GENERATOR, "suspended inside a 'try' block");
    return frit_none_if(ev, frame->consumer->receive(ev, item, frame->consumer->data));
}

/* The inner generator runs on the outer one's consumer. */
static const frit_value *yield_from(frit_eval *ev, const frit_frame *frame,
                                    const frit_value *iterable)
{
    if (frame->instruction->cover & FRIT_COVER_TRY)
        return frit_break(ev, FRIT_BREAK_GENERATOR, "suspended inside a 'try' block");
    const frit_value *inner = frit_iterate(ev, iterable);
    if (inner && !frit_is_generator(inner))
        inner = frit_call_helper(ev, "generate", FRIT_ARGS(inner));
    return inner ? frit_run_generator(ev, inner, frame->consumer) : NULL;
}

/* Gives what the instruction pushes: a tuple, top first, if that is not one value. */
static const frit_value *compute(frit_eval *ev, void *data)
{
    frit_frame *frame = data;
    int n = frame->instruction->n;
    PyObject *k = frame->instruction->k;
    frit_opcode op = frame->instruction->op;
    const frit_value *const *in = frame->stack + frame->depth - frit_stack_effect_of(op, n).pops;
    frit_member *cell;
    frit_node *truth;

    switch (op) {
    case FRIT_PY_YIELD_FROM:
        return yield_from(ev, frame, in[0]);
    case FRIT_PY_LOAD_CONST:
        return frit_constant_value(ev, k);
    case FRIT_PY_LOAD_LOCAL:
        return bound(ev, frame, frame->object->locals[n].value);
    case FRIT_PY_DELETE_LOCAL:
        if (!bound(ev, frame, frame->object->locals[n].value))
            return NULL;
        store_local(ev, frame, &frit_unbound);
        return frit_none_value(ev);
    case FRIT_PY_LOAD_CELL:
        return (cell = cell_in(ev, frame)) ? bound(ev, frame, cell->value) : NULL;
    case FRIT_PY_STORE_CELL:
        return frit_none_if(ev, (cell = cell_in(ev, frame)) && frit_assign_member(ev, cell, in[0]));
    case FRIT_PY_LOAD_GLOBAL:
        return frit_load_global(ev, k);
    case FRIT_PY_STORE_GLOBAL:
        return frit_none_if(ev, frit_store_global(ev, k, in[0]));
    case FRIT_PY_LOAD_ATTR:
        return frit_get_attribute(ev, in[0], k);
    case FRIT_PY_STORE_ATTR:
        return frit_none_if(ev, frit_set_attribute(ev, in[1], k, in[0]));
    case FRIT_PY_LOAD_ITEM:
        return frit_get_item(ev, in[0], in[1]);
    case FRIT_PY_STORE_ITEM:
        return frit_none_if(ev, frit_set_item(ev, in[1], in[2], in[0]));
    case FRIT_PY_DELETE_ITEM:
        return frit_none_if(ev, frit_set_item(ev, in[0], in[1], &frit_unbound));

    case FRIT_PY_NEGATIVE:
    case FRIT_PY_POSITIVE:
    case FRIT_PY_INVERT:
        return frit_unary_operator(ev, op, in[0]);
    case FRIT_PY_NOT:
        truth = frit_truth_of(ev, in[0]);
        return truth ? truth_value(ev, frit_unary(ev->b, FRIT_OP_NOT, truth)) : NULL;
    case FRIT_PY_BINARY:
    case FRIT_PY_INPLACE:
        return frit_binary_operator(ev, (frit_operator)n, op == FRIT_PY_INPLACE, in[0], in[1]);
    case FRIT_PY_COMPARE:
        return frit_compare(ev, n, in[0], in[1]);
    case FRIT_PY_IS:
        return truth_value(ev, frit_identical(ev, in[0], in[1]));
    case FRIT_PY_CONTAINS:
        return truth_value(ev, frit_contains(ev, in[1], in[0]));

    case FRIT_PY_BUILD_TUPLE:
        return frit_tuple_value(ev, n, in);
    case FRIT_PY_BUILD_LIST:
        return frit_new_list(ev, n, in);
    case FRIT_PY_BUILD_SET:
    case FRIT_PY_BUILD_DICT:
        return build_dict(ev, op == FRIT_PY_BUILD_SET, n, in);
    case FRIT_PY_BUILD_SLICE:
        return frit_compound(ev, (frit_value){.kind = FRIT_VALUE_SLICE}, 3, in);
    case FRIT_PY_BUILD_STRING:
        return frit_concatenate_text(ev, &(frit_args){n, in, NULL});
    case FRIT_PY_FORMAT:
        return frit_text_helper(ev, "format_field", FRIT_ARGS(in[0], frit_int_value(ev, n), in[1]));
    case FRIT_PY_LIST_APPEND:
        return frit_none_if(ev, frit_list_append(ev, in[-n]->object, in[0]));
    case FRIT_PY_LIST_EXTEND:
        return frit_none_if(ev, frit_list_extend(ev, in[-n]->object, in[0]));
    case FRIT_PY_SET_ADD:
        return frit_none_if(ev, frit_add_to_set(ev, in[-n], in[0]));
    case FRIT_PY_SET_UPDATE:
        return frit_call_helper(ev, "add_all", FRIT_ARGS(in[-n], in[0]));
    case FRIT_PY_DICT_ADD:
        return frit_none_if(ev, frit_set_item(ev, in[-n], in[0], in[1]));
    case FRIT_PY_DICT_UPDATE:
        return frit_call_helper(ev, "unite_in_place", FRIT_ARGS(in[-n], in[0]));
    case FRIT_PY_DICT_MERGE:
        return frit_call_helper(ev, "add_keywords", FRIT_ARGS(in[-n], in[0]));
    case FRIT_PY_LIST_TO_TUPLE:
        return frit_unpack(ev, in[0]);
    case FRIT_PY_UNPACK:
        return unpack(ev, in[0], n);
    case FRIT_PY_UNPACK_STARRED:
        return unpack_starred(ev, in[0], n % 256, n / 256);
    case FRIT_PY_GET_ITER:
        return frit_iterate(ev, in[0]);

    case FRIT_PY_CALL:
        return frit_invoke(
            ev, in[0], &(frit_args){n, in + 1, PyTuple_Check(k) && PyTuple_GET_SIZE(k) ? k : NULL});
    case FRIT_PY_CALL_UNPACKED:
        return frit_invoke_unpacked(ev, in[0], in[1], n ? in[2] : NULL);
    case FRIT_PY_SUPER:
        return frit_invoke(ev, in[0], FRIT_ARGS(in[1], in[2]));
    case FRIT_PY_MAKE_FUNCTION:
        return make_function(ev, frame, in);
    case FRIT_PY_IMPORT:
        return import(ev, k, in);
    case FRIT_PY_IMPORT_FROM:
        return import_from(ev, in[-1], k);
    case FRIT_PY_ENTER_WITH:
        return enter_with(ev, in[0]);
    case FRIT_PY_EXIT_WITH:
        return frit_none_value(ev);
    case FRIT_PY_YIELD:
        return yield(ev, frame, in[0]);
    default:
        FRIT_UNREACHABLE();
    }
}

/* Those that only move values about, and so never look at one. */
static bool shuffle(frit_eval *ev, frit_frame *frame)
{
    int n = frame->instruction->n;
    const frit_value **top = frame->stack + frame->depth;
    switch (frame->instruction->op) {
    case FRIT_PY_POP:
        frame->depth--;
        return true;
    case FRIT_PY_COPY:
        frame->stack[frame->depth++] = top[-n];
        return true;
    case FRIT_PY_SWAP: {
        const frit_value *other = top[-n];
        top[-n] = top[-1];
        top[-1] = other;
        return true;
    }
    case FRIT_PY_STORE_LOCAL:
        store_local(ev, frame, frame->stack[--frame->depth]);
        return true;
    case FRIT_PY_CLEAR_LOCAL:
        store_local(ev, frame, &frit_unbound);
        return true;
    case FRIT_PY_MAKE_CELL: {
        frit_member *local = &frame->object->locals[n];
        frit_heap_write(&ev->machine->heap, local, frit_cell_value(ev, local->value));
        return true;
    }
    default:
        return false;
    }
}

bool frit_step_instruction(frit_eval *ev, frit_frame *frame)
{
    if (shuffle(ev, frame))
        return true;
    const frit_instruction *instruction = frame->instruction;
    const frit_value *result = frit_for_alternatives(ev, compute, frame);
    if (!result)
        return false;

    frit_stack_effect effect = frit_stack_effect_of(instruction->op, instruction->n);
    frame->depth -= effect.pops;
    bool several = instruction->op == FRIT_PY_UNPACK || instruction->op == FRIT_PY_UNPACK_STARRED ||
                   instruction->op == FRIT_PY_ENTER_WITH;
    if (several && result->kind != FRIT_VALUE_TUPLE)
        return frit_break(ev, FRIT_BREAK_VARIES, "what is unpacked has several types");
    for (int k = effect.pushes; k-- > 0;)
        frame->stack[frame->depth++] = several ? result->items[k] : result;
    return true;
}

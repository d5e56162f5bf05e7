/* compare.c: truth, comparison, identity and membership. */
#include "boundary/guard.h"
#include "capture/attribute.h"
#include "capture/call.h"
#include "capture/dict.h"
#include "capture/list.h"
#include "capture/operators.h"
#include "capture/wide_ints.h"
#include "numeric/numeric.h"

frit_node *frit_truth_of(frit_eval *ev, const frit_value *value)
{
    const frit_value *bits = value ? frit_as_uint64(ev, value) : NULL;
    if (!(value = frit_force(ev, bits ? bits : value)))
        return NULL;
    if (frit_has_python_method(ev, value, "__bool__"))
        return frit_truth_of(ev, frit_call_method(ev, value, "__bool__"));
    bool sized = frit_has_python_method(ev, value, "__len__");
    if (value->kind == FRIT_VALUE_CONSTANT && !sized) {
        int truth = PyObject_IsTrue(value->constant);
        return truth < 0 ? frit_raise_pending(ev) : frit_truth(ev->b, truth);
    }
    if (frit_is_numeric(value))
        return frit_numeric_truth(ev, value);

    PyTypeObject *type = frit_type_of(value);
    if (PyType_GetSlot(type, Py_nb_bool) && value->kind != FRIT_VALUE_RANGE)
        return frit_break(ev, FRIT_BREAK_OPERANDS, "bool", type->tp_name);
    if (!PyType_GetSlot(type, Py_sq_length) && !PyType_GetSlot(type, Py_mp_length))
        return frit_truth(ev->b, true);
    frit_node *length = frit_length_of(ev, value);
    return length ? frit_binary(ev->b, FRIT_OP_LT, frit_int(ev->b, 0), length) : NULL;
}

/* Identity */

static bool is_singleton(const frit_value *value)
{
    return value->kind == FRIT_VALUE_CONSTANT &&
           (value->constant == Py_None || value->constant == Py_Ellipsis);
}

/* A test of the tag alone leaves a fact behind, by which later uses drop alternatives. */
static frit_node *union_is(frit_eval *ev, const frit_value *value, const frit_value *singleton)
{
    frit_node *is = frit_truth(ev->b, false);
    for (int k = 0; k < value->count; k++) {
        frit_node *test = frit_alternative_test(ev->b, value, k);
        if (test && frit_is_constant(value->items[k], singleton->constant))
            is = test;
    }
    return is;
}

static frit_node *same_array(frit_eval *ev, const frit_value *x, const frit_value *y)
{
    if (x->route && y->route)
        return frit_truth(ev->b, frit_guard_same(ev->boundary, x->route, y->route));
    bool alike = frit_dtype_of(x) == frit_dtype_of(y) && x->view->rank == y->view->rank;
    if (alike && (x->flags | y->flags) & FRIT_IS_MERGED)
        return frit_break(ev, FRIT_BREAK_NEEDS_CONSTANT, "whether two arrays are one object");
    return frit_truth(ev->b, false);
}

static frit_node *is_constant_object(frit_eval *ev, const frit_value *value, PyObject *constant)
{
    const frit_route *fixed = frit_route_to(ev->boundary, FRIT_ROUTE_FIXED, NULL, constant);
    return frit_truth(ev->b, value->route && frit_guard_same(ev->boundary, value->route, fixed));
}

frit_node *frit_identical(frit_eval *ev, const frit_value *x, const frit_value *y)
{
    if (!(x = frit_settle(ev, x)) || !(y = frit_settle(ev, y)))
        return NULL;
    if (x->kind == FRIT_VALUE_UNION && is_singleton(y))
        return union_is(ev, x, y);
    if (!(x = frit_force(ev, x)) || !(y = frit_force(ev, y)))
        return NULL;
    PyTypeObject *type = frit_type_of(x);
    if (x == y || type != frit_type_of(y))
        return frit_truth(ev->b, x == y);
    if (x->kind == FRIT_VALUE_ARRAY)
        return same_array(ev, x, y);
    if (type == &PyBool_Type || type == &PyBoolArrType_Type)
        return frit_binary(ev->b, FRIT_OP_EQ, frit_node_of(ev, x), frit_node_of(ev, y));
    if (x->route && y->route)
        return frit_truth(ev->b, frit_guard_same(ev->boundary, x->route, y->route));
    if (x->object && y->kind == FRIT_VALUE_CONSTANT)
        return is_constant_object(ev, x, y->constant);
    if (y->object && x->kind == FRIT_VALUE_CONSTANT)
        return is_constant_object(ev, y, x->constant);
    if (x->kind == FRIT_VALUE_CONSTANT && y->kind == FRIT_VALUE_CONSTANT &&
        (x->constant == y->constant || !frit_is_plain_value(x->constant) ||
         PyObject_RichCompareBool(x->constant, y->constant, Py_EQ) == 0))
        return frit_truth(ev->b, x->constant == y->constant);
    if (x->object && y->object && !x->object->frozen && !y->object->frozen)
        return frit_truth(ev->b, false);
    return frit_break(ev, FRIT_BREAK_OPERANDS, "is", type->tp_name);
}

/* Comparison */

static const struct {
    const char *symbol, *name, *reflected;
} comparisons[] = {
    [Py_LT] = {"<", "__lt__", "__gt__"},  [Py_LE] = {"<=", "__le__", "__ge__"},
    [Py_EQ] = {"==", "__eq__", "__eq__"}, [Py_NE] = {"!=", "__ne__", "__ne__"},
    [Py_GT] = {">", "__gt__", "__lt__"},  [Py_GE] = {">=", "__ge__", "__le__"},
};

static const frit_value *answer(frit_eval *ev, int op, frit_node *equal)
{
    if (equal && op == Py_NE)
        equal = frit_unary(ev->b, FRIT_OP_NOT, equal);
    return frit_scalar_value(ev, equal, true);
}

static bool is_named_nan(const frit_value *value)
{
    return value->kind == FRIT_VALUE_CONSTANT && PyFloat_Check(value->constant) &&
           isnan(PyFloat_AS_DOUBLE(value->constant));
}

/* As containers compare their items. */
static frit_node *items_equal(frit_eval *ev, const frit_value *x, const frit_value *y)
{
    if (!(x = frit_force(ev, x)) || !(y = frit_force(ev, y)))
        return NULL;
    if (x == y)
        return frit_truth(ev->b, true);
    return frit_truth_of(ev, is_named_nan(x) || is_named_nan(y)
                                 ? frit_call_helper(ev, "same_item", FRIT_ARGS(x, y))
                                 : frit_compare(ev, Py_EQ, x, y));
}

/* The items of a tuple or list, if all are known and comparing them can have no effect. Then
 * there is no need to stop at the first that decides, and so none for a branch. */
static const frit_value *simple_items(frit_eval *ev, const frit_value *sequence)
{
    if (frit_is_run_time_list(sequence))
        return NULL;
    const frit_value *items = frit_contents_of(ev, sequence);
    for (int k = 0; items && k < items->count; k++) {
        const frit_value *item = frit_settle(ev, items->items[k]);
        if (!item || (item->kind != FRIT_VALUE_CONSTANT && item->kind != FRIT_VALUE_SCALAR))
            return NULL;
    }
    return items;
}

static const frit_value *compare_sequences(frit_eval *ev, int op, const frit_value *x,
                                           const frit_value *y)
{
    if (op != Py_EQ && op != Py_NE) {
        bool less = op == Py_LT || op == Py_LE, or_equal = op == Py_LE || op == Py_GE;
        return frit_call_helper(
            ev, "precedes", FRIT_ARGS(less ? x : y, less ? y : x, frit_bool_value(ev, or_equal)));
    }
    const frit_value *left = simple_items(ev, x), *right = left ? simple_items(ev, y) : NULL;
    if (frit_unwinding(ev))
        return NULL;
    if (!right)
        return answer(ev, op,
                      frit_truth_of(ev, frit_call_helper(ev, "sequences_equal", FRIT_ARGS(x, y))));

    frit_node *all = frit_truth(ev->b, left->count == right->count);
    for (int k = 0; !frit_is_int(all, 0) && k < left->count; k++) {
        frit_node *equal = items_equal(ev, left->items[k], right->items[k]);
        if (!equal)
            return NULL;
        all = frit_binary(ev->b, FRIT_OP_AND, all, equal);
    }
    return answer(ev, op, all);
}

/* Whether `==` with a value of any other type is false. */
static bool equals_only_its_kind(const frit_value *value)
{
    PyTypeObject *type = frit_type_of(value);
    return frit_is_tuple_or_list(value) || frit_is_python_number(value) || frit_is_dict(value) ||
           type == &PyUnicode_Type || type == &PySlice_Type || type == &PyRange_Type ||
           type->tp_richcompare == PyBaseObject_Type.tp_richcompare || type == Py_TYPE(Py_None) ||
           type == &PyType_Type;
}

static const frit_value *compare_others(frit_eval *ev, int op, const frit_value *x,
                                        const frit_value *y)
{
    bool equality = op == Py_EQ || op == Py_NE;
    if (frit_is_tuple_or_list(x) && frit_is_tuple_or_list(y) &&
        PyType_IsSubtype(frit_type_of(x), &PyTuple_Type) ==
            PyType_IsSubtype(frit_type_of(y), &PyTuple_Type))
        return compare_sequences(ev, op, x, y);
    if (equality && x->kind == FRIT_VALUE_SLICE && y->kind == FRIT_VALUE_SLICE)
        return compare_sequences(ev, op, frit_tuple_value(ev, x->count, x->items),
                                 frit_tuple_value(ev, y->count, y->items));
    if (equality && frit_is_dict(x) && frit_is_dict(y))
        return answer(ev, op,
                      frit_truth_of(ev, frit_call_helper(ev, "dicts_equal", FRIT_ARGS(x, y))));

    PyTypeObject *type = frit_type_of(x);
    if (equality && equals_only_its_kind(x) && equals_only_its_kind(y) &&
        (type != frit_type_of(y) || type->tp_richcompare == PyBaseObject_Type.tp_richcompare))
        return answer(ev, op, frit_identical(ev, x, y));
    return frit_refuse_operands(ev, comparisons[op].symbol, x, y);
}

/* Such an int compares with another as its uint64 does. */
static const frit_value *compare_wide(frit_eval *ev, int op, const frit_value *x,
                                      const frit_value *y)
{
    const frit_value *operands[] = {x, y};
    for (int k = 0; k < 2; k++) {
        const frit_value *bits = frit_as_uint64(ev, operands[k]);
        if (!(operands[k] = bits ? bits : frit_force(ev, operands[k])))
            return NULL;
        if (!bits && frit_type_of(operands[k]) != &PyLong_Type)
            return frit_refuse_wide(ev, k ? x : y);
    }
    const frit_value *result = frit_numeric_compare(ev, op, operands[0], operands[1]);
    return result ? frit_scalar_value(ev, result->node, true) : NULL;
}

const frit_value *frit_compare(frit_eval *ev, int op, const frit_value *x, const frit_value *y)
{
    if (!(x = frit_choose(ev, x)) || !(y = frit_choose(ev, y)))
        return NULL;
    if (x->kind == FRIT_VALUE_WIDE || y->kind == FRIT_VALUE_WIDE)
        return compare_wide(ev, op, x, y);
    if (!(x = frit_force(ev, x)) || !(y = frit_force(ev, y)))
        return NULL;
    const frit_value *result =
        frit_try_special(ev, comparisons[op].name, comparisons[op].reflected, x, y);
    if (result != &frit_unbound)
        return result;
    bool tuples = x->kind == FRIT_VALUE_TUPLE && y->kind == FRIT_VALUE_TUPLE;
    if (op == Py_NE && !tuples &&
        (frit_has_python_method(ev, x, "__eq__") || frit_has_python_method(ev, y, "__eq__")))
        return answer(ev, op, frit_truth_of(ev, frit_compare(ev, Py_EQ, x, y)));
    if (op == Py_EQ && frit_has_python_method(ev, x, "__eq__") && !frit_is_numpys(y))
        return answer(ev, op, frit_identical(ev, x, y));

    if (x->kind == FRIT_VALUE_CONSTANT && y->kind == FRIT_VALUE_CONSTANT)
        return frit_folded(ev, PyObject_RichCompare(x->constant, y->constant, op));
    bool ordering = op != Py_EQ && op != Py_NE;
    if (ordering && (frit_is_constant(x, Py_None) || frit_is_constant(y, Py_None)))
        return frit_refuse_operands(ev, comparisons[op].symbol, x, y);
    if (frit_is_numpys(x) || frit_is_numpys(y) || (frit_is_numeric(x) && frit_is_numeric(y)))
        return frit_numeric_compare(ev, op, x, y);
    return compare_others(ev, op, x, y);
}

/* Membership */

static frit_node *among_simple_items(frit_eval *ev, const frit_value *items, const frit_value *item)
{
    frit_node *any = frit_truth(ev->b, false);
    for (int k = 0; !frit_is_int(any, 1) && k < items->count; k++) {
        frit_node *equal = items_equal(ev, items->items[k], item);
        if (!equal)
            return NULL;
        any = frit_binary(ev->b, FRIT_OP_OR, any, equal);
    }
    return any;
}

frit_node *frit_contains(frit_eval *ev, const frit_value *container, const frit_value *item)
{
    if (!(container = frit_force(ev, container)) || !(item = frit_force(ev, item)))
        return NULL;
    if (frit_has_python_method(ev, container, "__contains__"))
        return frit_truth_of(ev, frit_call_special(ev, "__contains__", FRIT_ARGS(container, item)));
    if (container->kind == FRIT_VALUE_DICT_VIEW && container->flags == FRIT_DICT_KEYS)
        return frit_contains(ev, container->items[0], item);

    bool at_run_time = item->kind == FRIT_VALUE_SCALAR;
    if (container->object && container->object->kind == FRIT_OBJECT_DICT && !at_run_time &&
        !frit_must_search(ev, container->object)) {
        const frit_value *found = frit_dict_lookup(ev, container->object, item);
        return found ? frit_truth(ev->b, found != &frit_unbound) : NULL;
    }
    if (container->kind == FRIT_VALUE_CONSTANT && !at_run_time) {
        PyObject *constant = frit_demand(ev, item, "what is looked for");
        int found = constant ? PySequence_Contains(container->constant, constant) : 0;
        return !constant ? NULL : found < 0 ? frit_raise_pending(ev) : frit_truth(ev->b, found);
    }
    const frit_value *items = frit_is_tuple_or_list(container) ? simple_items(ev, container) : NULL;
    if (frit_unwinding(ev))
        return NULL;
    if (items && item->kind != FRIT_VALUE_ARRAY)
        return among_simple_items(ev, items, item);
    return frit_truth_of(ev, frit_call_helper(ev, "contains", FRIT_ARGS(container, item)));
}

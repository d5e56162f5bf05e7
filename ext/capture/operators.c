#include "capture/operators.h"

#include "capture/attribute.h"
#include "capture/call.h"
#include "capture/list.h"
#include "capture/wide_ints.h"
#include "numeric/numeric.h"

/* A constant is not folded into one of more bits or items than this. */
enum { MAX_FOLDED_SIZE = 1 << 16 };
/* A longer list is repeated at run time. */
enum { MAX_REPEATED_ITEMS = 64 };

static PyObject *power(PyObject *x, PyObject *y)
{
    return PyNumber_Power(x, y, Py_None);
}

static const struct {
    const char *name;
    binaryfunc fold;
} operators[] = {
    [FRIT_OPERATOR_ADD] = {"add", PyNumber_Add},
    [FRIT_OPERATOR_AND] = {"and", PyNumber_And},
    [FRIT_OPERATOR_FLOORDIV] = {"floordiv", PyNumber_FloorDivide},
    [FRIT_OPERATOR_LSHIFT] = {"lshift", PyNumber_Lshift},
    [FRIT_OPERATOR_MATMUL] = {"matmul", PyNumber_MatrixMultiply},
    [FRIT_OPERATOR_MUL] = {"mul", PyNumber_Multiply},
    [FRIT_OPERATOR_MOD] = {"mod", PyNumber_Remainder},
    [FRIT_OPERATOR_OR] = {"or", PyNumber_Or},
    [FRIT_OPERATOR_POW] = {"pow", power},
    [FRIT_OPERATOR_RSHIFT] = {"rshift", PyNumber_Rshift},
    [FRIT_OPERATOR_SUB] = {"sub", PyNumber_Subtract},
    [FRIT_OPERATOR_TRUEDIV] = {"truediv", PyNumber_TrueDivide},
    [FRIT_OPERATOR_XOR] = {"xor", PyNumber_Xor},
};

bool frit_is_tuple_or_list(const frit_value *value)
{
    return value->kind == FRIT_VALUE_TUPLE || frit_is_list(value);
}

const frit_value *frit_unary_operator(frit_eval *ev, frit_opcode op, const frit_value *x)
{
    int k = op == FRIT_PY_NEGATIVE ? 0 : op == FRIT_PY_POSITIVE ? 1 : 2;
    static const char *const names[] = {"__neg__", "__pos__", "__invert__"};
    const unaryfunc folds[] = {PyNumber_Negative, PyNumber_Positive, PyNumber_Invert};
    if (!(x = frit_force(ev, x)))
        return NULL;
    if (frit_has_python_method(ev, x, names[k]))
        return frit_call_method(ev, x, names[k]);
    /* Inverting a bool warns, in some versions. */
    if (x->kind == FRIT_VALUE_CONSTANT && !PyBool_Check(x->constant))
        return frit_folded(ev, folds[k](x->constant));
    if (frit_is_numeric(x))
        return frit_numeric_unary(ev, op, x);
    return frit_break(ev, FRIT_BREAK_OPERANDS, names[k], frit_type_name(x));
}

static const frit_value *try_method(frit_eval *ev, const char *name, const frit_value *self,
                                    const frit_value *other)
{
    if (!frit_has_python_method(ev, self, name))
        return &frit_unbound;
    const frit_value *result = frit_force(ev, frit_call_special(ev, name, FRIT_ARGS(self, other)));
    return result && frit_is_constant(result, Py_NotImplemented) ? &frit_unbound : result;
}

const frit_value *frit_try_special(frit_eval *ev, const char *forward, const char *reflected,
                                   const frit_value *x, const frit_value *y)
{
    PyTypeObject *left = frit_type_of(x), *right = frit_type_of(y);
    /* What a named tuple does not define, `tuple` answers for it. */
    bool inherits =
        left == right && x->kind == FRIT_VALUE_TUPLE && !frit_has_python_method(ev, x, forward);
    bool answers = reflected && !inherits && frit_has_python_method(ev, y, reflected);
    /* Python asks a subclass first, and a class written in C may answer for itself. */
    bool unsure =
        left != right && (PyType_IsSubtype(right, left) ||
                          !(frit_is_python_number(x) || frit_has_python_method(ev, x, forward)));
    if (answers && unsure)
        return frit_refuse_operands(ev, forward, x, y);
    const frit_value *result = try_method(ev, forward, x, y);
    return result == &frit_unbound && answers ? try_method(ev, reflected, y, x) : result;
}

void *frit_refuse_operands(frit_eval *ev, const char *symbol, const frit_value *x,
                           const frit_value *y)
{
    const char *types = frit_format(ev->ctx, "'%s' and '%s'", frit_type_name(x), frit_type_name(y));
    bool certain = (frit_is_constant(x, Py_None) && frit_is_numeric(y)) ||
                   (frit_is_constant(y, Py_None) && frit_is_numeric(x));
    if (certain)
        return frit_raise(ev, PyExc_TypeError, "unsupported operand type(s) for %s: %s", symbol,
                          types);
    return frit_break(ev, FRIT_BREAK_OPERANDS, symbol, types);
}

static bool is_huge(PyObject *count)
{
    int overflow;
    return PyLong_Check(count) &&
           (PyLong_AsLongLongAndOverflow(count, &overflow) > MAX_FOLDED_SIZE || overflow > 0);
}

static const frit_value *fold(frit_eval *ev, frit_operator op, PyObject *x, PyObject *y)
{
    bool raises = (op == FRIT_OPERATOR_POW || op == FRIT_OPERATOR_LSHIFT) && PyLong_Check(x);
    bool repeats = op == FRIT_OPERATOR_MUL && (PySequence_Check(x) || PySequence_Check(y));
    if ((raises && is_huge(y)) || (repeats && (is_huge(x) || is_huge(y))))
        return frit_break_limit(ev, "the size of a constant", MAX_FOLDED_SIZE);
    return frit_folded(ev, operators[op].fold(x, y));
}

static bool is_integer(const frit_value *value)
{
    if (value->kind == FRIT_VALUE_SCALAR)
        return frit_dtype_in(frit_dtype_of(value), value->python ? FRIT_BI : FRIT_I);
    return value->kind == FRIT_VALUE_CONSTANT && PyLong_Check(value->constant);
}

static const frit_value *repeat(frit_eval *ev, const frit_value *sequence, const frit_value *times)
{
    frit_node *node = frit_index_of(ev, times);
    bool list = frit_is_list(sequence);
    const frit_value *items = frit_contents_of(ev, sequence);
    int64_t count;
    if (!node || !items)
        return NULL;
    if (list && !(items->kind == FRIT_VALUE_TUPLE && frit_as_int(node, &count) &&
                  count <= MAX_REPEATED_ITEMS))
        return frit_call_helper(ev, "repeat_list", FRIT_ARGS(sequence, times));
    if (!frit_demand_int(ev, node, "the number of times that a tuple is repeated", &count))
        return NULL;

    const frit_value *result = frit_tuple_value(ev, 0, NULL);
    for (int64_t k = 0; result && items->count && k < count; k++)
        result = frit_join_tuples(ev, result, items);
    return result && list ? frit_new_list(ev, result->count, result->items) : result;
}

static const frit_value *concatenate(frit_eval *ev, const frit_value *x, const frit_value *y)
{
    if (frit_is_list(x) != frit_is_list(y))
        return frit_raise(ev, PyExc_TypeError, "can only concatenate %s (not \"%s\") to %s",
                          frit_type_name(x), frit_type_name(y), frit_type_name(x));
    if (!frit_is_list(x))
        return frit_join_tuples(ev, x, y);
    const frit_value *list = frit_new_list(ev, 0, NULL);
    bool filled =
        list && frit_list_extend(ev, list->object, x) && frit_list_extend(ev, list->object, y);
    return filled ? list : NULL;
}

/* UNBOUND if the operator is not one of a container's or a string's. */
static const frit_value *on_containers(frit_eval *ev, frit_operator op, bool in_place,
                                       const frit_value *x, const frit_value *y)
{
    bool text = frit_type_of(x) == &PyUnicode_Type;
    if (frit_is_run_time_tuple(x) || frit_is_run_time_tuple(y))
        return frit_break(ev, FRIT_BREAK_NEEDS_CONSTANT, "the length of a tuple");
    if (op == FRIT_OPERATOR_ADD && in_place && frit_is_list(x) && !frit_is_numeric(y))
        return frit_list_extend(ev, x->object, y) ? x : NULL;
    if (op == FRIT_OPERATOR_ADD && frit_is_tuple_or_list(x) && frit_is_tuple_or_list(y))
        return concatenate(ev, x, y);
    if (op == FRIT_OPERATOR_ADD && text && frit_type_of(y) == &PyUnicode_Type)
        return frit_concatenate_text(ev, FRIT_ARGS(x, y));
    if (op == FRIT_OPERATOR_MOD && text)
        return frit_text_helper(ev, "interpolate", FRIT_ARGS(x, y));
    if (op == FRIT_OPERATOR_OR && frit_is_dict(x) && frit_is_dict(y))
        return frit_call_helper(ev, in_place ? "unite_in_place" : "unite", FRIT_ARGS(x, y));
    if (op == FRIT_OPERATOR_MUL && in_place && frit_is_list(x) && is_integer(y))
        return frit_call_helper(ev, "repeat_in_place", FRIT_ARGS(x, y));
    if (in_place && frit_is_list(x))
        return frit_refuse_operands(ev, frit_operator_symbol(op), x, y);
    if (op == FRIT_OPERATOR_MUL && frit_is_tuple_or_list(x) && is_integer(y))
        return repeat(ev, x, y);
    if (op == FRIT_OPERATOR_MUL && frit_is_tuple_or_list(y) && is_integer(x))
        return repeat(ev, y, x);
    return &frit_unbound;
}

static const frit_value *on_instances(frit_eval *ev, frit_operator op, bool in_place,
                                      const frit_value *x, const frit_value *y)
{
    const char *name = operators[op].name;
    const frit_value *result = &frit_unbound;
    if (in_place)
        result = try_method(ev, frit_format(ev->ctx, "__i%s__", name), x, y);
    if (result != &frit_unbound)
        return result;
    const char *reflected =
        frit_type_of(x) == frit_type_of(y) ? NULL : frit_format(ev->ctx, "__r%s__", name);
    return frit_try_special(ev, frit_format(ev->ctx, "__%s__", name), reflected, x, y);
}

static bool is_array_like(const frit_value *value)
{
    return frit_is_numeric(value) || frit_is_tuple_or_list(value) ||
           value->kind == FRIT_VALUE_RANGE;
}

static const frit_value *binary(frit_eval *ev, frit_operator op, bool in_place, const frit_value *x,
                                const frit_value *y)
{
    if (!(x = frit_force(ev, x)) || !(y = frit_force(ev, y)))
        return NULL;
    const frit_value *result = &frit_unbound;
    if (!frit_is_numeric(x) || !frit_is_numeric(y))
        result = on_instances(ev, op, in_place, x, y);
    if (result == &frit_unbound && x->kind == FRIT_VALUE_CONSTANT && y->kind == FRIT_VALUE_CONSTANT)
        return fold(ev, op, x->constant, y->constant);
    if (result == &frit_unbound)
        result = on_containers(ev, op, in_place, x, y);
    if (result != &frit_unbound)
        return result;

    bool has_array = x->kind == FRIT_VALUE_ARRAY || y->kind == FRIT_VALUE_ARRAY;
    if (!is_array_like(x) || !is_array_like(y) || !(frit_is_numeric(x) || frit_is_numeric(y)) ||
        (op == FRIT_OPERATOR_MATMUL && !has_array))
        return frit_refuse_operands(ev, frit_operator_symbol(op), x, y);
    if (op == FRIT_OPERATOR_MATMUL)
        return frit_call_helper(ev, in_place ? "matmul_in_place" : "matmul", FRIT_ARGS(x, y));
    return frit_numeric_binary(ev, op, in_place, x, y);
}

const frit_value *frit_binary_operator(frit_eval *ev, frit_operator op, bool in_place,
                                       const frit_value *x, const frit_value *y)
{
    if (!(x = frit_choose(ev, x)) || !(y = frit_choose(ev, y)))
        return NULL;
    const frit_value *result = frit_wide_binary(ev, op, x, y);
    if (result != &frit_unbound)
        return result;
    size_t failures = ev->graph->failures.count;
    result = binary(ev, op, in_place, x, y);
    if (!frit_is_python_number(x) || !frit_is_python_number(y))
        return result;
    return frit_trace_checks(ev, op, x, y, result, ev->graph->failures.count > failures);
}

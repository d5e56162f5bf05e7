/* builtins.c: the builtins that need the evaluator. frit._library.language has the rest. */
#include "capture/attribute.h"
#include "capture/call.h"
#include "capture/dict.h"
#include "capture/flow.h"
#include "capture/gradient.h"
#include "capture/iterator.h"
#include "capture/list.h"
#include "capture/operators.h"
#include "numeric/numeric.h"

static const frit_value *argument(frit_eval *ev, const frit_args *args, int k)
{
    return frit_force(ev, args->values[k]);
}

static const frit_value *none_if(frit_eval *ev, bool done)
{
    return done ? frit_none_value(ev) : NULL;
}

/* Types */

static const frit_value *call_type(frit_eval *ev, const frit_args *args)
{
    const frit_value *x = argument(ev, args, 0);
    return x ? frit_constant_value(ev, (PyObject *)frit_type_of(x)) : NULL;
}

/* 1, 0, or -1 once it has stopped. */
static int is_subclass(frit_eval *ev, PyTypeObject *type, const frit_value *classes)
{
    if (!(classes = frit_force(ev, classes)))
        return -1;
    int is = 0;
    for (int k = 0; classes->kind == FRIT_VALUE_TUPLE && !is && k < classes->count; k++)
        is = is_subclass(ev, type, classes->items[k]);
    if (classes->kind == FRIT_VALUE_TUPLE)
        return is;

    PyObject *class = classes->kind == FRIT_VALUE_CONSTANT ? classes->constant : Py_None;
    const char *meta = Py_TYPE(class)->tp_name;
    if (!strcmp(meta, "types.UnionType") || !strcmp(meta, "typing.Union"))
        return is_subclass(ev, type,
                           frit_new_constant(ev, PyObject_GetAttrString(class, "__args__")));
    if (PyType_Check(class) && !frit_has_python_method(ev, classes, "__instancecheck__"))
        return PyType_IsSubtype(type, (PyTypeObject *)class);
    if (strcmp(meta, "ABCMeta") != 0)
        frit_break(ev, FRIT_BREAK_OPERANDS, "isinstance", meta);
    else if ((is = PyObject_IsSubclass((PyObject *)type, class)) < 0)
        frit_keep(ev, NULL);
    return frit_unwinding(ev) ? -1 : is;
}

static const frit_value *call_isinstance(frit_eval *ev, const frit_args *args)
{
    const frit_value *x = argument(ev, args, 0);
    int is = x ? is_subclass(ev, frit_type_of(x), args->values[1]) : -1;
    return is < 0 ? NULL : frit_bool_value(ev, is);
}

static const frit_value *call_issubclass(frit_eval *ev, const frit_args *args)
{
    const frit_value *x = argument(ev, args, 0);
    if (x && (x->kind != FRIT_VALUE_CONSTANT || !PyType_Check(x->constant)))
        return frit_raise(ev, PyExc_TypeError, "issubclass() arg 1 must be a class");
    int is = x ? is_subclass(ev, (PyTypeObject *)x->constant, args->values[1]) : -1;
    return is < 0 ? NULL : frit_bool_value(ev, is);
}

static const frit_value *call_callable(frit_eval *ev, const frit_args *args)
{
    const frit_value *x = argument(ev, args, 0);
    return x ? frit_bool_value(ev, frit_type_of(x)->tp_call) : NULL;
}

static const frit_value *call_bool(frit_eval *ev, const frit_args *args)
{
    return frit_scalar_value(ev, frit_truth_of(ev, args->values[0]), true);
}

static const frit_value *call_index(frit_eval *ev, const frit_args *args)
{
    return frit_scalar_value(ev, frit_index_of(ev, args->values[0]), true);
}

static const frit_value *call_super(frit_eval *ev, const frit_args *args)
{
    return frit_compound(ev, (frit_value){.kind = FRIT_VALUE_SUPER}, 2, args->values);
}

/* Attributes */

static PyObject *attribute_name(frit_eval *ev, const frit_args *args)
{
    PyObject *name = frit_demand(ev, args->values[1], "the attribute's name");
    if (name && !PyUnicode_Check(name))
        return frit_raise(ev, PyExc_TypeError, "attribute name must be string");
    return name;
}

/* An AttributeError that a property raises would be caught here. */
static const frit_value *probe_attribute(frit_eval *ev, const frit_args *args)
{
    PyObject *name = attribute_name(ev, args);
    ev->machine->handlers++;
    const frit_value *value = name ? frit_find_attribute(ev, args->values[0], name) : NULL;
    ev->machine->handlers--;
    return value;
}

static const frit_value *call_getattr(frit_eval *ev, const frit_args *args)
{
    if (args->count == 3) {
        const frit_value *value = probe_attribute(ev, args);
        return value == &frit_unbound ? args->values[2] : value;
    }
    PyObject *name = attribute_name(ev, args);
    return name ? frit_get_attribute(ev, args->values[0], name) : NULL;
}

static const frit_value *call_hasattr(frit_eval *ev, const frit_args *args)
{
    const frit_value *value = probe_attribute(ev, args);
    return value ? frit_bool_value(ev, value != &frit_unbound) : NULL;
}

static const frit_value *call_setattr(frit_eval *ev, const frit_args *args)
{
    PyObject *name = attribute_name(ev, args);
    return none_if(ev, name && frit_set_attribute(ev, args->values[0], name, args->values[2]));
}

static const frit_value *call_plain_setattr(frit_eval *ev, const frit_args *args)
{
    PyObject *name = attribute_name(ev, args);
    return none_if(ev,
                   name && frit_set_plain_attribute(ev, args->values[0], name, args->values[2]));
}

/* Sequences */

static const frit_value *call_len(frit_eval *ev, const frit_args *args)
{
    return frit_scalar_value(ev, frit_length_of(ev, args->values[0]), true);
}

static const frit_value *call_slice(frit_eval *ev, const frit_args *args)
{
    const frit_value *none = frit_none_value(ev), *items[] = {none, none, none};
    for (int k = 0; k < args->count; k++)
        items[args->count == 1 ? 1 : k] = args->values[k];
    return frit_compound(ev, (frit_value){.kind = FRIT_VALUE_SLICE}, 3, items);
}

static const frit_value *call_range(frit_eval *ev, const frit_args *args)
{
    frit_builder *b = ev->b;
    frit_node *nodes[] = {frit_int(b, 0), NULL, frit_int(b, 1)};
    for (int k = 0; k < args->count; k++)
        if (!(nodes[args->count == 1 ? 1 : k] = frit_index_of(ev, args->values[k])))
            return NULL;
    frit_node *moves = frit_binary(b, FRIT_OP_NE, nodes[2], frit_int(b, 0));
    if (!frit_ensure(ev, moves, PyExc_ValueError, "range() arg 3 must not be zero"))
        return NULL;
    const frit_value *items[3];
    for (int k = 0; k < 3; k++)
        items[k] = frit_scalar_value(ev, nodes[k], true);
    return frit_compound(ev, (frit_value){.kind = FRIT_VALUE_RANGE}, 3, items);
}

static const frit_value *call_tuple(frit_eval *ev, const frit_args *args)
{
    return args->count ? frit_tuple_of(ev, args->values[0]) : frit_tuple_value(ev, 0, NULL);
}

static const frit_value *call_list(frit_eval *ev, const frit_args *args)
{
    const frit_value *list = frit_list_value(ev, 0, NULL);
    return !args->count || frit_list_extend(ev, list->object, args->values[0]) ? list : NULL;
}

static frit_object *self_of(frit_eval *ev, const frit_args *args, PyTypeObject *type)
{
    const frit_value *self = argument(ev, args, 0);
    if (self &&
        !(self->object && self->object->type == type && self->object->kind != FRIT_OBJECT_INSTANCE))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED,
                          frit_format(ev->ctx, "this method of a '%s'", frit_type_name(self)));
    return self ? self->object : NULL;
}

static const frit_value *list_append(frit_eval *ev, const frit_args *args)
{
    frit_object *list = self_of(ev, args, &PyList_Type);
    return none_if(ev, list && frit_list_append(ev, list, args->values[1]));
}

static const frit_value *list_extend(frit_eval *ev, const frit_args *args)
{
    frit_object *list = self_of(ev, args, &PyList_Type);
    return none_if(ev, list && frit_list_extend(ev, list, args->values[1]));
}

static const frit_value *list_pop(frit_eval *ev, const frit_args *args)
{
    frit_object *list = self_of(ev, args, &PyList_Type);
    return !list              ? NULL
           : args->count == 1 ? frit_list_pop_last(ev, list)
                              : frit_call_helper(ev, "pop_at", args);
}

/* Dicts and sets */

static const frit_value *view_of(frit_eval *ev, const frit_args *args, frit_dict_part part)
{
    frit_object *dict = self_of(ev, args, &PyDict_Type);
    return dict ? frit_dict_view(ev, dict->self, part) : NULL;
}

static const frit_value *dict_keys(frit_eval *ev, const frit_args *args)
{
    return view_of(ev, args, FRIT_DICT_KEYS);
}

static const frit_value *dict_values(frit_eval *ev, const frit_args *args)
{
    return view_of(ev, args, FRIT_DICT_VALUES);
}

static const frit_value *dict_items(frit_eval *ev, const frit_args *args)
{
    return view_of(ev, args, FRIT_DICT_ITEMS);
}

static const frit_value *dict_get(frit_eval *ev, const frit_args *args)
{
    frit_object *dict = self_of(ev, args, &PyDict_Type);
    const frit_value *value = dict ? frit_dict_lookup(ev, dict, args->values[1]) : NULL;
    return value != &frit_unbound ? value
           : args->count == 3     ? args->values[2]
                                  : frit_none_value(ev);
}

static const frit_value *call_set(frit_eval *ev, const frit_args *args)
{
    const frit_value *set = frit_dict_value(ev, &PySet_Type);
    return !args->count || frit_call_helper(ev, "add_all", FRIT_ARGS(set, args->values[0])) ? set
                                                                                            : NULL;
}

static const frit_value *set_add(frit_eval *ev, const frit_args *args)
{
    frit_object *set = self_of(ev, args, &PySet_Type);
    return none_if(
        ev, set && frit_dict_set(ev, set, frit_key_of(ev, args->values[1]), frit_none_value(ev)));
}

/* Iterators */

static const frit_value *call_iter(frit_eval *ev, const frit_args *args)
{
    const frit_value *x = argument(ev, args, 0), *iterator = frit_iterate(ev, x);
    if (!iterator || iterator == x || iterator->flags != FRIT_ITERATOR_SEQUENCE)
        return iterator;
    return frit_iterator_value(ev, FRIT_ITERATOR_NAMED_SEQUENCE, iterator->count, iterator->items);
}

static const frit_value *next_or_default(frit_eval *ev, int k, void *data)
{
    const frit_args *args = data;
    if (k == 0)
        return frit_take_next(ev, args->values[0]);
    if (!frit_finish_iteration(ev, args->values[0]))
        return NULL;
    return args->count == 2 ? args->values[1]
                            : frit_raise_value(ev, frit_constant_value(ev, PyExc_StopIteration));
}

static const frit_value *call_next(frit_eval *ev, const frit_args *args)
{
    const frit_value *iterator = argument(ev, args, 0);
    if (!iterator || frit_is_generator(iterator))
        return iterator ? frit_call_helper(ev, "first", args) : NULL;
    if (iterator->kind != FRIT_VALUE_ITERATOR)
        return frit_break(ev, FRIT_BREAK_OPERANDS, "next", frit_type_name(iterator));
    frit_node *more = frit_has_next(ev, iterator);
    if (!more)
        return NULL;
    frit_node *tests[] = {frit_is_int(more, 0) ? NULL : more, frit_truth(ev->b, true)};
    return frit_switch(ev, 2, tests, next_or_default, (void *)args);
}

static const frit_value *call_reversed(frit_eval *ev, const frit_args *args)
{
    return frit_reverse(ev, args->values[0]);
}

static const frit_value *call_enumerate(frit_eval *ev, const frit_args *args)
{
    const frit_value *inner = frit_iterate(ev, args->values[0]);
    frit_node *node =
        args->count == 2 && inner ? frit_index_of(ev, args->values[1]) : frit_int(ev->b, 0);
    const frit_value *start = inner ? frit_scalar_value(ev, node, true) : NULL;
    if (!start || frit_is_generator(inner))
        return start ? frit_call_helper(ev, "numbered", FRIT_ARGS(inner, start)) : NULL;
    return frit_iterator_value(ev, FRIT_ITERATOR_ENUMERATE,
                               FRIT_ITEMS(frit_cell_value(ev, start), inner));
}

static const frit_value *call_zip(frit_eval *ev, const frit_args *args)
{
    int count = frit_positional(args);
    int64_t strict = 0;
    if (count < args->count) {
        frit_node *truth = frit_truth_of(ev, args->values[count]);
        if (!truth || !frit_demand_int(ev, truth, "'strict'", &strict))
            return NULL;
    }
    const frit_value **inner = FRIT_NEW(ev->ctx, const frit_value *, count);
    for (int k = 0; k < count; k++) {
        if (!(inner[k] = frit_iterate(ev, args->values[k])))
            return NULL;
        for (int j = 0; j < k; j++)
            if (inner[j] == inner[k])
                return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "zipping an iterator with itself");
    }
    if (count && frit_is_generator(inner[0]) && !strict)
        return frit_call_helper(ev, "zip_generator", &(frit_args){count, inner, NULL});
    return frit_iterator_value(ev, strict ? FRIT_ITERATOR_STRICT_ZIP : FRIT_ITERATOR_ZIP, count,
                               inner);
}

/* Floating-point errors */

/* Compiled code neither warns nor raises, so only modes that would change that are a break. */
static const frit_value *call_errstate(frit_eval *ev, const frit_args *args, PyObject *class)
{
    for (int k = 0; k < args->count; k++) {
        PyObject *mode = frit_demand(ev, args->values[k], "the mode of np.errstate");
        if (!mode)
            return NULL;
        if (!PyUnicode_Check(mode) || (PyUnicode_CompareWithASCIIString(mode, "ignore") &&
                                       PyUnicode_CompareWithASCIIString(mode, "warn")))
            return frit_break(ev, FRIT_BREAK_UNSUPPORTED,
                              "np.errstate with a mode other than 'ignore' or 'warn'");
    }
    const frit_value *checked;
    if (frit_try_fold(ev, class, args, &checked) && !checked)
        return NULL;
    return frit_deferred(ev, frit_constant_value(ev, class), args);
}

/* The table */

typedef enum { EVALUATE, MAKE_TEXT, FOLD, ERRSTATE } treatment;

typedef struct {
    const char *name; /* An expression in frit._library.language. */
    const frit_value *(*evaluate)(frit_eval *ev, const frit_args *args);
    int least, most;     /* Positional arguments. */
    const char *keyword; /* The one that may follow them. */
    treatment treatment;
} builtin;

enum { ANY = INT_MAX };

static const builtin builtins[] = {
    {"type", call_type, 1, 1, NULL, EVALUATE},
    {"isinstance", call_isinstance, 2, 2, NULL, EVALUATE},
    {"issubclass", call_issubclass, 2, 2, NULL, EVALUATE},
    {"callable", call_callable, 1, 1, NULL, EVALUATE},
    {"bool", call_bool, 1, 1, NULL, EVALUATE},
    {"operator.index", call_index, 1, 1, NULL, EVALUATE},
    {"super", call_super, 2, 2, NULL, EVALUATE},
    {"getattr", call_getattr, 2, 3, NULL, EVALUATE},
    {"hasattr", call_hasattr, 2, 2, NULL, EVALUATE},
    {"setattr", call_setattr, 3, 3, NULL, EVALUATE},
    {"object.__setattr__", call_plain_setattr, 3, 3, NULL, EVALUATE},
    {"object.__new__", frit_new_instance, 1, 1, NULL, EVALUATE},
    {"tuple.__new__", frit_new_tuple, 2, 2, NULL, EVALUATE},
    {"len", call_len, 1, 1, NULL, EVALUATE},
    {"slice", call_slice, 1, 3, NULL, EVALUATE},
    {"range", call_range, 1, 3, NULL, EVALUATE},
    {"tuple", call_tuple, 0, 1, NULL, EVALUATE},
    {"list", call_list, 0, 1, NULL, EVALUATE},
    {"list.append", list_append, 2, 2, NULL, EVALUATE},
    {"list.extend", list_extend, 2, 2, NULL, EVALUATE},
    {"list.pop", list_pop, 1, 2, NULL, EVALUATE},
    {"dict.keys", dict_keys, 1, 1, NULL, EVALUATE},
    {"dict.values", dict_values, 1, 1, NULL, EVALUATE},
    {"dict.items", dict_items, 1, 1, NULL, EVALUATE},
    {"dict.get", dict_get, 2, 3, NULL, EVALUATE},
    {"set", call_set, 0, 1, NULL, EVALUATE},
    {"set.add", set_add, 2, 2, NULL, EVALUATE},
    {"iter", call_iter, 1, 1, NULL, EVALUATE},
    {"next", call_next, 1, 2, NULL, EVALUATE},
    {"reversed", call_reversed, 1, 1, NULL, EVALUATE},
    {"enumerate", call_enumerate, 1, 2, "start", EVALUATE},
    {"zip", call_zip, 0, ANY, "strict", EVALUATE},
    {"prim.track", frit_call_track, 1, 1, NULL, EVALUATE},
    {"prim.differentiably", frit_call_differentiably, 2, 2, NULL, EVALUATE},
    {"prim.gradient", frit_call_gradient, 3, 3, NULL, EVALUATE},
    {"prim.is_same", frit_call_is_same, 2, 2, NULL, EVALUATE},
    {"prim.set_slopes", frit_call_set_slopes, 3, 3, NULL, EVALUATE},
    {.name = "str", .treatment = MAKE_TEXT},
    {.name = "repr", .treatment = MAKE_TEXT},
    {.name = "format", .treatment = MAKE_TEXT},
    {.name = "str.format", .treatment = MAKE_TEXT},
    {.name = "join_text", .treatment = MAKE_TEXT},
    {.name = "ord", .treatment = FOLD},
    {.name = "chr", .treatment = FOLD},
    {.name = "int", .treatment = FOLD},
    {.name = "float", .treatment = FOLD},
    {.name = "frozenset", .treatment = FOLD},
    {.name = "np.errstate", .treatment = ERRSTATE},
};

/* Both live for ever. The first has each row's address by its callable's id. */
static PyObject *rows, *callables;

static PyObject *resolve(frit_eval *ev, const char *name)
{
    const char *dot = strchr(name, '.');
    const char *first = dot ? frit_format(ev->ctx, "%.*s", (int)(dot - name), name) : name;
    PyObject *module = frit_keep(ev, PyImport_ImportModule("builtins"));
    PyObject *object = PyDict_GetItemString(ev->machine->language, first);
    if (!object && module)
        object = frit_keep(ev, PyObject_GetAttrString(module, first));
    return object && dot ? frit_keep(ev, PyObject_GetAttrString(object, dot + 1)) : object;
}

bool frit_load_builtins(frit_eval *ev)
{
    if (rows)
        return true;
    PyObject *table = frit_keep(ev, PyDict_New()), *list = frit_keep(ev, PyList_New(0));
    for (size_t k = 0; table && list && k < FRIT_COUNT(builtins); k++) {
        PyObject *callable = resolve(ev, builtins[k].name);
        if (!callable || PyList_Append(list, callable) < 0)
            return false;
        frit_remember(table, callable, &builtins[k]);
    }
    if (!table || !list || PyErr_Occurred())
        return false;
    callables = Py_NewRef(list);
    rows = Py_NewRef(table);
    return true;
}

static bool fits(const builtin *row, const frit_args *args)
{
    int positional = frit_positional(args), named = args->count - positional;
    if (named &&
        (named > 1 || !row->keyword ||
         PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(args->keywords, 0), row->keyword)))
        return false;
    return positional >= row->least && args->count <= row->most;
}

bool frit_builtin_call(frit_eval *ev, PyObject *callee, const frit_args *args,
                       const frit_value **result)
{
    const builtin *row = frit_recall(rows, callee);
    if (!row)
        return false;
    if (row->treatment == FOLD)
        return frit_try_fold(ev, callee, args, result);
    if (row->treatment == MAKE_TEXT)
        *result = frit_make_text(ev, frit_constant_value(ev, callee), args);
    else if (row->treatment == ERRSTATE)
        *result = call_errstate(ev, args, callee);
    else if (fits(row, args))
        *result = row->evaluate(ev, args);
    else
        return false;
    return true;
}

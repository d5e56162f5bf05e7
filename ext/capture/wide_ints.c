#include "capture/wide_ints.h"

#include "numeric/convert.h"

enum { HOLDS_ALL = 1, MAX_CHECKS = 64 };

typedef struct frit_checks {
    frit_site *site;
    const struct frit_checks *next;
} frit_checks;

/* A Python int of any size. */
typedef struct {
    frit_node *low;   /* A u64. */
    frit_node *small; /* The i64 that it is, if it is certain to be one. */
    bool is_unsigned; /* It equals `low`, and may be too large for an i64. */
    const frit_checks *checks;
} integer;

static bool read_integer(frit_eval *ev, const frit_value *value, integer *n)
{
    frit_builder *b = ev->b;
    if (value->kind == FRIT_VALUE_WIDE) {
        *n = (integer){value->items[0]->node, NULL, value->flags == HOLDS_ALL, value->checks};
        return true;
    }
    if (!frit_is_python_number(value) || frit_type_of(value) != &PyLong_Type)
        return false;
    frit_node *small = frit_node_of(ev, value);
    if (small) {
        *n = (integer){frit_cast(b, FRIT_U64, small), small, false, value->checks};
        return true;
    }
    frit_slot low = {.u64 = PyLong_AsUnsignedLongLongMask(value->constant)};
    PyLong_AsUnsignedLongLong(value->constant);
    *n = (integer){frit_const(b, FRIT_U64, low), NULL, !PyErr_Occurred(), NULL};
    PyErr_Clear();
    return true;
}

static const frit_checks *with_check(frit_eval *ev, const frit_checks *checks, frit_site *site)
{
    int count = 0;
    for (const frit_checks *c = checks; c; c = c->next)
        if (c->site == site || ++count == MAX_CHECKS)
            return checks;
    return FRIT_COPY(ev->ctx, frit_checks, (&(frit_checks){site, checks}), 1);
}

static const frit_checks *joined(frit_eval *ev, const frit_checks *a, const frit_checks *b)
{
    for (; b; b = b->next)
        a = with_check(ev, a, b->site);
    return a;
}

static const frit_value *wide(frit_eval *ev, frit_node *low, int flags, const frit_checks *checks)
{
    frit_value like = {.kind = FRIT_VALUE_WIDE, .flags = flags, .checks = checks};
    return frit_compound(ev, like, FRIT_ITEMS(frit_scalar_value(ev, low, false)));
}

static const frit_value *narrow(frit_eval *ev, frit_node *bits)
{
    return frit_scalar_value(ev, frit_cast(ev->b, FRIT_I64, bits), true);
}

/* The op that gives the result's low bits from those of the operands, if there is one. */
static bool keeps_low_bits(frit_operator op, frit_op *scalar_op)
{
    static const struct {
        frit_operator op;
        frit_op scalar_op;
    } rows[] = {
        {FRIT_OPERATOR_ADD, FRIT_OP_ADD}, {FRIT_OPERATOR_SUB, FRIT_OP_SUB},
        {FRIT_OPERATOR_MUL, FRIT_OP_MUL}, {FRIT_OPERATOR_LSHIFT, FRIT_OP_SHL},
        {FRIT_OPERATOR_OR, FRIT_OP_OR},   {FRIT_OPERATOR_XOR, FRIT_OP_XOR},
    };
    for (size_t k = 0; k < FRIT_COUNT(rows); k++) {
        *scalar_op = rows[k].scalar_op;
        if (rows[k].op == op)
            return true;
    }
    return false;
}

/* Masks */

static bool is_natural(frit_builder *b, const integer *n)
{
    return n->is_unsigned || (n->small && frit_speculate(b, OP(LE, INT(0), n->small)));
}

static bool is_power_of_two(frit_eval *ev, const frit_value *value)
{
    PyObject *bits = value->kind == FRIT_VALUE_CONSTANT
                         ? frit_keep(ev, PyObject_CallMethod(value->constant, "bit_count", NULL))
                         : NULL;
    return bits && PyLong_AsLong(bits) == 1;
}

/* Whether `% modulus` is `& *mask`. */
static bool as_mask(frit_eval *ev, const frit_value *value, const integer *modulus, integer *mask)
{
    frit_builder *b = ev->b;
    if (value->kind == FRIT_VALUE_CONSTANT) {
        PyObject *one = frit_keep(ev, PyLong_FromLong(1));
        const frit_value *less =
            one ? frit_new_constant(ev, PyNumber_Subtract(value->constant, one)) : NULL;
        return less && is_power_of_two(ev, value) && read_integer(ev, less, mask) &&
               is_natural(b, mask);
    }
    frit_node *n = modulus->small, *less = n ? frit_offset(b, n, -1) : NULL;
    return n && frit_speculate(b, OP(AND, OP(LT, INT(0), n), OP(EQ, OP(AND, n, less), INT(0)))) &&
           read_integer(ev, frit_scalar_value(ev, less, true), mask);
}

static const frit_value *masked(frit_eval *ev, const integer *n, const integer *mask)
{
    frit_builder *b = ev->b;
    for (const frit_checks *c = n->checks; c; c = c->next) {
        ev->machine->has_learnt |= !c->site->wraps;
        c->site->wraps = true;
    }
    if (mask->small)
        return frit_scalar_value(ev, OP(AND, frit_cast(b, FRIT_I64, n->low), mask->small), true);
    return wide(ev, OP(AND, n->low, mask->low), HOLDS_ALL, NULL);
}

static bool needs_mask(const integer *n)
{
    return !n->small || n->checks;
}

/* Arithmetic */

static bool may_wrap(frit_eval *ev)
{
    const frit_site *site = frit_current_site(ev);
    return site->wraps && !site->is_checked && !ev->machine->checks_all_ints;
}

static bool ensure_natural(frit_eval *ev, const integer *n, frit_failure_kind kind,
                           const char *message)
{
    frit_builder *b = ev->b;
    return !n->small || frit_expect(ev, OP(LE, INT(0), n->small), kind, message);
}

static const frit_value *wrapped(frit_eval *ev, frit_op op, const integer *x, const integer *y)
{
    if (op == FRIT_OP_SHL && !ensure_natural(ev, y, FRIT_FAILURE_VALUE, "negative shift count"))
        return NULL;
    frit_node *low = frit_binary(ev->b, op, x->low, y->low);
    bool known = (x->small || x->is_unsigned) && (y->small || y->is_unsigned);
    if (known && (op == FRIT_OP_OR || op == FRIT_OP_XOR)) {
        const char *why = "a Python int outgrew 64 bits";
        bool natural = ensure_natural(ev, x, FRIT_FAILURE_BAIL, why) &&
                       ensure_natural(ev, y, FRIT_FAILURE_BAIL, why);
        return natural ? wide(ev, low, HOLDS_ALL, NULL) : NULL;
    }
    const frit_checks *checks = joined(ev, x->checks, y->checks);
    return wide(ev, low, 0,
                x->small && y->small ? with_check(ev, checks, frit_current_site(ev)) : checks);
}

/* The operators that need all of an unsigned `x`. */
static const frit_value *reduced(frit_eval *ev, frit_operator op, const integer *x,
                                 const integer *y)
{
    frit_builder *b = ev->b;
    if (op == FRIT_OPERATOR_RSHIFT) {
        if (!ensure_natural(ev, y, FRIT_FAILURE_VALUE, "negative shift count"))
            return NULL;
        frit_node *rest = OP(SHR, x->low, y->low);
        return frit_speculate(b, OP(LT, INT(0), y->small)) ? narrow(ev, rest)
                                                           : wide(ev, rest, HOLDS_ALL, NULL);
    }
    if (op != FRIT_OPERATOR_MOD)
        return &frit_unbound;
    bool divides =
        frit_expect(ev, OP(NE, y->small, INT(0)), FRIT_FAILURE_ZERO_DIVISION, "division by zero") &&
        ensure_natural(ev, y, FRIT_FAILURE_BAIL, "a 64-bit int has a negative modulus");
    return divides ? narrow(ev, OP(MOD, x->low, y->low)) : NULL;
}

/* Rounding to a float first changes nothing if the other operand is one, or divides exactly. */
static const frit_value *in_floats(frit_eval *ev, frit_operator op, const frit_value *x,
                                   const frit_value *y)
{
    const frit_value *bits = frit_as_uint64(ev, x);
    if (!bits || !frit_is_python_number(y))
        return &frit_unbound;
    bool scales =
        op == FRIT_OPERATOR_TRUEDIV && frit_type_of(y) == &PyLong_Type && is_power_of_two(ev, y);
    if (!scales && frit_type_of(y) != &PyFloat_Type)
        return &frit_unbound;
    x = frit_scalar_value(ev, frit_cast(ev->b, FRIT_F64, bits->node), true);
    return frit_numeric_binary(ev, op, false, x, y);
}

const frit_value *frit_wide_binary(frit_eval *ev, frit_operator op, const frit_value *left,
                                   const frit_value *right)
{
    integer x, y, mask;
    frit_op scalar_op;
    if (left->kind == FRIT_VALUE_CONSTANT && right->kind == FRIT_VALUE_CONSTANT)
        return &frit_unbound;
    if (op == FRIT_OPERATOR_TRUEDIV || !read_integer(ev, left, &x) || !read_integer(ev, right, &y))
        return in_floats(ev, op, left, right);

    if (op == FRIT_OPERATOR_AND && needs_mask(&x) && is_natural(ev->b, &y))
        return masked(ev, &x, &y);
    if (op == FRIT_OPERATOR_AND && needs_mask(&y) && is_natural(ev->b, &x))
        return masked(ev, &y, &x);
    if (op == FRIT_OPERATOR_AND && (x.is_unsigned || y.is_unsigned))
        return x.is_unsigned ? masked(ev, &y, &x) : masked(ev, &x, &y);
    if (op == FRIT_OPERATOR_MOD && (needs_mask(&x) || !y.small) && as_mask(ev, right, &y, &mask))
        return masked(ev, &x, &mask);
    if (keeps_low_bits(op, &scalar_op)) {
        bool wraps = !x.small || !y.small || may_wrap(ev);
        return wraps && (y.small || op != FRIT_OPERATOR_LSHIFT) ? wrapped(ev, scalar_op, &x, &y)
                                                                : &frit_unbound;
    }
    return x.is_unsigned && y.small ? reduced(ev, op, &x, &y) : &frit_unbound;
}

const frit_value *frit_trace_checks(frit_eval *ev, frit_operator op, const frit_value *x,
                                    const frit_value *y, const frit_value *result, bool checked)
{
    frit_op scalar_op;
    if (!result || result->kind != FRIT_VALUE_SCALAR || frit_type_of(result) != &PyLong_Type ||
        !keeps_low_bits(op, &scalar_op))
        return result;
    /* A sum alone is not worth another attempt: it has to start near the limit to pass it. */
    bool grows = op == FRIT_OPERATOR_MUL || op == FRIT_OPERATOR_LSHIFT;
    const frit_checks *checks =
        joined(ev, x->checks, op == FRIT_OPERATOR_LSHIFT ? NULL : y->checks);
    if (checked && grows)
        checks = with_check(ev, checks, frit_current_site(ev));
    if (!checks)
        return result;
    frit_value *traced = FRIT_COPY(ev->ctx, frit_value, result, 1);
    traced->checks = checks;
    return traced;
}

const frit_value *frit_as_uint64(frit_eval *ev, const frit_value *value)
{
    value = value->kind == FRIT_VALUE_UNION ? frit_settle(ev, value) : value;
    return value && value->kind == FRIT_VALUE_WIDE && value->flags == HOLDS_ALL ? value->items[0]
                                                                                : NULL;
}

void *frit_refuse_wide(frit_eval *ev, const frit_value *value)
{
    frit_break(ev, FRIT_BREAK_UNSUPPORTED, "this use of an int of 64 bits or more");
    if (value->checks)
        return frit_suggest(ev, &value->checks->site->is_checked);
    return value->flags == HOLDS_ALL ? NULL : frit_suggest(ev, &ev->machine->checks_all_ints);
}

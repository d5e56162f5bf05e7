/* emit_value.c: C expressions for floating values, each defined just before its first use. */
#include "codegen/emitter.h"

#include <inttypes.h>
#include <math.h>

enum { LONG_VALUE = 200 };

const char *frit_c_element(frit_emitter *e, frit_dtype dtype)
{
    return FRIT_TEXT(e, "frit_%s", frit_dtypes[dtype == FRIT_BOOL ? FRIT_U8 : dtype].name);
}

const char *frit_c_type(frit_emitter *e, frit_type type)
{
    if (type.kind == FRIT_KIND_ARRAY)
        return FRIT_TEXT(e, "%s *", frit_c_element(e, type.dtype));
    return FRIT_TEXT(e, "frit_%s ", frit_is_counted(type) ? "ref" : frit_dtypes[type.dtype].name);
}

const char *frit_c_slot(frit_type type)
{
    return type.kind == FRIT_KIND_SCALAR ? frit_dtypes[type.dtype].slot : "ref";
}

const char *frit_new_name(frit_emitter *e, const char *prefix)
{
    return FRIT_TEXT(e, "%s%d", prefix, ++e->f->name_count);
}

static void set_name(frit_emitter *e, const frit_node *value, const char *name)
{
    while (e->f->names.count <= value->id)
        FRIT_PUSH(e->ctx, e->f->names, NULL);
    e->f->names.items[value->id] = name;
}

void frit_name(frit_emitter *e, const frit_node *value, const char *name)
{
    set_name(e, value, name);
    FRIT_PUSH(e->ctx, e->f->trail, (frit_node *)value);
}

const char *frit_name_of(const frit_function *f, const frit_node *value)
{
    return value->id < f->names.count ? f->names.items[value->id] : NULL;
}

void frit_forget_names(frit_emitter *e, size_t count)
{
    while (e->f->trail.count > count)
        set_name(e, e->f->trail.items[--e->f->trail.count], NULL);
}

static const char *float_literal(frit_emitter *e, double x, const char *suffix)
{
    const char *sign = signbit(x) ? "-" : "";
    if (isnan(x))
        return FRIT_TEXT(e, "(%s__builtin_nan%s(\"\"))", sign, suffix);
    if (isinf(x))
        return FRIT_TEXT(e, "(%s__builtin_inf%s())", sign, suffix);

    /* Spelled without a decimal point from the locale, and exactly. */
    if (x == trunc(x) && fabs(x) < 1e15)
        return FRIT_TEXT(e, *sign ? "(-%.0f.0%s)" : "%.0f.0%s", fabs(x), suffix);
    int exponent;
    uint64_t digits = (uint64_t)ldexp(frexp(fabs(x), &exponent), 53);
    int zeros = __builtin_ctzll(digits);
    return FRIT_TEXT(e, "(%s0x%" PRIx64 "p%d%s)", sign, digits >> zeros, exponent - 53 + zeros,
                     suffix);
}

static const char *int_literal(frit_emitter *e, int64_t x)
{
    if (x == INT64_MIN)
        return "INT64_MIN";
    return FRIT_TEXT(e, x < 0 ? "(%" PRId64 ")" : "%" PRId64, x);
}

static const char *constant(frit_emitter *e, const frit_node *node)
{
    frit_slot value = frit_const_value(node);
    int64_t integer;
    switch (node->type.dtype) {
    case FRIT_F32:
        return float_literal(e, value.f32, "f");
    case FRIT_F64:
        return float_literal(e, value.f64, "");
    case FRIT_C64:
        return FRIT_TEXT(e, "(frit_c64){%s, %s}", float_literal(e, value.c64.re, "f"),
                         float_literal(e, value.c64.im, "f"));
    case FRIT_C128:
        return FRIT_TEXT(e, "(frit_c128){%s, %s}", float_literal(e, value.c128.re, ""),
                         float_literal(e, value.c128.im, ""));
    default:
        return frit_as_int(node, &integer) ? int_literal(e, integer)
                                           : FRIT_TEXT(e, "%" PRIu64 "u", value.u64);
    }
}

/* A sum that may wrap is taken unsigned. */
static const char *affine(frit_emitter *e, const frit_node *node, bool exact)
{
    frit_writer w = {e->ctx};
    for (int i = 0; i <= node->nargs; i++) {
        int64_t factor = node->attrs[i];
        uint64_t size = factor < 0 ? 0 - (uint64_t)factor : (uint64_t)factor;
        const char *term = i < node->nargs ? frit_c_value(e, node->args[i]) : NULL;
        if (!term && !factor)
            break;
        frit_write(&w, "%s", !i ? (factor < 0 ? "-" : "") : factor < 0 ? " - " : " + ");
        if (size != 1 || !term)
            frit_write(&w, "%" PRIu64 "%s%s", size, exact ? "" : "ull", term ? " * " : "");
        if (term)
            frit_write(&w, "%s%s", exact ? "" : "(frit_u64)", term);
    }
    return FRIT_TEXT(e, exact ? "(%s)" : "(frit_i64)(%s)", frit_written(&w));
}

/* An index or stride of memory that exists cannot overflow. */
static const char *in_bounds(frit_emitter *e, frit_node *node)
{
    bool modest = node->op == FRIT_OP_AFFINE;
    for (int i = 0; i < node->nattrs; i++)
        modest &= node->attrs[i] > INT32_MIN && node->attrs[i] < INT32_MAX;
    return modest ? affine(e, node, true) : frit_c_value(e, node);
}

static const char *offset(frit_emitter *e, frit_node *array, frit_node *const indices[])
{
    frit_writer w = {e->ctx};
    for (int axis = 0; axis < array->type.rank; axis++) {
        frit_node *stride = frit_stride(&e->b, array, axis), *index = indices[axis];
        if (frit_is_int(stride, 0) || frit_is_int(index, 0))
            continue;
        if (stride->op == FRIT_OP_CONST && index->op == FRIT_OP_CONST) {
            index = frit_product(&e->b, index, stride);
            stride = frit_int(&e->b, 1);
        }
        const char *position = in_bounds(e, index);
        const char *step = frit_is_int(stride, 1) ? NULL : in_bounds(e, stride);
        frit_write(&w, "%s%s%s%s", w.length ? " + " : "", position, step ? " * " : "",
                   step ? step : "");
    }
    return w.length ? frit_written(&w) : "0";
}

const char *frit_c_place(frit_emitter *e, const frit_node *access)
{
    frit_function *f = e->f;
    const char *start = frit_c_value(e, access->args[0]);
    const char *position = offset(e, access->args[0], frit_indices(access));
    if (!f->hiding_strides || !frit_is_access(access) ||
        !frit_has_awkward_step(e->graph, access, f->simd))
        return FRIT_TEXT(e, "%s[%s]", start, position);
    if (!f->has_opaque_one) {
        f->has_opaque_one = true;
        frit_line(&f->locals, "const frit_i64 one = frit_opaque_one();");
    }
    return FRIT_TEXT(e, "%s[(%s) * one]", start, position);
}

/* Not products: `frit_mul` keeps gcc from fusing them. */
static const char *infix(frit_op op, frit_dtype dtype)
{
    if (!frit_dtype_in(dtype, FRIT_F))
        return NULL;
    return op == FRIT_OP_ADD ? "+" : op == FRIT_OP_SUB ? "-" : op == FRIT_OP_DIV ? "/" : NULL;
}

const char *frit_c_apply(frit_emitter *e, frit_op op, frit_dtype dtype, const char *x,
                         const char *y)
{
    if (infix(op, dtype))
        return FRIT_TEXT(e, "%s %s %s", x, infix(op, dtype), y);
    return FRIT_TEXT(e, "frit_%s_%s(%s%s%s)", frit_ops[op].name, frit_dtypes[dtype].name, x,
                     y ? ", " : "", y ? y : "");
}

static const char *cast(frit_emitter *e, frit_dtype to, frit_dtype from, const char *x)
{
    if ((frit_dtype_in(from, FRIT_F) && frit_dtype_in(to, FRIT_I)) ||
        (from == FRIT_I64 && to == FRIT_F64) || (from == FRIT_F64 && to == FRIT_F32))
        return FRIT_TEXT(e, "frit_%s_from_%s(%s)", frit_dtypes[to].name, frit_dtypes[from].name, x);
    if (from == FRIT_BOOL && frit_dtype_in(to, FRIT_F))
        return FRIT_TEXT(e, to == FRIT_F32 ? "%s ? 1.0f : 0.0f" : "%s ? 1.0 : 0.0", x);
    return FRIT_TEXT(e, "(frit_%s)%s", frit_dtypes[to].name, x);
}

static const char *pointer(frit_emitter *e, frit_node *ref)
{
    if (ref->op == FRIT_OP_ADDRESS)
        return FRIT_TEXT(e, "%s&%s", ref->type.dtype == ref->args[0]->type.dtype ? "" : "(void *)",
                         frit_c_place(e, ref));
    return FRIT_TEXT(e, "%s.data", frit_c_value(e, ref));
}

/* Nothing is counted within an `each`, and an alloc that no ref leaves need not be. */
static const char *reference(frit_emitter *e, frit_node *address)
{
    frit_node *base = frit_base(address);
    const char *data = pointer(e, address);
    if (e->f->caller || (base->op == FRIT_OP_ALLOC && !frit_usage_of(&e->memory, base)->escape))
        return FRIT_TEXT(e, "(frit_ref){NULL, %s}", data);
    return FRIT_TEXT(e, "(frit_ref){%s%s.buffer, %s}", frit_c_value(e, base),
                     base->op == FRIT_OP_ALLOC ? "_memory" : "", data);
}

static const char *definition(frit_emitter *e, frit_node *node)
{
    const char *x[3] = {0};
    if (node->op == FRIT_OP_PARAM)
        return FRIT_TEXT(e, "params[%" PRId64 "].%s", node->attrs[0], frit_c_slot(node->type));
    if (node->op == FRIT_OP_AFFINE)
        return affine(e, node, false);
    if (node->op == FRIT_OP_ARRAY)
        return pointer(e, node->args[0]);

    for (int i = 0; i < node->nargs; i++)
        x[i] = frit_c_value(e, node->args[i]);
    frit_dtype dtype = node->args[0]->type.dtype;
    switch (node->op) {
    case FRIT_OP_PART:
        return FRIT_TEXT(e, "(%s)%s + %" PRId64, frit_c_type(e, node->type), x[0], node->attrs[0]);
    case FRIT_OP_CAST:
        return cast(e, node->type.dtype, dtype, x[0]);
    case FRIT_OP_SELECT:
        if (frit_dtype_in(node->type.dtype, FRIT_C))
            return FRIT_TEXT(e, "frit_choose_%s(%s, %s, %s)", frit_dtypes[node->type.dtype].name,
                             x[0], x[1], x[2]);
        return FRIT_TEXT(e, "%s ? %s : %s", x[0], x[1], x[2]);
    default:
        return frit_c_apply(e, node->op, dtype, x[0],
                            x[2] ? FRIT_TEXT(e, "%s, %s", x[1], x[2]) : x[1]);
    }
}

/* Whether the value is spelled out at each use and so has no name. */
static bool is_inline(const frit_node *node)
{
    return node->op == FRIT_OP_CONST || node->op == FRIT_OP_UNDEF || node->op == FRIT_OP_ADDRESS ||
           (node->op == FRIT_OP_AFFINE && frit_is_bounded(node->range));
}

static const char *spell_inline(frit_emitter *e, frit_node *node)
{
    switch (node->op) {
    case FRIT_OP_CONST:
        return constant(e, node);
    case FRIT_OP_UNDEF:
        return FRIT_TEXT(e, "(%s){0}", frit_c_type(e, node->type));
    case FRIT_OP_ADDRESS:
        return reference(e, node);
    default:
        return affine(e, node, true);
    }
}

static const char *capture(frit_emitter *e, frit_node *node)
{
    frit_function *kernel = e->f;
    e->f = kernel->caller;
    const char *outer = frit_c_value(e, node);
    e->f = kernel;

    const char *type = frit_c_type(e, node->type);
    const char *name = frit_new_name(e, node->type.kind == FRIT_KIND_ARRAY ? "a" : "v");
    frit_line(&kernel->fields, "%s%s;", type, name);
    frit_write(&kernel->initialisers, "%s, ", outer);
    frit_line(&kernel->locals, "%sconst %s = shared->%s;", type, name, name);
    set_name(e, node, name);
    FRIT_PUSH(e->ctx, kernel->captured, node);
    return name;
}

const char *frit_c_value(frit_emitter *e, frit_node *value)
{
    const char *name = frit_name_of(e->f, value);
    if (name)
        return name;
    if (is_inline(value))
        return spell_inline(e, value);
    if (e->f->caller && !frit_varies(e->f->loop, value))
        return capture(e, value);

    assert(value->anchor != value && "a value is used outside its scope");
    const char *text = definition(e, value);
    name = frit_new_name(e, value->type.kind == FRIT_KIND_ARRAY ? "a" : "v");
    frit_line(&e->f->body, "%s%s = %s;", frit_c_type(e, value->type), name, text);
    frit_name(e, value, name);
    return name;
}

static void gather_fixed(frit_emitter *e, const frit_node *loop, frit_node *value,
                         frit_nodes *fixed)
{
    if (value->visit == e->graph->visit_count || frit_name_of(e->f, value))
        return;
    value->visit = e->graph->visit_count;
    if (!is_inline(value) && !frit_varies(loop, value))
        FRIT_PUSH(e->ctx, *fixed, value);
    else if (value->anchor != value)
        for (int i = 0; i < value->nargs; i++)
            gather_fixed(e, loop, value->args[i], fixed);
}

static frit_nodes fixed_operands(frit_emitter *e, const frit_node *construct)
{
    frit_nodes fixed = {0};
    e->graph->visit_count++;
    FRIT_WITHIN (s, construct)
        for (int i = 0; i < (s->op == FRIT_OP_CHECK ? 1 : s->nargs); i++)
            gather_fixed(e, construct, s->args[i], &fixed);
    return fixed;
}

void frit_hoist(frit_emitter *e, const frit_node *loop)
{
    frit_nodes fixed = fixed_operands(e, loop);
    FRIT_FOR_EACH (value, fixed)
        frit_c_value(e, *value);
}

/* Whether spelling the value out would use up the budget of definitions. */
static bool is_long(const frit_function *f, const frit_node *value, int *budget)
{
    if (value->anchor == value || frit_name_of(f, value))
        return false;
    for (int i = 0; i < value->nargs; i++)
        if (--*budget < 0 || is_long(f, value->args[i], budget))
            return true;
    return false;
}

void frit_hoist_long_values(frit_emitter *e, const frit_node *branch)
{
    frit_nodes fixed = fixed_operands(e, branch);
    FRIT_FOR_EACH (value, fixed)
        if (is_long(e->f, *value, &(int){LONG_VALUE}))
            frit_c_value(e, *value);
}

/* emit_each.c: C for an `each`: a SIMD loop if it is innermost, with its results accumulated. */
#include "codegen/emitter.h"

/* So few terms are added one after another. */
enum { FEW_TERMS = 16 };

typedef enum {
    IN_ORDER,
    PAIRWISE,
    BY_LANE, /* In a SIMD reduction, which needs C's own operators. */
} method;

typedef struct {
    frit_op op;
    frit_dtype dtype;
    method method;
    const char *name;
} accumulator;

static bool is_float_extreme(const accumulator *a)
{
    return frit_dtype_in(a->dtype, FRIT_F) && (a->op == FRIT_OP_MIN || a->op == FRIT_OP_MAX);
}

/* Sums of integers wrap, and a bool is as wide as its neighbours so as not to widen the vectors. */
static const char *lane_type(frit_emitter *e, const accumulator *a, int widest)
{
    if (a->dtype == FRIT_BOOL)
        return FRIT_TEXT(e, "frit_u%d", 8 * FRIT_MIN(widest, 8));
    if (frit_dtype_in(a->dtype, FRIT_S) && a->op != FRIT_OP_MIN && a->op != FRIT_OP_MAX)
        return FRIT_TEXT(e, "frit_u%d", 8 * frit_dtypes[a->dtype].bytes);
    return frit_c_element(e, a->dtype);
}

static const char *lane_operator(const accumulator *a)
{
    bool is_bool = a->dtype == FRIT_BOOL;
    switch (a->op) {
    case FRIT_OP_ADD:
        return is_bool ? "|" : "+";
    case FRIT_OP_MUL:
        return is_bool ? "&" : "*";
    case FRIT_OP_MIN:
        return is_bool ? "&" : "min";
    case FRIT_OP_MAX:
        return is_bool ? "|" : "max";
    default:
        return a->op == FRIT_OP_AND ? "&" : a->op == FRIT_OP_OR ? "|" : "^";
    }
}

static accumulator start(frit_emitter *e, const frit_node *each, size_t k, method method)
{
    frit_writer *w = &e->f->body;
    accumulator a = {(frit_op)each->attrs[k], each->results.items[k]->type.dtype, method};
    const char *identity = frit_c_value(e, frit_identity(&e->b, a.op, a.dtype));

    a.name = frit_new_name(e, "total");
    if (method == PAIRWISE && (a.op != FRIT_OP_ADD || !frit_dtype_in(a.dtype, FRIT_FC)))
        a.method = IN_ORDER;
    if (a.method == PAIRWISE) {
        frit_line(w, "frit_pairwise_%s %s;", frit_dtypes[a.dtype].name, a.name);
        frit_line(w, "%s.count = 0;", a.name);
    } else if (a.method == IN_ORDER) {
        frit_line(w, "%s%s = %s;", frit_c_type(e, FRIT_SCALAR(a.dtype)), a.name, identity);
    } else {
        const char *type = lane_type(e, &a, frit_widest_scalar(e->graph, each));
        frit_line(w, "%s %s = %s;", type, a.name, identity);
        if (is_float_extreme(&a))
            frit_line(w, "%s %s_nan = 0;", type, a.name);
    }
    return a;
}

static void include(frit_emitter *e, const accumulator *a, const char *x)
{
    frit_writer *w = &e->f->body;
    const char *total = a->name, *sign = lane_operator(a);

    if (a->method == PAIRWISE)
        frit_line(w, "frit_include_%s(&%s, %s);", frit_dtypes[a->dtype].name, total, x);
    else if (a->method == IN_ORDER)
        frit_line(w, "%s = %s;", total, frit_c_apply(e, a->op, a->dtype, total, x));
    else if (!sign[1])
        frit_line(w, "%s %s= %s;", total, sign, x);
    else
        frit_line(w, "%s = %s %s %s ? %s : %s;", total, x, a->op == FRIT_OP_MIN ? "<" : ">", total,
                  x, total);
    if (a->method == BY_LANE && is_float_extreme(a))
        frit_line(w, "%s_nan += %s != %s ? %s : 0;", total, x, x, x);
}

static void finish(frit_emitter *e, const accumulator *a, const frit_node *result)
{
    const char *value = a->name;
    if (a->method == PAIRWISE)
        value = FRIT_TEXT(e, "frit_total_%s(&%s)", frit_dtypes[a->dtype].name, a->name);
    else if (a->method == BY_LANE && is_float_extreme(a))
        value = FRIT_TEXT(e, "%s_nan != 0 ? %s_nan : %s", a->name, a->name, a->name);

    const char *name = frit_new_name(e, "v");
    frit_line(&e->f->body, "%s%s = %s;", frit_c_type(e, result->type), name, value);
    frit_name(e, result, name);
}

static bool vectorises(const frit_node *each)
{
    FRIT_FOR_EACH (result, each->results)
        if (frit_dtype_in((*result)->type.dtype, FRIT_C))
            return false;
    return frit_holds_flat_body(each) && !frit_holds(each, FRIT_OP_BLOCK);
}

static void write_pragma(frit_writer *w, const accumulator totals[], size_t count)
{
    frit_write(w, "#pragma omp simd");
    for (size_t k = 0; k < count; k++) {
        frit_write(w, " reduction(%s: %s)", lane_operator(&totals[k]), totals[k].name);
        if (is_float_extreme(&totals[k]))
            frit_write(w, " reduction(+: %s_nan)", totals[k].name);
    }
    frit_write(w, "\n");
}

void frit_emit_each(frit_emitter *e, frit_node *each, const char *begin, const char *end)
{
    frit_writer *w = &e->f->body;
    size_t count = each->results.count;
    accumulator *totals = FRIT_NEW(e->ctx, accumulator, count);
    bool simd = vectorises(each);
    bool few = frit_trips(e->graph, each)->range.high <= FEW_TERMS;

    frit_hoist(e, each);
    for (size_t k = 0; k < count; k++)
        totals[k] = start(e, each, k, simd ? BY_LANE : few ? IN_ORDER : PAIRWISE);
    if (simd)
        write_pragma(w, totals, count);

    size_t named = e->f->trail.count;
    const char *i = frit_new_name(e, "i");
    frit_open(w, "for (frit_i64 %s = %s; %s < %s; %s++)", i, begin, i, end, i);
    frit_name(e, each->index, i);
    for (frit_node *s = each->body->first; s->next; s = s->next)
        frit_emit_statement(e, s);
    for (size_t k = 0; k < count; k++)
        include(e, &totals[k], frit_c_value(e, frit_yielded(each, k)));
    frit_close(w);
    frit_forget_names(e, named);

    for (size_t k = 0; k < count; k++)
        finish(e, &totals[k], each->results.items[k]);
}

void frit_emit_totals(frit_emitter *e, frit_node *each, const char *const partials[],
                      const char *count)
{
    for (size_t k = 0; k < each->results.count; k++) {
        accumulator total = start(e, each, k, PAIRWISE);
        frit_open(&e->f->body, "for (frit_i64 piece = 0; piece < %s; piece++)", count);
        include(e, &total, FRIT_TEXT(e, "%s[piece]", partials[k]));
        frit_close(&e->f->body);
        finish(e, &total, each->results.items[k]);
    }
}

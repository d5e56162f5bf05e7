/* emit_each.c: C for an `each`: a SIMD loop if it is innermost, with its results accumulated.
 *
 * A vectorised result has one accumulator per lane, in an array that compilers keep in a register.
 * OpenMP's own reductions cost more to start and finish than a short row takes, and would leave the
 * order of a sum to the compiler.
 */
#include "codegen/emitter.h"
#include "passes/prefetch.h"

enum {
    FEW_TERMS = 16, /* So few are added one after another. */
    FEWEST_LANES = 4,
    VECTORS_AT_ONCE = 4, /* Of cheap terms, which come faster than one accumulator can take them. */
    CHEAP_TERM = 8,
    LONG_ROW = 96,
    MANY_LANES = 16, /* From here on, a scalar tail would take longer than the vectors. */
};

typedef struct {
    frit_op op;
    frit_dtype dtype;
    bool pairwise;
    const char *name, *identity;
} accumulator;

typedef struct {
    frit_node *each;
    const char *begin, *end;
    size_t count;
    accumulator *totals;
} loop;

typedef struct {
    int lanes;         /* In FRIT_VECTOR_BYTES. */
    bool spans;        /* Whether there are FRIT_SPAN times as many. */
    const char *width; /* How many there are, in C. */
    bool overlaps;     /* Whether the last vector steps back, in place of a scalar tail. */
} vector;

static accumulator start(frit_emitter *e, const frit_node *each, size_t k, bool many)
{
    frit_writer *w = &e->f->body;
    accumulator a = {(frit_op)each->attrs[k], each->results.items[k]->type.dtype};
    a.pairwise = many && a.op == FRIT_OP_ADD && frit_dtype_in(a.dtype, FRIT_FC);
    a.identity = frit_c_value(e, frit_identity(&e->b, a.op, a.dtype));
    a.name = frit_new_name(e, "total");

    if (a.pairwise) {
        frit_line(w, "frit_pairwise_%s %s;", frit_dtypes[a.dtype].name, a.name);
        frit_line(w, "%s.count = 0;", a.name);
    } else {
        frit_line(w, "%s%s = %s;", frit_c_type(e, FRIT_SCALAR(a.dtype)), a.name, a.identity);
    }
    return a;
}

static void include(frit_emitter *e, const accumulator *a, const char *x)
{
    if (a->pairwise)
        frit_line(&e->f->body, "frit_include_%s(&%s, %s);", frit_dtypes[a->dtype].name, a->name, x);
    else
        frit_line(&e->f->body, "%s = %s;", a->name, frit_c_apply(e, a->op, a->dtype, a->name, x));
}

static void finish(frit_emitter *e, const accumulator *a, const frit_node *result)
{
    const char *name = a->name;
    if (a->pairwise) {
        name = frit_new_name(e, "v");
        frit_line(&e->f->body, "%s%s = frit_total_%s(&%s);", frit_c_type(e, result->type), name,
                  frit_dtypes[a->dtype].name, a->name);
    }
    frit_name(e, result, name);
}

/* Writes the body's statements, and returns what it yields. */
static const char **emit_body(frit_emitter *e, const loop *l, const char *index)
{
    const char **terms = FRIT_NEW(e->ctx, const char *, l->count);
    size_t named = e->f->trail.count;
    frit_name(e, l->each->index, index);
    for (frit_node *s = l->each->body->first; s->next; s = s->next)
        frit_emit_statement(e, s);
    for (size_t k = 0; k < l->count; k++)
        terms[k] = frit_c_value(e, frit_yielded(l->each, k));
    frit_forget_names(e, named);
    return terms;
}

static void emit_in_order(frit_emitter *e, const loop *l, const char *begin)
{
    const char *i = frit_new_name(e, "i");
    frit_open(&e->f->body, "for (frit_i64 %s = %s; %s < %s; %s++)", i, begin, i, l->end, i);
    const char **terms = emit_body(e, l, i);
    for (size_t k = 0; k < l->count; k++)
        include(e, &l->totals[k], terms[k]);
    frit_close(&e->f->body);
}

/* Enough lanes for the narrowest type to fill a vector, as compilers require. */
static int lane_count(const frit_node *each)
{
    int narrowest = FRIT_VECTOR_BYTES / FEWEST_LANES;
    FRIT_WITHIN (s, each)
        if (frit_is_access(s))
            narrowest = FRIT_MIN(narrowest, frit_dtypes[s->args[0]->type.dtype].bytes);
    FRIT_FOR_EACH (result, each->results)
        if ((*result)->type.dtype != FRIT_BOOL)
            narrowest = FRIT_MIN(narrowest, frit_dtypes[(*result)->type.dtype].bytes);
    return FRIT_VECTOR_BYTES / narrowest;
}

/* The lanes of a bool are integers as wide as the rest. */
static const char *lane_type(frit_emitter *e, const accumulator *a, int lanes)
{
    if (a->dtype == FRIT_BOOL)
        return FRIT_TEXT(e, "frit_u%d", 8 * FRIT_VECTOR_BYTES / lanes);
    return frit_c_element(e, a->dtype);
}

static const char *in_lane(frit_emitter *e, const accumulator *a, const char *x, const char *y)
{
    if (a->dtype != FRIT_BOOL)
        return frit_c_apply(e, a->op, a->dtype, x, y);
    bool all = a->op == FRIT_OP_AND || a->op == FRIT_OP_MUL || a->op == FRIT_OP_MIN;
    return FRIT_TEXT(e, "%s %s %s", x, a->op == FRIT_OP_XOR ? "^" : all ? "&" : "|", y);
}

/* Lanes `first`, `first + step` and so on, combined in halves. */
static const char *lane_tree(frit_emitter *e, const accumulator *a, int first, int step, int lanes)
{
    if (step == lanes)
        return FRIT_TEXT(e, "%s_lanes[%d]", a->name, first);
    const char *left = lane_tree(e, a, first, 2 * step, lanes);
    const char *right = lane_tree(e, a, first + step, 2 * step, lanes);
    return FRIT_TEXT(e, "(%s)", in_lane(e, a, left, right));
}

static void open_lanes(frit_writer *w, const char *count)
{
    frit_line(w, "#pragma omp simd");
    frit_open(w, "for (frit_i64 lane = 0; lane < %s; lane++)", count);
}

/* Combines the `count` lanes from `first` on into the lowest ones. */
static void fold_lanes(frit_emitter *e, const accumulator *a, int first, const char *count)
{
    frit_writer *w = &e->f->body;
    const char *lane = FRIT_TEXT(e, "%s_lanes[lane]", a->name);
    open_lanes(w, count);
    frit_line(w, "%s = %s;", lane,
              in_lane(e, a, lane, FRIT_TEXT(e, "%s_lanes[lane + %d]", a->name, first)));
    frit_close(w);
}

static void combine_lanes(frit_emitter *e, const accumulator *a, const vector *v)
{
    int lanes = v->lanes;
    if (v->spans)
        fold_lanes(e, a, lanes, FRIT_TEXT(e, "%s - %d", v->width, lanes));
    for (; lanes > FEWEST_LANES; lanes /= 2)
        fold_lanes(e, a, lanes / 2, FRIT_TEXT(e, "%d", lanes / 2));
    frit_line(&e->f->body, "%s = %s;", a->name, lane_tree(e, a, 0, 1, lanes));
}

static bool counts_repeats(frit_op op, frit_dtype dtype)
{
    return op == FRIT_OP_XOR || (dtype != FRIT_BOOL && (op == FRIT_OP_ADD || op == FRIT_OP_MUL));
}

/* Whether the last vector may step back over iterations that have run. */
static bool may_repeat(frit_emitter *e, frit_node *each)
{
    for (size_t k = 0; k < each->results.count; k++) {
        frit_dtype dtype = each->results.items[k]->type.dtype;
        if (counts_repeats((frit_op)each->attrs[k], dtype) &&
            (each->attrs[k] == FRIT_OP_MUL || !frit_dtype_in(dtype, FRIT_I)))
            return false;
    }
    frit_accesses accesses = frit_accesses_of(e->graph, each);
    FRIT_FOR_EACH (access, accesses)
        if (!access->write && frit_may_write(&e->memory, accesses, access->array))
            return false;
    return frit_enclosing_each(each);
}

/* A wider vector saves steps, but lengthens the scalar tail by up to `lanes` of them. */
static vector choose_vector(frit_emitter *e, frit_node *each)
{
    int lanes = lane_count(each);
    bool overlaps = lanes >= MANY_LANES && may_repeat(e, each);
    int64_t steps_saved = frit_estimated_trips(e->graph, each) / lanes / 2;
    bool spans = steps_saved >= (overlaps ? 2 : lanes);
    return (vector){lanes, spans, FRIT_TEXT(e, "%d%s", lanes, spans ? " * FRIT_SPAN" : ""),
                    overlaps};
}

static void emit_vectors(frit_emitter *e, const loop *l, const char *i, const vector *v)
{
    frit_writer *w = &e->f->body;
    if (v->overlaps) {
        frit_open(w, "for (; %s < %s && %s - %s >= %s; %s += %s)", i, l->end, l->end, l->begin,
                  v->width, i, v->width);
        frit_line(w, "frit_i64 first = frit_min_i64(%s, %s - %s);", i, l->end, v->width);
    } else {
        frit_open(w, "for (; %s <= %s - %s; %s += %s)", i, l->end, v->width, i, v->width);
    }
    open_lanes(w, v->width);
    const char **terms = emit_body(e, l, FRIT_TEXT(e, "(%s + lane)", v->overlaps ? "first" : i));
    for (size_t k = 0; k < l->count; k++) {
        const accumulator *a = &l->totals[k];
        const char *lane = FRIT_TEXT(e, "%s_lanes[lane]", a->name);
        const char *term = terms[k];
        if (v->overlaps && counts_repeats(a->op, a->dtype))
            term = FRIT_TEXT(e, "(%s & frit_lane_masks[64 + first - %s + lane])", term, i);
        frit_line(w, "%s = %s;", lane, in_lane(e, a, lane, term));
    }
    frit_close(w);
    frit_close(w);
}

static void emit_several_vectors(frit_emitter *e, const loop *l, const char *i, const char *width)
{
    frit_writer *w = &e->f->body;
    const char **terms[VECTORS_AT_ONCE];
    const char *step = FRIT_TEXT(e, "%d * %s", VECTORS_AT_ONCE, width);

    frit_open(w, "for (; %s <= %s - %s; %s += %s)", i, l->end, step, i, step);
    open_lanes(w, width);
    for (int v = 0; v < VECTORS_AT_ONCE; v++)
        terms[v] = emit_body(e, l, FRIT_TEXT(e, "(%s + %d * %s + lane)", i, v, width));
    for (size_t k = 0; k < l->count; k++) {
        const accumulator *a = &l->totals[k];
        const char *lane = FRIT_TEXT(e, "%s_lanes[lane]", a->name);
        for (int gap = VECTORS_AT_ONCE / 2; gap; gap /= 2)
            for (int v = 0; v < gap; v++)
                terms[v][k] = FRIT_TEXT(e, "(%s)", in_lane(e, a, terms[v][k], terms[v + gap][k]));
        frit_line(w, "%s = %s;", lane, in_lane(e, a, lane, terms[0][k]));
    }
    frit_close(w);
    frit_close(w);
}

static bool is_latency_bound(frit_emitter *e, const loop *l)
{
    return l->count &&
           (frit_dtype_in(l->totals[0].dtype, FRIT_F) ||
            (l->totals[0].dtype == FRIT_I64 && l->totals[0].op != FRIT_OP_ADD)) &&
           frit_body_cost(e->graph, l->each) <= CHEAP_TERM &&
           frit_estimated_trips(e->graph, l->each) >= LONG_ROW;
}

static void emit_in_lanes(frit_emitter *e, const loop *l, const vector *v)
{
    frit_writer *w = &e->f->body;
    const char *i = frit_new_name(e, "i");
    int64_t trips;

    for (const accumulator *a = l->totals; a < l->totals + l->count; a++)
        frit_line(w, "%s %s_lanes[] = {[0 ... %s - 1] = %s};", lane_type(e, a, v->lanes), a->name,
                  v->width, a->identity);
    frit_line(w, "frit_i64 %s = %s;", i, l->begin);
    if (is_latency_bound(e, l))
        emit_several_vectors(e, l, i, v->width);
    emit_vectors(e, l, i, v);
    for (size_t k = 0; k < l->count; k++)
        combine_lanes(e, &l->totals[k], v);
    if (l->each == e->f->loop || !frit_as_int(frit_trips(e->graph, l->each), &trips) ||
        trips % (v->spans ? 2 * v->lanes : v->lanes))
        emit_in_order(e, l, i);
}

static bool vectorises(frit_emitter *e, const frit_node *each)
{
    FRIT_FOR_EACH (result, each->results)
        if (frit_dtype_in((*result)->type.dtype, FRIT_C))
            return false;
    FRIT_WITHIN (s, each)
        if (s->op == FRIT_OP_JUMP && s->target != frit_parent(s))
            return false;
    return frit_holds_flat_body(each) &&
           (!frit_enclosing_each(each) || frit_estimated_trips(e->graph, each) >= FEWEST_LANES ||
            each->results.count);
}

static void emit_prefetch(frit_emitter *e, const frit_node *each)
{
    frit_row row = frit_row_read_by(e->graph, each);
    if (!row.start)
        return;
    const char *start = frit_c_value(e, row.start), *pitch = frit_c_value(e, row.pitch);
    frit_line(&e->f->body, "frit_prefetch_next_row(%s.data, (size_t)%s * %d);", start, pitch,
              frit_dtypes[row.start->type.dtype].bytes);
}

void frit_emit_each(frit_emitter *e, frit_node *each, const char *begin, const char *end)
{
    size_t count = each->results.count;
    loop l = {each, begin, end, count, FRIT_NEW(e->ctx, accumulator, count)};
    int64_t most = frit_trips(e->graph, each)->range.high;
    bool simd = vectorises(e, each);
    vector v = simd ? choose_vector(e, each) : (vector){0};

    frit_hoist(e, each);
    for (size_t k = 0; k < count; k++)
        l.totals[k] = start(e, each, k, !simd && most > FEW_TERMS);
    e->f->simd = simd ? each : NULL;
    e->f->hiding_strides = simd && frit_gathering_pays(e->graph, each);
    if (simd && (count || v.overlaps) && most >= v.lanes) {
        emit_in_lanes(e, &l, &v);
    } else {
        if (simd && !count)
            frit_line(&e->f->body, "#pragma omp simd");
        emit_in_order(e, &l, begin);
    }
    e->f->simd = NULL;
    e->f->hiding_strides = false;
    for (size_t k = 0; k < count; k++)
        finish(e, &l.totals[k], each->results.items[k]);
    emit_prefetch(e, each);
}

void frit_emit_totals(frit_emitter *e, frit_node *each, const char *const partials[],
                      const char *count)
{
    for (size_t k = 0; k < each->results.count; k++) {
        accumulator total = start(e, each, k, true);
        frit_open(&e->f->body, "for (frit_i64 piece = 0; piece < %s; piece++)", count);
        include(e, &total, FRIT_TEXT(e, "%s[piece]", partials[k]));
        frit_close(&e->f->body);
        finish(e, &total, each->results.items[k]);
    }
}

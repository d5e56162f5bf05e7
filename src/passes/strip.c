/* strip.c: vectorise an `each` that no C compiler would, by running it a strip at a time.
 *
 * Input:  loops that hold calls such as `sin`, very long chains of arithmetic, masks among doubles,
 *         or inner loops that are short or stride badly.
 * Output: a loop over strips whose body is a series of stages, each a plain loop over the lanes of
 *         the strip. A call is made once for the whole strip; an inner loop goes round its stages,
 *         which is an interchange. Values pass between stages in small arrays.
 * Invariant: each lane still runs its statements in order, and lanes are independent.
 */
#include "passes/copy.h"
#include "passes/lanes.h"
#include "passes/loops.h"
#include "passes/passes.h"
#include "passes/strip_plan.h"

/* Iterations of a cheap inner loop that share one pass over the lanes. */
enum { JAM = 4 };

/* Where a later stage finds a value. */
typedef struct {
    frit_node *stage, *copy;
    frit_node *array; /* Made when first needed. A store that waits has its value here. */
} home;

typedef struct {
    const frit_node *value;
    home before;
} rehoming;

typedef struct {
    frit_copier copier;
    frit_memory memory;
    home *homes; /* By original id, as are the next two. */
    bool *prepared;
    bool *widened; /* An alloc that has gained an axis for the lanes. */
    FRIT_VECTOR(rehoming) rehomings;

    frit_node *each; /* The loop being stripped, if any. */
    frit_accesses accesses;
    int64_t width;
    frit_dtype mask_dtype; /* What a bool passes between stages as. */
    frit_tiles tiles;
    frit_node *stage; /* The open one, if any. */
    size_t stage_scope;
    frit_nodes deferred;     /* Values met while preparing that an inner construct must prepare. */
    const frit_node *unkept; /* A loop whose body is copied several times, so that its values have
                                no one home. */
} stripper;

static void set_home(stripper *p, const frit_node *value, home h)
{
    FRIT_PUSH(p->copier.b.graph->ctx, p->rehomings, (rehoming){value, p->homes[value->id]});
    p->homes[value->id] = h;
}

static void forget_homes(stripper *p, size_t kept)
{
    while (p->rehomings.count > kept) {
        rehoming last = p->rehomings.items[--p->rehomings.count];
        p->homes[last.value->id] = last.before;
    }
}

static frit_node *lane(stripper *p)
{
    frit_builder *b = &p->copier.b;
    if (!p->stage) {
        p->stage = frit_begin_each(b, frit_int(b, 0), p->tiles.count);
        p->stage_scope = frit_open_scope(&p->copier);
    }
    return p->stage->index;
}

static void close_stage(stripper *p)
{
    if (p->stage) {
        frit_end_each(&p->copier.b, p->stage, 0, NULL, NULL);
        frit_close_scope(&p->copier, p->stage_scope);
    }
    p->stage = NULL;
}

static frit_node *new_array(stripper *p, frit_dtype dtype)
{
    frit_region *body = p->tiles.loop->body;
    frit_builder b = {p->copier.b.graph, body, body->first, NULL, p->each->origin};
    return frit_alloc(&b, dtype, 1, (frit_node *[]){frit_int(&b, p->width)}, NULL);
}

static void store_lane(stripper *p, frit_node *array, frit_node *value)
{
    frit_store(&p->copier.b, array, (frit_node *[]){lane(p)}, value);
}

static frit_node *load_lane(stripper *p, frit_node *array)
{
    return frit_load(&p->copier.b, array, (frit_node *[]){lane(p)});
}

static frit_node *array_of(stripper *p, home *h)
{
    if (!h->array) {
        frit_dtype dtype = h->copy->type.dtype == FRIT_BOOL ? p->mask_dtype : h->copy->type.dtype;
        h->array = new_array(p, dtype);
        frit_builder b = frit_builder_before(p->copier.b.graph, h->stage->body->last);
        frit_store(&b, h->array, &h->stage->index, frit_cast(&b, dtype, h->copy));
    }
    return h->array;
}

/* Arithmetic on counters is cheaper to repeat than to keep. */
static bool is_worth_keeping(const frit_node *value)
{
    return value->type.kind == FRIT_KIND_SCALAR &&
           (value->anchor->op != FRIT_OP_INDEX || !frit_has_range(value));
}

static void keep(stripper *p, const frit_node *original, frit_node *copy)
{
    if (p->copier.b.region == p->stage->body && !(p->unkept && frit_varies(p->unkept, original)))
        set_home(p, original, (home){p->stage, copy});
}

/* A load of memory that the loop leaves alone is repeated in each stage that needs it. */
static bool is_reloaded(const stripper *p, const frit_node *s)
{
    return s->op == FRIT_OP_LOAD && !frit_may_write(&p->memory, p->accesses, s->args[0]);
}

/* Anchors cannot tell: a load that was put before the stage is newer than what the stage holds. */
static bool uses_stage(const stripper *p, frit_node *value)
{
    uint32_t visit = p->copier.b.graph->visit_count;
    if (value->anchor == value)
        return frit_varies(p->stage, value);
    if (!value->anchor || value->visit == visit)
        return false;
    value->visit = visit;
    for (int i = 0; i < value->nargs; i++)
        if (uses_stage(p, value->args[i]))
            return true;
    return false;
}

static frit_node *reload(stripper *p, frit_node *load)
{
    frit_copier *c = &p->copier;
    frit_node **place = frit_copy_values(c, load->nargs, load->args);
    bool uniform = true;
    c->b.graph->visit_count++;
    for (int i = 0; i < load->nargs; i++)
        uniform &= !uses_stage(p, place[i]);
    frit_builder b = uniform ? frit_builder_before(c->b.graph, p->stage) : c->b;
    return frit_load(&b, place[0], place + 1);
}

static frit_node *on_value(frit_copier *c, frit_node *original)
{
    stripper *p = (stripper *)c;
    if (!p->each || !p->stage || !frit_varies(p->each, original))
        return NULL;
    if (original == p->each->index)
        return frit_add(&c->b, p->tiles.first, lane(p));

    home *h = &p->homes[original->id];
    if (h->stage == p->stage)
        return h->copy;
    if (h->array || h->stage)
        return frit_cast(&c->b, original->type.dtype, load_lane(p, array_of(p, h)));
    if (original->op == FRIT_OP_LOAD)
        return reload(p, original);

    frit_node *copy =
        frit_rebuild(&c->b, original, frit_copy_values(c, original->nargs, original->args));
    if (is_worth_keeping(original) && frit_varies(p->stage, copy))
        keep(p, original, copy);
    return copy;
}

static frit_node *in_lane(stripper *p, frit_node *original)
{
    lane(p);
    return frit_copy_value(&p->copier, original);
}

static frit_node *widen_mask(stripper *p, frit_node *original)
{
    frit_node *array = new_array(p, p->mask_dtype);
    store_lane(p, array, frit_cast(&p->copier.b, p->mask_dtype, in_lane(p, original)));
    return array;
}

static void load_masks(stripper *p)
{
    FRIT_STATEMENTS (s, p->each->body)
        if (s->op == FRIT_OP_LOAD && frit_is_narrow_mask(&p->memory, p->each, s))
            set_home(p, s, (home){.array = widen_mask(p, s)});
    close_stage(p);
}

static void store_masks(stripper *p)
{
    frit_copier *c = &p->copier;
    FRIT_STATEMENTS (s, p->each->body)
        if (s->op == FRIT_OP_STORE && p->homes[s->id].array) {
            frit_node *mask = frit_cast(&c->b, FRIT_BOOL, load_lane(p, p->homes[s->id].array));
            frit_node **place = frit_copy_values(c, s->nargs - 1, s->args);
            frit_store(&c->b, place[0], place + 1, mask);
        }
    close_stage(p);
}

static frit_node *in_array(stripper *p, frit_node *original)
{
    home *h = &p->homes[original->id];
    if (frit_varies(p->each, original) && h->array)
        return h->array;
    frit_node *array = new_array(p, original->type.dtype);
    store_lane(p, array, in_lane(p, original));
    if (frit_varies(p->each, original))
        set_home(p, original, (home){h->stage, h->copy, array});
    return array;
}

static void call_on_strip(stripper *p, frit_node *call)
{
    frit_node *args[4] = {new_array(p, call->type.dtype)};
    for (int i = 0; i < call->nargs; i++)
        args[1 + i] = in_array(p, call->args[i]);
    args[1 + call->nargs] = p->tiles.count;
    close_stage(p);
    frit_place(&p->copier.b, &(frit_node){.op = FRIT_OP_STRIP,
                                          .nargs = call->nargs + 2,
                                          .args = args,
                                          .nattrs = 1,
                                          .attrs = (int64_t[]){call->op}});
    set_home(p, call, (home){.array = args[0]});
}

static void end_stage_with(stripper *p, frit_node *operand)
{
    in_lane(p, operand);
    close_stage(p);
}

/* Makes the calls that `value` needs, as far as they can be made before `user`. Before a loop,
 * also computes whatever else it would repeat. */
static void prepare(stripper *p, const frit_node *user, frit_node *value)
{
    if (value->anchor == value || !frit_varies(p->each, value) || p->prepared[value->id])
        return;
    bool ready = !frit_varies(user, value);
    p->prepared[value->id] = true;
    for (int i = 0; i < value->nargs; i++)
        prepare(p, user, value->args[i]);

    if (!ready)
        FRIT_PUSH(p->copier.b.graph->ctx, p->deferred, value);
    else if (frit_is_strip_call(p->copier.b.graph, p->each, value))
        call_on_strip(p, value);
    else if (frit_starts_stage(p->copier.b.graph, p->each, value))
        end_stage_with(p, value->args[0]);
    else if (frit_is_loop(user) && is_worth_keeping(value))
        in_lane(p, value);
}

static void prepare_operands(stripper *p, frit_node *statement)
{
    FRIT_WITH_NESTED (s, statement)
        for (int i = 0; i < s->nargs; i++)
            prepare(p, statement, s->args[i]);
    while (p->deferred.count)
        p->prepared[p->deferred.items[--p->deferred.count]->id] = false;
}

static void widen_alloc(stripper *p, frit_node *alloc)
{
    frit_node *dims[FRIT_MAX_RANK];
    int rank = alloc->type.rank, order[FRIT_MAX_RANK];
    close_stage(p);
    for (int axis = 0; axis < rank; axis++) {
        dims[axis] = frit_copy_value(&p->copier, alloc->args[axis]);
        order[axis] = (int)alloc->attrs[axis];
    }
    dims[rank] = frit_int(&p->copier.b, p->width);
    order[rank] = rank;
    frit_bind(&p->copier, alloc,
              frit_alloc(&p->copier.b, alloc->type.dtype, rank + 1, dims, order));
    p->widened[alloc->id] = true;
}

static void copy_widened_access(stripper *p, frit_node *access)
{
    frit_node *indices[FRIT_MAX_RANK];
    int rank = access->args[0]->type.rank;
    for (int axis = 0; axis < rank; axis++)
        indices[axis] = frit_copy_value(&p->copier, frit_indices(access)[axis]);
    indices[rank] = lane(p);
    frit_copy_access(&p->copier, access, frit_copy_value(&p->copier, access->args[0]), indices);
}

static void run_body(stripper *p, const frit_node *loop);

/* Runs `steps` iterations of a flat inner loop in one stage. */
static void run_jammed(stripper *p, frit_node *inner, frit_node *const totals[], frit_node *index,
                       int steps)
{
    frit_copier *c = &p->copier;
    size_t count = inner->results.count;
    frit_node **values = FRIT_NEW(c->b.graph->ctx, frit_node *, count);

    lane(p);
    for (size_t k = 0; k < count; k++)
        values[k] = load_lane(p, totals[k]);
    for (int step = 0; step < steps; step++) {
        p->unkept = inner;
        frit_node **next = frit_copy_iteration(c, inner, frit_offset(&c->b, index, step), values);
        values = inner->op == FRIT_OP_FOR ? next : frit_combine(c, inner, values, next);
    }
    p->unkept = NULL;
    for (size_t k = 0; k < count; k++)
        store_lane(p, totals[k], values[k]);
}

static void run_staged(stripper *p, frit_node *inner, frit_node *const totals[], frit_node *index)
{
    frit_copier *c = &p->copier;
    size_t count = inner->results.count;
    frit_node **next = FRIT_NEW(c->b.graph->ctx, frit_node *, count);

    frit_bind(c, inner->index, index);
    for (size_t k = 0; k < inner->variables.count; k++)
        set_home(p, inner->variables.items[k], (home){.array = totals[k]});
    run_body(p, inner);
    for (size_t k = 0; k < count; k++) {
        next[k] = in_lane(p, frit_yielded(inner, k));
        if (inner->op == FRIT_OP_EACH)
            next[k] =
                frit_binary(&c->b, (frit_op)inner->attrs[k], load_lane(p, totals[k]), next[k]);
    }
    for (size_t k = 0; k < count; k++)
        store_lane(p, totals[k], next[k]);
}

/* Runs `inner` over [begin, begin + rounds * steps). Zero steps means one, in stages. */
static void run_rounds(stripper *p, frit_node *inner, frit_node *const totals[], frit_node *begin,
                       frit_node *rounds, int steps)
{
    frit_builder *b = &p->copier.b;
    size_t scope = frit_open_scope(&p->copier), earlier_homes = p->rehomings.count;
    frit_node *loop = frit_begin_for(b, frit_int(b, 0), rounds);
    frit_node *index = frit_add_scaled(b, begin, FRIT_MAX(steps, 1), loop->index);

    if (steps)
        run_jammed(p, inner, totals, index, steps);
    else
        run_staged(p, inner, totals, index);
    close_stage(p);
    frit_jump(b, loop, 0, NULL);
    frit_end(b, loop);
    frit_close_scope(&p->copier, scope);
    forget_homes(p, earlier_homes); /* With no rounds, they would never be filled. */
}

static void interchange(stripper *p, frit_node *inner)
{
    frit_builder *b = &p->copier.b;
    frit_graph *g = b->graph;
    frit_node **totals = FRIT_NEW(g->ctx, frit_node *, inner->results.count);
    frit_node *begin = in_lane(p, inner->args[0]), *end = in_lane(p, inner->args[1]);

    for (size_t k = 0; k < inner->results.count; k++) {
        frit_dtype dtype = inner->results.items[k]->type.dtype;
        totals[k] = new_array(p, dtype);
        store_lane(p, totals[k],
                   inner->op == FRIT_OP_FOR ? in_lane(p, frit_first_value(inner, k))
                                            : frit_identity(b, (frit_op)inner->attrs[k], dtype));
        set_home(p, inner->results.items[k], (home){.array = totals[k]});
    }
    close_stage(p);

    frit_node *trips = frit_binary(b, FRIT_OP_MAX, frit_sub(b, end, begin), frit_int(b, 0));
    if (inner->results.count && frit_holds_flat_body(inner) &&
        !frit_holds_strip_calls(g, p->each, inner) && frit_body_cost(g, inner) <= FRIT_CHEAP_STEP) {
        frit_node *rounds = frit_binary(b, FRIT_OP_FLOORDIV, trips, frit_int(b, JAM));
        run_rounds(p, inner, totals, begin, rounds, JAM);
        run_rounds(p, inner, totals, frit_add_scaled(b, begin, JAM, rounds),
                   frit_binary(b, FRIT_OP_MOD, trips, frit_int(b, JAM)), 1);
    } else {
        run_rounds(p, inner, totals, begin, trips, 0);
    }
}

static void run_in_stage(stripper *p, frit_node *s)
{
    frit_copier *c = &p->copier;
    bool alone = frit_is_loop(s) || frit_holds_loop(s);
    if (alone)
        close_stage(p);
    lane(p);
    frit_copy_statement(c, s);
    if (s->op == FRIT_OP_LOAD)
        keep(p, s, frit_copy_value(c, s));
    FRIT_FOR_EACH (result, s->results)
        keep(p, *result, frit_copy_value(c, *result));
    if (alone)
        close_stage(p);
}

/* Runs all of a body but its jump, whose values it prepares. */
static void run_body(stripper *p, const frit_node *loop)
{
    FRIT_STATEMENTS (s, loop->body) {
        p->copier.b.origin = s->origin;
        prepare_operands(p, s);
        if (s->op == FRIT_OP_ALLOC)
            widen_alloc(p, s);
        else if (frit_is_loop(s) &&
                 (loop != p->each || frit_prefers_outer_lanes(&p->memory, p->each, s)))
            interchange(p, s);
        else if (s->op == FRIT_OP_STORE && frit_is_narrow_mask(&p->memory, p->each, s))
            set_home(p, s, (home){.array = widen_mask(p, frit_stored(s))});
        else if (s->op != FRIT_OP_JUMP && !is_reloaded(p, s) && !p->homes[s->id].array)
            run_in_stage(p, s);
    }
}

static void strip(stripper *p, frit_node *each, int64_t width)
{
    frit_copier *c = &p->copier;
    frit_node **values = FRIT_NEW(c->b.graph->ctx, frit_node *, each->results.count);

    frit_record_step(c, each, FRIT_STEP_TILE);
    p->tiles = frit_begin_tiles(c, each, width);
    p->each = each;
    p->width = width;
    p->mask_dtype = frit_widest_scalar(c->b.graph, each) == 8 ? FRIT_I64 : FRIT_I32;
    p->accesses = frit_accesses_of(c->b.graph, each);

    size_t scope = frit_open_scope(c);
    load_masks(p);
    run_body(p, each);
    lane(p);
    for (size_t k = 0; k < each->results.count; k++)
        values[k] = in_lane(p, frit_yielded(each, k));
    values = frit_end_like(c, p->stage, each, values);
    frit_close_scope(c, p->stage_scope);
    p->stage = NULL;
    store_masks(p);
    frit_close_scope(c, scope);
    p->each = NULL;
    frit_bind_results(c, each, frit_end_like(c, p->tiles.loop, each, values));
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    stripper *p = (stripper *)c;
    if (p->each) {
        if (!frit_is_access(original) || !p->widened[original->args[0]->id])
            return false;
        copy_widened_access(p, original);
        return true;
    }
    int64_t width = frit_strip_width(&p->memory, original);
    if (width)
        strip(p, original, width);
    return width;
}

bool frit_strip_loops(frit_graph *g)
{
    stripper p = {
        .copier = {.on_statement = on_statement, .on_value = on_value},
        .memory = frit_study_memory(g),
        .homes = FRIT_NEW(g->ctx, home, g->node_count),
        .prepared = FRIT_NEW(g->ctx, bool, g->node_count),
        .widened = FRIT_NEW(g->ctx, bool, g->node_count),
    };
    FRIT_WALK (s, g->body)
        if (frit_strip_width(&p.memory, s)) {
            frit_copy_body(g, &p.copier);
            return true;
        }
    return false;
}

/* fuse.c: merge sibling `each` loops that run over the same range.
 *
 * Output:    one loop for each group whose members meet in memory only at equal counters. One run
 *            merges one level; the bodies are then siblings for the next, which is how rows come
 *            to be processed whole around their reductions.
 * Invariant: no statement passes one that it depends on, and whatever the caller could see after
 *            a failure is written before that failure.
 */
#include "passes/copy.h"
#include "passes/dependence.h"
#include "passes/early.h"
#include "passes/loops.h"
#include "passes/passes.h"

enum {
    WINDOW = 400, /* Statements searched for a partner. */
    HORIZON = 1 << 14,
    ATTEMPTS = 8,
    MAX_TOUCHES = 512,
    FEW_TOUCHES = 6, /* Loops with nothing in common merge, to save a barrier, up to this. */
};

/* A statement, or loops that have been merged and now stand together. */
typedef struct {
    frit_nodes members;
    frit_touches touches;
    frit_nodes uses;
    bool effect; /* It may fail, or shows outside in some way other than through arrays. */
    bool leaves; /* It may jump out. */
} unit;

typedef struct {
    frit_copier copier;
    frit_graph *graph;
    frit_memory memory;
    unit **units;   /* By statement. */
    bool strangers; /* Merge small loops that have nothing in common, too. */
    bool changed;
} fuser;

static frit_node *first_of(const unit *u)
{
    return u->members.items[0];
}

static frit_node *last_of(const unit *u)
{
    return u->members.items[u->members.count - 1];
}

/* Nothing older than this is looked at from the statement. */
static uint32_t horizon(const frit_node *statement)
{
    return statement->id > HORIZON ? statement->id - HORIZON : 0;
}

static unit *describe(frit_graph *g, frit_node *statement)
{
    unit *u = FRIT_NEW(g->ctx, unit, 1);
    FRIT_PUSH(g->ctx, u->members, statement);
    u->touches = frit_touches_of(g, statement);
    u->uses = frit_used_statements(g, statement, horizon(statement));
    u->leaves = frit_leaves(statement) || frit_calls_out(g, statement);
    FRIT_WITH_NESTED (s, statement)
        u->effect |=
            !frit_is_computation(s) || (s->op == FRIT_OP_LOOP && statement->op != FRIT_OP_EACH);
    return u;
}

static bool uses(const fuser *f, const unit *later, const unit *earlier)
{
    FRIT_FOR_EACH (used, later->uses)
        if (f->units[(*used)->id] == earlier)
            return true;
    return false;
}

static bool needs(const fuser *f, const unit *later, const unit *earlier)
{
    FRIT_FOR_EACH (x, earlier->touches)
        FRIT_FOR_EACH (y, later->touches)
            if (frit_conflict(&f->memory, x, y))
                return true;
    return uses(f, later, earlier);
}

/* Whether the caller could tell that `u` had run, if the launch stopped at `statement`. */
static bool shows(const fuser *f, const unit *u, const frit_node *statement)
{
    FRIT_FOR_EACH (touch, u->touches)
        if (touch->access.write && frit_is_exposed(&f->memory, touch->access.array, statement))
            return true;
    return false;
}

static bool depends(const fuser *f, const unit *later, const unit *earlier)
{
    return earlier->effect || earlier->leaves || later->leaves ||
           (later->effect && shows(f, earlier, first_of(later))) || needs(f, later, earlier);
}

static bool same_range(const fuser *f, const frit_node *x, const frit_node *y)
{
    frit_builder b = frit_builder_before(f->graph, (frit_node *)y);
    int64_t x_end, y_end;
    if (x->args[0] != y->args[0] || x->args[1] == y->args[1])
        return x->args[0] == y->args[0];

    /* Most pairs differ in the captured call, which is far cheaper to see than to fail to prove. */
    if (frit_sample(f->graph, x->args[1], &x_end) && frit_sample(f->graph, y->args[1], &y_end) &&
        x_end != y_end)
        return false;
    return frit_is_int(frit_binary(&b, FRIT_OP_EQ, x->args[1], y->args[1]), 1);
}

static bool worth_merging(const fuser *f, const unit *earlier, const unit *later)
{
    size_t touches = earlier->touches.count + later->touches.count;
    if (first_of(earlier)->op != FRIT_OP_EACH || touches > MAX_TOUCHES ||
        !same_range(f, first_of(earlier), first_of(later)))
        return false;
    FRIT_FOR_EACH (x, earlier->touches)
        FRIT_FOR_EACH (y, later->touches)
            if (frit_in_step(x, y))
                return true;
    return f->strangers && touches <= FEW_TOUCHES &&
           frit_holds_loop(first_of(earlier)) == frit_holds_loop(first_of(later));
}

static bool can_interleave(const fuser *f, const unit *earlier, const unit *later)
{
    FRIT_FOR_EACH (x, earlier->touches)
        FRIT_FOR_EACH (y, later->touches)
            if (!frit_in_step(x, y) && frit_conflict(&f->memory, x, y))
                return false;
    return !uses(f, later, earlier);
}

static void move_unit(const unit *u, frit_node *before)
{
    FRIT_FOR_EACH (member, u->members)
        frit_move(before->region, before, *member);
}

/* Brings `earlier` down to `later`. What lies between and depends on it must then follow both. */
static bool bring_down(fuser *f, unit *earlier, unit *later)
{
    FRIT_VECTOR(unit *) following = {0};
    for (frit_node *s = last_of(earlier)->next; s != first_of(later);) {
        unit *between = f->units[s->id];
        bool follows = depends(f, between, earlier);
        FRIT_FOR_EACH (other, following)
            follows = follows || depends(f, between, *other);
        if (follows && depends(f, later, between))
            return false;
        if (follows)
            FRIT_PUSH(f->graph->ctx, following, between);
        s = last_of(between)->next;
    }

    frit_node *after = last_of(later)->next;
    move_unit(earlier, first_of(later));
    FRIT_FOR_EACH (other, following)
        move_unit(*other, after);
    return true;
}

/* Ends that are only known to be equal may be so by a check, which the loops must not pass. */
static bool all_end_as(const unit *u, const frit_node *loop)
{
    FRIT_FOR_EACH (member, u->members)
        if (*member != loop && (*member)->args[1] != loop->args[1])
            return false;
    return true;
}

static bool can_go_early(const fuser *f, const unit *u, frit_node *place)
{
    FRIT_FOR_EACH (member, u->members)
        if (!frit_is_harmless_before(f->graph, *member, place))
            return false;
    return all_end_as(u, first_of(u)) && !shows(f, u, first_of(u));
}

static void move_up(const unit *u, frit_node *before, const frit_fact *facts)
{
    move_unit(u, before);
    FRIT_FOR_EACH (member, u->members)
        (*member)->facts = facts;
}

/* Brings `later` up to `earlier`, even past checks. What it needs from between then leads both. */
static bool bring_up(fuser *f, unit *earlier, unit *later)
{
    FRIT_VECTOR(unit *) leading = {0};
    frit_node *place = first_of(earlier);
    if (!all_end_as(later, place) || !can_go_early(f, later, place))
        return false;
    for (frit_node *s = first_of(later)->prev; s != last_of(earlier);) {
        unit *between = f->units[s->id];
        bool leads = needs(f, later, between);
        FRIT_FOR_EACH (other, leading)
            leads = leads || needs(f, *other, between);
        if (between->leaves ||
            (leads && (needs(f, between, earlier) || !can_go_early(f, between, place))))
            return false;
        if (leads)
            FRIT_PUSH(f->graph->ctx, leading, between);
        s = first_of(between)->prev;
    }

    while (leading.count)
        move_up(leading.items[--leading.count], place, place->facts);
    move_up(later, last_of(earlier)->next, place->facts);
    return true;
}

static void absorb(fuser *f, unit *earlier, const unit *later)
{
    frit_graph *g = f->graph;
    FRIT_FOR_EACH (member, later->members) {
        FRIT_PUSH(g->ctx, earlier->members, *member);
        f->units[(*member)->id] = earlier;
    }
    FRIT_FOR_EACH (touch, later->touches)
        frit_add_touch(g, &earlier->touches, *touch);
    FRIT_FOR_EACH (used, later->uses)
        FRIT_PUSH(g->ctx, earlier->uses, *used);
    f->changed = true;
}

static void find_partners(fuser *f, unit *later)
{
    frit_node *s = first_of(later)->prev;
    uint32_t oldest = horizon(first_of(later));
    for (int seen = 0, attempts = 0; s && seen < WINDOW && attempts < ATTEMPTS; seen++) {
        unit *earlier = f->units[s->id];
        s = first_of(earlier)->prev;
        FRIT_FOR_EACH (member, earlier->members)
            if ((*member)->id < oldest)
                return;
        if (!worth_merging(f, earlier, later))
            continue;
        attempts++;
        if (can_interleave(f, earlier, later) &&
            (bring_down(f, earlier, later) || bring_up(f, earlier, later))) {
            absorb(f, earlier, later);
            later = earlier;
        }
    }
}

static void group_region(fuser *f, const frit_region *region)
{
    int loops = 0;
    FRIT_STATEMENTS (s, region) {
        loops += s->op == FRIT_OP_EACH;
        if (s->body)
            group_region(f, s->body);
        if (s->orelse)
            group_region(f, s->orelse);
    }
    if (loops < 2)
        return;
    FRIT_STATEMENTS (s, region) {
        f->units[s->id] = describe(f->graph, s);
        if (s->op == FRIT_OP_EACH)
            find_partners(f, f->units[s->id]);
    }
}

static void copy_group(frit_copier *c, frit_nodes members)
{
    frit_graph *g = c->b.graph;
    FRIT_VECTOR(int64_t) ops = {0};
    frit_nodes yields = {0}, results = {0};
    frit_node **bounds = frit_copy_values(c, 2, members.items[0]->args);

    for (size_t i = 1; i < members.count; i++)
        c->b.origin = frit_origin_fuse(g, members.items[i]->origin, c->b.origin);
    frit_node *loop = frit_begin_each(&c->b, bounds[0], bounds[1]);
    FRIT_FOR_EACH (member, members) {
        frit_node **values = frit_copy_iteration(c, *member, loop->index, NULL);
        for (size_t k = 0; k < (*member)->results.count; k++) {
            FRIT_PUSH(g->ctx, ops, (*member)->attrs[k]);
            FRIT_PUSH(g->ctx, yields, values[k]);
            FRIT_PUSH(g->ctx, results, (*member)->results.items[k]);
        }
    }
    const frit_node merged = {.attrs = ops.items, .results = results};
    frit_bind_results(c, &merged, frit_end_like(c, loop, &merged, yields.items));
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    const unit *u = ((fuser *)c)->units[original->id];
    if (!u || u->members.count == 1)
        return false;
    if (original == first_of(u))
        copy_group(c, u->members);
    return true;
}

static bool fuse(frit_graph *g, bool strangers)
{
    fuser f = {
        .copier.on_statement = on_statement,
        .graph = g,
        .strangers = strangers,
        .memory = frit_study_memory(g),
        .units = FRIT_NEW(g->ctx, unit *, g->node_count),
    };
    group_region(&f, g->body);
    if (f.changed)
        frit_copy_body(g, &f.copier);
    return f.changed;
}

bool frit_fuse_loops(frit_graph *g)
{
    return fuse(g, false);
}

bool frit_gather_loops(frit_graph *g)
{
    return fuse(g, true);
}

#include "ir/print.h"

#include "base/string_map.h"
#include "ir/literal.h"
#include "ir/print_origins.h"
#include "ir/unseen.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const frit_failure_names[FRIT_FAILURE_KIND_COUNT] = {
#define X(id, name) [FRIT_FAILURE_##id] = name,
    FRIT_FAILURE_KINDS(X)
#undef X
};

typedef struct {
    const char *name;
    int order; /* Of appearance. */
    int label; /* Of a construct that a jump must name; -1 until it is printed. */
} spelling;

typedef struct {
    const frit_graph *g;
    frit_writer *w;
    frit_origin_notes *notes; /* Null for a bare listing. */
    frit_unseen walk;
    spelling *spellings;
    int named, numbered, labelled, each_depth;
} printer;

static void end_line(printer *p, const frit_origin *origin, bool kernel)
{
    if (p->notes && origin)
        frit_write_origin_note(p->w, p->notes, origin, kernel);
    frit_write(p->w, "\n");
}

static void write_new_name(printer *p, const frit_node *node, const char *name)
{
    spelling *s = &p->spellings[node->id];
    s->name = name ? name : frit_format(p->g->ctx, "%d", ++p->numbered);
    s->order = ++p->named;
    frit_write(p->w, "%%%s", s->name);
}

static void write_bound(printer *p, int64_t bound)
{
    if (bound == FRIT_MAX_SIZE || bound == -FRIT_MAX_SIZE)
        frit_write(p->w, "%s2^48", bound < 0 ? "-" : "");
    else if (bound != INT64_MIN && bound != INT64_MAX)
        frit_write(p->w, "%" PRId64, bound);
}

/* A floating value's range follows from its operands; any other is a promise, to be kept. */
static void write_type(printer *p, const frit_node *node)
{
    frit_write(p->w, ": ");
    frit_write_type(p->w, node->type);
    if (frit_floats(node) || node->type.kind != FRIT_KIND_SCALAR ||
        !frit_dtype_in(node->type.dtype, FRIT_BI))
        return;

    frit_range whole = frit_dtype_range(node->type.dtype);
    frit_range range = node->range;
    if (range.low <= whole.low && range.high >= whole.high)
        return;
    frit_write(p->w, " in ");
    if (range.low == INT64_MAX)
        frit_write(p->w, "%" PRId64, range.low);
    write_bound(p, range.low);
    frit_write(p->w, "..");
    if (range.high == INT64_MIN)
        frit_write(p->w, "%" PRId64, range.high);
    write_bound(p, range.high);
}

static void write_definition(printer *p, const frit_node *node)
{
    write_new_name(p, node, NULL);
    if (node->type.kind != FRIT_KIND_ARRAY)
        write_type(p, node);
}

static void write_operand(printer *p, const frit_node *node);

typedef struct {
    int order, position;
} term;

static int by_order(const void *x, const void *y)
{
    return ((const term *)x)->order - ((const term *)y)->order;
}

/* Terms are kept by node id, which the text does not record. */
static void write_affine(printer *p, const frit_node *sum)
{
    term *terms = FRIT_NEW(p->g->ctx, term, (size_t)sum->nargs);
    for (int k = 0; k < sum->nargs; k++)
        terms[k] = (term){p->spellings[sum->args[k]->id].order, k};
    qsort(terms, (size_t)sum->nargs, sizeof *terms, by_order);

    for (int k = 0; k < sum->nargs; k++) {
        frit_write_factor(p->w, sum->attrs[terms[k].position], k == 0);
        write_operand(p, sum->args[terms[k].position]);
    }
    frit_write_addend(p->w, sum->attrs[sum->nargs]);
}

static void write_operand(printer *p, const frit_node *node)
{
    if (!node) {
        frit_write(p->w, "?");
    } else if (node->op == FRIT_OP_CONST) {
        frit_write_constant(p->w, node);
    } else if (node->op == FRIT_OP_UNDEF) {
        frit_write(p->w, "undef(");
        frit_write_type(p->w, node->type);
        frit_write(p->w, ")");
    } else if (node->op == FRIT_OP_AFFINE) {
        write_affine(p, node);
    } else if (p->spellings[node->id].name) {
        frit_write(p->w, "%%%s", p->spellings[node->id].name);
    } else {
        frit_write(p->w, "?%s%u", frit_ops[node->op].name, (unsigned)node->id);
    }
}

static void write_operands(printer *p, const frit_node *node, int begin, int end)
{
    for (int k = begin; k < FRIT_MIN(end, node->nargs); k++) {
        frit_write(p->w, "%s", k > begin ? ", " : "");
        write_operand(p, node->args[k]);
    }
}

static void write_bracketed(printer *p, const frit_node *node, int begin, int end)
{
    frit_write(p->w, "[");
    write_operands(p, node, begin, end);
    frit_write(p->w, "]");
}

static void write_alloc(printer *p, const frit_node *alloc)
{
    frit_write(p->w, " %s", frit_dtypes[alloc->type.dtype].name);
    write_bracketed(p, alloc, 0, alloc->nargs);
    for (int k = 0; k < alloc->nattrs && !frit_in_c_order(alloc); k++)
        frit_write(p->w, "%s%" PRId64, k ? ", " : " order ", alloc->attrs[k]);
}

/* The first operand, then `count` more in brackets. */
static void write_subscripted(printer *p, const frit_node *node, int count)
{
    frit_write(p->w, " ");
    write_operands(p, node, 0, 1);
    write_bracketed(p, node, 1, 1 + count);
}

static void write_plain(printer *p, const frit_node *node, int first_attr)
{
    frit_write(p->w, "%s", node->nargs ? " " : "");
    write_operands(p, node, 0, node->nargs);
    for (int k = first_attr; k < node->nattrs; k++)
        frit_write(p->w, " #%" PRId64, node->attrs[k]);
}

static void write_target(printer *p, const frit_node *jump)
{
    if (!jump->target)
        frit_write(p->w, " ^?");
    else if (jump->target != jump->region->owner)
        frit_write(p->w, " ^%d", p->spellings[jump->target->id].label);
}

static void print_simple(printer *p, const frit_node *node)
{
    if (node->type.kind != FRIT_KIND_NONE) {
        write_definition(p, node);
        frit_write(p->w, " = ");
    }
    frit_write(p->w, "%s", frit_ops[node->op].name);
    switch (node->op) {
    case FRIT_OP_ALLOC:
        write_alloc(p, node);
        break;
    case FRIT_OP_ARRAY:
        write_subscripted(p, node, node->type.rank);
        frit_write(p->w, " strides ");
        write_bracketed(p, node, 1 + node->type.rank, node->nargs);
        break;
    case FRIT_OP_LOAD:
    case FRIT_OP_ADDRESS:
        write_subscripted(p, node, node->nargs - 1);
        break;
    case FRIT_OP_STORE:
        write_subscripted(p, node, node->nargs - 2);
        frit_write(p->w, ", ");
        write_operands(p, node, node->nargs - 1, node->nargs);
        break;
    case FRIT_OP_STRIP:
        frit_write(p->w, " %s", frit_ops[node->attrs[0]].name);
        write_plain(p, node, 1);
        break;
    case FRIT_OP_JUMP:
        write_target(p, node);
        write_plain(p, node, 0);
        break;
    default:
        write_plain(p, node, 0);
    }
    end_line(p, node->origin, false);
}

static void print_new_values(printer *p, frit_node *root)
{
    frit_nodes values = frit_unseen_values(&p->walk, root);
    FRIT_FOR_EACH (value, values) {
        frit_op op = (*value)->op;
        if (op != FRIT_OP_CONST && op != FRIT_OP_UNDEF && op != FRIT_OP_AFFINE)
            print_simple(p, *value);
    }
}

static void write_heading(printer *p, const frit_node *s)
{
    frit_write(p->w, "%s", frit_ops[s->op].name);
    if (p->spellings[s->id].label) {
        p->spellings[s->id].label = ++p->labelled;
        frit_write(p->w, " ^%d", p->labelled);
    }
    if (s->index) {
        frit_write(p->w, " ");
        write_new_name(p, s->index, NULL);
        frit_write(p->w, " from ");
        write_operands(p, s, 0, 1);
        frit_write(p->w, " to ");
        write_operands(p, s, 1, 2);
    }
    if (s->op == FRIT_OP_IF)
        write_plain(p, s, 0);
    for (int k = 0; s->op == FRIT_OP_EACH && k < s->nattrs; k++)
        frit_write(p->w, "%s%s", k ? ", " : " by ", frit_ops[s->attrs[k]].name);
    for (size_t k = 0; k < s->variables.count; k++) {
        frit_write(p->w, k ? ", " : " with ");
        write_definition(p, s->variables.items[k]);
        frit_write(p->w, " = ");
        write_operand(p, frit_first_value(s, k));
    }
}

static void print_region(printer *p, const frit_region *region);

static void print_indented(printer *p, const frit_region *region)
{
    p->w->depth++;
    print_region(p, region);
    p->w->depth--;
}

static void print_construct(printer *p, const frit_node *s)
{
    for (size_t k = 0; k < s->results.count; k++) {
        write_definition(p, s->results.items[k]);
        frit_write(p->w, k + 1 < s->results.count ? ", " : " = ");
    }
    write_heading(p, s);
    frit_write(p->w, " {");

    bool each = s->op == FRIT_OP_EACH;
    end_line(p, s->origin, each && !p->each_depth);
    p->each_depth += each;
    print_indented(p, s->body);
    p->each_depth -= each;
    if (s->orelse) {
        frit_line(p->w, "} else {");
        print_indented(p, s->orelse);
    }
    frit_line(p->w, "}");
}

static void print_region(printer *p, const frit_region *region)
{
    for (const frit_node *s = region->first; s; s = s->next) {
        for (int k = 0; k < s->nargs; k++)
            print_new_values(p, s->args[k]);
        if (s->body)
            print_construct(p, s);
        else
            print_simple(p, s);
    }
}

/* `a.shape[0]` becomes `a.shape.0`. Null if that is taken, or could be mistaken for a number. */
static const char *spell_param(frit_ctx *ctx, frit_string_map *taken, const char *name)
{
    char *text = FRIT_NEW(ctx, char, strlen(name) + 1);
    char *end = text;
    for (const char *c = name; *c; c++) {
        if (!strchr(FRIT_NAME_CHARACTERS, *c))
            continue;
        if (end > text && end[-1] != '.' && !strchr(FRIT_NAME_CHARACTERS, c[-1]))
            *end++ = '.';
        *end++ = *c;
    }
    void **user = frit_string_map_at(ctx, taken, text);
    if (*user || !*text || (*text >= '0' && *text <= '9'))
        return NULL;
    return *user = text;
}

static void print_param(printer *p, frit_string_map *taken, const frit_param *param)
{
    const frit_node *node = param->node;
    frit_write(p->w, "param ");
    write_new_name(p, node, spell_param(p->g->ctx, taken, param->name));
    if (strcmp(p->spellings[node->id].name, param->name) != 0) {
        frit_write(p->w, " ");
        frit_write_quoted(p->w, param->name);
    }
    write_type(p, node);
    if (param->sample || node->range.low > 0 || node->range.high < 0)
        frit_write(p->w, " sample %" PRId64, param->sample);
    if (param->group)
        frit_write(p->w, " group %d", param->group);
    end_line(p, node->origin, false);
}

static void print_slot(printer *p, size_t slot)
{
    frit_write(p->w, "slot #%zu", slot);
    if (frit_output_name(p->g, slot)) {
        frit_write(p->w, " ");
        frit_write_quoted(p->w, frit_output_name(p->g, slot));
    }
    frit_write(p->w, ": ");
    frit_write_type(p->w, p->g->outputs.items[slot]);
    frit_write(p->w, "\n");
}

static void print_interface(printer *p)
{
    const frit_graph *g = p->g;
    frit_string_map taken = {0};
    FRIT_FOR_EACH (param, g->params)
        print_param(p, &taken, param);
    for (size_t k = 0; k < g->outputs.count; k++)
        print_slot(p, k);
    FRIT_FOR_EACH (failure, g->failures) {
        frit_write(p->w, "failure #%td %s ", failure - g->failures.items,
                   frit_failure_names[failure->kind]);
        frit_write_quoted(p->w, failure->message);
        end_line(p, failure->origin, false);
    }
    FRIT_FOR_EACH (callee, g->callees) {
        frit_write(p->w, "callee #%td ", callee - g->callees.items);
        frit_write_quoted(p->w, callee->name);
        frit_write(p->w, " writes %d%s%s", callee->written, callee->visible ? " visible" : "",
                   callee->total ? " total" : "");
        end_line(p, callee->origin, false);
    }
    FRIT_FOR_EACH (condition, g->preconditions) {
        print_new_values(p, *condition);
        frit_write(p->w, "require ");
        write_operand(p, *condition);
        frit_write(p->w, "\n");
    }
}

static const char *print(const frit_graph *g, frit_origin_notes *notes)
{
    printer p = {
        .g = g,
        .w = &(frit_writer){g->ctx},
        .notes = notes,
        .walk = frit_unseen_new(g),
        .spellings = FRIT_NEW(g->ctx, spelling, g->node_count + 1),
    };
    FRIT_WALK (s, g->body)
        if (s->op == FRIT_OP_JUMP && s->target && s->target != s->region->owner)
            p.spellings[s->target->id].label = -1;

    if (notes) {
        frit_write(p.w, "frit %d\ngraph ", FRIT_FORMAT_VERSION);
        frit_write_quoted(p.w, g->name);
        frit_write(p.w, "\n\n");
    }
    print_interface(&p);
    frit_write(p.w, "%s", notes ? "\n" : "");
    print_region(&p, g->body);
    if (notes) {
        frit_write(p.w, "\n");
        frit_write_origin_table(p.w, notes);
    }
    return frit_written(p.w);
}

const char *frit_print(const frit_graph *g, frit_label_mode mode)
{
    frit_origin_notes notes = frit_origin_notes_new(g, mode);
    return print(g, &notes);
}

const char *frit_print_bare(const frit_graph *g)
{
    return print(g, NULL);
}

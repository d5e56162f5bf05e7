#include "ir/parser.h"
#include "ir/signature.h"
#include "ir/unseen.h"

typedef FRIT_VECTOR(frit_declaration) declarations;

/* A line, read but not yet built. */
typedef struct {
    frit_op op;
    declarations results;
    frit_nodes args;
    frit_attrs attrs;
    frit_type type;
    frit_node *target;

    const char *label, *index;
    declarations variables;
} operation;

static void push_attr(frit_parser *p, operation *o, int64_t attr)
{
    FRIT_PUSH(p->s->ctx, o->attrs, attr);
}

static void push_operand(frit_parser *p, operation *o)
{
    frit_node *operand = frit_parse_operand(p);
    FRIT_PUSH(p->s->ctx, o->args, operand);
}

/* Gives the number of operands between the brackets. */
static int parse_bracketed(frit_parser *p, operation *o)
{
    size_t before = o->args.count;
    if (frit_scan_expect(p->s, "[") && !frit_scan_sees(p->s, "]"))
        frit_parse_operands(p, &o->args);
    frit_scan_expect(p->s, "]");
    return (int)(o->args.count - before);
}

static void parse_plain(frit_parser *p, operation *o)
{
    frit_scanner *s = p->s;
    if (!frit_scan_at_line_end(s) && !frit_scan_sees(s, "#") && !frit_scan_sees(s, "@"))
        frit_parse_operands(p, &o->args);
    while (frit_scan_accept(s, "#"))
        push_attr(p, o, frit_scan_integer(s, INT64_MIN, INT64_MAX, "an attribute"));
}

static void parse_alloc(frit_parser *p, operation *o)
{
    frit_dtype dtype = FRIT_SCAN_ROW(p->s, frit_dtypes, "a dtype");
    o->type = FRIT_ARRAY(dtype, parse_bracketed(p, o));
    bool ordered = frit_scan_accept(p->s, "order");
    for (int k = 0; k < o->type.rank; k++) {
        if (ordered && k)
            frit_scan_expect(p->s, ",");
        push_attr(p, o, ordered ? frit_scan_integer(p->s, 0, FRIT_MAX_RANK, "an axis") : k);
    }
}

static void parse_array(frit_parser *p, operation *o)
{
    push_operand(p, o);
    int rank = parse_bracketed(p, o);
    frit_scan_expect(p->s, "strides");
    parse_bracketed(p, o);
    if (!p->s->failed)
        o->type = FRIT_ARRAY(o->args.items[0]->type.dtype, rank);
}

static void parse_part(frit_parser *p, operation *o)
{
    parse_plain(p, o);
    if (!p->s->failed && o->args.count) {
        frit_type whole = o->args.items[0]->type;
        o->type = FRIT_ARRAY(frit_real_dtype(whole.dtype), whole.rank);
    }
}

static void parse_target(frit_parser *p, operation *o)
{
    o->target = p->b.region->owner;
    if (frit_scan_accept(p->s, "^"))
        o->target = *frit_string_map_at(p->s->ctx, &p->labels, frit_scan_word(p->s, "a label"));
    if (!o->target)
        frit_scan_fail(p->s, "`jump` is not inside its target");
}

static frit_declaration parse_named_declaration(frit_parser *p)
{
    return frit_parse_declaration(p, frit_parse_name(p));
}

static void parse_heading(frit_parser *p, operation *o)
{
    frit_scanner *s = p->s;
    if (frit_scan_accept(s, "^"))
        o->label = frit_scan_word(s, "a label");
    if (o->op == FRIT_OP_EACH || o->op == FRIT_OP_FOR) {
        o->index = frit_parse_name(p);
        frit_scan_expect(s, "from");
        push_operand(p, o);
        frit_scan_expect(s, "to");
        push_operand(p, o);
    }
    if (o->op == FRIT_OP_IF)
        push_operand(p, o);

    bool more = o->op == FRIT_OP_EACH && frit_scan_accept(s, "by");
    for (; more; more = frit_scan_accept(s, ","))
        push_attr(p, o, FRIT_SCAN_ROW(s, frit_ops, "an op"));

    more = (o->op == FRIT_OP_FOR || o->op == FRIT_OP_LOOP) && frit_scan_accept(s, "with");
    for (; more; more = frit_scan_accept(s, ",")) {
        frit_declaration variable = parse_named_declaration(p);
        FRIT_PUSH(s->ctx, o->variables, variable);
        frit_scan_expect(s, "=");
        push_operand(p, o);
    }
    frit_scan_expect(s, "{");
}

static void parse_after_op(frit_parser *p, operation *o)
{
    switch (o->op) {
    case FRIT_OP_CONST:
    case FRIT_OP_UNDEF:
    case FRIT_OP_PARAM:
    case FRIT_OP_INDEX:
    case FRIT_OP_CARRIED:
    case FRIT_OP_RESULT:
    case FRIT_OP_AFFINE:
        frit_scan_fail(p->s, "`%s` cannot stand here", frit_ops[o->op].name);
        break;
    case FRIT_OP_ALLOC:
        parse_alloc(p, o);
        break;
    case FRIT_OP_ARRAY:
        parse_array(p, o);
        break;
    case FRIT_OP_PART:
        parse_part(p, o);
        break;
    case FRIT_OP_LOAD:
    case FRIT_OP_ADDRESS:
    case FRIT_OP_STORE:
        push_operand(p, o);
        parse_bracketed(p, o);
        if (o->op == FRIT_OP_STORE && frit_scan_expect(p->s, ","))
            push_operand(p, o);
        break;
    case FRIT_OP_STRIP:
        push_attr(p, o, FRIT_SCAN_ROW(p->s, frit_ops, "an op"));
        parse_plain(p, o);
        break;
    case FRIT_OP_JUMP:
        parse_target(p, o);
        parse_plain(p, o);
        break;
    default:
        if (frit_is_construct(o->op))
            parse_heading(p, o);
        else
            parse_plain(p, o);
    }
}

static frit_node pattern_of(const operation *o)
{
    return (frit_node){
        .op = o->op,
        .type = o->type,
        .nargs = (int)o->args.count,
        .nattrs = (int)o->attrs.count,
        .args = o->args.items,
        .attrs = o->attrs.items,
        .target = o->target,
    };
}

static bool build_simple(frit_parser *p, const operation *o)
{
    frit_node pattern = pattern_of(o);
    if (o->results.count != (o->type.kind != FRIT_KIND_NONE))
        return frit_scan_fail(p->s, "`%s` has the wrong number of results", frit_ops[o->op].name);

    frit_node *node =
        frit_floats(&pattern) ? frit_intern(&p->b, &pattern) : frit_place(&p->b, &pattern);
    node->origin = p->b.origin; /* The builder may have made this value early, to reason with. */
    if (o->op == FRIT_OP_CHECK)
        frit_assume(&p->b, node->args[0]);
    frit_note_line(p);
    if (!o->results.count)
        return true;
    if (!frit_floats(node))
        frit_narrow(node, o->results.items[0].range);
    return frit_define(p, o->results.items[0].name, node);
}

static bool add_leaves(frit_parser *p, frit_node *construct, frit_op op, declarations leaves)
{
    FRIT_FOR_EACH (d, leaves)
        if (!frit_define(p, d->name, frit_new_leaf(&p->b, op, construct, d->type, d->range)))
            return false;
    return true;
}

static frit_node *begin(frit_builder *b, const operation *o)
{
    frit_node **args = o->args.items;
    switch (o->op) {
    case FRIT_OP_EACH:
        return frit_begin_each(b, args[0], args[1]);
    case FRIT_OP_FOR:
        return frit_begin_for(b, args[0], args[1]);
    case FRIT_OP_LOOP:
        return frit_begin_loop(b);
    case FRIT_OP_IF:
        return frit_begin_if(b, args[0]);
    default:
        return frit_begin_block(b);
    }
}

/* Reads up to the closing brace. */
static bool parse_region(frit_parser *p, int opening_line)
{
    while (frit_scan_find_line(p->s) && !frit_scan_sees(p->s, "}"))
        frit_parse_operation(p);
    return frit_scan_accept(p->s, "}") ||
           frit_scan_fail(p->s, "the file ends before the '{' of line %d is closed", opening_line);
}

static bool build_construct(frit_parser *p, const operation *o)
{
    frit_scanner *s = p->s;
    if (++p->depth > FRIT_MAX_NESTING)
        return frit_scan_fail(s, "constructs are nested more than %d deep", FRIT_MAX_NESTING);

    int line = s->line;
    frit_node *construct = begin(&p->b, o);
    construct->nargs = (int)o->args.count;
    construct->args = o->args.items;
    construct->nattrs = (int)o->attrs.count;
    construct->attrs = o->attrs.items;
    if (o->label)
        *frit_string_map_at(s->ctx, &p->labels, o->label) = construct;
    if (o->index)
        frit_define(p, o->index, construct->index);
    add_leaves(p, construct, FRIT_OP_CARRIED, o->variables);
    add_leaves(p, construct, FRIT_OP_RESULT, o->results);
    frit_note_line(p);

    if (parse_region(p, line) && construct->orelse && frit_scan_expect(s, "else") &&
        frit_scan_expect(s, "{") && frit_scan_end_line(s)) {
        frit_begin_else(&p->b, construct);
        parse_region(p, s->line);
    }
    frit_end(&p->b, construct);
    p->depth--;
    return frit_scan_end_line(s);
}

static bool all_typed(frit_parser *p, declarations names)
{
    FRIT_FOR_EACH (d, names)
        if (d->type.kind == FRIT_KIND_NONE)
            return frit_scan_fail(p->s, "%%%s needs a type", d->name);
    return true;
}

bool frit_parse_operation(frit_parser *p)
{
    frit_scanner *s = p->s;
    operation o = {0};
    if (!p->b.region)
        return frit_scan_fail(s, "nothing can follow a `jump` or `return` in its region");
    frit_parse_origin(p);

    for (bool more = frit_scan_sees(s, "%"); more; more = frit_scan_accept(s, ",")) {
        frit_declaration result = parse_named_declaration(p);
        FRIT_PUSH(s->ctx, o.results, result);
    }
    if (o.results.count)
        frit_scan_expect(s, "=");
    o.op = FRIT_SCAN_ROW(s, frit_ops, "an op");
    if (o.results.count && !frit_is_construct(o.op))
        o.type = o.results.items[0].type;
    parse_after_op(p, &o);
    if (!frit_parse_line_end(p) || !all_typed(p, o.variables) ||
        (o.type.kind != FRIT_KIND_ARRAY && !all_typed(p, o.results)))
        return false;

    frit_node pattern = pattern_of(&o);
    const char *misfit = frit_misfit(p->b.graph, &pattern);
    if (misfit)
        return frit_scan_fail(s, "`%s` %s", frit_ops[o.op].name, misfit);
    return frit_is_construct(o.op) ? build_construct(p, &o) : build_simple(p, &o);
}

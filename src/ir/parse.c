#include "ir/parser.h"
#include "ir/print.h"
#include "ir/verify.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

void frit_note_line(frit_parser *p)
{
    while (p->lines.count < p->b.graph->node_count)
        FRIT_PUSH(p->s->ctx, p->lines, p->s->line);
}

static bool parse_heading(frit_parser *p)
{
    frit_scanner *s = p->s;
    frit_scan_find_line(s);
    if (!frit_scan_accept(s, "frit"))
        return frit_scan_expected(s, "the heading 'frit VERSION'");
    uint64_t version = frit_scan_natural(s, UINT64_MAX, "the format version");
    if (version < 1 || version > FRIT_FORMAT_VERSION)
        return frit_scan_fail(s, "this is format version %" PRIu64 ", but this frit reads %s %d",
                              version, version ? "none newer than" : "none older than",
                              version ? FRIT_FORMAT_VERSION : 1);
    if (frit_scan_end_line(s) && frit_scan_find_line(s) && frit_scan_accept(s, "graph")) {
        p->b.graph->name = frit_scan_string(s, "the graph's name");
        frit_scan_end_line(s);
    }
    return !s->failed;
}

static void parse_param(frit_parser *p)
{
    frit_scanner *s = p->s;
    frit_parse_origin(p);
    const char *spelling = frit_parse_name(p);
    const char *name = frit_scan_sees(s, "\"") ? frit_scan_string(s, "a name") : spelling;
    if (!frit_scan_sees(s, ":"))
        frit_scan_expected(s, "':' and a type");
    frit_declaration d = frit_parse_declaration(p, spelling);

    int64_t sample = FRIT_MIN(FRIT_MAX(0, d.range.low), d.range.high);
    int group = 0;
    if (frit_scan_accept(s, "sample"))
        sample = frit_scan_integer(s, INT64_MIN, INT64_MAX, "a sample");
    if (frit_scan_accept(s, "group"))
        group = (int)frit_scan_integer(s, INT_MIN, INT_MAX, "a group");
    if (!frit_parse_line_end(p))
        return;

    frit_graph *g = p->b.graph;
    frit_define(p, spelling, frit_add_param(&p->b, name, d.type, d.range, sample));
    g->params.items[g->params.count - 1].group = group;
}

static void expect_number(frit_scanner *s, size_t next)
{
    frit_scan_expect(s, "#");
    if (frit_scan_natural(s, UINT64_MAX, "a number") != next)
        frit_scan_fail(s, "expected #%zu: these are numbered in order", next);
}

static void parse_slot(frit_parser *p)
{
    frit_graph *g = p->b.graph;
    expect_number(p->s, g->outputs.count);
    const char *name = frit_scan_sees(p->s, "\"") ? frit_scan_string(p->s, "a name") : NULL;
    FRIT_PUSH(g->ctx, g->output_names, name);
    frit_scan_expect(p->s, ":");
    frit_add_output(&p->b, frit_parse_type(p));
    frit_scan_end_line(p->s);
}

static void parse_failure(frit_parser *p)
{
    frit_graph *g = p->b.graph;
    frit_parse_origin(p);
    expect_number(p->s, g->failures.count);
    frit_failure failure = {.origin = p->b.origin};
    failure.kind = FRIT_SCAN_ROW(p->s, frit_failure_names, "a kind of failure");
    failure.message = frit_scan_string(p->s, "a message");
    FRIT_PUSH(g->ctx, g->failures, failure);
    frit_parse_line_end(p);
}

static void parse_callee(frit_parser *p)
{
    frit_scanner *s = p->s;
    frit_parse_origin(p);
    expect_number(s, p->b.graph->callees.count);
    frit_callee callee = {.name = frit_scan_string(s, "the callee's name")};
    frit_scan_expect(s, "writes");
    callee.written = (int)frit_scan_natural(s, INT_MAX, "a count");
    callee.visible = frit_scan_accept(s, "visible");
    callee.total = frit_scan_accept(s, "total");
    frit_add_callee(&p->b, callee);
    frit_parse_line_end(p);
}

static void parse_precondition(frit_parser *p)
{
    frit_graph *g = p->b.graph;
    frit_parse_origin(p);
    frit_node *condition = frit_parse_operand(p);
    if (!frit_parse_line_end(p))
        return;
    if (condition->anchor || !frit_same_type(condition->type, FRIT_SCALAR(FRIT_BOOL))) {
        frit_scan_fail(p->s, "`require` takes a bool that depends on params alone");
        return;
    }
    /* The text's preconditions keep their numbers, even one that the builder finds needless. */
    size_t count = g->preconditions.count;
    frit_require(&p->b, condition);
    if (g->preconditions.count == count)
        FRIT_PUSH(g->ctx, g->preconditions, condition);
}

static void skip_line(frit_parser *p)
{
    frit_scan_skip_line(p->s);
}

static void parse_top_level_line(frit_parser *p)
{
    static const struct {
        const char *keyword;
        void (*parse)(frit_parser *p);
    } lines[] = {
        {"param", parse_param},          {"slot", parse_slot},
        {"failure", parse_failure},      {"callee", parse_callee},
        {"require", parse_precondition}, {"position", skip_line},
        {"origin", skip_line},
    };
    for (size_t k = 0; k < FRIT_COUNT(lines); k++)
        if (frit_scan_accept(p->s, lines[k].keyword)) {
            lines[k].parse(p);
            return;
        }
    frit_parse_operation(p);
}

/* A copy that ends in a null, without the mark that some editors put first. */
static bool open_text(frit_scanner *s, const char *text, size_t length)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    s->at = memcpy(FRIT_NEW(s->ctx, char, length + 1), text, length);
    if (strlen(s->at) == length) {
        frit_scan_accept(s, byte_order_mark);
        return true;
    }
    for (const char *c = s->at; *c; c++)
        s->line += *c == '\n';
    return frit_scan_fail(s, "expected text, not a null byte");
}

frit_graph *frit_parse(frit_ctx *ctx, const char *source, const char *text, size_t length)
{
    frit_scanner s = {.ctx = ctx, .source = frit_format(ctx, "%s", source), .line = 1};
    frit_graph *g = frit_graph_new(ctx, "graph");
    frit_parser p = {.s = &s, .b = frit_builder_at_end(g, NULL)};
    if (!open_text(&s, text, length) || !parse_heading(&p) || !frit_parse_origin_table(&p))
        return NULL;

    while (frit_scan_find_line(&s)) {
        parse_top_level_line(&p);
        frit_note_line(&p);
    }
    if (s.failed)
        return NULL;

    frit_fault fault = frit_find_fault(g);
    if (!fault.message)
        return g;
    if (fault.node)
        s.line = p.lines.items[fault.node->id];
    frit_scan_fail(&s, "%s", fault.message);
    return NULL;
}

frit_graph *frit_reread_graph(frit_ctx *ctx, const frit_graph *g)
{
    frit_graph borrowed = *g;
    borrowed.ctx = ctx;
    const char *text = frit_print(&borrowed, FRIT_LABEL_SHORT);
    return frit_parse(ctx, g->name, text, strlen(text));
}

/* The printer, the parser and the verifier. */
#include "base/writer.h"
#include "ir/builder.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "read_text.h"

static frit_ctx ctx;

static frit_graph *parse(const char *text)
{
    ctx.error = FRIT_OK;
    ctx.message[0] = '\0';
    return frit_parse(&ctx, "t", text, strlen(text));
}

static const char *reprint(const char *text)
{
    frit_graph *g = parse(text);
    CHECK_TEXT(ctx.message, "");
    return frit_print(g, FRIT_LABEL_SHORT);
}

static void text_survives_a_round_trip(const char *text)
{
    CHECK_TEXT(reprint(text), text);
}

static void layout_does_not_matter(const char *text)
{
    frit_writer w = {.ctx = &ctx};
    frit_write(&w, "\xef\xbb\xbf\r\n");
    for (const char *c = text; *c; c++)
        frit_write(&w, *c == '\n' ? " \r\n\r\n\t" : "%c", *c);
    CHECK_TEXT(reprint(frit_written(&w)), text);
}

static void a_cut_file_is_refused_with_a_line(const char *text)
{
    size_t last_line = (size_t)(strstr(text, "origin @4") - text);
    for (size_t length = 0; length <= last_line; length++) {
        CHECK(!parse(frit_format(&ctx, "%.*s", (int)length, text)));
        CHECK(ctx.error == FRIT_ERR_INPUT && strncmp(ctx.message, "t:", 2) == 0);
    }
}

static void floats_keep_their_bits(void)
{
    uint64_t bits = 1;
    for (int k = 0; k < 2000; k++) {
        bits = bits * UINT64_C(6364136223846793005) + 1;
        frit_dtype dtype = k % 2 ? FRIT_F64 : FRIT_F32;
        uint64_t nan = dtype == FRIT_F64 ? UINT64_C(0x7ff) << 52 : UINT64_C(0xff) << 23;

        frit_graph *g = frit_graph_new(&ctx, "g");
        frit_builder b = frit_builder_at_end(g, frit_origin_new(g, NULL, NULL));
        frit_node *value = frit_const(&b, dtype, (frit_slot){.u64 = bits | (k % 7 ? 0 : nan)});
        frit_output(&b, frit_add_output(&b, value->type), value);
        frit_return(&b, 0);

        frit_graph *copy = parse(frit_print(g, FRIT_LABEL_SHORT));
        CHECK(copy && copy->body->first->args[0]->attrs[0] == value->attrs[0]);
    }
}

#define BODY "frit 1\nparam %n: i64\nparam %c: bool\n"

static const struct {
    const char *text, *message;
} faults[] = {
    {"", "t:1: expected the heading 'frit VERSION' before"},
    {"\x89PNG", "t:1: expected the heading 'frit VERSION', not the b"},
    {"\nfrit 2\nnew syntax",
     "t:2: this is format version 2, but this frit reads none newer than 1"},
    {BODY "", "t:3: `graph` has an empty region"},
    {BODY "%1: i64 = frobnicate %n", "t:4: expected an op, not 'frobnicate'"},
    {BODY "%1: i64 = neg %m", "t:4: %m is not defined"},
    {BODY "%n: i64 = neg %n", "t:4: %n is defined twice"},
    {BODY "%1 = neg %n", "t:4: %1 needs a type"},
    {BODY "%1: f64 = add %n, 1.0", "t:4: `add` has the wrong number of operands, or the wrong t"},
    {BODY "%1: i64 = neg 9223372036854775808", "t:4: an integer is out of range"},
    {BODY "%1: u8 = neg u8(-1)", "t:4: an integer is out of range"},
    {BODY "%1: i64 = neg %n + %c", "t:4: a term of a sum is no i64"},
    {BODY "%1 = alloc f64[%n, %n] order 0, 0", "t:4: `alloc` takes"},
    {BODY "%1 = alloc f64[%n]\n%2: f64 = load %1[0, 0]", "t:5: `load` takes"},
    {BODY "%1 = alloc f64[%n]\nstore %1[0], 1", "t:5: `store` takes"},
    {BODY "param %m: i8 in 0..300", "t:4: the range of %m is empty, or wider than its dtype"},
    {BODY "check %c #0", "t:4: `check` takes"},
    {BODY "output %c #0", "t:4: `output` takes"},
    {BODY "require %n", "t:4: `require` takes a bool"},
    {BODY "return #0 @1", "t:4: @1 is not defined"},
    {BODY "origin @2\norigin @1 by copy @2", "t:5: an origin must have a higher number"},
    {BODY "failure #0 ValueError \"open", "t:4: expected '\"' before the end of the file"},
    {BODY "return #0\nreturn #0", "t:5: nothing can follow"},
    {BODY "jump", "t:4: `jump` is not inside its target"},
    {BODY "block {\njump", "t:5: the file ends before the '{' of line 4 is closed"},
    {BODY "block {\njump\n}", "t:4: `block` is last, so control runs off the end of its region"},
    {BODY "block ^a {\njump\n}\njump ^a", "t:7: `jump` is not inside its target"},
    {BODY "block {\njump 1\n}\nreturn #0", "t:5: `jump` does not pass the number and types"},
    {BODY "if %c {\n} else {\nreturn #0\n}", "t:4: `if` has an empty region"},
    {BODY "loop with %x: f64 = 1 {\njump %x\n}", "t:4: `loop` needs a first value of the right"},
    {BODY "for %i from 0 to %n with %x: i64 = 1 {\njump %x\n}", "t:4: `for` needs a result like"},
    {BODY "%r: i64 = each %i from 0 to %n by sub {\njump %i\n}", "t:4: `each` needs an op"},
    {BODY "each %i from 0 to %n {\n%l: list = list #0 #0\njump\n}", "t:5: `list` lies inside an"},
    {BODY "block ^a {\neach %i from 0 to %n {\nblock {\njump ^a\n}\njump\n}\njump\n}",
     "t:7: `jump` leaves an `each`"},
    {BODY "each ^a %i from 0 to %n {\nblock {\njump ^a\n}\njump\n}",
     "t:6: `jump` to an `each` does not end its body"},
    {BODY "each %i from 0 to %n {\n%1: i64 = abs %i\n%2 = alloc f64[%1]\njump\n}\n"
          "%3 = alloc f64[%1]",
     "t:9: `alloc` has operand 0 from a `index` that is not in scope"},
    {BODY "%r: i64 = block {\njump %r\n}", "t:5: `jump` has operand 0 from a `result` that is not"},
};

static void faults_name_their_line(void)
{
    for (size_t k = 0; k < FRIT_COUNT(faults); k++) {
        CHECK(!parse(faults[k].text));
        CHECK_CONTAINS(ctx.message, faults[k].message);
    }
    ctx.error = FRIT_OK;
    CHECK(!frit_parse(&ctx, "t", "frit 1\n\0", 8));
    CHECK_TEXT(ctx.message, "t:2: expected text, not a null byte");

    frit_writer deep = {.ctx = &ctx};
    frit_line(&deep, "frit 1");
    for (int k = 0; k < 100 * FRIT_MAX_NESTING; k++)
        frit_line(&deep, "block {");
    CHECK(!parse(frit_written(&deep)));
    CHECK_TEXT(ctx.message, "t:1002: constructs are nested more than 1000 deep");
}

/* What no text can say. */
static void the_verifier_refuses_unfinished_graphs(void)
{
    frit_graph *g = parse("frit 1\nblock {\njump\n}\nreturn #0");
    g->body->first->body->first->target = NULL;
    CHECK_TEXT(frit_print_bare(g), "block {\n    jump ^?\n}\nreturn #0\n");
    CHECK(!frit_verify(g));
    CHECK_TEXT(ctx.message, "invalid IR from t:3: `jump` is an edge that was never given a target");

    g = parse("frit 1\nreturn #0");
    g->body->first->origin = NULL;
    CHECK(!frit_verify(g));
    CHECK_CONTAINS(ctx.message, "`return` has no origin");
}

static void long_chains_need_no_stack(void)
{
    enum { LENGTH = 100000 };
    frit_graph *g = frit_graph_new(&ctx, "g");
    const frit_origin *root = frit_origin_new(g, "x", NULL);
    frit_builder b = frit_builder_at_end(g, root);
    frit_node *x = frit_add_param(&b, "x", FRIT_SCALAR(FRIT_F64), FRIT_ANY_INT, 0);
    const frit_origin *fused = root;
    for (int k = 0; k < LENGTH; k++) {
        x = frit_binary(&b, FRIT_OP_HYPOT, x, x);
        const frit_origin *member = k % 2 ? root : frit_origin_new(g, "y", NULL);
        frit_origin *next = frit_origin_derive(g, fused, FRIT_STEP_FUSE);
        next->partner = member;
        fused = next;
    }
    b.origin = fused;
    frit_output(&b, frit_add_output(&b, x->type), x);
    frit_return(&b, 0);

    text_survives_a_round_trip(frit_print(g, FRIT_LABEL_SHORT));
    CHECK_INT(frit_members(&ctx, fused).count, 1 + LENGTH / 2);
    CHECK_TEXT(frit_brief_label(&ctx, fused, FRIT_LABEL_SHORT), "⊕⊕⊕⊕⊕⊕⊕⊕⊕⊕⊕⊕…x");
    CHECK(strlen(frit_describe(g, x)) < 1000);
}

static void preconditions_read_as_expressions(void)
{
    frit_graph *g = parse("frit 1\nparam %n \"a.shape[0]\": i64\nparam %k: i64\n"
                          "%1: i64 = floordiv %n - 1, %k\n%2: bool = lt 2*%1 - 3, %k\n"
                          "%3: i64 = min %n, 4\n%4: bool = eq %3, -%k\n%5: bool = or %2, %4\n"
                          "require %5\nreturn #0");
    CHECK_TEXT(frit_describe(g, g->preconditions.items[0]),
               "2*((a.shape[0] - 1) // k) - 3 < k or min(a.shape[0], 4) == -k");
}

int main(void)
{
    const char *text = read_text(&ctx, "data/every_op.frit");
    text_survives_a_round_trip(text);
    text_survives_a_round_trip(reprint("frit 1\nparam %n: i64 in 2..9 sample 0\nreturn #0"));
    layout_does_not_matter(text);
    a_cut_file_is_refused_with_a_line(text);
    floats_keep_their_bits();
    faults_name_their_line();
    the_verifier_refuses_unfinished_graphs();
    long_chains_need_no_stack();
    preconditions_read_as_expressions();
    frit_ctx_release(&ctx);
}

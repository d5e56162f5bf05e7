/* describe.c: a value as the expression that a user would write. */
#include "ir/literal.h"
#include "ir/print.h"

/* A value shares its operands and text cannot, so the text may be exponentially longer. */
enum { MAX_LENGTH = 400, MAX_DEPTH = 32 };

enum { EITHER = 1, BOTH, NEGATION, COMPARISON, SUM, PRODUCT, ATOM };

static const struct {
    const char *symbol;
    int binding;
} operators[FRIT_OP_COUNT] = {
    [FRIT_OP_OR] = {"or", EITHER},        [FRIT_OP_AND] = {"and", BOTH},
    [FRIT_OP_NOT] = {"not", NEGATION},    [FRIT_OP_EQ] = {"==", COMPARISON},
    [FRIT_OP_NE] = {"!=", COMPARISON},    [FRIT_OP_LT] = {"<", COMPARISON},
    [FRIT_OP_LE] = {"<=", COMPARISON},    [FRIT_OP_ADD] = {"+", SUM},
    [FRIT_OP_SUB] = {"-", SUM},           [FRIT_OP_AFFINE] = {NULL, SUM},
    [FRIT_OP_MUL] = {"*", PRODUCT},       [FRIT_OP_DIV] = {"/", PRODUCT},
    [FRIT_OP_FLOORDIV] = {"//", PRODUCT}, [FRIT_OP_MOD] = {"%", PRODUCT},
};

typedef struct {
    const frit_graph *g;
    frit_writer w;
    int depth;
} describer;

static int binding_of(const frit_node *value)
{
    int binding = operators[value->op].binding;
    bool bitwise = binding <= NEGATION && value->type.dtype != FRIT_BOOL;
    return binding && !bitwise ? binding : ATOM;
}

static void describe(describer *d, const frit_node *value, int least_binding);

static void describe_unbracketed(describer *d, const frit_node *value)
{
    int binding = binding_of(value);
    if (value->op == FRIT_OP_PARAM) {
        frit_write(&d->w, "%s", d->g->params.items[value->attrs[0]].name);
    } else if (value->op == FRIT_OP_CONST) {
        frit_write_constant(&d->w, value);
    } else if (value->op == FRIT_OP_AFFINE) {
        for (int k = 0; k < value->nargs; k++) {
            frit_write_factor(&d->w, value->attrs[k], k == 0);
            describe(d, value->args[k], ATOM);
        }
        frit_write_addend(&d->w, value->attrs[value->nargs]);
    } else if (binding == NEGATION) {
        frit_write(&d->w, "not ");
        describe(d, value->args[0], ATOM);
    } else if (binding != ATOM) {
        describe(d, value->args[0], binding + (binding == COMPARISON));
        frit_write(&d->w, " %s ", operators[value->op].symbol);
        describe(d, value->args[1], binding + 1);
    } else {
        bool cast = value->op == FRIT_OP_CAST;
        frit_write(&d->w, "%s(",
                   cast ? frit_dtypes[value->type.dtype].name : frit_ops[value->op].name);
        for (int k = 0; k < value->nargs; k++) {
            frit_write(&d->w, "%s", k ? ", " : "");
            describe(d, value->args[k], EITHER);
        }
        frit_write(&d->w, ")");
    }
}

static void describe(describer *d, const frit_node *value, int least_binding)
{
    if (d->w.length > MAX_LENGTH || d->depth > MAX_DEPTH) {
        frit_write(&d->w, "...");
        return;
    }
    bool bracketed = binding_of(value) < least_binding;
    d->depth++;
    frit_write(&d->w, "%s", bracketed ? "(" : "");
    describe_unbracketed(d, value);
    frit_write(&d->w, "%s", bracketed ? ")" : "");
    d->depth--;
}

const char *frit_describe(const frit_graph *g, const frit_node *value)
{
    describer d = {.g = g, .w = {.ctx = g->ctx}};
    describe(&d, value, EITHER);
    return frit_written(&d.w);
}

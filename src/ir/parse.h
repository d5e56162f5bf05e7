/* parse.h: reads what ir/print.h writes. docs/ir.md describes the text. */
#ifndef FRIT_IR_PARSE_H
#define FRIT_IR_PARSE_H

#include "ir/graph.h"

enum {
    FRIT_MAX_NESTING = 1000,      /* Of constructs, and of the calls that lead to a position. */
    FRIT_MAX_ORIGIN_ID = 1 << 22, /* Side tables are as long as the largest. */
};

/* The verified graph, exactly as written: nothing is simplified. Any bytes are safe to give. Null,
 * with FRIT_ERR_INPUT and a message that starts "source:line:", if they are no valid graph. */
frit_graph *frit_parse(frit_ctx *ctx, const char *source, const char *text, size_t length);

/* A graph in `ctx` that has the same text. Null if `g` is past one of the limits above. */
frit_graph *frit_reread_graph(frit_ctx *ctx, const frit_graph *g);

#endif

/* print.h: the IR as text, which is also the stored format. docs/ir.md describes it. */
#ifndef FRIT_IR_PRINT_H
#define FRIT_IR_PRINT_H

#include "ir/graph.h"
#include "ir/label.h"

enum { FRIT_FORMAT_VERSION = 1 };

/* The whole graph. `mode` is for the comments alone. Copes with a graph that is half built. */
const char *frit_print(const frit_graph *g, frit_label_mode mode);

/* Without the heading, origins and comments: for comparing graphs. */
const char *frit_print_bare(const frit_graph *g);

/* A value that depends on params alone, as one expression over their names. A huge one is cut. */
const char *frit_describe(const frit_graph *g, const frit_node *value);

/* How the text names each kind of failure. */
extern const char *const frit_failure_names[FRIT_FAILURE_KIND_COUNT];

#endif

/* origin.h: where a node came from, and the labels that say so. */
#ifndef FRIT_IR_ORIGIN_H
#define FRIT_IR_ORIGIN_H

#include "base/context.h"

/* clang-format off */
/*    id                  name                symbol  root */
#define FRIT_STEPS(X)                                       \
    X(PHI,                "phi",              "Φ",    0)    \
    X(IF_TRUE,            "if_true",          "✓",    0)    \
    X(IF_FALSE,           "if_false",         "✗",    0)    \
    X(IF_AFTER,           "if_after",         "↓",    0)    \
    X(IFEXP_TRUE,         "ifexp_true",       "↰",    0)    \
    X(IFEXP_FALSE,        "ifexp_false",      "↱",    0)    \
    X(FOR_HEADER,         "for_header",       "⤾",    0)    \
    X(FOR_BODY,           "for_body",         "⥁",    0)    \
    X(FOR_AFTER,          "for_after",        "↓",    0)    \
    X(WHILE_HEADER,       "while_header",     "⤾",    0)    \
    X(WHILE_BODY,         "while_body",       "⥁",    0)    \
    X(WHILE_AFTER,        "while_after",      "↓",    0)    \
    X(ITERATOR,           "iterator",         "@",    0)    \
    X(GRAD_FPROP,         "grad_fprop",       "▶",    0)    \
    X(GRAD_BPROP,         "grad_bprop",       "◀",    0)    \
    X(GRAD_SENS,          "grad_sens",        "∇",    0)    \
    X(COPY,               "copy",             "",     0)    \
    X(INLINE,             "inline",           "↳",    0)    \
    X(PEEL,               "peel",             "¹",    0)    \
    X(UNROLL,             "unroll",           "≡",    0)    \
    X(FUSE,               "fuse",             "⊕",    0)    \
    X(LOWER,              "lower",            "⇣",    0)    \
    X(TILE,               "tile",             "▦",    0)    \
    X(RESOLVE,            "resolve",          "",     1)    \
    X(EXPAND_J,           "expand_j",         "",     1)    \
    X(GEN_META_FUNC_GRAPH, "GenMetaFuncGraph", "",    1)

typedef enum {
#define X(id, ...) FRIT_STEP_##id,
    FRIT_STEPS(X)
#undef X
    FRIT_STEP_COUNT
} frit_step;
/* clang-format on */

/* A line of the program, and the call through which capture reached it. */
typedef struct frit_position {
    const char *file;
    const char *function;
    int line;
    bool internal; /* In one of frit's own definitions: users are shown the caller instead. */
    const struct frit_position *caller;
    const char *text; /* What is on the line, if a host has supplied that. */
} frit_position;

typedef struct frit_origin {
    uint32_t id;
    const char *name; /* The user's variable or function, if any. */
    const frit_position *position;
    const struct frit_origin *parent; /* What `step` derived this from, if anything. */
    frit_step step;
    const struct frit_origin *partner; /* What FRIT_STEP_FUSE merged with `parent`. */
} frit_origin;

#endif

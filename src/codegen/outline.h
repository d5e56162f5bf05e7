/* outline.h: a super kernel in the user's terms, for reports and profiles. */
#ifndef FRIT_CODEGEN_OUTLINE_H
#define FRIT_CODEGEN_OUTLINE_H

#include "base/texts.h"
#include "codegen/emit.h"

typedef struct {
    const char *kind; /* "loop", "product", "call" or "serial". */
    const char *label;
    FRIT_VECTOR(const frit_position *) lines; /* The user's, each with its callers. May repeat. */
    FRIT_VECTOR(size_t) sources;              /* The parts whose results it uses. May repeat. */
    frit_texts inputs;                        /* The caller's arrays that it is first to touch. */
} frit_outline_part;

/* The sub-kernels by number, then the callees by number, and last all the code between them. */
typedef FRIT_VECTOR(frit_outline_part) frit_outline;

/* `source` was emitted from `g`. */
frit_outline frit_outline_of(frit_graph *g, const frit_source *source, frit_label_mode mode);

#endif

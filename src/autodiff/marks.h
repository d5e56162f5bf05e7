/* marks.h: the marks of autodiff.h. They are calls, so that the passes keep them in their place. */
#ifndef FRIT_AUTODIFF_MARKS_H
#define FRIT_AUTODIFF_MARKS_H

#include "autodiff/autodiff.h"

typedef enum {
    FRIT_MARK_INPUTS,   /* the inputs that are arrays */
    FRIT_MARK_GRADIENT, /* the gradients, the inputs, the value */
    FRIT_MARK_SLOPES,   /* the result, the operands, the slopes */
    FRIT_MARK_NONE,
} frit_mark;

frit_mark frit_mark_of(const frit_graph *g, const frit_node *statement);

#endif

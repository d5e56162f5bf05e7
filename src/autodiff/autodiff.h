/* autodiff.h: reverse-mode differentiation, before fusion.
 *
 * A front end marks where a gradient's inputs start to be followed and where it is wanted, and
 * `frit_expand_gradients` puts the backward code in the second place. The code between the two
 * runs once, with all of its effects; the backward code writes nothing that it can see.
 */
#ifndef FRIT_AUTODIFF_AUTODIFF_H
#define FRIT_AUTODIFF_AUTODIFF_H

#include "ir/builder.h"

/* The root of the labels of a gradient that is asked for at `request`. */
const frit_origin *frit_gradient_origin(frit_graph *g, const frit_origin *request);

/* The inputs are real float arrays, or scalar params. */
void frit_mark_inputs(frit_builder *b, int count, frit_node *const inputs[]);

/* Ends what the latest `frit_mark_inputs` on this path began. Each of `gradients` is set to a new
 * array, shaped like its input, that will hold the derivative of the float scalar `value`. */
void frit_mark_gradient(frit_builder *b, frit_node *value, int count, frit_node *const inputs[],
                        frit_node *gradients[]);

/* States the derivative of `result`, in place of how it was computed. `slopes[k]` has the shape of
 * `operands[k]`, and each element of those bears on the result at its leading indices. */
void frit_mark_slopes(frit_builder *b, frit_node *result, int count, frit_node *const operands[],
                      frit_node *const slopes[]);

/* Why a gradient cannot be had. */
typedef struct {
    const frit_origin *origin;
    const char *reason;
} frit_obstacle;

/* Leaves no marks. It recurses over expressions, as the passes do. If it returns false the graph
 * is spoilt. */
bool frit_expand_gradients(frit_graph *g, frit_obstacle *obstacle);

#endif

/* gradient.h: the primitives behind `frit.grad`, which frit._primitives describes. */
#ifndef FRIT_CAPTURE_GRADIENT_H
#define FRIT_CAPTURE_GRADIENT_H

#include "capture/machine.h"

/* Adds the backward code to the finished graph, or breaks. */
void frit_finish_gradients(frit_eval *ev);

#endif

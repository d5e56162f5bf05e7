/* gradient.h: the primitives behind `frit.grad`, which frit._primitives describes. */
#ifndef FRIT_CAPTURE_GRADIENT_H
#define FRIT_CAPTURE_GRADIENT_H

#include "capture/machine.h"

const frit_value *frit_call_track(frit_eval *ev, const frit_args *args);
const frit_value *frit_call_differentiably(frit_eval *ev, const frit_args *args);
const frit_value *frit_call_gradient(frit_eval *ev, const frit_args *args);
const frit_value *frit_call_is_same(frit_eval *ev, const frit_args *args);
const frit_value *frit_call_set_slopes(frit_eval *ev, const frit_args *args);

/* Adds the backward code to the finished graph, or breaks. */
void frit_finish_gradients(frit_eval *ev);

#endif

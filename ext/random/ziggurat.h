/* ziggurat.h: NumPy's normal variates, bit for bit, without its mispredicted branch. */
#ifndef FRIT_RANDOM_ZIGGURAT_H
#define FRIT_RANDOM_ZIGGURAT_H

#include "random/routines.h"

/* Doubles, given a mean and a deviation or nothing. `function` is `random_standard_normal`. */
bool frit_learn_normals(void *function);
void frit_normals(const frit_draw *draw, void *function);

/* Floats, given nothing. `function` is `random_standard_normal_f`. */
bool frit_learn_single_normals(void *function);
void frit_single_normals(const frit_draw *draw, void *function);

#endif

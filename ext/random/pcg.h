/* pcg.h: NumPy's default bit generator, stepped in registers.
 *
 * Through a `bitgen_t` each word costs a call and a trip of the state through memory, which is
 * twice the arithmetic. The algorithm is O'Neill's PCG XSL RR 128/64.
 */
#ifndef FRIT_RANDOM_PCG_H
#define FRIT_RANDOM_PCG_H

#include "random/routines.h"

typedef struct __attribute__((packed)) {
    unsigned __int128 state, increment;
} frit_pcg;

/* Finds by experiment whether `PCG64` keeps its state as we expect. False if that raised. */
bool frit_learn_pcg(void *unused);

/* The state of a `PCG64`. Null for any other bit generator, and if the experiment failed. */
frit_pcg *frit_as_pcg(const bitgen_t *bits);

static inline uint64_t frit_next_word(frit_pcg *pcg)
{
    const unsigned __int128 multiplier =
        (unsigned __int128)UINT64_C(0x2360ed051fc65da4) << 64 | UINT64_C(0x4385df649fccf645);
    pcg->state = pcg->state * multiplier + pcg->increment;
    uint64_t folded = (uint64_t)(pcg->state >> 64) ^ (uint64_t)pcg->state;
    unsigned turn = (unsigned)(pcg->state >> 122);
    return folded >> turn | folded << (-turn & 63);
}

/* Doubles, given a start and a width or nothing. `function` is `random_standard_uniform_fill`. */
void frit_uniforms(const frit_draw *draw, void *function);

#endif

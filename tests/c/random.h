/* random.h: seeded random numbers for the C tests. */
#ifndef FRIT_TESTS_RANDOM_H
#define FRIT_TESTS_RANDOM_H

#include <stdint.h>

static inline uint64_t random_bits(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    uint64_t mixed = (state ^ state >> 32) * 0xd6e8feb86659fd93u;
    return mixed ^ mixed >> 32;
}

/* In [0, 1). */
static inline double random_fraction(void)
{
    return (double)(random_bits() >> 11) * 0x1p-53;
}

#endif

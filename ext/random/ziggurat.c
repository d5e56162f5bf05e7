/* A random word holds a layer, a sign and a magnitude, from its lowest bit up. If the magnitude is
 * under the layer's limit, as 99 in 100 are, the variate is the magnitude times the layer's width.
 * Any other word is handed to NumPy. Limits and widths are learnt by offering words to NumPy. */
#include "random/ziggurat.h"

#include "random/pcg.h"

enum { LAYERS = 256, SIGN_BIT = 8, MAGNITUDE_BIT = 9, LIMIT_BITS = 16, CHECKS_PER_LAYER = 8 };

typedef struct {
    uint64_t limits[LAYERS];
    double widths[2 * LAYERS]; /* By sign and layer. */
} ziggurat;

static ziggurat doubles, singles;

static int magnitude_bits(bool single)
{
    return single ? 23 : 52;
}

/* False if the word is not one of the easy ones. */
static inline bool convert(const ziggurat *z, bool single, uint64_t word, double *variate)
{
    uint64_t magnitude = word >> MAGNITUDE_BIT & ((UINT64_C(1) << magnitude_bits(single)) - 1);
    *variate = (double)(int64_t)magnitude * z->widths[word % (2 * (uint64_t)LAYERS)];
    return magnitude < z->limits[word % LAYERS];
}

/* A bit generator that gives `word`, and then what `rest` gives. */
typedef struct {
    uint64_t word;
    bitgen_t *rest;
    int requests;
} replay;

static uint64_t replay_uint64(void *state)
{
    replay *r = state;
    return r->requests++ ? r->rest->next_uint64(r->rest->state) : r->word;
}

static uint32_t replay_uint32(void *state)
{
    replay *r = state;
    return r->requests++ ? r->rest->next_uint32(r->rest->state) : (uint32_t)r->word;
}

static double replay_double(void *state)
{
    replay *r = state;
    r->requests++;
    return r->rest->next_double(r->rest->state);
}

static double ask_numpy(void *function, bool single, replay *r)
{
    bitgen_t bits = {r, replay_uint64, replay_uint32, replay_double, replay_uint64};
    return single ? ((float (*)(bitgen_t *))function)(&bits)
                  : ((double (*)(bitgen_t *))function)(&bits);
}

static inline double normal(const ziggurat *z, bool single, bitgen_t *bits, void *function)
{
    uint64_t word = single ? bits->next_uint32(bits->state) : bits->next_uint64(bits->state);
    double variate;
    if (__builtin_expect(convert(z, single, word, &variate), true))
        return variate;
    return ask_numpy(function, single, &(replay){word, bits});
}

/* Fills until `end`, or until `*word` is not easy, and says where it stopped. This stands apart so
 * that no call makes the compiler keep the state in memory. */
static __attribute__((noinline)) double *easy_run(frit_pcg *kept, double *out, const double *end,
                                                  uint64_t *word)
{
    frit_pcg pcg = *kept;
    uint64_t last = 0;
    while (out < end && convert(&doubles, false, last = frit_next_word(&pcg), out))
        out++;
    kept->state = pcg.state;
    *word = last;
    return out;
}

static void normals_of_pcg(const frit_draw *draw, void *function, frit_pcg *pcg)
{
    double *out = draw->out, *end = out + draw->count;
    for (uint64_t word; (out = easy_run(pcg, out, end, &word)) < end; out++)
        *out = ask_numpy(function, false, &(replay){word, draw->bits});
}

void frit_normals(const frit_draw *draw, void *function)
{
    double *out = draw->out;
    frit_pcg *pcg = frit_as_pcg(draw->bits);
    if (pcg)
        normals_of_pcg(draw, function, pcg);
    else
        for (int64_t i = 0; i < draw->count; i++)
            out[i] = normal(&doubles, false, draw->bits, function);
    frit_locate(draw);
}

void frit_single_normals(const frit_draw *draw, void *function)
{
    float *out = draw->out;
    for (int64_t i = 0; i < draw->count; i++)
        out[i] = (float)normal(&singles, true, draw->bits, function);
}

/* Learning */

/* Multiples of the golden ratio are random enough to bring any rejection to an end. */
static uint64_t spread_uint64(void *state)
{
    return *(uint64_t *)state += UINT64_C(0x9e3779b97f4a7c15);
}

static uint32_t spread_uint32(void *state)
{
    return (uint32_t)(spread_uint64(state) >> 32);
}

static double spread_double(void *state)
{
    return spread_uint32(state) * 0x1p-32;
}

/* Whether NumPy makes a variate of this word alone. */
static bool probe(void *function, bool single, uint64_t word, double *variate)
{
    uint64_t state = 0;
    bitgen_t rest = {&state, spread_uint64, spread_uint32, spread_double, spread_uint64};
    replay r = {word, &rest};
    *variate = ask_numpy(function, single, &r);
    return r.requests == 1;
}

/* The limit is rounded down, which only hands a few more words to NumPy. */
static void learn_layer(ziggurat *z, bool single, void *function, uint64_t layer)
{
    double ignored;
    for (int k = 1; k <= LIMIT_BITS; k++) {
        uint64_t limit = z->limits[layer] | UINT64_C(1) << (magnitude_bits(single) - k);
        if (probe(function, single, limit << MAGNITUDE_BIT | layer, &ignored))
            z->limits[layer] = limit;
    }
    for (uint64_t low = layer; low < 2 * (uint64_t)LAYERS; low += 1 << SIGN_BIT)
        probe(function, single, 1 << MAGNITUDE_BIT | low, &z->widths[low]);
}

static bool agrees(const ziggurat *z, bool single, void *function, uint64_t word)
{
    double ours, theirs;
    return !convert(z, single, word, &ours) ||
           (probe(function, single, word, &theirs) && theirs == (single ? (float)ours : ours));
}

/* False if NumPy turns out to work in some other way. */
static bool learn(ziggurat *z, bool single, void *function)
{
    uint64_t state = 0;
    bool sound = true;
    for (uint64_t layer = 0; layer < LAYERS; layer++) {
        learn_layer(z, single, function, layer);
        for (int k = 0; k < CHECKS_PER_LAYER; k++)
            sound &= agrees(z, single, function, spread_uint64(&state) / LAYERS * LAYERS | layer);
    }
    return sound;
}

bool frit_learn_normals(void *function)
{
    return learn(&doubles, false, function) && frit_learn_pcg(NULL);
}

bool frit_learn_single_normals(void *function)
{
    return learn(&singles, true, function);
}

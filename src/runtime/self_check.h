/* self_check.h: what an exported main.c compares its results with. */
#ifndef FRIT_RUNTIME_SELF_CHECK_H
#define FRIT_RUNTIME_SELF_CHECK_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first `size` bytes that the rows spell in base64, for the caller to free. */
static inline void *frit_decode(const char *const rows[], size_t size)
{
    unsigned char *bytes = malloc(size + 1);
    if (!bytes) {
        perror("self-check");
        exit(EXIT_FAILURE);
    }
    unsigned bits = 0;
    int held = 0;
    for (size_t done = 0; done < size; rows++) {
        for (const char *c = *rows; *c; c++) {
            int digit = *c >= 'a' ? *c - 'a' + 26 : *c >= 'A' ? *c - 'A' : *c - '0' + 52;
            bits = bits << 6 | (unsigned)(*c == '+' ? 62 : *c == '/' ? 63 : digit);
            held += 6;
            if (held >= 8) {
                held -= 8;
                bytes[done++] = (unsigned char)(bits >> held);
            }
        }
    }
    return bytes;
}

static inline bool frit_code_agrees(int code, int expected, const char *message)
{
    if (code != expected)
        printf("the code is %d, not %d: %s\n", code, expected, message);
    return code == expected;
}

/* These two compare `count` values of `width` bytes with every `step`th one of `actual`. */

static inline bool frit_integers_agree(const char *name, const void *actual,
                                       const char *const sample[], size_t width, size_t count,
                                       size_t step)
{
    char *expected = frit_decode(sample, count * width);
    size_t k = 0;
    while (k < count &&
           memcmp((const char *)actual + k * step * width, expected + k * width, width) == 0)
        k++;
    if (k < count)
        printf("%s: value %zu differs\n", name, k * step);
    free(expected);
    return k == count;
}

static inline double frit_float_at(const void *values, size_t width, size_t k)
{
    return width == sizeof(float) ? ((const float *)values)[k] : ((const double *)values)[k];
}

/* Another libm, or a BLAS, rounds differently, so a small share of the largest value is allowed. */
static inline bool frit_floats_agree(const char *name, const void *actual,
                                     const char *const sample[], size_t width, size_t count,
                                     size_t step)
{
    void *expected = frit_decode(sample, count * width);
    double largest = 0;
    for (size_t k = 0; k < count; k++)
        if (isfinite(frit_float_at(expected, width, k)))
            largest = fmax(largest, fabs(frit_float_at(expected, width, k)));
    double tolerance = largest * (width == sizeof(float) ? 1e-4 : 1e-9);

    bool agree = true;
    for (size_t k = 0; agree && k < count; k++) {
        double got = frit_float_at(actual, width, k * step);
        double wanted = frit_float_at(expected, width, k);
        agree = got == wanted || fabs(got - wanted) <= tolerance || (isnan(got) && isnan(wanted));
        if (!agree)
            printf("%s: value %zu is %.17g, not %.17g\n", name, k * step, got, wanted);
    }
    free(expected);
    return agree;
}

#endif

/* linear.h: sums of i64 terms with constant factors, for building and for reasoning. */
#ifndef FRIT_IR_LINEAR_H
#define FRIT_IR_LINEAR_H

#include "ir/builder.h"

enum { FRIT_MAX_TERMS = 16 };

/* Terms are in order of id, and no factor is zero. */
typedef struct {
    int count;
    frit_node *terms[FRIT_MAX_TERMS];
    int64_t factors[FRIT_MAX_TERMS];
    int64_t constant;
    bool inexact; /* A factor or the constant wrapped. */
} frit_linear;

/* Equal to `node` modulo 2**64. */
frit_linear frit_linear_of(frit_node *node);
/* Equal to `node` as integers: a sum that may wrap is one term. */
frit_linear frit_linear_exact(frit_node *node);

/* sum += factor * addend. False, with `sum` unchanged, if that takes too many terms. */
bool frit_linear_add(frit_linear *sum, int64_t factor, const frit_linear *addend);

int64_t frit_linear_factor(const frit_linear *sum, const frit_node *term);
/* Removes `term` and returns the factor that it had. */
int64_t frit_linear_take(frit_linear *sum, const frit_node *term);

frit_node *frit_linear_node(frit_builder *b, const frit_linear *sum);

/* x + factor * y. */
frit_node *frit_add_scaled(frit_builder *b, frit_node *x, int64_t factor, frit_node *y);

/* As `frit_mul`, but adds no precondition. */
frit_node *frit_product(frit_builder *b, frit_node *x, frit_node *y);

#endif

/* focus.h: what the files that reverse an array operation share. nests.c has the plan. */
#ifndef FRIT_AUTODIFF_FOCUS_H
#define FRIT_AUTODIFF_FOCUS_H

#include "autodiff/inverse.h"

/* The share of an array from which it pays to pass over all of it. */
#define FRIT_MOST_OF_ARRAY 0.6

/* The nest that is being reversed, and the part of its backward code that is being written. */
struct frit_focus {
    frit_node *nest;
    frit_node **adjoints; /* Of its results. */
    frit_node *load;      /* Null for the scalars from outside. */
    frit_node *shadow;    /* If not null, the load adds to it. Else the nest's share is the sum. */
    uint32_t verdict;
};

/* focus.c */

/* Returns whether any adjoint will get there. */
bool frit_focus_on(frit_reverser *r, frit_node *load);

/* Whether `s` lies in a branch of the nest. */
bool frit_is_conditional(const frit_node *nest, const frit_node *s);

/* Opens a backward loop over the same range, and binds the counter to its own. */
frit_node *frit_begin_like(frit_reverser *r, const frit_node *loop, bool sequential);

/* Copies of the constructs around a statement, which are open at the cursor. */
typedef struct {
    frit_nodes open;
    size_t scope;
} frit_visit;

frit_visit frit_begin_visit(frit_reverser *r, const frit_node *s);
void frit_end_visit(frit_reverser *r, frit_visit visit);

/* The element of a statement's table for the current iteration. */
frit_node *frit_table_entry(frit_reverser *r, frit_node *table, const frit_node *s);

/* seeds.c */

void frit_seed_store(frit_reverser *r, const frit_node *store);
/* Whether `s` is a store that has been seeded, of a value that is wanted. */
bool frit_has_wanted_seed(frit_reverser *r, const frit_node *s);
/* The adjoint of what such a store wrote in the current iteration. */
frit_node *frit_seed_of(frit_reverser *r, const frit_node *store);

/* reductions.c */

/* Prepares for `frit_term_adjoint`, where result `k` is not a sum. */
void frit_survey_terms(frit_reverser *r, const frit_node *each, size_t k);
/* What `adjoint`, which is that of result `k`, gives to the current iteration's term. */
frit_node *frit_term_adjoint(frit_reverser *r, const frit_node *each, size_t k, frit_node *adjoint);

#endif

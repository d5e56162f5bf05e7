/* copy.h: how passes change a graph: by copying it through the builder, with exceptions.
 *
 * A copy is simplified as it is made. Branches that the facts decide disappear, as do loops with
 * no iterations and variables that never change, and each loop is left with one jump to it, as
 * the last statement of its body. Ids in the copy follow program order.
 */
#ifndef FRIT_PASSES_COPY_H
#define FRIT_PASSES_COPY_H

#include "ir/builder.h"

typedef struct frit_copier frit_copier;

typedef struct {
    const frit_node *original;
    frit_node *previous;
} frit_binding;

/* A pass embeds this as its first member, and sets the hooks that it needs. */
struct frit_copier {
    /* True if it has dealt with the statement. */
    bool (*on_statement)(frit_copier *c, frit_node *original);
    /* The copy of a value that has none yet, or null for the usual one. */
    frit_node *(*on_value)(frit_copier *c, frit_node *original);

    bool out_of_order; /* The original's ids, and so its anchors, do not follow program order. */

    frit_builder b;
    frit_node **copies; /* By id. */
    uint32_t original_count;
    FRIT_VECTOR(frit_binding) trail;
    frit_nodes *jumps; /* To each original construct, by id... */
    frit_nodes *edges; /* ...and their copies that wait for a target. */
};

/* Replaces the graph's body with its copy. */
void frit_copy_body(frit_graph *g, frit_copier *c);

/* The same, if `wanted` holds for any statement. Returns whether it did. */
bool frit_copy_if_any(frit_graph *g, frit_copier *c,
                      bool (*wanted)(frit_graph *g, const frit_node *statement));

frit_node *frit_copy_value(frit_copier *c, frit_node *original);
frit_node **frit_copy_values(frit_copier *c, int count, frit_node *const originals[]);
void frit_bind(frit_copier *c, const frit_node *original, frit_node *copy);

/* Bindings made since `frit_open_scope` end at `frit_close_scope`, so that a body can be copied
 * again, and so that what was simplified under a condition is not used outside it. */
size_t frit_open_scope(const frit_copier *c);
void frit_close_scope(frit_copier *c, size_t scope);

/* Through the hook, and past it. */
void frit_copy_statement(frit_copier *c, frit_node *original);
void frit_copy_plainly(frit_copier *c, frit_node *original);

/* Copies a load or store to another place. */
void frit_copy_access(frit_copier *c, frit_node *original, frit_node *array,
                      frit_node *const indices[]);

/* Copies one iteration of an `each`, or of a `for` that nothing leaves, to the cursor. Returns what
 * it yields. `variables` is null for an `each`. */
frit_node **frit_copy_iteration(frit_copier *c, frit_node *loop, frit_node *index,
                                frit_node *const variables[]);

/* Ends `copy`, an `each` that combines `values` as `original` does, and returns its results. */
frit_node **frit_end_like(frit_copier *c, frit_node *copy, const frit_node *original,
                          frit_node *const values[]);

/* Copies an `each` over other bounds, and returns its results. */
frit_node **frit_copy_range(frit_copier *c, frit_node *each, frit_node *begin, frit_node *end);

/* An `each` over the tiles of a loop's range, and the part of the range in the current one. */
typedef struct {
    frit_node *loop, *first, *count;
} frit_tiles;

frit_tiles frit_begin_tiles(frit_copier *c, const frit_node *original, int64_t width);

/* Combines two parts of an `each`'s results. A null `first` is no part. */
frit_node **frit_combine(frit_copier *c, const frit_node *each, frit_node *const first[],
                         frit_node *const second[]);

/* Null `values` are the results of an `each` with no iterations. */
void frit_bind_results(frit_copier *c, const frit_node *construct, frit_node *const values[]);

/* Ends an `if` whose arms both jump with the results of `original`, and binds those to its own. */
void frit_end_versions(frit_copier *c, frit_node *branch, const frit_node *original);

/* Gives the nodes made next an origin that records `step`. */
void frit_record_step(frit_copier *c, const frit_node *original, frit_step step);

#endif

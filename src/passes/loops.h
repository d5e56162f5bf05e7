/* loops.h: questions that many passes ask about a loop. */
#ifndef FRIT_PASSES_LOOPS_H
#define FRIT_PASSES_LOOPS_H

#include "ir/linear.h"

/* Whether `value` depends on anything that `construct` defines. */
bool frit_varies(const frit_node *construct, const frit_node *value);

/* Whether `value` depends on a counter, following the indices of loads made within its loop. */
bool frit_depends_on(frit_graph *g, frit_node *value, const frit_node *index);

/* The floating values that the statements in `construct` use and that vary in it, operands first.
 */
frit_nodes frit_varying_values(frit_graph *g, const frit_node *construct);

/* The statements outside `statement` whose values it uses, at any depth. Those with ids below
 * `oldest` may be left out. */
frit_nodes frit_used_statements(frit_graph *g, frit_node *statement, uint32_t oldest);

/* Splits `value` into `*factor` times the loop's counter plus a `*rest` that does not vary in it.
 */
bool frit_affine_in(const frit_node *loop, frit_node *value, int64_t *factor, frit_linear *rest);

/* Whether `value` has that form, and so differs in each iteration. */
bool frit_moves_with(const frit_node *loop, frit_node *value);

bool frit_holds(const frit_node *construct, frit_op op);
bool frit_holds_loop(const frit_node *construct);
bool frit_holds_flat_body(const frit_node *loop);

/* Whether an `each` could hold the statement: it cannot fail, and passes no ref on. */
bool frit_only_computes(const frit_node *statement);

/* Whether control may go from the statement to anywhere but the next one. Checks do not count. */
bool frit_leaves(const frit_node *statement);

/* Whether it leaves, or holds a check or a call that may fail. */
bool frit_may_stop(const frit_node *statement);

/* Whether it runs outside code, which may reach the caller's arrays by ways of its own. */
bool frit_calls_out(const frit_graph *g, const frit_node *statement);

/* How many elements a load or store moves when the loop's counter gains one. Null if that varies.
 */
frit_node *frit_step_of(frit_graph *g, const frit_node *access, const frit_node *loop);

/* The innermost loop in which a statement or a value is computed anew. */
const frit_node *frit_home_loop(const frit_node *node);

/* The innermost loop, or `each`, around a statement, if any. */
frit_node *frit_enclosing_loop(const frit_node *statement);
frit_node *frit_enclosing_each(const frit_node *statement);

static inline bool frit_is_child_loop(const frit_node *loop, const frit_node *statement)
{
    return frit_is_loop(statement) && frit_enclosing_loop(statement) == loop;
}

/* The `each` that is all of an `each`'s body, with bounds that do not vary in it. Or null. */
frit_node *frit_perfect_inner(const frit_node *each);

/* What one iteration hands to the next, or to the results. */
static inline frit_node *frit_yielded(const frit_node *loop, size_t k)
{
    return loop->body->last->args[k];
}

/* Whether the loop has a first iteration. It may make that a precondition. */
bool frit_speculate_runs(frit_graph *g, frit_node *loop);

frit_node *frit_trips(frit_graph *g, const frit_node *loop);
int64_t frit_estimated_trips(frit_graph *g, const frit_node *loop);

/* Rough cycles for one iteration, leaving out the loops within: per vector in an `each`. */
int64_t frit_body_cost(frit_graph *g, const frit_node *loop);

/* The same for one element of a nest, apart from its loads, stores and indices. */
int64_t frit_arithmetic_cost(frit_graph *g, const frit_node *nest);

/* Up to this cost, an element is computed again rather than kept. */
enum { FRIT_CHEAP = 4 };

/* The bytes in the widest scalar that the loop computes, counters and indices aside. */
int frit_widest_scalar(frit_graph *g, const frit_node *loop);

#endif

/* builder.h: the one way to make nodes.
 *
 * Values are simplified as they are made, using what is known at the cursor, so a value is only
 * good at or after the place where it was asked for. Builders cannot fail; types are asserted.
 */
#ifndef FRIT_IR_BUILDER_H
#define FRIT_IR_BUILDER_H

#include "ir/graph.h"

typedef struct {
    frit_graph *graph;
    frit_region *region; /* Null after a jump or return, until the cursor is placed again. */
    frit_node *before;   /* Null at the region's end. */
    const frit_fact *facts;
    const frit_origin *origin; /* Given to each new node. */
} frit_builder;

frit_builder frit_builder_at_end(frit_graph *g, const frit_origin *origin);
frit_builder frit_builder_before(frit_graph *g, frit_node *statement);

/* Values: ir/value.c and ir/linear.c */

frit_node *frit_const(frit_builder *b, frit_dtype dtype, frit_slot value);
frit_node *frit_int(frit_builder *b, int64_t value);
frit_node *frit_truth(frit_builder *b, bool value);
frit_node *frit_number(frit_builder *b, frit_dtype dtype, double value);
frit_node *frit_undef(frit_builder *b, frit_type type);

frit_slot frit_const_value(const frit_node *constant);
/* Whether the node is an integer or bool constant that fits `*value`. */
bool frit_as_int(const frit_node *node, int64_t *value);
bool frit_is_int(const frit_node *node, int64_t value);

/* For an integer, the caller promises `range` in every launch. Set a ref's group afterwards. */
frit_node *frit_add_param(frit_builder *b, const char *name, frit_type type, frit_range range,
                          int64_t sample);

frit_node *frit_apply(frit_builder *b, frit_op op, frit_node *const operands[]);
frit_node *frit_unary(frit_builder *b, frit_op op, frit_node *x);
frit_node *frit_binary(frit_builder *b, frit_op op, frit_node *x, frit_node *y);
frit_node *frit_select(frit_builder *b, frit_node *condition, frit_node *yes, frit_node *no);
/* As `astype`, between any two dtypes. */
frit_node *frit_cast(frit_builder *b, frit_dtype dtype, frit_node *x);

/* On i64, these and `frit_binary` keep a canonical form, so `n-1-1` and `n-2` are one node. */
frit_node *frit_add(frit_builder *b, frit_node *x, frit_node *y);
frit_node *frit_sub(frit_builder *b, frit_node *x, frit_node *y);
frit_node *frit_mul(frit_builder *b, frit_node *x, frit_node *y);
frit_node *frit_offset(frit_builder *b, frit_node *x, int64_t amount);

frit_node *frit_array(frit_builder *b, frit_node *ref, int rank, frit_node *const dims[],
                      frit_node *const strides[]);
frit_node *frit_array_like(frit_builder *b, frit_node *ref, frit_node *model);
frit_node *frit_part(frit_builder *b, frit_node *array, bool imaginary);
frit_node *frit_address(frit_builder *b, frit_node *array, frit_node *const indices[]);
frit_node *frit_address_as(frit_builder *b, frit_dtype dtype, frit_node *array,
                           frit_node *const indices[]);
frit_node *frit_stride(frit_builder *b, frit_node *array, int axis);

/* The value like `pattern` (op, type, attributes) on other operands. Not for leaves. */
frit_node *frit_rebuild(frit_builder *b, const frit_node *pattern, frit_node *const args[]);

/* Reasoning about integers: ir/range.c, ir/prove.c and ir/sample.c */

/* Whether `range` means anything for the value. */
bool frit_has_range(const frit_node *value);

/* Promises that a value lies in `range` wherever it is in scope. */
void frit_narrow(frit_node *value, frit_range range);

/* Takes `condition` as true from the cursor on. */
void frit_assume(frit_builder *b, frit_node *condition);

/* Whether `condition` is certain to hold at the cursor. */
bool frit_prove(frit_builder *b, frit_node *condition);

/* As `frit_prove`, but may add preconditions that the captured call meets. It sees through loop
 * counters, so `i < len(a)` inside `for i in range(n)` becomes `n <= len(a)`. False commits to
 * nothing: the caller must then emit code that is right either way. */
bool frit_speculate(frit_builder *b, frit_node *condition);

/* Adds a precondition outright. It must depend on params alone. */
void frit_require(frit_builder *b, frit_node *condition);

/* The value in the captured call of an integer or bool that depends on params alone. */
bool frit_sample(const frit_graph *g, const frit_node *node, int64_t *value);

/* A guess at any i64 in the captured call, with counters at mid-range. Only for choosing speed. */
int64_t frit_estimate(const frit_graph *g, const frit_node *node);

/* Statements: ir/statement.c */

/* Places a copy of `pattern`; a construct gets empty regions and the cursor stays after it. */
frit_node *frit_place(frit_builder *b, const frit_node *pattern);

/* `dims` are not negative. `order` lists the axes from outermost to innermost; null is C order. */
frit_node *frit_alloc(frit_builder *b, frit_dtype dtype, int rank, frit_node *const dims[],
                      const int order[]);
frit_node *frit_load(frit_builder *b, frit_node *array, frit_node *const indices[]);
void frit_store(frit_builder *b, frit_node *array, frit_node *const indices[], frit_node *value);
void frit_matmul(frit_builder *b, frit_node *out, frit_node *x, frit_node *y);

int frit_add_callee(frit_builder *b, frit_callee callee);
void frit_call(frit_builder *b, int callee, int count, frit_node *const operands[]);

/* Positions are known to be in range. */
frit_node *frit_list(frit_builder *b, int width, const frit_type fields[]);
void frit_push(frit_builder *b, frit_node *list, int width, frit_node *const fields[]);
void frit_put(frit_builder *b, frit_node *list, frit_node *position, int field, frit_node *value);
frit_node *frit_get(frit_builder *b, frit_node *list, frit_node *position, int field,
                    frit_type type);
frit_node *frit_length(frit_builder *b, frit_node *list);
void frit_pop(frit_builder *b, frit_node *list);

/* Outputs keep what was last written to them, however the launch ends. */
int frit_add_output(frit_builder *b, frit_type type);
void frit_output(frit_builder *b, int slot, frit_node *value);
void frit_return(frit_builder *b, int status);

/* Stops the launch unless `condition` holds. Emits nothing if `frit_speculate` settles it. Even
 * after a check that must fail, building goes on, so never index by what it has not allowed. */
void frit_check(frit_builder *b, frit_node *condition, frit_failure_kind kind, const char *message,
                int count, frit_node *const details[]);

/* Control flow: ir/control.c. Each `begin` moves the cursor into the new construct. */

frit_node *frit_begin_each(frit_builder *b, frit_node *begin, frit_node *end);
frit_node *frit_begin_for(frit_builder *b, frit_node *begin, frit_node *end);
frit_node *frit_begin_loop(frit_builder *b);
frit_node *frit_begin_block(frit_builder *b);
frit_node *frit_begin_if(frit_builder *b, frit_node *condition);
void frit_begin_else(frit_builder *b, frit_node *branch);

/* Moves the cursor to just after the construct. */
void frit_end(frit_builder *b, frit_node *construct);

/* Ends an `if` that has no results, from the end of its first arm. The other arm does nothing. */
void frit_end_without_else(frit_builder *b, frit_node *branch);

/* Adds a variable to a loop, before its body is built. A `for` gains the matching result. The
 * caller promises that an integer stays within `range`. */
frit_node *frit_add_variable(frit_builder *b, frit_node *loop, frit_node *first, frit_range range);

/* Adds a result to an `if` or `block`. Each jump to it needs a value: see `frit_add_arg`. */
frit_node *frit_add_result(frit_builder *b, frit_node *construct, frit_type type, frit_range range);

frit_node *frit_jump(frit_builder *b, frit_node *target, int count, frit_node *const values[]);

/* Ends an `each` and moves the cursor after it. Result `k` combines `values[k]` by `ops[k]`: add,
 * mul, min, max, and, or, xor. With no iterations it is the op's identity. */
void frit_end_each(frit_builder *b, frit_node *each, int count, const frit_op ops[],
                   frit_node *const values[]);
frit_node *frit_identity(frit_builder *b, frit_op op, frit_dtype dtype);

/* For callers that learn the structure as they go. `frit_suspend` ends the path with an edge: a
 * jump that has no target yet. Each edge is later resumed, joined, or given a loop as its target.
 */
frit_node *frit_suspend(frit_builder *b);
void frit_resume(frit_builder *b, frit_node *edge);

/* As `frit_suspend`, but reuses an edge that has been resumed and forgotten. */
frit_node *frit_suspend_again(frit_builder *b, frit_node *edge);

/* Makes the edges meet, outside the loop `leaving` if that is not null, and moves the cursor
 * there. Returns the `if` or `block` that they now jump to, which has no results yet. */
frit_node *frit_join(frit_builder *b, int count, frit_node *const edges[], frit_node *leaving);

/* Whether `value` may be used at the cursor, given that it was made earlier on this path. */
bool frit_in_scope(const frit_builder *b, const frit_node *value);

#endif

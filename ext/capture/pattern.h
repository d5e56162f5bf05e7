/* pattern.h: what several values have in common, so that one value can stand for them all.
 *
 * A pattern lists the classes of value that have been seen, and for each the nodes on which they
 * agree. The other nodes are its holes. Where paths meet, each path flattens its value into nodes
 * for the holes, and the merged value is the pattern filled with the construct's results. A loop's
 * variables and a run-time list's records are holes in the same way. Patterns are immutable.
 */
#ifndef FRIT_CAPTURE_PATTERN_H
#define FRIT_CAPTURE_PATTERN_H

#include "capture/machine.h"

typedef struct frit_pattern frit_pattern;

typedef struct {
    frit_node *node; /* Null for a hole. */
    frit_type type;
    frit_range range;
    const frit_pattern *element; /* Of a list. */
    bool python_int;
} frit_leaf;

typedef FRIT_VECTOR(frit_leaf) frit_leaves;

/* One class of values.
 *
 *   class            leaves                        parts
 *   number           its node
 *   array            address, dimensions, strides
 *   run-time list    the list
 *   copied object                                  contents, then a member for each of `keys`
 *   tuple and so on                                its items
 */
typedef struct {
    const frit_value *like; /* One of the class; unless it is `exact`, read no node from it. */
    bool exact;             /* No other value has been seen. */
    int flags;              /* That all the arrays have. */
    bool dense;             /* The arrays' strides follow from their dimensions, in C order. */
    bool copied, frozen;    /* An object that is made anew from its members. */
    PyObject **keys;
    int leaf_count, part_count;
    frit_leaf *leaves;
    const frit_pattern **parts;
} frit_shape;

/* Null is the pattern of no value at all. */
struct frit_pattern {
    const frit_value *same; /* If only this has been seen; then there are no shapes. */
    int count;              /* With more than one, the first hole is a tag. */
    const frit_shape *const *shapes;
};

typedef enum {
    FRIT_MERGE_JOIN,   /* Objects stay themselves. Those made since the fork go in `reached`. */
    FRIT_MERGE_LOOP,   /* Objects made in the iteration are copied. */
    FRIT_MERGE_RECORD, /* All objects but the caller's are copied, and frozen. */
} frit_merge_mode;

/* A place where values meet. They are read at the evaluator's cursor and moment. */
typedef struct {
    frit_eval *ev;
    frit_merge_mode mode;
    frit_builder scope; /* Where the merged value will be used. */
    uint32_t fresh;     /* The mark of objects made since the paths forked. */
    uint32_t visit;     /* The mark of objects copied from the current path. */
    bool aliased;       /* One of those has two names, so the copies must be frozen. */
    int depth;
    FRIT_VECTOR(frit_object *) reached;
} frit_merger;

frit_merger frit_merger_new(frit_eval *ev, frit_merge_mode mode);

/* Finding patterns: capture/widen.c */

const frit_pattern *frit_exactly(frit_eval *ev, const frit_value *value);

/* The pattern for both. It is `pattern` itself if that covers `other` already. Those of a list's
 * `contents` become a run-time list's where their lengths differ. */
const frit_pattern *frit_widen(frit_merger *m, const frit_pattern *pattern,
                               const frit_pattern *other, bool contents);
const frit_pattern *frit_widen_member(frit_merger *m, const frit_pattern *pattern,
                                      const frit_member *member);

/* The pattern of the items of a list's contents, widened from `element`. */
const frit_pattern *frit_widen_element(frit_merger *m, const frit_pattern *element,
                                       const frit_value *contents);

/* The pattern with a hole for every number and array, which so outlasts an attempt at capture. */
const frit_pattern *frit_loosen(frit_merger *m, const frit_pattern *pattern);

/* Whether `value` may have a type that `pattern` lacks. */
bool frit_has_other_type(frit_merger *m, const frit_pattern *pattern, const frit_value *value);

/* Shapes: capture/shape.c */

/* The exact shape of a settled value that is no union. */
const frit_shape *frit_shape_of(frit_merger *m, const frit_value *value);
const frit_shape *frit_records_shape(frit_eval *ev, frit_node *list, const frit_pattern *element);
bool frit_same_class(const frit_shape *a, const frit_shape *b);
bool frit_is_copied(const frit_merger *m, const frit_object *object);
/* The site of a shared list, or else null: see capture/list.h. */
const frit_site *frit_sharer(const frit_object *object);
/* Whether part `k` is the contents of a list. */
bool frit_is_contents(const frit_shape *shape, int k);
frit_node *frit_dense_stride(frit_builder *b, int rank, frit_node *const dims[], int axis);

/* Using patterns: capture/fill.c */

void frit_find_holes(frit_ctx *ctx, const frit_pattern *pattern, frit_leaves *holes);

/* Adds a node for each hole. The pattern covers the value; with no value, nothing reads them. */
bool frit_flatten(frit_merger *m, const frit_pattern *pattern, const frit_value *value,
                  frit_nodes *nodes);

/* Takes a node for each hole from `*nodes`, and advances it. */
const frit_value *frit_fill(frit_merger *m, const frit_pattern *pattern, frit_node ***nodes);

#endif

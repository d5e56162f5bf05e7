/* probe.h: guards as they are kept and checked.
 *
 * A probe measures one thing about a call as an integer, and a guard bounds the measure. So guards
 * of different variants that share a probe are branches of one decision.
 */
#ifndef FRIT_BOUNDARY_PROBE_H
#define FRIT_BOUNDARY_PROBE_H

#include "boundary/follow.h"

/* python/frit/_dispatch/reference.py has the reference for each. */
/* clang-format off */
/*    id          name          measure */
#define FRIT_PROBES(X)                                                                            \
    X(POSITIONAL, positional) /* how many are given by position; inverted if any are named     */ \
    X(KEYWORDS,   keywords)   /* whether their names are `operand`                             */ \
    X(ERRSTATE,   errstate)   /* whether floating-point errors do more than warn               */ \
    X(PRESENT,    present)    /* whether the route leads anywhere                              */ \
    X(TYPE,       type)       /* the address of the type                                       */ \
    X(IDENTITY,   identity)   /* the address of the object                                     */ \
    X(VALUE,      value)      /* whether it is the plain value `operand`                       */ \
    X(INT,        integer)    /* a Python int that fits i64                                    */ \
    X(LENGTH,     length)     /* of a tuple, list or dict                                      */ \
    X(KEYS,       keys)       /* whether the keys of a dict or set are `operand`               */ \
    X(SAME,       same)       /* whether `other` leads to the same object                      */ \
    X(LAYOUT,     layout)     /* of an array: see FRIT_LAYOUT_*                                */ \
    X(DIM,        dim)        /* along `axis`                                                  */ \
    X(SAME_DIM,   same_dim)   /* whether that equals `other`'s along `other_axis`              */ \
    X(STRIDE,     stride)     /* along `axis`, in elements                                     */ \
    X(ORDER,      order)      /* the axes but the innermost, a hex digit each, or -1 if huge   */ \
    X(DISTINCT,   distinct)   /* whether its elements certainly lie apart                      */ \
    X(APART,      apart)      /* whether its memory certainly lies apart from `other`'s        */

typedef enum {
#define X(id, name) FRIT_PROBE_##id,
    FRIT_PROBES(X)
#undef X
} frit_probe_kind;
/* clang-format on */

/* Bits of a layout. The lowest byte is the type number, and the next is the rank. */
enum {
    FRIT_LAYOUT_RANK_SHIFT = 8,
    FRIT_LAYOUT_C = 1 << 16,
    FRIT_LAYOUT_FORTRAN = 1 << 17, /* And not C. */
    FRIT_LAYOUT_WRITABLE = 1 << 18,
    FRIT_LAYOUT_UNALIGNED = 1 << 19,
    FRIT_LAYOUT_ODD_DTYPE = 1 << 20, /* Byte-swapped, or with metadata. */
};

/* What a probe measures when its route leads to nothing that it applies to. */
#define FRIT_NO_MEASURE INT64_MIN

typedef struct {
    frit_probe_kind kind;
    int axis, other_axis;
    const frit_route *route, *other;
    PyObject *operand;
} frit_probe;

typedef struct {
    frit_probe probe;
    frit_range allowed;

    /* Where the measure is an address: the object there, or a weak reference to it. The address
     * says nothing once the object has died. */
    PyObject *pinned;
    bool weak;

    bool vital; /* Without it the kernel could touch the wrong memory. */
} frit_guard;

extern int64_t (*const frit_measures[])(frit_python_call *call, const frit_probe *probe);

static inline int64_t frit_measure(frit_python_call *call, const frit_probe *probe)
{
    return frit_measures[probe->kind](call, probe);
}

bool frit_same_probe(const frit_probe *a, const frit_probe *b);

static inline bool frit_allows(const frit_guard *guard, int64_t measure)
{
    return measure >= guard->allowed.low && measure <= guard->allowed.high &&
           (!guard->weak || frit_referent(guard->pinned));
}

/* (probe, route, other, axis, other_axis, operand, low, high, pinned, weak) */
PyObject *frit_guard_as_tuple(const frit_guard *guard);

/* Finds what the probes need of NumPy. False if that raised. */
bool frit_prepare_probes(void);

#endif

/* kernel.h: the one header that generated code includes.
 *
 * Only the launching thread may call these functions. Those that return int give zero, or a
 * negative status for the kernel to return.
 */
#ifndef FRIT_RUNTIME_KERNEL_H
#define FRIT_RUNTIME_KERNEL_H

#ifndef __clang__
/* gcc 12 gets wrong sums when it vectorises a loop unasked, so only `omp simd` loops are. A load
 * that it sinks into a branch escapes FRIT_UNGROUPED. */
#pragma GCC optimize("no-tree-vectorize", "tree-slp-vectorize", "no-tree-sink")
/* The first two turn selects into branches, which then keep a loop from vectorising. */
#pragma GCC optimize("no-thread-jumps", "no-tree-pre", "align-loops=32")
#if __GNUC__ < 12 /* There, the pragma resets the command line's flags. */
#pragma GCC optimize("fp-contract=off", "no-strict-aliasing", "no-math-errno", "no-trapping-math")
#endif
#endif

#include "launch.h"
#include "scalar.h"
#include "tasks.h"

static inline void frit_retain(frit_ref ref)
{
    if (ref.buffer)
        ref.buffer->count++;
}

static inline void frit_drop(frit_launch *launch, frit_ref ref)
{
    if (ref.buffer && --ref.buffer->count == 0)
        launch->services->recycle(launch, ref.buffer);
}

static inline void frit_assign(frit_launch *launch, frit_ref *slot, frit_ref value)
{
    frit_retain(value);
    frit_drop(launch, *slot);
    *slot = value;
}

/* bytes * dim, or a size that no allocation can meet. */
static inline size_t frit_bytes(size_t bytes, int64_t dim)
{
    size_t product;
    return __builtin_mul_overflow(bytes, dim, &product) ? SIZE_MAX : product;
}

FRIT_OUT_OF_LINE int frit_replace(frit_launch *launch, frit_ref *slot, size_t bytes)
{
    frit_drop(launch, *slot);
    frit_buffer *buffer = launch->services->acquire(launch, bytes);
    *slot = (frit_ref){buffer, buffer ? buffer->data : NULL};
    return buffer ? 0 : FRIT_STATUS_MEMORY;
}

/* Leaves `slot` as the only holder of at least `bytes` of uninitialised memory. The slot must be
 * empty or hold an array. */
static inline int frit_renew(frit_launch *launch, frit_ref *slot, size_t bytes)
{
    frit_buffer *buffer = slot->buffer;
    if (!buffer || buffer->count != 1 || buffer->capacity < bytes)
        return frit_replace(launch, slot, bytes);
    slot->data = buffer->data;
    return 0;
}

static inline int frit_new_list(frit_launch *launch, frit_ref *slot, int width,
                                uint64_t counted_fields)
{
    if (frit_replace(launch, slot, 0))
        return FRIT_STATUS_MEMORY;
    slot->buffer->width = width;
    slot->buffer->counted_fields = counted_fields;
    return 0;
}

/* Valid until the next append. */
static inline frit_slot *frit_record(frit_ref list, int64_t position)
{
    return (frit_slot *)list.buffer->data + position * list.buffer->width;
}

/* The new record, for the caller to fill at once, retaining what it counts. Null if memory ran
 * out. */
static inline frit_slot *frit_append(frit_launch *launch, frit_ref list)
{
    frit_buffer *buffer = list.buffer;
    size_t needed = (size_t)(buffer->length + 1) * (size_t)buffer->width * sizeof(frit_slot);
    if (needed > buffer->capacity && launch->services->grow(launch, buffer))
        return NULL;
    return frit_record(list, buffer->length++);
}

static inline void frit_drop_last(frit_launch *launch, frit_ref list)
{
    const frit_slot *record = frit_record(list, --list.buffer->length);
    for (uint64_t fields = list.buffer->counted_fields; fields; fields &= fields - 1)
        frit_drop(launch, record[__builtin_ctzll(fields)].ref);
}

#endif

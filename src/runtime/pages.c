/* pages.c: get memory from the system, and keep a little of it from one launch to the next.
 *
 * malloc hands large blocks back to the system when they are freed, and touching their pages again
 * can cost more than the kernel that fills them.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "services.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    CACHE_LINE = 64,
    PAGE = 4096,
    SMALLEST_ALIGNED = 2048, /* posix_memalign is several times slower than malloc. */
    SMALLEST_HUGE = 4 << 20,
    MOST_KEPT_BYTES = 8 << 20,
    MOST_KEPT_BLOCKS = 32,
};

/* Nobody waits for `busy`, so a fork while it is set only costs the child this cache. */
static struct {
    atomic_flag busy;
    int count;
    size_t bytes;
    frit_block blocks[MOST_KEPT_BLOCKS]; /* Oldest first. */
} kept = {.busy = ATOMIC_FLAG_INIT};

static frit_bool lock_kept(void)
{
    return !atomic_flag_test_and_set_explicit(&kept.busy, memory_order_acquire);
}

static void unlock_kept(void)
{
    atomic_flag_clear_explicit(&kept.busy, memory_order_release);
}

static frit_block remove_kept(int position)
{
    frit_block block = kept.blocks[position];
    kept.count--;
    kept.bytes -= block.capacity;
    memmove(&kept.blocks[position], &kept.blocks[position + 1],
            (size_t)(kept.count - position) * sizeof block);
    return block;
}

static frit_block reuse_kept(size_t bytes)
{
    frit_block block = {0};
    if (!lock_kept())
        return block;

    int best = -1;
    for (int i = kept.count - 1; i >= 0; i--)
        if (frit_is_good_fit(kept.blocks[i].capacity, bytes) &&
            (best < 0 || kept.blocks[i].capacity < kept.blocks[best].capacity))
            best = i;
    if (best >= 0)
        block = remove_kept(best);
    unlock_kept();
    return block;
}

static void ask_for_huge_pages(frit_block block)
{
#ifdef MADV_HUGEPAGE
    size_t skipped = -(uintptr_t)block.data % PAGE;
    madvise((char *)block.data + skipped, block.capacity - skipped, MADV_HUGEPAGE);
#else
    (void)block;
#endif
}

frit_block frit_allocate_block(size_t bytes)
{
    if (bytes < SMALLEST_ALIGNED)
        return (frit_block){malloc(bytes), bytes};

    frit_block block = reuse_kept(bytes);
    if (block.data)
        return block;

    block.capacity = bytes;
    if (posix_memalign(&block.data, CACHE_LINE, bytes))
        return (frit_block){0};
    if (bytes >= SMALLEST_HUGE)
        ask_for_huge_pages(block);
    return block;
}

void frit_free_block(frit_block block)
{
    if (block.capacity < SMALLEST_ALIGNED || block.capacity > MOST_KEPT_BYTES || !lock_kept()) {
        free(block.data);
        return;
    }
    while (kept.count == MOST_KEPT_BLOCKS || kept.bytes + block.capacity > MOST_KEPT_BYTES)
        free(remove_kept(0).data);
    kept.blocks[kept.count++] = block;
    kept.bytes += block.capacity;
    unlock_kept();
}

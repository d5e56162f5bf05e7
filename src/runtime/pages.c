/* pages.c: get memory from the system, and keep a little of it from one launch to the next.
 *
 * malloc hands large blocks back to the system when they are freed, and touching their pages again
 * can cost ten times as much as the kernel that fills them. Blocks that may be kept are mapped
 * apart from malloc's heap, which could not shrink past them.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "services.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    CACHE_LINE = 64,
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    MOST_HUGE_PAGE_WASTE = HUGE_PAGE / 4,
    OFFSETS = 16,

    SMALLEST_KEPT = 128 << 10,  /* malloc keeps smaller blocks itself. */
    MOST_KEPT_BYTES = 64 << 20, /* As much as glibc leaves untrimmed. */
    SURPLUS_BYTES = 4 << 20,    /* What may stay kept while fresh memory is taken. */
    PATIENCE_NS_PER_BYTE = 2,   /* Ten times what it costs to touch fresh pages. */
    MOST_KEPT_BLOCKS = 32,
};

/* Lies just before a block's data. */
typedef struct {
    void *allocation;
    size_t capacity;
    size_t mapped; /* The allocation's bytes, or zero if it is malloc's. */
} header;

/* Nobody waits for `busy`, so a fork while it is set only costs the child this cache. */
static struct {
    atomic_flag busy;
    frit_bool frugal; /* Keep no more than the surplus. */
    int count;
    size_t bytes;
    header *blocks[MOST_KEPT_BLOCKS]; /* Oldest first. */
    size_t evicted[MOST_KEPT_BLOCKS]; /* The last capacities to make way for others. */
    unsigned evictions;
} kept = {.busy = ATOMIC_FLAG_INIT};

static frit_bool lock_kept(void)
{
    return !atomic_flag_test_and_set_explicit(&kept.busy, memory_order_acquire);
}

static void unlock_kept(void)
{
    atomic_flag_clear_explicit(&kept.busy, memory_order_release);
}

static void give_back(header *block)
{
    if (block->mapped)
        munmap(block->allocation, block->mapped);
    else
        free(block->allocation);
}

static header *remove_kept(int position)
{
    header *block = kept.blocks[position];
    kept.count--;
    kept.bytes -= block->capacity;
    for (int i = position; i < kept.count; i++)
        kept.blocks[i] = kept.blocks[i + 1];
    return block;
}

static frit_bool was_evicted(size_t bytes)
{
    for (int i = 0; i < MOST_KEPT_BLOCKS; i++)
        if (frit_is_good_fit(kept.evicted[i], bytes)) {
            kept.evicted[i] = 0;
            return 1;
        }
    return 0;
}

/* Gives back as much as is about to be taken, so that keeping does not raise the peak. A size that
 * has come round again is let in beside the others, or they would evict each other for ever. */
static void make_way(size_t bytes)
{
    if (was_evicted(bytes))
        return;
    for (size_t freed = 0; freed < bytes && kept.bytes > SURPLUS_BYTES;) {
        header *oldest = remove_kept(0);
        freed += kept.evicted[kept.evictions++ % MOST_KEPT_BLOCKS] = oldest->capacity;
        give_back(oldest);
    }
}

static header *reuse_kept(size_t bytes)
{
    if (!lock_kept())
        return NULL;

    int best = -1;
    for (int i = kept.count - 1; i >= 0; i--)
        if (frit_is_good_fit(kept.blocks[i]->capacity, bytes) &&
            (best < 0 || kept.blocks[i]->capacity < kept.blocks[best]->capacity))
            best = i;
    header *block = best < 0 ? NULL : remove_kept(best);
    if (!block)
        make_way(bytes);
    unlock_kept();
    return block;
}

static void trim_kept(size_t most_bytes)
{
    while (kept.bytes > most_bytes)
        give_back(remove_kept(0));
}

static frit_bool keep(header *block)
{
    if (!block->mapped || !lock_kept())
        return 0;

    size_t most_bytes = kept.frugal ? SURPLUS_BYTES : MOST_KEPT_BYTES;
    frit_bool fits = block->capacity <= most_bytes;
    if (fits) {
        trim_kept(most_bytes - block->capacity);
        if (kept.count == MOST_KEPT_BLOCKS)
            give_back(remove_kept(0));
        kept.blocks[kept.count++] = block;
        kept.bytes += block->capacity;
    }
    unlock_kept();
    return fits;
}

void frit_weigh_keeping(size_t bytes, int64_t busy_ns)
{
    if (bytes <= SURPLUS_BYTES || !lock_kept())
        return;
    kept.frugal =
        (size_t)busy_ns / PATIENCE_NS_PER_BYTE > (bytes > kept.bytes ? bytes : kept.bytes);
    if (kept.frugal)
        trim_kept(SURPLUS_BYTES);
    unlock_kept();
}

static char *align_up(char *address, size_t alignment)
{
    return address + -(uintptr_t)address % alignment;
}

static header *mark(char *data, header contents)
{
    header *block = (header *)data - 1;
    *block = contents;
    return block;
}

/* Aligned by hand, because posix_memalign often cannot reuse the last block of the same size. */
static header *allocate_small(size_t bytes)
{
    char *allocation = malloc(sizeof(header) + CACHE_LINE + bytes);
    if (!allocation)
        return NULL;
    return mark(align_up(allocation + sizeof(header), CACHE_LINE), (header){allocation, bytes, 0});
}

static char *map(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static header *allocate_medium(size_t bytes)
{
    char *pages = map(CACHE_LINE + bytes);
    return pages ? mark(pages + CACHE_LINE, (header){pages, bytes, CACHE_LINE + bytes}) : NULL;
}

/* Arrays that began at one offset in their huge pages would compete for the same cache sets. */
static size_t next_offset(void)
{
    static atomic_uint blocks;
    return CACHE_LINE + (size_t)(blocks++ % OFFSETS) * PAGE;
}

/* Starts on a huge page, since each small one before the first would cost a fault of its own. */
static header *allocate_large(size_t bytes)
{
    size_t span = (size_t)OFFSETS * PAGE + bytes + MOST_HUGE_PAGE_WASTE;
    char *allocation = map(HUGE_PAGE + span);
    if (!allocation)
        return NULL;

    char *start = align_up(allocation, HUGE_PAGE);
#ifdef MADV_HUGEPAGE
    madvise(start, span - span % HUGE_PAGE, MADV_HUGEPAGE);
#endif
    return mark(start + next_offset(), (header){allocation, bytes, HUGE_PAGE + span});
}

void *frit_allocate_memory(size_t bytes)
{
    if (bytes > FRIT_MOST_BYTES)
        return NULL;
    header *block = bytes < SMALLEST_KEPT ? allocate_small(bytes) : reuse_kept(bytes);
    if (!block && bytes >= SMALLEST_KEPT)
        block = bytes < HUGE_PAGE - MOST_HUGE_PAGE_WASTE ? allocate_medium(bytes)
                                                         : allocate_large(bytes);
    return block ? block + 1 : NULL;
}

size_t frit_memory_capacity(const void *data)
{
    return ((const header *)data - 1)->capacity;
}

void frit_free_memory(void *data)
{
    if (!data)
        return;
    header *block = (header *)data - 1;
    if (!keep(block))
        give_back(block);
}

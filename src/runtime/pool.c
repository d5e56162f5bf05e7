/* pool.c: the buffers of a launch.
 *
 * A recycled buffer waits in a bin for the next request of about its size, so a steady loop
 * allocates nothing. Idle memory is given up before it can add more than a small allowance to the
 * launch's peak. Every operation takes amortised constant time.
 */
#include "services.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_CAPACITY = 64,
    LARGEST_ROUNDING = 256 << 10,
    IDLE_ALLOWANCE = 1 << 20,
    LONGEST_SEARCH = 16,
};

static int bin_of(size_t bytes)
{
    return 63 - __builtin_clzll(bytes);
}

/* Rounds up by at most an eighth, so that a size that creeps upwards seldom needs new memory. */
static size_t rounded_capacity(size_t bytes)
{
    if (bytes <= SMALLEST_CAPACITY)
        return SMALLEST_CAPACITY;
    size_t step = (size_t)1 << (bin_of(bytes) - 3);
    if (step > LARGEST_ROUNDING)
        step = LARGEST_ROUNDING;
    return (bytes + step - 1) & ~(step - 1);
}

static frit_bool is_filled(const frit_pool *pool, int bin)
{
    return pool->filled_bins >> bin & 1;
}

static void add_idle(frit_pool *pool, frit_buffer *buffer)
{
    int bin = bin_of(buffer->capacity);
    buffer->next_idle = is_filled(pool, bin) ? pool->bins[bin] : NULL;
    pool->bins[bin] = buffer;
    pool->filled_bins |= UINT64_C(1) << bin;
    pool->idle_bytes += buffer->capacity;
}

static frit_buffer *remove_idle(frit_pool *pool, frit_buffer **link)
{
    frit_buffer *buffer = *link;
    int bin = bin_of(buffer->capacity);
    *link = buffer->next_idle;
    if (!pool->bins[bin])
        pool->filled_bins &= ~(UINT64_C(1) << bin);
    pool->idle_bytes -= buffer->capacity;
    return buffer;
}

static frit_buffer *reuse_idle(frit_pool *pool, size_t capacity)
{
    int bin = bin_of(capacity);
    if (!is_filled(pool, bin))
        return NULL;
    frit_buffer **link = &pool->bins[bin];
    for (int tried = 0; *link && tried < LONGEST_SEARCH; tried++, link = &(*link)->next_idle)
        if (frit_is_good_fit((*link)->capacity, capacity))
            return remove_idle(pool, link);
    return NULL;
}

static void add_empty(frit_pool *pool, frit_buffer *buffer)
{
    buffer->data = NULL;
    buffer->next_idle = pool->empty;
    pool->empty = buffer;
}

static frit_buffer *take_empty(frit_pool *pool)
{
    frit_buffer *buffer = pool->empty;
    if (buffer) {
        pool->empty = buffer->next_idle;
        return buffer;
    }

    buffer = pool->count < FRIT_FIRST_BUFFERS ? &pool->first[pool->count] : malloc(sizeof *buffer);
    if (buffer) {
        buffer->next_owned = pool->owned;
        pool->owned = buffer;
        pool->count++;
    }
    return buffer;
}

/* Frees the largest idle buffers until `bytes` more would not raise the peak. */
static void make_room(frit_pool *pool, size_t bytes)
{
    size_t live = pool->live_bytes + bytes;
    size_t below_peak = live < pool->peak_live_bytes ? pool->peak_live_bytes - live : 0;
    while (pool->idle_bytes > below_peak + IDLE_ALLOWANCE) {
        frit_buffer *buffer = remove_idle(pool, &pool->bins[bin_of(pool->filled_bins)]);
        frit_free_memory(buffer->data);
        add_empty(pool, buffer);
    }
}

static frit_buffer *new_buffer(frit_pool *pool, size_t capacity)
{
    if (!pool->large_since_ns && pool->live_bytes + capacity > IDLE_ALLOWANCE)
        pool->large_since_ns = frit_monotonic_ns();
    make_room(pool, capacity);
    frit_buffer *buffer = take_empty(pool);
    if (!buffer)
        return NULL;

    buffer->data = frit_allocate_memory(capacity);
    if (!buffer->data) {
        add_empty(pool, buffer);
        return NULL;
    }
    buffer->capacity = frit_memory_capacity(buffer->data);
    return buffer;
}

frit_buffer *frit_acquire(frit_launch *launch, size_t bytes)
{
    if (bytes > FRIT_MOST_BYTES)
        return NULL;

    frit_pool *pool = &launch->pool;
    size_t capacity = rounded_capacity(bytes);
    frit_buffer *buffer = reuse_idle(pool, capacity);
    if (!buffer && !(buffer = new_buffer(pool, capacity)))
        return NULL;

    pool->live_bytes += buffer->capacity;
    if (pool->live_bytes > pool->peak_live_bytes)
        pool->peak_live_bytes = pool->live_bytes;

    buffer->count = 1;
    buffer->owner = NULL;
    buffer->length = 0;
    buffer->width = 0;
    buffer->counted_fields = 0;
    buffer->detached = 0;
    return buffer;
}

/* Drops the counts that `list` keeps, and pushes the buffers left with none onto `dead`. */
static frit_buffer *drop_records(const frit_buffer *list, frit_buffer *dead)
{
    const frit_slot *record = list->data;
    for (int64_t i = 0; i < list->length; i++, record += list->width) {
        for (uint64_t fields = list->counted_fields; fields; fields &= fields - 1) {
            frit_buffer *held = record[__builtin_ctzll(fields)].ref.buffer;
            if (held && --held->count == 0) {
                held->next_idle = dead;
                dead = held;
            }
        }
    }
    return dead;
}

/* With a stack of its own, since lists may nest to any depth. */
void frit_recycle(frit_launch *launch, frit_buffer *buffer)
{
    frit_pool *pool = &launch->pool;
    buffer->next_idle = NULL;
    while (buffer) {
        frit_buffer *dead = buffer->next_idle;
        if (buffer->counted_fields)
            dead = drop_records(buffer, dead);

        pool->live_bytes -= buffer->capacity;
        if (buffer->detached)
            add_empty(pool, buffer);
        else
            add_idle(pool, buffer);
        buffer = dead;
    }
}

/* Refs name the list's buffer, so it stays and trades memory with a larger one. */
int frit_grow_list(frit_launch *launch, frit_buffer *list)
{
    size_t record_bytes = (size_t)list->width * sizeof(frit_slot);
    size_t used = (size_t)list->length * record_bytes;
    frit_buffer *other = frit_acquire(launch, 2 * (used ? used : record_bytes));
    if (!other)
        return FRIT_STATUS_MEMORY;

    const frit_buffer outgrown = *list;
    list->data = memcpy(other->data, outgrown.data, used);
    list->capacity = other->capacity;
    other->data = outgrown.data;
    other->capacity = outgrown.capacity;
    frit_recycle(launch, other);
    return 0;
}

void frit_open_pool(frit_pool *pool)
{
    pool->owned = pool->empty = NULL;
    pool->live_bytes = pool->idle_bytes = pool->peak_live_bytes = 0;
    pool->large_since_ns = 0;
    pool->filled_bins = 0;
    pool->count = 0;
}

void frit_close_pool(frit_pool *pool)
{
    if (pool->large_since_ns)
        frit_weigh_keeping(pool->peak_live_bytes, frit_monotonic_ns() - pool->large_since_ns);
    while (pool->owned) {
        frit_buffer *buffer = pool->owned;
        pool->owned = buffer->next_owned;
        if (buffer->data && !buffer->detached)
            frit_free_memory(buffer->data);
        if (--pool->count >= FRIT_FIRST_BUFFERS)
            free(buffer);
    }
}

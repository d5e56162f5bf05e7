/* Buffers and lists: counting, reuse, limits and failure. */
#include "check.h"
#include "random.h"
#include "runtime/kernel.h"
#include "runtime/runtime.h"

enum { MEGABYTE = 1 << 20 };

static frit_ref new_array(frit_launch *launch, size_t bytes)
{
    frit_ref array = {0};
    CHECK_INT(frit_renew(launch, &array, bytes), 0);
    return array;
}

static void test_memory_is_aligned_and_large_enough(frit_launch *launch)
{
    for (size_t bytes = 0; bytes < 20 * MEGABYTE; bytes = bytes * 2 + 1) {
        frit_ref array = new_array(launch, bytes);
        CHECK((uintptr_t)array.data % 64 == 0 && array.buffer->capacity >= bytes);
        memset(array.data, 1, array.buffer->capacity);
    }
}

static void test_renew_keeps_only_what_nobody_shares(frit_launch *launch)
{
    frit_ref slot = new_array(launch, 1000), other = {0};
    frit_buffer *first = slot.buffer;
    slot.data = (char *)slot.data + 8;
    CHECK(!frit_renew(launch, &slot, 500) && slot.buffer == first && slot.data == first->data);

    frit_assign(launch, &other, slot);
    frit_assign(launch, &other, other);
    CHECK(!frit_renew(launch, &slot, 500) && slot.buffer != first && first->count == 1);
}

static void test_a_steady_loop_allocates_nothing(frit_launch *launch)
{
    frit_ref current = {0}, next = {0}, list = {0};
    size_t buffers = 0;
    for (int step = 0; step < 100; step++) {
        CHECK(!frit_renew(launch, &next, 3 * MEGABYTE) && !frit_new_list(launch, &list, 1, 0));
        frit_assign(launch, &current, next);
        for (int i = 0; i < 50; i++)
            frit_append(launch, list)->i64 = i;
        if (step == 2)
            buffers = launch->pool.count;
    }
    CHECK_INT(launch->pool.count, buffers);
    CHECK(!launch->pool.empty);
}

static void test_idle_memory_does_not_raise_the_peak(frit_launch *launch)
{
    frit_ref arrays[4] = {0};
    const frit_pool *pool = &launch->pool;
    for (int step = 0; step < 500; step++) {
        frit_ref *slot = &arrays[random_bits() % 4];
        frit_assign(launch, slot, (frit_ref){0});
        *slot = new_array(launch, random_bits() % (40 * MEGABYTE) >> random_bits() % 8);
        CHECK(pool->live_bytes + pool->idle_bytes <= pool->peak_live_bytes + 2 * MEGABYTE);
    }
}

static void test_lists_count_their_fields(frit_launch *launch)
{
    enum { LENGTH = 100000 };
    frit_ref list = {0};
    CHECK_INT(frit_new_list(launch, &list, 2, 2), 0);
    for (int i = 0; i < LENGTH; i++) {
        frit_ref item = i % 7 ? new_array(launch, 24) : (frit_ref){0};
        frit_slot *record = frit_append(launch, list);
        record[0].i64 = i;
        record[1].ref = item;
    }
    for (int i = 0; i < LENGTH; i++)
        CHECK_INT(frit_record(list, i)->i64, i);

    const frit_buffer *last = frit_record(list, LENGTH - 1)[1].ref.buffer;
    frit_drop_last(launch, list);
    CHECK(last->count == 0 && list.buffer->length == LENGTH - 1);
    frit_drop(launch, list);
    CHECK_INT(launch->pool.live_bytes, 0);
}

static void test_deep_nesting_needs_no_stack(frit_launch *launch)
{
    frit_ref inner = {0};
    for (int depth = 0; depth < 300000; depth++) {
        frit_ref outer = {0};
        CHECK_INT(frit_new_list(launch, &outer, 1, 1), 0);
        frit_append(launch, outer)->ref = inner;
        inner = outer;
    }
    frit_drop(launch, inner);
    CHECK_INT(launch->pool.live_bytes, 0);
}

static void test_impossible_sizes_fail(frit_launch *launch)
{
    frit_ref slot = new_array(launch, 8);
    size_t bytes = frit_bytes(frit_bytes(8, INT64_C(1) << 40), INT64_C(1) << 40);
    CHECK_INT(frit_renew(launch, &slot, bytes), FRIT_STATUS_MEMORY);
    CHECK(!slot.buffer && frit_bytes(bytes, 0) == 0);
    CHECK_INT(frit_renew(launch, &slot, 8), 0);
}

static void test_detached_memory_outlives_the_launch(void)
{
    char *previous = NULL;
    for (int round = 0; round < 2; round++) {
        frit_launch launch;
        frit_begin_launch(&launch, NULL, NULL, NULL, 1);
        char *data = frit_detach(new_array(&launch, MEGABYTE).buffer);
        frit_end_launch(&launch);

        memset(data, 1, MEGABYTE);
        CHECK(!previous || data == previous);
        frit_free_memory(previous = data);
    }
}

int main(void)
{
    void (*const tests[])(frit_launch *) = {
        test_memory_is_aligned_and_large_enough,
        test_renew_keeps_only_what_nobody_shares,
        test_a_steady_loop_allocates_nothing,
        test_idle_memory_does_not_raise_the_peak,
        test_lists_count_their_fields,
        test_deep_nesting_needs_no_stack,
        test_impossible_sizes_fail,
    };
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        frit_launch launch;
        frit_begin_launch(&launch, NULL, NULL, NULL, 1);
        tests[i](&launch);
        frit_end_launch(&launch);
    }
    test_detached_memory_outlives_the_launch();
}

/* What only C sees of settings, options and timers. */
#include "check.h"

#include "base/options.h"
#include "base/settings.h"
#include "base/timers.h"

#include <pthread.h>

static frit_ctx ctx;

static void ids(void)
{
    const bool expected[] = {false, true, false, true, true, true, false};
    for (size_t id = 0; id < FRIT_COUNT(expected); id++)
        CHECK_INT(frit_ids_contain("1 ,, 3 - 5,", (int64_t)id), expected[id]);
    CHECK(!frit_ids_contain("", 0));
}

static void only_some_settings_shape_code(void)
{
    frit_settings a = frit_default_settings(&ctx), b = frit_default_settings(&ctx);
    CHECK_INT(a.specialized_dim_numbers, 2);
    CHECK(frit_parse_setting(&ctx, &b, FRIT_SETTING_log_level, "4", NULL));
    CHECK(frit_settings_compile_alike(&a, &b));
    CHECK(frit_parse_setting(&ctx, &b, FRIT_SETTING_cc, "clang", NULL));
    CHECK(!frit_settings_compile_alike(&a, &b));
}

static void later_options_win(void)
{
    frit_options options = frit_default_options(&ctx);
    frit_texts warnings = {0};
    CHECK(frit_apply_options(&ctx, "split_mode=9:preload-code=max", &options, &warnings));
    CHECK(frit_apply_options(&ctx, "split-mode=3:oops", &options, &warnings));
    CHECK_INT(options.split_mode, 3);
    CHECK_INT(options.preload_code, FRIT_PRELOAD_MAX);
    CHECK_TEXT(options.compile_options, "");
    CHECK_INT(warnings.count, 1);
}

enum { ROUNDS = 10000 };

static void *count_up(void *timers)
{
    for (int i = 0; i < ROUNDS; i++)
        frit_timer_add(frit_timers_get(timers, "shared"), 1);
    return NULL;
}

static void threads_share_a_timer(void)
{
    frit_timers *timers = frit_timers_new();
    pthread_t threads[4];
    for (size_t i = 0; i < FRIT_COUNT(threads); i++)
        pthread_create(&threads[i], NULL, count_up, timers);
    for (size_t i = 0; i < FRIT_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK(frit_timer_elapsed(frit_timers_get(timers, "shared"), true) == 4 * ROUNDS);
    frit_timers_free(timers);
}

static bool run_tests(void *unused)
{
    (void)unused;
    ids();
    only_some_settings_shape_code();
    later_options_win();
    threads_share_a_timer();
    return !ctx.error;
}

int main(void)
{
    CHECK(frit_protect(&ctx, run_tests, NULL));
    frit_ctx_release(&ctx);
}

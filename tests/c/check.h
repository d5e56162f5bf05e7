/* check.h: assertions for the C tests. The first that fails ends the program. */
#ifndef FRIT_TESTS_CHECK_H
#define FRIT_TESTS_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check_that(condition, #condition, __FILE__, __LINE__)
#define CHECK_INT(actual, expected) check_int(actual, expected, __FILE__, __LINE__)
#define CHECK_TEXT(actual, expected) check_text(actual, expected, true, __FILE__, __LINE__)
#define CHECK_CONTAINS(actual, part) check_text(actual, part, false, __FILE__, __LINE__)

static inline void check_that(bool holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    abort();
}

static inline void check_int(long long actual, long long expected, const char *file, int line)
{
    if (actual == expected)
        return;
    fprintf(stderr, "%s:%d: got %lld, expected %lld\n", file, line, actual, expected);
    abort();
}

static inline void check_text(const char *actual, const char *expected, bool whole,
                              const char *file, int line)
{
    if (actual && (whole ? strcmp(actual, expected) == 0 : strstr(actual, expected) != NULL))
        return;
    fprintf(stderr, "%s:%d: got\n%s\nexpected%s\n%s\n", file, line, actual ? actual : "(null)",
            whole ? "" : " it to contain", expected);
    abort();
}

#endif

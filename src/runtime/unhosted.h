/* unhosted.h: runs a super kernel without Python, and puts its failures into words. */
#ifndef FRIT_RUNTIME_UNHOSTED_H
#define FRIT_RUNTIME_UNHOSTED_H

#include "runtime.h"

enum { FRIT_MESSAGE_BYTES = 256 };

/* A failed check is FRIT_RUN_FAILED plus its kind. */
enum { FRIT_RUN_OK, FRIT_RUN_BAD_INPUT, FRIT_RUN_NO_MEMORY, FRIT_RUN_STOPPED, FRIT_RUN_FAILED };

typedef struct {
    int kind;
    const char *message; /* Each `{}` stands for the next detail. */
} frit_failure_text;

typedef struct {
    frit_unmet_function *unmet;
    frit_main_function *main;
    const char *const *conditions; /* What to say of each precondition. */
    const frit_failure_text *failures;
} frit_unhosted;

/* Gives `code`. `details` may be null if `text` is to be taken as it is. */
int frit_report(int code, char message[FRIT_MESSAGE_BYTES], const char *text,
                const int64_t *details);

/* Runs a launch that has begun. */
int frit_run_unhosted(const frit_unhosted *kernel, frit_launch *launch,
                      char message[FRIT_MESSAGE_BYTES]);

#endif

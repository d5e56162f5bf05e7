#include "unhosted.h"

#include <inttypes.h>
#include <stdio.h>

int frit_report(int code, char message[FRIT_MESSAGE_BYTES], const char *text,
                const int64_t *details)
{
    enum { WIDEST_DETAIL = 20 };
    int length = 0;
    int used = 0;
    while (*text && length + WIDEST_DETAIL < FRIT_MESSAGE_BYTES) {
        if (details && used < FRIT_MAX_DETAILS && text[0] == '{' && text[1] == '}') {
            length += snprintf(message + length, WIDEST_DETAIL + 1, "%" PRId64, details[used++]);
            text += 2;
        } else {
            message[length++] = *text++;
        }
    }
    message[length] = '\0';
    return code;
}

int frit_run_unhosted(const frit_unhosted *kernel, frit_launch *launch,
                      char message[FRIT_MESSAGE_BYTES])
{
    int unmet = kernel->unmet(launch->params);
    if (unmet >= 0)
        return frit_report(FRIT_RUN_BAD_INPUT, message, kernel->conditions[unmet], NULL);

    int status = kernel->main(launch);
    if (status >= 0)
        return frit_report(FRIT_RUN_OK, message, "", NULL);
    if (status == FRIT_STATUS_MEMORY)
        return frit_report(FRIT_RUN_NO_MEMORY, message, "out of memory", NULL);
    if (status == FRIT_STATUS_HOST)
        return frit_report(FRIT_RUN_STOPPED, message, "interrupted", NULL);
    const frit_failure_text *failure = &kernel->failures[launch->failure];
    return frit_report(FRIT_RUN_FAILED + failure->kind, message, failure->message, launch->details);
}

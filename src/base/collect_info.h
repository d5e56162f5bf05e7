/* collect_info.h: the reports that the `collect_info` setting asks for. */
#ifndef FRIT_BASE_COLLECT_INFO_H
#define FRIT_BASE_COLLECT_INFO_H

#include "base/texts.h"

typedef struct {
    const char *category;
    frit_texts options;
} frit_info_request;

typedef FRIT_VECTOR(frit_info_request) frit_info_requests;

/* Reads `a[x,y], b`, whatever the names. A category that repeats gathers its options. */
bool frit_parse_info(frit_ctx *ctx, const char *text, frit_info_requests *requests);
const char *frit_print_info(frit_ctx *ctx, frit_info_requests requests);

/* The request for `category`, added if it is absent. */
frit_info_request *frit_request_info(frit_ctx *ctx, frit_info_requests *requests,
                                     const char *category);

/* The setting's `frit_form.accept`: also checks the names. */
const char *frit_accept_info(frit_ctx *ctx, const char *text, frit_texts *warnings);

#endif

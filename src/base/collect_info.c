#include "base/collect_info.h"

#include <string.h>

static const char *categories[] = {"breakgraph_reason", "compile_count", "subgraph_info",
                                   "subgraph_relation", "new_symbol_hit_rate"};

frit_info_request *frit_request_info(frit_ctx *ctx, frit_info_requests *requests,
                                     const char *category)
{
    FRIT_FOR_EACH (request, *requests)
        if (strcmp(request->category, category) == 0)
            return request;
    FRIT_PUSH(ctx, *requests, (frit_info_request){category});
    return &requests->items[requests->count - 1];
}

static bool unbalanced(frit_ctx *ctx)
{
    return frit_fail(ctx, FRIT_ERR_INPUT, "the brackets are unbalanced");
}

/* Reads `[x, y]` and what follows it up to a comma. */
static bool parse_options(frit_ctx *ctx, const char **text, frit_info_request *request)
{
    const char *inside = *text + 1;
    size_t length = strcspn(inside, "[]");
    if (inside[length] != ']')
        return unbalanced(ctx);
    frit_texts options = frit_split(ctx, frit_trim(ctx, inside, length), ',');
    FRIT_FOR_EACH (option, options)
        if (!frit_texts_contain(request->options, *option))
            FRIT_PUSH(ctx, request->options, *option);

    const char *after = inside + length + 1;
    *text = after + strcspn(after, ",");
    const char *extra = frit_trim(ctx, after, (size_t)(*text - after));
    if (strpbrk(extra, "[]"))
        return unbalanced(ctx);
    return !*extra || frit_fail(ctx, FRIT_ERR_INPUT, "a comma is missing before '%.200s'", extra);
}

bool frit_parse_info(frit_ctx *ctx, const char *text, frit_info_requests *requests)
{
    for (; *text; text += *text == ',') {
        size_t length = strcspn(text, ",[]");
        const char *category = frit_trim(ctx, text, length);
        text += length;
        if (*text == ']')
            return unbalanced(ctx);
        if (!*category && *text == '[')
            return frit_fail(ctx, FRIT_ERR_INPUT, "a bracket follows no category");
        if (!*category)
            continue;
        frit_info_request *request = frit_request_info(ctx, requests, category);
        if (*text == '[' && !parse_options(ctx, &text, request))
            return false;
    }
    return true;
}

const char *frit_print_info(frit_ctx *ctx, frit_info_requests requests)
{
    frit_texts pieces = {0};
    FRIT_FOR_EACH (request, requests) {
        const char *piece = request->category;
        if (request->options.count)
            piece = frit_format(ctx, "%s[%s]", piece, frit_join_texts(ctx, request->options, ","));
        FRIT_PUSH(ctx, pieces, piece);
    }
    return frit_join_texts(ctx, pieces, ", ");
}

static bool check_names(frit_ctx *ctx, const frit_info_request *request, frit_texts *warnings)
{
    const char *category = request->category;
    frit_texts known = {categories, FRIT_COUNT(categories)};
    if (!frit_texts_contain(known, category))
        return frit_fail(ctx, FRIT_ERR_INPUT, "unknown category '%.200s' (did you mean '%s'?)",
                         category, frit_nearest(category, known));
    FRIT_FOR_EACH (option, request->options)
        if (strcmp(category, "subgraph_info") != 0 || strcmp(*option, "details") != 0)
            FRIT_PUSH(
                ctx, *warnings,
                frit_format(ctx, "the option '%.200s' of %s has no effect", *option, category));
    return true;
}

const char *frit_accept_info(frit_ctx *ctx, const char *text, frit_texts *warnings)
{
    frit_info_requests requests = {0};
    if (!frit_parse_info(ctx, text, &requests))
        return NULL;
    FRIT_FOR_EACH (request, requests)
        if (!check_names(ctx, request, warnings))
            return NULL;
    return frit_print_info(ctx, requests);
}

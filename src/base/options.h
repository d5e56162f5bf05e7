/* options.h: the super kernel's options, in one table, and the parser of `key=value:key=value`. */
#ifndef FRIT_BASE_OPTIONS_H
#define FRIT_BASE_OPTIONS_H

#include "base/fields.h"

/* clang-format off */
/*    field                     key                         type          form       default */
#define FRIT_OPTIONS(X)                                                                      \
    X(func_align,               "func-align",               int,          alignment, "0")    \
    X(preload_code,             "preload-code",             int,          preload,   "none") \
    X(early_start,              "early-start",              int,          start,     "0")    \
    X(stream_fusion,            "stream-fusion",            int,          bit,       "0")    \
    X(split_mode,               "split-mode",               int,          split,     "4")    \
    X(feed_sync_all,            "feed-sync-all",            int,          bit,       "0")    \
    X(debug_sync_all,           "debug-sync-all",           int,          bit,       "0")    \
    X(debug_dcci_all,           "debug-dcci-all",           int,          bit,       "0")    \
    X(dcci_before_kernel_start, "dcci-before-kernel-start", const char *, op_names,  "")     \
    X(dcci_after_kernel_end,    "dcci-after-kernel-end",    const char *, op_names,  "")     \
    X(dcci_disable_on_kernel,   "dcci-disable-on-kernel",   const char *, op_names,  "")     \
    X(profiling,                "profiling",                int,          bit,       "0")    \
    X(compile_options,          "compile-options",          const char *, any_text,  "")     \
    X(strict_scope_check,       "strict-scope-check",       const char *, any_text,  "")     \
    X(debug_aic_num,            "debug-aic-num",            int,          threads,   "0")    \
    X(debug_aiv_num,            "debug-aiv-num",            int,          threads,   "0")

/* Text is never null, and belongs to the context that parsed it. `frit_split` reads the lists. */
typedef struct {
#define X(field, key, type, ...) type field;
    FRIT_OPTIONS(X)
#undef X
} frit_options;

enum {
#define X(field, ...) FRIT_OPTION_##field,
    FRIT_OPTIONS(X)
#undef X
    FRIT_OPTION_COUNT
};
/* clang-format on */

enum { FRIT_PRELOAD_NONE, FRIT_PRELOAD_PER_FUNC, FRIT_PRELOAD_MAX };

extern const frit_field frit_option_table[FRIT_OPTION_COUNT];

/* What one option string held. */
typedef struct {
    FRIT_VECTOR(const frit_field *) given; /* In the order of the text. */
    frit_texts warnings;
} frit_option_report;

frit_options frit_default_options(frit_ctx *ctx);

/* Sets the options that `text` gives and leaves the rest. With `underscores`, keys and fixed words
 * may have them for hyphens. */
bool frit_parse_options(frit_ctx *ctx, const char *text, bool underscores, frit_options *options,
                        frit_option_report *report);

/* As `jit` reads options: underscores are allowed, and `strict-scope-check` is abort or bypass. */
bool frit_apply_options(frit_ctx *ctx, const char *text, frit_options *options,
                        frit_texts *warnings);

#endif

/* settings.h: every setting, in one table. */
#ifndef FRIT_BASE_SETTINGS_H
#define FRIT_BASE_SETTINGS_H

#include "base/fields.h"

/* `code` says whether the setting can change what is captured or compiled. A choice is held as
 * the position of its word. */
/* clang-format off */
/*    name, form, default, code, SOT spelling, help */
#define FRIT_SETTINGS(X)                                                                           \
    X(min_graph_size, count, "2", 1, "MIN_GRAPH_SIZE",                                             \
      "A graph with fewer compute ops and no loop runs as Python.")                                \
    X(log_level, count, "0", 0, "SOT_LOG_LEVEL",                                                   \
      "What goes to the frit logger: 1 breaks and fallbacks, 2 compiles and the guard that "       \
      "failed, 3 IR, 4 generated C and the guard tree.")                                           \
    X(strict_mode, flag, "off", 1, "STRICT_MODE",                                                  \
      "Giving up on a whole function raises. Graph breaks stay legal.")                            \
    X(with_control_flow, flag, "on", 1, "SOT_WITH_CONTROL_FLOW",                                   \
      "Off: a run-time branch or loop is a graph break.")                                          \
    X(export, text, "", 1, "SOT_EXPORT",                                                           \
      "A folder into which every compiled graph is exported as SIR_n.")                            \
    X(allow_dynamic_shape, flag, "on", 1, "SOT_ALLOW_DYNAMIC_SHAPE",                               \
      "On: a dimension or int is symbolic by its second distinct value. Off: it is guarded by "    \
      "value.")                                                                                    \
    X(specialized_dim_numbers, dim_numbers, "01", 1, "SOT_SPECIALIZED_DIM_NUMBERS",                \
      "The sizes that are never symbolic: no, 0 or 01.")                                           \
    X(enable_0_size_fallback, flag, "on", 1, "SOT_ENABLE_0_SIZE_FALLBACK",                         \
      "A call with an empty input runs as Python; other shapes still compile.")                    \
    X(break_graph_on_get_symbolic_value, flag, "off", 1, "SOT_BREAK_GRAPH_ON_GET_SYMBOLIC_VALUE",  \
      "When capture needs a symbolic int's value: on breaks the graph, off guards on the value.")  \
    X(enable_faster_guard, flag, "on", 0, "SOT_ENABLE_FASTER_GUARD",                               \
      "Off: guards are evaluated through generic Python operations, the reference.")               \
    X(enable_guard_tree, flag, "on", 0, "SOT_ENABLE_GUARD_TREE",                                   \
      "On: one decision tree over all of a function's variants. Off: each variant in turn.")       \
    X(enable_strict_guard_check, flag, "off", 0, "SOT_ENABLE_STRICT_GUARD_CHECK",                  \
      "Runs the reference guards, the fast guards and the tree on every call, and raises if they " \
      "disagree.")                                                                                 \
    X(unsafe_cache_fastpath, flag, "off", 0, "SOT_UNSAFE_CACHE_FASTPATH",                          \
      "After 32 hits in a row on one variant, skips the guards on globals, closures and "          \
      "constants. Guards that keep memory safe stay.")                                             \
    X(enable_compile_time_limit, flag, "on", 0, "SOT_ENABLE_COMPILE_TIME_LIMIT",                   \
      "Past either limit on compile time, misses run as Python; hits still run.")                  \
    X(compile_time_limit_per_function, seconds, "40", 0, NULL,                                     \
      "The seconds that compiling one function's variants may take.")                              \
    X(compile_time_limit_total, seconds, "900", 0, NULL,                                           \
      "The seconds that all compiling in a process may take.")                                     \
    X(force_fallback_sir_ids, ids, "", 1, "SOT_FORCE_FALLBACK_SIR_IDS",                            \
      "Graphs, numbered from 0, that run as Python, such as '1, 3-5'. For bisecting a fault.")     \
    X(trace_numpy, flag, "on", 1, "ENV_SOT_TRACE_NUMPY",                                           \
      "Off: a call to a numpy function is a graph break; operators still compile.")                \
    X(step_profiler, flag, "off", 0, "ENABLE_SOT_STEP_PROFILER",                                   \
      "Logs each call's time in guards, capture, the C compiler, native code and Python.")         \
    X(collect_info, info, "", 0, "SOT_COLLECT_INFO",                                               \
      "Reports to print at exit, such as 'subgraph_info[details], compile_count'.")                \
    X(serialize_info, flag, "off", 0, "SOT_SERIALIZE_INFO",                                        \
      "Prints each report as base64 of UTF-8 JSON, between sot tags.")                             \
    X(ce_debug_mode, flag, "off", 0, "SOT_CE_DEBUG_MODE",                                          \
      "Adds breakgraph_reason and subgraph_info to collect_info, and turns on serialize_info.")    \
    X(disable, flag, "off", 0, NULL,                                                               \
      "Every function runs as Python.")                                                            \
    X(check, flag, "off", 0, NULL,                                                                 \
      "Also runs each compiled graph as Python on copies, and raises on a difference.")            \
    X(cache_dir, text, "", 0, NULL,                                                                \
      "Where compiled code is kept. Empty: $XDG_CACHE_HOME/frit, or else ~/.cache/frit.")          \
    X(cache_size_mb, count, "128", 0, NULL,                                                        \
      "Past this size the cache drops the entries that were used longest ago.")                    \
    X(cc, text, "", 1, NULL,                                                                       \
      "The C compiler's name or path. Empty: the first of cc, gcc and clang on PATH.")             \
    X(cc_timeout, seconds, "120", 0, NULL,                                                         \
      "The seconds after which a run of the C compiler is killed.")                                \
    X(num_threads, count, "0", 0, NULL,                                                            \
      "The most threads that a launch uses. 0: as many as the process may run.")                   \
    X(max_variants, count, "20", 0, NULL,                                                          \
      "Past this many variants of a function, misses run as Python with one warning; hits still "  \
      "run.")                                                                                      \
    X(options, option_string, "", 1, NULL,                                                         \
      "Super-kernel options for every function. Those given to jit win.")                          \
    X(label_mode, label_mode, "short", 1, NULL,                                                    \
      "How trace labels are spelled: short, full or unique.")

typedef enum {
#define X(name, ...) FRIT_SETTING_##name,
    FRIT_SETTINGS(X)
#undef X
    FRIT_SETTING_COUNT
} frit_setting;

/* The C type that holds each form. */
#define FRIT_HOLDS_flag          bool
#define FRIT_HOLDS_count         int
#define FRIT_HOLDS_seconds       double
#define FRIT_HOLDS_text          const char *
#define FRIT_HOLDS_dim_numbers   int          /* Sizes below this are never symbolic. */
#define FRIT_HOLDS_label_mode    int          /* 0 short, 1 full, 2 unique. */
#define FRIT_HOLDS_ids           const char * /* See `frit_ids_contain`. */
#define FRIT_HOLDS_info          const char * /* See base/collect_info.h. */
#define FRIT_HOLDS_option_string const char * /* See base/options.h. */

/* Text is never null, and belongs to the context that parsed it. */
typedef struct {
#define X(name, form, ...) FRIT_HOLDS_##form name;
    FRIT_SETTINGS(X)
#undef X
} frit_settings;
/* clang-format on */

typedef struct {
    frit_field field;
    const char *sot_spelling; /* May be null. */
    const char *help;
    bool shapes_code;
} frit_setting_info;

extern const frit_setting_info frit_setting_table[FRIT_SETTING_COUNT];

frit_settings frit_default_settings(frit_ctx *ctx);

/* FRIT_SETTING_COUNT, and a failure that suggests the nearest name, if there is none. */
frit_setting frit_find_setting(frit_ctx *ctx, const char *name);

/* Blank text means the default. */
bool frit_parse_setting(frit_ctx *ctx, frit_settings *settings, frit_setting setting,
                        const char *text, frit_texts *warnings);

/* `environment` is as `environ`. */
bool frit_read_environment(frit_ctx *ctx, frit_settings *settings, char *const *environment,
                           frit_texts *warnings);

/* Turns on what `ce_debug_mode` implies. */
void frit_imply_settings(frit_ctx *ctx, frit_settings *settings);

/* Whether code captured and compiled under `a` serves under `b`. */
bool frit_settings_compile_alike(const frit_settings *a, const frit_settings *b);

/* Whether a valid list such as "1, 3-5" holds `id`. */
bool frit_ids_contain(const char *ids, int64_t id);

#endif

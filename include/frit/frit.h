/* frit.h: load or build a graph, compile it and run it, from C.
 *
 * An engine holds settings, timers and the last error. A program is a graph, and a kernel is a
 * program compiled. Free programs and kernels before their engine, and use an engine and all that
 * was made from it on one thread at a time; separate engines are independent.
 *
 * A function that fails gives false or null, and `frit_engine_error` says why. The library never
 * prints and never exits. Text that it returns belongs to the object asked, and lasts until that
 * object's next call that returns text.
 */
#ifndef FRIT_FRIT_H
#define FRIT_FRIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FRIT_API __attribute__((visibility("default")))

FRIT_API const char *frit_version(void);

/* Engines */

typedef struct frit_engine frit_engine;

/* With the default settings. Null only if memory ran out. */
FRIT_API frit_engine *frit_engine_new(void);
FRIT_API void frit_engine_free(frit_engine *engine);

/* Why the latest call that failed did so. */
FRIT_API const char *frit_engine_error(const frit_engine *engine);
/* Takes the oldest warning, such as one for an unknown FRIT_* variable. Null if there is none. */
FRIT_API const char *frit_engine_next_warning(frit_engine *engine);

/* The settings are cache_dir, cache_size_mb, cc, cc_timeout, num_threads, options and label_mode,
 * with the values that they have in Python, as text. */
FRIT_API bool frit_engine_set(frit_engine *engine, const char *name, const char *value);
FRIT_API const char *frit_engine_get(frit_engine *engine, const char *name);
FRIT_API bool frit_engine_read_environment(frit_engine *engine);

/* Timers are made on first use. The engine adds its own time to "parse", "compile" and "run". */
FRIT_API bool frit_engine_start_timer(frit_engine *engine, const char *label);
FRIT_API bool frit_engine_stop_timer(frit_engine *engine, const char *label);
/* Negative if memory ran out. */
FRIT_API double frit_engine_seconds(frit_engine *engine, const char *label, bool reset);
/* "time (ms) | a : 12.30 | b : 4.00", largest first. */
FRIT_API const char *frit_engine_timer_log(frit_engine *engine, bool reset);

/* Programs. A graph is code: running one is as safe as running its author's C. */

typedef struct frit_program frit_program;

FRIT_API frit_program *frit_program_load(frit_engine *engine, const char *path);
/* Errors call the text `source`. */
FRIT_API frit_program *frit_program_parse(frit_engine *engine, const char *source, const char *text,
                                          size_t length);
FRIT_API void frit_program_free(frit_program *program);

/* A new program that does the same, and has the output grad.NAME for each input named: the
 * derivative by it of `output`, which is one f32 or f64. */
FRIT_API frit_program *frit_program_differentiate(const frit_program *program, const char *output,
                                                  int count, const char *const inputs[]);

/* As a .frit file, after the passes up to the one named; before any if `pass` is null. */
FRIT_API const char *frit_program_text(frit_program *program, const char *pass);
/* The names of the passes, in order, one to a line. */
FRIT_API const char *frit_program_passes(frit_program *program);
/* The C that `frit_kernel_new` would compile. */
FRIT_API const char *frit_program_c(frit_program *program);

/* Building. An expression is an array, or a scalar, and belongs to its program. A function that is
 * given a null expression fails and keeps the earlier error, so a formula needs one check.
 *
 * A dtype is one of bool, i8 to i64, u8 to u64, f32, f64, c64 and c128. */

typedef struct frit_expr frit_expr;

FRIT_API frit_program *frit_program_new(frit_engine *engine, const char *name);

/* Adds the input NAME: a scalar if `rank` is 0, or else an array in C order, whose sizes are the
 * inputs NAME.shape[0] and so on. */
FRIT_API const frit_expr *frit_expr_input(frit_program *program, const char *name,
                                          const char *dtype, int rank);
FRIT_API const frit_expr *frit_expr_constant(frit_program *program, const char *dtype,
                                             double value);
FRIT_API const frit_expr *frit_expr_cast(frit_program *program, const char *dtype,
                                         const frit_expr *x);
/* Applies a scalar op of the IR, such as "mul" or "exp", to each element. The operands have one
 * dtype. Their axes line up from the last, and sizes that line up must be equal in every run. */
FRIT_API const frit_expr *frit_expr_map(frit_program *program, const char *op, int count,
                                        const frit_expr *const operands[]);
/* Drops `axis`, combining along it by add, mul, min, max, and, or or xor. */
FRIT_API const frit_expr *frit_expr_reduce(frit_program *program, const char *op,
                                           const frit_expr *x, int axis);
/* Adds the output NAME and, for an array, which is in C order, NAME.shape[0] and so on. */
FRIT_API bool frit_program_output(frit_program *program, const char *name, const frit_expr *x);

/* Kernels */

typedef struct frit_kernel frit_kernel;

/* Runs the C compiler, unless the disk cache has the result. `options` is as for Python's `jit`,
 * and may be null. The kernel keeps the settings of this moment, and does not need the program. */
FRIT_API frit_kernel *frit_kernel_new(frit_program *program, const char *options);
FRIT_API void frit_kernel_free(frit_kernel *kernel);

/* The name of an input or output, or null if there are not so many. */
FRIT_API const char *frit_kernel_input_name(const frit_kernel *kernel, size_t position);
FRIT_API const char *frit_kernel_output_name(const frit_kernel *kernel, size_t position);
/* The labels and lines of all that was fused into a sub-kernel, or null if there are not so many.
 * They are spelled as `label_mode` says. */
FRIT_API const char *frit_kernel_label(frit_kernel *kernel, size_t position);

/* Every input must be set, and stays so from run to run. An array is not copied: `data` is its
 * first element, and it must have the sizes that are set, and overlap no other that is written. */
FRIT_API bool frit_kernel_set_array(frit_kernel *kernel, const char *name, const char *dtype,
                                    const void *data);
FRIT_API bool frit_kernel_set_int(frit_kernel *kernel, const char *name, int64_t value);
FRIT_API bool frit_kernel_set_real(frit_kernel *kernel, const char *name, double value);
FRIT_API bool frit_kernel_set_complex(frit_kernel *kernel, const char *name, double re, double im);

/* False if the inputs do not meet the graph's conditions, or one of its checks fails. */
FRIT_API bool frit_kernel_run(frit_kernel *kernel);

/* The outputs of the latest run. An array lasts until the next run ends, or the kernel is freed. */
FRIT_API void *frit_kernel_get_array(frit_kernel *kernel, const char *name, const char *dtype);
FRIT_API bool frit_kernel_get_int(frit_kernel *kernel, const char *name, int64_t *value);
FRIT_API bool frit_kernel_get_real(frit_kernel *kernel, const char *name, double *value);
FRIT_API bool frit_kernel_get_complex(frit_kernel *kernel, const char *name, double *re,
                                      double *im);

#ifdef __cplusplus
}
#endif

#endif

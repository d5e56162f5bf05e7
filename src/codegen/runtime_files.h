/* runtime_files.h: the text of src/runtime, embedded at build time.
 *
 * Kernels include the headers and export copies everything, wherever libfrit was installed.
 */
#ifndef FRIT_CODEGEN_RUNTIME_FILES_H
#define FRIT_CODEGEN_RUNTIME_FILES_H

typedef struct {
    const char *name; /* Such as "kernel.h". */
    const char *text;
} frit_runtime_file;

/* Sorted by name, and ended by a row whose name is null. */
extern const frit_runtime_file frit_runtime_files[];

#endif

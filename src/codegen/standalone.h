/* standalone.h: kernels that run without Python, for the C API and for export. */
#ifndef FRIT_CODEGEN_STANDALONE_H
#define FRIT_CODEGEN_STANDALONE_H

#include "codegen/emit.h"
#include "ir/label.h"
#include "runtime/unhosted.h"

typedef enum { FRIT_NO_HOST, FRIT_HOST_MULTIPLIES } frit_host_help;

/* Optimises and emits a captured graph. Fails, naming the line, if it has a `call`. Null options
 * are the defaults. */
bool frit_translate(frit_graph *g, frit_host_help help, const frit_options *options,
                    frit_label_mode mode, frit_source *source);

/* The messages for an optimised graph. The caller fills in the two functions. */
frit_unhosted frit_unhosted_messages(const frit_graph *g);

#endif

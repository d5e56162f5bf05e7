/* standalone.h: kernels that run without Python, for the C API and for export. */
#ifndef FRIT_CODEGEN_STANDALONE_H
#define FRIT_CODEGEN_STANDALONE_H

#include "codegen/emit.h"
#include "runtime/unhosted.h"

/* Optimises and emits a captured graph. Fails, naming the line, if it calls its host. */
bool frit_emit_standalone(frit_graph *g, frit_source *source);

/* The messages for an optimised graph. The caller fills in the two functions. */
frit_unhosted frit_unhosted_messages(const frit_graph *g);

#endif

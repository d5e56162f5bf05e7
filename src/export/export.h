/* export.h: a graph as a folder of C that needs neither Python nor frit. See docs/export.md. */
#ifndef FRIT_EXPORT_EXPORT_H
#define FRIT_EXPORT_EXPORT_H

#include "codegen/compile.h"
#include "ir/graph.h"

typedef struct {
    const char *folder;
    const char *name;        /* A C identifier. */
    const frit_slot *sample; /* The params of one call. Its arrays are only read. */
    const frit_settings *settings;
} frit_export_request;

/* `g` is as captured, with the outputs of ir/names.h, and is used up. Nothing is written
 * unless all of it could be made. */
bool frit_write_export(frit_graph *g, const frit_export_request *request);

#endif

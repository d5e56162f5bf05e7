/* export.h: exports a variant that has been captured and not built. */
#ifndef FRIT_DISPATCH_EXPORT_H
#define FRIT_DISPATCH_EXPORT_H

#include "dispatch/variant.h"

/* Uses up the variant's graph. `call` is the captured one, and is the sample. Returns None, or
 * (reason, hint, file, line) if the graph cannot do without Python. */
PyObject *frit_export_variant(frit_variant *variant, frit_python_call *call, const char *folder,
                              const char *name);

#endif

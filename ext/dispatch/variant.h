/* variant.h: one capture of a function, and the code that serves the calls like it. */
#ifndef FRIT_DISPATCH_VARIANT_H
#define FRIT_DISPATCH_VARIANT_H

#include "base/options.h"
#include "boundary/state.h"
#include "codegen/compile.h"
#include "dispatch/profile.h"

/* Without a library it stands for calls that run `replacement`, or else plain Python. */
typedef struct {
    PyObject ob_base;
    frit_boundary boundary;
    frit_library library;
    PyObject *replacement;
    size_t replacement_guards; /* How many of the last guards are dropped if it gets none. */
    PyObject *record;          /* Whatever Python notes about it. */

    const frit_settings *settings; /* The latest that it was found to serve under. */
    frit_options options;
    int64_t brief_limit;   /* See size.h. */
    frit_profile *profile; /* Null unless the options ask for it. */

    uint64_t owner; /* The serial number of the dispatcher whose routes it uses. */
    bool added;

    /* From capture until it is compiled or added. The boundary refers to the captured graph. */
    frit_ctx ctx;
    PyObject *borrowed;
} frit_variant;

extern PyTypeObject frit_variant_type;

typedef struct {
    frit_routes *routes;
    const char *name;
    const char *options;
    bool fullgraph, exporting;
} frit_trace_request;

/* Captures the call, whose `reached` must be empty. Returns (variant, facts), where the dict
 * `facts` has the fields of a `frit._dispatch.records.Capture`. */
PyObject *frit_trace(const frit_trace_request *request, frit_python_call *call);

/* Optimises, emits and compiles. Returns the fields of a `frit._dispatch.records.Build` as a dict,
 * or the pair (kind, message) if the function cannot be compiled. */
PyObject *frit_build_variant(frit_variant *variant);

/* Raises if the graph has been dropped. */
bool frit_require_graph(const frit_variant *variant);

void frit_drop_graph(frit_variant *variant);

bool frit_guards_hold(const frit_variant *variant, frit_python_call *call,
                      bool (*skip)(const frit_guard *));

static inline bool frit_serves_under(frit_variant *variant, const frit_settings *settings)
{
    if (variant->settings != settings && !frit_settings_compile_alike(variant->settings, settings))
        return false;
    variant->settings = settings;
    return true;
}

/* Text from C for Python. File names need not be UTF-8. */
static inline PyObject *frit_new_str(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

#endif

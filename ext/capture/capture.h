/* capture.h: from a call of a Python function to a graph. */
#ifndef FRIT_CAPTURE_CAPTURE_H
#define FRIT_CAPTURE_CAPTURE_H

#include "python.h"

#include "base/settings.h"
#include "boundary/boundary.h"

/* An instruction that was running when capture broke. */
typedef struct {
    PyObject *code;
    int offset; /* In bytes. */
    int line;
    bool internal; /* In one of frit's own definitions. */
} frit_break_frame;

typedef struct {
    const char *name; /* The row of capture/breaks.h, such as "OPAQUE_CALL". */
    const char *reason;
    const char *hint;
    int frame_count;                /* Zero if the call itself could not be entered. */
    const frit_break_frame *frames; /* Outermost first. */
} frit_graph_break;

typedef struct {
    frit_graph *graph; /* New, and the one that `boundary` refers to. */
    frit_boundary *boundary;
    const frit_settings *settings;
    bool fullgraph;
    PyObject *kept; /* A list. What the graph and the break borrow is added to it. */
} frit_capture_request;

typedef enum {
    FRIT_CAPTURED,
    FRIT_CAPTURE_BROKE,
    FRIT_CAPTURE_FAILED, /* With a Python exception set, such as KeyboardInterrupt. */
} frit_capture_status;

/* Evaluates the boundary's call into the graph, and runs no user code. Call it with the GIL and
 * under `frit_protect`. `*why` is set, in the graph's arena, if capture broke. */
frit_capture_status frit_capture(const frit_capture_request *request, frit_graph_break *why);

#endif

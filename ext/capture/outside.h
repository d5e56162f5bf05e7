/* outside.h: the caller's objects, which are guarded only as far as capture looks at them. */
#ifndef FRIT_CAPTURE_OUTSIDE_H
#define FRIT_CAPTURE_OUTSIDE_H

#include "capture/machine.h"

/* Assumes nothing yet. */
const frit_value *frit_outside_value(frit_eval *ev, const frit_route *route);

/* Guards what the route leads to and gives its value, which may be UNBOUND or LOST. Null only if
 * Python has failed. */
const frit_value *frit_look_outside(frit_eval *ev, const frit_route *route);

/* The attribute that a class written in C serves, such as `__func__`, of a constant or of one of
 * the caller's objects. */
const frit_value *frit_builtin_member(frit_eval *ev, const frit_value *owner, const char *name);

/* The object behind such a value; else null. */
PyObject *frit_object_behind(frit_eval *ev, const frit_value *value);

/* Guards that no object which was written comes to be any other. Call it last. */
void frit_guard_separation(frit_eval *ev);

#endif

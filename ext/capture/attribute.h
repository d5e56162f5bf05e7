/* attribute.h: names, looked up as Python does: in objects, classes, modules and globals. */
#ifndef FRIT_CAPTURE_ATTRIBUTE_H
#define FRIT_CAPTURE_ATTRIBUTE_H

#include "capture/machine.h"

/* Classes: capture/class.c */

/* What the program sees as the type of a forced value. */
PyTypeObject *frit_apparent_type(frit_eval *ev, const frit_value *value);

/* The name along the class's MRO, unbound and unguarded; or null. */
PyObject *frit_static_attribute(PyTypeObject *type, PyObject *name);
/* The same as a forced value, guarded if the class can change; UNBOUND if it is absent. */
const frit_value *frit_class_lookup(frit_eval *ev, PyTypeObject *type, PyObject *name);
const frit_value *frit_class_attribute(frit_eval *ev, PyTypeObject *type, const char *name);
/* The name in the classes that follow `after` in the MRO of `type`. */
const frit_value *frit_inherited(frit_eval *ev, PyTypeObject *type, PyObject *after,
                                 PyObject *name);

/* What a class attribute gives when it is read from an instance or, with none, from the class. */
const frit_value *frit_bind_attribute(frit_eval *ev, const frit_value *attribute,
                                      const frit_value *instance, PyTypeObject *type);

/* Whether a forced value's class has the special method in Python, or in a definition. */
bool frit_has_python_method(frit_eval *ev, const frit_value *value, const char *name);
/* The first argument is the forced value whose class has the method. */
const frit_value *frit_call_special(frit_eval *ev, const char *name, const frit_args *args);

/* Attributes and globals: capture/attribute.c */

/* UNBOUND if Python would raise AttributeError. */
const frit_value *frit_find_attribute(frit_eval *ev, const frit_value *owner, PyObject *name);
const frit_value *frit_get_attribute(frit_eval *ev, const frit_value *owner, PyObject *name);
bool frit_set_attribute(frit_eval *ev, const frit_value *owner, PyObject *name,
                        const frit_value *value);
/* As `object.__setattr__`. */
bool frit_set_plain_attribute(frit_eval *ev, const frit_value *owner, PyObject *name,
                              const frit_value *value);

/* Of the current frame. */
const frit_value *frit_load_global(frit_eval *ev, PyObject *name);
bool frit_store_global(frit_eval *ev, PyObject *name, const frit_value *value);

#endif

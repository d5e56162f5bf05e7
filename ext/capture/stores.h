/* stores.h: changes to objects, and how those to the caller's objects reach Python.
 *
 * A store into one of the caller's objects writes its value to outputs there and then, with a
 * number that says which store it was. So Python replays the last store that each member had,
 * however the launch ends.
 */
#ifndef FRIT_CAPTURE_STORES_H
#define FRIT_CAPTURE_STORES_H

#include "capture/machine.h"

/* Stores: capture/stores.c */

/* Whether the program may change the object. */
bool frit_may_change(frit_eval *ev, const frit_object *object);
/* As the program's own store. UNBOUND deletes. */
bool frit_assign_member(frit_eval *ev, frit_member *member, const frit_value *value);

/* The template for a value with which the launch ends. It shares objects with the stores. */
frit_result *frit_export_final(frit_eval *ev, const frit_value *value);
/* Ends the path by returning the value from the launch. */
void frit_exit_with(frit_eval *ev, const frit_value *value);

/* Tells the boundary of all the stores. Call it last. */
void frit_register_stores(frit_eval *ev);

/* Templates: capture/export.c */

typedef struct {
    const frit_value *value;
    frit_result *result;
} frit_exported;

/* An object that may be one of several copies. */
typedef struct {
    const frit_object *object;
    bool in_record;
} frit_exported_copy;

/* Values that are exported together keep their identities. */
typedef struct {
    frit_eval *ev;
    frit_handover handover;
    FRIT_VECTOR(frit_exported) done;
    const frit_region *record; /* Where the fields of the current record are read, if any is. */
    bool has_identity;         /* It has met an array or an object that the program made... */
    bool has_object;           /* ...or such an object, which may yet change. */
    FRIT_VECTOR(frit_exported_copy) copies;
    int depth;
} frit_export;

frit_result *frit_export_with(frit_export *x, const frit_value *value);
/* A new Python list for a list's contents. */
frit_result *frit_export_contents(frit_export *x, const frit_value *contents);

/* Stores into the caller's objects are replayed in the order that capture first met them. */
bool frit_replayed_before(const frit_member *member, const frit_member *other);

#endif

#include "boundary/guard.h"

#include "boundary/state.h"

static frit_guard *earlier_guard(frit_boundary *bd, const frit_probe *probe)
{
    FRIT_FOR_EACH (number, frit_notes_on(bd, probe->route)->guards)
        if (frit_same_probe(&bd->guards.items[*number].probe, probe))
            return &bd->guards.items[*number];
    return NULL;
}

/* A guard that the route leads somewhere, if `guard` says so too. */
static frit_guard *implied_guard(frit_boundary *bd, const frit_guard *guard)
{
    if (guard->allowed.low == FRIT_NO_MEASURE || !frit_route_value(bd, guard->probe.route))
        return NULL;
    return earlier_guard(bd, &(frit_probe){FRIT_PROBE_PRESENT, .route = guard->probe.route});
}

void frit_add_guard(frit_boundary *bd, frit_guard guard)
{
    const frit_route *route = guard.probe.route;
    frit_guard *earlier;
    if (!route) {
        FRIT_PUSH(frit_lasting(bd), bd->guards, guard);
    } else if ((earlier = earlier_guard(bd, &guard.probe))) {
        earlier->allowed.low = FRIT_MAX(earlier->allowed.low, guard.allowed.low);
        earlier->allowed.high = FRIT_MIN(earlier->allowed.high, guard.allowed.high);
        earlier->vital |= guard.vital;
    } else if ((earlier = implied_guard(bd, &guard))) {
        *earlier = guard;
    } else {
        frit_route_notes *notes = frit_notes_on(bd, route);
        FRIT_PUSH(bd->graph->ctx, notes->guards, bd->guards.count);
        FRIT_PUSH(frit_lasting(bd), bd->guards, guard);
    }
}

int64_t frit_guard_measure(frit_boundary *bd, frit_probe probe, bool vital)
{
    int64_t measure = frit_measure(bd->call, &probe);
    frit_add_guard(bd, (frit_guard){probe, {measure, measure}, .vital = vital});
    return measure;
}

/* Neither of these can lead to an argument, and a strong reference is quicker to check. */
static bool is_harmless(PyObject *object)
{
    return PyCode_Check(object) ||
           (PyType_Check(object) &&
            !PyType_HasFeature((PyTypeObject *)object, Py_TPFLAGS_HEAPTYPE));
}

static void guard_address(frit_boundary *bd, frit_probe probe, PyObject *object, bool vital)
{
    frit_guard guard = {probe, {(intptr_t)object, (intptr_t)object}, .vital = vital};
    if (!earlier_guard(bd, &probe)) {
        PyObject *weak = is_harmless(object) ? NULL : PyWeakref_NewRef(object, NULL);
        PyErr_Clear();
        guard.weak = weak;
        guard.pinned = frit_boundary_keep(bd, weak ? weak : Py_NewRef(object));
    }
    frit_add_guard(bd, guard);
}

/* The object to guard. Null if there is none, which is then guarded, or if it cannot change. */
static PyObject *changeable(frit_boundary *bd, const frit_route *route)
{
    PyObject *object = frit_route_value(bd, route);
    if (!object)
        frit_guard_presence(bd, route);
    return route->kind == FRIT_ROUTE_FIXED ? NULL : object;
}

void frit_guard_presence(frit_boundary *bd, const frit_route *route)
{
    /* The count of arguments is always guarded. */
    if (route->kind != FRIT_ROUTE_ARGUMENT && !frit_notes_on(bd, route)->guards.count)
        frit_guard_measure(bd, (frit_probe){FRIT_PROBE_PRESENT, .route = route}, false);
}

void frit_guard_type(frit_boundary *bd, const frit_route *route)
{
    PyObject *object = changeable(bd, route);
    if (object)
        guard_address(bd, (frit_probe){FRIT_PROBE_TYPE, .route = route},
                      (PyObject *)Py_TYPE(object), false);
}

void frit_guard_vital_type(frit_boundary *bd, const frit_route *route)
{
    guard_address(bd, (frit_probe){FRIT_PROBE_TYPE, .route = route},
                  (PyObject *)Py_TYPE(frit_route_value(bd, route)), true);
}

void frit_guard_identity(frit_boundary *bd, const frit_route *route)
{
    PyObject *object = changeable(bd, route);
    if (object)
        guard_address(bd, (frit_probe){FRIT_PROBE_IDENTITY, .route = route}, object, false);
}

void frit_guard_value(frit_boundary *bd, const frit_route *route)
{
    PyObject *object = changeable(bd, route);
    if (!object)
        return;

    frit_probe probe = {FRIT_PROBE_INT, .route = route};
    if (frit_measure(bd->call, &probe) != FRIT_NO_MEASURE) {
        frit_guard_measure(bd, probe, false);
    } else if (object == Py_None || PyBool_Check(object) || !frit_is_plain_value(object)) {
        frit_guard_identity(bd, route);
    } else {
        probe.kind = FRIT_PROBE_VALUE;
        probe.operand = frit_boundary_keep(bd, Py_NewRef(object));
        frit_guard_measure(bd, probe, false);
    }
}

void frit_guard_length(frit_boundary *bd, const frit_route *route)
{
    frit_guard_presence(bd, route);
    frit_guard_measure(bd, (frit_probe){FRIT_PROBE_LENGTH, .route = route}, false);
}

void frit_allow_longer(frit_boundary *bd, const frit_route *route)
{
    earlier_guard(bd, &(frit_probe){FRIT_PROBE_LENGTH, .route = route})->allowed.high = INT64_MAX;
}

void frit_guard_keys(frit_boundary *bd, const frit_route *route)
{
    PyObject *keys = frit_boundary_keep(bd, PySequence_Tuple(frit_route_value(bd, route)));
    frit_guard_measure(bd, (frit_probe){FRIT_PROBE_KEYS, .route = route, .operand = keys}, false);
}

bool frit_guard_same(frit_boundary *bd, const frit_route *a, const frit_route *b)
{
    if (a == b)
        return true;
    bool ordered = a->number > b->number;
    frit_probe probe = {FRIT_PROBE_SAME, .route = ordered ? a : b, .other = ordered ? b : a};
    return frit_guard_measure(bd, probe, false) == 1;
}

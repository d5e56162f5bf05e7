#include "numeric/paths.h"

bool frit_expect(frit_eval *ev, frit_node *condition, frit_failure_kind kind, const char *message,
                 ...)
{
    if (frit_in_each(ev))
        return true;

    frit_node *details[FRIT_MAX_DETAILS];
    int count = 0;
    va_list nodes;
    va_start(nodes, message);
    for (const char *hole = message; count < FRIT_MAX_DETAILS && (hole = strstr(hole, "{}"));
         hole++)
        details[count++] = va_arg(nodes, frit_node *);
    va_end(nodes);

    frit_check(ev->b, condition, kind, message, count, details);
    if (frit_is_int(condition, 0))
        return frit_raise(ev, PyExc_SystemError, "a check that must fail has passed");
    return true;
}

typedef struct {
    const frit_value *outcome;
    frit_arm *arm;
    void *data;
} fork_in_path;

static const frit_value *take_arm(frit_eval *ev, void *data)
{
    const fork_in_path *fork = data;
    const frit_value *outcome = frit_force(ev, fork->outcome);
    return outcome ? fork->arm(ev, frit_is_constant(outcome, Py_True), fork->data) : NULL;
}

const frit_value *frit_fork(frit_eval *ev, frit_node *condition, frit_arm *arm, void *data)
{
    condition = frit_decide(ev->b, condition);
    if (condition->op == FRIT_OP_CONST)
        return arm(ev, frit_is_int(condition, 1), data);

    const frit_value *outcomes[] = {frit_bool_value(ev, false), frit_bool_value(ev, true)};
    frit_value outcome = {.kind = FRIT_VALUE_UNION,
                          .node = frit_cast(ev->b, FRIT_I64, condition),
                          .count = 2,
                          .items = FRIT_COPY(ev->ctx, const frit_value *, outcomes, 2)};
    fork_in_path fork = {FRIT_COPY(ev->ctx, frit_value, &outcome, 1), arm, data};
    return frit_for_alternatives(ev, take_arm, &fork);
}

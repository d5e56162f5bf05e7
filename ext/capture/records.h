/* records.h: lists that are held at run time.
 *
 * Such a list's contents are a value of kind RECORDS: `node` is a list of the IR, with a field for
 * each hole of the pattern `element`, which is null while nothing can have been added. An item that
 * does not fit moves the list to wider records. Objects go in as copies, so they are frozen.
 */
#ifndef FRIT_CAPTURE_RECORDS_H
#define FRIT_CAPTURE_RECORDS_H

#include "capture/pattern.h"

const frit_value *frit_records_value(frit_eval *ev, frit_node *list, const frit_pattern *element);

/* A new, empty list of the IR. */
frit_node *frit_records_list(frit_eval *ev, const frit_pattern *element);

/* A list's contents, fixed or not, in records of `element`, which covers them. */
const frit_value *frit_as_records(frit_eval *ev, const frit_value *contents,
                                  const frit_pattern *element);

/* A pattern that covers the items of a list's contents, and `item` too. */
const frit_pattern *frit_element_for(frit_eval *ev, const frit_value *contents,
                                     const frit_value *item);

/* The item fits, and the position is in range. */
bool frit_records_push(frit_eval *ev, const frit_value *records, const frit_value *item);
bool frit_records_put(frit_eval *ev, const frit_value *records, frit_node *position,
                      const frit_value *item);

/* With no position, each hole is an `undef`. */
const frit_value *frit_records_get(frit_eval *ev, const frit_value *records, frit_node *position);

#endif

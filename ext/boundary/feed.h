/* feed.h: from a call whose guards hold to a kernel's params. */
#ifndef FRIT_BOUNDARY_FEED_H
#define FRIT_BOUNDARY_FEED_H

#include "boundary/state.h"

/* `params` has a slot for each feed, and `buffers` has `ref_count` zeroed ones. */
void frit_feed_params(const frit_boundary *bd, frit_python_call *call, frit_slot params[],
                      frit_buffer buffers[]);

#endif

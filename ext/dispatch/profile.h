/* profile.h: where the launches of one variant spend their time, under the `profiling` option. */
#ifndef FRIT_DISPATCH_PROFILE_H
#define FRIT_DISPATCH_PROFILE_H

#include "python.h"

#include "runtime/launch.h"

typedef struct frit_profile frit_profile;

/* Its parts are numbered as in codegen/outline.h. Null if memory ran out. Free it with `free`. */
frit_profile *frit_profile_new(size_t kernels, size_t parts);

/* For the launch of a `frit_run` whose `profile` is set. Gives the time for `frit_end_profile`. */
int64_t frit_begin_profile(frit_launch *launch);
void frit_end_profile(frit_launch *launch, int64_t start_ns);

/* The fields of a `frit._report.model.Profile`. */
PyObject *frit_profile_as_tuple(const frit_profile *profile);

#endif

/* config.h: the settings and options of the running Python program. All need the GIL. */
#ifndef FRIT_CONFIG_CONFIG_H
#define FRIT_CONFIG_CONFIG_H

#include "python.h"

#include "base/options.h"
#include "base/settings.h"

extern const frit_settings *frit_global_settings;
extern size_t frit_live_overrides;
const frit_settings *frit_overridden_settings(void);

/* The settings of this thread or task. The result is immutable and lives for ever, so it may be
 * kept or read without the GIL, and equal settings have equal addresses. */
static inline const frit_settings *frit_current_settings(void)
{
    return frit_live_overrides ? frit_overridden_settings() : frit_global_settings;
}

/* The defaults, then `settings->options`, then `text`, which was given to `jit`. Strings in the
 * result live for ever. False, with OptionError raised, if `text` is bad. `warn` is for the first
 * time that `text` is read. */
bool frit_resolve_options(const frit_settings *settings, const char *text, bool warn,
                          frit_options *options);

#endif

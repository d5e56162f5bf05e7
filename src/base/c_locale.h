/* c_locale.h: the C library's conversions, with a decimal point whatever the host's locale. */
#ifndef FRIT_BASE_C_LOCALE_H
#define FRIT_BASE_C_LOCALE_H

#include <stdarg.h>
#include <stddef.h>

int frit_vsnprintf(char *text, size_t size, const char *format, va_list args);
double frit_strtod(const char *text, char **end);
float frit_strtof(const char *text, char **end);

#endif

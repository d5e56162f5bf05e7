#include "base/c_locale.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t c_locale;

__attribute__((constructor)) static void open_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

int frit_vsnprintf(char *text, size_t size, const char *format, va_list args)
{
    locale_t outer = uselocale(c_locale);
    int length = vsnprintf(text, size, format, args);
    uselocale(outer);
    return length;
}

double frit_strtod(const char *text, char **end)
{
    locale_t outer = uselocale(c_locale);
    double value = strtod(text, end);
    uselocale(outer);
    return value;
}

float frit_strtof(const char *text, char **end)
{
    locale_t outer = uselocale(c_locale);
    float value = strtof(text, end);
    uselocale(outer);
    return value;
}

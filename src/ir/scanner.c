#include "ir/scanner.h"

#include "ir/literal.h"

#include <inttypes.h>
#include <string.h>

enum { QUOTED_LENGTH = 40 };

bool frit_scan_fail(frit_scanner *s, const char *format, ...)
{
    if (s->failed)
        return false;
    va_list args;
    va_start(args, format);
    const char *problem = frit_vformat(s->ctx, format, args);
    va_end(args);
    s->failed = true;
    s->at = "";
    return frit_fail(s->ctx, FRIT_ERR_INPUT, "%s:%d: %s", s->source, s->line, problem);
}

static char peek(frit_scanner *s)
{
    s->at += strspn(s->at, " \t\r");
    return *s->at;
}

bool frit_scan_expected(frit_scanner *s, const char *what)
{
    if (frit_scan_at_line_end(s))
        return frit_scan_fail(s, "expected %s before the end of the %s", what,
                              *s->at ? "line" : "file");
    int length = 0;
    while (length < QUOTED_LENGTH && s->at[length] > ' ' && s->at[length] <= '~')
        length++;
    if (!length)
        return frit_scan_fail(s, "expected %s, not the byte 0x%02x", what, (unsigned char)*s->at);
    return frit_scan_fail(s, "expected %s, not '%.*s'", what, length, s->at);
}

bool frit_scan_at_line_end(frit_scanner *s)
{
    return strchr(";\n", peek(s)) != NULL;
}

void frit_scan_skip_line(frit_scanner *s)
{
    s->at += strcspn(s->at, "\n");
}

bool frit_scan_end_line(frit_scanner *s)
{
    return frit_scan_at_line_end(s) ? !s->failed : frit_scan_expected(s, "the end of the line");
}

bool frit_scan_find_line(frit_scanner *s)
{
    while (frit_scan_at_line_end(s)) {
        frit_scan_skip_line(s);
        if (!*s->at)
            return false;
        s->line += *++s->at != '\0';
    }
    return true;
}

static bool is_name_character(char c)
{
    return c && strchr(FRIT_NAME_CHARACTERS, c);
}

bool frit_scan_sees(frit_scanner *s, const char *token)
{
    size_t length = strlen(token);
    bool word = token[0] != '.' && is_name_character(token[0]);
    return peek(s) == token[0] && strncmp(s->at, token, length) == 0 &&
           !(word && is_name_character(s->at[length]));
}

bool frit_scan_accept(frit_scanner *s, const char *token)
{
    if (!frit_scan_sees(s, token))
        return false;
    s->at += strlen(token);
    return true;
}

bool frit_scan_expect(frit_scanner *s, const char *token)
{
    return frit_scan_accept(s, token) || frit_scan_expected(s, frit_format(s->ctx, "'%s'", token));
}

const char *frit_scan_word(frit_scanner *s, const char *what)
{
    if (!is_name_character(peek(s)))
        frit_scan_expected(s, what);
    size_t length = strspn(s->at, FRIT_NAME_CHARACTERS);
    char *word = memcpy(FRIT_NEW(s->ctx, char, length + 1), s->at, length);
    s->at += length;
    return word;
}

static int hex_digit(char c)
{
    static const char digits[] = "0123456789abcdef";
    const char *digit = c >= '0' ? strchr(digits, c | ('a' - 'A')) : NULL;
    return digit ? (int)(digit - digits) : -1;
}

static char escaped_byte(frit_scanner *s)
{
    int high = s->at[1] == 'x' ? hex_digit(s->at[2]) : -1;
    int low = high >= 0 ? hex_digit(s->at[3]) : -1;
    if (low < 0 || high + low == 0) {
        frit_scan_expected(s, "an escape from \\x01 to \\xff");
        return 0;
    }
    s->at += 4;
    return (char)(16 * high + low);
}

const char *frit_scan_string(frit_scanner *s, const char *what)
{
    if (!frit_scan_accept(s, "\""))
        frit_scan_expected(s, frit_format(s->ctx, "%s in double quotes", what));
    char *text = FRIT_NEW(s->ctx, char, strcspn(s->at, "\"\n") + 1);
    for (char *end = text; !strchr("\"\n", *s->at); end++) {
        if (*s->at == '\\')
            *end = escaped_byte(s);
        else
            *end = *s->at++;
    }
    frit_scan_expect(s, "\"");
    return text;
}

bool frit_scan_sees_digit(frit_scanner *s)
{
    return peek(s) >= '0' && *s->at <= '9';
}

uint64_t frit_scan_natural(frit_scanner *s, uint64_t most, const char *what)
{
    if (!frit_scan_sees_digit(s))
        return frit_scan_expected(s, what);
    uint64_t value = 0;
    for (; *s->at >= '0' && *s->at <= '9'; s->at++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *s->at - '0', &value) || value > most)
            return frit_scan_fail(s, "%s is out of range", what);
    return value;
}

int64_t frit_scan_integer(frit_scanner *s, int64_t least, int64_t most, const char *what)
{
    if (frit_scan_accept(s, "-"))
        return (int64_t)-frit_scan_natural(s, -(uint64_t)least, what);
    return (int64_t)frit_scan_natural(s, (uint64_t)most, what);
}

int frit_scan_row(frit_scanner *s, const void *table, size_t count, size_t size, const char *what)
{
    for (size_t k = 0; k < count; k++)
        if (frit_scan_accept(s, *(const char *const *)((const char *)table + k * size)))
            return (int)k;
    return frit_scan_expected(s, what);
}

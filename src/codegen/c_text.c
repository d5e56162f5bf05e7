#include "codegen/c_text.h"

#include "base/writer.h"

#include <string.h>

const char *frit_c_comment(frit_ctx *ctx, const char *text)
{
    frit_writer w = {ctx};
    for (const char *c = text; *c; c++) {
        /* The pairs that end or start a comment, or start a trigraph. */
        bool pair =
            strncmp(c, "*/", 2) == 0 || strncmp(c, "/*", 2) == 0 || strncmp(c, "??", 2) == 0;
        frit_write(&w, "%c%s", (unsigned char)*c < ' ' ? ' ' : *c, pair ? " " : "");
    }
    return frit_written(&w);
}

const char *frit_c_string(frit_ctx *ctx, const char *text)
{
    frit_writer w = {ctx};
    frit_write(&w, "\"");
    for (const char *c = text; *c; c++) {
        if (*c < ' ' || *c > '~')
            frit_write(&w, "\\%03o", (unsigned)(unsigned char)*c);
        else
            frit_write(&w, "%s%c", strchr("\"\\?", *c) ? "\\" : "", *c);
    }
    frit_write(&w, "\"");
    return frit_written(&w);
}

/* Keywords of C and C++, and macros of their libraries, that Python allows as names. */
static const char RESERVED[] =
    " alignas alignof and_eq asm auto bitand bitor bool case catch char compl complex concept const"
    " consteval constexpr constinit decltype default delete do double enum explicit export extern"
    " false float friend goto imaginary inline int long mutable namespace new noexcept noreturn"
    " not_eq nullptr operator or_eq private protected public register requires restrict short"
    " signed sizeof static struct switch template this throw true typedef typeid typename typeof"
    " union unsigned using virtual void volatile xor xor_eq"
    " class break continue else for if return try while and not or"
    " EOF I INFINITY M_E M_PI NAN NULL errno i386 linux stderr stdin stdout unix ";

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_alphanumeric(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

const char *frit_c_identifier(frit_ctx *ctx, const char *text)
{
    frit_writer w = {ctx};
    for (const char *c = text; *c; c++) {
        if (!is_alphanumeric(*c))
            continue;
        if (w.length ? !is_alphanumeric(c[-1]) : is_digit(*c))
            frit_write(&w, w.length ? "_" : "n");
        frit_write(&w, "%c", *c);
    }
    if (!w.length)
        return "unnamed";
    if (strstr(RESERVED, frit_format(ctx, " %s ", w.text)))
        frit_write(&w, "_");
    return w.text;
}

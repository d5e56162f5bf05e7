#include "base/texts.h"

#include "base/writer.h"

#include <string.h>
#include <strings.h>

#define BLANKS " \t\n\r\f\v"

char *frit_trim(frit_ctx *ctx, const char *text, size_t length)
{
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    for (; length && strchr(BLANKS, *text); length--)
        text++;
    return memcpy(FRIT_NEW(ctx, char, length + 1), text, length);
}

frit_texts frit_split(frit_ctx *ctx, const char *text, char separator)
{
    frit_texts pieces = {0};
    while (*text) {
        size_t length = strcspn(text, (char[]){separator, '\0'});
        const char *piece = frit_trim(ctx, text, length);
        if (*piece)
            FRIT_PUSH(ctx, pieces, piece);
        text += length + (text[length] != '\0');
    }
    return pieces;
}

const char *frit_join_texts(frit_ctx *ctx, frit_texts texts, const char *separator)
{
    frit_writer w = {ctx};
    for (size_t i = 0; i < texts.count; i++)
        frit_write(&w, "%s%s", i ? separator : "", texts.items[i]);
    return frit_written(&w);
}

bool frit_texts_contain(frit_texts texts, const char *text)
{
    FRIT_FOR_EACH (item, texts)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

/* Levenshtein's distance, over as much of `word` as any name could resemble. */
static size_t edit_distance(const char *word, const char *name)
{
    enum { LONGEST = 64 };
    size_t length = strnlen(word, LONGEST), row[LONGEST + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (strncasecmp(word + i - 1, name, 1) != 0);
            diagonal = row[i];
            row[i] = FRIT_MIN(replaced, FRIT_MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

const char *frit_nearest(const char *word, frit_texts candidates)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    FRIT_FOR_EACH (candidate, candidates) {
        size_t distance = edit_distance(word, *candidate);
        if (distance < least) {
            least = distance;
            nearest = *candidate;
        }
    }
    return nearest;
}

bool frit_read_digits(const char **text, int64_t *value)
{
    const char *start = *text;
    for (*value = 0; **text >= '0' && **text <= '9'; ++*text)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, **text - '0', value))
            return false;
    return *text != start;
}

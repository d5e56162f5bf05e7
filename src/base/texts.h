/* texts.h: strings and lists of them, in the arena. */
#ifndef FRIT_BASE_TEXTS_H
#define FRIT_BASE_TEXTS_H

#include "base/context.h"

typedef FRIT_VECTOR(const char *) frit_texts;

/* A copy without the blanks at either end. */
char *frit_trim(frit_ctx *ctx, const char *text, size_t length);

/* The trimmed pieces between separators, without the empty ones. */
frit_texts frit_split(frit_ctx *ctx, const char *text, char separator);
const char *frit_join_texts(frit_ctx *ctx, frit_texts texts, const char *separator);

/* The candidate that takes the fewest edits to reach from `word`, ignoring case. */
const char *frit_nearest(const char *word, frit_texts candidates);

bool frit_texts_contain(frit_texts texts, const char *text);

/* Reads ASCII digits and moves past them. False if there are none, or too many. */
bool frit_read_digits(const char **text, int64_t *value);

#endif

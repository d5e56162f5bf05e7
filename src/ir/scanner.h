/* scanner.h: the tokens of the IR's text, a line at a time.
 *
 * After the first failure nothing is accepted and every result is a harmless default, so a run of
 * calls needs one look at `failed`.
 */
#ifndef FRIT_IR_SCANNER_H
#define FRIT_IR_SCANNER_H

#include "base/context.h"

typedef struct {
    frit_ctx *ctx;
    const char *source; /* The file's name, for messages. */
    const char *at;
    int line;
    bool failed;
} frit_scanner;

/* Always false. */
FRIT_PRINTF(2) bool frit_scan_fail(frit_scanner *s, const char *format, ...);
bool frit_scan_expected(frit_scanner *s, const char *what);

/* Moves past blank lines and comments. False at the end of the text. */
bool frit_scan_find_line(frit_scanner *s);
bool frit_scan_at_line_end(frit_scanner *s);
bool frit_scan_end_line(frit_scanner *s);
void frit_scan_skip_line(frit_scanner *s);

/* `token` is a whole word, or punctuation. */
bool frit_scan_sees(frit_scanner *s, const char *token);
bool frit_scan_accept(frit_scanner *s, const char *token);
bool frit_scan_expect(frit_scanner *s, const char *token);

/* The rest say `what` they wanted if it is not there. */
const char *frit_scan_word(frit_scanner *s, const char *what);
const char *frit_scan_string(frit_scanner *s, const char *what);

bool frit_scan_sees_digit(frit_scanner *s);
uint64_t frit_scan_natural(frit_scanner *s, uint64_t most, const char *what);
int64_t frit_scan_integer(frit_scanner *s, int64_t least, int64_t most, const char *what);

/* Reads the name of a row of `table`, an array whose elements start with their name, and gives the
 * row's number. */
#define FRIT_SCAN_ROW(s, table, what) \
    frit_scan_row(s, table, FRIT_COUNT(table), sizeof *(table), what)
int frit_scan_row(frit_scanner *s, const void *table, size_t count, size_t size, const char *what);

#endif

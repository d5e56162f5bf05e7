/* literal.h: numbers, strings and types as the IR's text spells them. */
#ifndef FRIT_IR_LITERAL_H
#define FRIT_IR_LITERAL_H

#include "base/writer.h"
#include "ir/graph.h"

#define FRIT_IDENTIFIER_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define FRIT_NAME_CHARACTERS FRIT_IDENTIFIER_CHARACTERS "."

/* 3, true, 0.1 and -inf are i64, bool and f64; the rest look like u8(3) and c64(1.0, -0.5). */
void frit_write_constant(frit_writer *w, const frit_node *constant);

/* A float in the fewest digits, from six up, that read back as `value`. */
void frit_write_digits(frit_writer *w, double value, bool single);

/* The pieces of `2*x - y + 1`: what goes before a term, and the constant that ends the sum. */
void frit_write_factor(frit_writer *w, int64_t factor, bool first);
void frit_write_addend(frit_writer *w, int64_t addend);

/* Reads a float as `frit_write_constant` spells it, keeping every bit. Returns its end, which is
 * `text` if there is none. */
const char *frit_read_float(const char *text, bool single, frit_slot *value);

/* Quotes, backslashes and control characters become \xNN, so the text stays on one line. */
void frit_write_escaped(frit_writer *w, const char *text);
void frit_write_quoted(frit_writer *w, const char *text);

/* f64, ref f64 or list. */
void frit_write_type(frit_writer *w, frit_type type);

#endif

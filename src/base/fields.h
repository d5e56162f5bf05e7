/* fields.h: the values that users type for settings and options, read into struct fields. */
#ifndef FRIT_BASE_FIELDS_H
#define FRIT_BASE_FIELDS_H

#include "base/texts.h"

/* How a field is held: as a bool, an int, a double, the int position of a word, or a string. */
typedef enum {
    FRIT_FIELD_FLAG,
    FRIT_FIELD_INTEGER,
    FRIT_FIELD_REAL,
    FRIT_FIELD_WORD,
    FRIT_FIELD_TEXT,
} frit_field_kind;

typedef struct {
    frit_field_kind kind;
    const char *allowed; /* Completes "expected ...". */
    int least, most;
    bool power_of_two;        /* Or zero, but not one. */
    const char *const *words; /* Ended by null. */
    /* Checks a text field further, and may respell it. Null if it is bad, perhaps with a failure
     * that says more than `allowed`. */
    const char *(*accept)(frit_ctx *ctx, const char *text, frit_texts *warnings);
} frit_form;

typedef struct {
    const char *name;
    const frit_form *form;
    const char *initial;
    size_t offset;
} frit_field;

#define FRIT_FIELD(type, record, field) ((type *)((char *)(record) + (field)->offset))

/* `text` is trimmed and outlives the record. A failure calls the field `subject`. */
bool frit_read_field(frit_ctx *ctx, void *record, const frit_field *field, const char *subject,
                     const char *text, frit_texts *warnings);

/* Text that `frit_read_field` reads back. */
const char *frit_field_text(frit_ctx *ctx, const void *record, const frit_field *field);

void frit_copy_field(void *to, const void *from, const frit_field *field);
bool frit_same_field(const void *a, const void *b, const frit_field *field);

#endif

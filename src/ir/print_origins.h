/* print_origins.h: the notes that end the printer's lines, and the table that they refer to. */
#ifndef FRIT_IR_PRINT_ORIGINS_H
#define FRIT_IR_PRINT_ORIGINS_H

#include "base/writer.h"
#include "ir/graph.h"
#include "ir/label.h"

typedef struct {
    frit_label_mode mode;
    size_t count;
    const frit_origin **used; /* By id. */
    const frit_origin *latest;
} frit_origin_notes;

frit_origin_notes frit_origin_notes_new(const frit_graph *g, frit_label_mode mode);

/* Ends a line with its origin. A `kernel` also lists what was fused into it. */
void frit_write_origin_note(frit_writer *w, frit_origin_notes *notes, const frit_origin *origin,
                            bool kernel);

void frit_write_origin_table(frit_writer *w, frit_origin_notes *notes);

#endif

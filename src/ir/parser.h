/* parser.h: what the parts of the parser share. */
#ifndef FRIT_IR_PARSER_H
#define FRIT_IR_PARSER_H

#include "base/string_map.h"
#include "ir/intern.h"
#include "ir/parse.h"
#include "ir/scanner.h"

typedef FRIT_VECTOR(int64_t) frit_attrs;

typedef struct {
    frit_scanner *s;
    frit_builder b;
    frit_string_map values, labels, origins, positions;
    FRIT_VECTOR(int) lines; /* By node id: where it was written. */
    int depth;
} frit_parser;

/* Records the current line as the home of the nodes made since the last call. */
void frit_note_line(frit_parser *p);

/* ir/parse_origins.c */

/* Reads the `position` and `origin` lines, wherever they are, and skips the rest. */
bool frit_parse_origin_table(frit_parser *p);

/* Gives the builder the origin that ends the current line, without moving the scanner. A line that
 * has none is its own origin. */
void frit_parse_origin(frit_parser *p);

/* Reads that origin and the end of the line. */
bool frit_parse_line_end(frit_parser *p);

/* ir/parse_operands.c */

/* A name that a line defines, with what it states of the value. */
typedef struct {
    const char *name;
    frit_type type; /* FRIT_NO_TYPE if it is left out, as for an array. */
    frit_range range;
} frit_declaration;

frit_type frit_parse_type(frit_parser *p);
const char *frit_parse_name(frit_parser *p);
/* What follows the name. */
frit_declaration frit_parse_declaration(frit_parser *p, const char *name);
bool frit_define(frit_parser *p, const char *name, frit_node *value);

/* Null after a failure. */
frit_node *frit_parse_operand(frit_parser *p);

/* Appends one operand or more, with commas between. */
void frit_parse_operands(frit_parser *p, frit_nodes *operands);

/* ir/parse_statements.c */

/* Reads a line that defines a value or holds a statement, and a construct's regions. */
bool frit_parse_operation(frit_parser *p);

#endif

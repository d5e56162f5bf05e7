#include "ir/label.h"
#include "ir/parser.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

static uint32_t scan_id(frit_parser *p, const char *sigil)
{
    frit_scan_expect(p->s, sigil);
    return (uint32_t)frit_scan_natural(p->s, FRIT_MAX_ORIGIN_ID,
                                       "an origin's or position's number");
}

static void **entry(frit_parser *p, frit_string_map *map, uint32_t id)
{
    return frit_string_map_at(p->s->ctx, map, frit_format(p->s->ctx, "%" PRIu32, id));
}

static const void *scan_reference(frit_parser *p, frit_string_map *map, const char *sigil)
{
    uint32_t id = scan_id(p, sigil);
    const void *found = *entry(p, map, id);
    if (!found)
        frit_scan_fail(p->s, "%s%" PRIu32 " is not defined", sigil, id);
    return found;
}

static void record(frit_parser *p, frit_string_map *map, uint32_t id, void *item)
{
    void **place = entry(p, map, id);
    if (*place)
        frit_scan_fail(p->s, "number %" PRIu32 " is defined twice", id);
    *place = item;
    frit_scan_end_line(p->s);
}

static void parse_position(frit_parser *p)
{
    frit_scanner *s = p->s;
    frit_position *position = FRIT_NEW(s->ctx, frit_position, 1);
    uint32_t id = scan_id(p, "&");
    position->file = frit_scan_string(s, "a file's name");
    frit_scan_expect(s, "line");
    position->line = (int)frit_scan_integer(s, INT_MIN, INT_MAX, "a line number");
    if (frit_scan_accept(s, "in"))
        position->function = frit_scan_string(s, "a function's name");
    if (frit_scan_accept(s, "reads"))
        position->text = frit_scan_string(s, "a line of source");
    position->internal = frit_scan_accept(s, "internal");
    if (frit_scan_accept(s, "from"))
        position->caller = scan_reference(p, &p->positions, "&");

    int depth = 0;
    for (const frit_position *call = position; call; call = call->caller)
        depth++;
    if (depth > FRIT_MAX_NESTING)
        frit_scan_fail(s, "calls are nested more than %d deep", FRIT_MAX_NESTING);
    record(p, &p->positions, id, position);
}

static const frit_origin *scan_ancestor(frit_parser *p, const frit_origin *heir)
{
    const frit_origin *ancestor = scan_reference(p, &p->origins, "@");
    if (ancestor && ancestor->id >= heir->id)
        frit_scan_fail(p->s, "an origin must have a higher number than those it derives from");
    return ancestor;
}

static void parse_origin(frit_parser *p)
{
    frit_scanner *s = p->s;
    frit_origin *origin = FRIT_NEW(s->ctx, frit_origin, 1);
    origin->id = scan_id(p, "@");
    if (frit_scan_sees(s, "\""))
        origin->name = frit_scan_string(s, "a name");
    if (frit_scan_accept(s, "at"))
        origin->position = scan_reference(p, &p->positions, "&");
    if (frit_scan_accept(s, "by")) {
        origin->step = FRIT_SCAN_ROW(s, frit_steps, "a step");
        origin->parent = scan_ancestor(p, origin);
        if (origin->step == FRIT_STEP_FUSE && frit_scan_accept(s, "with"))
            origin->partner = scan_ancestor(p, origin);
    }
    record(p, &p->origins, origin->id, origin);
    p->b.graph->origin_count = FRIT_MAX(p->b.graph->origin_count, origin->id);
}

bool frit_parse_origin_table(frit_parser *p)
{
    frit_scanner *s = p->s;
    frit_scanner start = *s;
    while (frit_scan_find_line(s)) {
        if (frit_scan_accept(s, "position"))
            parse_position(p);
        else if (frit_scan_accept(s, "origin"))
            parse_origin(p);
        else
            frit_scan_skip_line(s);
    }
    if (!s->failed)
        *s = start;
    return !s->failed;
}

/* Strings hold no quotes, so counting them tells an `@` or `;` in one from the real thing. */
static const char *find_note(const char *line)
{
    bool quoted = false;
    for (; *line && *line != '\n' && (quoted || *line != ';'); line++) {
        quoted ^= *line == '"';
        if (!quoted && *line == '@')
            return line;
    }
    return NULL;
}

void frit_parse_origin(frit_parser *p)
{
    frit_scanner *s = p->s;
    const char *start = s->at;
    const char *note = find_note(start);
    if (note) {
        s->at = note;
        p->b.origin = scan_reference(p, &p->origins, "@");
        s->at = s->failed ? s->at : start;
    } else {
        frit_position here = {.file = s->source, .function = p->b.graph->name, .line = s->line};
        p->b.origin = frit_origin_new(p->b.graph, NULL, FRIT_COPY(s->ctx, frit_position, &here, 1));
    }
}

bool frit_parse_line_end(frit_parser *p)
{
    if (frit_scan_sees(p->s, "@"))
        scan_id(p, "@");
    return frit_scan_end_line(p->s);
}

#include "ir/print_origins.h"

#include "base/string_map.h"
#include "ir/literal.h"

enum { NOTE_COLUMN = 64, MEMBERS_SHOWN = 16 };

frit_origin_notes frit_origin_notes_new(const frit_graph *g, frit_label_mode mode)
{
    size_t count = (size_t)g->origin_count + 1;
    return (frit_origin_notes){mode, count, FRIT_NEW(g->ctx, const frit_origin *, count), NULL};
}

static void pad_to_note(frit_writer *w)
{
    size_t column = 0;
    while (column < NOTE_COLUMN && column < w->length && w->text[w->length - column - 1] != '\n')
        column++;
    frit_write(w, "%*s", (int)(NOTE_COLUMN - column) + 1, "");
}

static void write_label(frit_writer *w, const frit_origin *origin, frit_label_mode mode)
{
    frit_write_escaped(w, frit_label_and_line(w->ctx, origin, mode));
}

static void write_members(frit_writer *w, const frit_origin *origin, frit_label_mode mode)
{
    frit_origins members = frit_members(w->ctx, origin);
    if (members.count < 2)
        return;
    for (size_t k = 0; k < FRIT_MIN(members.count, MEMBERS_SHOWN); k++) {
        frit_write(w, k ? ", " : " = ");
        write_label(w, members.items[k], mode);
    }
    if (members.count > MEMBERS_SHOWN)
        frit_write(w, " and %zu more", members.count - MEMBERS_SHOWN);
}

void frit_write_origin_note(frit_writer *w, frit_origin_notes *notes, const frit_origin *origin,
                            bool kernel)
{
    notes->used[origin->id] = origin;
    pad_to_note(w);
    frit_write(w, "@%u", (unsigned)origin->id);
    if (origin != notes->latest || kernel) {
        frit_write(w, " ; ");
        write_label(w, origin, notes->mode);
    }
    if (kernel)
        write_members(w, origin, notes->mode);
    notes->latest = origin;
}

/* The names of the positions written so far. */
typedef struct {
    frit_string_map by_text, by_address;
} position_names;

static const char *name_position(frit_writer *w, position_names *names,
                                 const frit_position *position);

/* Writes the position unless an equal one came earlier, and gives its name. */
static char *write_position(frit_writer *w, position_names *names, const frit_position *position)
{
    const char *caller = position->caller ? name_position(w, names, position->caller) : NULL;

    frit_writer text = {.ctx = w->ctx};
    frit_write_quoted(&text, position->file);
    frit_write(&text, " line %d", position->line);
    if (position->function) {
        frit_write(&text, " in ");
        frit_write_quoted(&text, position->function);
    }
    if (position->text) {
        frit_write(&text, " reads ");
        frit_write_quoted(&text, position->text);
    }
    if (position->internal)
        frit_write(&text, " internal");
    if (caller)
        frit_write(&text, " from %s", caller);

    void **name = frit_string_map_at(w->ctx, &names->by_text, frit_written(&text));
    if (!*name) {
        *name = frit_format(w->ctx, "&%zu", names->by_text.count);
        frit_line(w, "position %s %s", (const char *)*name, frit_written(&text));
    }
    return *name;
}

/* Many positions share their callers, which need spelling only once. */
static const char *name_position(frit_writer *w, position_names *names,
                                 const frit_position *position)
{
    const char *address = frit_format(w->ctx, "%p", (const void *)position);
    char *name = *frit_string_map_at(w->ctx, &names->by_address, address);
    if (!name) {
        name = write_position(w, names, position);
        *frit_string_map_at(w->ctx, &names->by_address, address) = name;
    }
    return name;
}

static void write_origin(frit_writer *w, position_names *positions, const frit_origin *origin)
{
    const char *position = origin->position ? name_position(w, positions, origin->position) : NULL;
    frit_write(w, "origin @%u", (unsigned)origin->id);
    if (origin->name) {
        frit_write(w, " ");
        frit_write_quoted(w, origin->name);
    }
    if (position)
        frit_write(w, " at %s", position);
    if (origin->parent)
        frit_write(w, " by %s @%u", frit_steps[origin->step].name, (unsigned)origin->parent->id);
    if (origin->partner)
        frit_write(w, " with @%u", (unsigned)origin->partner->id);
    frit_write(w, "\n");
}

void frit_write_origin_table(frit_writer *w, frit_origin_notes *notes)
{
    /* Origins derive from older ones, so one sweep from the newest finds every ancestor. */
    for (size_t id = notes->count; id--;) {
        const frit_origin *origin = notes->used[id];
        if (origin && origin->parent)
            notes->used[origin->parent->id] = origin->parent;
        if (origin && origin->partner)
            notes->used[origin->partner->id] = origin->partner;
    }
    position_names positions = {0};
    for (size_t id = 0; id < notes->count; id++)
        if (notes->used[id])
            write_origin(w, &positions, notes->used[id]);
}

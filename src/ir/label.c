#include "ir/label.h"

#include "base/writer.h"

#include <string.h>

enum { BRIEF_STEPS = 12 };

const frit_step_info frit_steps[FRIT_STEP_COUNT] = {
#define X(id, name, symbol, root) [FRIT_STEP_##id] = {name, symbol, root},
    FRIT_STEPS(X)
#undef X
};

static bool ends_chain(const frit_origin *origin, frit_label_mode mode)
{
    return !origin->parent || (mode != FRIT_LABEL_UNIQUE && frit_steps[origin->step].root);
}

static void write_name(frit_writer *w, const frit_origin *origin)
{
    if (origin->name)
        frit_write(w, "%s", origin->name);
    else
        frit_write(w, "U%u", (unsigned)origin->id);
}

static void write_step(frit_writer *w, const frit_origin *origin, frit_label_mode mode)
{
    if (mode == FRIT_LABEL_UNIQUE)
        write_name(w, origin);
    if (mode == FRIT_LABEL_SHORT)
        frit_write(w, "%s", frit_steps[origin->step].symbol);
    else
        frit_write(w, "_%s_", frit_steps[origin->step].name);
}

static const char *spell(frit_ctx *ctx, const frit_origin *origin, frit_label_mode mode,
                         size_t max_steps)
{
    frit_writer w = {.ctx = ctx};
    for (size_t steps = 0; !ends_chain(origin, mode); origin = origin->parent, steps++) {
        if (steps < max_steps)
            write_step(&w, origin, mode);
        else if (steps == max_steps)
            frit_write(&w, "…");
    }
    write_name(&w, origin);
    return frit_written(&w);
}

const char *frit_label(frit_ctx *ctx, const frit_origin *origin, frit_label_mode mode)
{
    return spell(ctx, origin, mode, SIZE_MAX);
}

const char *frit_brief_label(frit_ctx *ctx, const frit_origin *origin, frit_label_mode mode)
{
    return spell(ctx, origin, mode, BRIEF_STEPS);
}

static const frit_origin *latest_fusion(const frit_origin *origin)
{
    while (origin && !origin->partner)
        origin = origin->parent;
    return origin;
}

/* An origin is newer than those that it derives from, so a bit for each smaller id will do. */
static bool first_visit(uint8_t *seen, const frit_origin *origin)
{
    uint8_t bit = (uint8_t)(1U << origin->id % 8);
    bool first = !(seen[origin->id / 8] & bit);
    seen[origin->id / 8] |= bit;
    return first;
}

frit_origins frit_members(frit_ctx *ctx, const frit_origin *origin)
{
    uint8_t *seen = FRIT_NEW(ctx, uint8_t, origin->id / 8 + 1);
    frit_origins members = {0};
    frit_origins pending = {0};

    FRIT_PUSH(ctx, pending, origin);
    while (pending.count) {
        const frit_origin *next = pending.items[--pending.count];
        const frit_origin *fusion = latest_fusion(next);
        if (!first_visit(seen, fusion ? fusion : next))
            continue;
        if (fusion) {
            FRIT_PUSH(ctx, pending, fusion->partner);
            FRIT_PUSH(ctx, pending, fusion->parent);
        } else {
            FRIT_PUSH(ctx, members, next);
        }
    }
    return members;
}

const frit_position *frit_user_position(const frit_origin *origin)
{
    while (origin && !origin->position)
        origin = origin->parent;
    const frit_position *position = origin ? origin->position : NULL;
    while (position && position->internal)
        position = position->caller;
    return position;
}

const char *frit_file_name(const frit_position *position)
{
    const char *slash = strrchr(position->file, '/');
    return slash ? slash + 1 : position->file;
}

const char *frit_label_and_line(frit_ctx *ctx, const frit_origin *origin, frit_label_mode mode)
{
    const char *label = frit_brief_label(ctx, origin, mode);
    const frit_position *position = frit_user_position(origin);
    if (!position)
        return label;
    return frit_format(ctx, "%s %s:%d", label, frit_file_name(position), position->line);
}

const char *frit_where(frit_ctx *ctx, const frit_origin *origin)
{
    const frit_position *position = frit_user_position(origin);
    return position ? frit_format(ctx, "%s:%d", position->file, position->line) : "an unknown line";
}

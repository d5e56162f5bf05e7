/* label.h: origins, spelled for people. */
#ifndef FRIT_IR_LABEL_H
#define FRIT_IR_LABEL_H

#include "ir/origin.h"

/* In the order of the `label_mode` setting's choices. */
typedef enum {
    FRIT_LABEL_SHORT,  /* ◀✓f */
    FRIT_LABEL_FULL,   /* _grad_bprop__if_true_f */
    FRIT_LABEL_UNIQUE, /* U2_grad_bprop_U1_if_true_f */
} frit_label_mode;

typedef struct {
    const char *name, *symbol;
    bool root; /* What it derives starts a new chain, except in unique labels. */
} frit_step_info;

extern const frit_step_info frit_steps[FRIT_STEP_COUNT];

/* Labels hold the user's names as they are: escape them for wherever they go. */
const char *frit_label(frit_ctx *ctx, const frit_origin *origin, frit_label_mode mode);

/* For text that has a label on every line: the middle of a long chain is left out. */
const char *frit_brief_label(frit_ctx *ctx, const frit_origin *origin, frit_label_mode mode);

typedef FRIT_VECTOR(const frit_origin *) frit_origins;

/* The distinct origins that were fused into `origin`, or just `origin` if there are none. */
frit_origins frit_members(frit_ctx *ctx, const frit_origin *origin);

/* The user's line that `origin` stands for: never one in frit's own definitions. May be null. */
const frit_position *frit_user_position(const frit_origin *origin);

/* The file without its folder. */
const char *frit_file_name(const frit_position *position);

/* The brief label, then the user's line if there is one: "✓f model.py:4". */
const char *frit_label_and_line(frit_ctx *ctx, const frit_origin *origin, frit_label_mode mode);

/* "file.py:3", or "an unknown line". */
const char *frit_where(frit_ctx *ctx, const frit_origin *origin);

#endif

/* draft.h: blocks of frit's instructions while they are being written.
 *
 * CPython's stack holds entries that ours does not: the empty half of a call, and the variables
 * that an inlined comprehension saves. A draft follows that stack, and counts only real values when
 * it writes a depth.
 */
#ifndef FRIT_BYTECODE_DRAFT_H
#define FRIT_BYTECODE_DRAFT_H

#include "bytecode/instructions.h"
#include "bytecode/listing.h"

typedef enum {
    FRIT_ENTRY_VALUE,
    FRIT_ENTRY_MANAGER, /* A value too: that of a `with`, where CPython keeps its `__exit__`. */
    FRIT_ENTRY_ABSENT,
    FRIT_ENTRY_SAVED, /* Absent too. While it is there, `slot` stands for `hidden`. */
} frit_entry_kind;

typedef struct {
    frit_entry_kind kind;
    int hidden, slot;
} frit_entry;

typedef FRIT_VECTOR(frit_entry) frit_entries;

typedef struct frit_draft_block {
    int start;          /* Its index in the listing. */
    int loop_end;       /* As in the listing. */
    frit_entries stack; /* On entry. */
    int depth;          /* The values among them. */
    FRIT_VECTOR(frit_instruction) instructions;
    struct frit_draft_block *next[2];
    int id; /* Counts from zero, in the order of making. */
} frit_draft_block;

typedef struct {
    frit_ctx *ctx;
    PyCodeObject *code;
    PyObject *kept;
    frit_listing listing;

    FRIT_VECTOR(PyObject *) slot_names;
    int first_free;
    int stack_size;
    int block_count;
    frit_draft_block **block_at; /* By index in the listing. */
    FRIT_VECTOR(frit_draft_block *) pending;

    frit_draft_block *block; /* The one being written. */
    frit_entries stack;
    int next;               /* The index after the instruction being translated. */
    frit_instruction place; /* Its offset, line and cover. */
    PyObject *keywords;     /* Those of the coming call, or null. */
} frit_draft;

/* Consumes `fresh` and keeps it alive. If Python raised, it gives None and leaves the exception. */
PyObject *frit_draft_keep(frit_draft *d, PyObject *fresh);

/* The stack. Depths count entries, and the top has depth 1. */

static inline frit_entry *frit_entry_at(const frit_draft *d, int depth)
{
    return &d->stack.items[d->stack.count - (size_t)depth];
}

static inline bool frit_is_present(const frit_entry *entry)
{
    return entry->kind == FRIT_ENTRY_VALUE || entry->kind == FRIT_ENTRY_MANAGER;
}

void frit_push_entry(frit_draft *d, frit_entry_kind kind);

/* How many of the top entries are values. */
int frit_count_values(const frit_draft *d, int entries);

/* Removes those that are not, and returns the same. */
int frit_drop_absent(frit_draft *d, int entries);

/* Instructions */

/* Also applies its effect to the stack, whose top entries must be the values that it pops. */
void frit_write_instruction(frit_draft *d, frit_opcode op, int n, PyObject *k);

/* Undoes the last instruction and returns its object, if it is a LOAD_CONST. Otherwise null. */
PyObject *frit_retract_constant(frit_draft *d);

/* Blocks */

/* One that is entered with the present stack, and that no jump knows of. */
frit_draft_block *frit_new_block(frit_draft *d, int start);

/* The block at an instruction. A new one is entered with the present stack, and left pending. */
frit_draft_block *frit_reach(frit_draft *d, int index);

void frit_write_jump(frit_draft *d, int index);

/* Goes on writing in `block`, with its stack. */
void frit_enter_block(frit_draft *d, frit_draft_block *block);

/* translate.c: writes every block that can be reached, and returns the entry, which no jump
 * reaches. */
frit_draft_block *frit_write_blocks(frit_draft *d);

/* arrange.c: orders the blocks into `result`, with their loops and live slots. False if a loop has
 * two entries. */
bool frit_arrange(frit_draft *d, frit_draft_block *entry, frit_code *result);

#endif

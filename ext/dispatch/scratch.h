/* scratch.h: zeroed memory for one call, on the stack when it is small. */
#ifndef FRIT_DISPATCH_SCRATCH_H
#define FRIT_DISPATCH_SCRATCH_H

#include "python.h"

typedef struct {
    void *start;
    max_align_t room[1024 / sizeof(max_align_t)];
} frit_scratch;

/* Null, with MemoryError raised, on failure. Close it either way. */
static inline void *frit_open_scratch(frit_scratch *scratch, size_t bytes)
{
    if (bytes <= sizeof scratch->room) {
        /* Hides the bound, or gcc would inline a string instruction that is slow to start. */
        __asm__("" : "+r"(bytes));
        return scratch->start = memset(scratch->room, 0, bytes);
    }
    scratch->start = PyMem_Calloc(1, bytes);
    return scratch->start ? scratch->start : PyErr_NoMemory();
}

static inline void frit_close_scratch(frit_scratch *scratch)
{
    if (scratch->start != scratch->room)
        PyMem_Free(scratch->start);
}

#endif

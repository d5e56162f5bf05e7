/* context.h: the memory and the first failure of one compilation.
 *
 * Everything is allocated, zeroed, from one arena and released whole. Ordinary failures are
 * recorded and returned. Only an allocation jumps, to `frit_protect`, when memory has run out or
 * the work is abandoned. So none needs a check: hold nothing but arena memory across one.
 */
#ifndef FRIT_BASE_CONTEXT_H
#define FRIT_BASE_CONTEXT_H

#include <assert.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FRIT_PRINTF(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#define FRIT_UNREACHABLE() (assert(!"unreachable"), __builtin_unreachable())
#define FRIT_COUNT(array) (sizeof(array) / sizeof *(array))
#define FRIT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FRIT_MAX(a, b) ((a) > (b) ? (a) : (b))

typedef enum {
    FRIT_OK,
    FRIT_ERR_MEMORY,
    FRIT_ERR_INPUT,       /* Bad text or arguments from the user. */
    FRIT_ERR_UNSUPPORTED, /* Valid, but beyond what frit compiles. */
    FRIT_ERR_NO_COMPILER,
    FRIT_ERR_COMPILER,
    FRIT_ERR_SYSTEM,
    FRIT_ERR_INTERRUPTED,
    FRIT_ERR_INTERNAL,
} frit_error;

typedef struct frit_arena_block frit_arena_block;

/* A zeroed context is ready for use. */
typedef struct {
    frit_arena_block *blocks;
    jmp_buf *escape;
    frit_error error;
    char message[1024];

    /* Whether the user has given up. May be null. */
    bool (*interrupted)(void *host);
    void *host;
    _Atomic bool abandoned; /* Set from another thread, it ends the work at its next allocation. */
} frit_ctx;

/* For the thread that made the context to ask, this often, while it waits. */
enum { FRIT_PATIENCE_MS = 20 };

static inline bool frit_is_interrupted(const frit_ctx *ctx)
{
    return ctx->interrupted && ctx->interrupted(ctx->host);
}

void frit_ctx_release(frit_ctx *ctx);

/* A moment in the arena's life: no block holds allocations from both before and after it. */
typedef const frit_arena_block *frit_arena_mark;

frit_arena_mark frit_mark_arena(frit_ctx *ctx);
void frit_release_between(frit_ctx *ctx, frit_arena_mark earlier, frit_arena_mark later);

/* Runs `work`, which may allocate. False if it returned false or memory ran out. */
bool frit_protect(frit_ctx *ctx, bool (*work)(void *data), void *data);

/* Records the failure unless there is an earlier one. Always false. */
FRIT_PRINTF(3) bool frit_fail(frit_ctx *ctx, frit_error error, const char *format, ...);

/* Clears the failure and returns its message, to be reworded or made a warning. */
const char *frit_take_failure(frit_ctx *ctx);

/* For other allocators, to fail as the arena does. */
_Noreturn void frit_out_of_memory(frit_ctx *ctx);

void *frit_allocate(frit_ctx *ctx, size_t count, size_t size) __attribute__((returns_nonnull));
void *frit_duplicate(frit_ctx *ctx, const void *items, size_t count, size_t size);
FRIT_PRINTF(2) char *frit_format(frit_ctx *ctx, const char *format, ...);
char *frit_vformat(frit_ctx *ctx, const char *format, va_list args);

#define FRIT_NEW(ctx, type, count) ((type *)frit_allocate(ctx, count, sizeof(type)))
#define FRIT_COPY(ctx, type, items, count) ((type *)frit_duplicate(ctx, items, count, sizeof(type)))

/* Growable arrays in the arena. A zeroed one is empty. */
#define FRIT_VECTOR(type) \
    struct {              \
        type *items;      \
        size_t count;     \
        size_t capacity;  \
    }

void *frit_grow(frit_ctx *ctx, void *items, size_t count, size_t *capacity, size_t size);

/* `item` must not itself push to the vector. */
#define FRIT_PUSH(ctx, vector, ...)                                                      \
    ((vector).items = frit_grow(ctx, (vector).items, (vector).count, &(vector).capacity, \
                                sizeof *(vector).items),                                 \
     (vector).items[(vector).count] = (__VA_ARGS__), (void)(vector).count++)

/* `item` points at each element in turn. The body must not push to the vector. */
#define FRIT_FOR_EACH(item, vector)                          \
    for (__typeof__(*(vector).items) *item = (vector).items; \
         item && item != (vector).items + (vector).count; item++)

#endif

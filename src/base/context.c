#include "base/context.h"

#include "base/c_locale.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* ASan sees only what passes the end of a block, so under it each allocation has its own. */
#ifdef FRIT_ADDRESS_SANITIZER
enum { BLOCK_BYTES = 1 };
#else
enum { BLOCK_BYTES = 64 << 10 };
#endif

struct frit_arena_block {
    frit_arena_block *next;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
};

void frit_release_between(frit_ctx *ctx, frit_arena_mark earlier, frit_arena_mark later)
{
    frit_arena_block **link = &ctx->blocks;
    while (*link != later)
        link = &(*link)->next;
    while (*link != earlier) {
        frit_arena_block *block = *link;
        *link = block->next;
        free(block);
    }
}

void frit_ctx_release(frit_ctx *ctx)
{
    frit_release_between(ctx, NULL, ctx->blocks);
}

bool frit_protect(frit_ctx *ctx, bool (*work)(void *data), void *data)
{
    jmp_buf escape;
    jmp_buf *outer = ctx->escape;
    volatile bool ok = false;

    ctx->escape = &escape;
    if (!setjmp(escape))
        ok = work(data);
    ctx->escape = outer;
    return ok;
}

bool frit_fail(frit_ctx *ctx, frit_error error, const char *format, ...)
{
    if (ctx->error)
        return false;
    va_list args;
    va_start(args, format);
    frit_vsnprintf(ctx->message, sizeof ctx->message, format, args);
    va_end(args);
    ctx->error = error;
    return false;
}

const char *frit_take_failure(frit_ctx *ctx)
{
    ctx->error = FRIT_OK;
    return frit_format(ctx, "%s", ctx->message);
}

static _Noreturn void escape(frit_ctx *ctx)
{
    assert(ctx->escape && "allocation outside frit_protect");
    longjmp(*ctx->escape, 1);
}

_Noreturn void frit_out_of_memory(frit_ctx *ctx)
{
    ctx->error = FRIT_OK;
    frit_fail(ctx, FRIT_ERR_MEMORY, "out of memory");
    escape(ctx);
}

static frit_arena_block *add_block(frit_ctx *ctx, frit_arena_block **link, size_t capacity)
{
    frit_arena_block *block = calloc(1, sizeof *block + capacity);
    if (!block)
        frit_out_of_memory(ctx);
    block->capacity = capacity;
    block->next = *link;
    return *link = block;
}

frit_arena_mark frit_mark_arena(frit_ctx *ctx)
{
    return add_block(ctx, &ctx->blocks, BLOCK_BYTES)->next;
}

void *frit_allocate(frit_ctx *ctx, size_t count, size_t size)
{
    if (ctx->abandoned)
        escape(ctx);
    if (size && count > SIZE_MAX / 2 / size)
        frit_out_of_memory(ctx);
    size_t bytes = count * size;

    frit_arena_block *block = ctx->blocks;
    if (!block || block->used + bytes > block->capacity) {
        /* A block that one request fills goes second, so that the open block stays open. */
        bool filled = block && bytes >= BLOCK_BYTES;
        block = add_block(ctx, filled ? &block->next : &ctx->blocks,
                          FRIT_MAX(bytes, (size_t)BLOCK_BYTES));
    }
    void *start = block->bytes + block->used;
    block->used += (bytes + alignof(max_align_t) - 1) & -alignof(max_align_t);
    return start;
}

void *frit_duplicate(frit_ctx *ctx, const void *items, size_t count, size_t size)
{
    void *copy = frit_allocate(ctx, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *frit_vformat(frit_ctx *ctx, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    size_t size = (size_t)frit_vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);

    char *text = FRIT_NEW(ctx, char, size);
    frit_vsnprintf(text, size, format, args);
    return text;
}

char *frit_format(frit_ctx *ctx, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = frit_vformat(ctx, format, args);
    va_end(args);
    return text;
}

void *frit_grow(frit_ctx *ctx, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = FRIT_MAX(2 * count, 4);
    void *larger = frit_allocate(ctx, *capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

#include "base/stack.h"

#include <pthread.h>
#include <time.h>

/* Only what is used of it is ever mapped. */
enum { STACK_BYTES = 256 << 20 };
enum { RESERVE_BYTES = 512 << 10 };

typedef struct {
    frit_ctx *ctx;
    bool (*work)(void *data);
    void *data;
    bool ok;
} job;

static void *run(void *data)
{
    job *j = data;
    j->ok = frit_protect(j->ctx, j->work, j->data);
    return NULL;
}

static bool ends_soon(pthread_t thread)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += FRIT_PATIENCE_MS * 1000000L;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    return pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}

static bool await_or_abandon(frit_ctx *ctx, pthread_t thread)
{
    do {
        if (ends_soon(thread))
            return true;
    } while (!frit_is_interrupted(ctx));

    ctx->abandoned = true;
    pthread_join(thread, NULL);
    ctx->abandoned = false;
    ctx->error = FRIT_OK;
    return frit_fail(ctx, FRIT_ERR_INTERRUPTED, "interrupted");
}

bool frit_protect_on_large_stack(frit_ctx *ctx, bool (*work)(void *data), void *data)
{
    job j = {ctx, work, data, false};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool started = pthread_create(&thread, &attributes, run, &j) == 0;
    pthread_attr_destroy(&attributes);
    return started ? await_or_abandon(ctx, thread) && j.ok : frit_protect(ctx, work, data);
}

bool frit_is_stack_low(void)
{
    static _Thread_local struct {
        bool known;
        void *bottom;
        size_t bytes;
    } stack;
    pthread_attr_t attributes;
    if (!stack.known && !pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, &stack.bottom, &stack.bytes);
        pthread_attr_destroy(&attributes);
    }
    stack.known = true;
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.bottom;
    return left < FRIT_MIN(stack.bytes / 4, (size_t)RESERVE_BYTES);
}

#include "base/stack.h"

#include <pthread.h>

/* Only what is used of it is ever mapped. */
enum { STACK_BYTES = 256 << 20 };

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

bool frit_protect_on_large_stack(frit_ctx *ctx, bool (*work)(void *data), void *data)
{
    job j = {ctx, work, data, false};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&thread, &attributes, run, &j) == 0)
        pthread_join(thread, NULL);
    else
        run(&j);
    pthread_attr_destroy(&attributes);
    return j.ok;
}

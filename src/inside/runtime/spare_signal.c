#include "runtime/spare_signal.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/counting.h"
#include "runtime/sampler.h"

#define SPARE_BIT (UINT64_C(1) << (SPARE_SIGNAL - 1))

/* libc's sigaction refuses this signal. */
struct kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    uint64_t flags;
    void *restorer;
    uint64_t mask;
};

static struct kernel_action our_action, libc_action;

DECLARE_NEXT(pthread_cancel)

static bool exchange(int number, const struct kernel_action *action, struct kernel_action *previous)
{
    return !syscall(SYS_rt_sigaction, number, action, previous, sizeof action->mask);
}

static void on_spare_signal(int number, siginfo_t *info, void *context)
{
    KEEP_ERRNO;
    if (sampler_sent(info)) {
        if (this_thread)
            sampler_take_sample(this_thread, info, context, (struct counted_sample){0});
    } else if ((uintptr_t)libc_action.handler > (uintptr_t)SIG_IGN) {
        /* A cancelled thread never returns from the handler, and cleans up under this mask. */
        uint64_t mask = ((ucontext_t *)context)->uc_sigmask.__val[0] | SPARE_BIT;
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
        libc_action.handler(number, info, context);
    }
}

static bool install(void)
{
    struct kernel_action found = {0};
    if (exchange(SPARE_SIGNAL, NULL, &found) && found.handler != on_spare_signal)
        libc_action = found;
    return exchange(SPARE_SIGNAL, &our_action, NULL);
}

void spare_signal_take(void (*sampling_handler)(int, siginfo_t *, void *))
{
    struct kernel_action action = {0};
    if (!exchange(SAMPLING_SIGNAL, NULL, &action) || action.handler != sampling_handler)
        return;
    action.mask |= SPARE_BIT; /* One sample must not interrupt another. */
    exchange(SAMPLING_SIGNAL, &action, NULL);
    our_action = (struct kernel_action){on_spare_signal, action.flags | SA_RESTART, action.restorer,
                                        UINT64_MAX};
    STORE(process.has_spare_signal, install());
}

/* libc installs its handler here, which the code cache must see. */
EXPORT int pthread_cancel(pthread_t thread)
{
    KEEP_COUNTING;
    int failure = next_pthread_cancel()(thread);
    if (LOAD(process.has_spare_signal))
        install();
    return failure;
}

#include "runtime/signals.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/counting.h"

#define KERNEL_MASK_SIZE 8

static bool taken_over;
static struct sigaction program_action;
static THREAD_LOCAL bool program_blocks;
static THREAD_LOCAL void *lent_stack;

DECLARE_NEXT(sigaction)
DECLARE_NEXT(signal)
DECLARE_NEXT(sysv_signal)
DECLARE_NEXT(pthread_sigmask)
DECLARE_NEXT(sigtimedwait)

/* Leaves the signal pending, as the program expects, at the price of this thread's samples until
 * it next changes its mask. */
static void defer(const siginfo_t *info, ucontext_t *context)
{
    sigaddset(&context->uc_sigmask, SAMPLING_SIGNAL);
    if (info->si_code == SI_TKILL)
        syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), SAMPLING_SIGNAL);
    else
        kill(getpid(), SAMPLING_SIGNAL);
}

static void deliver(siginfo_t *info, ucontext_t *context)
{
    struct sigaction action = program_action;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        return;
    if (action.sa_flags & SA_RESETHAND)
        program_action.sa_handler = SIG_DFL;
    sigorset(&action.sa_mask, &action.sa_mask, &context->uc_sigmask);
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&action.sa_mask, SAMPLING_SIGNAL);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &action.sa_mask, NULL, KERNEL_MASK_SIZE);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SAMPLING_SIGNAL, info, context);
    else
        action.sa_handler(SAMPLING_SIGNAL);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    KEEP_ERRNO;
    if (sampler_sent(info)) {
        if (this_thread)
            sampler_take_sample(this_thread, info, context, false);
    } else if (program_blocks &&
               !sigismember(&((ucontext_t *)context)->uc_sigmask, SAMPLING_SIGNAL)) {
        defer(info, context);
    } else { /* A saved mask that blocks it means that sigsuspend or ppoll let it in. */
        deliver(info, context);
    }
}

void signals_take_over(void)
{
    struct sigaction ours = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&ours.sa_mask);
    taken_over = !next_sigaction()(SAMPLING_SIGNAL, &ours, &program_action);
}

static bool is_virtual(int number)
{
    return number == SAMPLING_SIGNAL && taken_over && process_is_measured();
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    KEEP_COUNTING;
    if (number != SAMPLING_SIGNAL || !taken_over)
        return next_sigaction()(number, action, previous);
    struct sigaction before = program_action;
    if (action && is_virtual(number))
        program_action = *action;
    else if (action)
        next_sigaction()(number, action, NULL);
    if (previous)
        *previous = before;
    return 0;
}

static sighandler_t set_program_handler(sighandler_t handler, int flags)
{
    sighandler_t before = program_action.sa_handler;
    program_action = (struct sigaction){.sa_handler = handler, .sa_flags = flags};
    return before;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    KEEP_COUNTING;
    return is_virtual(number) ? set_program_handler(handler, SA_RESTART)
                              : next_signal()(number, handler);
}

/* What `signal` means in strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    KEEP_COUNTING;
    return is_virtual(number) ? set_program_handler(handler, (int)(SA_RESETHAND | SA_NODEFER))
                              : next_sysv_signal()(number, handler);
}

bool signals_blocked_by_program(void)
{
    return program_blocks;
}

EXPORT int pthread_sigmask(int how, const sigset_t *mask, sigset_t *previous)
{
    if (!lent_stack)
        return next_pthread_sigmask()(how, mask, previous);
    bool before = program_blocks, named = mask && sigismember(mask, SAMPLING_SIGNAL);
    bool after = mask && (named || how == SIG_SETMASK) ? named && how != SIG_UNBLOCK : before;
    if (after != before && !process_is_measured())
        return next_pthread_sigmask()(how, mask, previous);
    sigset_t changed;
    if (named && how != SIG_UNBLOCK) {
        changed = *mask;
        sigdelset(&changed, SAMPLING_SIGNAL);
        mask = &changed;
    }
    program_blocks = after; /* first: a deferred signal arrives inside the call */
    int failure = next_pthread_sigmask()(how, mask, previous);
    if (failure)
        program_blocks = before;
    else if (previous && before)
        sigaddset(previous, SAMPLING_SIGNAL);
    return failure;
}

EXPORT int sigprocmask(int how, const sigset_t *mask, sigset_t *previous)
{
    int failure = pthread_sigmask(how, mask, previous);
    if (failure)
        errno = failure;
    return failure ? -1 : 0;
}

/* A sample can only be pending on entry, so starting again does not stretch the timeout. */
EXPORT int sigtimedwait(const sigset_t *wanted, siginfo_t *info, const struct timespec *timeout)
{
    siginfo_t own;
    siginfo_t *received = info ? info : &own;
    int number;
    do
        number = next_sigtimedwait()(wanted, received, timeout);
    while (number == SAMPLING_SIGNAL && sampler_sent(received));
    return number;
}

EXPORT int sigwaitinfo(const sigset_t *wanted, siginfo_t *info)
{
    return sigtimedwait(wanted, info, NULL);
}

EXPORT int sigwait(const sigset_t *wanted, int *number)
{
    int received;
    do
        received = sigtimedwait(wanted, NULL, NULL);
    while (received < 0 && errno == EINTR);
    if (received < 0)
        return errno;
    *number = received;
    return 0;
}

static void use_lent_stack(void)
{
    syscall(SYS_sigaltstack, &(stack_t){.ss_sp = lent_stack, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

/* Runtimes that found our stack would use it as their own, or unmap it. */
EXPORT int sigaltstack(const stack_t *stack, stack_t *previous)
{
    if (syscall(SYS_sigaltstack, stack, previous))
        return -1;
    if (lent_stack && stack && stack->ss_flags & SS_DISABLE)
        use_lent_stack();
    if (lent_stack && previous && previous->ss_sp == lent_stack)
        *previous = (stack_t){.ss_flags = SS_DISABLE};
    return 0;
}

void signals_begin_thread(void *stack, bool blocked)
{
    stack_t current = {0};
    sigaltstack(NULL, &current);
    lent_stack = stack;
    if (current.ss_flags & SS_DISABLE)
        use_lent_stack();

    sigset_t mask;
    next_pthread_sigmask()(SIG_BLOCK, NULL, &mask);
    program_blocks = blocked || sigismember(&mask, SAMPLING_SIGNAL);
    sigemptyset(&mask);
    sigaddset(&mask, SAMPLING_SIGNAL);
    next_pthread_sigmask()(SIG_UNBLOCK, &mask, NULL);
}

void signals_end_thread(void)
{
    stack_t current = {0};
    syscall(SYS_sigaltstack, NULL, &current);
    if (lent_stack && current.ss_sp == lent_stack)
        syscall(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL);
    lent_stack = NULL;
}

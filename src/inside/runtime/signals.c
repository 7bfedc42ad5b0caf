#include "runtime/signals.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/blocking.h"
#include "runtime/counting.h"
#include "runtime/sampler.h"
#include "runtime/signal_stack.h"
#include "runtime/spare_signal.h"

#define KERNEL_MASK_SIZE 8
#define BIT(number) (UINT64_C(1) << ((number)-1))
#define NEVER_BLOCKED (BIT(SIGKILL) | BIT(SIGSTOP) | BIT(__SIGRTMIN) | BIT(__SIGRTMIN + 1))

static bool taken_over;
static struct sigaction program_action;
static THREAD_LOCAL bool program_blocks;
static THREAD_LOCAL bool is_deferring;

/* The signals that were blocked along with ours. siglongjmp and raw system calls change the mask
 * behind our back, and if that let one of these through, it let ours through too. */
static THREAD_LOCAL uint64_t witnesses;

/* A handler that blocked ours would have its time charged to the code that it interrupts. So ours
 * is taken out of each mask, and this has the signals that are blocked while that handler runs. */
static uint64_t opened_masks[_NSIG];

DECLARE_NEXT(sigaction)
DECLARE_NEXT(signal)
DECLARE_NEXT(sysv_signal)
DECLARE_NEXT(pthread_sigmask)
DECLARE_NEXT(sigtimedwait)

static uint64_t bits_of(const sigset_t *mask)
{
    return mask->__val[0] & ~(NEVER_BLOCKED | BIT(SAMPLING_SIGNAL));
}

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool still_blocks(const sigset_t *real_mask)
{
    return program_blocks && !(witnesses & ~bits_of(real_mask));
}

/* While the signal is really blocked, samples would pile up in a signalfd. */
static void set_deferring(bool defers)
{
    is_deferring = defers;
    if (this_thread)
        sampler_pause(this_thread, defers && this_thread->sampler.signal == SAMPLING_SIGNAL);
}

/* Leaves the signal pending, as the program expects, at the price of this thread's samples until
 * it next changes its mask. */
static void defer(const siginfo_t *info, ucontext_t *context)
{
    sigaddset(&context->uc_sigmask, SAMPLING_SIGNAL);
    set_deferring(true);
    /* A sample that came meanwhile would absorb the signal. */
    syscall(SYS_rt_sigtimedwait, &(uint64_t){BIT(SAMPLING_SIGNAL)}, NULL, &(struct timespec){0},
            KERNEL_MASK_SIZE);
    bool lost_its_details = info->si_code == SI_USER && !info->si_pid; /* under `ulimit -i` */
    if (info->si_code == SI_TKILL || lost_its_details)
        syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), SAMPLING_SIGNAL);
    else
        kill(getpid(), SAMPLING_SIGNAL);
}

static void deliver(siginfo_t *info, ucontext_t *context)
{
    struct sigaction action = program_action;
    if (!has_handler(&action))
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
            sampler_take_sample(this_thread, info, context, (struct counted_sample){0});
    } else if (still_blocks(&((ucontext_t *)context)->uc_sigmask) &&
               !sigismember(&((ucontext_t *)context)->uc_sigmask, SAMPLING_SIGNAL)) {
        defer(info, context);
    } else { /* A saved mask that blocks it means that sigsuspend or ppoll let it in. */
        deliver(info, context);
    }
}

/* A handler of the program's that does not restart calls is meant to interrupt them. */
static bool install_handler(struct sigaction *previous)
{
    bool interrupts = has_handler(&program_action) && !(program_action.sa_flags & SA_RESTART);
    struct sigaction ours = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | (interrupts ? 0 : SA_RESTART)};
    sigfillset(&ours.sa_mask);
    return !next_sigaction()(SAMPLING_SIGNAL, &ours, previous);
}

void signals_take_over(void)
{
    taken_over = install_handler(&program_action);
}

void signals_borrow(void (*function)(void))
{
    struct sigaction before;
    if (has_handler(&program_action) || next_sigaction()(SAMPLING_SIGNAL, NULL, &before))
        return;
    if (before.sa_sigaction == on_signal) {
        function();
    } else if (!has_handler(&before) && install_handler(NULL)) {
        function();
        next_sigaction()(SAMPLING_SIGNAL, &before, NULL);
    }
}

/* The program's own handler for our signal must not run where it has asked that it should not. */
static void close_masks(void)
{
    for (int number = 1; number < _NSIG; number++) {
        struct sigaction action;
        if (opened_masks[number] && !next_sigaction()(number, NULL, &action)) {
            sigaddset(&action.sa_mask, SAMPLING_SIGNAL);
            next_sigaction()(number, &action, NULL);
        }
        opened_masks[number] = 0;
    }
}

static void set_program_action(const struct sigaction *action)
{
    program_action = *action;
    install_handler(NULL);
    if (!has_handler(action) && signal_for_samples() == SAMPLING_SIGNAL)
        return;
    spare_signal_take(on_signal);
    close_masks();
    if (this_thread)
        sampler_use_signal(this_thread, signal_for_samples());
}

static int set_other_action(int number, const struct sigaction *action, struct sigaction *previous)
{
    struct sigaction opened = action ? *action : (struct sigaction){0};
    bool opens = has_handler(&opened) && sigismember(&opened.sa_mask, SAMPLING_SIGNAL) &&
                 !has_handler(&program_action) && process_is_measured();
    sigdelset(&opened.sa_mask, SAMPLING_SIGNAL);
    if (next_sigaction()(number, opens ? &opened : action, previous))
        return -1;
    if (previous && opened_masks[number])
        sigaddset(&previous->sa_mask, SAMPLING_SIGNAL);
    if (opens || (action && opened_masks[number] && process_is_measured()))
        opened_masks[number] = opens ? bits_of(&opened.sa_mask) | BIT(number) : 0;
    return 0;
}

/* The mask of the handler that the thread is in, if ours was taken out of it; else 0. Only a mask
 * that blocks most signals is evidence of that. */
static uint64_t opened_mask_within(const sigset_t *real_mask)
{
    uint64_t blocked = bits_of(real_mask);
    for (int number = 1; __builtin_popcountll(blocked) > 16 && number < _NSIG; number++)
        if (__builtin_popcountll(opened_masks[number]) > 16 && !(opened_masks[number] & ~blocked))
            return opened_masks[number];
    return 0;
}

static bool is_virtual(int number)
{
    return number == SAMPLING_SIGNAL && taken_over && process_is_measured();
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    KEEP_COUNTING;
    if (!taken_over)
        return next_sigaction()(number, action, previous);
    if (number != SAMPLING_SIGNAL)
        return set_other_action(number, action, previous);
    struct sigaction before = program_action;
    if (action && is_virtual(number))
        set_program_action(action);
    else if (action)
        next_sigaction()(number, action, NULL);
    if (previous)
        *previous = before;
    return 0;
}

static sighandler_t set_program_handler(sighandler_t handler, int flags)
{
    sighandler_t before = program_action.sa_handler;
    set_program_action(&(struct sigaction){.sa_handler = handler, .sa_flags = flags});
    return before;
}

static sighandler_t set_plain_handler(__typeof__(signal) *set, int number, sighandler_t handler)
{
    sighandler_t before = set(number, handler);
    if (before != SIG_ERR && opened_masks[number] && process_is_measured())
        opened_masks[number] = 0;
    return before;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    KEEP_COUNTING;
    return is_virtual(number) ? set_program_handler(handler, SA_RESTART)
                              : set_plain_handler(next_signal(), number, handler);
}

/* What `signal` means in strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    KEEP_COUNTING;
    return is_virtual(number) ? set_program_handler(handler, (int)(SA_RESETHAND | SA_NODEFER))
                              : set_plain_handler(next_sysv_signal(), number, handler);
}

bool signals_blocked_by_program(void)
{
    return program_blocks;
}

static bool blocks_after(bool before, int how, const sigset_t *mask)
{
    bool named = mask && sigismember(mask, SAMPLING_SIGNAL);
    return mask && (named || how == SIG_SETMASK) ? named && how != SIG_UNBLOCK : before;
}

/* The order matters, because a deferred signal arrives inside the call. */
static int change_mask(int how, const sigset_t *mask, sigset_t *previous)
{
    sigset_t real = *mask;
    bool before = program_blocks, after = blocks_after(before, how, mask);
    uint64_t asked = bits_of(mask), old_witnesses = before ? witnesses : 0;
    if (how != SIG_UNBLOCK)
        sigdelset(&real, SAMPLING_SIGNAL);
    if (is_deferring && !blocks_after(true, how, &real))
        set_deferring(false);
    uint64_t kept = how == SIG_BLOCK ? UINT64_MAX : how == SIG_UNBLOCK ? ~asked : asked;
    witnesses = old_witnesses & kept;
    program_blocks = after;
    int failure = next_pthread_sigmask()(how, &real, previous);
    if (failure) {
        program_blocks = before;
        return failure;
    }
    before &= !(old_witnesses & ~bits_of(previous));
    if (!before) {
        uint64_t of_handler = opened_mask_within(previous);
        before = of_handler;
        witnesses = before ? of_handler & kept : asked & ~bits_of(previous);
    }
    program_blocks = blocks_after(before, how, mask);
    if (before)
        sigaddset(previous, SAMPLING_SIGNAL);
    return 0;
}

EXPORT int pthread_sigmask(int how, const sigset_t *mask, sigset_t *previous)
{
    if (!signal_stack_is_lent() ||
        (blocks_after(program_blocks, how, mask) != program_blocks && !process_is_measured()))
        return next_pthread_sigmask()(how, mask, previous);
    sigset_t wanted = {0}, old = {0};
    if (mask)
        wanted = *mask;
    int failure = change_mask(mask ? how : SIG_BLOCK, &wanted, &old);
    if (!failure && previous)
        previous->__val[0] = old.__val[0];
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
    BLOCKING_CALL(next_sigtimedwait(), OPERATION_SLEEP);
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

void signals_begin_thread(void *stack, bool blocked)
{
    signal_stack_lend(stack);
    sigset_t mask;
    next_pthread_sigmask()(SIG_BLOCK, NULL, &mask);
    program_blocks = blocked || sigismember(&mask, SAMPLING_SIGNAL);
    witnesses = bits_of(&mask);
    is_deferring = false;
    sigemptyset(&mask);
    sigaddset(&mask, SAMPLING_SIGNAL);
    next_pthread_sigmask()(SIG_UNBLOCK, &mask, NULL);
}

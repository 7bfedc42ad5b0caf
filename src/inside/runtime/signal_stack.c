#include "runtime/signal_stack.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/guest.h"

#define STACK_OF_SAMPLE 8192 /* beyond the kernel's frame */
#define LEAST_STACK 2048     /* that a kernel accepts */
#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

/* The program's own stack, where it is too small for a sample and ours stands in for it. */
static THREAD_LOCAL stack_t small_stack;
static THREAD_LOCAL void *lent_stack;

static bool is_small(const stack_t *stack)
{
    return !stack->ss_flags && stack->ss_size >= LEAST_STACK &&
           stack->ss_size < MAX(getauxval(AT_MINSIGSTKSZ), 2 * LEAST_STACK) + STACK_OF_SAMPLE;
}

/* Runtimes that found our stack would use it as their own, or unmap it. */
EXPORT int sigaltstack(const stack_t *stack, stack_t *previous)
{
    const stack_t none = {.ss_flags = SS_DISABLE}, ours = {lent_stack, 0, SIGNAL_STACK_SIZE};
    stack_t asked = stack ? *stack : none, hidden = small_stack.ss_size ? small_stack : none;
    bool lends = lent_stack && stack && (asked.ss_flags == SS_DISABLE || is_small(&asked));
    if (syscall(SYS_sigaltstack, lends ? &ours : stack, previous))
        return -1;
    if (stack)
        small_stack = lends && is_small(&asked) ? asked : (stack_t){0};
    if (lent_stack && previous && previous->ss_sp == lent_stack) {
        hidden.ss_flags |= hidden.ss_size ? previous->ss_flags : 0;
        *previous = hidden;
    }
    return 0;
}

void signal_stack_lend(void *stack)
{
    /* Through the wrapper, which after a fork still hides the stack that the parent was lent. */
    stack_t current = {0};
    sigaltstack(NULL, &current);
    lent_stack = stack;
    if (!(current.ss_flags & SS_ONSTACK))
        sigaltstack(&current, NULL);
}

bool signal_stack_is_lent(void)
{
    return lent_stack;
}

void signal_stack_take_back(void)
{
    stack_t current = {0};
    syscall(SYS_sigaltstack, NULL, &current);
    if (lent_stack && current.ss_sp == lent_stack)
        syscall(SYS_sigaltstack,
                small_stack.ss_size ? &small_stack : &(stack_t){.ss_flags = SS_DISABLE}, NULL);
    lent_stack = NULL;
}

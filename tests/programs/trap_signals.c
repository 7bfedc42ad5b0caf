/* Signals, as a code cache gets them wrong. Each case prints the units of work that it did. */
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "units.h"

static volatile long received;
static sigjmp_buf way_out;

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
    sigaction(number, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags},
              NULL);
}

static void start_timer(long microseconds)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static __attribute__((noinline)) long descend(int n)
{
    return n < 2 ? n : descend(n - 1) + descend(n - 2);
}

static long (*volatile indirectly)(int) = descend;

/* The handler must be able to unwind from the interrupted instruction to the program's entry. */
static void inspect(int number, siginfo_t *info, void *context)
{
    void *frames[128];
    Dl_info outermost, own;
    int depth = backtrace(frames, 128);
    if (number != info->si_signo || !context || !dladdr(frames[depth - 1], &outermost) ||
        !dladdr((void *)&received, &own) || outermost.dli_fbase != own.dli_fbase)
        abort();
    work(10);
    received++;
}

/* Most of these signals fall inside the sequences for calls and returns. */
static long storm(void)
{
    void *frame;
    long rounds = 0;
    backtrace(&frame, 1);
    handle(SIGALRM, inspect, SA_RESTART);
    for (start_timer(500); received < 1500; rounds++) {
        work(100);
        if (indirectly(12) != 144 || (rounds % 16 == 0 && getppid() < 0))
            abort();
    }
    start_timer(0);
    return 100 * rounds + 10 * received;
}

static void count_only(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    work(1);
    received++;
}

/* These fall on the way into the dispatcher and out of it. */
static long system_calls(void)
{
    long parent = getppid();
    handle(SIGALRM, count_only, 0);
    for (start_timer(60); received < 20000;)
        if (getppid() != parent)
            abort();
    start_timer(0);
    return received;
}

static void on_other_stack(int number, siginfo_t *info, void *context)
{
    volatile long canary[512];
    (void)info, (void)context;
    for (int i = 0; i < 512; i++)
        canary[i] = i;
    for (int i = 0; number == SIGUSR1 && i < 2000; i++)
        getppid();
    for (int i = 0; i < 512; i++)
        if (canary[i] != i)
            abort();
    work(1);
    __atomic_fetch_add(&received, 1, __ATOMIC_RELAXED);
}

/* Signals nest on an alternate stack while its first handler goes through the dispatcher. */
static long nested(void)
{
    static char stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    handle(SIGUSR1, on_other_stack, SA_ONSTACK);
    handle(SIGALRM, on_other_stack, SA_ONSTACK);
    start_timer(300);
    for (int i = 0; i < 50; i++)
        raise(SIGUSR1);
    start_timer(0);
    return received;
}

static void jump_out(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    work(1);
    siglongjmp(way_out, 1);
}

static __attribute__((noinline)) void fill(volatile long *words)
{
    for (;;)
        *words++ = 1;
}

/* Each fault ends a loop that has no counter inside. */
static long jumps(void)
{
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + 4096, 4096, PROT_NONE);
    handle(SIGSEGV, jump_out, 0);
    for (received = 0; received < 100; received++)
        if (!sigsetjmp(way_out, 1))
            fill((long *)pages);
    work(1000);
    return 1100;
}

extern const char faulting[];

static void skip(int number, siginfo_t *info, void *argument)
{
    greg_t *registers = ((ucontext_t *)argument)->uc_mcontext.gregs;
    if (number != SIGILL || info->si_addr != faulting || registers[REG_RIP] != (greg_t)faulting)
        abort();
    registers[REG_RIP] += 2;
    registers[REG_RAX] = 500;
}

static __attribute__((noinline)) long fault(void)
{
    long answer = 0;
    __asm__ volatile("faulting: ud2" : "+a"(answer));
    return answer;
}

/* The handler emulates an instruction, and is then reset. */
static long emulation(void)
{
    struct sigaction shown;
    handle(SIGILL, skip, SA_RESETHAND);
    sigaction(SIGILL, NULL, &shown);
    if (shown.sa_sigaction != skip || !(shown.sa_flags & SA_RESETHAND))
        abort();
    long units = fault();
    sigaction(SIGILL, NULL, &shown);
    work(units);
    return shown.sa_handler == SIG_DFL ? units : -1;
}

static long wild_call(void)
{
    static char not_code[16];
    handle(SIGSEGV, jump_out, 0);
    /* So often that samples fall between the call and its fault. */
    for (received = 0; received < 300; received++)
        if (!sigsetjmp(way_out, 1))
            ((void (*)(void))not_code)();
    work(9);
    return 309;
}

static ucontext_t contexts[2];

static void take_turns(void)
{
    for (;; swapcontext(&contexts[1], &contexts[0]))
        work(3);
}

static long coroutines(void)
{
    static char stack[65536];
    getcontext(&contexts[1]);
    contexts[1].uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&contexts[1], take_turns, 0);
    for (received = 0; received < 1000; received++)
        swapcontext(&contexts[0], &contexts[1]);
    return 3000;
}

MAIN(CASE(storm), CASE(system_calls), CASE(nested), CASE(jumps), CASE(emulation), CASE(wild_call),
     CASE(coroutines))

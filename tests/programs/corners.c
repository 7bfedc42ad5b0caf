/* corners CASE [PLUGIN]: rarely used corners of signals, of the loader and of exit. Each case
 * prints what it saw, which must be the same under eaves. */
#include <dlfcn.h>
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clocks.h"

static const char *plugin;
static volatile sig_atomic_t received;
static sigjmp_buf saved;

static __attribute__((noinline)) void compute(void)
{
    BURN(0.1);
}

static void count_signal(int number)
{
    (void)number;
    received = received + 1;
}

static void small_stack(void)
{
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, 4096, PROT_NONE);
    stack_t own = {pages + 4096, 0, 4096}, seen;
    int failed = sigaltstack(&own, NULL);
    compute();
    sigaltstack(NULL, &seen);
    printf("failed %d, own %d, size %zu\n", failed, seen.ss_sp == own.ss_sp, seen.ss_size);
}

static void block_all(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
}

static void show_delivery(void)
{
    sigset_t mask;
    compute();
    raise(SIGURG);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf("received %d, blocked %d\n", received, sigismember(&mask, SIGURG));
}

static void mask_by_jump(void)
{
    signal(SIGURG, count_signal);
    if (!sigsetjmp(saved, 1)) {
        block_all();
        siglongjmp(saved, 1);
    }
    show_delivery();
}

static void mask_by_system_call(void)
{
    unsigned long none = 0;
    signal(SIGURG, count_signal);
    block_all();
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof none);
    show_delivery();
}

static void interrupted_read(void)
{
    int ends[2];
    char byte;
    timer_t timer;
    sigaction(SIGURG, &(struct sigaction){.sa_handler = count_signal}, NULL);
    compute();
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{0, 50000000}, {0, 50000000}}, NULL);
    alarm(20);
    printf("interrupted %d\n", !pipe(ends) && read(ends[0], &byte, 1) < 0 && errno == EINTR);
}

static void through_signalfd(void)
{
    sigset_t all;
    struct signalfd_siginfo info;
    sigfillset(&all);
    compute();
    block_all();
    int descriptor = signalfd(-1, &all, SFD_NONBLOCK);
    raise(SIGURG);
    compute();
    while (read(descriptor, &info, sizeof info) > 0)
        printf("signal %u\n", info.ssi_signo);
}

/* Some of these meet a sample, which is the same signal. */
static void held_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    signal(SIGURG, count_signal);
    compute();
    for (int i = 0; i < 30000; i++) {
        block_all();
        raise(SIGURG);
        sigprocmask(SIG_SETMASK, &none, NULL);
    }
    printf("received %d\n", received);
}

static void second_namespace(void)
{
    void (*work)(void) =
        (void (*)(void))dlsym(dlmopen(LM_ID_NEWLM, plugin, RTLD_NOW), "plugin_work");
    compute();
    for (double began = cpu_now(); cpu_now() < began + 0.2;)
        work();
    puts("done");
}

static void quick(void)
{
    compute();
    puts("done");
    fflush(stdout);
    quick_exit(7);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"small_stack", small_stack},
                 {"mask_by_jump", mask_by_jump},
                 {"mask_by_system_call", mask_by_system_call},
                 {"interrupted_read", interrupted_read},
                 {"through_signalfd", through_signalfd},
                 {"held_signals", held_signals},
                 {"second_namespace", second_namespace},
                 {"quick", quick}};
    plugin = words[count - 1];
    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(words[1], cases[i].name))
            cases[i].run();
    return 0;
}

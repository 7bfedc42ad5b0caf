/* awkward CASE: uses of signals, limits and symbols that a profiler could change. Each case prints
 * what it saw, and the same on every run. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clocks.h"

#define MEGABYTE ((size_t)1 << 20)

extern int MPI_Initialized(int *flag) __attribute__((weak));

static atomic_int received, last_code, is_over;

static void note(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    last_code = info->si_code;
    received++;
}

static void handle(int number)
{
    sigaction(number, &(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO}, NULL);
}

static void await_signals(int count)
{
    for (double end = now() + 5; received < count && now() < end;)
        continue;
}

/* CLD_EXITED, POLL_IN, SEGV_MAPERR and FPE_INTDIV are all code 1. */
static int child_ends(void)
{
    handle(SIGCHLD);
    if (!fork())
        _exit(0);
    await_signals(1);
    return printf("received %d, code %d\n", received, last_code) < 0;
}

static int input_is_ready(void)
{
    int ends[2];
    handle(SIGURG);
    if (pipe(ends) || fcntl(ends[0], F_SETOWN, getpid()) || fcntl(ends[0], F_SETSIG, SIGURG) ||
        fcntl(ends[0], F_SETFL, O_ASYNC) || write(ends[1], "", 1) != 1)
        return 1;
    await_signals(1);
    return printf("received %d, code %d\n", received, last_code) < 0;
}

static void report_crash(int number)
{
    (void)!write(STDOUT_FILENO, "crashed\n", 8);
    signal(number, SIG_DFL);
}

static int handled_crash(void)
{
    static int *volatile nowhere = (int *)8;
    signal(SIGSEGV, report_crash);
    return *nowhere;
}

static void *spin(void *unused)
{
    while (!is_over)
        pthread_testcancel();
    return unused;
}

/* As Go preempts: the next signal is sent only once the last has arrived. */
static int acknowledged_signals(void)
{
    pthread_t thread;
    void *outcome = NULL;
    int lost = 0;
    handle(SIGURG);
    pthread_create(&thread, NULL, spin, NULL);
    for (double end = now() + 1; !lost && now() < end;) {
        int wanted = received + 1;
        pthread_kill(thread, SIGURG);
        await_signals(wanted);
        lost = received < wanted;
    }
    pthread_cancel(thread);
    pthread_join(thread, &outcome);
    return printf("lost %d, cancelled %d\n", lost, outcome == PTHREAD_CANCELED) < 0;
}

static __attribute__((noinline)) void checkpoint(int number)
{
    sigset_t mask;
    BURN(0.2);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    last_code = sigismember(&mask, SIGURG) + number - SIGUSR1;
}

static int blocking_handler(void)
{
    struct sigaction action = {.sa_handler = checkpoint};
    sigset_t mask;
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    BURN(0.1);
    sigaction(SIGUSR1, NULL, &action);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    return printf("blocked in the action %d, inside %d, after %d\n",
                  sigismember(&action.sa_mask, SIGURG), last_code, sigismember(&mask, SIGURG)) < 0;
}

static size_t status_megabytes(const char *field)
{
    char line[256];
    size_t kilobytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, field, strlen(field)))
            kilobytes = strtoul(line + strlen(field), NULL, 10);
    fclose(status);
    return kilobytes / 1024;
}

static void *compute(void *unused)
{
    BURN(0.02);
    return unused;
}

static int run_thread(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, MEGABYTE / 4);
    return pthread_create(&thread, &attributes, compute, NULL) || pthread_join(thread, NULL);
}

static int locks_memory(void)
{
    static char own[2 * MEGABYTE];
    unsigned char is_resident = 0;
    int failed = mlockall(MCL_CURRENT | MCL_FUTURE), thread_failed = run_thread();
    char *page = own + MEGABYTE - (size_t)own % 4096;
    mincore(page, 1, &is_resident);
    return printf("failed %d %d, own memory resident %d, under 100 MB %d\n", failed, thread_failed,
                  is_resident, status_megabytes("VmHWM:") < 100) < 0;
}

static int grows_heap(void)
{
    int steps = 0;
    while (steps < 40 && (intptr_t)sbrk(100 * MEGABYTE) != -1)
        steps++;
    return printf("%d00 MB\n", steps) < 0;
}

static int can_map(size_t megabytes)
{
    void *memory = mmap(NULL, megabytes * MEGABYTE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory != MAP_FAILED && !munmap(memory, megabytes * MEGABYTE);
}

static int limits(int resource, const char *script)
{
    struct rlimit limit = {500 * MEGABYTE, 600 * MEGABYTE};
    int failed = setrlimit(resource, &limit) || run_thread();
    getrlimit(resource, &limit);
    printf("failed %d, limits %lu %lu, fits %d %d\n", failed, limit.rlim_cur, limit.rlim_max,
           can_map(470), can_map(530));
    limit.rlim_max++;
    printf("raising failed %d\n", setrlimit(resource, &limit) && errno == EPERM);
    fflush(stdout);
    failed = system(script); // NOLINT(cert-env33-c)
    execl("/nonexistent", "", NULL);
    printf("failed %d, fits %d\n", failed, can_map(470));
    fflush(stdout);
    return execl("/bin/sh", "sh", "-c", script, NULL);
}

static int limits_address_space(void)
{
    return limits(RLIMIT_AS, "ulimit -S -v; ulimit -H -v");
}

static int limits_data(void)
{
    return limits(RLIMIT_DATA, "ulimit -S -d; ulimit -H -d");
}

static int probes_for_mpi(void)
{
    void *self = dlopen(NULL, RTLD_NOW);
    printf("weak %d, global %d, next %d, Fortran %d\n", MPI_Initialized != NULL,
           dlsym(RTLD_DEFAULT, "MPI_Init") != NULL, dlsym(RTLD_NEXT, "MPI_Comm_rank") != NULL,
           dlsym(self, "mpi_init_") != NULL);
    return printf("has a message %d\n", dlerror() != NULL) < 0;
}

static int two_threads(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, compute, NULL);
    compute(NULL);
    return pthread_join(thread, NULL) || puts("done") < 0;
}

static int raw_exit(void)
{
    BURN(0.05);
    return (int)syscall(SYS_exit_group, 0);
}

static int raw_exec(void)
{
    BURN(0.1);
    return (int)syscall(SYS_execve, "/bin/echo", (const char *[]){"echo", "done", NULL}, environ);
}

#ifdef OWN_OPTIONS
const char *__asan_default_options(void) // NOLINT(bugprone-reserved-identifier)
{
    return "detect_leaks=0";
}
#endif

int main(int count, char **words)
{
#define CASE(name)  \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {CASE(child_ends),       CASE(input_is_ready),
                 CASE(handled_crash),    CASE(acknowledged_signals),
                 CASE(blocking_handler), CASE(locks_memory),
                 CASE(grows_heap),       CASE(limits_address_space),
                 CASE(limits_data),      CASE(probes_for_mpi),
                 CASE(two_threads),      CASE(raw_exit),
                 CASE(raw_exec)};
    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(words[1], cases[i].name))
            return cases[i].run();
    return 2;
}

/* guest CASE: things that programs do and profilers have broken. Each case prints what it saw. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clocks.h"

static char **words;

static __attribute__((noinline)) void *compute(void *seconds)
{
    BURN(*(double *)seconds);
    return NULL;
}

static void compute_for(double seconds)
{
    compute(&seconds);
}

static int burn(void)
{
    compute_for(strtod(words[2], NULL));
    return 0;
}

static int echo(void)
{
    for (char **word = words + 2; *word; word++)
        printf("[%s]\n", *word);
    for (int byte; (byte = getchar()) != EOF;)
        putchar(byte);
    printf("errno %d, next descriptor %d\n", errno, open("/dev/null", O_RDONLY));
    printf("children %d\n", waitpid(-1, NULL, WNOHANG | __WALL));
    return 43;
}

static int crash(void)
{
    compute_for(0.1);
    return raise(SIGSEGV);
}

static int sleeps(void)
{
    pthread_t thread;
    double seconds = 0.9;
    struct epoll_event event;
    pthread_create(&thread, NULL, compute, &seconds);
    double began = now();
    int failed = poll(NULL, 0, 300) || nanosleep(&(struct timespec){0, 300000000}, NULL) ||
                 epoll_wait(epoll_create1(0), &event, 1, 300);
    double slept = now() - began;
    for (int i = 0; i < 2000 && !failed; i++) { /* Samples arrive between these, too. */
        for (volatile int spin = 0; spin < 50000; spin++)
            continue;
        failed = nanosleep(&(struct timespec){0, 1000}, NULL);
    }
    pthread_join(thread, NULL);
    printf("{\"failed\": %d, \"slept\": %f}\n", failed, slept);
    return 0;
}

static pthread_barrier_t all_alive;

static void *compute_and_stay(void *seconds)
{
    compute(seconds);
    pthread_barrier_wait(&all_alive);
    pthread_barrier_wait(&all_alive);
    return NULL;
}

static int print_cpu(int opened)
{
    printf("{\"opened\": %d, \"cpu\": %f}\n", opened, read_clock(CLOCK_PROCESS_CPUTIME_ID));
    return 0;
}

static int live_threads(void)
{
    static pthread_t threads[600];
    pthread_attr_t small;
    double seconds = 0.002;
    int opened = 0;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 65536);
    pthread_barrier_init(&all_alive, NULL, 601);
    for (int i = 0; i < 600; i++)
        if (pthread_create(&threads[i], &small, compute_and_stay, &seconds))
            return 1;
    pthread_barrier_wait(&all_alive);
    for (int i = 0; i < 200; i++)
        opened += open("/dev/null", O_RDONLY) >= 0;
    pthread_barrier_wait(&all_alive);
    for (int i = 0; i < 600; i++)
        pthread_join(threads[i], NULL);
    return print_cpu(opened);
}

static int short_threads(void)
{
    double seconds = 1e-5;
    for (int i = 0; i < 10000; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, compute, &seconds) || pthread_join(thread, NULL))
            return 1;
    }
    return print_cpu(0);
}

static int unequal_threads(void)
{
    pthread_t threads[4];
    double seconds[] = {0.1, 0.2, 0.3, 0.4};
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, compute, &seconds[i]);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;

static void *compute_sleep_and_wait(void *unused)
{
    double began = now();
    compute_for(0.4);
    usleep(400000);
    pthread_barrier_wait(&all_alive);
    pthread_mutex_lock(&held);
    printf("{\"cpu\": %f, \"lived\": %f}\n", cpu_now(), now() - began);
    return unused;
}

static int blocked(void)
{
    pthread_t thread;
    pthread_barrier_init(&all_alive, NULL, 2);
    pthread_mutex_lock(&held);
    pthread_create(&thread, NULL, compute_sleep_and_wait, NULL);
    pthread_barrier_wait(&all_alive);
    usleep(400000);
    pthread_mutex_unlock(&held);
    return pthread_join(thread, NULL);
}

static __attribute__((noinline)) void in_forked_child(void)
{
    BURN(0.2);
}

static int children(void)
{
    char *again[] = {words[0], "burn", "0.1", NULL};
    pid_t child = fork();
    if (!child) {
        in_forked_child();
        execv(again[0], again);
    }
    if (posix_spawn(&child, again[0], NULL, NULL, again, environ))
        return 1;
    execv("/no/such/program", again);
    for (int status; wait(&status) > 0;)
        if (status)
            return 1;
    return 0;
}

static volatile sig_atomic_t received;

static void count_signal(int number)
{
    (void)number;
    received = received + 1;
}

static int own_signals(void)
{
    struct sigaction before;
    sigset_t all, mask;
    stack_t stack;
    sigaction(SIGURG, &(struct sigaction){.sa_handler = count_signal}, &before);
    sigaltstack(NULL, &stack);
    compute_for(0.1);
    raise(SIGURG);
    printf("default %d, stack %d, received %d\n", before.sa_handler == SIG_DFL, stack.ss_flags,
           received);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    compute_for(0.1);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf("blocked %d, pending %d\n", sigismember(&mask, SIGURG),
           sigtimedwait(&all, NULL, &(struct timespec){0, 0}));
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    for (int descriptor = 3; descriptor < 1024; descriptor++)
        close(descriptor);
    compute_for(0.1);
    return 0;
}

static int count_interrupts(void)
{
    signal(SIGINT, count_signal);
    fclose(fopen("ready", "w"));
    while (!received)
        usleep(1000);
    for (int i = 0; i < 30; i++)
        usleep(10000);
    printf("%d\n", received);
    return 0;
}

static int forever(void)
{
    compute_for(0.3);
    fclose(fopen("ready", "w"));
    compute_for(600);
    return 0;
}

static int fill_disk(void)
{
    static char block[4096];
    int file = open(words[2], O_WRONLY | O_CREAT, 0600);
    compute_for(0.1);
    while (write(file, block, sizeof block) > 0)
        continue;
    compute_for(0.1);
    return unequal_threads() || puts("done") < 0;
}

int main(int count, char **arguments)
{
#define CASE(name)  \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {CASE(burn),
                 CASE(echo),
                 CASE(crash),
                 CASE(sleeps),
                 CASE(live_threads),
                 CASE(short_threads),
                 CASE(unequal_threads),
                 CASE(blocked),
                 CASE(children),
                 CASE(own_signals),
                 CASE(count_interrupts),
                 CASE(forever),
                 CASE(fill_disk)};
    words = arguments;
    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(words[1], cases[i].name))
            return cases[i].run();
    return 2;
}

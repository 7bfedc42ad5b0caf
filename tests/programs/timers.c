/* TAU's timers. The first argument chooses a case. With -finstrument-functions and no TAU.h, the
 * compiler makes the timers. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clocks.h"

#ifdef PROFILING_ON
#include <TAU.h>
#else
#define TAU_START(name)
#define TAU_STOP(name)
#endif

#define FUNCTION static __attribute__((noinline, noclone)) void

static volatile double sum;

#define OPERATE(count)                \
    for (int i = 0; i < (count); i++) \
    sum = sum + 0.5

FUNCTION f1(void)
{
    TAU_START("f1");
    OPERATE(10);
    TAU_STOP("f1");
}

FUNCTION f2(void)
{
    TAU_START("f2");
    OPERATE(20);
    TAU_STOP("f2");
}

FUNCTION foo(void)
{
    TAU_START("foo");
    OPERATE(30);
    f1();
    f2();
    OPERATE(40);
    TAU_STOP("foo");
}

/* 2 ^ (depth + 1) - 1 calls, each on a path of its own. */
FUNCTION left(int depth);

FUNCTION right(int depth)
{
    if (depth)
        left(depth - 1), right(depth - 1);
}

FUNCTION left(int depth)
{
    OPERATE(1);
    if (depth)
        left(depth - 1), right(depth - 1);
}

static jmp_buf way_back;

FUNCTION thrower(void)
{
    longjmp(way_back, 1);
}

FUNCTION middle(void)
{
    thrower();
}

FUNCTION jumps(void)
{
    for (volatile int pass = 0; pass < 1000; pass++)
        if (!setjmp(way_back))
            middle();
    f1();
}

FUNCTION timed(void)
{
    TAU_START("timed");
    double began = now();
    usleep(50000);
    BURN(0.05);
    printf("%f\n", now() - began);
    TAU_STOP("timed");
}

#ifdef PROFILING_ON
static void overlap(void)
{
    TAU_START("a");
    OPERATE(1);
    TAU_START("b");
    OPERATE(10);
    TAU_STOP("a");
    OPERATE(100);
    TAU_STOP("b");
    TAU_STOP("never started");
}

static void whole_interface(void)
{
    TAU_PROFILE_TIMER(outer, "outer", "void (int)", TAU_USER1 | TAU_IO)
    TAU_PROFILE_SET_NODE(0)
    TAU_START("purged");
    TAU_STOP("purged");
    TAU_DB_PURGE()
    TAU_PROFILE_START(outer)
    TAU_METADATA("problem", "first")
    TAU_METADATA("neighbour", "kept")
    TAU_METADATA("problem", "longer")
    TAU_METADATA("problem", "ring <demo> & \"more\"")
    TAU_REGISTER_EVENT(residual, "residual")
    TAU_REGISTER_CONTEXT_EVENT(size, "size")
    for (int step = 1; step <= 3; step++) {
        TAU_DYNAMIC_TIMER_START("step")
        TAU_EVENT(residual, step)
        TAU_DYNAMIC_TIMER_STOP("step")
    }
    TAU_CONTEXT_EVENT(size, 8)
    TAU_TRIGGER_EVENT("residual", 6);
    void *made = NULL;
    TAU_PROFILER_CREATE(made, "a \"made\"\none", "", TAU_DEFAULT)
    TAU_PROFILER_START(made)
    TAU_DISABLE_INSTRUMENTATION()
    f1();
    TAU_ENABLE_INSTRUMENTATION()
    TAU_PROFILER_STOP(made)
    TAU_DB_DUMP()
    TAU_STATIC_PHASE_START("phase");
    TAU_STATIC_PHASE_STOP("phase");
    TAU_PROFILE_STOP(outer)
    if (!fork())
        exit(0);
    wait(NULL);
    (void)!chdir("/");
}
#endif

int main(int count, char **words)
{
    const char *name = count > 1 ? words[1] : "";
#ifdef PROFILING_ON
    if (!strcmp(name, "overlap"))
        overlap();
    if (!strcmp(name, "whole"))
        whole_interface();
#endif
    if (!strcmp(name, "foo") || !strcmp(name, "killed"))
        foo();
    if (!strcmp(name, "tree") && count > 2)
        left((int)strtol(words[2], NULL, 10));
    if (!strcmp(name, "jumps"))
        jumps();
    if (!strcmp(name, "timed"))
        timed();
    if (!strcmp(name, "killed"))
        raise(SIGKILL);
    return 0;
}

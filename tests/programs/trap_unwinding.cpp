// Unwinding through counted code. Each case prints the units of work that it did.
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <stdexcept>

#include "units.h"

static std::atomic<long> destroyed, ready;

struct Guard {
    ~Guard()
    {
        work(7);
        destroyed++;
    }
};

static __attribute__((noinline)) void throw_from(int depth)
{
    Guard guard;
    if (!depth)
        throw std::runtime_error("on purpose");
    throw_from(depth - 1);
}

static long exceptions()
{
    for (int i = 0; i < 200; i++) {
        try {
            throw_from(4);
        } catch (const std::exception &) {
            work(1);
        }
    }
    return 200 + 7 * destroyed;
}

static void *sleep_for_ever(void *)
{
    Guard guard;
    for (ready++;;)
        pause();
}

static long cancellation()
{
    for (int i = 1; i <= 20; i++) {
        pthread_t thread;
        pthread_create(&thread, nullptr, sleep_for_ever, nullptr);
        while (ready < i)
            usleep(100);
        usleep(1000);
        pthread_cancel(thread);
        pthread_join(thread, nullptr);
    }
    return destroyed == 20 ? 140 : -1;
}

static jmp_buf way_out;

static __attribute__((noinline)) void jump_from(int depth)
{
    work(1);
    if (depth)
        jump_from(depth - 1);
    longjmp(way_out, 1);
}

static long long_jumps()
{
    for (ready = 0; ready < 100; ready++)
        if (!setjmp(way_out))
            jump_from(4);
    return 500;
}

MAIN(CASE(exceptions), CASE(cancellation), CASE(long_jumps))

// mixture SEED PLUGIN: threads that do, in a random order, all that a profiler could disturb.
// The output depends only on the seed.
#include <dlfcn.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <stdexcept>
#include <thread>
#include <type_traits>
#include <vector>

static char *program, *plugin_path;
static thread_local volatile sig_atomic_t received;
static thread_local sigjmp_buf escape;

static long compute(long size)
{
    double sum = 0;
    errno = EDOM;
    for (long i = 1; i < 2000 * size; i++)
        sum += std::sqrt(static_cast<double>(i));
    return static_cast<long>(sum) + errno;
}

static __attribute__((noinline)) long descend(long depth)
{
    std::vector<long> to_destroy(10, depth);
    if (!depth)
        throw std::runtime_error(std::to_string(compute(5)));
    return descend(depth - 1) + to_destroy[0];
}

static long throw_and_catch(long size)
{
    try {
        return descend(size);
    } catch (const std::exception &caught) {
        return strtol(caught.what(), nullptr, 10);
    }
}

static long load_and_unload(long size)
{
    void *plugin = dlopen(plugin_path, RTLD_NOW);
    reinterpret_cast<void (*)()>(dlsym(plugin, "plugin_work"))();
    double twice =
        reinterpret_cast<double (*)(double)>(dlsym(plugin, "mpi_start"))(static_cast<double>(size));
    return dlclose(plugin) + static_cast<long>(twice);
}

static long status_of(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

static long fork_and_work(long size)
{
    pid_t child = fork();
    if (!child)
        _exit(static_cast<int>(compute(size) & 127));
    return status_of(child);
}

static long fork_and_exec(long)
{
    pid_t child = fork();
    if (!child)
        _exit(execl(program, program, nullptr));
    return status_of(child);
}

static long spawn(long)
{
    pid_t child = 0;
    char *words[] = {program, nullptr};
    return posix_spawn(&child, program, nullptr, nullptr, words, environ) + status_of(child);
}

static long signal_self(long size)
{
    received = 0;
    raise(size % 2 ? SIGUSR1 : SIGURG);
    return received;
}

static long hold_a_signal(long size)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    long early = signal_self(size) + compute(size) + received;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return early + 1000L * received;
}

static long fault_and_jump(long size)
{
    if (!sigsetjmp(escape, 1))
        *reinterpret_cast<volatile long *>(8 * size) = 0;
    return size;
}

static long start_a_thread(long size)
{
    long result = 0;
    std::thread([&] { result = throw_and_catch(size) + signal_self(size); }).join();
    return result;
}

static void *compute_until_cancelled(void *)
{
    while (compute(1))
        pthread_testcancel();
    return nullptr;
}

static long cancel_a_thread(long size)
{
    pthread_t thread;
    void *result = nullptr;
    if (pthread_create(&thread, nullptr, compute_until_cancelled, nullptr))
        abort();
    long own = compute(size);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    return own + (result == PTHREAD_CANCELED);
}

static unsigned long mix(unsigned long seed)
{
    static long (*const actions[])(long) = {
        compute,     throw_and_catch, load_and_unload, fork_and_work,  fork_and_exec,  spawn,
        signal_self, hold_a_signal,   fault_and_jump,  start_a_thread, cancel_a_thread};
    std::mt19937 random(seed);
    for (int step = 0; step < 20; step++) {
        auto action = actions[random() % std::extent<decltype(actions)>::value];
        seed = seed * 31 + action(static_cast<long>(1 + random() % 100));
    }
    return seed;
}

static void handle(int number)
{
    if (number == SIGSEGV)
        siglongjmp(escape, 1);
    if (number != SIGALRM)
        received = received + 1;
}

int main(int count, char **words)
{
    if (count != 3)
        return static_cast<int>(throw_and_catch(20) & 127);
    program = words[0];
    plugin_path = words[2];
    unsigned long seed = strtoul(words[1], nullptr, 10), results[4] = {};
    for (int number : {SIGUSR1, SIGURG, SIGSEGV, SIGALRM})
        signal(number, handle);
    itimerval often = {{0, 700}, {0, 700}};
    setitimer(ITIMER_REAL, &often, nullptr);
    std::vector<std::thread> threads;
    for (size_t i = 1; i < std::extent<decltype(results)>::value; i++)
        threads.emplace_back([&, i] { results[i] = mix(4 * seed + i); });
    results[0] = mix(4 * seed);
    for (auto &thread : threads)
        thread.join();
    for (unsigned long result : results)
        printf("%lx\n", result);
}

#include "base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE ((size_t)64 << 10)

struct spawn {
    const char *const *arguments;
    int descriptor, number;
    bool is_detached;
    char *stack;
    volatile bool failed;
};

/* These two run in the caller's memory, as after vfork. Raw system calls bypass the runtime's own
 * execve, and are no cancellation points. */
static int become_program(void *argument)
{
    struct spawn *spawn = argument;
    dup2(spawn->descriptor, spawn->number);
    fcntl(spawn->number, F_SETFD, 0);
    if (spawn->is_detached) {
        setsid();
        syscall(SYS_close, STDERR_FILENO); /* In a container, the loader may refuse it. */
    }
    syscall(SYS_execve, spawn->arguments[0], spawn->arguments, environ);
    spawn->failed = true;
    return 1;
}

static int go_between(void *argument)
{
    struct spawn *spawn = argument;
    int child = clone(become_program, spawn->stack, CLONE_VM | CLONE_VFORK | SIGCHLD, spawn);
    if (child < 0)
        spawn->failed = true;
    else if (!spawn->is_detached)
        syscall(SYS_wait4, child, NULL, 0, NULL);
    return 0;
}

/* The go-between has no exit signal. The program itself would regain one at exec. */
static bool start(struct spawn spawn)
{
    char *stacks =
        mmap(NULL, 2 * STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stacks == MAP_FAILED)
        return false;
    spawn.stack = stacks + STACK_SIZE;
    uint64_t all = ~UINT64_C(0), previous;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &previous, sizeof all);
    int child = clone(go_between, stacks + 2 * STACK_SIZE, CLONE_VM | CLONE_VFORK, &spawn);
    if (child < 0 && errno == EINVAL) /* qemu-user insists on the signal */
        child =
            clone(go_between, stacks + 2 * STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, &spawn);
    if (child > 0)
        syscall(SYS_wait4, child, NULL, __WALL, NULL);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &previous, NULL, sizeof all);
    munmap(stacks, 2 * STACK_SIZE);
    return child > 0 && !spawn.failed;
}

bool spawn_detached(const char *const *arguments, int descriptor, int number)
{
    return start((struct spawn){arguments, descriptor, number, .is_detached = true});
}

bool spawn_and_read(const char *const *arguments, char *output, size_t size)
{
    int file = (int)syscall(SYS_memfd_create, "eaves", MFD_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = start((struct spawn){arguments, file, STDOUT_FILENO, .is_detached = false})
                         ? pread(file, output, size, 0)
                         : 0;
    close(file);
    bool fits = length > 0 && (size_t)length < size;
    output[fits ? length : 0] = '\0';
    return fits;
}

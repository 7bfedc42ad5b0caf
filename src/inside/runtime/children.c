/* A process that ends by a raw system call, as Go's do, looks like one that was killed. Only its
 * parent learns the difference, so these wrappers pass it on to the collector. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "runtime/blocking.h"

DECLARE_NEXT(wait4)
DECLARE_NEXT(waitid)
DECLARE_NEXT(system)
DECLARE_NEXT(pclose)

static int noted(pid_t child, int status)
{
    if (process.active && status != -1 && (WIFEXITED(status) || WIFSIGNALED(status)))
        node_note_reaped(process.node.board, child, status);
    return status;
}

EXPORT pid_t wait4(pid_t wanted, int *status, int options, struct rusage *usage)
{
    BLOCKING_CALL(next_wait4(), OPERATION_SLEEP);
    int own = 0, *place = status ? status : &own;
    pid_t child = next_wait4()(wanted, place, options, usage);
    if (child > 0)
        noted(child, *place);
    return child;
}

EXPORT pid_t wait3(int *status, int options, struct rusage *usage)
{
    return wait4(-1, status, options, usage);
}

EXPORT pid_t waitpid(pid_t wanted, int *status, int options)
{
    return wait4(wanted, status, options, NULL);
}

EXPORT pid_t wait(int *status)
{
    return wait4(-1, status, 0, NULL);
}

EXPORT int waitid(idtype_t kind, id_t wanted, siginfo_t *info, int options)
{
    BLOCKING_CALL(next_waitid(), OPERATION_SLEEP);
    int failure = next_waitid()(kind, wanted, info, options);
    if (failure || !info || !info->si_pid)
        return failure;
    if (info->si_code == CLD_EXITED)
        noted(info->si_pid, W_EXITCODE(info->si_status, 0));
    else if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
        noted(info->si_pid, info->si_status);
    return 0;
}

EXPORT int system(const char *command)
{
    BLOCKING_CALL(next_system(), OPERATION_SLEEP);
    int status = next_system()(command);
    return command ? noted(-process.pid, status) : status;
}

EXPORT int pclose(FILE *stream)
{
    BLOCKING_CALL(next_pclose(), OPERATION_SLEEP);
    return noted(-process.pid, next_pclose()(stream));
}

#include "launch/supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

/* A batch system signals a job's processes one by one. */
#define WITNESS_PATIENCE (50 * MILLISECOND)

/* Those of job control are left out: the whole group stops and continues together. */
static sigset_t awaited_signals(void)
{
    static const int numbers[] = {SIGCHLD, SIGHUP,  SIGINT,    SIGQUIT, SIGTERM, SIGUSR1,
                                  SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU, SIGXFSZ,
                                  SIGABRT, SIGURG,  SIGPIPE,   SIGPWR,  SIGIO};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < LENGTH(numbers); i++)
        sigaddset(&set, numbers[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&set, number);
    return set;
}

static void die_with(pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        raise(SIGKILL);
}

/* A signal does not say whether it was sent to one process or to its group, and a second SIGINT
 * makes many programs quit without saving. So an idle member of the group says if it got it too. */
static __attribute__((noreturn)) void bear_witness(int channel)
{
    prctl(PR_SET_NAME, "signal-witness");
    for (int standard = 0; standard < 3; standard++)
        if (standard != channel)
            close(standard);
    for (unsigned char number; read(channel, &number, 1) == 1;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, number);
        bool received = sigtimedwait(&asked, NULL, &(struct timespec){0, WITNESS_PATIENCE}) > 0;
        (void)!write(channel, &received, 1);
    }
    _exit(0);
}

static void start_witness(struct supervision *supervision)
{
    int ends[2];
    supervision->witness = supervision->channel = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return;
    supervision->channel = ends[0];
    supervision->witness = fork();
    if (!supervision->witness) {
        close(ends[0]);
        bear_witness(ends[1]);
    }
    close(ends[1]);
}

static bool child_got_it_too(const struct supervision *supervision, int number)
{
    unsigned char byte = (unsigned char)number;
    return send(supervision->channel, &byte, 1, MSG_NOSIGNAL) == 1 &&
           read(supervision->channel, &byte, 1) == 1 && byte &&
           getpgid(supervision->child) == getpgrp();
}

bool supervise_start(struct supervision *supervision, char *const *command, struct error *error)
{
    sigset_t awaited = awaited_signals(), original_mask;
    struct sigaction original_action;
    sigprocmask(SIG_BLOCK, &awaited, &original_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original_action);
    start_witness(supervision);

    /* The pipe closes at exec, or carries the reason why there was none. */
    int report[2], cause = 0;
    pid_t parent = getpid();
    if (pipe2(report, O_CLOEXEC) || (supervision->child = fork()) < 0)
        return fail(error, "cannot start %s: %s; check `ulimit -u` and `ulimit -n`", command[0],
                    strerror(errno));
    if (!supervision->child) {
        die_with(parent);
        sigaction(SIGCHLD, &original_action, NULL);
        sigprocmask(SIG_SETMASK, &original_mask, NULL);
        execvp(command[0], command);
        (void)!write(report[1], &errno, sizeof errno);
        _exit(1);
    }
    close(report[1]);
    (void)!read(report[0], &cause, sizeof cause);
    close(report[0]);
    return !cause ||
           fail(error, "cannot run %s: %s; check that it runs without eaves%s", command[0],
                strerror(cause), cause == ENOENT ? " and that its interpreter exists" : "");
}

int supervise_wait(struct supervision *supervision)
{
    sigset_t awaited = awaited_signals();
    int status = 0;
    supervision->was_interrupted = false;
    while (!wait4(supervision->child, &status, WNOHANG, &supervision->usage)) {
        int asked = supervision->watch ? supervision->watch(supervision->argument) : 0;
        if (asked)
            kill(supervision->child, asked);
        int number =
            sigtimedwait(&awaited, NULL, supervision->watch ? &(struct timespec){1, 0} : NULL);
        supervision->was_interrupted |= number > 0 && number != SIGCHLD && number != SIGURG;
        if (number > 0 && number != SIGCHLD && !child_got_it_too(supervision, number))
            kill(supervision->child, number);
    }
    close(supervision->channel);
    if (supervision->witness > 0) {
        kill(supervision->witness, SIGKILL);
        waitpid(supervision->witness, NULL, 0);
    }
    return status;
}

void supervise_exit_like(int status)
{
    if (WIFSIGNALED(status)) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, WTERMSIG(status));
        /* A core of ours would replace the program's. */
        prctl(PR_SET_DUMPABLE, 0);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
        sigprocmask(SIG_UNBLOCK, &only, NULL);
    }
    exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

/* Running a command so that nobody can tell that there is a process in between: it gets the same
 * input, output and signals, and dies if we are killed. For a process with one thread. */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "base/error.h"

struct supervision {
    pid_t child, witness;
    int channel;          /* to the witness */
    struct rusage usage;  /* of the command, once it has ended */
    bool was_interrupted; /* a signal was passed on, such as a batch system's warning */
    /* Set by the caller, or NULL. It is called about once a second, and returns a signal for the
     * command, or 0. */
    int (*watch)(void *argument);
    void *argument;
};

/* From here on, the signals that users and launchers send stay blocked in the caller. */
bool supervise_start(struct supervision *supervision, char *const *command, struct error *error);

/* Forwards signals until the command ends, and returns its status as from waitpid. */
int supervise_wait(struct supervision *supervision);

/* Ends this process as the command ended. */
void supervise_exit_like(int status) __attribute__((noreturn));

/* Open MPI puts this in front of each rank's command, on every node. It is not a verb of `eaves`,
 * so that a rank need not wait for all of that program's libraries to load. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "launch/environment.h"

int main(int count, char **words)
{
    if (count < 2) {
        say("this is a helper for Open MPI; use `eaves run`");
        return EXIT_FAILURE;
    }
    environment_restore();
    execvp(words[1], words + 1);
    /* Open MPI, unlike a shell, also looks in the working folder. */
    if (errno == ENOENT)
        execv(words[1], words + 1);
    say("cannot run %s: %s; check its path on every node", words[1], strerror(errno));
    return EXIT_FAILURE;
}

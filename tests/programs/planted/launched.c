/* process_imbalance train: ranks without MPI, started anew, meet after each step. */
#include <sys/socket.h>

#include "planted.h"

static NAMED void train(int batches)
{
    BURN(0.01 * batches);
}

static int be_rank(int socket, int batches)
{
    char token = 0;
    for (int step = 0; step < 16; step++) {
        train(batches);
        if (send(socket, &token, 1, 0) != 1 || recv(socket, &token, 1, 0) != 1)
            return 1;
    }
    return 0;
}

int main(int count, char **words)
{
    int sockets[2];
    if (count == 3)
        return be_rank(*words[1] - '0', *words[2] - '0');
    socketpair(AF_UNIX, SOCK_STREAM, 0, sockets);
    for (int rank = 0; rank < 2; rank++) {
        if (fork() == 0) {
            dup2(sockets[rank], 9);
            execl(words[0], words[0], "9", count > 1 ? "2" : rank ? "1" : "3", NULL);
        }
    }
    wait_for_children();
    return 0;
}

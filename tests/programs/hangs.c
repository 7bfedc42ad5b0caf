/* hangs MODE, on three ranks. The first modes never end; those from `slow` on only look so for 3 s.
 */
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "clocks.h"

#define A_WHILE 3

static int rank, value;

static void receive(int from)
{
    MPI_Recv(&value, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* RECEIVE */
}

static void send_to(int to)
{
    MPI_Send(&value, 1, MPI_INT, to, 0, MPI_COMM_WORLD);
}

static void cycle(void)
{
    if (rank < 2)
        receive(1 - rank);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Of each rank's two requests, one is complete. */
static void requests(void)
{
    MPI_Request both[2];
    int values[2];
    send_to((rank + 2) % 3);
    MPI_Irecv(&values[0], 1, MPI_INT, (rank + 1) % 3, 0, MPI_COMM_WORLD, &both[0]);
    MPI_Irecv(&values[1], 1, MPI_INT, (rank + 2) % 3, 0, MPI_COMM_WORLD, &both[1]);
    MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
}

static void left_early(void)
{
    if (rank != 1)
        MPI_Barrier(MPI_COMM_WORLD);
}

static void anyone(void)
{
    receive(MPI_ANY_SOURCE);
}

static __attribute__((noinline)) void converge(void)
{
    BURN(1000);
}

static void endless(void)
{
    if (rank == 2)
        converge();
    MPI_Barrier(MPI_COMM_WORLD);
}

static void polls(void)
{
    for (int found = 0; !found; usleep(1000))
        MPI_Iprobe((rank + 1) % 3, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

/* Rank 0 first polls for rank 1, which then waits for rank 0; but rank 0 waits for rank 2. */
static void slow(void)
{
    MPI_Request request;
    int found;
    if (rank == 0) {
        MPI_Irecv(&value, 1, MPI_INT, 2, 0, MPI_COMM_WORLD, &request);
        MPI_Iprobe(1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        send_to(1);
    } else if (rank == 1) {
        receive(0);
    } else {
        sleep(A_WHILE);
        send_to(0);
    }
}

static void *send_later(void *unused)
{
    sem_t never;
    struct timespec until = {time(NULL) + A_WHILE + 1, 0};
    sem_init(&never, 0, 0);
    sem_timedwait(&never, &until);
    send_to((rank + 1) % 3);
    return unused;
}

static void other_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, send_later, NULL);
    receive((rank + 2) % 3);
    pthread_join(thread, NULL);
}

static void overlap(void)
{
    MPI_Request request;
    int is_done;
    MPI_Irecv(&value, 1, MPI_INT, (rank + 2) % 3, 0, MPI_COMM_WORLD, &request);
    for (double end = now() + A_WHILE; now() < end; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE))
        BURN(0.02);
    send_to((rank + 1) % 3);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"cycle", cycle},   {"requests", requests},         {"left_early", left_early},
                 {"anyone", anyone}, {"endless", endless},           {"polls", polls},
                 {"slow", slow},     {"other_thread", other_thread}, {"overlap", overlap}};
    bool has_threads = !strcmp(words[1], "other_thread");
    int level;
    MPI_Init_thread(&count, &words, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (!strcmp(words[1], modes[i].name))
            modes[i].run();
    return MPI_Finalize();
}

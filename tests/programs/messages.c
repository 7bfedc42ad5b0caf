/* Sends in every way that MPI has, and prints "FROM TO BYTES" for each message, with
 * ranks of the world. It needs an even number of ranks. With an argument, threads send instead. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only the plainest uses of requests
#define ROOM 4096
#define MANY 200
#define LATE 50000 /* microseconds */

static int rank, ranks, next, previous;
static char out[ROOM], in[MANY][ROOM];

static void sent(int to, int bytes)
{
    printf("%d %d %d\n", rank, to, bytes);
    fflush(stdout);
}

static void wildcards(void)
{
    MPI_Request requests[2];
    int anyone = MPI_ANY_SOURCE;
    MPI_Irecv(in, ROOM, MPI_CHAR, anyone, MPI_ANY_TAG, MPI_COMM_WORLD, requests); /* WILD */
    MPI_Isend(out, 10, MPI_CHAR, next, 7, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* BOTH */
    sent(next, 10);
}

/* Small sends that finish at once share one handle. */
static void many_requests(void)
{
    MPI_Request sends[MANY], receives[MANY];
    int indices[MANY], index, done;
    for (int i = 0; i < MANY; i++) {
        MPI_Isend(out, 1 + i % 20, MPI_CHAR, next, i, MPI_COMM_WORLD, &sends[i]);
        MPI_Irecv(in[i], ROOM, MPI_CHAR, previous, i, MPI_COMM_WORLD, &receives[i]); /* MANY */
        sent(next, 1 + i % 20);
    }
    MPI_Waitany(MANY, receives, &index, MPI_STATUS_IGNORE);
    for (done = 0; !done;)
        MPI_Testany(MANY, receives, &index, &done, MPI_STATUS_IGNORE);
    MPI_Waitsome(MANY, receives, &done, indices, MPI_STATUSES_IGNORE);
    while (done != MPI_UNDEFINED)
        MPI_Testsome(MANY, receives, &done, indices, MPI_STATUSES_IGNORE);
    for (done = 0; !done;)
        MPI_Testall(MANY, sends, &done, MPI_STATUSES_IGNORE);
}

static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Recv_init(in, ROOM, MPI_CHAR, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(out, 100, MPI_INT, next, 1, MPI_COMM_WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests); /* STARTS */
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        sent(next, 400);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void probes(void)
{
    MPI_Request request;
    MPI_Message message;
    MPI_Status status;
    int found = 0;
    MPI_Isend(out, 33, MPI_CHAR, next, 2, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
    MPI_Send(out, 44, MPI_CHAR, next, 2, MPI_COMM_WORLD);
    MPI_Mprobe(MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, ROOM, MPI_CHAR, &message, MPI_STATUS_IGNORE); /* MATCHED */
    while (!found)
        MPI_Iprobe(previous, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status);
    MPI_Recv(in, ROOM, MPI_CHAR, previous, status.MPI_TAG, MPI_COMM_WORLD, &status); /* PROBED */
    sent(next, 33);
    sent(next, 44);
}

static void messages_that_are_none(void)
{
    MPI_Request request;
    MPI_Irecv(in, ROOM, MPI_CHAR, previous, 3, MPI_COMM_WORLD, &request); /* CANCELLED */
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Irecv(in, ROOM, MPI_CHAR, previous, 3, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Request_free(&request);
    MPI_Sendrecv(out, 9, MPI_CHAR, MPI_PROC_NULL, 3, in, 9, MPI_CHAR, MPI_PROC_NULL, 3,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Send(out, -1, MPI_CHAR, next, 3, MPI_COMM_WORLD); /* NO COUNT */
    MPI_Send(out, 1, MPI_CHAR, ranks, 3, MPI_COMM_WORLD); /* NO RANK */
}

static void swap(MPI_Comm on, int peer, int peer_in_world, int bytes)
{
    MPI_Sendrecv(out, bytes, MPI_CHAR, peer, 0, in, ROOM, MPI_CHAR, MPI_ANY_SOURCE, 0, on,
                 MPI_STATUS_IGNORE);
    sent(peer_in_world, bytes);
}

/* Freed handles come again, with other members. */
static void communicators(void)
{
    MPI_Comm reversed, half, between, copy;
    MPI_Request request;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_idup(reversed, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    swap(copy, ranks - 1 - next, next, 1000);
    MPI_Comm_free(&copy);
    MPI_Comm_free(&reversed);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    swap(half, (rank / 2 + 1) % (ranks / 2), (rank + 2) % ranks, 2000);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, !(rank % 2), 9, &between);
    swap(between, rank / 2, rank ^ 1, 3000);
}

#if MPI_VERSION >= 4
static void newer_calls(void)
{
    MPI_Request requests[3];
    double sum = 1;
    MPI_Precv_init(in, 4, 25, MPI_CHAR, previous, 4, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init(out, 4, 25, MPI_CHAR, next, 4, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Allreduce_init(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL,
                       &requests[2]);
    MPI_Startall(3, requests);
    MPI_Pready_range(0, 3, requests[1]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE); /* PARTS */
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
    MPI_Sendrecv_c(out, 5, MPI_CHAR, next, 4, in, ROOM, MPI_CHAR, previous, 4, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE);
    sent(next, 100);
    sent(next, 5);
}
#else
#define newer_calls wildcards
#endif

/* A count that has gone wrong above would leave this wait unpaired. */
static void late_sender(void)
{
    if (rank == 0)
        usleep(LATE);
    for (int tag = 3; tag >= 0; tag--) {
        MPI_Send(out, 1, MPI_CHAR, next, tag, MPI_COMM_WORLD);
        MPI_Recv(in, 1, MPI_CHAR, previous, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* LATE */
        sent(next, 1);
    }
}

static void *exchange(void *number)
{
    int tag = *(int *)number;
    for (int i = 0; i < 2000; i++) {
        MPI_Request request;
        MPI_Irecv(in[tag], ROOM, MPI_CHAR, 0, tag, MPI_COMM_SELF, &request); /* THREADS */
        MPI_Send(out, tag, MPI_CHAR, 0, tag, MPI_COMM_SELF);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void threads(void)
{
    static int tags[] = {1, 10, 100};
    pthread_t all[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&all[i], NULL, exchange, &tags[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(all[i], NULL);
}

int main(int count, char **words)
{
    static void (*const parts[])(void) = {
        wildcards,     many_requests, persistent, probes, messages_that_are_none,
        communicators, newer_calls,   late_sender};
    int level;
    MPI_Init_thread(&count, &words, count > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
    if (count > 1)
        threads();
    for (size_t i = 0; count == 1 && i < sizeof parts / sizeof *parts; i++) {
        parts[i]();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

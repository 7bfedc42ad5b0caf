/* bindings [threads|probes|line|spawn|session]: a known number of calls and bytes, on 2 ranks. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int rank;

static void move_data(void)
{
    static double data[1000], gathered[1000];
    const int counts[] = {3, 5}, places[] = {0, 3}, own[] = {counts[rank], counts[rank]},
              own_places[] = {0, 5};
    for (int i = 0; i < 7; i++) {
        if (rank == 0)
            MPI_Send(data, 100, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD); /* SEVEN SENDS */
        else
            MPI_Recv(data, 100, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Send(data, 100, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD); /* NO PEER */
    MPI_Bcast(data, 10, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, gathered, 4, MPI_DOUBLE, MPI_COMM_WORLD);
    MPI_Gatherv(data, counts[rank], MPI_DOUBLE, gathered, counts, places, MPI_DOUBLE, 0,
                MPI_COMM_WORLD);
    MPI_Alltoallv(data, counts, places, MPI_DOUBLE, gathered, own, own_places, MPI_DOUBLE,
                  MPI_COMM_WORLD);
    for (int length = 1; length <= 3; length++) { /* Each type gets the handle of the last. */
        MPI_Datatype type;
        MPI_Type_contiguous(length, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Bcast(data, 1, type, 0, MPI_COMM_WORLD);
        MPI_Type_free(&type);
    }
    MPI_File file; /* Its implementation makes MPI calls of its own. */
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank * 80L, data, 10, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void *exchange(void *tag)
{
    int sent = rank, received;
    for (int i = 0; i < 50; i++)
        MPI_Sendrecv(&sent, 1, MPI_INT, 1 - rank, *(int *)tag, &received, 1, MPI_INT, 1 - rank,
                     *(int *)tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return NULL;
}

static void exchange_from_threads(void)
{
    pthread_t threads[3];
    int tags[] = {1, 2, 3};
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, exchange, &tags[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

/* Each of the two ranks has one neighbour; the other is past the edge. */
static void exchange_on_a_line(void)
{
    double sent[6] = {0}, received[6];
    MPI_Comm line;
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
    MPI_Neighbor_alltoall(sent, 3, MPI_DOUBLE, received, 3, MPI_DOUBLE, line);
    MPI_Neighbor_allgather(sent, 2, MPI_DOUBLE, received, 2, MPI_DOUBLE, line);
}

static void spawn(const char *program)
{
    MPI_Comm others;
    MPI_Comm_get_parent(&others);
    if (others == MPI_COMM_NULL)
        MPI_Comm_spawn(program, (char *[]){"spawn", NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                       &others, MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&others);
}

/* With no MPI_Init. What follows the last session is not part of Global. */
static int use_a_session(void)
{
#if MPI_VERSION >= 4
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    usleep(50000);
    MPI_Session_finalize(&session);
#endif
    return usleep(900000);
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";
    int provided, flag;
    if (!strcmp(mode, "session"))
        return use_a_session();
    MPI_Init_thread(&count, &words,
                    strcmp(mode, "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!strcmp(mode, "threads"))
        exchange_from_threads();
    else if (!strcmp(mode, "line"))
        exchange_on_a_line();
    else if (!strcmp(mode, "spawn"))
        spawn(words[0]);
    else if (!strcmp(mode, "probes"))
        for (int i = 0; i < 10000000; i++)
            MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    else
        move_data();
    MPI_Finalize();
    return 0;
}

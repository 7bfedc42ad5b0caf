/* calls CASE: what eaves adds to one operation. Run under eaves, it alternates between the wrapper
 * and the function behind it, so that both see the same machine. Prints one line of nanoseconds
 * for each pair: plain, then wrapped. */
#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clocks.h"

#define PAIRS 301
#define BATCH 2000

typedef void body(void *);
void GOMP_parallel(body *, void *, unsigned, unsigned);
void GOMP_barrier(void);
void GOMP_task(body *, void *, void *, long, long, bool, unsigned, void **, int, void *);

static struct functions {
    __typeof__(GOMP_parallel) *parallel;
    __typeof__(GOMP_barrier) *barrier;
    __typeof__(GOMP_task) *task;
    __typeof__(MPI_Allreduce) *allreduce;
    __typeof__(MPI_Iprobe) *probe;
    __typeof__(MPI_Test) *test;
    __typeof__(MPI_Irecv) *receive;
    __typeof__(MPI_Isend) *send;
    __typeof__(MPI_Waitall) *wait;
    __typeof__(pthread_mutex_lock) *lock, *unlock;
    __typeof__(read) *read;
    __typeof__(write) *write;
    __typeof__(malloc) *allocate;
} plain, wrapped = {GOMP_parallel,
                    GOMP_barrier,
                    GOMP_task,
                    MPI_Allreduce,
                    MPI_Iprobe,
                    MPI_Test,
                    MPI_Irecv,
                    MPI_Isend,
                    MPI_Waitall,
                    pthread_mutex_lock,
                    pthread_mutex_unlock,
                    read,
                    write,
                    malloc};

static int zeros; /* the descriptor of /dev/zero */

static void nothing(void *unused)
{
    (void)unused;
}

static void read_clocks(void *unused)
{
    (void)unused;
    struct timespec time;
    for (int i = 0; i < BATCH; i++)
        clock_gettime(CLOCK_MONOTONIC, &time);
}

static void allreduces(void *functions)
{
    double value = 1, sum;
    for (int i = 0; i < BATCH; i++)
        ((struct functions *)functions)
            ->allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void probes(void *functions)
{
    int found;
    for (int i = 0; i < BATCH; i++)
        ((struct functions *)functions)
            ->probe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void tests(void *argument)
{
    const struct functions *functions = argument;
    MPI_Request requests[2];
    int sent = 0, received, is_done;
    functions->receive(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
    for (int i = 0; i < BATCH; i++)
        functions->test(&requests[0], &is_done, MPI_STATUS_IGNORE);
    functions->send(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]);
    functions->wait(2, requests, MPI_STATUSES_IGNORE);
}

/* Three calls for each exchange. A rank sends to itself, so that no other's pace hides the cost. */
static void exchanges(void *argument)
{
    const struct functions *functions = argument;
    MPI_Request requests[2];
    double sent = 1, received;
    for (int i = 0; i < BATCH / 3; i++) {
        functions->receive(&received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);
        functions->send(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]);
        functions->wait(2, requests, MPI_STATUSES_IGNORE);
    }
}

static void regions(void *functions)
{
    for (int i = 0; i < BATCH; i++)
        ((struct functions *)functions)->parallel(nothing, NULL, 2, 0);
}

static void pass_barriers(void *functions)
{
    for (int i = 0; i < BATCH; i++)
        ((struct functions *)functions)->barrier();
}

static void barriers(void *functions)
{
    ((struct functions *)functions)->parallel(pass_barriers, functions, 2, 0);
}

static void spawn_tasks(void *functions)
{
    for (int i = 0; i < BATCH; i++)
        ((struct functions *)functions)->task(nothing, NULL, NULL, 0, 1, true, 0, NULL, 0, NULL);
}

/* On one thread: with two, contention for libgomp's queue hides any added cost. */
static void tasks(void *functions)
{
    ((struct functions *)functions)->parallel(spawn_tasks, functions, 1, 0);
}

/* MPI has started threads, so libc uses atomic operations. */
static void mutexes(void *functions)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    for (int i = 0; i < BATCH; i++) {
        ((struct functions *)functions)->lock(&mutex);
        ((struct functions *)functions)->unlock(&mutex);
    }
}

static void reads(void *functions)
{
    double value;
    for (int i = 0; i < BATCH; i++)
        ((struct functions *)functions)->read(zeros, &value, sizeof value);
}

static void writes(void *functions)
{
    for (int i = 0; i < BATCH; i++)
        ((struct functions *)functions)->write(zeros, &i, sizeof i);
}

static void allocations(void *functions)
{
    for (int i = 0; i < BATCH; i++)
        free(((struct functions *)functions)->allocate(sizeof i));
}

static double time_one(body *batch, struct functions *functions)
{
    double began = now();
    batch(functions);
    return (now() - began) / BATCH * 1e9;
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        body *batch;
    } cases[] = {{"clock", read_clocks}, {"allreduce", allreduces}, {"probe", probes},
                 {"test", tests},        {"exchange", exchanges},   {"region", regions},
                 {"barrier", barriers},  {"task", tasks},           {"mutex", mutexes},
                 {"read", reads},        {"write", writes},         {"malloc", allocations}};
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* From the libraries themselves, since eaves also takes a program's calls of PMPI. */
    void *runtime = dlopen("libgomp.so.1", RTLD_NOW), *mpi = dlopen("libmpi.so.40", RTLD_NOW);
    void *libc = dlopen("libc.so.6", RTLD_NOW);
    zeros = open("/dev/zero", O_RDWR);
    plain = (struct functions){dlsym(runtime, "GOMP_parallel"),
                               dlsym(runtime, "GOMP_barrier"),
                               dlsym(runtime, "GOMP_task"),
                               dlsym(mpi, "PMPI_Allreduce"),
                               dlsym(mpi, "PMPI_Iprobe"),
                               dlsym(mpi, "PMPI_Test"),
                               dlsym(mpi, "PMPI_Irecv"),
                               dlsym(mpi, "PMPI_Isend"),
                               dlsym(mpi, "PMPI_Waitall"),
                               dlsym(libc, "pthread_mutex_lock"),
                               dlsym(libc, "pthread_mutex_unlock"),
                               dlsym(libc, "read"),
                               dlsym(libc, "write"),
                               dlsym(libc, "malloc")};
    for (size_t i = 0; count == 2 && i < sizeof cases / sizeof *cases; i++) {
        for (int pair = 0; pair < PAIRS && !strcmp(words[1], cases[i].name); pair++) {
            double without = time_one(cases[i].batch, &plain),
                   with = time_one(cases[i].batch, &wrapped);
            if (rank == 0)
                printf("%.2f %.2f\n", without, with);
        }
    }
    return MPI_Finalize();
}

/* files CASE: uses files in a known way. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "clocks.h"

static char data[1 << 20];
static const char *volatile bad_name = (const char *)8;

/* Each of these gives a descriptor's number to another file. */
static int reuse(void)
{
    struct stat status;
    int file = creat("first", 0600), ends[2];
    long written = write(file, data, 1);
    dup2(creat("second", 0600), file);
    written += write(file, data, 2);
    fclose(fdopen(file, "w"));
    written += pipe(ends) + write(ends[1], data, 100);
    close(ends[0]);
    mkdir("folder", 0700);
    FILE *stream = chdir("folder") ? NULL : fopen("third", "w");
    written += (long)fwrite(data, 1, 3, stream) + fflush(stream) + fsync(fileno(stream));
    written += (long)fwrite(data, 1, 4, freopen("fourth", "w", stream));
    return written != 110 || !stat("missing", &status) || !stat(bad_name, &status);
}

static int many(void)
{
    for (int i = 0; i < 3000; i++) {
        char name[32];
        snprintf(name, sizeof name, "out_%04d.h5", i);
        int file = creat(name, 0600);
        if (write(file, data, 10) != 10 || close(file) || unlink(name))
            return 1;
    }
    return 0;
}

#ifdef WITH_MPI
static __attribute__((noinline)) int checkpoint(void)
{
    int rank;
    MPI_File file;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double began = now();
    MPI_File_open(MPI_COMM_WORLD, "shared.bin", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    for (int i = 0; i < 20; i++)
        MPI_File_write_at_all(file, (2L * i + rank) * (long)sizeof data, data, sizeof data / 8,
                              MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    printf("%f\n", now() - began);
    return MPI_Finalize() != MPI_SUCCESS;
}
#endif

int main(int count, char **words)
{
#ifdef WITH_MPI
    exit(checkpoint());
#endif
    return !strcmp(words[count - 1], "reuse") ? reuse() : many();
}

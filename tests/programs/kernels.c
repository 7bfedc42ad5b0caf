/* kernels N REPEATS: loops whose work is known. Each thread of each rank does all of it. */
#include <stdio.h>
#include <stdlib.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define KERNEL __attribute__((noinline, noclone)) void

KERNEL saxpy(long n, float a, const float *restrict x, float *restrict y)
{
    for (long i = 0; i < n; i++) /* saxpy */
        y[i] = a * x[i] + y[i];
}

KERNEL triad(long n, double s, double *restrict a, const double *restrict b,
             const double *restrict c)
{
    for (long i = 0; i < n; i++) /* triad */
        a[i] = b[i] + s * c[i];
}

KERNEL jacobi(long n, double weight, double *restrict next, const double *restrict old)
{
    for (long i = 1; i <= n; i++)       /* jacobi rows */
        for (long j = 1; j <= n; j++) { /* jacobi */
            long at = i * (n + 2) + j;
            next[at] = weight * (old[at - 1] + old[at + 1] + old[at - n - 2] + old[at + n + 2]);
        }
}

KERNEL multiply(long n, double *restrict c, const double *restrict a, const double *restrict b)
{
    for (long i = 0; i < n; i++)
        for (long k = 0; k < n; k++) {
            double factor = a[i * n + k];
            for (long j = 0; j < n; j++) /* multiply */
                c[i * n + j] += factor * b[k * n + j];
        }
}

static double run(long n, long repeats)
{
    long size = (n + 2) * (n + 2);
    double *memory = calloc(4 * size, sizeof *memory), *a = memory, *b = a + size, *c = b + size;
    float *x = (float *)(c + size);
    for (long i = 0; i < 2 * size; i++)
        b[i] = (double)(i % 7);
    for (long i = 0; i < repeats; i++) {
        saxpy(n, 2, x, x + size);
        triad(n, 3, a, b, c);
        jacobi(n, 0.25, a, b);
        multiply(n, a, b, c);
    }
    double answer = a[n + 3];
    free(memory);
    return answer;
}

int main(int count, char **words)
{
    double sum = 0;
    if (count != 3)
        return 2;
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
#endif
#pragma omp parallel reduction(+ : sum)
    sum += run(strtol(words[1], NULL, 10), strtol(words[2], NULL, 10));
#ifdef WITH_MPI
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    printf("%.17g\n", sum);
    return 0;
}

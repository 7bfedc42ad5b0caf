/* A library to load and unload; with OpenMP, one that brings its own runtime. */
void plugin_work(void)
{
    for (volatile int spin = 0; spin < 20000; spin++)
        continue;
}

long plugin_sum(void)
{
    long sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 10) num_threads(2)
    for (int i = 0; i < 1000; i++)
        sum += i;
    return sum;
}

/* A C library may use this name, although Fortran's MPI_Start has it too. */
double mpi_start(double value)
{
    return 2 * value;
}

/* A library with names of libc's that mean something else, and the program that uses it. */
int printf(const char *format, ...);
float select(int k, const float *values);
int remove(int number);
double in_library(void);

#ifdef LIBRARY
int accept = 1;

float select(int k, const float *values)
{
    return values[k];
}

int remove(int number)
{
    return number - 1;
}

double in_library(void)
{
    return select(1, (float[]){1, 2, 3}) + (float)remove(5) + (float)++accept;
}
#else
int main(void)
{
    return printf("%g %g\n", in_library(), select(2, (float[]){1, 2, 3})) < 0;
}
#endif

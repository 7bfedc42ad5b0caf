/* Asks for Kokkos's variables, as a Kokkos with the texts TEXTS would. */
#include <stdio.h>
#include <stdlib.h>

#ifndef TEXTS
#define TEXTS ""
#endif

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        puts(TEXTS);
    printf("%d\n", !!getenv("KOKKOS_PROFILE_LIBRARY"));
#ifndef OLD
    printf("%d\n", !!getenv("KOKKOS_TOOLS_LIBS"));
#endif
    return argc - 1;
}

/* Asks for Kokkos's variables, as a Kokkos with the texts TEXTS would. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    (void)argv;
#ifdef TEXTS
    if (argc > 1)
        puts(TEXTS);
#endif
    printf("%d %d\n", !!getenv("KOKKOS_PROFILE_LIBRARY"), !!getenv("KOKKOS_TOOLS_LIBS"));
    return argc - 1;
}

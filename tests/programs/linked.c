#include <stdio.h>

#include <eaves.h>

int main(void)
{
    printf("%s %d\n", eaves_version(), eaves_is_profiling());
    return 0;
}

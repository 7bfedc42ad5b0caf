/* Preloaded, it makes a collector's first saving take 4 s, as on a loaded file system. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int rename(const char *from, const char *to)
{
    static int calls;
    if (strstr(to, ".eaves.d/") && !calls++)
        sleep(4);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

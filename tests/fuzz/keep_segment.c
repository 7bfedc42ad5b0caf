/* Preloaded, this copies the process's segment among the fuzzer's seeds as the program ends. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((destructor)) static void keep_segment(void)
{
    char line[512], own[32], command[1024];
    snprintf(own, sizeof own, "-%d-", getpid());
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof line, maps)) {
        const char *path = strstr(line, "/dev/shm/eaves-");
        if (!path || !strstr(strrchr(path, '/'), own))
            continue;
        line[strcspn(line, "\n")] = '\0';
        snprintf(command, sizeof command,
                 "head -c 1M %s | perl -0777 -pe 's/(\\0{4096})\\0+$/$1/' >segment/seeds/kept%s",
                 path, own);
        unsetenv("LD_PRELOAD");
        (void)!system(command);
        break;
    }
    if (maps)
        fclose(maps);
}

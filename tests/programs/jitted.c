/* Runs code that it has generated, and names it in perf's map or in a jitdump of its own folder.
 * Usage: jitted map|dump */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "clocks.h"

/* push rbp; mov rbp, rsp; 1: dec rdi; jnz 1b; pop rbp; ret */
static const uint8_t code[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3};

static void write_jitdump(const void *address)
{
    char path[64];
    struct {
        uint32_t header[10], kind, size;
        uint64_t time;
        uint32_t pid, tid;
        uint64_t mapping, address, code_size, index;
        char name[16];
    } dump = {{0x4a695444, 1, 40},           0,           72,
              .address = (uintptr_t)address, sizeof code, .name = "made at run"};
    snprintf(path, sizeof path, "jit-%d.dump", getpid());
    int file = open(path, O_RDWR | O_CREAT, 0600);
    if (write(file, &dump, sizeof dump) < 0 ||
        mmap(NULL, sizeof dump, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0) == MAP_FAILED)
        perror(path);
}

static void write_map(const void *address)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *file = fopen(path, "w");
    fprintf(file, "%lx %zx made at run\r\n", (uintptr_t)address, sizeof code);
    fclose(file);
    puts(path);
}

static __attribute__((noipa)) void drive(void (*made)(long spins))
{
    for (struct burn burn = {cpu_now() + 0.3, 0}; burns_on(&burn);)
        made(10000000);
}

int main(int argc, char **argv)
{
    void *made =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(made, code, sizeof code);
    (argc > 1 && !strcmp(argv[1], "map") ? write_map : write_jitdump)(made);
    drive((void (*)(long))made);
    return 0;
}

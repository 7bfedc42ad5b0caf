/* Code that comes, goes, changes or is unusual. Each case prints the units of work that it did, or
 * -1 if it got a wrong answer. */
#include <asm/prctl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "units.h"

#define PAGE 4096
#define ALL_ACCESS (PROT_READ | PROT_WRITE | PROT_EXEC)

typedef long answer(void);
answer pops_its_argument, carries, jumps_with_flags, counts_down, keeps_flags, patchable,
    returns_far;

__asm__(".text\n"
        "pops_its_argument: push $41; call 1f; ret; 1: mov 8(%rsp), %rax; inc %rax; ret $8\n"
        "carries: xor %eax, %eax; call 1f; adc $41, %rax; ret; 1: stc; jmp 2f; 2: ret\n"
        "jumps_with_flags: lea 1f(%rip), %rdx; mov $41, %eax; stc; jmp *%rdx\n"
        "1: adc $0, %rax; ret\n"
        "counts_down: xor %eax, %eax; mov $42, %ecx; 1: inc %rax; loop 1b; jrcxz 2f; ud2; 2: ret\n"
        /* Each set of the arithmetic flags must come back from getpid; else it returns 0. */
        "keeps_flags: mov $0x8d5, %edx\n"
        "1: push %rdx; popf; mov $39, %eax; syscall; pushf; pop %rax\n"
        "and $0x8d5, %eax; cmp %eax, %edx; jne 2f; dec %edx; and $0x8d5, %edx\n"
        "cmp $0x8d5, %edx; jne 1b; mov $42, %eax; ret; 2: xor %eax, %eax; ret\n"
        "patchable: mov $1, %eax; ret\n"
        "returns_far: mov %cs, %eax; push %rax; lea 1f(%rip), %rax; push %rax; lretq\n"
        "1: mov $42, %eax; ret\n");

static long unusual(void)
{
    answer *const each[] = {pops_its_argument, carries, jumps_with_flags, counts_down, keeps_flags};
    for (int i = 0; i < 400; i++) {
        if (each[i % 5]() != 42)
            return -1;
        work(1);
    }
    return 400;
}

/* Two libraries in the working folder, which the loader puts at one address. */
static long reloading(void)
{
    void *first_address = NULL;
    for (long round = 0; round < 20; round++) {
        void *library = dlopen(round % 2 ? "./two.so" : "./one.so", RTLD_NOW);
        answer *number = library ? (answer *)dlsym(library, "number") : NULL;
        if (!number || number() != 1 + round % 2 || (round > 2 && number != first_address))
            return -1;
        first_address = number;
        work(1);
        dlclose(library);
    }
    return 20;
}

/* Writes a function that does two FLOPs and returns a number. */
static void write_function(unsigned char *code, int number)
{
    static const unsigned char model[] = {0xb8, 0, 0, 0, 0, 0x66, 0x0f, 0x58, 0xc0, 0xc3};
    memcpy(code, model, sizeof model);
    memcpy(code + 1, &number, sizeof number);
}

static long rewrite(unsigned char *written, unsigned char *executed, int toggles)
{
    for (int number = 0; number < 300; number++) {
        if (toggles)
            mprotect(written, PAGE, PROT_READ | PROT_WRITE);
        write_function(written, number / 3);
        if (toggles)
            mprotect(written, PAGE, PROT_READ | PROT_EXEC);
        if (((answer *)executed)() != number / 3)
            return -1;
        work(1);
    }
    return 300;
}

/* With alignment checks on, it goes through new blocks at odd addresses. */
static long checks_alignment(void)
{
    static const unsigned char model[] = {
        0x9c, 0x9c, 0x81, 0x0c, 0x24, 0, 0, 4, 0, 0x9d, /* pushf; pushf; orl $AC, (%rsp); popf */
        0xe8, 2,    0,    0,    0,                      /* call 1f */
        0x9d, 0xc3,                                     /* popf; ret */
        0x48, 0xb8, 42,   0,    0,    0, 0, 0, 0, 0,    0xc3 /* 1: movabs $42, %rax; ret */
    };
    unsigned char *code = mmap(NULL, PAGE, ALL_ACCESS, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long units = ((answer *)memcpy(code, model, sizeof model))();
    work(units);
    return units;
}

static long in_place(void)
{
    unsigned char *code = mmap(NULL, PAGE, ALL_ACCESS, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return rewrite(code, code, 0);
}

static long toggled(void)
{
    unsigned char *code = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return rewrite(code, code, 1);
}

static long mapped_twice(void)
{
    int file = memfd_create("code", 0);
    if (ftruncate(file, PAGE))
        return -1;
    return rewrite(mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, file, 0),
                   mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0), 0);
}

static long patched_text(void)
{
    unsigned char *volatile code = (unsigned char *)patchable;
    if (patchable() != 1 || mprotect(code - (size_t)code % PAGE, 2 * PAGE, ALL_ACCESS))
        return -1;
    for (int number = 2; number < 12; number++) {
        code[1] = number;
        if (patchable() != number)
            return -1;
        work(1);
    }
    return 10;
}

static void *work_in_thread(void *unused)
{
    work(100);
    return unused;
}

static long children(void)
{
    pthread_t thread;
    work(1);
    if (!fork()) {
        pthread_create(&thread, NULL, work_in_thread, NULL);
        pthread_join(thread, NULL);
        if (!fork())
            work(10);
        wait(NULL);
        _exit(0);
    }
    if (!vfork()) { // NOLINT: it is what is tested
        execl("/proc/self/exe", "again", "quiet", NULL);
        _exit(1);
    }
    for (int status; wait(&status) > 0;)
        if (status)
            return -1;
    if (system("exit 3") != 3 << 8)
        return -1;
    work(1000);
    return 11111;
}

static long quiet(void)
{
    work(10000);
    _exit(0);
}

/* The rest leave the cache, which the report must say. */
static long uses_gs(void)
{
    static long word = 5;
    long seen = 0;
    work(1);
    syscall(SYS_arch_prctl, ARCH_SET_GS, &word);
    work(20000000);
    __asm__ volatile("mov %%gs:0, %0" : "=r"(seen));
    return seen;
}

static long far_return(void)
{
    long number = returns_far();
    work(100);
    return number;
}

static int work_in_clone(void *done)
{
    work(100);
    *(long *)done = 1;
    return 0;
}

static long raw_clone(void)
{
    static char stack[65536];
    long done = 0;
    waitpid(clone(work_in_clone, stack + sizeof stack, CLONE_VM | SIGCHLD, &done), NULL, 0);
    return done;
}

MAIN(CASE(unusual), CASE(checks_alignment), CASE(reloading), CASE(in_place), CASE(toggled),
     CASE(mapped_twice), CASE(patched_text), CASE(children), CASE(quiet), CASE(uses_gs),
     CASE(far_return), CASE(raw_clone))

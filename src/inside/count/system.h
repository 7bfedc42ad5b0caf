/* The kernel, without libc: these leave errno and the vector registers alone. Async-signal-safe. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#define ALL_SIGNALS UINT64_MAX

/* Returns minus the error number on failure. */
static inline long system_call(long number, long first, long second, long third, long fourth)
{
    register long r10 __asm__("r10") = fourth;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10)
                     : "rcx", "r11", "memory");
    return number;
}

/* Returns the mask that it replaces. */
static inline uint64_t system_set_mask(uint64_t mask)
{
    uint64_t before = 0;
    system_call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, (long)&before, sizeof mask);
    return before;
}

static inline int32_t system_thread_id(void)
{
    return (int32_t)system_call(SYS_gettid, 0, 0, 0, 0);
}

/* The base of FS, by the ABI for thread-local storage. */
static inline uintptr_t system_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* Whether the CPU and the kernel have what the cache needs. Call it first. */
bool system_start(void);

/* The CPU has Skylake's erratum about jumps. */
extern bool system_minds_jumps __attribute__((visibility("hidden")));

void system_set_gs(const void *base);
uintptr_t system_get_gs(void);

/* The area is aligned to 64 bytes, starts zeroed, and has this size. */
#define VECTOR_AREA_SIZE 4096
void system_save_vectors(void *area);
void system_restore_vectors(const void *area);

/* One lock for all of the cache's shared data. Take it only where no signal handler can run. */
void system_lock(void);
void system_unlock(void);

#include "count/system.h"

#include <asm/prctl.h>
#include <cpuid.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/macros.h"

#define HWCAP2_GS_INSTRUCTIONS 2
/* x87, SSE, AVX and AVX-512. No code that the cache calls touches the others. */
#define VECTOR_COMPONENTS 0xe7

static bool has_gs_instructions, has_compact_save;
static int lock;
bool system_minds_jumps;

/* Without a shadow stack this instruction is a no-op. With one, our returns would fault. */
static bool has_shadow_stack(void)
{
    uint64_t pointer = 0;
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8 # rdsspq %%rax" : "+a"(pointer));
    return pointer;
}

static bool is_skylake(unsigned signature)
{
    static const uint8_t models[] = {0x4e, 0x55, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6};
    unsigned family = signature >> 8 & 0xf,
             model = (signature >> 12 & 0xf0) | (signature >> 4 & 0xf);
    return family == 6 && memchr(models, (int)model, sizeof models);
}

bool system_start(void)
{
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    __get_cpuid(1, &eax, &ebx, &ecx, &edx);
    bool can_save = ecx & bit_OSXSAVE;
    system_minds_jumps = is_skylake(eax);
    has_compact_save = __get_cpuid_count(0xd, 1, &eax, &ebx, &ecx, &edx) && eax & bit_XSAVEC;
    has_gs_instructions = getauxval(AT_HWCAP2) & HWCAP2_GS_INSTRUCTIONS;
    return can_save && !has_shadow_stack();
}

void system_set_gs(const void *base)
{
    if (has_gs_instructions)
        __asm__ volatile("wrgsbase %0" : : "r"(base) : "memory");
    else
        system_call(SYS_arch_prctl, ARCH_SET_GS, (long)base, 0, 0);
}

uintptr_t system_get_gs(void)
{
    uintptr_t base = 0;
    system_call(SYS_arch_prctl, ARCH_GET_GS, (long)&base, 0, 0);
    return base;
}

void system_save_vectors(void *area)
{
    if (has_compact_save)
        __asm__ volatile("xsavec64 (%0)" : : "r"(area), "a"(VECTOR_COMPONENTS), "d"(0) : "memory");
    else
        __asm__ volatile("xsave64 (%0)" : : "r"(area), "a"(VECTOR_COMPONENTS), "d"(0) : "memory");
}

void system_restore_vectors(const void *area)
{
    __asm__ volatile("xrstor64 (%0)" : : "r"(area), "a"(VECTOR_COMPONENTS), "d"(0) : "memory");
}

void system_lock(void)
{
    while (LOAD(lock) || !COMPARE_EXCHANGE(lock, 0, 1))
        system_call(SYS_sched_yield, 0, 0, 0, 0);
}

void system_unlock(void)
{
    STORE(lock, 0);
}

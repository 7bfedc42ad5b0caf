/* Finds a tool as PerfStubs does. It prints how long "assemble" and "write" lasted. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

#include "../clocks.h"

static void *call(const char *name, const void *first, uintptr_t second)
{
    void *(*function)(const void *, uintptr_t) = dlsym(RTLD_DEFAULT, name);
    return function ? function(first, second) : NULL;
}

int main(void)
{
    if (dlsym(RTLD_DEFAULT, "ps_tool_initialize"))
        puts("Found ps_tool_initialize(), registering tool");
    call("ps_tool_initialize", NULL, 0);
    void *timer = call("ps_tool_timer_create", "assemble [{mesh.c} {12,0}]", 0);
    double began = now();
    call("ps_tool_timer_start", timer, 0);
    BURN(0.02);
    double overlapped = now();
    call("ps_tool_start_string", "write", 0);
    call("ps_tool_timer_stop", timer, 0);
    double assembled = now();
    for (uintptr_t i = 0; i < 3; i++) {
        call("ps_tool_dynamic_phase_start", "step", i);
        BURN(0.01);
        call("ps_tool_dynamic_phase_stop", "step", i);
    }
    call("ps_tool_stop_current", NULL, 0);
    printf("%f %f\n", assembled - began, now() - overlapped);
}

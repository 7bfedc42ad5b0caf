/* A tool of the user's, for Kokkos and for PerfStubs. */
#include <stdio.h>

void kokkosp_push_profile_region(const char *label)
{
    printf("other tool: %s\n", label);
}

void ps_tool_initialize(void)
{
}

const char *ps_tool_timer_create(const char *name)
{
    return name;
}

void ps_tool_timer_start(const char *timer)
{
    printf("other tool: %s\n", timer);
}

/* An OMPT tool that hears the events that eaves hears, and does nothing. */
#include <stddef.h>

#include <omp-tools.h>

static void ignore(void)
{
}

static int initialize(ompt_function_lookup_t look_up, int device, ompt_data_t *data)
{
    static const ompt_callbacks_t events[] = {
        ompt_callback_parallel_begin,   ompt_callback_parallel_end,  ompt_callback_implicit_task,
        ompt_callback_sync_region_wait, ompt_callback_task_schedule, ompt_callback_task_create};
    (void)device, (void)data;
    ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        set(events[i], ignore);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
    (void)version, (void)runtime;
    return &tool;
}

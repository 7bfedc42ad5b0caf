/* Linked into a program, this makes its OpenMP runtime one that lacks some of OMPT's events.
 * REFUSED has a bit for each. */
#include <dlfcn.h>
#include <omp-tools.h>
#include <stdlib.h>
#include <string.h>

static ompt_initialize_t tools_start;
static ompt_function_lookup_t runtimes_look_up;

static ompt_set_result_t set(ompt_callbacks_t event, ompt_callback_t callback)
{
    const char *refused = getenv("REFUSED");
    return refused && strtoul(refused, NULL, 10) >> event & 1
               ? ompt_set_never
               : ((ompt_set_callback_t)runtimes_look_up("ompt_set_callback"))(event, callback);
}

static ompt_interface_fn_t look_up(const char *name)
{
    return strcmp(name, "ompt_set_callback") ? runtimes_look_up(name) : (ompt_interface_fn_t)set;
}

static int initialize(ompt_function_lookup_t theirs, int device, ompt_data_t *data)
{
    runtimes_look_up = theirs;
    return tools_start(look_up, device, data);
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    __typeof__(ompt_start_tool) *next = dlsym(RTLD_NEXT, "ompt_start_tool");
    ompt_start_tool_result_t *tool = next(version, runtime);
    tools_start = tool->initialize;
    tool->initialize = initialize;
    return tool;
}

/* On a GPU the callbacks may span only a launch, so there they give the host's side, and the
 * vendor's back end the device's. A device that is the host itself works inside them. */
#include "sources/gpu/probe/omp_target.h"

#include <omp-tools.h>
#include <string.h>

#include "runtime/objects.h"
#include "sources/gpu/probe/calls.h"
#include "sources/gpu/probe/core.h"
#include "sources/gpu/probe/polling.h"

#define HOST_DEVICE "generic-64bit"
#define NOWAIT 8 /* in a kind of construct */
#define ASYNC 16 /* in a kind of transfer */

static bool was_told;
static THREAD_LOCAL int present_device;

static void poll_nothing(bool is_final)
{
    (void)is_final;
}

static void on_device(int number, const char *type, ompt_device_t *device,
                      ompt_function_lookup_t look_up, const char *documentation)
{
    (void)device, (void)look_up, (void)documentation;
    KEEP_ERRNO;
    was_told = true;
    /* Samples are judged as polling goes on. */
    if (type && !strcmp(type, HOST_DEVICE) &&
        gpu_open(
            &(struct gpu_description){GPU_OPENMP, (uint32_t)number, .name = "OpenMP host device"}))
        polling_add(poll_nothing);
}

static void enter_or_leave(ompt_scope_endpoint_t endpoint, const char *name, struct caller from)
{
    if (endpoint == ompt_scope_begin)
        gpu_enter(name, from);
    else if (endpoint == ompt_scope_end)
        gpu_leave();
}

/* The operation's id holds its start. */
static void time_operation(ompt_scope_endpoint_t endpoint, ompt_id_t *id, int device,
                           enum operation_kind kind, int64_t bytes)
{
    KEEP_ERRNO;
    if (id && endpoint == ompt_scope_begin)
        *id = (ompt_id_t)clock_now();
    else if (id && endpoint == ompt_scope_end)
        gpu_add(&(struct gpu_operation){gpu_find(GPU_OPENMP, (uint32_t)device), kind, 0,
                                        gpu_present_call(), .bytes = bytes},
                (struct interval){(int64_t)*id, clock_now()});
}

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                      ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *target,
                      const void *code)
{
    (void)task, (void)target_task, (void)target, (void)code;
    static const char *const names[NOWAIT] = {[ompt_target] = "omp target",
                                              "omp target enter data",
                                              "omp target exit data",
                                              "omp target update"};
    present_device = device;
    enter_or_leave(endpoint, names[kind % NOWAIT] ? names[kind % NOWAIT] : names[ompt_target],
                   CALLER());
}

static void on_data(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task, ompt_data_t *target,
                    ompt_id_t *id, ompt_target_data_op_t kind, void *source, int from,
                    void *destination, int to, size_t bytes, const void *code)
{
    (void)target_task, (void)target, (void)source, (void)destination, (void)code;
    bool is_upload = kind % ASYNC == ompt_target_data_transfer_to_device;
    bool is_transfer = is_upload || kind % ASYNC == ompt_target_data_transfer_from_device;
    if (is_transfer)
        time_operation(endpoint, id, is_upload ? to : from,
                       is_upload ? OPERATION_TO_DEVICE : OPERATION_TO_HOST, (int64_t)bytes);
    enter_or_leave(endpoint, is_transfer ? "omp_target_memcpy" : "omp target memory", CALLER());
}

static void on_submit(ompt_scope_endpoint_t endpoint, ompt_data_t *target, ompt_id_t *id,
                      unsigned teams)
{
    (void)target, (void)teams;
    time_operation(endpoint, id, present_device, OPERATION_KERNEL, -1);
}

static void register_callbacks(ompt_set_callback_t set)
{
    set(ompt_callback_device_initialize, (ompt_callback_t)on_device);
    set(ompt_callback_target_emi, (ompt_callback_t)on_target);
    set(ompt_callback_target_data_op_emi, (ompt_callback_t)on_data);
    set(ompt_callback_target_submit_emi, (ompt_callback_t)on_submit);
}

void omp_target_use_ompt(void *set_callback)
{
    KEEP_ERRNO;
    if (gpus_are_ignored)
        return;
    if (set_callback)
        register_callbacks((ompt_set_callback_t)set_callback);
    else if (!was_told && symbol_in(RTLD_DEFAULT, "__tgt_register_lib"))
        process_count_loss(LOSS_OMPT_TARGET);
}

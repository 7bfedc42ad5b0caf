/* AMD's GPUs through rocprofiler-sdk, which also sees graphs and OpenMP's kernels. Its layouts
 * change between versions, so this is built only from the site's own headers, and serves only their
 * version. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>

#include "base/pages.h"
#include "runtime/objects.h"
#include "sources/gpu/probe/calls.h"
#include "sources/gpu/probe/hip.h"
#include "sources/gpu/probe/polling.h"

#define BUFFER_SIZE ((size_t)4 << 20)
#define MOST_AGENTS 256
#define MOST_KERNEL_IDS (1U << 20)

/* clang-format off */
#define FUNCTIONS(X) \
    X(create_context) \
    X(start_context) \
    X(create_buffer) \
    X(flush_buffer) \
    X(configure_buffer_tracing_service) \
    X(configure_callback_tracing_service) \
    X(query_callback_tracing_kind_operation_name) \
    X(query_available_agents)
/* clang-format on */
#define POINTER(name) __typeof__(rocprofiler_##name) *name;
static struct {
    FUNCTIONS(POINTER)
} sdk;

static rocprofiler_buffer_id_t buffer;
static bool has_ended;
static const char **kernel_names; /* by id. Libraries register thousands that never run. */

static struct agent {
    uint64_t handle;
    uint32_t number;
    char name[96], identity[32];
} agents[MOST_AGENTS];
static size_t agent_count;

static rocprofiler_status_t note_agents(rocprofiler_agent_version_t version, const void **all,
                                        size_t count, void *unused)
{
    (void)version, (void)unused;
    for (size_t i = 0; i < count && agent_count < MOST_AGENTS; i++) {
        const rocprofiler_agent_v0_t *given = all[i];
        if (given->type != ROCPROFILER_AGENT_TYPE_GPU)
            continue;
        struct agent *agent = &agents[agent_count];
        *agent = (struct agent){given->id.handle, .number = (uint32_t)agent_count};
        agent_count++;
        snprintf(agent->name, sizeof agent->name, "%s",
                 given->product_name ? given->product_name : "AMD GPU");
        snprintf(agent->identity, sizeof agent->identity, "%x:%x", given->domain,
                 given->location_id);
    }
    return ROCPROFILER_STATUS_SUCCESS;
}

/* NULL for a CPU. */
static struct gpu *gpu_of(rocprofiler_agent_id_t id)
{
    for (const struct agent *agent = agents; agent < agents + agent_count; agent++)
        if (agent->handle == id.handle)
            return gpu_open(&(struct gpu_description){GPU_HIP, agent->number, agent->name,
                                                      .identity = agent->identity});
    return NULL;
}

static void add_kernel(const rocprofiler_buffer_tracing_kernel_dispatch_record_t *record,
                       int64_t offset)
{
    uint64_t id = record->dispatch_info.kernel_id;
    gpu_add(&(struct gpu_operation){gpu_of(record->dispatch_info.agent_id), OPERATION_KERNEL,
                                    gpu_name(id < MOST_KERNEL_IDS ? LOAD(kernel_names[id]) : NULL),
                                    gpu_numbered_call(record->correlation_id.internal), -1},
            (struct interval){(int64_t)record->start_timestamp + offset,
                              (int64_t)record->end_timestamp + offset});
}

static void add_copy(const rocprofiler_buffer_tracing_memory_copy_record_t *record, int64_t offset)
{
    struct gpu *from = gpu_of(record->src_agent_id), *to = gpu_of(record->dst_agent_id);
    gpu_add(&(struct gpu_operation){from ? from : to,
                                    !from ? OPERATION_TO_DEVICE
                                    : to  ? OPERATION_ON_DEVICE
                                          : OPERATION_TO_HOST,
                                    0, gpu_numbered_call(record->correlation_id.internal),
                                    (int64_t)record->bytes},
            (struct interval){(int64_t)record->start_timestamp + offset,
                              (int64_t)record->end_timestamp + offset});
}

static void take_records(rocprofiler_context_id_t context, rocprofiler_buffer_id_t id,
                         rocprofiler_record_header_t **headers, size_t count, void *unused,
                         uint64_t dropped)
{
    (void)context, (void)id, (void)unused;
    int64_t offset = clock_now() - clock_read(CLOCK_BOOTTIME);
    process_count_losses(LOSS_GPU_DROPPED, dropped);
    for (size_t i = 0; i < count; i++) {
        bool is_trace = headers[i]->category == ROCPROFILER_BUFFER_CATEGORY_TRACING;
        if (is_trace && headers[i]->kind == ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH)
            add_kernel(headers[i]->payload, offset);
        else if (is_trace && headers[i]->kind == ROCPROFILER_BUFFER_TRACING_MEMORY_COPY)
            add_copy(headers[i]->payload, offset);
    }
}

/* A symbol ends in ".kd", and lasts only as long as its code. */
static void on_code(rocprofiler_callback_tracing_record_t record, rocprofiler_user_data_t *own,
                    void *unused)
{
    (void)own, (void)unused;
    const rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t *symbol =
        record.payload;
    if (record.operation != ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER ||
        record.phase != ROCPROFILER_CALLBACK_PHASE_LOAD || symbol->kernel_id >= MOST_KERNEL_IDS ||
        !symbol->kernel_name)
        return;
    const char *dot = strrchr(symbol->kernel_name, '.');
    STORE(kernel_names[symbol->kernel_id],
          strndup(symbol->kernel_name,
                  dot && !strcmp(dot, ".kd") ? (size_t)(dot - symbol->kernel_name) : SIZE_MAX));
}

static void on_call(rocprofiler_callback_tracing_record_t record, rocprofiler_user_data_t *own,
                    void *unused)
{
    (void)own, (void)unused;
    const char *name = NULL;
    sdk.query_callback_tracing_kind_operation_name(record.kind, record.operation, &name, NULL);
    if (!name || !strncmp(name, "hipGet", strlen("hipGet")) || !strcmp(name, "hipPeekAtLastError"))
        return;
    if (record.phase != ROCPROFILER_CALLBACK_PHASE_ENTER) {
        gpu_leave();
        return;
    }
    gpu_enter(name, CALLER());
    gpu_number_call(record.correlation_id.internal);
}

static void poll_records(bool is_final)
{
    (void)is_final;
    if (!LOAD(has_ended))
        sdk.flush_buffer(buffer);
}

/* If it fails, the calls are interposed as in any other build. */
static int begin(rocprofiler_client_finalize_t end_early, void *unused)
{
    (void)end_early, (void)unused;
    rocprofiler_context_id_t context = {0};
    hip_is_traced_otherwise =
        !sdk.query_available_agents(ROCPROFILER_AGENT_INFO_VERSION_0, note_agents,
                                    sizeof(rocprofiler_agent_v0_t), NULL) &&
        !sdk.create_context(&context) &&
        !sdk.create_buffer(context, BUFFER_SIZE, BUFFER_SIZE / 2,
                           ROCPROFILER_BUFFER_POLICY_LOSSLESS, take_records, NULL, &buffer) &&
        !sdk.configure_callback_tracing_service(context, ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT,
                                                NULL, 0, on_code, NULL) &&
        !sdk.configure_callback_tracing_service(
            context, ROCPROFILER_CALLBACK_TRACING_HIP_RUNTIME_API, NULL, 0, on_call, NULL) &&
        !sdk.configure_buffer_tracing_service(context, ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH,
                                              NULL, 0, buffer) &&
        !sdk.configure_buffer_tracing_service(context, ROCPROFILER_BUFFER_TRACING_MEMORY_COPY, NULL,
                                              0, buffer) &&
        !sdk.start_context(context);
    if (hip_is_traced_otherwise)
        polling_add(poll_records);
    return hip_is_traced_otherwise ? 0 : -1;
}

static void end(void *unused)
{
    (void)unused;
    polling_run();
    STORE(has_ended, true);
}

/* ROCm looks for this symbol as it starts. */
EXPORT rocprofiler_tool_configure_result_t *rocprofiler_configure(uint32_t version,
                                                                  const char *version_text,
                                                                  uint32_t priority,
                                                                  rocprofiler_client_id_t *client)
{
    (void)version_text, (void)priority;
    static rocprofiler_tool_configure_result_t hooks = {sizeof hooks, begin, end, NULL};
    bool is_usable =
        version / 100 == ROCPROFILER_VERSION_MAJOR * 100 + ROCPROFILER_VERSION_MINOR && gpu_start();
#define BIND(name) is_usable = is_usable && (sdk.name = symbol_anywhere("rocprofiler_" #name));
    FUNCTIONS(BIND)
    client->name = "eaves";
    return is_usable && (kernel_names = pages_new(MOST_KERNEL_IDS * sizeof *kernel_names)) ? &hooks
                                                                                           : NULL;
}

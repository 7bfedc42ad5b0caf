/* HIP's calls, interposed. */
#include "runtime/objects.h"
#include "sources/gpu/probe/calls.h"
#include "sources/gpu/probe/hip.h"
#include "sources/gpu/probe/hip_calls.h"
#include "sources/gpu/probe/words.h"

#define CONSTANT(name, value) name = (value),
enum { HIP_CONSTANTS(CONSTANT) };

struct call {
    const char *name, *symbol;
    bool waits, is_command;
    uint8_t default_stream, kind, stream_at, bytes_at, factor_at, detail;
    word_function *target;
};

/* Some of HIP's functions call others by their public names. */
static THREAD_LOCAL bool is_inside;

static word_function *target_of(struct call *call)
{
    KEEP_ERRNO;
    if (UNLIKELY(!LOAD(call->target)))
        STORE(call->target, (word_function *)symbol_anywhere(call->symbol));
    return call->target;
}

static enum operation_kind kind_of(const struct call *call, const word *arguments)
{
    static const uint8_t kinds[] = {[hipMemcpyHostToHost] = OPERATION_KIND_COUNT,
                                    [hipMemcpyHostToDevice] = OPERATION_TO_DEVICE,
                                    [hipMemcpyDeviceToHost] = OPERATION_TO_HOST,
                                    [hipMemcpyDeviceToDevice] = OPERATION_ON_DEVICE};
    uint32_t direction = (uint32_t)arguments[call->detail];
    return call->kind == OPERATION_COPY && call->detail && direction < LENGTH(kinds)
               ? kinds[direction]
               : call->kind;
}

static word stream_of(const struct call *call, const word *arguments)
{
    return call->stream_at && arguments[call->stream_at] ? arguments[call->stream_at]
                                                         : call->default_stream;
}

static bool begin_command(const struct call *call, const word *arguments, struct pending *pending)
{
    KEEP_ERRNO;
    return call->is_command && kind_of(call, arguments) != OPERATION_KIND_COUNT &&
           hip_begin(pending, stream_of(call, arguments));
}

/* Asking for the name of a kernel that HIP has refused could crash. */
static void end_command(const struct call *call, const word *arguments, struct pending *pending,
                        bool has_failed)
{
    KEEP_ERRNO;
    struct gpu_operation *operation = &pending->operation;
    operation->kind = kind_of(call, arguments);
    operation->call = gpu_present_call();
    operation->bytes = call->bytes_at
                           ? (int64_t)(arguments[call->bytes_at] *
                                       (call->factor_at ? arguments[call->factor_at] : 1))
                           : -1;
    if (call->kind == OPERATION_KERNEL && !has_failed)
        operation->name = hip_kernel_name(call->detail, arguments[0], stream_of(call, arguments));
    hip_end(pending, stream_of(call, arguments), has_failed);
}

static int pass_on(struct call *call, const word *arguments, struct caller from)
{
    word_function *target = target_of(call);
    if (!target)
        return hipErrorNoDevice;
    if (is_inside || gpu_own_work || hip_is_traced_otherwise)
        return (int)call_with_words(target, arguments);
    struct pending pending;
    is_inside = true;
    gpu_enter(call->name, from);
    bool is_timed = begin_command(call, arguments, &pending);
    int status = (int)call_with_words(target, arguments);
    if (is_timed)
        end_command(call, arguments, &pending, status);
    gpu_leave();
    if (!status && (call->waits || (call->kind == OPERATION_COPY && !call->stream_at)))
        hip_poll();
    is_inside = false;
    return status;
}

#define DEFINE(function, ...)                    \
    EXPORT int function(WORD_PARAMETERS)         \
    {                                            \
        static struct call call = {__VA_ARGS__}; \
        word words[] = {WORD_ARGUMENTS};         \
        return pass_on(&call, words, CALLER());  \
    }
#define DEFINE_CALL(name, does_wait) DEFINE(name, #name, #name, .waits = (does_wait))
#define DEFINE_COMMAND(name, kind, ...) \
    DEFINE(name, #name, #name, false, true, 0, OPERATION_##kind, __VA_ARGS__, NULL)
#define DEFINE_TWIN(name, kind, ...)                                                              \
    DEFINE(name##_spt, #name, #name "_spt", false, true, HIP_STREAM_PER_THREAD, OPERATION_##kind, \
           __VA_ARGS__, NULL)

HIP_CALLS(DEFINE_CALL)
HIP_TWINNED_COMMANDS(DEFINE_COMMAND)
HIP_TWINNED_COMMANDS(DEFINE_TWIN)
HIP_OTHER_COMMANDS(DEFINE_COMMAND)

int extended_launch(WORD_PARAMETERS) __asm__(HIP_EXTENDED_LAUNCH);
DEFINE(extended_launch, "hipExtModuleLaunchKernel", HIP_EXTENDED_LAUNCH, false, true, 0,
       OPERATION_KERNEL, 8, 0, 0, BY_HANDLE, NULL)

EXPORT int hipDeviceReset(WORD_PARAMETERS)
{
    static struct call call = {"hipDeviceReset", .symbol = "hipDeviceReset"};
    if (!hip_is_traced_otherwise)
        hip_forget_events();
    word words[] = {WORD_ARGUMENTS};
    return pass_on(&call, words, CALLER());
}

/* OpenCL, as a layer of its loader. Each command gets an event, which is read once it has ended. */
#include "sources/gpu/probe/opencl.h"

#include <stdio.h>
#include <string.h>

#include "runtime/objects.h"
#include "runtime/process_life.h"
#include "sources/gpu/probe/calls.h"
#include "sources/gpu/probe/pending.h"
#include "sources/gpu/probe/polling.h"
#include "sources/gpu/probe/words.h"

#define MOST_SLOTS_OF_LOADER 256
#define MOST_LISTED 64 /* platforms, devices of one, and properties of a queue */
#define ALL_DEVICE_TYPES 0xFFFFFFFF

#define CONSTANT(name, value) name = (value),
#define SLOT(name, slot) SLOT_##name = (slot),
enum { OPENCL_CONSTANTS(CONSTANT) };
enum { OPENCL_QUERIES(SLOT) };

static word_function *next[MOST_SLOTS_OF_LOADER], *ours[MOST_SLOTS_OF_LOADER];

static int ask(size_t slot, const word *arguments)
{
    return (int)call_with_words(next[slot], arguments);
}
#define ASK(name, ...) ask(SLOT_##name, (word[MOST_CALL_WORDS]){__VA_ARGS__})
#define READ(name, object, key, value) \
    ASK(name, (word)(object), key, sizeof(value), (word) & (value))

static struct device {
    word id;
    struct gpu *gpu;
    int64_t clock_offset; /* for the poller */
    bool has_offset;
} devices[MOST_GPUS];
static uint32_t device_count;

static struct pending_list pending = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The device stamped the command as queued during the call, which bounds its clock. */
static struct interval on_our_clock(const struct pending *command, int64_t queued,
                                    struct interval own)
{
    struct device *device = command->events[1];
    int64_t least = command->call.start - queued, most = command->call.end - queued;
    device->clock_offset = device->has_offset ? CLAMP(device->clock_offset, least, most) : least;
    device->has_offset = true;
    return (struct interval){own.start + device->clock_offset, own.end + device->clock_offset};
}

/* A status below 0 is that of a command that failed. */
static bool read_command(const struct pending *command)
{
    void *event = command->events[0];
    int32_t status = -1;
    int64_t queued = 0;
    struct interval own = {0, 0};
    if (!READ(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, status) && status > 0)
        return false;
    if (!status && !READ(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED, queued) &&
        !READ(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, own.start) &&
        !READ(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, own.end) && own.start > 0 &&
        own.end > 0 && queued >= 0)
        gpu_add(&command->operation, on_our_clock(command, queued ? queued : own.start, own));
    else
        process_count_loss(LOSS_GPU_UNTIMED);
    ASK(clReleaseEvent, (word)event);
    return true;
}

static void poll_commands(bool is_final)
{
    pending_read(&pending, read_command, is_final);
}

/* Its place among the devices of all platforms. A part of a device comes after those. */
static uint32_t number_of(word device)
{
    word platforms[MOST_LISTED], listed[MOST_LISTED];
    uint32_t platform_count = 0, number = 0;
    ASK(clGetPlatformIDs, MOST_LISTED, (word)platforms, (word)&platform_count);
    for (uint32_t platform = 0; platform < MIN(platform_count, MOST_LISTED); platform++) {
        uint32_t count = 0;
        ASK(clGetDeviceIDs, platforms[platform], ALL_DEVICE_TYPES, MOST_LISTED, (word)listed,
            (word)&count);
        for (uint32_t i = 0; i < MIN(count, MOST_LISTED); i++, number++)
            if (listed[i] == device)
                return number;
    }
    return number + device_count;
}

/* Ranks may see different GPUs under one number, so only the hardware's own word will do there. */
static bool identify(word device, uint32_t number, char *identity, size_t size)
{
    static const word keys[] = {CL_DEVICE_UUID_KHR, CL_DEVICE_PCI_BUS_INFO_KHR,
                                CL_DEVICE_TOPOLOGY_AMD};
    uint64_t type = 0, words[4] = {0};
    READ(clGetDeviceInfo, device, CL_DEVICE_TYPE, type);
    bool is_known = !(type & CL_DEVICE_TYPE_GPU);
    words[0] = is_known ? number : 0;
    for (size_t i = 0; !is_known && i < LENGTH(keys); i++)
        is_known = !READ(clGetDeviceInfo, device, keys[i], words);
    snprintf(identity, size, "%lx-%lx-%lx", words[0], words[1], words[2]);
    return is_known;
}

static struct device *find_device(word id)
{
    for (uint32_t i = 0; i < LOAD(device_count); i++)
        if (devices[i].id == id)
            return &devices[i];
    return NULL;
}

static struct device *add_device(word id)
{
    char name[256] = "OpenCL device", identity[64];
    READ(clGetDeviceInfo, id, CL_DEVICE_NAME, name);
    uint32_t number = number_of(id);
    bool is_known = identify(id, number, identity, sizeof identity);
    gpu_lock();
    struct gpu *gpu = gpu_open(&(struct gpu_description){GPU_OPENCL, number, name,
                                                         .identity = is_known ? identity : NULL});
    if (gpu && !find_device(id) && device_count < MOST_GPUS) {
        devices[device_count] = (struct device){id, .gpu = gpu};
        STORE(device_count, device_count + 1);
    }
    gpu_unlock();
    polling_add(poll_commands);
    return find_device(id);
}

struct command {
    const char *name;
    uint8_t slot, kind, event_at, bytes_at, sizes_at, waits_at;
};

static struct gpu_operation operation_of(const struct command *command, const word *arguments)
{
    struct gpu_operation operation = {
        .kind = command->kind, .call = gpu_present_call(), .bytes = -1};
    const size_t *sizes = (const size_t *)arguments[command->sizes_at];
    char name[1024];
    if (command->kind == OPERATION_KERNEL &&
        !READ(clGetKernelInfo, arguments[1], CL_KERNEL_FUNCTION_NAME, name))
        operation.name = gpu_name(name);
    if (command->bytes_at || command->sizes_at)
        operation.bytes = (int64_t)(command->bytes_at ? arguments[command->bytes_at]
                                                      : sizes[0] * sizes[1] * sizes[2]);
    return operation;
}

/* It takes over one reference to the event. */
static void follow(const struct command *command, const word *arguments, void *event,
                   struct interval call)
{
    KEEP_ERRNO;
    word id = 0;
    READ(clGetCommandQueueInfo, arguments[0], CL_QUEUE_DEVICE, id);
    struct device *device = find_device(id);
    device = device ? device : add_device(id);
    struct pending added = {operation_of(command, arguments), {event, device}, call};
    added.operation.gpu = device ? device->gpu : NULL;
    if (!device || !pending_add(&pending, &added))
        ASK(clReleaseEvent, (word)event);
}

static word enqueue(const struct command *command, const word *given, struct caller from)
{
    word arguments[MOST_CALL_WORDS];
    memcpy(arguments, given, sizeof arguments);
    if (!gpu_is_started())
        return call_with_words(next[command->slot], arguments);
    void *event = NULL, **wanted = (void **)arguments[command->event_at];
    arguments[command->event_at] = (word)&event;
    gpu_enter(command->name, from);
    int64_t began = clock_now();
    word result = call_with_words(next[command->slot], arguments);
    if (event && wanted) {
        *wanted = event;
        ASK(clRetainEvent, (word)event);
    }
    if (event)
        follow(command, arguments, event, (struct interval){began, clock_now()});
    gpu_leave();
    if (command->waits_at && (uint32_t)arguments[command->waits_at])
        polling_try();
    return result;
}

/* Returns the list as it was if there is no room for more. */
static const uint64_t *with_profiling(const uint64_t *given, uint64_t list[MOST_LISTED])
{
    size_t count = 2;
    list[0] = CL_QUEUE_PROPERTIES;
    list[1] = CL_QUEUE_PROFILING_ENABLE;
    for (const uint64_t *pair = given; pair && pair[0]; pair += 2) {
        if (count + 2 >= MOST_LISTED)
            return given;
        if (pair[0] == CL_QUEUE_PROPERTIES) {
            list[1] |= pair[1];
        } else {
            list[count++] = pair[0];
            list[count++] = pair[1];
        }
    }
    list[count] = 0;
    return list;
}

enum duty { PLAIN, WAIT, QUEUE, QUEUE_WITH_LIST };

static word pass_on(const char *name, size_t slot, enum duty duty, const word *given,
                    struct caller from)
{
    uint64_t list[MOST_LISTED];
    word arguments[MOST_CALL_WORDS];
    memcpy(arguments, given, sizeof arguments);
    if (duty == QUEUE && gpu_start())
        arguments[2] |= CL_QUEUE_PROFILING_ENABLE;
    if (duty == QUEUE_WITH_LIST && gpu_start())
        arguments[2] = (word)with_profiling((const uint64_t *)arguments[2], list);
    gpu_enter(name, from);
    word result = call_with_words(next[slot], arguments);
    gpu_leave();
    if (duty == WAIT)
        polling_try();
    return result;
}

#define DEFINE_CALL(name, slot, duty)                       \
    static word name(WORD_PARAMETERS)                       \
    {                                                       \
        word words[] = {WORD_ARGUMENTS};                    \
        return pass_on(#name, slot, duty, words, CALLER()); \
    }
#define DEFINE_COMMAND(name, slot, kind, ...)                                               \
    static word name(WORD_PARAMETERS)                                                       \
    {                                                                                       \
        static const struct command command = {#name, slot, OPERATION_##kind, __VA_ARGS__}; \
        word words[] = {WORD_ARGUMENTS};                                                    \
        return enqueue(&command, words, CALLER());                                          \
    }
OPENCL_CALLS(DEFINE_CALL)
OPENCL_COMMANDS(DEFINE_COMMAND)

EXPORT int clGetLayerInfo(uint32_t key, size_t room, void *value, size_t *size)
{
    static const uint32_t version = CL_LAYER_API_VERSION_100;
    static const char name[] = "eaves";
    size_t needed = key == CL_LAYER_NAME ? sizeof name : sizeof version;
    if ((key != CL_LAYER_NAME && key != CL_LAYER_API_VERSION) || (value && room < needed))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, key == CL_LAYER_NAME ? (const void *)name : &version, needed);
    if (size)
        *size = needed;
    return 0;
}

/* Our thread may poll after the program has closed the loader, so that is kept. A second loader,
 * as a Python wheel may bring, is left alone. */
EXPORT int clInitLayer(uint32_t count, word_function *const *below, uint32_t *own_count,
                       word_function *const **own)
{
#define ENTRY(name, slot, ...) [slot] = (name),
    static word_function *const wrappers[MOST_SLOTS_OF_LOADER] = {OPENCL_CALLS(ENTRY)
                                                                      OPENCL_COMMANDS(ENTRY)};
    static int is_taken;
    struct object loader;
    process_start();
    if (!process.active || gpus_are_ignored || count <= SLOT_clGetEventProfilingInfo ||
        !COMPARE_EXCHANGE(is_taken, 0, 1))
        return CL_INVALID_VALUE;
    *own_count = MIN(count, MOST_SLOTS_OF_LOADER);
    for (size_t slot = 0; slot < *own_count; slot++) {
        next[slot] = below[slot];
        ours[slot] = wrappers[slot] && below[slot] ? wrappers[slot] : below[slot];
    }
    if (object_find((uintptr_t)__builtin_return_address(0), &loader))
        object_handle(loader.map);
    *own = ours;
    return 0;
}

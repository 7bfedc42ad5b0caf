#include "sources/gpu/probe/hip.h"

#include "runtime/objects.h"
#include "sources/gpu/probe/calls.h"
#include "sources/gpu/probe/hip_calls.h"
#include "sources/gpu/probe/polling.h"

#define SPARE_EVENTS 1024
/* HIP gives the time between events as a float of milliseconds, so the anchor must stay near. */
#define OLDEST_ANCHOR SECOND

#define CONSTANT(name, value) name = (value),
enum { HIP_CONSTANTS(CONSTANT) };

/* clang-format off */
#define FUNCTIONS(X) \
    X(int, hipGetDevice, (int *device)) \
    X(int, hipSetDevice, (int device)) \
    X(int, hipDeviceSynchronize, (void)) \
    X(int, hipDeviceGetName, (char *name, int size, int device)) \
    X(int, hipDeviceGetPCIBusId, (char *id, int size, int device)) \
    X(int, hipEventCreateWithFlags, (void **event, unsigned flags)) \
    X(int, hipEventDestroy, (void *event)) \
    X(int, hipEventRecord, (void *event, word stream)) \
    X(int, hipEventQuery, (void *event)) \
    X(int, hipEventElapsedTime, (float *milliseconds, void *from, void *to)) \
    X(int, hipStreamIsCapturing, (word stream, int *status)) \
    X(int, hipThreadExchangeStreamCaptureMode, (int *mode)) \
    X(int, hipPeekAtLastError, (void)) \
    X(int, hipGetLastError, (void)) \
    X(const char *, hipKernelNameRef, (word kernel)) \
    X(const char *, hipKernelNameRefByPtr, (word kernel, word stream))
/* clang-format on */
#define POINTER(result, name, parameters) \
    result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */

static struct {
    FUNCTIONS(POINTER)
} hip;

static struct device {
    struct gpu *gpu;
    void *spare[SPARE_EVENTS]; /* under the core's lock */
    size_t spare_count;
    void *anchor; /* for the poller: an event, and its time on our clock */
    int64_t anchor_time;
} devices[MOST_GPUS];

static struct pending_list commands = {.lock = PTHREAD_MUTEX_INITIALIZER};
bool hip_is_traced_otherwise;

/* Without a lock, since finding symbols takes the loader's. Threads find the same ones. */
static bool is_bound(void)
{
#define ENTRY(result, name, parameters) {#name, (void **)&hip.name},
    static const struct {
        const char *name;
        void **function;
    } entries[] = {FUNCTIONS(ENTRY)};
    static size_t bound;
    size_t count = LOAD(bound);
    while (count < LENGTH(entries) &&
           (*entries[count].function = symbol_anywhere(entries[count].name)))
        STORE(bound, ++count);
    return count == LENGTH(entries);
}

static struct device *device_of(const struct gpu *gpu)
{
    struct device *device = devices;
    while (device->gpu != gpu)
        device++;
    return device;
}

/* A default event may write back and invalidate the caches, which slows the kernels that it times.
 * An older runtime refuses the flag against that. Its error would replace one that the program has
 * yet to read, so the flag is first tried when there is none. */
static int create_event(void **event)
{
    static enum { UNTRIED, KNOWN, REFUSED } flag;
    if (LOAD(flag) == UNTRIED && !hip.hipPeekAtLastError()) {
        int error = hip.hipEventCreateWithFlags(event, HIP_EVENT_WITHOUT_FENCE);
        if (error != hipErrorInvalidValue) {
            STORE(flag, error ? UNTRIED : KNOWN);
            return error;
        }
        STORE(flag, REFUSED);
        hip.hipGetLastError();
    }
    return hip.hipEventCreateWithFlags(event, LOAD(flag) == KNOWN ? HIP_EVENT_WITHOUT_FENCE : 0);
}

static void *take_event(struct device *device)
{
    gpu_lock();
    void *event = device->spare_count ? device->spare[--device->spare_count] : NULL;
    gpu_unlock();
    return event || !create_event(&event) ? event : NULL;
}

static void give_back(struct device *device, void *event)
{
    gpu_lock();
    bool has_room = device->spare_count < SPARE_EVENTS;
    if (event && has_room)
        device->spare[device->spare_count++] = event;
    gpu_unlock();
    if (event && !has_room)
        hip.hipEventDestroy(event);
}

/* A command cannot start before its call, or end after now; that places the anchor. The old anchor
 * may take the place of the command's first event. */
static bool place(struct device *device, const struct pending *command, void **first,
                  struct interval *placed)
{
    float length = 0, since = 0;
    if (hip.hipEventElapsedTime(&length, *first, command->events[1]) ||
        (device->anchor && hip.hipEventElapsedTime(&since, device->anchor, *first)))
        return false;
    int64_t duration = (int64_t)(length * 1e6), offset = (int64_t)(since * 1e6);
    int64_t start = device->anchor ? device->anchor_time + offset : command->call.start;
    start = MIN(MAX(start, command->call.start), clock_now() - duration);
    *placed = (struct interval){start, start + duration};
    device->anchor_time = start - offset;
    if (!device->anchor || offset > OLDEST_ANCHOR) {
        void *old = device->anchor;
        device->anchor = *first;
        device->anchor_time = start;
        *first = old;
    }
    return true;
}

static bool read_command(const struct pending *command)
{
    struct device *device = device_of(command->operation.gpu);
    struct interval placed;
    void *first = command->events[0];
    int status = hip.hipEventQuery(command->events[1]);
    if (status == hipErrorNotReady)
        return false;
    if (!status && place(device, command, &first, &placed))
        gpu_add(&command->operation, placed);
    else
        process_count_loss(LOSS_GPU_UNTIMED);
    give_back(device, first);
    give_back(device, command->events[1]);
    return true;
}

/* In the usual mode, asking about an event would spoil another thread's capture. An error that the
 * program has yet to read must stay, and ours must not. */
static void poll_commands(bool is_final)
{
    int mode = hipStreamCaptureModeRelaxed;
    if (!is_final && hip.hipPeekAtLastError())
        return;
    hip.hipThreadExchangeStreamCaptureMode(&mode);
    pending_read(&commands, read_command, is_final);
    hip.hipThreadExchangeStreamCaptureMode(&mode);
    hip.hipGetLastError();
}

static struct device *current_device(void)
{
    int number = 0;
    if (hip.hipGetDevice(&number) || number < 0 || number >= MOST_GPUS)
        return NULL;
    if (!LOAD(devices[number].gpu)) {
        char name[96] = "AMD GPU", identity[32] = "";
        hip.hipDeviceGetName(name, sizeof name, number);
        hip.hipDeviceGetPCIBusId(identity, sizeof identity, number);
        STORE(devices[number].gpu,
              gpu_open(&(struct gpu_description){GPU_HIP, (uint32_t)number, name,
                                                 .identity = *identity ? identity : NULL}));
        polling_add(poll_commands);
    }
    return devices[number].gpu ? &devices[number] : NULL;
}

static void *record_event(struct device *device, word stream)
{
    void *event = device ? take_event(device) : NULL;
    if (event && !hip.hipEventRecord(event, stream))
        return event;
    if (event)
        give_back(device, event);
    process_count_loss(LOSS_GPU_UNTIMED);
    return NULL;
}

/* An event that is recorded during a capture would become part of the program's graph. */
bool hip_begin(struct pending *pending, word stream)
{
    int is_capturing = 0;
    if (!gpu_start() || !is_bound())
        return false;
    gpu_own_work++;
    int earlier_error = hip.hipPeekAtLastError();
    bool is_timed = !hip.hipStreamIsCapturing(stream, &is_capturing) && !is_capturing;
    struct device *device = is_timed ? current_device() : NULL;
    *pending = (struct pending){{.gpu = device ? device->gpu : NULL}, .call.start = clock_now()};
    pending->events[0] = is_timed ? record_event(device, stream) : NULL;
    if (!pending->events[0] && !earlier_error)
        hip.hipGetLastError();
    gpu_own_work--;
    return pending->events[0];
}

void hip_end(struct pending *pending, word stream, bool has_failed)
{
    struct device *device = device_of(pending->operation.gpu);
    gpu_own_work++;
    pending->events[1] = has_failed ? NULL : record_event(device, stream);
    gpu_own_work--;
    if (!pending->events[1] || !pending_add(&commands, pending)) {
        give_back(device, pending->events[0]);
        give_back(device, pending->events[1]);
    }
}

uint32_t hip_kernel_name(enum hip_naming naming, word kernel, word stream)
{
    return gpu_name(naming == AS_GRAPH    ? "[graph]"
                    : naming == BY_HANDLE ? hip.hipKernelNameRef(kernel)
                                          : hip.hipKernelNameRefByPtr(kernel, stream));
}

void hip_poll(void)
{
    if (LOAD(commands.count))
        polling_try();
}

void hip_forget_events(void)
{
    int number = 0;
    if (!gpu_is_started() || !is_bound() || hip.hipGetDevice(&number) || number < 0 ||
        number >= MOST_GPUS)
        return;
    hip.hipDeviceSynchronize();
    polling_run();
    gpu_lock();
    devices[number].spare_count = 0;
    devices[number].anchor = NULL;
    gpu_unlock();
}

void hip_wait_for(uint32_t device)
{
    int current = 0;
    gpu_own_work++;
    if (is_bound() && !hip.hipGetDevice(&current)) {
        if (!hip.hipSetDevice((int)device))
            hip.hipDeviceSynchronize();
        else
            hip.hipGetLastError();
        hip.hipSetDevice(current);
    }
    gpu_own_work--;
}

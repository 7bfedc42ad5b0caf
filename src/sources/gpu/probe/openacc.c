/* OpenACC, through its profiling interface. That gives the host's side only; on a GPU, the vendor's
 * back end has the device's. */
#include "runtime/objects.h"
#include "sources/gpu/probe/calls.h"

typedef void acc_callback(const int *event, const void *details, const void *api);
typedef void acc_registrar(int event, acc_callback *callback, int how);

/* By the acc_event_t that starts each. The next one ends it. */
static const char *const names[] = {
    [1] = "acc init",      [3] = "acc shutdown", [10] = "acc enter data", [12] = "acc exit data",
    [14] = "acc update",   [16] = "acc compute", [18] = "acc launch",     [20] = "acc upload",
    [22] = "acc download", [24] = "acc wait",
};

/* The first few words of an acc_prof_info. A kernel that falls back on the host is its work.
 * The types below the host's name no device: libgomp starts with "default", whatever it finds. */
enum { EVENT_TYPE, DEVICE_TYPE = 3, ACC_DEVICE_HOST = 2 };

static void on_start(const int *event, const void *details, const void *api)
{
    (void)details, (void)api;
    size_t type = (size_t)event[EVENT_TYPE];
    if (event[DEVICE_TYPE] > ACC_DEVICE_HOST)
        gpu_enter(type < LENGTH(names) && names[type] ? names[type] : "acc", CALLER());
}

static void on_end(const int *event, const void *details, const void *api)
{
    (void)details, (void)api;
    if (event[DEVICE_TYPE] > ACC_DEVICE_HOST)
        gpu_leave();
}

static void register_with(acc_registrar *add)
{
    static int is_registered;
    if (!COMPARE_EXCHANGE(is_registered, 0, 1))
        return;
    for (int event = 0; event < (int)LENGTH(names); event++) {
        if (names[event]) {
            add(event, on_start, 0);
            add(event + 1, on_end, 0);
        }
    }
}

/* A runtime calls this if ACC_PROFLIB names us. We must not: where a stand-in loads us late, the
 * name is libgomp's, which ends the program. */
EXPORT void acc_register_library(acc_registrar *add, acc_registrar *remove, void *look_up)
{
    (void)remove, (void)look_up;
    register_with(add);
}

/* Setting ACC_PROFLIB would make libgomp print errors in any program that cannot load us. */
__attribute__((constructor)) static void register_with_loaded_runtime(void)
{
    KEEP_ERRNO;
    acc_registrar *add = (acc_registrar *)symbol_in(RTLD_DEFAULT, "acc_prof_register");
    if (add)
        register_with(add);
}

/* Finds the runtime and `eaves`, and passes the markers on. */
#include "compat/likwid/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/spawn.h"
#include "compat/likwid/marker_functions.h"

#define LONGEST_ANSWER ((size_t)4 << 20)

static const struct runtime_services *services;
static void (*runtime_init)(void);
static int (*runtime_gpu_init)(void);

#define POINTER(result, name, parameters, arguments, otherwise) \
    static result(*runtime_##name) parameters;
MARKER_FUNCTIONS(POINTER)

/* This library is PREFIX/lib/eaves/compat/lib/NAME, perhaps through a link. */
static bool find_beside(char path[PATH_MAX], const char *relative)
{
    Dl_info self;
    if (!dladdr(&services, &self) || !realpath(self.dli_fname, path))
        return false;
    size_t folder = (size_t)(strrchr(path, '/') + 1 - path);
    return (size_t)snprintf(path + folder, PATH_MAX - folder, "%s", relative) < PATH_MAX - folder;
}

static void bind_to(void *runtime)
{
    if (!runtime) {
        dlerror();
        return;
    }
#define BIND(result, name, parameters, arguments, otherwise) runtime_##name = dlsym(runtime, #name);
    MARKER_FUNCTIONS(BIND)
    runtime_init = dlsym(runtime, "likwid_markerInit");
    runtime_gpu_init = dlsym(runtime, "rocmon_markerInit");
    services = ((__typeof__(eaves_private_services) *)dlsym(runtime, "eaves_private_services"))();
}

__attribute__((constructor)) static void find_runtime(void)
{
    KEEP_ERRNO;
    bind_to(dlopen("libeaves-runtime.so", RTLD_NOW | RTLD_NOLOAD));
}

/* A runtime that is loaded this late interposes nothing, so it needs no MPI. */
const struct runtime_services *load_runtime(void)
{
    KEEP_ERRNO;
    char path[PATH_MAX];
    if (!services && find_beside(path, "../../libeaves-runtime-nompi.so"))
        bind_to(dlopen(path, RTLD_NOW | RTLD_LOCAL));
    return services;
}

const struct runtime_services *runtime_if_loaded(void)
{
    return services;
}

void likwid_markerInit(void)
{
    KEEP_ERRNO;
    if (markers_are_asked_for())
        load_runtime();
    if (runtime_init)
        runtime_init();
    else
        (void)!write(STDERR_FILENO, NO_MARKERS_NOTICE, strlen(NO_MARKERS_NOTICE));
}

int rocmon_markerInit(void)
{
    KEEP_ERRNO;
    if (runtime_gpu_init)
        return runtime_gpu_init();
    (void)!write(STDERR_FILENO, NO_GPU_MARKERS_NOTICE, strlen(NO_GPU_MARKERS_NOTICE));
    return -EFAULT;
}

void nvmon_markerInit(void)
{
    rocmon_markerInit();
}

void likwid_gpuMarkerInit(void)
{
    rocmon_markerInit();
}

#define PASS_ON(result, name, parameters, arguments, otherwise) \
    result name parameters                                      \
    {                                                           \
        if (runtime_##name)                                     \
            return runtime_##name arguments;                    \
        return otherwise;                                       \
    }
MARKER_FUNCTIONS(PASS_ON)

const struct plan *current_plan(void)
{
    static struct plan none;
    return services ? services->plan() : &none;
}

char *ask_eaves(const char *question, const char *first, const char *second)
{
    KEEP_ERRNO;
    char command[PATH_MAX], *answer = malloc(LONGEST_ANSWER);
    if (answer && find_beside(command, "../../../../bin/eaves") &&
        spawn_and_read((const char *[]){command, LIKWID_VERB, question, first, second, NULL},
                       answer, LONGEST_ANSWER)) {
        char *fitted = realloc(answer, strlen(answer) + 1);
        return fitted ? fitted : answer;
    }
    free(answer);
    return NULL;
}

void tell_user(const char *format, ...)
{
    KEEP_ERRNO;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "eaves: %s\n", text);
}

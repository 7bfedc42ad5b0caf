/* Finds CPython, and mpi4py, by the symbols that even stripped builds export. */
#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "runtime/probe.h"
#include "runtime/process.h"
#include "sources/python/probe/python.h"

#define RELEASE_CANDIDATE 0xc /* from then on, a version's layout stays */

struct python python;
static bool is_unknown;

static uintptr_t address_of(const struct loaded_object *object, const char *name)
{
    const ElfW(Sym) *symbol = dynamic_find(object->dynamic, name);
    return symbol ? object->dynamic->bias + symbol->st_value : 0;
}

static struct address_range range_of(const struct loaded_object *object, const char *name)
{
    const ElfW(Sym) *symbol = dynamic_find(object->dynamic, name);
    uintptr_t start = address_of(object, name);
    return (struct address_range){start, start + (symbol ? symbol->st_size : 0)};
}

/* Before 3.11 only the functions that were added tell. */
static unsigned minor_version(const struct loaded_object *object)
{
    const unsigned long *version = (const void *)address_of(object, "Py_Version");
    if (version)
        return *version >> 24 == 3 && (*version >> 4 & 0xf) >= RELEASE_CANDIDATE
                   ? *version >> 16 & 0xff
                   : 0;
    return address_of(object, "PyGC_Enable") ? 10 : address_of(object, "PyFrame_GetCode") ? 9 : 0;
}

/* A program that has Python linked into it has frames of its own in the same object. */
static bool is_only_python(const struct loaded_object *object)
{
    static char program[PATH_MAX];
    const char *path = object->path;
    if (!path[0] &&
        syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program, sizeof program - 1) > 0)
        path = program;
    return !strncmp(basename(path), "python", 6) || !strncmp(basename(path), "libpython", 9);
}

static bool describe(const struct loaded_object *object)
{
    unsigned place = minor_version(object) - layouts[0].minor;
    uintptr_t state = address_of(object, "_PyRuntime");
    if (place >= LENGTH(layouts) || !state)
        return false;
    unsigned minor = layouts[place].minor;
    bool is_free = minor >= 13 && *(const uint64_t *)(state + DEBUG_OFFSETS_FREE_THREADED);
    python = (struct python){
        layouts[place],
        .header = is_free ? 32 : 16,
        .state_shift = is_free && minor >= 14 ? 8 : 2,
        .has_copies = is_free && minor >= 14,
        .code_type = address_of(object, "PyCode_Type"),
        .evaluator = range_of(object, "_PyEval_EvalFrameDefault"),
        .is_running = (int (*)(void))address_of(object, "Py_IsInitialized"),
        .own_thread = (const char *(*)(void))address_of(object, "PyGILState_GetThisThreadState")};
    python.layout.frame_kind += python.has_copies ? sizeof(int32_t) : 0;
    if (python.own_thread)
        memcpy(&python.first_bytes, (const void *)python.own_thread, sizeof python.first_bytes);
    return python.is_running && python.own_thread;
}

static void count_unknown(void)
{
    if (is_unknown)
        process_count_loss(LOSS_PYTHON_VERSION);
}

/* An extension that needs libpython may load one beside the program's own, and it never runs. */
static void see_object(const struct loaded_object *object)
{
    struct interpreter *interpreter = &process.interpreter;
    if (dynamic_find(object->dynamic, "PyInit_MPI"))
        interpreter->binding = object->code;
    if (!dynamic_find(object->dynamic, "_PyEval_EvalFrameDefault") ||
        (interpreter->state.low && page_is_readable(interpreter->state.low)))
        return;
    STORE(interpreter->is_readable, false);
    interpreter->state = range_of(object, "_PyRuntime");
    interpreter->code = is_only_python(object) ? object->code : (struct address_range){0, 0};
    is_unknown = !describe(object);
    STORE(interpreter->is_readable, !is_unknown);
    count_unknown();
}

const struct probe python_probe = {
    .see_object = see_object,
    .start = count_unknown,
    .read_script = python_read_frames,
    .hash_script = python_hash_frames,
};

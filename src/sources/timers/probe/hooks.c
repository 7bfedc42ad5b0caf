/* What -finstrument-functions calls. libc's own are empty; another tool's are called too. */
#include <dlfcn.h>

#include "runtime/modules.h"
#include "runtime/thread_life.h"
#include "sources/timers/probe/timers.h"

typedef void hook(void *function, void *caller);
static hook *other_enter, *other_exit;

static hook *other_hook(const char *name)
{
    struct object object;
    void *found = dlsym(RTLD_NEXT, name);
    return found && object_find((uintptr_t)found, &object) && module_role_of(&object) != MODULE_LIBC
               ? (hook *)found
               : NULL;
}

static __attribute__((noinline)) struct thread *begin_hooking(void)
{
    static bool has_looked;
    KEEP_ERRNO;
    struct thread *thread = thread_current();
    if (!LOAD(has_looked)) {
        STORE(has_looked, true);
        other_exit = other_hook("__cyg_profile_func_exit");
        other_enter = other_hook("__cyg_profile_func_enter");
    }
    return thread;
}

EXPORT void __cyg_profile_func_enter(void *function, void *caller)
{
    struct thread *thread = this_thread;
    if (UNLIKELY(!thread || !timers_of(thread)->path))
        thread = begin_hooking();
    if (LIKELY(thread))
        timer_enter_function(
            thread, (struct open_timer){NULL, (uintptr_t)function, (uintptr_t)__builtin_dwarf_cfa(),
                                        (uintptr_t)__builtin_return_address(0), (uintptr_t)caller});
    if (UNLIKELY(other_enter))
        other_enter(function, caller);
}

EXPORT void __cyg_profile_func_exit(void *function, void *caller)
{
    if (LIKELY(this_thread))
        timer_leave_function(this_thread, (uintptr_t)function);
    if (UNLIKELY(other_exit))
        other_exit(function, caller);
}

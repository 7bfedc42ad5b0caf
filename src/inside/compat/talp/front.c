/* libdlb.so, and with WITH_MPI libdlb_mpi.so. Each is an ELF filter on the runtime: the loader puts
 * the runtime in front of it, so that preloading it interposes MPI and OpenMP. The linker sees only
 * these symbols, and so does not take the runtime's wrappers for the real libraries. */
#include "compat/talp/functions.h"

/* No function has more than four arguments, and all are integers or pointers. */
typedef uintptr_t any_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

#define PASS_ON(name)                                                                            \
    __attribute__((visibility("default"))) uintptr_t name(uintptr_t a, uintptr_t b, uintptr_t c, \
                                                          uintptr_t d)                           \
    {                                                                                            \
        return ((any_function *)eaves_talp_functions[NUMBER_OF_##name])(a, b, c, d);             \
    }
TALP_FUNCTIONS(PASS_ON)

#ifdef WITH_MPI
__attribute__((constructor)) static void enable_mpi(void)
{
    eaves_talp_has_mpi = 1;
}
#endif

/* The C and C++ API of eaves. Link with -leaves. Outside `eaves run` a linked program runs
 * normally, and every region call returns at once.
 *
 * Every function is safe from any thread, but not from a signal handler. None changes errno, prints
 * or ends the program: a misuse gives a return code, and one warning in the report. */
#ifndef EAVES_H
#define EAVES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EAVES_MAX_NAME 4096      /* bytes */
#define EAVES_MAX_REGIONS 500000 /* in one process */

enum eaves_status {
    EAVES_OK = 0,
    EAVES_NOT_MEASURED = 1,    /* only from queries: outside `eaves run`, or excluded */
    EAVES_ERROR_NAME = -1,     /* null, empty or too long; a null handle; or changing "Global" */
    EAVES_ERROR_NOT_OPEN = -2, /* an end with no begin on this thread */
    EAVES_ERROR_LIMIT = -3,    /* too many regions, or no memory */
    EAVES_ERROR_SIZE = -4      /* a struct's `size` was not set */
};

/* The version of the library, such as "0.2.0". The string is static. */
const char *eaves_version(void);

/* 1 if this process is being measured, else 0. */
int eaves_is_profiling(void);

/* Regions may nest, recurse and overlap. A visit ends on the thread that began it. One by the main
 * thread outside a parallel region covers all threads of the process, and has efficiencies; any
 * other covers its own thread. */
int eaves_region_begin(const char *name);
int eaves_region_end(const char *name);

/* The same by handle, for hot code. A handle is valid on all threads for the life of the process.
 * It is null if the name is refused or a limit is reached. */
typedef struct eaves_region eaves_region;
eaves_region *eaves_region_get(const char *name);
int eaves_region_enter(eaves_region *region);
int eaves_region_leave(eaves_region *region);

/* Forgets all that was measured in the region; a visit that is open starts again now. No other
 * thread may be entering or leaving it. */
int eaves_region_reset(eaves_region *region);

/* This process's figures, as `eaves report --rank` gives them. Times are seconds, summed over
 * threads; what does not apply is NaN. Later versions only add members at the end. */
typedef struct eaves_region_metrics {
    size_t size; /* the caller sets this to sizeof(eaves_region_metrics) */
    int64_t calls;
    int64_t threads;
    double elapsed_s;
    double useful_s, mpi_s, omp_imbalance_s, omp_scheduling_s, omp_serial_s, idle_during_mpi_s;
    double parallel, mpi_parallel;
    double omp_parallel, omp_load_balance, omp_scheduling, omp_serialization;
} eaves_region_metrics;

/* Includes a visit that is open. It does not communicate. "Global" may be queried too. */
int eaves_region_query(eaves_region *region, eaves_region_metrics *metrics);

/* Outside `eaves run`, these save even the call. The functions above remain, for pointers to them.
 */
extern const int eaves_has_runtime;
#define EAVES_IF_PRESENT(function, type)                          \
    static __inline__ int function##_if_present(type argument)    \
    {                                                             \
        return eaves_has_runtime ? function(argument) : EAVES_OK; \
    }
EAVES_IF_PRESENT(eaves_region_begin, const char *)
EAVES_IF_PRESENT(eaves_region_end, const char *)
EAVES_IF_PRESENT(eaves_region_enter, eaves_region *)
EAVES_IF_PRESENT(eaves_region_leave, eaves_region *)
#ifndef EAVES_NO_MACROS
#define eaves_region_begin(name) eaves_region_begin_if_present(name)
#define eaves_region_end(name) eaves_region_end_if_present(name)
#define eaves_region_enter(region) eaves_region_enter_if_present(region)
#define eaves_region_leave(region) eaves_region_leave_if_present(region)
#endif

#ifdef __cplusplus
}

namespace eaves
{
/* Keeps a region open until the end of the enclosing block. */
class scope
{
  public:
    explicit scope(eaves_region *region) noexcept : region_(region)
    {
        eaves_region_enter(region_);
    }
    explicit scope(const char *name) noexcept : scope(eaves_region_get(name))
    {
    }
    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;
    ~scope()
    {
        eaves_region_leave(region_);
    }

  private:
    eaves_region *region_;
};
} // namespace eaves
#endif

#endif

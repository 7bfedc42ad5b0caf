/* mlockall, for the program's memory alone. Ours is mostly address space that is never touched:
 * locking would fill it, and it would count against the program's `ulimit -l`. */
#include <fcntl.h>
#include <sys/resource.h>

#include "base/pages.h"
#include "runtime/process.h"

DECLARE_NEXT(mlockall)

typedef void range_visitor(struct address_range range, size_t *state);

static void visit_unless_ours(struct address_range mapping, range_visitor *visit, size_t *state)
{
    bool is_of_kernel = (intptr_t)mapping.low < 0;
    while (mapping.low < mapping.high && !is_of_kernel) {
        struct address_range ours = pages_next(mapping.low);
        if (ours.low > mapping.low)
            visit((struct address_range){mapping.low, MIN(ours.low, mapping.high)}, state);
        mapping.low = ours.high;
    }
}

/* Each line starts with "LOW-HIGH ". */
static bool visit_program(range_visitor *visit, size_t *state)
{
    char text[4096];
    uintptr_t ends[2] = {0, 0};
    size_t field = 0;
    long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    for (long size; (size = syscall(SYS_read, file, text, sizeof text)) > 0;) {
        for (const char *at = text; at < text + size; at++) {
            if (*at == '\n') {
                visit_unless_ours((struct address_range){ends[0], ends[1]}, visit, state);
                ends[0] = ends[1] = field = 0;
            } else if (*at == '-' || *at == ' ') {
                field++;
            } else if (field < LENGTH(ends)) {
                ends[field] = 16 * ends[field] + (uintptr_t)(*at - (*at > '9' ? 'a' - 10 : '0'));
            }
        }
    }
    syscall(SYS_close, file);
    return true;
}

static void add_size(struct address_range range, size_t *total)
{
    *total += range.high - range.low;
}

/* As in mlockall, a page that cannot be filled is no error. */
static void lock(struct address_range range, size_t *flags) // NOLINT: a visitor's type
{
    syscall(SYS_mlock2, range.low, range.high - range.low,
            *flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
}

/* Past the limit, the kernel says whether the program is privileged, and fills nothing. */
static int lock_current(int flags)
{
    struct rlimit limit = {0, 0};
    size_t total = 0;
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (!visit_program(add_size, &total))
        return next_mlockall()(flags | MCL_ONFAULT);
    if (total > limit.rlim_cur && next_mlockall()(MCL_CURRENT | MCL_ONFAULT))
        return -1;
    munlockall();
    visit_program(lock, &(size_t){(size_t)flags});
    return flags & MCL_FUTURE ? next_mlockall()(flags & ~MCL_CURRENT) : 0;
}

EXPORT int mlockall(int flags)
{
    int before = errno;
    if (!process_is_measured() || flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT))
        return next_mlockall()(flags);
    if (flags & MCL_FUTURE)
        pages_avoid_locks();
    int failure = flags & MCL_CURRENT ? lock_current(flags) : next_mlockall()(flags);
    if (!failure)
        errno = before;
    return failure;
}

#include "sources/counters/probe/descriptors.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>

#include "base/pages.h"
#include "runtime/process.h"
#include "runtime/sampler.h"

static void signal_overflows(int number)
{
    fcntl(number, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, (pid_t)syscall(SYS_gettid)});
    fcntl(number, F_SETSIG, signal_for_samples());
    fcntl(number, F_SETFL, O_ASYNC);
}

void descriptor_open(struct descriptor *descriptor, const struct plan_source *source,
                     struct perf_target target)
{
    *descriptor = (struct descriptor){.number = perf_open(source, target)};
    /* Some virtual machines count, but have no interrupt for overflows. */
    if (descriptor->number < 0 && target.sample_rate) {
        target.sample_rate = 0;
        descriptor->number = perf_open(source, target);
    }
    if (descriptor->number >= 0)
        descriptor->number = perf_move_aside(descriptor->number);
    if (descriptor->number < 0) {
        process_count_loss(LOSS_EVENT_OPEN);
        return;
    }
    descriptor->id = perf_id(descriptor->number);
    if (target.cpu < 0 && source->type != PERF_TYPE_SOFTWARE) {
        void *page = mmap(NULL, getauxval(AT_PAGESZ), PROT_READ, MAP_SHARED, descriptor->number, 0);
        descriptor->page = page == MAP_FAILED ? NULL : page;
    }
    STORE(descriptor->is_open, true);
    if (target.sample_rate)
        signal_overflows(descriptor->number);
}

/* The program may have closed it, and got its number for a file. */
static bool is_still_ours(const struct descriptor *descriptor)
{
    return descriptor->is_open && perf_id(descriptor->number) == descriptor->id;
}

void descriptor_forget(struct descriptor *descriptor)
{
    if (is_still_ours(descriptor))
        syscall(SYS_close, descriptor->number);
    *descriptor = (struct descriptor){0};
}

void descriptor_close(struct descriptor *descriptor)
{
    void *page = (void *)descriptor->page;
    descriptor_enable(descriptor, false);
    descriptor_forget(descriptor);
    if (page)
        munmap(page, getauxval(AT_PAGESZ));
}

void descriptor_enable(const struct descriptor *descriptor, bool is_enabled)
{
    if (is_still_ours(descriptor))
        ioctl(descriptor->number, is_enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void descriptor_use_signal(const struct descriptor *descriptor, int signal)
{
    if (is_still_ours(descriptor))
        fcntl(descriptor->number, F_SETSIG, signal);
}

#if defined(__x86_64__)
static uint64_t read_counter(uint32_t index)
{
    return __builtin_ia32_rdpmc((int)index);
}

static uint64_t read_cycles(void)
{
    return __builtin_ia32_rdtsc();
}

static bool read_directly(const struct descriptor *descriptor, uint64_t words[PERF_WORDS])
{
    return perf_read_page(descriptor->page, (struct perf_instructions){read_counter, read_cycles},
                          words);
}
#else
/* Arm's counters are closed to programs unless the administrator has opened them. */
#define read_directly(descriptor, words) false
#endif

bool descriptor_read(struct descriptor *descriptor, bool is_own, uint64_t words[PERF_WORDS])
{
    if (!LOAD(descriptor->is_open))
        return false;
    if ((is_own && descriptor->page && read_directly(descriptor, words)) ||
        (is_still_ours(descriptor) && perf_read(descriptor->number, words)))
        return true;
    process_count_loss(LOSS_EVENT_CLOSED);
    return false;
}

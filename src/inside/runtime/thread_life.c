#include "runtime/thread_life.h"

#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <threads.h>

#include "base/pages.h"
#include "runtime/blocking.h"
#include "runtime/call_path.h"
#include "runtime/counting.h"
#include "runtime/objects.h"
#include "runtime/pinning.h"
#include "runtime/process_life.h"
#include "runtime/regions/visits.h"
#include "runtime/sampler.h"
#include "runtime/signal_stack.h"
#include "runtime/signals.h"
#include "runtime/state.h"
#include "runtime/team.h"
#include "segment/totals.h"

/* Up to here each thread has its own row in the report. Later ones take over the record of a
 * thread that has ended, which bounds memory. OpenMP workers always do. */
#define SEPARATE_THREADS 256

static THREAD_LOCAL bool adoption_refused;

static pthread_key_t exit_key;

static struct {
    struct thread *free[2]; /* by made_by_openmp */
    unsigned count, alive;
    int lock; /* for `free`; never taken in a signal handler */
} pool;

DECLARE_NEXT(pthread_create)

static void lock_pool(void)
{
    while (!COMPARE_EXCHANGE(pool.lock, 0, 1))
        sched_yield();
}

static struct thread *take_free_thread(bool made_by_openmp)
{
    lock_pool();
    struct thread **link = &pool.free[made_by_openmp];
    /* Pass over any whose team leader has yet to write to its record. */
    while (*link && (*link)->works_for && !LOAD((*link)->record->team_end))
        link = &(*link)->next_free;
    struct thread *thread = *link;
    if (thread)
        *link = thread->next_free;
    STORE(pool.lock, 0);
    return thread;
}

static void release_thread(struct thread *thread)
{
    lock_pool();
    thread->next_free = pool.free[thread->made_by_openmp];
    pool.free[thread->made_by_openmp] = thread;
    STORE(pool.lock, 0);
}

/* One mapping: a guard page, the signal stack, the struct, then the probes' data. */
static struct thread *new_thread(bool made_by_openmp)
{
    size_t guard = getauxval(AT_PAGESZ);
    size_t size = guard + SIGNAL_STACK_SIZE + sizeof(struct thread) + probe_offset(PROBE_COUNT);
    char *memory = pages_new(size);
    if (!memory)
        return NULL;
    struct thread *thread = (struct thread *)(memory + guard + SIGNAL_STACK_SIZE);
    thread->record = (struct segment_thread *)segment_allocate(
        &process.segment, SHARE_core, BLOCK_THREAD, sizeof *thread->record);
    if (!thread->record) {
        pages_free(memory, size);
        return NULL;
    }
    mprotect(memory, guard, PROT_NONE);
    thread->made_by_openmp = made_by_openmp;
    thread->storage.owner = segment_offset(&process.segment, thread->record);
    state_start(thread);
    blocking_start(thread);
    block_commit(&thread->record->block);
    do
        thread->next = LOAD(newest_thread);
    while (!COMPARE_EXCHANGE(newest_thread, thread->next, thread));
    FETCH_ADD(pool.count, 1);
    return thread;
}

static struct thread *obtain_thread(bool made_by_openmp)
{
    struct thread *thread = NULL;
    if (made_by_openmp || LOAD(pool.count) >= SEPARATE_THREADS)
        thread = take_free_thread(made_by_openmp);
    if (!thread)
        thread = new_thread(made_by_openmp);
    if (!thread)
        process_count_loss(LOSS_THREAD);
    return thread;
}

static void begin_life(struct thread *thread, bool count_earlier_cpu)
{
    clockid_t cpu_clock = 0;
    thread->record->tid = (int32_t)syscall(SYS_gettid);
    thread->record->lives++;
    uint32_t alive = FETCH_ADD(pool.alive, 1) + 1;
    RAISE_TO(process.segment.header->most_threads, alive);
    thread->mpi_caller.sp = 0;
    thread->leads = NULL;
    team_leave(thread);
    state_switch(thread, thread->made_by_openmp ? STATE_IDLE : STATE_USEFUL);
    thread->record->born = thread->record->born ? thread->record->born : thread->since;
    thread->record->died = 0;
    this_thread = thread;
    pthread_setspecific(exit_key, thread);
    if (process.run.sample_period)
        signals_begin_thread((char *)thread - SIGNAL_STACK_SIZE, thread->starts_blocked);
    sampler_start(thread, count_earlier_cpu);
    pthread_getcpuclockid(pthread_self(), &cpu_clock);
    STORE(thread->cpu_clock, cpu_clock);
    PROBES_RUN(begin_thread, thread);
}

static void end_life(void *argument)
{
    KEEP_ERRNO;
    struct thread *thread = argument;
    if (thread != this_thread)
        return;
    PROBES_RUN(end_thread, thread);
    blocking_end(thread); /* it may have been cancelled there */
    this_thread = NULL;
    adoption_refused = true; /* Other destructors may yet call our wrappers. */
    STORE(thread->cpu_clock, 0);
    sampler_stop(thread);
    signal_stack_take_back();
    if (thread->first_team)
        call_path_wait_for_readers();
    team_leave_if_ended(thread);
    visits_end_thread(thread);
    state_switch(thread, STATE_ABSENT);
    thread->record->died = thread->since;
    FETCH_ADD(pool.alive, -1);
    release_thread(thread);
}

/* Only part of a stack is claimed, because its exact end is not cheap to learn. The unwinder has
 * the kernel check any other address. */
static struct address_range main_stack(void)
{
    struct rlimit limit = {0, 0};
    getrlimit(RLIMIT_STACK, &limit);
    uintptr_t top = getauxval(AT_RANDOM);
    return (struct address_range){top - MIN(limit.rlim_cur / 2, (rlim_t)64 << 20), top};
}

struct thread *thread_adopt(void)
{
    KEEP_ERRNO;
    process_start();
    if (this_thread || !process.active || adoption_refused)
        return this_thread;
    struct thread *thread = obtain_thread(false);
    adoption_refused = !thread;
    if (thread) {
        bool is_main = syscall(SYS_gettid) == process.pid;
        thread->stack = is_main ? main_stack() : (struct address_range){0, 0};
        thread->is_mpi_setup = false;
        thread->starts_blocked = signals_blocked_by_program();
        begin_life(thread, !is_main);
    }
    return thread;
}

static void *run_thread(void *argument)
{
    struct thread *thread = argument;
    /* The thread's descriptor lies at the top of its stack. */
    thread->stack = (struct address_range){(uintptr_t)pthread_self() - thread->stack_size / 2,
                                           (uintptr_t)pthread_self()};
    if (thread->cpu != NO_CPU && !pinning_bind(thread->cpu))
        process_count_loss(LOSS_PINNING);
    begin_life(thread, true);
    errno = 0;
    return thread->start_routine(thread->start_argument);
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    size_t size = 0;
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

/* Whether the runtime that is starting a worker will tell when it works. If not, the worker is
 * followed as any other thread is, so that its time goes to its own functions. */
static bool sees_teams(uintptr_t routine)
{
    struct object runtime;
    const struct thread *creator = this_thread;
    bool sees = !creator || creator->leads || state_is_gpu(creator->record->state) ||
                teams_have_reporter(NULL) ||
                (object_find(routine, &runtime) && teams_have_reporter(runtime.map));
    if (!sees)
        process_count_loss(LOSS_OPENMP_EVENTS);
    return sees;
}

static struct thread *prepare_thread(const pthread_attr_t *attributes, void *(*routine)(void *),
                                     void *argument)
{
    KEEP_ERRNO;
    process_start();
    if (!process.active)
        return NULL;
    struct code_info start = unwind_look_up((uintptr_t)routine);
    struct thread *thread =
        obtain_thread(start.role == MODULE_OPENMP && sees_teams((uintptr_t)routine));
    if (thread) {
        thread->record->start_routine = start.code;
        thread->is_mpi_setup = this_thread && this_thread->is_mpi_setup && !thread->made_by_openmp;
        thread->record->is_helper = this_thread && (this_thread->record->is_helper ||
                                                    state_is_mpi(this_thread->record->state) ||
                                                    state_is_gpu(this_thread->record->state));
        thread->cpu = thread->is_mpi_setup ? NO_CPU : pinning_next_cpu();
        thread->start_routine = routine;
        thread->start_argument = argument;
        thread->stack_size = stack_size_of(attributes);
        thread->starts_blocked = signals_blocked_by_program();
    }
    return thread;
}

EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
    STORE(process.has_threads, true);
    struct thread *thread = prepare_thread(attributes, routine, argument);
    KEEP_COUNTING;
    if (!thread)
        return next_pthread_create()(handle, attributes, routine, argument);
    int failure = next_pthread_create()(handle, attributes, run_thread, thread);
    if (failure)
        release_thread(thread);
    return failure;
}

/* glibc's own does not go through pthread_create's symbol. thrd_join narrows the result. */
EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    int failure =
        pthread_create(handle, NULL, (void *(*)(void *))(void (*)(void))routine, argument);
    if (!failure)
        return thrd_success;
    return failure == ENOMEM ? thrd_nomem : thrd_error;
}

bool threads_start(void)
{
    return !pthread_key_create(&exit_key, end_life);
}

void threads_forget(void)
{
    this_thread = NULL;
    adoption_refused = false;
    newest_thread = NULL;
    pool = (__typeof__(pool)){0};
    call_path_forget_readers();
    teams_forget();
}

void threads_record_cpu(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        clockid_t cpu_clock = LOAD(thread->cpu_clock);
        if (cpu_clock)
            sampler_record_cpu(thread, clock_read(cpu_clock));
    }
}

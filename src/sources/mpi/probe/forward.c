/* Times each MPI call and passes it to the next definition of the same symbol. */
#include <stddef.h>

#include "runtime/counting.h"
#include "runtime/objects.h"
#include "runtime/process_life.h"
#include "runtime/state.h"
#include "runtime/thread_life.h"
#include "sources/mpi/probe/files.h"
#include "sources/mpi/probe/roles.h"
#include "sources/mpi/probe/traffic.h"

#define MPI_ERR_OTHER 15 /* MPICH's value; with no MPI loaded, all that matters is "not 0" */

static const struct mpi_call calls[] = {
#include "mpi_calls.inc"
};

typedef word mpi_function(word, word, word, word, word, word, word, word, word, word, word, word,
                          word, word);

extern mpi_function *mpi_targets[] __attribute__((visibility("hidden")));

#define A(number) call_argument(frame, number)
static ALWAYS_INLINE word pass_on(mpi_function *target, const struct saved_call *frame)
{
    return target(A(1), A(2), A(3), A(4), A(5), A(6), A(7), A(8), A(9), A(10), A(11), A(12), A(13),
                  A(14));
}

/* Arguments on the stack cost a load and a store each. */
static ALWAYS_INLINE word pass_on_known(mpi_function *target, const struct saved_call *frame,
                                        unsigned count)
{
    typedef word of_six(word, word, word, word, word, word);
    typedef word of_eight(word, word, word, word, word, word, word, word);
    void (*any)(void) = (void (*)(void))target;
    return count <= 6   ? ((of_six *)any)(A(1), A(2), A(3), A(4), A(5), A(6))
           : count <= 8 ? ((of_eight *)any)(A(1), A(2), A(3), A(4), A(5), A(6), A(7), A(8))
                        : pass_on(target, frame);
}
#undef A

/* The thread is marked as inside MPI, so that the question is not taken for the program's call. */
static void identify_fortran(const struct mpi_entry *entry, const struct saved_call *frame)
{
    struct thread *thread = thread_current();
    bool is_outermost = thread && !thread->mpi_caller.sp;
    if (is_outermost)
        thread->mpi_caller = caller_of(frame);
    mpi_fortran_identify(entry->symbol);
    if (is_outermost)
        thread->mpi_caller.sp = 0;
}

static __attribute__((noinline)) mpi_function *find_target(const struct mpi_entry *entry,
                                                           const struct saved_call *frame)
{
    KEEP_ERRNO;
    process_start();
    mpi_function *target = (mpi_function *)symbol_anywhere(entry->symbol);
    if (target) {
        mpi_library_identify();
        if (entry->is_fortran && calls[entry->call].arguments && mpi_library.is_known &&
            !LOAD(mpi_fortran.is_known))
            identify_fortran(entry, frame);
        STORE(mpi_targets[entry->slot], target);
    }
    return target;
}

/* There is nothing behind our symbol, and bindings.c could not hide it, as from a gprof build. */
static word answer_without_mpi(const struct mpi_entry *entry, const struct saved_call *frame)
{
    if (calls[entry->call].duty != CALL_PROBE) {
        process_count_loss(LOSS_MISSING_MPI_CALL);
        return MPI_ERR_OTHER;
    }
    *(int *)call_argument(frame, 1) = 0;
    if (entry->is_fortran && call_argument(frame, 2))
        *(int *)call_argument(frame, 2) = 0;
    return 0;
}

/* Bindings call each other, and only the outermost call counts. An error handler may have left the
 * outer one by longjmp or by an exception; then its frame is gone from the stack. */
static bool is_inside_mpi(struct thread *thread, const struct saved_call *frame)
{
    const struct saved_call *outer =
        (const void *)(thread->mpi_caller.sp - offsetof(struct saved_call, on_stack));
    if (frame < outer && outer->return_address == thread->mpi_caller.return_address)
        return true;
    state_switch(thread, thread->record->in_team ? STATE_TEAM_USEFUL : STATE_USEFUL);
    return false;
}

/* These run natively in a counted run: their work would be kept apart, and translating it would be
 * most of the fixed cost. */
static bool is_setup(enum call_duty duty)
{
    return duty == CALL_INIT || duty == CALL_SESSION || duty == CALL_LEAVE || duty == CALL_FINALIZE;
}

static void before_special_call(struct thread *thread, enum call_duty duty)
{
    static int users; /* the world, and each session */
    thread->is_mpi_setup |= is_setup(duty);
    int before =
        is_setup(duty) ? FETCH_ADD(users, duty == CALL_INIT || duty == CALL_SESSION ? 1 : -1) : 0;
    if (duty == CALL_FINALIZE || (duty == CALL_LEAVE && before == 1))
        process_end_global();
    else if (duty == CALL_ABORT)
        process.segment.header->aborted = true;
}

/* MPI libraries patch libc's functions, to hear of memory that is given back. */
static void end_setup(struct thread *thread)
{
    thread->is_mpi_setup = false;
    counting_request(COUNTING_VERIFY);
}

static void after_special_call(struct thread *thread, enum call_duty duty)
{
    KEEP_ERRNO;
    if (duty == CALL_ABORT)
        process.segment.header->abort_site = thread->record->site;
    int rank = 0, size = 0;
    if ((duty == CALL_INIT || duty == CALL_SESSION) &&
        mpi_library_place(duty == CALL_INIT, &rank, &size)) {
        process_begin_global(rank, size);
        traffic_start(thread, duty == CALL_INIT);
    }
}

/* For a call that is not followed. Without that, what a receive or a request moves is not known. */
static ALWAYS_INLINE void count_bytes(struct thread *thread, const struct mpi_call *call,
                                      struct arguments arguments, struct segment_site *site,
                                      word result)
{
    if (!mpi_library.is_known || (!call_has_data(call) && call->role && call->role <= CALL_START))
        site->bytes_unknown |= call_has_data(call) || (call->role && call->role <= CALL_START);
    else if (call_has_data(call) && !call->persists && !error_of(call, arguments, result))
        site_add_message(site, mpi_bytes(&own_of(thread)->sizes, call, arguments));
}

static ALWAYS_INLINE word measure(struct thread *thread, mpi_function *target,
                                  const struct mpi_entry *entry, unsigned row,
                                  struct arguments arguments)
{
    const struct mpi_call *call = &calls[row];
    enum call_duty duty = call->duty;
    const struct saved_call *frame = arguments.frame;
    struct segment_thread *record = thread->record;

    struct segment_site *site =
        site_find(&thread->sites, record, plain_return_address(frame->return_address) - 1,
                  (struct site_type){SITE_MPI, FIRST_MPI_CALL + row, call->name});
    site->calls++;
    record->totals.calls[SITE_MPI]++;
    record->site = site == &thread->sites.overflow ? 0 : segment_offset(&process.segment, site);
    thread->mpi_caller = caller_of(frame);
    enum thread_state previous = state_switch(thread, record->in_team ? STATE_TEAM_MPI : STATE_MPI);
    uint64_t began = thread->since;
    bool is_timed = UNLIKELY(thread->record->path);
    if (is_timed)
        PROBES_RUN(begin_mpi_call, thread, call->name);

    uint64_t bytes_before = site->bytes;
    if (duty >= CALL_READ)
        mpi_file_begin(thread, entry, frame, duty);
    if (duty == CALL_FINALIZE)
        traffic_finalize(thread, call);
    bool is_followed = !duty && call->role && traffic_begin(thread, call, arguments);

    word result = pass_on_known(target, frame,
                                call->role && !call->made ? call->arguments + arguments.is_fortran
                                                          : MOST_ARGUMENTS);

    if (!is_followed)
        count_bytes(thread, call, arguments, site, result);
    if (duty >= CALL_READ)
        mpi_file_end(thread, entry, frame, duty, site->bytes - bytes_before);
    if (is_setup(duty))
        end_setup(thread);
    state_switch_at(thread, previous,
                    is_followed ? traffic_end(thread, call, arguments, site, result)
                                : process_ticks());
    site->ticks += thread->since - began;
    if (is_timed)
        PROBES_RUN(end_mpi_call, thread, call->name);
    thread->mpi_caller.sp = 0;
    return result;
}

static ALWAYS_INLINE struct arguments arguments_of(const struct mpi_entry *entry,
                                                   struct saved_call *frame)
{
    return (struct arguments){frame, entry->is_fortran, entry->is_large,
                              entry->is_fortran && mpi_fortran.is_wide};
}

typedef word wrapper(const struct mpi_entry *entry, struct saved_call *frame, struct thread *thread,
                     mpi_function *target);

static word measure_any(const struct mpi_entry *entry, struct saved_call *frame,
                        struct thread *thread, mpi_function *target)
{
    enum call_duty duty = calls[entry->call].duty;
    if (duty)
        before_special_call(thread, duty);
    word result = measure(thread, target, entry, entry->call, arguments_of(entry, frame));
    if (duty && process.active)
        after_special_call(thread, duty);
    return result;
}

/* With its row and its binding constant, all that a call does not need is folded away. */
#define HOT_WRAPPER(row, name, is_fortran)                                    \
    static word name(const struct mpi_entry *entry, struct saved_call *frame, \
                     struct thread *thread, mpi_function *target)             \
    {                                                                         \
        return measure(thread, target, entry, row,                            \
                       (struct arguments){frame, is_fortran, false, false});  \
    }
#define HOT_CALL(row, name) \
    HOT_WRAPPER(row, name##_from_c, false) HOT_WRAPPER(row, name##_from_fortran, true)
#include "mpi_hot_calls.inc"
#undef HOT_CALL

static wrapper *const hot_wrappers[LENGTH(calls)][2] = {
#define HOT_CALL(row, name) [row] = {name##_from_c, name##_from_fortran},
#include "mpi_hot_calls.inc"
};

static ALWAYS_INLINE word measure_with(const struct mpi_entry *entry, struct saved_call *frame,
                                       struct thread *thread, mpi_function *target)
{
    wrapper *hot = entry->is_large || arguments_of(entry, frame).is_wide
                       ? NULL
                       : hot_wrappers[entry->call][entry->is_fortran];
    return (hot ? hot : measure_any)(entry, frame, thread, target);
}

static __attribute__((noinline)) word forward_slowly(const struct mpi_entry *entry,
                                                     struct saved_call *frame)
{
    mpi_function *target = LOAD(mpi_targets[entry->slot]);
    if (!target && !(target = find_target(entry, frame)))
        return answer_without_mpi(entry, frame);
    struct thread *thread = thread_current();
    if (thread && mpi_library.is_real && !(thread->mpi_caller.sp && is_inside_mpi(thread, frame)))
        return measure_with(entry, frame, thread, target);
    if (calls[entry->call].role == CALL_FREE && thread)
        traffic_free_nested(arguments_of(entry, frame));
    return pass_on(target, frame);
}

word mpi_forward(const struct mpi_entry *entry, struct saved_call *frame)
{
    mpi_function *target = LOAD(mpi_targets[entry->slot]);
    struct thread *thread = this_thread;
    return LIKELY(target && thread && mpi_library.is_real && !thread->mpi_caller.sp)
               ? measure_with(entry, frame, thread, target)
               : forward_slowly(entry, frame);
}

#include "sources/mpi/probe/roles.h"

#include "sources/mpi/probe/ledger.h"

/* Partitioned messages never meet ordinary ones. */
#define PARTITIONED_TAGS 0x40000000

enum { POSTS = 1, COMPLETES };

static ALWAYS_INLINE void note(struct own *own, const struct segment_transfer *transfer, int what)
{
    struct log_operation operation = transfer->operation;
    if (operation.kind == OP_NOTHING || transfer->is_wild)
        return;
    if (UNLIKELY(operation.peer == UNKNOWN_PEER || own->operation_count == MOST_OPERATIONS)) {
        own->is_vague |= what & COMPLETES;
        return;
    }
    operation.posts = what & POSTS;
    operation.completes = !!(what & COMPLETES);
    operation.bytes = (float)(int64_t)transfer->bytes;
    own->operations[own->operation_count++] = operation;
}

static ALWAYS_INLINE struct segment_communicator *communicator_of(const struct mpi_call *call,
                                                                  struct arguments arguments)
{
    bool is_window = call->is_window && !call->made;
    return communicator_named(
        is_window ? spelling_at(arguments, call->on) : comm_at(arguments, call->on), is_window);
}

static ALWAYS_INLINE void describe_messages(struct segment_caller *caller,
                                            const struct mpi_call *call, struct arguments arguments)
{
    struct segment_communicator *on = communicator_of(call, arguments);
    int tag = integer_at(arguments, call->tag) ^ (call->partitions ? PARTITIONED_TAGS : 0);
    transfer_describe_message(&caller->own[0], call->role == CALL_SEND ? OP_SEND : OP_RECEIVE, on,
                              integer_at(arguments, call->peer), tag);
    if (call->source)
        transfer_describe_message(&caller->own[1], OP_RECEIVE, on,
                                  integer_at(arguments, call->source),
                                  integer_at(arguments, call->source + 1U));
    caller->own_count = call->source ? 2 : 1;
}

static ALWAYS_INLINE void describe_collective(struct segment_caller *caller,
                                              const struct mpi_call *call,
                                              struct arguments arguments)
{
    struct segment_communicator *on = communicator_of(call, arguments);
    bool is_root = on && call->root && integer_at(arguments, call->root) == (int)on->rank;
    transfer_describe_collective(caller->own,
                                 call->role == CALL_ALL      ? OP_ALL
                                 : call->role == CALL_LOOSE  ? OP_LOOSE
                                 : call->role == CALL_SPREAD ? (is_root ? OP_SPREADS : OP_GETS)
                                                             : (is_root ? OP_GATHERS : OP_GIVES),
                                 on);
    caller->own_count = 1;
}

/* MPI_Mprobe has numbered it. */
static void take_message(struct segment_caller *caller, word handle)
{
    struct segment_transfer *message = request_find(handle);
    if (message) {
        caller->own[0] = *message;
        request_remove(message);
    } else {
        transfer_describe_message(caller->own, OP_RECEIVE, NULL, 0, 0);
    }
    caller->own_count = 1;
}

static void free_communicator(struct arguments arguments)
{
    struct segment_communicator *freed =
        call_argument(arguments.frame, 1)
            ? communicator_named(handle_in_array(arguments, 1, 0, mpi_library.comm_from_fortran),
                                 false)
            : NULL;
    if (freed)
        freed->is_freed = true;
}

static ALWAYS_INLINE bool posts_at_once(const struct mpi_call *call)
{
    return call->role >= CALL_ALL ||
           (call->role <= CALL_RECEIVE && !call->persists && !call->message);
}

ALWAYS_INLINE void role_before(struct own *own, const struct mpi_call *call,
                               struct arguments arguments)
{
    struct segment_caller *caller = own->caller;
    if (call->role == CALL_RECEIVE && call->message)
        take_message(caller, spelling_in_array(arguments, call->message, 0));
    else if (call->role <= CALL_PEEK)
        describe_messages(caller, call, arguments);
    else if (call->role >= CALL_ALL)
        describe_collective(caller, call, arguments);
    else if (call->role == CALL_FREE)
        free_communicator(arguments);
    if (call->role == CALL_PEEK)
        transfer_peek(caller->own);
    for (unsigned i = 0; posts_at_once(call) && i < caller->own_count; i++)
        transfer_post(&caller->own[i]);
}

/* NULL if there is none to read. MPICH learns Fortran's constants only in Fortran's first call. */
static ALWAYS_INLINE const void *status_of(const struct mpi_call *call, struct arguments arguments,
                                           int index)
{
    word statuses = call_argument(arguments.frame, call->status);
    bool is_told = !arguments.is_fortran || mpi_library.no_fortran_status[0];
    return statuses && is_told && !mpi_library_ignores(statuses, arguments.is_fortran)
               ? (const char *)statuses + (size_t)index * mpi_library.status_size
               : NULL;
}

/* Completes it with what has arrived. False if nothing has. */
static ALWAYS_INLINE bool arrive(struct segment_transfer *receive, const void *status,
                                 struct segment_site *site)
{
    struct arrival arrival = {0};
    if (LIKELY(status))
        arrival = mpi_library_read_status(status);
    else
        site->bytes_unknown = true;
    if (UNLIKELY(receive->may_be_cancelled && arrival.is_cancelled)) {
        transfer_withdraw(receive);
        return false;
    }
    receive->bytes = arrival.bytes;
    if (receive->is_wild) {
        transfer_resolve(receive, status ? &arrival : NULL);
        transfer_post(receive);
    }
    return true;
}

static ALWAYS_INLINE void post(struct own *own, struct segment_transfer *transfer,
                               struct segment_site *site, int what)
{
    transfer_count_sent(transfer, 1);
    if (transfer->operation.kind == OP_SEND || transfer->bytes)
        site_add_message(site, transfer->bytes);
    note(own, transfer, what);
}

/* Each start has numbers of its own, under a label made from its place among the collectives. */
static void prepare(struct segment_transfer *transfer)
{
    struct log_operation *operation = &transfer->operation;
    transfer->persists = true;
    if (!is_message(operation->kind))
        operation->label = hash_combine(operation->label, operation->number + UINT64_C(1)) >> 32;
}

static void add_made(const struct mpi_call *call, struct arguments arguments)
{
    const struct segment_communicator *parent = call->on ? communicator_of(call, arguments) : NULL;
    if (call->is_window) {
        communicator_add_like(spelling_in_array(arguments, call->made, 0), true, parent);
        return;
    }
    word made = handle_in_array(arguments, call->made, 0, mpi_library.comm_from_fortran);
    if (call->request)
        communicator_add_like(made, false, parent);
    else
        communicator_add(made);
}

/* The call's own transfers: a send, a receive, both, or a collective. */
static ALWAYS_INLINE void finish_own(struct own *own, const struct mpi_call *call,
                                     struct arguments arguments, struct segment_site *site)
{
    struct segment_transfer *first = own->caller->own, *last = first + !!call->source;
    if (call_has_data(call)) {
        first->bytes = mpi_bytes(&own->sizes, call, arguments);
        if (first->operation.kind == OP_ALL && !first->bytes)
            first->operation.kind = OP_LOOSE;
    }
    int what = (call->message ? 0 : POSTS) | (call->request ? 0 : COMPLETES);
    if (UNLIKELY(call->persists))
        prepare(first);
    else if (call->role != CALL_RECEIVE)
        post(own, first, site, what);
    if (last->operation.kind == OP_RECEIVE && !call->persists) {
        if (!call->request)
            arrive(last, status_of(call, arguments, 0), site);
        if (!call->request && !call->source)
            site_add_message(site, last->bytes);
        note(own, last, what);
    }
    if (call->request) {
        bool is_stored = site != &this_thread->sites.overflow && !call->source;
        last->site = is_stored ? segment_offset(&process.segment, site) : 0;
        request_add(spelling_in_array(arguments, call->request, 0), last);
    }
}

static void finish_peek(struct own *own, const struct mpi_call *call, struct arguments arguments)
{
    struct segment_transfer *found = own->caller->own;
    const void *status = status_of(call, arguments, 0);
    struct arrival arrival = status ? mpi_library_read_status(status) : (struct arrival){0};
    describe_messages(own->caller, call, arguments);
    if (found->is_wild)
        transfer_resolve(found, status ? &arrival : NULL);
    (call->message ? transfer_post : transfer_peek)(found);
    note(own, found, COMPLETES | (call->message ? POSTS : 0));
    if (call->message)
        request_add(spelling_in_array(arguments, call->message, 0), found);
}

static __attribute__((noinline)) bool was_cancelled(const struct segment_transfer *send,
                                                    const void *status)
{
    bool is_cancelled = status && mpi_library_read_status(status).is_cancelled;
    if (is_cancelled) {
        transfer_count_sent(send, -1);
        transfer_withdraw(send);
    }
    return is_cancelled;
}

/* A request that eaves does not know, as of a file, shows by its handle's change. */
static ALWAYS_INLINE void complete(struct own *own, const struct mpi_call *call,
                                   struct arguments arguments, struct segment_site *site, int index,
                                   const void *status)
{
    struct segment_transfer *request = request_find(own->requests[index]);
    if (!request || !request->is_active) {
        own->is_vague |= own->requests[index] != spelling_in_array(arguments, call->request, index);
        return;
    }
    struct segment_transfer done = *request;
    request->is_active = request->may_be_cancelled = false;
    if (!request->persists)
        request_remove(request);
    if (done.operation.kind == OP_RECEIVE) {
        if (!arrive(&done, status, site))
            return;
        if (done.site)
            site_add_message(segment_at(&process.segment, done.site), done.bytes);
    } else if (UNLIKELY(done.may_be_cancelled) && was_cancelled(&done, status)) {
        return;
    }
    if (is_message(done.operation.kind) || done.bytes)
        site_add_message(site, done.bytes);
    note(own, &done, COMPLETES);
}

/* Fortran counts from 1, but the mpi_f08 of some MPICHs does not. */
static int index_from_fortran(const struct own *own, const struct mpi_call *call,
                              struct arguments arguments, int told, int count)
{
    bool has_changed = told >= 0 && told < count &&
                       own->requests[told] != spelling_in_array(arguments, call->request, told);
    bool has_changed_before =
        told >= 1 && told <= count &&
        own->requests[told - 1] != spelling_in_array(arguments, call->request, told - 1);
    return has_changed && !has_changed_before ? told : told - 1;
}

static ALWAYS_INLINE void finish_requests(struct own *own, const struct mpi_call *call,
                                          struct arguments arguments, struct segment_site *site)
{
    int count = (int)own->caller->request_count;
    if (!call->index) {
        for (int i = 0; i < count; i++)
            complete(own, call, arguments, site, i, status_of(call, arguments, i));
        return;
    }
    const int *indices = (const int *)call_argument(arguments.frame, call->index);
    int done = call->done ? *(const int *)call_argument(arguments.frame, call->done) : 1;
    int shift = arguments.is_fortran && done > 0
                    ? indices[0] - index_from_fortran(own, call, arguments, indices[0], count)
                    : 0;
    for (int i = 0; i < MIN(done, count); i++)
        if (indices[i] >= shift && indices[i] - shift < count)
            complete(own, call, arguments, site, indices[i] - shift, status_of(call, arguments, i));
}

static void start_requests(struct own *own, struct segment_site *site)
{
    for (unsigned i = 0; i < own->caller->request_count; i++) {
        struct segment_transfer *request = request_find(own->requests[i]);
        if (!request || !request->persists) {
            site->bytes_unknown = true;
            continue;
        }
        request->is_active = true;
        request->site =
            site == &this_thread->sites.overflow ? 0 : segment_offset(&process.segment, site);
        transfer_post(request);
        post(own, request, site, POSTS);
    }
}

/* A partitioned message leaves with its last part, so each part posts it again. */
static void touch_request(struct own *own, const struct mpi_call *call, struct arguments arguments)
{
    struct segment_transfer *request = request_find(
        call->role == CALL_READY ? spelling_at(arguments, call->request) : own->requests[0]);
    if (request && call->role == CALL_READY)
        note(own, request, POSTS);
    else if (request && call->role == CALL_CANCEL)
        request->may_be_cancelled = true;
    else if (request)
        request_remove(request);
}

ALWAYS_INLINE void role_after(struct own *own, const struct mpi_call *call,
                              struct arguments arguments, struct segment_site *site)
{
    if (call->role <= CALL_RECEIVE || call->role >= CALL_ALL)
        finish_own(own, call, arguments, site);
    else if (call->role == CALL_COMPLETE)
        finish_requests(own, call, arguments, site);
    else if (call->role == CALL_PEEK)
        finish_peek(own, call, arguments);
    else if (call->role == CALL_START)
        start_requests(own, site);
    else if (call->role <= CALL_FORGET)
        touch_request(own, call, arguments);
    if (UNLIKELY(call->made))
        add_made(call, arguments);
}

/* A message that was too long for its buffer has been sent and received all the same. */
void role_failed(struct own *own, const struct mpi_call *call, struct arguments arguments,
                 int error)
{
    KEEP_ERRNO;
    struct segment_caller *caller = own->caller;
    int class = 0;
    mpi_library.error_class(error, &class);
    for (unsigned i = 0;
         posts_at_once(call) && class != mpi_library.truncated && i < caller->own_count; i++)
        transfer_withdraw(&caller->own[i]);
    for (int i = 0; call->role == CALL_COMPLETE && i < (int)caller->request_count; i++) {
        struct segment_transfer *request = request_find(own->requests[i]);
        if (request && own->requests[i] != spelling_in_array(arguments, call->request, i))
            request_remove(request);
    }
    own->is_vague = true;
}

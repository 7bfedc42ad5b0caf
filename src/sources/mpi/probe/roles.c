#include "sources/mpi/probe/roles.h"

#include "sources/mpi/probe/ledger.h"

/* Partitioned messages never meet ordinary ones. */
#define PARTITIONED_TAGS 0x40000000

/* Most calls of a long run are not logged, so this only points at the transfer. */
static ALWAYS_INLINE void note(struct own *own, const struct segment_transfer *transfer,
                               unsigned what)
{
    if (transfer->operation.kind == OP_NOTHING)
        return;
    if (LIKELY(own->note_count < MOST_OPERATIONS))
        own->scratch->notes[own->note_count++] = (struct note){transfer, what};
    else
        own->is_vague |= what & COMPLETES;
}

static ALWAYS_INLINE struct segment_communicator *communicator_of(const struct mpi_call *call,
                                                                  struct arguments arguments)
{
    bool is_window = call->is_window && !call->made;
    return communicator_named(
        is_window ? spelling_at(arguments, call->on) : comm_at(arguments, call->on), is_window);
}

static ALWAYS_INLINE void describe_collective(struct segment_transfer *transfer,
                                              const struct mpi_call *call,
                                              struct arguments arguments,
                                              struct segment_communicator *on)
{
    int root = call->root ? integer_at(arguments, call->root) : -1;
    bool is_root = on && root == (int)on->rank;
    transfer_describe_collective(transfer,
                                 call->role == CALL_ALL      ? OP_ALL
                                 : call->role == CALL_LOOSE  ? OP_LOOSE
                                 : call->role == CALL_SPREAD ? (is_root ? OP_SPREADS : OP_GETS)
                                                             : (is_root ? OP_GATHERS : OP_GIVES),
                                 on, root);
}

/* The two transfers are one, unless the call both sends and receives. */
static ALWAYS_INLINE void describe(struct segment_transfer *first, struct segment_transfer *last,
                                   const struct mpi_call *call, struct arguments arguments)
{
    struct segment_communicator *on = communicator_of(call, arguments);
    if (call->role >= CALL_ALL)
        describe_collective(first, call, arguments, on);
    else
        transfer_describe_message(first, call->role == CALL_SEND ? OP_SEND : OP_RECEIVE, on,
                                  integer_at(arguments, call->peer),
                                  integer_at(arguments, call->tag) ^
                                      (call->partitions ? PARTITIONED_TAGS : 0));
    if (call->source)
        transfer_describe_message(last, OP_RECEIVE, on, integer_at(arguments, call->source),
                                  integer_at(arguments, call->source + 1U));
    if (call->role == CALL_PEEK)
        transfer_peek(first);
    else if (call->role >= CALL_ALL || !call->persists)
        transfer_post(first);
    if (call->source)
        transfer_post(last);
}

/* MPI_Mprobe has numbered it. Its handle is kept inverted, since a request may have the same. */
static void take_message(struct segment_caller *caller, word handle)
{
    struct segment_transfer *message = request_find(~handle, UINT64_MAX);
    if (message) {
        caller->own[0] = *message;
        request_remove(message);
    } else {
        transfer_describe_message(caller->own, OP_RECEIVE, NULL, 0, 0);
    }
    caller->own_count = 1;
}

void role_free(struct arguments arguments)
{
    struct segment_communicator *freed =
        call_argument(arguments.frame, 1)
            ? communicator_named(handle_in_array(arguments, 1, 0, mpi_library.comm_from_fortran),
                                 false)
            : NULL;
    if (freed)
        freed->is_freed = true;
}

ALWAYS_INLINE void role_before(struct own *own, const struct mpi_call *call,
                               struct arguments arguments)
{
    struct segment_caller *caller = own->caller;
    if (call->role == CALL_RECEIVE && call->message) {
        take_message(caller, spelling_in_array(arguments, call->message, 0));
    } else if (call->role == CALL_FREE) {
        role_free(arguments);
    } else {
        describe(caller->own, caller->own + !!call->source, call, arguments);
        caller->own_count = call->source ? 2 : 1;
    }
}

/* NULL if there is none to read. MPICH learns Fortran's constants only in Fortran's first call. */
static ALWAYS_INLINE const void *status_of(struct own *own, const struct mpi_call *call,
                                           struct arguments arguments, int index)
{
    word statuses = call_argument(arguments.frame, call->status);
    bool is_told = !arguments.is_fortran || mpi_library.no_fortran_status[0];
    if (!statuses || !is_told || mpi_library_ignores(statuses, arguments.is_fortran))
        return NULL;
    word status = statuses + (size_t)index * mpi_library.status_size * (1 + arguments.is_wide);
    return arguments.is_wide
               ? mpi_fortran_narrow_status((const int64_t *)status, own->narrowed_status)
               : (const void *)status;
}

static __attribute__((noinline)) void resolve(struct segment_transfer *receive, const void *status)
{
    struct arrival arrival = status ? mpi_library_read_status(status) : (struct arrival){-1, -1, 0};
    transfer_resolve(receive, arrival.source, arrival.tag);
}

/* Completes it with what has arrived. */
static ALWAYS_INLINE void arrive(struct segment_transfer *receive, const void *status,
                                 struct segment_site *site)
{
    if (LIKELY(status))
        receive->bytes = mpi_library_read_status(status).bytes;
    else
        site->bytes_unknown = true;
    if (receive->is_wild) {
        resolve(receive, status);
        transfer_post(receive);
    }
}

static ALWAYS_INLINE void post(struct own *own, struct segment_transfer *transfer,
                               struct segment_site *site, unsigned what)
{
    transfer_count_sent(transfer, 1);
    if (transfer->operation.kind == OP_SEND || transfer->bytes)
        site_add_message(site, transfer->bytes);
    note(own, transfer, what);
}

/* Each start of a collective has a number of its own, under a label made from its place among the
 * others. Each start of a receive has its wildcards again. */
static void prepare(struct segment_transfer *transfer)
{
    struct log_operation *operation = &transfer->operation;
    if (!is_message(operation->kind))
        operation->label = hash_combine(operation->label, operation->number + UINT64_C(1)) >> 32;
    transfer->persists = true;
    transfer->was_wild = transfer->is_wild;
    transfer->root = transfer->is_wild ? operation->peer : transfer->root;
}

static void add_made(const struct mpi_call *call, struct arguments arguments,
                     const struct segment_transfer *making)
{
    const struct segment_communicator *parent = call->on ? communicator_of(call, arguments) : NULL;
    const struct log_operation *origin = parent ? &making->operation : NULL;
    word made = call->is_window
                    ? spelling_in_array(arguments, call->made, 0)
                    : handle_in_array(arguments, call->made, 0, mpi_library.comm_from_fortran);
    if (call->is_window || call->request)
        communicator_add_like(made, call->is_window, parent, origin);
    else
        communicator_add(made, origin);
}

static ALWAYS_INLINE uint32_t offset_of_site(const struct segment_site *site)
{
    return site == &this_thread->sites.overflow ? 0 : segment_offset(&process.segment, site);
}

/* The call's own transfers: a send, a receive, both, or a collective. */
static ALWAYS_INLINE void finish_own(struct own *own, const struct mpi_call *call,
                                     struct arguments arguments, struct segment_site *site)
{
    struct segment_transfer *request = call->request ? request_new() : NULL;
    struct segment_transfer *last = request ? request : own->caller->own + !!call->source;
    struct segment_transfer *first = call->source ? own->caller->own : last;
    if (!role_starts_early(call))
        describe(first, last, call, arguments);
    else if (request)
        *request = *own->caller->own;
    if (call_has_data(call)) {
        first->bytes = mpi_bytes(&own->sizes, call, arguments);
        if (call->role == CALL_ALL && first->operation.kind == OP_ALL && !first->bytes)
            first->operation.kind = OP_LOOSE;
    }
    unsigned what = (call->message ? 0 : POSTS) | (call->request ? 0 : COMPLETES);
    if (call->persists)
        prepare(first);
    else if (call->role != CALL_RECEIVE)
        post(own, first, site, what);
    if ((call->role == CALL_RECEIVE || call->source) && !call->persists &&
        last->operation.kind == OP_RECEIVE) {
        if (!call->request)
            arrive(last, status_of(own, call, arguments, 0), site);
        if (!call->request && !call->source)
            site_add_message(site, last->bytes);
        note(own, last, what);
    }
    if (request) {
        request->site = call->role == CALL_RECEIVE ? offset_of_site(site) : 0;
        request_enter(request, spelling_in_array(arguments, call->request, 0));
    }
    if (call->made)
        add_made(call, arguments, first);
}

static void finish_peek(struct own *own, const struct mpi_call *call, struct arguments arguments)
{
    struct segment_transfer *message = call->message ? request_new() : NULL;
    struct segment_transfer *found = message ? message : own->caller->own;
    describe(found, found, call, arguments);
    if (found->is_wild)
        resolve(found, status_of(own, call, arguments, 0));
    (call->message ? transfer_post : transfer_peek)(found);
    note(own, found, COMPLETES | (call->message ? POSTS : 0));
    if (message)
        request_enter(message, ~spelling_in_array(arguments, call->message, 0));
}

/* A request that eaves does not know, as of a file, shows by its handle's change. */
static ALWAYS_INLINE void complete(struct own *own, const struct mpi_call *call,
                                   struct arguments arguments, struct segment_site *site, int index,
                                   const void *status)
{
    struct segment_transfer *request = request_find(own->requests[index], own->requests_by_then);
    if (!request || !request->is_active) {
        own->is_vague |= own->requests[index] != spelling_in_array(arguments, call->request, index);
        return;
    }
    request->is_active = false;
    if (!request->persists)
        request_remove(request);
    if (UNLIKELY(request->may_be_cancelled) && mpi_library_is_cancelled(status)) {
        transfer_count_sent(request, -1);
        transfer_withdraw(request);
        return;
    }
    if (request->operation.kind == OP_RECEIVE) {
        arrive(request, status, site);
        if (request->site)
            site_add_message(segment_at(&process.segment, request->site), request->bytes);
    }
    if (is_message(request->operation.kind) || request->bytes)
        site_add_message(site, request->bytes);
    note(own, request, COMPLETES);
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
            complete(own, call, arguments, site, i, status_of(own, call, arguments, i));
        return;
    }
    int done = call->done ? *(const int *)call_argument(arguments.frame, call->done) : 1;
    for (int i = 0, shift = 0; i < MIN(done, count); i++) {
        int told = integer_in_array(arguments, call->index, i);
        if (arguments.is_fortran && !i)
            shift = told - index_from_fortran(own, call, arguments, told, count);
        if (told >= shift && told - shift < count)
            complete(own, call, arguments, site, told - shift, status_of(own, call, arguments, i));
    }
}

static void start_requests(struct own *own, struct segment_site *site)
{
    for (unsigned i = 0; i < own->caller->request_count; i++) {
        struct segment_transfer *request = request_find(own->requests[i], own->requests_by_then);
        if (!request || !request->persists) {
            site->bytes_unknown = true;
            continue;
        }
        request->is_active = true;
        request->may_be_cancelled = false;
        request->site = offset_of_site(site);
        if (request->operation.kind == OP_RECEIVE)
            request->bytes = 0;
        if (request->was_wild) {
            request->is_wild = request->takes_any_tag = true;
            request->channel = 0;
            request->operation.peer = request->root;
        }
        transfer_post(request);
        post(own, request, site, POSTS);
    }
}

/* A partitioned message leaves with its last part, so each part posts it again. A receive that is
 * cancelled and then freed tells nobody its fate; it is taken to have got nothing. */
static void touch_request(struct own *own, const struct mpi_call *call, struct arguments arguments)
{
    struct segment_transfer *request =
        call->role == CALL_READY ? request_find(spelling_at(arguments, call->request), UINT64_MAX)
                                 : request_find(own->requests[0], own->requests_by_then);
    if (!request)
        return;
    if (call->role == CALL_READY) {
        note(own, request, POSTS);
    } else if (call->role == CALL_CANCEL) {
        request->may_be_cancelled = true;
    } else {
        if (request->may_be_cancelled && request->operation.kind == OP_RECEIVE)
            transfer_withdraw(request);
        request_remove(request);
    }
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
    else if (call->role == CALL_MAKE)
        add_made(call, arguments, NULL);
}

/* A message that was too long for its buffer has been sent and received all the same. */
void role_failed(struct own *own, const struct mpi_call *call, struct arguments arguments,
                 int error)
{
    KEEP_ERRNO;
    struct segment_caller *caller = own->caller;
    int class = 0;
    mpi_library.error_class(error, &class);
    for (unsigned i = 0; role_starts_early(call) && call->role != CALL_PEEK && !call->message &&
                         i < caller->own_count;
         i++) {
        struct segment_transfer *transfer = &caller->own[i];
        if (class != mpi_library.truncated)
            transfer_withdraw(transfer);
        else if (transfer->is_wild && call->status)
            arrive(transfer, status_of(own, call, arguments, 0), &this_thread->sites.overflow);
        else
            transfer_count_sent(transfer, 1);
    }
    for (int i = 0; call->role == CALL_COMPLETE && i < (int)caller->request_count; i++) {
        struct segment_transfer *request = request_find(own->requests[i], own->requests_by_then);
        if (request && own->requests[i] != spelling_in_array(arguments, call->request, i))
            request_remove(request);
    }
    own->is_vague = true;
}

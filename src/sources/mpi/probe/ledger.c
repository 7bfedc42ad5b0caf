#include "sources/mpi/probe/ledger.h"

#include <string.h>

#include "base/pages.h"
#include "runtime/storage.h"

#define REQUEST_BITS 10
#define MOST_REQUESTS (1 << 18)
#define MEMBERS_IN_NAME 32

enum { COMMUNICATOR, WINDOW, CREATIONS, CHANNEL };

static struct {
    struct storage storage;
    bool has_world;
    struct segment_communicator *world;
    uint32_t requests[1 << REQUEST_BITS], free_requests, request_count;
    uint64_t requests_so_far; /* atomic */
} ledger;

static void *record_at(uint32_t offset)
{
    return offset ? segment_at(&process.segment, offset) : NULL;
}

static uint32_t offset_of(const void *record)
{
    return record ? segment_offset(&process.segment, record) : 0;
}

static __attribute__((noinline)) void *add_record(enum block_kind kind, const void *record,
                                                  size_t size, uintptr_t key, uint32_t context)
{
    void *added = storage_add(&ledger.storage, SHARE_mpi, kind, record, size, key, context);
    if (!added)
        process_count_loss(LOSS_MESSAGES);
    return added;
}

/* No group is kept, so nothing of ours is left for MPI to report as a leak. */
static void translate(word comm, bool is_remote, int count, const int *ranks, int *in_world)
{
    word group = 0, world = 0;
    (is_remote ? mpi_library.remote_group : mpi_library.group)(comm, &group);
    mpi_library.group(mpi_library.world, &world);
    mpi_library.translate(group, count, ranks, world, in_world);
    mpi_library.free_group(&group);
    mpi_library.free_group(&world);
}

/* Some members stand for all, because Open MPI searches the world for each. */
static uint64_t name_of_group(word comm, bool is_remote, int size)
{
    int count = MIN(size, MEMBERS_IN_NAME), ranks[MEMBERS_IN_NAME], in_world[MEMBERS_IN_NAME];
    for (int i = 0; i < count; i++)
        ranks[i] = (int)((int64_t)i * (size - 1) / MAX(count - 1, 1));
    translate(comm, is_remote, count, ranks, in_world);
    uint64_t name = hash_combine(0, (uint64_t)size);
    for (int i = 0; i < count; i++)
        name = hash_combine(name + 1, (uint64_t)in_world[i]);
    return name;
}

static struct segment_communicator *record_for(uintptr_t key, uint32_t context)
{
    struct segment_communicator *known = record_map_get(&ledger.storage.records, key, context);
    return known ? known
                 : add_record(BLOCK_COMMUNICATORS, &(struct segment_communicator){0}, sizeof *known,
                              key, context);
}

/* Without a common origin, the nth that is made with these members is taken for the same in all. */
static uint32_t label_for(uint64_t identity, const struct log_operation *origin)
{
    if (origin)
        return hash_combine(hash_combine(identity, origin->label), origin->number + UINT64_C(1)) >>
               32;
    struct segment_communicator *creations = record_for(identity | 1, CREATIONS);
    return creations ? hash_combine(identity, ++creations->collectives) >> 32 : 0;
}

static struct segment_communicator *enter(word handle, bool is_window,
                                          const struct log_operation *origin,
                                          struct segment_communicator made)
{
    struct segment_communicator *record = record_for(handle + 1, is_window);
    if (!record)
        return NULL;
    if (record->known_peers && record->known_peers != record->few_peers)
        pages_free(record->known_peers, record->peers * sizeof *record->known_peers);
    made.label = label_for(made.identity, origin);
    made.is_freed = !made.members;
    made.handle = handle;
    *record = made;
    return record;
}

void communicator_add(word handle, const struct log_operation *origin)
{
    KEEP_ERRNO;
    if (!ledger.has_world || !handle || handle == mpi_library.no_comm)
        return;
    int size = 0, rank = 0, remote = 0;
    mpi_library.size(handle, &size);
    mpi_library.rank(handle, &rank);
    mpi_library.is_inter(handle, &remote);
    if (remote)
        mpi_library.remote_size(handle, &remote);
    enter(handle, false, remote ? NULL : origin,
          (struct segment_communicator){.members = (uint32_t)(size + remote),
                                        .identity =
                                            name_of_group(handle, false, size) +
                                            (remote ? name_of_group(handle, true, remote) : 0),
                                        .rank = (uint32_t)rank,
                                        .peers = (uint32_t)(remote ? remote : size)});
}

void communicator_add_like(word handle, bool is_window, const struct segment_communicator *parent,
                           const struct log_operation *origin)
{
    KEEP_ERRNO;
    enter(handle, is_window, origin,
          !parent ? (struct segment_communicator){0}
                  : (struct segment_communicator){.members = parent->members,
                                                  .identity = parent->identity,
                                                  .rank = parent->rank,
                                                  .peers = parent->peers});
}

ALWAYS_INLINE struct segment_communicator *communicator_named(word handle, bool is_window)
{
    if (LIKELY(handle == mpi_library.world && !is_window))
        return ledger.world;
    struct segment_communicator *known =
        record_map_get(&ledger.storage.records, handle + 1, is_window);
    return known && !known->is_freed ? known : NULL;
}

void ledger_start(bool has_world)
{
    memset(&ledger, 0, sizeof ledger);
    ledger.has_world = has_world;
    communicator_add(mpi_library.world, NULL);
    communicator_add(mpi_library.self, NULL);
    ledger.world = record_map_get(&ledger.storage.records, mpi_library.world + 1, COMMUNICATOR);
}

static __attribute__((noinline)) uint32_t learn_peer(struct segment_communicator *on, int peer)
{
    KEEP_ERRNO;
    if (!on->known_peers)
        on->known_peers = on->peers <= LENGTH(on->few_peers)
                              ? on->few_peers
                              : pages_new(on->peers * sizeof *on->known_peers);
    if (!on->known_peers || on->is_freed)
        return UNKNOWN_PEER;
    int in_world = -1, is_inter = 0, size = 0;
    /* The handle may have passed to another communicator unseen, and MPI would not survive that. */
    mpi_library.is_inter(on->handle, &is_inter);
    (is_inter ? mpi_library.remote_size : mpi_library.size)(on->handle, &size);
    if (size == (int)on->peers && !is_inter == (on->peers == on->members))
        translate(on->handle, is_inter, 1, &peer, &in_world);
    on->known_peers[peer] = 1 + (in_world < 0 ? UNKNOWN_PEER : MIN(in_world, UNKNOWN_PEER));
    return on->known_peers[peer] - 1;
}

static ALWAYS_INLINE uint32_t peer_in_world(struct segment_communicator *on, int peer)
{
    if ((uint32_t)peer >= MIN(on->peers, UNKNOWN_PEER))
        return UNKNOWN_PEER;
    if (on == ledger.world)
        return (uint32_t)peer;
    return on->known_peers && on->known_peers[peer] ? on->known_peers[peer] - 1
                                                    : learn_peer(on, peer);
}

static ALWAYS_INLINE struct segment_channel *channel_to(uint32_t peer, uint32_t label)
{
    label %= CHANNELS_TO_PEER;
    uintptr_t key = (uintptr_t)peer * CHANNELS_TO_PEER + label + 1;
    struct segment_channel *known = record_map_get(&ledger.storage.records, key, CHANNEL);
    return LIKELY(known)
               ? known
               : add_record(BLOCK_CHANNELS, &(struct segment_channel){.peer = peer, .label = label},
                            sizeof *known, key, CHANNEL);
}

static ALWAYS_INLINE void address(struct segment_transfer *transfer, enum traffic_kind kind,
                                  struct segment_communicator *on, int peer, int tag)
{
    uint32_t in_world = !on                              ? UNKNOWN_PEER
                        : peer == mpi_library.any_source ? ANY_PEER
                                                         : peer_in_world(on, peer);
    uint32_t label = on ? on->label + (uint32_t)tag : 0;
    bool may_be_wild = kind == OP_RECEIVE && on && peer != mpi_library.proc_null;
    transfer->takes_any_tag = may_be_wild && tag == mpi_library.any_tag;
    transfer->is_wild = transfer->takes_any_tag || (may_be_wild && in_world == ANY_PEER);
    transfer->channel =
        transfer->is_wild || in_world >= UNKNOWN_PEER ? 0 : offset_of(channel_to(in_world, label));
    transfer->operation = (struct log_operation){
        .label = label,
        .peer = transfer->channel || transfer->is_wild ? in_world : UNKNOWN_PEER,
        .kind = peer == mpi_library.proc_null ? OP_NOTHING : kind};
}

ALWAYS_INLINE void transfer_describe_message(struct segment_transfer *transfer,
                                             enum traffic_kind kind,
                                             struct segment_communicator *on, int peer, int tag)
{
    *transfer = (struct segment_transfer){.communicator = offset_of(on),
                                          .communicator_label = on ? on->label : 0};
    address(transfer, kind, on, peer, tag);
}

ALWAYS_INLINE void transfer_describe_collective(struct segment_transfer *transfer,
                                                enum traffic_kind kind,
                                                struct segment_communicator *on, int root)
{
    /* Between two groups, a member waits only for the other group. */
    bool is_inter = on && on->peers != on->members;
    *transfer = (struct segment_transfer){
        {.label = on ? on->label : 0,
         .peer = on ? MIN(on->members, UNKNOWN_PEER) : UNKNOWN_PEER,
         .kind = is_inter ? OP_LOOSE : kind},
        .root = on && kind == OP_GETS && !is_inter ? peer_in_world(on, root) : UNKNOWN_PEER,
        .communicator = offset_of(on)};
}

static ALWAYS_INLINE uint32_t *counter_of(const struct segment_transfer *transfer)
{
    unsigned kind = transfer->operation.kind;
    struct segment_channel *channel = record_at(transfer->channel);
    struct segment_communicator *on = record_at(transfer->communicator);
    return is_message(kind)           ? (channel ? &channel->posted[kind] : NULL)
           : kind != OP_NOTHING && on ? &on->collectives
                                      : NULL;
}

ALWAYS_INLINE void transfer_post(struct segment_transfer *transfer)
{
    uint32_t *counter = transfer->persists && !is_message(transfer->operation.kind)
                            ? &transfer->starts
                            : counter_of(transfer);
    if (counter)
        transfer->operation.number = (*counter)++;
}

void transfer_withdraw(const struct segment_transfer *transfer)
{
    uint32_t *counter = counter_of(transfer);
    if (counter)
        --*counter;
}

ALWAYS_INLINE void transfer_peek(struct segment_transfer *transfer)
{
    const uint32_t *counter = counter_of(transfer);
    transfer->operation.number = counter ? *counter : 0;
}

/* The communicator may have been freed meanwhile, and its record taken by another. */
void transfer_resolve(struct segment_transfer *transfer, int source, int tag)
{
    struct segment_communicator *on = record_at(transfer->communicator);
    bool is_known = source >= 0 && tag >= 0 && on && on->label == transfer->communicator_label;
    address(transfer, OP_RECEIVE, is_known ? on : NULL, MAX(source, 0), tag);
}

ALWAYS_INLINE void transfer_count_sent(const struct segment_transfer *transfer, int sign)
{
    struct segment_channel *channel = record_at(transfer->channel);
    if (transfer->operation.kind != OP_SEND)
        return;
    if (UNLIKELY(!channel)) {
        process_count_loss(LOSS_MESSAGES);
        return;
    }
    channel->messages += (uint64_t)sign;
    channel->bytes += (uint64_t)sign * transfer->bytes;
}

static ALWAYS_INLINE uint32_t *chain_of(word handle)
{
    return &ledger.requests[hash_word(handle) >> (64 - REQUEST_BITS)];
}

static __attribute__((noinline)) struct segment_transfer *add_request(void)
{
    KEEP_ERRNO;
    struct block **block = &ledger.storage.open_blocks[BLOCK_TRANSFERS];
    struct segment_transfer *request = ledger.request_count < MOST_REQUESTS
                                           ? segment_reserve(&process.segment, SHARE_mpi, block,
                                                             BLOCK_TRANSFERS, sizeof *request, 0)
                                           : NULL;
    if (request)
        block_commit(*block);
    else
        process_count_loss(LOSS_MESSAGES);
    ledger.request_count += !!request;
    return request;
}

ALWAYS_INLINE struct segment_transfer *request_new(void)
{
    if (UNLIKELY(!ledger.free_requests))
        return add_request();
    struct segment_transfer *request = segment_at(&process.segment, ledger.free_requests);
    ledger.free_requests = request->next;
    return request;
}

ALWAYS_INLINE void request_enter(struct segment_transfer *request, word handle)
{
    request->handle = handle;
    request->serial = ledger.requests_so_far;
    STORE(ledger.requests_so_far, request->serial + 1);
    request->is_used = true;
    request->is_active = !request->persists;
    request->next = *chain_of(handle);
    *chain_of(handle) = offset_of(request);
}

ALWAYS_INLINE uint64_t requests_so_far(void)
{
    return LOAD(ledger.requests_so_far);
}

ALWAYS_INLINE struct segment_transfer *request_find(word handle, uint64_t so_far)
{
    struct segment_transfer *request = record_at(*chain_of(handle));
    while (request && (request->handle != handle || request->serial >= so_far))
        request = record_at(request->next);
    return request;
}

ALWAYS_INLINE void request_remove(struct segment_transfer *found)
{
    uint32_t *link = chain_of(found->handle);
    while (*link != offset_of(found))
        link = &((struct segment_transfer *)record_at(*link))->next;
    *link = found->next;
    found->is_used = false;
    found->next = ledger.free_requests;
    ledger.free_requests = offset_of(found);
}

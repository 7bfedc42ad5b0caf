#include "sources/mpi/records.h"

#include "segment/record_kind.h"

static bool check_channel(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_channel *channel = record;
    return channel->peer < UNKNOWN_PEER && (channel->messages | channel->bytes) <= INT64_MAX;
}

static bool check_transfer(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_transfer *transfer = record;
    return transfer->is_used && transfer->operation.kind < OP_KIND_COUNT;
}

static bool check_caller(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_caller *caller = record;
    return caller->own_count <= LENGTH(caller->own);
}

static bool check_log(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_log *log = record;
    return log->used <= log->block.length * BLOCK_SIZE - sizeof *log;
}

_Static_assert(sizeof(struct segment_caller) <= BLOCK_SIZE, "a caller is one block");
_Static_assert(sizeof(struct log_call) == 32 && sizeof(struct log_operation) == 16,
               "docs/waits.md gives the sizes");

DEFINE_RECORD(CHANNELS, struct segment_channel, .check = check_channel);
DEFINE_RECORD(COMMUNICATORS, struct segment_communicator);
DEFINE_RECORD(TRANSFERS, struct segment_transfer, .check = check_transfer);
DEFINE_RECORD(CALLER, struct segment_caller, .has_owner = true, .is_whole_block = true,
              .check = check_caller);
DEFINE_RECORD(LOG, struct segment_log, .is_whole_block = true, .check = check_log);

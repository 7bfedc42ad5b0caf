#include "sources/mpi/probe/log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/process.h"
#include "segment/times.h"

/* One process merges the logs of all ranks, so those of a large job are smaller. */
#define USUAL_ROOM (2 << 20)
#define ROOM_OF_JOB (128 << 20)
#define LARGEST_BLOCK (32 << 10)
#define FEWEST_WINDOWS 3
#define MOST_WINDOWS 16
#define ROOM_OF_WINDOW (16 << 10)
#define HEAVY_PART 4 /* of the log, at most */

/* A window is the last `length` of each `period`. Both are powers of two, in nanoseconds, so the
 * windows of ranks that log at different rates still end together. */
struct choice {
    uint64_t length, period;
    float heavy;
    unsigned trail; /* calls that may wait, and are still to be kept after a heavy one */
};

static struct {
    struct segment_log *blocks[LARGEST_LOG / LARGEST_BLOCK], *open;
    unsigned count, most, at;
    uint32_t room; /* of each block */
    unsigned windows, trail;
    uint64_t started, aligned; /* ticks from which windows are counted */
    double tick;
    struct choice choice;
    uint64_t heavy, next_edge; /* ticks; the latter of a window */
    bool is_in_window;
} book;

void log_start(int world_size, uint64_t now)
{
    const char *asked = getenv(LOG_VARIABLE);
    long room = asked ? strtol(asked, NULL, 10) : MIN(ROOM_OF_JOB / MAX(world_size, 1), USUAL_ROOM);
    room = CLAMP(room, SMALLEST_LOG, LARGEST_LOG);
    book.open = NULL;
    book.count = book.at = 0;
    book.most = (unsigned)howmany(room, LARGEST_BLOCK);
    book.room = (uint32_t)(room / book.most / BLOCK_SIZE * BLOCK_SIZE - sizeof(struct segment_log));
    book.windows = (unsigned)CLAMP(room / ROOM_OF_WINDOW, FEWEST_WINDOWS, MOST_WINDOWS);
    book.trail = MAX(book.windows / 2, 2);
    book.started = now;
    book.aligned = UINT64_MAX;
    book.choice = (struct choice){0};
    book.heavy = book.next_edge = UINT64_MAX;
    book.is_in_window = true;
}

unsigned log_room_for_samples(void)
{
    return book.most > 1 ? UINT8_MAX : 16;
}

ALWAYS_INLINE void log_align(uint64_t now)
{
    if (LIKELY(book.aligned <= now))
        return;
    book.aligned = now;
    book.next_edge = book.choice.period ? 0 : UINT64_MAX;
}

static uint64_t phase_at(uint64_t tick)
{
    uint64_t ticks = ticks_between(tick >= book.aligned ? book.aligned : book.started, tick);
    return (uint64_t)(int64_t)((double)(int64_t)ticks * book.tick);
}

static uint64_t phase_of(const struct log_call *call)
{
    return phase_at(call->began + (uint64_t)(int64_t)call->length);
}

static bool is_in_window(const struct choice *choice, uint64_t phase)
{
    return (~phase & (choice->period - 1)) < choice->length;
}

static __attribute__((noinline)) void cross_edge(uint64_t now)
{
    uint64_t phase = phase_at(now), left = (~phase & (book.choice.period - 1)) + 1;
    book.is_in_window = is_in_window(&book.choice, phase);
    left -= book.is_in_window ? 0 : book.choice.length;
    book.next_edge = now + (uint64_t)MIN((double)left / book.tick, 0x1p62);
}

/* What made a rank late shows in its next few exchanges. */
static ALWAYS_INLINE bool is_notable(struct choice *choice, bool is_heavy, bool may_wait)
{
    if (is_heavy)
        choice->trail = book.trail;
    if (!choice->trail)
        return false;
    choice->trail -= may_wait;
    return true;
}

static bool is_notable_entry(struct choice *choice, const struct log_call *call)
{
    const struct log_operation *last =
        (const struct log_operation *)(call + 1) + call->operations - 1;
    return is_notable(choice,
                      MAX(call->length, call->work) >= choice->heavy ||
                          (call->operations && last->kind == OP_FINALIZE),
                      !call->operations || last->completes);
}

ALWAYS_INLINE bool log_wants(uint64_t now, uint64_t longest, bool may_wait)
{
    if (UNLIKELY(now >= book.next_edge))
        cross_edge(now);
    return is_notable(&book.choice, longest >= book.heavy, may_wait) || book.is_in_window;
}

/* The next entry, or NULL. It may then be overwritten. */
struct place {
    unsigned block;
    uint32_t offset;
};
static struct log_call *next_entry(struct place *place)
{
    for (; place->block <= book.at; place->block++, place->offset = 0) {
        struct segment_log *block = book.blocks[place->block];
        if (place->offset < block->used) {
            struct log_call *call = (struct log_call *)(block->entries + place->offset);
            place->offset += (uint32_t)log_entry_size(call);
            return call;
        }
    }
    return NULL;
}
#define EACH_ENTRY(call)                                              \
    for (struct place place = {0}, *once = &place; once; once = NULL) \
        for (struct log_call * call; (call = next_entry(&place));)

static size_t bytes_used(void)
{
    size_t used = 0;
    for (unsigned i = 0; i <= book.at; i++)
        used += book.blocks[i]->used;
    return used;
}

/* In which the log usually got a window's share of its entries. A quiet start must not count. */
static uint64_t first_length(void)
{
    uint64_t spans[MOST_WINDOWS + 1] = {0}, since = book.started;
    size_t count = 0, bytes = 0, share = bytes_used() / (book.windows + 1);
    EACH_ENTRY (call) {
        if ((bytes += log_entry_size(call)) < share || count == MOST_WINDOWS)
            continue;
        size_t at = count++;
        for (; at && spans[at - 1] > ticks_between(since, call->began); at--)
            spans[at] = spans[at - 1];
        spans[at] = ticks_between(since, call->began);
        since = call->began;
        bytes = 0;
    }
    uint64_t median = spans[count / 2];
    uint64_t span = (uint64_t)MIN((double)median * book.tick, 0x1p58);
    return UINT64_C(1) << (63 - __builtin_clzll((span + span / 2) | 1));
}

struct survey {
    size_t in_windows, notable; /* bytes; the latter outside windows */
    unsigned windows;
};

static struct survey survey(struct choice choice)
{
    struct survey found = {0};
    uint64_t last = UINT64_MAX;
    choice.trail = 0;
    EACH_ENTRY (call) {
        bool notable = is_notable_entry(&choice, call);
        if (!call->is_in_window || !is_in_window(&choice, phase_of(call))) {
            found.notable += notable ? log_entry_size(call) : 0;
            continue;
        }
        found.in_windows += log_entry_size(call);
        found.windows += phase_of(call) / choice.period != last;
        last = phase_of(call) / choice.period;
    }
    return found;
}

/* Each loop ends: at the latest no call is heavy, and a window is too short for one. */
static void choose_less(struct choice *choice)
{
    if (!choice->period) {
        book.tick = tick_length(process.segment.header, instant_now(process.uses_cpu_ticks));
        choice->period = choice->length = first_length();
        choice->heavy = (float)((double)MAX(choice->length / 1024, 16 * MICROSECOND) / book.tick);
    }
    for (struct survey found = survey(*choice);
         found.in_windows > bytes_used() * 9 / 16 && choice->length; found = survey(*choice)) {
        if (found.windows >= book.windows * 2 / 3 && choice->period < UINT64_C(1) << 60)
            choice->period *= 2;
        else
            choice->length /= 2;
    }
    while (survey(*choice).notable > bytes_used() / HEAVY_PART && isfinite(choice->heavy))
        choice->heavy *= 2;
}

static void stamp_blocks(uint32_t generation)
{
    for (unsigned i = 0; i < book.count; i++)
        STORE(book.blocks[i]->generation, generation);
}

static void drop_unchosen(struct choice choice)
{
    struct place to = {0};
    choice.trail = 0;
    EACH_ENTRY (call) {
        call->is_in_window &= is_in_window(&choice, phase_of(call));
        if (!is_notable_entry(&choice, call) && !call->is_in_window)
            continue;
        size_t size = log_entry_size(call);
        if (to.offset + size > book.room) {
            book.blocks[to.block++]->used = to.offset;
            to.offset = 0;
        }
        memmove(book.blocks[to.block]->entries + to.offset, call, size);
        to.offset += (uint32_t)size;
    }
    for (unsigned i = to.block; i <= book.at; i++)
        book.blocks[i]->used = i == to.block ? to.offset : 0;
    book.open = book.blocks[book.at = to.block];
}

/* Whoever copies the segment meanwhile finds blocks of another generation than the header's. */
static void thin(void)
{
    struct traffic_summary *summary = &process.segment.header->traffic;
    choose_less(&book.choice);
    stamp_blocks(UINT32_MAX);
    drop_unchosen(book.choice);
    summary->heavy = book.choice.heavy;
    book.heavy = (uint64_t)MIN(book.choice.heavy, 0x1p62F);
    cross_edge(process_ticks());
    STORE(summary->log_generation, summary->log_generation + 1);
    stamp_blocks(summary->log_generation);
}

static bool add_block(void)
{
    struct segment_log *block = (struct segment_log *)segment_allocate(
        &process.segment, SHARE_log, BLOCK_LOG, sizeof *block + book.room);
    if (!block)
        return false;
    block->generation = process.segment.header->traffic.log_generation;
    block_commit(&block->block);
    book.blocks[book.count++] = block;
    return true;
}

static __attribute__((noinline)) bool make_room(size_t size)
{
    KEEP_ERRNO;
    unsigned next = book.open ? book.at + 1 : 0;
    if (next == book.count && (next == book.most || !add_block())) {
        if (!book.open)
            return false;
        thin();
        next = book.at + 1;
        if (book.open->used + size <= book.room || next == book.count)
            return book.open->used + size <= book.room;
    }
    book.open = book.blocks[book.at = next];
    return true;
}

void log_add(struct log_call call, const struct log_operation *operations,
             const struct log_sample *samples)
{
    if (UNLIKELY(log_entry_size(&call) > book.room / 3)) {
        call.operations = 0;
        call.is_vague = true;
    }
    size_t size = log_entry_size(&call);
    if (UNLIKELY(!book.open || book.open->used + size > book.room) && !make_room(size))
        return;
    call.is_in_window = book.is_in_window;
    struct log_call *entry = (struct log_call *)(book.open->entries + book.open->used);
    *entry = call;
    struct log_operation *operation = (struct log_operation *)(entry + 1);
    for (unsigned i = 0; i < call.operations; i++)
        *operation++ = operations[i];
    if (UNLIKELY(call.samples))
        memcpy(operation, samples, call.samples * sizeof *samples);
    STORE(book.open->used, book.open->used + (uint32_t)size);
}

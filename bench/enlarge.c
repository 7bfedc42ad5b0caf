/* enlarge NODE_FILE SPOOL NODES RANKS_OF_NODE: writes the node files of a made-up, large job.
 *
 * Its ranks are variations on the real ones in NODE_FILE: each computes for up to a tenth less and
 * waits the longer, and lacks some of the rarer samples. Rank SLOW_RANK never waits. Their logs are
 * those of made_up_log.h. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/text.h"
#include "made_up_log.h"
#include "segment/reading.h"
#include "store/node_file.h"
#include "store/spool.h"

#define VARIANTS 1021 /* a prime, so that no two nodes are alike */

static double chance(void)
{
    static unsigned short seed[3] = {1, 2, 3};
    return erand48(seed);
}

static void shift_time(struct thread_totals *totals, uint64_t to_mpi, uint64_t from_mpi)
{
    totals->ticks[STATE_USEFUL] += from_mpi - to_mpi;
    totals->ticks[STATE_MPI] += to_mpi - from_mpi;
}

static void vary_samples(const struct segment_reader *reader, double useful, double mpi)
{
    for (size_t i = 0; i < segment_count(reader, BLOCK_TALLIES); i++) {
        struct segment_tally *tally = (void *)segment_record(reader, BLOCK_TALLIES, i);
        double factor = (state_is_mpi(tally->state) ? mpi : useful) * (0.98 + 0.04 * chance());
        tally->cpu = (int64_t)((double)tally->cpu * factor);
        tally->samples -= tally->samples == 1 && chance() < 0.2;
    }
    for (size_t i = 0; i < segment_count(reader, BLOCK_SITES); i++) {
        struct segment_site *site = (void *)segment_record(reader, BLOCK_SITES, i);
        site->ticks = (uint64_t)((double)site->ticks * mpi * (0.9 + 0.2 * chance()));
    }
}

/* The compressor stands just before the blocks that differ from rank to rank. */
struct variant {
    struct node_entry entry;
    z_stream stream;
    struct anchors anchors;
};

static void start_packing(struct variant *variant, unsigned char *image,
                          const struct segment_reader *reader)
{
    static const enum block_kind replaced[] = {BLOCK_LOG, BLOCK_CHANNELS};
    for (size_t kind = 0; kind < LENGTH(replaced); kind++)
        LIST_EACH (record, reader->records[replaced[kind]])
            ((struct block *)(image + record->offset / BLOCK_SIZE * BLOCK_SIZE))->count = 0;
    z_stream *stream = &variant->stream;
    size_t size = variant->entry.header.size - BLOCK_SIZE;
    unsigned char *squeezed = NEW(unsigned char, SQUEEZED_ROOM(size));
    deflateInit(stream, Z_BEST_SPEED);
    stream->next_in = squeezed;
    stream->avail_in = (uInt)node_blocks_squeeze(squeezed, image + BLOCK_SIZE, size);
    uInt room = (uInt)compressBound(stream->avail_in);
    stream->next_out = variant->entry.packed = memory_check(realloc(variant->entry.packed, room));
    stream->avail_out = room;
    deflate(stream, Z_SYNC_FLUSH);
    free(squeezed);
}

static void make_variant(struct variant *variant, const struct node_entry *real, bool is_slow)
{
    variant->entry.header = real->header;
    struct segment_reader reader;
    unsigned char *image = memory_check(node_entry_unpack(real));
    segment_reader_open(&reader, image, real->header.size);
    struct segment_thread *thread = (void *)(image + reader.header->main_thread);
    const uint64_t *begin = thread->at_global_begin.ticks, *end = thread->at_global_end.ticks;
    double useful = (double)(end[STATE_USEFUL] - begin[STATE_USEFUL]),
           mpi = (double)(end[STATE_MPI] - begin[STATE_MPI]);
    double more = is_slow ? 0 : useful * chance() / 10, less = is_slow ? mpi : 0;
    shift_time(&thread->totals, (uint64_t)more, (uint64_t)less);
    shift_time(&thread->at_global_end, (uint64_t)more, (uint64_t)less);
    vary_samples(&reader, 1 + (less - more) / useful, 1 + (more - less) / mpi);
    node_entry_pack(&variant->entry, image, real->header.size);
    variant->anchors = anchors_of(&reader, real->header.seen);
    start_packing(variant, image, &reader);
    segment_reader_free(&reader);
    free(image);
}

static void finish_packing(struct node_entry *entry, struct variant *variant,
                           struct own_blocks *blocks)
{
    static unsigned char squeezed[SQUEEZED_ROOM(sizeof *blocks)];
    z_stream stream;
    uInt room = (uInt)compressBound(sizeof squeezed);
    deflateCopy(&stream, &variant->stream);
    entry->packed = memcpy(NEW(unsigned char, stream.total_out + room), variant->entry.packed,
                           stream.total_out);
    stream.next_in = squeezed;
    stream.avail_in = (uInt)node_blocks_squeeze(squeezed, (unsigned char *)blocks, sizeof *blocks);
    stream.next_out = entry->packed + stream.total_out;
    stream.avail_out = room;
    deflate(&stream, Z_FINISH);
    entry->header.size += sizeof *blocks;
    entry->header.packed_size = (uint32_t)stream.total_out;
    deflateEnd(&stream);
}

static struct node_entry as_rank(struct variant *variant, int rank, int ranks, int64_t skew)
{
    static struct own_blocks blocks;
    struct node_entry entry = variant->entry;
    struct segment_header header;
    memcpy(&header, entry.head, sizeof header);
    header.rank = rank;
    header.world_size = ranks;
    header.pid = 1000 + rank % 30000;
    header.start.real += skew;
    make_up_log(&blocks, &header, &variant->anchors);
    memcpy(entry.head, &header, sizeof header);
    finish_packing(&entry, variant, &blocks);
    entry.header.checksum = node_entry_checksum(&entry);
    snprintf(entry.header.name, sizeof entry.header.name, SEGMENT_PREFIX "%d", header.pid);
    return entry;
}

static bool is_rank(const struct node_entry *entry)
{
    struct segment_header header;
    memcpy(&header, entry->head, sizeof header);
    return header.magic == SEGMENT_MAGIC && header.world_size;
}

int main(int count, char **words)
{
    static struct variant variants[VARIANTS + 1];
    static struct node_file real, made;
    LIST(const struct node_entry *) ranks = {0};
    if (count == 5 && node_file_read(&real, words[1]))
        LIST_EACH (entry, real.entries)
            if (is_rank(entry))
                *LIST_ADD(ranks) = entry;
    if (!ranks.count) {
        fputs("usage: enlarge NODE_FILE SPOOL NODES RANKS_OF_NODE, with an MPI job's file\n",
              stderr);
        return 2;
    }
    for (size_t i = 0; i <= VARIANTS; i++)
        make_variant(&variants[i], ranks.items[i % ranks.count], i == VARIANTS);
    for (size_t i = 0; i <= VARIANTS; i++)
        variants[i].anchors.first_tick = variants[0].anchors.first_tick;
    free(ranks.items);
    int nodes = (int)strtol(words[3], NULL, 10), each = (int)strtol(words[4], NULL, 10);
    for (int node = 0; node < nodes; node++) {
        made.summary = real.summary;
        made.summary.nonce += (uint64_t)node;
        made.summary.cores = made.summary.cpus = made.summary.available_cpus = (uint32_t)each;
        snprintf(made.summary.host, sizeof made.summary.host, "node%d", node);
        made.entries.count = 0;
        LIST_EACH (entry, real.entries)
            if (!node && !is_rank(entry))
                *LIST_ADD(made.entries) = *entry;
        size_t borrowed = made.entries.count;
        int64_t skew = (int64_t)(chance() * 5 * MILLISECOND);
        for (int rank = node * each; rank < (node + 1) * each; rank++)
            *LIST_ADD(made.entries) =
                as_rank(&variants[rank == SLOW_RANK ? VARIANTS : rank % VARIANTS], rank,
                        nodes * each, skew);
        struct error error;
        char *path = text_format("%s/" NODE_FILE_PREFIX "%016x", words[2], node);
        bool is_written = node_file_write(&made, path, &error);
        free(path);
        for (size_t i = borrowed; i < made.entries.count; i++)
            free(made.entries.items[i].packed);
        if (!is_written) {
            say("%s", error.message);
            return 1;
        }
    }
}

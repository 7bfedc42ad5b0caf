/* Figures from a segment that a reader has opened, as of a given tick. */
#pragma once

#include "segment/reader.h"
#include "segment/times.h"

static inline size_t segment_count(const struct segment_reader *reader, enum block_kind kind)
{
    return reader->records[kind].count;
}

static inline const void *segment_record(const struct segment_reader *reader, enum block_kind kind,
                                         size_t index)
{
    return reader->image + reader->records[kind].items[index].offset;
}

/* Since the start of the process. */
struct process_totals segment_totals(const struct segment_reader *reader, uint64_t now);

/* In ticks. */
struct process_times segment_global_times(const struct segment_reader *reader, uint64_t now);

/* The region's name, which may hold any bytes but a null. The caller frees. */
char *segment_region_name(const struct segment_reader *reader, const struct segment_region *region);

/* The caller frees. */
char *segment_text(const struct segment_reader *reader, struct segment_text text);

/* One of the rows of words that start at an offset; zeroes if there is no such row. */
const uint64_t *segment_words(const struct segment_reader *reader, uint32_t offset, size_t row);

/* The latest that is known of a thread's words. */
void segment_thread_words(const struct segment_reader *reader, const struct segment_thread *thread,
                          uint64_t words[MOST_WORDS]);

/* Takes the newest region off a set. NULL when only the root, an enum region_set, is left. */
const struct segment_region *segment_set_pop(const struct segment_reader *reader, uint32_t *set);
/* The same, with those that have been reset since. */
const struct segment_region *segment_set_pop_open(const struct segment_reader *reader,
                                                  uint32_t *set);

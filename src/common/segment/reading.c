#include "segment/reading.h"

#include <string.h>

static bool is_main(const struct segment_reader *reader, size_t thread)
{
    return reader->records[BLOCK_THREAD].items[thread].offset == reader->header->main_thread;
}

struct process_totals segment_totals(const struct segment_reader *reader, uint64_t now)
{
    struct process_totals totals = {0};
    for (size_t i = 0; i < segment_count(reader, BLOCK_THREAD); i++) {
        struct thread_totals own = thread_totals_at(segment_record(reader, BLOCK_THREAD, i),
                                                    reader->header->start.tick, now);
        process_totals_add(&totals, &own, is_main(reader, i));
    }
    return totals;
}

/* A team that has not ended has not split its waiting: what all members shared is scheduling. */
static uint64_t common_wait_of_open_teams(const struct segment_reader *reader, uint64_t now)
{
    uint64_t members = 0, least = UINT64_MAX;
    for (size_t i = 0; i < segment_count(reader, BLOCK_THREAD); i++) {
        const struct segment_thread *thread = segment_record(reader, BLOCK_THREAD, i);
        if (thread->in_team && !thread->team_end) {
            uint64_t waited =
                thread_totals_at(thread, reader->header->start.tick, now).ticks[STATE_OMP_WAIT];
            least = MIN(least, ticks_between(thread->wait_before_team, waited));
            members++;
        }
    }
    return members * least;
}

struct process_times segment_global_times(const struct segment_reader *reader, uint64_t now)
{
    const struct segment_header *header = reader->header;
    struct process_totals totals = {
        .common_wait = header->global_end ? 0 : common_wait_of_open_teams(reader, now)};
    for (size_t i = 0; i < segment_count(reader, BLOCK_THREAD); i++) {
        struct thread_totals inside =
            thread_totals_in_global(header, segment_record(reader, BLOCK_THREAD, i), now);
        process_totals_add(&totals, &inside, is_main(reader, i));
    }
    return process_times_of(&totals, global_elapsed(header, now), header->peak_threads);
}

char *segment_text(const struct segment_reader *reader, struct segment_text text)
{
    size_t start = MIN(text.offset, reader->size);
    return memory_check(
        strndup((const char *)reader->image + start, MIN(text.length, reader->size - start)));
}

char *segment_region_name(const struct segment_reader *reader, const struct segment_region *region)
{
    return segment_text(reader, (struct segment_text){region->name, region->name_length});
}

const uint64_t *segment_words(const struct segment_reader *reader, uint32_t offset, size_t row)
{
    static const uint64_t zeroes[MOST_WORDS];
    size_t size = reader->header->event_words * sizeof *zeroes, start = offset + row * size;
    return offset && offset % sizeof *zeroes == 0 && start + size <= reader->size
               ? (const uint64_t *)(reader->image + start)
               : zeroes;
}

void segment_thread_words(const struct segment_reader *reader, const struct segment_thread *thread,
                          uint64_t words[MOST_WORDS])
{
    const uint64_t *now = segment_words(reader, thread->words, ROW_NOW),
                   *sampled = segment_words(reader, thread->words, ROW_SAMPLED);
    for (size_t i = 0; i < reader->header->event_words; i++)
        words[i] = (int64_t)(sampled[i] - now[i]) > 0 ? sampled[i] : now[i];
}

static const struct segment_region *pop(const struct segment_reader *reader, uint32_t *set,
                                        bool even_if_reset)
{
    while (*set >= REGION_SET_COUNT) {
        const struct segment_set *node = segment_reader_get(reader, BLOCK_SETS, *set);
        const struct segment_region *region =
            node ? segment_reader_get(reader, BLOCK_REGIONS, node->region) : NULL;
        *set = node ? node->parent : REGION_SET_GLOBAL;
        if (region && !region->is_internal && (even_if_reset || node->resets == region->resets))
            return region;
    }
    return NULL;
}

const struct segment_region *segment_set_pop(const struct segment_reader *reader, uint32_t *set)
{
    return pop(reader, set, false);
}

const struct segment_region *segment_set_pop_open(const struct segment_reader *reader,
                                                  uint32_t *set)
{
    return pop(reader, set, true);
}

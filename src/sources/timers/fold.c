/* Timers, and the numbers and notes that the program reported. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "formats/tau.h"
#include "merge/fold.h"
#include "model/schema.h"
#include "sources/timers/records.h"
#include "sources/timers/tables.h"
#include "sources/timers/timers.h"

static char *valid_text(const struct fold *fold, struct segment_text text)
{
    char *bytes = segment_text(fold->reader, text), *valid = text_valid(bytes);
    free(bytes);
    return valid;
}

/* What the program later put in place of a text, in a note about that name; else the text. `notes`
 * has the process's by their keys. */
static char *as_noted(const struct fold *fold, const struct map *notes, const char *topic,
                      struct segment_text name, struct segment_text text)
{
    char *valid = valid_text(fold, name), *key = text_format("%s%s", topic, valid);
    int64_t note = map_get(notes, TEXT_KEY(key, 0));
    free(key);
    free(valid);
    return note == NONE ? valid_text(fold, text) : text_copy(fold->result->notes.items[note].value);
}

static int64_t timer_id(struct fold *fold, const struct map *notes,
                        const struct segment_path *timer)
{
    struct result_timer row = {.function = NONE};
    if (timer->kind == TIMER_FUNCTION) {
        row.function = catalogue_function(fold->catalogue, fold_location(fold, &timer->code));
        row.name = text_copy(fold->result->functions.items[row.function].name);
        row.groups = text_copy("TAU_DEFAULT");
    } else {
        row.name = as_noted(fold, notes, TAU_TIMER_NAME_NOTE, timer->name, timer->name);
        row.groups = as_noted(fold, notes, TAU_TIMER_GROUPS_NOTE, timer->name, timer->groups);
    }
    int64_t *id = map_at(&fold->catalogue->source_ids,
                         TEXT_KEY(row.name, (int64_t)&stored_timers, row.function, timer->kind));
    if (*id == NONE) {
        *id = (int64_t)fold->result->timers.count;
        *LIST_ADD(fold->result->timers) = row;
    } else {
        free(row.name);
        free(row.groups);
    }
    return *id;
}

/* A process that was killed half way through a change may leave any value. */
static int64_t duration_of(const struct fold *fold, uint64_t ticks, bool is_running)
{
    ticks += is_running ? fold->end_tick : 0;
    return ticks <= ticks_between(fold->reader->header->start.tick, fold->end_tick)
               ? fold_nanoseconds(fold, ticks)
               : 0;
}

struct figure {
    const uint64_t *words;
    bool is_running;
};

/* A timer that took no time at all has counted nothing. */
static double count_of(const struct fold *fold, size_t event, const struct segment_thread *thread,
                       struct figure figure)
{
    uint64_t words[MOST_WORDS], any = 0;
    segment_thread_words(fold->reader, thread, words);
    if (fold_event_value(fold, event, words).doubt)
        return NAN;
    for (size_t i = 0; i < fold->plan->word_count; i++)
        any |= words[i] = figure.words[i] + (figure.is_running ? words[i] : 0);
    return any ? fold_event_value(fold, event, words).count : 0;
}

static int64_t id_of_path(const struct fold *fold, const int64_t *ids, uint32_t offset)
{
    long index = segment_reader_index(fold->reader, BLOCK_PATHS, offset);
    return index < 0 ? NONE : ids[index];
}

static int64_t add_path(struct fold *fold, const struct map *notes, const int64_t *ids,
                        struct segment_record record)
{
    const struct segment_path *path = segment_reader_get(fold->reader, BLOCK_PATHS, record.offset);
    const struct segment_thread *thread =
        segment_reader_get(fold->reader, BLOCK_THREAD, record.thread);
    int64_t id = (int64_t)fold->result->timer_paths.count,
            parent = id_of_path(fold, ids, path->prefix),
            alone = path->prefix ? id_of_path(fold, ids, path->timer) : NONE;
    bool is_current = thread->path == record.offset;
    if (path->prefix && (parent == NONE || alone == NONE))
        return NONE;
    int64_t timer =
        path->prefix ? fold->result->timer_paths.items[alone].timer : timer_id(fold, notes, path);
    *LIST_ADD(fold->result->timer_paths) =
        (struct result_timer_path){fold_thread_id(fold, record.thread),
                                   parent,
                                   timer,
                                   (int64_t)path->calls,
                                   (int64_t)path->subroutines,
                                   duration_of(fold, path->exclusive, is_current),
                                   duration_of(fold, path->inclusive, path->active)};
    struct figure exclusive = {segment_words(fold->reader, path->words, 0), is_current},
                  inclusive = {segment_words(fold->reader, path->words, 1), path->active};
    for (size_t i = 0; path->words && i < fold->plan->events.count; i++)
        if (!fold->plan->events.items[i].reason[0])
            *LIST_ADD(fold->result->timer_counts) = (struct result_timer_count){
                id, fold->event_ids[i], count_of(fold, i, thread, exclusive),
                count_of(fold, i, thread, inclusive)};
    return id;
}

/* Returns their rows by their keys. */
static struct map add_notes(struct fold *fold)
{
    struct map latest = {0}, rows = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < fold_count(fold, BLOCK_NOTES); i++) {
            const struct segment_note *note = fold_record(fold, BLOCK_NOTES, i);
            char *key = valid_text(fold, note->key);
            int64_t written = (int64_t)(note->written >> 1),
                    *newest = map_at(&latest, TEXT_KEY(key, 0));
            if (pass && written == *newest) {
                *map_at(&rows, TEXT_KEY(key, 0)) = (int64_t)fold->result->notes.count;
                *LIST_ADD(fold->result->notes) = (struct result_note){
                    text_copy(key), valid_text(fold, note->value), fold->process};
            }
            *newest = MAX(*newest, written);
            free(key);
        }
    }
    map_free(&latest);
    return rows;
}

void fold_timers(struct fold *fold, void *unused)
{
    (void)unused;
    struct map notes = add_notes(fold);
    int64_t *ids = NEW(int64_t, fold_count(fold, BLOCK_PATHS));
    for (size_t i = 0; i < fold_count(fold, BLOCK_PATHS); i++) {
        ids[i] = NONE;
        ids[i] = add_path(fold, &notes, ids, fold->reader->records[BLOCK_PATHS].items[i]);
    }
    LIST_EACH (record, fold->reader->records[BLOCK_STATISTICS]) {
        const struct segment_statistic *sums = fold_at(fold, *record);
        if (sums->count)
            *LIST_ADD(fold->result->statistics) = (struct result_statistic){
                as_noted(fold, &notes, TAU_EVENT_NAME_NOTE, sums->name, sums->name),
                fold_thread_id(fold, record->thread),
                id_of_path(fold, ids, sums->path),
                (int64_t)sums->count,
                sums->least,
                sums->most,
                sums->sum,
                sums->squares};
    }
    map_free(&notes);
    free(ids);
}

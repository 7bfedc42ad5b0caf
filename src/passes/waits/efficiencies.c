/* Splits the communication efficiency in two, by how long the replay took. */
#include <stdlib.h>

#include "analysis/regions.h"
#include "passes/waits/waits.h"

#define ABOUT_AS_LONG 0.95

/* Of one job in one region. */
struct span {
    int64_t place;
    double elapsed, threads;
    double longest, sum,
        count; /* ideal; the latter two of the ranks that take about as long as any */
};
typedef LIST(struct span) span_list;

static struct span *span_of(const struct analysis *analysis, span_list *spans, struct map *known,
                            const struct result_process_time *time)
{
    const struct result_process *process = &analysis->result->processes.items[time->process];
    int64_t place = region_place(analysis, time->region);
    return place == NONE || process->rank == NONE
               ? NULL
               : LIST_AT(*spans, known, KEY(place, process->job), {.place = place});
}

static span_list list_spans(const struct analysis *analysis)
{
    span_list spans = {0};
    struct map known = {0};
    LIST_EACH (time, analysis->result->process_times) {
        struct span *span = span_of(analysis, &spans, &known, time);
        if (span) {
            span->elapsed = fmax(span->elapsed, seconds(time->elapsed));
            span->threads += (double)MAX(time->workers, 1);
        }
    }
    LIST_EACH (time, analysis->result->process_times) {
        struct span *span = span_of(analysis, &spans, &known, time);
        double ideal = seconds(time->elapsed) - time->ideal_saving / 1e9;
        if (!span)
            continue;
        span->longest = fmax(span->longest, ideal);
        span->sum += seconds(time->elapsed) >= ABOUT_AS_LONG * span->elapsed ? ideal : 0;
        span->count += seconds(time->elapsed) >= ABOUT_AS_LONG * span->elapsed;
    }
    map_free(&known);
    return spans;
}

/* The longest of many estimates would be too long. */
void describe_replay(const struct analysis *analysis, struct region_rows *regions)
{
    enum certainty replay = analysis->result->runs.items->replay;
    if (!replay || !selects_all_ranks(analysis))
        return;
    span_list spans = list_spans(analysis);
    struct {
        double ideal, real;
    } *sums = memory_new(regions->count, sizeof *sums);
    LIST_EACH (span, spans) {
        sums[span->place].ideal +=
            span->threads * (replay == EXACT ? span->longest : span->sum / span->count);
        sums[span->place].real += span->threads * span->elapsed;
    }
    for (size_t i = 0; i < regions->count; i++) {
        struct pop_efficiency *efficiency = &regions->items[i].efficiency;
        double transfer = share_of(sums[i].ideal, sums[i].real);
        if (!isfinite(transfer) || !(efficiency->mpi_communication > 0))
            continue;
        efficiency->mpi_transfer = CLAMP(transfer, efficiency->mpi_communication, 1);
        efficiency->mpi_serialization = efficiency->mpi_communication / efficiency->mpi_transfer;
    }
    free(sums);
    free(spans.items);
}

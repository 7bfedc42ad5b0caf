/* File I/O takes much of the run. What to do depends on which part of it does. */
#include "analysis/gains.h"
#include "base/text.h"
#include "sources/io/io.h"

#define IN_A_LOOP 20 /* calls */
#define MANY_REQUESTS 1000
#define CONVERSIONS "*@(printf|scanf|strto[dfl]|_M_insert|_M_extract|num_put|num_get|_fmt|_lis)*"

static const struct finding_kind io_kind = {"io", "file I/O"};

/* Of the function that the finding names. Times are summed over threads. */
struct evidence {
    struct io_row row;
    const char *file;
    double time, in_library, converting;
};

/* A library's own time has samples, and a blocking call's has none. */
static struct evidence gather_evidence(const struct analysis *analysis,
                                       const struct culprit *culprit)
{
    const struct result *result = analysis->result;
    const bool *converts = contexts_under(analysis, CONVERSIONS);
    struct evidence evidence = {io_of_function(analysis, culprit->place), .time = culprit->score};
    evidence.file = evidence.row.path ? path_base(evidence.row.path) : "a pipe or a terminal";
    LIST_EACH (sample, result->samples) {
        if (sample->cause != CAUSE_IO || !sample->count ||
            !selects(analysis, sample->thread, sample->region_set) ||
            calling_place(result, sample->context).function != culprit->place.function)
            continue;
        evidence.in_library += own_time_of(sample);
        evidence.converting += converts[sample->context] ? own_time_of(sample) : 0;
    }
    return evidence;
}

static bool blame_repetition(const struct analysis *analysis, const struct evidence *evidence,
                             struct finding *finding)
{
    static const struct {
        enum operation operation;
        const char *detail, *calls, *action;
    } sorts[] = {
        {OPERATION_SYNC, ": syncing in a loop", "syncs",
         "Sync once, at the end or at a checkpoint, and not after each piece."},
        {OPERATION_OPEN, ": opening files in a loop", "opens",
         "Open the file once and keep it open, or put the pieces in one file."},
        {OPERATION_STAT, ": looking files up in a loop", "look-ups",
         "Ask once and remember the answer."},
    };
    const struct io_row *row = &evidence->row;
    for (size_t i = 0; i < LENGTH(sorts); i++) {
        enum operation operation = sorts[i].operation;
        double time =
            row->times[operation] + (operation == OPERATION_OPEN ? row->times[OPERATION_FILE] : 0);
        if (row->calls[operation] < IN_A_LOOP || time < evidence->time / 3)
            continue;
        finding->detail = sorts[i].detail;
        finding->evidence =
            analysis_text(analysis, "%ld %s from here take %s, most for %s.", row->calls[operation],
                          sorts[i].calls, duration_text(analysis, time), evidence->file);
        finding->action = sorts[i].action;
        return true;
    }
    return false;
}

static void describe_transfer(const struct analysis *analysis, const struct evidence *evidence,
                              struct finding *finding)
{
    const struct io_row *row = &evidence->row;
    int64_t requests = add_counts(row->calls[OPERATION_READ], row->calls[OPERATION_WRITE]);
    bool writes = row->bytes_written >= row->bytes_read;
    const char *bytes = bytes_text(analysis, (double)row->bytes_read + (double)row->bytes_written);
    if (evidence->in_library > evidence->time / 2 &&
        evidence->converting > evidence->in_library / 4) {
        finding->detail = ": converting numbers to or from text";
        finding->evidence = analysis_text(
            analysis, "Formatting takes %s here, and the file itself %s, for %s of %s.",
            duration_text(analysis, evidence->in_library), duration_text(analysis, row->time_s),
            bytes, evidence->file);
        finding->action =
            "Use a binary format, with whole arrays in one call, or write less often.";
    } else if (requests >= MANY_REQUESTS && row->small_share > 0.5) {
        finding->detail = ": many small requests";
        finding->evidence =
            analysis_text(analysis, "%ld requests of %s on average take %s here, for %s.", requests,
                          bytes_text(analysis, (double)row->mean_bytes),
                          duration_text(analysis, evidence->time), evidence->file);
        finding->action = "Gather the data in memory, move a megabyte or more at a time, and do "
                          "not flush after each piece.";
    } else if (requests > 0) {
        finding->evidence = analysis_text(
            analysis, "It %s %s here in %s, at %s/s. The most is by %s, for %s.",
            !row->bytes_read     ? "writes"
            : row->bytes_written ? "reads and writes"
                                 : "reads",
            bytes, duration_text(analysis, evidence->time),
            bytes_text(analysis,
                       ((double)row->bytes_read + (double)row->bytes_written) / evidence->time),
            row->call, evidence->file);
        finding->action =
            writes ? "Write less often or fewer variables, or use a faster file system."
                   : "Read it once and keep it, read less of it, or use a faster file system.";
    }
}

void rule_io(const struct analysis *analysis, struct conclusions *conclusions)
{
    struct cost cost = cost_of(analysis, time_of_cause, &(enum cause){CAUSE_IO});
    if (!cost.gain)
        return;
    struct evidence evidence = gather_evidence(analysis, &cost.culprit);
    struct finding finding = {
        .kind = &io_kind,
        .detail = "",
        .evidence = analysis_text(
            analysis, "It takes %s here, in a library or in waits for the pages of a mapped file.",
            duration_text(analysis, evidence.time)),
        .action = "Move less data, in larger pieces, or use a faster file system."};
    if (!blame_repetition(analysis, &evidence, &finding))
        describe_transfer(analysis, &evidence, &finding);
    if (cost.lone_rank != NONE) {
        finding.action =
            analysis_text(analysis, "%s Or let each rank do its own part.", finding.action);
        finding.detail = analysis_text(analysis, " by rank %ld, while the others wait%s",
                                       cost.lone_rank, finding.detail);
    } else {
        finding.detail =
            analysis_text(analysis, " takes %.0f%% of the time%s",
                          100 * cost.gain / analysis_region(analysis)->elapsed_s, finding.detail);
    }
    add_cost(conclusions, &cost, finding);
}

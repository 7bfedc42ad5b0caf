/* Adds up the messages, names the samples that fell in MPI, and looks for waiting that no wrapper
 * saw. */
#include <fnmatch.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "merge/fold.h"
#include "merge/review.h"
#include "sources/mpi/mpi.h"
#include "sources/mpi/records.h"
#include "sources/mpi/tables.h"

#define MOST_PAIRS (4 << 20) /* of a job's matrix */
#define FEWEST_RECEIVERS 64  /* that each rank keeps all the same */

static int compare_heavier(const void *a, const void *b)
{
    return COMPARE(((const struct result_message *)b)->bytes,
                   ((const struct result_message *)a)->bytes);
}

static void add_messages(struct result_message *row, int64_t messages, int64_t bytes)
{
    row->messages = count_add(row->messages, messages, 1);
    row->bytes = count_add(row->bytes, bytes, 1);
}

void fold_messages(struct fold *fold, void *unused)
{
    (void)unused;
    struct result *result = fold->result;
    size_t first = result->messages.count;
    struct map rows = {0};
    for (size_t i = 0; i < fold_count(fold, BLOCK_CHANNELS); i++) {
        const struct segment_channel *channel = fold_record(fold, BLOCK_CHANNELS, i);
        if (channel->messages)
            add_messages(LIST_AT(result->messages, &rows, KEY(channel->peer),
                                 {fold->process, channel->peer, 0, 0}),
                         (int64_t)channel->messages, (int64_t)channel->bytes);
    }
    map_free(&rows);
    size_t end = first + (size_t)MAX(MOST_PAIRS / MAX(fold->reader->header->world_size, 1),
                                     FEWEST_RECEIVERS);
    if (result->messages.count <= end + 1)
        return;
    struct result_message *all = result->messages.items;
    list_sort(all + first, result->messages.count - first, sizeof *all, compare_heavier);
    all[end].receiver = NONE;
    for (; result->messages.count > end + 1; result->messages.count--)
        add_messages(&all[end], all[result->messages.count - 1].messages,
                     all[result->messages.count - 1].bytes);
}

int64_t mpi_call_context(struct fold *fold, const struct segment_tally *tally)
{
    if (!state_is_mpi(tally->state))
        return NONE;
    const struct segment_site *site = segment_reader_get(fold->reader, BLOCK_SITES, tally->site);
    return catalogue_label(fold->catalogue, fold_frame_context(fold, tally->frame), FUNCTION_MPI,
                           site ? site->name : "[MPI]");
}

static enum whereabouts place_in_mpi(const struct result *result,
                                     const struct result_function *function)
{
    const char *name = function->name;
    bool is_library =
        text_starts_with(path_base(result->modules.items[function->module].path), "libmpi");
    if (function->kind != FUNCTION_CODE)
        return ELSEWHERE;
    /* TALP's stand-in gathers its report with collectives of its own. */
    if (text_starts_with(path_base(result->modules.items[function->module].path), "libeaves-talp"))
        return IN_UNTIMED_CALL;
    if (text_matches(name, is_library ? "?(p|o)mpi_*" : "pmpi_*", FNM_CASEFOLD) &&
        text_matches(name, "*_@(wti*|pcontrol*|aint_*|t_*|*f2c*|*c2f*)", FNM_CASEFOLD))
        return IN_UNTIMED_CALL;
    if (text_matches(name, is_library ? "?(p)mpi_*" : "pmpi_*", FNM_CASEFOLD))
        return IN_CALL;
    return text_matches(name, "@(MPIR_|ompi_coll|ompi_request_default)*", 0) ? IN_INTERNALS
                                                                             : ELSEWHERE;
}

struct lifetime {
    int64_t start, end;
};

/* The clocks of two nodes may differ by a little. */
static int64_t count_overlapping_jobs(const struct result *result)
{
    LIST(struct lifetime) jobs = {0};
    LIST_EACH (process, result->processes)
        if (!process->rank)
            *LIST_ADD(jobs) =
                (struct lifetime){process->started, process->started + process->elapsed};
    LIST_SORT(jobs, list_compare_keys);
    int64_t overlaps = 0, latest_end = 0;
    LIST_EACH (job, jobs) {
        overlaps += latest_end - job->start > MIN((job->end - job->start) / 4, SECOND);
        latest_end = MAX(latest_end, job->end);
    }
    free(jobs.items);
    return overlaps ? overlaps + 1 : 0;
}

static void review_ties(struct result *result)
{
    bool spawns = false;
    LIST_EACH (site, result->sites)
        spawns |= site->role == SITE_SPAWNS;
    int64_t jobs = count_overlapping_jobs(result);
    if (spawns)
        result_warn(result, UNSEEN("spawned_ranks", UNSEEN_TIES),
                    "The job spawned ranks, and eaves does not see how parents and children wait "
                    "for each other.");
    else if (jobs)
        result_warn(result, UNSEEN("several_jobs", UNSEEN_TIES),
                    "%ld separate MPI jobs ran at once, each with its own rank 0. If they were "
                    "meant as one, use the launcher of the program's own MPI; else give each an "
                    "`eaves run`.",
                    jobs);
}

void review_mpi(const struct review *review, void *unused)
{
    (void)unused;
    const struct watched_library mpi = {
        "MPI", "Link MPI dynamically, call it by its MPI_ names, and do not use --no-mpi.",
        CONSTRUCT_MPI, UNSEEN("untimed_mpi", UNSEEN_MPI), place_in_mpi};
    review_untimed_samples(review->result, &mpi);
    review_ties(review->result);
}

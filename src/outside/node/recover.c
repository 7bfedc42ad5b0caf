#include "node/recover.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/installation.h"
#include "base/text.h"
#include "merge/merge.h"
#include "merge/publish.h"
#include "node/revival.h"
#include "store/spool.h"

/* Long enough for a collector to see off ranks that are being killed. */
#define WAIT_FOR_COLLECTORS (6 * SECOND)
#define WAIT_FOR_MERGER (60 * SECOND)

/* A collector that was just killed holds its lock a moment longer, so one try is not enough. */
static struct spool_state await_collectors(const char *spool)
{
    int64_t deadline = clock_now() + WAIT_FOR_COLLECTORS;
    struct spool_state state;
    do {
        collectors_revive_all(installation_command());
        /* A collector that was just revived has not yet shown any sign of life in the spool. */
        bool is_collected_here = collector_has_work_for(spool);
        state = spool_await(spool, 250 * MILLISECOND);
        if (is_collected_here && !state.is_active) {
            state.is_active = true;
            clock_sleep(50 * MILLISECOND);
        }
    } while (state.is_active && clock_now() < deadline);
    return state;
}

/* True if the spool is gone. */
static bool settle(const char *spool, const char *output)
{
    struct spool_state state = await_collectors(spool);
    if (state.is_active || !state.files)
        return access(spool, F_OK) != 0;
    struct publication publication;
    int64_t deadline = clock_now() + WAIT_FOR_MERGER;
    while (!publish_spool(spool, output, NULL, &publication) && !access(spool, F_OK) &&
           clock_now() < deadline)
        clock_sleep(20 * MILLISECOND);
    if (publication.trouble.message[0])
        say("%s", publication.trouble.message);
    return access(spool, F_OK) != 0;
}

/* By the file system's own clock: whether the spool changed after the result's run began. */
static bool is_newer(const char *spool, const char *output, const struct result *result)
{
    struct stat pending, published;
    return !stat(spool, &pending) && !stat(output, &published) &&
           clock_nanoseconds(pending.st_mtim) >=
               clock_nanoseconds(published.st_mtim) - result->runs.items->elapsed;
}

/* Why the spool has not become a result. */
static char *excuse_of(const char *spool)
{
    char *excuse = collector_trouble_with(spool);
    excuse = excuse ? excuse : spool_note(spool);
    if (!excuse || !*excuse)
        text_append(&excuse, "it is not merged yet, in %s", spool);
    return excuse;
}

static void note_later_run(struct result *result, const char *spool)
{
    char *excuse = excuse_of(spool);
    result->is_superseded = true;
    result_warn(result, WARNING("superseded"),
                "This is an earlier result. A later run has left none here: %s.", excuse);
    say("this is an earlier result; a later run has left none here: %s", excuse);
    free(excuse);
}

static bool preview(const char *spool, struct result *result, struct error *error)
{
    char *excuse = excuse_of(spool);
    bool has_data = merge_spool(spool, NULL, result, error);
    if (has_data)
        say("this is the run's last checkpoint: %s", excuse);
    else
        fail(error, "the run has left no result: %s", excuse);
    free(excuse);
    return has_data;
}

bool recover_and_read(const char *output, struct result *result, struct error *error)
{
    char *parent = text_format("%s.d", output);
    text_list runs = folder_names(parent, ""), pending = {0};
    LIST_EACH (run, runs) {
        char *spool = text_format("%s/%s", parent, *run);
        if (!settle(spool, output))
            text_list_copy(&pending, spool);
        free(spool);
    }
    bool previews = pending.count && access(output, F_OK);
    bool found =
        previews ? preview(pending.items[0], result, error) : result_read(result, output, error);
    LIST_EACH (spool, pending)
        if (found && !result->is_superseded && is_newer(*spool, output, result))
            note_later_run(result, *spool);
    text_list_free(&runs);
    text_list_free(&pending);
    free(parent);
    return found;
}

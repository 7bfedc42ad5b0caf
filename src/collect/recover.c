#include "collect/recover.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/installation.h"
#include "base/text.h"
#include "collect/collector.h"
#include "collect/merge.h"
#include "collect/publish.h"
#include "collect/spool.h"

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
    while (!publish_spool(spool, output, &publication) && !access(spool, F_OK) &&
           clock_now() < deadline)
        clock_sleep(20 * MILLISECOND);
    if (publication.trouble.message[0])
        say("%s", publication.trouble.message);
    return access(spool, F_OK) != 0;
}

bool recover_and_read(const char *output, struct result *result, struct error *error)
{
    char *parent = text_format("%s.d", output), *pending = NULL;
    text_list runs = folder_names(parent, "");
    LIST_EACH (run, runs) {
        char *spool = text_format("%s/%s", parent, *run);
        if (!settle(spool, output) && !pending)
            pending = text_copy(spool);
        free(spool);
    }
    bool previews = pending && access(output, F_OK);
    if (pending)
        say("the run in %s is not merged yet; this is %s", pending,
            previews ? "its last checkpoint" : "an earlier result");
    bool found =
        previews ? merge_spool(pending, NULL, result, error) : result_read(result, output, error);
    text_list_free(&runs);
    free(pending);
    free(parent);
    return found;
}

/* Verbs that eaves starts for itself. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/verb.h"
#include "collect/collector.h"
#include "collect/environment.h"
#include "report/export_talp.h"
#include "segment/node.h"

/* Only a node that held the whole job may write the job's file. */
static void rescue_talp_report(const struct result *result, const char *pattern, unsigned options)
{
    struct talp_profile profile = export_talp(result, options);
    if (profile.processes.count) {
        bool is_whole = options & TALP_ONE_FILE && (int)profile.processes.count >= profile.ranks;
        char *path = talp_expand_path(pattern, profile.processes.items, !is_whole);
        profile.is_cut_short = true;
        talp_write_file(&profile, path);
        free(path);
    }
    talp_profile_free(&profile);
}

static int collect(const struct arguments *arguments)
{
    return arguments->rest_count == 1 && collector_run(arguments->rest[0], rescue_talp_report)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}

/* Open MPI puts this in front of each rank's command, on every node. */
static int start_rank(const struct arguments *arguments)
{
    if (!arguments->rest_count)
        return EXIT_USAGE;
    environment_restore();
    execvp(arguments->rest[0], arguments->rest);
    /* Open MPI, unlike a shell, also looks in the working folder. */
    if (errno == ENOENT)
        execv(arguments->rest[0], arguments->rest);
    say("cannot run %s: %s; check its path on every node", arguments->rest[0], strerror(errno));
    return EXIT_FAILURE;
}

const struct verb collect_verb = {.name = COLLECTOR_VERB, .run = collect};
const struct verb agent_verb = {.name = AGENT_VERB, .takes_command = true, .run = start_rank};

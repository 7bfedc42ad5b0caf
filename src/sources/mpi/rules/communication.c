/* Even the busiest rank spends much of its time in MPI. */
#include "analysis/conclusions.h"
#include "analysis/sites.h"
#include "base/text.h"
#include "sources/mpi/mpi.h"

#define SMALL_MESSAGE 4096
#define BRIEF_CALL 50e-6

static const struct finding_kind communication_kind = {"communication", "communication"};

static const char *remedy_for(const struct site_row *site)
{
    if (site->role == SITE_FILE_IO)
        return "Write less often or in larger collective pieces, and check the file's striping.";
    if (site->bytes > 0 && site->bytes / MAX(site->calls, 1) >= SMALL_MESSAGE)
        return "Send less data, or overlap the transfer with work by using non-blocking calls.";
    if (site->mean_call_s < BRIEF_CALL)
        return "The calls are many and small: combine them, or do more work between them.";
    return "The ranks take turns to wait: even out each step, or synchronise less often.";
}

void rule_communication(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct region_row *region = analysis_region(analysis);
    double share = 1 - region->efficiency.mpi_communication, gain = notable_gain(analysis, share);
    const struct site_row *site = communication_site(analysis);
    /* One rank alone cannot tell communication from waiting for the others. */
    if (!gain || !site || analysis->rank != NONE)
        return;
    const char *size =
        site->bytes > 0
            ? analysis_text(analysis, " of %s each",
                            analysis_keep(analysis, text_bytes(site->bytes / MAX(site->calls, 1))))
            : "";
    add_finding(
        conclusions,
        (struct finding){
            .kind = &communication_kind,
            .detail = analysis_text(
                analysis, ": every rank spends at least %.0f%% of its time in MPI", 100 * share),
            .place = site->place,
            .evidence = analysis_text(analysis, "%s here takes %s per rank, in %ld calls%s.",
                                      site->name, duration_text(analysis, site->mean_s),
                                      site->calls / site->ranks, size),
            .action = remedy_for(site),
            .gain_s = gain,
        });
}

/* Even the busiest rank spends much of its time in MPI. */
#include "analysis/rules/rules.h"
#include "base/text.h"

#define SMALL_MESSAGE 4096
#define BRIEF_CALL 50e-6

/* The least that any rank spends at a site is not waiting for a slower rank. */
const struct site_row *communication_site(const struct analysis *analysis)
{
    const struct site_row *costliest = NULL;
    LIST_EACH (site, analysis->mpi) {
        bool is_outside_global = text_starts_with(site->name, "MPI_Init") ||
                                 text_starts_with(site->name, "MPI_Final") ||
                                 text_starts_with(site->name, "MPI_Session_init");
        if (!is_outside_global && (!costliest || site->min_s * (double)site->ranks >
                                                     costliest->min_s * (double)costliest->ranks))
            costliest = site;
    }
    return costliest;
}

static const char *remedy_for(const struct site_row *site)
{
    if (text_starts_with(site->name, "MPI_File_"))
        return "Write less often or in larger collective pieces, and check the file's striping.";
    if (site->bytes > 0 && site->bytes / MAX(site->calls, 1) >= SMALL_MESSAGE)
        return "Send less data, or overlap the transfer with work by using non-blocking calls.";
    if (site->mean_call_s < BRIEF_CALL)
        return "The calls are many and small: combine them, or do more work between them.";
    return "The ranks take turns to wait: even out each step, or synchronise less often.";
}

void rule_communication(struct analysis *analysis)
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
    *LIST_ADD(analysis->findings) = (struct finding_row){
        .kind = "communication",
        .title = analysis_text(
            analysis, "Communication: every rank spends at least %.0f%% of its time in MPI",
            100 * share),
        .place = site->place,
        .evidence =
            analysis_text(analysis, "%s here takes %s per rank, in %ld calls%s.", site->name,
                          duration_text(analysis, site->mean_s), site->calls / site->ranks, size),
        .action = remedy_for(site),
        .gain_s = gain,
    };
}

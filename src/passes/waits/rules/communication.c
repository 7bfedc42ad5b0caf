/* Moving the messages takes much of the run, apart from any waiting. */
#include "analysis/conclusions.h"
#include "analysis/sites.h"
#include "base/text.h"
#include "passes/waits/waits.h"

#define SMALL_MESSAGE 4096
#define BRIEF_CALL 50e-6
#define MANY_POLLS 16 /* for each message */

static const struct finding_kind communication_kind = {"communication", "communication"};

/* Without a replay, waiting cannot be told from the transfer. */
static const char *remedy_for(const struct site_row *site, int64_t bytes, bool is_transfer)
{
    if (site->role == SITE_FILE_IO)
        return "Write less often or in larger collective pieces, and check the file's striping.";
    if (site->mean_call_s < BRIEF_CALL && site->calls > MANY_POLLS * site->messages &&
        text_matches(site->name, "MPI_@(Test*|I?(m)probe)", 0))
        return "Most of these polls find nothing: do more work between them.";
    if (bytes >= SMALL_MESSAGE)
        return "Send less data, or overlap the transfer with work by using non-blocking calls.";
    if (site->mean_call_s < BRIEF_CALL)
        return "The calls are many and small: combine them, or do more work between them.";
    return is_transfer
               ? "Small messages are slow here: give each rank a core of its own, check that MPI "
                 "uses the fast network, or synchronise less often."
               : "The ranks take turns to wait: even out each step, or synchronise less often.";
}

/* Sets its time, summed over ranks. A run of polls is logged at its last site, which may have had
 * little of that time itself. */
static const struct site_row *transfer_site(const struct analysis *analysis, double *most)
{
    const struct site_row *worst = NULL;
    LIST_EACH (site, sites_of(analysis)->mpi) {
        double time = 0;
        if (site->time_s <= *most)
            break;
        LIST_EACH (wait, *waits_of(analysis))
            time += wait->site == site->id ? wait->moving_s : 0;
        worst = time > *most ? site : worst;
        *most = fmax(*most, fmin(time, site->time_s));
    }
    return worst;
}

void rule_communication(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct pop_efficiency *efficiency = &analysis_region(analysis)->efficiency;
    bool is_transfer = isfinite(efficiency->mpi_transfer);
    double share = 1 - (is_transfer ? efficiency->mpi_transfer
                                    : efficiency->mpi_communication + waiting_in_turn(analysis));
    double gain = notable_gain(analysis, share), time = 0;
    const struct site_row *site =
        is_transfer ? transfer_site(analysis, &time) : communication_site(analysis);
    /* One rank alone cannot tell communication from waiting for the others. */
    if (!gain || !site || analysis->rank != NONE)
        return;
    int64_t bytes = site->messages > 0 ? site->mean_bytes : site->bytes / MAX(site->calls, 1);
    const char *size = bytes > 0 ? analysis_text(analysis, ", with messages of %s",
                                                 bytes_text(analysis, (double)bytes))
                                 : "";
    add_finding(
        conclusions,
        (struct finding){
            .kind = &communication_kind,
            .detail = analysis_text(analysis,
                                    is_transfer
                                        ? ": moving the messages takes %.0f%% of the time"
                                        : ": every rank spends at least %.0f%% of its time in MPI",
                                    100 * share),
            .place = site->place,
            .evidence = analysis_text(
                analysis, "%s here takes %s per rank%s, in %ld calls%s.", site->name,
                duration_text(analysis, is_transfer ? time / (double)site->ranks : site->mean_s),
                is_transfer ? " apart from waiting for work" : "", site->calls / site->ranks, size),
            .action = remedy_for(site, bytes, is_transfer),
            .gain_s = gain,
        });
}

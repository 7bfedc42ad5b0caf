/* What the runtime could not measure, as warnings. */
#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "merge/review.h"

const struct loss_kind core_losses[] = {
    LOSS_KIND(SEGMENT_FULL,
              "A process ran out of room for its measurements, so later ones are missing. Free "
              "space in /dev/shm, or raise `ulimit -f` and `ulimit -v`."),
    LOSS_KIND(THREAD, "Some threads were not followed, for lack of memory or because a team had "
                      "over 4096. Their CPU time is under [not sampled]."),
    LOSS_KIND(CLEARED_ENVIRONMENT,
              "A program was started with a cleared environment and was not profiled. Pass "
              "LD_PRELOAD and EAVES_RUN on to it.",
              .is_harmless = true),
    LOSS_KIND(CONTAINER,
              "A container could not reach eaves, so its programs were not profiled. Let it share "
              "/dev/shm, or run eaves inside it.",
              .unseen = UNSEEN_PROCESSES),
    LOSS_KIND(REGION_NAME,
              "Region calls were ignored because their name or handle was null, empty or over 4096 "
              "bytes, or because they tried to change Global.",
              .is_harmless = true),
    LOSS_KIND(REGION_COUNT, "A process named over 500000 regions, or ran out of memory for them. "
                            "The rest were ignored; use fewer names."),
    LOSS_KIND(REGION_SET,
              "Regions overlapped in over a million ways, or one ended under more than 256 later "
              "ones. Their times hold, but their hotspots, sites and threads lack some."),
    LOSS_KIND(PINNING,
              "Some threads could not be bound to their CPUs. Name only CPUs that the job may use.",
              .is_harmless = true),
    LOSS_KIND(BLOCKING_PATHS,
              "A process blocked in too many different places, or on too many files. The time and "
              "bytes of the later ones count, but some lack their file or their call path.",
              .is_harmless = true),
    {0},
};

#define LOSS_PREFIX "loss_"

bool is_warning_of_loss(const struct result_warning *warning)
{
    return warning->code && text_starts_with(warning->code, LOSS_PREFIX);
}

/* The caller frees. */
static char *names_of_shares(uint64_t shares)
{
    static const char *const names[SHARE_COUNT] = {
#define SOURCE(name) #name,
#include "model/ids.def"
        "regions"};
    char *list = text_copy("");
    for (int share = 0; share < SHARE_COUNT; share++)
        if (shares >> share & 1)
            text_append(&list, "%s%s", *list ? ", " : "",
                        share == SHARE_core  ? "threads"
                        : share == SHARE_log ? "the log of MPI calls"
                                             : names[share]);
    return list;
}

static void warn_of_loss(struct result *result, const struct loss_kind *kind, uint64_t count,
                         uint64_t full_shares)
{
    char *code = text_format(LOSS_PREFIX "%s", kind->code), *shares = names_of_shares(full_shares);
    for (char *letter = code; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    struct warning_kind warning = {code, !kind->is_harmless, kind->unseen};
    if (kind->loss == LOSS_SEGMENT_FULL)
        result_warn(result, warning, "%s Cut short: %s.", kind->text, shares);
    else if (kind->tells_count)
        result_warn(result, warning, "%s In all: %lu.", kind->text, count);
    else
        result_warn(result, warning, "%s", kind->text);
    free(shares);
    free(code);
}

void review_losses(struct result *result, const uint64_t losses[LOSS_COUNT], uint64_t full_shares)
{
    EACH_SOURCE (source)
        for (const struct loss_kind *kind = source->losses; kind && kind->code; kind++)
            if (losses[kind->loss])
                warn_of_loss(result, kind, losses[kind->loss], full_shares);
}

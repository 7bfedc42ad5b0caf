/* Names the samples that fell in OpenMP's runtime, and looks for waiting that was not seen. */
#include "merge/fold.h"
#include "base/text.h"
#include "merge/review.h"
#include "sources/openmp/openmp.h"

int64_t openmp_call_context(struct fold *fold, const struct segment_tally *tally)
{
    static const char *const labels[STATE_COUNT] = {
        [STATE_OMP_WAIT] = "[OpenMP wait]",
        [STATE_OMP_SCHEDULING] = "[OpenMP runtime]",
        [STATE_IDLE] = "[OpenMP idle]",
    };
    return labels[tally->state]
               ? catalogue_label(fold->catalogue, fold_frame_context(fold, tally->frame),
                                 FUNCTION_OPENMP, labels[tally->state])
               : NONE;
}

static enum whereabouts place_in_openmp(const struct result *result,
                                        const struct result_function *function)
{
    (void)result;
    return text_matches(function->name, "@(gomp_|GOMP_parallel|__kmp_)*", 0) ? IN_CALL : ELSEWHERE;
}

void review_openmp(const struct review *review, void *unused)
{
    (void)unused;
    const struct watched_library openmp = {
        "OpenMP", "Link its runtime dynamically.", CONSTRUCT_PARALLEL,
        UNSEEN("untimed_openmp", UNSEEN_OPENMP), place_in_openmp};
    review_untimed_samples(review->result, &openmp);
}

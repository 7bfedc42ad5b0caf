#include "runtime/traced_rank.h"

#include "runtime/process.h"
#include "segment/launchers.h"

#define LEAD (50 * MILLISECOND)

static int32_t own_rank; /* plus one, as on the board */
static int64_t own_cpu;

bool rank_is_listed(const char *list, int rank)
{
    for (char *end = NULL;; list = end + 1) {
        long first = strtol(list, &end, 10), last = first;
        if (end += strspn(end, " "), *end == '-')
            last = strtol(end + 1, &end, 10);
        end += strspn(end, " ");
        if (rank >= first && rank <= last)
            return true;
        if (*end != ',')
            return false;
    }
}

enum candidacy traced_rank_start(const char *counted)
{
    const char *asked = getenv(ANALYSE_VARIABLE);
    struct launched_task task = launched_task();
    if (!asked)
        return NEVER_TRACED;
    long wanted = strcmp(asked, ANY_RANK) ? strtol(asked, NULL, 10) : task.size;
    if (task.size == 1)
        return ALWAYS_TRACED;
    if (wanted < task.size)
        return wanted == task.rank ? ALWAYS_TRACED : NEVER_TRACED;
    int before = 0;
    for (int rank = 0; rank < task.rank && before < 2; rank++)
        before += !counted || rank_is_listed(counted, rank);
    own_rank = task.rank + 1;
    struct traced_rank *traced = &process.node.board->traced;
    if (before == 1 && !LOAD(traced->useful_cpu))
        STORE(traced->rank, own_rank);
    else if (before == 0)
        COMPARE_EXCHANGE(traced->rank, 0, own_rank);
    return MAY_BE_TRACED;
}

/* Two ranks may take over at once. One of them then loses it again at its next sample. */
bool traced_rank_after_sample(void)
{
    struct traced_rank *traced = &process.node.board->traced;
    int64_t cpu = FETCH_ADD(own_cpu, process.run.sample_period);
    int32_t holder = LOAD(traced->rank);
    if (holder != own_rank && (!holder || cpu <= 2 * LOAD(traced->useful_cpu) + LEAD))
        return false;
    STORE(traced->useful_cpu, MAX(cpu, LOAD(traced->useful_cpu)));
    STORE(traced->rank, own_rank);
    return true;
}

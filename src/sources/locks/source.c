/* Waits for locks, and who held them. */
#include "sources/locks/locks.h"

const struct source locks_source = {
    .rules = RULES({rule_lock_contention, UNSEEN_MPI | UNSEEN_GPU | UNSEEN_PROCESSES}),
    .views = VIEWS(&locks_view),
};

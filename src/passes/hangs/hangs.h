/* Where the ranks of an unfinished job stand, and whether they can go on. Not thread-safe. The
 * rules of result/result.h hold for the rows. */
#pragma once

#include "base/text.h"
#include "model/view.h"
#include "result/result.h"
#include "sources/mpi/records.h"

enum standing {
    STANDING_OUTSIDE, /* MPI */
    STANDING_BLOCKED,
    STANDING_POLLING,
    STANDING_GONE, /* in or past MPI_Finalize, or exited: it will send nothing more */
    STANDING_COUNT
};

enum outlook { OUTLOOK_OPEN, OUTLOOK_STALLED, OUTLOOK_DEADLOCKED, OUTLOOK_COUNT };

struct result_stall {
    int64_t job, rank, standing;
    int64_t site;    /* the MPI call that it is in */
    int64_t context; /* else where it was last seen */
    int64_t length;  /* since it began to wait, or last communicated */
    int64_t awaited; /* a rank, or one of those that would do */
    int64_t takes_any, outlook;
};

struct joined {
    uint32_t label, collectives;
};

/* What is known of a rank when it was last seen. */
struct party {
    int64_t process, world_size;
    struct result_stall row;      /* with no awaited rank or outlook yet */
    int64_t quiet, longest_pause; /* since its last progress, and before that */
    bool is_sure;                 /* no other thread of it could still communicate */
    bool needs_only_one;
    bool has_choice; /* for the judge: another rank than the awaited one may release it */
    LIST(struct segment_transfer) awaits;
    LIST(struct segment_channel) channels; /* by peer and label */
    LIST(struct joined) communicators;
};
typedef LIST(struct party) party_list;

/* The order of a party's channels. */
int compare_channels(const void *left, const void *right);

/* Adds one, if the process is a rank. Its job and context are left to the caller. */
void fold_party(struct fold *fold, void *parties);

/* Adds the rows of each job that has not ended, and empties the list. After a crash, nothing counts
 * as stalled. */
void judge_parties(party_list *parties, struct result *result, bool has_crashed);

/* Ranks that stand alike. Its text belongs to `texts`. */
struct stall_group {
    const char *ranks, *standing, *where, *waits_for;
    int64_t count;
    double length_s;
};

struct hang {
    LIST(struct stall_group) groups;
    text_list texts;
    const char *summary, *chain, *action; /* NULL if nothing hangs */
    const struct result_stall *first;     /* where to look; in the result */
    bool is_deadlock;
    double length_s;
};

struct hang hang_of(const struct result *result);
void hang_free(struct hang *hang);

/* It borrows the hang's rows. */
struct table hang_table(const struct hang *hang);

extern const struct source hangs_pass;

/* The spool, OUTPUT.d/RUN-ID/, where a run's node files wait for the merge. It lies on a shared
 * file system, so nothing here relies on locks. Paths that are returned belong to the caller. */
#pragma once

#include "base/error.h"
#include "base/files.h"
#include "segment/node.h"

#define NODE_FILE_PREFIX "node-"
#define CHECKPOINT_PERIOD (60 * SECOND)

char *spool_path(const struct run *run);

/* `probe` also checks that there is room. The error names the remedy. */
bool spool_create(const struct run *run, bool probe, struct error *error);

/* At once, as far as a late writer can tell. */
void spool_remove(const char *spool);

/* A run that will leave nothing here says why, so that an earlier result is not taken for its own.
 * The next result of that name removes such spools. */
void spool_leave_note(const char *spool, const char *note);
char *spool_note(const char *spool);
void spool_remove_notes_beside(const char *spool);

struct spool_state {
    unsigned files, unfinished_files;
    unsigned tasks, expected_tasks; /* finished, and in the job */
    bool saw_mpi;
    bool is_moving; /* on some node */
    bool is_active; /* a collector that is not finished has shown signs of life */
};

struct spool_state spool_survey(const char *spool);

/* A finished node leaves an empty file whose name tells its tasks. So each of thousands of nodes
 * can learn from one listing, without opening any file, that it is not the last. */
bool spool_announce_end(const char *spool, uint64_t nonce, unsigned tasks);
bool spool_awaits_others(const char *spool, unsigned expected_tasks);

/* A node whose ranks have long been waiting leaves a mark, so that whoever watches the job needs
 * to look only for that. Taking it says whether it was there. */
void spool_mark_stall(const char *spool);
bool spool_take_stall(const char *spool);

/* Waits until every node file is final, for a limited time. */
struct spool_state spool_await(const char *spool, int64_t patience);

/* Elects the one merger, taking over from a dead one. Returns the claim, or NULL. */
char *spool_claim(const char *spool);

/* A merger calls this now and then, to show that it is alive. */
void spool_renew_claim(const char *claim);

/* Copying the files in a node's folder into a node file, for the collector. */
#pragma once

#include "base/files.h"
#include "base/map.h"
#include "store/binaries.h"
#include "store/node_file.h"
#include "store/task.h"

struct gathering {
    const char *path;
    int folder;
    struct board *board;
    bool spares_logs; /* the copies of live processes are to have none */
    struct node_file file;
    struct map entry_of_name;
    LIST(struct watched_file) watched; /* held open, as /dev/shm may be cleaned under a live job */
    struct map is_watched;
    struct binaries binaries;
    struct map maps_read;      /* when, by a program's name and the size of its code */
    struct map silent_entries; /* of processes that recorded no ending, by pid and by -parent */
    uint64_t reaped_read;
    LIST(struct raw_exec {
        int32_t pid;
        int64_t birth;
        int64_t start; /* of the program that has gone */
    })
    raw_execs;
    struct map latest_starts; /* of a program, by pid */
    struct map views;         /* of processes in containers */
    size_t containers_seen;
    text_list folded; /* ended and copied; to be removed once the node file is safe */

    /* As of the last look. */
    unsigned live_segments, live_tasks, unready;
    int64_t resident, until_reading; /* of all live processes; the time until one is read again */
    /* Of the live ranks: how long none has communicated, or INT64_MAX; the longest such pause
     * before; and whether one may be waiting in MPI. */
    int64_t quiet, usual_pause;
    bool is_waiting;
    int64_t peak_memory; /* the most of that so far */
    int64_t last_exec;   /* when a process last ended by exec: its successor may yet appear */
    bool has_outer_task; /* an `eaves run` outside any launcher supervises here */
    bool lost_a_task;    /* one was killed, and never saw its command end */
    bool ended_abnormally;
    struct allocation allocation; /* of the first task, if that is here */
    struct client_notice debt;    /* of a process that ended while it owed a report */
    bool owes_profiles;           /* one ended without TAU's files */
};

/* Continues from what an earlier collector of this folder wrote. */
void gather_resume(struct gathering *gathering, const char *node_file);

/* Copies every file whose owner has ended, and with `live_too` the others as they are now. */
void gather(struct gathering *gathering, bool live_too);

/* Copies one segment, whose process is waiting for us, as it is now. It needs no board. */
void gather_own(struct gathering *gathering, const char *name);

/* Whether a process may still be starting one, whose programs will need the collector. */
bool gather_awaits_container(const struct gathering *gathering);

/* An allowance for the programs that set up the containers which were seen. They drop LD_PRELOAD.
 */
int64_t gather_cpu_of_starters(const struct gathering *gathering);

/* False once the folder has been removed; its path may then be another collector's. */
bool gather_owns_path(const struct gathering *gathering);

/* Of the segments that were created, how many were never seen. */
uint32_t gather_count_vanished(const struct gathering *gathering);

void gather_remove_folded(struct gathering *gathering);
void gathering_free(struct gathering *gathering);

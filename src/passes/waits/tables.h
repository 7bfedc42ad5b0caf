/* This pass's rows in a result, beside `delays`. The rules of result/result.h hold. */
#pragma once

#include "result/result.h"

/* A rank's time of one kind at a site. A pool's process stands for its members. */
struct result_wait {
    int64_t process, site, region_set, kind;
    int64_t time;
    double variance; /* of an estimate, in square seconds */
};

/* Work on the longest chain of dependences. */
struct result_critical_part {
    int64_t context, region_set, cause; /* the first is NONE for work that no sample fell in */
    int64_t time;
};

/* A call that is kept for timelines. Its times are on the clock of its job's first node. */
struct result_logged_call {
    int64_t process, site;
    int64_t began, length;
    int64_t work;           /* outside MPI since the call before */
    int64_t context, cause; /* where most of that went, or NONE */
    int64_t kind, wait;
    int64_t late_process;
    int64_t follows; /* the row before is the call before */
};

struct result_logged_message {
    int64_t sender, receiver; /* calls: the one that posted it, and the one that completed it */
    int64_t bytes;
};

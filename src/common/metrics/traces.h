/* Terms that the tracing of addresses shares with results. These values are stored. */
#pragma once

#define CACHE_LEVELS 3
#define CACHE_LINE 64

/* Stands for any distance of at least that many trips. */
#define FAR_DISTANCE 256

/* A loop of which fewer whole trips were seen is not analysed. */
#define FEWEST_TRACED_TRIPS 3

/* What was seen inside a loop, with all that it calls. */
enum loop_trait {
    TRAIT_INNER_LOOP,
    TRAIT_CALL,
    TRAIT_OWN_CALL, /* of anything but the maths library */
    TRAIT_MPI,
    TRAIT_OPENMP,
    TRAIT_SYSTEM_CALL,
    TRAIT_ALLOCATION,
    TRAIT_UNFOLLOWED,  /* x87 registers, or more dependences than there is room for */
    TRAIT_UNOPTIMISED, /* the merge adds these two */
    TRAIT_ONLY_SSE,
    TRAIT_GPU,
    TRAIT_CHECK,     /* from the merge: the data could have ended it, and never did */
    TRAIT_BRANCH,    /* likewise: its own code took both ways of a branch */
    TRAIT_TRUNCATES, /* likewise: a total is made whole in each trip */
    TRAIT_THREAD_LOCAL,
    TRAIT_ATOMIC, /* likewise */
};

#define TRAIT(name) (1U << TRAIT_##name)

enum tracing {
    TRACING_NONE,
    TRACING_WINDOWS, /* now and then, with dependences */
    TRACING_ALL,     /* every access, for the caches alone */
    TRACING_COUNT
};

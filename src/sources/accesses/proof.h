/* Whether what windows saw of a machine loop stands for all that it did. docs/advice.md has the
 * method. Not thread-safe. */
#pragma once

#include "sources/accesses/executed.h"
#include "sources/accesses/overlap.h"

typedef LIST(const struct segment_sweep *) sweep_list;

struct proving {
    /* The caller sets these. */
    struct fold *fold;
    const struct executed *executed;
    const struct segment_loop *loop;
    int64_t part;
    sweep_list sweeps; /* all of the loop's; they get sorted */
    id_list callees;   /* a step of each other function that ran in it */

    enum proof proof;
    struct code doubted;                 /* no module if there is none */
    LIST(struct segment_edge) far_edges; /* between trips that were not seen */
    sweep_list best;                     /* those of the visit that proves the most; borrowed */
    struct span trips;                   /* of that visit, from the first that was seen */
    int64_t length;
};

/* The caller frees `far_edges`. */
void prove(struct proving *proving);

/* These two need the proof. */
enum direction proof_direction(const struct proving *proving, const struct edge_key *edge);
void proof_add_extents(const struct proving *proving);

/* The log of a rank's calls that communicate, in bounded room. It has every call until it is full.
 * From then on it has those in windows of time, which every rank places alike without a word to the
 * others, and those that were long or came soon after something long. Each time that it is full
 * again, it drops half.
 *
 * Call these with the traffic's lock, outside signal handlers. They keep errno, and never wait. */
#pragma once

#include "sources/mpi/records.h"

void log_start(int world_size, uint64_t now);

/* How many samples a call may have. */
unsigned log_room_for_samples(void);

/* All ranks of the world are at this point at about the same time, whatever their clocks say. */
void log_align(uint64_t now);

/* Whether to add a call that ends now. `longest` is its length, or the work before it. */
bool log_wants(uint64_t now, uint64_t longest, bool may_wait);

/* `call` is complete but for `is_in_window`. */
void log_add(struct log_call call, const struct log_operation *operations,
             const struct log_sample *samples);

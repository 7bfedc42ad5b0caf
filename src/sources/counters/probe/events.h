/* The events of the plan, as a row of running words for each thread. In a run without a plan these
 * do nothing. Call from the thread that is given, outside signal handlers, unless noted. They keep
 * errno. */
#pragma once

#include "sources/counters/probe/thread_events.h"

/* Takes the plan from the environment, or in the child of a fork keeps it. Before any thread is
 * followed. */
void events_start(void);

/* For a stand-in, in serial code. False if the run has a plan that must stay, or this is unsound.
 */
bool events_use_plan(const char *text);

/* Until the next plan, threads that ran in the cache for events' sake run natively. */
void events_pause(void);

/* For a plan that switches. In serial code. */
void events_next_group(void);
unsigned events_group(void);

void events_begin_thread(struct thread *thread);
void events_end_thread(struct thread *thread);

/* In the child of a fork. */
void events_forget(void);

/* From the thread's signal handler. */
void events_sample(struct thread *thread);

/* What a living thread has had of an event; NAN if that is n/a. False if it reads no events. From
 * any thread. */
bool events_thread_total(pid_t tid, const struct plan_event *event, double *total);

/* Reads all threads' words for a reader of the segment. From any thread; async-signal-safe. */
void events_publish(void);

/* When addresses are traced for the sake of advice. Samples open a window where the time goes, for
 * one thread at a time, and longer ones as more of it goes there. What they cost is held to a share
 * of the run. Only the thread that has opened a window may use it. */
#pragma once

#include "count/trace/simulation.h"

bool windows_start(void);

/* After a sample at that address. Returns whether a window is now open. Hold the lock. */
bool window_open_if_due(const struct area *area, uintptr_t address, bool is_main_thread);

/* Around the reading of a buffer. The last returns whether the window should stay open. */
void window_prepare(const struct bank *bank);
void window_follow(uint32_t block, const uint64_t *words);
bool window_review(void);

/* A visit whose start was missed learns from the counts how far it has come. Hold the lock for the
 * second. */
bool window_needs_counts(void);
void window_take_counts(struct bank *bank);

/* The thread waits in a runtime that has those traits, and the window with it. */
void window_pause(uint32_t traits);
void window_resume(void);

/* Charges the time that the window has taken so far. */
void window_pay(void);

void window_close(void);

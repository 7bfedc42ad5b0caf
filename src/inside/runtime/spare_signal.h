/* While a sample is pending, the kernel drops any other signal of the same number for that thread.
 * A program that sends its threads SIGURG, as Go does to preempt them, would then wait for ever.
 * Real-time signals queue, so such a program is sampled with the one that libc hides from it. */
#pragma once

#include <signal.h>

/* `sampling_handler` is ours for SAMPLING_SIGNAL. Does nothing if a sanitizer has wrapped it. */
void spare_signal_take(void (*sampling_handler)(int, siginfo_t *, void *));

/* How the entry points of entries.S are handled. Also for the assembler. */
#pragma once

#define WAIT_SLEEP 0
#define WAIT_IDLE 1
#define WAIT_POLL 2  /* sleep, unless the timeout in `argument` is 0 */
#define WAIT_OLD 3   /* idle, on a condition variable of before 2003 */
#define WAIT_TIMED 4 /* idle, unless the mutex in `argument` is that of Python's GIL */

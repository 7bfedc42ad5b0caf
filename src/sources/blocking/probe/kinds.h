/* How the entry points of entries.S are handled. Also for the assembler. */
#pragma once

#define WAIT_SLEEP 0
#define WAIT_IDLE 1
#define WAIT_POLL 2   /* sleep, unless the timeout in `argument` is 0 */
#define WAIT_SYSTEM 3 /* `syscall`, through which C++, TBB and Rust wait on futexes */
#define WAIT_OLD 4    /* idle, on a condition variable of before 2003 */

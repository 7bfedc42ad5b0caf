/* The functions of libc in which a thread sleeps, or waits for another. */
#include "runtime/arch/stubs.h"
#include "sources/blocking/probe/kinds.h"

dispatcher wait_forward

.macro calls kind, argument, names:vararg
.irp name, \names
    interpose wait_forward, \name, \kind, 0, \argument
.endr
.endm

calls WAIT_SLEEP, 0, sleep, usleep, nanosleep, clock_nanosleep, thrd_sleep, sigsuspend
calls WAIT_SLEEP, 0, select, pselect, ppoll, __ppoll_chk, getaddrinfo, accept, accept4, connect
calls WAIT_SLEEP, 0, recv, recvfrom, recvmsg, __recv_chk, __recvfrom_chk, send, sendto, sendmsg
calls WAIT_SLEEP, 0, msgrcv, mq_receive, mq_timedreceive
calls WAIT_POLL, 3, poll, __poll_chk
calls WAIT_POLL, 4, epoll_wait, epoll_pwait

calls WAIT_IDLE, 0, pthread_join, pthread_timedjoin_np, pthread_clockjoin_np, thrd_join
calls WAIT_IDLE, 0, pthread_barrier_wait, pthread_cond_clockwait, cnd_wait, cnd_timedwait
calls WAIT_IDLE, 0, sem_wait, sem_timedwait, sem_clockwait, semop

/* Here these two come in two versions, for two layouts of the variable; see versions.map. */
.macro condition name, kind
#if defined(__x86_64__)
    interpose wait_forward, \name, WAIT_OLD, label=_old
    interpose wait_forward, \name, \kind, 0, 2, label=_new
    .symver \name\()_old, \name@GLIBC_2.2.5
    .symver \name\()_new, \name@@GLIBC_2.3.2
#else
    calls \kind, 2, \name
#endif
.endm

condition pthread_cond_wait, WAIT_IDLE
condition pthread_cond_timedwait, WAIT_TIMED

/* ITT's tasks, frames and phases. It prints how long "outer", the frames and the pause lasted. */
#include <pthread.h>
#include <stdio.h>

#include "../clocks.h"
#include "itt_hook.h"

static itt_domain *domain;
static itt_id none, first, second;

static void *work(void *unused)
{
    ITT_IF_THERE(task_begin, domain, none, none, ITT(string_handle_create)("in thread"));
    ITT_IF_THERE(task_end, domain);
    ITT_IF_THERE(task_end_overlapped, domain, first);
    return unused;
}

static double frames(void)
{
    double seconds = 0;
    for (int i = 0; i < 3; i++) {
        seconds -= now();
        ITT_IF_THERE(frame_begin_v3, domain, NULL);
        BURN(0.01);
        ITT_IF_THERE(frame_end_v3, ITT(domain_create)("steps"), NULL);
        seconds += now();
        BURN(0.01);
    }
    return seconds;
}

int main(void)
{
    domain = ITT(domain_create)("steps");
    itt_start();
    itt_domain *other = ITT(domain_create)("other");
    *(char *)&first = 1, *(char *)&second = 2;
    double began = now();
    ITT_IF_THERE(pause);
    BURN(0.02);
    ITT_IF_THERE(resume);
    double resumed = now();
    ITT_IF_THERE(task_begin, domain, none, none, ITT(string_handle_create)("outer"));
    ITT_IF_THERE(task_begin_fn, domain, none, none, (void *)work);
    ITT_IF_THERE(task_end, domain);
    ITT_IF_THERE(task_begin, other, none, none, ITT(string_handle_create)("longer"));
    BURN(0.02);
    ITT_IF_THERE(task_end, domain);
    double outer = now() - resumed, framed = frames();
    ITT_IF_THERE(task_end, other);
    ITT_IF_THERE(task_end, other);
    ITT_IF_THERE(task_begin_overlapped, domain, first, none, ITT(string_handle_create)("one"));
    ITT_IF_THERE(task_begin_overlapped, domain, second, none, ITT(string_handle_create)("two"));
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    ITT_IF_THERE(task_end_overlapped, domain, second);
    printf("%f %f %f\n", outer, framed, resumed - began);
}

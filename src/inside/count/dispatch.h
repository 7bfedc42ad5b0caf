/* What the dispatcher's files share. All of it runs on the dispatcher's stack: see guest_lock. */
#pragma once

#include "count/graph.h"
#include "count/guest.h"

/* A request of our own, beside enum counting_request: go on natively, though the thread is inside.
 */
#define REQUEST_LEAVE 0xff

/* Goes on at the program's address in rip, in the cache if the thread is inside. */
void dispatch_resume(struct guest *guest);
/* Goes on natively, and has the report say so. */
void dispatch_escape(struct guest *guest, enum loss loss);

void dispatch_system_call(struct guest *guest, const struct exit *exit);

/* Chooses a thread's bank. Call from the thread's own dispatcher. */
#pragma once

#include "count/guest.h"

/* Switches to the bank for the thread's present label, and decides whether it is inside. */
void guest_settle(struct guest *guest);
void guest_use_label(struct guest *guest, struct label label);

/* What other processes do about this node's collectors: start those that have died again, and ask
 * what they have left. Any process of the user may call these at any time; the folders' locks keep
 * a folder to one collector. Not for signal handlers. */
#pragma once

#include <stdbool.h>

/* Starts a collector for one folder if its own has died, and says whether it did. */
bool collector_revive(const char *folder, const char *eaves_command);

/* The same for all of this user's folders on the node. */
void collectors_revive_all(const char *eaves_command);

/* Whether this node still has a folder of that spool's run. */
bool collector_has_work_for(const char *spool);

/* Why that folder could not be saved, or NULL. The caller frees. */
char *collector_trouble_with(const char *spool);

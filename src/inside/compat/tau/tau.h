/* What the files of libTAU.so share. The runtime's lock guards what is not a thread's own. All
 * functions keep errno. */
#pragma once

#include "compat/services.h"
#include "eaves.h"
#include "formats/tau.h"
#include "runtime/guest.h"

#pragma GCC visibility push(default)
#include "compat/tau/include/Profile/TauAPI.h"
#pragma GCC visibility pop

#define HIDDEN __attribute__((visibility("hidden")))

/* Room for a name that is made of others. One that is too long stays so, and is refused. */
typedef char name_buffer[EAVES_MAX_NAME + 2];

/* session.c */

/* Starts measuring on first use, which may come before this library's constructor. */
const struct runtime_services *tau_begin(void);

extern const struct runtime_services *tau_services HIDDEN;

static inline const struct runtime_services *runtime(void)
{
    return LIKELY(tau_services) ? tau_services : tau_begin();
}

/* Where the files go. */
const char *tau_folder(void);

/* names.c: nothing here is ever freed. */

/* It is also the handle of the user event of that name. */
struct tau_name {
    const char *text;
    struct eaves_region *region; /* of the event, once it is one */
    struct tau_timer *timer;
    int renamed_timers; /* that ran under this name before they got another */
    TauGroup_t group;
    bool ignores_context, was_said;
};

/* Finds or adds; NULL if there is no memory. A text that is NULL is empty. */
struct tau_name *tau_name_of(const char *text);

/* A copy that lasts; empty if there is no memory. */
const char *tau_kept(const char *text);

/* Prints each message once, and for one rank. */
void tau_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Notes a value under a key of two parts. */
void tau_note(const char *topic, const char *name, const char *value);

/* handles.c */
struct tau_timer {
    struct eaves_region *region;
    TauGroup_t group;
    bool has_run;
    const char *name, *type, *groups;
    const char *measured_as; /* the region's name */
};

/* The timer for one pass of a dynamic one. */
void *tau_pass_timer(const char *name, int pass, bool is_phase);

/* groups.c */
extern TauGroup_t tau_enabled_groups HIDDEN;
extern bool tau_has_disabled_groups HIDDEN; /* now or earlier */

/* NULL unless Tau_get_profile_group made that group. */
const char *tau_group_name(TauGroup_t group);

/* tracking.c: makes the user events whose interval is over. */
extern unsigned tau_tracked HIDDEN;
void tau_track_if_due(void);

/* queries.c */
static inline uint32_t tau_depth(void)
{
    return runtime()->running_timers(UINT32_MAX, NULL);
}

/* The name of the innermost timer or phase that runs, which lasts. */
const char *tau_innermost(bool only_phases);

/* Whether the calling thread has started any timer but its outermost. */
bool tau_has_timers(void);

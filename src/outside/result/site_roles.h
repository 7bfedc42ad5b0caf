/* The one place that reads meaning from the name of an MPI call. Pure. */
#pragma once

#include "base/text.h"
#include "result/code_rows.h"

static inline enum site_role site_role_of(const char *name)
{
    static const char *const patterns[SITE_ROLE_COUNT] = {
        [SITE_SETS_UP] = "MPI_@(Init*|Finalize*|Session_init)",
        [SITE_FILE_IO] = "MPI_File_*",
        [SITE_SPAWNS] = "MPI_Comm_spawn*",
        [SITE_WAITS_UNSEEN] =
            ("MPI_@(Win_@(?(un)lock*|flush*|start|complete|wait|test|free)|Parrived|"
             "Request_get_status*|Comm_@(accept|connect|disconnect|join)|"
             "*_create_@(group|from_group*)|Buffer_@(detach|flush))"),
    };
    for (enum site_role role = SITE_ORDINARY + 1; role < SITE_ROLE_COUNT; role++)
        if (text_matches(name, patterns[role], 0))
            return role;
    return SITE_ORDINARY;
}

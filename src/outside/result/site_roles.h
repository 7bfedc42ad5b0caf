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
    };
    for (enum site_role role = SITE_ORDINARY + 1; role < SITE_ROLE_COUNT; role++)
        if (text_matches(name, patterns[role], 0))
            return role;
    return SITE_ORDINARY;
}

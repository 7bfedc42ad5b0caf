/* What bindings/fortran/eaves.f90 declares. Fortran passes a string's length after the other
 * arguments, and an absent optional argument as null. */
#include <string.h>

#include "eaves.h"

/* Fortran pads with blanks. One byte too many is kept, so that a long name is refused. */
static const char *terminated(char buffer[EAVES_MAX_NAME + 2], const char *name, size_t length)
{
    while (length && name[length - 1] == ' ')
        length--;
    length = length > EAVES_MAX_NAME ? EAVES_MAX_NAME + 1 : length;
    *(char *)mempcpy(buffer, name, length) = '\0';
    return buffer;
}

static void give(int *status, int value)
{
    if (status)
        *status = value;
}

#define BY_NAME(function)                                                                        \
    void function##_(const char *name, int *status, size_t length)                               \
    {                                                                                            \
        char buffer[EAVES_MAX_NAME + 2];                                                         \
        give(status, eaves_has_runtime ? function(terminated(buffer, name, length)) : EAVES_OK); \
    }

#define BY_HANDLE(function)                                    \
    void function##_(eaves_region *const *region, int *status) \
    {                                                          \
        give(status, function(*region));                       \
    }

BY_NAME(eaves_region_begin)
BY_NAME(eaves_region_end)
BY_HANDLE(eaves_region_enter)
BY_HANDLE(eaves_region_leave)
BY_HANDLE(eaves_region_reset)

void eaves_region_get_(const char *name, eaves_region **region, size_t length)
{
    char buffer[EAVES_MAX_NAME + 2];
    *region = eaves_region_get(terminated(buffer, name, length));
}

void eaves_region_query_(eaves_region *const *region, eaves_region_metrics *metrics, int *status)
{
    give(status, eaves_region_query(*region, metrics));
}

/* What only the fork of GPTL in CESM and E3SM has. Those models bring their own headers. */
#include "compat/gptl/fortran.h"
#include "compat/gptl/memory.h"

enum { PRINT_WRITE = 1, PRINT_APPEND };

const bool gptl_refuses_early_timers = false;

EXPORT int GPTLprint_mode_query(void)
{
    return gptl.appends ? PRINT_APPEND : PRINT_WRITE;
}

EXPORT int GPTLprint_mode_set(int mode)
{
    gptl.appends = mode == PRINT_APPEND;
    return 0;
}

EXPORT int GPTLprefix_set(const char *prefix)
{
    return gptl_set_prefix(prefix);
}

EXPORT int GPTLprefix_unset(void)
{
    return gptl_set_prefix("");
}

EXPORT int GPTLstartstop_vals(const char *name, double seconds, int calls)
{
    return gptl_add(name, seconds, calls);
}

/* There are no counters to give. */
EXPORT int GPTLquerycounters(const char *name, int thread)
{
    return GPTLget_count(name, thread, &(int){0});
}

EXPORT int GPTLget_memusage_in_parts(int *size, int *resident, int *shared, int *code,
                                     int *data) __asm__("GPTLget_memusage");

/* In KiB. */
int GPTLget_memusage_in_parts(int *size, int *resident, int *shared, int *code, int *data)
{
    struct memory_use use;
    int status = gptl_read_memory(&use);
    *size = (int)use.size;
    *resident = (int)use.resident;
    *shared = (int)use.shared;
    *code = (int)use.code;
    *data = (int)use.data;
    return status;
}

/* For C, with a name that has a length and no null. */
#define WITH_LENGTH(name, call, ...)                              \
    EXPORT int name(const char *given, int length, ##__VA_ARGS__) \
    {                                                             \
        WITH_NULL(text, given, length);                           \
        return call;                                              \
    }

WITH_LENGTH(GPTLprefix_setf, gptl_set_prefix(text))
WITH_LENGTH(GPTLstartf, GPTLstart(text))
WITH_LENGTH(GPTLstopf, GPTLstop(text))
WITH_LENGTH(GPTLstartf_handle, GPTLstart_handle(text, handle), void *handle)
WITH_LENGTH(GPTLstopf_handle, GPTLstop_handle(text, handle), void *handle)
WITH_LENGTH(GPTLstartstop_valsf, gptl_add(text, seconds, calls), double seconds, int calls)

FORTRAN(gptlprint_mode_query, GPTLprint_mode_query(), void)
FORTRAN(gptlprint_mode_set, GPTLprint_mode_set(*mode), const int *mode)
FORTRAN(gptlprefix_unset, GPTLprefix_unset(), void)
FORTRAN(gptlget_memusage, GPTLget_memusage_in_parts(size, resident, shared, code, data), int *size,
        int *resident, int *shared, int *code, int *data)
FORTRAN_WITH_TEXT(gptlprefix_set, gptl_set_prefix(text), TEXT)
FORTRAN_WITH_TEXT(gptlstartstop_vals, gptl_add(text, *seconds, *calls), TEXT, const double *seconds,
                  const int *calls)
FORTRAN_WITH_TEXT(gptlquerycounters, ((void)counters, GPTLquerycounters(text, *thread)), TEXT,
                  const int *thread, const long long *counters)

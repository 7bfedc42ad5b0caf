/* The Fortran functions that GPTL and its fork share. */
#include "compat/gptl/fortran.h"

#include "compat/gptl/output.h"

FORTRAN(gptlinitialize, GPTLinitialize(), void)
FORTRAN(gptlfinalize, GPTLfinalize(), void)
FORTRAN(gptlenable, GPTLenable(), void)
FORTRAN(gptldisable, GPTLdisable(), void)
FORTRAN(gptlreset, GPTLreset(), void)
FORTRAN(gptlnum_errors, GPTLnum_errors(), void)
FORTRAN(gptlnum_warn, GPTLnum_warn(), void)
FORTRAN(gptlsetoption, GPTLsetoption(*option, *value), const int *option, const int *value)
FORTRAN(gptlsetutr, GPTLsetutr(*clock), const int *clock)
FORTRAN(gptlstamp, GPTLstamp(wall, user, system), double *wall, double *user, double *system)
FORTRAN(gptlget_nregions, GPTLget_nregions(*thread, count), const int *thread, int *count)
FORTRAN(gptlget_procsiz, GPTLget_procsiz(size, resident), float *size, float *resident)
FORTRAN(gptlpr, GPTLpr(*id), const int *id)
FORTRAN(gptlpr_summary, GPTLpr_summary(ranks_from_fortran(*ranks)), const int *ranks)
FORTRAN(gptl_papilibraryinit, GPTL_PAPIlibraryinit(), void)
FORTRAN(gptlevent_name_to_code, GPTL_PAPIlibraryinit(), void)
FORTRAN(gptlevent_code_to_name, GPTL_PAPIlibraryinit(), void)
FORTRAN(gptlget_eventvalue, GPTL_PAPIlibraryinit(), void)

FORTRAN_WITH_TEXT(gptlstart, GPTLstart(text), TEXT)
FORTRAN_WITH_TEXT(gptlstop, GPTLstop(text), TEXT)
FORTRAN_WITH_TEXT(gptlstart_handle, GPTLstart_handle(text, handle), TEXT, int *handle)
FORTRAN_WITH_TEXT(gptlstop_handle, GPTLstop_handle(text, handle), TEXT, int *handle)
FORTRAN_WITH_TEXT(gptlreset_timer, GPTLreset_timer(text), TEXT)
FORTRAN_WITH_TEXT(gptlpr_file, GPTLpr_file(text), TEXT)
FORTRAN_WITH_TEXT(gptlprint_memusage, GPTLprint_memusage(text), TEXT)
FORTRAN_WITH_TEXT(gptlprint_rusage, GPTLprint_rusage(text), TEXT)
FORTRAN_WITH_TEXT(gptlpr_summary_file, GPTLpr_summary_file(ranks_from_fortran(*ranks), text),
                  const int *ranks, TEXT)
FORTRAN_WITH_TEXT(gptlbarrier, GPTLbarrier(ranks_from_fortran(*ranks), text), const int *ranks,
                  TEXT)
FORTRAN_WITH_TEXT(gptlget_wallclock, GPTLget_wallclock(text, *thread, wall), TEXT,
                  const int *thread, double *wall)
FORTRAN_WITH_TEXT(gptlget_wallclock_latest, GPTLget_wallclock_latest(text, *thread, wall), TEXT,
                  const int *thread, double *wall)
FORTRAN_WITH_TEXT(gptlget_count, GPTLget_count(text, *thread, count), TEXT, const int *thread,
                  int *count)
FORTRAN_WITH_TEXT(gptlget_threadwork, GPTLget_threadwork(text, longest, imbalance), TEXT,
                  double *longest, double *imbalance)
FORTRAN_WITH_TEXT(gptlquery,
                  GPTLquery(text, *thread, count, is_on, wall, user, system, counters, *most), TEXT,
                  const int *thread, int *count, int *is_on, double *wall, double *user,
                  double *system, long long *counters, const int *most)

EXPORT int gptlget_regionname_(const int *thread, const int *region, char *name, int length)
{
    char found[LONGEST_NAME + 1];
    if (GPTLget_regionname(*thread, *region, found, sizeof found))
        return -1;
    memset(name, ' ', (size_t)length);
    memcpy(name, found, strnlen(found, (size_t)length));
    return 0;
}

/* Libraries look for a tool in the environment, and are answered as they ask.
 *
 * Setting their variables would not do. The right value depends on who asks: one Kokkos warns of
 * the variable that another needs, and ends the program if the user names a second tool later. And
 * an answer needs no launcher to carry it to other nodes. */
#include <stdlib.h>
#include <string.h>

#include "runtime/entries.h"
#include "sources/annotations/probe/answers.h"

static const struct {
    const char *variable;
    const char *(*answer)(const struct library *library);
    void (*notice)(const struct library *library); /* even if it is set */
} questions[] = {
    {"INTEL_LIBITTNOTIFY64", .answer = itt_answer_collector},
    {"KOKKOS_TOOLS_LIBS", .answer = kokkos_answer_tools},
    {"KOKKOS_PROFILE_LIBRARY", .answer = kokkos_answer_old_tool},
    {"PETSC_OPTIONS", .notice = petsc_notice_start},
    {"TAU_EXEC_PATH", .answer = petsc_answer_tau},
};

/* The name is a constant of the library that asks. */
static __attribute__((noinline)) const char *answer_to(size_t question, const char *name,
                                                       const char *value)
{
    KEEP_ERRNO;
    struct library library;
    if (!library_with(name, &library) || library.object.map->l_ld == _DYNAMIC)
        return value;
    if (questions[question].notice)
        questions[question].notice(&library);
    return value || !questions[question].answer ? value : questions[question].answer(&library);
}

/* Allocators call this as they start, so nothing more happens for any other name. */
EXPORT char *getenv(const char *name)
{
    static char *(*next)(const char *name);
    if (UNLIKELY(!LOAD(next)))
        STORE(next, (__typeof__(next))next_definition("getenv", false));
    char *value = next(name);
    for (size_t i = 0; i < LENGTH(questions); i++)
        if (*name == *questions[i].variable && !strcmp(name, questions[i].variable))
            return (char *)answer_to(i, name, value);
    return value;
}

#include "merge/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "merge/merge.h"
#include "store/spool.h"

#define LONGEST_LOCK (5 * SECOND)

/* Creates an empty NAME.N.eaves with the lowest free N, and returns its path; or NULL. */
static char *reserve_number(const char *output)
{
    int stem = (int)(strlen(output) - strlen(RESULT_SUFFIX));
    for (int number = 1;; number++) {
        char *path = text_format("%.*s.%d" RESULT_SUFFIX, stem, output, number);
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0) {
            close(file);
            return path;
        }
        free(path);
        if (errno != EEXIST)
            return NULL;
    }
}

/* One rename takes the file, so two publishers can never lose one between them. */
static char *move_to_number(const char *from, const char *output)
{
    char *numbered = reserve_number(output);
    if (!numbered || !rename(from, numbered))
        return numbered;
    int cause = errno;
    unlink(numbered);
    free(numbered);
    errno = cause;
    return NULL;
}

/* Every file system can make a folder atomically. The lock is held for two calls, so one that
 * lasts is that of a dead process. */
static bool rename_under_lock(const char *from, const char *to)
{
    char *lock = text_format("%s.lock", to);
    int64_t deadline = clock_now() + LONGEST_LOCK;
    while (mkdir(lock, 0777) && errno == EEXIST && clock_now() < deadline)
        clock_sleep(MILLISECOND);
    struct stat status;
    bool is_taken = !lstat(to, &status), is_renamed = !is_taken && !rename(from, to);
    int cause = is_taken ? EEXIST : errno;
    rmdir(lock);
    free(lock);
    errno = cause;
    return is_renamed;
}

/* Some file systems have no hard links, and some of those no flags for rename. */
static bool name_if_free(const char *from, const char *to)
{
    return !link(from, to) ||
           (errno != EEXIST && !renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE)) ||
           (errno != EEXIST && rename_under_lock(from, to));
}

enum occupant { OCCUPANT_OLDER, OCCUPANT_SAME_RUN, OCCUPANT_NEWER };

static enum occupant occupant_of(const char *output, const struct result_run *ours,
                                 bool may_be_late)
{
    struct result existing;
    struct error ignored;
    enum occupant occupant = OCCUPANT_OLDER;
    if (result_read_run(&existing, output, &ignored)) {
        const struct result_run *theirs = existing.runs.items;
        if (!strcmp(theirs->id, ours->id))
            occupant = OCCUPANT_SAME_RUN;
        else if (may_be_late && theirs->started > ours->started + ours->elapsed)
            occupant = OCCUPANT_NEWER; /* ours was recovered late */
    }
    result_free(&existing);
    return occupant;
}

/* Returns the name that the staged file got, or NULL. */
static char *give_name(const char *staged, const char *output, const struct result_run *run,
                       bool may_be_late)
{
    while (!name_if_free(staged, output)) {
        if (errno != EEXIST)
            return NULL;
        enum occupant occupant = occupant_of(output, run, may_be_late);
        if (occupant == OCCUPANT_SAME_RUN)
            break;
        if (occupant == OCCUPANT_NEWER)
            return move_to_number(staged, output);
        char *kept = move_to_number(output, output);
        if (!kept && errno != ENOENT)
            return NULL;
        free(kept);
    }
    return text_copy(output);
}

/* SQLite's small writes are slow on a parallel file system, so it works on local storage. */
static char *write_locally(const struct result *result, struct error *error)
{
    char *local = text_format("%s/eaves-XXXXXX" RESULT_SUFFIX, temporary_folder());
    int file = mkstemps(local, sizeof RESULT_SUFFIX - 1);
    if (file >= 0)
        close(file);
    if (file >= 0 && result_write(result, local, error))
        return local;
    unlink(local);
    free(local);
    return NULL;
}

static bool publish(const struct result *result, const char *spool, const char *output,
                    struct publication *publication)
{
    struct error ignored;
    char *local = write_locally(result, &ignored);
    char *staged = spool ? text_format("%s/.result-%d", spool, getpid())
                         : text_format("%s.%d.new", output, getpid());
    mode_t mode = DEFFILEMODE & ~result_withheld_mode(result, output);
    bool is_staged = local ? file_copy(local, staged, mode)
                           : file_create(staged, mode) && result_write(result, staged, &ignored);
    char *name = is_staged ? give_name(staged, output, result->runs.items, spool) : NULL;
    /* Nobody would be told where a site's result is. */
    bool keeps_local = !name && local && !result->is_of_step;
    if (keeps_local)
        fail(&publication->trouble,
             "cannot write %s: %s; the result is in %s, so copy it from there", output,
             strerror(errno), local);
    else if (!name && !spool)
        fail(&publication->trouble, "cannot write %s: %s; choose another place with -o FILE",
             output, strerror(errno));
    else if (!name)
        fail(&publication->trouble, "cannot write %s: %s; fix that, then run `eaves report %s`",
             output, strerror(errno), output);
    if (local && !keeps_local)
        unlink(local);
    snprintf(publication->path, sizeof publication->path, "%s",
             name          ? name
             : keeps_local ? local
                           : "");
    snprintf(publication->id, sizeof publication->id, "%s", result->runs.items->id);
    unlink(staged);
    free(staged);
    free(local);
    free(name);
    return name != NULL;
}

bool publish_result(const struct result *result, const char *output,
                    struct publication *publication)
{
    *publication = (struct publication){0};
    return publish(result, NULL, output, publication);
}

bool publish_is_done(const struct run *run)
{
    struct result existing;
    struct error ignored;
    char *spool = spool_path(run);
    bool done = result_read_run(&existing, run->output, &ignored) &&
                text_starts_with(existing.runs.items->id, path_base(spool));
    result_free(&existing);
    free(spool);
    return done;
}

bool publish_spool(const char *spool, const char *output, const struct finisher *finisher,
                   struct publication *publication)
{
    *publication = (struct publication){0};
    char *claim = spool_claim(spool);
    if (!claim)
        return false;
    struct result result;
    bool is_merged = merge_spool(spool, claim, &result, &publication->trouble);
    if (is_merged && finisher)
        finisher->finish(&result, finisher->argument);
    /* Such a step only started a launcher, as `srun eaves run` does. */
    bool is_empty = result.is_of_step && !result.processes.count &&
                    !strcmp(result.runs.items->command, UNKNOWN_COMMAND);
    if (is_merged && (is_empty || publish(&result, spool, output, publication))) {
        spool_remove_notes_beside(spool);
        spool_remove(spool);
    } else {
        folder_remove(claim);
    }
    result_free(&result);
    free(claim);
    return true;
}

static bool read_if_ours(const struct publication *publication, const char *path,
                         struct result *result, struct error *error)
{
    result_free(result);
    return result_read(result, path, error) &&
           (text_starts_with(result->runs.items->id, publication->id) ||
            fail(error, "another run has replaced %s; give each run its own name with -o FILE",
                 path));
}

/* A result moves only once, so it cannot slip past a search that starts at its first name. */
bool publication_read(struct publication *publication, struct result *result, struct error *error)
{
    *result = (struct result){0};
    if (read_if_ours(publication, publication->path, result, error))
        return true;
    const char *name = path_base(publication->path);
    char *folder = path_folder(publication->path);
    char *stem = text_format("%.*s.", (int)(strlen(name) - strlen(RESULT_SUFFIX)), name);
    text_list names = folder_names(folder, stem);
    bool is_found = false;
    for (size_t i = names.count; !is_found && i--;) {
        char *path = text_format("%s/%s", folder, names.items[i]);
        is_found = read_if_ours(publication, path, result, &(struct error){""});
        if (is_found)
            snprintf(publication->path, sizeof publication->path, "%s", path);
        free(path);
    }
    text_list_free(&names);
    free(stem);
    free(folder);
    return is_found;
}

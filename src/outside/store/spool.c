#include "store/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "store/node_file.h"

#define SMALLEST_RESULT ((size_t)256 << 10)
#define CLAIM_LIFETIME (120 * SECOND)
#define END_PREFIX "end-"
#define STALL_NAME "stalled"
#define NOTE_NAME "note"
#define LONGEST_NOTE 4096

char *spool_path(const struct run *run)
{
    return text_format("%s.d/%016lx", run->output, run->id);
}

/* Some file systems, as NFS does for root, give a user's files another owner. */
static bool makes_files_of(const char *path, uid_t owner)
{
    char *probe = text_format("%s.XXXXXX", path);
    struct stat status;
    int file = mkstemp(probe);
    bool does = file >= 0 && !fstat(file, &status) && status.st_uid == owner;
    if (file >= 0) {
        unlink(probe);
        close(file);
    }
    free(probe);
    return does;
}

/* In a folder that others may write, one of them could have made it first, or a link in its place.
 */
static bool make_own_folder(const char *path, mode_t mode)
{
    struct stat status;
    if (!mkdir(path, mode))
        return true;
    if (errno != EEXIST || lstat(path, &status))
        return false;
    bool is_own = S_ISDIR(status.st_mode) &&
                  (status.st_uid == geteuid() || makes_files_of(path, status.st_uid));
    errno = EEXIST;
    return is_own;
}

/* Another run that has just ended may remove the empty parent between the two steps. */
static bool create_folders(const char *spool)
{
    char *parent = path_folder(spool);
    bool created = false;
    for (int attempt = 0; !created && attempt < 20; attempt++) {
        created = make_own_folder(parent, 0777) && make_own_folder(spool, 0700);
        if (!created && errno != ENOENT)
            break;
    }
    free(parent);
    return created;
}

static bool has_room(const char *spool)
{
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < SMALLEST_RESULT) {
        errno = EFBIG;
        return false;
    }
    char *probe = text_format("%s/.probe-%d", spool, getpid());
    int file = open(probe, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int failure = file < 0 ? errno : posix_fallocate(file, 0, SMALLEST_RESULT);
    if (file >= 0 && close(file) && !failure) /* NFS reports a quota here */
        failure = errno;
    unlink(probe);
    free(probe);
    errno = failure;
    return !failure;
}

bool spool_create(const struct run *run, bool probe, struct error *error)
{
    char *spool = spool_path(run), *folder = path_folder(run->output);
    bool is_made = create_folders(spool), ready = is_made && (!probe || has_room(spool));
    if (!ready) {
        const char *remedy = errno == ENOSPC || errno == EDQUOT ? "free some space"
                             : errno == ENOENT                  ? "create the folder"
                             : errno == EEXIST
                                 ? "have the owner of the result's .d folder remove it"
                             : errno == EFBIG        ? "raise `ulimit -f`"
                             : errno == ENAMETOOLONG ? "shorten the name"
                                                     : "make the folder writable";
        fail(error, "cannot write the result in %s: %s; %s, or choose another place with -o FILE",
             folder, strerror(errno), remedy);
        char *parent = path_folder(spool);
        if (is_made)
            rmdir(spool);
        rmdir(parent);
        free(parent);
    }
    free(folder);
    free(spool);
    return ready;
}

void spool_remove(const char *spool)
{
    char *parent = path_folder(spool);
    char *hidden = text_format("%s/.%s-%d", parent, path_base(spool), getpid());
    folder_remove(rename(spool, hidden) ? spool : hidden);
    rmdir(parent);
    free(hidden);
    free(parent);
}

void spool_leave_note(const char *spool, const char *note)
{
    char *path = text_format("%s/" NOTE_NAME, spool);
    FILE *file = fopen(path, "we");
    if (file) {
        fputs(note, file);
        fclose(file);
    }
    free(path);
}

char *spool_note(const char *spool)
{
    char *path = text_format("%s/" NOTE_NAME, spool), *note = file_read_text(path, LONGEST_NOTE);
    free(path);
    return note;
}

void spool_remove_notes_beside(const char *spool)
{
    char *parent = path_folder(spool);
    text_list names = folder_names(parent, "");
    LIST_EACH (name, names) {
        char *other = text_format("%s/%s", parent, *name), *note = spool_note(other);
        if (note && !spool_survey(other).files)
            spool_remove(other);
        free(note);
        free(other);
    }
    text_list_free(&names);
    free(parent);
}

static bool changed_within(const char *path, int64_t age)
{
    struct stat status;
    return !stat(path, &status) && status.st_mtime * SECOND > clock_read(CLOCK_REALTIME) - age;
}

struct spool_state spool_survey(const char *spool)
{
    struct spool_state state = {0};
    text_list names = folder_names(spool, NODE_FILE_PREFIX);
    LIST_EACH (name, names) {
        char *path = text_format("%s/%s", spool, *name);
        struct node_summary summary;
        state.files++;
        if (node_file_read_summary(&summary, path)) {
            state.unfinished_files += !summary.is_final;
            state.is_active |= !summary.is_final && changed_within(path, 3 * CHECKPOINT_PERIOD);
            state.tasks += summary.is_final ? summary.tasks : 0;
            state.expected_tasks = MAX(state.expected_tasks, summary.expected_tasks);
            state.saw_mpi |= summary.saw_mpi;
            state.is_moving |= summary.is_moving;
        }
        free(path);
    }
    text_list_free(&names);
    return state;
}

static bool create_empty(char *owned_path)
{
    int file = open(owned_path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    free(owned_path);
    return file >= 0 && !close(file);
}

void spool_mark_stall(const char *spool)
{
    create_empty(text_format("%s/" STALL_NAME, spool));
}

bool spool_take_stall(const char *spool)
{
    char *path = text_format("%s/" STALL_NAME, spool);
    bool was_there = !access(path, F_OK) && !unlink(path);
    free(path);
    return was_there;
}

bool spool_announce_end(const char *spool, uint64_t nonce, unsigned tasks)
{
    return create_empty(text_format("%s/" END_PREFIX "%u-%016lx", spool, tasks, nonce));
}

bool spool_awaits_others(const char *spool, unsigned expected_tasks)
{
    text_list names = folder_names(spool, "");
    long unfinished = 0;
    unsigned long tasks = 0;
    LIST_EACH (name, names) {
        bool is_end = text_starts_with(*name, END_PREFIX);
        unfinished += text_starts_with(*name, NODE_FILE_PREFIX) - is_end;
        tasks += is_end ? strtoul(*name + strlen(END_PREFIX), NULL, 10) : 0;
    }
    text_list_free(&names);
    return unfinished > 0 && tasks < expected_tasks;
}

struct spool_state spool_await(const char *spool, int64_t patience)
{
    int64_t deadline = clock_now() + patience, pause = 2 * MILLISECOND;
    struct spool_state state;
    while ((state = spool_survey(spool)).is_active && clock_now() < deadline)
        clock_sleep(pause = MIN(2 * pause, 200 * MILLISECOND));
    return state;
}

static char *owner_prefix(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return text_format("%s@", host);
}

/* A wrong guess costs only work: publishing the same run twice changes nothing. */
static bool is_abandoned(const char *claim)
{
    char *prefix = owner_prefix();
    text_list local_owners = folder_names(claim, prefix);
    bool dead = !changed_within(claim, CLAIM_LIFETIME);
    LIST_EACH (owner, local_owners)
        dead |= kill((pid_t)strtol(*owner + strlen(prefix), NULL, 10), 0) && errno == ESRCH;
    text_list_free(&local_owners);
    free(prefix);
    return dead;
}

char *spool_claim(const char *spool)
{
    for (int number = 0;; number++) {
        char *claim = text_format("%s/claim-%d", spool, number);
        if (!mkdir(claim, 0700)) {
            char *prefix = owner_prefix(), *owner = text_format("%s/%s%d", claim, prefix, getpid());
            mkdir(owner, 0700);
            free(owner);
            free(prefix);
            return claim;
        }
        /* On a full disk there can be no election, and the merge must still rescue the data. */
        if (errno != EEXIST && errno != ENOENT)
            return claim;
        bool try_next = errno == EEXIST && is_abandoned(claim);
        free(claim);
        if (!try_next)
            return NULL;
    }
}

void spool_renew_claim(const char *claim)
{
    static int64_t due;
    if (claim && clock_now() > due) {
        utimensat(AT_FDCWD, claim, NULL, 0);
        due = clock_now() + CLAIM_LIFETIME / 10;
    }
}

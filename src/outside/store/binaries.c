#include "store/binaries.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"

#define COPY_PREFIX "binary-"
#define COPIED_AT_ONCE ((int64_t)256 << 20) /* bytes, by one node */
#define RECENT (30 * 86400 * SECOND)

struct held_binary {
    char *path;
    int file;
};

/* Of all nodes, the first to create the hidden name makes the copy. */
static void save(const struct binaries *binaries, int file, const char *path)
{
    struct stat status;
    if (fstat(file, &status))
        return;
    char *name =
        text_format(COPY_PREFIX "%lx-%lx-%.200s",
                    hash_bytes((uint64_t)clock_nanoseconds(status.st_mtim), path, strlen(path)),
                    status.st_size, path_base(path));
    char *whole = text_format("%s/%s", binaries->spool, name);
    char *hidden = text_format("%s/.%s", binaries->spool, name);
    int copy =
        access(whole, F_OK) ? open(hidden, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (copy >= 0) {
        off_t done = 0;
        while (sendfile(copy, file, &done, (size_t)(status.st_size - done)) > 0)
            continue;
        futimens(copy, (struct timespec[]){status.st_atim, status.st_mtim});
        if (close(copy) || done < status.st_size || rename(hidden, whole))
            unlink(hidden);
    }
    free(hidden);
    free(whole);
    free(name);
}

/* Package managers link their files, or put them in places of their own. */
static bool is_own_build(const char *path, const struct stat *status)
{
    return status->st_uid == geteuid() && status->st_nlink == 1 &&
           clock_nanoseconds(status->st_mtim) > clock_read(CLOCK_REALTIME) - RECENT &&
           !text_matches(path, "@(/usr/*|/lib*|*-packages/*|*/libeaves*)", 0);
}

/* NFS gives a file that is removed while it is open another name, which fails an `rm -r`. */
static bool can_hold(int file)
{
    struct statfs system;
    return descriptor_is_spare(file) && !fstatfs(file, &system) && system.f_type != NFS_SUPER_MAGIC;
}

void binaries_keep(struct binaries *binaries, const char *path)
{
    struct stat status;
    if (!binaries->spool || path[0] != '/' || stat(path, &status) || !S_ISREG(status.st_mode) ||
        ++*map_at(&binaries->seen, KEY((int64_t)status.st_dev, (int64_t)status.st_ino,
                                       clock_nanoseconds(status.st_mtim))))
        return;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return;
    if (is_own_build(path, &status) && binaries->bytes_copied + status.st_size <= COPIED_AT_ONCE) {
        binaries->bytes_copied += status.st_size;
        save(binaries, file, path);
    }
    if (can_hold(file))
        *LIST_ADD(binaries->held) = (struct held_binary){text_copy(path), file};
    else
        close(file);
}

void binaries_keep_foreign(struct binaries *binaries, int file, const char *path)
{
    struct stat theirs, ours;
    if (!binaries->spool || fstat(file, &theirs) || !S_ISREG(theirs.st_mode))
        return;
    if (!stat(path, &ours) && ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino)
        binaries_keep(binaries, path);
    else if (!++*map_at(&binaries->seen,
                        TEXT_KEY(path, theirs.st_size, clock_nanoseconds(theirs.st_mtim))))
        save(binaries, file, path);
}

/* A line is "RANGE PERMISSIONS OFFSET DEVICE INODE PATH". */
void binaries_keep_mapped(struct binaries *binaries, int pid)
{
    char *name = text_format("/proc/%d/maps", pid), *line = NULL;
    FILE *maps = binaries->spool ? fopen(name, "re") : NULL;
    for (size_t room = 0; maps && getline(&line, &room, maps) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        const char *path = strchr(line, '/');
        if (path && strstr(line, " r-xp ") &&
            !++*map_at(&binaries->seen, TEXT_KEY(strchr(line, ' '), 0)))
            binaries_keep(binaries, path);
    }
    if (maps)
        fclose(maps);
    free(line);
    free(name);
}

void binaries_save_replaced(struct binaries *binaries)
{
    LIST_EACH (held, binaries->held) {
        struct stat then, now;
        if (!fstat(held->file, &then) && (stat(held->path, &now) || now.st_ino != then.st_ino))
            save(binaries, held->file, held->path);
    }
}

void binaries_free(struct binaries *binaries)
{
    LIST_EACH (held, binaries->held) {
        close(held->file);
        free(held->path);
    }
    free(binaries->held.items);
    map_free(&binaries->seen);
}

/* Without a build id a file is known by its time, which a parallel build gives to several. */
static bool may_be_copy_of(const char *name, const struct binary_identity *identity)
{
    const char *original = path_base(identity->path);
    char *start = text_format("-%.*s", (int)strcspn(original, ". "), original);
    bool may = identity->build_id_size || strstr(name, start);
    free(start);
    return may;
}

struct binary *binaries_open(const char *spool, struct binary_identity identity,
                             struct error *error)
{
    struct binary *binary = binary_open(&identity, error);
    text_list names = binary || !spool ? (text_list){0} : folder_names(spool, COPY_PREFIX);
    LIST_EACH (name, names) {
        struct binary_identity of_copy = identity;
        char *path = text_format("%s/%s", spool, *name);
        of_copy.path = path;
        if (!binary && may_be_copy_of(*name, &identity))
            binary = binary_open(&of_copy, &(struct error){""});
        free(path);
    }
    text_list_free(&names);
    return binary;
}

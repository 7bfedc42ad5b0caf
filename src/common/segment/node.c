#include "segment/node.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/macros.h"
#include "base/pages.h"
#include "base/spawn.h"

#define FOLDER_PREFIX "eaves-%u-"

bool run_parse(struct run *run, const char *text)
{
    char *end = NULL;
    run->id = strtoull(text, &end, 16);
    if (*end != ',')
        return false;
    run->sample_period = strtoll(end + 1, &end, 10);
    if (run->sample_period <= 0 || *end != ',')
        return false;
    run->user = (uint32_t)strtoul(end + 1, &end, 10);
    if (*end != ',')
        return false;
    run->is_step = (uint32_t)strtoul(end + 1, &end, 10);
    if (*end != ',')
        return false;
    run->may_slow = (uint32_t)strtoul(end + 1, &end, 10);
    return end[0] == ',' && end[1] == '/' &&
           memccpy(run->output, end + 1, '\0', sizeof run->output);
}

void node_name_prefix(char prefix[32])
{
    snprintf(prefix, 32, FOLDER_PREFIX, geteuid());
}

int node_open_folder(const char *path)
{
    struct stat status;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return -1;
    if (!raw_stat(folder, "", &status) && status.st_uid == geteuid() && !(status.st_mode & 077))
        return folder;
    close(folder);
    errno = EACCES;
    return -1;
}

/* A collector that has just finished may remove the folder at any step before the lock. */
static int create_and_lock_folder(const char *path)
{
    for (int attempt = 0; attempt < 2000; attempt++) {
        struct stat status;
        if (mkdir(path, 0700) && errno != EEXIST)
            return -1;
        int folder = node_open_folder(path);
        if (folder < 0 && errno != ENOENT)
            return -1;
        if (folder < 0)
            continue;
        if (!flock(folder, LOCK_SH | LOCK_NB) && !raw_stat(folder, "", &status) && status.st_nlink)
            return folder;
        close(folder);
        clock_sleep(MILLISECOND / 2);
    }
    return -1;
}

struct board *node_map_board(int file)
{
    struct stat status;
    if (raw_stat(file, "", &status) || (size_t)status.st_size != sizeof(struct board))
        return NULL;
    void *board = raw_mmap(NULL, sizeof(struct board), PROT_READ | PROT_WRITE, MAP_SHARED, file);
    return board == MAP_FAILED ? NULL : board;
}

/* Joiners may race here; they all write the same. */
static struct board *create_board(int folder, const struct run *run)
{
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < sizeof(struct board)) {
        errno = EFBIG; /* and not SIGXFSZ */
        return NULL;
    }
    int file = openat(folder, BOARD_NAME, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (file < 0)
        return NULL;
    int failure = posix_fallocate(file, 0, sizeof(struct board));
    struct board *board = failure ? NULL : node_map_board(file);
    close(file);
    if (board && !LOAD(board->magic)) {
        board->run = *run;
        gethostname(board->host, sizeof board->host - 1);
        COMPARE_EXCHANGE(board->nonce, 0, hash_combine(clock_read(CLOCK_REALTIME), getpid()));
        STORE(board->magic, BOARD_MAGIC);
    }
    if (failure) {
        unlinkat(folder, BOARD_NAME, 0);
        errno = failure;
    }
    return board;
}

/* Containers with different host names may share one /dev/shm. */
static void name_folder(struct node *node, const struct run *run)
{
    struct utsname host;
    uname(&host);
    snprintf(node->path, sizeof node->path, SHARED_MEMORY "/" FOLDER_PREFIX "%016lx-%08x",
             run->user, run->id, (unsigned)hash_bytes(0, host.nodename, strlen(host.nodename)));
}

bool node_enter(struct node *node, const struct run *run)
{
    name_folder(node, run);
    node->folder = create_and_lock_folder(node->path);
    if (node->folder < 0)
        return false;
    node->board = create_board(node->folder, run);
    if (node->board)
        return true;
    int cause = errno;
    close(node->folder);
    rmdir(node->path);
    errno = cause;
    return false;
}

int node_claim_collection(int folder)
{
    int board = openat(folder, BOARD_NAME, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (board >= 0 && flock(board, LOCK_EX | LOCK_NB)) {
        close(board);
        return -1;
    }
    return board;
}

bool node_leave(struct node *node, const char *eaves_command)
{
    int board = node_claim_collection(node->folder);
    const char *arguments[] = {eaves_command, COLLECTOR_VERB, node->path, NULL};
    bool collecting = board < 0 || spawn_detached(arguments, board, COLLECTOR_BOARD_DESCRIPTOR);
    if (board >= 0)
        close(board);
    close(node->folder);
    node->folder = -1;
    return collecting;
}

void node_note_reaped(struct board *board, int32_t pid, int status)
{
    uint64_t place = FETCH_ADD(board->reaped.count, 1) % LENGTH(board->reaped.entries);
    STORE(board->reaped.entries[place], (uint64_t)(uint32_t)pid << 32 | (uint32_t)status);
}

bool node_visit(struct node *node, const struct run *run)
{
    name_folder(node, run);
    int folder = node_open_folder(node->path);
    int file = folder < 0 ? -1 : openat(folder, BOARD_NAME, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    node->folder = -1;
    node->board = file < 0 ? NULL : node_map_board(file);
    if (file >= 0)
        close(file);
    if (folder >= 0)
        close(folder);
    return node->board;
}

bool node_is_held_up(const struct board *board)
{
    int64_t since = LOAD(board->busy_since);
    return since && clock_now() - since > SECOND && !kill(LOAD(board->collector_pid), 0);
}

uint64_t node_view(void)
{
    struct stat mounts = {0}, root = {0};
    raw_stat(AT_FDCWD, "/proc/self/ns/mnt", &mounts);
    raw_stat(AT_FDCWD, "/", &root);
    return hash_combine(hash_combine(mounts.st_ino, root.st_dev), root.st_ino) | 1;
}

struct cpu_count node_count_cpus(const struct board *board)
{
    struct cpu_count count = {0, 0};
    uint64_t counted[CPU_MASK_WORDS] = {0};
    for (unsigned i = 0; i < CPU_MASK_WORDS; i++) {
        for (uint64_t left = LOAD(board->cpus[i]); left; left &= left - 1) {
            size_t cpu = i * 64 + (unsigned)__builtin_ctzll(left);
            size_t core =
                board->core_of[cpu] ? (board->core_of[cpu] - 1U) % LENGTH(board->core_of) : cpu;
            count.cpus++;
            count.cores += !(counted[core / 64] >> core % 64 & 1);
            counted[core / 64] |= UINT64_C(1) << core % 64;
        }
    }
    return count;
}

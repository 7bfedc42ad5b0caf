#include "node/revival.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "segment/node.h"

/* With the folder locked, no joiner is half way through creating the board. */
static bool has_board(int folder)
{
    uint64_t magic = 0;
    int file = openat(folder, BOARD_NAME, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (file >= 0) {
        (void)!read(file, &magic, sizeof magic);
        close(file);
    }
    return magic != 0;
}

bool collector_revive(const char *folder, const char *eaves_command)
{
    struct node node = {.folder = node_open_folder(folder)};
    if (node.folder < 0)
        return false;
    snprintf(node.path, sizeof node.path, "%s", folder);
    int board = node_claim_collection(node.folder);
    bool is_collected = board < 0 && errno == EWOULDBLOCK;
    if (board >= 0)
        close(board);
    if (!is_collected && !flock(node.folder, LOCK_EX | LOCK_NB)) {
        if (has_board(node.folder))
            return node_leave(&node, eaves_command);
        folder_remove(folder);
    }
    close(node.folder);
    return false;
}

void collectors_revive_all(const char *eaves_command)
{
    char prefix[32];
    node_name_prefix(prefix);
    text_list names = folder_names(SHARED_MEMORY, prefix);
    LIST_EACH (name, names) {
        char *folder = text_format(SHARED_MEMORY "/%s", *name);
        collector_revive(folder, eaves_command);
        free(folder);
    }
    text_list_free(&names);
}

static text_list folders_of_run(const char *spool)
{
    char prefix[32];
    node_name_prefix(prefix);
    char *of_run = text_format("%s%s-", prefix, path_base(spool));
    text_list names = folder_names(SHARED_MEMORY, of_run);
    free(of_run);
    return names;
}

bool collector_has_work_for(const char *spool)
{
    text_list names = folders_of_run(spool);
    bool has_folder = names.count > 0;
    text_list_free(&names);
    return has_folder;
}

char *collector_trouble_with(const char *spool)
{
    text_list names = folders_of_run(spool);
    char message[sizeof((struct board *)0)->message] = "";
    LIST_EACH (name, names) {
        char *path = text_format(SHARED_MEMORY "/%s/" BOARD_NAME, *name);
        int file = *message ? -1 : open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
        if (file >= 0) {
            (void)!pread(file, message, sizeof message - 1, offsetof(struct board, message));
            close(file);
        }
        free(path);
    }
    text_list_free(&names);
    return *message ? text_copy(message) : NULL;
}

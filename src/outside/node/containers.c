#include "node/containers.h"

#include <link.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/installation.h"

#define WAIT_FOR_SENDER 1000 /* milliseconds, between its connecting and its sending */

int containers_open(struct gathering *gathering)
{
    struct sockaddr_un address = {AF_UNIX, ""};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/" BINARIES_SOCKET_NAME,
             gathering->path);
    unlink(address.sun_path); /* of an earlier collector */
    struct container_desk *desk = &gathering->board->containers;
    STORE(desk->binaries_taken, LOAD(desk->binaries_sent));
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, INT_MAX)) {
        close(listener);
        return -1;
    }
    STORE(desk->view, node_view());
    return listener;
}

static bool copy_into(const char *folder, const char *path)
{
    char *copy = text_format("%s/%s", folder, path_base(path));
    bool is_copied = file_copy(path, copy, S_IRWXU);
    free(copy);
    return is_copied;
}

/* Counting needs it, and this program has found it already. */
static int copy_decoder(struct dl_phdr_info *library, size_t size, void *folder)
{
    (void)size;
    if (text_starts_with(path_base(library->dlpi_name), "libZy"))
        copy_into(folder, library->dlpi_name);
    return 0;
}

static bool copy_runtime(const char *node_folder)
{
    char *runtime = installation_runtime(true, ".so"), *origin = path_folder(runtime);
    char *hidden = text_format("%s/." RUNTIME_COPY_NAME "-%d", node_folder, getpid());
    char *whole = text_format("%s/" RUNTIME_COPY_NAME, node_folder);
    struct statvfs system;
    bool is_copied =
        !statvfs(node_folder, &system) && !(system.f_flag & ST_NOEXEC) && !mkdir(hidden, S_IRWXU);
    text_list names = folder_names(origin, "libeaves-");
    LIST_EACH (name, names) {
        char *path = text_format("%s/%s", origin, *name);
        is_copied = is_copied && copy_into(hidden, path);
        free(path);
    }
    dl_iterate_phdr(copy_decoder, hidden);
    is_copied = is_copied && !rename(hidden, whole);
    folder_remove(hidden);
    text_list_free(&names);
    free(whole);
    free(hidden);
    free(origin);
    free(runtime);
    return is_copied;
}

static void take_binary(struct binaries *binaries, int connection)
{
    char path[PATH_MAX] = "";
    int file = -1;
    alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof file)];
    struct msghdr message = {.msg_iov = &(struct iovec){path, sizeof path - 1},
                             .msg_iovlen = 1,
                             .msg_control = rights,
                             .msg_controllen = sizeof rights};
    poll(&(struct pollfd){connection, POLLIN, 0}, 1, WAIT_FOR_SENDER);
    if (recvmsg(connection, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) <= 0 ||
        !CMSG_FIRSTHDR(&message))
        return;
    memcpy(&file, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof file);
    binaries_keep_foreign(binaries, file, path);
    close(file);
}

void containers_serve(struct gathering *gathering, int listener)
{
    struct container_desk *desk = &gathering->board->containers;
    for (int connection = 0; connection >= 0;) {
        if (LOAD(desk->runtime_copy) == COPY_WANTED)
            STORE(desk->runtime_copy, copy_runtime(gathering->path) ? COPY_READY : COPY_IMPOSSIBLE);
        connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (connection >= 0) {
            take_binary(&gathering->binaries, connection);
            close(connection);
            FETCH_ADD(desk->binaries_taken, 1);
        }
    }
}

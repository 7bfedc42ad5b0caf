#include "runtime/container.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "runtime/process.h"
#include "segment/preload.h"

static uint32_t last_ticket;

static bool is_contained(void)
{
    uint64_t outside = LOAD(process.node.board->containers.view);
    return outside && outside != process.segment.header->view;
}

static bool is_visible(const char *path)
{
    return !syscall(SYS_faccessat, (long)AT_FDCWD, path, (long)R_OK);
}

static bool is_copy_settled(const struct board *board)
{
    return LOAD(board->containers.runtime_copy) != COPY_WANTED;
}

/* Turns the runtime's path into that of its gate. */
static void name_gate(char path[PATH_MAX])
{
    stpcpy(path + MIN(strlen(path) - strlen(".so"), PATH_MAX - sizeof GATE_SUFFIX), GATE_SUFFIX);
}

bool container_find_copy(char gate[PATH_MAX])
{
    COMPARE_EXCHANGE(process.node.board->containers.runtime_copy, COPY_ABSENT, COPY_WANTED);
    process_await_collector(is_copy_settled);
    stpcpy(stpcpy(stpcpy(gate, process.node.path), "/" RUNTIME_COPY_NAME "/"),
           basename(process.library_path));
    name_gate(gate);
    return is_visible(gate);
}

void container_find_gate(char gate[PATH_MAX])
{
    stpcpy(gate, process.library_path);
    name_gate(gate);
    if (!is_visible(gate) && !(process.active && container_find_copy(gate)))
        *gate = '\0';
}

/* The driver opens it by this path, which must lead to the one that is loaded. */
void container_start(void)
{
    const char *injected = getenv("CUDA_INJECTION64_PATH");
    if (injected && strstr(injected, RUNTIME_STEM) && is_contained())
        setenv("CUDA_INJECTION64_PATH", process.library_path, true);
}

/* Raw calls are no cancellation points. The connection waits in the listener's queue. */
static bool send_file(int file, const char *path)
{
    struct sockaddr_un address = {AF_UNIX, ""};
    if (strlen(process.node.path) + sizeof "/" BINARIES_SOCKET_NAME > sizeof address.sun_path)
        return false;
    stpcpy(stpcpy(address.sun_path, process.node.path), "/" BINARIES_SOCKET_NAME);
    alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof file)] = "";
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)path, strlen(path) + 1},
                             .msg_iovlen = 1,
                             .msg_control = rights,
                             .msg_controllen = sizeof rights};
    *CMSG_FIRSTHDR(&message) = (struct cmsghdr){CMSG_LEN(sizeof file), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), &file, sizeof file);
    long channel = syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (channel < 0)
        return false;
    bool is_connected = !syscall(SYS_connect, channel, &address, sizeof address);
    if (is_connected)
        syscall(SYS_sendmsg, channel, &message, MSG_NOSIGNAL);
    syscall(SYS_close, channel);
    return is_connected;
}

void container_send_binary(const char *path)
{
    long file = path[0] == '/' && process.run.sample_period && is_contained()
                    ? syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                    : -1;
    if (file < 0)
        return;
    if (send_file((int)file, path))
        STORE(last_ticket, FETCH_ADD(process.node.board->containers.binaries_sent, 1) + 1);
    syscall(SYS_close, file);
}

static bool are_binaries_taken(const struct board *board)
{
    return LOAD(board->containers.binaries_taken) >= LOAD(last_ticket);
}

void container_end(void)
{
    process_await_collector(are_binaries_taken);
}

#include "base/output.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

bool output_open_in_place(struct output *output, const char *path, const char *mode)
{
    struct stat status;
    *output = (struct output){.stream = path ? fopen(path, mode) : stdout};
    if (path && output->stream && !fstat(fileno(output->stream), &status) &&
        S_ISREG(status.st_mode)) {
        output->path = text_copy(path);
        output->start = status.st_size;
    }
    return output->stream != NULL;
}

static bool open_in_place_without(struct output *output, const char *path, mode_t withheld)
{
    struct stat status;
    if (path && withheld && !stat(path, &status) && S_ISREG(status.st_mode) &&
        status.st_mode & withheld && chmod(path, status.st_mode & ACCESSPERMS & ~withheld))
        return false;
    return output_open_in_place(output, path, "we");
}

/* Devices, pipes and links cannot be replaced; nor can a file in a folder that is read-only. */
static bool open_for_replacing(struct output *output, const char *path, mode_t withheld)
{
    struct stat status;
    bool exists = path && !lstat(path, &status);
    if (!path || (exists && (!S_ISREG(status.st_mode) || access(path, W_OK))))
        return open_in_place_without(output, path, withheld);
    char *partial = text_format("%s.part-%d", path, getpid());
    FILE *stream = fopen(partial, "wxe");
    if (!stream) {
        bool is_full = errno == ENOSPC || errno == EDQUOT;
        free(partial);
        return !is_full && open_in_place_without(output, path, withheld);
    }
    if (exists)
        fchmod(fileno(stream), status.st_mode & ACCESSPERMS & ~withheld);
    *output = (struct output){stream, text_copy(path), partial, 0};
    return true;
}

bool output_open(struct output *output, const char *path, mode_t withheld)
{
    if (!withheld) /* A stand-in must not change its program's umask, even for a moment. */
        return open_for_replacing(output, path, 0);
    mode_t usual = umask(ACCESSPERMS);
    umask(usual | withheld);
    bool is_open = open_for_replacing(output, path, withheld);
    umask(usual);
    return is_open;
}

bool output_close(struct output *output)
{
    bool is_whole = !ferror(output->stream);
    is_whole &= !(output->stream == stdout ? fflush : fclose)(output->stream);
    is_whole = is_whole && (!output->partial || !rename(output->partial, output->path));
    int cause = errno;
    if (!is_whole && output->partial)
        unlink(output->partial);
    else if (!is_whole && output->path)
        (void)!truncate(output->path, output->start);
    free(output->path);
    free(output->partial);
    *output = (struct output){0};
    errno = cause;
    return is_whole;
}

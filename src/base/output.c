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

/* Devices, pipes and links cannot be replaced; nor can a file in a folder that is read-only. */
bool output_open(struct output *output, const char *path)
{
    struct stat status;
    bool exists = path && !lstat(path, &status);
    if (!path || (exists && (!S_ISREG(status.st_mode) || access(path, W_OK))))
        return output_open_in_place(output, path, "we");
    char *partial = text_format("%s.part-%d", path, getpid());
    FILE *stream = fopen(partial, "wxe");
    if (!stream) {
        bool is_full = errno == ENOSPC || errno == EDQUOT;
        free(partial);
        return !is_full && output_open_in_place(output, path, "we");
    }
    if (exists)
        fchmod(fileno(stream), status.st_mode & ACCESSPERMS);
    *output = (struct output){stream, text_copy(path), partial, 0};
    return true;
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

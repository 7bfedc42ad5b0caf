#include "segment/live.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"

typedef void visitor(const struct live_process *process, void *argument);

/* The lock is tested last: before the magic is set, a test would turn the owner away. */
static bool is_running(int file, struct segment_header *header)
{
    return pread(file, header, sizeof *header, 0) == sizeof *header &&
           header->magic == SEGMENT_MAGIC && header->ending == ENDING_NONE &&
           flock(file, LOCK_EX | LOCK_NB);
}

static void visit_file(const char *folder, int file, visitor *visit, void *argument)
{
    struct segment_header header;
    if (!is_running(file, &header))
        return;
    size_t size = MIN(header.allocated, SEGMENT_MAX_SIZE);
    unsigned char *image = segment_image_new(size);
    struct instant seen = instant_now(header.uses_cpu_ticks);
    ssize_t copied = pread(file, image, size, 0);
    struct segment_reader reader;
    if (segment_reader_open(&reader, image, (size_t)MAX(copied, 0)))
        visit(&(struct live_process){folder, &reader, seen}, argument);
    segment_reader_free(&reader);
    free(image);
}

static void visit_folder(const char *path, visitor *visit, void *argument)
{
    int folder = node_open_folder(path);
    if (folder < 0)
        return;
    text_list names = folder_names(path, SEGMENT_PREFIX);
    LIST_EACH (name, names) {
        int file = openat(folder, *name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
        if (file >= 0) {
            visit_file(path, file, visit, argument);
            close(file);
        }
    }
    text_list_free(&names);
    close(folder);
}

void live_processes(visitor *visit, void *argument)
{
    char prefix[32];
    node_name_prefix(prefix);
    text_list names = folder_names(SHARED_MEMORY, prefix);
    LIST_EACH (name, names) {
        char *path = text_format(SHARED_MEMORY "/%s", *name);
        visit_folder(path, visit, argument);
        free(path);
    }
    text_list_free(&names);
}

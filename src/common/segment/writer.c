#include "segment/writer.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/resource.h>

#include "base/pages.h"

/* All reserves together are the segment's size over this. */
#define RESERVED_PART 8

static size_t round_to_page(size_t size)
{
    return roundup(size, getauxval(AT_PAGESZ));
}

/* Growing past the file limit would raise SIGXFSZ, and address space may be rationed too. */
static size_t allowed_size(void)
{
    struct rlimit file = {RLIM_INFINITY, 0}, space = {RLIM_INFINITY, 0};
    getrlimit(RLIMIT_FSIZE, &file);
    getrlimit(RLIMIT_AS, &space);
    size_t size = MIN(SEGMENT_MAX_SIZE, MIN(file.rlim_cur, space.rlim_cur / 64));
    return size - size % getauxval(AT_PAGESZ);
}

/* The file is sparse, and touching a hole in a full file system raises SIGBUS; so the kernel
 * touches each page first. Unused pages stay inaccessible, or mlockall would fill them all. */
static bool back_with_memory(const struct segment *segment, size_t offset, size_t size)
{
    size_t first = offset - offset % getauxval(AT_PAGESZ), end = round_to_page(offset + size);
    if (mprotect((char *)segment->header + first, end - first, PROT_READ | PROT_WRITE))
        return false;
    for (size_t page = first; page < end; page += SMALL_PAGE)
        if (!page_is_readable((uintptr_t)segment->header + page))
            return false;
    return true;
}

bool segment_create(struct segment *segment, int folder, const char *name)
{
    int file = openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    struct segment created = {MAP_FAILED, allowed_size(), .common_taken = BLOCK_SIZE};
    if (!flock(file, LOCK_SH | LOCK_NB) && !ftruncate(file, (off_t)created.size))
        created.header = raw_mmap(NULL, created.size, PROT_NONE, MAP_SHARED, file);
    close(file);
    if (created.header != MAP_FAILED && back_with_memory(&created, 0, BLOCK_SIZE)) {
        created.header->version = SEGMENT_VERSION;
        created.header->allocated = BLOCK_SIZE;
        *segment = created;
        return true;
    }
    if (created.header != MAP_FAILED)
        raw_munmap(created.header, created.size);
    unlinkat(folder, name, 0);
    return false;
}

void segment_abandon(struct segment *segment)
{
    size_t used = MIN(round_to_page(segment->header->allocated), segment->size);
    raw_munmap((char *)segment->header + used, segment->size - used);
    raw_mmap(segment->header, used, PROT_READ | PROT_WRITE,
             MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    segment->size = 0;
}

static bool take_room(struct segment *segment, enum share share, size_t size)
{
    size_t reserved = segment->size / RESERVED_PART;
    return FETCH_ADD(segment->common_taken, size) + size <= segment->size - reserved ||
           FETCH_ADD(segment->reserve_taken[share], size) + size <= reserved / SHARE_COUNT;
}

struct block *segment_allocate(struct segment *segment, enum share share, enum block_kind kind,
                               size_t size)
{
    struct segment_header *header = segment->header;
    size = roundup(size, BLOCK_SIZE);
    /* After one failure stay full: retrying would cost system calls in every wrapper. */
    if (segment_is_full(segment, share))
        return NULL;
    size_t offset = take_room(segment, share, size) ? FETCH_ADD(header->allocated, size) : 0;
    if (!offset || !back_with_memory(segment, offset, size)) {
        FETCH_OR(header->full_shares, UINT64_C(1) << share);
        FETCH_ADD(header->losses[LOSS_SEGMENT_FULL], 1);
        return NULL;
    }
    struct block *block = segment_at(segment, (uint32_t)offset);
    block->length = (uint16_t)(size / BLOCK_SIZE);
    STORE(block->kind, kind);
    return block;
}

void *segment_reserve(struct segment *segment, enum share share, struct block **open_block,
                      enum block_kind kind, size_t record_size, uint32_t thread)
{
    struct block *block = *open_block;
    /* Two shares may fill one block, and a full one must not use up the other's reserve. */
    if (segment_is_full(segment, share))
        return NULL;
    if (!block || sizeof *block + (block->count + 1) * record_size > BLOCK_SIZE) {
        block = segment_allocate(segment, share, kind, BLOCK_SIZE);
        if (!block)
            return NULL;
        block->thread = thread;
        *open_block = block;
    }
    return (char *)(block + 1) + block->count * record_size;
}

uint64_t *time_axis_add_row(struct time_axis *axis, uint64_t *rows, size_t width)
{
    /* Word by word: in a counted run, a call of libc would count as the program's work. */
    if (axis->filled < TIME_BUCKETS) {
        for (size_t word = 0; word < width; word++)
            STORE(rows[width * axis->filled + word], 0);
        return rows + width * axis->filled++;
    }
    for (size_t word = 0; word < width * TIME_BUCKETS / 2; word++)
        STORE(rows[word], rows[word + (word / width + 1) * width]);
    *axis = (struct time_axis){axis->shift + 1, TIME_BUCKETS / 2};
    return NULL;
}

/* The walker of Python's frames, on a heap that the fuzzer spoils. It may read any page that
 * the kernel lets it, so it is built without ASan; a fault still ends the run. */
#include "python_frames.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/guess.h"
#include "sources/python/probe/objects.h"

#define HEAP_SIZE ((size_t)4096)
#define COMPACT_ASCII 0x19
#define RUNS_IN_SEGMENT 1000

enum {
    OBJECT = 512,
    HOST = OBJECT,
    FRAME = 2 * OBJECT,
    CODE = 3 * OBJECT,
    TEXT = 4 * OBJECT,
    TABLE = 5 * OBJECT
};

struct python python;
static char *heap; /* between two pages that fault */

/* Only the hosts of Python 3.9 need the native stack, and they are not asked for. */
struct code_info unwind_look_up(uintptr_t pc)
{
    (void)pc;
    abort();
}

enum step step_or_guess(struct cursor *cursor, const struct code_info *info)
{
    (void)cursor, (void)info;
    abort();
}

static int is_running(void)
{
    return true;
}

static const char *own_thread(void)
{
    return heap;
}

static void put(size_t place, uint64_t value)
{
    memcpy(heap + place, &value, sizeof value);
}

static void point(size_t place, size_t target)
{
    put(place, (uintptr_t)heap + target);
}

/* A thread with one frame, whose code has a name and a table of lines. */
static void lay_out_heap(void)
{
    const struct layout *layout = &python.layout;
    size_t code = CODE + python.header, text = TEXT + python.header;
    memset(heap, 0, HEAP_SIZE);
    point(layout->thread_frame, FRAME);
    point(layout->thread_host, HOST);
    point(HOST + layout->host_frame, FRAME);
    point(FRAME + layout->frame_code, CODE);
    if (layout->code_instructions)
        point(FRAME + layout->frame_instruction, code + layout->code_instructions + 8);
    put(code + layout->code_line, 1);
    point(code + layout->code_name, TEXT);
    point(code + layout->code_file, TEXT);
    point(code + layout->code_lines, TABLE);
    put(text + TEXT_LENGTH, 40);
    put(text + TEXT_STATE, (uint64_t)COMPACT_ASCII << python.state_shift);
    put(TABLE + python.header + BYTES_SIZE, 24);
}

/* Each edit replaces a word of one object, by a number or by a pointer to about the heap. */
static void spoil_heap(const char *data, size_t size)
{
    struct __attribute__((packed)) {
        uint8_t object, word;
        uint64_t value;
    } edit;
    for (size_t at = 0; at + sizeof edit <= size; at += sizeof edit) {
        memcpy(&edit, data + at, sizeof edit);
        size_t place = (size_t)edit.object % 8 * OBJECT + edit.word % 32 * sizeof edit.value;
        if (edit.object & 8)
            point(place, edit.value % 9 * OBJECT - (edit.value >> 8 & 63));
        else
            put(place, edit.value);
    }
}

/* A full segment would keep the walker from the names. */
static void renew_segment(struct script *script)
{
    if (process.segment.header)
        munmap(process.segment.header, process.segment.size);
    record_map_clear(&script->storage.records);
    script->storage = (struct storage){0};
    if (!segment_create(&process.segment, AT_FDCWD, "spool/segment") || unlink("spool/segment"))
        abort();
}

static void map_heap(void)
{
    char *pages = mmap(NULL, 3 * HEAP_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    heap = pages + HEAP_SIZE;
    if (pages == MAP_FAILED || mprotect(heap, HEAP_SIZE, PROT_READ | PROT_WRITE))
        abort();
}

void python_frames(char *data, size_t size)
{
    static struct script script;
    static unsigned runs;
    if (!heap)
        map_heap();
    if (runs++ % RUNS_IN_SEGMENT == 0)
        renew_segment(&script);
    const struct layout *layout = &layouts[(uint8_t)data[0] % LENGTH(layouts)];
    bool is_free = layout->minor >= 13 && data[0] & 64, has_copies = is_free && layout->minor >= 14;
    python = (struct python){*layout,
                             .header = is_free ? 32 : 16,
                             .state_shift = has_copies ? 8 : 2,
                             .has_copies = has_copies,
                             .is_running = is_running,
                             .own_thread = own_thread};
    memcpy(&python.first_bytes, (const void *)own_thread, sizeof python.first_bytes);
    lay_out_heap();
    spoil_heap(data + !!size, size - !!size);
    script.depth = 0;
    python_read_frames(&script, NULL, MOST_SCRIPT_FRAMES);
}

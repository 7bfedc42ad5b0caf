#include "sources/python/probe/objects.h"

#include <string.h>

#include "sources/python/probe/lines.h"

#define LONGEST_TEXT 512
#define LONGEST_TABLE (1 << 20)
#define IMPORT_FILES "<frozen importlib."

bool python_can_read(struct reading *reading, uintptr_t address, size_t size)
{
    for (uintptr_t page = address & ~(SMALL_PAGE - 1); page < address + size; page += SMALL_PAGE) {
        uintptr_t *known = &reading->pages[(hash_word(page) >> 32) % LENGTH(reading->pages)];
        if (!page || (*known != page && !page_is_readable(page)))
            return false;
        *known = page;
    }
    return address + size > address;
}

static uintptr_t member(struct reading *reading, uintptr_t object, size_t offset)
{
    return python_pointer(reading, object + python.header + offset);
}

struct text {
    const uint8_t *data; /* NULL if it cannot be read */
    size_t length, width;
};

/* Of a long one, its end. */
static struct text text_of(struct reading *reading, uintptr_t object)
{
    uintptr_t state = member(reading, object, TEXT_STATE) >> python.state_shift;
    size_t length = member(reading, object, TEXT_LENGTH), width = state & 7;
    bool is_compact = state >> 3 & 1, is_ascii = state >> 4 & 1;
    size_t kept = MIN(length, LONGEST_TEXT / (is_ascii ? 1 : 4) - 1);
    uintptr_t data = object + python.header + (length - kept) * width +
                     (is_ascii ? python.layout.ascii_data : python.layout.unicode_data);
    return is_compact && width && width <= (is_ascii ? 1 : 4) &&
                   python_can_read(reading, data, kept * width + 1)
               ? (struct text){(const uint8_t *)data, kept, width}
               : (struct text){0};
}

static uint64_t hash_text(uint64_t hash, struct text text)
{
    typedef uint64_t unaligned __attribute__((aligned(1), may_alias));
    size_t size = text.length * text.width, words = size / sizeof hash;
    for (size_t i = 0; i < words; i++)
        hash = hash_combine(hash, ((const unaligned *)text.data)[i]);
    return hash_bytes(hash + size, text.data + words * sizeof hash, size % sizeof hash);
}

/* No function of libc may read a text: it may have been freed, and a sanitizer would object. */
static uint32_t point_at(struct text text, size_t place)
{
    uint32_t point = 0;
    for (size_t byte = text.width; byte--;)
        point = point << 8 | text.data[place * text.width + byte];
    return point;
}

static bool starts_with(struct text text, const char *start)
{
    size_t same = 0;
    while (start[same] && same < text.length && point_at(text, same) == (uint8_t)start[same])
        same++;
    return !start[same];
}

/* As UTF-8. A byte of a file's name that was none is itself again. */
static struct segment_text store_text(struct storage *storage, struct text text)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    char bytes[LONGEST_TEXT];
    size_t size = 0;
    for (size_t i = 0; i < text.length && size + 4 < sizeof bytes; i++) {
        uint32_t point = point_at(text, i);
        int more =
            point >> 7 == 0xdc80 >> 7 ? 0 : (point > 0x7f) + (point > 0x7ff) + (point > 0xffff);
        bytes[size++] = (char)(leads[more] | point >> 6 * more);
        while (more--)
            bytes[size++] = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    bytes[size] = '\0';
    return storage_text(storage, SHARE_python, bytes);
}

/* By its words alone: code that is freed leaves its address to other code. */
static uint32_t routine_of(struct storage *storage, struct text name, struct text file,
                           uint32_t line)
{
    uint64_t key = hash_text(hash_text(line, name), file) | 1;
    const struct segment_routine *routine = record_map_get(&storage->records, key, 0);
    if (!routine) {
        struct segment_routine found = {store_text(storage, name), store_text(storage, file),
                                        .line = line};
        routine = storage_add(storage, SHARE_python, BLOCK_ROUTINES, &found, sizeof found, key, 0);
    }
    return routine ? segment_offset(&process.segment, routine) : 0;
}

static int64_t unit_in(struct reading *reading, uintptr_t frame, uintptr_t code)
{
    const struct layout *layout = &python.layout;
    uintptr_t instruction = python_pointer(reading, frame + layout->frame_instruction);
    uintptr_t first = code + python.header + layout->code_instructions;
    if (!layout->code_instructions)
        return (int32_t)instruction / (layout->minor == 9 ? 2 : 1);
    if (python.has_copies)
        first =
            python_pointer(reading, python_pointer(reading, first) + COPIES_FIRST +
                                        sizeof first * python_read(reading, frame + FRAME_COPY, 4));
    return (intptr_t)(instruction - first) / 2;
}

/* A frame that has not begun, or is between lines, is at the start of its function. */
static uint32_t line_in(struct reading *reading, uintptr_t frame, uintptr_t code, uint32_t first)
{
    uintptr_t table = member(reading, code, python.layout.code_lines);
    uintptr_t data = table + python.header + BYTES_DATA;
    size_t size = MIN(member(reading, table, BYTES_SIZE), LONGEST_TABLE);
    int64_t unit = unit_in(reading, frame, code);
    int64_t line = unit >= 0 && python_can_read(reading, data, size)
                       ? python_line(python.layout.minor, (const uint8_t *)data, size, first, unit)
                       : 0;
    return line > 0 && line <= INT32_MAX ? (uint32_t)line : first;
}

/* Python's own tracebacks leave out how it imports; here that is one function. The frame that it
 * puts before an __init__ has no line. */
static struct code read_place(struct reading *reading, struct script *script, uintptr_t frame,
                              uintptr_t code)
{
    const struct layout *layout = &python.layout;
    if (python_pointer(reading, code + python.header - sizeof code) != python.code_type)
        return (struct code){0};
    struct text name = text_of(reading, member(reading, code, layout->code_name));
    struct text file = text_of(reading, member(reading, code, layout->code_file));
    uint32_t first = (uint32_t)member(reading, code, layout->code_line);
    if (!name.data || !first)
        return (struct code){0};
    if (starts_with(file, IMPORT_FILES))
        return (struct code){.module = routine_of(&script->storage,
                                                  (struct text){(const uint8_t *)IMPORT_NAME,
                                                                strlen(IMPORT_NAME), 1},
                                                  (struct text){(const uint8_t *)"", 0, 1}, 0)};
    uint32_t line = line_in(reading, frame, code, first);
    return (struct code){line,
                         routine_of(&script->storage, name,
                                    file.data ? file : (struct text){(const uint8_t *)"", 0, 1},
                                    first),
                         line};
}

struct code python_place(struct reading *reading, struct script *script, uintptr_t frame,
                         uintptr_t code)
{
    uint32_t instruction =
        (uint32_t)python_pointer(reading, frame + python.layout.frame_instruction);
    struct known_place *known = &reading->places[(hash_word(code) >> 32) % LENGTH(reading->places)];
    if (known->code != code || (known->line && known->instruction != instruction)) {
        struct code place = read_place(reading, script, frame, code);
        *known = (struct known_place){code, instruction, place.module, place.into_function};
    }
    return (struct code){known->line, known->routine, known->line};
}

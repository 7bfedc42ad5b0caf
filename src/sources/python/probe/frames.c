/* Walks the calling thread's own Python frames. While it is interrupted or in a call, no other
 * thread changes them. */
#include <string.h>

#include "runtime/guess.h"
#include "sources/python/probe/objects.h"

#define MOST_NATIVE_STEPS 8192
#define TAG_BITS ((uintptr_t)3) /* of a reference to code */

static void set_hosts(struct script *script, unsigned *hosted, uintptr_t host)
{
    while (*hosted < script->depth)
        script->frames[(*hosted)++].host = host;
}

/* A compiler may have moved its rare paths to a function with no name, whose frame is as large from
 * its first instruction. */
static bool is_in_evaluator(uintptr_t pc, const struct code_info *info, int32_t frame_size)
{
    return range_holds(python.evaluator, pc) ||
           (info->rule.cfa_offset == frame_size && info->rule.cfa_register == DWARF_SP &&
            range_holds(process.interpreter.code, pc) &&
            unwind_look_up(pc - info->code.into_function).rule.cfa_offset == frame_size);
}

/* The innermost call may not have its frame yet, or no longer. */
static void count_hosts(struct script *script, struct cursor cursor)
{
    int32_t frame_size =
        unwind_look_up((python.evaluator.low + python.evaluator.high) / 2).rule.cfa_offset;
    enum step step = STEP_CALLER;
    for (unsigned calls = 0, steps = 0; step == STEP_CALLER && steps < MOST_NATIVE_STEPS; steps++) {
        struct code_info info = unwind_look_up(cursor.pc);
        bool is_host = is_in_evaluator(cursor.pc, &info, frame_size);
        if (is_host && calls == script->depth && !script->is_cut) {
            for (unsigned i = 1; i < calls; i++)
                script->frames[i - 1].host = script->frames[i].host;
            calls--;
        }
        if (is_host && calls < script->depth)
            script->frames[calls++].host = cursor.sp;
        step = step_or_guess(&cursor, &info);
    }
}

static const char *running_thread(void)
{
    return python.is_running() ? python.own_thread() : NULL;
}

static bool is_still_loaded(struct reading *reading)
{
    return python_pointer(reading, (uintptr_t)python.own_thread) == python.first_bytes;
}

void python_read_frames(struct script *script, const struct cursor *from, unsigned most)
{
    const struct layout *layout = &python.layout;
    struct reading reading = {0};
    uintptr_t thread = is_still_loaded(&reading) ? (uintptr_t)running_thread() : 0;
    if (!thread)
        return;
    uintptr_t host =
        layout->thread_host ? python_pointer(&reading, thread + layout->thread_host) : 0;
    uintptr_t frame = python_pointer(&reading, layout->thread_frame ? thread + layout->thread_frame
                                                                    : host + layout->host_frame);
    unsigned hosted = 0;
    for (unsigned steps = 0; frame && script->depth < most && steps < 2 * MOST_SCRIPT_FRAMES;
         steps++) {
        uint64_t kind =
            layout->frame_kind ? python_read(&reading, frame + layout->frame_kind, 1) : 1;
        uintptr_t code = python_pointer(&reading, frame + layout->frame_code) & ~TAG_BITS;
        bool is_host = layout->hosting == HOSTS_INLINE && kind >= FIRST_NATIVE_OWNER;
        struct code place =
            is_host ? (struct code){0} : python_place(&reading, script, frame, code);
        if (place.module)
            script->frames[script->depth++] = (struct script_frame){place, NO_HOST};
        if (is_host)
            set_hosts(script, &hosted, frame);
        if (layout->hosting == HOSTS_LINKED && kind) {
            set_hosts(script, &hosted, host);
            host = python_pointer(&reading, host + layout->host_previous);
        }
        frame = python_pointer(&reading, frame + layout->frame_previous);
    }
    script->is_cut = frame;
    if (layout->hosting == HOSTS_COUNTED && from && script->depth)
        count_hosts(script, *from);
}

static const char *follow(const char *object, size_t offset)
{
    return *(const char *const *)(object + offset);
}

/* Its length and its last bytes tell it from one that had the same address. */
static uint64_t glance_at_text(const char *text)
{
    size_t length = (size_t)follow(text, python.header + TEXT_LENGTH);
    uint64_t last = 0;
    if ((uintptr_t)follow(text, python.header + TEXT_STATE) >> python.state_shift >> 3 & 1)
        memcpy(&last, text + python.header + python.layout.ascii_data + length - 8, sizeof last);
    return hash_word(last + length) ^ (uintptr_t)text;
}

void python_hash_frames(uint64_t *hash, unsigned most)
{
    const struct layout *layout = &python.layout;
    const char *thread = running_thread(), *frame = NULL;
    if (thread)
        frame = layout->thread_frame
                    ? follow(thread, layout->thread_frame)
                    : follow(follow(thread, layout->thread_host), layout->host_frame);
    for (; frame && most; frame = follow(frame, layout->frame_previous)) {
        if (layout->hosting == HOSTS_INLINE && frame[layout->frame_kind] >= FIRST_NATIVE_OWNER)
            continue;
        const char *code = (const char *)((uintptr_t)follow(frame, layout->frame_code) & ~TAG_BITS);
        if (!code || (uintptr_t)follow(code, python.header - sizeof code) != python.code_type)
            continue;
        uint32_t instruction = *(const uint32_t *)(frame + layout->frame_instruction);
        uint32_t line = *(const uint32_t *)(code + python.header + layout->code_line);
        *hash =
            hash_combine(*hash + ((uint64_t)line << 32 | instruction),
                         glance_at_text(follow(code, python.header + layout->code_name)) +
                             3 * glance_at_text(follow(code, python.header + layout->code_file)) +
                             hash_word((uintptr_t)code));
        most--;
    }
}

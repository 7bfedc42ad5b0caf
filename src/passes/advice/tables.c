#include "passes/advice/tables.h"

#include "model/schema.h"

/* clang-format off */
#define ROW struct result_remark
STORED_TABLE(remarks, SCOPE_RUN, FIELDS(
    REFERENCE(loop, loops, KEY), ONE_OF(cause, REMARK_CAUSE_COUNT, SAME), FIELD(compiler, SAME),
    FIELD(text, SAME)));
#undef ROW

#define ROW struct result_device
STORED_TABLE(devices, SCOPE_RUN, FIELDS(
    FIELD(name, KEY), REAL_FIELD(dp_flops, SAME), REAL_FIELD(sp_flops, SAME),
    REAL_FIELD(bandwidth, SAME), REAL_FIELD(link_bandwidth, SAME), REAL_FIELD(memory, SAME),
    REAL_FIELD(threads, SAME), REAL_FIELD(launch_seconds, SAME), FLAG_FIELD(is_chosen, SAME)));
#undef ROW

#define ROW struct result_reading
STORED_TABLE(readings, SCOPE_CATALOGUE, FIELDS(
    REFERENCE(loop, loops, KEY), ONE_OF(dialect, DIALECT_OTHER + 1, SAME),
    FLAG_FIELD(is_read, SAME), FIELD(last_line, SAME), FIELD(producer, SAME, OPTIONAL),
    FIELD(folder, SAME, OPTIONAL), FIELD(refusal, SAME, OPTIONAL)), .is_joined = true);
#undef ROW

#define ROW struct result_loop_note
#define NOTE_FIELD(member, ...) FIELD_AS(#member, note.member, __VA_ARGS__)
STORED_TABLE(loop_notes, SCOPE_CATALOGUE, FIELDS(
    REFERENCE(loop, loops, KEY), NOTE_FIELD(kind, KEY, .limit = NOTE_KIND_COUNT),
    NOTE_FIELD(name, KEY), NOTE_FIELD(detail, SAME, OPTIONAL), NOTE_FIELD(amount, SAME),
    NOTE_FIELD(shapes, SAME),
    NOTE_FIELD(line, KEY), NOTE_FIELD(other_line, SAME), NOTE_FIELD(is_forward, SAME, .limit = 2),
    NOTE_FIELD(is_sure, SAME, .limit = 2)), .is_joined = true);
#undef ROW

#define ROW struct result_exact_line
STORED_TABLE(exact_lines, SCOPE_CATALOGUE, FIELDS(
    REFERENCE(file, files, KEY), FIELD(line, KEY), FIELD(bytes, SAME)), .is_joined = true);
#undef ROW
/* clang-format on */

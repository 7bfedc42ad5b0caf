/* libFuzzer's way into each parser that is written here. FUZZ_TARGET names one; scripts/fuzz runs
 * all. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "base/text.h"
#include "binary/binary.h"
#include "compat/talp/options.h"
#include "merge/merge.h"
#include "passes/advice/inputs/device.h"
#include "passes/advice/inputs/remarks.h"
#include "perfctr/cpu_list.h"
#include "planner/fitting.h"
#include "python_frames.h"
#include "runtime/cfi.h"
#include "segment/reader.h"
#include "store/node_file.h"
#include "store/spool.h"

#define SPOOL "spool"
#define INPUT SPOOL "/" NODE_FILE_PREFIX "0"

static struct error error;

/* Reading debug information is elfutils's work, and would take nearly all of the time. */
struct binary *__wrap_binary_open(const struct binary_identity *identity, struct error *reason)
{
    fail(reason, "%s is not read", identity->path);
    return NULL;
}

static const char *as_file(const char *data, size_t size)
{
    FILE *file = fopen(INPUT, "we");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file))
        abort();
    return INPUT;
}

/* What a merge makes, every view must be able to show. */
static void merge_and_show(void)
{
    struct result result;
    struct analysis analysis = {0};
    if (merge_spool(SPOOL, NULL, &result, &error) &&
        analysis_open(&analysis, &result, WHOLE_RUN, &error))
        EACH_VIEW (view)
            analysis_get(&analysis, view);
    analysis_free(&analysis);
    result_free(&result);
}

static void merge_segments(const char *data, size_t size, size_t count)
{
    struct node_file file = {.summary.is_final = true};
    for (size_t i = 0; i < count; i++) {
        unsigned char *image = memcpy(segment_image_new(size), data + i * size, size);
        node_entry_pack(LIST_ADD(file.entries), image, size);
        free(image);
    }
    if (!node_file_write(&file, INPUT, &error))
        abort();
    node_file_free(&file);
    merge_and_show();
}

static void segment(char *data, size_t size)
{
    merge_segments(data, size, 1);
}

/* Two ranks, so that their logs are paired and replayed. */
static void logs(char *data, size_t size)
{
    merge_segments(data, size / 2, 2);
}

static void node_file(char *data, size_t size)
{
    as_file(data, size);
    merge_and_show();
}

/* The lengths and the index are trusted, as the C++ runtime trusts them; so those are sound here.
 */
static void eh_frame(char *data, size_t size)
{
    enum { COMMON = 20, START = 8 };
    size_t common = size / 8 * 4, description = COMMON + START + common;
    uint8_t *table = NEW(uint8_t, description + START + size - common);
    const uint32_t header[] = {0x3b031b01, 0, 1, 0, (uint32_t)description, (uint32_t)common + 4, 0};
    memcpy(mempcpy(table, header, sizeof header), data, common);
    const uint32_t start[] = {(uint32_t)(size - common) + 4, (uint32_t)(description + 4 - COMMON)};
    memcpy(mempcpy(table + description, start, sizeof start), data + common, size - common);
    struct frame_rule rule;
    cfi_find_rule(table, (uintptr_t)table + description + START + 100, &rule);
    free(table);
}

static void formula(char *data, size_t size)
{
    (void)size;
    formula_evaluate(data, (struct formula_variable[]){{"PMC0", 3}, {"time", 0}}, 2);
}

static void group(char *data, size_t size)
{
    struct group read;
    if (group_read(&read, as_file(data, size), &error))
        group_fit(&read);
    group_free(&read);
    group_of_list(&read, data);
    group_free(&read);
}

static void plan(char *data, size_t size)
{
    (void)size;
    static struct plan read;
    static const uint64_t words[MOST_WORDS];
    for (size_t i = 0, count = plan_read(&read, data) ? read.events.count : 0; i < count; i++)
        plan_value(&read, &read.events.items[i], words);
}

static void dlb_args(char *data, size_t size)
{
    (void)size;
    static struct talp_options options;
    text_list complaints = talp_options_read(&options, data);
    talp_options_select(&options, "step");
    text_list_free(&complaints);
}

static void cpu_list(char *data, size_t size)
{
    (void)size;
    static struct topology topology;
    id_list cpus = {0};
    if (!topology.hwloc && !topology_load(&topology, &error))
        abort();
    cpu_list_read(&topology, data, &cpus, &error);
    free(cpus.items);
}

static void device(char *data, size_t size)
{
    struct result_device read = {0};
    if (device_read(as_file(data, size), &read, &error))
        free(read.name);
}

static void remarks(char *data, size_t size)
{
    remark_list found = {0};
    remarks_read_gcc(data, size, &found, &error);
    remarks_read_llvm(data, size, &found, &error);
    remarks_free(&found);
}

/* clang-format off */
#define TARGET(name) {#name, name}
/* clang-format on */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        const char *name;
        void (*read)(char *data, size_t size);
    } targets[] = {TARGET(segment), TARGET(node_file), TARGET(eh_frame), TARGET(formula),
                   TARGET(group),   TARGET(plan),      TARGET(dlb_args), TARGET(cpu_list),
                   TARGET(device),  TARGET(remarks),   TARGET(logs),     TARGET(python_frames)};
    const char *wanted = getenv("FUZZ_TARGET");
    for (size_t i = 0; wanted && i < LENGTH(targets); i++) {
        if (strcmp(targets[i].name, wanted) != 0)
            continue;
        char *text = memcpy(NEW(char, size + 1), data, size);
        targets[i].read(text, size);
        free(text);
        return 0;
    }
    abort();
}

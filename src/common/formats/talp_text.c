/* The report on stderr, and the longer one in a text file. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/talp_fields.h"

#define TITLE_WIDTH 62
#define LABEL_WIDTH 42
#define POP_TITLE "Monitoring Region POP Metrics"
#define REGION_TITLE "Monitoring Region Summary"

struct sheet {
    FILE *stream;
    const char *prefix;
    int label_width;
};

static void title(struct sheet sheet, const char *text)
{
    static const char bar[] = "###############################";
    int spare = TITLE_WIDTH - 2 - (int)strlen(text);
    fprintf(sheet.stream, "%s%.*s %s %.*s\n", sheet.prefix, spare / 2, bar, text, spare - spare / 2,
            bar);
}

static void label(struct sheet sheet, const char *text)
{
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        fprintf(sheet.stream, "%s### %.*s\n", sheet.prefix, (int)(end - text), text);
    fprintf(sheet.stream, "%s### %-*s", sheet.prefix, sheet.label_width, text);
}

static void text_line(struct sheet sheet, const char *name, char *owned)
{
    char *harmless = text_for_terminal(owned);
    label(sheet, name);
    fprintf(sheet.stream, "%s\n", harmless);
    free(harmless);
    free(owned);
}

static void number_line(struct sheet sheet, const char *name, long double number, int decimals)
{
    label(sheet, name);
    talp_print_number(sheet.stream, number, decimals);
    fputc('\n', sheet.stream);
}

/* Two decimals, truncated, and dropped if both are zero. */
static char *duration(uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    uint64_t scale = 1;
    for (; nanoseconds / scale >= 1000 && unit + 1 < LENGTH(units); unit++)
        scale *= 1000;
    uint64_t hundredths = nanoseconds % scale * 100 / scale;
    return hundredths ? text_format("%lu.%02lu %s", nanoseconds / scale, hundredths, units[unit])
                      : text_format("%lu %s", nanoseconds / scale, units[unit]);
}

static long double ipc_of(const struct process_times *times)
{
    return times->cycles ? (long double)times->instructions / times->cycles : 0;
}

static void print_computation(struct sheet sheet, const struct process_times *times)
{
    fprintf(sheet.stream, "%s### Computational metrics:\n", sheet.prefix);
    number_line(sheet, " - Average useful IPC:", ipc_of(times), 2);
    label(sheet, " - Average useful frequency:");
    talp_print_number(sheet.stream, (long double)times->cycles / MAX(times->useful, 1), 2);
    fputs(" GHz\n", sheet.stream);
    number_line(sheet, " - Number of instructions:", times->instructions, 0);
}

static void underlined(struct sheet sheet, const char *text)
{
    fprintf(sheet.stream, "%s### %s\n%s### %.*s\n", sheet.prefix, text, sheet.prefix,
            (int)strlen(text), "--------------------");
}

static void print_devices(struct sheet sheet, const struct talp_metrics *metrics)
{
    static const char *const labels[] = {
        "Parallel efficiency:", " - Load Balance:", " - Communication efficiency:",
        " - Orchestration efficiency:"};
    const double *efficiencies = metrics->efficiencies + TALP_EFFICIENCIES - LENGTH(labels);
    uint32_t interfaces = metrics->devices.interfaces;
    number_line(sheet, " - Device Offload efficiency:", efficiencies[-1], 2);
    if (!metrics->devices.count)
        return;
    fprintf(sheet.stream, "%s###\n", sheet.prefix);
    underlined(sheet, interfaces == 1U << GPU_CUDA  ? "NVIDIA Device"
                      : interfaces == 1U << GPU_HIP ? "AMD Device"
                                                    : "Device");
    for (size_t i = 0; i < LENGTH(labels); i++)
        number_line(sheet, labels[i], efficiencies[i], 2);
}

static void print_brief_metrics(struct sheet sheet, const struct talp_metrics *metrics)
{
    static const char *const labels[] = {"Parallel efficiency:",
                                         " - MPI Parallel efficiency:",
                                         "    - Communication efficiency:",
                                         "    - Load Balance:",
                                         "       - In:",
                                         "       - Out:",
                                         " - OpenMP Parallel efficiency:",
                                         "    - Load Balance:",
                                         "    - Scheduling efficiency:",
                                         "    - Serialization efficiency:"};
    const size_t mpi = 1, openmp = 6;
    const uint64_t *calls = metrics->times.calls;
    bool has_gpu = calls[SITE_GPU] || metrics->devices.computing > 0;
    text_line(sheet, "Elapsed Time:", duration(metrics->times.elapsed));
    if (has_gpu)
        underlined(sheet, "Host");
    for (size_t i = 0; i < LENGTH(labels); i++)
        if (i >= openmp ? calls[SITE_PARALLEL] || calls[SITE_TASK]
            : i >= mpi  ? calls[SITE_MPI] > 0
                        : metrics->efficiencies[mpi] > 0 && metrics->efficiencies[openmp] > 0)
            number_line(sheet, labels[i], metrics->efficiencies[i], 2);
    if (has_gpu)
        print_devices(sheet, metrics);
    if (metrics->times.cycles)
        print_computation(sheet, &metrics->times);
}

static void print_metrics(struct sheet sheet, const struct talp_metrics *metrics, bool in_full)
{
    sheet.label_width += in_full && metrics->times.elapsed;
    title(sheet, POP_TITLE);
    text_line(sheet, "Name:", text_copy(metrics->region));
    struct talp_fields fields = talp_application_fields(metrics);
    if (!metrics->times.elapsed)
        fprintf(sheet.stream, "%s###%31s%24s###\n", sheet.prefix, "No data", "");
    else if (!in_full)
        print_brief_metrics(sheet, metrics);
    else
        for (const struct talp_field *field = fields.items; field->key; field++)
            if (field->label)
                number_line(sheet, field->label, field->number, field->decimals);
}

static void print_times(struct sheet sheet, const struct talp_sample *sample)
{
    const struct process_times *times = &sample->times;
    struct talp_devices devices = talp_devices_of(sample, 1);
    text_line(sheet, "Useful time:", text_format("%lu ns", times->useful));
    if (times->calls[SITE_MPI])
        text_line(sheet, "Not useful MPI:", text_format("%lu ns", times->mpi));
    if (times->calls[SITE_PARALLEL] || times->calls[SITE_TASK]) {
        text_line(sheet, "Not useful OMP Load Imbalance:", text_format("%lu ns", times->imbalance));
        text_line(sheet, "Not useful OMP Scheduling:", text_format("%lu ns", times->scheduling));
        text_line(sheet, "Not useful OMP Serialization:", text_format("%lu ns", times->serial));
    }
    if (times->calls[SITE_GPU])
        text_line(sheet, "Not useful GPU runtime:", text_format("%lu ns", times->gpu));
    if (devices.most_active > 0) {
        text_line(sheet, "Device useful time:", text_format("%.0f ns", devices.computing));
        text_line(sheet, "Device communication time:", text_format("%.0f ns", devices.copying));
    }
}

static void print_process(struct sheet sheet, const struct talp_process *process,
                          struct talp_sample sample)
{
    title(sheet, REGION_TITLE);
    text_line(sheet, "Name:", text_copy(sample.region));
    text_line(sheet, "Process:", text_format("%d (%s)", process->pid, process->host));
    number_line(sheet, "Rank:", process->rank, 0);
    text_line(sheet, "CpuSet:", text_format("[%s]", process->cpuset));
    text_line(sheet, "Elapsed time:", text_format("%lu ns", sample.times.elapsed));
    print_times(sheet, &sample);
    if (sample.times.cycles)
        number_line(sheet, "IPC:", ipc_of(&sample.times), 2);
}

static void print_nodes(struct sheet sheet, const struct talp_profile *profile)
{
    struct talp_cursor global = talp_global(profile);
    talp_nodes nodes = talp_nodes_of(&global);
    for (size_t node = 0; node < nodes.count; node++) {
        struct talp_node times = nodes.items[node];
        title(sheet, "Node Summary");
        number_line(sheet, "Node:", node, 0);
        text_line(sheet, "Useful time, mean and most:",
                  text_format("%.0f ns, %.0f ns", times.mean_useful, times.most_useful));
        text_line(sheet, "MPI time, mean and most:",
                  text_format("%.0f ns, %.0f ns", times.mean_mpi, times.most_mpi));
    }
    talp_nodes_free(&nodes);
}

static void print_summaries(struct sheet sheet, const struct talp_profile *profile, bool in_full)
{
    if (profile->is_cut_short)
        text_line(sheet, "Incomplete:", text_copy("the job did not finish"));
    for (struct talp_cursor cursor = {.profile = profile};
         profile->options & TALP_POP_METRICS && talp_next_region(&cursor);) {
        struct talp_metrics metrics = talp_metrics_of(profile, cursor.first, cursor.count);
        print_metrics(sheet, &metrics, in_full);
    }
    if (profile->options & TALP_NODE)
        print_nodes(sheet, profile);
    for (struct talp_cursor cursor = {.profile = profile};
         profile->options & TALP_PROCESS && talp_next_region(&cursor);)
        for (size_t i = 0; i < profile->processes.count; i++)
            print_process(sheet, &profile->processes.items[i], talp_sample_of(&cursor, i));
}

void talp_print(struct talp_profile *profile, FILE *stream, const char *prefix)
{
    talp_sort(profile);
    print_summaries((struct sheet){stream, prefix, LABEL_WIDTH}, profile, false);
}

void talp_write_text(struct talp_profile *profile, FILE *stream)
{
    talp_sort(profile);
    struct talp_cursor global = talp_global(profile);
    struct talp_metrics all = talp_metrics_of(profile, global.first, global.count);
    struct sheet heading = {stream, "", 31};
    title(heading, "TALP Common Data");
    text_line(heading, "DLB Version:", text_copy(TALP_VERSION));
    label(heading, "Timestamp:");
    talp_print_timestamp(stream, profile->timestamp);
    fputc('\n', stream);
    title(heading, "TALP Resources");
    number_line(heading, "Number of CPUs:", all.cpus, 0);
    number_line(heading, "Number of Nodes:", all.nodes, 0);
    number_line(heading, "Number of MPI processes:", all.ranks, 0);
    number_line(heading, "Number of GPUs:", all.devices.count, 0);
    print_summaries((struct sheet){stream, "", LABEL_WIDTH}, profile, true);
}

void talp_print_region(const struct talp_process *process, const struct talp_sample *sample,
                       FILE *stream, const char *prefix)
{
    static const char *const counts[SITE_KIND_COUNT] = {
        [SITE_MPI] = "Number of MPI calls:",
        [SITE_PARALLEL] = "Number of OpenMP parallels:",
        [SITE_TASK] = "Number of OpenMP tasks:",
        [SITE_GPU] = "Number of GPU runtime calls:"};
    struct sheet sheet = {stream, prefix, LABEL_WIDTH};
    title(sheet, REGION_TITLE);
    text_line(sheet, "Name:", text_copy(sample->region));
    text_line(sheet, "Elapsed Time:", duration(sample->times.elapsed));
    print_times(sheet, sample);
    text_line(sheet, "CpuSet:", text_format("[%s]", process->cpuset));
    for (int kind = 0; kind < SITE_KIND_COUNT; kind++)
        if (sample->times.calls[kind])
            number_line(sheet, counts[kind], sample->times.calls[kind], 0);
    if (sample->times.cycles)
        number_line(sheet, "IPC:", ipc_of(&sample->times), 2);
}

/* Reads the POP metrics of TALP's JSON, as DLB 3.5 to 3.7 write it, into an analysis's rows. */
#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/clock.h"
#include "base/text.h"
#include "compare/subject.h"
#include "segment/layout.h"

#define LARGEST_NUMBER 0x1p62
#define LARGEST_FILE (1 << 30)

struct talp_region {
    double cpus, threads, ranks, nodes, measurements, parallels, gpu_calls, gpus, cycles,
        instructions, elapsed;
    struct pop_sums sums;
    struct pop_efficiency efficiency;
};

#define FIELD(key, member, is_required)                        \
    {                                                          \
        key, offsetof(struct talp_region, member), is_required \
    }
static const struct {
    const char *key;
    size_t offset;
    bool is_required;
} fields[] = {
    FIELD("numCpus", cpus, true),
    FIELD("numOmpThreads", threads, false),
    FIELD("numMpiRanks", ranks, false),
    FIELD("numNodes", nodes, false),
    FIELD("numMeasurements", measurements, false),
    FIELD("numOmpParallels", parallels, false),
    FIELD("cycles", cycles, false),
    FIELD("instructions", instructions, false),
    FIELD("elapsedTime", elapsed, true),
    FIELD("usefulTime", sums.useful, true),
    FIELD("mpiTime", sums.mpi, false),
    FIELD("ompLoadImbalanceTime", sums.imbalance, false),
    FIELD("ompSchedulingTime", sums.scheduling, false),
    FIELD("parallelEfficiency", efficiency.parallel, true),
    FIELD("mpiParallelEfficiency", efficiency.mpi_parallel, false),
    FIELD("mpiCommunicationEfficiency", efficiency.mpi_communication, false),
    FIELD("mpiLoadBalance", efficiency.mpi_load_balance, false),
    FIELD("mpiLoadBalanceIn", efficiency.mpi_load_balance_in, false),
    FIELD("mpiLoadBalanceOut", efficiency.mpi_load_balance_out, false),
    FIELD("ompParallelEfficiency", efficiency.omp_parallel, false),
    FIELD("ompLoadBalance", efficiency.omp_load_balance, false),
    FIELD("ompSchedulingEfficiency", efficiency.omp_scheduling, false),
    FIELD("ompSerializationEfficiency", efficiency.omp_serialization, false),
    FIELD("numGpus", gpus, false),
    FIELD("numGpuRuntimeCalls", gpu_calls, false),
    FIELD("gpuRuntimeTime", sums.gpu, false),
    FIELD("deviceOffloadEfficiency", efficiency.device_offload, false),
    FIELD("gpuParallelEfficiency", efficiency.gpu_parallel, false),
    FIELD("gpuLoadBalance", efficiency.gpu_load_balance, false),
    FIELD("gpuCommunicationEfficiency", efficiency.gpu_communication, false),
    FIELD("gpuOrchestrationEfficiency", efficiency.gpu_orchestration, false),
};

static json_t *load(const char *path, struct error *error)
{
    char start[sizeof BYTE_ORDER_MARK] = "";
    json_error_t fault;
    struct stat status;
    if (!stat(path, &status) && status.st_size > LARGEST_FILE) {
        fail(error, "%s is over 1 GiB; select fewer regions when it is written", path);
        return NULL;
    }
    FILE *file = fopen(path, "re");
    if (!file) {
        fail(error, "cannot read %s: %s; check its path", path, strerror(errno));
        return NULL;
    }
    if (!fgets(start, sizeof start, file) || strcmp(start, BYTE_ORDER_MARK) != 0)
        rewind(file);
    json_t *root = json_loadf(file, JSON_DECODE_INT_AS_REAL, &fault);
    fclose(file);
    if (!root)
        fail(error, "%s:%d:%d: %s; copy the file again, or repeat the run", path, fault.line,
             fault.column, fault.text);
    return root;
}

/* Returns the key that is at fault, or NULL. */
static const char *read_fields(const json_t *object, struct talp_region *region)
{
    for (size_t i = 0; i < LENGTH(fields); i++) {
        const json_t *value = json_object_get(object, fields[i].key);
        double number = json_is_real(value) ? json_real_value(value) : NAN;
        if ((value || fields[i].is_required) && !(number >= 0 && number < LARGEST_NUMBER))
            return fields[i].key;
        *(double *)((char *)region + fields[i].offset) = number;
    }
    return NULL;
}

static int64_t whole(double number)
{
    return isfinite(number) ? (int64_t)number : NONE;
}

/* The format has 0 for what was not measured, and for the ratios of a region never entered. */
static struct region_row row_of(const struct subject *subject, const char *name,
                                const struct talp_region *read)
{
    double threads = fmax(read->cpus, read->threads); /* DLB 3.7 has only the first */
    struct region_row row = {
        .name = analysis_keep(&subject->analysis, text_copy(name)),
        .calls = whole(read->measurements),
        .processes = MAX(whole(read->ranks), 1),
        .threads = whole(threads),
        .elapsed_s = read->elapsed / 1e9,
        .sums = {read->sums.useful / 1e9, read->sums.mpi / 1e9, read->sums.imbalance / 1e9,
                 read->sums.scheduling / 1e9, NAN, NAN, NAN, NAN, NAN, read->sums.gpu / 1e9, NAN,
                 NAN, NAN, NAN, NAN},
        .total_s = threads * read->elapsed / 1e9,
        .idle_in_serial_s = NAN,
        .devices = MAX(whole(read->gpus), 0),
        .efficiency = read->efficiency,
        .cycles = fmax(read->cycles, 0),
        .instructions = fmax(read->instructions, 0),
        .ipc = share_of(read->instructions, read->cycles),
        .frequency_hz = read->cycles > 0 ? share_of(1e9 * read->cycles, read->sums.useful) : NAN,
        .work = subject->run.work};
    bool was_entered = read->elapsed > 0;
    row.lost_s = region_lost_time(&row);
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        row.causes[cause] = NAN;
    row.efficiency.thread_waiting = row.efficiency.mpi_serialization = row.efficiency.mpi_transfer =
        NAN;
    pop_clear_unused(&row.efficiency, was_entered && read->ranks > 0,
                     was_entered && (read->parallels > 0 || threads > (double)row.processes),
                     was_entered && read->gpus > 0);
    if (was_entered && read->gpu_calls > 0)
        row.efficiency.device_offload = read->efficiency.device_offload;
    row.efficiency.parallel = was_entered ? row.efficiency.parallel : NAN;
    return row;
}

/* TALP's own have no zone, and are local; git's have one. NONE if it is no time. */
static int64_t moment_of(const json_t *value)
{
    struct tm parts = {.tm_isdst = -1}, zone = {0};
    const char *text = json_string_value(value), *rest = text ? strptime(text, "%F", &parts) : NULL;
    rest = rest && *rest ? strptime(rest + 1, "%T", &parts) : NULL;
    if (!rest)
        return NONE;
    time_t moment = strptime(rest + strspn(rest, ".0123456789"), "%z", &zone)
                        ? timegm(&parts) - zone.tm_gmtoff
                        : mktime(&parts);
    return moment >= 0 && moment < INT64_MAX / SECOND ? moment * SECOND : NONE;
}

static void read_run(struct subject *subject, const json_t *root)
{
    static const char *const tags[][2] = {{"gitCommit", "commit"}, {"gitBranch", "branch"}};
    const struct analysis *analysis = &subject->analysis;
    const json_t *metadata = json_object_get(root, "metadata");
    int64_t moment = moment_of(json_object_get(metadata, "gitTimestamp"));
    moment = moment == NONE ? moment_of(json_object_get(root, "timestamp")) : moment;
    subject->result.runs.items->started = MAX(moment, 0);
    for (size_t i = 0; i < LENGTH(tags); i++) {
        const char *value = json_string_value(json_object_get(metadata, tags[i][0]));
        if (value)
            *LIST_ADD(subject->result.tags) =
                (struct result_tag){text_copy(tags[i][1]), text_copy(value)};
    }
    struct table run = run_table(&subject->run);
    table_clear_row(&run, &subject->run);
    subject->run.kind = "talp";
    subject->run.started = moment == NONE ? NULL : date_of(analysis, moment);
    subject->run.complete = !json_is_true(json_object_get(root, "incomplete"));
    subject->run.times_perturbed = false;
}

static bool read_regions(struct subject *subject, json_t *regions, const char *path,
                         const char *focus, struct error *error)
{
    const char *name = NULL;
    json_t *object = NULL;
    LIST_ADD(subject->regions)->name = NULL;
    json_object_foreach(regions, name, object)
    {
        struct talp_region read = {0};
        const char *key = read_fields(object, &read);
        if (key)
            return fail(error,
                        "%s: Application.\"%.100s\".%s is missing, or is no number from 0 up; "
                        "use the file as TALP wrote it",
                        path, name, key);
        struct region_row row = row_of(subject, name, &read);
        if (strcmp(name, focus) != 0) {
            *LIST_ADD(subject->regions) = row;
            continue;
        }
        subject->regions.items[0] = row;
        subject->run.ranks = MAX(whole(read.ranks), 0);
        subject->run.nodes = whole(read.nodes);
        subject->run.threads = row.threads;
        subject->run.elapsed_s = row.elapsed_s;
    }
    return subject->regions.items->name ||
           fail(error,
                "%s: Application has no region \"%.100s\"; name one that it has with --region",
                path, focus);
}

bool subject_read_talp(struct subject *subject, const char *path, const char *region,
                       struct error *error)
{
    result_begin_empty(&subject->result);
    analysis_open(&subject->analysis, &subject->result, WHOLE_RUN, error);
    json_t *root = load(path, error), *regions = json_object_get(root, "Application");
    if (root && !json_is_object(regions))
        fail(error,
             "%s has no object \"Application\"; give a result of eaves, or the JSON that TALP "
             "writes "
             "with --talp-summary=pop-metrics",
             path);
    read_run(subject, root);
    bool is_read = json_is_object(regions) &&
                   read_regions(subject, regions, path, region ? region : GLOBAL_NAME, error);
    analysis_own(&subject->analysis, subject->regions.items);
    json_decref(root);
    return is_read;
}

#include "count/trace/simulation.h"

#include "base/hash.h"
#include "base/pages.h"
#include "count/records.h"

#define MOST_RECORDS (1U << 18)

static struct cache_shape shapes[CACHE_LEVELS];

bool simulation_start(void)
{
    return cache_shapes_read(shapes);
}

struct simulation *simulation_new(bool has_gaps)
{
    struct simulation *simulation = pages_new(sizeof *simulation);
    return simulation && caches_start(&simulation->caches, shapes, has_gaps) ? simulation : NULL;
}

/* The job's threads are taken to be spread evenly over the node's last caches, and to fill it if
 * there are enough of them. */
static uint32_t threads_per_last_cache(void)
{
    const struct segment_header *header = host->segment->header;
    uint64_t cpus = host->cpu_count, sharers = MIN(shapes[CACHE_LEVELS - 1].sharers, cpus);
    uint64_t busy = (uint64_t)MAX(header->world_size, 1) * MAX(header->peak_threads, 1);
    return (uint32_t)howmany(MIN(busy, cpus) * sharers, cpus);
}

/* The child of a fork has a segment of its own. */
static void begin_life(struct simulation *simulation)
{
    simulation->life = *host->life;
    simulation->open = NULL;
    index_clear(&simulation->records);
}

void simulation_prepare(struct simulation *simulation, const struct bank *bank)
{
    const struct label *label = &bank->label;
    bool is_measured = host->is_measured();
    if (simulation->life != *host->life)
        begin_life(simulation);
    uint64_t key = hash_combine(hash_combine(label->thread, label->sets.process),
                                (uint64_t)label->sets.thread << 32 | simulation->life);
    simulation->label = *label;
    simulation->label_number = host->counts_blocks && bank->is_wanted && is_measured
                                   ? index_number(&simulation->labels, key / 2)
                                   : 0;
    simulation->fs_base = system_thread_pointer();
    if (!is_measured)
        return;
    caches_share(&simulation->caches, shapes, threads_per_last_cache());
    for (int level = 0; level < CACHE_LEVELS; level++) {
        const struct cache *cache = &simulation->caches.levels[level];
        host->segment->header->traces.cache_lines[level] = cache->sets * cache->ways;
    }
}

static __attribute__((noinline)) uint32_t find_record(struct simulation *simulation,
                                                      const struct basic_block *block,
                                                      const struct script_access *access)
{
    uint32_t *offset = simulation->records.count < MOST_RECORDS
                           ? index_at(&simulation->records,
                                      (uint64_t)simulation->label_number << 32 | access->number)
                           : NULL;
    struct segment_traffic *record =
        offset && !*offset ? records_add(&simulation->open, BLOCK_TRAFFIC, sizeof *record) : NULL;
    if (record) {
        const struct label *label = &simulation->label;
        *record = (struct segment_traffic){
            records_code(&graph.routines[block->routine], block->address + access->offset),
            label->sets,
            .thread = label->thread ? label->thread : host->segment->header->main_thread};
        *offset = records_offset(record);
    }
    return offset ? *offset : 0;
}

static struct traffic *traffic_of(struct simulation *simulation, uint32_t block,
                                  const struct script_access *access)
{
    __typeof__(*simulation->latest) *latest = &simulation->latest[access->number];
    if (!simulation->label_number)
        return &simulation->unrecorded;
    if (latest->label_number != simulation->label_number) {
        latest->label_number = simulation->label_number;
        latest->record = find_record(simulation, &graph.blocks[block], access);
    }
    return latest->record
               ? &((struct segment_traffic *)segment_at(host->segment, latest->record))->traffic
               : &simulation->unrecorded;
}

static ALWAYS_INLINE void touch(struct caches *caches, uintptr_t address, uint64_t size,
                                bool writes, struct traffic *traffic)
{
    for (uint64_t line = address / CACHE_LINE; line <= (address + size - 1) / CACHE_LINE; line++)
        caches_touch(caches, line, writes, traffic);
}

static __attribute__((noinline)) void follow_unusual(struct simulation *simulation,
                                                     const struct script_access *access,
                                                     const uint64_t *words, struct traffic *traffic)
{
    const struct memory_operand *operand = &access->operand;
    uint64_t times = script_repetitions(access, words), size = times * operand->size;
    traffic->accesses += times * access->count;
    for (unsigned lane = 0; size && lane < operand->lanes; lane++) {
        uintptr_t address = script_address(access, words, lane, simulation->fs_base);
        if (operand->is_streaming)
            caches_stream(&simulation->caches, address, traffic);
        else
            touch(&simulation->caches, address, size, operand->writes, traffic);
    }
}

void simulation_follow(struct simulation *simulation, uint32_t block, const uint64_t *words)
{
    const struct script_access *access = scripts[block].accesses;
    for (const struct script_access *end = access + scripts[block].access_count; access < end;
         access++) {
        struct traffic *traffic = traffic_of(simulation, block, access);
        if (UNLIKELY(!access->is_plain)) {
            follow_unusual(simulation, access, words, traffic);
            continue;
        }
        traffic->accesses += access->count;
        touch(&simulation->caches, words[access->word], access->operand.size,
              access->operand.writes, traffic);
    }
}

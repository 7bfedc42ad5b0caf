/* The runtime's shared structures, from several threads at once. `make soak` adds TSan. */
#include "unit.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "runtime/container.h"
#include "runtime/objects.h"
#include "runtime/regions/registry.h"
#include "runtime/unwind.h"

#define THREADS 4
#define ITEMS 5000

struct process process = {.life = 1, .active = true};

void container_send_binary(const char *path __attribute__((unused)))
{
}

typedef uintptr_t item_maker(unsigned item);

static struct worker {
    pthread_t thread;
    item_maker *make;
    uintptr_t made[ITEMS];
} workers[THREADS];

static pthread_barrier_t start;

static void *work(void *argument)
{
    struct worker *worker = argument;
    pthread_barrier_wait(&start);
    for (unsigned item = 0; item < ITEMS; item++)
        worker->made[item] = worker->make(item);
    return NULL;
}

static void race(item_maker *make)
{
    for (int i = 0; i < THREADS; i++) {
        workers[i].make = make;
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
}

static void assert_all_agree(void)
{
    for (int i = 1; i < THREADS; i++)
        assert_memory_equal(workers[i].made, workers[0].made, sizeof workers[0].made);
}

static int set_up(void **state __attribute__((unused)))
{
    char path[] = "/tmp/eaves-unit-XXXXXX";
    int folder = open(mkdtemp(path), O_DIRECTORY);
    assert_true(segment_create(&process.segment, folder, "segment"));
    close(folder);
    folder_remove(path);
    objects_start();
    return pthread_barrier_init(&start, NULL, THREADS);
}

static uintptr_t take_block(unsigned item)
{
    struct block *block =
        segment_allocate(&process.segment, SHARE_core, BLOCK_TEXT, BLOCK_SIZE * (1 + item % 3));
    block->thread++;
    return (uintptr_t)block;
}

TEST(no_block_is_given_twice)
{
    race(take_block);
    for (int i = 0; i < THREADS; i++)
        for (int item = 0; item < ITEMS; item++)
            assert_int_equal(((struct block *)workers[i].made[item])->thread, 1);
}

static struct eaves_region *numbered_region(unsigned number)
{
    char name[16];
    int status = 0;
    snprintf(name, sizeof name, "region %u", number);
    struct eaves_region *region = region_named(name, &status);
    region_record(region);
    return region;
}

static uintptr_t end_out_of_turn(unsigned item)
{
    struct eaves_region *first = numbered_region(item / 2), *second = numbered_region(ITEMS + item);
    return set_without(set_with(set_with(REGION_SET_GLOBAL, first), second), first);
}

TEST(threads_get_the_same_regions_and_sets)
{
    race(end_out_of_turn);
    assert_all_agree();
    for (unsigned item = 0; item < ITEMS; item++)
        assert_int_equal(workers[0].made[item],
                         set_with(REGION_SET_GLOBAL, numbered_region(ITEMS + item)));
}

/* There are more addresses than entries in the cache, and entries expire as after dlclose. */
static uintptr_t look_up(unsigned item)
{
    if (item % 1000 == 0)
        FETCH_ADD(process.generation, 1);
    struct code_info info = unwind_look_up((uintptr_t)_assert_true + item);
    return info.code.address - item;
}

TEST(the_unwinders_cache_never_mixes_addresses)
{
    race(look_up);
    assert_all_agree();
    for (int item = 0; item < ITEMS; item++)
        assert_int_equal(workers[0].made[item], workers[0].made[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_block_is_given_twice),
        cmocka_unit_test(threads_get_the_same_regions_and_sets),
        cmocka_unit_test(the_unwinders_cache_never_mixes_addresses),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}

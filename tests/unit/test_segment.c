/* Segments written with the real writer, read whole, torn and damaged. */
#include "unit.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/files.h"
#include "merge/fold.h"
#include "segment/totals.h"
#include "segment/writer.h"

#define CPU (7 * MILLISECOND)

static struct segment segment;

static void create(struct segment *created)
{
    char path[] = "/tmp/eaves-unit-XXXXXX";
    int folder = open(mkdtemp(path), O_DIRECTORY);
    assert_true(segment_create(created, folder, "segment"));
    close(folder);
    folder_remove(path);
}

static int write_segment(void **state __attribute__((unused)))
{
    create(&segment);
    struct segment_thread *thread =
        (void *)segment_allocate(&segment, SHARE_core, BLOCK_THREAD, sizeof *thread);
    uint32_t owner = segment_offset(&segment, thread), parent = 0;
    struct block *frames = NULL, *tallies = NULL;
    for (uint64_t depth = 0; depth < 60; depth++) {
        struct segment_frame *frame =
            segment_reserve(&segment, SHARE_core, &frames, BLOCK_FRAMES, sizeof *frame, owner);
        *frame = (struct segment_frame){.code.address = depth, .parent = parent};
        parent = segment_offset(&segment, frame);
        block_commit(frames);
    }
    struct segment_tally *tally =
        segment_reserve(&segment, SHARE_core, &tallies, BLOCK_TALLIES, sizeof *tally, owner);
    *tally = (struct segment_tally){.frame = parent, .samples = 1, .cpu = 4 * MILLISECOND};
    block_commit(tallies);
    thread->cpu = CPU;
    thread->sampled_up_to = tally->cpu;
    thread->last_tally = segment_offset(&segment, tally);
    block_commit(&thread->block);
    segment.header->main_thread = owner;
    segment.header->magic = SEGMENT_MAGIC;
    return 0;
}

static void fold_image(unsigned char *image, size_t size, struct result *result)
{
    struct segment_reader reader;
    struct catalogue catalogue = {.result = result};
    struct entry_header entry = {.seen = {SECOND, SECOND, SECOND}, .last_alive = SECOND};
    *result = (struct result){0};
    LIST_ADD(result->runs)->elapsed = SECOND;
    catalogue_named_region(&catalogue, GLOBAL_NAME);
    void **own = fold_sources_new();
    if (segment_reader_open(&reader, image, size))
        fold_process(&(struct fold){.result = result,
                                    .catalogue = &catalogue,
                                    .sources = own,
                                    .wants_only_times = true,
                                    .reader = &reader,
                                    .entry = &entry});
    fold_sources_free(own);
    segment_reader_free(&reader);
    catalogue_free(&catalogue);
    free(image);
}

static unsigned char *copy_image(size_t size)
{
    return memcpy(segment_image_new(size), segment.header, size);
}

TEST(time_after_the_last_sample_goes_to_that_sample)
{
    struct result result;
    fold_image(copy_image(segment.header->allocated), segment.header->allocated, &result);
    /* The second row is the rest of the thread's life, which it spent blocked. */
    assert_int_equal(result.samples.count, 2);
    assert_int_equal(result.samples.items->cpu, CPU);
    assert_int_equal(result.samples.items[1].cpu, 0);
    assert_in_range(result.samples.items[0].wall + result.samples.items[1].wall, SECOND - 2,
                    SECOND);
    assert_int_equal(result.contexts.count, 60);
    assert_int_equal(result.thread_times.items->time[STATE_USEFUL], SECOND);
    result_free(&result);
}

static void assert_sound(struct result *result)
{
    LIST_EACH (sample, result->samples) {
        assert_in_range(sample->thread, 0, result->threads.count - 1);
        assert_in_range(sample->context, 0, result->contexts.count - 1);
    }
    LIST_EACH (context, result->contexts)
        assert_true(context->parent < context - result->contexts.items);
    result_free(result);
}

TEST(any_truncation_or_damage_gives_a_sound_result)
{
    struct result result;
    size_t size = segment.header->allocated;
    for (size_t kept = 0; kept < size; kept += 97) {
        fold_image(copy_image(kept), kept, &result);
        assert_sound(&result);
    }
    for (size_t place = 0; place < size; place++) {
        unsigned char *image = copy_image(size);
        image[place] ^= place % 3 ? 0xff : 0x04;
        fold_image(image, size, &result);
        assert_sound(&result);
    }
}

TEST(a_full_timeline_halves_and_keeps_its_totals)
{
    struct time_axis axis = {4, 0};
    uint64_t rows[TIME_BUCKETS];
    for (uint64_t boundary; (boundary = time_axis_next_boundary(&axis)) < 100000;) {
        uint64_t *row = time_axis_add_row(&axis, rows, 1);
        if (row)
            *row = boundary;
    }
    assert_int_equal(axis.shift, 10);
    for (uint64_t row = 0; row < axis.filled; row++)
        assert_int_equal(rows[row], (row + 1) << 10);
}

TEST(a_wait_becomes_idling_when_the_team_ends)
{
    static struct segment_thread worker = {
        .state = STATE_OMP_WAIT, .totals.ticks[STATE_TEAM_USEFUL] = 30, .team_end = 1050};
    struct thread_totals totals = thread_totals_at(&worker, 1000, 1100);
    assert_int_equal(totals.ticks[STATE_OMP_WAIT], 20);
    assert_int_equal(totals.ticks[STATE_IDLE], 50);
}

static size_t flood(struct segment *small, enum share share)
{
    size_t taken = 0;
    while (segment_allocate(small, share, BLOCK_TEXT, BLOCK_SIZE))
        taken += BLOCK_SIZE;
    return taken;
}

TEST(a_share_that_runs_out_stops_alone)
{
    struct segment small;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, usual.rlim_max});
    create(&small);
    setrlimit(RLIMIT_FSIZE, &usual);

    assert_in_range(flood(&small, SHARE_mpi), small.size / 8 * 7, small.size);
    assert_int_equal(small.header->full_shares, 1 << SHARE_mpi);
    assert_int_equal(small.header->losses[LOSS_SEGMENT_FULL], 1);

    struct block *open_block = NULL;
    assert_non_null(segment_reserve(&small, SHARE_openmp, &open_block, BLOCK_SITES, 8, 0));
    assert_null(segment_reserve(&small, SHARE_mpi, &open_block, BLOCK_SITES, 8, 0));

    size_t reserve = small.size / 8 / SHARE_COUNT;
    for (int share = 0; share < SHARE_COUNT; share++)
        if (share != SHARE_mpi)
            assert_in_range(flood(&small, share), reserve - 2 * BLOCK_SIZE, reserve);
    assert_int_equal(small.header->full_shares, (1 << SHARE_COUNT) - 1);
    assert_true(small.header->allocated <= small.size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_after_the_last_sample_goes_to_that_sample),
        cmocka_unit_test(any_truncation_or_damage_gives_a_sound_result),
        cmocka_unit_test(a_full_timeline_halves_and_keeps_its_totals),
        cmocka_unit_test(a_wait_becomes_idling_when_the_team_ends),
        cmocka_unit_test(a_share_that_runs_out_stops_alone),
    };
    return cmocka_run_group_tests(tests, write_segment, NULL);
}

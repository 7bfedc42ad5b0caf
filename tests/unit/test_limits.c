/* A node's limits, from made-up files of both versions of cgroups. */
#include "unit.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "node/limits.h"

struct file {
    const char *path, *text;
};

static void make_folders(char *path, size_t root_length)
{
    for (char *end = path + root_length; (end = strchr(end + 1, '/'));) {
        *end = '\0';
        mkdir(path, 0700);
        *end = '/';
    }
}

static void remove_with_folders(char *path, size_t root_length)
{
    while (strlen(path) >= root_length && !remove(path))
        *strrchr(path, '/') = '\0';
}

static struct node_limits limits_from(const struct file *files)
{
    char root[] = "/tmp/eaves-limits-XXXXXX";
    assert_non_null(mkdtemp(root));
    text_list paths = {0};
    for (const struct file *file = files; file->path; file++) {
        char *path = *LIST_ADD(paths) = text_format("%s/%s", root, file->path);
        make_folders(path, strlen(root));
        FILE *stream = fopen(path, "w");
        assert_true(stream && fputs(file->text, stream) >= 0 && !fclose(stream));
    }
    struct node_limits limits = node_limits_read(root);
    LIST_EACH (path, paths)
        remove_with_folders(*path, strlen(root));
    text_list_free(&paths);
    return limits;
}
#define LIMITS(...) \
    limits_from((struct file[]){{"proc/meminfo", "MemTotal:   8000 kB\n"}, __VA_ARGS__, {0}})

TEST(version_2_takes_the_tightest_of_the_ancestors)
{
    struct node_limits limits =
        LIMITS({"proc/self/cgroup", "0::/job/step\n"}, {"proc/vmstat", "pgfault 9\noom_kill 3\n"},
               {"sys/fs/cgroup/job/step/cpu.max", "max 100000\n"},
               {"sys/fs/cgroup/job/step/memory.max", "max\n"},
               {"sys/fs/cgroup/job/cpu.max", "150000 100000\n"},
               {"sys/fs/cgroup/job/memory.max", "4096000\n"},
               {"sys/fs/cgroup/job/cpu.stat", "nr_periods 9\nnr_throttled 7\nthrottled_usec 50\n"},
               {"sys/fs/cgroup/cpu.max", "400000 100000\n"});
    assert_int_equal(limits.quota, 150000);
    assert_int_equal(limits.period, 100000);
    assert_int_equal(limits.periods, 9);
    assert_int_equal(limits.throttled_periods, 7);
    assert_int_equal(limits.throttled, 50 * MICROSECOND);
    assert_int_equal(limits.memory_limit, 4096000);
    assert_int_equal(limits.memory_kills, 3);
}

TEST(version_1_in_a_container_has_its_group_at_the_top)
{
    struct node_limits limits =
        LIMITS({"proc/self/cgroup", "5:memory:/docker/ab\n3:cpu,cpuacct:/docker/ab\n2:cpuset:/\n"},
               {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n"},
               {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"},
               {"sys/fs/cgroup/cpu/cpu.stat", "nr_periods 4\nnr_throttled 2\nthrottled_time 70\n"},
               {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"});
    assert_int_equal(limits.quota, 50000);
    assert_int_equal(limits.throttled, 70);
    assert_int_equal(limits.memory_limit, 8000 << 10);
}

TEST(a_node_without_cgroups_has_only_its_memory)
{
    struct node_limits limits = LIMITS({"proc/vmstat", ""});
    assert_int_equal(limits.quota, 0);
    assert_int_equal(limits.memory_limit, 8000 << 10);
    assert_int_equal(limits.memory_kills, NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_tightest_of_the_ancestors),
        cmocka_unit_test(version_1_in_a_container_has_its_group_at_the_top),
        cmocka_unit_test(a_node_without_cgroups_has_only_its_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

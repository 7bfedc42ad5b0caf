/* Some programs pass their environment on by a way that the runtime cannot follow: Apptainer by
 * Go's raw system calls, and Slurm's commands in a message. So it is changed before they read it.
 */
#include <stdlib.h>
#include <string.h>

#include "runtime/container.h"
#include "runtime/process_life.h"
#include "segment/launchers.h"
#include "segment/preload.h"

/* A variable that is there already keeps its place, where Go looks for it. */
static void preload_instead(const char *gate)
{
    const char *old = getenv("LD_PRELOAD");
    char list[preload_room(old, gate)];
    setenv("LD_PRELOAD", preload_with(list, old, gate), true);
}

/* It then has a /dev/shm of its own. The options end at the second word that follows none: the
 * first is the verb, and the second the image. */
static bool asks_for_containment(char *const *words)
{
    for (int plain = 0; *++words && plain < 2;) {
        const char *word = *words;
        if (!strcmp(word, "--contain") ||
            (word[0] == '-' && word[1 + strspn(word + 1, "efipuw")] == 'c'))
            return true;
        plain += word[0] != '-' && (!plain || words[-1][0] != '-');
    }
    return getenv("APPTAINER_CONTAIN");
}

/* Without a copy, eaves's own folder may still be one that the site binds. */
static void hand_to_apptainer(char *const *words)
{
    char gate[PATH_MAX] = "";
    bool is_sealed = asks_for_containment(words);
    if (is_sealed)
        process_count_loss(LOSS_CONTAINER);
    if (is_sealed || container_find_copy(gate))
        preload_instead(gate);
}

/* mpirun starts its daemons with srun, and their ranks belong with those that it starts itself. */
static bool starts_daemons(char *const *words)
{
    while (*++words)
        if (is_launcher(basename(*words)) && strcmp(basename(*words), "eaves") != 0)
            return true;
    return false;
}

/* A further step or job of a site's is a run of its own. */
static void hand_to_slurm(char *const *words, bool starts_step)
{
    struct node node;
    if (starts_step && starts_daemons(words))
        return;
    if (starts_step && node_visit(&node, &process.run))
        STORE(node.board->has_steps, true);
    unsetenv(RUN_VARIABLE);
    preload_instead("");
}

static void hand_over(int count, char **words)
{
    KEEP_ERRNO;
    const char *name = program_invocation_short_name;
    process_start();
    if (count < 1 || !process.run.sample_period)
        return;
    if (process.active && (!strcmp(name, "apptainer") || !strcmp(name, "singularity")))
        hand_to_apptainer(words);
    else if (process.run.is_step &&
             (!strcmp(name, "srun") || !strcmp(name, "sbatch") || !strcmp(name, "salloc")))
        hand_to_slurm(words, !strcmp(name, "srun"));
}

/* glibc gives these the program's arguments, which a constructor loses when the linker merges it.
 */
__attribute__((section(".init_array"), used)) static void (*at_load)(int, char **) = hand_over;

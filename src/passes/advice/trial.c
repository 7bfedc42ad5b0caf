#include "passes/advice/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "passes/advice/inputs/compile_commands.h"
#include "passes/advice/inputs/remarks.h"
#include "passes/advice/patch.h"

#define LARGEST_LOG (1 << 20)
/* Options that name a file to write, with it or before it; and those that write by themselves. */
#define WRITES_TO_NEXT \
    "@(-o|--output|-MF|-MT|-MQ|-MJ|-dumpdir|-dumpbase|-aux-info|--serialize-diagnostics)"
#define WRITES                                                                                \
    "@(-o?*|--output=*|-M?(M)D|-MP|-M[FTQJ]?*|-Wp,-M*|-Wa,-a*|?(-)-save-temps*|-fopt-info*|-" \
    "fdump-*|"                                                                                \
    "-foptimization-record-*|-fsave-optimization-record*|-ftime-trace*|-fdeps-*|-flto*|-Werror*)"
#define MODULE_FOLDER "@(-J|-module|-module-dir)"

/* Of one file. */
struct trial {
    const struct analysis *analysis;
    struct result *result;
    const struct insertion *first, *end;
    const char *path, *folder, *copy;
    const struct compile_command *command;
    struct error *error;
};

static bool is_same_file(const struct analysis *analysis, const char *folder, const char *named,
                         const char *path)
{
    char *one = realpath(plain_path(analysis, folder, named), NULL), *other = realpath(path, NULL);
    bool is_same = one && other && !strcmp(one, other);
    free(one);
    free(other);
    return is_same;
}

static bool find_command(struct trial *trial, const command_list *commands)
{
    LIST_EACH (command, *commands)
        if (command->words.count && !strcmp(path_base(command->file), path_base(trial->path)) &&
            is_same_file(trial->analysis, command->folder, command->file, trial->path))
            trial->command = command;
    return trial->command;
}

static bool copy_lines(const struct trial *trial, FILE *from, FILE *to)
{
    const struct insertion *next = trial->first;
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length;
    for (int64_t number = 1; (length = getline(&line, &capacity, from)) > 0; number++) {
        const byte_list *kept = exact_line(trial->result, trial->first->file, number);
        if (kept && (kept->count != (size_t)length || memcmp(kept->items, line, kept->count) != 0))
            break;
        if (next < trial->end && next->line == number)
            fputs(next++->text, to);
        fwrite(line, 1, (size_t)length, to);
    }
    free(line);
    return length <= 0 && next == trial->end;
}

static bool write_copy(const struct trial *trial)
{
    FILE *from = fopen(trial->path, "re"), *to = from ? fopen(trial->copy, "we") : NULL;
    bool is_whole =
        to ? copy_lines(trial, from, to) ||
                 fail(trial->error, "%s has changed since the run; repeat `eaves advise`",
                      trial->path)
           : fail(trial->error, "cannot copy %s: %s; leave out --build", trial->path,
                  strerror(errno));
    if (from)
        fclose(from);
    return (!to || !fclose(to) ||
            fail(trial->error, "cannot write in %s; set TMPDIR", trial->folder)) &&
           is_whole;
}

/* The user's command, for the copy. Modules are still read from where the build keeps them. */
static text_list words_for(const struct trial *trial)
{
    const struct compile_command *command = trial->command;
    bool is_fortran = trial->first->loop->language == LANGUAGE_FORTRAN;
    text_list words = {0};
    for (char **word = command->words.items, **end = word + command->words.count; word < end;
         word++) {
        if (text_matches(*word, WRITES_TO_NEXT, 0))
            word += word + 1 < end;
        else if (text_matches(*word, MODULE_FOLDER, 0) || text_starts_with(*word, "-J"))
            text_list_format(&words, "-I%s", text_starts_with(*word, "-J") ? *word + 2 : "");
        else if (!text_matches(*word, WRITES, 0) &&
                 !is_same_file(trial->analysis, command->folder, *word, trial->path))
            text_list_copy(&words, *word);
    }
    char *flags = text_copy(patch_of(trial->analysis)->flags), *rest = flags,
         *own = path_folder(trial->path);
    for (char *flag; (flag = strtok_r(rest, " ", &rest));)
        text_list_copy(&words, flag);
    text_list_format(&words, "%s%s", is_fortran ? "-I" : "-iquote", own);
    if (is_fortran)
        text_list_format(&words, "-J%s", trial->folder);
    text_list_copy(&words, "-fsave-optimization-record");
    text_list_copy(&words, "-c");
    text_list_copy(&words, trial->copy);
    text_list_copy(&words, "-o");
    text_list_format(&words, "%s/trial.o", trial->folder);
    free(flags);
    free(own);
    return words;
}

static const char *first_error(const struct trial *trial, const char *log)
{
    char *text = file_read_text(log, LARGEST_LOG);
    const char *found = text ? strcasestr(analysis_keep(trial->analysis, text), "error") : NULL;
    found = found ? found : text ? text : "";
    return analysis_text(trial->analysis, "%.*s", (int)MIN(strcspn(found, "\n"), 200), found);
}

static bool compile(const struct trial *trial)
{
    text_list words = words_for(trial);
    const char *log = analysis_text(trial->analysis, "%s/log", trial->folder);
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0;
    *LIST_ADD(words) = NULL;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    /* glibc 2.28 has no action for the folder. */
    int here = open(".", O_PATH | O_CLOEXEC);
    int cause = chdir(trial->command->folder)
                    ? errno
                    : posix_spawnp(&child, *words.items, &actions, NULL, words.items, environ);
    (void)!fchdir(here);
    close(here);
    posix_spawn_file_actions_destroy(&actions);
    text_list_free(&words);
    if (cause)
        return fail(trial->error,
                    "cannot run %s in %s: %s; set up the build's environment, or leave out --build",
                    *trial->command->words.items, trial->command->folder, strerror(cause));
    return (waitpid(child, &status, 0) == child && !status) ||
           fail(trial->error,
                "the patched copy of %s does not compile (%s); check that the build itself does",
                trial->path, first_error(trial, log));
}

static void refuse(const struct trial *trial, const struct insertion *insertion, const char *reason)
{
    LIST_EACH (reading, trial->result->readings) {
        const struct result_loop *loop = &trial->result->loops.items[reading->loop];
        if (loop->file == insertion->file && loop->line == insertion->line && !reading->refusal)
            reading->refusal = text_valid(reason);
    }
    say("left out the directive for %s, which stayed scalar: %s", insertion->loop->row->name,
        reason);
}

/* A compiler may name any line of the loop, or its directive's. */
static void judge_remarks(const struct trial *trial, const remark_list *remarks)
{
    int64_t shift = 0;
    for (const struct insertion *each = trial->first; each < trial->end; each++) {
        int64_t first = each->line + shift;
        const struct remark *best = NULL;
        for (const char *at = each->text; (at = strchr(at, '\n')); at++)
            shift++;
        LIST_EACH (remark, *remarks)
            if (!strcmp(path_base(remark->file), path_base(trial->copy)) && remark->line >= first &&
                remark->line <= each->loop->reading->last_line + shift &&
                (!best || remark->cause > best->cause))
                best = remark;
        if (each->is_for_vectors && (!best || best->cause != REMARK_CAUSE_VECTORIZED))
            refuse(trial, each, best && *best->text ? best->text : "it gave no reason");
    }
}

static bool read_remarks(const struct trial *trial)
{
    text_list names = folder_names(trial->folder, "");
    remark_list remarks = {0};
    bool has_records = false;
    LIST_EACH (name, names) {
        const struct record_format *format = record_format_of(*name);
        size_t size;
        char *text =
            format ? records_read(analysis_text(trial->analysis, "%s/%s", trial->folder, *name),
                                  &size, trial->error)
                   : NULL;
        has_records |= text && format->read(text, size, &remarks, trial->error);
        free(text);
    }
    if (has_records)
        judge_remarks(trial, &remarks);
    remarks_free(&remarks);
    text_list_free(&names);
    return has_records || fail(trial->error,
                               "%s left no optimisation records that eaves can read, as GCC and "
                               "Clang do; leave out --build",
                               *trial->command->words.items);
}

/* A header has no command of its own. */
static bool try_file(struct trial *trial, const command_list *commands)
{
    if (!find_command(trial, commands)) {
        for (const struct insertion *each = trial->first; each < trial->end; each++)
            if (each->is_for_vectors)
                refuse(trial, each,
                       "the build has no command for its file, so it could not be tried");
        return true;
    }
    char *folder = text_format("%s/eaves-trial-XXXXXX", temporary_folder());
    analysis_keep(trial->analysis, folder);
    if (!mkdtemp(folder))
        return fail(trial->error, "cannot write in %s: %s; set TMPDIR", temporary_folder(),
                    strerror(errno));
    trial->folder = analysis_keep(trial->analysis, memory_check(realpath(folder, NULL)));
    trial->copy = analysis_text(trial->analysis, "%s/%s", trial->folder, path_base(trial->path));
    bool is_tried = write_copy(trial) && compile(trial) && read_remarks(trial);
    folder_remove(folder);
    return is_tried;
}

bool trial_run(struct result *result, struct query query, const char *build, struct error *error)
{
    struct analysis analysis = {0};
    command_list commands = {0};
    bool is_tried = compile_commands_read(build, &commands, error) &&
                    analysis_open(&analysis, result, query, error);
    const struct patch *patch = is_tried ? patch_of(&analysis) : &(struct patch){0};
    const struct insertion *all = patch->insertions.items, *last = all + patch->insertions.count;
    for (const struct insertion *first = all, *end = first; is_tried && first < last; first = end) {
        while (end < last && end->file == first->file)
            end++;
        progress("compiling the patched copies", (unsigned long)(first - all),
                 patch->insertions.count);
        struct trial trial = {
            &analysis, result, first, end, result->files.items[first->file].path, .error = error};
        is_tried = try_file(&trial, &commands);
    }
    progress(NULL, 0, 0);
    analysis_free(&analysis);
    compile_commands_free(&commands);
    return is_tried;
}

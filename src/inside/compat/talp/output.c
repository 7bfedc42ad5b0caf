/* Messages and reports. They go to descriptor 2 in one piece each, and leave the program's own
 * streams alone. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "compat/talp/talp.h"

struct message {
    FILE *stream;
    char *prefix;
    struct text_buffer buffer;
};

static char *line_prefix(void)
{
    unsigned parts = talp.options.prefix;
    char *fields = text_copy("");
    if (parts & PREFIX_TIME)
        text_append(&fields, ":%ld", (long)time(NULL));
    if (parts & PREFIX_NODE)
        text_append(&fields, ":%s", talp.self.host);
    if (parts & PREFIX_RANK)
        text_append(&fields, ":%d", talp.self.rank);
    if (parts & PREFIX_PID)
        text_append(&fields, ":%d", talp.self.pid);
    if (parts & PREFIX_THREAD)
        text_append(&fields, ":%ld", syscall(SYS_gettid));
    char *prefix = text_format("DLB[%s]: ", fields + !!*fields);
    free(fields);
    return prefix;
}

static void begin_message(struct message *message)
{
    message->prefix = line_prefix();
    message->stream = text_open(&message->buffer);
}

static void send_message(struct message *message)
{
    fclose(message->stream);
    for (ssize_t sent = 0, piece = 0;
         !talp.options.silent && (size_t)sent < message->buffer.size && piece >= 0; sent += piece)
        piece = TEMP_FAILURE_RETRY(
            write(STDERR_FILENO, message->buffer.text + sent, message->buffer.size - (size_t)sent));
    free(message->buffer.text);
    free(message->prefix);
}

static void say_line(const char *kind, const char *format, va_list arguments)
{
    char line[1024];
    struct message message;
    vsnprintf(line, sizeof line, format, arguments);
    char *harmless = text_for_terminal(line);
    begin_message(&message);
    fprintf(message.stream, "%s%s%s\n", message.prefix, kind, harmless);
    send_message(&message);
    free(harmless);
}

void talp_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_line("", format, arguments);
    va_end(arguments);
}

void talp_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_line("WARNING: ", format, arguments);
    va_end(arguments);
}

void talp_report_region(struct monitor *monitor)
{
    struct message message;
    struct talp_sample sample = monitor_peek(monitor);
    sample.times = monitor->times;
    begin_message(&message);
    talp_print_region(&talp.self, &sample, message.stream, message.prefix);
    send_message(&message);
}

/* What cannot go to its file goes to stderr, even with --silent; JSON stays JSON. */
static void deliver(struct talp_profile *profile, bool is_partial)
{
    char *path = talp.options.output[0]
                     ? talp_expand_path(talp.options.output, &talp.self, is_partial)
                     : NULL;
    if (!path || !talp_write_file(profile, path)) {
        struct message message;
        talp.options.silent &= !path;
        if (path)
            talp_warn("cannot write %s: %s; the report follows here instead", path,
                      strerror(errno));
        begin_message(&message);
        if (path && text_ends_with(path, ".json"))
            talp_write_json(profile, message.stream);
        else
            talp_print(profile, message.stream, message.prefix);
        send_message(&message);
    }
    free(path);
}

static void add_own_samples(struct talp_profile *profile)
{
    const struct monitor *left_open = NULL;
    *LIST_ADD(profile->processes) = talp.self;
    profile->processes.items->node = 0;
    for (struct monitor *monitor = talp.monitors; monitor; monitor = monitor->next) {
        *LIST_ADD(profile->samples) = monitor_peek(monitor);
        left_open = monitor->is_open && monitor != talp.global ? monitor : left_open;
    }
    if (left_open && talp.options.summaries)
        talp_warn("region \"%s\" is still open; it is reported up to now", left_open->name);
}

void talp_report(void)
{
    const struct talp_options *options = &talp.options;
    bool merges = world_size() && options->summaries && !options->partial_output;
    if (merges)
        world_barrier();
    monitors_stop_global();
    struct talp_profile profile = {.options = options->summaries | options->model,
                                   .timestamp = time(NULL)};
    add_own_samples(&profile);
    void *names = merges ? world_gather(&profile) : NULL;
    /* Ranks that could not merge, as after an exit without MPI_Finalize, must not share a file. */
    bool is_one_of_many = !names && talp.job_size > 1;
    if (options->summaries && (!names || talp.self.rank == 0))
        deliver(&profile, options->partial_output || is_one_of_many);
    talp_profile_free(&profile);
    free(names);
}

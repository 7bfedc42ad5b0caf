#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/verb.h"
#include "live/live.h"
#include "report/report.h"

#define ENTER_SCREEN "\033[?1049h\033[?25l"
#define LEAVE_SCREEN "\033[?25h\033[?1049l"
#define CLEAR_SCREEN "\033[H\033[J"

enum { ONCE, FORMAT, INTERVAL };

static const struct verb_option options[] = {
    [ONCE] = {"once", 0, NULL, "Print one view and exit, as when stdout is no terminal"},
    [FORMAT] = {"format", 0, "FORMAT", "text (the default), or json, which implies --once"},
    [INTERVAL] = {"interval", 0, "SECONDS", "The time that the figures cover (2; with --once, 1)"},
    {0},
};

static void draw(const struct live_view *view)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    fputs(CLEAR_SCREEN, stdout);
    report_live_text(view, stdout, size.ws_col ? MAX(size.ws_col, 8) : REPORT_WIDTH,
                     size.ws_row ? size.ws_row - 1U : SUMMARY_HEIGHT);
    fputs("q quits", stdout);
    fflush(stdout);
}

/* Signals arrive as input, so that the terminal is always put back. False means quit. */
static bool await_next_view(int signals, const struct live_view *view, int64_t interval)
{
    struct pollfd inputs[] = {{signals, POLLIN, 0},
                              {isatty(STDIN_FILENO) ? STDIN_FILENO : -1, POLLIN, 0}};
    for (int64_t due = clock_now() + interval, left; (left = due - clock_now()) > 0;) {
        struct signalfd_siginfo received;
        char key;
        draw(view);
        if (poll(inputs, LENGTH(inputs), (int)(left / MILLISECOND) + 1) <= 0)
            continue;
        if (inputs[0].revents &&
            (read(signals, &received, sizeof received) <= 0 || received.ssi_signo != SIGWINCH))
            return false;
        if (inputs[1].revents && (read(STDIN_FILENO, &key, 1) <= 0 || key == 'q' || key == 'Q'))
            return false;
    }
    return true;
}

static void watch_on_terminal(struct live_watch *watch, int64_t interval)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH};
    sigset_t handled;
    sigemptyset(&handled);
    for (size_t i = 0; i < LENGTH(numbers); i++)
        sigaddset(&handled, numbers[i]);
    sigprocmask(SIG_BLOCK, &handled, NULL);
    int signals = signalfd(-1, &handled, SFD_CLOEXEC);
    struct termios original = {0}, keywise;
    bool has_keyboard = !tcgetattr(STDIN_FILENO, &original);
    keywise = original;
    keywise.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    if (has_keyboard)
        tcsetattr(STDIN_FILENO, TCSANOW, &keywise);
    fputs(ENTER_SCREEN, stdout);
    for (bool goes_on = true; goes_on;) {
        struct live_view view = live_look(watch);
        goes_on = await_next_view(signals, &view, interval);
        live_view_free(&view);
    }
    fputs(LEAVE_SCREEN, stdout);
    if (has_keyboard)
        tcsetattr(STDIN_FILENO, TCSANOW, &original);
}

static void print_once(struct live_watch *watch, int64_t interval, bool as_json)
{
    struct live_view view = live_look(watch);
    if (view.jobs.count) {
        live_view_free(&view);
        clock_sleep(interval);
        view = live_look(watch);
    }
    if (as_json)
        report_live_json(&view, stdout);
    else
        report_live_text(&view, stdout, REPORT_WIDTH, SIZE_MAX);
    live_view_free(&view);
}

static int run(const struct arguments *arguments)
{
    const char *format = arguments->values[FORMAT] ? arguments->values[FORMAT] : "text";
    bool as_json = !strcasecmp(format, "json");
    if (arguments->rest_count)
        usage_error(arguments->verb, "top takes no arguments");
    if (!as_json && strcasecmp(format, "text") != 0)
        usage_error(arguments->verb, "unknown format \"%s\"; choose text or json", format);
    bool once = arguments->values[ONCE] || as_json || !isatty(STDOUT_FILENO);
    int64_t interval = option_number(arguments, INTERVAL, 1, 3600, once ? 1 : 2) * SECOND;
    struct live_watch *watch = live_watch_new();
    if (once)
        print_once(watch, interval, as_json);
    else
        watch_on_terminal(watch, interval);
    live_watch_free(watch);
    return EXIT_SUCCESS;
}

const struct verb top_verb = {
    .name = "top",
    .usage = "[OPTIONS]",
    .summary = "Watch your running jobs on this node\n\n"
               "It shows every job under `eaves run` or TALP's stand-in; they need no flag for it.",
    .examples = "  eaves top\n"
                "  srun --overlap --jobid 1234 -n 1 --pty eaves top\n"
                "  eaves top --once --format json\n",
    .options = options,
    .run = run,
};

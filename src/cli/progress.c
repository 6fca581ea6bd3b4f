#include "cli/progress.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double REDRAW_SECONDS = 0.1;

Progress progress_start(bool quiet) {
    const char *terminal_type = getenv("TERM");
    const double now = cpu_seconds();
    return (Progress){.quiet = quiet,
                      .terminal =
                          isatty(STDERR_FILENO) && !(terminal_type && strcmp(terminal_type, "dumb") == 0),
                      .start = now,
                      .frame_start = now};
}

void progress_clear(Progress *progress) {
    if (progress->bar_shown)
        fputs("\r\033[K", stderr);
    progress->bar_shown = false;
}

static void add_duration(Text *text, double seconds) {
    long whole = lround(scalar_min(seconds, 1e12));
    if (whole >= 3600)
        text_printf(text, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
    else
        text_printf(text, "%ld:%02ld", whole / 60, whole % 60);
}

static double share_done(const ShotStatus *status) {
    return ((double)status->finished + status->frame_done) / (double)status->total;
}

static void add_summary(Text *line, const ShotStatus *status, double elapsed) {
    const double done = share_done(status);
    text_printf(line, "frame %d (%zu of %zu)  %3.0f%%", status->frame, status->finished + !status->path,
                status->total, floor(100 * done));
    if (!(done > 0))
        return;
    text_add(line, "  ");
    add_duration(line, elapsed * (1 - done) / done);
    text_add(line, " left");
}

// A line that wrapped could not be redrawn, so the bar takes only the room that is left.
static void add_bar(Text *line, double done) {
    struct winsize window = {0};
    const int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    const int room = columns - (int)line->length - 5, width = room > 30 ? 30 : room;
    if (line->length >= (size_t)columns)
        line->bytes[columns - 1] = '\0';
    if (width < 5)
        return;
    text_add(line, "  [");
    for (int i = 0; i < width; i++)
        text_add(line, i < (int)(done * width) ? "#" : ".");
    text_add(line, "]");
}

void progress_update(void *context, const ShotStatus *status) {
    Progress *progress = context;
    if (status->path && status->dropped_samples) {
        progress_clear(progress);
        fprintf(stderr,
                "warning: frame %d: %zu samples were not finite and were dropped; look for extreme sizes or "
                "brightness\n",
                status->frame, status->dropped_samples);
    }
    if (progress->quiet)
        return;
    const double now = cpu_seconds();
    Text line = {0};
    if (status->finished == status->total && progress->terminal) {
        progress_clear(progress);
        add_duration(&line, now - progress->start);
        fprintf(stderr, "%zu frame%s in %s, ending with %s\n", status->total, status->total == 1 ? "" : "s",
                line.bytes, status->path);
    } else if (progress->terminal && now - progress->last_drawn >= REDRAW_SECONDS) {
        add_summary(&line, status, now - progress->start);
        add_bar(&line, share_done(status));
        fprintf(stderr, "\r%s\033[K", line.bytes);
        progress->bar_shown = true;
        progress->last_drawn = now;
    } else if (!progress->terminal && status->path) {
        add_summary(&line, status, now - progress->start);
        fprintf(stderr, "%s  %.2f s  %s\n", line.bytes, now - progress->frame_start, status->path);
        progress->frame_start = now;
    }
    text_free(&line);
}

#include "cli/progress.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double REDRAW_SECONDS = 0.1, JSON_SECONDS = 1;

Progress progress_start(ProgressStyle style, bool quiet) {
    const char *terminal_type = getenv("TERM");
    const bool terminal = isatty(STDERR_FILENO) && !(terminal_type && strcmp(terminal_type, "dumb") == 0);
    const double now = cpu_seconds();
    return (Progress){.style = style != PROGRESS_AUTOMATIC ? style
                               : terminal                  ? PROGRESS_BAR
                                                           : PROGRESS_LINES,
                      .quiet = quiet,
                      .start = now,
                      .work_start = now,
                      .last_drawn = style == PROGRESS_JSON ? now : 0};
}

void progress_clear(Progress *progress) {
    if (progress->bar_shown)
        fputs("\r\033[K", stderr);
    progress->bar_shown = false;
}

void progress_say(Progress *progress, const char *event, const char *lines) {
    Text line = {0}, text = {0};
    while (*lines) {
        const size_t length = strcspn(lines, "\n");
        text_clear(&line);
        text_append(&line, lines, length);
        lines += length + (lines[length] == '\n');
        if (progress->style != PROGRESS_JSON) {
            text_printf(&text, "%s\n", line.bytes);
            continue;
        }
        text_printf(&text, "{\"event\": \"%s\", \"message\": ", event);
        text_add_quoted(&text, line.bytes);
        text_add(&text, "}\n");
    }
    progress_clear(progress);
    fputs(text_string(&text), stderr);
    text_free(&line);
    text_free(&text);
}

void progress_note(Progress *progress, const char *format, ...) {
    Text line = {0};
    va_list values;
    va_start(values, format);
    text_vprintf(&line, format, values);
    va_end(values);
    if (!progress->quiet)
        progress_say(progress, "note", line.bytes);
    text_free(&line);
}

void progress_add_duration(Text *text, double seconds) {
    long whole = lround(scalar_min(seconds, 1e12));
    if (whole >= 3600)
        text_printf(text, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
    else
        text_printf(text, "%ld:%02ld", whole / 60, whole % 60);
}

static double share_done(const ShotStatus *status) {
    return ((double)status->finished + status->frame_done) / (double)status->total;
}

// NaN until some work has been done. Frames that were kept took no time, and say nothing of the rest.
static double seconds_left(const Progress *progress, const ShotStatus *status, double now) {
    const double worked = (double)(status->finished - status->kept) + status->frame_done;
    const double left = (double)(status->total - status->finished) - status->frame_done;
    return worked > 0 ? (now - progress->work_start) * scalar_max(left, 0) / worked : NAN;
}

static void add_summary(Text *line, const ShotStatus *status, double left) {
    text_printf(line, "frame %d (%zu of %zu)  %3.0f%%", status->frame, status->finished + !status->path,
                status->total, floor(100 * share_done(status)));
    if (status->event == SHOT_SIMULATING)
        text_printf(line, "  simulating %.2f s", status->simulated_time);
    if (isnan(left))
        return;
    text_add(line, "  ");
    progress_add_duration(line, left);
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

static void add_json(Text *line, const ShotStatus *status, double elapsed, double left) {
    text_printf(line, "{\"event\": \"%s\", \"frame\": %d, \"finished\": %zu, \"total\": %zu, \"done\": %.4f",
                status->path ? "frame" : "progress", status->frame, status->finished, status->total,
                share_done(status));
    text_printf(line, ", \"elapsed\": %.3f, \"left\": ", elapsed);
    text_add_number(line, round(left * 10) / 10);
    if (!status->path) {
        text_printf(line, ", \"stage\": \"%s\"}\n", status->event == SHOT_SIMULATING ? "simulate" : "render");
        return;
    }
    text_printf(line, ", \"kept\": %s, \"resumed\": %s, \"seconds\": %.3f, \"path\": ",
                status->event == SHOT_KEPT ? "true" : "false", status->resumed ? "true" : "false",
                status->seconds);
    text_add_quoted(line, status->path);
    text_add(line, "}\n");
}

static void warn(Progress *progress, const ShotStatus *status) {
    Text line = {0};
    if (status->event == SHOT_WARNING)
        text_printf(&line, "warning: frame %d has no checkpoint: %s", status->frame, status->warning);
    else if (status->path && status->dropped_samples)
        text_printf(
            &line,
            "warning: frame %d: %zu samples were not finite and were dropped; look for extreme sizes or "
            "brightness",
            status->frame, status->dropped_samples);
    if (line.length)
        progress_say(progress, "warning", line.bytes);
    text_free(&line);
}

static void draw_bar(Progress *progress, const ShotStatus *status, double now) {
    Text line = {0};
    if (status->finished == status->total) {
        progress_clear(progress);
        progress_add_duration(&line, now - progress->start);
        fprintf(stderr, "%zu frame%s in %s, ending with %s\n", status->total, status->total == 1 ? "" : "s",
                line.bytes, status->path);
    } else if (now - progress->last_drawn >= REDRAW_SECONDS) {
        add_summary(&line, status, seconds_left(progress, status, now));
        add_bar(&line, share_done(status));
        fprintf(stderr, "\r%s\033[K", line.bytes);
        progress->bar_shown = true;
        progress->last_drawn = now;
    }
    text_free(&line);
}

void progress_update(void *context, const ShotStatus *status) {
    Progress *progress = context;
    warn(progress, status);
    // JSON is only ever asked for, so it outranks --quiet.
    if (status->event == SHOT_WARNING || (progress->quiet && progress->style != PROGRESS_JSON))
        return;
    const double now = cpu_seconds();
    if (status->event == SHOT_KEPT && status->kept == status->finished)
        progress->work_start = now;
    Text line = {0};
    if (progress->style == PROGRESS_BAR) {
        draw_bar(progress, status, now);
    } else if (progress->style == PROGRESS_JSON &&
               (status->path || now - progress->last_drawn >= JSON_SECONDS)) {
        add_json(&line, status, now - progress->start, seconds_left(progress, status, now));
        progress->last_drawn = now;
    } else if (status->event == SHOT_WRITTEN) {
        ShotStatus whole_frames = *status; // the next may be under way
        whole_frames.frame_done = 0;
        add_summary(&line, &whole_frames, seconds_left(progress, status, now));
        text_printf(&line, "  %.2f s%s  %s\n", status->seconds, status->resumed ? " from a checkpoint" : "",
                    status->path);
    }
    if (line.length)
        fputs(line.bytes, stderr);
    text_free(&line);
}

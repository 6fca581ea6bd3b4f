#include "shot/destination.h"

#include "base/file.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 20 };

static bool parse_pattern(Destination *destination, const char *at, Error *error) {
    while (*at) {
        const size_t digits = *at == '%' ? strspn(at + 1, "0123456789") : 0;
        if (*at != '%' || at[1 + digits] != 'd') {
            text_append(destination->numbered ? &destination->after : &destination->before, at, 1);
            at += at[0] == '%' && at[1] == '%' ? 2 : 1;
            continue;
        }
        if (destination->numbered)
            return error_input(error, "there is room for one frame number; write %%%% for a percent sign");
        long width = strtol(at + 1, NULL, 10);
        if (width > MOST_DIGITS)
            return error_input(error, "a frame number has at most %d digits; %%04d is usual", MOST_DIGITS);
        destination->numbered = true;
        destination->digits = (int)width;
        at += digits + 2;
    }
    return true;
}

static bool parse_format(Destination *destination, const char *output, Error *error) {
    static const char *const VIDEOS[] = {"mp4", "mov", "mkv", "webm", "avi", "gif"};
    for (size_t i = 0; i < COUNT_OF(VIDEOS); i++)
        if (strcasecmp(path_extension(output), VIDEOS[i]) == 0)
            return error_input(error,
                               "video is not written directly; render to a folder such as frames/, and "
                               "join the frames with ffmpeg as docs/command-line.md shows");
    if (image_format_of(output, &destination->format, error))
        return true;
    const Error cause = *error;
    return error_input(error, "%s, or with / for a folder", cause.message);
}

static bool parse(Destination *destination, const char *output, size_t frame_count, Error *error) {
    if (!*output)
        return error_input(error, "name a folder such as frames/, or a file");
    const bool ends_in_slash = !*path_name(output);
    if (ends_in_slash || file_is_folder(output) || (!*path_extension(output) && !strchr(output, '%'))) {
        *destination = (Destination){.numbered = true, .digits = 4, .format = IMAGE_PNG};
        text_printf(&destination->before, "%s%sframe_", output, ends_in_slash ? "" : "/");
        text_add(&destination->after, ".png");
        return true;
    }
    if (!parse_pattern(destination, output, error) || !parse_format(destination, output, error))
        return false;
    if (!destination->numbered && frame_count > 1)
        return error_input(error,
                           "%zu frames would overwrite one file; name a folder such as frames/ or a pattern "
                           "such as shot_%%04d.%s, or pick one with --frames",
                           frame_count, path_extension(output));
    return true;
}

bool destination_parse(Destination *destination, const char *output, size_t frame_count, Error *error) {
    if (parse(destination, output, frame_count, error))
        return true;
    error_prefix(error, "-o %.200s: ", output);
    return false;
}

void destination_free(Destination *destination) {
    text_free(&destination->before);
    text_free(&destination->after);
}

void destination_path(const Destination *destination, int frame, Text *path) {
    text_clear(path);
    text_add(path, text_string(&destination->before));
    if (destination->numbered)
        text_printf(path, "%0*d%s", destination->digits, frame, text_string(&destination->after));
}

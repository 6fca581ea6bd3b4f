#include "shot/destination.h"

#include "base/file.h"
#include "shot/video.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 20 };

// The length of a mark such as %04d at the start of the text, or 0.
static size_t percent_mark(const char *at) {
    const size_t digits = *at == '%' ? strspn(at + 1, "0123456789") : 0;
    return *at == '%' && at[1 + digits] == 'd' ? digits + 2 : 0;
}

static size_t literal_length(const char *at) {
    return at[0] == '%' && at[1] == '%' ? 2 : 1;
}

// Hash signs stand for the number only in the file's own name, and only if nothing else does.
static bool parse_pattern(Destination *destination, const char *at, Error *error) {
    const char *hashes_from = path_name(at);
    for (const char *look = at; *look; look += literal_length(look))
        hashes_from = percent_mark(look) ? at + strlen(at) : hashes_from;
    while (*at) {
        const size_t hashes = at >= hashes_from ? strspn(at, "#") : 0, length = hashes + percent_mark(at);
        if (!length) {
            text_append(destination->numbered ? &destination->after : &destination->before, at, 1);
            at += literal_length(at);
            continue;
        }
        if (destination->numbered)
            return error_input(error, "there is room for one frame number; write %%%% for a percent sign");
        const long width = hashes ? (long)hashes : strtol(at + 1, NULL, 10);
        if (width > MOST_DIGITS)
            return error_input(error, "a frame number has at most %d digits; %%04d is usual", MOST_DIGITS);
        destination->numbered = true;
        destination->digits = (int)width;
        at += length;
    }
    return true;
}

static bool parse_format(Destination *destination, const char *output, Error *error) {
    return image_format_of(output, &destination->format, error) ||
           error_input(error, "this names no known format; end it with .png, .jpg, .exr, .hdr or .pfm, "
                              "with " VIDEO_EXTENSIONS " for a video, or with / for a folder");
}

void destination_in_folder(Destination *destination, const char *folder, const char *ending) {
    *destination = (Destination){.numbered = true, .digits = 4, .format = IMAGE_PNG};
    text_printf(&destination->before, "%s%s", folder, ending);
    text_add(&destination->before, *path_name(destination->before.bytes) ? "/frame_" : "frame_");
    text_add(&destination->after, ".png");
}

static bool parse(Destination *destination, const char *output, size_t frame_count, Error *error) {
    if (!*output)
        return error_input(error, "name a folder such as frames/, or a file");
    if (!*path_name(output) || file_is_folder(output) || (!*path_extension(output) && !strchr(output, '%'))) {
        destination_in_folder(destination, output, "");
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
    error_prefix(error, "%.200s: ", output);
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

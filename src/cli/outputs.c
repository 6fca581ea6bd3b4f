// What -o and --sheet stand for, and the files that are made of finished frames.
#include "base/file.h"
#include "cli/job.h"
#include "shot/contact_sheet.h"
#include "shot/reel.h"
#include "shot/video.h"

#include <string.h>

static bool names_one_picture(const char *output) {
    Destination destination = {0};
    Error ignored;
    const bool one = destination_parse(&destination, output, 1, &ignored) && !destination.numbered;
    destination_free(&destination);
    return one;
}

// A --sheet without a name of its own takes that of the output, if that is one picture.
static const char *choose_sheet(const Options *options, const char **output) {
    *output = options->output;
    if (!options->sheet || *options->sheet)
        return options->sheet;
    if (!*output || !names_one_picture(*output))
        return "sheet.png";
    *output = NULL;
    return options->output;
}

bool outputs_choose(Outputs *outputs, const Options *options, size_t frame_count, Error *error) {
    const char *output = NULL;
    *outputs = (Outputs){.sheet = choose_sheet(options, &output)};
    outputs->video = output && video_is_named(output) && !file_is_folder(output) ? output : NULL;
    outputs->scratch = outputs->video || (outputs->sheet && !output);
    if (options->shard.count > 1 && (outputs->video || outputs->sheet))
        return error_input(error,
                           "a shard has only some of the frames; render the shards to a folder, and make "
                           "the %s with \"animrender encode\"",
                           outputs->video ? "video" : "sheet");
    if (outputs->scratch) {
        destination_in_folder(&outputs->frames, outputs->video ? outputs->video : outputs->sheet, ".frames");
        return true;
    }
    if (destination_parse(&outputs->frames, output ? output : "output/", frame_count, error))
        return true;
    error_prefix(error, "-o ");
    return false;
}

static void add_literal(Text *pattern, const char *literal) {
    for (; *literal; literal++)
        text_append(pattern, *literal == '%' ? "%%" : literal, *literal == '%' ? 2 : 1);
}

static bool is_plain_folder(const Destination *frames) {
    const char *before = text_string(&frames->before);
    return path_name(before) != before && strcmp(path_name(before), "frame_") == 0 && frames->digits == 4 &&
           strcmp(text_string(&frames->after), ".png") == 0;
}

void outputs_add_frames(const Destination *frames, Text *text) {
    if (is_plain_folder(frames)) {
        path_beside(text, frames->before.bytes, "");
        return;
    }
    add_literal(text, text_string(&frames->before));
    if (frames->numbered)
        text_printf(text, "%%0%dd", frames->digits);
    add_literal(text, text_string(&frames->after));
}

void outputs_add_video(const Destination *frames, Text *text) {
    const char *before = text_string(&frames->before);
    size_t length = is_plain_folder(frames) ? (size_t)(path_name(before) - before) : frames->before.length;
    while (length && strchr("/_-. ", before[length - 1]))
        length--;
    text_append(text, before, length);
    text_add(text, length ? ".mp4" : "film.mp4");
}

bool outputs_finish(const Outputs *outputs, const Frames *frames, Progress *progress, Error *error) {
    if (outputs->sheet) {
        if (!contact_sheet_write(outputs->sheet, &outputs->frames, frames, error))
            return false;
        progress_note(progress, "wrote %s", outputs->sheet);
    }
    if (!outputs->video)
        return true;
    progress_note(progress, "encoding %s", outputs->video);
    if (video_write(outputs->video, &outputs->frames, frames, error))
        return true;
    const Error cause = *error;
    Text folder = {0};
    outputs_add_frames(&outputs->frames, &folder);
    error_format(error, cause.kind, "%.700s; the frames are kept in \"%s\", for \"animrender encode\"",
                 cause.message, folder.bytes);
    text_free(&folder);
    return false;
}

bool run_encode(const Options *options, Progress *progress, Error *error) {
    Outputs outputs = {0};
    outputs.sheet = choose_sheet(options, &outputs.video);
    Frames frames = {0};
    Text usual = {0};
    bool done = destination_parse(&outputs.frames, options->subject, 1, error);
    if (done && !reel_find(&outputs.frames, options->frames, &frames, error)) {
        error_prefix(error, "%.200s: ", options->subject);
        done = false;
    }
    if (done && !outputs.video && !outputs.sheet) {
        outputs_add_video(&outputs.frames, &usual);
        outputs.video = usual.bytes;
    }
    done = done && (!outputs.video || video_prepare(outputs.video, &outputs.frames, error)) &&
           (!outputs.sheet || contact_sheet_prepare(outputs.sheet, error)) &&
           outputs_finish(&outputs, &frames, progress, error);
    destination_free(&outputs.frames);
    free(frames.items);
    text_free(&usual);
    return done;
}

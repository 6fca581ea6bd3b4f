#include "shot/reel.h"

#include "base/file.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_escaped(Text *pattern, const char *literal) {
    for (; *literal; literal++) {
        text_add(pattern, strchr("*?[\\", *literal) ? "\\" : "");
        text_append(pattern, literal, 1);
    }
}

typedef struct Candidate {
    const char *path;
    double written;
} Candidate;

static int newest_first(const void *a, const void *b) {
    const Candidate *one = a, *other = b;
    return one->written != other->written ? (one->written < other->written ? 1 : -1)
                                          : strcmp(one->path, other->path);
}

// Its stamp must give the file its name, which leaves out the files of passes.
static bool find_newest(const Destination *destination, Stamp *stamp) {
    Text pattern = {0}, path = {0};
    add_escaped(&pattern, text_string(&destination->before));
    text_add(&pattern, "[0-9]*");
    add_escaped(&pattern, text_string(&destination->after));
    glob_t files = {0};
    const size_t count = glob(pattern.bytes, GLOB_NOSORT, NULL, &files) == 0 ? files.gl_pathc : 0;
    Candidate *candidates = memory_zeroed(count, sizeof *candidates);
    for (size_t i = 0; i < count; i++) {
        struct stat status = {0};
        stat(files.gl_pathv[i], &status);
        candidates[i] = (Candidate){files.gl_pathv[i],
                                    (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec};
    }
    qsort(candidates, count, sizeof *candidates, newest_first);
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        if (stamp_read(candidates[i].path, stamp) != STAMP_WHOLE)
            continue;
        destination_path(destination, stamp->frame, &path);
        found = strcmp(path_name(path.bytes), path_name(candidates[i].path)) == 0;
    }
    free(candidates);
    globfree(&files);
    text_free(&pattern);
    text_free(&path);
    return found;
}

typedef enum { FAULT_MISSING, FAULT_DAMAGED, FAULT_STALE, FAULT_COUNT } Fault;

static bool check_frames(const Destination *destination, const Frames *frames, const Stamp *newest,
                         Error *error) {
    enum { MOST_RANGES = 12 };
    static const char *const WORDS[FAULT_COUNT] = {
        "missing", "damaged or edited", "stale (from another scene or other settings than the newest)"};
    Frames faulty[FAULT_COUNT] = {0};
    Text path = {0}, message = {0};
    for (size_t i = 0; i < frames->count; i++) {
        const int frame = frames->items[i];
        destination_path(destination, frame, &path);
        Stamp stamp;
        const StampState state = stamp_read(path.bytes, &stamp);
        const Fault fault = state == STAMP_NO_FILE   ? FAULT_MISSING
                            : state == STAMP_DAMAGED ? FAULT_DAMAGED
                                                     : FAULT_STALE;
        if (state != STAMP_WHOLE || stamp.recipe != newest->recipe || stamp.frame != frame)
            ARRAY_PUSH(faulty[fault], frame);
    }
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        if (faulty[fault].count) {
            text_add(&message, faulty[fault].count == 1 ? "frame " : "frames ");
            frames_print(&faulty[fault], MOST_RANGES, &message);
            text_printf(&message, " %s %s; ", faulty[fault].count == 1 ? "is" : "are", WORDS[fault]);
        }
        free(faulty[fault].items);
    }
    const bool sound =
        !message.length ||
        error_input(error, "%srender with --resume, or choose others with --frames", message.bytes);
    text_free(&path);
    text_free(&message);
    return sound;
}

bool reel_find(const Destination *destination, const char *list, Frames *frames, Error *error) {
    Stamp newest;
    if (!destination->numbered)
        return error_input(error,
                           "this is one file; name a folder of frames, or a pattern such as shot_%%04d.png");
    if (!find_newest(destination, &newest))
        return error_input(
            error, "no whole frame from animrender is named like \"%.400s%0*d%.200s\"; render some first",
            text_string(&destination->before), destination->digits, 0, text_string(&destination->after));
    return frames_select(list, newest.frame_count, frames, error) &&
           check_frames(destination, frames, &newest, error);
}

void reel_remove(const Destination *destination, const Frames *frames) {
    Text path = {0};
    for (size_t i = 0; i < frames->count; i++) {
        destination_path(destination, frames->items[i], &path);
        unlink(path.bytes);
    }
    text_clear(&path);
    path_beside(&path, text_string(&destination->before), "");
    rmdir(text_string(&path));
    text_free(&path);
}

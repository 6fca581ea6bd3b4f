#include "shot/frames.h"

#include <ctype.h>
#include <string.h>

static bool take_number(const char **at, long *number) {
    *at += strspn(*at, " ");
    if (!isdigit((unsigned char)**at))
        return false;
    char *end = NULL;
    *number = strtol(*at, &end, 10);
    *at = end + strspn(end, " ");
    return true;
}

static bool take_char(const char **at, char wanted) {
    bool found = **at == wanted;
    *at += found;
    return found;
}

static bool mark_ranges(const char *at, int frame_count, bool *chosen, Error *error) {
    do {
        long first = 0, step = 1;
        bool sound = take_number(&at, &first);
        long last = first;
        if (sound && take_char(&at, '-')) {
            if (!take_number(&at, &last))
                last = first < frame_count ? frame_count - 1 : first;
            sound = !(take_char(&at, ':') || take_char(&at, 'x')) || take_number(&at, &step);
        }
        if (!sound || step < 1 || (*at && *at != ','))
            return error_input(error, "write frames like 12, 0-99, 50-, 0-99:4, 0-99x4 or 1,5,9-12");
        if ((first >= frame_count || last >= frame_count) && frame_count == 1)
            return error_input(error, "the scene has only frame 0; give it a longer \"timeline\"");
        if (first >= frame_count || last >= frame_count)
            return error_input(error, "this goes past the end; the timeline has frames 0 to %d",
                               frame_count - 1);
        if (last < first)
            return error_input(error, "the range runs backwards; write %ld-%ld", last, first);
        for (long frame = first; frame <= last; frame += step < frame_count ? step : frame_count)
            chosen[frame] = true;
    } while (take_char(&at, ','));
    return true;
}

bool frames_select(const char *list, int frame_count, Frames *frames, Error *error) {
    bool *chosen = memory_zeroed((size_t)frame_count, sizeof *chosen);
    bool sound = !list || mark_ranges(list, frame_count, chosen, error);
    for (int frame = 0; sound && frame < frame_count; frame++)
        if (!list || chosen[frame])
            ARRAY_PUSH(*frames, frame);
    free(chosen);
    if (!sound)
        error_prefix(error, "--frames %.200s: ", list);
    return sound;
}

void frames_take_shard(Frames *frames, Shard shard) {
    size_t kept = 0;
    for (size_t i = (size_t)shard.index - 1; i < frames->count; i += (size_t)shard.count)
        frames->items[kept++] = frames->items[i];
    frames->count = kept;
}

void frames_thin(Frames *frames, size_t most) {
    if (frames->count <= most)
        return;
    for (size_t i = 1; i < most; i++)
        frames->items[i] = frames->items[i * (frames->count - 1) / (most - 1)];
    frames->count = most;
}

void frames_print(const Frames *frames, size_t most_ranges, Text *text) {
    const int *items = frames->items;
    for (size_t first = 0, ranges = 0; first < frames->count; ranges++) {
        if (ranges == most_ranges) {
            text_printf(text, " and %zu more", frames->count - first);
            return;
        }
        size_t last = first;
        while (last + 1 < frames->count && items[last + 1] == items[last] + 1)
            last++;
        text_printf(text, "%s%d", first ? "," : "", items[first]);
        if (last > first)
            text_printf(text, "-%d", items[last]);
        first = last + 1;
    }
}

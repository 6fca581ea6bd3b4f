#include "shot/cache.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/saved.h"
#include "scene/fingerprint.h"
#include "shot/simulation.h"

#include <inttypes.h>

static const char *entry_path(Cache *cache, int64_t tick) {
    text_clear(&cache->path);
    text_printf(&cache->path, "%s%s%016" PRIx64 "_%08" PRId64 ".state", cache->folder,
                *path_name(cache->folder) ? "/" : "", cache->key, tick);
    return cache->path.bytes;
}

static uint64_t entry_key(const Cache *cache, int64_t tick) {
    return digest_word(cache->key, (uint64_t)tick);
}

static bool read_entry(Cache *cache, int64_t tick, Text *state) {
    return saved_read(entry_path(cache, tick), entry_key(cache, tick), state);
}

static int64_t tick_of(const Cache *cache, int frame) {
    return simulation_tick_at(cache->simulation, scene_time(cache->scene, frame));
}

// The last whose tick is not past this one, or -1.
static int frame_before(const Cache *cache, int64_t tick) {
    int low = 0, high = cache->scene->frame_count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (tick_of(cache, middle) <= tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

static bool fetch(void *context, int64_t after, int64_t target, Archive *archive) {
    Cache *cache = context;
    Text state = {0};
    for (int frame = frame_before(cache, target); frame >= 0 && tick_of(cache, frame) > after; frame--) {
        if (read_entry(cache, tick_of(cache, frame), &state)) {
            archive->bytes.items = state.bytes;
            archive->bytes.count = archive->bytes.capacity = state.length;
            cache->reads++;
            return true;
        }
    }
    return false;
}

static bool offer(void *context, int64_t tick, Report *report) {
    Cache *cache = context;
    const int frame = frame_before(cache, tick);
    if (!cache->writable || frame < 0 || tick_of(cache, frame) != tick || read_entry(cache, tick, NULL))
        return true;
    Archive archive = {0};
    simulation_archive(cache->simulation, &archive, report);
    Error error;
    const bool written = saved_write(entry_path(cache, tick), entry_key(cache, tick), archive.bytes.items,
                                     archive.bytes.count, &error);
    free(archive.bytes.items);
    if (!written)
        report_error(report, &error);
    cache->writes += written;
    return written;
}

bool cache_open(Cache *cache, const char *folder, const Stage *stage, bool must_write, Error *error) {
    *cache = (Cache){folder, stage->scene, stage->simulation};
    if (!stage->simulation)
        return true;
    cache->key = fingerprint_physics(stage->scene);
    file_sweep(entry_path(cache, 0));
    Error refusal;
    cache->writable = file_prepare(entry_path(cache, 0), &refusal);
    if (!cache->writable && (must_write || !file_is_folder(folder))) {
        *error = refusal;
        return false;
    }
    simulation_use_store(stage->simulation, (SimulationStore){fetch, offer, cache});
    return true;
}

void cache_free(Cache *cache) {
    text_free(&cache->path);
}

// The state before the first tick is made from the scene, and needs no entry.
bool cache_bake(Cache *cache, const Frames *frames, ShotProgress *progress, void *context, Report *report) {
    ShotStatus status = {.total = frames->count};
    for (size_t i = 0; i < frames->count; i++) {
        const double start = cpu_seconds();
        status.frame = frames->items[i];
        const int64_t tick = tick_of(cache, status.frame);
        const bool kept = tick > 0 && read_entry(cache, tick, NULL);
        if (!kept && !simulation_seek(cache->simulation, scene_time(cache->scene, status.frame), report))
            return false;
        status.event = kept ? SHOT_KEPT : SHOT_WRITTEN;
        status.finished++;
        status.kept += kept;
        status.seconds = cpu_seconds() - start;
        status.path = tick > 0 ? entry_path(cache, tick) : cache->folder;
        progress(context, &status);
    }
    return true;
}

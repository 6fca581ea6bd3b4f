// Work is timed in CPU seconds, since a tile is too small to keep many threads busy.
#include "shot/estimate.h"

#include "render/renderer.h"
#include "shot/contents.h"
#include "shot/simulation.h"

#include <sys/resource.h>
#include <time.h>

enum { SAMPLE_FRAMES = 3, TILES_ACROSS = 4, TILE_SIDE = 32, MOST_SAMPLES = 128 };
// The growth of the peak with the picture's size, as measured. It covers the film, the pictures and the file.
enum { BYTES_PER_PIXEL = 72, BYTES_PER_DENOISED_PIXEL = 350 };

static const double SIMULATION_BUDGET = 3; // seconds

size_t estimate_peak_memory(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (size_t)usage.ru_maxrss << 10;
}

static double work_seconds(const Shot *shot) {
    struct timespec now = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return ((double)now.tv_sec + 1e-9 * (double)now.tv_nsec) /
           scalar_min(pool_size(shot->pool), cpu_thread_count());
}

typedef struct Trial {
    const Shot *shot;
    Report *report;
    Capture capture;
    Renderer *renderer;
    int simulated; // the frame that has been reached
} Trial;

// Goes as near to the frame as the budget allows.
static bool simulate_toward(Trial *trial, int frame) {
    const Stage *stage = trial->shot->stage;
    while (stage->live && trial->simulated < frame &&
           simulation_tally(stage->simulation).seconds < SIMULATION_BUDGET)
        if (!simulation_seek(stage->simulation, scene_time(stage->scene, ++trial->simulated), trial->report))
            return false;
    trial->simulated = stage->live ? trial->simulated : frame;
    return true;
}

// The tiles lie on a slanted grid, so that no two share a row or a column.
static Window place_tile(Window whole, int index) {
    enum { COUNT = TILES_ACROSS * TILES_ACROSS };
    const int width = whole.width < TILE_SIDE ? whole.width : TILE_SIDE,
              height = whole.height < TILE_SIDE ? whole.height : TILE_SIDE;
    const int column = index % TILES_ACROSS * TILES_ACROSS + index / TILES_ACROSS;
    return (Window){whole.left + (whole.width - width) * (2 * column + 1) / (2 * COUNT),
                    whole.top + (whole.height - height) * (2 * index + 1) / (2 * COUNT), width, height};
}

// A first tile with one sample pays for what a frame does once, such as solving radiosity.
static bool time_tiles(Trial *trial, double *seconds) {
    const Stage *stage = trial->shot->stage;
    const Window whole = settings_window(&stage->root->image);
    const RenderSettings full = settings_complete(&stage->root->render, &stage->root->image);
    ImageSettings image = stage->root->image;
    RenderSettings render = full;
    render.time_limit = 0;
    const RenderRequest request = {&trial->capture.snapshot, &image, &render, trial->simulated,
                                   .contents = contents_hash(&trial->capture, stage, trial->simulated)};
    double once = 0, sampling = 0, denoising = 0, pixels = 0;
    for (int i = -1; i < TILES_ACROSS * TILES_ACROSS; i++) {
        const Window tile = place_tile(whole, i < 0 ? 0 : i);
        const int crop[] = {tile.left, tile.top, tile.width, tile.height};
        image.crop = (List){crop, COUNT_OF(crop)};
        render.spp = i < 0 ? 1 : (int)scalar_min(full.spp, MOST_SAMPLES);
        Image picture = renderer_create_image(&image);
        RenderTally tally;
        Error error;
        const double start = work_seconds(trial->shot), start_by_clock = cpu_seconds();
        const bool drawn = renderer_draw(trial->renderer, &request, &picture, &tally, &error);
        const double spent = work_seconds(trial->shot) - start, by_clock = cpu_seconds() - start_by_clock;
        image_free(&picture);
        if (!drawn)
            return shot_report_drawing(stage->scene, &error, trial->report);
        if (i < 0) {
            once = spent;
            continue;
        }
        // Only the pixels that have taken every sample would go on to more.
        const double area = tile.width * tile.height,
                     denoise_share = tally.denoise_seconds / scalar_max(by_clock, 1e-9);
        const double unfinished = (double)tally.samples / (area * render.spp);
        sampling += spent * (1 - denoise_share) * (1 + unfinished * ((double)full.spp / render.spp - 1));
        denoising += spent * denoise_share;
        pixels += area;
    }
    const double scale = (double)whole.width * whole.height / pixels;
    *seconds += once + scalar_min(sampling * scale, full.time_limit > 0 ? full.time_limit : INFINITY) +
                denoising * scale;
    return true;
}

static size_t film_memory(const SceneRoot *root) {
    const Window whole = settings_window(&root->image);
    const bool denoised = settings_complete(&root->render, &root->image).denoise != DENOISE_NONE;
    return (size_t)whole.width * (size_t)whole.height *
           ((denoised ? BYTES_PER_DENOISED_PIXEL : BYTES_PER_PIXEL) +
            root->image.passes.count * sizeof(Float3));
}

bool estimate_shot(const Shot *shot, Estimate *estimate, Report *report) {
    Stage *stage = shot->stage;
    const Frames *frames = shot->frames;
    Trial trial = {shot, report, .renderer = renderer_create(shot->pool, shot->isa)};
    *estimate = (Estimate){.frames_sampled = frames->count < SAMPLE_FRAMES ? frames->count : SAMPLE_FRAMES};
    const size_t memory_before = estimate_peak_memory();
    double building = 0, drawing = 0;
    bool sound = true;
    for (size_t i = 0; sound && i < estimate->frames_sampled; i++) {
        const size_t middle = (2 * i + 1) * frames->count / (2 * estimate->frames_sampled);
        sound = simulate_toward(&trial, frames->items[middle]);
        const double start = cpu_seconds() - simulation_tally(stage->simulation).seconds;
        sound = sound && shot_capture(&trial.capture, stage, trial.simulated, shot->pool, report);
        // The last is typical: the first also builds what never changes.
        building = cpu_seconds() - simulation_tally(stage->simulation).seconds - start;
        sound = sound && time_tiles(&trial, &drawing);
    }
    estimate->frame_seconds = building + drawing / scalar_max((double)estimate->frames_sampled, 1);

    const SimulationTally simulated = simulation_tally(stage->simulation);
    if (simulated.ticks)
        estimate->simulation_seconds =
            simulated.seconds / (double)simulated.ticks *
            (double)simulation_tick_at(stage->simulation,
                                       scene_time(stage->scene, frames->items[frames->count - 1]));
    const size_t seen = estimate_peak_memory(),
                 foreseen = memory_before + simulation_memory(stage->simulation);
    estimate->memory = (seen > foreseen ? seen : foreseen) + film_memory(stage->scene->root.values);
    renderer_destroy(trial.renderer);
    capture_free(&trial.capture);
    return sound;
}

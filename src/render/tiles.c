// A frame is taken in rounds, a round in tiles, and a tile's samples in batches. A pixel adds up its samples
// in their own order, so how the work was cut, or where it was paused, leaves no trace.
#include "render/tiles.h"

#include <stdatomic.h>
#include <string.h>

enum { FIRST_ADAPTIVE_SAMPLES = 16 };

static Integrator *const INTEGRATORS[][ISA_COUNT] = {[INTEGRATOR_PATH] = ISA_VERSIONS(path_trace),
                                                     [INTEGRATOR_WHITTED] = ISA_VERSIONS(whitted_trace),
                                                     [INTEGRATOR_RADIOSITY] = ISA_VERSIONS(path_trace),
                                                     [INTEGRATOR_PREVIEW] = ISA_VERSIONS(preview_trace)};

typedef struct Exposure {
    Film *film;
    const RenderRequest *request;
    const FrameJob *job;
    const Radiosity *radiosity;
    Workers *workers;
    int tile_side, tiles_across;
    double pause; // no tile starts after this time
    size_t resumed_samples;
    atomic_size_t samples, rays;
} Exposure;

static void run_batch(Exposure *exposure, Batch *batch, int worker) {
    const RenderRequest *request = exposure->request;
    batch->rays_traced = 0;
    INTEGRATORS[exposure->job->render->integrator][exposure->workers->isa](exposure->job, batch);
    if (exposure->job->gathers)
        radiosity_add(exposure->radiosity, batch);
    film_expose(exposure->film, exposure->job, batch);
    atomic_fetch_add(&exposure->rays, batch->rays_traced);
    const size_t done =
        atomic_fetch_add(&exposure->samples, batch->count) + batch->count + exposure->resumed_samples;
    batch->count = 0;
    if (worker == 0 && request->progress)
        request->progress(request->context, (double)done / (double)film_pixel_count(exposure->film) /
                                                exposure->job->render->spp);
}

static void draw_tile(void *context, size_t tile, int worker) {
    Exposure *exposure = context;
    if (exposure->pause < INFINITY && atomic_load(&exposure->samples) && cpu_seconds() > exposure->pause)
        return;
    Batch *batch = workers_batch(exposure->workers, worker);
    const Window window = exposure->film->window;
    const int side = exposure->tile_side, left = (int)(tile % (size_t)exposure->tiles_across) * side,
              top = (int)(tile / (size_t)exposure->tiles_across) * side;
    for (int y = top; y < top + side && y < window.height; y++) {
        for (int x = left; x < left + side && x < window.width; x++) {
            const PixelSum *pixel = &exposure->film->pixels[(size_t)y * (size_t)window.width + (size_t)x];
            for (int index = pixel->taken; index < pixel->wanted; index++) {
                batch->x[batch->count] = window.left + x;
                batch->y[batch->count] = window.top + y;
                batch->index[batch->count] = index;
                if (++batch->count == BATCH_SIZE)
                    run_batch(exposure, batch, worker);
            }
        }
    }
    if (batch->count)
        run_batch(exposure, batch, worker);
}

static size_t samples_owed(const Film *film) {
    size_t owed = 0;
    for (size_t i = 0; i < film_pixel_count(film); i++)
        owed += (size_t)(film->pixels[i].wanted - film->pixels[i].taken);
    return owed;
}

// Tiles are large enough to fill a few batches, and no larger, so that the threads finish together.
static void draw_tiles(Exposure *exposure, size_t owed) {
    enum { LONGEST_SIDE = 64 };
    const Window window = exposure->film->window;
    int side = 1;
    while (side < LONGEST_SIDE &&
           (size_t)side * (size_t)side * owed < 2 * (size_t)BATCH_SIZE * film_pixel_count(exposure->film))
        side *= 2;
    exposure->tile_side = side;
    exposure->tiles_across = (window.width + side - 1) / side;
    pool_for(exposure->workers->pool,
             (size_t)exposure->tiles_across * (size_t)((window.height + side - 1) / side), draw_tile,
             exposure);
}

// A state that no render could have left is not taken.
static bool resume(Exposure *exposure) {
    Film *film = exposure->film;
    const RenderRequest *request = exposure->request;
    if (!request->resumed || request->resumed_size != film->size)
        return false;
    memcpy(film->memory, request->resumed, film->size);
    for (size_t i = 0; i < film_pixel_count(film); i++) {
        const PixelSum *pixel = &film->pixels[i];
        exposure->resumed_samples += (size_t)pixel->taken;
        if (pixel->finite < 0 || pixel->finite > pixel->taken || pixel->taken > pixel->wanted ||
            pixel->wanted < 1 || pixel->wanted > exposure->job->render->spp) {
            memset(film->memory, 0, film->size);
            exposure->resumed_samples = 0;
            return false;
        }
    }
    return true;
}

int tiles_first_round(const RenderSettings *render) {
    if (render->time_limit > 0)
        return 1;
    return render->noise_threshold > 0 && render->spp > FIRST_ADAPTIVE_SAMPLES ? FIRST_ADAPTIVE_SAMPLES
                                                                               : render->spp;
}

void tiles_expose(Film *film, const RenderRequest *request, const FrameJob *job, const Radiosity *radiosity,
                  Workers *workers, RenderTally *tally) {
    const RenderSettings *render = job->render;
    const double deadline = render->time_limit > 0 ? cpu_seconds() + render->time_limit : INFINITY;
    Exposure exposure = {film, request, job, radiosity, workers};
    if (!resume(&exposure))
        for (size_t i = 0; i < film_pixel_count(film); i++)
            film->pixels[i].wanted = tiles_first_round(render);

    double checkpoint = request->checkpoint ? cpu_seconds() + request->checkpoint_interval : INFINITY;
    for (size_t owed = samples_owed(film); owed;) {
        const bool first_samples = film->pixels[0].wanted == 1; // every pixel gets one, however late it is
        exposure.pause = first_samples ? checkpoint : scalar_min(checkpoint, deadline);
        exposure.resumed_samples += atomic_exchange(&exposure.samples, 0);
        draw_tiles(&exposure, owed);
        tally->samples += atomic_load(&exposure.samples);
        owed -= atomic_load(&exposure.samples);
        if ((!owed || !first_samples) && cpu_seconds() > deadline)
            break;
        if (!owed && tiles_first_round(render) < render->spp) {
            const double threshold =
                film->pixels[0].taken < FIRST_ADAPTIVE_SAMPLES ? 0 : render->noise_threshold;
            owed = film_plan_round(film, render->spp, threshold, scalar_pow(2, job->image->exposure),
                                   workers->pool);
        }
        if (owed && request->checkpoint && cpu_seconds() >= checkpoint) {
            request->checkpoint(request->context, film->memory, film->size);
            checkpoint = cpu_seconds() + request->checkpoint_interval;
        }
    }
    tally->rays = atomic_load(&exposure.rays);
}

void tiles_expose_wanted(Film *film, const FrameJob *job, Workers *workers, RenderTally *tally) {
    Exposure exposure = {film, &(RenderRequest){0}, job, NULL, workers, .pause = INFINITY};
    draw_tiles(&exposure, samples_owed(film));
    tally->rays += atomic_load(&exposure.rays);
}

// The film is cut into tiles, and a tile's samples into batches. A pixel adds up its samples in their own
// order, so how the work was cut leaves no trace.
#include "render/renderer.h"

#include "base/hash.h"
#include "render/film.h"
#include "render/radiosity.h"

#include <stdatomic.h>

static Integrator *const INTEGRATORS[][ISA_COUNT] = {[INTEGRATOR_PATH] = ISA_VERSIONS(path_trace),
                                                     [INTEGRATOR_WHITTED] = ISA_VERSIONS(whitted_trace),
                                                     [INTEGRATOR_RADIOSITY] = ISA_VERSIONS(path_trace),
                                                     [INTEGRATOR_PREVIEW] = ISA_VERSIONS(preview_trace)};

struct Renderer {
    Workers workers;
    Radiosity radiosity;
    uint64_t solved_for; // the contents
};

typedef struct Film {
    Renderer *renderer;
    const RenderRequest *request;
    FrameJob job;
    Image *image;
    Window window;
    int tile_side, tiles_across;
    atomic_size_t samples_done, samples_dropped;
} Film;

Renderer *renderer_create(Pool *pool, Isa isa) {
    Renderer *renderer = memory_zeroed(1, sizeof *renderer);
    renderer->workers = workers_create(pool, isa);
    return renderer;
}

void renderer_destroy(Renderer *renderer) {
    if (!renderer)
        return;
    workers_destroy(&renderer->workers);
    radiosity_free(&renderer->radiosity);
    free(renderer);
}

static void run_batch(Film *film, Batch *batch, PixelSum *carried, int worker) {
    INTEGRATORS[film->job.render->integrator][film->renderer->workers.isa](&film->job, batch);
    if (film->job.gathers)
        radiosity_add(&film->renderer->radiosity, batch);
    film->samples_dropped += film_expose(batch, film->job.render->spp, film->window, carried, film->image);
    size_t done = film->samples_done += batch->count;
    batch->count = 0;
    if (worker == 0 && film->request->progress)
        film->request->progress(film->request->context, (double)done / film->image->width /
                                                            film->image->height / film->job.render->spp);
}

static void draw_tile(void *context, size_t tile, int worker) {
    Film *film = context;
    Batch *batch = workers_batch(&film->renderer->workers, worker);
    const int side = film->tile_side, spp = film->job.render->spp;
    const int left = (int)(tile % (size_t)film->tiles_across) * side,
              top = (int)(tile / (size_t)film->tiles_across) * side;
    PixelSum carried = {0};
    for (int y = top; y < top + side && y < film->image->height; y++) {
        for (int x = left; x < left + side && x < film->image->width; x++) {
            for (int index = 0; index < spp; index++) {
                batch->x[batch->count] = film->window.left + x;
                batch->y[batch->count] = film->window.top + y;
                batch->index[batch->count] = index;
                if (++batch->count == BATCH_SIZE)
                    run_batch(film, batch, &carried, worker);
            }
        }
    }
    if (batch->count)
        run_batch(film, batch, &carried, worker);
}

Image renderer_create_image(const ImageSettings *settings) {
    const Window window = settings_window(settings);
    Image image = image_create(window.width, window.height);
    if (settings->transparent)
        image.alpha = memory_zeroed((size_t)window.width * (size_t)window.height, sizeof *image.alpha);
    return image;
}

static bool check_materials(const RenderRequest *request, Error *error) {
    const Snapshot *snapshot = request->snapshot;
    const IntegratorKind integrator = request->render->integrator;
    for (size_t i = 0; (integrator == INTEGRATOR_WHITTED || integrator == INTEGRATOR_RADIOSITY) &&
                       i < snapshot->appearances.count;
         i++) {
        const MaterialKind kind =
            snapshot->materials.list.items[snapshot->appearances.items[i].material].kind;
        if (kind == MATERIAL_volume || (kind == MATERIAL_shadow_catcher && integrator == INTEGRATOR_WHITTED))
            return error_input(error, "this integrator cannot draw %s; choose \"path\", or remove it",
                               kind == MATERIAL_volume ? "fog or a volume" : "a shadow catcher");
    }
    return true;
}

// `image` is the job's own copy of the settings.
static void plan_job(const RenderRequest *request, ImageSettings *image, FrameJob *job) {
    const RenderSettings *render = request->render;
    *image = *request->image;
    *job = (FrameJob){.snapshot = request->snapshot,
                      .image = image,
                      .render = render,
                      .seed = (uint32_t)hash_combine((uint64_t)render->seed, (uint64_t)request->frame),
                      // The samples of a pixel filter between them, so each need only blur its own share.
                      .beam_share = fmaxf(1 / sqrtf((float)render->spp), 0.125F),
                      .gathers = render->integrator == INTEGRATOR_RADIOSITY,
                      .bsdf_favor = (const float[]){1, 1e-15F, 1e15F}[render->sampling]};
    camera_pixel_cone(&request->snapshot->camera, image->height, &job->beam_width, &job->beam_spread);
    job->beam_width *= job->beam_share;
    job->beam_spread *= job->beam_share;
    // With one sample and nothing else to chance, rays go through the pixels' centres, as a table of zeros
    // gives.
    if (render->spp == 1 &&
        (render->integrator == INTEGRATOR_WHITTED || render->integrator == INTEGRATOR_PREVIEW))
        image->filter = FILTER_TENT;
    else
        filter_tabulate(image->filter, &job->filter);
}

bool renderer_draw(Renderer *renderer, const RenderRequest *request, Image *image, RenderTally *tally,
                   Error *error) {
    if (!check_materials(request, error))
        return false;
    Film film = {.renderer = renderer,
                 .request = request,
                 .image = image,
                 .window = settings_window(request->image),
                 .tile_side = 1};
    ImageSettings settings;
    plan_job(request, &settings, &film.job);
    *tally = (RenderTally){.solved = film.job.gathers &&
                                     (!request->contents || request->contents != renderer->solved_for)};
    if (tally->solved && !radiosity_solve(&renderer->radiosity, &film.job, &renderer->workers, error))
        return false;
    renderer->solved_for = film.job.gathers ? request->contents : 0;

    // Large enough to fill a few batches, and no larger, so that the threads finish together.
    while (film.tile_side * film.tile_side * request->render->spp < 2 * BATCH_SIZE)
        film.tile_side *= 2;
    film.tiles_across = (image->width + film.tile_side - 1) / film.tile_side;
    int tiles_down = (image->height + film.tile_side - 1) / film.tile_side;
    pool_for(renderer->workers.pool, (size_t)film.tiles_across * (size_t)tiles_down, draw_tile, &film);
    tally->dropped_samples = film.samples_dropped;
    return true;
}

// The film is cut into tiles, and a tile's samples into batches. A pixel adds up its samples in their own
// order, so how the work was cut leaves no trace.
#include "render/renderer.h"

#include "base/hash.h"
#include "render/film.h"

#include <stdatomic.h>

static Integrator *const PATH_TRACERS[] = ISA_VERSIONS(path_trace);

struct Renderer {
    Pool *pool;
    Isa isa;
    Batch **batches; // one for each worker, made when it first needs it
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
    *renderer = (Renderer){pool, isa, memory_zeroed((size_t)pool_size(pool), sizeof(Batch *))};
    return renderer;
}

void renderer_destroy(Renderer *renderer) {
    if (!renderer)
        return;
    for (int worker = 0; worker < pool_size(renderer->pool); worker++) {
        if (renderer->batches[worker])
            tracer_destroy(renderer->batches[worker]->tracer);
        free(renderer->batches[worker]);
    }
    free(renderer->batches);
    free(renderer);
}

static Batch *worker_batch(Renderer *renderer, int worker) {
    if (!renderer->batches[worker]) {
        renderer->batches[worker] = memory_aligned_zeroed(1, sizeof(Batch));
        renderer->batches[worker]->tracer = tracer_create(renderer->isa);
    }
    return renderer->batches[worker];
}

static void run_batch(Film *film, Batch *batch, PixelSum *carried, int worker) {
    PATH_TRACERS[film->renderer->isa](&film->job, batch);
    film->samples_dropped += film_expose(batch, film->job.render->spp, film->window, carried, film->image);
    size_t done = film->samples_done += batch->count;
    batch->count = 0;
    if (worker == 0 && film->request->progress)
        film->request->progress(film->request->context, (double)done / film->image->width /
                                                            film->image->height / film->job.render->spp);
}

static void draw_tile(void *context, size_t tile, int worker) {
    Film *film = context;
    Batch *batch = worker_batch(film->renderer, worker);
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

size_t renderer_draw(Renderer *renderer, const RenderRequest *request, Image *image) {
    Film film = {.renderer = renderer,
                 .request = request,
                 .image = image,
                 .window = settings_window(request->image),
                 .tile_side = 1};
    film.job =
        (FrameJob){.snapshot = request->snapshot,
                   .image = request->image,
                   .render = request->render,
                   .seed = (uint32_t)hash_combine((uint64_t)request->render->seed, (uint64_t)request->frame)};
    filter_tabulate(request->image->filter, &film.job.filter);
    // The samples of a pixel filter between them, so each need only blur its own share.
    const float share = fmaxf(1 / sqrtf((float)request->render->spp), 0.125F);
    camera_pixel_cone(&request->snapshot->camera, request->image->height, &film.job.beam_width,
                      &film.job.beam_spread);
    film.job.beam_width *= share;
    film.job.beam_spread *= share;
    film.job.bsdf_favor = (const float[]){1, 1e-15F, 1e15F}[request->render->sampling];

    // Large enough to fill a few batches, and no larger, so that the threads finish together.
    while (film.tile_side * film.tile_side * request->render->spp < 2 * BATCH_SIZE)
        film.tile_side *= 2;
    film.tiles_across = (image->width + film.tile_side - 1) / film.tile_side;
    int tiles_down = (image->height + film.tile_side - 1) / film.tile_side;
    pool_for(renderer->pool, (size_t)film.tiles_across * (size_t)tiles_down, draw_tile, &film);
    return film.samples_dropped;
}

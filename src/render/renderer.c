#include "render/renderer.h"

#include "render/denoise.h"
#include "render/oidn.h"
#include "render/portal.h"
#include "render/tiles.h"

struct Renderer {
    Workers workers;
    Film film;
    Portal portal;
    Radiosity radiosity;
    uint64_t solved_for; // the contents
    Oidn *oidn;
};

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
    film_free(&renderer->film);
    portal_free(&renderer->portal);
    oidn_close(renderer->oidn);
    free(renderer);
}

bool renderer_prepare(Renderer *renderer, const RenderSettings *render, Error *error) {
    if (render->denoise != DENOISE_OIDN || render->integrator == INTEGRATOR_PREVIEW || renderer->oidn)
        return true;
    renderer->oidn = oidn_open(pool_size(renderer->workers.pool), error);
    return renderer->oidn;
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

static bool needs_covers(const Snapshot *snapshot, const ImageSettings *image) {
    bool needed = image->transparent;
    for (size_t i = 0; i < snapshot->materials.list.count; i++)
        needed |= snapshot->materials.list.items[i].kind == MATERIAL_shadow_catcher;
    return needed;
}

static FrameJob plan_job(const RenderRequest *request, const RenderSettings *render) {
    const bool builtin = render->denoise == DENOISE_BUILTIN;
    FrameJob job = frame_job(request->snapshot, request->image, render, request->frame,
                             builtin ? DENOISE_USUAL_DETAILS : render->spp);
    job.guided = render->denoise != DENOISE_NONE;
    job.gathers = render->integrator == INTEGRATOR_RADIOSITY;
    job.run_bits = (int)scalar_clamp(sample_bits_for(tiles_first_round(render) + 1) - 2, 0, 3);
    if (builtin)
        job.aim = AIM_EVENLY;
    else if (render->spp == 1 &&
             (render->integrator == INTEGRATOR_WHITTED || render->integrator == INTEGRATOR_PREVIEW))
        job.aim = AIM_AT_CENTER; // as nothing else is left to chance
    return job;
}

static bool draw(Renderer *renderer, const RenderRequest *request, Image *image, RenderTally *tally,
                 Error *error) {
    if (!check_materials(request, error) || !renderer_prepare(renderer, request->render, error))
        return false;
    const RenderSettings render = settings_complete(request->render, request->image);
    FrameJob job = plan_job(request, &render);
    if (portal_find(&renderer->portal, &job, &renderer->workers))
        job.portal = &renderer->portal;
    *tally = (RenderTally){.solved = job.gathers &&
                                     (!request->contents || request->contents != renderer->solved_for)};
    if (tally->solved && !radiosity_solve(&renderer->radiosity, &job, &renderer->workers, error))
        return false;
    renderer->solved_for = job.gathers ? request->contents : 0;

    Film *film = &renderer->film;
    film_reset(film, settings_window(request->image), needs_covers(request->snapshot, request->image),
               job.guided);
    tiles_expose(film, request, &job, &renderer->radiosity, &renderer->workers, tally);
    tally->dropped_samples = film_dropped(film);

    const double start = cpu_seconds();
    if (render.denoise == DENOISE_BUILTIN)
        denoise_film(film, &job, &renderer->workers, image, tally);
    else
        film_develop(film, image);
    if (render.denoise == DENOISE_OIDN && !oidn_denoise(renderer->oidn, film, image, error))
        return false;
    tally->denoise_seconds = cpu_seconds() - start;
    return true;
}

typedef struct Backing {
    FrameJob job;
    const Image *image;
} Backing;

static void back_row(void *context, size_t row, int worker) {
    (void)worker;
    const Backing *backing = context;
    const Window window = settings_window(backing->job.image);
    for (int x = 0; x < window.width; x++) {
        const size_t i = row * (size_t)window.width + (size_t)x;
        const Vec3 plate = frame_job_plate(&backing->job, window.left + x, window.top + (int)row);
        Float3 *pixel = &backing->image->pixels[i];
        *pixel = vec3_to_float(vec3_add_scaled(vec3_from_float(*pixel), plate, 1 - backing->image->alpha[i]));
    }
}

// The builtin denoiser shares samples among pixels, which would blur a background that fits them one for one.
// So that is put behind the picture afterwards.
bool renderer_draw(Renderer *renderer, const RenderRequest *request, Image *image, RenderTally *tally,
                   Error *error) {
    if (!request->image->background.texture || request->image->transparent ||
        settings_complete(request->render, request->image).denoise != DENOISE_BUILTIN)
        return draw(renderer, request, image, tally, error);
    ImageSettings settings = *request->image;
    settings.transparent = true;
    RenderRequest bare = *request;
    bare.image = &settings;
    Image layer = *image;
    layer.alpha = memory_zeroed((size_t)image->width * (size_t)image->height, sizeof *layer.alpha);
    const bool drawn = draw(renderer, &bare, &layer, tally, error);
    if (drawn)
        pool_for(renderer->workers.pool, (size_t)image->height, back_row,
                 &(Backing){{request->snapshot, request->image}, &layer});
    free(layer.alpha);
    return drawn;
}

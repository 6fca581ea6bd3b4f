#include "render/renderer.h"

#include "base/hash.h"
#include "render/denoise.h"
#include "render/oidn.h"
#include "render/tiles.h"

struct Renderer {
    Workers workers;
    Film film, details;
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
    film_free(&renderer->details);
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

// The job points to the settings, of which `image` is its own copy.
static void plan_job(const RenderRequest *request, const RenderSettings *render, ImageSettings *image,
                     FrameJob *job) {
    *job = (FrameJob){
        .snapshot = request->snapshot,
        .image = image,
        .render = render,
        .seed = (uint32_t)hash_combine((uint64_t)render->seed,
                                       render->noise_pattern == NOISE_FRESH ? (uint64_t)request->frame : 0),
        // The samples of a pixel filter between them, so each need only blur its own share.
        .beam_share = fmaxf(1 / sqrtf((float)render->spp), 0.125F),
        .guided = render->denoise != DENOISE_NONE,
        .gathers = render->integrator == INTEGRATOR_RADIOSITY,
        .bsdf_favor = (const float[]){1, 1e-15F, 1e15F}[render->sampling]};
    while (1 << job->sample_bits < render->spp)
        job->sample_bits++;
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

static void denoise(Renderer *renderer, FrameJob job, Image *image, RenderTally *tally) {
    const Film *film = &renderer->film;
    film_reset(&renderer->details, film->window, film->covers, true);

    job.guides_only = true;
    job.gathers = false;
    job.sample_bits = DENOISE_DETAIL_BITS;
    for (int round = 0; round < 2; round++) {
        denoise_plan_details(film, round ? &renderer->details : film, &renderer->details);
        tiles_expose_wanted(&renderer->details, &job, &renderer->workers, tally);
    }
    denoise_film(film, &renderer->details, image, renderer->workers.pool, renderer->workers.isa);
}

bool renderer_draw(Renderer *renderer, const RenderRequest *request, Image *image, RenderTally *tally,
                   Error *error) {
    if (!check_materials(request, error) || !renderer_prepare(renderer, request->render, error))
        return false;
    const RenderSettings render = settings_complete(request->render, request->image);
    ImageSettings settings = *request->image;
    FrameJob job;
    plan_job(request, &render, &settings, &job);
    *tally = (RenderTally){.solved = job.gathers &&
                                     (!request->contents || request->contents != renderer->solved_for)};
    if (tally->solved && !radiosity_solve(&renderer->radiosity, &job, &renderer->workers, error))
        return false;
    renderer->solved_for = job.gathers ? request->contents : 0;

    Film *film = &renderer->film;
    film_reset(film, settings_window(&settings), needs_covers(request->snapshot, &settings), job.guided);
    tiles_expose(film, request, &job, &renderer->radiosity, &renderer->workers, tally);
    tally->dropped_samples = film_develop(film, image);

    const double start = cpu_seconds();
    if (render.denoise == DENOISE_BUILTIN)
        denoise(renderer, job, image, tally);
    if (render.denoise == DENOISE_OIDN && !oidn_denoise(renderer->oidn, film, image, error))
        return false;
    tally->denoise_seconds = cpu_seconds() - start;
    return true;
}

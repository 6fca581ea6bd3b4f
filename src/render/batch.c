#include "render/batch.h"

#include "base/hash.h"

FrameJob frame_job(const Snapshot *snapshot, const ImageSettings *image, const RenderSettings *render,
                   int frame, int samples) {
    FrameJob job = {.snapshot = snapshot,
                    .image = image,
                    .render = render,
                    .seed = (uint32_t)hash_combine(
                        (uint64_t)render->seed, render->noise_pattern == NOISE_FRESH ? (uint64_t)frame : 0),
                    .aim = image->filter == FILTER_BOX ? AIM_EVENLY : AIM_BY_FILTER,
                    // The samples of a pixel filter between them, so each need only blur its own share.
                    .beam_share = fmaxf(1 / sqrtf((float)samples), 0.125F),
                    .sample_bits = sample_bits_for(render->spp),
                    .bsdf_favor = (const float[]){1, 1e-15F, 1e15F}[render->sampling]};
    filter_tabulate(image->filter, &job.filter);
    camera_pixel_cone(&snapshot->camera, image->height, &job.beam_width, &job.beam_spread);
    job.beam_width *= job.beam_share;
    job.beam_spread *= job.beam_share;
    return job;
}

Vec3 frame_job_plate(const FrameJob *job, int x, int y) {
    const ImageSettings *image = job->image;
    const TexturePoint point = texture_frame_point(
        (Vec2){(x + 0.5) / image->width, 1 - (y + 0.5) / image->height}, image->width, image->height);
    return texture_color(&job->snapshot->materials.textures, image->background.texture, &point);
}

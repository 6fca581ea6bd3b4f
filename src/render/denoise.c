// A pixel is taken to be albedo * illumination + glare. The illumination is smoothed widely. Albedo and glare
// need no lighting, so where they are noisy they are given more samples, and outlines, textures and what
// mirrors show stay sharp. One short pass then takes out what noise those have left.
#include "render/denoise.h"

#include "render/smoothing.h"
#include "render/tiles.h"

// A pixel's unlit samples, or details, are a power of two in number.
enum { DETAIL_BITS = 9, DETAIL_RUN_BITS = 4, FEWEST_DETAILS = 2 << DETAIL_RUN_BITS };
// Their number goes by how far one of them may be off, as shown: in proportion, and at glints by the root,
// since the last pass will take out much of that noise.
static const double DETAILS_PER_DEVIATION = 1000, DETAILS_PER_ROOT = 360;
// A frame with fewer samples than this is a draft, and gets far fewer.
static const double FULLY_DETAILED_SPP = 16;
static const double BRIGHTEST_LONE_GLINT = 0.1; // of the clamp
static const double LEAST_ALBEDO = 1e-6, HALF_TRUSTED_ALBEDO = 0.15;
static const double BRIGHTEST = 1e14; // its square must fit a float

typedef struct Denoising {
    Film *film;
    const FrameJob *job;
    Image *image;
    Smoother smoother;
    Features sampled, fine;
    Signal light, shadow, picture; // the shadow is a catcher's, and has no planes if there is none
    float *ones;
    float *restlessness; // the variance, as it would be shown, of one sample of the guides
} Denoising;

// A pixel, and those around it.
typedef struct Pixel {
    size_t place; // on the film
    ptrdiff_t at; // in the planes
    const GuideSum *around[9];
} Pixel;

typedef void PixelStage(const Denoising *work, const Pixel *pixel);

typedef struct Run {
    const Denoising *work;
    PixelStage *stage;
} Run;

static void run_row(void *context, size_t row, int worker) {
    (void)worker;
    const Run *run = context;
    const Film *film = run->work->film;
    const size_t width = (size_t)film->window.width, height = (size_t)film->window.height;
    for (size_t x = 0; x < width; x++) {
        Pixel pixel = {row * width + x, (ptrdiff_t)row * smoother_pitch(&run->work->smoother) + (ptrdiff_t)x};
        for (size_t near = 0; near < 9; near++) {
            const size_t near_x = x + near % 3 - 1, near_y = row + near / 3 - 1;
            if (near_x < width && near_y < height)
                pixel.around[near] = film_guides(film, near_y * width + near_x);
        }
        run->stage(run->work, &pixel);
    }
}

static void for_each_pixel(const Denoising *work, PixelStage *stage) {
    pool_for(work->smoother.pool, (size_t)work->film->window.height, run_row, &(Run){work, stage});
}

static void put(float *const planes[3], ptrdiff_t at, Vec3 value) {
    planes[0][at] = (float)value.x, planes[1][at] = (float)value.y, planes[2][at] = (float)value.z;
}

static Vec3 get(float *const planes[3], ptrdiff_t at) {
    return (Vec3){planes[0][at], planes[1][at], planes[2][at]};
}

static double level(Vec3 color) {
    return (color.x + color.y + color.z) / 3;
}

static Vec3 divide(Vec3 a, Vec3 b) {
    return vec3_clamp((Vec3){a.x / b.x, a.y / b.y, a.z / b.z}, -BRIGHTEST, BRIGHTEST);
}

static Vec3 albedo_of(const Guide *guide) {
    return vec3_add(vec3_from_float(guide->albedo), vec3_all(LEAST_ALBEDO));
}

static Vec3 shaded(Float3 albedo, Vec3 light, Float3 added) {
    return vec3_add(vec3_mul(vec3_from_float(albedo), light), vec3_from_float(added));
}

// About the share that a neighbour has in the pixel's filter.
static double share_of(const Denoising *work, int near) {
    const double side = work->job->filter.mean_share;
    return (near % 3 == 1 ? 1 - 2 * side : side) * (near / 3 == 1 ? 1 - 2 * side : side);
}

// From the sum of some values and the difference between its halves: a draw of the noise in their mean.
static Vec3 noise_of(const GuideSum *sum, double count, Vec3 total, Vec3 difference) {
    return vec3_scale(vec3_add_scaled(difference, total, -sum->imbalance / count), 1 / count);
}

// Illumination means little where there is next to no albedo, as in a pixel that is mostly sky.
static void load_surface(const Features *features, const Guide *guide, ptrdiff_t at) {
    const double albedo = level(albedo_of(guide));
    features->trust[at] = (float)(albedo / (albedo + HALF_TRUSTED_ALBEDO));
    put(features->normal, at, guide_normal(guide));
    if (features->depth)
        features->depth[at] = (float)scalar_log(scalar_max(guide->depth / albedo, 1e-30));
}

static void load_shadow(const Denoising *work, const Pixel *pixel, const Guide *guide) {
    const double shadow = film_shadow(guide->lit, guide->unshadowed);
    put(work->shadow.channels, pixel->at, vec3_all(shadow));
    put(work->shadow.noise, pixel->at, vec3_all(shadow)); // for want of halves, so that nothing is restored
    work->shadow.variance[pixel->at] =
        (float)(shadow * (1 - shadow) / work->film->pixels[pixel->place].taken);
}

// The noise and the variance leave out what the albedo explains.
static void load_light(const Denoising *work, const Pixel *pixel) {
    const Guide guide = guide_sum_filtered(pixel->around, work->film->covers);
    const Vec3 albedo = albedo_of(&guide), light = divide(vec3_from_float(guide.light), albedo);
    const double grey = level(vec3_from_float(guide.light)) / level(albedo);
    Vec3 noise = {0};
    double variance = 0;
    for (int near = 0; near < 9; near++) {
        const GuideSum *sum = pixel->around[near];
        if (!sum)
            continue;
        const Guide total = guide_sum_total(sum, false);
        const Vec3 lit = vec3_from_float(total.light), paint = vec3_from_float(total.albedo);
        const double count = total.weight, share = share_of(work, near);
        if (count < 2) { // one sample says nothing of its noise, so all of it is taken for noise
            noise = vec3_add_scaled(noise, lit, share);
            variance += share * share * vec3_dot(lit, lit);
            continue;
        }
        const Vec3 less = vec3_scale(light, -1);
        noise = vec3_add_scaled(noise,
                                noise_of(sum, count, shaded(total.albedo, less, total.light),
                                         shaded(sum->albedo_noise, less, sum->light_noise)),
                                share);
        const Vec3 rest = vec3_add_scaled(lit, paint, -grey);
        const double squares =
            sum->light_light - 2 * grey * sum->light_albedo + grey * grey * sum->albedo_albedo;
        variance +=
            share * share * scalar_max(squares - vec3_dot(rest, rest) / count, 0) / (count * (count - 1));
    }
    put(work->light.channels, pixel->at, light);
    put(work->light.noise, pixel->at, divide(noise, albedo));
    work->light.variance[pixel->at] =
        (float)scalar_min(3 * variance / vec3_dot(albedo, albedo), BRIGHTEST * BRIGHTEST);
    load_surface(&work->sampled, &guide, pixel->at);
    work->ones[pixel->at] = 1;
    if (work->shadow.variance)
        load_shadow(work, pixel, &guide);
}

static void measure_restlessness(const Denoising *work, const Pixel *pixel) {
    const GuideSum *sum = pixel->around[4];
    const Guide total = guide_sum_total(sum, false);
    const double weight = 1 / scalar_max(total.weight, 1),
                 light = level(get(work->light.channels, pixel->at));
    const Vec3 albedo = vec3_scale(vec3_from_float(total.albedo), weight),
               mean = vec3_add_scaled(vec3_scale(vec3_from_float(total.glare), weight), albedo, light),
               normal =
                   vec3_sub(vec3_scale(vec3_from_float(total.normal), weight), vec3_all(3 * level(albedo)));
    const double of_color =
                     (sum->glare_glare + 2 * light * sum->albedo_glare + light * light * sum->albedo_albedo) *
                         weight -
                     vec3_dot(mean, mean),
                 of_normal = sum->normal_normal * weight - vec3_dot(normal, normal),
                 coverage = total.coverage * weight;
    // The eye sees about the square root. What is brighter than white still shows in the pixels around.
    const double brightness = scalar_pow(2, work->job->image->exposure),
                 shown = scalar_clamp(level(mean) * brightness, 0.01, 0.5),
                 slope_squared =
                     brightness * brightness / (4 * shown * (1 + shown) * (1 + shown) * (1 + shown));
    // A turn of the normal is guessed to change the light half as much, and alpha to part colours a third
    // apart.
    const double variance =
        (of_color / 3 + light * light * of_normal / 36) * slope_squared + coverage * (1 - coverage) / 10;
    work->restlessness[pixel->at] = variance > 0 ? (float)scalar_min(variance, 1e6) : 0;
}

// A pixel may have missed what its neighbours have found.
static void plan_details(const Denoising *work, const Pixel *pixel) {
    double around = 0;
    for (int near = 0; near < 9; near++)
        around +=
            work->restlessness[pixel->at + (near / 3 - 1) * smoother_pitch(&work->smoother) + near % 3 - 1] /
            9;
    const double deviation = sqrt(scalar_max(work->restlessness[pixel->at], around / 4));
    PixelSum *sum = &work->film->pixels[pixel->place];
    const int lit = sum->finite - sum->taken; // roughly, if some were not finite
    const double care = scalar_min(work->job->render->spp / FULLY_DETAILED_SPP, 1),
                 most = scalar_min(DETAILS_PER_ROOT * sqrt(deviation), 1 << DETAIL_BITS),
                 deserved = care * care * scalar_min(DETAILS_PER_DEVIATION * deviation, most);
    for (int wanted = FEWEST_DETAILS; wanted <= deserved; wanted *= 2)
        if (wanted > sum->wanted && wanted >= 2 * lit)
            sum->wanted = wanted;
}

static void forget_samples(const Denoising *work, const Pixel *pixel) {
    work->film->pixels[pixel->place].taken = work->film->pixels[pixel->place].wanted = 0;
}

// The first round's samples may find glints that the lit ones missed.
static void add_details(const Denoising *work, Workers *workers, RenderTally *tally) {
    FrameJob job = *work->job;
    job.seed = ~job.seed;
    job.guides_only = true;
    job.gathers = false;
    job.sample_bits = DETAIL_BITS;
    job.run_bits = DETAIL_RUN_BITS;
    for_each_pixel(work, forget_samples);
    for (int round = 0; round < 2; round++) {
        for_each_pixel(work, measure_restlessness);
        for_each_pixel(work, plan_details);
        tiles_expose_wanted(work->film, &job, workers, tally);
    }
}

// Of many samples, one or two may chance on the sun in a drop of water, and would make a white blob of it.
static void dim_lone_glint(const Denoising *work, const Pixel *pixel) {
    const double fewest_samples = 8, fewest_finders = 2;
    GuideSum *sum = film_guides(work->film, pixel->place);
    const Guide total = guide_sum_total(sum, false);
    const Vec3 glare = vec3_from_float(total.glare);
    const double excess =
        vec3_largest(glare) / (total.weight * BRIGHTEST_LONE_GLINT * work->job->render->clamp);
    if (total.weight >= fewest_samples && excess > 1 &&
        vec3_dot(glare, glare) < fewest_finders * sum->glare_glare)
        guide_sum_dim_glare(sum, work->film->covers, (float)(1 / excess));
}

static void load_fine_surface(const Denoising *work, const Pixel *pixel) {
    const Guide guide = guide_sum_filtered(pixel->around, work->film->covers);
    load_surface(&work->fine, &guide, pixel->at);
}

static void find_slope(const Denoising *work, const Pixel *pixel) {
    const ptrdiff_t pitch = smoother_pitch(&work->smoother), ways[] = {-pitch, -1, 1, pitch};
    const float *depth = work->fine.depth + pixel->at;
    float steepest = 0;
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        if (pixel->around[2 * i + 1] && fabsf(depth[ways[i]] - *depth) > steepest)
            steepest = fabsf(depth[ways[i]] - *depth);
    work->fine.depth_slope[pixel->at] = steepest;
}

// What the noise of albedo and glare adds to the picture.
static float guides_variance(const Denoising *work, const Pixel *pixel, Vec3 light) {
    double variance = 0;
    for (int near = 0; near < 9; near++) {
        if (!pixel->around[near])
            continue;
        const GuideSum *sum = pixel->around[near];
        const Guide total = guide_sum_total(sum, false);
        const Vec3 noise =
            noise_of(sum, scalar_max(total.weight, 1), shaded(total.albedo, light, total.glare),
                     shaded(sum->albedo_noise, light, sum->glare_noise));
        variance += share_of(work, near) * share_of(work, near) * vec3_dot(noise, noise);
    }
    return (float)scalar_min(variance, BRIGHTEST * BRIGHTEST);
}

// A catcher's shadow is a black layer over the backdrop.
static void compose(const Denoising *work, const Pixel *pixel) {
    const Guide guide = guide_sum_filtered(pixel->around, work->film->covers);
    const Vec3 light = vec3_max(get(work->light.channels, pixel->at), vec3_all(0));
    const double shadow = work->shadow.variance ? scalar_clamp(work->shadow.channels[0][pixel->at], 0, 1) : 0;
    const Vec3 seen = shaded(guide.albedo, light, guide.glare);
    const Vec3 color =
        vec3_min(vec3_add_scaled(seen, vec3_from_float(guide.behind), 1 - shadow), vec3_all(BRIGHTEST));
    put(work->picture.channels, pixel->at, color);
    work->image->pixels[pixel->place] = vec3_to_float(color);
    if (work->image->alpha)
        work->image->alpha[pixel->place] = (float)scalar_min(guide.coverage + shadow * guide.uncovered, 1);
    work->picture.variance[pixel->at] = guides_variance(work, pixel, light);
}

// What is quite black stays so, since it may be what a transparent picture leaves out.
static void develop(const Denoising *work, const Pixel *pixel) {
    Float3 *color = &work->image->pixels[pixel->place];
    if (vec3_largest(vec3_from_float(*color)) > 0)
        *color = vec3_to_float(vec3_max(get(work->picture.channels, pixel->at), vec3_all(0)));
}

static bool catches_shadows(const Film *film) {
    for (size_t i = 0; film->covers && i < film_pixel_count(film); i++)
        if (film->covers[i].unshadowed > 0)
            return true;
    return false;
}

static void add_planes(Denoising *work) {
    Smoother *smoother = &work->smoother;
    smoother_add_planes(smoother, &work->sampled.trust, 1);
    smoother_add_planes(smoother, work->sampled.normal, 3);
    smoother_add_planes(smoother, &work->fine.trust, 1);
    smoother_add_planes(smoother, work->fine.normal, 3);
    smoother_add_planes(smoother, &work->fine.depth, 1);
    smoother_add_planes(smoother, &work->fine.depth_slope, 1);
    smoother_add_planes(smoother, &work->ones, 1);
    smoother_add_planes(smoother, &work->restlessness, 1);
    work->light = smoother_add_signal(smoother);
    if (catches_shadows(work->film))
        work->shadow = smoother_add_signal(smoother);
}

void denoise_film(Film *film, const FrameJob *job, Workers *workers, Image *image, RenderTally *tally) {
    Denoising work = {
        film, job, image, {film->window.width, film->window.height, workers->pool, workers->isa}};
    add_planes(&work);
    for_each_pixel(&work, load_light);
    add_details(&work, workers, tally);
    if (job->render->clamp > 0)
        for_each_pixel(&work, dim_lone_glint);
    for_each_pixel(&work, load_fine_surface);
    for_each_pixel(&work, find_slope);
    smoother_smooth(&work.smoother, &work.light, &work.sampled, &work.fine);
    if (work.shadow.variance) {
        Features flat = work.fine;
        flat.trust = work.ones;
        smoother_smooth(&work.smoother, &work.shadow, &flat, &flat);
    }
    work.picture = work.light; // which each pixel reads for the last time
    for_each_pixel(&work, compose);
    smoother_soften(&work.smoother, &work.picture, &(Features){work.ones});
    for_each_pixel(&work, develop);
    smoother_free(&work.smoother);
}

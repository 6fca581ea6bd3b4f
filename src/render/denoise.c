// A pixel is taken to be albedo * illumination + glare. The illumination is smoothed widely, and the albedo
// by one short pass against the noise of blur, so textures, outlines and what mirrors show stay sharp.
#include "render/denoise.h"

#include "math/color.h"
#include "render/smoothing.h"

enum {
    DETAIL_FACTOR = 4,
    MOST_DETAIL_SAMPLES = 64,
    GLARE_FACTOR = 16,
    MOST_GLARE_SAMPLES = 1 << DENOISE_DETAIL_BITS
};
// Added to albedos, so that gloss on what is black has an illumination.
static const double LEAST_ALBEDO = 0.03;
// In standard deviations. The first pass compares means of nine pixels, which have this share of the
// variance.
static const float FIRST_TOLERANCE = 2, LATER_TOLERANCE = 1.2F, PILOT_VARIANCE = 0.2F;
static const float ALBEDO_TOLERANCE = 0.8F;
static const double BRIGHTEST = 1e15; // its square must fit a float
static const float OUTSIDE = 1e6F;

static SmoothRow *const SMOOTHERS[] = ISA_VERSIONS(smooth_row);

typedef struct Denoising {
    const Film *film, *details;
    Image *image;
    Pool *pool;
    Isa isa;
    ptrdiff_t pitch;
    ARRAY(float *) planes;
    Features features;
    float *sampled_normal[3];
    Signal light, albedo, shadow, spare, pilot;
    Smoothing pass;
    bool blurs_pilot;
} Denoising;

// The means of one pixel's guides, and the variances of single samples.
typedef struct Guide {
    Vec3 albedo, normal, glare;
    double albedo_variance, normal_variance, glare_variance, count;
} Guide;

static Guide guide_of(const Film *film, size_t i) {
    const GuideSum *sum = &film->guides[i];
    Guide guide = {.count = scalar_max(film->pixels[i].finite, 1)};
    guide.albedo = vec3_scale(vec3_from_float(sum->albedo), 1 / guide.count);
    guide.normal = vec3_scale(vec3_from_float(sum->normal), 1 / guide.count);
    guide.glare = vec3_scale(vec3_from_float(sum->glare), 1 / guide.count);
    const double whiteness = color_luminance(guide.albedo);
    guide.albedo_variance = scalar_max(sum->albedo_squares / guide.count - whiteness * whiteness, 0);
    guide.normal_variance =
        scalar_max(sum->normal_squares / guide.count - vec3_dot(guide.normal, guide.normal), 0);
    const double glare = color_luminance(guide.glare);
    guide.glare_variance =
        scalar_clamp(sum->glare_squares / guide.count - glare * glare, 0, BRIGHTEST * BRIGHTEST);
    return guide;
}

// Returns how many times as many samples the pixel's guides deserve, and the most that they may have.
static int detail_factor(const Film *film, size_t i, int *most) {
    const Guide guide = guide_of(film, i);
    const bool glares = guide.glare_variance > 0.01 * vec3_dot(guide.glare, guide.glare) + 0.25;
    *most = glares ? MOST_GLARE_SAMPLES : MOST_DETAIL_SAMPLES;
    if (glares)
        return GLARE_FACTOR;
    return guide.albedo_variance > 0.005 * 0.005 * guide.count * (color_luminance(guide.albedo) + 0.02) ||
                   guide.normal_variance > 0.002 * guide.count
               ? DETAIL_FACTOR
               : 0;
}

// The pixels beside a noisy one may have missed the same thing.
void denoise_plan_details(const Film *film, const Film *evidence, Film *details) {
    const int width = film->window.width, height = film->window.height;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int most = 0;
            const int factor = detail_factor(evidence, (size_t)y * (size_t)width + (size_t)x, &most);
            if (!factor || (evidence == details && factor != GLARE_FACTOR))
                continue;
            for (int near_y = y - (y > 0); near_y <= y + 1 && near_y < height; near_y++) {
                for (int near_x = x - (x > 0); near_x <= x + 1 && near_x < width; near_x++) {
                    const size_t i = (size_t)near_y * (size_t)width + (size_t)near_x;
                    const int taken = film->pixels[i].taken,
                              wanted = taken < most / factor ? taken * factor : most;
                    if (wanted >= 2 * taken && wanted > details->pixels[i].wanted &&
                        (near_x == x || near_y == y || factor == GLARE_FACTOR))
                        details->pixels[i].wanted = wanted;
                }
            }
        }
    }
}

static float *add_plane(Denoising *work, float fill) {
    const size_t size = (size_t)work->pitch * (size_t)(work->film->window.height + 2 * SMOOTHING_MARGIN);
    float *plane = memory_zeroed(size, sizeof *plane);
    for (size_t i = 0; fill != 0 && i < size; i++)
        plane[i] = fill;
    ARRAY_PUSH(work->planes, plane);
    return plane + SMOOTHING_MARGIN * (work->pitch + 1);
}

static void add_planes(Denoising *work, float *planes[3]) {
    for (int i = 0; i < 3; i++)
        planes[i] = add_plane(work, 0);
}

static Signal add_signal(Denoising *work) {
    Signal signal = {.variance = add_plane(work, 0)};
    add_planes(work, signal.channels);
    return signal;
}

static void put(float *const planes[3], ptrdiff_t at, Vec3 value) {
    planes[0][at] = (float)value.x, planes[1][at] = (float)value.y, planes[2][at] = (float)value.z;
}

static Vec3 get(float *const planes[3], ptrdiff_t at) {
    return (Vec3){planes[0][at], planes[1][at], planes[2][at]};
}

static const Film *finer_film(const Denoising *work, size_t i) {
    return work->details->pixels[i].finite ? work->details : work->film;
}

// The variance leaves out what the albedo explains.
static void load_light(const Denoising *work, size_t i, ptrdiff_t at) {
    const PixelSum *pixel = &work->film->pixels[i];
    const Guide guide = guide_of(work->film, i);
    const Vec3 mean = vec3_min(vec3_scale(pixel->radiance, 1 / guide.count), vec3_all(BRIGHTEST)),
               albedo = vec3_add(guide.albedo, vec3_all(LEAST_ALBEDO));
    put(work->light.channels, at, (Vec3){mean.x / albedo.x, mean.y / albedo.y, mean.z / albedo.z});
    put(work->sampled_normal, at, guide.normal);
    const double luminance = color_luminance(mean), whiteness = color_luminance(albedo),
                 light = luminance / whiteness;
    const double covariance =
        work->film->guides[i].products / guide.count - luminance * (whiteness - LEAST_ALBEDO);
    const double variance = pixel->squares / guide.count - luminance * luminance - 2 * light * covariance +
                            light * light * guide.albedo_variance;
    // One sample says nothing of the noise, so it is taken to be as large as the light.
    const double of_mean =
        guide.count > 1 ? variance / ((guide.count - 1) * whiteness * whiteness) : light * light;
    work->light.variance[at] = of_mean > 0 ? (float)scalar_min(of_mean, BRIGHTEST * BRIGHTEST) : 0;
}

static void load_row(void *context, size_t row, int worker) {
    (void)worker;
    const Denoising *work = context;
    const Features *features = &work->features;
    for (int x = 0; x < work->film->window.width; x++) {
        const size_t i = row * (size_t)work->film->window.width + (size_t)x;
        const ptrdiff_t at = (ptrdiff_t)row * work->pitch + x;
        const Film *finer = finer_film(work, i);
        const Guide guide = guide_of(finer, i);
        load_light(work, i, at);
        put(features->normal, at, guide.normal);
        put(features->albedo, at, guide.albedo);
        put(work->albedo.channels, at, guide.albedo);

        work->albedo.variance[at] = (float)(guide.albedo_variance / guide.count);

        features->normal_variance[at] = (float)(4 * guide.normal_variance / work->film->pixels[i].taken);
        features->albedo_variance[at] = (float)(4 * guide.albedo_variance / work->film->pixels[i].taken);
        features->depth[at] =
            (float)scalar_log(scalar_clamp(finer->guides[i].depth / guide.count, 1e-30, 1e30));
        if (work->shadow.variance) {
            const double shadow = film_shadow(&work->film->covers[i]);
            put(work->shadow.channels, at, vec3_all(shadow));
            work->shadow.variance[at] = (float)(shadow * (1 - shadow) / work->film->pixels[i].taken);
        }
    }
}

static void find_slopes(void *context, size_t row, int worker) {
    (void)worker;
    const Denoising *work = context;
    const ptrdiff_t ways[] = {-1, 1, -work->pitch, work->pitch};
    for (ptrdiff_t at = (ptrdiff_t)row * work->pitch, end = at + work->film->window.width; at < end; at++) {
        const float *depth = work->features.depth + at;
        float steepest = 0;
        for (size_t i = 0; i < COUNT_OF(ways); i++)
            if (depth[ways[i]] != OUTSIDE && fabsf(depth[ways[i]] - *depth) > steepest)
                steepest = fabsf(depth[ways[i]] - *depth);
        work->features.depth_slope[at] = steepest;
    }
}

// A pixel's own variance is itself noisy, and before the first pass so is its colour.
static void find_pilot(void *context, size_t row, int worker) {
    (void)worker;
    const Denoising *work = context;
    const Signal *in = &work->pass.in;
    const bool first = work->blurs_pilot;
    const int width = work->film->window.width, y = (int)row;
    const ptrdiff_t up = y > 0 ? -work->pitch : 0, down = y + 1 < work->film->window.height ? work->pitch : 0;
    for (int plane = first ? 0 : 3; plane < 4; plane++) {
        const float *source = (plane < 3 ? in->channels[plane] : in->variance) + y * work->pitch;
        float *target = (plane < 3 ? work->pilot.channels[plane] : work->pilot.variance) + y * work->pitch;
        float here = source[up] + source[0] + source[down], before = here;
        for (int x = 0; x < width; x++) {
            const float after =
                x + 1 < width ? source[x + 1 + up] + source[x + 1] + source[x + 1 + down] : here;
            const float mean = (before + here + after) / 9;
            target[x] = plane < 3          ? mean
                        : first            ? PILOT_VARIANCE * mean
                        : mean > source[x] ? mean
                                           : source[x];
            before = here, here = after;
        }
    }
}

static void smooth_row(void *context, size_t row, int worker) {
    (void)worker;
    const Denoising *work = context;
    SMOOTHERS[work->isa](&work->pass, (int)row);
}

// `blurred` compares means of nine pixels.
static void smooth_once(Denoising *work, Signal *signal, int stride, float tolerance, bool blurred) {
    const size_t rows = (size_t)work->film->window.height;
    work->blurs_pilot = blurred;
    work->pass = (Smoothing){work->film->window.width,
                             stride,
                             work->pitch,
                             &work->features,
                             blurred ? work->sampled_normal : work->features.normal,
                             *signal,
                             work->spare,
                             blurred ? work->pilot : *signal,
                             tolerance};
    work->pass.pilot.variance = work->pilot.variance;
    pool_for(work->pool, rows, find_pilot, work);
    pool_for(work->pool, rows, smooth_row, work);
    work->spare = *signal;
    *signal = work->pass.out;
}

static void smooth(Denoising *work, Signal *signal) {
    for (int stride = 1; stride <= SMOOTHING_LONGEST_STRIDE; stride *= 2)
        smooth_once(work, signal, stride, stride == 1 ? FIRST_TOLERANCE : LATER_TOLERANCE, stride == 1);
}

static void develop_row(void *context, size_t row, int worker) {
    (void)worker;
    const Denoising *work = context;
    for (int x = 0; x < work->film->window.width; x++) {
        const size_t i = row * (size_t)work->film->window.width + (size_t)x;
        const ptrdiff_t at = (ptrdiff_t)row * work->pitch + x;
        const Film *finer = finer_film(work, i);
        const Guide guide = guide_of(finer, i);
        const bool empty =
            vec3_largest(guide.albedo) == 0 && vec3_largest(work->film->pixels[i].radiance) == 0;
        const Vec3 lit =
            vec3_mul(vec3_max(get(work->light.channels, at), vec3_all(0)),
                     vec3_add(get(work->albedo.channels, at), vec3_all(empty ? 0 : LEAST_ALBEDO)));
        const double shadow = work->shadow.variance ? scalar_clamp(work->shadow.channels[0][at], 0, 1) : 0;
        film_compose(finer, i, vec3_add(lit, guide.glare), shadow, work->image);
    }
}

static bool catches_shadows(const Film *film) {
    for (size_t i = 0; film->covers && i < film_pixel_count(film); i++)
        if (film->covers[i].unshadowed > 0)
            return true;
    return false;
}

void denoise_film(const Film *film, const Film *details, Image *image, Pool *pool, Isa isa) {
    const size_t rows = (size_t)film->window.height;
    Denoising work = {film, details, image,
                      pool, isa,     (film->window.width + 2 * SMOOTHING_MARGIN + 15) / 16 * 16};
    Features *features = &work.features;
    add_planes(&work, features->normal);
    add_planes(&work, features->albedo);
    add_planes(&work, work.sampled_normal);
    features->normal_variance = add_plane(&work, 0);
    features->albedo_variance = add_plane(&work, 0);
    features->depth = add_plane(&work, OUTSIDE);
    features->depth_slope = add_plane(&work, 0);
    work.light = add_signal(&work);
    work.albedo = add_signal(&work);

    work.spare = add_signal(&work);
    work.pilot = add_signal(&work);
    if (catches_shadows(film))
        work.shadow = add_signal(&work);

    pool_for(pool, rows, load_row, &work);
    pool_for(pool, rows, find_slopes, &work);
    smooth(&work, &work.light);
    smooth_once(&work, &work.albedo, 1, ALBEDO_TOLERANCE, false);

    if (work.shadow.variance)
        smooth(&work, &work.shadow);
    pool_for(pool, rows, develop_row, &work);
    for (size_t i = 0; i < work.planes.count; i++)
        free(work.planes.items[i]);
    free(work.planes.items);
}

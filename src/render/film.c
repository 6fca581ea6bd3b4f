#include "render/film.h"

static void add_sample(PixelSum *pixel, const Batch *batch, size_t i) {
    const Vec3 radiance = vec3_from_float(column_get(&batch->radiance, i));
    if (!isfinite(radiance.x + radiance.y + radiance.z))
        return;
    if (batch->unshadowed[i] < 0) {
        pixel->radiance = vec3_add(pixel->radiance, radiance);
    } else if (isfinite(batch->lit[i] + batch->unshadowed[i])) {
        pixel->behind = vec3_add(pixel->behind, radiance);
        pixel->uncovered += 1 - batch->coverage[i];
        pixel->lit += batch->lit[i];
        pixel->unshadowed += batch->unshadowed[i];
    } else {
        return;
    }
    pixel->coverage += batch->coverage[i];
    pixel->finite++;
}

// A catcher's shadow is a black layer over the backdrop. It comes from the ratio of the sums: a mean of
// ratios would count a dim light's shadow as much as a bright one's.
static void finish_pixel(const PixelSum *pixel, Image *image, size_t place) {
    const double shadow = pixel->unshadowed > 0 ? scalar_clamp(1 - pixel->lit / pixel->unshadowed, 0, 1) : 0;
    const double weight = pixel->finite ? 1.0 / pixel->finite : 0;
    image->pixels[place] =
        vec3_to_float(vec3_scale(vec3_add_scaled(pixel->radiance, pixel->behind, 1 - shadow), weight));
    if (image->alpha)
        image->alpha[place] = (float)((pixel->coverage + shadow * pixel->uncovered) * weight);
}

size_t film_expose(const Batch *batch, int spp, Window window, PixelSum *carried, Image *image) {
    PixelSum pixel = *carried;
    size_t dropped = 0;
    for (size_t i = 0; i < batch->count; i++) {
        add_sample(&pixel, batch, i);
        if (batch->index[i] + 1 < spp)
            continue;
        dropped += (size_t)(spp - pixel.finite);
        finish_pixel(&pixel, image,
                     (size_t)(batch->y[i] - window.top) * (size_t)window.width +
                         (size_t)(batch->x[i] - window.left));
        pixel = (PixelSum){0};
    }
    *carried = pixel;
    return dropped;
}

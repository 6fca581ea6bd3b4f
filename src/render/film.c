#include "render/film.h"

#include <string.h>

void film_reset(Film *film, Window window, bool with_covers, bool with_guides) {
    film->window = window;
    const size_t count = film_pixel_count(film), covers = with_covers ? count : 0;
    const size_t guides = with_guides ? count * guide_sum_size(with_covers) : 0,
                 size = guides + count * sizeof(PixelSum) + covers * sizeof(CoverSum);
    if (size == film->size) {
        memset(film->memory, 0, size);
    } else {
        free(film->memory);
        film->memory = memory_zeroed(size, 1);
        film->size = size;
    }
    film->guides = with_guides ? film->memory : NULL; // first, as they hold vectors
    film->pixels = (PixelSum *)((char *)film->memory + guides);
    film->covers = with_covers ? (CoverSum *)(film->pixels + count) : NULL;
}

void film_free(Film *film) {
    free(film->memory);
    *film = (Film){0};
}

// Returns whether the sample is the camera's plain view, not that of a shadow catcher.
static bool add_cover(CoverSum *cover, const Batch *batch, size_t i) {
    cover->coverage += batch->coverage[i];
    if (batch->unshadowed[i] < 0)
        return true;
    cover->behind = vec3_add(cover->behind, vec3_from_float(column_get(&batch->radiance, i)));
    cover->uncovered += 1 - batch->coverage[i];
    cover->lit += batch->lit[i];
    cover->unshadowed += batch->unshadowed[i];
    return false;
}

// Returns whether it is finite.
static bool add_sample(Film *film, size_t place, PixelSum *pixel, const Batch *batch, size_t i) {
    const Float3 radiance = column_get(&batch->radiance, i);
    const float luminance = batch_luminance(radiance);
    pixel->taken++;
    if (!isfinite(luminance) ||
        (batch->any_caught && !(batch->unshadowed[i] < 0) && !isfinite(batch->lit[i] + batch->unshadowed[i])))
        return false;
    pixel->finite++;
    if (!film->covers || add_cover(&film->covers[place], batch, i)) {
        pixel->radiance = vec3_add(pixel->radiance, vec3_from_float(radiance));
        pixel->squares += luminance * luminance;
    }
    return true;
}

void film_expose(Film *film, const FrameJob *job, const Batch *batch) {
    for (size_t i = 0; i < batch->count;) {
        const int32_t x = batch->x[i], y = batch->y[i];
        const size_t place =
            (size_t)(y - film->window.top) * (size_t)film->window.width + (size_t)(x - film->window.left);
        PixelSum pixel = film->pixels[place];
        for (; i < batch->count && batch->x[i] == x && batch->y[i] == y; i++)
            if (add_sample(film, place, &pixel, batch, i) && film->guides)
                guide_sum_add(film_guides(film, place), film->covers, job, batch, i);
        film->pixels[place] = pixel;
    }
}

// From the ratio of the sums: a mean of ratios would count a dim light's shadow as much as a bright one's.
double film_shadow(double lit, double unshadowed) {
    return unshadowed > 0 ? scalar_clamp(1 - lit / unshadowed, 0, 1) : 0;
}

void film_develop(const Film *film, Image *image) {
    for (size_t i = 0; i < film_pixel_count(film); i++) {
        const double weight = 1 / scalar_max(film->pixels[i].finite, 1);
        Vec3 radiance = vec3_scale(film->pixels[i].radiance, weight);
        if (film->covers) { // a catcher's shadow is a black layer over the backdrop
            const CoverSum *cover = &film->covers[i];
            const double shadow = film_shadow(cover->lit, cover->unshadowed);
            radiance = vec3_add_scaled(radiance, cover->behind, (1 - shadow) * weight);
            if (image->alpha)
                image->alpha[i] = (float)((cover->coverage + shadow * cover->uncovered) * weight);
        }
        image->pixels[i] = vec3_to_float(radiance);
    }
}

size_t film_dropped(const Film *film) {
    size_t dropped = 0;
    for (size_t i = 0; i < film_pixel_count(film); i++)
        dropped += (size_t)(film->pixels[i].taken - film->pixels[i].finite);
    return dropped;
}

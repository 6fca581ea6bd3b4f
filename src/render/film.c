#include "render/film.h"

#include "math/color.h"

#include <string.h>

void film_reset(Film *film, Window window, bool with_covers, bool with_guides) {
    film->window = window;
    const size_t count = film_pixel_count(film), covers = with_covers ? count : 0;
    const size_t size =
        count * sizeof(PixelSum) + covers * sizeof(CoverSum) + (with_guides ? count * sizeof(GuideSum) : 0);
    if (size == film->size) {
        memset(film->memory, 0, size);
    } else {
        free(film->memory);
        film->memory = memory_zeroed(size, 1);
        film->size = size;
    }
    film->pixels = film->memory;
    CoverSum *after_pixels = (CoverSum *)(film->pixels + count);
    film->covers = with_covers ? after_pixels : NULL;
    film->guides = with_guides ? (GuideSum *)(after_pixels + covers) : NULL;
}

void film_free(Film *film) {
    free(film->memory);
    *film = (Film){0};
}

static Float3 add(Float3 a, Float3 b) {
    return (Float3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static void add_guides(GuideSum *sum, const Guides *guides, size_t i, float luminance) {
    const Float3 albedo = column_get(&guides->albedo, i), normal = column_get(&guides->normal, i);
    const float whiteness = batch_luminance(albedo),
                square = normal.x * normal.x + normal.y * normal.y + normal.z * normal.z;
    if (!isfinite(whiteness + square))
        return;
    sum->albedo = add(sum->albedo, albedo);
    const Float3 glare = column_get(&guides->glare, i);
    sum->glare = add(sum->glare, glare);
    sum->glare_squares += batch_luminance(glare) * batch_luminance(glare);
    sum->normal = add(sum->normal, normal);
    sum->depth += guides->depth[i];
    sum->albedo_squares += whiteness * whiteness;
    sum->normal_squares += square;
    sum->products += whiteness * luminance;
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

static void add_sample(Film *film, size_t place, PixelSum *pixel, const Batch *batch, size_t i) {
    Float3 radiance = column_get(&batch->radiance, i);
    if (film->guides) {
        const Float3 glare = column_get(&batch->guides.glare, i);
        radiance = (Float3){radiance.x - glare.x, radiance.y - glare.y, radiance.z - glare.z};
    }
    const float luminance = batch_luminance(radiance);
    pixel->taken++;
    if (!isfinite(luminance) ||
        (batch->any_caught && !(batch->unshadowed[i] < 0) && !isfinite(batch->lit[i] + batch->unshadowed[i])))
        return;
    pixel->finite++;
    if (film->covers && !add_cover(&film->covers[place], batch, i))
        return;
    pixel->radiance = vec3_add(pixel->radiance, vec3_from_float(radiance));
    pixel->squares += luminance * luminance;
    if (film->guides)
        add_guides(&film->guides[place], &batch->guides, i, luminance);
}

void film_expose(Film *film, const Batch *batch) {
    for (size_t i = 0; i < batch->count;) {
        const int32_t x = batch->x[i], y = batch->y[i];
        const size_t place =
            (size_t)(y - film->window.top) * (size_t)film->window.width + (size_t)(x - film->window.left);
        PixelSum pixel = film->pixels[place];
        for (; i < batch->count && batch->x[i] == x && batch->y[i] == y; i++)
            add_sample(film, place, &pixel, batch, i);
        film->pixels[place] = pixel;
    }
}

// From the ratio of the sums: a mean of ratios would count a dim light's shadow as much as a bright one's.
double film_shadow(const CoverSum *cover) {
    return cover->unshadowed > 0 ? scalar_clamp(1 - cover->lit / cover->unshadowed, 0, 1) : 0;
}

// A catcher's shadow is a black layer over the backdrop.
void film_compose(const Film *film, size_t place, Vec3 radiance, double shadow, Image *image) {
    if (film->covers) {
        const CoverSum *cover = &film->covers[place];
        const double weight = 1 / scalar_max(film->pixels[place].finite, 1);
        radiance = vec3_add_scaled(radiance, cover->behind, (1 - shadow) * weight);
        if (image->alpha)
            image->alpha[place] = (float)((cover->coverage + shadow * cover->uncovered) * weight);
    }
    image->pixels[place] = vec3_to_float(radiance);
}

size_t film_develop(const Film *film, Image *image) {
    size_t dropped = 0;
    for (size_t i = 0; i < film_pixel_count(film); i++) {
        const PixelSum *pixel = &film->pixels[i];
        const Vec3 sum = film->guides ? vec3_add(pixel->radiance, vec3_from_float(film->guides[i].glare))
                                      : pixel->radiance;
        film_compose(film, i, vec3_scale(sum, 1 / scalar_max(pixel->finite, 1)),
                     film->covers ? film_shadow(&film->covers[i]) : 0, image);
        dropped += (size_t)(pixel->taken - pixel->finite);
    }
    return dropped;
}

// Adaptive sampling. A pixel is judged by its neighbours' samples and never by its own: stopping on those
// would favour the pixels that have missed their rare bright paths, and darken the picture.
#include "math/color.h"
#include "render/film.h"

enum { REACH = 3 };

// Below this the eye's response is taken to be a straight line, not a square root.
static const double DARKEST = 0.01;

typedef struct Round {
    Film *film;
    int most;
    double threshold, brightness;
    Float2 *moments; // the mean luminance as shown, and the variance of one sample
    size_t *added;   // by row
} Round;

static void measure_row(void *context, size_t row, int worker) {
    (void)worker;
    const Round *round = context;
    const Film *film = round->film;
    for (size_t i = row * (size_t)film->window.width; i < (row + 1) * (size_t)film->window.width; i++) {
        const PixelSum *pixel = &film->pixels[i];
        const double count = scalar_max(pixel->finite, 2), mean = color_luminance(pixel->radiance) / count;
        const double variance = scalar_max(pixel->squares - count * mean * mean, 0) / (count - 1);
        // A shadow catcher is judged as a white floor.
        const bool catches = film->covers && film->covers[i].unshadowed > 0;
        const double shadow = catches ? film_shadow(film->covers[i].lit, film->covers[i].unshadowed) : 0;
        round->moments[i] =
            (Float2){(float)scalar_min(mean * round->brightness + (catches ? 1 - shadow : 0), 1e6),
                     (float)scalar_min(
                         variance * round->brightness * round->brightness + shadow * (1 - shadow), 1e18)};
    }
}

static void plan_row(void *context, size_t row, int worker) {
    (void)worker;
    const Round *round = context;
    const int width = round->film->window.width, height = round->film->window.height, y = (int)row;
    for (int x = 0; x < width; x++) {
        PixelSum *pixel = &round->film->pixels[row * (size_t)width + (size_t)x];
        if (pixel->taken >= round->most)
            continue;
        float mean = 0, variance = 0, total = 0;
        for (int dy = y < REACH ? -y : -REACH; dy <= REACH && y + dy < height; dy++) {
            for (int dx = x < REACH ? -x : -REACH; dx <= REACH && x + dx < width; dx++) {
                const float weight = dx || dy ? (float)((REACH + 1 - abs(dx)) * (REACH + 1 - abs(dy))) : 0;
                const Float2 moments = round->moments[(size_t)(y + dy) * (size_t)width + (size_t)(x + dx)];
                mean += weight * moments.x;
                variance += weight * moments.y;
                total += weight;
            }
        }
        // The eye sees about the square root, and less than that past white.
        const double shown = mean / total, flattening = 4 * (shown + DARKEST) * (1 + shown * shown);
        if (variance / total < flattening * round->threshold * round->threshold * pixel->taken)
            continue;
        pixel->wanted = 2 * pixel->taken < round->most ? 2 * pixel->taken : round->most;
        round->added[row] += (size_t)(pixel->wanted - pixel->taken);
    }
}

size_t film_plan_round(Film *film, int most, double threshold, double brightness, Pool *pool) {
    const size_t rows = (size_t)film->window.height;
    Round round = {film,
                   most,
                   threshold,
                   brightness,
                   memory_zeroed(film_pixel_count(film), sizeof(Float2)),
                   memory_zeroed(rows, sizeof(size_t))};
    pool_for(pool, rows, measure_row, &round);
    pool_for(pool, rows, plan_row, &round);
    size_t added = 0;
    for (size_t row = 0; row < rows; row++)
        added += round.added[row];
    free(round.moments);
    free(round.added);
    return added;
}

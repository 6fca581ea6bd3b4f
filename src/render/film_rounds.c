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
    float *variances; // of one sample, as shown
    size_t *added;    // by row
} Round;

static void measure_row(void *context, size_t row, int worker) {
    (void)worker;
    const Round *round = context;
    const Film *film = round->film;
    for (size_t i = row * (size_t)film->window.width; i < (row + 1) * (size_t)film->window.width; i++) {
        const PixelSum *pixel = &film->pixels[i];
        const double count = scalar_max(pixel->finite, 2), mean = color_luminance(pixel->radiance) / count;
        const double variance = scalar_max(pixel->squares - count * mean * mean, 0) / (count - 1),
                     shown = mean * round->brightness;
        // The slope of a square root, which flattens further past white.
        const double slope =
            round->brightness * round->brightness / (4 * (shown + DARKEST) * (1 + shown * shown));
        const double shadow = film->covers ? film_shadow(&film->covers[i]) : 0;
        round->variances[i] = (float)scalar_min(variance * slope + shadow * (1 - shadow) / 2, 1e6);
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
        float sum = 0, total = 0;
        for (int dy = y < REACH ? -y : -REACH; dy <= REACH && y + dy < height; dy++) {
            for (int dx = x < REACH ? -x : -REACH; dx <= REACH && x + dx < width; dx++) {
                const float weight = dx || dy ? (float)((REACH + 1 - abs(dx)) * (REACH + 1 - abs(dy))) : 0;
                sum += weight * round->variances[(size_t)(y + dy) * (size_t)width + (size_t)(x + dx)];
                total += weight;
            }
        }
        if (sum < total * round->threshold * round->threshold * pixel->taken)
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
                   memory_zeroed(film_pixel_count(film), sizeof(float)),
                   memory_zeroed(rows, sizeof(size_t))};
    pool_for(pool, rows, measure_row, &round);
    pool_for(pool, rows, plan_row, &round);
    size_t added = 0;
    for (size_t row = 0; row < rows; row++)
        added += round.added[row];
    free(round.variances);
    free(round.added);
    return added;
}

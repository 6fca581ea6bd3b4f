// Adds samples up into pixels. Private to render/.
#pragma once

#include "image/image.h"
#include "render/guides.h"

typedef struct PixelSum {
    Vec3 radiance;
    int32_t taken, finite; // samples
    int32_t wanted;        // by the end of this round
    float squares;         // of the samples' luminance
} PixelSum;

// For alpha, and over the samples that saw a shadow catcher: what lies behind it, and the light on it.
typedef struct CoverSum {
    double coverage;
    Vec3 behind;
    double uncovered, lit, unshadowed;
} CoverSum;

// All that there is of a frame that is under way. Zero is an empty film.
typedef struct Film {
    Window window;
    PixelSum *pixels;
    CoverSum *covers; // may be NULL
    GuideSum *guides; // may be NULL; see film_guides
    // The three lie in one block, which can be saved and restored.
    void *memory;
    size_t size;
} Film;

static inline size_t film_pixel_count(const Film *film) {
    return (size_t)film->window.width * (size_t)film->window.height;
}

static inline GuideSum *film_guides(const Film *film, size_t place) {
    return (GuideSum *)((char *)film->guides + place * guide_sum_size(film->covers));
}

// Makes it blank, keeping its memory if it can.
void film_reset(Film *film, Window window, bool with_covers, bool with_guides);
void film_free(Film *film);

// Each pixel's samples must come in their order. Batches with no pixel in common may be added at once.
void film_expose(Film *film, const FrameJob *job, const Batch *batch);
void film_develop(const Film *film, Image *image);
// How many samples were not finite.
size_t film_dropped(const Film *film);

// The share of the light that is kept from a shadow catcher.
double film_shadow(double lit, double unshadowed);

// Plans the next round, in which pixels that are noisier than the threshold double their samples, up to
// `most`. `brightness` multiplies radiance to give what is shown. Returns how many samples that adds.
size_t film_plan_round(Film *film, int most, double threshold, double brightness, Pool *pool);

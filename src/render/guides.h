// What a pixel keeps of its samples for the denoisers. Private to render/.
//
// A sample that is shared among the nine pixels around it counts about twice, and blurs nothing. Each pixel
// keeps what its own samples give away, so threads never meet, and neighbours may take unequal numbers.
#pragma once

#include "math/lanes.h"
#include "render/batch.h"

// One sample, or a sum or mean of them. Nothing in it is negative.
typedef struct Guide {
    float weight;
    Float3 light, glare, albedo; // see guides_lanes.h
    Float3 normal;               // with 1 added to each component, times the sum of the albedo's
    float depth;                 // times the same
    float coverage;
    float uncovered; // from here on as in CoverSum
    Float3 behind;
    float lit, unshadowed;
    float padding[3];
} Guide;

// Along each axis a sample gives a share to the pixel before and to the one after.
typedef enum { SHARE_WHOLE, SHARE_LEFT, SHARE_RIGHT, SHARE_UP, SHARE_DOWN, SHARE_COUNT } Share;

typedef struct GuideSum {
    // One half of the samples less the other. Unlike a variance, it tells how well they are stratified.
    Float3 light_noise, glare_noise, albedo_noise;
    float imbalance; // of their numbers
    // Sums of dot products.
    float light_light, light_albedo, albedo_albedo, albedo_glare, glare_glare, normal_normal;
    Floats shares[]; // a Guide for each Share, which ends before `behind` on a film without covers
} GuideSum;

static inline size_t guide_size(bool covers) {
    return covers ? sizeof(Guide) : offsetof(Guide, behind);
}

static inline size_t guide_sum_size(bool covers) {
    return sizeof(GuideSum) + SHARE_COUNT * guide_size(covers);
}

void guide_sum_add(GuideSum *sum, bool covers, const FrameJob *job, const Batch *batch, size_t sample);
// Scales the glare of all its samples. The sums of products are left as they were.
void guide_sum_dim_glare(GuideSum *sum, bool covers, float factor);
// Of the pixel's own samples.
Guide guide_sum_total(const GuideSum *sum, bool covers);
// The mean of a pixel through its filter, from the three rows of three around it. Those outside are NULL.
Guide guide_sum_filtered(const GuideSum *const around[9], bool covers);

// A mean of the normals of unit length, so shorter where they differ. Zero where there is no albedo.
Vec3 guide_normal(const Guide *guide);

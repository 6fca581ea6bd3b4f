#include "render/guides.h"

enum { GUIDE_VECTORS = sizeof(Guide) / sizeof(Floats) };
_Static_assert(sizeof(Guide) % sizeof(Floats) == 0 && offsetof(Guide, behind) % sizeof(Floats) == 0,
               "a guide is worked on as whole vectors");

typedef union GuideVectors {
    Guide guide;
    Floats vectors[GUIDE_VECTORS];
} GuideVectors;

static const float BRIGHTEST = 1e12F; // sums of squares must fit a float

static Float3 add_scaled(Float3 a, Float3 b, float factor) {
    return (Float3){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static float dot(Float3 a, Float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static Guide guide_of_sample(const FrameJob *job, const Batch *batch, size_t i) {
    Guide guide = {1, .coverage = batch->coverage[i]};
    const Float3 radiance = column_get(&batch->radiance, i);
    if (batch->unshadowed[i] >= 0) {
        guide.uncovered = 1 - batch->coverage[i];
        guide.behind = radiance;
        guide.lit = batch->lit[i];
        guide.unshadowed = batch->unshadowed[i];
        return guide;
    }
    guide.glare = column_get(&batch->guides.glare, i);
    guide.albedo = column_get(&batch->guides.albedo, i);
    if (!job->guides_only)
        guide.light = add_scaled(radiance, guide.glare, -1);
    const float whiteness = guide.albedo.x + guide.albedo.y + guide.albedo.z;
    guide.normal = add_scaled(column_get(&batch->guides.normal, i), (Float3){1, 1, 1}, whiteness);
    guide.depth = whiteness * batch->guides.depth[i];
    return guide;
}

void guide_sum_add(GuideSum *sum, bool covers, const FrameJob *job, const Batch *batch, size_t sample) {
    GuideVectors own = {guide_of_sample(job, batch, sample)};
    const float *table = job->filter.shares;
    const int across = batch->guides.across[sample], down = batch->guides.down[sample];
    const float shares[SHARE_COUNT] = {1, table[FILTER_STEPS - 1 - across], table[across],
                                       table[FILTER_STEPS - 1 - down], table[down]};
    const size_t count = guide_size(covers) / sizeof(Floats);
    for (size_t i = 0; i < count; i++) {
        own.vectors[i] = vclamp(own.vectors[i], 0, BRIGHTEST);
#pragma GCC unroll 5
        for (size_t share = 0; share < SHARE_COUNT; share++)
            sum->shares[share * count + i] += shares[share] * own.vectors[i];
    }

    const Guide *guide = &own.guide;
    const float half = batch->index[sample] >> job->run_bits & 1 ? -1 : 1;
    sum->light_noise = add_scaled(sum->light_noise, guide->light, half);
    sum->glare_noise = add_scaled(sum->glare_noise, guide->glare, half);
    sum->albedo_noise = add_scaled(sum->albedo_noise, guide->albedo, half);
    sum->imbalance += half;
    sum->light_light += dot(guide->light, guide->light);
    sum->light_albedo += dot(guide->light, guide->albedo);
    sum->albedo_albedo += dot(guide->albedo, guide->albedo);
    sum->albedo_glare += dot(guide->albedo, guide->glare);
    sum->glare_glare += dot(guide->glare, guide->glare);
    const Float3 normal = column_get(&batch->guides.normal, sample);
    sum->normal_normal += dot(normal, normal);
}

void guide_sum_dim_glare(GuideSum *sum, bool covers, float factor) {
    const GuideVectors is_glare = {{.glare = {1, 1, 1}}};
    const size_t count = guide_size(covers) / sizeof(Floats);
    for (size_t i = 0; i < SHARE_COUNT * count; i++)
        sum->shares[i] *= vselect(is_glare.vectors[i % count] > 0, vsplat(factor), vsplat(1));
    sum->glare_noise = add_scaled((Float3){0}, sum->glare_noise, factor);
}

Guide guide_sum_total(const GuideSum *sum, bool covers) {
    Guide total = {0};
    memcpy(&total, sum->shares, guide_size(covers));
    return total;
}

// What goes to the pixel before (-1), the pixel itself (0) or the one after (1).
static Floats along_axis(Floats whole, Floats before, Floats after, int way) {
    return way < 0 ? before : way > 0 ? after : vmax(whole - before - after, vsplat(0));
}

// The two axes are taken to be independent, which holds for a point, and for an edge along either.
Guide guide_sum_filtered(const GuideSum *const around[9], bool covers) {
    const size_t count = guide_size(covers) / sizeof(Floats);
    GuideVectors mean = {0};
#pragma GCC unroll 9
    for (int near = 0; near < 9; near++) {
        if (!around[near] || around[near]->shares[0][0] == 0)
            continue;
        const float weight = 1 / around[near]->shares[0][0];
        for (size_t i = 0; i < count; i++) {
            const Floats *shares = around[near]->shares + i, whole = shares[SHARE_WHOLE];
            const Floats across = along_axis(whole, shares[SHARE_LEFT * count], shares[SHARE_RIGHT * count],
                                             1 - near % 3),
                         down = along_axis(whole, shares[SHARE_UP * count], shares[SHARE_DOWN * count],
                                           1 - near / 3);
            mean.vectors[i] += vkeep(whole > 0, across / whole * down * weight);
        }
    }
    const float weight = mean.guide.weight;
    for (size_t i = 0; weight > 0 && i < count; i++)
        mean.vectors[i] /= weight;
    return mean.guide;
}

Vec3 guide_normal(const Guide *guide) {
    const double whiteness = guide->albedo.x + guide->albedo.y + guide->albedo.z;
    return vec3_scale(vec3_sub(vec3_from_float(guide->normal), vec3_all(whiteness)), 1 / (whiteness + 3e-3));
}

#include "shade/textures/mipmap.h"

#include "base/memory.h"
#include "math/color.h"

#include <stdint.h>

enum { MOST_TAPS = 8 };

// Texels with no alpha at all still have a mean, for materials that don't use it.
static const double LEAST_COVER = 1e-4;

static size_t texel_count(int width, int height) {
    return (size_t)width * (size_t)height;
}

static int count_channels(const Picture *picture) {
    int channels = 1;
    for (size_t i = 0; i < texel_count(picture->width, picture->height); i++) {
        const Rgba pixel = picture->pixels[i];
        if (pixel.a != 1)
            return 4;
        if (pixel.r != pixel.g || pixel.r != pixel.b)
            channels = 3;
    }
    return channels;
}

static float *decoding_table(int bits, bool srgb) {
    const size_t count = (size_t)1 << bits;
    float *table = memory_resize(NULL, count, sizeof *table);
    for (size_t i = 0; i < count; i++) {
        const double value = (double)i / (double)(count - 1);
        table[i] = (float)(srgb ? color_from_srgb(value) : value);
    }
    return table;
}

static unsigned nearest_code(const float *table, int bits, float value) {
    unsigned code = 0;
    for (unsigned step = 1U << (bits - 1); step; step /= 2)
        code += table[code + step - 1] + table[code + step] <= 2 * value ? step : 0;
    return code;
}

// With `srgb_table`, the colours are encoded.
static MipLevel store_level(const Mipmap *mipmap, const Picture *picture, const float *srgb_table) {
    const size_t channels = (size_t)mipmap->channels;
    const int bits = mipmap->bits;
    const float white = bits == 8 ? 255 : 65535;
    void *samples = memory_aligned(texel_count(picture->width, picture->height) * channels, (size_t)bits / 8);
    size_t index = 0;
    for (int y = picture->height; y-- > 0;) {
        for (int x = 0; x < picture->width; x++) {
            const Rgba pixel = picture_at(picture, x, y);
            const float values[] = {pixel.r, pixel.g, pixel.b, pixel.a};
            for (size_t c = 0; c < channels; c++, index++) {
                if (bits == 32) {
                    ((float *)samples)[index] = values[c];
                    continue;
                }
                const unsigned code = srgb_table && c < 3 ? nearest_code(srgb_table, bits, values[c])
                                                          : (unsigned)(values[c] * white + 0.5F);
                if (bits == 8)
                    ((uint8_t *)samples)[index] = (uint8_t)code;
                else
                    ((uint16_t *)samples)[index] = (uint16_t)code;
            }
        }
    }
    return (MipLevel){picture->width, picture->height, samples};
}

// The texels of a row that fall under one of the next level, and their shares. An odd row has three to each.
typedef struct Cover {
    int first, count;
    double shares[3];
} Cover;

static Cover cover_of(int index, int length) {
    const int half = length / 2;
    if (length == 1)
        return (Cover){0, 1, {1}};
    if (length % 2 == 0)
        return (Cover){2 * index, 2, {0.5, 0.5}};
    return (Cover){
        2 * index, 3, {(double)(half - index) / length, (double)half / length, (index + 1.0) / length}};
}

static Rgba mean_under(const Picture *picture, const Cover *columns, const Cover *rows, bool by_alpha) {
    Vec3 color = {0};
    double alpha = 0, total = 0;
    for (int j = 0; j < rows->count; j++) {
        for (int i = 0; i < columns->count; i++) {
            const Rgba pixel = picture_at(picture, columns->first + i, rows->first + j);
            const double share = columns->shares[i] * rows->shares[j],
                         weight = by_alpha ? share * (pixel.a + LEAST_COVER) : share;
            color = vec3_add_scaled(color, (Vec3){pixel.r, pixel.g, pixel.b}, weight);
            alpha += share * pixel.a;
            total += weight;
        }
    }
    const Float3 mean = vec3_to_float(vec3_scale(color, 1 / total));
    return (Rgba){mean.x, mean.y, mean.z, (float)alpha};
}

static Picture halve(const Picture *picture, bool by_alpha) {
    Picture half = {picture->width > 1 ? picture->width / 2 : 1,
                    picture->height > 1 ? picture->height / 2 : 1};
    Rgba *pixel = half.pixels = memory_aligned(texel_count(half.width, half.height), sizeof(Rgba));
    for (int y = 0; y < half.height; y++) {
        const Cover rows = cover_of(y, picture->height);
        for (int x = 0; x < half.width; x++) {
            const Cover columns = cover_of(x, picture->width);
            *pixel++ = mean_under(picture, &columns, &rows, by_alpha);
        }
    }
    return half;
}

// Each level comes from the unrounded one before it.
static void add_smaller_levels(Mipmap *mipmap, const Picture *picture, Pyramid *pyramid) {
    const bool srgb = pyramid != &mipmap->linear;
    Picture level = *picture;
    for (mipmap->level_count = 1; level.width > 1 || level.height > 1; mipmap->level_count++) {
        const Picture half = halve(&level, pyramid == &mipmap->srgb);
        if (mipmap->level_count > 1)
            free(level.pixels);
        level = half;
        pyramid->levels[mipmap->level_count] = store_level(mipmap, &level, srgb ? pyramid->decoded : NULL);
    }
    if (mipmap->level_count > 1)
        free(level.pixels);
}

static void decode_srgb(Picture *picture, const float *table, int bits) {
    const float white = bits == 8 ? 255 : 65535;
    for (size_t i = 0; i < texel_count(picture->width, picture->height); i++) {
        Rgba *pixel = &picture->pixels[i];
        pixel->r = table[(unsigned)(pixel->r * white + 0.5F)];
        pixel->g = table[(unsigned)(pixel->g * white + 0.5F)];
        pixel->b = table[(unsigned)(pixel->b * white + 0.5F)];
    }
}

Mipmap *mipmap_create(Picture *picture) {
    Mipmap *mipmap = memory_zeroed(1, sizeof *mipmap);
    mipmap->channels = count_channels(picture);
    mipmap->bits = picture->linear || picture->bits > 16 ? 32 : picture->bits > 8 ? 16 : 8;
    mipmap->linear.levels[0] = store_level(mipmap, picture, NULL);
    add_smaller_levels(mipmap, picture, &mipmap->linear);
    if (mipmap->bits != 32) {
        mipmap->linear.decoded = decoding_table(mipmap->bits, false);
        mipmap->srgb = mipmap->opaque =
            (Pyramid){decoding_table(mipmap->bits, true), {mipmap->linear.levels[0]}};
        decode_srgb(picture, mipmap->srgb.decoded, mipmap->bits);
        add_smaller_levels(mipmap, picture, &mipmap->srgb);
        if (mipmap->channels == 4)
            add_smaller_levels(mipmap, picture, &mipmap->opaque);
    }
    picture_free(picture);
    return mipmap;
}

void mipmap_free(Mipmap *mipmap) {
    if (!mipmap)
        return;
    for (int i = 0; i < mipmap->level_count; i++) {
        free(mipmap->linear.levels[i].samples);
        if (i > 0) {
            free(mipmap->srgb.levels[i].samples);
            free(mipmap->opaque.levels[i].samples);
        }
    }
    free(mipmap->linear.decoded);
    free(mipmap->srgb.decoded);
    free(mipmap);
}

// The texels along one axis that a lookup blends. Those outside a black border have no weight.
typedef struct Taps {
    int count, indices[3];
    double weights[3];
} Taps;

static int wrap_index(int index, int length, Wrap wrap) {
    if (wrap == WRAP_CLAMP || wrap == WRAP_BLACK)
        return index < 0 ? 0 : length - 1;
    const int period = wrap == WRAP_MIRROR ? 2 * length : length, phase = (index % period + period) % period;
    return phase < length ? phase : period - 1 - phase;
}

// Brings a coordinate to within a few pictures of the first, without changing what it shows.
static double wrap_coordinate(double x, Wrap wrap) {
    if (x >= 0 && x <= 1)
        return x;
    return wrap == WRAP_REPEAT   ? x - floor(x)
           : wrap == WRAP_MIRROR ? x - 2 * floor(x / 2)
                                 : scalar_clamp(x, -2, 3);
}

static inline Taps taps_at(double coordinate, int length, Wrap wrap, Magnify magnify) {
    const int bias = 4 * length; // makes truncation round down
    const double x = coordinate * length - (magnify == MAGNIFY_LINEAR ? 0.5 : 0);
    const int whole = (int)(x + bias) - bias;
    const double f = x - whole;
    Taps taps =
        magnify == MAGNIFY_LINEAR ? (Taps){2, {whole, whole + 1}, {1 - f, f}}
        : magnify == MAGNIFY_NEAREST
            ? (Taps){1, {whole}, {1}}
            : (Taps){3, {whole - 1, whole, whole + 1}, {(1 - f) * (1 - f) / 2, 0.5 + f * (1 - f), f * f / 2}};
    for (int i = 0; i < taps.count; i++) {
        if (taps.indices[i] >= 0 && taps.indices[i] < length)
            continue;
        taps.indices[i] = wrap_index(taps.indices[i], length, wrap);
        if (wrap == WRAP_BLACK)
            taps.weights[i] = 0;
    }
    return taps;
}

static inline double sample_at(const void *samples, size_t index, int bits, const float *decoded) {
    return bits == 8    ? decoded[((const uint8_t *)samples)[index]]
           : bits == 16 ? decoded[((const uint16_t *)samples)[index]]
                        : ((const float *)samples)[index];
}

typedef struct Sum {
    Vec3 color;
    double alpha;
    double inside, weight; // the share that is within the border, and the same after weighting by alpha
} Sum;

static void add_level(const Mipmap *mipmap, const Sampler *sampler, int index, Vec2 point, double share,
                      Sum *sum) {
    const Pyramid *pyramid = sampler->reading == READING_LINEAR || !mipmap->srgb.decoded   ? &mipmap->linear
                             : sampler->reading == READING_OPAQUE && mipmap->channels == 4 ? &mipmap->opaque
                                                                                           : &mipmap->srgb;
    const MipLevel *level = &pyramid->levels[index];
    const Magnify magnify = index ? MAGNIFY_LINEAR : sampler->magnify;
    const Taps columns = taps_at(point.x, level->width, sampler->wraps[0], magnify),
               rows = taps_at(point.y, level->height, sampler->wraps[1], magnify);
    const size_t channels = (size_t)mipmap->channels, step = channels > 1;
    const int bits = mipmap->bits;
    Sum total = *sum;
    for (int j = 0; j < rows.count; j++) {
        for (int i = 0; i < columns.count; i++) {
            const size_t at =
                (texel_count(level->width, rows.indices[j]) + (size_t)columns.indices[i]) * channels;
            const Vec3 color = {sample_at(level->samples, at, bits, pyramid->decoded),
                                sample_at(level->samples, at + step, bits, pyramid->decoded),
                                sample_at(level->samples, at + 2 * step, bits, pyramid->decoded)};
            const double alpha =
                channels == 4 ? sample_at(level->samples, at + 3, bits, mipmap->linear.decoded) : 1;
            const double area = share * rows.weights[j] * columns.weights[i],
                         weight =
                             pyramid == &mipmap->srgb && channels == 4 ? area * (alpha + LEAST_COVER) : area;
            total = (Sum){vec3_add_scaled(total.color, color, weight), total.alpha + area * alpha,
                          total.inside + area, total.weight + weight};
        }
    }
    *sum = total;
}

// A long footprint gets a row of round lookups (McCormack et al., "Feline", 1999).
Texel mipmap_sample(const Mipmap *mipmap, const Sampler *sampler, Vec2 point, Spread spread) {
    const double width = mipmap->linear.levels[0].width, height = mipmap->linear.levels[0].height;
    const double xx = spread.xx * width * width, xy = spread.xy * width * height,
                 yy = spread.yy * height * height;
    const double mean = (xx + yy) / 2, half_gap = (xx - yy) / 2, radius = sqrt(half_gap * half_gap + xy * xy);
    const double longer = sqrt(mean + radius), shorter = sqrt(scalar_max(mean - radius, 0));
    const double texels = scalar_max(scalar_max(shorter, longer / MOST_TAPS), 1);
    const int taps = longer < 1.5 * texels ? 1 : (int)(longer / texels + 0.5);
    Vec2 row = {0};
    if (taps > 1) {
        const Vec2 axis = half_gap > 0 ? (Vec2){radius + half_gap, xy} : (Vec2){xy, radius - half_gap};
        const double scale = longer / sqrt(axis.x * axis.x + axis.y * axis.y);
        row = (Vec2){axis.x * scale / width, axis.y * scale / height};
    }
    int level = 0;
    double coarser = 0; // the next level's share
    if (texels > 1) {
        coarser = 2 * frexp(texels, &level) - 1;
        if (--level >= mipmap->level_count - 1)
            level = mipmap->level_count - 1, coarser = 0;
    }
    Sum sum = {0};
    for (int tap = 0; tap < taps; tap++) {
        const double share = 1.0 / taps, shift = (tap + 0.5) * share - 0.5;
        const Vec2 at = {wrap_coordinate(point.x + shift * row.x, sampler->wraps[0]),
                         wrap_coordinate(point.y + shift * row.y, sampler->wraps[1])};
        add_level(mipmap, sampler, level, at, share * (1 - coarser), &sum);
        if (coarser > 0)
            add_level(mipmap, sampler, level + 1, at, share * coarser, &sum);
    }
    if (sum.weight != sum.inside && sum.weight > 0)
        sum.color = vec3_scale(sum.color, sum.inside / sum.weight);
    return (Texel){sum.color, sum.alpha};
}

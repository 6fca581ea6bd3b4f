// Heights and Gerstner's level motion follow Finch, "Effective Water Simulation from Physical Models" (GPU
// Gems, 2004), and the flow is that of Airy's theory for deep water.
#include "anim/water/sea.h"

#include "anim/water/wind.h"
#include "base/memory.h"
#include "math/noise.h"

// A listed wave at one moment.
typedef struct Train {
    Wave wave; // with a unit direction, a speed, and the amplitude that it has by now
    bool circular;
    double sway; // the level motion over the upright
} Train;

struct Sea {
    double time, depth, ripples, ripple_size;
    Vec2 size, current;
    uint32_t seed;
    WindSea wind;
    size_t train_count;
    Train trains[];
};

static double smoothstep_slope(double share) {
    return 6 * share * (1 - share);
}

static Train start_train(const Variant *listed, double time) {
    Train train = {*(const Wave *)listed->values, listed->type == &WAVE_CIRCULAR};
    Wave *wave = &train.wave;
    const double age = scalar_max(time - scalar_or(wave->start, 0), 0);
    const double length = vec3_length((Vec3){wave->direction.x, wave->direction.y, 0});
    if (isnan(wave->speed))
        wave->speed = sqrt(WAVE_GRAVITY * wave->wavelength / (2 * PI));
    // A keyed direction may pass through zero between frames.
    wave->direction =
        length > 0 ? (Vec2){wave->direction.x / length, wave->direction.y / length} : (Vec2){1, 0};
    wave->amplitude *= scalar_exp(-wave->decay * age);
    if (!train.circular && !isnan(wave->start)) // it swells over one period of deep water
        wave->amplitude *=
            scalar_smoothstep(scalar_min(age * sqrt(WAVE_GRAVITY / (2 * PI * wave->wavelength)), 1));
    train.sway = wave->steepness;
    return train;
}

// The most that the level shift can change with the place, in the worst direction.
static double greatest_pinch(const Sea *sea) {
    double xx = 0, xz = 0, zz = 0;
    for (size_t i = 0; i < sea->train_count; i++) {
        const Wave *wave = &sea->trains[i].wave;
        const double pinch = sea->trains[i].sway * wave->amplitude * 2 * PI / wave->wavelength;
        xx += pinch * wave->direction.x * wave->direction.x;
        xz += pinch * wave->direction.x * wave->direction.y;
        zz += pinch * wave->direction.y * wave->direction.y;
    }
    return (xx + zz) / 2 + sqrt((xx - zz) * (xx - zz) / 4 + xz * xz);
}

Sea *sea_create(const Water *water, double time) {
    const double unseen_slope = 1e-7;
    Sea *sea = memory_aligned_zeroed(1, sizeof(Sea) + water->waves.count * sizeof(Train));
    sea->time = time;
    sea->depth = water->depth;
    sea->ripples = scalar_or(water->ripples, 0);
    sea->ripple_size = scalar_or(water->ripple_size, 0.15);
    sea->size = water_size(water);
    sea->current = water->current;
    sea->seed = (uint32_t)water->seed;
    for (size_t i = 0; i < water->waves.count; i++) {
        const Train train = start_train((const Variant *)water->waves.items + i, time);
        if (train.wave.amplitude > unseen_slope * train.wave.wavelength)
            sea->trains[sea->train_count++] = train;
    }
    const double pinch = greatest_pinch(sea);
    for (size_t i = 0; pinch > WAVE_MOST_PINCH && i < sea->train_count; i++)
        sea->trains[i].sway *= WAVE_MOST_PINCH / pinch;
    wind_raise(&sea->wind, water, scalar_max(WAVE_MOST_PINCH - pinch, 0));
    return sea;
}

// How far along its way a wave has come at a place, and how much of its amplitude it has there.
typedef struct Reach {
    Vec2 direction;
    double travel;      // the distance less the speed times the time
    double share, rise; // and the share's derivative along the direction
    double front_rise;  // the part of that which moves with the wave
} Reach;

// Rings run out behind a front, which rises over half a wavelength.
static Reach ring_reach(const Wave *wave, Vec2 rest, double time) {
    const Vec2 offset = {rest.x - wave->center.x, rest.y - wave->center.y};
    const double radius = sqrt(offset.x * offset.x + offset.y * offset.y);
    const bool sudden = !isnan(wave->start) || !isnan(wave->rings);
    Reach reach = {.travel = radius - wave->speed * (time - scalar_or(wave->start, 0)), .share = 1};
    const double head = wave->wavelength / 2,
                 tail = isnan(wave->rings) ? INFINITY : wave->rings * wave->wavelength;
    if (sudden && (reach.travel >= 0 || -reach.travel >= tail))
        return (Reach){0};
    if (sudden) {
        const double in = scalar_min(-reach.travel / head, 1), out = 1 + reach.travel / tail;
        reach.share = scalar_smoothstep(in) * scalar_smoothstep(out);
        reach.front_rise = scalar_smoothstep(in) * smoothstep_slope(out) / tail -
                           smoothstep_slope(in) * scalar_smoothstep(out) / head;
    }
    if (wave->spreading) {
        const double thinning = sqrt(wave->wavelength / (wave->wavelength + radius));
        reach.share *= thinning;
        reach.front_rise *= thinning;
        reach.rise = -reach.share / (2 * (wave->wavelength + radius));
    }
    reach.rise += reach.front_rise;
    reach.direction = radius > 0 ? (Vec2){offset.x / radius, offset.y / radius} : (Vec2){0, 0};
    return reach;
}

static void add_train(const Train *train, const Sampling *sampling, Motion *motion) {
    const Wave *wave = &train->wave;
    const Reach reach = train->circular
                            ? ring_reach(wave, sampling->rest, sampling->time)
                            : (Reach){wave->direction,
                                      wave->direction.x * sampling->rest.x +
                                          wave->direction.y * sampling->rest.y - wave->speed * sampling->time,
                                      1};
    if (reach.share == 0)
        return;
    const Vec2 d = reach.direction;
    const double k = 2 * PI / wave->wavelength, steepest = k * wave->amplitude * reach.share;
    const double kept =
        sampling->keeps_listed
            ? 1
            : blur_keeps(&sampling->blur, (Vec2){d.x / wave->wavelength, d.y / wave->wavelength});
    motion->variance += (1 - kept * kept) * steepest * steepest / 2;

    double sine = 0, cosine = 0;
    if (kept > 0)
        scalar_sincos_degrees(360 * reach.travel / wave->wavelength + wave->phase, &sine, &cosine);
    double height = kept * sine, rate = kept * k * cosine;
    if (wave->exponent > 1) { // a blurred wave sinks to about its mean
        const double base = (1 + sine) / 2, power = scalar_pow(base, wave->exponent - 1);
        height = 2 * scalar_lerp(1 / sqrt(PI * (wave->exponent + 0.27)), power * base, kept) - 1;
        rate *= wave->exponent * power;
    }
    const double slope = wave->amplitude * (reach.share * rate + reach.rise * height);
    const double level = train->sway * wave->amplitude * kept, pinch = level * k * sine;
    motion->shift =
        vec3_add(motion->shift,
                 (Vec3){level * cosine * d.x, wave->amplitude * reach.share * height, level * cosine * d.y});
    motion->slope.x += slope * d.x;
    motion->slope.y += slope * d.y;
    motion->xx -= pinch * d.x * d.x;
    motion->xz -= pinch * d.x * d.y;
    motion->zz -= pinch * d.y * d.y;
    if (sampling->wants_flow) {
        const double forward = k * reach.share * sine;
        motion->flow = vec3_add_scaled(
            motion->flow,
            (Vec3){forward * d.x, -reach.share * rate - reach.front_rise * height, forward * d.y},
            wave->amplitude * wave->speed * scalar_exp(-k * sampling->depth));
    }
}

// Layers of noise that churn at the pace of waves of their size. They only tilt the normal.
static void add_ripples(const Sea *sea, const Sampling *sampling, Motion *motion) {
    enum { LAYERS = 3 };
    const double noise_slope = 0.79; // measured: the root mean square of the gradient across a plane
    const double strength = sea->ripples / sqrt(LAYERS);
    const double width = sqrt((sampling->blur.xx + sampling->blur.zz) / 2);
    Vec2 turn = {0.8, 0.6}; // each layer is turned, which hides the lattice
    double size = sea->ripple_size / 2;
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        const double kept = blur_keeps(&(Blur){width * width}, (Vec2){0.5 / size, 0});
        const Vec2 p = {sampling->rest.x / size, sampling->rest.y / size};
        Vec3 slope = {0};
        if (kept > 0)
            noise_gradient((Vec3){turn.x * p.x + turn.y * p.y, 0.37 + 0.5 * sampling->time / sqrt(size),
                                  turn.x * p.y - turn.y * p.x},
                           sea->seed * LAYERS + layer, &slope);
        motion->slope.x += kept * strength / noise_slope * (turn.x * slope.x - turn.y * slope.z);
        motion->slope.y += kept * strength / noise_slope * (turn.y * slope.x + turn.x * slope.z);
        motion->variance += (1 - kept * kept) * strength * strength;
        turn = (Vec2){0.8 * turn.x - 0.6 * turn.y, 0.6 * turn.x + 0.8 * turn.y};
        size /= 2.1;
    }
}

static Motion motion_at(const Sea *sea, Sampling sampling, bool with_ripples) {
    const double farthest = 1e10; // within which phases keep a fraction
    sampling.time = scalar_clamp(sampling.time, -farthest, farthest);
    sampling.rest =
        (Vec2){scalar_clamp(sampling.rest.x - sea->current.x * sampling.time, -farthest, farthest),
               scalar_clamp(sampling.rest.y - sea->current.y * sampling.time, -farthest, farthest)};
    Motion motion = {.flow = {sea->current.x, 0, sea->current.y}};
    for (size_t i = 0; i < sea->train_count; i++)
        add_train(&sea->trains[i], &sampling, &motion);
    if (sea->wind.count)
        wind_add(&sea->wind, &sampling, &motion);
    if (with_ripples && sea->ripples > 0)
        add_ripples(sea, &sampling, &motion);
    return motion;
}

// Solves for a step at rest that makes this step on the moved surface. The same matrix turns slopes.
static Vec2 unpinch(const Motion *motion, Vec2 step) {
    const double xx = 1 + motion->xx, zz = 1 + motion->zz, determinant = xx * zz - motion->xz * motion->xz;
    return (Vec2){(zz * step.x - motion->xz * step.y) / determinant,
                  (xx * step.y - motion->xz * step.x) / determinant};
}

static Vec3 normal_of(const Motion *motion) {
    const Vec2 slope = unpinch(motion, motion->slope);
    return vec3_normalize((Vec3){-slope.x, 1, -slope.y});
}

// A trough stops just short of the bottom.
static double height_of(const Sea *sea, const Motion *motion) {
    return scalar_max(-0.99 * sea->depth, motion->shift.y);
}

SeaPoint sea_vertex(const Sea *sea, Vec2 rest, Vec2 cell, bool keeps_listed) {
    const Blur blur = {cell.x * cell.x, 0, cell.y * cell.y, scalar_min(cell.x * cell.x, cell.y * cell.y)};
    const Motion motion = motion_at(sea, (Sampling){rest, sea->time, blur, keeps_listed}, false);
    return (SeaPoint){{rest.x + motion.shift.x, height_of(sea, &motion), rest.y + motion.shift.z},
                      normal_of(&motion)};
}

Float2 sea_uv(const Sea *sea, Vec2 rest) {
    return isinf(sea->size.x)
               ? (Float2){(float)rest.x, (float)-rest.y}
               : (Float2){(float)(0.5 + rest.x / sea->size.x), (float)(0.5 - rest.y / sea->size.y)};
}

FineNormal sea_shade(const void *data, const FineQuery *query) {
    const Sea *sea = data;
    const Vec3 face = vec3_normalize(query->normal), ray = query->direction;
    if (!isnan(sea->depth) && face.y < 1e-4) // a wall or the bottom
        return (FineNormal){face};
    const Vec2 rest = isinf(sea->size.x)
                          ? (Vec2){query->uv.x, -query->uv.y}
                          : (Vec2){(query->uv.x - 0.5) * sea->size.x, (0.5 - query->uv.y) * sea->size.y};
    // The cone meets the level in an ellipse. Taking the triangle's own slant would show its edges.
    const double round = query->width * query->width, drawn = round / scalar_max(ray.y * ray.y, 1e-6);
    const Blur blur = {round + drawn * ray.x * ray.x, drawn * ray.x * ray.z, round + drawn * ray.z * ray.z,
                       round};
    const Motion motion = motion_at(sea, (Sampling){rest, query->time, blur}, true);
    return (FineNormal){normal_of(&motion), motion.variance};
}

// Newton's method finds the water that has moved to the point. Steps that overshoot a steep crest are halved.
static Motion motion_over(const Sea *sea, Vec2 point, Vec2 *rest) {
    const double close_enough = 1e-6;
    Vec2 step = {0}, best = point;
    double least = INFINITY;
    Motion found = {0};
    for (int tries = 0; tries < 40 && least > close_enough; tries++) {
        const Vec2 place = {best.x + step.x, best.y + step.y};
        const Motion motion = motion_at(sea, (Sampling){place, sea->time}, false);
        const Vec2 miss = {point.x - place.x - motion.shift.x, point.y - place.y - motion.shift.z};
        const double distance = sqrt(miss.x * miss.x + miss.y * miss.y);
        if (distance < least) {
            best = place, least = distance, found = motion;
            step = unpinch(&motion, miss);
        } else {
            step = (Vec2){step.x / 2, step.y / 2};
        }
    }
    *rest = best;
    return found;
}

bool sea_probe(const Sea *sea, Vec3 point, SeaProbe *probe) {
    if (!(fabs(point.x) <= sea->size.x / 2 && fabs(point.z) <= sea->size.y / 2) || point.y < -sea->depth)
        return false;
    Vec2 rest;
    const Motion surface = motion_over(sea, (Vec2){point.x, point.z}, &rest);
    const double height = height_of(sea, &surface);
    const Sampling below = {rest, sea->time, .wants_flow = true, .depth = scalar_max(height - point.y, 0)};
    *probe = (SeaProbe){height, normal_of(&surface), motion_at(sea, below, false).flow};
    return true;
}

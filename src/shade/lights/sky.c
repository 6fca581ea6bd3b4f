// The map is baked with the sun towards -Z and then turned, so only the elevation, haze and ground cost time.
#include "shade/lights/sky.h"

#include "math/color.h"
#include "shade/lights/atmosphere.h"
#include "shade/lights/panorama.h"
#include "shade/lights/sun.h"

// The sky changes faster upwards than sideways. Only a few bearings of each row are marched.
enum { WIDTH = 256, HEIGHT = 384, BEARINGS = 17 };

// The sun's irradiance above the atmosphere, chosen so that the default sky gives a floor about pi.
static const double SOLAR_IRRADIANCE = 5;
// A true sky looks dull and its shadows black beside sunlit ground on a screen, so it is lifted.
static const double SKY_LIFT = 1.8;
// The last degrees above the horizon are squeezed out. They would be a dark band, since the line of sight
// crosses hundreds of kilometres of shaded haze.
static const double LOWEST_RISE = 0.03;
// The land fades into the horizon over about this drop.
static const double LAND_FADE = 0.12;
// Adaptation compares the light from all sides with that of the default day, and stops near the darkest.
static const double DAY_LIGHT = 1.5, DARKEST_LIGHT = 3e-4;

typedef struct Daylight {
    Atmosphere *atmosphere;
    double haze, sun_rise;
    Vec3 ground;
    Panorama panorama;
} Daylight;

typedef struct Baking {
    const Daylight *daylight;
    Picture picture;
    double marched[BEARINGS], bearings[WIDTH / 2]; // the latter for each column of the right half
    Vec3 irradiances[HEIGHT / 2];                  // that each row gives the ground
} Baking;

static void set_mirrored(Picture *picture, size_t y, int x, Vec3 color) {
    Rgba *middle = picture->pixels + y * WIDTH + WIDTH / 2;
    middle[x] = middle[-1 - x] = (Rgba){(float)color.x, (float)color.y, (float)color.z, 1};
}

static void bake_row(void *context, size_t y, int worker) {
    (void)worker;
    Baking *baking = context;
    double level, true_rise;
    scalar_sincos_degrees(180 * ((double)y + 0.5) / HEIGHT, &level, &true_rise);
    const double sun_rise = baking->daylight->sun_rise,
                 rise = sqrt(scalar_lerp(LOWEST_RISE * LOWEST_RISE, 1, true_rise * true_rise)),
                 sideways = level * sqrt(scalar_max(1 - sun_rise * sun_rise, 0));
    SkyGlow glows[BEARINGS];
    atmosphere_glows(baking->daylight->atmosphere, sun_rise, rise, baking->marched, BEARINGS, glows);
    Vec3 sum = {0};
    for (int x = 0; x < WIDTH / 2; x++) {
        const int k = (2 * x + 1) * (BEARINGS - 1) / WIDTH;
        const double share =
            (baking->bearings[x] - baking->marched[k]) / (baking->marched[k + 1] - baking->marched[k]);
        const SkyGlow glow = {vec3_lerp(glows[k].air, glows[k + 1].air, share),
                              vec3_lerp(glows[k].haze, glows[k + 1].haze, share),
                              vec3_lerp(glows[k].diffuse, glows[k + 1].diffuse, share)};
        const Vec3 color = vec3_scale(
            atmosphere_radiance(&glow, sun_rise * true_rise + sideways * baking->bearings[x]), SKY_LIFT);
        set_mirrored(&baking->picture, y, x, color);
        sum = vec3_add(sum, color);
    }
    baking->irradiances[y] = vec3_scale(sum, true_rise * level * (PI / HEIGHT) * (4 * PI / WIDTH));
}

static void bake_land(Baking *baking) {
    const Daylight *daylight = baking->daylight;
    Vec3 irradiance = vec3_scale(atmosphere_sunlight(daylight->atmosphere, daylight->sun_rise),
                                 scalar_max(daylight->sun_rise, 0));
    for (int y = 0; y < HEIGHT / 2; y++)
        irradiance = vec3_add(irradiance, baking->irradiances[y]);
    const Vec3 land = vec3_scale(vec3_mul(irradiance, daylight->ground), 1 / PI);
    for (size_t y = HEIGHT / 2; y < HEIGHT; y++) {
        const double drop = -scalar_cos(PI * ((double)y + 0.5) / HEIGHT) / LAND_FADE,
                     veil = scalar_exp(-drop * drop / (0.5 + drop));
        for (int x = 0; x < WIDTH / 2; x++) {
            const Vec3 horizon = picture_color(&baking->picture, WIDTH / 2 + x, HEIGHT / 2 - 1);
            set_mirrored(&baking->picture, y, x, vec3_lerp(land, horizon, veil));
        }
    }
}

static void bake(Daylight *daylight, Pool *pool) {
    Baking baking = {daylight, {WIDTH, HEIGHT, memory_aligned(WIDTH * HEIGHT, sizeof(Rgba)), 32, true}};
    for (int k = 0; k < BEARINGS; k++)
        baking.marched[k] = scalar_cos(PI * k / (BEARINGS - 1));
    for (int x = 0; x < WIDTH / 2; x++)
        baking.bearings[x] = scalar_cos(2 * PI * (x + 0.5) / WIDTH);
    pool_for(pool, HEIGHT / 2, bake_row, &baking);
    bake_land(&baking);
    panorama_build(&daylight->panorama, &baking.picture, pool);
    picture_free(&baking.picture);
}

static void release(void *data) {
    Daylight *daylight = data;
    atmosphere_destroy(daylight->atmosphere);
    panorama_free(&daylight->panorama);
    free(daylight);
}

static Daylight *update(const LightInput *input, double sun_rise) {
    const Sky *sky = input->params;
    if (!input->cache->data)
        *input->cache = (LightCache){memory_zeroed(1, sizeof(Daylight)), release};
    Daylight *daylight = input->cache->data;
    const Vec3 ground = vec3_clamp(sky->ground_color, 0, 1);
    const bool new_air = !daylight->atmosphere || daylight->haze != sky->haze ||
                         vec3_largest(vec3_abs(vec3_sub(daylight->ground, ground))) > 0;
    if (new_air) {
        atmosphere_destroy(daylight->atmosphere);
        daylight->atmosphere = atmosphere_create(sky->haze, ground, input->pool);
        daylight->haze = sky->haze;
        daylight->ground = ground;
    }
    if (new_air || daylight->sun_rise != sun_rise) {
        daylight->sun_rise = sun_rise;
        bake(daylight, input->pool);
    }
    return daylight;
}

// From 1 to 0 as the sun sets. A small sun takes as long as one of two degrees, so that it does not snap off.
static double risen_share(double sun_rise, double size) {
    return scalar_smoothstep(
        scalar_clamp(0.5 + scalar_degrees(scalar_asin(sun_rise)) / scalar_max(size, 2), 0, 1));
}

void sky_add(LightSet *set, const LightInput *input) {
    const Sky *sky = input->params;
    double rise, level;
    scalar_sincos_degrees(sky->elevation, &rise, &level);
    Daylight *daylight = update(input, rise);

    // An elevation that passes the zenith comes down on the other side.
    const Vec3 turn = {0, (level < 0 ? 180 : 0) - sky->azimuth, 0};
    const Affine parent = panorama_turn_of(&input->world_from_parent),
                 own = affine_place(vec3_all(0), turn, vec3_all(1), vec3_all(0)),
                 world_from_map = affine_multiply(&parent, &own);
    const Vec3 sunlight =
        vec3_scale(atmosphere_sunlight(daylight->atmosphere, rise), risen_share(rise, sky->sun_size));
    const double light = color_luminance(sunlight) + daylight->panorama.power + DARKEST_LIGHT;
    const Vec3 strength =
        vec3_scale(input->strength, SOLAR_IRRADIANCE * scalar_pow(DAY_LIGHT / light, sky->adaptation));

    // Scattered rays find most of the sky well, and samples spent on it would be taken from the sun.
    panorama_add(set, &daylight->panorama, &world_from_map, strength, daylight->panorama.highlight);
    const Vec3 irradiance = vec3_scale(vec3_mul(sunlight, strength), sky->sun_intensity);
    if (vec3_largest(irradiance) > 0)
        sun_add(set, affine_vector(&world_from_map, (Vec3){0, rise, -fabs(level)}), sky->sun_size,
                irradiance);
}

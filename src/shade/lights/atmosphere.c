// Lines of sight are marched through a round atmosphere in 12 bands of wavelength. One table holds the
// sunlight that reaches each height. Another holds the light that has scattered before, taken to be alike in
// all directions, which makes its orders a geometric series (Hillaire, "A Scalable and Production Ready Sky
// and Atmosphere Rendering Technique", 2020). The constants for air and ozone are those of Bruneton's
// "Precomputed Atmospheric Scattering", 2017. Lengths are in kilometres.
#include "shade/lights/atmosphere.h"

#include "base/memory.h"
#include "math/lanes_math.h"

enum { BAND_COUNT = 12, GROUPS = BAND_COUNT / LANES };
enum { SUN_HEIGHTS = 32, SUN_RISES = 48, SUN_STEPS = 32 };
enum { DIFFUSE_HEIGHTS = 10, DIFFUSE_RISES = 48, DIFFUSE_STEPS = 12, DIFFUSE_RINGS = 12 };
enum { VIEW_STEPS = 40 };

static const double RADIUS = 6360, THICKNESS = 80, EYE_HEIGHT = 0.2;
static const double AIR_HEIGHT = 8, HAZE_HEIGHT = 1.2; // over which each thins by a factor of e
static const double AIR_SCATTERING = 1.24062e-3;       // at sea level and 1 µm
// 300 Dobson units, in a layer that thins evenly each way from its middle.
static const double OZONE_HEIGHT = 25, OZONE_REACH = 15, OZONE_COLUMN = 300 * 2.687e20;
// Our choice for a clear day: the haze's optical depth at 550 nm, and its Ångström exponent.
static const double HAZE_DEPTH = 0.04, HAZE_EXPONENT = 0.8, HAZE_ALBEDO = 0.95, HAZE_ANISOTROPY = 0.76;
// With the sun lower than this, no light is left.
static const double NIGHT_RISE = -0.35;

// A band's colour is the ASTM G-173 solar spectrum under the CIE 1931 observer, scaled so that all sum to 1.
static const struct {
    double wavelength; // µm
    double ozone;      // cross section, in 1e-25 m²
    Vec3 color;
} BANDS[BAND_COUNT] = {
    {0.4125, 0.028, {0.0146, -0.0127, 0.0926}},  {0.4375, 0.108, {0.0442, -0.0485, 0.4090}},
    {0.4625, 0.338, {-0.0095, -0.0158, 0.4501}}, {0.4875, 0.769, {-0.0956, 0.0889, 0.1546}},
    {0.5125, 1.661, {-0.1768, 0.2479, 0.0112}},  {0.5375, 2.766, {-0.1321, 0.3647, -0.0370}},
    {0.5625, 4.041, {0.1269, 0.2906, -0.0402}},  {0.5875, 4.574, {0.4182, 0.1239, -0.0261}},
    {0.6125, 4.478, {0.4730, -0.0081, -0.0102}}, {0.6375, 3.099, {0.2584, -0.0250, -0.0029}},
    {0.6625, 1.931, {0.0692, -0.0060, -0.0009}}, {0.6875, 1.155, {0.0096, 0.0002, -0.0003}},
};

typedef struct Spectrum {
    Floats group[GROUPS];
} Spectrum;

#define FOR_GROUPS(g)                                                                                        \
    _Pragma("GCC unroll 3") for (int g = 0; (g) < GROUPS; (g)++) // NOLINT(bugprone-macro-parentheses)

struct Atmosphere {
    Spectrum air, haze, ozone; // extinction where each is densest
    Spectrum ground;
    Spectrum sunlight[SUN_HEIGHTS][SUN_RISES];
    Spectrum diffuse[DIFFUSE_HEIGHTS][DIFFUSE_RISES]; // mean radiance
};

// A piece of a line of sight. Its spectra are the shares of the light there that it scatters and that then
// reach the line's start.
typedef struct Step {
    double distance, radius;
    double level;   // the height as the tables count it, from 0 to 1
    double horizon; // the rise of the horizon there
    Spectrum air, haze;
} Step;

static Vec3 color_of(const Spectrum *spectrum) {
    Vec3 color = {0};
    for (int band = 0; band < BAND_COUNT; band++)
        color = vec3_add_scaled(color, BANDS[band].color, spectrum->group[band / LANES][band % LANES]);
    return color;
}

static double height_at_level(double level) {
    return THICKNESS * level * level;
}

static double horizon_at(double radius) {
    return -sqrt(scalar_max(1 - RADIUS * RADIUS / (radius * radius), 0));
}

// The tables are finest near the ground.
static Step step_at(double start_height, double rise, double distance) {
    const double start = RADIUS + start_height,
                 radius = scalar_max(sqrt(start * start + distance * (distance + 2 * start * rise)), RADIUS);
    return (Step){distance, radius, sqrt((radius - RADIUS) / THICKNESS), horizon_at(radius)};
}

// To the ground, or else to space.
static double line_length(double height, double rise, bool grounded) {
    const double along = (RADIUS + height) * rise, end = grounded ? RADIUS : RADIUS + THICKNESS,
                 half_chord =
                     sqrt(scalar_max(along * along + end * end - (RADIUS + height) * (RADIUS + height), 0));
    return scalar_max((grounded ? -half_chord : half_chord) - along, 0);
}

// Of air, haze and ozone.
static Float3 densities_at(double radius) {
    const double height = radius - RADIUS;
    const Floats thinned = vexp((Floats){(float)(-height / AIR_HEIGHT), (float)(-height / HAZE_HEIGHT)});
    return (Float3){thinned[0], thinned[1],
                    (float)scalar_max(1 - fabs(height - OZONE_HEIGHT) / OZONE_REACH, 0)};
}

static Floats extinction(const Atmosphere *atmosphere, int g, Float3 densities) {
    return atmosphere->air.group[g] * densities.x + atmosphere->haze.group[g] * densities.y +
           atmosphere->ozone.group[g] * densities.z;
}

// Steps lengthen with distance. Gives the middle of one, and returns its share of the whole.
static double step_share(int index, int count, double *middle) {
    const double from = (double)index / count, to = (index + 1.0) / count;
    *middle = (from * from + to * to) / 2;
    return to * to - from * from;
}

// Returns the share of light that passes along the whole line.
static Spectrum march(const Atmosphere *atmosphere, double height, double rise, double length, Step *steps,
                      int count) {
    Spectrum passed;
    FOR_GROUPS (g)
        passed.group[g] = vsplat(1);
    for (int i = 0; i < count; i++) {
        double middle;
        const float size = (float)(length * step_share(i, count, &middle));
        steps[i] = step_at(height, rise, length * middle);
        const Float3 densities = densities_at(steps[i].radius);
        FOR_GROUPS (g) {
            const Floats rate = extinction(atmosphere, g, densities), depth = rate * size,
                         kept = vexp(-depth);
            // The series spares a thin step from rounding.
            const Floats reach =
                passed.group[g] * vselect(depth < 0.01F, size * (1 - depth / 2), (1 - kept) / rate);
            steps[i].air.group[g] = reach * atmosphere->air.group[g] * densities.x;
            steps[i].haze.group[g] = reach * atmosphere->haze.group[g] * (densities.y * (float)HAZE_ALBEDO);
            passed.group[g] *= kept;
        }
    }
    return passed;
}

// Both coordinates run from 0 to 1.
static inline Spectrum look_up(const Spectrum *table, int rows, int columns, double down, double across) {
    const double y = scalar_clamp(down, 0, 0.99999) * (rows - 1),
                 x = scalar_clamp(across, 0, 0.99999) * (columns - 1);
    const Spectrum *above = table + (int)y * columns + (int)x, *below = above + columns;
    const Floats right = vsplat((float)(x - (int)x)), lower = vsplat((float)(y - (int)y));
    Spectrum value;
    FOR_GROUPS (g)
        value.group[g] = vlerp(vlerp(above[0].group[g], above[1].group[g], right),
                               vlerp(below[0].group[g], below[1].group[g], right), lower);
    return value;
}

// The sun sets over the width of its disc and a little more, which hides the steps in the Earth's shadow.
static inline Spectrum sunlight_at(const Atmosphere *atmosphere, const Step *step, double sun_rise) {
    const double clearance = sun_rise - step->horizon, setting = 0.015;
    if (clearance <= -setting)
        return (Spectrum){0};
    Spectrum light = look_up(atmosphere->sunlight[0], SUN_HEIGHTS, SUN_RISES, step->level,
                             sqrt(scalar_max(clearance, 0) / (1 - step->horizon)));
    if (clearance < 0) {
        FOR_GROUPS (g)
            light.group[g] *= (float)(1 + clearance / setting);
    }
    return light;
}

static void tabulate_sunlight(void *context, size_t row, int worker) {
    (void)worker;
    Atmosphere *atmosphere = context;
    const double height = height_at_level((double)row / (SUN_HEIGHTS - 1)),
                 horizon = horizon_at(RADIUS + height);
    for (int column = 0; column < SUN_RISES; column++) {
        const double across = (double)column / (SUN_RISES - 1),
                     rise = scalar_lerp(horizon, 1, across * across),
                     length = line_length(height, rise, false);
        Vec3 amounts = {0};
        for (int i = 0; i < SUN_STEPS; i++) {
            double middle;
            const double size = length * step_share(i, SUN_STEPS, &middle);
            const Float3 densities = densities_at(step_at(height, rise, length * middle).radius);
            amounts = vec3_add_scaled(amounts, vec3_from_float(densities), size);
        }
        FOR_GROUPS (g)
            atmosphere->sunlight[row][column].group[g] =
                vexp(-extinction(atmosphere, g, vec3_to_float(amounts)));
    }
}

// The diffuse table's columns crowd into twilight, when light fades fastest. These two are inverses.
static double diffuse_column(double sun_rise) {
    const double past_night = scalar_max(sun_rise - NIGHT_RISE, 0) / (1 - NIGHT_RISE);
    return 3 * past_night / (1 + 2 * past_night);
}

static double diffuse_rise(double column) {
    return scalar_lerp(NIGHT_RISE, 1, column / (3 - 2 * column));
}

static double sun_cosine(double sun_rise, double rise, double bearing) {
    return sun_rise * rise + bearing * sqrt(scalar_max((1 - sun_rise * sun_rise) * (1 - rise * rise), 0));
}

// The sun's rise at a step, over the ground that has curved away beneath it.
static double sun_rise_at(const Step *step, double start_height, double sun_rise, double cosine) {
    return ((RADIUS + start_height) * sun_rise + step->distance * cosine) / step->radius;
}

// Adds a ring of directions, with its share of the sphere, to a row of the diffuse table, and to the share
// of even light that comes back after scattering again.
static void gather_ring(const Atmosphere *atmosphere, double height, double rise, float share, Spectrum *row,
                        Spectrum *returned) {
    static const double BEARINGS[] = {-0.8660254, 0, 0.8660254};
    const bool grounded = rise < horizon_at(RADIUS + height);
    const double length = line_length(height, rise, grounded);
    const Step end = step_at(height, rise, length);
    Step steps[DIFFUSE_STEPS];
    const Spectrum passed = march(atmosphere, height, rise, length, steps, DIFFUSE_STEPS);
    for (int i = 0; i < DIFFUSE_STEPS; i++)
        FOR_GROUPS (g)
            returned->group[g] += (steps[i].air.group[g] + steps[i].haze.group[g]) * share;

    const float each = share / (4 * PI_F * 3);
    for (int column = 1; column < DIFFUSE_RISES; column++) {
        const double sun_rise = diffuse_rise((double)column / (DIFFUSE_RISES - 1));
        for (size_t k = 0; k < COUNT_OF(BEARINGS); k++) {
            const double cosine = sun_cosine(sun_rise, rise, BEARINGS[k]);
            for (int i = 0; i < DIFFUSE_STEPS; i++) {
                const Spectrum light =
                    sunlight_at(atmosphere, &steps[i], sun_rise_at(&steps[i], height, sun_rise, cosine));
                FOR_GROUPS (g)
                    row[column].group[g] +=
                        light.group[g] * (steps[i].air.group[g] + steps[i].haze.group[g]) * each;
            }
            const double slant = sun_rise_at(&end, height, sun_rise, cosine);
            if (!grounded || slant <= 0)
                continue;
            const Spectrum light = sunlight_at(atmosphere, &end, slant);
            FOR_GROUPS (g)
                row[column].group[g] += light.group[g] * passed.group[g] * atmosphere->ground.group[g] *
                                        (4 * (float)slant * each);
        }
    }
}

static void tabulate_diffuse(void *context, size_t row, int worker) {
    (void)worker;
    Atmosphere *atmosphere = context;
    const double height = height_at_level((double)row / (DIFFUSE_HEIGHTS - 1));
    Spectrum returned = {0};
    for (int ring = 0; ring < DIFFUSE_RINGS; ring++) {
        double rise; // rings crowd towards the level, where lines are longest
        const double share = step_share(ring / 2, DIFFUSE_RINGS / 2, &rise) / 2;
        gather_ring(atmosphere, height, ring % 2 ? rise : -rise, (float)share, atmosphere->diffuse[row],
                    &returned);
    }
    for (int column = 0; column < DIFFUSE_RISES; column++)
        FOR_GROUPS (g)
            atmosphere->diffuse[row][column].group[g] /= 1 - returned.group[g];
}

Atmosphere *atmosphere_create(double haze, Vec3 ground, Pool *pool) {
    Atmosphere *atmosphere = memory_aligned_zeroed(1, sizeof *atmosphere);
    for (int band = 0; band < BAND_COUNT; band++) {
        const int g = band / LANES, lane = band % LANES;
        const double wavelength = BANDS[band].wavelength;
        atmosphere->air.group[g][lane] = (float)(AIR_SCATTERING * scalar_pow(wavelength, -4));
        atmosphere->haze.group[g][lane] =
            (float)(haze * HAZE_DEPTH / HAZE_HEIGHT * scalar_pow(wavelength / 0.55, -HAZE_EXPONENT));
        atmosphere->ozone.group[g][lane] = (float)(BANDS[band].ozone * 1e-25 * OZONE_COLUMN / OZONE_REACH);
        atmosphere->ground.group[g][lane] = (float)(wavelength < 0.5    ? ground.z
                                                    : wavelength < 0.58 ? ground.y
                                                                        : ground.x);
    }
    pool_for(pool, SUN_HEIGHTS, tabulate_sunlight, atmosphere);
    pool_for(pool, DIFFUSE_HEIGHTS, tabulate_diffuse, atmosphere);
    return atmosphere;
}

void atmosphere_destroy(Atmosphere *atmosphere) {
    free(atmosphere);
}

Vec3 atmosphere_sunlight(const Atmosphere *atmosphere, double sun_rise) {
    const Step eye = step_at(EYE_HEIGHT, 0, 0);
    const Spectrum light = sunlight_at(atmosphere, &eye, scalar_max(sun_rise, 0));
    return vec3_max(color_of(&light), vec3_all(0));
}

void atmosphere_glows(const Atmosphere *atmosphere, double sun_rise, double rise, const double *bearings,
                      size_t count, SkyGlow *glows) {
    Step steps[VIEW_STEPS];
    march(atmosphere, EYE_HEIGHT, rise, line_length(EYE_HEIGHT, rise, false), steps, VIEW_STEPS);
    for (size_t k = 0; k < count; k++) {
        const double cosine = sun_cosine(sun_rise, rise, bearings[k]);
        Spectrum air = {0}, haze = {0}, diffuse = {0};
        for (const Step *step = steps; step < steps + VIEW_STEPS; step++) {
            const double local_rise = sun_rise_at(step, EYE_HEIGHT, sun_rise, cosine);
            const Spectrum direct = sunlight_at(atmosphere, step, local_rise),
                           scattered = look_up(atmosphere->diffuse[0], DIFFUSE_HEIGHTS, DIFFUSE_RISES,
                                               step->level, diffuse_column(local_rise));
            FOR_GROUPS (g) {
                air.group[g] += direct.group[g] * step->air.group[g];
                haze.group[g] += direct.group[g] * step->haze.group[g];
                diffuse.group[g] += scattered.group[g] * (step->air.group[g] + step->haze.group[g]);
            }
        }
        glows[k] = (SkyGlow){color_of(&air), color_of(&haze), color_of(&diffuse)};
    }
}

// Rayleigh's phase function for the air, and Cornette and Shanks's for the haze.
Vec3 atmosphere_radiance(const SkyGlow *glow, double cosine) {
    const double g = HAZE_ANISOTROPY, spread = 1 + g * g - 2 * g * cosine;
    const double air = 3 / (16 * PI) * (1 + cosine * cosine),
                 haze = air * (2 * (1 - g * g) / (2 + g * g)) / (spread * sqrt(spread));
    return vec3_max(vec3_add_scaled(vec3_add_scaled(glow->diffuse, glow->air, air), glow->haze, haze),
                    vec3_all(0));
}

// Point and spot lights in fog, against quadrature and against the same fog tracked as a cloud.
#include "math/random.h"
#include "support/expect.h"
#include "support/studio.h"

// One ray, from the origin along -Z.
#define RAY                                                                                                  \
    "'image': {'width': 8, 'height': 8, 'filter': 'box', 'background': 0}, 'camera': {'type': "              \
    "'orthographic', 'position': [0, 0, 0], 'look_at': [0, 0, -1], 'height': 1e-5}, "

static const double FOG_RADIUS = 20;

typedef struct Torch {
    Vec3 position, axis;
    double angle; // 180 is a point light
    double intensity, linear;
} Torch;

typedef struct Mist {
    double scattering, absorption, anisotropy;
} Mist;

static double scattered_once(const Mist *fog, const Torch *torch) {
    enum { STEPS = 40000 };
    const double step = FOG_RADIUS / STEPS, g = fog->anisotropy, edge = cos(torch->angle * PI / 180);
    double total = 0;
    for (int i = 0; i < STEPS; i++) {
        const double along = (i + 0.5) * step;
        const Vec3 way = vec3_sub((Vec3){0, 0, -along}, torch->position);
        const double distance = vec3_length(way), base = 1 + g * g - 2 * g * way.z / distance;
        if (vec3_dot(way, torch->axis) >= edge * distance)
            total += exp(-(fog->scattering + fog->absorption) * (along + distance)) * (1 - g * g) /
                     (4 * PI * base * sqrt(base) * distance * (torch->linear + distance));
    }
    return total * step * fog->scattering * torch->intensity;
}

static double between(Random *random, double low, double high) {
    return low + (high - low) * random_unit(random);
}

// Most are aimed near the ray. Some stand behind the camera.
static Torch add_torch(Random *random, Text *lights) {
    static const double ANGLES[] = {1, 5, 20, 60, 83, 90, 130, 180};
    Torch torch = {0};
    torch.position.x = between(random, 0.1, 2);
    torch.position.y = between(random, -1, 1);
    torch.position.z = between(random, -8, 2);
    torch.angle = ANGLES[random_bits(random) % COUNT_OF(ANGLES)];
    torch.intensity = between(random, 1, 50);
    torch.linear = random_unit(random) < 0.3;
    const double miss = between(random, -0.01, 0.01) * torch.angle;
    torch.axis = vec3_normalize(vec3_sub((Vec3){0, miss, between(random, -9, 0)}, torch.position));
    text_printf(lights, "%s{'position': [%.9g, %.9g, %.9g], 'intensity': %.9g, 'attenuation': [0, %g, 1], ",
                lights->length ? ", " : "", torch.position.x, torch.position.y, torch.position.z,
                torch.intensity, torch.linear);
    if (torch.angle == 180)
        text_add(lights, "'type': 'point'}");
    else
        text_printf(lights, "'type': 'spot', 'angle': %g, 'direction': [%.9g, %.9g, %.9g]}", torch.angle,
                    torch.axis.x, torch.axis.y, torch.axis.z);
    return torch;
}

static void expect_quadrature(Random *random, const Mist *fog, int count, int samples, double tolerance) {
    Text lights = {0};
    double expected = 0;
    for (int i = 0; i < count; i++) {
        const Torch torch = add_torch(random, &lights);
        expected += scattered_once(fog, &torch);
    }
    const double found =
        studio_mean("{" RAY
                    "'render': {'spp': %d, 'max_bounces': 1}, 'fog': {'scattering': %g, 'absorption': %g, "
                    "'anisotropy': %g, 'radius': %g}, 'lights': [%s]}",
                    samples, fog->scattering, fog->absorption, fog->anisotropy, FOG_RADIUS, lights.bytes)
            .y;
    if (!(fabs(found - expected) <= tolerance * expected))
        fail_msg("%g, not %g, in fog of %g with %s", found, expected, fog->scattering, lights.bytes);
    text_free(&lights);
}

// In the thinnest fog hardly one of these paths scatters by chance.
TEST(few_samples_find_haloes_and_beams) {
    static const Mist FOGS[] = {{1e-4, 0, 0}, {0.03, 0.01, 0.6}, {0.2, 0.1, -0.3}, {1, 0, 0.2}};
    Random random = {7};
    for (size_t i = 0; i < 60; i++)
        expect_quadrature(&random, &FOGS[i % COUNT_OF(FOGS)], 1 + (int)i % 3, 32, 0.02);
}

TEST(lights_past_the_listed_ones_count_too) {
    Random random = {8};
    expect_quadrature(&random, &(Mist){0.1, 0, 0}, 100, 2048, 0.03);
}

TEST(an_even_volume_is_lit_as_a_cloud_is) {
    static const char *const LIGHTS[] = {
        "{'type': 'spot', 'position': [1, 0.4, -3], 'direction': [-1, 0, 0], 'angle': 10, 'radius': 0.5}",
        "{'type': 'spot', 'position': [0, 0, -6], 'direction': [0, 0, 1], 'angle': 15, 'radius': 0.2}",
        "{'type': 'spot', 'position': [0, 0, 0], 'direction': [0, 0, -1], 'softness': 1}",
        "{'type': 'spot', 'position': ['=1 + t', 0, -3], 'look_at': [0, '=3 * t - 1', -3], 'angle': 25}",
        "{'type': 'point', 'position': [0, 0.7, -3]}, {'type': 'sun', 'intensity': 0.3}",
    };
    static const char *const DENSITIES[] = {"0.5", "{'type': 'checker', 'colors': [0.5, 0.5]}"};
    for (size_t i = 0; i < COUNT_OF(LIGHTS); i++) {
        Vec3 means[2];
        for (size_t k = 0; k < 2; k++)
            means[k] = studio_mean(
                "{'image': {'width': 8, 'height': 8, 'background': 0}, 'camera': {'position': [0, 0, 0], "
                "'look_at': "
                "[0, 0, -1], 'fov': 2, 'shutter': 1}, 'timeline': {'fps': 1, 'duration': 2}, "
                "'render': {'spp': %d, 'max_bounces': 3}, 'lights': [%s], 'objects': [{'type': 'box', "
                "'size': 4, "
                "'position': [0, 0, -3], 'material': {'type': 'volume', 'scattering': [0.4, 0.6, 0.8], "
                "'density': %s}}, {'type': 'sphere', 'radius': 0.15, 'position': [0.4, 0.3, -3]}]}",
                k ? 4096 : 512, LIGHTS[i], DENSITIES[k]);
        assert_true(means[1].y > 0);
        expect_vec3(means[0], 0.04 * means[1].y, means[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_samples_find_haloes_and_beams),
        cmocka_unit_test(lights_past_the_listed_ones_count_too),
        cmocka_unit_test(an_even_volume_is_lit_as_a_cloud_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

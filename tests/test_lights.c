// Every light's sampling against its own density, and against the light that rays find.
#include "math/color.h"
#include "math/random.h"
#include "render/shadows_lanes.h"
#include "shot/capture.h"
#include "support/expect.h"
#include "support/histogram.h"
#include "support/scratch.h"
#include "support/studio.h"

enum { DRAWS = 8000 };

#define GLOW "'material': {'type': 'diffuse', 'color': 0, 'emission': 1}"
#define FLOOR "{'type': 'plane', 'material': {'type': 'diffuse', 'color': 0.5}}"
#define SPECK                                                                                                \
    "'image': {'width': 16, 'height': 16}, 'camera': {'type': 'orthographic', 'position': [3, 0.3, 0], "     \
    "'look_at': [0, 0, 0], 'height': 1e-4}, "

typedef struct Survey {
    const Snapshot *snapshot;
    LightQuery query; // from the origin
    Histogram histogram;
    double sampled, found; // the radiance over all directions, by each way
    Floats distant_share;
    unsigned kinds;
} Survey;

static void survey_samples(Survey *survey) {
    Random random = {3};
    for (int i = 0; i < DRAWS; i += LANES) {
        Uints pick = {0}, spread = {0};
        FOR_LANES (lane)
            pick[lane] = (uint32_t)random_bits(&random), spread[lane] = (uint32_t)random_bits(&random);
        Site sites[LANES];
        LightSample sample;
        survey->query.sites = sites;
        light_set_sample(&survey->query, vsplat_int(-1), pick, spread, &sample);
        survey->query.sites = NULL;
        shadows_look_up_emission(survey->snapshot, vsplat_int(-1), sites, pick, &sample);
        survey->distant_share = sample.distant_share;
        FOR_BITS (lane, vbits(sample.weight.y != 0)) {
            histogram_observe(&survey->histogram, vec3_from_float(v3_lane(sample.direction, lane)));
            survey->sampled += sample.weight.y[lane] / DRAWS;
            survey->kinds |= 1U << ((const Light *)survey->query.lights.at[lane])->kind;
        }
    }
}

// The density of light sampling along the rays, and the radiance there.
static Floats look_along(Survey *survey, Batch *batch, const RayLanes *ray, Floats *radiance) {
    const LightSet *set = &survey->snapshot->lights;
    batch->rays.count = 0;
    rays_append(&batch->rays, vbits(vsplat_int(-1)), ray);
    trace_closest(batch->tracer, &survey->snapshot->world, &batch->rays, &batch->hits);
    const Mask met = vload_int(batch->hits.instance) != NO_HIT;
    Floats density = {0};
    for (size_t i = 0; i < set->distant.count; i++) {
        const Light *light = &set->lights.items[set->distant.items[i]];
        Floats3 own;
        Floats pdf;
        light_types[light->kind]->escape(light, &ray->direction, &own, &pdf);
        density += pdf * light->chance * survey->distant_share;
        *radiance += own.y;
    }
    if (vany(met)) {
        const HitLanes hit = hits_load(&batch->hits, 0, met);
        Surface surface;
        surface_find(survey->snapshot, &(SurfaceQuery){ray, &hit, met}, &surface);
        density += light_set_hit_pdf(&survey->query, met, surface.light,
                                     &(LightHit){ray->direction, surface.normal, hit.distance});
        *radiance += vkeep(met, surface.emission.y);
    }
    return density;
}

static void survey_density(Survey *survey) {
    Batch *batch = memory_aligned_zeroed(1, sizeof *batch);
    batch->tracer = tracer_create(cpu_best_isa());
    for (int first = 0; first < histogram_node_count(&survey->histogram); first += LANES) {
        RayLanes ray = {
            .origin = survey->query.point, .reach = vsplat(RAY_ENDLESS), .from_instance = vsplat_int(NO_HIT)};
        FOR_LANES (lane)
            v3_set_lane(&ray.direction, lane,
                        vec3_to_float(histogram_node(&survey->histogram, first + lane)));
        Floats radiance = {0};
        const Floats density = look_along(survey, batch, &ray, &radiance);
        FOR_LANES (lane) {
            histogram_expect(&survey->histogram, first + lane, density[lane]);
            survey->found += radiance[lane] * histogram_node_size(&survey->histogram);
        }
    }
    tracer_destroy(batch->tracer);
    free(batch);
}

// Dim, with a bright patch above the horizon. Returns the irradiance that it gives a floor.
static double write_map(void) {
    enum { WIDTH = 64, HEIGHT = 32 };
    Text file = {0};
    double total = 0;
    text_printf(&file, "Pf\n%d %d\n-1\n", WIDTH, HEIGHT);
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++) {
            const float radiance = row >= 22 && row < 26 && column >= 28 && column < 36 ? 30 : 0.2F;
            const double low = sin(PI * (row - 16) / HEIGHT), high = sin(PI * (row - 15) / HEIGHT);
            text_append(&file, &radiance, sizeof radiance);
            total += row >= HEIGHT / 2 ? radiance * (high * high - low * low) * PI / WIDTH : 0;
        }
    }
    scratch_write_bytes("map.pfm", file.bytes, file.length);
    text_free(&file);
    return total;
}

TEST(every_light_follows_its_density) {
    write_map();
    static const struct {
        const char *lights, *objects;
        double lowest;
        const char *simulators;
    } CASES[] = {
        {"{'type': 'sun', 'direction': [0.1, 0, -1], 'angle': 50}", "", 0.8},
        {"{'type': 'sky', 'sun_size': 60, 'elevation': 20, 'azimuth': 90}", "", -1},
        {"{'type': 'area', 'position': [0.2, 0, 1], 'look_at': [0, 0.2, 0], 'size': [2, 1]}", "", 0.3},
        {"", "{'type': 'quad', 'position': [0, 0, 3], 'rotation': [70, 10, 0], " GLOW "}", 0.95},
        {"",
         "{'type': 'quad', 'size': 9, 'position': [1, 0, 0.5], 'rotation': [90, 0, 0], 'material': "
         "{'emission': {'type': 'checker', 'size': 3, 'colors': [0.5, 2]}}}",
         0},
        {"", "{'type': 'sphere', 'position': [0, 0.3, 3], 'scale': [1, 2, 1], " GLOW "}", 0.7},
        {"", "{'type': 'sphere', 'position': [0, 0.3, 0.2], " GLOW "}", -1},
        {"", "{'type': 'cone', 'position': [0, 0, 3], 'rotation': [20, 0, 0], " GLOW "}", 0.7},
        {"{'type': 'environment', 'file': 'map.pfm', 'rotation': [20, 50, 0]}", "", -1},
        {"{'type': 'sun', 'direction': [0, -1, 0], 'angle': 60}",
         "{'type': 'sphere', 'repeat': 7, 'position': ['=3 * cos(i * 0.9)', -1, '=3 * sin(i * 0.9)'], "
         "'material': {'emission': '=1 + i'}}",
         -1},
        {"", "", 0.6,
         "{'type': 'particles', 'bursts': [{'count': 1}], 'position': [0.3, 0, 2], 'velocity': [4, 1, 0], "
         "'gravity': 0, "
         "'radius': 0.5, 'stretch': 0.3, " GLOW "}"},
    };
    // Points have no density, panels become triangles, and the sky becomes a map and a sun.
    unsigned kinds =
        1U << LIGHT_point | 1U << LIGHT_spot | 1U << LIGHT_area | 1U << LIGHT_ambient | 1U << LIGHT_sky;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio =
            studio_open("{'camera': {'position': [0, 0, 1], 'look_at': [0, 0, 0]}, 'lights': [%s], "
                        "'objects': [%s], 'simulators': [%s]}",
                        CASES[i].lights, CASES[i].objects, CASES[i].simulators ? CASES[i].simulators : "");
        Capture capture = {0};
        assert_true(capture_update(&capture, &studio->stage, NULL, &(Report){0}));
        Survey survey = {&capture.snapshot,
                         {.world = &capture.snapshot.world, .set = &capture.snapshot.lights},
                         {CASES[i].lowest, 16}};
        survey_samples(&survey);
        survey_density(&survey);
        const double surprise = histogram_surprise(&survey.histogram, DRAWS);
        if (!(surprise < 4.5 && fabs(survey.sampled / survey.found - 1) < 0.04))
            fail_msg("case %zu is %g standard deviations from its density, and gives %g for %g", i, surprise,
                     survey.sampled, survey.found);
        kinds |= survey.kinds;
        capture_free(&capture);
        studio_close(studio);
    }
    for (int kind = 0; kind <= LIGHT_solid; kind++)
        assert_true(kinds >> kind & 1);
}

static Vec3 irradiance(const char *lights) {
    return vec3_scale(studio_mean("{" SPECK "'objects': [" FLOOR "], 'lights': [%s]}", lights), PI / 0.5);
}

TEST(lights_give_their_closed_forms) {
#define SPOT "{'type': 'spot', 'position': [0, 4, 3], 'intensity': 100, "
    expect_near(irradiance(SPOT "'angle': 45, 'falloff': 3, 'attenuation': [1, 2, 0.5]}").y,
                100 * pow(0.8, 4) / 23.5, 1e-3);
    expect_near(irradiance(SPOT "'angle': 36}").y, 0, 0);
    expect_near(irradiance(SPOT "'angle': 1, 'look_at': [0, 0, 0]}").y, 100 * 0.8 / 25, 1e-3);
    expect_between(irradiance(SPOT "'angle': 45, 'softness': 0.5}").y, 0.3, 3);
    expect_near(irradiance("{'type': 'ambient', 'intensity': 0.3}").y, 0.3 * PI, 1e-5);
    // Four quarters, each with the form factor of a unit square at unit height over its corner.
    expect_near(irradiance("{'type': 'area', 'position': [0, 1, 0], 'size': 2}").y,
                4 * atan(sqrt(0.5)) / sqrt(2), 0.004);
    expect_near(irradiance("{'type': 'area', 'position': [0, 1, 0], 'direction': [0, 1, 0]}").y, 0, 0);
}

TEST(spots_share_the_picks_by_where_they_shine) {
    // Those that point elsewhere take no samples, and so add no noise.
    expect_near(
        irradiance(SPOT "'look_at': [0, 0, 0]}, {'type': 'spot', 'repeat': 20, 'position': ['=i / 9', 1, 0], "
                        "'direction': [1, 0, 0], 'intensity': 1e4}")
            .y,
        3.2, 1e-4);
    // More than are listed, beside a panel whose rays must be weighed by what the spots leave it.
    const double panel = 4 * atan(sqrt(0.5)) / sqrt(2);
    expect_near(
        irradiance(
            "{'type': 'spot', 'repeat': 40, 'position': ['=3 * cos(i)', 4, '=3 * sin(i)'], 'look_at': "
            "[0, 0, 0], 'angle': '=1 + 2 * i', 'intensity': '=i / 5'}, {'type': 'area', "
            "'position': [0, 1, 0], 'size': 2}, {'type': 'sun', 'direction': [0, -1, 0], 'intensity': 1}")
            .y,
        156 * 0.8 / 25 + panel + 1, 0.04);
}

TEST(a_map_lights_by_its_integral) {
    const double expected = write_map();
    expect_near(irradiance("{'type': 'environment', 'file': 'map.pfm', 'rotation': [0, 77, 0]}").y, expected,
                0.01 * expected);
    expect_near(irradiance("{'type': 'environment', 'file': 'map.pfm', 'rotation': [180, 0, 0]}").y, 0.2 * PI,
                0.01);
}

TEST(the_sky_is_blue_and_its_sun_reddens_as_it_sinks) {
    const Vec3 noon = irradiance("{'type': 'sky'}"),
               shade = irradiance("{'type': 'sky', 'sun_intensity': 0}");
    const Vec3 sun = vec3_sub(noon, shade),
               low_sun = vec3_sub(
                   irradiance("{'type': 'sky', 'elevation': 4, 'adaptation': 0}"),
                   irradiance("{'type': 'sky', 'elevation': 4, 'adaptation': 0, 'sun_intensity': 0}"));
    expect_near(color_luminance(noon), PI, 0.3);
    expect_between(color_luminance(shade) / color_luminance(noon), 0.08, 0.3); // as measured on clear days
    expect_between(shade.z / shade.x, 1.5, 5);
    expect_between(low_sun.x / low_sun.z, 2 * sun.x / sun.z, 50);
    expect_between(low_sun.y, 0.001, sun.y * sin(4 * PI / 180) / sin(35 * PI / 180));
    expect_between(irradiance("{'type': 'sky', 'elevation': -20, 'adaptation': 0}").y, 0, 1e-4);
}

TEST(a_light_that_surrounds_a_white_ball_hides_it) {
    static const char *const ROOMS[] = {"'type': 'box', 'size': 9", "'type': 'sphere', 'radius': 6",
                                        "'type': 'cylinder', 'radius': 6, 'height': 9"};
    for (size_t i = 0; i < COUNT_OF(ROOMS); i++)
        expect_near(studio_mean("{'image': {'width': 16, 'height': 16}, 'render': {'spp': 16}, 'camera': "
                                "{'position': [0, 0, 2], 'look_at': [0, 0, 0]}, 'lights': [],"
                                " 'objects': [{%s, " GLOW "}, {'type': 'sphere', 'material': {'color': 1}}]}",
                                ROOMS[i])
                        .y,
                    1, 0.015);
}

TEST(a_thousand_lamps_add_up) {
    double expected = 0;
    for (int i = 0; i < 1000; i++) {
        const double x = (i % 40 - 20.3) / 2, z = (i - 500) / 80.0;
        expected += (1 + i % 3) / pow(x * x + 1 + z * z, 1.5);
    }
    expect_near(irradiance("{'type': 'point', 'repeat': 1000, 'position': ['=(i % 40 - 20.3) / 2', 1, '=(i - "
                           "500) / 80'], 'intensity': '=1 + i % 3'}")
                    .y,
                expected, 0.01 * expected);
}

// CIE illuminant A is a black body at 2856 K, with chromaticity (0.4476, 0.4074).
TEST(temperatures_follow_the_black_body) {
    const Vec3 rgb = irradiance("{'type': 'sun', 'direction': [0, -1, 0], 'temperature': 2856}");
    const double x = vec3_dot(rgb, (Vec3){0.4124, 0.3576, 0.1805}), y = color_luminance(rgb),
                 z = vec3_dot(rgb, (Vec3){0.0193, 0.1192, 0.9505});
    expect_near(y, 1, 1e-4);
    expect_near(x / (x + y + z), 0.4476, 0.003);
    expect_near(y / (x + y + z), 0.4074, 0.003);
}

TEST(the_three_ways_of_sampling_agree) {
    static const char *const MATERIALS[] = {"'roughness': 0.4, 'clearcoat': 1, 'clearcoat_roughness': 0.3",
                                            "'type': 'glass', 'roughness': 0.7",
                                            "'type': 'water'",
                                            "'type': 'volume', 'anisotropy': 0.3",
                                            "'type': 'subsurface', 'radius': 0.5",
                                            "'type': 'blinn_phong', 'transmission': 0.4",
                                            "'type': 'glow', 'color': 0.5",
                                            "'type': 'hair', 'roughness': 0.7"};
    static const char *const WAYS[] = {"mis", "light", "bsdf"};
    for (size_t i = 0; i < COUNT_OF(MATERIALS); i++) {
        double means[3];
        for (size_t way = 0; way < 3; way++)
            means[way] =
                studio_mean("{'image': {'width': 10, 'height': 10, 'background': 0}, 'render': {'spp': 512, "
                            "'max_bounces': 3, 'sampling': '%s'}, 'camera': {'position': [0, 2.5, 4], "
                            "'look_at': [0, 0.6, 0]},"
                            " 'lights': [{'type': 'area', 'position': [-2, 3, 0], 'size': 3, 'intensity': "
                            "2}, {'type': 'sun', 'angle': 70, 'direction': [0, -1, -1]}],"
                            " 'objects': [" FLOOR
                            ", {'type': 'sphere', 'radius': 1.5, 'position': [4, 2, 0], " GLOW
                            "}, {'type': 'sphere', 'position': [0, 1.01, 0], 'material': {%s}}]}",
                            WAYS[way], MATERIALS[i])
                    .y;
        if (!(fabs(means[1] / means[0] - 1) < 0.03 && fabs(means[2] / means[0] - 1) < 0.03 &&
              means[1] != means[2]))
            fail_msg("{%s} gives %g, %g and %g", MATERIALS[i], means[0], means[1], means[2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_light_follows_its_density),
        cmocka_unit_test(lights_give_their_closed_forms),
        cmocka_unit_test(spots_share_the_picks_by_where_they_shine),
        cmocka_unit_test(a_map_lights_by_its_integral),
        cmocka_unit_test(the_sky_is_blue_and_its_sun_reddens_as_it_sinks),
        cmocka_unit_test(a_light_that_surrounds_a_white_ball_hides_it),
        cmocka_unit_test(a_thousand_lamps_add_up),
        cmocka_unit_test(temperatures_follow_the_black_body),
        cmocka_unit_test(the_three_ways_of_sampling_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

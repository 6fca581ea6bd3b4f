// Every material's sampling against its own density, and its energy.
#include "math/random.h"
#include "shade/bsdf_lanes.h"
#include "shot/capture.h"
#include "support/expect.h"
#include "support/histogram.h"
#include "support/studio.h"

enum { DRAWS = 12000 };

typedef struct Specimen {
    Studio *studio;
    Capture capture;
    Bsdf bsdf;
} Specimen;

// A negative cosine looks from inside.
static void specimen_open(Specimen *specimen, const char *material, double cosine) {
    *specimen = (Specimen){studio_open("{'objects': [{'type': 'sphere', 'material': {%s}}]}", material)};
    assert_true(capture_update(&specimen->capture, &specimen->studio->stage, NULL, &(Report){0}));
    const Snapshot *snapshot = &specimen->capture.snapshot;
    const Material *flat = &snapshot->materials.list.items[snapshot->appearances.items[0].material];
    const double sine = sqrt(1 - cosine * cosine);
    specimen->bsdf =
        (Bsdf){.materials = VRECORDS(flat, vsplat_int(0)),
               .type = vsplat_int(flat->kind),
               .to_viewer = v3_splat(vec3_to_float((Vec3){0.6 * sine, 0.8 * sine, fabs(cosine)})),
               .color = v3_splat(flat->color),
               .roughness = vsplat(flat->roughness),
               .eta = vsplat(cosine < 0 ? 1 / flat->ior : flat->ior),
               .from_inside = vsplat_int(-(cosine < 0)),
               .tangent = v3_splat((Float3){1, 0, 0}),
               .albedos = &snapshot->materials.albedos};
}

static void specimen_close(Specimen *specimen) {
    capture_free(&specimen->capture);
    studio_close(specimen->studio);
}

static Floats draw(Random *random) {
    Floats values = {0};
    FOR_LANES (lane)
        values[lane] = (float)random_between(random, 1e-7, 1 - 1e-7);
    return values;
}

typedef struct Survey {
    Histogram histogram;
    Vec3 returned; // the share of the viewer's light, counted as power
} Survey;

static void survey_samples(Bsdf *bsdf, Survey *survey) {
    Random random = {7};
    const Mask all = vsplat_int(-1);
    const bool refracts = ((const Material *)bsdf->materials.at[0])->traits & TRAIT_ENCLOSES &&
                          bsdf->type[0] != MATERIAL_subsurface && bsdf->type[0] != MATERIAL_volume;
    for (int i = 0; i < DRAWS; i += LANES) {
        BsdfRandom numbers;
        numbers.u = draw(&random), numbers.v = draw(&random), numbers.lobe = draw(&random);
        BsdfSample sample;
        BsdfValue value;
        bsdf_sample(bsdf, all, &numbers, &sample);
        bsdf_evaluate(bsdf, all, &sample.direction, &value);
        FOR_LANES (lane) {
            const Vec3 weight = vec3_from_float(v3_lane(sample.weight, lane)),
                       direction = vec3_from_float(v3_lane(sample.direction, lane));
            const double eta = refracts && direction.z < 0 ? bsdf->eta[lane] : 1;
            survey->returned = vec3_add_scaled(survey->returned, weight, eta * eta / DRAWS);
            if (sample.pdf[lane] == 0)
                continue;
            histogram_observe(&survey->histogram, direction);
            expect_near(vec3_length(direction), 1, 1e-4);
            expect_near(value.pdf[lane], sample.pdf[lane], 1e-3 * sample.pdf[lane]);
            expect_vec3(vec3_scale(vec3_from_float(v3_lane(value.value, lane)), 1 / value.pdf[lane]), 1e-3,
                        weight);
        }
    }
}

static void survey_density(Bsdf *bsdf, Histogram *histogram) {
    for (int first = 0; first < histogram_node_count(histogram); first += LANES) {
        Floats3 direction = {0};
        BsdfValue value;
        FOR_LANES (lane)
            v3_set_lane(&direction, lane, vec3_to_float(histogram_node(histogram, first + lane)));
        bsdf_evaluate(bsdf, vsplat_int(-1), &direction, &value);
        FOR_LANES (lane)
            histogram_expect(histogram, first + lane, value.pdf[lane]);
    }
}

// Returns the share of the light that comes back.
static Vec3 examine(const char *material, double cosine) {
    Specimen specimen;
    specimen_open(&specimen, material, cosine);
    Survey survey = {{-1, 8}};
    survey_samples(&specimen.bsdf, &survey);
    survey_density(&specimen.bsdf, &survey.histogram);
    specimen_close(&specimen);
    const double surprise = histogram_surprise(&survey.histogram, DRAWS);
    if (!(surprise < 4.5))
        fail_msg("{%s} at cosine %g is %g standard deviations from its density", material, cosine, surprise);
    return survey.returned;
}

TEST(every_type_follows_its_density_and_makes_no_light) {
    for (int kind = 0; MATERIAL_FAMILY.types[kind]; kind++) {
        const ParamType *type = MATERIAL_FAMILY.types[kind];
        if (!material_types[kind]->sample)
            continue;
        Text material = {0};
        text_printf(&material, "'type': '%s'%s", type->name,
                    param_find(type, "roughness") ? ", 'roughness': 0.6" : "");
        expect_between(vec3_largest(examine(material.bytes, 0.6)), 0.2, 1.02);
        text_free(&material);
    }
}

TEST(white_materials_return_all_light) {
    static const struct {
        const char *material;
        double cosine;
    } CASES[] = {
        {"'type': 'diffuse', 'color': 1", 0.1},
        {"'type': 'metal', 'color': 1", 0.5},
        {"'type': 'metal', 'color': 1, 'roughness': 1", 0.9},
        {"'type': 'metal', 'color': 1, 'roughness': 0.5", 0.2},
        {"'type': 'glass'", -0.9},
        {"'type': 'glass', 'roughness': 0.8", 0.3},
        {"'type': 'glass', 'roughness': 0.8", -0.5},
        {"'type': 'water', 'roughness': 1", -0.9},
        {"'color': 1, 'roughness': 0.5, 'metallic': 0.5", 0.3},
        {"'color': 1, 'clearcoat': 1, 'clearcoat_roughness': 0.4, 'sheen': 1", 0.4},
        {"'color': 1, 'roughness': 0.7, 'transmission': 0.6, 'metallic': 0.2", 0.6},
        {"'color': 1, 'roughness': 0.6, 'transmission': 0.7, 'thin': true, 'specular_strength': 0.5", 0.6},
        {"'type': 'subsurface', 'color': 1", 0.4},
        {"'type': 'subsurface', 'color': 1", -0.4},
        {"'type': 'hair', 'color': 1, 'roughness': 0.5", 0.7},
        {"'type': 'phong', 'color': 0.4, 'specular': 0.6, 'shininess': 8", 1},
        {"'type': 'blinn_phong', 'color': 0.5, 'specular': 0.5, 'shininess': 12", 1},
        {"'type': 'phong', 'color': 1, 'specular': 0, 'reflection': 1, 'transmission': 1, 'ior': 1.3", 0.7},
        {"'type': 'volume', 'anisotropy': -0.6", 1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Vec3 returned = examine(CASES[i].material, CASES[i].cosine);
        if (!(vec3_distance(returned, vec3_all(1)) < 0.03))
            fail_msg("{%s} returns %g %g %g", CASES[i].material, returned.x, returned.y, returned.z);
    }
}

TEST(the_chi_square_test_sees_a_wrong_density) {
    Specimen sampled, claimed;
    specimen_open(&sampled, "'type': 'metal', 'roughness': 0.6", 0.6);
    specimen_open(&claimed, "'type': 'metal', 'roughness': 0.65", 0.6);
    Survey survey = {{-1, 8}};
    survey_samples(&sampled.bsdf, &survey);
    survey_density(&claimed.bsdf, &survey.histogram);
    expect_between(histogram_surprise(&survey.histogram, DRAWS), 4.5, 1000);
    specimen_close(&sampled);
    specimen_close(&claimed);
}

// With normal incidence, D = 1 / (pi alpha^2), nothing is shadowed, and F = 0.04.
TEST(gloss_has_the_textbook_peak) {
    Specimen specimen;
    specimen_open(&specimen, "'color': 0, 'roughness': 0.5", 1);
    BsdfValue value;
    bsdf_evaluate(&specimen.bsdf, vsplat_int(-1), &specimen.bsdf.to_viewer, &value);
    expect_near(value.value.x[0], 0.04 / (4 * PI * 0.25 * 0.25), 1e-5);
    specimen_close(&specimen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_follows_its_density_and_makes_no_light),
        cmocka_unit_test(white_materials_return_all_light),
        cmocka_unit_test(the_chi_square_test_sees_a_wrong_density),
        cmocka_unit_test(gloss_has_the_textbook_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

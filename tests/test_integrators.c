// The classic integrators, and what all of them promise: the same bytes, and no work done twice.
#include "render/renderer.h"
#include "shot/contents.h"
#include "support/expect.h"
#include "support/studio.h"

#define FROM_ABOVE                                                                                           \
    "'image': {'width': 4, 'height': 4}, 'camera': {'type': 'orthographic', 'position': [0, 9, 0], "         \
    "'look_at': [0, 0, 0], 'height': 1e-3}, "
#define WHITTED "'render': {'integrator': 'whitted', 'spp': 1, 'max_bounces': %d}, "
#define MATTE(color) "'material': {'type': 'diffuse', 'color': " color "}"

TEST(whitted_has_the_textbook_terms) {
    static const char scene[] =
        "{" FROM_ABOVE WHITTED "'lights': [{'type': 'ambient', 'intensity': 0.5}, {'type': 'point', "
        "'position': [3, 4, 0], 'intensity': 2, 'attenuation': [1, 0, 0]},"
        " {'type': 'sun', 'direction': [0, -1, 0]}], 'objects': [{'type': 'plane', 'material': {'type': "
        "'%s', 'ambient': 0.1, 'color': 0.6, 'specular': 0.7, 'shininess': 5}}%s]}";
    const double ambient = 0.05, sun = (0.6 + 0.7) / PI;
    expect_near(studio_mean(scene, 1, "phong", "").y,
                ambient + sun + 2 * (0.6 * 0.8 + 0.7 * pow(0.8, 5)) / PI, 1e-4);
    expect_near(studio_mean(scene, 1, "blinn_phong", "").y,
                ambient + sun + 2 * (0.6 * 0.8 + 0.7 * pow(sqrt(0.9), 5)) / PI, 1e-4);
    expect_near(studio_mean(scene, 1, "phong", ", {'type': 'sphere', 'position': [1.5, 2, 0]}").y,
                ambient + sun, 1e-4);
}

TEST(whitted_follows_both_branches_to_its_depth) {
    static const char mirrors[] =
        "{" FROM_ABOVE WHITTED "'lights': [], 'materials': {'m': {'type': 'phong', 'emission': 1, 'color': "
        "0, 'specular': 0, 'reflection': 0.5}},"
        " 'objects': [{'type': 'plane', 'material': 'm'}, {'type': 'plane', 'position': [0, 10, 0], "
        "'material': 'm'}]}";
    for (int depth = 0; depth < 5; depth++)
        expect_near(studio_mean(mirrors, depth).y, 2 - pow(0.5, depth), 1e-5);
    static const char pane[] =
        "{" FROM_ABOVE WHITTED
        "'lights': [], 'objects': [{'type': 'box', 'material': {%s}}, {'type': 'plane', 'position': [0, -2, "
        "0], 'material': {'type': 'diffuse', 'color': 0, 'emission': 1}}]}";
    expect_near(studio_mean(pane, 9, "'type': 'glass'").y, 0.96 / 1.04, 2e-3);
    expect_near(studio_mean(pane, 2, "'type': 'glass', 'absorption': 0.5").y, 0.96 * 0.96 * exp(-0.5), 1e-4);
    expect_near(studio_mean(pane, 2, "'type': 'phong', 'color': 0, 'specular': 0, 'transmission': 0.7").y,
                0.49, 1e-5);
}

#define WALL(place, turn, color)                                                                             \
    "{'type': 'quad', 'size': [2, 2], 'position': " place ", 'rotation': " turn ", " MATTE(color) "}, "
#define CORNELL                                                                                              \
    "'lights': [], 'objects': [" WALL("[0, -1, 0]", "[0, 0, 0]", "0.73")                                     \
        WALL("[0, 1, 0]", "[0, 0, 0]", "0.73") WALL("[0, 0, -1]", "[90, 0, 0]", "0.73")                      \
            WALL("[-1, 0, 0]", "[0, 0, 90]", "[0.65, 0.05, 0.05]")                                           \
                WALL("[1, 0, 0]", "[0, 0, 90]",                                                              \
                     "[0.12, 0.45, 0.15]") "{'type': 'box', 'size': [0.6, 1.2, 0.6], "                       \
                                           "'position': [-0.35, -0.4, -0.3], "                               \
                                           "'rotation': [0, 17, 0], " MATTE(                                 \
                                               "0.73") "}, "                                                 \
                                                       "{'type': 'sphere', 'radius': "                       \
                                                       "0.3, 'position': [0.4, -0.7, "                       \
                                                       "0.3], " MATTE("0.73") "}, "                          \
                                                                              "{'type': 'quad', "            \
                                                                              "'size': [0.5, 0.5], "         \
                                                                              "'position': [0, "             \
                                                                              "0.999, 0], "                  \
                                                                              "'visible': "                  \
                                                                              "{'camera': false}, "          \
                                                                              "'material': "                 \
                                                                              "{'type': 'diffuse', "         \
                                                                              "'color': 0, "                 \
                                                                              "'emission': 15}}]"

TEST(radiosity_agrees_with_path_tracing_in_the_cornell_box) {
    Image images[2];
    for (int i = 0; i < 2; i++) {
        Studio *studio =
            studio_open("{'image': {'width': 3, 'height': 3, 'filter': 'box'}, 'camera': {'position': [0, "
                        "-0.1, 3.8], 'look_at': [0, -0.1, 0], 'fov': 30},"
                        " 'render': {'spp': 8192, %s}, " CORNELL "}",
                        i ? "'integrator': 'radiosity', 'patch_size': 0.3" : "'integrator': 'path'");
        images[i] = studio_render(studio, 0);
        studio_close(studio);
    }
    for (int i = 0; i < 9; i++) {
        const Vec3 traced = vec3_from_float(images[0].pixels[i]);
        expect_vec3(vec3_from_float(images[1].pixels[i]), 0.03 * vec3_largest(traced), traced);
    }
    image_free(&images[0]);
    image_free(&images[1]);
}

typedef struct Work {
    size_t solutions, worlds, shapes;
} Work;

// Over three frames.
static Work work_for(const char *camera, const char *ball, const char *light) {
    Studio *studio = studio_open("{'timeline': {'duration': 1}, 'image': {'width': 4, 'height': 4}, "
                                 "'render': {'spp': 1, 'integrator': 'radiosity', 'patch_size': 9},"
                                 " 'camera': {'position': [%s, 1, 4], 'look_at': [0, 0, 0]}, 'lights': "
                                 "[{'type': 'point', 'position': [0, 3, 0], 'intensity': %s}],"
                                 " 'objects': [{'type': 'quad', 'size': 5}, {'type': 'box', %s}]}",
                                 camera, light, ball);
    Renderer *renderer = renderer_create(NULL, cpu_best_isa());
    Capture capture = {0};
    Image image = image_create(4, 4);
    Work work = {.shapes = -studio->stage.shapes.builds};
    for (int frame = 0; frame < 3; frame++) {
        studio_set_frame(studio, frame);
        assert_true(capture_update(&capture, &studio->stage, NULL, &(Report){0}));
        const SceneRoot *root = studio->stage.root;
        RenderTally tally;
        assert_true(
            renderer_draw(renderer,
                          &(RenderRequest){&capture.snapshot, &root->image, &root->render, frame,
                                           .contents = contents_hash(&capture, &studio->stage, frame)},
                          &image, &tally, &(Error){0}));
        work.solutions += tally.solved;
    }
    work.worlds = capture.world_builds;
    work.shapes += studio->stage.shapes.builds;
    image_free(&image);
    capture_free(&capture);
    renderer_destroy(renderer);
    studio_close(studio);
    return work;
}

static void expect_work(Work work, size_t solutions, size_t worlds, size_t shapes) {
    assert_int_equal(work.solutions, solutions);
    assert_int_equal(work.worlds, worlds);
    assert_int_equal(work.shapes, shapes);
}

TEST(what_has_not_changed_is_kept) {
    expect_work(work_for("'=t'", "'size': 1", "1"), 1, 1, 0);
    expect_work(work_for("0", "'size': 1", "'=1 + t'"), 3, 1, 0);
    expect_work(work_for("0", "'material': {'color': '=t'}", "1"), 3, 1, 0);
    expect_work(work_for("0", "'position': [0, '=t', 0]", "1"), 3, 3, 0);
    expect_work(work_for("0", "'size': '=1 + t'", "1"), 3, 3, 2);
}

TEST(a_preview_shows_colours_and_edges) {
    static const char scene[] = "{'image': {'width': 21, 'height': 21}, 'camera': {'type': 'orthographic', "
                                "'position': [0, 9, 0], 'look_at': [0, 0, 0], 'height': 1}, 'lights': [],"
                                " 'render': {'integrator': 'preview', 'spp': 1, 'wireframe': %s}, 'objects': "
                                "[{'type': 'quad', 'size': 2, 'material': {'color': [0.2, 0.4, 0.8]}}]}";
    const Vec3 plain = studio_mean(scene, "false");
    expect_vec3(vec3_scale(plain, 0.8 / plain.z), 1e-5, (Vec3){0.2, 0.4, 0.8});
    // The diagonal darkens its own 21 pixels by 0.9, and the 40 beside them by that times 1 - sqrt(1/2).
    expect_near(1 - studio_mean(scene, "true").y / plain.y, 0.9 * (21 + 40 * (1 - sqrt(0.5))) / (21 * 21),
                1e-3);
    expect_contains(studio_mistakes("{'render': {'wireframe': true}}"), "add --preview");
}

TEST(bytes_depend_on_neither_instruction_set_nor_threads) {
    static const char *const SETTINGS[] = {"'spp': 5", "'integrator': 'whitted', 'spp': 2, 'max_bounces': 4",
                                           "'integrator': 'preview', 'spp': 5, 'wireframe': true"};
    for (size_t i = 0; i <= COUNT_OF(SETTINGS); i++) {
        const bool radiosity = i == COUNT_OF(SETTINGS);
        Studio *studio =
            studio_open("{'image': {'width': 45, 'height': 33}, 'render': {%s}, 'camera': {'position': [0, "
                        "3, 7], 'look_at': [0, 0.5, 0], 'aperture': 0.1},"
                        " 'lights': [{'type': 'sun', 'angle': 9}, {'type': 'environment', 'intensity': 0.3}, "
                        "{'type': 'spot', 'position': [0, 4, 0], 'radius': 0.2}, {'type': 'area', "
                        "'position': [2, 2, 1]}], 'objects': ["
                        "{'type': 'quad', 'size': 9, 'material': {'color': {'type': 'marble'}, 'bump': "
                        "{'type': 'noise'}, 'clearcoat': 1, 'sheen': 0.3}},"
                        "{'type': 'box', 'position': [-2, 0.6, 0], 'material': {'type': 'subsurface', "
                        "'radius': 0.3}}, {'type': 'box', 'position': [2, 0.6, 0], 'material': {'type': "
                        "'phong', 'opacity': 0.6, 'reflection': 0.3}}%s%s]}",
                        radiosity ? "'integrator': 'radiosity', 'spp': 2, 'patch_size': 5" : SETTINGS[i],
                        radiosity ? ""
                                  : ", {'type': 'torus', 'position': [0, 1, 0], 'material': {'type': "
                                    "'glass', 'roughness': 0.2}}, {'type': 'cone', 'position': [0, 1, -2], "
                                    "'material': {'type': 'hair', 'emission': 0.5}},"
                                    "{'type': 'sphere', 'radius': 0.5, 'position': [1, 1, 1], 'material': "
                                    "{'type': 'water', 'emission': 1}}",
                        i ? ""
                          : ", {'type': 'sphere', 'radius': 2, 'material': {'type': 'volume', 'density': "
                            "{'type': 'noise'}}}");
        Image first = studio_render_with(studio, 0, ISA_BASELINE, 1);
        expect_between(image_mean(&first).y, 0.05, 2);
        for (Isa isa = ISA_BASELINE; isa <= cpu_best_isa(); isa++) {
            Image other = studio_render_with(studio, 0, isa, 2 + (int)isa);
            assert_memory_equal(other.pixels, first.pixels, sizeof(Float3) * 45 * 33);
            image_free(&other);
        }
        image_free(&first);
        studio_close(studio);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whitted_has_the_textbook_terms),
        cmocka_unit_test(whitted_follows_both_branches_to_its_depth),
        cmocka_unit_test(radiosity_agrees_with_path_tracing_in_the_cornell_box),
        cmocka_unit_test(what_has_not_changed_is_kept),
        cmocka_unit_test(a_preview_shows_colours_and_edges),
        cmocka_unit_test(bytes_depend_on_neither_instruction_set_nor_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

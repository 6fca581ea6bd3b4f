#include "math/noise.h"
#include "math/random.h"
#include "shade/texture.h"
#include "shade/textures/quick_noise.h"
#include "support/expect.h"
#include "support/scratch.h"
#include "support/studio.h"

#include <stb_image_write.h>

// The texture under test is the first of its scene.
static struct {
    Studio *studio;
    TextureSet set;
} current;

static void show_frame(int frame) {
    const Scene *scene = &current.studio->scene;
    studio_set_frame(current.studio, frame);
    current.set.list.count = 0;
    for (size_t i = 0; i < scene->entities[FAMILY_TEXTURE].count; i++) {
        const Entity *entity = &scene->entities[FAMILY_TEXTURE].items[i];
        ARRAY_PUSH(current.set.list,
                   (Texture){entity->type, stage_values(&current.studio->stage, &entity->common),
                             stage_values(&current.studio->stage, &entity->own)});
    }
    size_t failed;
    Complaint complaint;
    assert_true(texture_set_prepare(&current.set, frame, &failed, &complaint));
}

static int put_away(void **state) {
    (void)state;
    texture_set_free(&current.set);
    if (current.studio)
        studio_close(current.studio);
    current.studio = NULL;
    return 0;
}

PRINTF_LIKE(1) static void use(const char *format, ...) {
    Text keys = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&keys, format, arguments);
    va_end(arguments);
    put_away(NULL);
    current.studio =
        studio_open("{'timeline': {'fps': 1, 'duration': 9}, 'textures': {'it': {%s}}}", keys.bytes);
    show_frame(0);
    text_free(&keys);
}

// On a unit quad.
static TexturePoint at_uv(double u, double v) {
    TexturePoint point = texture_frame_point((Vec2){u, v}, 1, 1);
    point.footprint = 0;
    return point;
}

static TexturePoint at(Vec3 position, Vec3 normal) {
    return (TexturePoint){.position = position, .world_position = position, .normal = normal};
}

static Vec3 color(TexturePoint point) {
    return texture_color(&current.set, 1, &point);
}

static double number(TexturePoint point) {
    return texture_number(&current.set, 1, &point, TEXTURE_DATA);
}

static const Vec3 UP = {0, 1, 0}, RED = {1, 0, 0}, GREEN = {0, 1, 0}, BLUE = {0, 0, 1}, WHITE = {1, 1, 1};

// Red is u and green is v, exactly, between the centres of the outer pixels.
static void write_coordinates(const char *name, int side) {
    Text file = {0};
    text_printf(&file, "PF\n%d %d\n-1\n", side, side);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            text_append(&file, (float[]){((float)x + 0.5F) / (float)side, ((float)y + 0.5F) / (float)side, 0},
                        3 * sizeof(float));
    scratch_write_bytes(name, file.bytes, file.length);
    text_free(&file);
}

static int write_pictures(void **state) {
    (void)state;
    stbi_write_png(scratch_path("four.png"), 2, 2, 3, "\xff\0\0\0\xff\0\0\0\xff\xff\xff\xff", 0);
    stbi_write_png(scratch_path("grey.png"), 1, 1, 1, "\x80", 0);
    stbi_write_png(scratch_path("cutout.png"), 2, 1, 4, "\xff\0\0\xff\0\xff\0\0", 0);
    uint8_t stripes[64 * 64];
    for (size_t i = 0; i < sizeof stripes; i++)
        stripes[i] = i & 4 ? 255 : 0;
    stbi_write_png(scratch_path("stripes.png"), 64, 64, 1, stripes, 0);
    write_coordinates("uv.pfm", 64);
    return 0;
}

TEST(a_picture_is_upright_and_wraps) {
    use("'type': 'image', 'file': 'four.png'");
    expect_vec3(color(at_uv(0.25, 0.75)), 1e-9, RED);
    expect_vec3(color(at_uv(0.75, 0.75)), 1e-9, GREEN);
    expect_vec3(color(at_uv(0.25, 0.25)), 1e-9, BLUE);
    expect_vec3(color(at_uv(0.375, 0.75)), 1e-9, (Vec3){0.75, 0.25, 0});
    expect_vec3(color(at_uv(-2.75, 1.25)), 1e-9, BLUE);
    use("'type': 'image', 'file': 'four.png', 'wrap': 'mirror', 'wrap_v': 'clamp', 'filter': 'nearest'");
    expect_vec3(color(at_uv(1.49, -5.2)), 1e-9, WHITE);
    expect_vec3(color(at_uv(1.51, 1.25)), 1e-9, RED);
    use("'type': 'image', 'file': 'four.png', 'wrap': 'black'");
    expect_vec3(color(at_uv(1.25, 0.25)), 1e-9, vec3_all(0));
    use("'type': 'image', 'file': 'uv.pfm', 'tiling': [2, -3], 'turn': 90, 'offset': [0.1, 0.2]");
    expect_vec3(color(at_uv(0.1, 0.2)), 1e-6, (Vec3){0.7, 0.4, 0});
}

TEST(samples_are_srgb_only_as_colours) {
    use("'type': 'image', 'file': 'grey.png'");
    expect_near(color(at_uv(0.3, 0.3)).x, 0.21586, 1e-5);
    expect_near(number(at_uv(0.3, 0.3)), 128.0 / 255, 1e-6);
    use("'type': 'image', 'file': 'grey.png', 'color_space': 'linear'");
    expect_near(color(at_uv(0.3, 0.3)).x, 128.0 / 255, 1e-6);
}

TEST(clear_pixels_do_not_bleed_unless_alpha_is_ignored) {
    TexturePoint wide = at_uv(0.5, 0.5);
    wide.footprint = 4;
    use("'type': 'image', 'file': 'cutout.png'");
    expect_vec3(color(at_uv(0.5, 0.5)), 1e-3, RED);
    expect_vec3(color(wide), 1e-3, RED);
    expect_near(texture_number(&current.set, 1, &wide, TEXTURE_OPACITY), 0.5, 0.003);
    use("'type': 'image', 'file': 'cutout.png', 'alpha': false");
    expect_vec3(color(wide), 0.005, (Vec3){0.5, 0.5, 0});
}

TEST(mappings_wrap_as_their_names_say) {
    use("'type': 'image', 'file': 'uv.pfm', 'mapping': 'planar', 'scale': 2, 'position': [1, 0, 0]");
    expect_vec3(color(at((Vec3){1.4, 7, -0.6}, UP)), 1e-6, (Vec3){0.7, 0.8, 0});
    use("'type': 'image', 'file': 'uv.pfm', 'mapping': 'cylindrical'");
    expect_vec3(color(at((Vec3){3, 0.2, 3}, UP)), 1e-6, (Vec3){0.625, 0.7, 0});
    use("'type': 'image', 'file': 'uv.pfm', 'mapping': 'spherical'");
    expect_vec3(color(at((Vec3){-2, 2, 0}, UP)), 1e-6, (Vec3){0.25, 0.75, 0});
    use("'type': 'image', 'file': 'uv.pfm', 'mapping': 'box'");
    const Vec3 point = {0.1, 0.2, 0.3};
    expect_vec3(color(at(point, UP)), 1e-6, (Vec3){0.6, 0.2, 0});
    expect_vec3(color(at(point, (Vec3){1, 0, 0})), 1e-6, (Vec3){0.2, 0.7, 0});
    expect_vec3(color(at(point, (Vec3){0, 0, -1})), 1e-6, (Vec3){0.4, 0.7, 0});
}

TEST(filtering_is_in_linear_light_and_only_along_the_footprint) {
    use("'type': 'image', 'file': 'stripes.png'");
    for (int i = 0; i < 16; i++) {
        TexturePoint point = at_uv(0.3 + 0.011 * i, 0.4);
        point.footprint = 0.15;
        expect_near(color(point).x, 0.5, 0.005);
        point.footprint = 1.0 / 64;
        point.stretch = (Vec3){0.125, 0, 0};
        expect_near(color(point).x, 0.5, 0.005);
        const double sharp = color(at_uv(point.uv.x, point.uv.y)).x;
        point.stretch = (Vec3){0, 0, 0.125};
        expect_near(color(point).x, sharp, 1e-6);
    }
}

TEST(a_sequence_plays_holds_and_loops) {
    for (int i = 3; i < 6; i++) {
        char name[] = {'c', '0', (char)('0' + i), '.', 'p', 'n', 'g', 0};
        stbi_write_png(scratch_path(name), 1, 1, 1, (uint8_t[]){(uint8_t)i}, 0);
    }
    static const struct {
        const char *keys, *numbers;
    } CASES[] = {{"'file': 'c%02d.png'", "345555"},
                 {"'file': 'c##.png', 'loop': true, 'first': 4", "453453"},
                 {"'file': 'c##.png', 'speed': -0.5, 'first': 5", "554433"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        use("'type': 'image', %s", CASES[i].keys);
        for (int frame = 6; frame-- > 0;) {
            show_frame(frame);
            expect_near(255 * number(at_uv(0.5, 0.5)), CASES[i].numbers[frame] - '0', 1e-4);
        }
    }
}

TEST(patterns_fade_to_their_own_mean) {
    static const char *const PATTERNS[] = {"'checker'",
                                           "'noise'",
                                           "'turbulence'",
                                           "'marble'",
                                           "'wood'",
                                           "'cells'",
                                           "'cells', 'pattern': 'distance'",
                                           "'cells', 'pattern': 'flat'",
                                           "'cells', 'jitter': 0"};
    enum { SAMPLES = 4000 };
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++) {
        use("'type': %s, 'colors': [0, 1]", PATTERNS[i]);
        Random random = {i};
        double sum = 0, squares = 0;
        for (int k = 0; k < SAMPLES; k++) {
            const double value = number(at(random_in_cube(&random, 50), random_direction(&random)));
            expect_between(value, 0, 1);
            sum += value, squares += value * value;
        }
        const double mean = sum / SAMPLES;
        expect_between(sqrt(squares / SAMPLES - mean * mean), 0.1, 0.5);
        TexturePoint far = at(random_in_cube(&random, 50), random_direction(&random));
        far.footprint = 20;
        expect_near(number(far), mean, 0.025);
    }
}

TEST(simple_patterns_have_their_closed_forms) {
    use("'type': 'checker', 'colors': [1, 0], 'size': 2");
    TexturePoint edge = at((Vec3){1.9, 0, 1}, UP);
    expect_near(number(edge) + number(at((Vec3){2.1, 0, 1}, UP)), 1, 0);
    expect_near(number(at((Vec3){1.9, 1e-7, 1}, UP)), number(at((Vec3){1.9, -1e-7, 1}, UP)), 0);
    edge.footprint = 0.4;
    expect_near(fabs(number(edge) - 0.5), 0.25, 1e-9);
    use("'type': 'gradient', 'kind': 'radial', 'range': [1, 9]");
    expect_near(number(at((Vec3){3, 7, 4}, UP)), 0.5, 1e-12);
    use("'type': 'gradient', 'rotation': [0, 0, -90], 'space': 'world'");
    expect_near(number((TexturePoint){.world_position = {0.3, 0, 0}}), 0.3, 1e-12);
    // At zoom 3 a unit is a unit. The orbit of i is bounded, and that of 0.26 is not.
    use("'type': 'mandelbrot', 'center': [0, 0], 'zoom': 3, 'inside_color': 1, 'colors': [0, 0]");
    expect_near(number(at((Vec3){0, 0, -1}, UP)), 1, 0);
    expect_near(number(at((Vec3){0.26, 0, 0}, UP)), 0, 0);
    use("'type': 'grid', 'dimensions': [2, 1, 2], 'values': [0, 1, 2, 5], 'size': 2");
    expect_near(number(at((Vec3){0, 0.3, 0.25}, UP)), 0.25 * 0.5 + 0.75 * 3.5, 1e-12);
    expect_near(number(at((Vec3){1.1, 0, 0}, UP)), 0, 0);
}

TEST(quick_noise_is_the_plain_noise) {
    Random random = {5};
    for (uint32_t i = 0; i < 3000; i++) {
        const double reach = pow(10, i % 25);
        Vec3 point = {random_unit(&random) - 0.5, random_unit(&random) - 0.5, random_unit(&random) - 0.5};
        point = (Vec3){point.x * reach, i % 3 ? point.y * 9 : round(point.y * 9), point.z * 300};
        expect_near(quick_noise(point, i * i * i), noise_gradient(point, i * i * i, NULL), 3e-6);
    }
}

TEST(ramps_and_mixes_combine_their_inputs) {
    use("'type': 'ramp', 'input': {'type': 'gradient'}, 'stops': [{'value': 0.2, 'color': 'red'}, {'value': "
        "0.6, 'color': {'type': 'vertex_color'}}]");
    TexturePoint point = at((Vec3){0, 0.3, 0}, UP);
    point.vertex_color = BLUE;
    expect_vec3(color(point), 1e-12, (Vec3){0.75, 0, 0.25});
    assert_true(texture_reads_vertex_color(&current.set, 1) && !texture_reads_uv(&current.set, 1));
    use("'type': 'mix', 'mode': 'multiply', 'colors': [0.5, 'red'], 'amount': {'type': 'gradient'}");
    expect_vec3(color(point), 1e-12, (Vec3){0.5, 0.35, 0.35});
}

TEST(bumps_and_normal_maps_tilt_the_right_way) {
    TexturePoint point = at_uv(0.4, 0.3);
    point.footprint = 0.001;
    const Vec3 expected = vec3_normalize((Vec3){0, 1, 0.5}); // the ground rises towards -Z
    use("'type': 'image', 'file': 'uv.pfm', 'channel': 'green'");
    expect_vec3(texture_bump(&current.set, 1, &point, UP, 0.5), 1e-4, expected);
    use("'type': 'gradient', 'rotation': [-90, 0, 0], 'range': [-1, 1]");
    expect_vec3(texture_bump(&current.set, 1, &point, UP, 1), 1e-6, expected);

    stbi_write_png(scratch_path("tilt.png"), 1, 1, 3, "\xff\xc0\xff", 0);
    use("'type': 'image', 'file': 'tilt.png'");
    expect_vec3(texture_normal_map(&current.set, 1, &point, UP, 1), 0.005,
                (Vec3){2.0 / 3, 2.0 / 3, -1.0 / 3});
    use("'type': 'image', 'file': 'tilt.png', 'tiling': [-1, 1]");
    expect_vec3(texture_normal_map(&current.set, 1, &point, UP, 1), 0.005,
                (Vec3){-2.0 / 3, 2.0 / 3, -1.0 / 3});
}

#define MORPH                                                                                                \
    "'type': 'morph', 'amount': {'keys': [{'t': 0, 'value': 0}, {'t': 4, 'value': 1}]},"                     \
    " 'from': {'file': 'uv.pfm', 'grid': [[[0.2, 0.2], [0.6, 0.3]], [[0.1, 0.7], [0.7, 0.6]]]},"             \
    " 'to': {'file': 'uv.pfm', 'grid': [[[0.4, 0.1], [0.9, 0.1]], [[0.5, 0.5], [0.8, 0.9]]]}"

static Vec3 bilinear(const Vec3 corners[4], double s, double t) {
    return vec3_lerp(vec3_lerp(corners[0], corners[1], s), vec3_lerp(corners[2], corners[3], s), t);
}

// The pictures show their own coordinates, so a colour tells where it was fetched from.
TEST(a_morph_carries_each_cell_onto_the_blended_one) {
    const Vec3 grids[2][4] = {{{0.2, 0.8}, {0.6, 0.7}, {0.1, 0.3}, {0.7, 0.4}},
                              {{0.4, 0.9}, {0.9, 0.9}, {0.5, 0.5}, {0.8, 0.1}}};
    Random random = {3};
    for (int fade = 0; fade < 2; fade++) {
        use(MORPH ", 'fade': %d", fade);
        for (int frame = 0; frame <= 4; frame++) {
            show_frame(frame);
            for (int i = 0; i < 50; i++) {
                const double s = random_unit(&random), t = random_unit(&random);
                const Vec3 now = vec3_lerp(bilinear(grids[0], s, t), bilinear(grids[1], s, t), frame / 4.0);
                expect_vec3(color(at_uv(now.x, now.y)), 1e-6, bilinear(grids[fade], s, t));
            }
        }
    }
}

TEST(a_morph_has_no_tears_and_ends_on_its_pictures) {
    use(MORPH);
    for (int frame = 0; frame <= 4; frame++) {
        show_frame(frame);
        for (int row = 1; row < 20; row++) {
            Vec3 before = color(at_uv(0.01, row / 20.0));
            for (int column = 2; column < 100; column++) {
                const Vec3 here = color(at_uv(column / 100.0, row / 20.0));
                expect_between(vec3_distance(here, before), 0.002, 0.04);
                if (frame % 4 == 0)
                    expect_vec3(here, 1e-6, (Vec3){column / 100.0, row / 20.0, 0});
                before = here;
            }
        }
    }
    use("'type': 'morph', 'units': 'pixels', 'amount': 0.25, 'from': {'file': 'four.png', 'grid': [[[0.5, "
        "0.5]]]}, 'to': {'file': 'uv.pfm', 'grid': [[[48, 16]]]}");
    expect_vec3(color(at_uv(0.375, 0.75)), 1e-6, (Vec3){0.75 + 0.25 * 0.75, 0.25 * 0.75, 0});
}

TEST(a_morph_fills_the_frame) {
    Studio *studio = studio_open("{'image': {'width': 8, 'height': 4, 'filter': 'box', 'background': {" MORPH
                                 "}}, 'render': {'spp': 16}}");
    Image image = studio_render(studio, 0);
    expect_vec3(vec3_from_float(image.pixels[8 + 2]), 0.02, (Vec3){2.5 / 8, 2.5 / 4, 0});
    image_free(&image);
    studio_close(studio);
}

static Image render_carried(const char *space, int frame) {
    Studio *studio = studio_open(
        "{'timeline': {'fps': 1, 'duration': 2}, 'image': {'width': 8, 'height': 8}, 'render': {'spp': 32}, "
        "'lights': [],"
        " 'camera': {'parent': 'it', 'position': [0, 0, 3], 'look_at': [0, 0, 0], 'fov': 15},"
        " 'objects': [{'type': 'box', 'name': 'it', 'position': {'keys': [{'t': 0, 'value': [0, 0, 0]}, "
        "{'t': 1, 'value': [5, 1, 2]}]},"
        " 'rotation': {'keys': [{'t': 0, 'value': [0, 0, 0]}, {'t': 1, 'value': [20, 50, 0]}]},"
        " 'material': {'type': 'diffuse', 'color': 0, 'emission': {'type': 'noise', 'space': '%s'}}}]}",
        space);
    const Image image = studio_render(studio, frame);
    studio_close(studio);
    return image;
}

static double change_when_carried(const char *space) {
    Image before = render_carried(space, 0), after = render_carried(space, 1);
    double sum = 0;
    for (int i = 0; i < 64; i++)
        sum += fabsf(after.pixels[i].x - before.pixels[i].x);
    image_free(&before);
    image_free(&after);
    return sum / 64;
}

TEST(a_solid_texture_sticks_to_its_object) {
    expect_between(change_when_carried("object"), 0, 0.015);
    expect_between(change_when_carried("world"), 0.08, 0.5);
}

TEST(mistakes_are_explained) {
    stbi_write_png(scratch_path("gap1.png"), 1, 1, 1, "\0", 0);
    stbi_write_png(scratch_path("gap3.png"), 1, 1, 1, "\0", 0);
#define END(name, grid) ", '" name "': {'file': 'four.png', 'grid': " grid "}"
    static const char *const CASES[][2] = {
        {"'image', 'file': 'none.png'", "none.png"},
        {"'image', 'file': 'gap%d.png'", "gap2.png\" is missing"},
        {"'image', 'file': 'four.png', 'speed': 2", "it.speed: this is for numbered pictures"},
        {"'image', 'file': 'uv.pfm', 'color_space': 'srgb'", "it.color_space: this file's format"},
        {"'image', 'file': 'four.png', 'space': 'world'", "it.space: this picture follows"},
        {"'noise', 'scale': [1, 0, 1]", "it.scale: shrinks"},
        {"'mix', 'colors': [0, 'it']", "one of its own inputs"},
        {"'mix', 'scale': 2", "no pattern of its own"},
        {"'ramp', 'input': 0, 'stops': [{'value': 1}, {'value': 0}]", "stops[1].value: 0 comes after 1"},
        {"'grid', 'dimensions': [2, 2, 2], 'values': [1]", "makes 8 cells"},
        {"'morph'" END("from", "[[[0, 0]]]") END("to", "[[[0, 0]], [[0, 1]]]"), "to.grid: has 2 rows"},
        {"'morph'" END("from", "[[[0, 0]]]") END("to", "[[[0, 0], [1, 0]]]"), "to.grid[0]: has 2 points"},
        {"'morph'" END("from", "[[[40, 0]]]") END("to", "[[[0, 0]]]"), "from.grid[0][0]: lies outside"},
        {"'morph'" END("from", "[[[0, 0], [1, 0]], [[0, 1], [1, 1]]]")
             END("to", "[[[0, 0], [1, 0]], [[0, 1], [0.2, 0.2]]]"),
         "to.grid[1][1]: the grid folds"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(studio_mistakes("{'textures': {'it': {'type': %s}}}", CASES[i][0]), CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_picture_is_upright_and_wraps),
        cmocka_unit_test(samples_are_srgb_only_as_colours),
        cmocka_unit_test(clear_pixels_do_not_bleed_unless_alpha_is_ignored),
        cmocka_unit_test(mappings_wrap_as_their_names_say),
        cmocka_unit_test(filtering_is_in_linear_light_and_only_along_the_footprint),
        cmocka_unit_test(a_sequence_plays_holds_and_loops),
        cmocka_unit_test(patterns_fade_to_their_own_mean),
        cmocka_unit_test(simple_patterns_have_their_closed_forms),
        cmocka_unit_test(quick_noise_is_the_plain_noise),
        cmocka_unit_test(ramps_and_mixes_combine_their_inputs),
        cmocka_unit_test(bumps_and_normal_maps_tilt_the_right_way),
        cmocka_unit_test(a_morph_carries_each_cell_onto_the_blended_one),
        cmocka_unit_test(a_morph_has_no_tears_and_ends_on_its_pictures),
        cmocka_unit_test(a_morph_fills_the_frame),
        cmocka_unit_test(a_solid_texture_sticks_to_its_object),
        cmocka_unit_test(mistakes_are_explained),
    };
    return cmocka_run_group_tests(tests, write_pictures, put_away);
}

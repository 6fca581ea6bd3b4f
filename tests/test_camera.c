// Lenses, panoramas, alpha and crops, against geometry.
#include "support/expect.h"
#include "support/studio.h"

#define GLOW "'material': {'type': 'diffuse', 'color': 0, 'emission': 1}"
#define IMAGE(width, height, more)                                                                           \
    "'image': {'width': " #width ", 'height': " #height ", 'filter': 'box'" more "}, 'lights': [], "

static Image picture_of(Studio *studio) {
    const Image image = studio_render(studio, 0);
    studio_close(studio);
    return image;
}

// The variance of the light's place across the picture, in pixels squared.
static double spread_across(Image image) {
    double total = 0, second = 0;
    for (int i = 0; i < image.width * image.height; i++) {
        const double x = i % image.width + 0.5 - image.width / 2.0;
        total += image.pixels[i].y;
        second += image.pixels[i].y * x * x;
    }
    image_free(&image);
    return second / total;
}

// A disc of radius r spreads by r^2 / 4, and blurs add their spreads.
TEST(depth_of_field_has_the_circle_of_confusion) {
    static const char SCENE[] =
        "{" IMAGE(40, 40, "") "'camera': {'position': [0, 0, 4], 'look_at': [0, 0, 0], 'fov': 90, "
                              "'aperture': 2, %s}, 'objects': ["
                              "{'type': 'disk', 'name': 'lamp', 'radius': 0.8, 'rotation': [90, 0, 0], " GLOW
                              "}]}";
    const double pixel = 8.0 / 40, sharp = 0.8 * 0.8 / (4 * pixel * pixel) + 1.0 / 12;
    expect_near(spread_across(picture_of(studio_open(SCENE, "'focus': 'lamp'"))), sharp, 0.05);
    expect_near(spread_across(picture_of(studio_open(SCENE, "'focus_distance': 2"))),
                sharp + 1 / (4 * pixel * pixel), 0.15);
}

TEST(a_panorama_puts_directions_in_their_places) {
    Image image = picture_of(studio_open("{" IMAGE(
        16, 8,
        "") "'camera': {'type': 'panorama', 'position': [0, 0, 0], 'look_at': [0, 0, -1]},"
            " 'objects': [{'type': 'box', 'size': 1000, 'position': [500.001, 500.001, -500.001], " GLOW
            "}]}"));
    for (int i = 0; i < 16 * 8; i++) // the octant that is to the right, up and ahead
        expect_near(image.pixels[i].y, i / 16 < 4 && i % 16 >= 8 && i % 16 < 12, 0.1);
    image_free(&image);
}

TEST(alpha_is_coverage_and_a_crop_is_a_part) {
    static const char SCENE[] =
        "{" IMAGE(16, 16, ", 'transparent': true%s") "'camera': {'type': 'orthographic', 'position': [0, 0, "
                                                     "4], 'look_at': [0, 0, 0], 'height': 4},"
                                                     " 'objects': [{'type': 'sphere', " GLOW "}]}";
    Image whole = picture_of(studio_open(SCENE, "")),
          part = picture_of(studio_open(SCENE, ", 'crop': [3, 5, 6, 2]"));
    double covered = 0;
    for (int i = 0; i < 16 * 16; i++) {
        covered += whole.alpha[i];
        expect_near(whole.pixels[i].y, whole.alpha[i], 1e-6);
    }
    expect_near(covered, PI * 16, 0.2);
    for (int i = 0; i < 6 * 2; i++)
        expect_near(part.alpha[i], whole.alpha[(5 + i / 6) * 16 + 3 + i % 6], 0);
    image_free(&whole);
    image_free(&part);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(depth_of_field_has_the_circle_of_confusion),
        cmocka_unit_test(a_panorama_puts_directions_in_their_places),
        cmocka_unit_test(alpha_is_coverage_and_a_crop_is_a_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

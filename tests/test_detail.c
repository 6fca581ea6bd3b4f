// What depends on the camera: levels of detail, billboards and tessellation. Also the copies that plants
// place.
#include "shot/placements.h"
#include "support/expect.h"
#include "support/studio.h"

#include <string.h>

// At a fov of 90 degrees, the view is twice as high as it is far. Frame n is seen from 2^n metres.
#define RECEDING                                                                                             \
    "'timeline': {'fps': 1, 'duration': 7}, 'camera': {'fov': 90, 'look_at': [0, 0, 0], 'position': [0, 0,"  \
    " {'keys': [{'t': 0, 'value': 1}, {'t': 1, 'value': 2}, {'t': 2, 'value': 4}, {'t': 3, 'value': 8},"     \
    " {'t': 4, 'value': 16}, {'t': 5, 'value': 32}, {'t': 6, 'value': 64}]}]}"

typedef struct Drawn {
    size_t count;
    Placement placements[16];
} Drawn;

static bool note(void *context, const Placement *placement) {
    Drawn *drawn = context;
    assert_true(drawn->count < COUNT_OF(drawn->placements));
    drawn->placements[drawn->count++] = *placement;
    return true;
}

static Drawn drawn_at(Studio *studio, int frame) {
    Drawn drawn = {0};
    studio_set_frame(studio, frame);
    placements_visit(&studio->stage, 0, (int)studio->scene.nodes.count, note, &drawn);
    return drawn;
}

// The first letter of the name of what is drawn in each frame, or - for nothing.
static void expect_levels(const char *keys, const char *expected) {
    Studio *studio = studio_open(
        "{" RECEDING
        ", 'objects': [{'type': 'lod', %s 'children': [{'type': 'sphere', 'radius': 0.75, 'name': 'a'},"
        " {'type': 'group', 'children': [{'type': 'box', 'name': 'b'}]}, {'type': 'billboard', 'name': "
        "'c'}]}]}",
        keys);
    char found[8] = "-------";
    for (int frame = 0; frame < 7; frame++) {
        const Drawn drawn = drawn_at(studio, frame);
        assert_true(drawn.count <= 1);
        if (drawn.count)
            found[frame] = studio->scene.nodes.items[drawn.placements[0].node].name[0];
    }
    assert_string_equal(found, expected);
    studio_close(studio);
}

// The ball's share of the height is 0.75, 0.375, 0.19, 0.094, 0.047, 0.023 and 0.012.
TEST(a_level_is_chosen_by_the_share_of_the_picture) {
    expect_levels("", "aabbccc");
    expect_levels("'scale': 2,", "aaabbcc");
    expect_levels("'rotation': [30, 45, 0],", "aabbccc");
    expect_levels("'sizes': [0.5, 0.03],", "abbbbcc");
    expect_levels("'sizes': [0.1, 0.05, 0.02],", "aaabcc-");
    expect_contains(studio_mistakes("{'objects': [{'type': 'lod', 'sizes': [0.1, 0.2], 'children': [{'type': "
                                    "'box'}, {'type': 'box'}]}]}"),
                    "objects[0].sizes: must fall");
}

TEST(each_instance_chooses_its_own_level) {
    const Vec3 mean = studio_mean(
        "{'image': {'width': 32, 'height': 32}, 'render': {'spp': 16}, 'lights': [], 'camera': {'fov': 90, "
        "'position': [0, 0, 0], 'look_at': [0, 0, -1]},"
        " 'prototypes': {'sign': {'type': 'lod', 'rotation': [90, 0, 0], 'sizes': [0.2], 'children': ["
        "  {'type': 'quad', 'material': {'type': 'diffuse', 'color': 0, 'emission': [1, 0, 0]}},"
        "  {'type': 'quad', 'material': {'type': 'diffuse', 'color': 0, 'emission': [0, 1, 0]}}]}},"
        " 'objects': [{'type': 'instance', 'of': 'sign', 'position': [-1, 0, -2]}, {'type': 'instance', "
        "'of': 'sign', 'position': [1, 0, -4]}]}");
    expect_vec3(mean, 0.002, (Vec3){1.0 / 16, 1.0 / 64, 0});
}

TEST(billboards_follow_a_moving_camera) {
    Studio *studio = studio_open(
        "{'timeline': {'fps': 1, 'duration': 2}, 'camera': {'position': {'keys': [{'t': 0, 'value': [1, 4, "
        "3]}, {'t': 1, 'value': [-2, 4, 0]}]}},"
        " 'objects': [{'type': 'group', 'rotation': [0, 70, 0], 'position': [1, 0, 0], 'scale': 2,"
        " 'children': [{'type': 'billboard'}, {'type': 'billboard', 'facing': 'fully'}]}]}");
    for (int frame = 0; frame < 2; frame++) {
        const Drawn drawn = drawn_at(studio, frame);
        const Vec3 level = frame ? (Vec3){-1, 0, 0} : (Vec3){0, 0, 1};
        const Affine *upright = &drawn.placements[0].world_from_shape,
                     *full = &drawn.placements[1].world_from_shape;
        expect_vec3(upright->y, 1e-12, (Vec3){0, 2, 0});
        expect_vec3(upright->z, 1e-12, vec3_scale(level, 2));
        expect_vec3(full->z, 1e-12, vec3_add_scaled((Vec3){0, 1.6, 0}, level, 1.2));
        expect_near(affine_determinant(upright), 8, 1e-12);
        expect_near(affine_determinant(full), 8, 1e-12);
    }
    studio_close(studio);
}

TEST(copies_share_one_shape_and_follow_their_plant) {
    Studio *studio = studio_open("{'camera': {'position': [0, 0, 9]}, 'objects': [{'type': 'lsystem', "
                                 "'axiom': 'F~F~(2)', 'rules': [], 'step': 1, 'leaf_size': 1,"
                                 " 'position': [5, 0, 0], 'rotation': [0, 0, 90], 'leaf': {'type': 'sphere', "
                                 "'position': [0, 0.25, 0]}}]}");
    const Drawn drawn = drawn_at(studio, 0);
    assert_int_equal(drawn.count, 3);
    assert_ptr_equal(drawn.placements[1].shape, drawn.placements[2].shape);
    expect_vec3(drawn.placements[1].world_from_shape.origin, 1e-6, (Vec3){3.75, 0, 0});
    expect_vec3(drawn.placements[2].world_from_shape.origin, 1e-6, (Vec3){2.5, 0, 0});
    expect_near(affine_determinant(&drawn.placements[2].world_from_shape), 8, 1e-6);
    studio_close(studio);
}

// How far the middles of the side's edges fall inside the unit circle.
static double worst_sag(const Mesh *mesh) {
    double worst = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        for (int k = 0; k < 3 && fabs(mesh_face_vector(mesh, i).y) < 1e-9; k++) {
            const Vec3 middle = vec3_lerp(mesh_corner(mesh, i, k), mesh_corner(mesh, i, (k + 1) % 3), 0.5);
            worst = scalar_max(worst, 1 - sqrt(middle.x * middle.x + middle.z * middle.z));
        }
    }
    return worst;
}

static double sag_over_shot(int height, double nearest, double scale) {
    Studio *studio =
        studio_open("{'timeline': {'fps': 1, 'duration': 9}, 'image': {'width': %d, 'height': %d}, 'camera': "
                    "{'fov': 90, 'look_at': [0, 0, 0], 'position': [0, 0,"
                    " {'keys': [{'t': 0, 'value': 900}, {'t': 5, 'value': %g}, {'t': 8, 'value': 900}]}]},"
                    " 'objects': [{'type': 'extrude', 'name': 'it', 'profile': {'type': 'circle', 'radius': "
                    "1}, 'scale': %g}]}",
                    height, height, nearest + scale, scale);
    const double sag = worst_sag(&studio_geometry(studio, "it")->mesh);
    const size_t builds = studio->stage.shapes.builds;
    for (int frame = 0; frame < 9; frame++)
        studio_set_frame(studio, frame);
    assert_int_equal(studio->stage.shapes.builds, builds); // so it cannot pop
    studio_close(studio);
    return sag * scale / (2 * nearest / height);
}

TEST(tessellation_strays_a_quarter_pixel_at_the_closest_view) {
    expect_between(sag_over_shot(2000, 1, 1), 0.15, 0.25);
    expect_between(sag_over_shot(8000, 2, 1), 0.15, 0.25);
    expect_between(sag_over_shot(2000, 5, 10), 0.15, 0.25);
}

// A ball of radius r at a height h lights the point below it by (r / h)^2 of what a whole sky would.
static double floor_below(const char *object) {
    return studio_mean(
               "{'image': {'width': 4, 'height': 4}, 'render': {'spp': 64, 'max_bounces': 1}, 'lights': [],"
               " 'camera': {'type': 'orthographic', 'height': 0.01, 'position': [0.1, 1, 0], 'look_at': [0, "
               "0, 0]},"
               " 'objects': [{'type': 'plane', 'material': {'type': 'diffuse', 'color': 1}},"
               " {'position': [0, 10, 0], 'material': {'type': 'diffuse', 'color': 0, 'emission': 10000}, "
               "%s}]}",
               object)
        .x;
}

// They are too small for scattered rays to find.
TEST(small_solids_and_clouds_are_sampled_as_lights) {
    expect_near(floor_below("'type': 'ellipsoid', 'radii': 0.1"), 1, 0.03);
    expect_near(floor_below("'type': 'torus', 'major_radius': 0.1, 'minor_radius': 0.025"), 1, 0.04);
    expect_near(floor_below("'type': 'points', 'radius': 0.05, 'points': [[0.1, 0, 0], [-0.1, 0, 0], [0, 0, "
                            "0.1], [0, 0, -0.1]]"),
                1, 0.02);
    // The lower child is dark, and hides a quarter of the other.
    expect_near(floor_below("'type': 'union', 'children': [{'type': 'sphere', 'radius': 0.1},"
                            " {'type': 'sphere', 'radius': 0.05, 'position': [0, -0.1, 0], 'material': "
                            "{'type': 'diffuse', 'color': 0}}]"),
                0.745, 0.04);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_is_chosen_by_the_share_of_the_picture),
        cmocka_unit_test(each_instance_chooses_its_own_level),
        cmocka_unit_test(billboards_follow_a_moving_camera),
        cmocka_unit_test(copies_share_one_shape_and_follow_their_plant),
        cmocka_unit_test(tessellation_strays_a_quarter_pixel_at_the_closest_view),
        cmocka_unit_test(small_solids_and_clouds_are_sampled_as_lights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Constraints, cuts, keyed visibility, and the order of posing.
#include "support/expect.h"
#include "support/scratch.h"
#include "support/studio.h"

static Affine place_of(const Studio *studio, const char *name) {
    return studio->stage.world_from_node[studio_node(studio, name)];
}

#define MOVING_BALL                                                                                          \
    "{'type': 'point', 'name': 'ball', 'position': ['=3 * t', 4, 0], 'rotation': [0, '=90 * t', 0], "        \
    "'scale': 5}"

TEST(objects_lights_and_cameras_look_at_what_comes_later) {
    Studio *studio = studio_open("{'timeline': {'fps': 1, 'duration': 2}, 'camera': {'name': 'eye', "
                                 "'position': [3, 0, 3], 'look_at': 'ball'},"
                                 " 'lights': [{'type': 'spot', 'name': 'lamp', 'position': [0, 4, 4], "
                                 "'direction': [1, 1, 0], 'look_at': 'ball'}],"
                                 " 'objects': [{'type': 'group', 'rotation': [20, 30, 40], 'children': ["
                                 "    {'type': 'point', 'name': 'head', 'scale': 2, 'look_at': 'ball'}]},"
                                 "  {'type': 'point', 'name': 'turret', 'constraints': [{'type': 'look_at', "
                                 "'target': 'ball', 'upright': true, 'weight': 0.5}]},"
                                 "  " MOVING_BALL "]}");
    studio_set_frame(studio, 1);
    expect_vec3(place_of(studio, "head").z, 1e-12, (Vec3){1.2, 1.6, 0});
    expect_vec3(place_of(studio, "head").x, 1e-12, (Vec3){0, 0, -2});
    expect_vec3(place_of(studio, "turret").z, 1e-12, (Vec3){sqrt(0.5), 0, sqrt(0.5)});
    expect_vec3(place_of(studio, "eye").z, 1e-12, (Vec3){0, -0.8, 0.6});
    expect_vec3(place_of(studio, "eye").x, 1e-12, (Vec3){1, 0, 0});
    expect_vec3(studio->stage.camera.look_at, 1e-12, (Vec3){3, 4, 0});
    const Affine space =
        stage_parent_transform(&studio->stage, &studio->scene.nodes.items[studio_node(studio, "lamp")]);
    expect_vec3(affine_point(&space, (Vec3){0, 4, 4}), 1e-12, (Vec3){0, 4, 4});
    expect_vec3(affine_vector(&space, vec3_normalize((Vec3){1, 1, 0})), 1e-12, (Vec3){0.6, 0, -0.8});
    studio_close(studio);
}

TEST(followers_keep_their_offset_and_their_size) {
    Studio *studio = studio_open(
        "{'timeline': {'fps': 1, 'duration': 2}, 'camera': {'name': 'eye', 'look_at': 'ball', 'constraints': "
        "["
        "   {'type': 'follow', 'target': 'ball', 'offset': [0, 0, -2], 'turn': 'heading'}]}, 'objects': ["
        " {'type': 'point', 'name': 'shadow', 'constraints': [{'type': 'follow', 'target': 'ball', 'axes': "
        "[1, 0, 1]}]},"
        " {'type': 'point', 'name': 'dog', 'constraints': [{'type': 'distance', 'target': 'ball', 'max': "
        "2.5}]},"
        " {'type': 'point', 'name': 'hat', 'parent': 'eye'}," MOVING_BALL "]}");
    studio_set_frame(studio, 1);
    expect_vec3(place_of(studio, "hat").origin, 1e-12, (Vec3){1, 4, 0});
    expect_vec3(place_of(studio, "eye").z, 1e-12, (Vec3){-1, 0, 0});
    expect_vec3(place_of(studio, "shadow").origin, 1e-12, (Vec3){3, 0, 0});
    expect_vec3(place_of(studio, "shadow").x, 1e-12, (Vec3){1, 0, 0});
    expect_vec3(place_of(studio, "dog").origin, 1e-12, (Vec3){1.5, 2, 0});
    studio_close(studio);

    studio = studio_open("{'camera': {'name': 'eye', 'look_at': [0, 0, 0], 'constraints': [{'type': "
                         "'follow', 'target': [3, 0, 4]}]}}");
    expect_vec3(place_of(studio, "eye").z, 1e-12, (Vec3){0.6, 0, 0.8});
    studio_close(studio);
}

static void drop_body(void *context, int node, double time, Affine *world_from_node) {
    (void)node;
    ++*(int *)context;
    world_from_node->origin.y -= time;
}

TEST(what_follows_a_body_is_posed_after_it_even_on_a_restricted_stage) {
    const char *path =
        scratch_write("bodies.json", "{\"objects\": [{\"type\": \"point\", \"constraints\": [{\"type\": "
                                     "\"follow\", \"target\": \"crate\"}]}, {\"type\": \"box\", \"name\": "
                                     "\"crate\", \"body\": true}, {\"type\": \"box\", \"body\": true}]}");
    Scene scene = {0};
    Stage stage;
    Report report = {0};
    const int tag = 0;
    assert_true(scene_load(&scene, path, NULL, 0, &report));
    assert_true(scene.nodes.items[tag].driven);
    int calls = 0;
    stage_open_poses(&stage, &scene);
    stage_restrict(&stage, &tag, 1);
    stage.place_body = drop_body;
    stage.body_context = &calls;
    for (int i = 1; i <= 3; i++) {
        assert_true(stage_pose(&stage, -i, &report));
        expect_vec3(stage.world_from_node[tag].origin, 0, (Vec3){0, i, 0});
    }
    assert_int_equal(calls, 3);
    stage_close(&stage);
    scene_free(&scene);
}

TEST(each_instance_finds_its_own_target) {
    Studio *studio =
        studio_open("{'prototypes': {'pair': {'type': 'group', 'children': [{'type': 'point', 'name': 'b', "
                    "'constraints': [{'type': "
                    "'follow', 'target': 'a'}]}, {'type': 'point', 'name': 'a', 'position': [0, 1, 0]}]}},"
                    " 'objects': [{'type': 'instance', 'of': 'pair', 'name': 'p', 'repeat': 3, 'position': "
                    "['=i', 0, 0]}]}");
    expect_vec3(place_of(studio, "p[2]/b").origin, 0, (Vec3){2, 1, 0});
    studio_close(studio);
}

TEST(a_simulator_takes_the_material_of_its_shape) {
    Studio *studio =
        studio_open("{'materials': {'a': {}, 'b': {}}, 'simulators': [{'type': 'soft_body', 'name': 's', "
                    "'shape': {'type': 'group', 'children': [{'type': 'box', 'material': 'b'}]}}]}");
    assert_int_equal(studio->scene.nodes.items[studio_node(studio, "s")].material, 1);
    studio_close(studio);
}

TEST(riders_sit_on_a_surface_along_its_normal) {
    Studio *studio = studio_open(
        "{'timeline': {'fps': 1, 'duration': 2}, 'objects': ["
        " {'type': 'point', 'name': 'car', 'position': [3, -50, 0], 'rotation': [0, 45, 0], 'constraints': "
        "[{'type': 'ride', 'surface': 'land'}]},"
        " {'type': 'point', 'name': 'bus', 'position': [3, 0, 0], 'constraints': [{'type': 'ride', "
        "'surface': 'land', 'footprint': 2}]},"
        " {'type': 'point', 'name': 'ant', 'position': [0, -8, 6], 'constraints': [{'type': 'ride', "
        "'surface': 'land', 'method': 'nearest', 'offset': 1}]},"
        " {'type': 'point', 'name': 'mole', 'position': [3, 0, 0], 'constraints': [{'type': 'ride', "
        "'surface': 'land', 'reach': 1, 'align': 0}]},"
        " {'type': 'point', 'name': 'bird', 'position': [30, 2, 0], 'constraints': [{'type': 'ride', "
        "'surface': 'land'}]},"
        " {'type': 'group', 'name': 'land', 'children': [{'type': 'sphere', 'radius': '=4 + t'}]}]}");
    studio_set_frame(studio, 1);
    const Affine car = place_of(studio, "car");
    expect_vec3(car.origin, 0.005, (Vec3){3, 4, 0});
    expect_vec3(car.y, 0.002, (Vec3){0.6, 0.8, 0});
    expect_near(car.z.x, car.z.z, 1e-9);
    expect_vec3(place_of(studio, "bus").origin, 0.005, (Vec3){3, (3 + sqrt(21) + 2 * sqrt(15)) / 4, 0});
    expect_vec3(place_of(studio, "ant").origin, 0.1, (Vec3){0, -4.8, 3.6});
    expect_near(vec3_length(place_of(studio, "ant").origin), 6, 0.005);
    expect_vec3(place_of(studio, "ant").y, 0.02, (Vec3){0, -0.8, 0.6});
    expect_vec3(place_of(studio, "mole").origin, 0.005, (Vec3){3, -4, 0});
    expect_vec3(place_of(studio, "bird").origin, 0, (Vec3){30, 2, 0});
    studio_set_frame(studio, 0);
    expect_vec3(place_of(studio, "car").origin, 0.005, (Vec3){3, sqrt(7), 0});
    studio_close(studio);
}

TEST(riders_float_on_the_waves) {
    Studio *studio = studio_open(
        "{'timeline': {'fps': 10}, 'objects': [{'type': 'point', 'name': 'duck', 'position': [0.3, 0, 0], "
        "'constraints': "
        "[{'type': 'ride', 'surface': 'sea'}]}, {'type': 'water', 'name': 'sea', 'size': [4, 4], "
        "'resolution': [3, 3], "
        "'waves': [{'type': 'sine', 'amplitude': 0.1, 'wavelength': 2, 'direction': [1, 0], 'speed': 1}]}]}");
    studio_set_frame(studio, 7);
    expect_vec3(place_of(studio, "duck").origin, 1e-5, (Vec3){0.3, 0.1 * sin(PI * (0.3 - 0.7)), 0});
    studio_close(studio);
}

TEST(scattering_is_even_by_area_and_moves_with_the_surface) {
    enum { COUNT = 2000 };
    Studio *studio = studio_open("{'timeline': {'fps': 1, 'duration': 2}, 'objects': [{'type': 'point', "
                                 "'repeat': %d, 'position': [0, 0.5, 0], "
                                 "'constraints': [{'type': 'scatter', 'surface': 'slab'}]}, {'type': 'box', "
                                 "'name': 'slab', 'scale': [4, 1, 2], "
                                 "'rotation': [0, 0, '=90 * t']}]}",
                                 COUNT);
    static Affine first[COUNT];
    double on_top = 0, on_end = 0;
    for (int i = 0; i < COUNT; i++) {
        first[i] = studio->stage.world_from_node[i];
        const Vec3 foot = vec3_add_scaled(first[i].origin, first[i].y, -0.5);
        expect_near(vec3_dot(vec3_mul(foot, (Vec3){0.5, 2, 1}), first[i].y), 1, 1e-6);
        on_top += (first[i].y.y > 0.5) / (double)COUNT;
        on_end += (first[i].y.x > 0.5) / (double)COUNT;
    }
    expect_near(on_top, 8 / 28.0, 0.03);
    expect_near(on_end, 2 / 28.0, 0.02);
    studio_set_frame(studio, 1);
    for (int i = 0; i < COUNT; i++)
        expect_vec3(studio->stage.world_from_node[i].origin, 1e-9,
                    (Vec3){-first[i].origin.y, first[i].origin.x, first[i].origin.z});
    studio_close(studio);
}

TEST(scattering_keeps_to_its_spacing_slopes_and_heights) {
    enum { COUNT = 100 };
    Studio *studio = studio_open(
        "{'objects': [{'type': 'point', 'repeat': %d, 'scale': '=1 + i', 'constraints': [{'type': 'scatter', "
        "'surface': 'hill', 'align': 0, 'spacing': 1, 'slopes': [0, 60], 'heights': [0, 9]}]},"
        "{'type': 'sphere', 'name': 'hill', 'radius': 10}]}",
        COUNT);
    const Affine *places = studio->stage.world_from_node;
    for (int i = 0; i < COUNT; i++) {
        expect_between(places[i].origin.y, 4.99, 9);
        expect_vec3(places[i].y, 1e-9, (Vec3){0, 1 + i, 0});
        for (int k = 0; k < i; k++)
            expect_between(vec3_distance(places[i].origin, places[k].origin), 1, 20);
    }
    studio_close(studio);
}

TEST(cuts_choose_the_camera_and_keys_what_is_visible) {
    Studio *studio = studio_open("{'timeline': {'fps': 2, 'duration': 3}, 'cameras': {'wide': {'position': "
                                 "[0, 0, 9], 'fov': 60}, 'close': {'position': "
                                 "[0, 0, 2], 'fov': 20}}, 'cuts': [{'t': 1, 'camera': 'close'}, {'frame': 4, "
                                 "'camera': 'wide'}], 'objects': ["
                                 " {'type': 'group', 'visible': {'keys': [{'t': 0, 'value': false}, {'t': "
                                 "0.5, 'value': true}]}, 'children': ["
                                 "   {'type': 'box', 'name': 'box', 'visible': {'shadow': '=t < 2'}}]}]}");
    const Visibility *visible = &studio->stage.visible[studio_node(studio, "box")];
    for (int i = 0; i < 6; i++) {
        const int frame = i * 5 % 6;
        studio_set_frame(studio, frame);
        expect_near(studio->stage.camera.fov, frame == 2 || frame == 3 ? 20 : 60, 0);
        assert_int_equal(visible->camera, frame > 0);
        assert_int_equal(visible->shadow, frame > 0 && frame < 4);
    }
    Report report = {0};
    assert_true(stage_pose_at(&studio->stage, 1, 0, &report));
    assert_int_equal(studio->stage.camera_node, studio_node(studio, "wide"));
    assert_false(visible->camera);
    studio_close(studio);
}

TEST(mistakes_in_constraints_and_cuts_name_those_involved) {
    static const char *const CASES[][2] = {
        {"'objects': [{'type': 'box', 'name': 'a', 'look_at': 'b'}, {'type': 'box', 'name': 'b', 'parent': "
         "'c'},"
         "{'type': 'box', 'name': 'c', 'constraints': [{'type': 'follow', 'target': 'a'}]}]",
         "objects[0].look_at: these are each placed by the next, in a loop: a -> b -> c -> a"},
        {"'objects': [{'type': 'group', 'name': 'land', 'children': [{'type': 'quad'}, {'type': 'box', "
         "'name': 'car', "
         "'constraints': [{'type': 'ride', 'surface': 'land'}]}]}]",
         "in a loop: car -> car"},
        {"'objects': [{'type': 'box', 'name': 'ball', 'look_at': 'bal'}]", "did you mean \"ball\"?"},
        {"'objects': [{'type': 'plane', 'name': 'a'}, {'type': 'box', 'constraints': [{'type': 'scatter', "
         "'surface': 'a'}]}]",
         "constraints[0]: at 0 s: the surface is endless"},
        {"'objects': [{'type': 'quad', 'name': 'a'}, {'type': 'box', 'repeat': 2, 'constraints': [{'type': "
         "'scatter', "
         "'surface': 'a', 'spacing': 9}]}]",
         "has room for only 1 "},
        {"'objects': [{'type': 'point', 'name': 'a'}, {'type': 'box', 'constraints': [{'type': 'ride', "
         "'surface': 'a'}]}]",
         "the surface has 0 shapes"},
        {"'objects': [{'type': 'union', 'children': [{'type': 'box', 'look_at': [1, 1, 1]}]}]",
         "cannot have constraints"},
        {"'cuts': [{'t': 0, 'camera': 'a'}], 'objects': [{'type': 'box', 'name': 'a'}]",
         "\"a\" is not a camera"},
        {"'cameras': [{'name': 'a'}], 'cuts': [{'t': 1, 'camera': 'a'}, {'t': 0, 'camera': 'a'}]",
         "cuts[1]: is at 0 s, but the cut before it is at 1 s"},
        {"'camera': {'look_at': [0, 0, 0], 'position': {'path': [[1, 1, 1], [2, 2, 2]], 'orient': true}}",
         "look_at: aims the camera, and so does \"orient\""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(studio_mistakes("{%s}", CASES[i][0]), CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_lights_and_cameras_look_at_what_comes_later),
        cmocka_unit_test(followers_keep_their_offset_and_their_size),
        cmocka_unit_test(what_follows_a_body_is_posed_after_it_even_on_a_restricted_stage),
        cmocka_unit_test(each_instance_finds_its_own_target),
        cmocka_unit_test(a_simulator_takes_the_material_of_its_shape),
        cmocka_unit_test(riders_sit_on_a_surface_along_its_normal),
        cmocka_unit_test(riders_float_on_the_waves),
        cmocka_unit_test(scattering_is_even_by_area_and_moves_with_the_surface),
        cmocka_unit_test(scattering_keeps_to_its_spacing_slopes_and_heights),
        cmocka_unit_test(cuts_choose_the_camera_and_keys_what_is_visible),
        cmocka_unit_test(mistakes_in_constraints_and_cuts_name_those_involved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

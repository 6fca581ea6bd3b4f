// Formats other than glTF, and models as objects of a scene.
#include "import/model_read.h"
#include "shot/placements.h"
#include "support/expect.h"
#include "support/gltf_file.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/studio.h"

#include <string.h>

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define OBJECT(keys) "{'timeline': {'duration': 1}, 'objects': [{'name': 'm', " keys "}]}"

static Model read_model(const char *path) {
    Model model = {0};
    Error error = {0};
    model_read(path, &model, &error);
    assert_string_equal(error.message, "");
    return model;
}

static void expect_refusal(const char *path, const char *reason) {
    Model model = {0};
    Error error;
    assert_false(model_read(path, &model, &error));
    expect_contains(error.message, reason);
    model_free(&model);
}

static Bounds bounds_at(Studio *studio, int frame) {
    studio_set_frame(studio, frame);
    return placements_bounds(&studio->stage, studio_node(studio, "m"));
}

TEST(stl_of_both_kinds_is_welded) {
    static const float CORNERS[4][3] = {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}, {-0.0F, 0, 3}};
    static const int FACES[4][3] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};
    Text text = {0}, binary = {0};
    text_add(&text, "solid two words\r\n");
    text_append(&binary, (char[84]){'s', 'o', 'l', 'i', 'd', ' ', [80] = 4}, 84);
    for (int face = 0; face < 4; face++) {
        text_add(&text, face == 2 ? "endsolid\nSOLID\nFACET normal nan 0 0 outer loop\n"
                                  : "facet normal 0 0 0\r\n outer loop\r\n");
        text_append(&binary, (float[3]){NAN}, 12);
        for (int i = 0; i < 3; i++) {
            const float *p = CORNERS[FACES[face][i]];
            text_printf(&text, "  vertex %e %g %g\r\n", p[0], p[1], p[2]);
            text_append(&binary, p, 12);
        }
        text_add(&text, " endloop\r\nendfacet\r\n");
        text_append(&binary, "ab", 2);
    }
    expect_refusal(scratch_write("cut.stl", text.bytes),
                   "cut.stl:31: expected \"facet\" or \"endsolid\", but the file ends");
    expect_refusal(scratch_write_bytes("cut.stl", binary.bytes, 200), "is 4 triangles, but the file holds 2");
    text_add(&text, "endsolid");
    for (int i = 0; i < 2; i++) {
        Model model = read_model(
            scratch_write_bytes("whole.STL", i ? text.bytes : binary.bytes, i ? text.length : binary.length));
        assert_int_equal(model.primitives.items[0].mesh.source_count, 4);
        expect_near(mesh_volume(&model.primitives.items[0].mesh), 1, 1e-6);
        model_free(&model);
    }
    text_free(&text);
    text_free(&binary);
}

TEST(obj_is_split_by_the_materials_of_its_library) {
    scratch_write("Maps/Old Wood.PNG", "");
    scratch_write(
        "my paints.mtl",
        "newmtl red paint\r\nKd 1 0 0 # note\r\nNs 30\r\nKs 0.25\r\nTr 0.25\r\nVendor x\r\n"
        "newmtl wood\r\nKd 0 0 0\r\nmap_Kd -s 2 3 -clamp on .\\maps\\old wood.png\r\nmap_bump gone.png\r\n"
        "newmtl glass\nillum 7\nNi 1.33\nd 0.1\n");
    Model model = read_model(scratch_write(
        "a.obj",
        "mtllib My Paints.mtl\n" TRIANGLE
        "v 0 0 4\nvn -1.#IND nan 0\nf 1 2 3\nusemtl wood\nf 1//1 2//1 4//1\n"
        "f 1/ 2/\nusemtl red paint\nf 1 3 4\nusemtl wood\nf 1 4 2\nf 1 1 2\nusemtl lost\xe9\nf 2 3 4\n"));
    static const double AREAS[] = {0.5, 2, 4};
    assert_int_equal(model.primitives.count, 4);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(model.primitives.items[i].material, i - 1);
        expect_near(mesh_area(&model.primitives.items[i].mesh), AREAS[i], 1e-6);
    }
    const ModelMaterial *red = model.materials.items, *wood = red + 1, *glass = red + 2;
    assert_string_equal(red->name, "red paint");
    expect_vec3(red->coats[COAT_COLOR].factor, 0, (Vec3){1, 0, 0});
    expect_near(red->coats[COAT_ROUGHNESS].factor.x, 0.5, 1e-12);
    expect_near(red->coats[COAT_OPACITY].factor.x, 0.75, 0);
    expect_contains(model.images.items[wood->coats[COAT_COLOR].image].name, "Maps/Old Wood.PNG");
    assert_true(wood->coats[COAT_COLOR].tiling.y == 3 && wood->coats[COAT_COLOR].factor.x == 1);
    assert_true(glass->ior == 1.33 && glass->coats[COAT_TRANSMISSION].factor.x == 1 &&
                glass->coats[COAT_OPACITY].factor.x == 1);
    assert_string_equal(model.materials.items[3].name, "lost\xc3\xa9");
    assert_int_equal(model.warnings.count, 2);
    expect_contains(model.warnings.items[0], "gone.png");
    expect_contains(model.warnings.items[1], "\"lost?\"");
    model_free(&model);
    expect_contains(studio_mistakes(OBJECT("'type': 'model', 'file': 'a.obj'")),
                    "Old Wood.PNG\": the file is empty");

    scratch_write("b.mtl", "newmtl a\nKd 1 x 0\n");
    expect_refusal(scratch_write("b.obj", "mtllib renamed.mtl\n" TRIANGLE "f 1 2 3\n"), "b.mtl:2: ");
    expect_refusal(scratch_write("c.obj", "version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");
}

TEST(a_turning_model_fills_the_picture_and_stays_in_it) {
    scratch_write("kite.obj", "v 0 2 0\nv 0 -2 0\nv 1 0 0\nv -1 0 0\nv 0 0 1\nv 0 0 -1\nf 1 3 5\nf 2 4 6\n");
    Studio *studio = studio_open("{'timeline': {'fps': 8, 'duration': 1}, 'objects': [{'type': 'model', "
                                 "'file': 'kite.obj', 'rotation': [0, '=360 * t', 0]}]}");
    const Stage *stage = &studio->stage;
    Affine camera_from_world;
    assert_true(affine_invert(&stage->world_from_node[stage->camera_node], &camera_from_world));
    const Vec3 tip = affine_point(&camera_from_world, (Vec3){0, 2, 0});
    expect_near(tip.y / -tip.z / tan(stage->camera.fov * PI / 360), 0.9, 0.05);
    studio_close(studio);
}

TEST(materials_are_replaced_by_name_or_as_a_whole) {
#define GLOWING(keys)                                                                                        \
    "{'image': {'width': 4, 'height': 2, 'filter': 'box'}, 'render': {'spp': 1, 'max_bounces': 1}, "         \
    "'lights': [], 'camera': {'type': 'orthographic', 'height': 1, "                                         \
    "'position': [0, 0, 3], 'look_at': [0, 0, 0]}, 'objects': [{'type': 'model', 'file': 'two.obj'" keys     \
    "}]}"
    scratch_write("two.mtl", "newmtl left\nKe 2 0 0\nnewmtl right\nKe 0 2 0\n");
    scratch_write("two.obj", "mtllib two.mtl\nv 0 -9 0\nv 0 9 0\nv -9 0 0\nv 9 0 0\nusemtl left\nf 1 2 "
                             "3\nusemtl right\nf 1 4 2\n");
    expect_vec3(studio_mean(GLOWING("")), 1e-5, (Vec3){1, 1, 0});
    expect_vec3(studio_mean(GLOWING(", 'materials': {'right': {'emission': [0, 0, 4]}}")), 1e-5,
                (Vec3){1, 0, 2});
    expect_vec3(studio_mean(GLOWING(", 'material': {'emission': 2}, 'materials': {'left': {}}")), 1e-5,
                vec3_all(1));
    expect_contains(studio_mistakes(GLOWING(", 'materials': {'rihgt': {}}")),
                    "materials.rihgt: the model has no material of this name; did you mean \"right\"?");
}

TEST(up_and_fit_stand_any_kind_on_the_origin) {
    static const char *const TYPES[] = {"model", "mesh", "points"};
    scratch_write("tall.obj", "v 100 10 50\nv 200 10 50\nv 100 60 450\nf 1 2 3\n");
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        Studio *studio = studio_open(
            OBJECT("'type': '%s', 'file': 'tall.obj', 'up': 'Z', 'fit': 2, 'position': [0, 1, 0]"), TYPES[i]);
        expect_vec3(bounds_at(studio, 0).min, 1e-6, (Vec3){-0.25, 1, -0.125});
        expect_vec3(bounds_at(studio, 0).max, 1e-6, (Vec3){0.25, 3, 0.125});
        studio_close(studio);
    }
    Studio *studio = studio_open(OBJECT("'type': 'model', 'file': 'tall.obj', 'up': 'z'"));
    expect_vec3(bounds_at(studio, 0).max, 1e-9, (Vec3){200, 450, -10});
    studio_close(studio);
}

TEST(numbered_meshes_follow_the_frames) {
    scratch_write("sim/07.obj", "# not yet poured\n");
    scratch_write("sim/08.obj", TRIANGLE "f 1 2 3\n");
    scratch_write("sim/09.obj", TRIANGLE "v 2 0 1\nf 1 2 3\nf 1 2 4\n");
    Studio *studio = studio_open(
        "{'timeline': {'fps': 30}, 'objects': [{'name': 'm', 'type': 'mesh', 'file': 'sim/%%02d.obj'}]}");
    expect_near(bounds_at(studio, 20).max.x, 2, 0);
    expect_near(bounds_at(studio, 1).max.x, 1, 0);
    assert_true(bounds_is_empty(bounds_at(studio, 0)));
    studio_close(studio);
    studio =
        studio_open(OBJECT("'type': 'points', 'file': 'sim/##.obj', 'first': 9, 'speed': 0.5, 'loop': true"));
    expect_near(bounds_at(studio, 1).max.x, 2, 0);
    expect_near(bounds_at(studio, 4).max.x, 1, 0);
    studio_close(studio);
    expect_contains(studio_mistakes(OBJECT("'type': 'mesh', 'file': 'sim/08.obj', 'speed': 2")),
                    "this is for numbered files");
    expect_contains(studio_mistakes(OBJECT("'type': 'model', 'file': 'sim/##.obj'")),
                    "use the type \"mesh\"");
    scratch_write("sim/10.obj", TRIANGLE "f 1 2 9\n");
    expect_contains(studio_mistakes(OBJECT("'type': 'mesh', 'file': 'sim/##.obj'")), "10.obj:4: index 9");
}

TEST(a_file_alone_is_framed_lit_and_moving) {
    static const struct {
        const char *file, *frames;
    } CASES[] = {{"puppet.glb", "24 frames"}, {"drum.obj", "96 frames"}, {"jacks.bvh", "24 frames"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        expect_outcome(program_run("check $PROJECT/scenes/assets/%s", CASES[i].file), 0, CASES[i].frames);
        expect_success(program_run(
            "$PROJECT/scenes/assets/%s --frames 0,7 --size 16x16 --spp 1 -o alone/%%d.pfm", CASES[i].file));
        expect_outcome(shell_run("cmp -s alone/0.pfm alone/7.pfm"), 1, "");
    }
    const char *listed =
        expect_success(program_run("inspect $PROJECT/scenes/assets/puppet.glb --frames 0")).out;
    expect_contains(listed, "\"clips\": {\"Walk\": 1, \"Wave\": 0.75}, \"morph_targets\": [\"blink\"], "
                            "\"materials\": [\"Shirt\", \"Trousers\"");
    expect_contains(listed, "\"RightHand\": [");
}

// A stand-in for assimp that counts its runs.
TEST(other_formats_are_converted_once) {
    scratch_write("-odd name.fbx", "Kaydara");
    scratch_write("two.json",
                  "{\"timeline\": {}, \"objects\": [{\"type\": \"model\", \"file\": \"-odd name.fbx\"}, "
                  "{\"type\": \"model\", \"file\": \"-odd name.fbx\", \"clip\": \"Wave\"}]}");
    scratch_write("bin/assimp",
                  "#!/bin/sh\necho \"$2\" >>runs\ncp \"$PROJECT/scenes/assets/puppet.glb\" \"$3\"\n");
    assert_string_equal(expect_success(shell_run("chmod +x bin/assimp && PATH=$PWD/bin:$PATH $ANIMRENDER "
                                                 "inspect two.json --frames 0-2 >/dev/null && cat runs"))
                            .out,
                        "./-odd name.fbx\n");
    expect_outcome(shell_run("PATH=/nonexistent $ANIMRENDER check two.json"), 2,
                   "install assimp (the package assimp-utils)");
    scratch_write("bin/assimp", "#!/bin/sh\nkill -SEGV $$\n");
    expect_outcome(shell_run("chmod +x bin/assimp && PATH=$PWD/bin:$PATH $ANIMRENDER check two.json"), 2,
                   "-odd name.fbx: assimp could not convert it");
}

TEST(pivots_that_assimp_repeats_in_its_keys_count_once) {
    gltf_file_write("'meshes': [{'primitives': [{'attributes': {'POSITION': %d}}]}], 'nodes': [{'name': "
                    "'a_$AssimpFbx$_PreRotation', 'rotation': [0, 0, 1, 1], 'children': [1]}, "
                    "{'name': 'a', 'mesh': 0, 'children': [2]}, {'name': 'tip', 'translation': [1, 0, 0]}], "
                    "'animations': [{'samplers': [{'input': %d, 'output': %d}], 'channels': [{'sampler': 0, "
                    "'target': {'node': 1, 'path': 'rotation'}}]}]",
                    GLTF_TRIANGLE, GLTF_SCALARS(0), GLTF_VEC4S(0, 0, 1, 1));
    scratch_write("bin/assimp", "#!/bin/sh\ncp m.gltf \"$3\"\n");
    scratch_write("pivoted.fbx", "Kaydara");
    for (int i = 0; i < 2; i++) {
        const char *listed =
            expect_success(
                shell_run(
                    "chmod +x bin/assimp && PATH=$PWD/bin:$PATH $ANIMRENDER inspect pivoted.fbx --frames 0 "
                    "--set 'objects[0].rotation=[0,0,0]' --set 'objects[0].clip=%s'",
                    i ? "none" : "all"))
                .out;
        expect_contains(listed, "\"tip\": [");
        expect_near(strtod(strchr(strstr(listed, "\"tip\": ["), ',') + 1, NULL), 1, 1e-6);
        assert_null(strstr(listed, "AssimpFbx"));
    }
}

TEST(assimp_itself_converts_a_file) {
    if (shell_run("command -v assimp").status != 0)
        skip();
    scratch_write("corner.off", "OFF\n3 1 0\n0 0 0\n3 0 0\n0 4 5\n3 0 1 2\n");
    Studio *studio = studio_open(OBJECT("'type': 'model', 'file': 'corner.off'"));
    expect_vec3(bounds_at(studio, 0).max, 0, (Vec3){3, 4, 5});
    studio_close(studio);
    expect_refusal(scratch_write("junk.fbx", "junk"), "junk.fbx: assimp could not convert it");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stl_of_both_kinds_is_welded),
        cmocka_unit_test(obj_is_split_by_the_materials_of_its_library),
        cmocka_unit_test(a_turning_model_fills_the_picture_and_stays_in_it),
        cmocka_unit_test(materials_are_replaced_by_name_or_as_a_whole),
        cmocka_unit_test(up_and_fit_stand_any_kind_on_the_origin),
        cmocka_unit_test(numbered_meshes_follow_the_frames),
        cmocka_unit_test(a_file_alone_is_framed_lit_and_moving),
        cmocka_unit_test(other_formats_are_converted_once),
        cmocka_unit_test(pivots_that_assimp_repeats_in_its_keys_count_once),
        cmocka_unit_test(assimp_itself_converts_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/file.h"
#include "import/clip.h"
#include "import/model_read.h"
#include "support/expect.h"
#include "support/gltf_file.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/studio.h"

#include <string.h>

#define ONE_MESH(members) "'meshes': [{'primitives': [{" members "}]}]"
#define POSITIONS "'attributes': {'POSITION': %d}"

static Model read_model(void) {
    Model model = {0};
    Error error = {0};
    model_read(scratch_path("m.gltf"), &model, &error);
    assert_string_equal(error.message, "");
    return model;
}

static void expect_refusal(const char *reason) {
    Model model = {0};
    Error error;
    assert_false(model_read(scratch_path("m.gltf"), &model, &error));
    expect_contains(error.message, "m.gltf");
    expect_contains(error.message, reason);
    model_free(&model);
}

static void expect_bounds(Vec3 min, Vec3 max) {
    Model model = read_model();
    expect_vec3(model_bounds(&model).min, 1e-5, min);
    expect_vec3(model_bounds(&model).max, 1e-5, max);
    model_free(&model);
}

TEST(accessors_are_quantised_interleaved_and_sparse) {
    gltf_file_write(ONE_MESH(POSITIONS), GLTF_DATA(int8_t, 5120, "VEC3", 3, ", 'normalized': true", -128, 0,
                                                   0, 127, 0, 0, 0, 127, -127));
    expect_bounds((Vec3){-1, 0, -1}, (Vec3){1, 1, 0});
    gltf_file_write(ONE_MESH(POSITIONS),
                    GLTF_DATA(int16_t, 5122, "VEC3", 3, "", -300, 0, 0, 7, 0, 0, 0, 9, 0));
    expect_bounds((Vec3){-300, 0, 0}, (Vec3){7, 9, 0});
    gltf_file_write(ONE_MESH(POSITIONS), GLTF_DATA(uint16_t, 5123, "VEC3", 3, ", 'normalized': true", 0, 0, 0,
                                                   65535, 0, 0, 0, 13107, 0));
    expect_bounds(vec3_all(0), (Vec3){1, 0.2, 0});

    GLTF_SCALARS(99, 0, 0, 0, 99, 1, 0, 0, 99, 0, 2, 0);
    gltf_file_write(
        ONE_MESH(POSITIONS) ", 'bufferViews': [{'buffer': 0, 'byteLength': 48, 'byteStride': 16}], "
                            "'accessors': [{'bufferView': 0, 'byteOffset': 4, 'type': 'VEC3', "
                            "'componentType': 5126, 'count': 3}]",
        0);
    expect_bounds(vec3_all(0), (Vec3){1, 2, 0});

    GLTF_DATA(uint8_t, 5121, "SCALAR", 1, "", 0, 2);
    GLTF_VEC3S(3, 0, 0, 0, 4, 5);
    gltf_file_write(
        ONE_MESH(POSITIONS) ", 'accessors': [{'type': 'VEC3', 'componentType': 5126, 'count': 3, 'sparse': "
                            "{'count': 2, 'indices': {'bufferView': 0, 'componentType': 5121}, 'values': "
                            "{'bufferView': 1}}}]",
        0);
    expect_bounds(vec3_all(0), (Vec3){3, 4, 5});
}

TEST(every_mode_covers_its_square) {
    static const struct {
        int mode;
        uint8_t indices[8];
        size_t count;
        double area; // each rod has three sides, 0.001 * sqrt(3) wide
    } CASES[] = {{4, {0, 1, 2, 0, 2, 3}, 6, 1},
                 {5, {0, 1, 3, 2, 2}, 5, 1},
                 {6, {0, 1, 2, 3}, 4, 1},
                 {0, {3, 1}, 2, 0},
                 {1, {0, 1, 2, 3}, 4, 2 * 0.005196},
                 {3, {0, 1, 2, 3}, 4, 3 * 0.005196},
                 {2, {0, 1, 2, 3}, 4, 4 * 0.005196}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        gltf_file_write(
            ONE_MESH(POSITIONS ", 'mode': %d, 'indices': %d"), GLTF_VEC3S(0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0),
            CASES[i].mode,
            gltf_file_accessor("SCALAR", 5121, CASES[i].count, CASES[i].indices, CASES[i].count, ""));
        Model model = read_model();
        const Mesh *mesh = &model.primitives.items[0].mesh;
        expect_near(mesh_area(mesh), CASES[i].area, 1e-5);
        for (size_t k = 0; CASES[i].mode >= 4 && k < mesh->triangle_count; k++)
            expect_vec3(mesh_face_vector(mesh, k), 0, (Vec3){0, 0, 1});
        assert_true(CASES[i].mode || mesh->vertex_count == 2);
        model_free(&model);
    }
}

TEST(matrices_survive_shear_mirrors_and_flattening) {
    static const Affine CASES[] = {{{0, 2, 0}, {-3, 0, 0}, {0, 0, -1}, {1, 2, 3}},
                                   {{1, 0.2, 0}, {0.7, 1, -0.4}, {0.1, 2, -3}, {0, 5, 0}},
                                   {{0, 0, 0}, {0, 0, 2}, {0, 1, 0}},
                                   {{0, 1, 1}},
                                   {{0}}};
    for (const Affine *a = CASES; a < CASES + COUNT_OF(CASES); a++) {
        gltf_file_write("'nodes': [{'matrix': [%g, %g, %g, 0, %g, %g, %g, 0, %g, %g, %g, 0, %g, %g, %g, 1]}]",
                        a->x.x, a->x.y, a->x.z, a->y.x, a->y.y, a->y.z, a->z.x, a->z.y, a->z.z, a->origin.x,
                        a->origin.y, a->origin.z);
        Model model = read_model();
        Affine *places = model_places(&model, NULL);
        const Vec3 point = {1, 10, 100};
        expect_vec3(affine_point(&places[model.nodes.count - 1], point), 1e-2, affine_point(a, point));
        free(places);
        model_free(&model);
    }
}

TEST(only_the_default_scene_shows_with_its_instances) {
    gltf_file_write(
        ONE_MESH(POSITIONS) ", 'scene': 1, 'scenes': [{'nodes': [0]}, {'nodes': [2]}], 'nodes': [{'mesh': 0, "
                            "'scale': [9, 9, 9]}, "
                            "{'name': 'a/b', 'mesh': 0, 'extensions': {'EXT_mesh_gpu_instancing': "
                            "{'attributes': {'TRANSLATION': %d}}}}, "
                            "{'name': 'a/b', 'children': [1], 'rotation': [0, 0, 1, 0], 'scale': [2, 2, 2]}]",
        GLTF_TRIANGLE, GLTF_VEC3S(0, 0, 1, 0, 0, 3));
    expect_bounds((Vec3){-2, -2, 2}, (Vec3){0, 0, 6});
    Model model = read_model();
    assert_string_equal(model.nodes.items[0].name, "a_b");
    assert_string_equal(model.nodes.items[1].name, "a_b.1");
    model_free(&model);
}

TEST(weights_and_normals_are_mended) {
    gltf_file_write(
        "'meshes': [{'primitives': [{'attributes': "
        "  {'POSITION': %d, 'NORMAL': %d, 'JOINTS_0': %d, 'WEIGHTS_0': %d}}]}], "
        "'nodes': [{'mesh': 0, 'skin': 0, 'translation': [50, 0, 0]}, {}, {'translation': [0, 0, 4]}], "
        "'skins': [{'joints': [1, 2]}]",
        GLTF_TRIANGLE, GLTF_VEC3S(0, 0, 0, NAN, NAN, NAN, 0, 3, 0),
        GLTF_DATA(uint8_t, 5121, "VEC4", 4, "", 0, 1, 200, 0, 0, 1, 0, 0, 1, 0, 0, 0),
        GLTF_VEC4S(3, 1, 0, 0, 0.1F, 0.1F, 0, 0, 0, 0, 0, 0));
    expect_bounds((Vec3){0, 0, 1}, (Vec3){1, 1, 4});
    Model model = read_model();
    for (int i = 0; i < 3; i++)
        expect_vec3(vec3_from_float(model.primitives.items[0].mesh.normals[i]), 0, (Vec3){0, i == 2, i < 2});
    model_free(&model);
}

TEST(lies_are_refused_with_their_place) {
    static const char *const CASES[][2] = {
        {"'nodes': [{'children': [1]}, {'children': [0]}]",
         "nodes[1].children[0]: node 0 would be its own ancestor"},
        {"'nodes': [{'children': [2]}, {'children': [2]}, {}]", "has another parent"},
        {"'nodes': [{'mesh': 1}]", "nodes[0].mesh: index 1 is out of range"},
        {"'nodes': [{'scale': [1, 1]}]", "nodes[0].scale: has 2 numbers"},
        {"'nodes': [{'scale': [1, 1, 1e999]}]", "nodes[0].scale[2]: expected a number"},
        {"'accessors': [{'bufferView': 0, 'type': 'VEC3', 'componentType': 5126, 'count': 4}]",
         "accessors[0]: its 4 elements need 48 bytes"},
        {"'accessors': [{'type': 'VEC3', 'componentType': 5126, 'count': 100000000}]", "far more memory"},
        {"'accessors': [{'type': 'VEC2', 'componentType': 5126, 'count': 3}]",
         "attributes.POSITION: refers to an accessor of type VEC2"},
        {"'bufferViews': [{'buffer': 0, 'byteOffset': 8, 'byteLength': 36}]",
         "bufferViews[0]: ends at byte 44"},
        {"'buffers': [{'uri': 'M DATA.bin', 'byteLength': 99}]",
         "M DATA.bin has 40 bytes; was it cut short?"},
        {"'buffers': [{'uri': 'gone.bin', 'byteLength': 36}]", "buffers[0].uri: cannot find"},
        {"'buffers': [{'uri': 'data:;base64,AA*A', 'byteLength': 3}]", "character 3 of the data"},
        {ONE_MESH("'attributes': {'POSITION': 0}, 'indices': 1"), "accessors[1]: element 2 is the index 3"},
        {"'extensionsRequired': ['KHR_draco_mesh_compression']", "gltf-transform copy"},
        {"'extensionsRequired': ['ACME_nurbs']", "\"ACME_nurbs\" is not supported"},
        {"'asset': {'version': '1.0'}", "only 2.0"},
        {"'images': [{'uri': 'gone.png'}], 'textures': [{'source': 0}], 'materials': [{'normalTexture': "
         "{'index': 0}}]",
         "images[0].uri: cannot find"},
        {"\n\n'nodes': [}", "m.gltf:3:"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        GLTF_TRIANGLE;
        GLTF_DATA(uint8_t, 5121, "SCALAR", 1, "", 0, 1, 3);
        gltf_file_write("%s, " ONE_MESH(POSITIONS), CASES[i][0], 0);
        expect_refusal(CASES[i][1]);
    }
    gltf_file_write(ONE_MESH(POSITIONS), GLTF_VEC3S(0, 0, 0, 1, NAN, 0, 0, 1, 0));
    expect_refusal("accessors[0]: element 1 holds nan");

    Text glb = {0};
    Error error;
    assert_true(file_read("tools/fuzz/seeds/everything.glb", 1 << 20, &glb, &error));
    for (size_t length = 1; length < glb.length; length += 97) {
        scratch_write_bytes("m.gltf", glb.bytes, length);
        expect_refusal("cut short");
    }
    glb.bytes[14] = 1;
    scratch_write_bytes("m.gltf", glb.bytes, glb.length);
    expect_refusal("the chunk at byte 12");
    text_free(&glb);
}

// Four pixels: red and green above, and blue and a white of alpha 0.2 below.
static void write_quarters(void) {
    static const uint8_t TGA[] = {0, 0,   2, [12] = 2, 0,   2, 0, 32,  0x28, 0,   0,   255, 255,
                                  0, 255, 0, 255,      255, 0, 0, 255, 255,  255, 255, 51};
    scratch_write_bytes("textures/Quarters.tga", TGA, sizeof TGA);
}

// A square that fills the picture, with the top left of its UVs at the top left. Returns the middle of one
// quarter.
static Vec3 shade_square(const char *material, const char *lights, int quarter, double facing) {
    gltf_file_write(
        "'meshes': [{'primitives': [{'attributes': {'POSITION': %d, 'TEXCOORD_1': %d}, "
        "  'mode': 6, 'material': 0}]}], "
        "'materials': [{%s}], 'images': [{'uri': 'C:\\\\art\\\\quarters.TGA'}], "
        "'textures': [{'source': 0, 'sampler': 0}], 'samplers': [{'magFilter': 9728, 'wrapT': 33071}]",
        GLTF_VEC3S(-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0), GLTF_VEC2S(0, 1, 1, 1, 1, 0, 0, 0), material);
    Studio *studio = studio_open(
        "{'image': {'width': 6, 'height': 6, 'filter': 'box'}, 'render': {'spp': 64}, 'lights': [%s], "
        "'camera': {'type': 'orthographic', 'height': 2, 'position': [0, 0, %g], 'look_at': [0, 0, 0]}, "
        "'objects': [{'type': 'model', 'file': 'm.gltf'}]}",
        lights, 5 * facing);
    Image image = studio_render(studio, 0);
    const Vec3 color = vec3_from_float(image.pixels[(quarter & 2 ? 4 : 1) * 6 + (quarter & 1 ? 4 : 1)]);
    image_free(&image);
    studio_close(studio);
    return color;
}

#define UNLIT(factor, more)                                                                                  \
    "'extensions': {'KHR_materials_unlit': {}}, 'pbrMetallicRoughness': {'baseColorFactor': " factor         \
    ", 'baseColorTexture': {'index': 0, 'texCoord': 1" more "}}"
#define TRANSFORM(members) ", 'extensions': {'KHR_texture_transform': {" members "}}"
#define GREY_SKY "{'type': 'environment', 'intensity': 0.5}"

TEST(pictures_lie_as_the_specification_says) {
    static const Vec3 COLORS[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}};
    static const struct {
        const char *material;
        int shown[4];
    } CASES[] = {{UNLIT("[1, 1, 1, 1]", ""), {0, 1, 2, 3}},
                 {UNLIT("[1, 1, 1, 1]", TRANSFORM("'offset': [0.5, 0.5]")), {3, 2, 3, 2}},
                 {UNLIT("[1, 1, 1, 1]", TRANSFORM("'offset': [0, 1], 'scale': [1, -1]")), {2, 3, 0, 1}},
                 {UNLIT("[1, 1, 1, 1]", TRANSFORM("'offset': [0, 1], 'rotation': 1.5707963")), {2, 0, 3, 1}}};
    write_quarters();
    for (size_t i = 0; i < 4 * COUNT_OF(CASES); i++)
        expect_vec3(shade_square(CASES[i / 4].material, "", i % 4, 1), 0.01,
                    COLORS[CASES[i / 4].shown[i % 4]]);
    expect_vec3(shade_square(UNLIT("[0.25, 0.5, 1, 0]", ""), GREY_SKY, 3, 1), 0.01, (Vec3){0.25, 0.5, 1});
}

TEST(alpha_modes_and_sides) {
    write_quarters();
    expect_near(shade_square(UNLIT("[1, 1, 1, 1]", "") ", 'alphaMode': 'BLEND'", GREY_SKY, 3, 1).x,
                0.2 + 0.8 * 0.5, 0.03);
    expect_near(shade_square(UNLIT("[1, 1, 1, 1]", "") ", 'alphaMode': 'MASK'", GREY_SKY, 3, 1).x, 0.5, 0.01);
    expect_near(
        shade_square(UNLIT("[1, 1, 1, 1]", "") ", 'alphaMode': 'MASK', 'alphaCutoff': 0.15", GREY_SKY, 3, 1)
            .x,
        1, 0.01);
    expect_near(
        shade_square(UNLIT("[1, 1, 1, 0.5]", "") ", 'alphaMode': 'MASK', 'alphaCutoff': 0.15", GREY_SKY, 3, 1)
            .x,
        0.5, 0.01);
    expect_near(shade_square(UNLIT("[0, 0, 0, 1]", ""), GREY_SKY, 0, -1).x, 0.5, 0.01);
    expect_near(shade_square(UNLIT("[0, 0, 0, 1]", "") ", 'doubleSided': true", GREY_SKY, 0, -1).x, 0, 0.01);
}

TEST(material_extensions_have_their_closed_forms) {
#define BLACK_GLOSS                                                                                          \
    "'pbrMetallicRoughness': {'baseColorFactor': [0, 0, 0, 1], 'metallicFactor': 0, 'roughnessFactor': 0}, " \
    "'extensions': "
    static const struct {
        const char *material;
        double red; // under a white sky
    } CASES[] = {{"'emissiveFactor': [0.5, 0, 0], " BLACK_GLOSS
                  "{'KHR_materials_emissive_strength': {'emissiveStrength': 8}}",
                  4.04},
                 {BLACK_GLOSS "{'KHR_materials_ior': {'ior': 3}}", 0.25},
                 {BLACK_GLOSS
                  "{'KHR_materials_specular': {'specularFactor': 0.5, 'specularColorFactor': [5, 1, 1]}}",
                  0.1},
                 {BLACK_GLOSS "{'KHR_materials_specular': {'specularFactor': 0}, 'KHR_materials_clearcoat': "
                              "{'clearcoatFactor': 0.5}}",
                  0.02},
                 {"'pbrMetallicRoughness': {'baseColorFactor': [0.5, 0, 0, 1], 'metallicFactor': 0, "
                  "'roughnessFactor': 0}, 'extensions': "
                  "{'KHR_materials_transmission': {'transmissionFactor': 1}}",
                  0.04 + 0.96 * 0.5},
                 {"'pbrMetallicRoughness': {'baseColorFactor': [0.6, 0, 0, 1], 'roughnessFactor': 0}", 0.6}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_near(shade_square(CASES[i].material, "{'type': 'environment'}", 0, 1).x, CASES[i].red,
                    0.005 + 0.05 * CASES[i].red);

    gltf_file_write("'materials': [{'extensions': {'KHR_materials_volume': {'thicknessFactor': 1, "
                    "'attenuationDistance': 2, 'attenuationColor': [1, 0.5, 0.25]}}}]");
    Model model = read_model();
    expect_vec3(model.materials.items[0].absorption, 1e-12, (Vec3){0, log(2) / 2, log(2)});
    assert_false(model.materials.items[0].thin);
    model_free(&model);
}

TEST(an_unknown_material_extension_warns_once) {
    gltf_file_write(
        ONE_MESH(POSITIONS
                 ", 'material': 0") ", 'extensionsRequired': ['KHR_materials_iridescence'], 'materials': "
                                    "[{'extensions': {'KHR_materials_iridescence': {}}}, {'extensions': "
                                    "{'KHR_materials_iridescence': {}}}]",
        GLTF_TRIANGLE);
    scratch_write("twice.json", "{\"objects\": [{\"type\": \"model\", \"file\": \"m.gltf\"}, {\"type\": "
                                "\"model\", \"file\": \"m.gltf\"}]}");
    const char *printed =
        expect_outcome(program_run("check twice.json"), 0, "KHR_materials_iridescence is not supported").err;
    assert_null(strstr(strstr(printed, "iridescence") + 1, "iridescence"));
}

// A matte floor under a light and a camera that both look down from 2 m.
static void write_lit_floor(const char *light) {
    gltf_file_write("'meshes': [{'primitives': [{'attributes': {'POSITION': %d}, 'material': 0}]}], "
                    "'materials': [{'pbrMetallicRoughness': {'metallicFactor': 0}, "
                    "  'extensions': {'KHR_materials_specular': {'specularFactor': 0}}}], "
                    "'extensions': {'KHR_lights_punctual': {'lights': [{%s}]}}, "
                    "'cameras': [{'type': 'perspective', 'perspective': {'yfov': 0.02}}], "
                    "'nodes': [{'mesh': 0}, {'name': 'Eye', 'camera': 0, 'translation': [0, 2, 0], "
                    "  'rotation': [-1, 0, 0, 1], 'scale': [3, 3, 3], "
                    "  'extensions': {'KHR_lights_punctual': {'light': 0}}}]",
                    GLTF_VEC3S(-5, 0, 5, 5, 0, 5, 0, 0, -5), light);
}

TEST(lights_and_cameras_hang_on_their_nodes) {
#define SEEN(keys)                                                                                           \
    "{'image': {'width': 2, 'height': 2}, 'render': {'spp': 4}, 'lights': [], 'cuts': [{'t': 0, 'camera': "  \
    "'Eye'}], 'objects': [{'type': 'model', 'file': 'm.gltf'" keys "}]}"
    write_lit_floor("'type': 'directional', 'intensity': 3, 'color': [1, 0.5, 0]");
    expect_vec3(studio_mean(SEEN("")), 1e-3, (Vec3){3 / PI, 1.5 / PI, 0});
    write_lit_floor("'type': 'point', 'intensity': 8");
    expect_near(studio_mean(SEEN(", 'light_strength': 0.5")).x, 1 / PI, 1e-3);
    write_lit_floor("'type': 'spot', 'intensity': 8, 'spot': {'innerConeAngle': 0.1, 'outerConeAngle': 0.2}");
    expect_near(studio_mean(SEEN(", 'fit': 1")).x, 2 / PI, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accessors_are_quantised_interleaved_and_sparse),
        cmocka_unit_test(every_mode_covers_its_square),
        cmocka_unit_test(matrices_survive_shear_mirrors_and_flattening),
        cmocka_unit_test(only_the_default_scene_shows_with_its_instances),
        cmocka_unit_test(weights_and_normals_are_mended),
        cmocka_unit_test(lies_are_refused_with_their_place),
        cmocka_unit_test(pictures_lie_as_the_specification_says),
        cmocka_unit_test(alpha_modes_and_sides),
        cmocka_unit_test(material_extensions_have_their_closed_forms),
        cmocka_unit_test(an_unknown_material_extension_warns_once),
        cmocka_unit_test(lights_and_cameras_hang_on_their_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Height fields, terrains and billboards.
#include "geom/exact/as_solid.h"
#include "support/expect.h"
#include "support/scratch.h"
#include "support/studio.h"

#include <png.h>
#include <stb_image_write.h>

#define OBJECT(keys) "{'objects': [{'name': 'it', " keys "}]}"

static const Mesh *mesh_of(const Studio *studio) {
    return &studio_geometry(studio, "it")->mesh;
}

static void expect_mesh_bounds(const Mesh *mesh, Vec3 min, Vec3 max) {
    const Affine identity = affine_identity();
    expect_vec3(mesh_bounds(mesh, &identity).min, 1e-6, min);
    expect_vec3(mesh_bounds(mesh, &identity).max, 1e-6, max);
}

static void expect_closed(const Studio *studio) {
    Solid solid;
    Error error;
    if (!geometry_as_solid(studio_geometry(studio, "it"), &solid, &error))
        fail_msg("%s", error.message);
    solid.type->release(solid.data);
}

TEST(a_sloping_picture_makes_a_wedge) {
    // A plane, in steps that 8 bits cannot hold.
    uint16_t samples[3][5];
    for (int i = 0; i < 15; i++)
        samples[i / 5][i % 5] = (uint16_t)(10001 * (i % 5) + 3 * (i / 5));
    png_image png = {.version = PNG_IMAGE_VERSION, .width = 5, .height = 3, .format = PNG_FORMAT_LINEAR_Y};
    assert_true(png_image_write_to_file(&png, scratch_path("slope.png"), 0, samples, 0, NULL));
    const char *resolutions[] = {"", "'resolution': 12,"};
    for (size_t i = 0; i < COUNT_OF(resolutions); i++) {
        Studio *studio =
            studio_open(OBJECT("'type': 'heightfield', 'file': 'slope.png', 'size': [4, 3], 'base': 0.5, %s"
                               "'height': 6.5535, 'colors': [{'value': 0, 'color': 0}, {'value': 1}]"),
                        resolutions[i]);
        const Mesh *mesh = mesh_of(studio);
        expect_near(mesh_volume(mesh), 12 * (0.5 + 2.0005), 1e-5);
        expect_mesh_bounds(mesh, (Vec3){-2, -0.5, -1.5}, (Vec3){2, 4.001, 1.5});
        expect_closed(studio);
        for (size_t k = 0; k < 15; k++) {
            const Float3 point = mesh->positions[k];
            expect_near(point.y, 1.0001 * (point.x + 2) + 0.0002 * (point.z + 1.5), 1e-6);
            expect_vec3(vec3_from_float(mesh->normals[k]), 1e-5, vec3_normalize((Vec3){-1.0001, 1, -0.0002}));
            expect_near(mesh->colors[k].x, point.y / 6.5535, 1e-6);
            expect_near(mesh->uvs[k].y, 0.5 - point.z / 3, 1e-6);
        }
        studio_close(studio);
    }
    expect_contains(studio_mistakes(OBJECT("'type': 'heightfield', 'file': 'slope.png', 'seed': 2")),
                    "for noise");
    expect_contains(studio_mistakes(OBJECT("'type': 'terrain', 'colors': [{'value': 1}, {'value': 0}]")),
                    "colors[1].value");
}

TEST(closed_reliefs_work_as_glass) {
    const char *objects[] = {
        "{'name': 'it', 'type': 'heightfield', 'resolution': 24, 'base': 0.2}",
        "{'name': 'it', 'type': 'terrain', 'resolution': 24, 'base': 0.2, 'size': [2, 1], 'height': 1}"};
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        Studio *studio = studio_open("{'objects': [%s]}", objects[i]);
        expect_closed(studio);
        expect_near(studio_volume(objects[i], 3.2) / mesh_volume(mesh_of(studio)), 1, 0.02);
        studio_close(studio);
    }
}

static double terrain_area(const char *keys) {
    Studio *studio = studio_open(OBJECT("'type': 'terrain', 'resolution': 64, %s"), keys);
    expect_mesh_bounds(mesh_of(studio), (Vec3){-5, 0, -5}, (Vec3){5, 2, 5});
    const double area = mesh_area(mesh_of(studio));
    studio_close(studio);
    return area;
}

TEST(terrain_reaches_its_height_and_heeds_its_keys) {
    assert_true(terrain_area("'roughness': 0.8") > 1.1 * terrain_area("'roughness': 0.2"));
    assert_true(terrain_area("'ridges': 1") > 1.05 * terrain_area("'ridges': 0"));
    assert_true(terrain_area("'seed': 1") != terrain_area("'seed': 2"));
    Studio *studio = studio_open(OBJECT("'type': 'terrain', 'resolution': 16, 'island': 1"));
    for (int i = 0; i < 16; i++)
        expect_near(mesh_of(studio)->positions[i].y + mesh_of(studio)->positions[16 * i].y, 0, 0);
    studio_close(studio);
}

TEST(a_billboard_is_cut_out_and_raised) {
    // Red along the top and down the left. The green is transparent, and must not bleed in.
    stbi_write_png(scratch_path("image.png"), 3, 2, 4,
                   "\xff\0\0\xff\xff\0\0\xff\xff\0\0\xff\xff\0\0\xff\0\xff\0\x10\0\xff\0\0", 0);
    stbi_write_png(scratch_path("depth.png"), 3, 2, 1, "\xff\xff\xff\xff\0\0", 0);
    stbi_write_png(scratch_path("normals.png"), 3, 2, 3,
                   "\xff\x80\xff\xff\x80\xff\xff\x80\xff\xff\x80\xff\0\0\0\0\0\0", 0);
    Studio *studio = studio_open(OBJECT("'type': 'billboard', 'file': 'image.png', 'depth_map': 'depth.png',"
                                        "'normal_map': 'normals.png', 'thickness': 0.4"));
    const Mesh *mesh = mesh_of(studio);
    expect_near(mesh_area(mesh), 1.5 * 4 / 6, 1e-6);
    expect_mesh_bounds(mesh, (Vec3){-0.75, -0.5, 0.2}, (Vec3){0.75, 0.5, 0.2});
    for (size_t i = 0; i < mesh->triangle_count; i++)
        assert_true(mesh_face_vector(mesh, i).z > 0);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        assert_true(mesh->positions[i].x < 0 || mesh->positions[i].y >= 0);
        expect_vec3(vec3_from_float(mesh->colors[i]), 1e-6, (Vec3){1, 0, 0});
        expect_vec3(vec3_from_float(mesh->normals[i]), 0.003, (Vec3){sqrt(0.5), 0, sqrt(0.5)});
    }
    studio_close(studio);
    stbi_write_png(scratch_path("small.png"), 1, 1, 1, "\0", 0);
    expect_contains(
        studio_mistakes(OBJECT("'type': 'billboard', 'file': 'image.png', 'depth_map': 'small.png'")),
        "depth_map: this picture is 1x1");
}

// The share of a picture, 2 m square and taken from 45 degrees above the X axis, that a billboard covers.
static double coverage(const char *facing) {
    return studio_mean("{'image': {'width': 32, 'height': 32}, 'render': {'spp': 8}, 'lights': [],"
                       " 'camera': {'type': 'orthographic', 'height': 2, 'position': [9, 9, 0], 'look_at': "
                       "[0, 0, 0]},"
                       " 'objects': [{'type': 'billboard', 'facing': '%s', 'material': {'type': 'diffuse', "
                       "'emission': 1}}]}",
                       facing)
        .x;
}

TEST(a_billboard_faces_the_camera) {
    expect_near(coverage("fully"), 0.25, 0.005);
    expect_near(coverage("upright"), 0.25 * sqrt(0.5), 0.005);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sloping_picture_makes_a_wedge),
        cmocka_unit_test(closed_reliefs_work_as_glass),
        cmocka_unit_test(terrain_reaches_its_height_and_heeds_its_keys),
        cmocka_unit_test(a_billboard_is_cut_out_and_raised),
        cmocka_unit_test(a_billboard_faces_the_camera),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Noise, voxels, metaballs and the Mandelbulb, against brute force and closed forms.
#include "geom/exact/as_solid.h"
#include "geom/fields/octree.h"
#include "geom/fields/voxel_solid.h"
#include "geom/tessellate.h"
#include "math/noise.h"
#include "math/random.h"
#include "support/crossings.h"
#include "support/expect.h"
#include "support/scratch.h"
#include "support/studio.h"

#include <stb_image_write.h>

#define OBJECT(keys) "{'objects': [{'name': 'it', " keys "}]}"

TEST(noise_is_bounded_seeded_and_has_the_slope_it_reports) {
    enum { COUNT = 4000 };
    Random random = {1};
    double sum = 0, squares = 0, products = 0;
    for (int i = 0; i < COUNT; i++) {
        const Vec3 point = random_in_cube(&random, 300), step = vec3_scale(random_direction(&random), 1e-6);
        Vec3 slope;
        const double value = noise_gradient(point, 5, &slope);
        expect_between(value, -1, 1);
        expect_near(noise_gradient(vec3_add(point, step), 5, NULL) - value, vec3_dot(slope, step), 1e-10);
        expect_between(noise_fractal(&(Fractal){5, 3, 2, 0.5}, point), -1, 1);
        sum += value;
        squares += value * value;
        products += value * noise_gradient(point, 6, NULL);
    }
    expect_near(sum / COUNT, 0, 0.015);
    expect_between(sqrt(squares / COUNT), 0.18, 0.26);
    expect_near(products / squares, 0, 0.06);
    expect_near(noise_gradient((Vec3){-2 - 1e-9, 0.3, 0.6}, 5, NULL),
                noise_gradient((Vec3){-2, 0.3, 0.6}, 5, NULL), 1e-8);
    expect_between(noise_gradient((Vec3){1e30, 0.5, -1e19}, 5, NULL), -1, 1);
}

// Fields promise more than other solids: their bounds are not rounded, and no normal is level with its line.
static size_t cross_all(const Solid *solid, const Line *line, Crossing crossings[CROSSINGS_ROOM]) {
    const size_t count = crossings_along(solid, line, crossings);
    for (size_t i = 0; i < count; i++) {
        const Vec3 point = line_at(line, crossings[i].t),
                   normal = crossings_describe(solid, line, &crossings[i]).normal;
        expect_vec3(vec3_min(vec3_max(point, solid->bounds.min), solid->bounds.max), 1e-9, point);
        assert_int_equal(vec3_dot(normal, line->direction) < 0, crossings[i].entering);
    }
    return count;
}

// Of the first surface on a line.
static SurfacePoint seen_along(const Solid *solid, Line line, double *t) {
    Crossing crossings[CROSSINGS_ROOM];
    assert_true(cross_all(solid, &line, crossings) > 0);
    *t = crossings[0].t;
    return crossings_describe(solid, &line, crossings);
}

// Positive inside.
typedef double Implicit(const void *context, Vec3 point);

// Walks random lines in small steps. Some lines run along an axis. Returns the number of crossings.
static size_t expect_agreement(const Solid *solid, Implicit *implicit, const void *context, double reach,
                               int lines) {
    enum { STEPS = 300 };
    Random random = {9};
    size_t total = 0;
    for (int i = 0; i < lines; i++) {
        Line line = {random_in_cube(&random, reach / 2), {0, 0, 0}};
        line.direction =
            i % 8 < 3 ? (Vec3){i % 8 == 0, -(i % 8 == 1), i % 8 == 2} : random_direction(&random);
        line.direction = vec3_scale(line.direction, 2 * reach);
        Crossing crossings[CROSSINGS_ROOM];
        const size_t count = cross_all(solid, &line, crossings);
        size_t passed = 0;
        for (int step = 0; step < STEPS; step++) {
            const double t = 2 * (step + random_unit(&random)) / STEPS - 1;
            while (passed < count && crossings[passed].t < t)
                passed++;
            assert_int_equal(implicit(context, line_at(&line, t)) > 0, passed % 2);
        }
        for (size_t k = 0; k < count; k++) {
            const Vec3 point = line_at(&line, crossings[k].t),
                       normal = crossings_describe(solid, &line, &crossings[k]).normal;
            assert_true(implicit(context, vec3_add_scaled(point, normal, 1e-8)) < 0);
            assert_true(implicit(context, vec3_add_scaled(point, normal, -1e-8)) > 0);
        }
        total += count;
    }
    return total;
}

static double dense_sample(const Volume *volume, const double at[3]) {
    int index[3];
    for (int axis = 0; axis < 3; axis++)
        index[axis] = (int)scalar_clamp(floor(at[axis]), 0, volume->sides[axis] - 1);
    return volume->samples[volume_index(volume, index[0], index[1], index[2])];
}

static bool holds(Bounds box, Vec3 point) {
    return vec3_largest(vec3_max(vec3_sub(box.min, point), vec3_sub(point, box.max))) < 0;
}

static double dense_grid(const void *context, Vec3 point) {
    const VoxelInput *input = context;
    if (!holds(input->box, point) || holds(input->cutaway, point))
        return -1;
    double at[3], sum = 0;
    for (int axis = 0; axis < 3; axis++)
        at[axis] = vec3_axis(vec3_sub(point, input->box.min), axis) /
                   vec3_axis(bounds_size(input->box), axis) * input->volume->sides[axis];
    for (int corner = 0; corner < 8; corner++) {
        double center[3], weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            center[axis] = floor(at[axis] - 0.5) + 0.5 + (corner >> axis & 1);
            weight *= 1 - fabs(at[axis] - center[axis]);
        }
        sum += weight * dense_sample(input->volume, center);
    }
    return (input->smooth ? sum : dense_sample(input->volume, at)) - input->threshold + 1e-6;
}

TEST(the_octree_agrees_with_the_dense_grid) {
    // Random samples, beside uniform slabs that merge.
    static uint16_t samples[21 * 16 * 10];
    const Volume volume = {{21, 16, 10}, samples, .unit = 1};
    Random random = {2};
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        samples[i] = (uint16_t)(i % 21 < 9 ? (i / 21 % 16 < 8 ? 900 : 0) : random_below(&random, 1000));
    const Bounds cutaways[] = {
        bounds_empty(),
        {{-0.53, -0.21, -0.33}, {0.37, 0.44, 2}},
        {{-1.05, -0.2, -0.3}, {0.35, 0.8, 0.15}}}; // flush with voxels and with the sides
    for (size_t i = 0; i < 2 * COUNT_OF(cutaways); i++) {
        const VoxelInput input = {&volume, bounds_around(vec3_all(0), (Vec3){1.05, 0.8, 0.75}), 600, i % 2,
                                  cutaways[i / 2]};
        Geometry geometry = {0};
        voxel_solid_build(&input, &geometry);
        assert_true(expect_agreement(&geometry.solid, dense_grid, &input, 1.5, 120) > 300);
        // Through the corners of voxels, and along their edges.
        Crossing crossings[CROSSINGS_ROOM];
        cross_all(&geometry.solid, &(Line){input.box.min, {0.1, 0.1, 0.15}}, crossings);
        cross_all(&geometry.solid, &(Line){{0, 0, 0}, {1, 0, 0}}, crossings);
        geometry_free(&geometry);
    }
}

TEST(uniform_regions_merge) {
    static uint16_t samples[32 * 32 * 27];
    const Volume volume = {{32, 32, 27}, samples};
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        samples[i] = 7;
    Octree octree = octree_build(&volume, false);
    assert_int_equal(octree.nodes.count + octree.samples.count, 0);
    octree_free(&octree);

    samples[volume_index(&volume, 21, 6, 13)] = 9;
    octree = octree_build(&volume, false);
    assert_int_equal(octree.nodes.count, 3 * 8); // from 32 down to a brick of 4
    assert_int_equal(octree.samples.count, 4 * 4 * 4);
    expect_near(octree_sample(&octree, (Vec3){21.5, 6.5, 13.5}), 9, 0);
    expect_near(octree_sample(&octree, (Vec3){20.5, 6.5, 13.5}), 7, 0);
    octree_free(&octree);
}

static void expect_bounds(Studio *studio, double within, Vec3 min, Vec3 max) {
    const Bounds bounds = studio_geometry(studio, "it")->solid.bounds;
    expect_vec3(bounds.min, within, min);
    expect_vec3(bounds.max, within, max);
    studio_close(studio);
}

TEST(raw_files_in_each_layout) {
    // Only the sample at (1, 0, 1) passes the threshold, and only if it is read rightly.
    scratch_write_bytes("a.raw", "\0\0\0\0\0\xff\0\0", 8);
    scratch_write_bytes("b.raw", "HDR\0\xff\0\0\0\0\0\0\0\0\x02\0\0\0\0\0", 19);
    scratch_write_bytes("c.raw", "\x18\xfc\x18\xfc\x18\xfc\x18\xfc\x18\xfc\x05\0\x18\xfc\x18\xfc", 16);
    const char *layouts[] = {
        "'file': 'a.raw'", "'file': 'a.raw', 'threshold': 255",
        "'file': 'b.raw', 'format': 'uint16', 'byte_order': 'big', 'header': 3, 'threshold': 300",
        "'file': 'c.raw', 'format': 'int16', 'threshold': -999"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        expect_bounds(studio_open(OBJECT("'type': 'voxels', 'dimensions': [2, 2, 2], %s"), layouts[i]), 1e-12,
                      (Vec3){0, -0.5, 0}, (Vec3){0.5, 0, 0.5});
    const char *mistakes =
        studio_mistakes(OBJECT("'type': 'voxels', 'file': 'b.raw', 'dimensions': [2, 3, 4]"));
    expect_contains(mistakes, "has 19 bytes");
    expect_contains(mistakes, "make 24");
    expect_contains(
        studio_mistakes(OBJECT("'type': 'voxels', 'file': 'a.raw', 'dimensions': [4096, 4096, 4096]")),
        "the samples within");
    expect_contains(studio_mistakes(OBJECT("'type': 'voxels', 'file': 'a.raw'")), "add \"dimensions\"");
    expect_contains(studio_mistakes(OBJECT("'type': 'voxels', 'header': 4")), "describes a raw");
    expect_contains(studio_mistakes(OBJECT(
                        "'type': 'voxels', 'file': 'a.raw', 'dimensions': [2, 2, 2], 'byte_order': 'big'")),
                    "byte_order: this is for samples of 16 bits");
}

TEST(stacks_of_pictures) {
    // The top left pixel of the first slice is bright.
    stbi_write_png(scratch_path("s09.png"), 2, 2, 1, "\xff\0\0\0", 0);
    stbi_write_png(scratch_path("s10.png"), 2, 2, 1, "\0\0\0\0", 0);
    const char *sources[] = {"'slices': ['s09.png', 's10.png']", "'stack': 's%02d.png'",
                             "'stack': 's##.png'"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        expect_bounds(studio_open(OBJECT("'type': 'voxels', 'size': [2, 4, 6], %s"), sources[i]), 1e-12,
                      (Vec3){-1, 0, 0}, (Vec3){0, 2, 3});
    stbi_write_png(scratch_path("s12.png"), 1, 1, 1, "\0", 0);
    expect_contains(studio_mistakes(OBJECT("'type': 'voxels', 'stack': 's##.png'")), "s11.png");
    expect_contains(studio_mistakes(OBJECT("'type': 'voxels', 'stack': 's###.png'")), "no file matches");
    expect_contains(studio_mistakes(OBJECT("'type': 'voxels', 'slices': ['s09.png', 's12.png']")),
                    "slices[1]: this slice is 1x1");
}

TEST(the_cutaway_moves_and_shows_values) {
    scratch_write_bytes("row.raw", "\x64\x96\xc8\xfa", 4);
    Studio *studio = studio_open(
        "{'timeline': {'fps': 1}, 'objects': [{'name': 'it', 'type': 'voxels', 'file': 'row.raw', 'size': 4,"
        " 'dimensions': [4, 1, 1], 'threshold': 1, 'colors': [{'value': 100, 'color': 0}, {'value': 300}],"
        " 'cutaway': {'position': [-2, 0, 0], 'size': {'keys': [{'t': 0, 'value': 0}, {'t': 1, 'value': "
        "5}]}}}]}");
    const Line line = {{0, 0.1, 0.1}, {1, 0, 0}};
    double t;
    expect_vec3(seen_along(&studio_geometry(studio, "it")->solid, line, &t).color, 0, vec3_all(1));
    expect_near(t, -2, 1e-12);
    studio_set_frame(studio, 1);
    expect_vec3(seen_along(&studio_geometry(studio, "it")->solid, line, &t).color, 1e-12, vec3_all(0.5));
    expect_near(t, 0.5, 1e-12);
    studio_close(studio);
}

static double sphere_volume(double radius) {
    return 4 * PI / 3 * radius * radius * radius;
}

TEST(a_sphere_made_of_voxels) {
    // The cubes are exactly those whose centres are in the sphere.
    Studio *studio = studio_open(OBJECT("'type': 'voxels', 'resolution': 20, 'solid': {'type': 'sphere'}"));
    const Solid *solid = &studio_geometry(studio, "it")->solid;
    Crossing crossings[CROSSINGS_ROOM];
    for (int y = -19; y < 20; y += 2) {
        for (int z = -19; z < 20; z += 2) {
            int inside = 0;
            for (int x = -19; x < 20; x += 2)
                inside += x * x + y * y + z * z < 400;
            const size_t count = cross_all(solid, &(Line){{0, y / 20.0, z / 20.0}, {1, 0, 0}}, crossings);
            expect_near(count ? crossings[1].t - crossings[0].t : 0, 0.1 * inside, 1e-9);
        }
    }
    expect_bounds(studio, 1e-9, vec3_all(-1), vec3_all(1));

    const char *smooth =
        "{'name': 'it', 'type': 'voxels', 'resolution': 20, 'smooth': true, 'solid': {'type': 'sphere'}}";
    expect_near(studio_volume(smooth, 2.2), sphere_volume(1), 0.06);
    studio = studio_open("{'objects': [%s]}", smooth);
    Random random = {4};
    for (int i = 0; i < 200; i++) {
        const Line line = {{0, 0, 0}, random_direction(&random)};
        double t;
        const SurfacePoint point = seen_along(&studio_geometry(studio, "it")->solid, line, &t);
        expect_near(t, -1, 0.008);
        expect_vec3(vec3_normalize(point.shading_normal), 0.04, vec3_scale(line.direction, -1));
    }
    studio_close(studio);
}

// The colour seen at the middle of a red box with a green core.
static Vec3 color_of_cored_box(const char *keys) {
    return studio_mean(
        "{'image': {'width': 4, 'height': 4}, 'render': {'spp': 1, 'max_bounces': 1}, 'lights': [],"
        " 'camera': {'type': 'orthographic', 'height': 0.2, 'position': [0, 0, 5], 'look_at': [0, 0, 0]},"
        " 'objects': [{'type': 'voxels', 'resolution': 12, %s 'solid': {'type': 'group', 'children': ["
        "  {'type': 'box', 'size': 2, 'material': {'type': 'diffuse', 'color': 0, 'emission': [1, 0, 0]}},"
        "  {'type': 'sphere', 'radius': 0.5, 'material': {'type': 'diffuse', 'color': 0, 'emission': [0, 1, "
        "0]}}]}}]}",
        keys);
}

TEST(voxels_keep_the_materials_of_their_solid) {
    expect_vec3(color_of_cored_box(""), 1e-6, (Vec3){1, 0, 0});
    expect_vec3(color_of_cored_box("'cutaway': {'position': [0, 0, 1], 'size': 2},"), 1e-6, (Vec3){0, 1, 0});
    expect_contains(studio_mistakes(OBJECT("'type': 'voxels', 'solid': {'type': 'plane'}")), "endless");
    expect_contains(studio_mistakes(OBJECT("'type': 'voxels', 'solid': {'type': 'quad'}")), "solid: ");
}

TEST(a_lone_metaball_is_a_sphere) {
    const double strengths[] = {1, 5, 0.421875 * (1 + 1e-9)}; // the last is barely above the threshold
    for (size_t i = 0; i < COUNT_OF(strengths); i++) {
        const double radius = 0.6 * sqrt(1 - 0.75 / cbrt(strengths[i]));
        const Vec3 center = {1, 2, 3}, direction = {0.6, 0, -0.8};
        Studio *studio = studio_open(
            OBJECT(
                "'type': 'metaballs', 'balls': [{'position': [1, 2, 3], 'radius': 0.3, 'strength': %.17g}]"),
            strengths[i]);
        double t;
        const Line line = {vec3_add_scaled(center, direction, -1000), direction};
        expect_vec3(seen_along(&studio_geometry(studio, "it")->solid, line, &t).normal, 1e-6,
                    vec3_scale(direction, -1));
        expect_near(1000 - t, radius, 1e-9);
        expect_bounds(studio, 0.002, vec3_sub(center, vec3_all(radius)), vec3_add(center, vec3_all(radius)));
    }
    expect_near(studio_volume("{'type': 'metaballs', 'balls': [{'radius': 1}]}", 2.2), sphere_volume(1),
                0.04);
}

enum { BALLS = 150 };

typedef struct Ball {
    Vec3 center;
    double radius, strength;
} Ball;

static double summed_field(const void *context, Vec3 point) {
    double sum = -0.421875;
    for (const Ball *ball = context; ball < (const Ball *)context + BALLS; ball++) {
        const Vec3 offset = vec3_sub(point, ball->center);
        const double closeness = 1 - vec3_dot(offset, offset) / (4 * ball->radius * ball->radius);
        sum += closeness > 0 ? ball->strength * closeness * closeness * closeness : 0;
    }
    return sum;
}

TEST(metaballs_agree_with_their_summed_field) {
    Random random = {3};
    Ball balls[BALLS];
    Text list = {0};
    for (Ball *ball = balls; ball < balls + BALLS; ball++) {
        ball->center = random_in_cube(&random, 1);
        ball->radius = random_between(&random, 0.02, 0.3);
        ball->strength = random_between(&random, -1.5, 2);
        text_printf(&list, "{'position': [%.17g, %.17g, %.17g], 'radius': %.17g, 'strength': %.17g},",
                    ball->center.x, ball->center.y, ball->center.z, ball->radius, ball->strength);
    }
    Studio *studio = studio_open(OBJECT("'type': 'metaballs', 'balls': [%s]"), list.bytes);
    assert_true(expect_agreement(&studio_geometry(studio, "it")->solid, summed_field, balls, 1.8, 150) > 300);
    studio_close(studio);
    text_free(&list);
}

// The textbook formula: the estimate of distance, or 0.
static double bulb_distance(Vec3 c, double power) {
    Vec3 z = c;
    double derivative = 1, r = vec3_length(z);
    for (int i = 0; i < 10 && r < 4; i++) {
        const double polar = power * acos(z.y / r), around = power * atan2(z.x, z.z);
        derivative = power * pow(r, power - 1) * derivative + 1;
        z = vec3_add_scaled(c, (Vec3){sin(polar) * sin(around), cos(polar), sin(polar) * cos(around)},
                            pow(r, power));
        r = vec3_length(z);
    }
    return r > 1 ? 0.5 * r * log(r) / derivative : 0;
}

TEST(the_mandelbulb_follows_its_formula_without_acne) {
    const double powers[] = {8, 3, 5.5}, detail = 0.004;
    for (size_t i = 0; i < COUNT_OF(powers); i++) {
        Studio *studio =
            studio_open(OBJECT("'type': 'mandelbulb', 'power': %g, 'detail': %g"), powers[i], detail);
        const Solid *solid = &studio_geometry(studio, "it")->solid;
        Random random = {5};
        int astray = 0, trapped = 0, wrong = 0;
        for (int k = 0; k < 150; k++) {
            const Line line = {random_in_cube(&random, 0.2), random_direction(&random)};
            double t;
            const Vec3 normal = seen_along(solid, line, &t).normal, point = line_at(&line, t);
            astray += !(fabs(bulb_distance(point, powers[i]) - detail) < 0.05 * detail);
            trapped +=
                bulb_distance(vec3_add_scaled(point, normal, 2 * solid->precision), powers[i]) < detail;
            Crossing next;
            const Line probe = {random_in_cube(&random, 0.9), line.direction};
            const bool inside =
                solid->type->cross(solid->data, &probe, 0, INFINITY, &next, 1) && !next.entering;
            wrong += inside != (bulb_distance(probe.origin, powers[i]) < detail);
        }
        expect_between(astray, 0, 3);
        expect_between(trapped, 0, 1);
        expect_between(wrong, 0, 1);
        studio_close(studio);
    }
}

TEST(each_solid_works_in_csg_and_gives_its_mesh) {
    const char *objects[] = {
        "'type': 'voxels', 'resolution': 12, 'size': 2, 'cutaway': {'size': [3, 0.5, 0.5]}",
        "'type': 'voxels', 'resolution': 12, 'size': 2, 'smooth': true", "'type': 'metaballs'",
        "'type': 'mandelbulb', 'iterations': 2, 'detail': 0.03"};
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        Studio *studio =
            studio_open("{'objects': [{'name': 'it', %s}, {'name': 'hollow', 'type': 'difference',"
                        " 'children': [{'type': 'sphere', 'radius': 0.9}, {%s}]}]}",
                        objects[i], objects[i]);
        const Geometry *geometry = studio_geometry(studio, "it");
        Random random = {6};
        for (int k = 0; k < 300; k++) {
            const Vec3 point = random_in_cube(&random, 0.9);
            assert_int_equal(solid_contains(&studio_geometry(studio, "hollow")->solid, point),
                             vec3_length(point) < 0.9 && !solid_contains(&geometry->solid, point));
        }
        Text object = {0};
        text_printf(&object, "{%s}", objects[i]);
        Mesh mesh = geometry_tessellate(geometry, 0.1);
        expect_near(mesh_volume(&mesh) / studio_volume(object.bytes, 2.6), 1, 0.04);
        mesh_free(&mesh);
        text_free(&object);
        studio_close(studio);
    }
}

TEST(shapes_of_no_size_are_empty) {
    const char *objects[] = {"'voxels', 'resolution': 4, 'size': [1, 0, 1]",
                             "'voxels', 'resolution': 4, 'threshold': 2",
                             "'voxels', 'solid': {'type': 'sphere', 'radius': 0}",
                             "'metaballs', 'balls': []",
                             "'metaballs', 'balls': [{'radius': 0}, {'strength': -1}]",
                             "'metaballs', 'balls': [{'strength': 0.1}]",
                             "'terrain', 'size': 0",
                             "'heightfield', 'size': [0, 1]",
                             "'billboard', 'size': 0"};
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        Studio *studio = studio_open(OBJECT("'type': %s"), objects[i]);
        assert_int_equal(studio_geometry(studio, "it")->kind, GEOMETRY_MESH);
        assert_int_equal(studio_geometry(studio, "it")->mesh.triangle_count, 0);
        studio_close(studio);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_is_bounded_seeded_and_has_the_slope_it_reports),
        cmocka_unit_test(the_octree_agrees_with_the_dense_grid),
        cmocka_unit_test(uniform_regions_merge),
        cmocka_unit_test(raw_files_in_each_layout),
        cmocka_unit_test(stacks_of_pictures),
        cmocka_unit_test(the_cutaway_moves_and_shows_values),
        cmocka_unit_test(a_sphere_made_of_voxels),
        cmocka_unit_test(voxels_keep_the_materials_of_their_solid),
        cmocka_unit_test(a_lone_metaball_is_a_sphere),
        cmocka_unit_test(metaballs_agree_with_their_summed_field),
        cmocka_unit_test(the_mandelbulb_follows_its_formula_without_acne),
        cmocka_unit_test(each_solid_works_in_csg_and_gives_its_mesh),
        cmocka_unit_test(shapes_of_no_size_are_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

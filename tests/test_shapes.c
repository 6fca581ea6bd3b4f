// What every modelling shape must do, whichever family it is in.
#include "geom/tessellate.h"
#include "support/expect.h"
#include "support/studio.h"

#include <stdio.h>
#include <string.h>

typedef enum { OPEN, CLOSED, SEVERAL } Kind;

// Each fits in a ball of radius 1.3. One of its numbers goes where the @ is.
static const struct {
    const char *keys;
    Kind kind;
} SHAPES[] = {
    {"'ellipsoid', 'radii': [@, 0.5, 0.7]", CLOSED},
    {"'cylinder', 'radius': @, 'height': 1", CLOSED},
    {"'cone', 'radius': @, 'height': 1.4", CLOSED},
    {"'paraboloid', 'radius': @, 'height': 1.4", CLOSED},
    {"'hyperboloid', 'radius': @, 'waist': 0.4, 'height': 1", CLOSED},
    {"'capsule', 'radius': @, 'height': 2.4", CLOSED},
    {"'disk', 'radius': @", OPEN},
    {"'quadric', 'coefficients': [1, 1, 0, 0, 0, 0, 0, 0, 0, -0.3], 'size': [1.3, 1.3, @]", CLOSED},
    {"'torus', 'major_radius': @, 'minor_radius': 0.3", CLOSED},
    {"'superellipsoid', 'radii': 0.8, 'exponents': [@, 0.5]", CLOSED},
    {"'difference', 'children': [{'type': 'box', 'size': 1.3}, {'type': 'sphere', 'radius': @}]", CLOSED},
    {"'polyhedron', 'kind': 'dodecahedron', 'radius': @", CLOSED},
    {"'hull', 'points': [[-1, 0, 0], [@, 0, 0], [0, 1, 0.5], [0, -1, 0.5], [0, 0, -1]], 'subdivide': 1",
     CLOSED},
    {"'points', 'points': [[@, 0, 0], [-0.5, 0, 0], [0, 0.6, 0.5]], 'radius': 0.4", CLOSED},
    {"'koch', 'iterations': 1, 'size': 2, 'thickness': @", CLOSED},
    {"'menger', 'iterations': 1, 'size': @", CLOSED},
    {"'extrude', 'height': @, 'twist': 40, 'segments': 6", CLOSED},
    {"'lathe', 'profile': [[0, -0.5], [@, -0.5], [0.4, 0.5]], 'angle': 300", CLOSED},
    {"'sweep', 'profile': {'type': 'rectangle', 'size': 0.5}, 'path': [[-0.8, 0, 0], [0, @, 0], [0.8, 0, 0]]",
     CLOSED},
    {"'text', 'text': 'HA', 'depth': @, 'size': 1.4", CLOSED},
    {"'bezier_surface', 'degree': 1, 'points': [[-1, 0, 0], [@, 0, 0], [-1, 0, 0.8], [0.5, 0.4, 0.8]]", OPEN},
    {"'bspline_surface', 'points': [[[-1, 0, 0], [@, 0, 0]], [[-1, 0, 0.8], [0.5, 0.4, 0.8]]]", OPEN},
    {"'nurbs_surface', 'closed': true, 'segments': 3, 'points': [[[@, 0, 0], [-0.6, 0, 1], [-0.6, 0, -1]],"
     " [[2, 1, 0], [-1, 1, 1.7], [-1, 1, -1.7]], [[2, -1, 0], [-1, -1, 1.7], [-1, -1, -1.7]]]",
     CLOSED},
    {"'voxels', 'resolution': 8, 'size': [1.5, @, 1.5]", CLOSED},
    {"'metaballs', 'balls': [{'position': [@, 0, 0], 'radius': 0.35}, {'radius': 0.5}]", CLOSED},
    {"'intersection', 'children': [{'type': 'mandelbulb', 'iterations': 1, 'detail': 0.05}, {'type': 'box', "
     "'size': [@, 2, 2]}]",
     CLOSED},
    {"'heightfield', 'size': 1.2, 'resolution': 8, 'base': 0.3, 'height': @", CLOSED},
    {"'terrain', 'size': 1.2, 'resolution': 8, 'base': 0.3, 'height': @", CLOSED},
    {"'billboard', 'size': @, 'facing': 'fully'", OPEN},
    {"'lsystem', 'axiom': 'F+F', 'rules': [], 'step': 0.55, 'radius': 0.3, 'bark_color': 1, 'growth': @",
     SEVERAL},
};

// The object's keys, from its type on. They last until the next call.
static const char *keys_of(size_t shape, const char *value) {
    static char keys[1024];
    const char *mark = strchr(SHAPES[shape].keys, '@');
    snprintf(keys, sizeof keys, "'type': %.*s%s%s", (int)(mark - SHAPES[shape].keys), SHAPES[shape].keys,
             value, mark + 1);
    return keys;
}

static void expect_of(size_t shape, const char *what, double actual, double expected, double within) {
    if (!(fabs(actual - expected) <= within))
        fail_msg("%s: %s is %g, not %g", SHAPES[shape].keys, what, actual, expected);
}

static Mesh mesh_of(const Studio *studio, const char *name) {
    const Geometry *geometry = studio_geometry(studio, name);
    return geometry_tessellate(geometry, geometry->kind == GEOMETRY_POINTS ? 0.002 : 0.1);
}

// In red, the shape and the sky are equally bright, so the floor must not notice it. In green only the shape
// shines, and in blue only the sky.
TEST(each_lights_a_floor_as_much_as_it_shades_it) {
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        const Vec3 floor =
            studio_mean("{'image': {'width': 4, 'height': 4}, 'render': {'spp': 128, 'max_bounces': 1},"
                        " 'camera': {'type': 'orthographic', 'height': 0.2, 'position': [0.01, -1.39, 0], "
                        "'look_at': [0, -2, 0]},"
                        " 'lights': [{'type': 'environment', 'color': [1, 0, 1]}],"
                        " 'objects': [{'type': 'plane', 'position': [0, -1.4, 0], 'material': {'type': "
                        "'diffuse', 'color': 1}},"
                        " {%s, 'material': {'type': 'diffuse', 'color': 0, 'emission': [1, 1, 0]}}]}",
                        keys_of(i, "0.8"));
        expect_of(i, "the floor", floor.x, 1, 0.02);
        expect_of(i, "the shape's light", floor.y, 0.33, 0.31);
    }
}

TEST(each_has_one_volume_as_a_mesh_as_glass_and_in_csg) {
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        if (SHAPES[i].kind != CLOSED)
            continue;
        const char *keys = keys_of(i, "0.8");
        Studio *studio = studio_open("{'objects': [{'name': 'it', %s}]}", keys);
        Mesh mesh = mesh_of(studio, "it");
        Text object = {0};
        text_printf(&object, "{%s}", keys);
        const double volume = fabs(mesh_volume(&mesh)), glass = studio_volume(object.bytes, 2.6);
        expect_of(i, "the mesh's volume", volume, glass, 0.04 * glass);
        // The halves are moved apart, so each needs its cut face.
        text_clear(&object);
        text_printf(
            &object,
            "{'type': 'intersection', 'children': [{%s}, {'type': 'plane', 'rotation': [20, 0, 70]}]},"
            "{'type': 'difference', 'position': [-0.06, 0, 0], 'children': [{%s}, {'type': 'plane', "
            "'rotation': [20, 0, 70]}]}",
            keys, keys);
        expect_of(i, "the volume of its halves", studio_volume(object.bytes, 2.6), glass, 0.02 * glass);
        text_free(&object);
        mesh_free(&mesh);
        studio_close(studio);
    }
}

TEST(each_that_is_no_solid_is_named_in_csg) {
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        if (SHAPES[i].kind != OPEN && SHAPES[i].kind != SEVERAL)
            continue;
        const char *mistakes = studio_mistakes(
            "{'objects': [{'type': 'union', 'name': 'whole', 'children': [{'type': 'box'}, {%s}]}]}",
            keys_of(i, "0.8"));
        expect_contains(mistakes, "objects[0].children[1]");
        if (SHAPES[i].kind == OPEN)
            expect_contains(mistakes, "\"whole\"");
    }
}

static double reach_of(const Studio *studio) {
    const Affine aslant = affine_place(vec3_all(0), (Vec3){20, 30, 40}, vec3_all(1), vec3_all(0));
    const Geometry *geometry = studio_geometry(studio, "it");
    if (geometry->kind != GEOMETRY_SOLID)
        return vec3_length(bounds_size(geometry_bounds(geometry, &aslant)));
    double sum = 0;
    for (int i = 0; i < 20; i++) {
        Crossing first;
        const Line line = {{2, 1, 1.5}, {-2.9 + 0.09 * i, -1, -1.5}};
        sum += geometry->solid.type->cross(geometry->solid.data, &line, 0, INFINITY, &first, 1) ? first.t : 0;
    }
    return sum;
}

TEST(each_follows_its_keys) {
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        Studio *keyed = studio_open("{'timeline': {'fps': 2}, 'objects': [{'name': 'it', %s}]}",
                                    keys_of(i, "{'keys': [{'t': 0, 'value': 0.5}, {'t': 1, 'value': 1}]}"));
        const double before = reach_of(keyed);
        studio_set_frame(keyed, 1);
        Studio *fixed = studio_open("{'objects': [{'name': 'it', %s}]}", keys_of(i, "0.75"));
        expect_of(i, "its measure", reach_of(keyed), reach_of(fixed), 1e-3);
        expect_of(i, "the change in its measure", fabs(reach_of(keyed) - before), 10, 9.995);
        studio_close(fixed);
        studio_close(keyed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_lights_a_floor_as_much_as_it_shades_it),
        cmocka_unit_test(each_has_one_volume_as_a_mesh_as_glass_and_in_csg),
        cmocka_unit_test(each_that_is_no_solid_is_named_in_csg),
        cmocka_unit_test(each_follows_its_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

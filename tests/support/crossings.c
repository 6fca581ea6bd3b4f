#include "crossings.h"

#include "base/table.h"
#include "expect.h"

SurfacePoint crossings_describe(const Solid *solid, const Line *line, const Crossing *crossing) {
    SurfacePoint point = {.color = {1, 1, 1}};
    solid->type->describe(solid->data, line, crossing, &point);
    point.normal = vec3_normalize(point.normal);
    return point;
}

size_t crossings_along(const Solid *solid, const Line *line, Crossing crossings[CROSSINGS_ROOM]) {
    const size_t count =
        solid->type->cross(solid->data, line, -INFINITY, INFINITY, crossings, CROSSINGS_ROOM);
    assert_true(count < CROSSINGS_ROOM);
    if (solid->closed && vec3_is_finite(bounds_size(solid->bounds)))
        assert_true(count % 2 == 0 && (!count || crossings[0].entering));
    Crossing next;
    double after = -INFINITY;
    for (size_t i = 0; i < count; after = crossings[i++].t) {
        assert_true(crossings[i].t > after && (!i || crossings[i].entering != crossings[i - 1].entering));
        assert_int_equal(solid->type->cross(solid->data, line, after, crossings[i].t, &next, 1), 1);
        expect_near(next.t, crossings[i].t, 0);
        assert_true(next.entering == crossings[i].entering);
        const SurfacePoint point = crossings_describe(solid, line, &next);
        expect_near(vec3_length(point.normal), 1, 1e-9);
        double along = vec3_dot(point.normal, vec3_normalize(line->direction));
        expect_between(next.entering ? -along : along, -1e-3, 1.001);
        assert_true(isfinite(point.uv.x) && isfinite(point.uv.y));
    }
    assert_int_equal(solid->type->cross(solid->data, line, after, INFINITY, &next, 1), 0);
    return count;
}

size_t crossings_match(const Solid *solid, const Line *line, double from, double to, double within,
                       Membership *inside, const void *context) {
    enum { SAMPLES = 40 };
    Crossing crossings[CROSSINGS_ROOM];
    const size_t count = crossings_along(solid, line, crossings);
    for (size_t probe = 0; probe < SAMPLES + 2 * count; probe++) {
        double t = probe < SAMPLES ? scalar_lerp(from, to, ((double)probe + 0.37) / SAMPLES)
                                   : crossings[(probe - SAMPLES) / 2].t + (probe % 2 ? within : -within);
        bool expected = count ? !crossings[0].entering : inside(context, line_at(line, 1e9 * to)),
             sure = true;
        for (size_t i = 0; i < count; i++) {
            expected = crossings[i].t < t ? crossings[i].entering : expected;
            sure &= fabs(crossings[i].t - t) > within / 2;
        }
        if (sure && inside(context, line_at(line, t)) != expected)
            fail_msg("t = %.17g should not be %s, with %zu crossings", t, expected ? "inside" : "outside",
                     count);
    }
    return count;
}

// Counts a use of the edge, and returns the number of its uses less those of its reverse.
static int edge_balance(Table *uses, Vec3 from, Vec3 to, int more) {
    const Vec3 edge[] = {vec3_add(from, vec3_all(0)), vec3_add(to, vec3_all(0))},
               reverse[] = {edge[1], edge[0]};
    int count = *table_slot(uses, edge, sizeof edge) += more;
    return count - table_get(uses, reverse, sizeof reverse);
}

double crossings_mesh_volume(const Mesh *mesh) {
    Table uses = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < mesh->triangle_count; i++) {
            for (int corner = 0; corner < 3; corner++) {
                int balance = edge_balance(&uses, mesh_corner(mesh, i, corner),
                                           mesh_corner(mesh, i, (corner + 1) % 3), !pass);
                assert_true(!pass || !balance);
            }
        }
    }
    table_free(&uses);
    return mesh_volume(mesh);
}

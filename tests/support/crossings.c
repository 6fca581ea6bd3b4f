#include "crossings.h"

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
        Crossing room[2];
        assert_int_equal(solid->type->cross(solid->data, line, after, crossings[i].t, room, 2), 1);
        assert_int_equal(solid->type->cross(solid->data, line, after, INFINITY, room, 1), 1);
        expect_near(room->t, crossings[i].t, 0);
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

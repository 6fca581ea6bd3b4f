// The sorted cells that liquids find their neighbours in, against brute force.
#include "math/random.h"
#include "physics/liquid/bins.h"
#include "support/expect.h"

enum { COUNT = 400 };

// In clumps, which may be so far apart that the sort needs several passes.
static void scatter_points(Random *random, double spread, Float3 points[COUNT]) {
    Vec3 center = {0};
    for (size_t i = 0; i < COUNT; i++) {
        center = i % 80 ? center : random_in_cube(random, spread);
        points[i] = vec3_to_float(vec3_add(center, random_in_cube(random, 4)));
    }
}

// How many cells apart they are along the axis on which they differ most.
static int cells_apart(CellKey a, CellKey b) {
    int most = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int gap = abs(cell_coordinate(a, axis) - cell_coordinate(b, axis));
        most = gap > most ? gap : most;
    }
    return most;
}

TEST(bins_hold_each_point_once_and_show_its_neighbours) {
    Random random = {1};
    Bins bins = {0};
    for (int power = 0; power < 6; power++) {
        Float3 points[COUNT];
        scatter_points(&random, 1 << 3 * power, points);
        bins_build(&bins, points, COUNT, 2);
        bool seen[COUNT] = {0};
        Vicinity vicinity = {0};
        for (size_t place = 0; place < COUNT; place++) {
            const uint32_t point = bins.order.items[place];
            assert_false(seen[point]);
            seen[point] = true;
            assert_int_equal(bins.cells.items[bins_holding(&bins, place)], bins_key(&bins, points[point]));

            // In order, and then at random.
            const CellKey keys[] = {bins_key(&bins, points[point]),
                                    cell_step(bins_key(&bins, points[place]), 1, 1)};
            for (int k = 0; k < 1 + power % 2; k++) {
                bins_look_round(&bins, keys[k], &vicinity);
                int unfound = 0;
                for (size_t i = 0; i < COUNT; i++)
                    unfound += cells_apart(bins_key(&bins, points[i]), keys[k]) <= 1;
                for (int row = 0; row < 9; row++)
                    for (uint32_t bin = vicinity.rows[row].first; bin < vicinity.rows[row].end; bin++) {
                        assert_true(cells_apart(bins.cells.items[bin], keys[k]) <= 1);
                        unfound -= (int)(bins.starts.items[bin + 1] - bins.starts.items[bin]);
                    }
                assert_int_equal(unfound, 0);
            }
        }
    }
    bins_free(&bins);
}

TEST(a_widened_list_has_each_neighbour_once_and_in_order) {
    Random random = {2};
    Float3 points[COUNT];
    Bins bins = {0};
    scatter_points(&random, 8, points);
    bins_build(&bins, points, COUNT, 1);
    for (int axis = 0; axis < 3; axis++) {
        CellList wider = {0};
        CellMap expected = {0};
        cell_list_widen(&bins.cells, axis, &wider);
        for (size_t i = 0; i < 3 * bins.cells.count; i++)
            cell_map_add(&expected, cell_step(bins.cells.items[i / 3], axis, (int)(i % 3) - 1));
        assert_int_equal(wider.count, expected.keys.count);
        for (size_t i = 0; i < wider.count; i++)
            assert_true(wider.items[i] < wider.items[i + 1] &&
                        cell_map_find(&expected, wider.items[i]) != NO_CELL);
        cell_map_free(&expected);
        free(wider.items);
    }
    bins_free(&bins);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bins_hold_each_point_once_and_show_its_neighbours),
        cmocka_unit_test(a_widened_list_has_each_neighbour_once_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

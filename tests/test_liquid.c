// Liquid by both methods, against hydrostatics, conservation and closed forms. The pools are a few hundred
// particles, which is coarse, so the bounds are the product's promises and not the best that it can do.
#include "base/hash.h"
#include "physics/liquid/flip.h"
#include "shot/simulation_state.h"
#include "support/expect.h"
#include "support/simulated.h"
#include "support/topology.h"

#include <stdio.h>

static const char *const METHODS[] = {"flip", "pbf"};

#define FOR_METHODS(method)                                                                                  \
    for (const char *const *each = METHODS, *(method); each < METHODS + 2 && ((method) = *each); each++)

// A wall 4 mm thick round a hollow of radius 0.2.
#define CUP                                                                                                  \
    "'type': 'lathe', 'name': 'cup', 'segments': 24, 'profile': [[0, -0.004], [0.204, -0.004], [0.204, "     \
    "0.6], "                                                                                                 \
    "[0.2, 0.6], [0.2, 0], [0, 0]]"
#define TANK(width, depth) "'domain': [[0, 0, 0], [" #width ", 1, " #depth "]], "
#define BLOCK(x, y, z)                                                                                       \
    "'fill': [{'type': 'box', 'size': [" #x ", " #y ", " #z "], 'position': ['=" #x "/2', '=" #y             \
    "/2', '=" #z "/2']}]"
#define SCENE                                                                                                \
    "{'timeline': {'duration': 9}, 'physics': {'step': 0.01}, 'objects': [%s], 'simulators': [{'type': "     \
    "'liquid', 'name': 'w', 'spacing': 0.05, 'method': '%s', %s}%s]}"

static Studio *open_liquid(const char *method, const char *keys, const char *objects) {
    return studio_open(SCENE, objects, method, keys, "");
}

static Vec3 centroid(const Reading *reading) {
    return simulated_mean(reading->points.items, reading->count);
}

static double mean_speed(const Reading *reading) {
    double sum = 0;
    for (size_t i = 0; i < reading->count; i++)
        sum += vec3_length(reading->velocities.items[i]);
    return sum / (double)reading->count;
}

static const Liquid *liquid_of(const Studio *studio) {
    return studio->stage.simulation->runners.items->simulator;
}

TEST(projection_leaves_no_divergence) {
    Studio *studio =
        open_liquid("flip", TANK(0.8, 0.3) BLOCK(0.4, 0.5, 0.3) ", 'velocity': [1, -1, 0.5]", "");
    simulated_at(studio, "w", 0.01);
    const Flip *flip = liquid_of(studio)->flip;
    double before = 0, after = 0;
    int cells = 0;
    for (const Cell *cell = flip->cells.items; cell < flip->cells.items + flip->keys.count; cell++) {
        double outflow = 0, change = 0;
        for (int side = 0; cell->unknown && side < 6; side++) {
            const Cell *owner = side % 2 ? &flip->cells.items[cell->beside[side]] : cell;
            const double area = (side % 2 ? 1.0 : -1.0) * owner->open[side / 2];
            const Flow *flow = &flip->flows.items[owner - flip->cells.items];
            outflow += area * flow->velocity[side / 2];
            change += area * flow->change[side / 2];
        }
        before += outflow * outflow, after += (outflow + change) * (outflow + change);
        cells += cell->unknown != 0;
    }
    expect_between(cells, 60, 300);
    expect_between(sqrt(before / cells), 1, 100);
    expect_between(sqrt(after / before), 0, 3e-4);
    studio_close(studio);
}

static void expect_flat_top(const Mesh *mesh, double level) {
    int count = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const Float3 point = mesh->positions[i];
        if (point.y < level / 2 || fabsf(point.x - 0.2F) > 0.17 || fabsf(point.z - 0.15F) > 0.12)
            continue;
        expect_near(point.y, level, 0.3 * 0.05);
        expect_between(
            mesh->normals[i].y,
            scalar_cos(scalar_radians(fabsf(point.x - 0.2F) < 0.1 && fabsf(point.z - 0.15F) < 0.05 ? 3 : 6)),
            1.0001);
        count++;
    }
    expect_between(count, 40, 200);
}

TEST(still_water_stays_still_under_a_flat_closed_surface) {
    FOR_METHODS (method) {
        Studio *studio = open_liquid(method, TANK(0.4, 0.3) BLOCK(0.4, 0.35, 0.3), "");
        const Reading *water = simulated_at(studio, "w", 0.8);
        assert_int_equal(water->count, 8 * 7 * 6);
        expect_between(mean_speed(water), 0, 0.03);
        expect_near(2 * centroid(water).y, 0.35, 0.03 * 0.35);
        const Mesh *mesh = &simulated_geometry(studio, "w", 0.8)->mesh;
        assert_int_equal(topology_closed_euler(mesh), 2);
        expect_near(mesh_volume(mesh), 0.4 * 0.35 * 0.3, 0.05 * 0.4 * 0.35 * 0.3);
        expect_flat_top(mesh, 0.35);
        studio_close(studio);
    }
}

TEST(a_broken_dam_runs_at_the_speed_of_water_and_keeps_its_volume) {
    FOR_METHODS (method) {
        Studio *studio = open_liquid(method, TANK(0.9, 0.2) BLOCK(0.3, 0.6, 0.2), "");
        // The front is slower than Ritter's 2 sqrt(g h), which takes no time to gather speed.
        const double front = simulated_at(studio, "w", 0.25)->bounds.max.x + 0.025 - 0.3;
        expect_between(front / 0.25 / sqrt(9.81 * 0.6), 0.5, 1.2);
        const Reading *water = simulated_at(studio, "w", 3);
        expect_between(water->bounds.min.x, 0, 0.05);
        expect_between(water->bounds.max.x, 0.85, 0.9);
        expect_near(2 * centroid(water).y, 0.2, 0.03 * 0.2 + 0.002); // with what sloshing remains
        studio_close(studio);
    }
}

TEST(a_floating_box_draws_its_weight_of_liquid) {
    FOR_METHODS (method) {
        // It starts too high, and would sink in water.
        Studio *studio = open_liquid(method, TANK(0.6, 0.5) BLOCK(0.6, 0.3, 0.5) ", 'density': 1600",
                                     "{'type': 'box', 'name': 'box', 'size': [0.4, 0.2, 0.3], 'position': "
                                     "[0.3, 0.3, 0.25], 'body': {'density': 1100}}");
        const double volume = (double)simulated_at(studio, "w", 0)->count * 0.05 * 0.05 * 0.05,
                     draught = 0.2 * 1100 / 1600;
        double height = 0;
        for (int i = 0; i < 8; i++) {
            simulated_at(studio, "w", 0.5 + 0.1 * i);
            height += studio->stage.world_from_node[studio_node(studio, "box")].origin.y / 8;
        }
        expect_near((volume + draught * 0.4 * 0.3) / (0.6 * 0.5) - (height - 0.1), draught, 0.4 * 0.05);
        studio_close(studio);
    }
}

TEST(under_water_light_bodies_rise_and_heavy_ones_sink) {
    FOR_METHODS (method)
        for (int density = 300; density < 3000; density += 2200) {
            char ball[200];
            snprintf(ball, sizeof ball,
                     "{'type': 'sphere', 'name': 'b', 'radius': 0.1, 'position': [0.2, 0.22, 0.2], 'body': "
                     "{'density': %d}}",
                     density);
            Studio *studio = open_liquid(method, TANK(0.4, 0.4) BLOCK(0.4, 0.4, 0.4), ball);
            simulated_at(studio, "w", 0.25);
            const double rise = studio->stage.world_from_node[studio_node(studio, "b")].origin.y - 0.22;
            expect_between(density < 1000 ? rise : -rise, 0.03, 0.3);
            studio_close(studio);
        }
}

TEST(a_thin_vessel_is_filled_to_its_level_wetted_and_holds_while_shaken) {
    FOR_METHODS (method) {
        Studio *studio = open_liquid(
            method, "'fill': {'inside': 'cup', 'level': 0.42}",
            "{" CUP
            ", 'collider': true, 'position': ['=0.15 * (1 - cos(6 * t))', '=0.1 * (1 - cos(8 * t))', 0]}");
        const size_t count = simulated_at(studio, "w", 0)->count;
        expect_near((double)count * 0.05 * 0.05 * 0.05 / (PI * 0.2 * 0.2), 0.25, 0.04); // it has whole layers
        // Below the waterline every vertex is within the glass, whose flats are 0.9914 of its radii.
        const Mesh *mesh = &simulated_geometry(studio, "w", 0)->mesh;
        for (const Float3 *point = mesh->positions; point < mesh->positions + mesh->vertex_count; point++)
            if (point->y > 0.08 && point->y < 0.18)
                expect_between(sqrtf(point->x * point->x + point->z * point->z), 0.2 * 0.9914, 0.204);
        const Reading *water = simulated_at(studio, "w", 0.8);
        const Vec3 cup = studio->stage.world_from_node[studio_node(studio, "cup")].origin;
        assert_int_equal(water->count, count);
        for (size_t i = 0; i < count; i++) {
            const Vec3 point = vec3_sub(water->points.items[i], cup);
            expect_between(sqrt(point.x * point.x + point.z * point.z), 0, 0.2);
            expect_between(point.y, 0, 0.6);
        }
        studio_close(studio);
    }
}

TEST(a_narrow_tube_keeps_its_volume) {
    FOR_METHODS (method) {
        // 8 spacings wide
        Studio *studio =
            open_liquid(method, "'fill': {'inside': 'cup', 'level': 0.8}", "{" CUP ", 'collider': true}");
        const double area = 12 * 0.2 * 0.2 * scalar_sin(2 * PI / 24);
        double depth = 0;
        for (int i = 0; i < 4; i++)
            depth += 2 * centroid(simulated_at(studio, "w", 0.9 + 0.1 * i)).y / 4;
        expect_near(depth * area / ((double)simulated_at(studio, "w", 1.2)->count * 0.05 * 0.05 * 0.05), 1,
                    0.03);
        studio_close(studio);
    }
}

// The liquid is at rest in its tank, so all that changes is where the surface's lattice cuts it.
TEST(the_surface_does_not_flicker_as_it_crosses_its_lattice) {
    FOR_METHODS (method) {
        Studio *studio = open_liquid(
            method,
            TANK(0.7, 0.7) BLOCK(
                0.7, 0.2, 0.7) ", 'position': ['=0.05 * t', '=0.08 * t', 0], 'velocity': [0.05, 0.08, 0]",
            "");
        double last_level = 0, last_volume = 0;
        for (int frame = 0; frame < 12; frame++) {
            const double time = 0.5 + frame / 24.0;
            const Mesh *mesh = &simulated_geometry(studio, "w", time)->mesh;
            double level = 0, count = 0;
            for (size_t i = 0; i < mesh->vertex_count; i++) {
                const Vec3 point =
                    vec3_add_scaled(vec3_from_float(mesh->positions[i]), (Vec3){0.05, 0.08, 0}, -time);
                if (point.y < 0.1 || fabs(point.x - 0.35) > 0.1 || fabs(point.z - 0.35) > 0.1)
                    continue;
                expect_between(mesh->normals[i].y, scalar_cos(scalar_radians(1)), 1.0001);
                level += point.y, count++;
            }
            level /= count;
            if (frame) {
                expect_near(level, last_level, 0.05 * 0.05);
                expect_near(mesh_volume(mesh) / last_volume, 1, 0.01);
            }
            last_level = level, last_volume = mesh_volume(mesh);
        }
        studio_close(studio);
    }
}

// With the default tick, several of which make a step here.
#define CALM_SCENE                                                                                           \
    "{'timeline': {'duration': 9}, 'objects': [%s], 'simulators': [{'type': 'liquid', 'name': 'w', "         \
    "'spacing': 0.05, %s}]}"

TEST(joined_ticks_keep_the_pace_of_a_fall_and_of_a_stream) {
    Studio *studio = studio_open(CALM_SCENE, "", "'fill': [{'type': 'box', 'size': 0.2}]");
    for (int tick = 60; tick < 66; tick++) {
        const double time = (tick + 0.3) / 240;
        expect_near(centroid(simulated_at(studio, "w", time)).y, -9.81 / 2 * time * (time + 1.0 / 240),
                    0.002);
        assert_int_equal(liquid_of(studio)->span.ticks, 4);
    }
    studio_close(studio);

    studio = studio_open(CALM_SCENE, "",
                         "'inflows': [{'radius': 0.1, 'velocity': [2, 0, 0]}], 'forces': [{'type': "
                         "'gravity', 'acceleration': [0, 9.81, 0]}]");
    for (int tick = 60; tick < 66; tick++) {
        const Reading *stream = simulated_at(studio, "w", tick / 240.0);
        assert_int_equal(liquid_of(studio)->span.ticks, 4);
        expect_near(stream->bounds.min.x, 0, 0.03);
        expect_near(stream->bounds.max.x, 2 * tick / 240.0, 0.01);
    }
    studio_close(studio);
}

TEST(a_sheet_that_starts_to_move_at_any_tick_of_a_span_lets_nothing_through) {
    for (int tick = 8; tick < 12; tick++) {
        char sheet[200];
        snprintf(sheet, sizeof sheet,
                 "{'type': 'quad', 'size': 4, 'rotation': [0, 0, 90], 'collider': true, 'position': ['=8 * "
                 "clamp(t - %d / 240, 0, 0.02)', 0, 0]}",
                 tick);
        Studio *studio =
            studio_open(CALM_SCENE, sheet, "'fill': [{'type': 'box', 'size': 0.2, 'position': [0.1, 0, 0]}]");
        simulated_at(studio, "w", tick / 240.0);
        assert_int_equal(liquid_of(studio)->span.ticks, 4);
        const Reading *water = simulated_at(studio, "w", tick / 240.0 + 0.02);
        expect_between(water->bounds.min.x, 0.16, 0.25);
        studio_close(studio);
    }
}

TEST(a_sheet_parts_two_levels_and_stops_a_jet) {
    FOR_METHODS (method) {
        Studio *studio = open_liquid(
            method,
            TANK(0.6, 0.2) "'fill': [{'type': 'box', 'size': [0.25, 0.4, 0.2], 'position': [0.125, 0.2, "
                           "0.1]}, {'type': 'box', 'size': [0.35, 0.1, 0.2], 'position': [0.425, 0.05, "
                           "0.1]}], 'inflows': [{'position': [0.55, 0.7, 0.1], 'velocity': [-60, 0, 0], "
                           "'radius': 0.06, 'on': {'keys': [{'t': 0.385, 'value': false}, {'t': 0.39, "
                           "'value': true}, {'t': 0.4, 'value': false}]}}]",
            "{'type': 'quad', 'size': 4, 'rotation': [0, 0, 90], 'position': [0.25, 0, 0], 'collider': "
            "true}");
        const Reading *water = simulated_at(studio, "w", 0.45);
        assert_true(water->count > 160 + 56);
        double height = 0;
        for (size_t i = 0; i < water->count; i++) {
            assert_int_equal(water->points.items[i].x < 0.25, i < 160);
            height += i < 160 ? water->points.items[i].y / 80 : 0;
        }
        expect_near(height, 0.4, 0.02);
        studio_close(studio);
    }
}

TEST(inflows_give_their_flux_and_drains_and_open_sides_take_it) {
    const char *tap = "'inflows': [{'position': [0.2, 0.8, 0.2], 'radius': 0.1, 'velocity': {'keys': [{'t': "
                      "0, 'value': [0, -2, 0]}, {'t': 0.2, 'value': [0, 0, 0]}], 'interpolation': 'step'}}]";
    const char *const exits[] = {"'open': ['bottom']",
                                 "'drains': [{'shape': {'type': 'plane', 'position': [0, 0.1, 0]}}]"};
    for (int i = 0; i < 2; i++) {
        char keys[400];
        snprintf(keys, sizeof keys, TANK(0.4, 0.4) "%s, %s", tap, exits[i]);
        Studio *studio = open_liquid(METHODS[i], keys, "");
        expect_near((double)simulated_at(studio, "w", 0.21)->count * 0.05 * 0.05 * 0.05, PI * 0.01 * 2 * 0.2,
                    6e-4);
        assert_int_equal(simulated_at(studio, "w", 0.6)->count, 0);
        assert_int_equal(simulated_geometry(studio, "w", 0.6)->mesh.triangle_count, 0);
        studio_close(studio);
    }
}

TEST(free_liquid_follows_the_forces_and_its_surface_carries_the_velocity) {
    FOR_METHODS (method) {
        Studio *studio = open_liquid(method,
                                     "'fill': [{'type': 'box', 'size': 0.2}], 'velocity': [3, 0, 0], "
                                     "'forces': [{'type': 'gravity', 'acceleration': [0, 0, 2]}]",
                                     "");
        expect_vec3(centroid(simulated_at(studio, "w", 0.5)), 0.03, (Vec3){1.5, -9.81 / 8, 0.25});
        const Geometry *surface = simulated_geometry(studio, "w", 0.5);
        assert_int_equal(topology_closed_euler(&surface->mesh), 2);
        for (size_t i = 0; i < surface->mesh.vertex_count; i++)
            expect_vec3(vec3_from_float(surface->velocities[i]), 0.05, (Vec3){3, -9.81 / 2, 1});
        studio_close(studio);
    }
}

TEST(honey_creeps_where_water_runs) {
    FOR_METHODS (method) {
        Studio *water = open_liquid(method, TANK(2, 0.2) BLOCK(0.2, 0.3, 0.2), "");
        Studio *honey = open_liquid(method, TANK(2, 0.2) BLOCK(0.2, 0.3, 0.2) ", 'viscosity': 0.1", "");
        expect_between((centroid(simulated_at(honey, "w", 0.4)).x - 0.1) /
                           (centroid(simulated_at(water, "w", 0.4)).x - 0.1),
                       0.01, 0.3);
        studio_close(water);
        studio_close(honey);
    }
}

TEST(a_stream_that_speeds_up_stays_in_one_piece) {
    FOR_METHODS (method) {
        char keys[100];
        snprintf(keys, sizeof keys, "'method': '%s', 'inflows': [{'radius': 0.15, 'velocity': [0, -1.2, 0]}]",
                 method);
        Studio *studio = studio_open(CALM_SCENE, "", keys);
        const Reading *stream = simulated_at(studio, "w", 0.4);
        int slices[10] = {0};
        for (size_t i = 0; i < stream->count; i++)
            slices[(int)scalar_clamp(-stream->points.items[i].y / 0.1, 0, 9)]++;
        // The flux is the same at every height.
        for (int i = 2; i < 9; i++)
            expect_near(slices[i] / (2 * PI * 9) * sqrt(1 + 2 * 9.81 * 0.1 * (i + 0.5) / (1.2 * 1.2)), 1,
                        0.35);
        studio_close(studio);
    }
}

TEST(honey_does_not_splash) {
    FOR_METHODS (method) {
        Studio *studio = open_liquid(method,
                                     "'fill': [{'type': 'sphere', 'radius': 0.15, 'position': [0, 0.2, 0]}], "
                                     "'velocity': [0, -8, 0], 'viscosity': 0.3",
                                     "{'type': 'plane', 'collider': true}");
        const Reading *honey = simulated_at(studio, "w", 0.3);
        expect_between(vec3_largest(bounds_size(honey->bounds)), 0.3, 0.7);
        assert_int_equal(topology_closed_euler(&simulated_geometry(studio, "w", 0.3)->mesh), 2);
        studio_close(studio);
    }
}

TEST(surface_tension_rounds_a_bar) {
    Studio *studio = open_liquid("pbf",
                                 "'fill': [{'type': 'box', 'size': [0.55, 0.2, 0.2]}], 'surface_tension': "
                                 "400, 'forces': [{'type': 'gravity', 'acceleration': [0, 9.81, 0]}]",
                                 "");
    const Reading *drop = simulated_at(studio, "w", 0.6);
    expect_between(bounds_size(drop->bounds).x / bounds_size(drop->bounds).y, 0.7, 1.4);
    expect_vec3(centroid(drop), 0.005, (Vec3){0, 0, 0});
    studio_close(studio);
}

TEST(spray_comes_only_from_breaking_liquid) {
    for (int falls = 0; falls < 2; falls++) {
        Studio *studio = studio_open(
            SCENE, "", "flip",
            falls ? TANK(0.8, 0.2) BLOCK(0.3, 0.3, 0.2) ", 'velocity': [5, 0, 0], 'draw': 'particles'"
                  : TANK(0.3, 0.2) BLOCK(0.3, 0.3, 0.2),
            ", {'type': 'spray', 'name': 's', 'of': 'w'}");
        const Reading *spray = simulated_at(studio, "s", 0.25);
        expect_between((double)spray->count, falls * 10, falls * 2000);
        assert_int_equal(simulated_geometry(studio, "s", 0.25)->mesh.vertex_count, spray->count);
        assert_int_equal(simulated_geometry(studio, "w", 0.25)->kind,
                         falls ? GEOMETRY_POINTS : GEOMETRY_MESH);
        assert_true(!falls || (spray->bounds.min.y >= 0 && spray->bounds.max.x <= 0.8));
        studio_close(studio);
    }
}

static uint64_t fingerprint(Studio *studio, double time) {
    const Mesh *mesh = &simulated_geometry(studio, "w", time)->mesh;
    const Reading *water = simulated_at(studio, "w", time), *spray = simulated_at(studio, "s", time);
    return hash_bytes(water->velocities.items, water->count * sizeof(Vec3)) + spray->count +
           hash_bytes(mesh->normals, mesh->vertex_count * sizeof(Float3));
}

// Enough particles for several tasks, with a body, a mesh, an inflow and spray.
static Studio *open_busy(const char *method, const char *depth) {
    char keys[300];
    snprintf(keys, sizeof keys,
             "'fill': [{'type': 'box', 'size': [0.8, 0.2, %s], 'position': [0, 0.1, 0]}], 'velocity': [2, "
             "-2, 0], 'inflows': [{'position': [0, 0.6, 0], 'radius': 0.08, 'velocity': [0, -5, 0]}]",
             depth);
    return studio_open(SCENE,
                       "{'type': 'plane', 'collider': true}, {'type': 'polyhedron', 'radius': 0.2, "
                       "'position': [0.2, 0.22, 0], 'body': {}}",
                       method, keys, ", {'type': 'spray', 'name': 's'}");
}

TEST(threads_and_instruction_sets_give_the_same_bits) {
    Pool *pool = pool_create(3);
    FOR_METHODS (method) {
        uint64_t prints[2];
        for (int i = 0; i < 2; i++) {
            setenv("ANIMRENDER_ISA", cpu_isa_name(i ? cpu_best_isa() : ISA_BASELINE), 1);
            Studio *studio = open_busy(method, "3.3");
            simulation_attach(studio->stage.simulation, i ? pool : NULL, NULL, NULL);
            prints[i] = fingerprint(studio, 0.015);
            studio_close(studio);
        }
        assert_int_equal(prints[0], prints[1]);
    }
    pool_destroy(pool);
}

static void expect_same_future(Studio *first, Studio *second, double time) {
    const uint64_t saved = fingerprint(first, time);
    Archive archive = {0};
    Report report = {0};
    assert_true(simulation_archive(first->stage.simulation, &archive, &report));
    archive.restoring = true, archive.position = 0;
    assert_true(simulation_archive(second->stage.simulation, &archive, &report));
    assert_int_equal(fingerprint(second, time), saved);
    assert_int_equal(fingerprint(second, time + 0.065), fingerprint(first, time + 0.065));
    free(archive.bytes.items);
    studio_close(first);
    studio_close(second);
}

TEST(a_restored_liquid_goes_on_exactly) {
    FOR_METHODS (method)
        expect_same_future(open_busy(method, "0.2"), open_busy(method, "0.2"), 0.05);
    const char *keys =
        TANK(0.8, 0.2) BLOCK(0.3, 0.3, 0.2) ", 'velocity': [5, 0, 0]}, {'type': 'spray', 'name': 's'";
    expect_same_future(studio_open(CALM_SCENE, "", keys), studio_open(CALM_SCENE, "", keys), 34.0 / 240);
}

TEST(mistakes_and_limits_are_explained) {
    static const char *const CASES[][3] = {
        {"'fill': [{'type': 'box', 'size': 90}]", "", "particles, and the limit is"},
        {"'domain': [[0, 0, 0], [9000, 1, 1]], 'fill': []", "", "each side must be from 1 to"},
        {"'domain': [[0, 0, 0], [1, -1, 1]], 'fill': []", "", "the second corner must be above"},
        {"'inflows': [{'radius': 500}]", "", "particles a second"},
        {"'inflows': [{'radius': 0.02}]", "", "warning: is too small for the spacing"},
        {"'fill': {'type': 'box'}", "", "put it in [...]"},
        {"'fill': 'cup'", "{" CUP "}", "put it in [...]"},
        {"'fill': {'type': 'levle'}", "", "\"level\""},
        {"'fill': [{'type': 'quad'}]", "", "has no inside"},
        {"'fill': [{'type': 'plane'}]", "", "a plane is endless"},
        {"'fill': {'inside': 'cup'}", "{" CUP "}", "would fall through"},
        {"'fill': {'inside': 'cup'}", "{" CUP ", 'collider': true, 'rotation': [180, 0, 0]}",
         "holds no liquid"},
        {"'fill': [], 'open': ['top']", "", "no \"domain\" to open"},
        {"'fill': [], 'surface_tension': 1", "", "needs \"method\": \"pbf\""},
        {"'density': 900", "", "there is no liquid"},
        {"'inflows': [{'position': [0.5, 2, 0], 'radius': 0.1}]",
         "{'type': 'box', 'collider': true}, {'type': 'box', 'collider': true, 'position': [1.04, 0, 0]}",
         "gap of 0.04 m"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(studio_mistakes(SCENE, CASES[i][1], "flip", CASES[i][0], ""), CASES[i][2]);
    expect_contains(studio_mistakes("{'simulators': [{'type': 'spray'}]}"), "spray comes from a liquid");
    expect_contains(
        studio_mistakes(SCENE, "{" CUP "}", "flip", BLOCK(0.2, 0.2, 0.2), ", {'type': 'spray', 'of': 'cup'}"),
        "spray comes from a liquid");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(projection_leaves_no_divergence),
        cmocka_unit_test(still_water_stays_still_under_a_flat_closed_surface),
        cmocka_unit_test(a_broken_dam_runs_at_the_speed_of_water_and_keeps_its_volume),
        cmocka_unit_test(a_floating_box_draws_its_weight_of_liquid),
        cmocka_unit_test(under_water_light_bodies_rise_and_heavy_ones_sink),
        cmocka_unit_test(a_thin_vessel_is_filled_to_its_level_wetted_and_holds_while_shaken),
        cmocka_unit_test(a_narrow_tube_keeps_its_volume),
        cmocka_unit_test(the_surface_does_not_flicker_as_it_crosses_its_lattice),
        cmocka_unit_test(joined_ticks_keep_the_pace_of_a_fall_and_of_a_stream),
        cmocka_unit_test(a_sheet_that_starts_to_move_at_any_tick_of_a_span_lets_nothing_through),
        cmocka_unit_test(a_sheet_parts_two_levels_and_stops_a_jet),
        cmocka_unit_test(inflows_give_their_flux_and_drains_and_open_sides_take_it),
        cmocka_unit_test(free_liquid_follows_the_forces_and_its_surface_carries_the_velocity),
        cmocka_unit_test(honey_creeps_where_water_runs),
        cmocka_unit_test(a_stream_that_speeds_up_stays_in_one_piece),
        cmocka_unit_test(honey_does_not_splash),
        cmocka_unit_test(surface_tension_rounds_a_bar),
        cmocka_unit_test(spray_comes_only_from_breaking_liquid),
        cmocka_unit_test(threads_and_instruction_sets_give_the_same_bits),
        cmocka_unit_test(a_restored_liquid_goes_on_exactly),
        cmocka_unit_test(mistakes_and_limits_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

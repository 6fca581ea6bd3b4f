#include "topology.h"

#include "base/table.h"
#include "expect.h"

static int number_of(Table *table, const void *key, size_t length) {
    const int fresh = (int)table->count;
    int *slot = table_slot(table, key, length);
    return *slot = *slot == TABLE_ABSENT ? fresh : *slot;
}

// Returns the open edges.
static size_t survey(const Mesh *mesh, int *euler) {
    Table vertices = {0}, edges = {0};
    int *balance = memory_zeroed(3 * mesh->triangle_count, sizeof *balance);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        int corners[3];
        for (int k = 0; k < 3; k++) {
            const Vec3 point = vec3_add(mesh_corner(mesh, i, k), vec3_all(0)); // turns -0 into 0
            assert_true(vec3_is_finite(point));
            corners[k] = number_of(&vertices, &point, sizeof point);
        }
        for (int k = 0; k < 3; k++) {
            const int a = corners[k], b = corners[(k + 1) % 3], ends[] = {a < b ? a : b, a < b ? b : a};
            balance[number_of(&edges, ends, sizeof ends)] += (a < b) - (b < a);
        }
    }
    size_t open = 0;
    for (size_t i = 0; i < edges.count; i++)
        open += (size_t)abs(balance[i]);
    *euler = (int)vertices.count - (int)edges.count + (int)mesh->triangle_count;
    table_free(&vertices);
    table_free(&edges);
    free(balance);
    return open;
}

size_t topology_open_edges(const Mesh *mesh) {
    return survey(mesh, &(int){0});
}

int topology_closed_euler(const Mesh *mesh) {
    int euler;
    assert_int_equal(survey(mesh, &euler), 0);
    return euler;
}

double topology_closed_volume(const Mesh *mesh) {
    assert_int_equal(topology_open_edges(mesh), 0);
    return mesh_volume(mesh);
}

int topology_find_vertex(const Mesh *mesh, Vec3 position, double within) {
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (vec3_distance(vec3_from_float(mesh->positions[i]), position) <= within)
            return (int)i;
    return -1;
}

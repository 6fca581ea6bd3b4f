// The two surfaces of a soft body: the one that collides, and the one that is drawn.
#include "physics/soft/soft_body.h"

#include "base/table.h"

#include <assert.h>
#include <string.h>

#define RIDERS_PER_CELL 1.5 // along each axis

static void *spread(void *values, size_t size, const Mesh *mesh) {
    if (!values)
        return NULL;
    char *copies = memory_zeroed(3 * mesh->triangle_count, size);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        memcpy(copies + i * size, (char *)values + mesh->triangles[i / 3].corners[i % 3] * size, size);
    free(values);
    return copies;
}

void soft_give_normals(Mesh *mesh) {
    if (mesh->normals)
        return;
    mesh->positions = spread(mesh->positions, sizeof *mesh->positions, mesh);
    mesh->uvs = spread(mesh->uvs, sizeof *mesh->uvs, mesh);
    mesh->colors = spread(mesh->colors, sizeof *mesh->colors, mesh);
    mesh->vertex_count = mesh->source_count = 3 * mesh->triangle_count;
    mesh->normals = memory_zeroed(mesh->vertex_count, sizeof *mesh->normals);
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        mesh->triangles[i] = (Triangle){{3 * i, 3 * i + 1, 3 * i + 2}};
        for (int k = 0; k < 3; k++)
            mesh->normals[3 * i + k] = drawn_normal(mesh_face_vector(mesh, i));
    }
}

typedef ARRAY(Vec3) Points;

// Vertices in one box of a fine grid merge into the one farthest out, which keeps edges and corners sharp
// (after Rossignac and Borrel, 1993). Returns the group of each vertex that a triangle uses.
static uint32_t *merge_vertices(const SoftBody *body, Points *leaders) {
    const Mesh *mesh = &body->mesh;
    const Lattice *lattice = &body->lattice;
    const Vec3 counts = {lattice->counts[0], lattice->counts[1], lattice->counts[2]};
    const Vec3 center = affine_point(&lattice->frame, vec3_scale(vec3_mul(counts, lattice->cell_size), 0.5));
    uint32_t *groups = memory_zeroed(mesh->vertex_count, sizeof *groups);
    Table boxes = {0};
    assert(leaders->items);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        const Vec3 point = mesh_corner(mesh, i / 3, (int)(i % 3)), at = lattice_coordinates(lattice, point);
        int key[3];
        for (int axis = 0; axis < 3; axis++) {
            const double across = scalar_max(ceil(RIDERS_PER_CELL * lattice->counts[axis]), 3);
            key[axis] =
                (int)scalar_clamp(vec3_axis(at, axis) / lattice->counts[axis] * across, 0, across - 1);
        }
        int *group = table_slot(&boxes, key, sizeof key);
        if (*group == TABLE_ABSENT) {
            *group = (int)leaders->count;
            ARRAY_PUSH(*leaders, point);
        } else if (vec3_distance(point, center) > vec3_distance(leaders->items[*group], center)) {
            leaders->items[*group] = point;
        }
        groups[mesh->triangles[i / 3].corners[i % 3]] = (uint32_t)*group;
    }
    table_free(&boxes);
    return groups;
}

void soft_make_skin(SoftBody *body) {
    const Mesh *mesh = &body->mesh;
    Elastic *elastic = &body->elastic;
    Points leaders = {0};
    ARRAY_RESERVE(leaders, 1);
    uint32_t *groups = merge_vertices(body, &leaders);
    const size_t first = body->lattice.nodes.count;
    elastic_allocate(elastic, first, leaders.count);
    for (size_t i = 0; i < elastic_total(elastic); i++)
        elastic->positions[i] = i < first ? body->lattice.nodes.items[i] : leaders.items[i - first];
    for (size_t i = 0; i < leaders.count; i++)
        elastic->riders[i] = lattice_rider(&body->lattice, leaders.items[i]);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Triangle triangle;
        Vec3 corners[3];
        for (int k = 0; k < 3; k++) {
            triangle.corners[k] = (uint32_t)first + groups[mesh->triangles[i].corners[k]];
            corners[k] = elastic->positions[triangle.corners[k]];
        }
        const Vec3 face = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
        if (vec3_dot(vec3_normalize(face), vec3_normalize(mesh_face_vector(mesh, i))) >
            0.2) // not folded over
            ARRAY_PUSH(elastic->skin.triangles, triangle);
    }
    elastic->skin.first = first;
    elastic->skin.solid = true;
    free(skin_add_edges(&elastic->skin));
    free(groups);
    free(leaders.items);
}

static Affine blend_gradients(const Affine *gradients, const Rider *rider) {
    Affine sum = {0};
    for (int k = 0; k < 8; k++) {
        const Affine *one = &gradients[rider->nodes[k]];
        sum = (Affine){vec3_add_scaled(sum.x, one->x, rider->weights[k]),
                       vec3_add_scaled(sum.y, one->y, rider->weights[k]),
                       vec3_add_scaled(sum.z, one->z, rider->weights[k])};
    }
    return sum;
}

// The shape's own positions or normals at the moment, for each vertex of the refined mesh.
static Vec3 *unsoftened(const SoftBody *body, const Float3 *earlier, const Float3 *later, double share) {
    Vec3 *values = memory_zeroed(body->mesh.vertex_count, sizeof *values);
    for (size_t i = 0; i < body->source_vertices; i++)
        values[i] = vec3_lerp(vec3_from_float(earlier[i]), vec3_from_float(later[i]), share);
    for (size_t i = 0; i < body->parents.count; i++) {
        const uint32_t *ends = body->parents.items[i].ends;
        values[body->source_vertices + i] = vec3_lerp(values[ends[0]], values[ends[1]], 0.5);
    }
    return values;
}

// Normals turn with gradients that are smoothed over the nodes, so the cells leave no creases in the shading.
void soft_draw(const void *simulator, const Moment *moment, Geometry *geometry) {
    const SoftBody *body = simulator;
    const size_t count = body->elastic.count;
    Vec3 *nodes = memory_zeroed(count, sizeof *nodes), *goals = memory_zeroed(count, sizeof *goals);
    for (size_t i = 0; i < count; i++) {
        nodes[i] = elastic_position(&body->elastic, i, moment->share);
        goals[i] = vec3_lerp(body->earlier.goals[i], body->posture.goals[i], moment->share);
    }
    Affine *of_nodes = lattice_gradients(&body->lattice, nodes),
           *of_goals = lattice_gradients(&body->lattice, goals);
    Vec3 *positions = unsoftened(body, body->earlier.positions, body->posture.positions, moment->share);
    Vec3 *normals = unsoftened(body, body->earlier.normals, body->posture.normals, moment->share);
    Mesh *mesh = &geometry->mesh;
    *mesh = mesh_copy(&body->mesh);
    mesh->rest_positions = memory_copy(mesh->positions, mesh->vertex_count, sizeof *mesh->positions);
    mesh->normals = memory_zeroed(mesh->vertex_count, sizeof *mesh->normals);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const Rider rider = lattice_rider(&body->lattice, vec3_from_float(body->mesh.positions[i]));
        for (int k = 0; k < 8; k++)
            positions[i] = vec3_add_scaled(
                positions[i], vec3_sub(nodes[rider.nodes[k]], goals[rider.nodes[k]]), rider.weights[k]);
        const Affine soft = blend_gradients(of_nodes, &rider), stiff = blend_gradients(of_goals, &rider);
        mesh->positions[i] = vec3_to_float(positions[i]);
        mesh->normals[i] = drawn_normal(affine_normal(&soft, frame_local(&stiff, normals[i])));
    }
    void *arrays[] = {nodes, goals, of_nodes, of_goals, positions, normals};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

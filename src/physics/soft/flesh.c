// A soft layer on an animated shape. Each node has a goal that follows the nearest triangle. Deep nodes are
// at their goals, and the rest hang on them. The goals are also the rest shape, so the flesh resists no pose
// or expression, and adds only its lag, its sag and the dents of what it touches.
#include "physics/soft/soft_body.h"

#include <string.h>

#define DAMPING_RATIO 0.1 // of the spring from a node to its goal

static Anchor nearest_anchor(const Mesh *mesh, const BoxTree *tree, Vec3 point) {
    Anchor anchor = {0};
    double least = INFINITY;
    BoxSearch search;
    box_search_start(&search, tree, bounds_around(point, vec3_all(INFINITY)));
    box_search_focus(&search, point, least);
    for (uint32_t triangle; box_search_next(&search, &triangle);) {
        const Vec3 corners[] = {mesh_corner(mesh, triangle, 0), mesh_corner(mesh, triangle, 1),
                                mesh_corner(mesh, triangle, 2)};
        double weights[3];
        const double distance = vec3_distance(point, triangle_nearest(corners, point, weights));
        const double longest =
            scalar_max(vec3_distance(corners[0], corners[1]), vec3_distance(corners[0], corners[2]));
        if (distance < least && vec3_length(mesh_face_vector(mesh, triangle)) > 1e-3 * longest * longest) {
            least = distance;
            anchor = (Anchor){triangle, (float)weights[1], (float)weights[2]};
            box_search_focus(&search, point, least);
        }
    }
    return anchor;
}

void flesh_attach(SoftBody *body, const Mesh *source, double layer, Pool *pool) {
    BoxTree tree = {0};
    box_tree_of_mesh(&tree, source, pool);
    body->tendons = memory_zeroed(body->elastic.count, sizeof *body->tendons);
    for (size_t i = 0; i < body->elastic.count; i++) {
        const Vec3 node = body->elastic.positions[i];
        Tendon *tendon = &body->tendons[i];
        tendon->anchor = nearest_anchor(source, &tree, node);
        const Affine frame = anchor_frame(source, tendon->anchor);
        tendon->offset = frame_local_point(&frame, node);
        tendon->deep = vec3_length(tendon->offset) > layer && prop_contains(body->shape, node, 1);
    }
    box_tree_free(&tree);
    // If the shape is a collider too, its flesh lies all over it.
    for (size_t i = 0; i < elastic_total(&body->elastic); i++)
        body->elastic.skin.ignored[i] = body->shape->pieces->node;
}

static bool take_posture(SoftBody *body, Error *error) {
    const size_t bytes = body->source_vertices * sizeof(Float3);
    memcpy(body->earlier.positions, body->posture.positions, bytes);
    memcpy(body->earlier.normals, body->posture.normals, bytes);
    memcpy(body->earlier.goals, body->posture.goals, body->elastic.count * sizeof(Vec3));
    if (!surface_changes(body->shape))
        return true;
    Mesh mesh = prop_mesh(body->shape, 1);
    soft_give_normals(&mesh);
    const bool same =
        mesh.triangle_count == body->source_triangles && mesh.vertex_count == body->source_vertices;
    if (same) {
        memcpy(body->posture.positions, mesh.positions, bytes);
        memcpy(body->posture.normals, mesh.normals, bytes);
        for (size_t i = 0; i < body->elastic.count; i++) {
            const Affine frame = anchor_frame(&mesh, body->tendons[i].anchor);
            body->posture.goals[i] = affine_point(&frame, body->tendons[i].offset);
        }
    }
    mesh_free(&mesh);
    return same || surface_lost("shape", error);
}

bool flesh_follow(SoftBody *body, const Tick *tick, double frequency, Error *error) {
    if (!take_posture(body, error))
        return false;
    Elastic *elastic = &body->elastic;
    const Vec3 *goals = body->posture.goals, *earlier = body->earlier.goals;
    truss_set_rest(&elastic->truss, goals, vec3_all(0));
    // A spring to the goal holds limbs that are too thin to have deep nodes. Its step is implicit.
    const double turn = frequency * tick->step, spring = turn * turn, dashpot = 2 * DAMPING_RATIO * turn;
    for (uint32_t i = 0; i < elastic->count; i++) {
        if (body->tendons[i].deep) {
            elastic_drive(elastic, i, goals[i], tick->step);
            continue;
        }
        const Vec3 move = vec3_scale(quad_vec3(elastic->velocities[i]), tick->step);
        const Vec3 short_of = vec3_sub(vec3_sub(goals[i], elastic->positions[i]), move);
        const Vec3 slower = vec3_sub(vec3_sub(goals[i], earlier[i]), move);
        const Vec3 pull = vec3_add_scaled(vec3_scale(short_of, spring), slower, dashpot);
        elastic->velocities[i] += quad_of(vec3_scale(pull, 1 / ((1 + spring + dashpot) * tick->step)));
    }
    return true;
}

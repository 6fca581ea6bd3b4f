#include "physics/rigid/moments.h"

static void add_product(Moments *moments, Vec3 a, Vec3 b, double weight) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            moments->second[i][j] += weight * vec3_axis(a, i) * vec3_axis(b, j);
}

// `spread` is the mean square distance from the centre along each of the frame's axes.
static void add_solid(Moments *moments, const Affine *frame, Vec3 center, double volume, Vec3 spread) {
    center = affine_point(frame, center);
    moments->volume += volume;
    moments->first = vec3_add_scaled(moments->first, center, volume);
    add_product(moments, center, center, volume);
    add_product(moments, frame->x, frame->x, volume * spread.x);
    add_product(moments, frame->y, frame->y, volume * spread.y);
    add_product(moments, frame->z, frame->z, volume * spread.z);
}

// As three discs, by Gauss's rule, which is exact for the fourth powers that occur.
static void add_cone(Moments *moments, const Convex *cone) {
    for (int k = -1; k <= 1; k++) {
        const double y = k * sqrt(0.6), radius = scalar_lerp(cone->bottom, cone->top, (y + 1) / 2);
        const double x = radius * cone->half.x, z = radius * cone->half.z;
        add_solid(moments, &cone->frame, (Vec3){0, y * cone->half.y, 0},
                  PI * x * z * cone->half.y * (k ? 5.0 / 9 : 8.0 / 9), (Vec3){x * x / 4, 0, z * z / 4});
    }
}

static void add_rod(Moments *moments, const Convex *rod) {
    const double r = rod->radius, squared = r * r, half = rod->half.y;
    add_solid(moments, &rod->frame, vec3_all(0), 2 * PI * squared * half,
              (Vec3){squared / 4, half * half / 3, squared / 4});
    for (int end = -1; end <= 1; end += 2)
        add_solid(moments, &rod->frame, (Vec3){0, end * (half + 3 * r / 8), 0}, 2 * PI / 3 * squared * r,
                  (Vec3){squared / 5, squared * 19 / 320, squared / 5});
}

void moments_add_convex(Moments *moments, const Convex *convex) {
    const Vec3 half = vec3_add(convex->half, vec3_all(convex->radius)), squares = vec3_mul(half, half);
    const double octant = half.x * half.y * half.z;
    if (convex->kind == CONVEX_CONE)
        add_cone(moments, convex);
    else if (convex->kind == CONVEX_ROD)
        add_rod(moments, convex);
    else if (convex->kind == CONVEX_BOX)
        add_solid(moments, &convex->frame, vec3_all(0), 8 * octant, vec3_scale(squares, 1.0 / 3));
    else
        add_solid(moments, &convex->frame, vec3_all(0), 4 * PI / 3 * octant, vec3_scale(squares, 1.0 / 5));
}

void moments_add_ring(Moments *moments, const Affine *frame, double major, double minor) {
    const double across = major * major / 2 + 3 * minor * minor / 8;
    add_solid(moments, frame, vec3_all(0), 2 * PI * PI * major * minor * minor,
              (Vec3){across, minor * minor / 4, across});
}

static void add_tetrahedron(Moments *moments, const Vec3 corners[4], double sign) {
    const Affine edges = {vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]),
                          vec3_sub(corners[3], corners[0])};
    const double volume = sign * affine_determinant(&edges) / 6;
    Vec3 sum = vec3_all(0);
    for (int k = 0; k < 4; k++) {
        sum = vec3_add(sum, corners[k]);
        add_product(moments, corners[k], corners[k], volume / 20);
    }
    add_product(moments, sum, sum, volume / 20);
    moments->volume += volume;
    moments->first = vec3_add_scaled(moments->first, sum, volume / 4);
}

void moments_add_mesh(Moments *moments, const Mesh *mesh, const Affine *frame) {
    const double sign = mesh_volume(mesh) < 0 ? -1 : 1;
    Vec3 corners[4] = {bounds_center(mesh_bounds(mesh, frame))};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        for (int k = 0; k < 3; k++)
            corners[k + 1] = affine_point(frame, mesh_corner(mesh, i, k));
        add_tetrahedron(moments, corners, sign);
    }
}

void moments_add_hull(Moments *moments, const Polytope *hull) {
    for (const PolytopeFace *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        const uint16_t *c = hull->corners + face->first;
        for (int k = 2; k < face->count; k++)
            add_tetrahedron(
                moments,
                (Vec3[]){hull->middle, hull->vertices[c[0]], hull->vertices[c[k - 1]], hull->vertices[c[k]]},
                1);
    }
}

static double between(const Affine *tensor, Vec3 a, Vec3 b) {
    return vec3_dot(a, affine_vector(tensor, b));
}

RigidPose moments_principal(const Moments *moments, Vec3 *inertia) {
    const Vec3 center = vec3_scale(moments->first, 1 / moments->volume);
    Vec3 rows[3], axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++) {
        const double *row = moments->second[i];
        rows[i] = vec3_add_scaled(vec3_scale((Vec3){row[0], row[1], row[2]}, 1 / moments->volume), center,
                                  -vec3_axis(center, i));
    }
    const Affine spread = {rows[0], rows[1], rows[2]};
    const double trace = rows[0].x + rows[1].y + rows[2].z;
    // Jacobi's rotations, which leave axes alone that are right to within a mesh's rounding.
    for (int turn = 0; turn < 30; turn++) {
        Vec3 *u = &axes[turn % 3], *v = &axes[(turn + 1) % 3];
        const double mixed = between(&spread, *u, *v);
        if (fabs(mixed) < 1e-9 * trace)
            continue;
        const double angle = scalar_atan2(2 * mixed, between(&spread, *u, *u) - between(&spread, *v, *v)) / 2;
        const double cosine = scalar_cos(angle), sine = scalar_sin(angle);
        const Vec3 turned = vec3_add_scaled(vec3_scale(*u, cosine), *v, sine);
        *v = vec3_add_scaled(vec3_scale(*v, cosine), *u, -sine);
        *u = turned;
    }
    double along[3];
    for (int i = 0; i < 3; i++)
        along[i] = scalar_max(between(&spread, axes[i], axes[i]), 1e-9 * trace);
    *inertia = (Vec3){along[1] + along[2], along[0] + along[2], along[0] + along[1]};
    return rigid_pose_of(&(Affine){axes[0], axes[1], axes[2], center});
}

#include "geom/exact/turning.h"

#include "geom/exact/form.h"
#include "geom/mesh_fill.h"
#include "geom/normals.h"

int turning_sides(double radius, double tolerance) {
    double sides = scalar_clamp(PI * sqrt(radius / tolerance), TURNING_MIN_SIDES, TURNING_MAX_SIDES);
    return 4 * (int)ceil(sides / 4);
}

Vec2 turning_arc(double from_degrees, double to_degrees, int step, int steps) {
    Vec2 point;
    scalar_sincos_degrees(from_degrees + (to_degrees - from_degrees) * step / steps, &point.y, &point.x);
    return point;
}

Stations turning_circle(int sides) {
    Stations outline = {0};
    for (int i = 0; i <= sides; i++) {
        Vec2 point = turning_arc(270, -90, i, sides);
        ARRAY_PUSH(outline, (Station){point, point, (double)i / sides});
    }
    return outline;
}

void turning_add_cap(Stations *profile, double from_radius, double to_radius, double y) {
    if (from_radius == to_radius)
        return;
    const Vec2 normal = {0, from_radius < to_radius ? -1 : 1};
    ARRAY_PUSH(*profile, (Station){{from_radius, y}, normal, .flat = true});
    ARRAY_PUSH(*profile, (Station){{to_radius, y}, normal, .flat = true});
}

static void add_vertex(Mesh *mesh, const Station *ring, const Station *side, Vec3 scale) {
    Vec3 at = {ring->point.x * side->point.x, ring->point.y, ring->point.x * side->point.y};
    Vec3 normal = vec3_normalize((Vec3){ring->normal.x * side->normal.x / scale.x, ring->normal.y / scale.y,
                                        ring->normal.x * side->normal.y / scale.z});
    Vec2 uv = ring->flat ? uv_on_face(at, ring->normal.y > 0 ? FACE_TOP : FACE_BOTTOM)
                         : (Vec2){side->share, ring->share};
    // Adding 0 turns -0 into 0, so that points on the axis agree to the bit.
    mesh_add_vertex(mesh, (MeshVertex){vec3_add(vec3_mul(at, scale), vec3_all(0)), uv,
                                       vec3_length(normal) > 0 ? normal : vec3_from_float(NORMALS_UNUSED)});
}

static void add_triangle(Mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    const Float3 *at = mesh->positions;
    if (!float3_equal(at[a], at[b]) && !float3_equal(at[b], at[c]) && !float3_equal(at[c], at[a]))
        mesh_add_triangle(mesh, a, b, c);
}

Mesh turning_mesh(Stations profile, Stations outline, Vec3 scale) {
    const size_t count = profile.count * outline.count;
    const uint32_t width = (uint32_t)outline.count;
    Mesh mesh = mesh_with_room(count, 2 * count, MESH_NORMALS | MESH_UVS);
    for (size_t ring = 0; ring < profile.count; ring++) {
        for (size_t side = 0; side < width; side++) {
            const uint32_t here = (uint32_t)mesh.vertex_count;
            add_vertex(&mesh, &profile.items[ring], &outline.items[side], scale);
            if (!ring || !side)
                continue;
            add_triangle(&mesh, here - width - 1, here - width, here);
            add_triangle(&mesh, here - width - 1, here, here - 1);
        }
    }
    free(profile.items);
    free(outline.items);
    return mesh;
}
